/* Rays and sweeps, asked of a world in batches as a client would ask them. */
#include "base/macros.h"
#include "jobs.h"
#include "measure.h"

enum { RAYS_PER_QUERY = 2000 };

typedef struct {
    query question;
    const float *metres; /* A sweep's answer is a fraction of its row's length. NULL for rays. */
} batch;

typedef struct {
    stage scene;
    worker *self;
    batch *batches;
    size_t batch_count, cast_count;
} volley;

static double sum_distances(const batch *asked, const hit_columns *hits) {
    double sum = 0;
    for (size_t i = 0; hits->distances != NULL && i < hits->count; i++) {
        sum +=
            (double)hits->distances[i] * (asked->metres == NULL ? 1 : asked->metres[hits->rows[i]]);
    }
    return sum;
}

static void ask_all(void *context, int run, fields *times, fields *checksums) {
    (void)run;
    volley *casts = context;
    double count = 0;
    double sum = 0;
    const double start = thread_seconds();
    for (size_t i = 0; i < casts->batch_count; i++) {
        answer reply;
        arena_reset(&casts->scene.out, SIZE_MAX);
        world_ask(casts->scene.space, &casts->batches[i].question, casts->self, &casts->scene.out,
                  &reply);
        require_answered(&reply);
        count += (double)reply.hits.count;
        sum += sum_distances(&casts->batches[i], &reply.hits);
    }
    fields_add(times, "median", 1e9 * (thread_seconds() - start) / (double)casts->cast_count);
    fields_add(checksums, "count", count);
    fields_add(checksums, "sum", sum);
}

static const workload_cast *open_volley(volley *casts, workload *work, engine *host) {
    *casts = (volley){.self = &host->self};
    const shape_spec level = workload_level(work);
    stage_open(&casts->scene, host, engine_shape(host, &level));
    return WORKLOAD_ARRAY(work, workload_cast, "casts", &casts->cast_count);
}

static batch ray_batch(workload *work, const workload_cast *rows, size_t count) {
    double *origins = WORKLOAD_NEW(work, double, 3 * count);
    float *directions = WORKLOAD_NEW(work, float, 3 * count);
    float *lengths = WORKLOAD_NEW(work, float, count);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < 3; k++) {
            origins[3 * i + k] = rows[i].origin[k];
            directions[3 * i + k] = rows[i].direction[k];
        }
        lengths[i] = rows[i].length;
    }
    return (batch){.question = {.kind = QUERY_RAYS, .rays = {count, origins, directions, lengths}}};
}

void job_rays(workload *work, engine *host) {
    volley casts;
    const workload_cast *rows = open_volley(&casts, work, host);
    casts.batches = WORKLOAD_NEW(work, batch, casts.cast_count / RAYS_PER_QUERY + 1);
    for (size_t first = 0; first < casts.cast_count; first += RAYS_PER_QUERY) {
        casts.batches[casts.batch_count++] =
            ray_batch(work, &rows[first], size_min(RAYS_PER_QUERY, casts.cast_count - first));
    }
    job_measure(&(job){work, "closest", "default", "ns/query", false}, ask_all, &casts);
    for (size_t i = 0; i < casts.batch_count; i++) {
        casts.batches[i].question.pick = PICK_ANY;
    }
    job_measure(&(job){work, "any", "default", "ns/query", false}, ask_all, &casts);
    stage_close(&casts.scene);
}

/* A query sweeps one shape, so a batch is the rows that have it, in their order. */
static batch sweep_batch(workload *work, const workload_cast *rows, const uint32_t *shape_of_row,
                         size_t row_count, size_t wanted) {
    size_t count = 0;
    for (size_t i = 0; i < row_count; i++) {
        count += shape_of_row[i] == wanted;
    }
    double *starts = WORKLOAD_NEW(work, double, 3 * count);
    double *ends = WORKLOAD_NEW(work, double, 3 * count);
    float *metres = WORKLOAD_NEW(work, float, count);
    for (size_t i = 0, next = 0; i < row_count; i++) {
        if (shape_of_row[i] != wanted) {
            continue;
        }
        for (size_t k = 0; k < 3; k++) {
            starts[3 * next + k] = rows[i].origin[k];
            ends[3 * next + k] = rows[i].origin[k] + (double)rows[i].direction[k] * rows[i].length;
        }
        metres[next++] = rows[i].length;
    }
    const sweep_query sweeps = {.count = count, .starts.positions = starts, .ends.positions = ends};
    return (batch){{.kind = QUERY_SWEEPS, .sweeps = sweeps}, metres};
}

void job_sweeps(workload *work, engine *host) {
    volley casts;
    const workload_cast *rows = open_volley(&casts, work, host);
    const uint32_t *shape_of_row = WORKLOAD_ARRAY(work, uint32_t, "cast_shape", NULL);
    const shape_spec *specs = workload_shapes(work, &casts.batch_count);
    casts.batches = WORKLOAD_NEW(work, batch, casts.batch_count);
    for (size_t i = 0; i < casts.batch_count; i++) {
        casts.batches[i] = sweep_batch(work, rows, shape_of_row, casts.cast_count, i);
        casts.batches[i].question.sweeps.shape = engine_shape(host, &specs[i]);
    }
    job_measure(&(job){work, "sweep", "default", "ns/query", false}, ask_all, &casts);
    stage_close(&casts.scene);
}
