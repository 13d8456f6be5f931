#include <string.h>

#include "service/encode.h"

_Static_assert(sizeof(Collide__V1__Event) == sizeof(uint32_t) &&
                   sizeof(Collide__V1__Feature) == sizeof(uint32_t),
               "enum columns are sent as they are");

/* Points a repeated field at a column, which is NULL if it was not asked for. */
#define COLUMN(message, field, column, count)                                                      \
    ((message)->field = (column), (message)->n_##field = (message)->field == NULL ? 0 : (count))

static void *allocate(encoder *self, size_t count, size_t item_bytes) {
    void *memory = arena_alloc(self->memory, count, item_bytes);
    self->failed |= memory == NULL;
    return memory;
}

static void *encode_new(encoder *self, const ProtobufCMessageDescriptor *type) {
    void *message = allocate(self, 1, type->sizeof_message);
    if (message != NULL) {
        protobuf_c_message_init(type, message);
    }
    return message;
}

void *encode_copy(encoder *self, const void *source, size_t bytes) {
    void *copy = allocate(self, 1, bytes);
    return copy == NULL ? NULL : memcpy(copy, source, bytes);
}

void *encode_new_list(encoder *self, const ProtobufCMessageDescriptor *type, size_t count) {
    void **list = count == 0 ? NULL : allocate(self, count, sizeof *list);
    for (size_t i = 0; list != NULL && i < count; i++) {
        list[i] = encode_new(self, type);
    }
    return self->failed ? NULL : list;
}

Collide__V1__Error encode_error(const error *err) {
    Collide__V1__Error out = COLLIDE__V1__ERROR__INIT;
    out.code = (Collide__V1__Code)err->code;
    out.message = (char *)err->message;
    return out;
}

static Collide__V1__Error *encode_new_error(encoder *self, const error *err) {
    const Collide__V1__Error out = encode_error(err);
    return encode_copy(self, &out, sizeof out);
}

static Collide__V1__Sites *encode_sites(encoder *self, const site_columns *sites, size_t rows) {
    if (sites->features == NULL) {
        return NULL;
    }
    Collide__V1__Sites out = COLLIDE__V1__SITES__INIT;
    COLUMN(&out, features, (Collide__V1__Feature *)sites->features, rows);
    COLUMN(&out, parts, sites->parts, rows);
    COLUMN(&out, elements, sites->elements, rows);
    COLUMN(&out, materials, sites->materials, rows);
    COLUMN(&out, uv, sites->uv, 2 * rows);
    return encode_copy(self, &out, sizeof out);
}

static Collide__V1__Manifolds *encode_manifolds(encoder *self, const manifold_columns *manifolds) {
    if (manifolds->count == 0) {
        return NULL;
    }
    Collide__V1__Manifolds out = COLLIDE__V1__MANIFOLDS__INIT;
    COLUMN(&out, rows, manifolds->rows, manifolds->count);
    COLUMN(&out, points, manifolds->points, 3 * manifolds->count);
    COLUMN(&out, normals, manifolds->normals, 3 * manifolds->count);
    COLUMN(&out, distances, manifolds->distances, manifolds->count);
    return encode_copy(self, &out, sizeof out);
}

static Collide__V1__Curve **encode_curves(encoder *self, const contact_curve *curves,
                                          size_t count) {
    Collide__V1__Curve **out = encode_new_list(self, &collide__v1__curve__descriptor, count);
    for (size_t i = 0; out != NULL && i < count; i++) {
        out[i]->row = curves[i].row;
        out[i]->closed = curves[i].closed;
        COLUMN(out[i], points, curves[i].points, 3 * curves[i].point_count);
    }
    return out;
}

Collide__V1__Contacts *encode_contacts(encoder *self, const contact_columns *contacts) {
    const size_t rows = contacts->count;
    Collide__V1__Contacts out = COLLIDE__V1__CONTACTS__INIT;
    COLUMN(&out, a, contacts->a, rows);
    COLUMN(&out, b, contacts->b, rows);
    COLUMN(&out, events, (Collide__V1__Event *)contacts->events, rows);
    COLUMN(&out, times, contacts->times, rows);
    COLUMN(&out, distances, contacts->distances, rows);
    COLUMN(&out, normals, contacts->normals, 3 * rows);
    COLUMN(&out, points, contacts->points, 3 * rows);
    out.on_a = encode_sites(self, &contacts->on_a, rows);
    out.on_b = encode_sites(self, &contacts->on_b, rows);
    out.manifolds = encode_manifolds(self, &contacts->manifolds);
    COLUMN(&out, curves, encode_curves(self, contacts->curves, contacts->curve_count),
           contacts->curve_count);
    return encode_copy(self, &out, sizeof out);
}

static Collide__V1__Hits *encode_hits(encoder *self, const hit_columns *hits) {
    Collide__V1__Hits out = COLLIDE__V1__HITS__INIT;
    COLUMN(&out, rows, hits->rows, hits->count);
    COLUMN(&out, bodies, hits->bodies, hits->count);
    COLUMN(&out, distances, hits->distances, hits->count);
    COLUMN(&out, points, hits->points, 3 * hits->count);
    COLUMN(&out, normals, hits->normals, 3 * hits->count);
    COLUMN(&out, truncated, hits->truncated, hits->truncated_count);
    out.sites = encode_sites(self, &hits->sites, hits->count);
    return encode_copy(self, &out, sizeof out);
}

static Collide__V1__MoveResults *encode_moves(encoder *self, const move_results *moves) {
    if (moves->count == 0) {
        return NULL;
    }
    Collide__V1__MoveResults out = COLLIDE__V1__MOVE_RESULTS__INIT;
    COLUMN(&out, positions, moves->positions, 3 * moves->count);
    COLUMN(&out, ground, moves->ground, moves->count);
    COLUMN(&out, ground_normals, moves->ground_normals, 3 * moves->count);
    out.hits = encode_hits(self, &moves->hits);
    return encode_copy(self, &out, sizeof out);
}

static Collide__V1__Rejection **encode_rejections(encoder *self, const rejection_list *list) {
    Collide__V1__Rejection **out =
        encode_new_list(self, &collide__v1__rejection__descriptor, list->count);
    for (size_t i = 0; out != NULL && i < list->count; i++) {
        out[i]->field = (char *)list->items[i].field;
        out[i]->row = list->items[i].row;
        out[i]->error = encode_new_error(self, &list->items[i].error);
    }
    return out;
}

static void encode_answer(encoder *self, const answer *reply, Collide__V1__Answer *out) {
    switch (reply->kind) {
    case ANSWER_ERROR:
        out->kind_case = COLLIDE__V1__ANSWER__KIND_ERROR;
        out->error = encode_new_error(self, &reply->error);
        break;
    case ANSWER_HITS:
        out->kind_case = COLLIDE__V1__ANSWER__KIND_HITS;
        out->hits = encode_hits(self, &reply->hits);
        break;
    case ANSWER_CONTACTS:
        out->kind_case = COLLIDE__V1__ANSWER__KIND_CONTACTS;
        out->contacts = encode_contacts(self, &reply->contacts);
        break;
    }
    COLUMN(out, rejections, encode_rejections(self, &reply->rejections), reply->rejections.count);
    COLUMN(out, separation, reply->has_separation ? (float *)reply->separation : NULL, 3);
}

Collide__V1__Answer **encode_answers(encoder *self, const answer *answers, size_t count) {
    Collide__V1__Answer **out = encode_new_list(self, &collide__v1__answer__descriptor, count);
    for (size_t i = 0; out != NULL && i < count; i++) {
        encode_answer(self, &answers[i], out[i]);
    }
    return out;
}

Collide__V1__TickResult encode_tick_result(encoder *self, const tick_input *input,
                                           const tick_result *result) {
    Collide__V1__TickResult out = COLLIDE__V1__TICK_RESULT__INIT;
    out.number = input->number;
    out.contacts = encode_contacts(self, &result->contacts);
    out.moves = encode_moves(self, &result->moves);
    COLUMN(&out, answers, encode_answers(self, result->answers, input->query_count),
           input->query_count);
    COLUMN(&out, rejections, encode_rejections(self, &result->rejections),
           result->rejections.count);
    if (result->overflow.code != STATUS_OK) {
        out.overflow = encode_new_error(self, &result->overflow);
    }
    return out;
}
