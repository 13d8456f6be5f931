#include "cli/command.h"
#include "cli/output.h"
#include "cli/parse.h"
#include "cli/report.h"

typedef struct {
    uint64_t shown, limit;
} progress;

static void show_events(const session *run, const cld_tick_result *result, progress *events) {
    static const size_t widths[] = {7, 9, 7, 7, 11, 13, 32, 0};
    for (size_t i = 0; i < result->contacts.count && events->shown < events->limit; i++) {
        json_t *row = report_event(result->number, cld_contact_at(&result->contacts, i));
        if (session_has(run, OPTION_JSON)) {
            output_json(row);
        } else {
            if (events->shown == 0) {
                output_heading(row, widths);
            }
            output_row(row, widths);
        }
        json_decref(row);
        events->shown++;
    }
}

static outcome heed_notice(session *run, cld_error notice) {
    if (notice.code != CLD_LAGGING) {
        return session_check(run, notice);
    }
    complain("warning: events were missed, so the present contacts begin again: %s",
             notice.message);
    return session_call(run, cld_subscribe(run->client, false));
}

static outcome watch(session *run) {
    progress events = {.limit = UINT64_MAX};
    TRY(parse_whole("--count", session_option(run, OPTION_SHOW_COUNT), 1, UINT64_MAX,
                    &events.limit));
    TRY(session_join(run));
    TRY(session_call(run, cld_subscribe(run->client, false)));
    complain("watching world '%s'; Ctrl-C stops", session_option(run, OPTION_WORLD));
    while (events.shown < events.limit && fflush(stdout) == 0) {
        const cld_message *message = NULL;
        TRY(session_call(run, cld_poll(run->client, CLD_FOREVER, &message)));
        if (message->kind == CLD_MESSAGE_NOTICE) {
            TRY(heed_notice(run, message->error));
        } else if (message->kind == CLD_MESSAGE_UPDATE && message->update.result != NULL) {
            show_events(run, message->update.result, &events);
        }
    }
    return OUTCOME_OK;
}

const command command_watch = {
    .name = "watch",
    .operands = "",
    .required = WITH(WORLD),
    .optional = WITH(SHOW_COUNT),
    .summary = "stream a world's contact events",
    .details =
        "Shows the contacts that a world has, as if they had just begun, and then its events\n"
        "as they happen. It never slows the world's owner. --json prints a line an event.\n",
    .examples = "  collide watch --world arena\n"
                "  collide watch --world arena --json | jq 'select(.event == \"begin\")'\n",
    .run = watch,
};
