#include "lib/restore.h"

#include <string.h>

#include "base/macros.h"
#include "lib/unmarshal.h"
#include "lib/unpack.h"

/* How far requests may run ahead of their responses. */
enum { WINDOW_REQUESTS = 256, WINDOW_BYTES = 1 << 20 };

/* Around a tick's bodies, and the most that the server makes of each byte of them. */
enum { TICK_ENVELOPE_BYTES = 32, UNPACKED_PER_BYTE = 32 };

/* The game never sees these requests, and its own count up from 1. */
#define OWN_REQUEST_ID UINT64_MAX

#define REQUEST(KIND, member, body)                                                                \
    (&(wire_request){.base = PROTOBUF_C_MESSAGE_INIT(&collide__v1__request__descriptor),           \
                     .id = OWN_REQUEST_ID,                                                         \
                     .kind_case = WIRE_CASE(REQUEST, KIND),                                        \
                     .member = (body)})

typedef struct {
    keeper *kept;
    server_link *link;
    int timeout_ms;
    failure *why;
    size_t awaited, bytes_ahead;
    cld_message *response; /* The latest, in `responses`. */
    arena memory, responses;
    bool tick_was_applied; /* The one that is unanswered. */
} restorer;

static cld_code await_one(restorer *self) {
    link_frame frame;
    wire_response *response = NULL;
    arena_reset(&self->responses, SIZE_MAX);
    cld_code code = link_receive(self->link, self->timeout_ms, &frame, self->why);
    if (code == CLD_OK) {
        code = unmarshal_unpack(frame.bytes, frame.size, SIZE_MAX, &self->responses, &response,
                                self->why);
    }
    if (code == CLD_OK) {
        code = unmarshal_response(response, &self->responses, &self->response, self->why);
    }
    if (code != CLD_OK) {
        return code;
    }
    self->awaited -= self->response->request == OWN_REQUEST_ID;
    const cld_error *error = &self->response->error;
    return error->code == CLD_OK ? CLD_OK
                                 : failure_set(self->why, error->code, "%s", error->message);
}

static cld_code await_all(restorer *self) {
    cld_code code = CLD_OK;
    while (code == CLD_OK && self->awaited > 0) {
        code = await_one(self);
    }
    self->bytes_ahead = 0;
    return code;
}

static cld_code transmit(restorer *self, const wire_request *request, size_t size) {
    uint8_t *room = NULL;
    const cld_code code = link_reserve(self->link, size, &room, self->why);
    if (code == CLD_OK) {
        link_commit(self->link, collide__v1__request__pack(request, room));
    }
    return code;
}

static cld_code post(restorer *self, const wire_request *request) {
    const size_t size = collide__v1__request__get_packed_size(request);
    const bool far_ahead =
        self->awaited == WINDOW_REQUESTS || self->bytes_ahead + size > WINDOW_BYTES;
    const cld_code code = far_ahead ? await_all(self) : CLD_OK;
    self->awaited++;
    self->bytes_ahead += size;
    return code == CLD_OK ? transmit(self, request, size) : code;
}

static cld_code call(restorer *self, const wire_request *request, cld_message_kind expected) {
    cld_code code = await_all(self);
    code = code == CLD_OK ? post(self, request) : code;
    code = code == CLD_OK ? await_all(self) : code;
    if (code == CLD_OK && self->response->kind != expected) {
        return failure_set(self->why, CLD_BAD_RESPONSE,
                           "the server answered with the wrong kind of message");
    }
    return code;
}

/* Takes the world back, unless another owner has had it since. */
static cld_code reclaim(restorer *self, const wire_open *original) {
    if (original->world[0] == '\0') {
        return failure_set(self->why, CLD_NOT_FOUND, "a private world ends with its connection");
    }
    wire_open open = COLLIDE__V1__OPEN__INIT;
    open.world = original->world;
    open.token = original->token;
    open.mode = WIRE_MODE(RESUME);
    open.claim = original->claim;
    open.only_if_claimed = true;
    return call(self, REQUEST(OPEN, open, &open), CLD_MESSAGE_OPENED);
}

