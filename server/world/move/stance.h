/* A character at one place in its move: what it touches, what bears it, and where it can go. */
#pragma once
#include "world/move/touch.h"

typedef enum {
    BEARING_NONE,
    BEARING_GROUND, /* A surface within the slope limit. */
    BEARING_LEDGE,  /* The side of a step, which a rounded foot meets steeply. */
    BEARING_CLEFT,  /* Steep surfaces that hold it between them. */
} bearing;

typedef struct {
    dvec3 at;
    touches resting;
    bearing kind;
    uint32_t bearers; /* A bit for each touch that is ground or a ledge. */
    int footing;      /* The touch that it stands on. */
    dvec3 normal;     /* Of the ground, as if it were a plane. `up` if there is none. */
} stance;

/* How high along `up` the top of a step may be, for a character at that place. */
double stance_step_level(const vicinity *around, dvec3 up, dvec3 at);

/* Sets what bears it, from `at` and `resting`. Only one that is on its feet keeps to a ledge. */
void stance_find_bearing(stance *now, vicinity *around, dvec3 up, bool on_its_feet);

/* Whether what bears it is a step whose top is no higher than `level`. */
bool stance_is_on_step(const stance *now, vicinity *around, dvec3 up, double level);

/* What is left of a move once all that goes into the surfaces is dropped. */
dvec3 stance_slide(const touches *resting, dvec3 wanted);

/* The same for a walk, which is `across` the up direction and `rise` along it. Ground holds a fall,
 * and says in `held` how much of it. No steep surface lifts the character. */
dvec3 stance_walk(const stance *now, const character *traits, dvec3 up, dvec3 across, double rise,
                  double *held);
