#include "lib/query.h"
#include "lib/unmarshaller.h"

/* An optional column is either absent or whole. */
static bool fits(size_t length, size_t whole) {
    return length == 0 || length == whole;
}

#define OPTIONAL(message, field) ((message)->n_##field == 0 ? NULL : (const void *)(message)->field)

static cld_detail unmarshal_detail(const wire_detail *in) {
    return in == NULL ? (cld_detail){0}
                      : (cld_detail){in->stay, in->sites, in->manifolds, in->curves};
}

static size_t pose_count(const wire_poses *in) {
    return in == NULL ? 0 : in->n_positions / 3;
}

static bool poses_fit(const wire_poses *in, size_t count) {
    return in == NULL ? count == 0
                      : in->n_positions == 3 * count && fits(in->n_rotations, 4 * count);
}

static cld_poses unmarshal_poses(const wire_poses *in) {
    return in == NULL ? (cld_poses){0}
                      : (cld_poses){OPTIONAL(in, positions), OPTIONAL(in, rotations)};
}

static void unmarshal_rays(const wire_rays *in, cld_query *out) {
    const size_t count = in->n_origins / 3;
    if (in->n_origins == 3 * count && in->n_directions == 3 * count && fits(in->n_lengths, count)) {
        out->kind = CLD_QUERY_RAYS;
        out->rays = (cld_rays){count, OPTIONAL(in, origins), OPTIONAL(in, directions),
                               OPTIONAL(in, lengths)};
    }
}

static bool unmarshal_sweeps(unmarshaller *self, const wire_sweeps *in, cld_query *out) {
    const size_t count = pose_count(in->starts);
    if (!poses_fit(in->starts, count) || !poses_fit(in->ends, count)) {
        return true;
    }
    out->kind = CLD_QUERY_SWEEPS;
    out->sweeps = (cld_sweeps){
        .count = count, .starts = unmarshal_poses(in->starts), .ends = unmarshal_poses(in->ends)};
    return unmarshal_shape(self, in->shape, &out->sweeps.shape);
}

static bool unmarshal_overlaps(unmarshaller *self, const wire_overlaps *in, cld_query *out) {
    const size_t count = pose_count(in->poses);
    if (!poses_fit(in->poses, count)) {
        return true;
    }
    out->kind = CLD_QUERY_OVERLAPS;
    out->overlaps = (cld_overlaps){
        .count = count, .poses = unmarshal_poses(in->poses), .max_distance = in->max_distance};
    return unmarshal_shape(self, in->shape, &out->overlaps.shape);
}

static bool unmarshal_operand(unmarshaller *self, const wire_operand *in, cld_operand *out) {
    if (in == NULL) {
        return true;
    }
    out->body = in->body;
    out->pose = unmarshal_pose(in->pose);
    return in->body != 0 || unmarshal_shape(self, in->shape, &out->shape);
}

static bool unmarshal_pair(unmarshaller *self, const wire_pair *in, cld_query *out) {
    out->kind = CLD_QUERY_PAIR;
    out->pair.detail = unmarshal_detail(in->detail);
    out->pair.separation = in->separation;
    return unmarshal_operand(self, in->a, &out->pair.a) &&
           unmarshal_operand(self, in->b, &out->pair.b);
}

static bool unmarshal_query_kind(unmarshaller *self, const wire_query *in, cld_query *out) {
    out->kind = CLD_QUERY_UNKNOWN;
    switch (in->kind_case) {
    case WIRE_CASE(QUERY, RAYS):
        unmarshal_rays(in->rays, out);
        return true;
    case WIRE_CASE(QUERY, SWEEPS):
        return unmarshal_sweeps(self, in->sweeps, out);
    case WIRE_CASE(QUERY, OVERLAPS):
        return unmarshal_overlaps(self, in->overlaps, out);
    case WIRE_CASE(QUERY, PAIR):
        return unmarshal_pair(self, in->pair, out);
    case WIRE_CASE(QUERY, TOUCHING):
        out->kind = CLD_QUERY_TOUCHING;
        out->touching = (cld_touching){in->touching->bodies, in->touching->n_bodies,
                                       unmarshal_detail(in->touching->detail)};
        return true;
    default:
        return true;
    }
}

