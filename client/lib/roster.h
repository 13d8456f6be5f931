/* The contacts that the game has been told of. A world that was built again may differ a little,
 * since a contact lasts until twice as far apart as it began; the roster turns those differences
 * into events. A zeroed roster is empty. */
#pragma once
#include <collide/collide.h>

#include "base/list.h"
#include "lib/wire.h"

typedef struct {
    uint64_t a, b;
    bool penetrating;
} roster_pair;

typedef struct {
    LIST(roster_pair) pairs, spare; /* In the order of rows. */
    LIST(cld_contact) corrections;  /* Likewise. They belong before the next tick's rows. */
} roster;

/* Each of these returns false if memory ran out. */

bool roster_follow(roster *self, const cld_contacts *events);

/* Works out `corrections` from the first events of the new world. */
bool roster_reconcile(roster *self, const cld_contacts *present);

/* Adds the corrections to a result whose columns have been checked, and forgets them. */
bool roster_correct(roster *self, wire_tick_result *result, bool with_sites, arena *memory);

void roster_free(roster *self);
