#include "shape/store.h"

#include <assert.h>
#include <pthread.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/table.h"
#include "shape/build.h"

struct shape_store {
    budget *account;
    pthread_mutex_t lock;
    table slots; /* From a hash's low half to a place in `shapes`. */
    LIST(shape *) shapes;
};

static void hash_array(XXH3_state_t *state, const void *items, size_t count, size_t item_bytes) {
    XXH3_128bits_update(state, &count, sizeof count);
    if (count > 0) {
        XXH3_128bits_update(state, items, count * item_bytes);
    }
}

#define HASH_ARRAY(state, items, count) hash_array((state), (items), (count), sizeof *(items))
#define HASH_VALUE(state, value) XXH3_128bits_update((state), &(value), sizeof(value))

static void hash_heightfield(XXH3_state_t *state, const heightfield_spec *field) {
    HASH_VALUE(state, field->columns);
    HASH_VALUE(state, field->rows);
    HASH_VALUE(state, field->spacing_x);
    HASH_VALUE(state, field->spacing_z);
    HASH_VALUE(state, field->flip_diagonals);
    HASH_ARRAY(state, field->heights, field->height_count);
    HASH_ARRAY(state, field->holes, field->hole_count);
    HASH_ARRAY(state, field->materials, field->material_count);
}

static void hash_nurbs(XXH3_state_t *state, const nurbs_spec *nurbs) {
    HASH_VALUE(state, nurbs->solid);
    for (size_t i = 0; i < nurbs->patch_count; i++) {
        const patch_spec *patch = &nurbs->patches[i];
        for (int k = 0; k < 2; k++) {
            HASH_VALUE(state, patch->along[k].degree);
            HASH_VALUE(state, patch->along[k].count);
            HASH_ARRAY(state, patch->along[k].knots, patch->along[k].knot_count);
        }
        HASH_ARRAY(state, patch->points, 3 * patch->point_count);
        HASH_ARRAY(state, patch->weights, patch->weights == NULL ? 0 : patch->point_count);
    }
}

static void hash_implicit(XXH3_state_t *state, const implicit_spec *implicit) {
    HASH_VALUE(state, implicit->half_extents);
    for (size_t i = 0; i < implicit->term_count; i++) {
        HASH_VALUE(state, implicit->terms[i].coefficient);
        HASH_VALUE(state, implicit->terms[i].powers);
    }
}

static shape_hash hash_of(const shape_spec *spec) {
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    HASH_VALUE(&state, spec->kind);
    switch (spec->kind) {
    case SHAPE_SPHERE:
        HASH_VALUE(&state, spec->round.radius);
        break;
    case SHAPE_BOX:
    case SHAPE_ELLIPSOID:
        HASH_VALUE(&state, spec->half_extents);
        break;
    case SHAPE_HULL:
        HASH_ARRAY(&state, spec->hull.points, 3 * spec->hull.point_count);
        break;
    case SHAPE_MESH:
        HASH_ARRAY(&state, spec->mesh.vertices, 3 * spec->mesh.vertex_count);
        HASH_ARRAY(&state, spec->mesh.indices, 3 * spec->mesh.triangle_count);
        HASH_ARRAY(&state, spec->mesh.materials,
                   spec->mesh.materials == NULL ? 0 : spec->mesh.triangle_count);
        HASH_VALUE(&state, spec->mesh.solid);
        break;
    case SHAPE_HEIGHTFIELD:
        hash_heightfield(&state, &spec->heightfield);
        break;
    case SHAPE_COMPOUND:
        for (size_t i = 0; i < spec->compound.part_count; i++) {
            HASH_VALUE(&state, spec->compound.parts[i].shape->hash);
            HASH_VALUE(&state, spec->compound.parts[i].pose);
            HASH_VALUE(&state, spec->compound.parts[i].material);
        }
        break;
    case SHAPE_SCALED:
        HASH_VALUE(&state, spec->scaled.shape->hash);
        HASH_VALUE(&state, spec->scaled.scale);
        break;
    case SHAPE_TORUS:
        HASH_VALUE(&state, spec->torus);
        break;
    case SHAPE_NURBS:
        hash_nurbs(&state, &spec->nurbs);
        break;
    case SHAPE_IMPLICIT:
        hash_implicit(&state, &spec->implicit);
        break;
    default:
        HASH_VALUE(&state, spec->round);
    }
    const XXH128_hash_t digest = XXH3_128bits_digest(&state);
    return (shape_hash){digest.low64 | 1, digest.high64};
}

