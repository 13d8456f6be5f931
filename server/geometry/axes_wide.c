#include "base/wide.h"
#include "geometry/axes.h"

/* In each lane, the best axis so far and its gap. */
typedef struct {
    f32x8 gap;
    wide3 axis;
} candidates;

ALWAYS_INLINE void keep_better(candidates *best, f32x8 gap, wide3 axis) {
    best->axis = (wide3){wide_if_le(gap, best->gap, best->axis.x, axis.x),
                         wide_if_le(gap, best->gap, best->axis.y, axis.y),
                         wide_if_le(gap, best->gap, best->axis.z, axis.z)};
    best->gap = wide_max(gap, best->gap);
}

ALWAYS_INLINE candidates no_candidates(void) {
    return (candidates){wide_splat(-INFINITY), {wide_splat(0), wide_splat(1), wide_splat(0)}};
}

ALWAYS_INLINE float choose(const candidates *best, vec3s *axis) {
    const float gap = -wide_least(wide_sub(wide_splat(0), best->gap));
    const int lane = __builtin_ctz(wide_mask_le(wide_splat(gap), best->gap) | 0x80);
    float lanes[3][8];
    memcpy(lanes, &best->axis, sizeof lanes);
    *axis = (vec3s){{lanes[0][lane], lanes[1][lane], lanes[2][lane]}};
    return gap;
}

/* How far the whole polytope is behind a point along an axis, and how far ahead of it. */
typedef struct {
    f32x8 behind, ahead;
} span;

ALWAYS_INLINE span span_along(const axis_table *table, wide3 axis, wide3 point) {
    f32x8 low = wide_splat(INFINITY);
    f32x8 high = wide_splat(-INFINITY);
    for (uint32_t i = 0; i < table->vertex_blocks; i++) {
        const f32x8 height =
            wide3_dot(axis, wide3_sub(wide3_load(table->vertices[i].coordinates), point));
        low = wide_min(height, low);
        high = wide_max(height, high);
    }
    return (span){wide_splat(wide_least(wide_sub(wide_splat(0), high))),
                  wide_splat(wide_least(low))};
}

/* The box as eight planes see it: the height of its centre, and the rise of each arm. */
typedef struct {
    wide3 normal;
    f32x8 height, rises[3];
} view;

ALWAYS_INLINE view view_from(const plane_block *planes, const axis_box *box, int arms) {
    view seen = {.normal = wide3_load(planes->normal)};
    seen.height =
        wide_sub(wide3_dot(seen.normal, wide3_splat(box->centre.raw)), wide_load(planes->level));
#pragma GCC unroll 3
    for (int k = 0; k < arms; k++) {
        seen.rises[k] = wide3_dot(seen.normal, wide3_splat(box->arms[k].raw));
    }
    return seen;
}

ALWAYS_INLINE void try_faces(const axis_table *table, const axis_box *box, int arms,
                             candidates *best) {
    for (uint32_t i = 0; i < table->face_blocks; i++) {
        const view seen = view_from(&table->faces[i], box, arms);
        f32x8 gap = seen.height;
#pragma GCC unroll 3
        for (int k = 0; k < arms; k++) {
            gap = wide_sub(gap, wide_abs(seen.rises[k]));
        }
        keep_better(best, gap, seen.normal);
    }
}

/* Any blend of an edge's two normals has that edge as its support. Where an arm rises from one face
 * and falls from the other, this blend is the one at right angles to it; elsewhere it is harmless.
 */
ALWAYS_INLINE void try_edges(const axis_table *table, const axis_box *box, int arms,
                             candidates *best) {
    for (uint32_t i = 0; i < table->edge_blocks; i++) {
        const view left = view_from(&table->edges[i][0], box, arms);
        const view right = view_from(&table->edges[i][1], box, arms);
#pragma GCC unroll 3
        for (int k = 0; k < arms; k++) {
            const f32x8 of_left = wide_add(wide_abs(right.rises[k]), wide_splat(1e-15f));
            const f32x8 of_right = wide_abs(left.rises[k]);
            const wide3 axis =
                wide3_add(wide3_scale(left.normal, of_left), wide3_scale(right.normal, of_right));
            f32x8 gap = wide_add(wide_mul(left.height, of_left), wide_mul(right.height, of_right));
#pragma GCC unroll 3
            for (int j = 0; j < arms; j++) {
                gap = wide_sub(gap, wide_abs(wide_add(wide_mul(left.rises[j], of_left),
                                                      wide_mul(right.rises[j], of_right))));
            }
            keep_better(best, wide_div(gap, wide_sqrt(wide3_dot(axis, axis))), axis);
        }
    }
}

