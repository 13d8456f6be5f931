#include "terrain.h"

enum { MAX_QUADS = 200 };

typedef struct {
    vec3s vertices[4 * MAX_QUADS];
    uint32_t indices[6 * MAX_QUADS];
    uint32_t quads;
} sheet;

static void add_quad(sheet *to, dvec3 corner, dvec3 u, dvec3 v) {
    static const uint32_t order[] = {0, 1, 3, 0, 3, 2};
    for (uint32_t k = 0; k < 4; k++) {
        to->vertices[4 * to->quads + k] =
            dvec3_narrow(dvec3_step(dvec3_step(corner, u, k & 1), v, k >> 1));
    }
    for (uint32_t k = 0; k < 6; k++) {
        to->indices[6 * to->quads + k] = 4 * to->quads + order[k];
    }
    to->quads++;
}

/* A strip from z = -5 to 5. */
static void add_strip(sheet *to, double x, double y, dvec3 way, int pieces, bool flipped) {
    const dvec3 along = dvec3_of(0, 0, 10.0 / pieces);
    for (int i = 0; i < pieces; i++) {
        add_quad(to, dvec3_of(x, y, -5 + i * along.z), flipped ? along : way,
                 flipped ? way : along);
    }
}

static shape *mesh_of(rig *r, const sheet *from, bool solid) {
    const mesh_spec spec = {.vertices = (const float *)from->vertices,
                            .vertex_count = 4 * (size_t)from->quads,
                            .indices = from->indices,
                            .triangle_count = 2 * (size_t)from->quads,
                            .solid = solid};
    return rig_shape(r, &(shape_spec){SHAPE_MESH, .mesh = spec});
}

static void add_extension(sheet *to, const extension *beyond) {
    const dvec3 way = dvec3_of(beyond->way[0] / 4, beyond->way[1] / 4, 0);
    for (int i = 0; i < 4; i++) {
        add_strip(to, 5 + i * way.x, beyond->from + i * way.y, way, 10, false);
    }
}

static shape *mesh_floor(rig *r, bool patchwork, const extension *beyond) {
    sheet all = {.quads = 0};
    for (int i = 0; i < 10; i++) {
        add_strip(&all, i - 5, 0, dvec3_of(1, 0, 0), patchwork ? 3 + i : 10, patchwork && i % 2);
    }
    if (beyond != NULL) {
        add_extension(&all, beyond);
    }
    return mesh_of(r, &all, false);
}

static shape *compound_of(rig *r, const part_spec *parts, size_t count) {
    return rig_shape(r, &(shape_spec){SHAPE_COMPOUND, .compound = {parts, count}});
}

static part_spec part_at(shape *of, double x, double y, double z) {
    return (part_spec){of, pose_spec_of(dvec3_of(x, y, z), DQUAT_IDENTITY), 0};
}

static shape *heightfield_floor(rig *r, const extension *beyond) {
    if (beyond != NULL && (beyond->from != 0 || beyond->way[0] <= 0)) {
        return NULL;
    }
    const uint32_t columns = beyond == NULL ? 11 : 14;
    float heights[14 * 11];
    for (uint32_t i = 0; i < columns * 11; i++) {
        const uint32_t column = i % columns;
        heights[i] = beyond == NULL || column <= 10
                         ? 0
                         : (float)((column - 10) * beyond->way[1] / beyond->way[0]);
    }
    const heightfield_spec spec = {columns, 11, 1, 1, heights, .height_count = columns * 11};
    const part_spec centred =
        part_at(rig_shape(r, &(shape_spec){SHAPE_HEIGHTFIELD, .heightfield = spec}), -5, 0, -5);
    return compound_of(r, &centred, 1);
}

static shape *tiled_floor(rig *r, bool boxes, const extension *beyond) {
    sheet one = {.quads = 0};
    add_quad(&one, dvec3_of(-1, 1, -1), dvec3_of(2, 0, 0), dvec3_of(0, 0, 2));
    shape *tile = boxes ? rig_box(r, 1, 1, 1) : mesh_of(r, &one, false);
    part_spec parts[26];
    size_t count = 0;
    for (int x = -4; x <= 4; x += 2) {
        for (int z = -4; z <= 4; z += 2) {
            parts[count++] = part_at(tile, x, -1, z);
        }
    }
    if (beyond != NULL) {
        one.quads = 0;
        add_extension(&one, beyond);
        parts[count++] = part_at(mesh_of(r, &one, false), 0, 0, 0);
    }
    return compound_of(r, parts, count);
}

shape *terrain_floor(rig *r, floor_kind kind, const extension *beyond) {
    if (kind == FLOOR_HEIGHTFIELD) {
        return heightfield_floor(r, beyond);
    }
    return kind <= FLOOR_PATCHWORK ? mesh_floor(r, kind == FLOOR_PATCHWORK, beyond)
                                   : tiled_floor(r, kind == FLOOR_BOX_TILES, beyond);
}

static shape *mesh_cube(rig *r) {
    sheet faces = {.quads = 0};
    for (int face = 0; face < 6; face++) {
        dvec3 corner = dvec3_splat(-0.5);
        dvec3 sides[2] = {0};
        corner.raw[face / 2] += face % 2;
        sides[0].raw[(face / 2 + 1) % 3] = sides[1].raw[(face / 2 + 2) % 3] = 1;
        add_quad(&faces, corner, sides[0], sides[1]);
    }
    return mesh_of(r, &faces, true);
}

shape *terrain_slider(rig *r, slider_kind kind, dquat *stance) {
    static const float octahedron[] = {0.5f, 0,     0, -0.5f, 0, 0,    0, 0.5f, 0,
                                       0,    -0.5f, 0, 0,     0, 0.4f, 0, 0,    -0.4f};
    *stance = kind == SLIDER_WHEEL ? dquat_from_spin(dvec3_of(PI / 2, 0, 0)) : DQUAT_IDENTITY;
    switch (kind) {
    case SLIDER_SPHERE:
        return rig_sphere(r, 0.5f);
    case SLIDER_CAPSULE:
        *stance = dquat_from_spin(dvec3_of(PI / 2, 0, 0));
        return rig_shape(r, &(shape_spec){SHAPE_CAPSULE, .round = {0.5f, 0.3f}});
    case SLIDER_BOX:
        return rig_box(r, 0.5f, 0.5f, 0.4f);
    case SLIDER_HULL:
        return rig_shape(r, &(shape_spec){SHAPE_HULL, .hull = {octahedron, 6}});
    case SLIDER_MESH:
        return mesh_cube(r);
    case SLIDER_COMPOUND:
        return compound_of(r,
                           (part_spec[]){part_at(rig_box(r, 0.2f, 0.5f, 0.3f), 0.3, 0, 0),
                                         part_at(rig_sphere(r, 0.25f), -0.25, -0.25, 0)},
                           2);
    default:
        return rig_shape(r, &(shape_spec){SHAPE_CYLINDER, .round = {0.5f, 0.5f}});
    }
}
