#include "studio.h"

#include "base/list.h"

static struct {
    budget account;
    shape_store *store;
    LIST(shape *) shapes;
    worker self;
    arena out;
    world *space;
} studio;

static const float octahedron[] = {1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1};
static const uint32_t octahedron_faces[] = {0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4,
                                            2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5};
static const uint32_t box_faces[] = {0, 3, 1, 0, 2, 3, 4, 7, 6, 4, 5, 7, 0, 5, 4, 0, 1, 5,
                                     2, 7, 3, 2, 6, 7, 0, 6, 2, 0, 4, 6, 1, 7, 5, 1, 3, 7};

int studio_open(void **state) {
    (void)state;
    studio.self.scratch.account = studio.out.account = &studio.account;
    studio.store = shape_store_create(&studio.account);
    error err;
    return world_create(&WORLD_DEFAULT_SETTINGS, &WORLD_DEFAULT_LIMITS, &studio.account,
                        &studio.space, &err) != STATUS_OK;
}

int studio_close(void **state) {
    (void)state;
    world_destroy(studio.space);
    for (size_t i = 0; i < studio.shapes.count; i++) {
        shape_release(studio.shapes.items[i]);
    }
    LIST_FREE(&studio.shapes);
    shape_store_destroy(studio.store);
    arena_free(&studio.self.scratch);
    arena_free(&studio.out);
    return studio.account.used_bytes != 0;
}

shape *studio_shape(const shape_spec *spec) {
    shape *built = NULL;
    error err;
    if (shape_store_build(studio.store, spec, &SHAPE_DEFAULT_LIMITS, &studio.self.scratch, &built,
                          &err) != STATUS_OK) {
        fail_msg("%s", err.message);
    }
    assert_true(LIST_RESERVE(&studio.account, &studio.shapes, 1));
    LIST_PUSH(&studio.shapes, built);
    return built;
}

tick_result studio_tick(const tick_input *input) {
    tick_result result;
    error err;
    assert_int_equal(world_tick(studio.space, input, &studio.self, &studio.out, &result, &err),
                     STATUS_OK);
    return result;
}

answer studio_ask(const query *question) {
    answer reply;
    world_ask(studio.space, question, &studio.self, &studio.out, &reply);
    assert_int_not_equal(reply.kind, ANSWER_ERROR);
    return reply;
}

contact_columns studio_pair(const model *a, const model *b, contact_detail detail) {
    const pair_query pair = {{0, a->shape, a->at}, {0, b->shape, b->at}, detail, false};
    const answer reply = studio_ask(&(query){.kind = QUERY_PAIR, .pair = pair});
    assert_int_equal(reply.contacts.count, 1);
    return reply.contacts;
}

pose_spec turned(pose_spec at, dvec3 spin) {
    const dquat q = dquat_from_spin(spin);
    return (pose_spec){{at.position[0], at.position[1], at.position[2]},
                       {(float)q.v.x, (float)q.v.y, (float)q.v.z, (float)q.w}};
}

pose pose_of(const pose_spec *spec) {
    placement at = {dvec3_from_doubles(spec->position), DQUAT_IDENTITY};
    dquat_from_floats(spec->rotation, &at.rotation);
    return placement_pose(&at);
}

