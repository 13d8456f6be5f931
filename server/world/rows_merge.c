#include <string.h>

#include "base/macros.h"
#include "base/sort.h"
#include "world/rows.h"

enum { ROWS_PER_CHUNK = 2048, ROWS_AHEAD = 16 };

typedef struct {
    const row_sink *const *sinks;
    const sort_entry
        *order; /* A value is a sink's number in the high half, and a row's in the low. */
    contact_columns *columns;
} merge;

static const contact_row *row_of(const merge *m, const sort_entry *entry) {
    return &m->sinks[entry->value >> 32]->rows.items[(uint32_t)entry->value];
}

bool site_columns_create(site_columns *columns, size_t count, arena *out) {
    uint32_t *numbers = ARENA_ARRAY(out, uint32_t, 4 * count);
    float *uv = ARENA_ARRAY(out, float, 2 * count);
    if (numbers == NULL || uv == NULL) {
        return false;
    }
    *columns =
        (site_columns){numbers, numbers + count, numbers + 2 * count, numbers + 3 * count, uv};
    return true;
}

void site_columns_set(const site_columns *columns, size_t row, const site *value) {
    columns->features[row] = value->feature;
    columns->parts[row] = value->part;
    columns->elements[row] = value->element;
    columns->materials[row] = value->material;
    memcpy(&columns->uv[2 * row], value->uv, sizeof value->uv);
}

static bool create_columns(contact_columns *c, bool sites, arena *out) {
    c->a = ARENA_ARRAY(out, uint64_t, c->count);
    c->b = ARENA_ARRAY(out, uint64_t, c->count);
    c->events = ARENA_ARRAY(out, uint32_t, c->count);
    c->times = ARENA_ARRAY(out, float, c->count);
    c->distances = ARENA_ARRAY(out, float, c->count);
    c->normals = ARENA_ARRAY(out, float, 3 * c->count);
    c->points = ARENA_ARRAY(out, double, 3 * c->count);
    return c->a != NULL && c->b != NULL && c->events != NULL && c->times != NULL &&
           c->distances != NULL && c->normals != NULL && c->points != NULL &&
           (!sites || (site_columns_create(&c->on_a, c->count, out) &&
                       site_columns_create(&c->on_b, c->count, out)));
}

static void write_rows(void *context, worker *self, size_t begin, size_t end) {
    (void)self;
    const merge *m = context;
    const contact_columns c = *m->columns;
    for (size_t i = begin; i < end; i++) {
        prefetch(row_of(m, &m->order[size_min(i + ROWS_AHEAD, end - 1)]), 128);
        const contact_row *row = row_of(m, &m->order[i]);
        c.a[i] = row->a;
        c.b[i] = row->b;
        c.events[i] = row->event;
        c.times[i] = row->time;
        c.distances[i] = row->distance;
        memcpy(&c.normals[3 * i], &row->normal, sizeof row->normal);
        memcpy(&c.points[3 * i], &row->point, sizeof row->point);
        if (c.on_a.features != NULL) {
            static const site nowhere[2] = {0};
            const site *sites = row->detail == NULL ? nowhere : row->detail->sites;
            site_columns_set(&c.on_a, i, &sites[0]);
            site_columns_set(&c.on_b, i, &sites[1]);
        }
    }
}

static bool create_details(const merge *m, arena *out) {
    contact_columns *c = m->columns;
    size_t points = 0;
    size_t curves = 0;
    for (size_t i = 0; i < c->count; i++) {
        const row_detail *detail = row_of(m, &m->order[i])->detail;
        points += detail == NULL ? 0 : detail->manifold_count;
        curves += detail == NULL ? 0 : detail->curves.count;
    }
    c->manifolds = (manifold_columns){
        0, ARENA_ARRAY(out, uint32_t, points), ARENA_ARRAY(out, double, 3 * points),
        ARENA_ARRAY(out, float, 3 * points), ARENA_ARRAY(out, float, points)};
    c->curves = ARENA_ARRAY(out, contact_curve, curves);
    return c->manifolds.rows != NULL && c->manifolds.points != NULL &&
           c->manifolds.normals != NULL && c->manifolds.distances != NULL && c->curves != NULL;
}

static bool write_detail(contact_columns *c, uint32_t row, const row_detail *detail, arena *out) {
    for (size_t k = 0; k < detail->manifold_count; k++) {
        const proximity *near = &detail->manifold[k];
        const size_t at = c->manifolds.count++;
        c->manifolds.rows[at] = row;
        c->manifolds.distances[at] = (float)near->distance;
        memcpy(&c->manifolds.points[3 * at], &near->point, sizeof near->point);
        memcpy(&c->manifolds.normals[3 * at], dvec3_narrow(near->normal).raw, sizeof(vec3s));
    }
    for (size_t k = 0; k < detail->curves.count; k++) {
        const curve *line = &detail->curves.items[k];
        double *points = ARENA_ARRAY(out, double, 3 * line->count);
        if (points == NULL) {
            return false;
        }
        memcpy(points, line->points, line->count * sizeof(dvec3));
        c->curves[c->curve_count++] = (contact_curve){row, line->count, points, line->closed};
    }
    return true;
}

static bool write_details(const merge *m, arena *out) {
    bool fits = create_details(m, out);
    for (uint32_t i = 0; fits && i < m->columns->count; i++) {
        const row_detail *detail = row_of(m, &m->order[i])->detail;
        fits = detail == NULL || write_detail(m->columns, i, detail, out);
    }
    return fits;
}

/* Sorts by b a run of entries that share their a. */
static void sort_run(const merge *m, sort_entry *run, sort_entry *spare, size_t count) {
    for (size_t i = 0; i < count; i++) {
        run[i].key = row_of(m, &run[i])->b;
    }
    if (sort_entries(run, spare, count) == spare) {
        memcpy(run, spare, count * sizeof *run);
    }
}

/* `entries` has room for twice the rows. */
static const sort_entry *sort_rows(const merge *m, size_t sink_count, sort_entry *entries) {
    size_t count = 0;
    for (size_t s = 0; s < sink_count; s++) {
        for (size_t i = 0; i < m->sinks[s]->rows.count; i++) {
            entries[count++] = (sort_entry){m->sinks[s]->rows.items[i].a, (uint64_t)s << 32 | i};
        }
    }
    sort_entry *by_a = sort_entries(entries, entries + count, count);
    sort_entry *spare = by_a == entries ? entries + count : entries;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && by_a[end].key == by_a[first].key) {
            end++;
        }
        if (end - first > 1) {
            sort_run(m, &by_a[first], spare, end - first);
        }
    }
    return by_a;
}

bool rows_merge(const row_sink *const *sinks, size_t count, worker *self, arena *out,
                contact_columns *columns) {
    const contact_detail detail = sinks[0]->detail;
    *columns = (contact_columns){0};
    for (size_t s = 0; s < count; s++) {
        columns->count += sinks[s]->rows.count;
    }
    const arena_mark mark = arena_save(&self->scratch);
    sort_entry *entries = ARENA_ARRAY(&self->scratch, sort_entry, 2 * columns->count);
    bool fits = entries != NULL && create_columns(columns, detail.sites, out);
    if (fits) {
        merge m = {sinks, NULL, columns};
        m.order = sort_rows(&m, count, entries);
        worker_for(self, columns->count, ROWS_PER_CHUNK, write_rows, &m);
        fits = !(detail.manifolds || detail.curves) || write_details(&m, out);
    }
    arena_restore(&self->scratch, mark);
    if (!fits) {
        *columns = (contact_columns){0};
    }
    return fits;
}
