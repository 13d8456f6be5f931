#include "lib/redial.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "lib/restore.h"

enum {
    FIRST_PAUSE_MS = 20,
    MAX_DOUBLINGS = 4,
    IDLE_PROOF_MS = 500,
    /* A request that kills the server must not go on to kill the whole fleet. */
    MAX_RESTORES_WITHOUT_ANSWER = 3,
};

redialer *redial_create(const char *address) {
    redialer *self = calloc(1, sizeof *self + strlen(address) + 1);
    if (self != NULL) {
        keeper_init(&self->kept);
        memcpy(self->address, address, strlen(address) + 1);
    }
    return self;
}

void redial_destroy(redialer *self) {
    if (self != NULL) {
        keeper_free(&self->kept);
        free(self);
    }
}

bool redial_absorbs(const redialer *self, cld_code notice) {
    /* Without a world, a limit is that on connections or on the time to open one. */
    return notice == CLD_DRAINING ||
           (notice == CLD_LIMIT_EXCEEDED && self->kept.world.open == NULL);
}

void redial_note_progress(redialer *self) {
    self->tries = self->restores = 0;
}

/* Where a negative time is for ever. */
static int shorter_ms(int a, int b) {
    return a < 0 || (b >= 0 && b < a) ? b : a;
}

/* Of uneven length, so that the clients of a daemon that died do not all come back at once. */
static void pause_before_try(const redialer *self) {
    const unsigned doublings = self->tries - 1 < MAX_DOUBLINGS ? self->tries - 1 : MAX_DOUBLINGS;
    const int least_ms = FIRST_PAUSE_MS << doublings;
    const int extra_ms = (int)((self->kept.claim >> (1 + self->tries % 32)) % (unsigned)least_ms);
    poll(NULL, 0, shorter_ms(least_ms + extra_ms, deadline_left_ms(self->give_up)));
}

static bool is_passing(const redialer *self, cld_code code) {
    const wire_open *open = self->kept.world.open;
    /* A guest may come back before the owner has rebuilt the world. */
    const bool early = code == CLD_NOT_FOUND && open != NULL && open->mode == WIRE_MODE(JOIN);
    return early || code == CLD_UNREACHABLE || code == CLD_DISCONNECTED || code == CLD_TIMEOUT ||
           code == CLD_DRAINING || code == CLD_LIMIT_EXCEEDED;
}

static cld_code try_once(redialer *self, const cld_options *options, server_link **link,
                         failure *why) {
    cld_options hurried = *options;
    const int left_ms = deadline_left_ms(self->give_up);
    hurried.timeout_ms = shorter_ms(options->timeout_ms, left_ms == 0 ? 1 : left_ms);
    bool rebuilt = false;
    cld_code code = link_connect(self->address, &hurried, link, why);
    if (code == CLD_OK) {
        link_expect_acknowledgement(*link, options->timeout_ms);
        code = restore(&self->kept, *link, options->timeout_ms, &rebuilt, why);
    }
    if (code != CLD_OK) {
        link_close(*link);
        *link = NULL;
        return code;
    }
    self->count.connections++;
    self->count.rebuilds += rebuilt;
    const bool asking = journal_next(&self->kept.unanswered, NULL) != NULL;
    self->proven = deadline_after(asking ? CLD_FOREVER : IDLE_PROOF_MS);
    /* Without a world nothing has been heard yet: a proxy accepts even when it has no server. */
    if (self->kept.world.open != NULL) {
        self->tries = 0;
        self->restores += asking;
    }
    return CLD_OK;
}

cld_code redial(redialer *self, const cld_options *options, server_link **link, failure *why) {
    const failure loss = *why;
    if (self->restores == MAX_RESTORES_WITHOUT_ANSWER) {
        return failure_set(why, CLD_DISCONNECTED, "%.400s, %u times in a row on the same request",
                           loss.message, self->restores + 1);
    }
    if (self->tries == 0 || deadline_left_ms(self->proven) == 0) {
        self->tries = 0;
        self->give_up = deadline_after(options->reconnect_ms);
    }
    failure cause = loss;
    cld_code code = CLD_DISCONNECTED;
    while (is_passing(self, code) && (self->tries == 0 || deadline_left_ms(self->give_up) != 0)) {
        if (self->tries > 0) {
            pause_before_try(self);
        }
        self->tries++;
        code = try_once(self, options, link, &cause);
    }
    return code == CLD_OK
               ? CLD_OK
               : failure_set(why, CLD_DISCONNECTED, "%.200s, and reconnecting failed: %.270s",
                             loss.message, cause.message);
}