static bool unmarshal_query(unmarshaller *self, const wire_query *in, cld_query *out) {
    if (!unmarshal_query_kind(self, in, out)) {
        return false;
    }
    const wire_filter *filter = in->filter;
    if (filter != NULL && !fits(filter->n_ignore_groups, query_rows(out))) {
        out->kind = CLD_QUERY_UNKNOWN;
    } else if (filter != NULL) {
        out->filter =
            (cld_filter){filter->ignore_layers, filter->ignore_bodies, filter->n_ignore_bodies,
                         OPTIONAL(filter, ignore_groups), filter->sensors};
    }
    if (in->rewind != NULL) {
        out->rewind = (cld_rewind){in->rewind->from_tick, in->rewind->to_tick, in->rewind->blend};
    }
    out->pick = (cld_pick)in->pick;
    out->max_hits = in->max_hits;
    return true;
}

static bool unmarshal_body(unmarshaller *self, const wire_body *in, cld_body *out) {
    *out = (cld_body){.id = in->id,
                      .pose = unmarshal_pose(in->pose),
                      .motion = (cld_motion)in->motion,
                      .layer = in->layer,
                      .ignore_layers = in->ignore_layers,
                      .group = in->group,
                      .sensor = in->sensor};
    if (in->character != NULL) {
        cld_character *character = RESULT_ARRAY(self, cld_character, 1);
        if (character == NULL) {
            return false;
        }
        *character = (cld_character){in->character->step_height, in->character->max_slope,
                                     in->character->snap_distance, in->character->skin};
        out->character = character;
    }
    return unmarshal_shape(self, in->shape, &out->shape);
}

/* Columns of unequal length refuse a whole tick, so no update may have them. */
static bool unmarshal_transforms(unmarshaller *self, const wire_transforms *in,
                                 cld_transforms *out) {
    if (in == NULL) {
        return true;
    }
    const size_t count = in->n_ids;
    *out = (cld_transforms){.count = count,
                            .ids = in->ids,
                            .positions = OPTIONAL(in, positions),
                            .rotations = OPTIONAL(in, rotations),
                            .spins = OPTIONAL(in, spins),
                            .teleports = in->teleports,
                            .teleport_count = in->n_teleports};
    return unmarshaller_length(self, "transforms.positions", in->n_positions, 3 * count) &&
           (in->n_rotations == 0 ||
            unmarshaller_length(self, "transforms.rotations", in->n_rotations, 4 * count)) &&
           (in->n_spins == 0 ||
            unmarshaller_length(self, "transforms.spins", in->n_spins, 3 * count));
}

static bool unmarshal_moves(unmarshaller *self, const wire_moves *in, cld_moves *out) {
    if (in == NULL) {
        return true;
    }
    *out = (cld_moves){in->n_ids, in->ids, OPTIONAL(in, displacements)};
    return unmarshaller_length(self, "moves.displacements", in->n_displacements, 3 * in->n_ids);
}

static const cld_tick_input *unmarshal_tick(unmarshaller *self, const wire_tick *in) {
    cld_tick_input *out = RESULT_ARRAY(self, cld_tick_input, 1);
    cld_body *put = RESULT_ARRAY(self, cld_body, in->n_put);
    cld_query *queries = RESULT_ARRAY(self, cld_query, in->n_queries);
    if (out == NULL || put == NULL || queries == NULL) {
        return NULL;
    }
    *out = (cld_tick_input){.number = in->number,
                            .remove = in->remove,
                            .remove_count = in->n_remove,
                            .put = put,
                            .put_count = in->n_put,
                            .queries = queries,
                            .query_count = in->n_queries,
                            .detail = unmarshal_detail(in->detail)};
    bool good = unmarshal_transforms(self, in->transforms, &out->transforms) &&
                unmarshal_moves(self, in->moves, &out->moves);
    for (size_t i = 0; good && i < in->n_put; i++) {
        good = unmarshal_body(self, in->put[i], &put[i]);
    }
    for (size_t i = 0; good && i < in->n_queries; i++) {
        good = unmarshal_query(self, in->queries[i], &queries[i]);
    }
    return good ? out : NULL;
}

bool unmarshal_update(unmarshaller *self, const wire_update *in, cld_update *out) {
    out->release_shape = in->release_shape == NULL ? 0 : in->release_shape->id;
    out->catching_up = in->catching_up;
    if (in->register_shape != NULL) {
        cld_registration *registered = RESULT_ARRAY(self, cld_registration, 1);
        if (registered == NULL ||
            !unmarshal_shape(self, in->register_shape->shape, &registered->shape)) {
            return false;
        }
        registered->id = in->register_shape->id;
        out->register_shape = registered;
    }
    if (in->result != NULL) {
        cld_tick_result *result = RESULT_ARRAY(self, cld_tick_result, 1);
        if (result == NULL || !unmarshal_tick_result(self, in->result, result)) {
            return false;
        }
        out->result = result;
    }
    if (in->tick != NULL) {
        out->tick = unmarshal_tick(self, in->tick);
        return out->tick != NULL;
    }
    return true;
}
