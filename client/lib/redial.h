/* When, how often and for how long a lost connection is made again. */
#pragma once
#include "lib/deadline.h"
#include "lib/keeper.h"

typedef struct {
    keeper kept;
    cld_reconnections count;
    /* Since the server last answered the game. */
    deadline give_up;
    unsigned tries, restores;
    deadline proven; /* A link with nothing to ask has shown by then that there is a server. */
    char address[];
} redialer;

redialer *redial_create(const char *address); /* NULL if memory ran out. */
void redial_destroy(redialer *self);          /* NULL is ignored. */

/* Whether a notice only says that this connection is over, and another may do. */
bool redial_absorbs(const redialer *self, cld_code notice);

/* Call it on each response. */
void redial_note_progress(redialer *self);

/* Blocks until there is a link on which the unanswered requests are under way again. `why` comes
 * with the cause of the loss, and gains that of a failure. */
cld_code redial(redialer *self, const cld_options *options, server_link **link, failure *why);
