#include "world/move/bumps.h"

static hit hit_of(const vicinity *around, const bump *met, uint32_t row) {
    const touch *with = &met->with;
    const placement at = vicinity_placement(around, with->owner);
    const dquat back = dquat_inverse(at.rotation);
    return (hit){.body = with->owner->id,
                 .distance = met->fraction,
                 .point = dvec3_add(with->near.point, around->origin),
                 .normal = dvec3_narrow(dvec3_add(with->near.normal, dvec3_splat(0))), /* No -0. */
                 .row = row,
                 .where = site_of(with->of, with->piece,
                                  dquat_rotate(back, dvec3_sub(with->near.point, at.position)),
                                  dquat_rotate(back, with->near.normal))};
}

bool bumps_note(bump_list *list, const stride *s, uint32_t row, arena *out) {
    if (!LIST_RESERVE_IN(out, list, (size_t)s->bump_count)) {
        return false;
    }
    const size_t first = list->count;
    for (int i = 0; i < s->bump_count; i++) {
        LIST_PUSH(list, hit_of(s->around, &s->bumps[i], row));
        for (size_t at = list->count - 1;
             at > first && hits_compare(&list->items[at - 1], &list->items[at]) > 0; at--) {
            SWAP(list->items[at - 1], list->items[at]);
        }
    }
    return true;
}

bool bumps_write(const bump_list *list, arena *out, hit_columns *columns) {
    if (!hit_columns_create(columns, list->count, true, out)) {
        *columns = (hit_columns){0};
        return false;
    }
    for (size_t i = 0; i < list->count; i++) {
        hit_columns_add(columns, &list->items[i]);
    }
    return true;
}
