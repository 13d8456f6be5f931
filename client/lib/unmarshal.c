#include "base/macros.h"
#include "lib/unmarshaller.h"

/* protobuf-c needs up to about 110 times a frame's size for one that is all empty messages, but
 * without bound for one that repeats a singular field. */
enum { UNPACK_FACTOR = 256, UNPACK_SLACK_BYTES = 64 << 10 };

typedef struct {
    arena *memory;
    size_t left_bytes;
    bool out_of_memory;
} allowance;

static void *allowance_take(void *context, size_t bytes) {
    allowance *self = context;
    if (bytes > self->left_bytes) {
        return NULL;
    }
    self->left_bytes -= bytes;
    void *memory = arena_alloc(self->memory, bytes, 1);
    self->out_of_memory = self->out_of_memory || memory == NULL;
    return memory;
}

static void allowance_return(void *context, void *memory) {
    (void)context;
    (void)memory;
}

cld_code unmarshal_unpack(const uint8_t *bytes, size_t size, size_t max_bytes, arena *memory,
                          wire_response **out, failure *why) {
    const size_t bound = size > max_bytes / UNPACK_FACTOR ? max_bytes : size * UNPACK_FACTOR;
    allowance room = {memory, size_max(bound, UNPACK_SLACK_BYTES), false};
    ProtobufCAllocator allocator = {allowance_take, allowance_return, &room};
    *out = collide__v1__response__unpack(&allocator, size, bytes);
    if (*out != NULL) {
        return CLD_OK;
    }
    if (room.out_of_memory) {
        return failure_no_memory(why, "a response");
    }
    return failure_set(why, CLD_BAD_RESPONSE,
                       "the server sent a frame of %zu bytes that is not a Collide response", size);
}

cld_error unmarshal_error(const wire_error *in) {
    if (in == NULL) {
        return (cld_error){CLD_OK, ""};
    }
    const int code = (int)in->code;
    const bool known = code >= CLD_INVALID_ARGUMENT && code <= CLD_INTERNAL;
    return (cld_error){known ? (cld_code)code : CLD_INTERNAL, in->message};
}

static const cld_rejection *unmarshal_rejections(unmarshaller *self, wire_rejection *const *in,
                                                 size_t count) {
    cld_rejection *out = RESULT_ARRAY(self, cld_rejection, count);
    for (size_t i = 0; out != NULL && i < count; i++) {
        out[i] = (cld_rejection){in[i]->field, in[i]->row, unmarshal_error(in[i]->error)};
    }
    return out;
}

static bool unmarshal_answer(unmarshaller *self, const wire_answer *in, cld_answer *out) {
    out->error = unmarshal_error(in->kind_case == WIRE_CASE(ANSWER, ERROR) ? in->error : NULL);
    out->separation = unmarshal_vec3(in->separation, in->n_separation);
    out->rejections = unmarshal_rejections(self, in->rejections, in->n_rejections);
    out->rejection_count = in->n_rejections;
    if (out->rejections == NULL ||
        (in->n_separation > 0 && !unmarshaller_length(self, "separation", in->n_separation, 3))) {
        return false;
    }
    switch (in->kind_case) {
    case WIRE_CASE(ANSWER, ERROR):
        return true;
    case WIRE_CASE(ANSWER, HITS):
        return unmarshal_hits(self, in->hits, &out->hits);
    case WIRE_CASE(ANSWER, CONTACTS):
        return unmarshal_contacts(self, in->contacts, &out->contacts);
    default:
        out->error = (cld_error){CLD_UNIMPLEMENTED, "this kind of answer is newer than libcollide"};
        return true;
    }
}

static const cld_answer *unmarshal_answers(unmarshaller *self, wire_answer *const *in,
                                           size_t count) {
    cld_answer *out = RESULT_ARRAY(self, cld_answer, count);
    for (size_t i = 0; out != NULL && i < count; i++) {
        if (!unmarshal_answer(self, in[i], &out[i])) {
            return NULL;
        }
    }
    return out;
}

static bool unmarshal_move_results(unmarshaller *self, const wire_move_results *in,
                                   cld_move_results *out) {
    if (in == NULL) {
        return true;
    }
    const size_t count = in->n_ground;
    *out = (cld_move_results){.count = count,
                              .positions = (const cld_dvec3 *)in->positions,
                              .ground = in->ground,
                              .ground_normals = (const cld_vec3 *)in->ground_normals};
    return unmarshaller_length(self, "moves.positions", in->n_positions, 3 * count) &&
           unmarshaller_length(self, "moves.ground_normals", in->n_ground_normals, 3 * count) &&
           unmarshal_hits(self, in->hits, &out->hits) &&
           unmarshaller_rows_below(self, "moves.hits.rows", out->hits.rows, out->hits.count, count);
}

bool unmarshal_tick_result(unmarshaller *self, const wire_tick_result *in, cld_tick_result *out) {
    *out = (cld_tick_result){.number = in->number,
                             .answers = unmarshal_answers(self, in->answers, in->n_answers),
                             .answer_count = in->n_answers,
                             .rejections =
                                 unmarshal_rejections(self, in->rejections, in->n_rejections),
                             .rejection_count = in->n_rejections,
                             .overflow = unmarshal_error(in->overflow),
                             .compute_microseconds = in->compute_microseconds};
    return out->answers != NULL && out->rejections != NULL &&
           unmarshal_contacts(self, in->contacts, &out->contacts) &&
           unmarshal_move_results(self, in->moves, &out->moves);
}

