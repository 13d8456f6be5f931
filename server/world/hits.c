#include "world/hits.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "world/rejections.h"

enum { ROWS_PER_CHUNK = 64 };

typedef struct {
    hit *hits;
    size_t count;
    uint64_t rejected, truncated; /* A bit for each row. */
} chunk_result;

typedef struct {
    const world *space;
    const query *question;
    const hit_query *kind;
    table ignored;
    chunk_result *chunks;
    pthread_mutex_t lock; /* Guards the rest. */
    arena *out;
    bool out_of_memory;
} hit_job;

/* Distances are compared as they are sent, so that the order can be told from the answer. */
static int compare_hits(const void *first, const void *second) {
    const hit *x = first;
    const hit *y = second;
    const float distances[2] = {(float)x->distance, (float)y->distance};
    return distances[0] != distances[1]
               ? (distances[0] > distances[1]) - (distances[0] < distances[1])
               : (x->body > y->body) - (x->body < y->body);
}

void hits_offer(hit_search *search, const body *target, double distance, const part *of,
                uint32_t piece, dvec3 point, dvec3 normal) {
    const query_pick pick = search->question->pick;
    hit found = {.body = target->id, .row = (uint32_t)search->row, .distance = distance};
    if (pick == PICK_CLOSEST && search->hits.count > search->first_of_row) {
        if (compare_hits(&found, &search->hits.items[search->first_of_row]) > 0) {
            return;
        }
        search->hits.count--;
    }
    if (pick != PICK_ANY) {
        found.point = dvec3_add(dquat_rotate(target->at.rotation, point), target->at.position);
        found.normal =
            dvec3_add(dquat_rotate(target->at.rotation, normal), dvec3_splat(0)); /* No -0. */
        found.where = site_of(of, piece, point, normal);
    }
    if (pick == PICK_CLOSEST) {
        search->limit = real_min(search->limit, distance + 2e-7 * fabs(distance));
    }
    search->done = pick == PICK_ANY;
    if (LIST_RESERVE_IN(search->memory, &search->hits, 1)) {
        LIST_PUSH(&search->hits, found);
    } else {
        search->work->out_of_memory = search->done = true;
    }
}

/* Returns whether the row had too many hits. */
static bool finish_row(hit_search *search) {
    const size_t count = search->hits.count - search->first_of_row;
    const size_t limit = search->space->limits.hits_per_row;
    const size_t most =
        search->question->max_hits == 0 ? limit : size_min(search->question->max_hits, limit);
    if (count > 1) {
        qsort(&search->hits.items[search->first_of_row], count, sizeof(hit), compare_hits);
        search->hits.count = search->first_of_row + size_min(count, most);
    }
    return count > most;
}

static void answer_rows(void *context, worker *self, size_t begin, size_t end) {
    hit_job *job = context;
    chunk_result *chunk = &job->chunks[begin / ROWS_PER_CHUNK];
    const arena_mark mark = arena_save(&self->scratch);
    workspace work = {.scratch = &self->scratch};
    /* Between two rows' kernels the scratch is back at its mark, so the hits can grow in it. */
    hit_search search = {job->space, job->question, &job->ignored, &work, .memory = &self->scratch};
    work.out_of_memory = !LIST_RESERVE_IN(search.memory, &search.hits, end - begin);
    for (size_t row = begin; row < end; row++) {
        error ignored;
        search.row = row;
        search.done = false;
        search.first_of_row = search.hits.count;
        const bool rejected =
            job->kind->answer_row(job->question, row, &search, &ignored) != STATUS_OK;
        chunk->rejected |= (uint64_t)rejected << (row - begin);
        chunk->truncated |= (uint64_t)finish_row(&search) << (row - begin);
    }
    pthread_mutex_lock(&job->lock);
    chunk->hits = ARENA_ARRAY(job->out, hit, search.hits.count);
    job->out_of_memory |= work.out_of_memory || chunk->hits == NULL;
    pthread_mutex_unlock(&job->lock);
    if (chunk->hits != NULL && search.hits.count > 0) {
        chunk->count = search.hits.count;
        memcpy(chunk->hits, search.hits.items, chunk->count * sizeof(hit));
    }
    arena_restore(&self->scratch, mark);
}

