#include "unit/shape/shop.h"

#include "shape/depth.h"
#include "unit/geometry/expect.h"

int shop_open(void **state) {
    shop *place = BUDGET_NEW(NULL, shop);
    if (place == NULL) {
        return -1;
    }
    place->scratch.account = &place->account;
    place->work.scratch = &place->scratch;
    place->store = shape_store_create(&place->account);
    *state = place;
    return place->store == NULL ? -1 : 0;
}

int shop_close(void **state) {
    shop *place = *state;
    shop_clear(place);
    LIST_FREE(&place->held);
    shape_store_destroy(place->store);
    arena_free(&place->scratch);
    const bool clean = place->account.used_bytes == 0 && !place->work.out_of_memory;
    budget_free(place);
    return clean ? 0 : -1;
}

shape *shop_build(shop *place, shape_spec spec) {
    shape *built = NULL;
    error err;
    EXPECT(shape_store_build(place->store, &spec, &SHAPE_DEFAULT_LIMITS, &place->scratch, &built,
                             &err) == STATUS_OK,
           "%s", err.message);
    assert_true(LIST_RESERVE(NULL, &place->held, 1));
    LIST_PUSH(&place->held, built);
    return built;
}

void shop_clear(shop *place) {
    arena_free(&place->tiles);
    while (place->held.count > 0) {
        shape_release(place->held.items[--place->held.count]);
    }
}

proximity shop_unswapped(const proximity *near, int first, const pose *second_in_first) {
    if (first == 0) {
        return *near;
    }
    const pose back = pose_inverse(second_in_first);
    const proximity moved = proximity_moved(near, &back);
    return proximity_flipped(&moved);
}

proximity shop_contact(shop *place, const shape *const shapes[2], const placement at[2]) {
    const int host = !shape_hosts(shapes[0], shapes[1]);
    const pose relative = placement_relative(&at[host], &at[!host]);
    contact touch;
    if (!shape_contact(shapes[host], shapes[!host], &relative, INFINITY, &(contact_cache){0},
                       &place->work, &touch, NULL)) {
        return (proximity){.distance = NAN};
    }
    return shop_unswapped(&touch.near, host, &relative);
}

dvec3 shop_separation(shop *place, const shape *const shapes[2], const placement at[2]) {
    const int host = !shape_hosts(shapes[0], shapes[1]);
    const pose relative = placement_relative(&at[host], &at[!host]);
    contact touch;
    shape_contact(shapes[host], shapes[!host], &relative, INFINITY, &(contact_cache){0},
                  &place->work, &touch, NULL);
    const dvec3 way =
        shape_separation(shapes[host], shapes[!host], &relative, &touch, &place->work);
    return host == 0 ? way : dvec3_negate(dmat3_apply_transposed(&relative.rotation, way));
}