static shape *boxes_mesh(const lump *lumps, int count, bool solid) {
    vec3s vertices[8 * MAX_LUMPS];
    uint32_t indices[36 * MAX_LUMPS];
    for (int i = 0; i < 8 * count; i++) {
        const pose at = pose_of(&lumps[i / 8].at);
        const dvec3 corner = dvec3_of(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
        vertices[i] = dvec3_narrow(pose_apply(&at, dvec3_mul(corner, lumps[i / 8].scale)));
    }
    for (uint32_t i = 0; i < 36 * (uint32_t)count; i++) {
        indices[i] = box_faces[i % 36] + 8 * (i / 36);
    }
    return studio_shape(
        &(shape_spec){SHAPE_MESH, .mesh = {(const float *)vertices, 8 * (size_t)count, indices,
                                           12 * (size_t)count, NULL, solid}});
}

static shape *unit_shape(lump_kind kind) {
    static const shape_spec specs[] = {
        [LUMP_SPHERE] = {SHAPE_SPHERE, .round = {1, 0}},
        [LUMP_CAPSULE] = {SHAPE_CAPSULE, .round = {1, 1}},
        [LUMP_CYLINDER] = {SHAPE_CYLINDER, .round = {1, 1}},
        [LUMP_CONE] = {SHAPE_CONE, .round = {1, 1}},
        [LUMP_BOX] = {SHAPE_BOX, .half_extents = {1, 1, 1}},
        [LUMP_OCTAHEDRON] = {SHAPE_HULL, .hull = {octahedron, 6}},
        [LUMP_OCTAHEDRON_MESH] = {SHAPE_MESH,
                                  .mesh = {octahedron, 6, octahedron_faces, 8, NULL, true}}};
    return kind == LUMP_BOX_MESH ? boxes_mesh(&(lump){kind, dvec3_splat(1), spot(0, 0, 0)}, 1, true)
                                 : studio_shape(&specs[kind]);
}

static shape *lump_shape(const lump *of) {
    const vec3s scale = dvec3_narrow(of->scale);
    return studio_shape(
        &(shape_spec){SHAPE_SCALED, .scaled = {unit_shape(of->kind), {scale.x, scale.y, scale.z}}});
}

model model_of(const lump *lumps, int count, pose_spec at) {
    model made = {.at = at, .count = count};
    part_spec parts[MAX_LUMPS];
    for (int i = 0; i < count; i++) {
        made.lumps[i] = lumps[i];
        parts[i] = (part_spec){lump_shape(&lumps[i]), lumps[i].at, 100 + (uint32_t)i};
    }
    made.shape = studio_shape(&(shape_spec){SHAPE_COMPOUND, .compound = {parts, (size_t)count}});
    return made;
}

model model_of_one(lump_kind kind, dvec3 scale, pose_spec at) {
    const lump only = {kind, scale, spot(0, 0, 0)};
    return (model){lump_shape(&only), at, {only}, 1};
}

model model_of_boxes(const lump *lumps, int count, pose_spec at) {
    model made = model_of(lumps, count, at);
    made.shape = boxes_mesh(lumps, count, false);
    return made;
}

model model_of_field(void) {
    static const float heights[17 * 17] = {0};
    const heightfield_spec field = {17, 17, 0.5f, 0.5f, heights, .height_count = 17 * 17};
    return (model){studio_shape(&(shape_spec){SHAPE_HEIGHTFIELD, .heightfield = field}),
                   spot(-4, 0, -4),
                   {{LUMP_BOX, {{4, 4, 4}}, spot(4, -4, 4)}},
                   1};
}

static pose_spec random_pose(double size, bool on_grid, random_source *random) {
    dvec3 at = random_in_cube(random, size);
    dvec3 spin = dvec3_scale(random_direction(random), random_between(random, 0, PI));
    if (on_grid) {
        for (int k = 0; k < 3; k++) {
            at.raw[k] = size * ((double)random_below(random, 3) - 1) / 2;
        }
        spin = dvec3_splat(0);
        const uint32_t axis = random_below(random, 3);
        spin.raw[axis] = PI / 2 * random_below(random, 2);
    }
    return turned(spot(at.x, at.y, at.z), spin);
}

static dvec3 random_scale(double size, bool on_grid, random_source *random) {
    dvec3 scale;
    for (int k = 0; k < 3; k++) {
        scale.raw[k] = (float)(size * (on_grid ? 0.5 + 0.5 * random_below(random, 2)
                                               : random_between(random, 0.3, 1)));
    }
    return random_below(random, 2) ? scale : dvec3_splat(scale.x);
}

model model_at_random(int kind, double size, bool on_grid, random_source *random) {
    const pose_spec at = random_pose(on_grid ? size : size / 2, on_grid, random);
    if (kind < LUMP_KINDS) {
        return model_of_one((lump_kind)kind, random_scale(size, on_grid, random), at);
    }
    lump lumps[3];
    for (int i = 0; i < 3; i++) {
        lumps[i].kind = (lump_kind)random_below(random, LUMP_KINDS);
        lumps[i].scale = random_scale(size, on_grid, random);
        lumps[i].at = random_pose(size, on_grid, random);
    }
    return model_of(lumps, 3, at);
}

static double unit_gauge(lump_kind kind, dvec3 p) {
    const double across = sqrt(p.x * p.x + p.z * p.z);
    switch (kind) {
    case LUMP_SPHERE:
        return dvec3_norm(p);
    case LUMP_CAPSULE:
        return fabs(p.y) <= across ? across : dvec3_norm2(p) / (2 * fabs(p.y));
    case LUMP_CYLINDER:
        return real_max(across, fabs(p.y));
    case LUMP_CONE:
        return real_max(2 * across + p.y, -p.y);
    case LUMP_BOX:
    case LUMP_BOX_MESH:
        return dvec3_largest(p);
    default:
        return fabs(p.x) + fabs(p.y) + fabs(p.z);
    }
}

static pose lump_pose(const model *of, int index) {
    const pose outer = pose_of(&of->at);
    const pose inner = pose_of(&of->lumps[index].at);
    return pose_compose(&outer, &inner);
}

double model_lump_gauge(const model *of, int index, dvec3 point) {
    const pose at = lump_pose(of, index);
    const dvec3 p = pose_unapply(&at, point);
    const dvec3 scale = of->lumps[index].scale;
    return unit_gauge(of->lumps[index].kind, dvec3_of(p.x / scale.x, p.y / scale.y, p.z / scale.z));
}

double model_gauge(const model *of, dvec3 point) {
    double least = INFINITY;
    for (int i = 0; i < of->count; i++) {
        least = real_min(least, model_lump_gauge(of, i, point));
    }
    return least;
}

dvec3 model_lump_point(const model *of, int index, dvec3 way) {
    const pose at = lump_pose(of, index);
    const lump *own = &of->lumps[index];
    return pose_apply(&at, dvec3_mul(own->scale, dvec3_scale(way, 1 / unit_gauge(own->kind, way))));
}

bool model_lump_is_near(const model *of, int index, dvec3 point, double reach) {
    const dvec3 centre = lump_pose(of, index).position;
    const dvec3 outward = dvec3_unit(dvec3_sub(point, centre));
    bool seen[2] = {false, dvec3_distance(point, centre) <= reach};
    for (int i = 0; i < 29 && !(seen[0] && seen[1]); i++) {
        const int steps[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
        const dvec3 way = i >= 27 ? dvec3_scale(outward, i == 27 ? 1 : -1)
                                  : dvec3_unit(dvec3_of(steps[0], steps[1], steps[2]));
        seen[model_lump_gauge(of, index, dvec3_step(point, way, reach)) < 1] = true;
    }
    return seen[0] && seen[1];
}

bool model_some_lump_is_near(const model *of, dvec3 point, double reach) {
    for (int i = 0; i < of->count; i++) {
        if (model_lump_is_near(of, i, point, reach)) {
            return true;
        }
    }
    return false;
}

bool model_surface_is_near(const model *of, dvec3 point, double reach) {
    for (int i = 0; i < of->count; i++) {
        if (model_lump_gauge(of, i, point) < 1 && !model_lump_is_near(of, i, point, reach)) {
            return false;
        }
    }
    return model_some_lump_is_near(of, point, reach);
}
