/* Results that several commands show, in the same form each time. */
#pragma once
#include "cli/session.h"

/* Prints `record` as JSON or as lines, and releases it. */
void report_record(const session *run, json_t *record);

/* Prints `whole` as JSON, or else its array `key` as a table, and releases it. */
void report_table(const session *run, json_t *whole, const char *key, const char *if_empty);

json_t *report_event(uint64_t tick, cld_contact contact);
void report_tick(const session *run, const cld_tick_result *result);

/* `measure` is the name for a hit's distance. */
void report_hits(const session *run, const cld_hits *hits, const char *measure);

json_t *report_feature(cld_feature feature);
json_t *report_uv(cld_site site);