static bool create_columns(const hit_job *job, size_t chunk_count, hit_columns *c) {
    size_t count = 0;
    size_t truncated = 0;
    for (size_t i = 0; i < chunk_count; i++) {
        count += job->chunks[i].count;
        truncated += (size_t)__builtin_popcountll(job->chunks[i].truncated);
    }
    *c = (hit_columns){.rows = ARENA_ARRAY(job->out, uint32_t, count),
                       .bodies = ARENA_ARRAY(job->out, uint64_t, count),
                       .truncated = ARENA_ARRAY(job->out, uint32_t, truncated)};
    if (c->rows == NULL || c->bodies == NULL || c->truncated == NULL) {
        return false;
    }
    if (job->question->pick == PICK_ANY) {
        return true;
    }
    c->distances = ARENA_ARRAY(job->out, float, count);
    c->points = ARENA_ARRAY(job->out, double, 3 * count);
    c->normals = ARENA_ARRAY(job->out, float, 3 * count);
    return c->distances != NULL && c->points != NULL && c->normals != NULL &&
           site_columns_create(&c->sites, count, job->out);
}

static void write_chunk(const hit_job *job, size_t index, hit_columns *c, rejections *refused) {
    const chunk_result *chunk = &job->chunks[index];
    for (const hit *found = chunk->hits; found < chunk->hits + chunk->count; found++) {
        const size_t at = c->count++;
        c->rows[at] = found->row;
        c->bodies[at] = found->body;
        if (c->distances != NULL) {
            c->distances[at] = (float)found->distance;
            memcpy(&c->points[3 * at], &found->point, sizeof found->point);
            memcpy(&c->normals[3 * at], dvec3_narrow(found->normal).raw, sizeof(vec3s));
            site_columns_set(&c->sites, at, &found->where);
        }
    }
    for (uint64_t rows = chunk->truncated; rows != 0; rows &= rows - 1) {
        c->truncated[c->truncated_count++] =
            (uint32_t)(index * ROWS_PER_CHUNK + (size_t)__builtin_ctzll(rows));
    }
    for (uint64_t rows = chunk->rejected; rows != 0; rows &= rows - 1) {
        const size_t row = index * ROWS_PER_CHUNK + (size_t)__builtin_ctzll(rows);
        error err;
        job->kind->answer_row(job->question, row, NULL, &err);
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

void hits_answer(const world *space, const query *question, const hit_query *kind, worker *self,
                 arena *out, answer *reply) {
    const size_t chunk_count = (kind->rows + ROWS_PER_CHUNK - 1) / ROWS_PER_CHUNK;
    const arena_mark mark = arena_save(&self->scratch);
    hit_job job = {.space = space,
                   .question = question,
                   .kind = kind,
                   .chunks = ARENA_ZEROED(&self->scratch, chunk_result, chunk_count),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .out = out};
    rejections refused = {&reply->rejections, out, false};
    bool fits = job.chunks != NULL && list_ignored(&question->filter, &self->scratch, &job.ignored);
    if (fits) {
        worker_for(self, kind->rows, ROWS_PER_CHUNK, answer_rows, &job);
        fits = !job.out_of_memory && create_columns(&job, chunk_count, &reply->hits);
    }
    for (size_t i = 0; fits && i < chunk_count; i++) {
        write_chunk(&job, i, &reply->hits, &refused);
    }
    reply->kind = ANSWER_HITS;
    if (!fits || refused.out_of_memory) {
        *reply = (answer){.kind = ANSWER_ERROR};
        error_no_memory(&reply->error, "the hits");
    }
    pthread_mutex_destroy(&job.lock);
    arena_restore(&self->scratch, mark);
}
