#include "service/limit.h"

#include "shape/store.h"
#include "world/world.h"

#define MIB (UINT64_C(1) << 20)
#define MOST_BYTES (UINT64_C(1) << 50)
#define MOST_ITEMS 1000000000
#define DAY_MS 86400000
#define LIMIT(member, kind, ...)                                                                   \
    { #member, offsetof(service_limits, member), .unit = LIMIT_##kind, .least = __VA_ARGS__ }

const limit_spec limit_specs[] = {
    LIMIT(frame_bytes, BYTES, 16 << 10, 2047 * MIB),
    LIMIT(request_bytes, BYTES, MIB, MOST_BYTES),
    LIMIT(unread_bytes, BYTES, 1 << 10, MOST_BYTES),
    LIMIT(memory_bytes, BYTES, MIB, MOST_BYTES, .optional = true),
    LIMIT(world_memory_bytes, BYTES, MIB, MOST_BYTES, .optional = true, .per_world = true),
    LIMIT(shape_memory_bytes, BYTES, MIB, MOST_BYTES, .optional = true, .per_world = true),
    LIMIT(connections, ITEMS, 1, MOST_ITEMS),
    LIMIT(worlds, ITEMS, 1, MOST_ITEMS),
    LIMIT(open_timeout_ms, MILLISECONDS, 10, DAY_MS, .optional = true),
    LIMIT(grace_ms, MILLISECONDS, 0, DAY_MS),
    LIMIT(shapes, ITEMS, 1, MOST_ITEMS, .per_world = true),
    LIMIT(bodies, ITEMS, 1, MOST_ITEMS, .per_world = true),
    LIMIT(pairs, ITEMS, 1, MOST_ITEMS, .per_world = true),
    LIMIT(history_ticks, ITEMS, 0, 1000000, .per_world = true),
    LIMIT(parts, ITEMS, 1, 1 << 24, .per_world = true),
    LIMIT(triangles, ITEMS, 1, 64000000, .per_world = true),
    LIMIT(query_work, ITEMS, 1, MOST_ITEMS, .optional = true, .per_world = true),
    LIMIT(hits_per_row, ITEMS, 1, 1000000, .per_world = true),
    LIMIT(request_ms, MILLISECONDS, 10, DAY_MS, .optional = true, .per_world = true),
};

service_limits service_default_limits(void) {
    return (service_limits){
        .frame_bytes = 128 * MIB,
        .request_bytes = 1024 * MIB,
        .unread_bytes = 32 * MIB,
        .world_memory_bytes = 2048 * MIB,
        .shape_memory_bytes = 4096 * MIB,
        .connections = 10000,
        .worlds = 4096,
        .open_timeout_ms = 5000,
        .grace_ms = 30000,
        .shapes = 1000000,
        .bodies = WORLD_DEFAULT_LIMITS.bodies,
        .pairs = WORLD_DEFAULT_LIMITS.pairs,
        .history_ticks = WORLD_DEFAULT_LIMITS.history_ticks,
        .parts = SHAPE_DEFAULT_LIMITS.parts,
        .triangles = SHAPE_DEFAULT_LIMITS.triangles,
        .query_work = 2000000,
        .hits_per_row = WORLD_DEFAULT_LIMITS.hits_per_row,
    };
}

uint64_t limit_value(const service_limits *limits, size_t index) {
    return *(const uint64_t *)((const char *)limits + limit_specs[index].offset);
}
