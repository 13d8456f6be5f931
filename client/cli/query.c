#include "cli/query.h"

#include <stdlib.h>
#include <string.h>

#include "cli/parse.h"
#include "cli/report.h"

/* Takes a tick's number from the front of `*text`. */
static bool read_tick(const char **text, uint64_t *tick) {
    const size_t digits = strspn(*text, "0123456789");
    *tick = digits > 0 && digits < 20 ? strtoull(*text, NULL, 10) : 0;
    *text += digits;
    return *tick > 0;
}

static bool read_rewind(const char *text, cld_rewind *out) {
    if (!read_tick(&text, &out->from_tick)) {
        return false;
    }
    if (*text == '\0') {
        return true;
    }
    const bool is_fraction = *text == '.';
    if (!is_fraction && (*text++ != ',' || !read_tick(&text, &out->to_tick) || *text++ != ',')) {
        return false;
    }
    double blend = 0;
    if (parse_list(text, &blend, 1) != 1 || blend < 0 || blend > 1) {
        return false;
    }
    out->blend = (float)blend;
    if (is_fraction && blend > 0) {
        out->to_tick = out->from_tick + 1;
    }
    return true;
}

outcome query_parse_rewind(const session *run, cld_rewind *out) {
    const char *text = session_option(run, OPTION_REWIND);
    if (text != NULL && !read_rewind(text, out)) {
        return fail_with(
            OUTCOME_USAGE,
            "--rewind is '%s', but must be a tick, as in 41 or 41.25, or two ticks and "
            "a blend from 0 to 1, as in 40,44,0.5",
            text);
    }
    return OUTCOME_OK;
}

static outcome parse_pick(const session *run, cld_query *query) {
    uint64_t most = 0;
    TRY(parse_whole("--max-hits", session_option(run, OPTION_MAX_HITS), 1, UINT32_MAX, &most));
    query->max_hits = (uint32_t)most;
    const bool several = session_has(run, OPTION_ALL) || most > 0;
    if (several && session_has(run, OPTION_ANY)) {
        return fail_with(OUTCOME_USAGE, "--any stops at one hit, so it goes with neither --all nor "
                                        "--max-hits");
    }
    if (several || session_has(run, OPTION_ANY)) {
        query->pick = several ? CLD_PICK_ALL : CLD_PICK_ANY;
    }
    return OUTCOME_OK;
}

static outcome parse_filter(session *run, uint32_t *group, cld_filter *filter) {
    uint64_t number = 0;
    uint64_t *bodies = NULL;
    TRY(parse_layers("--ignore-layers", session_option(run, OPTION_IGNORE_LAYERS), &run->memory,
                     &filter->ignore_layers));
    TRY(parse_wholes("--ignore-bodies", session_option(run, OPTION_IGNORE_BODIES), 1, UINT64_MAX,
                     &run->memory, &bodies, &filter->ignore_body_count));
    TRY(parse_whole("--ignore-group", session_option(run, OPTION_IGNORE_GROUP), 1, UINT32_MAX,
                    &number));
    *group = (uint32_t)number;
    filter->ignore_groups = group;
    filter->ignore_bodies = bodies;
    filter->sensors = session_has(run, OPTION_SENSORS);
    return OUTCOME_OK;
}

outcome query_show_hits(session *run, cld_query query, const char *measure) {
    uint32_t group = 0;
    const cld_answer *answer = NULL;
    TRY(parse_pick(run, &query));
    TRY(parse_filter(run, &group, &query.filter));
    TRY(query_parse_rewind(run, &query.rewind));
    TRY(session_join(run));
    TRY(session_ask(run, &query, &answer));
    report_hits(run, &answer->hits, measure);
    return OUTCOME_OK;
}
