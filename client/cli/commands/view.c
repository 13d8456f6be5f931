#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/parse.h"
#include "cli/view/site.h"

enum { CHECK_FOR_SIGNALS_MS = 100 };

static atomic_bool interrupted;

static void interrupt(int number) {
    (void)number;
    interrupted = true;
}

/* NULL if it is empty, too. */
static char *variable(const char *name) {
    char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

/* In a session of its own, so that Ctrl-C here does not end the browser, and off our standard
 * output, which holds only the address. */
static void open_browser(char *address) {
    char *chosen = variable("BROWSER");
    if (chosen == NULL && variable("DISPLAY") == NULL && variable("WAYLAND_DISPLAY") == NULL) {
        return;
    }
    char *words[] = {chosen != NULL ? chosen : "xdg-open", address, NULL};
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, STDERR_FILENO, STDOUT_FILENO);
    const int cause = posix_spawnp(NULL, words[0], &streams, &attributes, words, environ);
    posix_spawn_file_actions_destroy(&streams);
    posix_spawnattr_destroy(&attributes);
    if (cause != 0) {
        complain("warning: cannot start %s (%s), so open the address yourself", words[0],
                 strerror(cause));
    }
}

static void serve(const session *run, http_server *server) {
    /* A second signal ends the program, in case that a long query holds it. */
    const struct sigaction once = {.sa_handler = interrupt,
                                   .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    char address[80];
    snprintf(address, sizeof address, "http://127.0.0.1:%u/%s/", server->port, server->secret);
    if (session_has(run, OPTION_JSON)) {
        json_t *record = json_pack("{ss}", "address", address);
        output_json(record);
        json_decref(record);
    } else {
        puts(address);
    }
    fflush(stdout);
    complain("the viewer is at that address until Ctrl-C");
    if (!session_has(run, OPTION_NO_BROWSER)) {
        open_browser(address);
    }
    while (!interrupted) {
        http_serve(server, CHECK_FOR_SIGNALS_MS);
    }
}

static outcome view(session *run) {
    if (session_has(run, OPTION_WORLD) == (run->args.operand_count > 0)) {
        return fail_with(OUTCOME_USAGE, "view needs either a FILE or --world NAME");
    }
    uint64_t port = 0;
    TRY(parse_whole("--port", session_option(run, OPTION_PORT), 0, UINT16_MAX, &port));
    view_site site;
    outcome result = site_open(run, &site);
    if (result == OUTCOME_OK) {
        http_server server;
        error err;
        if (http_listen(&server, (uint16_t)port, site_answer, &site, &err) == STATUS_OK) {
            serve(run, &server);
        } else {
            result = fail_with(OUTCOME_REFUSED, "%s", err.message);
        }
        http_close(&server);
    }
    site_close(&site);
    return result;
}

const command command_view = {
    .name = "view",
    .operands = "[FILE]",
    .max_operands = 1,
    .optional = WITH(WORLD) | WITH(PORT) | WITH(NO_BROWSER) | SUBJECT_MODEL_OPTIONS,
    .summary = "show a world, a recording or a file in a browser",
    .details = "Serves a 3D view of a live world, a recording or a model on loopback, prints its\n"
               "address and opens it. Only a live world needs a daemon.\n" MODEL_FORMATS,
    .examples = "  collide view --world arena\n"
                "  collide view match.collide\n"
                "  collide view level.fbx --scale 0.01 --port 8080 --no-browser\n",
    .run = view,
};
