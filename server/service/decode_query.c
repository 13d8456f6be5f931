#include <inttypes.h>

#include "base/macros.h"
#include "service/decode_field.h"

static const Collide__V1__Poses no_poses = COLLIDE__V1__POSES__INIT;

/* Each query's rows have one more column, which the protocol keeps in the filter. */
static column_layout groups_column(const Collide__V1__Query *in) {
    const size_t count = in->filter == NULL ? 0 : in->filter->n_ignore_groups;
    return (column_layout){"filter.ignore_groups", count, 1, true};
}

static status decode_cast_shape(decoder *self, const char *field, const Collide__V1__Shape *in,
                                const shape **cast, error *err) {
    shape *found = NULL;
    const status outcome = decode_shape(self, field, in, &found, err);
    *cast = found;
    return outcome;
}

static status decode_rays(decoder *self, const Collide__V1__Query *in, ray_query *out, error *err) {
    const Collide__V1__Rays *rays = in->rays;
    *out = (ray_query){
        .origins = rays->origins, .directions = rays->directions, .lengths = rays->lengths};
    const column_layout columns[] = {
        {"rays.origins", rays->n_origins, 3, false},
        {"rays.directions", rays->n_directions, 3, false},
        {"rays.lengths", rays->n_lengths, 1, true},
        groups_column(in),
    };
    return decode_batch(self, columns, ARRAY_COUNT(columns), &out->count, err);
}

static status decode_sweeps(decoder *self, const Collide__V1__Query *in, sweep_query *out,
                            error *err) {
    const Collide__V1__Poses *starts = in->sweeps->starts == NULL ? &no_poses : in->sweeps->starts;
    const Collide__V1__Poses *ends = in->sweeps->ends == NULL ? &no_poses : in->sweeps->ends;
    *out = (sweep_query){.starts = {starts->positions, starts->rotations},
                         .ends = {ends->positions, ends->rotations}};
    const column_layout columns[] = {
        {"sweeps.starts.positions", starts->n_positions, 3, false},
        {"sweeps.starts.rotations", starts->n_rotations, 4, true},
        {"sweeps.ends.positions", ends->n_positions, 3, false},
        {"sweeps.ends.rotations", ends->n_rotations, 4, true},
        groups_column(in),
    };
    if (decode_batch(self, columns, ARRAY_COUNT(columns), &out->count, err) != STATUS_OK) {
        return err->code;
    }
    return decode_cast_shape(self, "sweeps.shape", in->sweeps->shape, &out->shape, err);
}

static status decode_overlaps(decoder *self, const Collide__V1__Query *in, overlap_query *out,
                              error *err) {
    const Collide__V1__Overlaps *overlaps = in->overlaps;
    const Collide__V1__Poses *poses = overlaps->poses == NULL ? &no_poses : overlaps->poses;
    *out = (overlap_query){.poses = {poses->positions, poses->rotations},
                           .max_distance = overlaps->max_distance};
    const column_layout columns[] = {
        {"overlaps.poses.positions", poses->n_positions, 3, false},
        {"overlaps.poses.rotations", poses->n_rotations, 4, true},
        groups_column(in),
    };
    if (decode_batch(self, columns, ARRAY_COUNT(columns), &out->count, err) != STATUS_OK) {
        return err->code;
    }
    return decode_cast_shape(self, "overlaps.shape", overlaps->shape, &out->shape, err);
}

static status decode_operand(decoder *self, const char *field, const Collide__V1__Operand *in,
                             pair_operand *out, error *err) {
    if (in == NULL || (in->body == 0 && in->shape == NULL)) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "%s is empty, but needs a body or a shape",
                         field);
    }
    *out = (pair_operand){.body = in->body};
    if (in->body == 0 &&
        (decode_pose(in->pose, &out->pose, err) != STATUS_OK ||
         decode_cast_shape(self, "shape", in->shape, &out->shape, err) != STATUS_OK)) {
        error_prefix(err, "%s.", field);
        return err->code;
    }
    return STATUS_OK;
}

static status decode_pair(decoder *self, const Collide__V1__Pair *in, pair_query *out, error *err) {
    *out = (pair_query){.detail = decode_detail(in->detail), .separation = in->separation};
    if (decode_operand(self, "pair.a", in->a, &out->a, err) != STATUS_OK) {
        return err->code;
    }
    return decode_operand(self, "pair.b", in->b, &out->b, err);
}

static void decode_options(const Collide__V1__Query *in, query *question) {
    *question = (query){.pick = (query_pick)in->pick, .max_hits = in->max_hits};
    if (in->filter != NULL) {
        question->filter = (query_filter){
            .ignore_layers = in->filter->ignore_layers,
            .ignore_bodies = in->filter->ignore_bodies,
            .ignore_body_count = in->filter->n_ignore_bodies,
            .ignore_groups = in->filter->ignore_groups,
            .sensors = in->filter->sensors,
        };
    }
    if (in->rewind != NULL) {
        question->rewind =
            (query_rewind){true, in->rewind->from_tick, in->rewind->to_tick, in->rewind->blend};
    }
}

static status refuse_groups(const Collide__V1__Query *in, error *err) {
    const column_layout groups = groups_column(in);
    if (groups.count > 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "%s has %zu numbers, but is only for rays, sweeps and overlaps",
                         groups.name, groups.count);
    }
    return STATUS_OK;
}

static status decode_kind(decoder *self, const Collide__V1__Query *in, query *question,
                          error *err) {
    switch (in->kind_case) {
    case COLLIDE__V1__QUERY__KIND_RAYS:
        question->kind = QUERY_RAYS;
        return decode_rays(self, in, &question->rays, err);
    case COLLIDE__V1__QUERY__KIND_SWEEPS:
        question->kind = QUERY_SWEEPS;
        return decode_sweeps(self, in, &question->sweeps, err);
    case COLLIDE__V1__QUERY__KIND_OVERLAPS:
        question->kind = QUERY_OVERLAPS;
        return decode_overlaps(self, in, &question->overlaps, err);
    case COLLIDE__V1__QUERY__KIND_PAIR:
        question->kind = QUERY_PAIR;
        if (refuse_groups(in, err) != STATUS_OK) {
            return err->code;
        }
        return decode_pair(self, in->pair, &question->pair, err);
    case COLLIDE__V1__QUERY__KIND_TOUCHING:
        question->kind = QUERY_TOUCHING;
        question->touching = (touching_query){in->touching->bodies, in->touching->n_bodies,
                                              decode_detail(in->touching->detail)};
        return refuse_groups(in, err);
    default:
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "kind is not set, but must be rays, sweeps, overlaps, pair or touching");
    }
}

/* In rays, roughly by what each kind costs. */
static uint64_t work_of(const query *question) {
    enum { SHAPE_WORK = 10, PAIR_WORK = 100 };
    switch (question->kind) {
    case QUERY_RAYS:
        return question->rays.count;
    case QUERY_SWEEPS:
        return SHAPE_WORK * question->sweeps.count;
    case QUERY_OVERLAPS:
        return SHAPE_WORK * question->overlaps.count;
    default:
        return PAIR_WORK;
    }
}

status decode_query(decoder *self, const Collide__V1__Query *in, query *question, error *err) {
    decode_options(in, question);
    if (decode_kind(self, in, question, err) != STATUS_OK) {
        return err->code;
    }
    const uint64_t work = self->query_work + work_of(question);
    if (self->max_query_work != 0 && work > self->max_query_work) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "with this query the request's work is that of %" PRIu64
                         " rays, but query_work allows %" PRIu64,
                         work, self->max_query_work);
    }
    self->query_work = work;
    return STATUS_OK;
}
