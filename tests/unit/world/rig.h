/* A world with all that it takes to tick it. It does without cmocka, so that it also builds for
 * other CPUs; whatever should not fail stops the program with a message. */
#pragma once
#include "base/list.h"
#include "geometry/rotation.h"
#include "shape/store.h"
#include "world/world.h"

/* The protocol's accuracy, in metres. */
#define ACCURACY 1e-4

typedef struct {
    budget account;       /* Everything. */
    budget world_account; /* The world's own part. */
    shape_store *store;
    LIST(shape *) shapes;
    worker alone;
    worker *self; /* `alone`, unless the test runs in a pool. */
    arena out;
    world *space;
} rig;

void rig_open(rig *r, float contact_distance);
void rig_open_with(rig *r, const world_settings *settings, const world_limits *limits);

/* Also checks that all memory went back. */
void rig_close(rig *r);

/* The rig keeps these until it closes. */
shape *rig_shape(rig *r, const shape_spec *spec);
shape *rig_sphere(rig *r, float radius);
shape *rig_box(rig *r, float x, float y, float z);

/* A tick takes the next number. Its result, and any answer, lasts until the next tick. */
status rig_try_tick(rig *r, tick_input input, tick_result *result);
tick_result rig_tick(rig *r, tick_input input);
tick_result rig_put(rig *r, const body_spec *bodies, size_t count);
tick_result rig_move(rig *r, uint64_t id, dvec3 to);
answer rig_ask(rig *r, const query *question);

static inline pose_spec pose_spec_of(dvec3 at, dquat q) {
    return (pose_spec){{at.x, at.y, at.z}, {(float)q.v.x, (float)q.v.y, (float)q.v.z, (float)q.w}};
}

/* What the world makes of a pose. */
static inline placement placement_of(const pose_spec *spec) {
    placement at = {dvec3_from_doubles(spec->position), DQUAT_IDENTITY};
    dquat_from_floats(spec->rotation, &at.rotation);
    return at;
}

static inline body_spec body_at(uint64_t id, shape *of, dvec3 at, body_motion motion_kind) {
    return (body_spec){
        .id = id, .shape = of, .pose = pose_spec_of(at, DQUAT_IDENTITY), .motion = motion_kind};
}

/* The events' names with spaces between, as in "BEGIN END". Lasts until the next call. */
const char *event_names(const contact_columns *contacts);

/* The value of an environment variable, by which long runs are asked for. */
uint64_t number_from_environment(const char *name, uint64_t otherwise);
