#include "world/track.h"

#include "base/macros.h"

enum { FIRST_CAPACITY = 2, ALWAYS_KEPT_SAMPLES = 512 };

uint32_t track_search(const track *of, uint64_t step) {
    uint32_t old_enough = (uint32_t)size_min(of->moved_in - step, of->count - 1);
    for (uint32_t too_young = 0; too_young + 1 < old_enough;) {
        const uint32_t middle = too_young + (old_enough - too_young) / 2;
        *(track_sample_of(of, middle)->step <= step ? &old_enough : &too_young) = middle;
    }
    return old_enough;
}

static void *take_spare(ring_shelf *shelf) {
    void **ring = shelf->first_spare;
    shelf->first_spare = *ring;
    shelf->spare--;
    return ring;
}

static void free_spares(ring_shelf *shelf, size_t kept) {
    while (shelf->spare > kept) {
        budget_free(take_spare(shelf));
    }
}

static track_sample *take_ring(ring_stock *stock, uint32_t capacity) {
    ring_shelf *shelf = &stock->shelves[__builtin_ctz(capacity)];
    track_sample *ring =
        shelf->spare > 0 ? take_spare(shelf) : BUDGET_ARRAY(stock->account, track_sample, capacity);
    if (ring == NULL) {
        ring_stock_free(stock);
        ring = BUDGET_ARRAY(stock->account, track_sample, capacity);
    }
    shelf->used += ring != NULL;
    shelf->peak = size_max(shelf->peak, shelf->used);
    return ring;
}

void track_release_ring(track *of, ring_stock *stock) {
    if (of->ring != NULL) {
        ring_shelf *shelf = &stock->shelves[__builtin_ctz(of->capacity)];
        *(void **)of->ring = shelf->first_spare;
        shelf->first_spare = of->ring;
        shelf->spare++;
        shelf->used--;
        of->ring = NULL;
    }
}

bool track_grow(track *of, ring_stock *stock) {
    const uint32_t capacity = of->ring == NULL ? FIRST_CAPACITY : 2 * of->capacity;
    track_sample *ring = capacity == 0 ? NULL : take_ring(stock, capacity);
    if (ring == NULL) {
        return false;
    }
    for (uint32_t age = 0; of->ring != NULL && age < of->count; age++) {
        ring[capacity - 1 - age] = *track_sample_of(of, age);
    }
    track_release_ring(of, stock);
    of->ring = ring;
    of->capacity = capacity;
    of->newest = capacity - 1;
    return true;
}

void ring_stock_trim(ring_stock *stock) {
    for (size_t power = 0; power < ARRAY_COUNT(stock->shelves); power++) {
        ring_shelf *shelf = &stock->shelves[power];
        const size_t wanted =
            shelf->peak + shelf->peak / 2 + ((size_t)ALWAYS_KEPT_SAMPLES >> power);
        free_spares(shelf, wanted - shelf->used);
        /* Slowly, so that bursts which recur find their rings. */
        shelf->peak = size_max(shelf->used, shelf->peak - (shelf->peak + 7) / 8);
    }
}

void ring_stock_free(ring_stock *stock) {
    for (size_t power = 0; power < ARRAY_COUNT(stock->shelves); power++) {
        free_spares(&stock->shelves[power], 0);
    }
}
