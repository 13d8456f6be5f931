#include "cli/body.h"
#include "cli/command.h"
#include "cli/report.h"

static outcome remove_bodies(session *run) {
    const size_t count = run->args.operand_count;
    const uint64_t *ids = NULL;
    TRY(body_parse_ids(run, &ids));
    TRY(session_own(run, false));
    const cld_tick_result *result = NULL;
    const outcome removed =
        session_tick(run, &(cld_tick_input){.remove = ids, .remove_count = count}, &result);
    if (result != NULL && result->rejection_count < count) {
        report_tick(run, result);
    }
    return removed;
}

const command command_remove = {
    .name = "remove",
    .operands = "ID...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .required = WITH(WORLD),
    .optional = WITH(TAKEOVER),
    .summary = "remove bodies",
    .details = "Removes bodies, and shows the contacts that were lost. An unknown id is an error,\n"
               "but the others are still removed.\n",
    .examples = "  collide remove 100 101 --world arena\n",
    .run = remove_bodies,
};
