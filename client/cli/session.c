#include "cli/session.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/parse.h"

static const char *option_or_variable(const arguments *args, option which, const char *variable) {
    const char *value = getenv(variable);
    if (args->values[which] != NULL) {
        return args->values[which];
    }
    return value != NULL && value[0] != '\0' ? value : NULL;
}

outcome session_begin(session *run, const arguments *args) {
    *run = (session){.args = *args,
                     .address = option_or_variable(args, OPTION_SERVER, "COLLIDE_SERVER"),
                     .token = option_or_variable(args, OPTION_TOKEN, "COLLIDE_TOKEN")};
    if (session_has(run, OPTION_WORLD) && session_option(run, OPTION_WORLD)[0] == '\0') {
        return fail_with(OUTCOME_USAGE, "--world is empty, but must be a name");
    }
    double seconds = 60;
    TRY(parse_positive("--timeout", session_option(run, OPTION_TIMEOUT), &seconds));
    run->timeout_ms = (int)fmin(ceil(seconds * 1000), INT_MAX);
    return OUTCOME_OK;
}

void session_end(session *run, outcome result) {
    /* Only hanging up would race with the next command, which might still find the world owned. */
    if (run->owns_world && result != OUTCOME_NO_SERVER) {
        cld_close(run->client, run->created_world && result != OUTCOME_OK);
    }
    if (run->client != NULL) {
        cld_destroy(run->client);
    }
    arena_free(&run->memory);
}

const char *session_address(const session *run) {
    return run->address != NULL ? run->address : CLD_DEFAULT_ADDRESS;
}

outcome session_check(const session *run, cld_error problem) {
    switch (problem.code) {
    case CLD_OK:
        return OUTCOME_OK;
    case CLD_UNREACHABLE:
        return fail_with(OUTCOME_NO_SERVER,
                         "%s. Start one with `collided%s%s`, or name another with --server or "
                         "COLLIDE_SERVER",
                         problem.message, run->address != NULL ? " --listen " : "",
                         run->address != NULL ? run->address : "");
    case CLD_UNTRUSTED:
        return fail_with(
            OUTCOME_NO_SERVER,
            "%s. --tls-ca-file names whom to trust, and --tls-server-name the name to expect",
            problem.message);
    case CLD_UNAUTHENTICATED:
        return fail_with(OUTCOME_REFUSED, "%s; give one in COLLIDE_TOKEN or with --token",
                         problem.message);
    case CLD_TIMEOUT:
        return fail_with(OUTCOME_NO_SERVER,
                         "%s gave no answer in %g s, though the request may still take effect; "
                         "--timeout waits longer",
                         session_address(run), run->timeout_ms / 1000.0);
    case CLD_DISCONNECTED:
    case CLD_BAD_RESPONSE:
    case CLD_DRAINING:
        return fail_with(OUTCOME_NO_SERVER, "%s: %s", session_address(run), problem.message);
    case CLD_NOT_FOUND:
        return fail_with(OUTCOME_NOT_FOUND, "%s", problem.message);
    case CLD_SUPERSEDED:
        return fail_with(OUTCOME_OWNED, "%s", problem.message);
    default:
        return fail_with(OUTCOME_REFUSED, "%s (%s)", problem.message, cld_code_name(problem.code));
    }
}

outcome session_call(const session *run, cld_code code) {
    return code == CLD_OK ? OUTCOME_OK
                          : session_check(run, (cld_error){code, cld_last_error(run->client)});
}

cld_options session_client_options(const session *run) {
    return (cld_options){
        .timeout_ms = run->timeout_ms,
        .no_reconnect = true,
        .tls_ca_file = option_or_variable(&run->args, OPTION_TLS_CA_FILE, "COLLIDE_TLS_CA_FILE"),
        .tls_server_name = session_option(run, OPTION_TLS_SERVER_NAME),
        .tls_skip_verify = session_has(run, OPTION_TLS_SKIP_VERIFY),
    };
}

outcome session_connect(session *run) {
    const cld_options options = session_client_options(run);
    run->client = cld_create(&options);
    if (run->client == NULL) {
        return fail_with(OUTCOME_REFUSED, "not enough memory for a connection");
    }
    const cld_code code = cld_connect(run->client, session_address(run));
    return code == CLD_INVALID_ARGUMENT
               ? fail_with(OUTCOME_USAGE, "%s", cld_last_error(run->client))
               : session_call(run, code);
}

