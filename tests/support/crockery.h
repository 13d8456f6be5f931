/* A generated tea set of bicubic Bézier patches. Like Newell's, it has poles, free rims, creases,
 * and a handle and spout that pass through the pot's wall. */
#pragma once
#include <stddef.h>

enum { CROCKERY_MAX_PATCHES = 32 };

typedef enum { CROCKERY_POT, CROCKERY_CUP, CROCKERY_SPOON } crockery_piece;

typedef struct {
    size_t count;
    double patches[CROCKERY_MAX_PATCHES][4][4][3];
} crockery;

/* With Y up. The pot is 6 m from handle to spout, the cup 2 m wide and the spoon 1.2 m long. */
void crockery_make(crockery_piece piece, crockery *made);
