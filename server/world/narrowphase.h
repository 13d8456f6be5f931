/* What happens to one pair in a tick. It reads the two bodies and changes only the pair's caches,
 * so workers may take different pairs. Whether the pair is in contact changes later, by its rows.
 */
#pragma once
#include "world/state.h"

static inline double pair_odometer(const world *space, const pair_gate *gate) {
    return space->odometers.items[gate->bodies[0]] + space->odometers.items[gate->bodies[1]];
}

enum { NARROWPHASE_MAX_BATCH = 2048 };

/* Takes some pairs through the tick. No pair may be given twice. */
void narrowphase_run(const world *space, const uint32_t *indices, size_t count, tick_lane *lane);

/* Searching a mesh is rare and takes much code, so it waits until the quick pairs are done. */
typedef enum { PASS_FIRST, PASS_SEARCH } narrowphase_pass;

/* The same for one pair that needs a close look. False if that is left to the search pass. */
bool narrowphase_step(const world *space, uint32_t index, narrowphase_pass pass, tick_lane *lane);

/* Adds a row that shows a pair in contact as the last tick left it. With `last`, it gets the
 * details of a pair's last row. */
void narrowphase_report(const world *space, uint32_t index, contact_event event, bool last,
                        row_sink *sink);
