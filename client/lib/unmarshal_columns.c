/* Contacts and hits. Their columns are checked and then handed over as they are. */
#include <string.h>

#include "lib/unmarshaller.h"

static bool unmarshal_sites(unmarshaller *self, const wire_sites *in, size_t count,
                            cld_sites *out) {
    if (in == NULL || in->n_features == 0) {
        return true;
    }
    if (!unmarshaller_length(self, "sites.features", in->n_features, count) ||
        !unmarshaller_length(self, "sites.parts", in->n_parts, count) ||
        !unmarshaller_length(self, "sites.elements", in->n_elements, count) ||
        !unmarshaller_length(self, "sites.materials", in->n_materials, count) ||
        !unmarshaller_length(self, "sites.uv", in->n_uv, 2 * count)) {
        return false;
    }
    cld_feature *features = RESULT_ARRAY(self, cld_feature, count);
    if (features == NULL) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t feature = (uint32_t)in->features[i];
        features[i] = feature <= CLD_FEATURE_FACE ? (cld_feature)feature : CLD_FEATURE_UNSPECIFIED;
    }
    *out = (cld_sites){features, in->parts, in->elements, in->materials, in->uv};
    return true;
}

static bool unmarshal_manifolds(unmarshaller *self, const wire_manifolds *in, size_t contact_count,
                                cld_manifolds *out) {
    if (in == NULL) {
        return true;
    }
    const size_t count = in->n_rows;
    *out = (cld_manifolds){count, in->rows, (const cld_dvec3 *)in->points,
                           (const cld_vec3 *)in->normals, in->distances};
    return unmarshaller_length(self, "manifolds.points", in->n_points, 3 * count) &&
           unmarshaller_length(self, "manifolds.normals", in->n_normals, 3 * count) &&
           unmarshaller_length(self, "manifolds.distances", in->n_distances, count) &&
           unmarshaller_rows_below(self, "manifolds.rows", in->rows, count, contact_count);
}

static bool unmarshal_curves(unmarshaller *self, const wire_contacts *in, cld_contacts *out) {
    cld_curve *curves = RESULT_ARRAY(self, cld_curve, in->n_curves);
    if (curves == NULL) {
        return false;
    }
    for (size_t i = 0; i < in->n_curves; i++) {
        const wire_curve *curve = in->curves[i];
        const size_t count = curve->n_points / 3;
        if (!unmarshaller_length(self, "curves.points", curve->n_points, 3 * count) ||
            !unmarshaller_rows_below(self, "curves.row", &curve->row, 1, in->n_a)) {
            return false;
        }
        curves[i] = (cld_curve){curve->row, (const cld_dvec3 *)curve->points, count, curve->closed};
    }
    out->curves = curves;
    out->curve_count = in->n_curves;
    return true;
}

/* ---- Leaving out the rows of events that are newer than this library ---- */

#define DROPPED UINT32_MAX

/* The columns are const for the game, but are ours to rearrange. */
static void move_row(const void *column, size_t row_bytes, size_t from, size_t to) {
    if (column != NULL) {
        char *bytes = (char *)column;
        memmove(bytes + to * row_bytes, bytes + from * row_bytes, row_bytes);
    }
}

#define MOVE_ROW(column, from, to) move_row((column), sizeof *(column), (from), (to))

static void move_site(const cld_sites *sites, size_t from, size_t to) {
    MOVE_ROW(sites->features, from, to);
    MOVE_ROW(sites->parts, from, to);
    MOVE_ROW(sites->elements, from, to);
    MOVE_ROW(sites->materials, from, to);
    move_row(sites->uv, 2 * sizeof(float), from, to);
}

static void move_contact(const cld_contacts *contacts, size_t from, size_t to) {
    MOVE_ROW(contacts->a, from, to);
    MOVE_ROW(contacts->b, from, to);
    MOVE_ROW(contacts->events, from, to);
    MOVE_ROW(contacts->times, from, to);
    MOVE_ROW(contacts->distances, from, to);
    MOVE_ROW(contacts->normals, from, to);
    MOVE_ROW(contacts->points, from, to);
    move_site(&contacts->on_a, from, to);
    move_site(&contacts->on_b, from, to);
}

