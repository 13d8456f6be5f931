/* Where a test builds its shapes and runs its queries. */
#pragma once
#include "shape/shape.h"
#include "shape/sweep.h"

typedef struct {
    budget account;
    arena scratch;
    shape_store *store;
    arena tiles; /* For the oracle. It is emptied with the shop. */
    workspace work;
    LIST(shape *) held;
} shop;

/* cmocka fixtures. Closing fails if memory leaked or a query ran out of it. */
int shop_open(void **state);
int shop_close(void **state);
#define SHOP_TEST(name) cmocka_unit_test_setup_teardown(name, shop_open, shop_close)

/* The shape must be valid, and lasts until the shop is cleared. */
shape *shop_build(shop *place, shape_spec spec);
void shop_clear(shop *place);

/* These put the host first, as a world does, and answer in the frame of shape 0. */
proximity shop_contact(shop *place, const shape *const shapes[2], const placement at[2]);
dvec3 shop_separation(shop *place, const shape *const shapes[2], const placement at[2]);

/* An answer that was given with shape `first` as a, in the frame of shape 0 and from it. */
proximity shop_unswapped(const proximity *near, int first, const pose *second_in_first);

static inline shape_spec spec_round(shape_kind kind, float radius, float half_height) {
    return (shape_spec){kind, .round = {radius, half_height}};
}

static inline shape_spec spec_sized(shape_kind kind, dvec3 size) {
    return (shape_spec){kind, .half_extents = {(float)size.x, (float)size.y, (float)size.z}};
}
