#include "cli/report.h"

#include "cli/output.h"
#include "cli/value.h"

void report_record(const session *run, json_t *record) {
    (session_has(run, OPTION_JSON) ? output_json : output_record)(record);
    json_decref(record);
}

void report_table(const session *run, json_t *whole, const char *key, const char *if_empty) {
    const json_t *rows = json_object_get(whole, key);
    if (session_has(run, OPTION_JSON)) {
        output_json(whole);
    } else if (json_array_size(rows) > 0) {
        output_table(rows);
    } else {
        puts(if_empty);
    }
    json_decref(whole);
}

json_t *report_event(uint64_t tick, cld_contact contact) {
    const bool ended = contact.event == CLD_EVENT_END || contact.event == CLD_EVENT_LOST;
    json_t *row = json_object();
    json_object_set_new(row, "tick", value_count(tick));
    json_object_set_new(row, "event", value_text(cld_event_name(contact.event)));
    json_object_set_new(row, "a", value_id(contact.a));
    json_object_set_new(row, "b", value_id(contact.b));
    json_object_set_new(row, "time", value_float(contact.time));
    json_object_set_new(row, "distance", ended ? json_null() : value_float(contact.distance));
    json_object_set_new(row, "point", ended ? json_null() : value_dvec3(contact.point));
    json_object_set_new(row, "normal", ended ? json_null() : value_vec3(contact.normal));
    return row;
}

void report_tick(const session *run, const cld_tick_result *result) {
    json_t *events = json_array();
    for (size_t i = 0; i < result->contacts.count; i++) {
        json_array_append_new(events,
                              report_event(result->number, cld_contact_at(&result->contacts, i)));
    }
    report_table(run, json_pack("{soso}", "tick", value_count(result->number), "events", events),
                 "events", "done; no contact events");
}

json_t *report_feature(cld_feature feature) {
    switch (feature) {
    case CLD_FEATURE_VERTEX:
        return json_string("vertex");
    case CLD_FEATURE_EDGE:
        return json_string("edge");
    case CLD_FEATURE_FACE:
        return json_string("face");
    default:
        return json_null();
    }
}

json_t *report_uv(cld_site site) {
    return json_pack("[oo]", value_float(site.u), value_float(site.v));
}

void report_hits(const session *run, const cld_hits *hits, const char *measure) {
    json_t *rows = json_array();
    for (size_t i = 0; i < hits->count; i++) {
        const cld_hit hit = cld_hit_at(hits, i);
        json_t *row = json_object();
        json_object_set_new(row, "body", value_id(hit.body));
        json_array_append_new(rows, row);
        if (hits->distances == NULL) {
            continue;
        }
        json_object_set_new(row, measure, value_float(hit.distance));
        json_object_set_new(row, "point", value_dvec3(hit.point));
        json_object_set_new(row, "normal", value_vec3(hit.normal));
        json_object_set_new(row, "feature", report_feature(hit.site.feature));
        json_object_set_new(row, "element", value_count(hit.site.element));
        json_object_set_new(row, "material", value_count(hit.site.material));
        json_object_set_new(row, "uv", report_uv(hit.site));
        if (session_has(run, OPTION_JSON)) {
            json_object_set_new(row, "part", value_count(hit.site.part));
        }
    }
    report_table(run, json_pack("{so}", "hits", rows), "hits", "no hit");
    if (hits->truncated_count > 0) {
        complain("warning: there are more hits, but only the nearest %zu are shown", hits->count);
    }
}
