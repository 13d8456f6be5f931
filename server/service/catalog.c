#include "service/catalog.h"

void catalog_init(catalog *shapes, budget *account, ledger *usage) {
    *shapes = (catalog){.places.account = account, .usage = usage};
}

static void let_go(catalog *shapes, const catalog_entry *entry) {
    if (entry->shape != NULL) {
        ledger_drop(shapes->usage, entry->shape);
        shape_release(entry->shape);
    }
}

void catalog_free(catalog *shapes) {
    for (size_t i = 0; i < shapes->entries.count; i++) {
        let_go(shapes, &shapes->entries.items[i]);
    }
    LIST_FREE(&shapes->entries);
    table_free(&shapes->places);
}

catalog_entry *catalog_find(const catalog *shapes, uint64_t id) {
    const uint32_t place = table_get(&shapes->places, id);
    return place == TABLE_MISSING ? NULL : &shapes->entries.items[place];
}

catalog_entry *catalog_add(catalog *shapes, uint64_t id) {
    if (!table_reserve(&shapes->places, 1) ||
        !LIST_RESERVE(shapes->places.account, &shapes->entries, 1)) {
        return NULL;
    }
    const size_t place = shapes->entries.count;
    table_put(&shapes->places, id, (uint32_t)place);
    LIST_PUSH(&shapes->entries, (catalog_entry){.id = id});
    return &shapes->entries.items[place];
}

void catalog_fill(catalog *shapes, catalog_entry *entry, shape *built) {
    entry->shape = built;
    ledger_add(shapes->usage, built);
}

void catalog_remove(catalog *shapes, catalog_entry *entry) {
    let_go(shapes, entry);
    table_remove(&shapes->places, entry->id);
    const catalog_entry *last = &shapes->entries.items[--shapes->entries.count];
    if (entry != last) {
        *entry = *last;
        table_put(&shapes->places, entry->id, (uint32_t)(entry - shapes->entries.items));
    }
}
