#include "geometry/polytope.h"

#include <string.h>

#include "base/table.h"

#define NONE POLYTOPE_NONE

const polytope polytope_point = {
    .vertex_count = 1,
    .flat = true,
    .first_link = (const uint32_t[]){0, 0},
};

const polytope polytope_segment = {
    .vertex_count = 2,
    .edge_count = 1,
    .flat = true,
    .first_link = (const uint32_t[]){0, 1, 2},
    .links = (const polytope_link[]){{1, 0}, {0, 0}},
    .edges = (const polytope_edge[]){{{0, 1}, {NONE, NONE}, {0, 0}}},
};

const polytope polytope_triangle = {
    .vertex_count = 3,
    .edge_count = 3,
    .face_count = 1,
    .flat = true,
    .first_link = (const uint32_t[]){0, 2, 4, 6},
    .links = (const polytope_link[]){{1, 0}, {2, 2}, {2, 1}, {0, 0}, {0, 2}, {1, 1}},
    .edges = (const polytope_edge[]){{{0, 1}, {0, NONE}, {2, 0}},
                                     {{1, 2}, {0, NONE}, {0, 1}},
                                     {{2, 0}, {0, NONE}, {1, 2}}},
    .faces = (const polytope_face[]){{{0, 1, 2}, {0, 1, 2}}},
};

/* A corner's three true edges bound its Voronoi region, so it has no links along diagonals. */
static const polytope_link box_links[] = {{1, 0}, {2, 4}, {4, 10}, {0, 0}, {3, 1}, {5, 12},
                                          {3, 3}, {0, 4}, {6, 15}, {1, 1}, {2, 3}, {7, 13},
                                          {6, 5}, {5, 9}, {0, 10}, {7, 8}, {4, 9}, {1, 12},
                                          {4, 5}, {7, 6}, {2, 15}, {6, 6}, {5, 8}, {3, 13}};

static const polytope_edge box_edges[] = {
    {{0, 1}, {0, 5}, {3, 5}},  {{1, 3}, {0, 11}, {0, 7}}, {{0, 3}, {0, 1}, {1, 2}},
    {{2, 3}, {1, 6}, {0, 7}},  {{0, 2}, {1, 8}, {3, 6}},  {{4, 6}, {2, 9}, {7, 0}},
    {{6, 7}, {2, 7}, {4, 2}},  {{4, 7}, {2, 3}, {6, 5}},  {{5, 7}, {3, 10}, {4, 1}},
    {{4, 5}, {3, 4}, {7, 0}},  {{0, 4}, {4, 9}, {5, 6}},  {{0, 5}, {4, 5}, {4, 1}},
    {{1, 5}, {5, 10}, {0, 7}}, {{3, 7}, {6, 11}, {2, 1}}, {{2, 7}, {6, 7}, {3, 6}},
    {{2, 6}, {7, 8}, {7, 0}},  {{0, 6}, {8, 9}, {2, 4}},  {{1, 7}, {10, 11}, {5, 3}}};

static const polytope_face box_faces[] = {
    {{0, 1, 3}, {0, 1, 2}},   {{0, 3, 2}, {2, 3, 4}},   {{4, 6, 7}, {5, 6, 7}},
    {{4, 7, 5}, {7, 8, 9}},   {{0, 4, 5}, {10, 9, 11}}, {{0, 5, 1}, {11, 12, 0}},
    {{2, 3, 7}, {3, 13, 14}}, {{2, 7, 6}, {14, 6, 15}}, {{0, 2, 6}, {4, 15, 16}},
    {{0, 6, 4}, {16, 5, 10}}, {{1, 5, 7}, {12, 8, 17}}, {{1, 7, 3}, {17, 13, 1}}};

const polytope polytope_box = {
    .vertex_count = 8,
    .edge_count = 18,
    .face_count = 12,
    .first_link = (const uint32_t[]){0, 3, 6, 9, 12, 15, 18, 21, 24},
    .links = box_links,
    .edges = box_edges,
    .faces = box_faces,
};

/* Numbers the edges as faces come to them. False if there are too many, or one has three faces. */
static bool join_faces(const uint32_t *corners, const polytope *size, table *known,
                       polytope_edge *edges, polytope_face *faces) {
    for (uint32_t f = 0; f < size->face_count; f++) {
        memcpy(faces[f].corners, &corners[3 * f], sizeof faces[f].corners);
        for (int k = 0; k < 3; k++) {
            const uint32_t from = faces[f].corners[k];
            const uint32_t to = faces[f].corners[(k + 1) % 3];
            const uint32_t third = faces[f].corners[(k + 2) % 3];
            const uint64_t key = from < to ? (uint64_t)from << 32 | to : (uint64_t)to << 32 | from;
            uint32_t e = table_get(known, key);
            if (e == TABLE_MISSING && known->count < size->edge_count && from != to) {
                e = (uint32_t)known->count;
                table_put(known, key, e);
                edges[e] = (polytope_edge){{from, to}, {f, NONE}, {third, from}};
            } else if (e != TABLE_MISSING && edges[e].faces[1] == NONE) {
                edges[e].faces[1] = f;
                edges[e].opposite[1] = third;
            } else {
                return false;
            }
            faces[f].edges[k] = e;
        }
    }
    return known->count == size->edge_count;
}

static void link_vertices(const polytope *shape, uint32_t *first_link, polytope_link *links) {
    memset(first_link, 0, (shape->vertex_count + 1) * sizeof *first_link);
    for (uint32_t e = 0; e < shape->edge_count; e++) {
        first_link[shape->edges[e].ends[0]]++;
        first_link[shape->edges[e].ends[1]]++;
    }
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        first_link[v + 1] += first_link[v];
    }
    for (uint32_t e = 0; e < shape->edge_count; e++) {
        const uint32_t *ends = shape->edges[e].ends;
        links[--first_link[ends[0]]] = (polytope_link){ends[1], e};
        links[--first_link[ends[1]]] = (polytope_link){ends[0], e};
    }
}

polytope_outcome polytope_build(const uint32_t *corners, uint32_t face_count, uint32_t vertex_count,
                                bool flat, budget *account, polytope **built) {
    /* Euler's formula, for a disc or a sphere. */
    const uint32_t edge_count = vertex_count + face_count - (flat ? 1 : 2);
    if (!flat && 2 * edge_count != 3 * face_count) {
        return POLYTOPE_NOT_A_SURFACE;
    }
    const size_t bytes = sizeof(polytope) + face_count * sizeof(polytope_face) +
                         edge_count * (sizeof(polytope_edge) + 2 * sizeof(polytope_link)) +
                         (vertex_count + 1) * sizeof(uint32_t);
    table known = {.account = account};
    polytope *made = budget_alloc(account, 1, bytes);
    if (made == NULL || !table_reserve(&known, edge_count)) {
        budget_free(made);
        return POLYTOPE_NO_MEMORY;
    }
    polytope_face *faces = (polytope_face *)(made + 1);
    polytope_edge *edges = (polytope_edge *)(faces + face_count);
    polytope_link *links = (polytope_link *)(edges + edge_count);
    uint32_t *first_link = (uint32_t *)(links + 2 * edge_count);
    *made = (polytope){vertex_count, edge_count, face_count, flat, first_link, links, edges, faces};
    const bool joined = join_faces(corners, made, &known, edges, faces);
    table_free(&known);
    if (!joined) {
        budget_free(made);
        return POLYTOPE_NOT_A_SURFACE;
    }
    link_vertices(made, first_link, links);
    *built = made;
    return POLYTOPE_BUILT;
}
