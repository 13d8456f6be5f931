#include "cli/command.h"
#include "cli/report.h"
#include "cli/value.h"

static outcome destroy(session *run) {
    TRY(session_own(run, false));
    TRY(session_call(run, cld_close(run->client, true)));
    run->owns_world = false;
    report_record(run,
                  json_pack("{so}", "destroyed", value_text(session_option(run, OPTION_WORLD))));
    return OUTCOME_OK;
}

const command command_destroy = {
    .name = "destroy",
    .operands = "",
    .required = WITH(WORLD),
    .optional = WITH(TAKEOVER),
    .summary = "delete a world",
    .details = "Deletes a world and all that is in it.\n",
    .examples = "  collide destroy --world arena\n",
    .run = destroy,
};
