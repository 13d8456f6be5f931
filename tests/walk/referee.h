/* Judges a character's moves in a level by trying every triangle. */
#pragma once
#include <stddef.h>

#include "figure.h"
#include "geometry/bounds.h"

typedef struct {
    aabb box;
    const triangle *face;
} boxed_triangle;

typedef struct {
    boxed_triangle *items;
    size_t count;
} level;

/* It borrows the triangles. */
level level_of(const triangle *faces, size_t count);
void level_free(level *self);

/* Keeps the triangles near a place, until a question goes further. Set `all` and zero the rest. */
typedef struct {
    const level *all;
    aabb covered;
    level near;
} referee;

void referee_free(referee *self);

/* To the nearest triangle, or `most` if that is less. */
double referee_gap(referee *self, const figure *of, dvec3 at, double most);

/* Whether its middle can get from one place to the other, by a way no longer than `length`, without
 * going through a triangle. */
bool referee_finds_way(referee *self, const figure *of, dvec3 from, dvec3 to, double length);
