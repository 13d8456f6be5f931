#include "service/limit.h"

#include "base/macros.h"
#include "shape/store.h"
#include "world/world.h"

#define MIB (UINT64_C(1) << 20)
#define NAMED(member)                                                                              \
    { #member, offsetof(service_limits, member) }

static const struct {
    const char *name;
    size_t offset;
} members[] = {
    NAMED(frame_bytes),
    NAMED(request_bytes),
    NAMED(unread_bytes),
    NAMED(memory_bytes),
    NAMED(world_memory_bytes),
    NAMED(worlds),
    NAMED(grace_ms),
    NAMED(shapes),
    NAMED(bodies),
    NAMED(pairs),
    NAMED(history_ticks),
    NAMED(parts),
    NAMED(triangles),
    NAMED(hits_per_row),
};

_Static_assert(ARRAY_COUNT(members) == LIMIT_COUNT, "every limit has a name");

service_limits service_default_limits(void) {
    return (service_limits){
        .frame_bytes = 128 * MIB,
        .request_bytes = 1024 * MIB,
        .unread_bytes = 32 * MIB,
        .world_memory_bytes = 2048 * MIB,
        .worlds = 4096,
        .grace_ms = 30000,
        .shapes = 1000000,
        .bodies = WORLD_DEFAULT_LIMITS.bodies,
        .pairs = WORLD_DEFAULT_LIMITS.pairs,
        .history_ticks = WORLD_DEFAULT_LIMITS.history_ticks,
        .parts = SHAPE_DEFAULT_LIMITS.parts,
        .triangles = SHAPE_DEFAULT_LIMITS.triangles,
        .hits_per_row = WORLD_DEFAULT_LIMITS.hits_per_row,
    };
}

const char *limit_name(size_t index) {
    return members[index].name;
}

uint64_t limit_value(const service_limits *limits, size_t index) {
    return *(const uint64_t *)((const char *)limits + members[index].offset);
}
