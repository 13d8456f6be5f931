#include "lib/marshaller.h"
#include "lib/query.h"

wire_detail *marshal_detail(marshaller *self, cld_detail detail) {
    if (!detail.stay && !detail.sites && !detail.manifolds && !detail.curves) {
        return NULL;
    }
    wire_detail *out = WIRE_NEW(self, detail);
    if (out != NULL) {
        out->stay = detail.stay;
        out->sites = detail.sites;
        out->manifolds = detail.manifolds;
        out->curves = detail.curves;
    }
    return out;
}

static wire_poses *marshal_poses(marshaller *self, const char *field, cld_poses poses,
                                 size_t count) {
    wire_poses *out = WIRE_NEW(self, poses);
    if (out != NULL) {
        REQUIRE(self, field, out, positions, poses.positions, count, 3);
        BORROW(out, rotations, poses.rotations, 4 * count);
    }
    return out;
}

static wire_rays *marshal_rays(marshaller *self, const cld_rays *rays) {
    wire_rays *out = WIRE_NEW(self, rays);
    if (out != NULL) {
        REQUIRE(self, "rays.origins", out, origins, rays->origins, rays->count, 3);
        REQUIRE(self, "rays.directions", out, directions, rays->directions, rays->count, 3);
        BORROW(out, lengths, rays->lengths, rays->count);
    }
    return out;
}

static wire_sweeps *marshal_sweeps(marshaller *self, const cld_sweeps *sweeps) {
    wire_sweeps *out = WIRE_NEW(self, sweeps);
    if (out != NULL) {
        out->shape = marshal_shape(self, &sweeps->shape);
        out->starts = marshal_poses(self, "sweeps.starts.positions", sweeps->starts, sweeps->count);
        out->ends = marshal_poses(self, "sweeps.ends.positions", sweeps->ends, sweeps->count);
    }
    return out;
}

static wire_overlaps *marshal_overlaps(marshaller *self, const cld_overlaps *overlaps) {
    wire_overlaps *out = WIRE_NEW(self, overlaps);
    if (out != NULL) {
        out->shape = marshal_shape(self, &overlaps->shape);
        out->poses =
            marshal_poses(self, "overlaps.poses.positions", overlaps->poses, overlaps->count);
        out->max_distance = overlaps->max_distance;
    }
    return out;
}

static wire_operand *marshal_operand(marshaller *self, const cld_operand *operand) {
    wire_operand *out = WIRE_NEW(self, operand);
    if (out != NULL) {
        out->body = operand->body;
        if (operand->body == 0) {
            out->shape = marshal_shape(self, &operand->shape);
            out->pose = marshal_pose(self, &operand->pose);
        }
    }
    return out;
}

static wire_pair *marshal_pair(marshaller *self, const cld_pair *pair) {
    wire_pair *out = WIRE_NEW(self, pair);
    if (out != NULL) {
        out->a = marshal_operand(self, &pair->a);
        out->b = marshal_operand(self, &pair->b);
        out->detail = marshal_detail(self, pair->detail);
        out->separation = pair->separation;
    }
    return out;
}

static wire_touching *marshal_touching(marshaller *self, const cld_touching *touching) {
    wire_touching *out = WIRE_NEW(self, touching);
    if (out != NULL) {
        REQUIRE(self, "touching.bodies", out, bodies, touching->bodies, touching->body_count, 1);
        out->detail = marshal_detail(self, touching->detail);
    }
    return out;
}

static wire_filter *marshal_filter(marshaller *self, const cld_filter *filter, size_t rows) {
    if (filter->ignore_layers == 0 && filter->ignore_body_count == 0 &&
        filter->ignore_groups == NULL && !filter->sensors) {
        return NULL;
    }
    wire_filter *out = WIRE_NEW(self, filter);
    if (out != NULL) {
        out->ignore_layers = filter->ignore_layers;
        REQUIRE(self, "filter.ignore_bodies", out, ignore_bodies, filter->ignore_bodies,
                filter->ignore_body_count, 1);
        BORROW(out, ignore_groups, filter->ignore_groups, rows);
        out->sensors = filter->sensors;
    }
    return out;
}

static wire_rewind *marshal_rewind(marshaller *self, cld_rewind rewind) {
    if (rewind.from_tick == 0 && rewind.to_tick == 0 && rewind.blend == 0) {
        return NULL;
    }
    wire_rewind *out = WIRE_NEW(self, rewind);
    if (out != NULL) {
        out->from_tick = rewind.from_tick;
        out->to_tick = rewind.to_tick;
        out->blend = rewind.blend;
    }
    return out;
}

static wire_query *marshal_query(marshaller *self, const cld_query *query) {
    wire_query *out = WIRE_NEW(self, query);
    if (out == NULL) {
        return NULL;
    }
    switch (query->kind) {
    case CLD_QUERY_RAYS:
        out->kind_case = WIRE_CASE(QUERY, RAYS);
        out->rays = marshal_rays(self, &query->rays);
        break;
    case CLD_QUERY_SWEEPS:
        out->kind_case = WIRE_CASE(QUERY, SWEEPS);
        out->sweeps = marshal_sweeps(self, &query->sweeps);
        break;
    case CLD_QUERY_OVERLAPS:
        out->kind_case = WIRE_CASE(QUERY, OVERLAPS);
        out->overlaps = marshal_overlaps(self, &query->overlaps);
        break;
    case CLD_QUERY_PAIR:
        out->kind_case = WIRE_CASE(QUERY, PAIR);
        out->pair = marshal_pair(self, &query->pair);
        break;
    case CLD_QUERY_TOUCHING:
        out->kind_case = WIRE_CASE(QUERY, TOUCHING);
        out->touching = marshal_touching(self, &query->touching);
        break;
    default:
        marshaller_unknown_kind(self, "query.kind", query->kind);
    }
    out->filter = marshal_filter(self, &query->filter, query_rows(query));
    out->rewind = marshal_rewind(self, query->rewind);
    out->pick = (wire_pick)query->pick;
    out->max_hits = query->max_hits;
    return out;
}

wire_query **marshal_queries(marshaller *self, const cld_query *queries, size_t count) {
    if (!marshaller_check(self, "queries", queries, count)) {
        return NULL;
    }
    wire_query **out = marshaller_pointers(self, count);
    for (size_t i = 0; out != NULL && i < count; i++) {
        out[i] = marshal_query(self, &queries[i]);
    }
    return out;
}
