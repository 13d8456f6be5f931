/* A world's registered shapes, by the ids that its owner chose. */
#pragma once
#include "base/list.h"
#include "base/table.h"
#include "service/ledger.h"
#include "shape/store.h"

typedef struct {
    uint64_t id;
    shape *shape;   /* A reference; NULL until its first build is done. */
    bool building;  /* Requests that name it must wait. */
    size_t borrows; /* By builds of other shapes. Its release must wait. */
} catalog_entry;

typedef struct {
    table places;
    LIST(catalog_entry) entries;
    ledger *usage;
} catalog;

void catalog_init(catalog *shapes, budget *account, ledger *usage);
void catalog_free(catalog *shapes);

/* NULL if there is none. Adding and removing move the entries. */
catalog_entry *catalog_find(const catalog *shapes, uint64_t id);

/* An entry without a shape, for a new id; NULL if memory ran out. */
catalog_entry *catalog_add(catalog *shapes, uint64_t id);

/* Gives such an entry its shape, and takes over the reference. */
void catalog_fill(catalog *shapes, catalog_entry *entry, shape *built);
void catalog_remove(catalog *shapes, catalog_entry *entry);
