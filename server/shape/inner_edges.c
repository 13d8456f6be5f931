/* Edges are chained by their lower vertex and a few bits of the other, and each is compared with
 * those before it in its chain. Whether two match cannot be predicted, so that goes in passes over
 * a batch, none of which branches. */
#include "shape/inner_edges.h"

#include "base/wide.h"

enum {
    CHAINS_PER_VERTEX = 4,
    /* A longer chain is left partly unmatched, which only makes its edges look open. */
    MAX_COMPARISONS = 32,
    BATCH_TRIANGLES = 256,
    BATCH_EDGES = 3 * BATCH_TRIANGLES,
};

/* Edge k of a triangle is number 3 * triangle + k. */
typedef struct {
    uint32_t higher; /* Its other vertex. */
    uint32_t next;   /* The next edge's number plus 1, or 0. */
} edge_link;

typedef struct {
    uint32_t edge, other;
} edge_pair;

typedef struct {
    edge_pair items[BATCH_EDGES];
    uint32_t count;
} edge_pairs;

/* Lists each edge that joined a chain, with the one before it. */
static void chain_edges(const mesh *triangles, uint32_t first, uint32_t end, uint32_t *chains,
                        edge_link *links, edge_pairs *rivals) {
    uint32_t count = 0;
    for (uint32_t triangle = first; triangle < end; triangle++) {
        const uint32_t *corners = triangles->corners[triangle];
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            const uint32_t edge = 3 * triangle + k;
            const uint32_t from = corners[k];
            const uint32_t to = corners[(k + 1) % 3];
            const uint32_t lower = from < to ? from : to;
            const uint32_t higher = from ^ to ^ lower;
            uint32_t *head =
                &chains[(size_t)lower * CHAINS_PER_VERTEX + higher % CHAINS_PER_VERTEX];
            const uint32_t next = *head;
            links[edge] = (edge_link){higher, next};
            rivals->items[count] = (edge_pair){edge, next - 1};
            count += next != 0;
            *head = edge + 1;
        }
    }
    rivals->count = count;
}

/* Lists the rivals that are the same edge, and moves all of them a step down their chains. */
static void compare_edges(const edge_link *links, edge_pairs *rivals, edge_pairs *shared) {
    uint32_t left = 0;
    uint32_t same = 0;
    for (uint32_t i = 0; i < rivals->count; i++) {
        const edge_pair pair = rivals->items[i];
        const edge_link other = links[pair.other];
        shared->items[same] = pair;
        same += other.higher == links[pair.edge].higher;
        rivals->items[left] = (edge_pair){pair.edge, other.next - 1};
        left += other.next != 0;
    }
    rivals->count = left;
    shared->count = same;
}

/* The fourth lane is whatever follows the vertex. */
ALWAYS_INLINE f32x4 corner(const mesh *triangles, uint32_t edge, uint32_t step) {
    static const uint8_t wrapped[] = {0, 1, 2, 0, 1};
    return quad_load(
        triangles->vertices[triangles->corners[edge / 3][wrapped[edge % 3 + step]]].raw);
}

/* The cross product, in the order z, x, y. */
ALWAYS_INLINE f32x4 turned_cross(f32x4 a, f32x4 b) {
    return a * __builtin_shufflevector(b, b, 1, 2, 0, 3) -
           __builtin_shufflevector(a, a, 1, 2, 0, 3) * b;
}

/* Whether two triangles lie on opposite sides of the edge that they share, and not folded back. */
ALWAYS_INLINE bool unfolded(const mesh *triangles, edge_pair pair) {
    const f32x4 start = corner(triangles, pair.edge, 0);
    const f32x4 along = corner(triangles, pair.edge, 1) - start;
    const f32x4 terms = turned_cross(along, corner(triangles, pair.edge, 2) - start) *
                        turned_cross(along, corner(triangles, pair.other, 2) - start);
    return terms[1] + terms[2] + terms[0] < 0;
}

static void mark_edges(const mesh *triangles, const edge_pairs *shared, uint8_t *restrict inner) {
    for (const edge_pair *pair = shared->items; pair < shared->items + shared->count; pair++) {
        const uint32_t goes_on = unfolded(triangles, *pair);
        inner[pair->edge / 3] |= (uint8_t)(goes_on << pair->edge % 3);
        inner[pair->other / 3] |= (uint8_t)(goes_on << pair->other % 3);
    }
}

bool mesh_find_inner_edges(mesh *triangles, budget *account, arena *scratch) {
    const uint32_t count = triangles->triangle_count;
    const arena_mark mark = arena_save(scratch);
    uint32_t *chains =
        ARENA_ZEROED(scratch, uint32_t, (size_t)triangles->vertex_count * CHAINS_PER_VERTEX);
    edge_link *links = ARENA_ARRAY(scratch, edge_link, 3 * (size_t)count);
    triangles->inner_edges = budget_alloc_zeroed(account, count + BVH_WIDTH, 1);
    if (chains == NULL || links == NULL || triangles->inner_edges == NULL) {
        return false;
    }
    edge_pairs rivals;
    edge_pairs shared;
    for (uint32_t first = 0; first < count; first += BATCH_TRIANGLES) {
        const uint32_t end = (uint32_t)size_min(first + BATCH_TRIANGLES, count);
        chain_edges(triangles, first, end, chains, links, &rivals);
        for (int step = 0; step < MAX_COMPARISONS && rivals.count > 0; step++) {
            compare_edges(links, &rivals, &shared);
            mark_edges(triangles, &shared, triangles->inner_edges);
        }
    }
    arena_restore(scratch, mark);
    return true;
}
