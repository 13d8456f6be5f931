#include "base/macros.h"
#include "service/decode_field.h"

status decode_keep_fault(decoder *self, const error **fault, error *err) {
    error *kept = ARENA_ARRAY(self->memory, error, 1);
    if (kept == NULL) {
        return error_no_memory(err, "the request's rejections");
    }
    *kept = *err;
    *fault = kept;
    return STATUS_OK;
}

/* Turns the error in `err` into the fault of one row, unless the whole tick has to stop. */
static status blame_row(decoder *self, const error **fault, error *err) {
    return self->must_wait || self->saw_ragged ? err->code : decode_keep_fault(self, fault, err);
}

static status decode_body(decoder *self, const Collide__V1__Body *in, body_spec *out, error *err) {
    *out = (body_spec){
        .id = in->id,
        .motion = (body_motion)in->motion,
        .layer = in->layer,
        .ignore_layers = in->ignore_layers,
        .group = in->group,
        .sensor = in->sensor,
        .is_character = in->character != NULL,
    };
    if (out->is_character) {
        out->character = (character_spec){in->character->step_height, in->character->max_slope,
                                          in->character->snap_distance, in->character->skin};
    }
    if (decode_pose(in->pose, &out->pose, err) != STATUS_OK) {
        return err->code;
    }
    return decode_shape(self, "shape", in->shape, &out->shape, err);
}

static status decode_put(decoder *self, const Collide__V1__Tick *in, tick_input *input,
                         error *err) {
    body_spec *bodies = ARENA_ARRAY(self->memory, body_spec, in->n_put);
    if (bodies == NULL) {
        return error_no_memory(err, "the tick's bodies");
    }
    for (size_t i = 0; i < in->n_put; i++) {
        if (decode_body(self, in->put[i], &bodies[i], err) != STATUS_OK &&
            blame_row(self, &bodies[i].fault, err) != STATUS_OK) {
            return err->code;
        }
    }
    input->put = bodies;
    input->put_count = in->n_put;
    return STATUS_OK;
}

static status decode_transforms(decoder *self, const Collide__V1__Transforms *in,
                                transform_columns *out, error *err) {
    if (in == NULL) {
        return STATUS_OK;
    }
    *out = (transform_columns){
        .ids = in->ids,
        .positions = in->positions,
        .rotations = in->rotations,
        .spins = in->spins,
        .teleport_count = in->n_teleports,
        .teleports = in->teleports,
    };
    const column_layout columns[] = {
        {"transforms.ids", in->n_ids, 1, false},
        {"transforms.positions", in->n_positions, 3, false},
        {"transforms.rotations", in->n_rotations, 4, true},
        {"transforms.spins", in->n_spins, 3, true},
    };
    return decode_batch(self, columns, ARRAY_COUNT(columns), &out->count, err);
}

static status decode_moves(decoder *self, const Collide__V1__Moves *in, move_columns *out,
                           error *err) {
    if (in == NULL) {
        return STATUS_OK;
    }
    *out = (move_columns){.ids = in->ids, .displacements = in->displacements};
    const column_layout columns[] = {
        {"moves.ids", in->n_ids, 1, false},
        {"moves.displacements", in->n_displacements, 3, false},
    };
    return decode_batch(self, columns, ARRAY_COUNT(columns), &out->count, err);
}

static status decode_queries(decoder *self, const Collide__V1__Tick *in, tick_input *input,
                             error *err) {
    query *queries = ARENA_ARRAY(self->memory, query, in->n_queries);
    if (queries == NULL) {
        return error_no_memory(err, "the tick's queries");
    }
    for (size_t i = 0; i < in->n_queries; i++) {
        if (decode_query(self, in->queries[i], &queries[i], err) != STATUS_OK &&
            blame_row(self, &queries[i].fault, err) != STATUS_OK) {
            error_prefix(err, "queries[%zu]%s", i, self->saw_ragged ? "." : ": ");
            return err->code;
        }
    }
    input->queries = queries;
    input->query_count = in->n_queries;
    return STATUS_OK;
}

status decode_tick(decoder *self, const Collide__V1__Tick *in, tick_input *input, error *err) {
    *input = (tick_input){
        .remove = in->remove, .remove_count = in->n_remove, .detail = decode_detail(in->detail)};
    if (decode_transforms(self, in->transforms, &input->transforms, err) != STATUS_OK ||
        decode_moves(self, in->moves, &input->moves, err) != STATUS_OK ||
        decode_put(self, in, input, err) != STATUS_OK) {
        return err->code;
    }
    return decode_queries(self, in, input, err);
}
