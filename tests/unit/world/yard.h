/* A character among blocks. A test is written once, with Y up and the floor at 0, and is then run
 * with many shapes of character, several ways to make a block, and another `up` far from the
 * origin. */
#pragma once
#include "rig.h"

enum { FLOOR = 1, FIRST_BLOCK = 2, WALKER = 100 };

/* Every shape is this big. The skin is 1 cm, the step 35 cm and the snap 20 cm. */
#define WALKER_RADIUS 0.4
#define WALKER_HALF_HEIGHT 0.9

typedef struct {
    dvec3 centre, half, spin;
} block;

typedef struct {
    rig rig;
    shape *figure;
    shape_kind blocks_are;
    bool blocks_are_solid;
    placement frame;
    char name[64]; /* Of the variant. */
    tick_result result;
} yard;

typedef void yard_test(yard *y, const void *context);

/* Runs it in a new yard of each variant. */
void yard_run(yard_test *test, const void *context);

body_spec yard_block(yard *y, uint64_t id, block made, body_motion motion_kind);
body_spec yard_floor(yard *y);
body_spec yard_walker(const yard *y, uint64_t id, dvec3 feet);

/* A tick that sends a block there, unless `id` is 0, and moves `count` characters from WALKER on.
 */
void yard_tick(yard *y, uint64_t id, block to, const dvec3 *steps, size_t count);
void yard_walk(yard *y, dvec3 step, int ticks);

/* After the last tick, by row. */
dvec3 yard_feet(const yard *y, size_t row);
dvec3 yard_direction(const yard *y, const float *in_world);

/* Fails unless each coordinate is within its tolerance. */
void yard_expect(const yard *y, const char *what, dvec3 found, dvec3 expected, dvec3 tolerance);
