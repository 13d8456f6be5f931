#include "service/ledger.h"

#include <string.h>

#include "shape/shape.h"

void ledger_init(ledger *usage, budget *account, uint32_t history_ticks) {
    *usage = (ledger){
        .uses.account = account, .places.account = account, .history_ticks = history_ticks};
}

static void forget_until(ledger *usage, uint64_t tick) {
    ledger_memory *items = usage->remembered.items;
    while (usage->forgotten < usage->remembered.count && items[usage->forgotten].due <= tick) {
        ledger_drop(usage, items[usage->forgotten++].shape);
    }
    if (usage->forgotten > usage->remembered.count / 2) {
        usage->remembered.count -= usage->forgotten;
        memmove(items, items + usage->forgotten, usage->remembered.count * sizeof *items);
        usage->forgotten = 0;
    }
}

/* The body had it in the tick before this one. */
static void drop_from_body(ledger *usage, shape *held) {
    if (usage->history_ticks > 1 && LIST_RESERVE(usage->uses.account, &usage->remembered, 1)) {
        LIST_PUSH(&usage->remembered,
                  (ledger_memory){usage->ticks + usage->history_ticks - 1, held});
    } else {
        ledger_drop(usage, held);
    }
}

void ledger_free(ledger *usage) {
    for (size_t i = 0; i < usage->bodies.count; i++) {
        ledger_drop(usage, usage->bodies.items[i].shape);
    }
    forget_until(usage, UINT64_MAX);
    LIST_FREE(&usage->remembered);
    LIST_FREE(&usage->bodies);
    table_free(&usage->places);
    table_free(&usage->uses);
}

/* Not through `shape_describe`, which would copy a whole mesh to say that it has none. */
static void visit_ingredients(ledger *usage, const shape *held, void (*visit)(ledger *, shape *)) {
    const shape_spec *spec = &held->spec;
    if (spec->kind == SHAPE_SCALED) {
        visit(usage, spec->scaled.shape);
    }
    for (size_t i = 0; spec->kind == SHAPE_COMPOUND && i < spec->compound.part_count; i++) {
        visit(usage, spec->compound.parts[i].shape);
    }
}

void ledger_add(ledger *usage, shape *held) {
    const uint32_t uses = table_get(&usage->uses, (uintptr_t)held);
    if (uses != TABLE_MISSING) {
        table_put(&usage->uses, (uintptr_t)held, uses + 1);
    } else if (table_reserve(&usage->uses, 1)) {
        table_put(&usage->uses, (uintptr_t)shape_retain(held), 1);
        usage->shape_bytes += shape_get_info(held).memory_bytes;
        visit_ingredients(usage, held, ledger_add);
    }
}

void ledger_drop(ledger *usage, shape *held) {
    const uint32_t uses = table_get(&usage->uses, (uintptr_t)held);
    if (uses == 1) {
        table_remove(&usage->uses, (uintptr_t)held);
        usage->shape_bytes -= shape_get_info(held).memory_bytes;
        visit_ingredients(usage, held, ledger_drop);
        shape_release(held);
    } else if (uses != TABLE_MISSING) {
        table_put(&usage->uses, (uintptr_t)held, uses - 1);
    }
}

static void remove_body(ledger *usage, uint64_t id) {
    const uint32_t place = table_get(&usage->places, id);
    if (place == TABLE_MISSING) {
        return;
    }
    ledger_body *bodies = usage->bodies.items;
    drop_from_body(usage, bodies[place].shape);
    bodies[place] = bodies[--usage->bodies.count];
    table_put(&usage->places, bodies[place].id, place);
    table_remove(&usage->places, id);
}

static void put_body(ledger *usage, uint64_t id, shape *held) {
    const uint32_t place = table_get(&usage->places, id);
    if (place != TABLE_MISSING) {
        ledger_add(usage, held);
        drop_from_body(usage, usage->bodies.items[place].shape);
        usage->bodies.items[place].shape = held;
    } else if (table_reserve(&usage->places, 1) &&
               LIST_RESERVE(usage->places.account, &usage->bodies, 1)) {
        ledger_add(usage, held);
        table_put(&usage->places, id, (uint32_t)usage->bodies.count);
        LIST_PUSH(&usage->bodies, (ledger_body){id, held});
    }
}

/* Rejections are in order of rows, so one cursor, `next`, serves all the rows of a tick. */
static bool put_was_refused(const rejection_list *refused, size_t *next, size_t row) {
    for (; *next < refused->count; ++*next) {
        const rejection *item = &refused->items[*next];
        if (item->row >= row && strcmp(item->field, "put") == 0) {
            return item->row == row;
        }
    }
    return false;
}

void ledger_note_tick(ledger *usage, const tick_input *input, const rejection_list *refused) {
    forget_until(usage, ++usage->ticks);
    for (size_t row = 0; row < input->remove_count; row++) {
        remove_body(usage, input->remove[row]);
    }
    size_t next = 0;
    for (size_t row = 0; row < input->put_count; row++) {
        /* The list is cut short if memory ran out, and a row with a fault has no shape. */
        if (input->put[row].fault == NULL && !put_was_refused(refused, &next, row)) {
            put_body(usage, input->put[row].id, input->put[row].shape);
        }
    }
}
