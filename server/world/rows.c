#include "world/rows.h"

static row_detail *detail_of_last(row_sink *sink) {
    contact_row *row = &sink->rows.items[sink->rows.count - 1];
    if (row->detail == NULL) {
        row->detail = ARENA_ZEROED(sink->memory, row_detail, 1);
        sink->work->out_of_memory |= row->detail == NULL;
    }
    return row->detail;
}

static site site_in_world(const placement *at, const part *of, uint32_t piece, dvec3 point,
                          dvec3 outward) {
    const dquat back = dquat_inverse(at->rotation);
    return site_of(of, piece, dquat_rotate(back, dvec3_sub(point, at->position)),
                   dquat_rotate(back, outward));
}

static void add_sites(row_sink *sink, const row_subject *about, const contact *touch) {
    row_detail *detail = detail_of_last(sink);
    const proximity *near = &touch->near;
    if (detail != NULL && touch->part_a != NULL) {
        detail->sites[about->reversed] =
            site_in_world(about->at[0], touch->part_a, touch->piece_a, near->point, near->normal);
        detail->sites[!about->reversed] =
            site_in_world(about->at[1], touch->part_b, touch->piece_b, proximity_point_on_b(near),
                          dvec3_negate(near->normal));
    }
}

void rows_add(row_sink *sink, const row_subject *about, contact_event event, double time,
              const contact *touch) {
    if (rows_add_plain(sink, about, event, time, touch == NULL ? &(proximity){0} : &touch->near) &&
        touch != NULL && sink->detail.sites) {
        add_sites(sink, about, touch);
    }
}

static void add_manifold(row_sink *sink, const row_subject *about, const pose *b_in_a, double reach,
                         const contact_cache *cache, row_detail *detail) {
    manifold found;
    shape_manifold(about->shapes[0], about->shapes[1], b_in_a, reach, cache, sink->work, &found);
    detail->manifold = ARENA_ARRAY(sink->memory, proximity, found.count);
    if (detail->manifold == NULL) {
        sink->work->out_of_memory = true;
        return;
    }
    const pose host = placement_pose(about->at[0]);
    for (size_t i = 0; i < found.count; i++) {
        const proximity near = proximity_moved(&found.points[i], &host);
        detail->manifold[detail->manifold_count++] =
            about->reversed ? proximity_flipped(&near) : near;
    }
}

static void add_curves(row_sink *sink, const row_subject *about, const pose *b_in_a,
                       row_detail *detail) {
    shape_curves(about->shapes[0], about->shapes[1], b_in_a, sink->work, sink->memory,
                 &detail->curves);
    const pose host = placement_pose(about->at[0]);
    for (size_t i = 0; i < detail->curves.count; i++) {
        const curve *line = &detail->curves.items[i];
        for (size_t k = 0; k < line->count; k++) {
            line->points[k] = pose_apply(&host, line->points[k]);
        }
    }
}

void rows_describe_last(row_sink *sink, const row_subject *about, double distance, double reach,
                        const contact_cache *cache) {
    if (!(sink->detail.manifolds || sink->detail.curves) || sink->work->out_of_memory) {
        return;
    }
    row_detail *detail = detail_of_last(sink);
    const pose b_in_a = placement_relative(about->at[0], about->at[1]);
    if (detail != NULL && sink->detail.manifolds) {
        add_manifold(sink, about, &b_in_a, reach, cache, detail);
    }
    if (detail != NULL && sink->detail.curves && distance < 0) {
        add_curves(sink, about, &b_in_a, detail);
    }
}
