/* Collects the rows of a request that were turned down. */
#pragma once
#include "base/list.h"
#include "world/result.h"

typedef struct {
    rejection_list *list;
    arena *out;
    bool out_of_memory;
} rejections;

static inline void rejections_add(rejections *to, const char *field, size_t row, const error *why) {
    if (LIST_RESERVE_IN(to->out, to->list, 1)) {
        LIST_PUSH(to->list, (rejection){field, (uint32_t)row, *why});
    } else {
        to->out_of_memory = true;
    }
}
