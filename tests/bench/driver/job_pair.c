/* Two shapes, one at the origin and one on an orbit, with a cache kept from step to step. */
#include <string.h>

#include "jobs.h"
#include "measure.h"
#include "require.h"
#include "shape/contact.h"

/* Further than any two shapes of a workload ever are. */
static const double ANY_DISTANCE = 1e6;

typedef struct {
    const shape *a, *b;
    const workload_pose *poses;
    size_t steps;
    bool boolean;
    bool apart; /* They never meet, so that need not be asked. */
    contact_cache cache, crossing;
    workspace work;
} orbit;

/* A distance, or a negative number for none. */
static double answer_step(orbit *pair, const workload_pose *step) {
    placement at = {dvec3_from_floats(step->position), DQUAT_IDENTITY};
    dquat_from_floats(step->rotation, &at.rotation);
    const pose b_in_a = placement_pose(&at);
    /* Where meshes cross, the peers say 0 and find no depth, so neither do we. */
    const bool meet = !pair->a->convex && !pair->apart &&
                      shape_within(pair->a, pair->b, &b_in_a, 0, &pair->crossing, &pair->work);
    if (pair->boolean || meet) {
        return pair->boolean && meet ? 0 : -1;
    }
    contact found;
    shape_contact(pair->a, pair->b, &b_in_a, ANY_DISTANCE, &pair->cache, &pair->work, &found, NULL);
    return found.near.distance > 0 ? found.near.distance : -1;
}

static void play_orbit(void *context, int run, fields *times, fields *checksums) {
    (void)run;
    orbit *pair = context;
    const tally before = pair->work.counts;
    double count = 0;
    double sum = 0;
    const double start = thread_seconds();
    for (size_t i = 0; i < pair->steps; i++) {
        const double distance = answer_step(pair, &pair->poses[i]);
        if (distance >= 0) {
            count++;
            sum += distance;
        }
    }
    fields_add(times, "median", 1e9 * (thread_seconds() - start) / (double)pair->steps);
    if (pair->work.out_of_memory) {
        die("not enough memory for a pair's search");
    }
    fields_add(checksums, "count", count);
    fields_add(checksums, "sum", sum);
    fields_add(checksums, "bytes", (double)pair->work.scratch->account->used_bytes);
    fields_add_tally(checksums, &before, &pair->work.counts);
}

static shape *build_side(workload *work, engine *host, const char *prefix, bool convex_hull) {
    shape_spec spec = workload_mesh(work, prefix);
    if (convex_hull) {
        spec =
            (shape_spec){.kind = SHAPE_HULL, .hull = {spec.mesh.vertices, spec.mesh.vertex_count}};
    }
    return engine_shape(host, &spec);
}

static orbit load_orbit(workload *work, engine *host, bool convex_hulls) {
    orbit pair = {.a = build_side(work, host, "a_", convex_hulls),
                  .b = build_side(work, host, "b_", convex_hulls),
                  .work.scratch = &host->self.scratch};
    pair.poses = WORKLOAD_ARRAY(work, workload_pose, "poses", &pair.steps);
    return pair;
}

void job_track(workload *work, engine *host) {
    orbit pair = load_orbit(work, host, true);
    job_measure(&(job){work, "distance", "default", "ns/query", false}, play_orbit, &pair);
}

void job_concave(workload *work, engine *host) {
    orbit pair = load_orbit(work, host, false);
    job_measure(&(job){work, "distance", "default", "ns/query", false}, play_orbit, &pair);
    pair.boolean = true;
    pair.cache = pair.crossing = (contact_cache){0};
    job_measure(&(job){work, "boolean", "default", "ns/query", false}, play_orbit, &pair);
}

static shape *build_patches(workload *work, engine *host, const char *name) {
    enum { POINTS = 16 };
    typedef float patch_row[3 * POINTS];
    static const double knots[] = {0, 0, 0, 0, 1, 1, 1, 1};
    size_t count = 0;
    const float *narrow = workload_array(work, name, sizeof(patch_row), &count);
    double *points = WORKLOAD_NEW(work, double, count * 3 * POINTS);
    patch_spec *patches = WORKLOAD_NEW(work, patch_spec, count);
    for (size_t i = 0; i < count * 3 * POINTS; i++) {
        points[i] = narrow[i];
    }
    for (size_t i = 0; i < count; i++) {
        patches[i] = (patch_spec){
            {{3, 4, knots, 8}, {3, 4, knots, 8}}, points + i * 3 * POINTS, POINTS, NULL};
    }
    return engine_shape(host, &(shape_spec){SHAPE_NURBS, .nurbs = {patches, count, false}});
}

void job_curved(workload *work, engine *host) {
    const bool cup = strcmp(work->name, "curved_cup") == 0;
    size_t count = 0;
    orbit pair = {.a = build_patches(work, host, "a_patches"),
                  .b = cup ? build_patches(work, host, "b_patches")
                           : engine_shape(host, workload_shapes(work, &count)),
                  .apart = true,
                  .work.scratch = &host->self.scratch};
    pair.poses = WORKLOAD_ARRAY(work, workload_pose, "poses", &pair.steps);
    job_measure(&(job){work, "distance", "default", "ns/query", false}, play_orbit, &pair);
}