static outcome no_such_world(const session *run) {
    return fail_with(OUTCOME_NOT_FOUND,
                     "there is no world '%s' at %s; `collide status` lists them, and `collide "
                     "load` or `collide put` creates one",
                     session_option(run, OPTION_WORLD), session_address(run));
}

outcome session_join(session *run) {
    TRY(session_connect(run));
    const cld_open_options open = {
        .world = session_option(run, OPTION_WORLD), .mode = CLD_OPEN_JOIN, .token = run->token};
    const cld_code code = cld_open(run->client, &open, NULL);
    return code == CLD_NOT_FOUND ? no_such_world(run) : session_call(run, code);
}

outcome session_find_world(session *run, const cld_world_status **found) {
    const cld_status *server = NULL;
    TRY(session_call(run, cld_get_status(run->client, run->token, &server)));
    *found = NULL;
    for (size_t i = 0; i < server->world_count; i++) {
        if (strcmp(server->worlds[i].name, session_option(run, OPTION_WORLD)) == 0) {
            *found = &server->worlds[i];
        }
    }
    return OUTCOME_OK;
}

outcome session_own(session *run, bool create) {
    uint64_t history = 0;
    TRY(parse_whole("--history-ticks", session_option(run, OPTION_HISTORY_TICKS), 0, UINT32_MAX,
                    &history));
    TRY(session_connect(run));
    /* Resume first, because creating would wipe a world that awaits its owner. */
    cld_open_options open = {.world = session_option(run, OPTION_WORLD),
                             .mode = CLD_OPEN_RESUME,
                             .token = run->token,
                             .only_if_unowned = !session_has(run, OPTION_TAKEOVER)};
    const cld_opened *opened = NULL;
    cld_code code = cld_open(run->client, &open, &opened);
    if (code == CLD_NOT_FOUND && create) {
        open = (cld_open_options){.world = open.world,
                                  .token = run->token,
                                  .settings = {.history_ticks = (uint32_t)history, .keep = true}};
        code = cld_open(run->client, &open, &opened);
    }
    switch (code) {
    case CLD_NOT_FOUND:
        return no_such_world(run);
    case CLD_FAILED_PRECONDITION:
        return fail_with(OUTCOME_OWNED,
                         "world '%s' is in use by its owner, such as a game server, and was left "
                         "alone; --takeover disconnects the owner and goes ahead",
                         open.world);
    case CLD_ALREADY_EXISTS:
        return fail_with(OUTCOME_OWNED, "another client has just created world '%s'", open.world);
    default:
        TRY(session_call(run, code));
    }
    run->owns_world = true;
    run->created_world = open.mode == CLD_OPEN_CREATE;
    if (session_has(run, OPTION_HISTORY_TICKS) && opened->settings.history_ticks != history) {
        return fail_with(OUTCOME_REFUSED,
                         "world '%s' keeps %u ticks of history, and only a new world can be given "
                         "another number",
                         open.world, (unsigned)opened->settings.history_ticks);
    }
    if (create && !opened->settings.keep) {
        complain("warning: world '%s' is not a kept one, so it ends unless its owner comes back",
                 open.world);
    }
    return OUTCOME_OK;
}

static outcome check_rejections(const session *run, const cld_rejection *rejections, size_t count) {
    outcome result = OUTCOME_OK;
    for (size_t i = 0; i < count; i++) {
        result = session_check(run, rejections[i].error);
    }
    return result;
}

outcome session_tick(session *run, const cld_tick_input *tick, const cld_tick_result **result) {
    TRY(session_call(run, cld_tick(run->client, tick, result)));
    if ((*result)->overflow.code != CLD_OK) {
        complain("warning: contacts were not updated: %s", (*result)->overflow.message);
    }
    return check_rejections(run, (*result)->rejections, (*result)->rejection_count);
}

outcome session_ask(session *run, const cld_query *query, const cld_answer **answer) {
    const cld_answers *answers = NULL;
    TRY(session_call(run, cld_ask(run->client, query, 1, &answers)));
    if (answers->answer_count != 1) {
        return fail_with(OUTCOME_NO_SERVER, "%s gave %zu answers to one query",
                         session_address(run), answers->answer_count);
    }
    *answer = answers->answers;
    TRY(session_check(run, (*answer)->error));
    return check_rejections(run, (*answer)->rejections, (*answer)->rejection_count);
}