static cld_code destroy(restorer *self) {
    wire_close close = COLLIDE__V1__CLOSE__INIT;
    close.destroy = true;
    return call(self, REQUEST(CLOSE, close, &close), CLD_MESSAGE_DONE);
}

static const wire_request *read_entry(restorer *self, const journal_entry *entry) {
    const wire_request *request = UNPACK(request, entry->bytes, entry->size, &self->memory);
    if (request == NULL) {
        failure_no_memory(self->why, "a request");
    }
    return request;
}

/* An unanswered Open may have taken effect, and so may the requests behind it. A world that it
 * created is cleared away for it to create again; one that it resumed cannot be put back. */
static cld_code undo_open(restorer *self, const journal_entry *entry) {
    const wire_request *request = read_entry(self, entry);
    if (request == NULL) {
        return CLD_NO_MEMORY;
    }
    const wire_open *open = request->open;
    if (open->mode == WIRE_MODE(RESUME) && journal_next(&self->kept->unanswered, entry) != NULL) {
        return failure_set(self->why, CLD_FAILED_PRECONDITION,
                           "requests were sent behind an open that was not answered");
    }
    if (open->mode != WIRE_MODE(CREATE)) {
        return CLD_OK;
    }
    const cld_code code = reclaim(self, open);
    if (code == CLD_OK) {
        return destroy(self);
    }
    /* Any refusal will be the game's to hear, when its own request is sent again. */
    return self->awaited == 0 ? CLD_OK : code;
}

/* Whether sending the unanswered requests again gives what they would have given, in a world whose
 * last tick is `tick`. The server can repeat one result, and undo nothing. */
static cld_code check_resumable(restorer *self, uint64_t tick, bool *resumable) {
    const journal *unanswered = &self->kept->unanswered;
    const journal_entry *first_tick = NULL;
    size_t ticks = 0;
    bool asked_first = false;
    *resumable = false;
    for (const journal_entry *at = NULL; (at = journal_next(unanswered, at)) != NULL;) {
        if (at->kind == WIRE_CASE(REQUEST, RELEASE_SHAPE)) {
            return CLD_OK;
        }
        asked_first |= at->kind == WIRE_CASE(REQUEST, ASK) && ticks == 0;
        if (at->kind == WIRE_CASE(REQUEST, TICK) && ticks++ == 0) {
            first_tick = at;
        }
    }
    const uint64_t answered = self->kept->world.tick;
    if (tick != answered && ticks == 1 && !asked_first) {
        const wire_request *request = read_entry(self, first_tick);
        if (request == NULL) {
            return CLD_NO_MEMORY;
        }
        self->tick_was_applied =
            tick == (request->tick->number != 0 ? request->tick->number : answered + 1);
    }
    *resumable = tick == answered || self->tick_was_applied;
    return CLD_OK;
}

static cld_code register_shapes(restorer *self, shelf_shape *const *order, size_t count) {
    cld_code code = CLD_OK;
    for (size_t i = 0; code == CLD_OK && i < count; i++) {
        const arena_mark mark = arena_save(&self->memory);
        wire_register_shape message = COLLIDE__V1__REGISTER_SHAPE__INIT;
        message.id = order[i]->sent_as;
        message.shape = shelf_content(order[i], &self->memory);
        code = message.shape == NULL
                   ? failure_no_memory(self->why, "a shape")
                   : post(self, REQUEST(REGISTER_SHAPE, register_shape, &message));
        arena_restore(&self->memory, mark);
    }
    return code;
}

static size_t limit_named(const cld_opened *opened, const char *name) {
    for (size_t i = 0; i < opened->limit_count; i++) {
        if (strcmp(opened->limits[i].name, name) == 0) {
            return (size_t)opened->limits[i].value;
        }
    }
    return SIZE_MAX;
}