shape_store *shape_store_create(budget *account) {
    shape_store *store = BUDGET_NEW(account, shape_store);
    if (store != NULL) {
        store->account = store->slots.account = account;
        pthread_mutex_init(&store->lock, NULL);
    }
    return store;
}

void shape_store_destroy(shape_store *store) {
    if (store != NULL) {
        assert(store->shapes.count == 0);
        pthread_mutex_destroy(&store->lock);
        table_free(&store->slots);
        LIST_FREE(&store->shapes);
        budget_free(store);
    }
}

/* A new reference to the shape with this hash. Failing that, `fresh` is added, unless it is NULL
 * or there is no room. One whose hash is half the same as another's is handed out unshared. */
static shape *find_or_add(shape_store *store, shape_hash hash, shape *fresh) {
    pthread_mutex_lock(&store->lock);
    const uint32_t slot = table_get(&store->slots, hash.low);
    shape *found = slot == TABLE_MISSING ? NULL : store->shapes.items[slot];
    if (found != NULL) {
        found = found->hash.high == hash.high ? found : fresh;
    } else if (fresh != NULL && table_reserve(&store->slots, 1) &&
               LIST_RESERVE(store->account, &store->shapes, 1)) {
        table_put(&store->slots, hash.low, (uint32_t)store->shapes.count);
        LIST_PUSH(&store->shapes, fresh);
        found = fresh;
    }
    if (found != NULL) {
        found->references++;
    }
    pthread_mutex_unlock(&store->lock);
    return found;
}

status shape_store_build(shape_store *store, const shape_spec *spec, const shape_limits *limits,
                         arena *scratch, shape **built, error *err) {
    const shape_hash hash = hash_of(spec);
    *built = find_or_add(store, hash, NULL);
    if (*built != NULL) {
        return STATUS_OK;
    }
    shape *fresh = NULL;
    const status result = shape_build(spec, limits, store->account, scratch, &fresh, err);
    if (result != STATUS_OK) {
        return result;
    }
    fresh->hash = hash;
    fresh->store = store;
    /* Another thread may have built the same in the meantime. */
    *built = find_or_add(store, hash, fresh);
    if (*built != fresh) {
        shape_destroy(fresh);
    }
    return *built != NULL ? STATUS_OK : error_no_memory(err, "the shape");
}

shape *shape_retain(shape *held) {
    held->references++;
    return held;
}

static void forget(shape_store *store, const shape *held) {
    const uint32_t slot = table_get(&store->slots, held->hash.low);
    if (slot != TABLE_MISSING && store->shapes.items[slot] == held) {
        shape *last = store->shapes.items[--store->shapes.count];
        store->shapes.items[slot] = last;
        table_put(&store->slots, last->hash.low, slot);
        table_remove(&store->slots, held->hash.low);
    }
}

void shape_release(shape *held) {
    if (held == NULL) {
        return;
    }
    /* Only the last reference goes under the lock, where nobody can find the shape meanwhile. */
    for (size_t count = held->references; count > 1;) {
        if (atomic_compare_exchange_weak(&held->references, &count, count - 1)) {
            return;
        }
    }
    shape_store *store = held->store;
    pthread_mutex_lock(&store->lock);
    const bool last = --held->references == 0;
    if (last) {
        forget(store, held);
    }
    pthread_mutex_unlock(&store->lock);
    if (last) {
        shape_destroy(held);
    }
}
