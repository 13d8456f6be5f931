/* An arena's ticks with one of the engine's means switched off for the pairs of a body and the
 * level, which are the only ones that its triangle count affects. The engine has no such switches:
 * the world here holds only the bodies, and each is then tested against the level from outside. */
#include "contact_sums.h"
#include "flat_mesh.h"
#include "jobs.h"
#include "script.h"

typedef struct {
    const shape *shape;
    double extent;
    placement at;
    double gap_left; /* It cannot touch the level before it has moved this far. */
    flat_cache cache;
} tracked_body;

typedef struct switched switched;

/* Minus the depth of the body in the level, or any positive number. */
typedef double level_test(switched *test, tracked_body *body, const placement *at);

struct switched {
    level_test *distance;
    script play;
    engine *host;
    stage scene;
    tracked_body *bodies;
    const shape *level;
    flat_mesh flat_level;
    workspace work;
};

/* Every body searches the hierarchy from its root in every tick, and remembers nothing. */
static double without_caches(switched *test, tracked_body *body, const placement *at) {
    const pose in_level = placement_pose(at);
    contact found;
    const bool touches = shape_contact(test->level, body->shape, &in_level, 0, &(contact_cache){0},
                                       &test->work, &found, NULL);
    return touches ? found.near.distance : INFINITY;
}

/* As in the engine, a body keeps its closest features and sleeps until its gap is used up. */
static double without_hierarchy(switched *test, tracked_body *body, const placement *at) {
    const double half_turn_sine =
        dvec3_norm(dquat_mul(dquat_inverse(body->at.rotation), at->rotation).v);
    body->gap_left -=
        dvec3_distance(body->at.position, at->position) + 2 * half_turn_sine * body->extent;
    body->at = *at;
    if (body->gap_left <= 0) {
        const pose in_level = placement_pose(at);
        body->gap_left = flat_mesh_distance(&test->flat_level, body->shape, body->extent, &in_level,
                                            &body->cache, &test->work);
    }
    return body->gap_left;
}

static size_t count_level_contacts(switched *test, const transform_columns *moved) {
    size_t count = 0;
    for (size_t i = 0; i < moved->count; i++) {
        placement at = {dvec3_from_doubles(&moved->positions[3 * i]), DQUAT_IDENTITY};
        dquat_from_floats(&moved->rotations[4 * i], &at.rotation);
        count += test->distance(test, &test->bodies[i], &at) <= 0;
    }
    return count;
}

static void play_ticks(void *context, int run, fields *times, fields *checksums) {
    switched *test = context;
    const script *play = &test->play;
    for (size_t tick = 1; tick <= play->ticks; tick++) {
        const transform_columns moved =
            script_transforms(play, script_frame(play, run, tick), (body_range){0, play->bodies});
        const double start = thread_seconds();
        stage_tick(&test->scene, &test->host->self,
                   (tick_input){.transforms = moved, .detail.stay = true});
        const size_t contacts = count_level_contacts(test, &moved);
        fields_add(times, "median", 1e3 * (thread_seconds() - start) / (double)play->ticks);
        contact_sums_add(checksums, &test->scene.result.contacts, tick, play->ticks);
        fields_add(checksums, "level_pairs", (double)contacts / (double)play->ticks);
    }
}

static tracked_body track_body(const shape *form) {
    const shape_info info = shape_get_info(form);
    const dvec3 corner = dvec3_max(dvec3_abs(dvec3_from_floats(info.bounds_min)),
                                   dvec3_abs(dvec3_from_floats(info.bounds_max)));
    return (tracked_body){
        .shape = form, .extent = dvec3_norm(corner), .at.rotation = DQUAT_IDENTITY};
}

static void measure_switched(workload *work, engine *host, const char *variant,
                             level_test *distance) {
    const job task = {work, "switched", variant, "ms/tick", true};
    if (!job_wanted(&task)) {
        return;
    }
    switched test = {.distance = distance,
                     .play = script_load(work),
                     .host = host,
                     .work.scratch = &host->self.scratch};
    const script *play = &test.play;
    if (distance == without_hierarchy) {
        test.flat_level = flat_mesh_build(&play->level.mesh, host);
    } else {
        test.level = engine_shape(host, &play->level);
    }
    test.bodies = WORKLOAD_NEW(work, tracked_body, play->bodies);
    for (size_t i = 0; i < play->bodies; i++) {
        test.bodies[i] = track_body(engine_shape(host, &play->shapes[play->shape_of_body[i]]));
    }
    const body_range everyone = {0, play->bodies};
    const transform_columns first_frame = script_transforms(play, 0, everyone);
    stage_open(&test.scene, host, NULL);
    script_put(play, everyone, MOTION_DISCRETE, host, &test.scene);
    count_level_contacts(&test, &first_frame);
    job_measure(&task, play_ticks, &test);
    stage_close(&test.scene);
    flat_mesh_free(&test.flat_level);
}

void job_switched(workload *work, engine *host) {
    measure_switched(work, host, "no-caches", without_caches);
    measure_switched(work, host, "no-hierarchy", without_hierarchy);
}
