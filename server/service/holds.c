#include "service/holds.h"

bool holds_add(holds *held, shape *built) {
    if (!LIST_RESERVE(held->account, &held->shapes, 1)) {
        shape_release(built);
        return false;
    }
    LIST_PUSH(&held->shapes, built);
    return true;
}

void holds_turn(holds *held) {
    size_t kept = 0;
    for (size_t i = 0; i < held->shapes.count; i++) {
        if (i < held->earlier_count) {
            shape_release(held->shapes.items[i]);
        } else {
            held->shapes.items[kept++] = held->shapes.items[i];
        }
    }
    held->shapes.count = held->earlier_count = kept;
}

void holds_free(holds *held) {
    held->earlier_count = held->shapes.count;
    holds_turn(held);
    LIST_FREE(&held->shapes);
}
