#include "yard.h"

#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "support/test.h"

enum { MOST_WALKERS = 4 };

#define R ((float)WALKER_RADIUS)
#define H ((float)WALKER_HALF_HEIGHT)
#define WAIST 0.7f

static const float BARREL[][3] = {{R, -WAIST, 0}, {-R, -WAIST, 0}, {0, -WAIST, R}, {0, -WAIST, -R},
                                  {R, WAIST, 0},  {-R, WAIST, 0},  {0, WAIST, R},  {0, WAIST, -R},
                                  {0, -H, 0},     {0, H, 0}};

static const struct {
    const char *name;
    shape_spec spec;
} FIGURES[] = {
    {"capsule", {SHAPE_CAPSULE, .round = {R, H - R}}},
    {"box", {SHAPE_BOX, .half_extents = {R, H, R}}},
    {"cylinder", {SHAPE_CYLINDER, .round = {R, H}}},
    {"cone", {SHAPE_CONE, .round = {R, H}}},
    {"ellipsoid", {SHAPE_ELLIPSOID, .half_extents = {R, H, R}}},
    {"hull", {SHAPE_HULL, .hull = {*BARREL, ARRAY_COUNT(BARREL)}}},
};

static const struct {
    const char *name;
    shape_kind kind;
    bool solid;
} BLOCKS[] = {{"boxes", SHAPE_BOX, true},
              {"meshes", SHAPE_MESH, false},
              {"solid meshes", SHAPE_MESH, true},
              {"implicit solids", SHAPE_IMPLICIT, true}};

static void run_variant(yard_test *test, const void *context, size_t figure, size_t blocks,
                        bool askew) {
    yard y = {.blocks_are = BLOCKS[blocks].kind,
              .blocks_are_solid = BLOCKS[blocks].solid,
              .frame.rotation = DQUAT_IDENTITY};
    if (askew) {
        y.frame = (placement){{{1e5, -3e4, 7e4}}, dquat_from_spin(dvec3_of(1.9, -0.4, 0.7))};
    }
    snprintf(y.name, sizeof y.name, "%s among %s%s", FIGURES[figure].name, BLOCKS[blocks].name,
             askew ? ", askew" : "");
    world_settings settings = WORLD_DEFAULT_SETTINGS;
    const vec3s up = dvec3_narrow(dquat_rotate(y.frame.rotation, dvec3_of(0, 2, 0)));
    memcpy(settings.up, up.raw, sizeof settings.up);
    rig_open_with(&y.rig, &settings, &WORLD_DEFAULT_LIMITS);
    y.figure = rig_shape(&y.rig, &FIGURES[figure].spec);
    test(&y, context);
    rig_close(&y.rig);
}

void yard_run(yard_test *test, const void *context) {
    for (size_t figure = 0; figure < ARRAY_COUNT(FIGURES); figure++) {
        /* Curved blocks are slow, and all shapes meet them in the same way. */
        for (size_t blocks = 0; blocks < ARRAY_COUNT(BLOCKS) - (figure > 0); blocks++) {
            run_variant(test, context, figure, blocks, false);
            run_variant(test, context, figure, blocks, true);
        }
    }
}

static pose_spec pose_in_world(const yard *y, dvec3 position, dvec3 spin) {
    return pose_spec_of(dvec3_add(y->frame.position, dquat_rotate(y->frame.rotation, position)),
                        dquat_mul(y->frame.rotation, dquat_from_spin(spin)));
}

static shape *block_shape(yard *y, vec3s half) {
    static const uint32_t faces[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                     2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    if (y->blocks_are == SHAPE_BOX) {
        return rig_box(&y->rig, half.x, half.y, half.z);
    }
    if (y->blocks_are == SHAPE_IMPLICIT) {
        /* All that is under the top of a taller box. */
        const term_spec terms[] = {{1, {0, 1, 0}}, {-half.y, {0, 0, 0}}};
        return rig_shape(&y->rig, &(shape_spec){SHAPE_IMPLICIT,
                                                .implicit = {terms, 2, {half.x, half.y, half.z}}});
    }
    float corners[8][3];
    for (int i = 0; i < 8 * 3; i++) {
        corners[i / 3][i % 3] = (i / 3 >> i % 3 & 1) ? half.raw[i % 3] : -half.raw[i % 3];
    }
    return rig_shape(&y->rig, &(shape_spec){SHAPE_MESH, .mesh = {*corners, 8, faces, 12, NULL,
                                                                 y->blocks_are_solid}});
}

body_spec yard_block(yard *y, uint64_t id, block made, body_motion motion_kind) {
    return (body_spec){.id = id,
                       .shape = block_shape(y, dvec3_narrow(made.half)),
                       .pose = pose_in_world(y, made.centre, made.spin),
                       .motion = motion_kind};
}

body_spec yard_floor(yard *y) {
    return yard_block(y, FLOOR, (block){{{0, -2, 0}}, {{20, 2, 20}}, {{0, 0, 0}}}, MOTION_STATIC);
}

body_spec yard_walker(const yard *y, uint64_t id, dvec3 feet) {
    feet.y += WALKER_HALF_HEIGHT;
    return (body_spec){.id = id,
                       .shape = y->figure,
                       .pose = pose_in_world(y, feet, dvec3_splat(0)),
                       .is_character = true,
                       .character = {.step_height = 0.35f, .snap_distance = 0.2f}};
}

void yard_tick(yard *y, uint64_t id, block to, const dvec3 *steps, size_t count) {
    uint64_t ids[MOST_WALKERS];
    vec3s displacements[MOST_WALKERS];
    for (size_t i = 0; i < count; i++) {
        ids[i] = WALKER + i;
        displacements[i] = dvec3_narrow(dquat_rotate(y->frame.rotation, steps[i]));
    }
    const pose_spec there = pose_in_world(y, to.centre, to.spin);
    y->result =
        rig_tick(&y->rig, (tick_input){.transforms = {id != 0, &id, there.position, there.rotation},
                                       .moves = {count, ids, displacements->raw}});
    assert_int_equal(y->result.rejections.count, 0);
}

void yard_walk(yard *y, dvec3 step, int ticks) {
    for (int i = 0; i < ticks; i++) {
        yard_tick(y, 0, (block){0}, &step, 1);
    }
}

dvec3 yard_feet(const yard *y, size_t row) {
    const dvec3 offset =
        dvec3_sub(dvec3_from_doubles(&y->result.moves.positions[3 * row]), y->frame.position);
    return dvec3_sub(dquat_rotate(dquat_inverse(y->frame.rotation), offset),
                     dvec3_of(0, WALKER_HALF_HEIGHT, 0));
}

dvec3 yard_direction(const yard *y, const float *in_world) {
    return dquat_rotate(dquat_inverse(y->frame.rotation), dvec3_from_floats(in_world));
}

void yard_expect(const yard *y, const char *what, dvec3 found, dvec3 expected, dvec3 tolerance) {
    const dvec3 off = dvec3_abs(dvec3_sub(found, expected));
    if (!(off.x <= tolerance.x && off.y <= tolerance.y && off.z <= tolerance.z)) {
        fail_msg("%s, %s: (%.12g, %.12g, %.12g), not (%.12g, %.12g, %.12g)", what, y->name, found.x,
                 found.y, found.z, expected.x, expected.y, expected.z);
    }
}