/* What the bodies in one tick should come to, and what they may. */
typedef struct {
    size_t usual_bytes, most_bytes;
} tick_room;

static tick_room room_in_a_tick(const cld_opened *opened) {
    const size_t frame_bytes = limit_named(opened, "frame_bytes");
    const size_t most = frame_bytes - size_min(frame_bytes, TICK_ENVELOPE_BYTES);
    return (tick_room){size_min(most, limit_named(opened, "request_bytes") / UNPACKED_PER_BYTE),
                       most};
}

static size_t put_bytes(wire_body **bodies, size_t count) {
    wire_tick tick = COLLIDE__V1__TICK__INIT;
    tick.put = bodies;
    tick.n_put = count;
    return collide__v1__tick__get_packed_size(&tick);
}

/* How many of the bodies that are left go in the next of at most `ticks` ticks. */
static size_t next_share(const wire_tick *left, uint64_t ticks, tick_room room) {
    if (ticks == 1) {
        return left->n_put;
    }
    const size_t even_bytes = (size_t)(put_bytes(left->put, left->n_put) / ticks);
    size_t count = 0;
    for (size_t bytes = 0; count < left->n_put; count++) {
        const size_t room_bytes = bytes < even_bytes ? room.most_bytes : room.usual_bytes;
        bytes += put_bytes(&left->put[count], 1);
        if (bytes > room_bytes && count > 0) {
            break;
        }
    }
    return count;
}

static cld_code put_share(restorer *self, wire_tick *tick) {
    const cld_code code = call(self, REQUEST(TICK, tick, tick), CLD_MESSAGE_TICK_RESULT);
    if (code != CLD_OK) {
        return code;
    }
    const cld_tick_result *result = &self->response->tick_result;
    if (result->rejection_count > 0) {
        const cld_error *error = &result->rejections->error;
        return failure_set(self->why, error->code, "a body was rejected: %s", error->message);
    }
    return roster_survey(&self->kept->world.contacts, &result->contacts)
               ? CLD_OK
               : failure_no_memory(self->why, "the contacts");
}

/* The last tick has the number of the last that was answered, so that the game's next one follows.
 * Any before it take the lowest numbers, to which the game is least likely to rewind. */
static cld_code put_bodies(restorer *self, tick_room room) {
    kept_world *world = &self->kept->world;
    wire_tick left = COLLIDE__V1__TICK__INIT;
    if (!replica_put_all(&world->copy, &self->memory, &left)) {
        return failure_no_memory(self->why, "the bodies");
    }
    roster_begin_survey(&world->contacts);
    cld_code code = CLD_OK;
    for (uint64_t number = 0; code == CLD_OK && number < world->tick;) {
        wire_tick tick = left;
        tick.n_put = next_share(&left, world->tick - number, room);
        left.put += tick.n_put;
        left.n_put -= tick.n_put;
        tick.number = number = left.n_put == 0 ? world->tick : number + 1;
        code = put_share(self, &tick);
    }
    return code != CLD_OK || roster_reconcile(&world->contacts)
               ? code
               : failure_no_memory(self->why, "the contacts");
}

static cld_code release_spare_ids(restorer *self, shelf_shape *const *order, size_t count) {
    cld_code code = CLD_OK;
    for (size_t i = 0; code == CLD_OK && i < count; i++) {
        wire_release_shape message = COLLIDE__V1__RELEASE_SHAPE__INIT;
        message.id = order[i]->sent_as;
        code = order[i]->id != 0 ? CLD_OK
                                 : post(self, REQUEST(RELEASE_SHAPE, release_shape, &message));
    }
    return code == CLD_OK ? await_all(self) : code;
}

