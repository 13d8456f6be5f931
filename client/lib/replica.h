/* A copy of a world as its owner's accepted requests left it: enough to build it again. A zeroed
 * replica is an empty world. */
#pragma once
#include <collide/collide.h>

#include "lib/shelf.h"

typedef struct replica_body replica_body;
typedef struct replica_place replica_place;

typedef struct {
    shelf shapes;
    LIST(replica_body) bodies;
    LIST(replica_place) places; /* Apart from the rest, because every tick writes them. */
    table by_id;
} replica;

/* Follows a tick, which it alters. False if memory ran out, and then the replica is of no use. */
bool replica_follow(replica *self, wire_tick *tick, const cld_tick_result *result);

/* After `shelf_plan`: fills in `tick->put` with every body. False if memory ran out. */
bool replica_put_all(replica *self, arena *memory, wire_tick *tick);

void replica_free(replica *self);