static cld_settings unmarshal_settings(const wire_settings *in) {
    if (in == NULL) {
        return (cld_settings){0};
    }
    cld_settings out = {.history_ticks = in->history_ticks,
                        .up = unmarshal_vec3(in->up, in->n_up),
                        .keep = in->keep};
    if (in->contact_case == COLLIDE__V1__SETTINGS__CONTACT_CONTACT_DISTANCE) {
        out.contact_distance = in->contact_distance;
        out.zero_contact_distance = in->contact_distance == 0;
    }
    if (in->penetration_case == COLLIDE__V1__SETTINGS__PENETRATION_PENETRATION_DEPTH) {
        out.penetration_depth = in->penetration_depth;
        out.zero_penetration_depth = in->penetration_depth == 0;
    }
    return out;
}

static bool unmarshal_opened(unmarshaller *self, const wire_opened *in, cld_opened *out) {
    cld_limit *limits = RESULT_ARRAY(self, cld_limit, in->n_limits);
    for (size_t i = 0; limits != NULL && i < in->n_limits; i++) {
        limits[i] = (cld_limit){in->limits[i]->key, in->limits[i]->value};
    }
    *out = (cld_opened){.epoch = in->epoch,
                        .tick = in->tick,
                        .settings = unmarshal_settings(in->settings),
                        .limits = limits,
                        .limit_count = in->n_limits,
                        .server_version = in->server_version};
    return limits != NULL;
}

static bool unmarshal_status(unmarshaller *self, const wire_status *in, cld_status *out) {
    cld_world_status *worlds = RESULT_ARRAY(self, cld_world_status, in->n_worlds);
    for (size_t i = 0; worlds != NULL && i < in->n_worlds; i++) {
        const wire_world_status *world = in->worlds[i];
        worlds[i] = (cld_world_status){.name = world->name,
                                       .tick = world->tick,
                                       .shapes = world->shapes,
                                       .bodies = world->bodies,
                                       .contacts = world->contacts,
                                       .memory_bytes = world->memory_bytes,
                                       .owned = world->owned,
                                       .epoch = world->epoch,
                                       .pairs = world->pairs,
                                       .clients = world->clients,
                                       .ticks_applied = world->ticks_applied,
                                       .busy_microseconds = world->busy_microseconds};
    }
    *out = (cld_status){in->server_version, worlds, in->n_worlds};
    return worlds != NULL;
}

static bool unmarshal_shape_info(unmarshaller *self, const wire_shape_info *in,
                                 cld_shape_info *out) {
    *out = (cld_shape_info){.bounds_min = unmarshal_vec3(in->bounds_min, in->n_bounds_min),
                            .bounds_max = unmarshal_vec3(in->bounds_max, in->n_bounds_max),
                            .triangles = in->triangles,
                            .memory_bytes = in->memory_bytes,
                            .warnings = (const char *const *)in->warnings,
                            .warning_count = in->n_warnings};
    return unmarshaller_length(self, "bounds_min", in->n_bounds_min, 3) &&
           unmarshaller_length(self, "bounds_max", in->n_bounds_max, 3);
}

static bool unmarshal_kind(unmarshaller *self, const wire_response *in, cld_message *out) {
    switch (in->kind_case) {
    case WIRE_CASE(RESPONSE, ERROR):
        out->kind = in->id == 0 ? CLD_MESSAGE_NOTICE : CLD_MESSAGE_ERROR;
        out->error = unmarshal_error(in->error);
        return true;
    case WIRE_CASE(RESPONSE, NOTICE):
        out->kind = CLD_MESSAGE_NOTICE;
        out->error = unmarshal_error(in->notice);
        return true;
    case WIRE_CASE(RESPONSE, DONE):
        out->kind = CLD_MESSAGE_DONE;
        return true;
    case WIRE_CASE(RESPONSE, OPENED):
        out->kind = CLD_MESSAGE_OPENED;
        return unmarshal_opened(self, in->opened, &out->opened);
    case WIRE_CASE(RESPONSE, STATUS):
        out->kind = CLD_MESSAGE_STATUS;
        return unmarshal_status(self, in->status, &out->status);
    case WIRE_CASE(RESPONSE, SHAPE_INFO):
        out->kind = CLD_MESSAGE_SHAPE_INFO;
        return unmarshal_shape_info(self, in->shape_info, &out->shape_info);
    case WIRE_CASE(RESPONSE, TICK_RESULT):
        out->kind = CLD_MESSAGE_TICK_RESULT;
        return unmarshal_tick_result(self, in->tick_result, &out->tick_result);
    case WIRE_CASE(RESPONSE, ANSWERS):
        out->kind = CLD_MESSAGE_ANSWERS;
        out->answers =
            (cld_answers){in->answers->tick,
                          unmarshal_answers(self, in->answers->answers, in->answers->n_answers),
                          in->answers->n_answers};
        return out->answers.answers != NULL;
    case WIRE_CASE(RESPONSE, UPDATE):
        out->kind = CLD_MESSAGE_UPDATE;
        return unmarshal_update(self, in->update, &out->update);
    default:
        return true;
    }
}

cld_code unmarshal_response(const wire_response *response, arena *memory, cld_message **out,
                            failure *why) {
    unmarshaller self = {memory, why};
    *out = RESULT_ARRAY(&self, cld_message, 1);
    if (*out == NULL) {
        return CLD_NO_MEMORY;
    }
    (*out)->request = response->id;
    (*out)->error = unmarshal_error(NULL);
    return unmarshal_kind(&self, response, *out) ? CLD_OK : why->code;
}
