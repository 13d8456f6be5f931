/* A copy of a world's shapes: those that are registered, and those that bodies or other shapes
 * still use. Shapes name each other by ids that may since have been released or reused, so here
 * they point at each other instead. A zeroed shelf is empty. */
#pragma once
#include "base/list.h"
#include "base/table.h"
#include "lib/wire.h"

typedef struct shelf_shape {
    uint64_t id;      /* 0 if it was released, or given inline. */
    uint64_t sent_as; /* Its id during a rebuild. */
    uint64_t serial;  /* Greater than those of its parts. */
    size_t references;
    uint32_t place; /* In `listed`, or TABLE_MISSING if it was given inline. */
    struct shelf_shape *next;
    size_t part_count, size;
    struct shelf_shape *parts[]; /* And then its packed message. */
} shelf_shape;

typedef struct {
    LIST(shelf_shape *) listed;
    table places; /* By id. */
    shelf_shape *spares;
    uint64_t last_serial;
} shelf;

/* These follow requests that the server accepted. They fail only if memory ran out. */
bool shelf_register(shelf *self, uint64_t id, wire_shape *content);
void shelf_release(shelf *self, uint64_t id);

/* A reference to a body's shape, or NULL. */
shelf_shape *shelf_hold(shelf *self, wire_shape *content);
void shelf_let_go(shelf *self, shelf_shape *held);

/* Gives each listed shape its `sent_as`, a spare id if it has none, and returns them with parts
 * first. NULL if memory ran out. */
shelf_shape **shelf_plan(shelf *self, arena *memory);

/* After `shelf_plan`: the shape's content, and how a body names it. NULL if memory ran out. */
wire_shape *shelf_content(const shelf_shape *held, arena *memory);
wire_shape *shelf_mention(const shelf_shape *held, arena *memory);

/* Every body must have let go. */
void shelf_free(shelf *self);
