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

/* A pair that is in contact in a world that was built again. */
typedef struct {
    cld_contact contact;
    bool penetrating;
} roster_finding;

typedef struct {
    LIST(roster_pair) pairs, spare; /* In the order of rows. */
    LIST(cld_contact) corrections;  /* Likewise. They belong before the next tick's rows. */
    LIST(roster_finding) findings;
} roster;

/* Each of these returns false if memory ran out. */

bool roster_follow(roster *self, const cld_contacts *events);

/* To work out `corrections`, begin, show it the events of each tick that puts the new world's
 * bodies, and reconcile. */
void roster_begin_survey(roster *self);
bool roster_survey(roster *self, const cld_contacts *events);
bool roster_reconcile(roster *self);

/* Adds the corrections to a result whose columns have been checked, and forgets them. */
bool roster_correct(roster *self, wire_tick_result *result, bool with_sites, arena *memory);

void roster_free(roster *self);
