/* Follows a connection's requests and responses, and keeps what it would take to carry on over
 * another: the open world, a copy of it, and the requests that are still unanswered. */
#pragma once
#include "lib/journal.h"
#include "lib/link.h"
#include "lib/replica.h"
#include "lib/roster.h"

/* The open world. A zeroed one is none. */
typedef struct {
    wire_open *open; /* The request that opened it. */
    uint64_t epoch, tick;
    bool subscribed;
    bool rebuildable; /* It was created here, and the copy has kept up. */
    replica copy;
    roster contacts;
    arena memory; /* Holds `open`. */
} kept_world;

typedef struct {
    uint64_t claim; /* Random. Each open gets a claim of its own from it. */
    journal unanswered;
    /* A big shape's response can come after its world was closed. These are request ids. */
    uint64_t closed_by;     /* The latest close that was answered. */
    uint64_t dropped_below; /* `closed_by` at the latest loss: older ones are not sent again. */
    kept_world world;
    arena scratch;
    fifo made_up; /* A frame that did not come from the server as it is. */
} keeper;

void keeper_init(keeper *self);
void keeper_free(keeper *self);

/* Call this on each request before it is packed, and add it to `unanswered` after. */
void keeper_sign(const keeper *self, wire_request *request);

/* If `frame` is the first tick result since a rebuild, replaces it with one that has the
 * corrections too, and sets `*changed`. `message` is its checked content. */
cld_code keeper_correct(keeper *self, const cld_message *message, link_frame *frame, bool *changed,
                        failure *why);

/* Call this on each message as it arrives, corrected. */
cld_code keeper_follow(keeper *self, const cld_message *message, failure *why);

/* Whether a request that was dropped still needs its response, and that response. */
bool keeper_owes_refusal(const keeper *self);
cld_code keeper_refusal(keeper *self, link_frame *frame, failure *why);

/* The notice that tells a subscriber to start over, as it must on a new connection. */
cld_code keeper_lagging_notice(keeper *self, link_frame *frame, failure *why);
