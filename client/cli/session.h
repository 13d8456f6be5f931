/* One run of a command: its arguments, its connection, and all that must be given back after it. */
#pragma once
#include <collide/collide.h>
#include <jansson.h>

#include "base/arena.h"
#include "cli/options.h"

typedef struct {
    arguments args; /* Without the command's name. */
    arena memory;
    const char *address; /* NULL unless the user named one. */
    const char *token;   /* Likewise. */
    int timeout_ms;
    cld_client *client;
    bool owns_world, created_world, read_a_file;
} session;

outcome session_begin(session *run, const arguments *args);

/* Lets go of the world. One that was created for a command that then failed is destroyed. */
void session_end(session *run, outcome result);

static inline const char *session_option(const session *run, option which) {
    return run->args.values[which];
}

static inline bool session_has(const session *run, option which) {
    return run->args.values[which] != NULL;
}

const char *session_address(const session *run);
cld_options session_client_options(const session *run);
outcome session_connect(session *run);

/* These connect and open the world of --world: as a guest, or as its owner. A live owner is
 * displaced only with --takeover. */
outcome session_join(session *run);
outcome session_own(session *run, bool create);

/* The world of --world as the server lists it, or NULL. */
outcome session_find_world(session *run, const cld_world_status **found);

/* Complains about a failure and chooses its exit code. CLD_OK passes. */
outcome session_check(const session *run, cld_error problem);

/* The same for what a libcollide call has just returned. */
outcome session_call(const session *run, cld_code code);

/* A tick, or one query, that fails if any part of it is refused. */
outcome session_tick(session *run, const cld_tick_input *tick, const cld_tick_result **result);
outcome session_ask(session *run, const cld_query *query, const cld_answer **answer);