static cld_code rebuild(restorer *self) {
    kept_world *world = &self->kept->world;
    const size_t count = world->copy.shapes.listed.count;
    shelf_shape **order = shelf_plan(&world->copy.shapes, &self->memory);
    if (order == NULL) {
        return failure_no_memory(self->why, "the shapes");
    }
    /* From here on, no world that exists is fit to resume until this one is whole. */
    world->epoch = 0;
    cld_code code = call(self, REQUEST(OPEN, open, world->open), CLD_MESSAGE_OPENED);
    if (code != CLD_OK) {
        return code;
    }
    const uint64_t epoch = self->response->opened.epoch;
    const tick_room room = room_in_a_tick(&self->response->opened);
    code = register_shapes(self, order, count);
    code = code == CLD_OK ? put_bodies(self, room) : code;
    code = code == CLD_OK ? release_spare_ids(self, order, count) : code;
    world->epoch = code == CLD_OK ? epoch : 0;
    return code;
}

static cld_code own_again(restorer *self, bool *rebuilt) {
    const kept_world *world = &self->kept->world;
    bool resumable = false;
    cld_code code = reclaim(self, world->open);
    const bool found = code == CLD_OK;
    if (found && self->response->opened.epoch == world->epoch) {
        code = check_resumable(self, self->response->opened.tick, &resumable);
    }
    if (resumable || (code != CLD_OK && code != CLD_NOT_FOUND)) {
        return code;
    }
    if (!world->rebuildable) {
        return failure_set(
            self->why, CLD_FAILED_PRECONDITION,
            "world \"%s\" %s, and only the client that created it has a copy to rebuild it from",
            world->open->world, found ? "cannot be resumed without losing a result" : "is gone");
    }
    *rebuilt = true;
    code = found ? destroy(self) : CLD_OK;
    return code == CLD_OK ? rebuild(self) : code;
}

/* A new world without a tick is still being rebuilt, and would answer as if it were empty. */
static cld_code join_again(restorer *self) {
    const kept_world *world = &self->kept->world;
    const cld_code code = call(self, REQUEST(OPEN, open, world->open), CLD_MESSAGE_OPENED);
    if (code == CLD_OK && self->response->opened.epoch != world->epoch &&
        self->response->opened.tick == 0) {
        return failure_set(self->why, CLD_NOT_FOUND,
                           "world \"%s\" has had no tick since it was created again",
                           world->open->world);
    }
    return code;
}

static cld_code send_again(restorer *self, const journal_entry *entry) {
    if (entry->kind != WIRE_CASE(REQUEST, TICK) || !self->tick_was_applied) {
        return link_send(self->link, entry->bytes, entry->size, self->why);
    }
    const wire_request *request = read_entry(self, entry);
    if (request == NULL) {
        return CLD_NO_MEMORY;
    }
    if (request->tick->number == 0) {
        request->tick->number = self->kept->world.tick + 1;
    }
    return transmit(self, request, collide__v1__request__get_packed_size(request));
}

cld_code restore(keeper *kept, server_link *link, int timeout_ms, bool *rebuilt, failure *why) {
    restorer self = {.kept = kept, .link = link, .timeout_ms = timeout_ms, .why = why};
    const wire_open *open = kept->world.open;
    cld_code code = CLD_OK;
    const journal_entry *at = NULL;
    while (code == CLD_OK && (at = journal_next(&kept->unanswered, at)) != NULL) {
        code = at->kind == WIRE_CASE(REQUEST, OPEN) ? undo_open(&self, at) : CLD_OK;
    }
    if (code == CLD_OK && open != NULL) {
        code = open->mode == WIRE_MODE(JOIN) ? join_again(&self) : own_again(&self, rebuilt);
    }
    kept->dropped_below = kept->closed_by;
    while (code == CLD_OK && (at = journal_next(&kept->unanswered, at)) != NULL) {
        code = at->id < kept->dropped_below ? CLD_OK : send_again(&self, at);
    }
    arena_free(&self.memory);
    arena_free(&self.responses);
    return code;
}
