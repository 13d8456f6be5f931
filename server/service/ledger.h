/* Adds up the memory of the shapes that a world uses, each once: those that are registered, those
 * that bodies or the history hold, and those that either are made from. It follows every change, so
 * that GetStatus walks nothing. If memory runs out, the sum is too low and nothing else suffers. */
#pragma once
#include "base/list.h"
#include "base/table.h"
#include "world/world.h"

typedef struct {
    uint64_t id;
    shape *shape;
} ledger_body;

/* A shape that a body has let go of, and the tick, by count, at which the history does too. */
typedef struct {
    uint64_t due;
    shape *shape;
} ledger_memory;

typedef struct {
    size_t shape_bytes;
    table uses;   /* How many each shape has, by its address. Each is retained while it has any. */
    table places; /* In `bodies`, by id. */
    LIST(ledger_body) bodies;
    uint64_t ticks, history_ticks;
    LIST(ledger_memory) remembered; /* In order. */
    size_t forgotten;               /* So many at the front have been dropped. */
} ledger;

void ledger_init(ledger *usage, budget *account, uint32_t history_ticks);

/* Every `ledger_add` must have had its `ledger_drop`. */
void ledger_free(ledger *usage);

void ledger_add(ledger *usage, shape *held);
void ledger_drop(ledger *usage, shape *held);

/* Follows the bodies that an applied tick removed and put. */
void ledger_note_tick(ledger *usage, const tick_input *input, const rejection_list *refused);
