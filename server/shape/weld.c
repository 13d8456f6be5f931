#include "shape/weld.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/table.h"

/* A large mesh's table is in no cache, so each slot is fetched this many vertices early. */
enum { LOOKAHEAD = 32 };

static uint32_t hash_position(const float at[3]) {
    /* Adding 0 turns -0 into 0, so that equal positions hash alike. */
    const float key[3] = {at[0] + 0.0f, at[1] + 0.0f, at[2] + 0.0f};
    return (uint32_t)XXH3_64bits(key, sizeof key);
}

const uint32_t *weld_vertices(const mesh_spec *spec, arena *scratch) {
    size_t capacity = 16;
    while (capacity < 2 * spec->vertex_count) {
        capacity *= 2;
    }
    uint32_t *welded = ARENA_ARRAY(scratch, uint32_t, spec->vertex_count);
    const arena_mark mark = arena_save(scratch);
    uint32_t *slots = ARENA_ZEROED(scratch, uint32_t, capacity); /* A vertex's number plus 1. */
    if (welded == NULL || slots == NULL) {
        return NULL;
    }
    /* Until a vertex is welded, its entry says where to start looking. */
    for (size_t v = 0; v < spec->vertex_count; v++) {
        welded[v] = hash_position(&spec->vertices[3 * v]) & (uint32_t)(capacity - 1);
    }
    for (size_t v = 0; v < spec->vertex_count; v++) {
        if (v + LOOKAHEAD < spec->vertex_count) {
            __builtin_prefetch(&slots[welded[v + LOOKAHEAD]]);
            const size_t rival = slots[welded[v + LOOKAHEAD / 2]];
            __builtin_prefetch(&spec->vertices[3 * (rival - (rival != 0))]);
        }
        const float *at = &spec->vertices[3 * v];
        size_t i = welded[v];
        for (; slots[i] != 0; i = (i + 1) & (capacity - 1)) {
            const float *other = &spec->vertices[3 * (size_t)(slots[i] - 1)];
            if (other[0] == at[0] && other[1] == at[1] && other[2] == at[2]) {
                break;
            }
        }
        slots[i] = slots[i] == 0 ? (uint32_t)v + 1 : slots[i];
        welded[v] = slots[i] - 1;
    }
    arena_restore(scratch, mark);
    return welded;
}

/* Far from TABLE_MISSING in both directions, and even. */
#define BALANCED (UINT32_C(1) << 31)

static uint32_t next_corner(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static uint64_t edge_key(uint32_t from, uint32_t to) {
    return from < to ? (uint64_t)from << 32 | to : (uint64_t)to << 32 | from;
}

status weld_check_closed(const mesh_spec *spec, const uint32_t *welded, budget *account,
                         bool *oriented, error *err) {
    const uint32_t corners = (uint32_t)(3 * spec->triangle_count);
    table balances = {.account = account};
    for (uint32_t i = 0; i < corners; i++) {
        const uint32_t from = welded[spec->indices[i]];
        const uint32_t to = welded[spec->indices[next_corner(i)]];
        if (!table_reserve(&balances, 1)) {
            table_free(&balances);
            return error_no_memory(err, "the mesh");
        }
        if (from != to) {
            const uint32_t known = table_get(&balances, edge_key(from, to));
            const uint32_t balance = known == TABLE_MISSING ? BALANCED : known;
            table_put(&balances, edge_key(from, to), from < to ? balance + 1 : balance - 1);
        }
    }
    status result = STATUS_OK;
    *oriented = true;
    for (uint32_t i = 0; i < corners && result == STATUS_OK; i++) {
        const uint32_t from = spec->indices[i];
        const uint32_t to = spec->indices[next_corner(i)];
        const uint32_t balance = welded[from] == welded[to]
                                     ? BALANCED
                                     : table_get(&balances, edge_key(welded[from], welded[to]));
        *oriented &= balance == BALANCED;
        if (balance % 2 != 0) {
            const float *at = &spec->vertices[3 * (size_t)from];
            result =
                error_set(err, STATUS_INVALID_ARGUMENT,
                          "mesh.solid needs a closed mesh, but the edge of triangle %" PRIu32
                          " from vertex %" PRIu32 " at (%g, %g, %g) to vertex %" PRIu32 " is open",
                          i / 3, from, at[0], at[1], at[2], to);
        }
    }
    table_free(&balances);
    return result;
}