static void renumber_manifolds(cld_manifolds *manifolds, const uint32_t *new_rows) {
    uint32_t *rows = (uint32_t *)manifolds->rows;
    size_t kept = 0;
    for (size_t i = 0; i < manifolds->count; i++) {
        if (new_rows[rows[i]] != DROPPED) {
            rows[kept] = new_rows[rows[i]];
            MOVE_ROW(manifolds->points, i, kept);
            MOVE_ROW(manifolds->normals, i, kept);
            MOVE_ROW(manifolds->distances, i, kept);
            kept++;
        }
    }
    manifolds->count = kept;
}

static void renumber_curves(cld_contacts *contacts, const uint32_t *new_rows) {
    cld_curve *curves = (cld_curve *)contacts->curves;
    size_t kept = 0;
    for (size_t i = 0; i < contacts->curve_count; i++) {
        curves[i].row = new_rows[curves[i].row];
        if (curves[i].row != DROPPED) {
            curves[kept++] = curves[i];
        }
    }
    contacts->curve_count = kept;
}

static bool is_known(cld_event event) {
    return event >= CLD_EVENT_BEGIN && event <= CLD_EVENT_LOST;
}

static bool drop_unknown_events(unmarshaller *self, cld_contacts *contacts) {
    uint32_t *new_rows = RESULT_ARRAY(self, uint32_t, contacts->count);
    if (new_rows == NULL) {
        return false;
    }
    uint32_t kept = 0;
    for (size_t i = 0; i < contacts->count; i++) {
        new_rows[i] = is_known(contacts->events[i]) ? kept++ : DROPPED;
        if (new_rows[i] != DROPPED) {
            move_contact(contacts, i, new_rows[i]);
        }
    }
    contacts->count = kept;
    renumber_manifolds(&contacts->manifolds, new_rows);
    renumber_curves(contacts, new_rows);
    return true;
}

bool unmarshal_contacts(unmarshaller *self, const wire_contacts *in, cld_contacts *out) {
    if (in == NULL) {
        return true;
    }
    const size_t count = in->n_a;
    if (!unmarshaller_length(self, "contacts.b", in->n_b, count) ||
        !unmarshaller_length(self, "contacts.events", in->n_events, count) ||
        !unmarshaller_length(self, "contacts.times", in->n_times, count) ||
        !unmarshaller_length(self, "contacts.distances", in->n_distances, count) ||
        !unmarshaller_length(self, "contacts.normals", in->n_normals, 3 * count) ||
        !unmarshaller_length(self, "contacts.points", in->n_points, 3 * count)) {
        return false;
    }
    cld_event *events = RESULT_ARRAY(self, cld_event, count);
    if (events == NULL) {
        return false;
    }
    bool all_known = true;
    for (size_t i = 0; i < count; i++) {
        events[i] = (cld_event)in->events[i];
        all_known = all_known && is_known(events[i]);
    }
    *out = (cld_contacts){.count = count,
                          .a = in->a,
                          .b = in->b,
                          .events = events,
                          .times = in->times,
                          .distances = in->distances,
                          .normals = (const cld_vec3 *)in->normals,
                          .points = (const cld_dvec3 *)in->points};
    return unmarshal_sites(self, in->on_a, count, &out->on_a) &&
           unmarshal_sites(self, in->on_b, count, &out->on_b) &&
           unmarshal_manifolds(self, in->manifolds, count, &out->manifolds) &&
           unmarshal_curves(self, in, out) && (all_known || drop_unknown_events(self, out));
}

bool unmarshal_hits(unmarshaller *self, const wire_hits *in, cld_hits *out) {
    if (in == NULL) {
        return true;
    }
    const size_t count = in->n_rows;
    const size_t measured = in->n_distances == 0 ? 0 : count;
    *out = (cld_hits){.count = count,
                      .rows = in->rows,
                      .bodies = in->bodies,
                      .distances = measured == 0 ? NULL : in->distances,
                      .points = measured == 0 ? NULL : (const cld_dvec3 *)in->points,
                      .normals = measured == 0 ? NULL : (const cld_vec3 *)in->normals,
                      .truncated = in->truncated,
                      .truncated_count = in->n_truncated};
    return unmarshaller_length(self, "hits.bodies", in->n_bodies, count) &&
           unmarshaller_length(self, "hits.distances", in->n_distances, measured) &&
           unmarshaller_length(self, "hits.points", in->n_points, 3 * measured) &&
           unmarshaller_length(self, "hits.normals", in->n_normals, 3 * measured) &&
           unmarshal_sites(self, in->sites, count, &out->sites);
}
