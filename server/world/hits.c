#include "world/hits.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/deadline.h"
#include "base/macros.h"
#include "world/rejections.h"

enum { ROWS_PER_CHUNK = FLOCK_SIZE };
_Static_assert(ROWS_PER_CHUNK <= 64, "a chunk's rows are bits of a word");

typedef struct chunk_result {
    hit *hits;
    size_t count;
    uint64_t rejected, truncated; /* A bit for each row. */
} chunk_result;

typedef struct {
    hit_job *jobs;
    size_t count;
    pthread_mutex_t lock; /* Guards `out`, and each job's `out_of_memory`. */
    arena *out;
} hit_batch;

static size_t most_hits(const hit_search *search) {
    const size_t limit = search->when->space->limits.hits_per_row;
    return search->question->max_hits == 0 ? limit : size_min(search->question->max_hits, limit);
}

static void keep_nearest(hit_search *search, size_t most) {
    qsort(search->hits.items, search->hits.count, sizeof(hit), hits_compare);
    search->hits.count = size_min(search->hits.count, most);
}

/* NULL if the row has a better hit, or memory ran out. */
static hit *room_for(hit_search *search, const body *target, double distance) {
    if (search->hits.count == 0) {
        return &search->hits.items[search->hits.count++];
    }
    if (search->question->pick != PICK_ALL) {
        const hit rival = {.body = target->id, .distance = distance};
        return hits_compare(&rival, search->hits.items) > 0 ? NULL : search->hits.items;
    }
    /* The one to spare shows that there were too many. */
    if (search->hits.count / 2 > most_hits(search)) {
        keep_nearest(search, most_hits(search) + 1);
    }
    /* Between two kernels the scratch is back at its mark, so the hits can grow in it. */
    if (!LIST_RESERVE_IN(search->work->scratch, &search->hits, 1)) {
        search->work->out_of_memory = search->done = true;
        return NULL;
    }
    return &search->hits.items[search->hits.count++];
}

site *hits_offer_unsited(hit_search *search, const body *target, double distance, dvec3 point,
                         dvec3 normal) {
    hit *found = room_for(search, target, distance);
    if (found == NULL) {
        return NULL;
    }
    found->body = target->id;
    found->row = (uint32_t)search->row;
    found->distance = distance;
    if (search->question->pick == PICK_ANY) {
        search->done = true;
        return NULL;
    }
    if (search->question->pick == PICK_CLOSEST) {
        search->limit = real_min(search->limit, distance + 2e-7 * fabs(distance));
    }
    if (body_is_turned(target)) {
        point = dquat_rotate(target->at.rotation, point);
        normal = dquat_rotate(target->at.rotation, normal);
    }
    found->point = dvec3_add(point, target->at.position);
    found->normal = dvec3_narrow(dvec3_add(normal, dvec3_splat(0))); /* No -0. */
    return &found->where;
}

void hits_offer(hit_search *search, const body *target, double distance, const part *of,
                uint32_t piece, dvec3 point, dvec3 normal) {
    site *where = hits_offer_unsited(search, target, distance, point, normal);
    if (where != NULL) {
        *where = site_of(of, piece, point, normal);
    }
}

static void keep_hits(hit_batch *batch, hit_job *job, const hit_search *searches, uint32_t count,
                      const workspace *work, chunk_result *chunk) {
    pthread_mutex_lock(&batch->lock);
    chunk->hits = ARENA_ARRAY(batch->out, hit, chunk->count);
    job->out_of_memory |= work->out_of_memory || chunk->hits == NULL;
    pthread_mutex_unlock(&batch->lock);
    hit *next = chunk->hits;
    for (uint32_t i = 0; next != NULL && i < count; i++) {
        for (size_t k = 0; k < searches[i].hits.count; k++) {
            *next++ = searches[i].hits.items[k];
        }
    }
}

