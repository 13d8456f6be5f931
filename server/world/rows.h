/* Contact rows as workers find them, in any order, and their merging into sorted columns. */
#pragma once
#include "base/macros.h"
#include "base/pool.h"
#include "geometry/rotation.h"
#include "shape/contact.h"
#include "shape/curve.h"
#include "shape/manifold.h"
#include "shape/site.h"
#include "world/request.h"
#include "world/result.h"

/* What only some requests ask for. */
typedef struct {
    site sites[2];
    proximity *manifold; /* In the world, from a to b. */
    size_t manifold_count;
    curve_list curves; /* In the world. */
} row_detail;

typedef struct {
    uint64_t a, b;
    uint32_t pair; /* For whoever made the row. */
    contact_event event;
    float time, distance;
    vec3s normal;
    dvec3 point;
    row_detail *detail; /* Or NULL. */
} contact_row;

typedef struct {
    arena *memory; /* Not the workspace's scratch. */
    workspace *work;
    contact_detail detail;
    LIST(contact_row) rows;
} row_sink;

/* Two things that rows are about, at one moment. Contacts run from the first to the second. */
typedef struct {
    uint64_t ids[2];
    const shape *shapes[2];
    const placement *at[2];
    bool reversed; /* The second is the rows' a. */
    uint32_t pair;
} row_subject;

/* From the frame of `host` to the world's. */
ALWAYS_INLINE void contact_to_world(const contact *touch, const placement *host, contact *moved) {
    const dquat q = host->rotation;
    const bool turned = dvec3_norm2(q.v) > 0;
    moved->near.distance = touch->near.distance;
    moved->near.normal = turned ? dquat_rotate(q, touch->near.normal) : touch->near.normal;
    moved->near.point =
        dvec3_add(turned ? dquat_rotate(q, touch->near.point) : touch->near.point, host->position);
    moved->part_a = touch->part_a;
    moved->part_b = touch->part_b;
    moved->piece_a = touch->piece_a;
    moved->piece_b = touch->piece_b;
}

static inline bool rows_are_plain(const row_sink *sink) {
    return !(sink->detail.sites | sink->detail.manifolds | sink->detail.curves);
}

/* `rows_add` without the sites. False if memory ran out. */
ALWAYS_INLINE bool rows_add_plain(row_sink *sink, const row_subject *about, contact_event event,
                                  double time, const proximity *near) {
    if (!LIST_RESERVE_IN(sink->memory, &sink->rows, 1)) {
        sink->work->out_of_memory = true;
        return false;
    }
    /* Factors and not branches, since the order of two ids cannot be predicted. */
    const double reversed = about->reversed;
    const uint64_t swap = (about->ids[0] ^ about->ids[1]) & -(uint64_t)about->reversed;
    contact_row *row = &sink->rows.items[sink->rows.count++];
    row->a = about->ids[0] ^ swap;
    row->b = about->ids[1] ^ swap;
    row->pair = about->pair;
    row->event = event;
    row->time = (float)time;
    row->distance = (float)near->distance;
    row->normal =
        dvec3_narrow(dvec3_step(dvec3_splat(0), near->normal, 1 - 2 * reversed)); /* No -0. */
    row->point = dvec3_step(near->point, near->normal, near->distance * reversed);
    row->detail = NULL;
    return true;
}

/* `touch` is in the world, or NULL for a row that has only a time. If memory runs out, the
 * workspace says so. */
void rows_add(row_sink *sink, const row_subject *about, contact_event event, double time,
              const contact *touch);

/* Gives the last row the manifold and curves that were asked for, of regions within `reach`.
 * `distance` is the pair's at the end of the tick. */
void rows_describe_last(row_sink *sink, const row_subject *about, double distance, double reach,
                        const contact_cache *cache);

/* Sorts by a, then b. One pair's rows keep the order of the sinks, and their order within each.
 * False if memory ran out. */
bool rows_merge(const row_sink *const *sinks, size_t count, worker *self, arena *out,
                contact_columns *columns);

/* Columns with room for `count` sites; false if memory ran out. */
bool site_columns_create(site_columns *columns, size_t count, arena *out);
void site_columns_set(const site_columns *columns, size_t row, const site *value);
