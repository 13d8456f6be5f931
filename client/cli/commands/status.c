#include "cli/command.h"
#include "cli/escape.h"
#include "cli/report.h"
#include "cli/value.h"

static json_t *describe(const cld_world_status *world) {
    json_t *row = json_object();
    json_object_set_new(row, "name", value_text(world->name));
    json_object_set_new(row, "tick", value_count(world->tick));
    json_object_set_new(row, "shapes", value_count(world->shapes));
    json_object_set_new(row, "bodies", value_count(world->bodies));
    json_object_set_new(row, "contacts", value_count(world->contacts));
    json_object_set_new(row, "memory_bytes", value_count(world->memory_bytes));
    json_object_set_new(row, "owned", json_boolean(world->owned));
    return row;
}

static outcome show_status(session *run) {
    const cld_status *server = NULL;
    TRY(session_connect(run));
    TRY(session_call(run, cld_get_status(run->client, run->token, &server)));
    json_t *worlds = json_array();
    for (size_t i = 0; i < server->world_count; i++) {
        json_array_append_new(worlds, describe(&server->worlds[i]));
    }
    if (!session_has(run, OPTION_JSON)) {
        fputs("collided ", stdout);
        escape_for_terminal(stdout, server->server_version);
        fputs(" at ", stdout);
        escape_for_terminal(stdout, session_address(run));
        putchar('\n');
    }
    json_t *version = value_text(server->server_version);
    report_table(run, json_pack("{soso}", "server_version", version, "worlds", worlds), "worlds",
                 "no worlds");
    return OUTCOME_OK;
}

const command command_status = {
    .name = "status",
    .operands = "",
    .summary = "list the server's worlds",
    .details = "Shows the server's version and its worlds. An owned world has a client connected\n"
               "that drives it, such as a game server.\n",
    .examples = "  collide status\n"
                "  collide --server unix:/run/collide.sock status --json\n",
    .run = show_status,
};