static void answer_chunk(hit_batch *batch, hit_job *job, size_t begin, worker *self) {
    chunk_result *chunk = &job->chunks[begin / ROWS_PER_CHUNK];
    const arena_mark mark = arena_save(&self->scratch);
    const uint32_t count = (uint32_t)size_min(job->rows - begin, ROWS_PER_CHUNK);
    workspace work = {.scratch = &self->scratch};
    hit_search searches[ROWS_PER_CHUNK];
    hit first_hits[ROWS_PER_CHUNK];
    for (uint32_t i = 0; i < count; i++) {
        searches[i] = (hit_search){&job->when, job->question, &job->ignored,
                                   &work,      begin + i,     .hits = {&first_hits[i], 0, 1}};
    }
    if (!deadline_has_passed()) {
        job->kind->answer_rows(searches, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        hit_search *search = &searches[i];
        if (search->hits.count > 1) {
            chunk->truncated |= (uint64_t)(search->hits.count > most_hits(search)) << i;
            keep_nearest(search, most_hits(search));
        }
        chunk->rejected |= (uint64_t)search->rejected << i;
        chunk->count += search->hits.count;
    }
    keep_hits(batch, job, searches, count, &work, chunk);
    arena_restore(&self->scratch, mark);
}

static size_t count_chunks(size_t rows) {
    return (rows + ROWS_PER_CHUNK - 1) / ROWS_PER_CHUNK;
}

/* Answers the chunks whose first rows are in this range. */
static void answer_rows(void *context, worker *self, size_t begin, size_t end) {
    hit_batch *batch = context;
    for (hit_job *job = batch->jobs; job < batch->jobs + batch->count && job->first_row < end;
         job++) {
        const size_t row = ROWS_PER_CHUNK * count_chunks(begin - size_min(begin, job->first_row));
        if (job->chunks != NULL && row < job->rows && job->first_row + row < end) {
            answer_chunk(batch, job, row, self);
        }
    }
}

static bool create_columns(const hit_job *job, arena *out, hit_columns *c) {
    size_t count = 0;
    size_t truncated = 0;
    for (size_t i = 0; i < count_chunks(job->rows); i++) {
        count += job->chunks[i].count;
        truncated += (size_t)__builtin_popcountll(job->chunks[i].truncated);
    }
    if (!hit_columns_create(c, count, job->question->pick != PICK_ANY, out)) {
        return false;
    }
    c->truncated = ARENA_ARRAY(out, uint32_t, truncated);
    return c->truncated != NULL;
}

static void write_chunk(const hit_job *job, size_t index, hit_columns *c, rejections *refused) {
    const chunk_result *chunk = &job->chunks[index];
    for (const hit *found = chunk->hits; found < chunk->hits + chunk->count; found++) {
        hit_columns_add(c, found);
    }
    for (uint64_t rows = chunk->truncated; rows != 0; rows &= rows - 1) {
        c->truncated[c->truncated_count++] =
            (uint32_t)(index * ROWS_PER_CHUNK + (size_t)__builtin_ctzll(rows));
    }
    for (uint64_t rows = chunk->rejected; rows != 0; rows &= rows - 1) {
        const size_t row = index * ROWS_PER_CHUNK + (size_t)__builtin_ctzll(rows);
        error err;
        job->kind->explain(job->question, row, &err);
        rejections_add(refused, job->kind->field, row, &err);
    }
}

static bool list_ignored(const query_filter *filter, arena *memory, table *ignored) {
    if (filter->ignore_body_count > 0 &&
        !table_reserve_in(ignored, memory, filter->ignore_body_count)) {
        return false;
    }
    for (size_t i = 0; i < filter->ignore_body_count; i++) {
        if (filter->ignore_bodies[i] != 0) {
            table_put(ignored, filter->ignore_bodies[i], 0);
        }
    }
    return true;
}

static void write_answer(const hit_job *job, arena *out) {
    answer *reply = job->reply;
    rejections refused = {&reply->rejections, out, false};
    const bool fits =
        job->chunks != NULL && !job->out_of_memory && create_columns(job, out, &reply->hits);
    for (size_t i = 0; fits && i < count_chunks(job->rows); i++) {
        write_chunk(job, i, &reply->hits, &refused);
    }
    reply->kind = ANSWER_HITS;
    if (!fits || refused.out_of_memory) {
        *reply = (answer){.kind = ANSWER_ERROR};
        error_no_memory(&reply->error, "the hits");
    }
}

void hits_answer(hit_job *jobs, size_t count, worker *self, arena *out) {
    const arena_mark mark = arena_save(&self->scratch);
    hit_batch batch = {jobs, count, PTHREAD_MUTEX_INITIALIZER, out};
    size_t rows = 0;
    for (hit_job *job = jobs; job < jobs + count; job++) {
        job->first_row = rows;
        rows += job->rows;
        if (list_ignored(&job->question->filter, &self->scratch, &job->ignored)) {
            job->chunks = ARENA_ZEROED(&self->scratch, chunk_result, count_chunks(job->rows));
        }
    }
    worker_for(self, rows, ROWS_PER_CHUNK, answer_rows, &batch);
    for (size_t i = 0; i < count; i++) {
        write_answer(&jobs[i], out);
    }
    pthread_mutex_destroy(&batch.lock);
    arena_restore(&self->scratch, mark);
}
