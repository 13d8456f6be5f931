/* What can be told of a query whatever its kind. */
#pragma once
#include <collide/collide.h>

/* How many rays, sweeps or overlaps it has; 0 for the kinds that are answered by contacts. */
static inline size_t query_rows(const cld_query *query) {
    switch (query->kind) {
    case CLD_QUERY_RAYS:
        return query->rays.count;
    case CLD_QUERY_SWEEPS:
        return query->sweeps.count;
    case CLD_QUERY_OVERLAPS:
        return query->overlaps.count;
    default:
        return 0;
    }
}
