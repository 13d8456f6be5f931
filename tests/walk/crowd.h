/* Characters that walk, jump, dash and fall at random in a level, with a referee for each. */
#pragma once
#include "shape/spec.h"

typedef enum {
    FAULT_THROUGH, /* It has no way of that length to where it ended, but through a triangle. */
    FAULT_DEEP,    /* It ended over 1 mm deep in the level or in another character. */
    FAULT_STUCK,   /* It stayed, though its way was free; or it hangs where it cannot jump. */
    FAULT_JITTER,  /* It moved while at rest. */
    FAULT_KINDS,
} fault_kind;

extern const char *const fault_names[FAULT_KINDS];

typedef struct {
    size_t characters, ticks;
    uint64_t seed;
} walk_plan;

typedef struct {
    size_t faults[FAULT_KINDS];
    size_t moves, grounded, bumps, jumps;
    double metres, least_gap;
} walk_record;

/* Prints the first few faults. False if the level has no room for the characters. */
bool crowd_walk(const mesh_spec *mesh, const walk_plan *plan, walk_record *record);
