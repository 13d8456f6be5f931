#include "lib/marshaller.h"

/* The generated strings are not const, but packing only reads them. */
static char *marshal_text(const char *text) {
    return (char *)(text == NULL ? "" : text);
}

static wire_settings *marshal_settings(marshaller *self, const cld_settings *settings) {
    wire_settings *out = WIRE_NEW(self, settings);
    if (out == NULL) {
        return NULL;
    }
    if (settings->contact_distance != 0 || settings->zero_contact_distance) {
        out->contact_case = COLLIDE__V1__SETTINGS__CONTACT_CONTACT_DISTANCE;
        out->contact_distance = settings->contact_distance;
    }
    if (settings->penetration_depth != 0 || settings->zero_penetration_depth) {
        out->penetration_case = COLLIDE__V1__SETTINGS__PENETRATION_PENETRATION_DEPTH;
        out->penetration_depth = settings->penetration_depth;
    }
    const cld_vec3 *up = &settings->up;
    if (up->x != 0 || up->y != 0 || up->z != 0) {
        BORROW(out, up, up, 3);
    }
    out->history_ticks = settings->history_ticks;
    out->keep = settings->keep;
    return out;
}

static wire_open *marshal_open(marshaller *self, const cld_open_options *options) {
    wire_open *out = WIRE_NEW(self, open);
    if (out == NULL) {
        return NULL;
    }
    out->world = marshal_text(options->world);
    out->token = marshal_text(options->token);
    out->epoch = options->epoch;
    switch (options->mode) {
    case CLD_OPEN_CREATE:
        out->mode = COLLIDE__V1__OPEN_MODE__OPEN_MODE_CREATE;
        out->settings = marshal_settings(self, &options->settings);
        break;
    case CLD_OPEN_RESUME:
        out->mode = COLLIDE__V1__OPEN_MODE__OPEN_MODE_RESUME;
        out->only_if_unowned = options->only_if_unowned;
        break;
    case CLD_OPEN_JOIN:
        out->mode = COLLIDE__V1__OPEN_MODE__OPEN_MODE_JOIN;
        break;
    default:
        marshaller_unknown_kind(self, "open.mode", (int)options->mode);
    }
    return out;
}

static wire_close *marshal_close(marshaller *self, bool destroy) {
    wire_close *out = WIRE_NEW(self, close);
    if (out != NULL) {
        out->destroy = destroy;
    }
    return out;
}

static wire_get_status *marshal_get_status(marshaller *self, const char *token) {
    wire_get_status *out = WIRE_NEW(self, get_status);
    if (out != NULL) {
        out->token = marshal_text(token);
    }
    return out;
}

static wire_register_shape *marshal_register(marshaller *self,
                                             const cld_registration *registration) {
    wire_register_shape *out = WIRE_NEW(self, register_shape);
    if (out != NULL) {
        out->id = registration->id;
        out->shape = marshal_shape(self, &registration->shape);
    }
    return out;
}

static wire_release_shape *marshal_release(marshaller *self, uint64_t id) {
    wire_release_shape *out = WIRE_NEW(self, release_shape);
    if (out != NULL) {
        out->id = id;
    }
    return out;
}

static wire_character *marshal_character(marshaller *self, const cld_character *character) {
    wire_character *out = character == NULL ? NULL : WIRE_NEW(self, character);
    if (out != NULL) {
        out->step_height = character->step_height;
        out->max_slope = character->max_slope;
        out->snap_distance = character->snap_distance;
        out->skin = character->skin;
    }
    return out;
}

static wire_body *marshal_body(marshaller *self, const cld_body *body) {
    wire_body *out = WIRE_NEW(self, body);
    if (out != NULL) {
        out->id = body->id;
        out->shape = marshal_shape(self, &body->shape);
        out->pose = marshal_pose(self, &body->pose);
        out->motion = (wire_motion)body->motion;
        out->layer = body->layer;
        out->ignore_layers = body->ignore_layers;
        out->group = body->group;
        out->sensor = body->sensor;
        out->character = marshal_character(self, body->character);
    }
    return out;
}

static wire_body **marshal_bodies(marshaller *self, const cld_body *bodies, size_t count) {
    if (!marshaller_check(self, "put", bodies, count)) {
        return NULL;
    }
    wire_body **out = marshaller_pointers(self, count);
    for (size_t i = 0; out != NULL && i < count; i++) {
        out[i] = marshal_body(self, &bodies[i]);
    }
    return out;
}