ALWAYS_INLINE void try_box_faces(const axis_table *table, const axis_box *box, candidates *best) {
    for (int k = 0; k < 3; k++) {
        const wide3 arm = wide3_splat(box->arms[k].raw);
        const span along = span_along(table, arm, wide3_splat(box->centre.raw));
        const f32x8 length = wide_sqrt(wide3_dot(arm, arm));
        keep_better(
            best, wide_sub(wide_div(wide_max(along.behind, along.ahead), length), length),
            wide3_scale(arm, wide_if_le(along.ahead, along.behind, wide_splat(1), wide_splat(-1))));
    }
}

float WIDE_NAME(axis_of_least_overlap)(const axis_table *table, const axis_box *box, vec3s *axis) {
    candidates best = no_candidates();
    if (box->arm_count == 0) {
        try_faces(table, box, 0, &best);
    } else if (box->arm_count == 1) {
        try_faces(table, box, 1, &best);
        try_edges(table, box, 1, &best);
    } else {
        try_faces(table, box, 3, &best);
        try_box_faces(table, box, &best);
        try_edges(table, box, 3, &best);
    }
    return choose(&best, axis);
}

/* The heights of a triangle's corners over eight planes. */
typedef struct {
    wide3 normal;
    f32x8 heights[3];
} corner_view;

ALWAYS_INLINE corner_view corners_from(const plane_block *planes, const axis_triangle *triangle) {
    corner_view seen = {.normal = wide3_load(planes->normal)};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        seen.heights[k] = wide_sub(wide3_dot(seen.normal, wide3_splat(triangle->corners[k].raw)),
                                   wide_load(planes->level));
    }
    return seen;
}

ALWAYS_INLINE void try_triangle_face(const axis_table *table, const axis_triangle *triangle,
                                     candidates *best) {
    const wide3 normal = wide3_splat(triangle->normal.raw);
    const span along = span_along(table, normal, wide3_splat(triangle->corners[0].raw));
    keep_better(
        best, wide_max(along.behind, along.ahead),
        wide3_scale(normal, wide_if_le(along.ahead, along.behind, wide_splat(1), wide_splat(-1))));
}

/* As `try_edges`, with the triangle's edges for arms. */
ALWAYS_INLINE void try_triangle_edges(const axis_table *table, const axis_triangle *triangle,
                                      candidates *best) {
    for (uint32_t i = 0; i < table->edge_blocks; i++) {
        const corner_view left = corners_from(&table->edges[i][0], triangle);
        const corner_view right = corners_from(&table->edges[i][1], triangle);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            const f32x8 of_left =
                wide_add(wide_abs(wide_sub(right.heights[(k + 1) % 3], right.heights[k])),
                         wide_splat(1e-15f));
            const f32x8 of_right = wide_abs(wide_sub(left.heights[(k + 1) % 3], left.heights[k]));
            const wide3 axis =
                wide3_add(wide3_scale(left.normal, of_left), wide3_scale(right.normal, of_right));
            f32x8 gap = wide_splat(INFINITY);
#pragma GCC unroll 3
            for (int j = 0; j < 3; j++) {
                gap = wide_min(gap, wide_add(wide_mul(left.heights[j], of_left),
                                             wide_mul(right.heights[j], of_right)));
            }
            keep_better(best, wide_div(gap, wide_sqrt(wide3_dot(axis, axis))), axis);
        }
    }
}

float WIDE_NAME(axis_against_triangle)(const axis_table *table, const axis_triangle *triangle,
                                       float enough, vec3s *axis) {
    candidates best = no_candidates();
    try_triangle_face(table, triangle, &best);
    for (uint32_t i = 0; i < table->face_blocks; i++) {
        const corner_view seen = corners_from(&table->faces[i], triangle);
        keep_better(&best, wide_min(wide_min(seen.heights[0], seen.heights[1]), seen.heights[2]),
                    seen.normal);
    }
    if (wide_mask_le(best.gap, wide_splat(enough)) == 0xff) {
        try_triangle_edges(table, triangle, &best);
    }
    return choose(&best, axis);
}

uint32_t WIDE_NAME(axis_furthest_vertex)(const axis_table *table, float x, float y, float z) {
    static const float first_numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    const wide3 down = {wide_splat(-x), wide_splat(-y), wide_splat(-z)};
    f32x8 numbers = wide_load(first_numbers);
    f32x8 chosen = numbers;
    f32x8 lowest = wide3_dot(down, wide3_load(table->vertices[0].coordinates));
    for (uint32_t i = 1; i < table->vertex_blocks; i++) {
        const f32x8 height = wide3_dot(down, wide3_load(table->vertices[i].coordinates));
        numbers = wide_add(numbers, wide_splat(8));
        chosen = wide_if_le(lowest, height, chosen, numbers);
        lowest = wide_min(lowest, height);
    }
    return (uint32_t)wide_least(
        wide_if_le(lowest, wide_splat(wide_least(lowest)), chosen, wide_splat(1e6f)));
}
