#include "service/lanes.h"

#include "base/macros.h"

enum {
    CHECK_MS = 1,
    LONG_REQUEST_NS = 8000000, /* Half a tick at 60 Hz. */
    STRAIN_OF_LONG_REQUEST = 2,
    HEAVY_STRAIN = 3,
    MAX_STRAIN = 4,
};

static const int niceness[LANE_COUNT] = {[LANE_HEAVY] = 5, [LANE_BUILD] = 10, [LANE_ASIDE] = 10};

static size_t thread_count(const lane_set *lanes) {
    return lanes->arenas == NULL ? 0 : (size_t)lanes->count * lanes->width;
}

bool lanes_init(lane_set *lanes, unsigned width, bool separate, budget *account) {
    *lanes = (lane_set){.count = separate ? LANE_COUNT : 1, .width = width};
    lanes->arenas = BUDGET_ARRAY(account, request_arena, (size_t)lanes->count * width);
    for (size_t i = 0; i < thread_count(lanes); i++) {
        request_arena_init(&lanes->arenas[i], account, 0);
    }
    bool made = lanes->arenas != NULL;
    for (unsigned i = 0; made && i < lanes->count; i++) {
        lanes->pools[i] = pool_create_nice(width, niceness[i], account);
        made = lanes->pools[i] != NULL;
    }
    return made;
}

void lanes_free(lane_set *lanes) {
    for (unsigned i = 0; i < lanes->count; i++) {
        pool_destroy(lanes->pools[i]);
    }
    for (size_t i = 0; i < thread_count(lanes); i++) {
        arena_free(&lanes->arenas[i].memory);
    }
    budget_free(lanes->arenas);
}

void lanes_set_request_bytes(lane_set *lanes, size_t limit_bytes) {
    for (size_t i = 0; i < thread_count(lanes); i++) {
        lanes->arenas[i].account.limit_bytes = limit_bytes;
    }
}

request_arena *lanes_arena(const lane_set *lanes, const worker *self) {
    size_t lane = 0;
    while (lanes->pools[lane] != self->pool) {
        lane++;
    }
    return &lanes->arenas[lane * lanes->width + self->index];
}

void lanes_submit(lane_set *lanes, lane_kind lane, pool_job *job) {
    lanes->quick_jobs += lane == LANE_QUICK;
    pool_submit(lanes->pools[lanes->count == 1 ? 0 : lane], job,
                lane == LANE_BUILD ? POOL_BACKGROUND : POOL_URGENT);
}

void lanes_collect(lane_set *lanes, lane_kind lane) {
    lanes->quick_jobs -= lane == LANE_QUICK;
}

bool lanes_are_crowded(const lane_set *lanes) {
    return lanes->count > 1 && lanes->quick_jobs > lanes->width;
}

void lanes_relieve(lane_set *lanes, uint64_t now_ms) {
    if (now_ms < lanes->next_check_ms) {
        return;
    }
    lanes->next_check_ms = now_ms + CHECK_MS;
    /* The relief can be blocked too, and the quick pool may be the first to come free. */
    if (!pool_hand_over_if_stuck(lanes->pools[LANE_RELIEF], lanes->pools[LANE_QUICK])) {
        pool_hand_over_if_stuck(lanes->pools[LANE_QUICK], lanes->pools[LANE_RELIEF]);
    }
}

unsigned lanes_add_strain(unsigned strain, uint64_t request_ns) {
    if (request_ns > LONG_REQUEST_NS) {
        return (unsigned)size_min(strain + STRAIN_OF_LONG_REQUEST, MAX_STRAIN);
    }
    return strain - (strain > 0);
}

lane_kind lanes_for_strain(unsigned strain) {
    return strain >= HEAVY_STRAIN ? LANE_HEAVY : LANE_QUICK;
}
