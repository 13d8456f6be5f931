/* One hit, and the columns that hits are sent in. */
#pragma once
#include <string.h>

#include "world/rows.h"

typedef struct {
    uint64_t body;
    double distance;
    dvec3 point;
    vec3s normal;
    uint32_t row;
    site where;
} hit;

/* The order within a row. Distances are compared as they are sent, so that it can be told from the
 * answer. */
static inline int hits_compare(const void *first, const void *second) {
    const hit *x = first;
    const hit *y = second;
    const float distances[2] = {(float)x->distance, (float)y->distance};
    return distances[0] != distances[1]
               ? (distances[0] > distances[1]) - (distances[0] < distances[1])
               : (x->body > y->body) - (x->body < y->body);
}

/* With room for `count` hits: only rows and bodies, unless `in_full`. False if memory ran out. */
static inline bool hit_columns_create(hit_columns *c, size_t count, bool in_full, arena *out) {
    *c = (hit_columns){.rows = ARENA_ARRAY(out, uint32_t, count),
                       .bodies = ARENA_ARRAY(out, uint64_t, count)};
    if (c->rows == NULL || c->bodies == NULL) {
        return false;
    }
    if (!in_full) {
        return true;
    }
    c->distances = ARENA_ARRAY(out, float, count);
    c->points = ARENA_ARRAY(out, double, 3 * count);
    c->normals = ARENA_ARRAY(out, float, 3 * count);
    return c->distances != NULL && c->points != NULL && c->normals != NULL &&
           site_columns_create(&c->sites, count, out);
}

static inline void hit_columns_add(hit_columns *c, const hit *found) {
    const size_t at = c->count++;
    c->rows[at] = found->row;
    c->bodies[at] = found->body;
    if (c->distances != NULL) {
        c->distances[at] = (float)found->distance;
        memcpy(&c->points[3 * at], &found->point, sizeof found->point);
        memcpy(&c->normals[3 * at], found->normal.raw, sizeof(vec3s));
        site_columns_set(&c->sites, at, &found->where);
    }
}
