/* The options that rays, sweeps and overlaps share: what to pick, what to ignore, and when. */
#pragma once
#include "cli/session.h"

#define QUERY_OPTIONS                                                                              \
    (WITH(ALL) | WITH(ANY) | WITH(MAX_HITS) | WITH(IGNORE_LAYERS) | WITH(IGNORE_BODIES) |          \
     WITH(IGNORE_GROUP) | WITH(SENSORS) | WITH(REWIND))

outcome query_parse_rewind(const session *run, cld_rewind *out);

/* Applies QUERY_OPTIONS to a query of one row, asks it as a guest, and shows the hits. `measure` is
 * the name for a hit's distance. */
outcome query_show_hits(session *run, cld_query query, const char *measure);
