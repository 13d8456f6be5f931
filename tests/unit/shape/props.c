#include "unit/shape/props.h"

#include <string.h>

static shape *build_mesh(shop *place, const float *vertices, size_t vertex_count,
                         const uint32_t *indices, size_t index_count, bool solid) {
    return shop_build(place, (shape_spec){SHAPE_MESH, .mesh = {vertices, vertex_count, indices,
                                                               index_count / 3, NULL, solid}});
}

shape *props_triangles(shop *place, const float *corners, size_t count) {
    uint32_t indices[36];
    assert_true(count <= ARRAY_COUNT(indices));
    for (uint32_t i = 0; i < ARRAY_COUNT(indices); i++) {
        indices[i] = i;
    }
    return build_mesh(place, corners, count, indices, count, false);
}

shape *props_floor(shop *place) {
    static const float vertices[] = {-2, 0, -2, 0, 0,  -2, 2, 0, -2, -2, 0, 0, 0, 0,
                                     0,  2, 0,  0, -2, 0,  2, 0, 0,  2,  2, 0, 2};
    static const uint32_t indices[] = {0, 3, 4, 0, 4, 1, 1, 4, 5, 1, 5, 2,
                                       3, 6, 7, 3, 7, 4, 4, 7, 8, 4, 8, 5};
    return build_mesh(place, vertices, 9, indices, ARRAY_COUNT(indices), false);
}

shape *props_diamond(shop *place, float radius, bool solid) {
    static const uint32_t indices[] = {0, 1, 2, 1, 3, 2, 3, 4, 2, 4, 0, 2,
                                       1, 0, 5, 3, 1, 5, 4, 3, 5, 0, 4, 5};
    float vertices[18] = {0};
    for (int i = 0; i < 6; i++) {
        vertices[3 * i + i % 3] = i < 3 ? radius : -radius;
    }
    return build_mesh(place, vertices, 6, indices, ARRAY_COUNT(indices), solid);
}

shape *props_tube(shop *place) {
    /* Serves both for the way round the tube and for the outline of its wall. */
    static const float square[4][2] = {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    vec3s vertices[16];
    uint32_t indices[16 * 6];
    for (uint32_t i = 0; i < 16; i++) {
        const float width = 1.5f + square[i % 4][0] / 2;
        const uint32_t next = i / 4 * 4 + (i + 1) % 4;
        const uint32_t quad[6] = {i, next, (next + 4) % 16, i, (next + 4) % 16, (i + 4) % 16};
        vertices[i] =
            (vec3s){{width * square[i / 4][0], square[i % 4][1], width * square[i / 4][1]}};
        memcpy(&indices[6 * i], quad, sizeof quad);
    }
    return build_mesh(place, (const float *)vertices, 16, indices, ARRAY_COUNT(indices), true);
}

shape *props_hillside(shop *place) {
    static const float heights[] = {-5, -4, -3, -2, -5, -4, -3, -2, -5, -4, -3, 1};
    return shop_build(place,
                      (shape_spec){SHAPE_HEIGHTFIELD, .heightfield = {4, 3, 2, 2, heights, 12}});
}

static dquat frame_rotation(int frame) {
    return frame == 0 ? DQUAT_IDENTITY : dquat_from_spin(dvec3_of(0.4, -1.1, 0.7 * frame));
}

dvec3 props_turn(dvec3 direction, int frame) {
    return dquat_rotate(frame_rotation(frame), direction);
}

placement props_place(const prop *item, int frame) {
    const dvec3 origin = frame == 2 ? dvec3_of(6e5, -1e5, 8e5) : dvec3_splat(0);
    return (placement){dvec3_add(origin, props_turn(item->position, frame)),
                       dquat_mul(frame_rotation(frame), dquat_from_spin(item->turn))};
}
