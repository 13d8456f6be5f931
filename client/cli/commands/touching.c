#include "cli/body.h"
#include "cli/command.h"
#include "cli/report.h"
#include "cli/value.h"

static outcome touching(session *run) {
    cld_query query = {.kind = CLD_QUERY_TOUCHING, .touching.body_count = run->args.operand_count};
    const cld_answer *answer = NULL;
    TRY(body_parse_ids(run, &query.touching.bodies));
    TRY(session_join(run));
    TRY(session_ask(run, &query, &answer));
    json_t *rows = json_array();
    for (size_t i = 0; i < answer->contacts.count; i++) {
        const cld_contact contact = cld_contact_at(&answer->contacts, i);
        json_array_append_new(
            rows, json_pack("{sososososo}", "a", value_id(contact.a), "b", value_id(contact.b),
                            "distance", value_float(contact.distance), "point",
                            value_dvec3(contact.point), "normal", value_vec3(contact.normal)));
    }
    report_table(run, json_pack("{so}", "contacts", rows), "contacts", "no contact");
    return OUTCOME_OK;
}

const command command_touching = {
    .name = "touching",
    .operands = "[ID...]",
    .max_operands = SIZE_MAX,
    .required = WITH(WORLD),
    .summary = "list the present contacts",
    .details =
        "Shows the pairs that are in contact now: those of these bodies, or all. It changes\n"
        "nothing, so it is safe on a live world.\n",
    .examples = "  collide touching --world arena\n"
                "  collide touching 100 101 --world arena --json\n",
    .run = touching,
};