static wire_transforms *marshal_transforms(marshaller *self, const cld_transforms *in) {
    if (in->count == 0 && in->teleport_count == 0) {
        return NULL;
    }
    wire_transforms *out = WIRE_NEW(self, transforms);
    if (out != NULL) {
        REQUIRE(self, "transforms.ids", out, ids, in->ids, in->count, 1);
        REQUIRE(self, "transforms.positions", out, positions, in->positions, in->count, 3);
        BORROW(out, rotations, in->rotations, 4 * in->count);
        BORROW(out, spins, in->spins, 3 * in->count);
        REQUIRE(self, "transforms.teleports", out, teleports, in->teleports, in->teleport_count, 1);
    }
    return out;
}

static wire_moves *marshal_moves(marshaller *self, const cld_moves *in) {
    wire_moves *out = in->count == 0 ? NULL : WIRE_NEW(self, moves);
    if (out != NULL) {
        REQUIRE(self, "moves.ids", out, ids, in->ids, in->count, 1);
        REQUIRE(self, "moves.displacements", out, displacements, in->displacements, in->count, 3);
    }
    return out;
}

static wire_tick *marshal_tick(marshaller *self, const cld_tick_input *tick) {
    wire_tick *out = WIRE_NEW(self, tick);
    if (out != NULL) {
        out->number = tick->number;
        REQUIRE(self, "remove", out, remove, tick->remove, tick->remove_count, 1);
        out->put = marshal_bodies(self, tick->put, tick->put_count);
        out->n_put = tick->put_count;
        out->transforms = marshal_transforms(self, &tick->transforms);
        out->moves = marshal_moves(self, &tick->moves);
        out->queries = marshal_queries(self, tick->queries, tick->query_count);
        out->n_queries = tick->query_count;
        out->detail = marshal_detail(self, tick->detail);
    }
    return out;
}

static wire_ask *marshal_ask(marshaller *self, const cld_queries *ask) {
    wire_ask *out = WIRE_NEW(self, ask);
    if (out != NULL) {
        out->queries = marshal_queries(self, ask->queries, ask->query_count);
        out->n_queries = ask->query_count;
    }
    return out;
}

static wire_subscribe *marshal_subscribe(marshaller *self, bool scene) {
    wire_subscribe *out = WIRE_NEW(self, subscribe);
    if (out != NULL) {
        out->scene = scene;
    }
    return out;
}

cld_code marshal_request(const cld_request *request, arena *memory, wire_request *out,
                         failure *why) {
    marshaller self = {.memory = memory, .why = why};
    collide__v1__request__init(out);
    switch (request->kind) {
    case CLD_REQUEST_OPEN:
        out->kind_case = WIRE_CASE(REQUEST, OPEN);
        out->open = marshal_open(&self, &request->open);
        break;
    case CLD_REQUEST_CLOSE:
        out->kind_case = WIRE_CASE(REQUEST, CLOSE);
        out->close = marshal_close(&self, request->destroy);
        break;
    case CLD_REQUEST_GET_STATUS:
        out->kind_case = WIRE_CASE(REQUEST, GET_STATUS);
        out->get_status = marshal_get_status(&self, request->token);
        break;
    case CLD_REQUEST_REGISTER_SHAPE:
        out->kind_case = WIRE_CASE(REQUEST, REGISTER_SHAPE);
        out->register_shape = marshal_register(&self, &request->register_shape);
        break;
    case CLD_REQUEST_RELEASE_SHAPE:
        out->kind_case = WIRE_CASE(REQUEST, RELEASE_SHAPE);
        out->release_shape = marshal_release(&self, request->release_shape);
        break;
    case CLD_REQUEST_TICK:
        out->kind_case = WIRE_CASE(REQUEST, TICK);
        out->tick = marshal_tick(&self, &request->tick);
        break;
    case CLD_REQUEST_ASK:
        out->kind_case = WIRE_CASE(REQUEST, ASK);
        out->ask = marshal_ask(&self, &request->ask);
        break;
    case CLD_REQUEST_SUBSCRIBE:
        out->kind_case = WIRE_CASE(REQUEST, SUBSCRIBE);
        out->subscribe = marshal_subscribe(&self, request->scene);
        break;
    default:
        marshaller_unknown_kind(&self, "request.kind", (int)request->kind);
    }
    return self.failed ? why->code : CLD_OK;
}
