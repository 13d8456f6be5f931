/* The surfaces that a character is near, one for each plane. */
#pragma once
#include "world/move/vicinity.h"

enum { MAX_TOUCHES = 12 };

typedef struct {
    proximity near; /* From the body toward the character. */
    halfspace side; /* The character's side of the surface, with its padding. */
    const body *owner;
    const part *of;
    uint32_t piece;
} touch;

typedef struct {
    int count;
    double tightest; /* The least gap, or the reach if there is none. */
    double known;    /* Anything that is left out has at least this gap. */
    touch items[MAX_TOUCHES];
} touches;

/* Whatever lies behind a nearer surface is left out, so that a seam never tilts a normal. */
void touches_find(vicinity *around, dvec3 at, double reach, touches *found);

/* Those that the character rests against. */
static inline void touches_at_skin(vicinity *around, dvec3 at, touches *found) {
    touches_find(around, at, around->traits->skin + SKIN_TOLERANCE, found);
}
