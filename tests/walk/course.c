#include "course.h"

#include "figure.h"
#include "support/random.h"

enum { CELLS = 24, PLOTS = 6, MOST_TRIANGLES = 8192 };

#define CELL 1.5

typedef struct {
    random_source random;
    vec3s *vertices;
    size_t count;
    pose plot; /* Where the next piece goes. */
} builder;

static void add_triangle(builder *b, const dvec3 corners[3]) {
    for (int k = 0; k < 3; k++) {
        b->vertices[b->count++] = dvec3_narrow(pose_apply(&b->plot, corners[k]));
    }
}

static void add_panel(builder *b, dvec3 corner, dvec3 first, dvec3 second) {
    const dvec3 far = dvec3_add(dvec3_add(corner, first), second);
    add_triangle(b, (dvec3[]){corner, dvec3_add(corner, first), far});
    add_triangle(b, (dvec3[]){corner, far, dvec3_add(corner, second)});
}

/* Flat on one side, and ever rougher toward the other. */
static void add_ground(builder *b) {
    dvec3 points[CELLS + 1][CELLS + 1];
    for (int i = 0; i <= CELLS; i++) {
        for (int k = 0; k <= CELLS; k++) {
            const double roughness = real_max(2.0 * i / CELLS - 1, 0);
            points[i][k] =
                dvec3_of(i * CELL, random_between(&b->random, -2, 0.5) * roughness, k * CELL);
            if (i > 0 && k > 0) {
                add_triangle(b, (dvec3[]){points[i - 1][k - 1], points[i][k - 1], points[i][k]});
                add_triangle(b, (dvec3[]){points[i - 1][k - 1], points[i][k], points[i - 1][k]});
            }
        }
    }
}

static void add_stairs(builder *b) {
    const double rise = random_between(&b->random, 0.1, 0.4);
    const double tread = random_between(&b->random, 0.2, 0.4);
    for (int i = 0; i < 8; i++) {
        add_panel(b, dvec3_of(i * tread, i * rise, -1), dvec3_of(0, rise, 0), dvec3_of(0, 0, 2));
        add_panel(b, dvec3_of(i * tread, (i + 1) * rise, -1), dvec3_of(tread, 0, 0),
                  dvec3_of(0, 0, 2));
    }
}

/* Two ramps that face each other. From beneath, each is a roof that closes in. */
static void add_gutter(builder *b) {
    const dvec3 along = dvec3_of(0, random_between(&b->random, 0, 2), 4);
    for (int side = -1; side <= 1; side += 2) {
        add_panel(b, dvec3_of(0, 0, -2),
                  dvec3_of(side * random_between(&b->random, 0.5, 3), 2.2, 0), along);
    }
}

static void add_corner(builder *b) {
    add_panel(b, dvec3_of(-2, -1, 0), dvec3_of(5, 0, 0), dvec3_of(0, 4, 0));
    add_panel(b, dvec3_of(-2, -1, 0), dvec3_of(5, 0, random_between(&b->random, 0.9, 4)),
              dvec3_of(0, 4, 0));
}

static void add_crates(builder *b) {
    for (int i = 0; i < 5; i++) {
        const dvec3 half = dvec3_add(dvec3_splat(0.45), random_in_cube(&b->random, 0.4));
        const dvec3 at = dvec3_mul(random_in_cube(&b->random, 2), dvec3_of(1, 0.2, 1));
        triangle faces[BOX_TRIANGLES];
        figure_box_triangles(&(figure){true, half, {{1, 0, 0}}}, at, faces);
        for (int k = 0; k < BOX_TRIANGLES; k++) {
            add_triangle(b, faces[k].corners);
        }
    }
}

static void add_shards(builder *b) {
    for (int i = 0; i < 12; i++) {
        const dvec3 centre = random_in_cube(&b->random, 2);
        dvec3 corners[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = dvec3_add(centre, random_in_cube(&b->random, 1));
        }
        add_triangle(b, corners);
    }
}

bool course_build(uint64_t seed, arena *memory, mesh_spec *course) {
    static void (*const pieces[])(builder *) = {add_stairs, add_gutter, add_corner, add_crates,
                                                add_shards};
    builder b = {{seed},
                 ARENA_ARRAY(memory, vec3s, (size_t)3 * MOST_TRIANGLES),
                 0,
                 pose_from_offset(dvec3_splat(0))};
    uint32_t *indices = ARENA_ARRAY(memory, uint32_t, (size_t)3 * MOST_TRIANGLES);
    if (b.vertices == NULL || indices == NULL) {
        return false;
    }
    add_ground(&b);
    for (int i = 0; i < PLOTS; i++) {
        for (int k = 0; k < PLOTS; k++) {
            const dquat turn =
                dquat_from_spin(dvec3_of(0, random_between(&b.random, 0, 2 * PI), 0));
            b.plot = (pose){dquat_to_matrix(turn),
                            dvec3_scale(dvec3_of(i + 0.5, 0, k + 0.5), CELLS * CELL / PLOTS)};
            pieces[(i * PLOTS + k) % 5](&b);
        }
    }
    for (uint32_t i = 0; i < b.count; i++) {
        indices[i] = i;
    }
    *course = (mesh_spec){.vertices = b.vertices->raw,
                          .vertex_count = b.count,
                          .indices = indices,
                          .triangle_count = b.count / 3};
    return true;
}
