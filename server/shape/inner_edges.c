#include "shape/inner_edges.h"

#include <cglm/struct/vec3.h>

/* Edges are listed by their lower vertex. One with more than this many is left partly unmatched,
 * which only makes its edges look open. */
enum { MAX_COMPARISONS = 32, END = 0 };

typedef struct {
    uint32_t higher; /* Its other vertex. */
    uint32_t next;   /* The next edge's number plus 1, or END. */
} edge_entry;

static vec3s corner(const mesh *triangles, uint32_t edge, uint32_t step) {
    return triangles->vertices[triangles->corners[edge / 3][(edge + step) % 3]];
}

/* Whether two triangles lie on opposite sides of the edge that they share, and not folded back. */
static bool unfolded(const mesh *triangles, uint32_t first, uint32_t second) {
    const vec3s start = corner(triangles, first, 0);
    const vec3s edge = glms_vec3_sub(corner(triangles, first, 1), start);
    return glms_vec3_dot(
               glms_vec3_cross(edge, glms_vec3_sub(corner(triangles, first, 2), start)),
               glms_vec3_cross(edge, glms_vec3_sub(corner(triangles, second, 2), start))) < 0;
}

bool mesh_find_inner_edges(mesh *triangles, budget *account, arena *scratch) {
    const uint32_t edge_count = 3 * triangles->triangle_count;
    uint32_t *firsts = ARENA_ZEROED(scratch, uint32_t, triangles->vertex_count);
    edge_entry *entries = ARENA_ARRAY(scratch, edge_entry, edge_count);
    triangles->inner_edges = budget_alloc_zeroed(account, triangles->triangle_count + BVH_WIDTH, 1);
    if (firsts == NULL || entries == NULL || triangles->inner_edges == NULL) {
        return false;
    }
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        const uint32_t from = triangles->corners[edge / 3][edge % 3];
        const uint32_t to = triangles->corners[edge / 3][(edge + 1) % 3];
        const uint32_t lower = from < to ? from : to;
        entries[edge] = (edge_entry){from ^ to ^ lower, firsts[lower]};
        uint32_t other = firsts[lower];
        for (int i = 0; i < MAX_COMPARISONS && other != END; i++, other = entries[other - 1].next) {
            if (entries[other - 1].higher == entries[edge].higher &&
                unfolded(triangles, edge, other - 1)) {
                triangles->inner_edges[edge / 3] |= (uint8_t)(1 << edge % 3);
                triangles->inner_edges[(other - 1) / 3] |= (uint8_t)(1 << (other - 1) % 3);
            }
        }
        firsts[lower] = edge + 1;
    }
    return true;
}
