#include "lib/keeper.h"

#include <sys/random.h>
#include <unistd.h>

#include "lib/deadline.h"
#include "lib/unpack.h"

enum { KEPT_SCRATCH_BYTES = 32 << 20 };

void keeper_init(keeper *self) {
    *self = (keeper){0};
    if (getrandom(&self->claim, sizeof self->claim, GRND_NONBLOCK) != sizeof self->claim) {
        self->claim = (uint64_t)deadline_now_ns() ^ (uint64_t)getpid() << 40;
    }
    self->claim |= 1;
}

static void forget_copy(kept_world *world) {
    world->rebuildable = false;
    replica_free(&world->copy);
    roster_free(&world->contacts);
}

static void forget_world(kept_world *world) {
    forget_copy(world);
    arena_free(&world->memory);
    *world = (kept_world){0};
}

void keeper_free(keeper *self) {
    forget_world(&self->world);
    journal_free(&self->unanswered);
    arena_free(&self->scratch);
    fifo_free(&self->made_up);
}

void keeper_sign(const keeper *self, wire_request *request) {
    if (request->kind_case == WIRE_CASE(REQUEST, OPEN)) {
        request->open->claim = self->claim + 2 * request->id; /* Odd, so never 0. */
    }
}

static cld_code make_up(keeper *self, const wire_response *response, link_frame *frame,
                        failure *why) {
    if (!fifo_reserve(&self->made_up, collide__v1__response__get_packed_size(response))) {
        return failure_no_memory(why, "a response");
    }
    *frame = (link_frame){self->made_up.bytes,
                          collide__v1__response__pack(response, self->made_up.bytes)};
    return CLD_OK;
}

cld_code keeper_correct(keeper *self, const cld_message *message, link_frame *frame, bool *changed,
                        failure *why) {
    kept_world *world = &self->world;
    const journal_entry *entry =
        message->kind == CLD_MESSAGE_TICK_RESULT && world->contacts.corrections.count > 0
            ? journal_find(&self->unanswered, message->request)
            : NULL;
    *changed = entry != NULL && entry->kind == WIRE_CASE(REQUEST, TICK);
    if (!*changed) {
        return CLD_OK;
    }
    arena_reset(&self->scratch, KEPT_SCRATCH_BYTES);
    const wire_request *request = UNPACK(request, entry->bytes, entry->size, &self->scratch);
    wire_response *response = UNPACK(response, frame->bytes, frame->size, &self->scratch);
    if (request == NULL || response == NULL ||
        !roster_correct(&world->contacts, response->tick_result,
                        request->tick->detail != NULL && request->tick->detail->sites,
                        &self->scratch)) {
        return failure_no_memory(why, "a tick's result");
    }
    return make_up(self, response, frame, why);
}

static cld_code follow_open(keeper *self, const journal_entry *entry, const cld_opened *opened,
                            failure *why) {
    kept_world *world = &self->world;
    forget_world(world);
    const wire_request *request = UNPACK(request, entry->bytes, entry->size, &world->memory);
    if (request == NULL) {
        return failure_no_memory(why, "a world");
    }
    world->open = request->open;
    world->epoch = opened->epoch;
    world->tick = opened->tick;
    world->rebuildable = request->open->mode == WIRE_MODE(CREATE);
    return CLD_OK;
}

/* False if memory ran out. */
static bool update_copy(keeper *self, const journal_entry *entry, const cld_message *response) {
    kept_world *world = &self->world;
    arena_reset(&self->scratch, KEPT_SCRATCH_BYTES);
    wire_request *request = UNPACK(request, entry->bytes, entry->size, &self->scratch);
    if (request == NULL) {
        return false;
    }
    if (entry->kind == WIRE_CASE(REQUEST, TICK)) {
        return replica_follow(&world->copy, request->tick, &response->tick_result) &&
               roster_follow(&world->contacts, &response->tick_result.contacts);
    }
    if (entry->kind == WIRE_CASE(REQUEST, RELEASE_SHAPE)) {
        shelf_release(&world->copy.shapes, request->release_shape->id);
        return true;
    }
    return shelf_register(&world->copy.shapes, request->register_shape->id,
                          request->register_shape->shape);
}

cld_code keeper_follow(keeper *self, const cld_message *message, failure *why) {
    kept_world *world = &self->world;
    if (message->kind == CLD_MESSAGE_NOTICE && message->error.code == CLD_LAGGING) {
        world->subscribed = false;
    }
    const journal_entry *entry =
        message->request == 0 ? NULL : journal_take(&self->unanswered, message->request);
    if (entry == NULL || message->kind == CLD_MESSAGE_ERROR) {
        return CLD_OK;
    }
    bool changes_world = false;
    switch (entry->kind) {
    case WIRE_CASE(REQUEST, OPEN):
        return message->kind == CLD_MESSAGE_OPENED ? follow_open(self, entry, &message->opened, why)
                                                   : CLD_OK;
    case WIRE_CASE(REQUEST, CLOSE):
        forget_world(world);
        self->closed_by = entry->id;
        break;
    case WIRE_CASE(REQUEST, SUBSCRIBE):
        world->subscribed = true;
        break;
    case WIRE_CASE(REQUEST, TICK):
        /* A tick that was sent again only repeats its result. */
        changes_world =
            message->kind == CLD_MESSAGE_TICK_RESULT && message->tick_result.number > world->tick;
        world->tick = changes_world ? message->tick_result.number : world->tick;
        break;
    case WIRE_CASE(REQUEST, REGISTER_SHAPE):
        changes_world = entry->id > self->closed_by;
        break;
    default:
        changes_world = entry->kind == WIRE_CASE(REQUEST, RELEASE_SHAPE);
    }
    if (changes_world && world->rebuildable && !update_copy(self, entry, message)) {
        forget_copy(world);
    }
    return CLD_OK;
}

bool keeper_owes_refusal(const keeper *self) {
    const journal_entry *oldest = journal_next(&self->unanswered, NULL);
    return oldest != NULL && oldest->id < self->dropped_below;
}

cld_code keeper_refusal(keeper *self, link_frame *frame, failure *why) {
    wire_error error = COLLIDE__V1__ERROR__INIT;
    error.code = COLLIDE__V1__CODE__CODE_FAILED_PRECONDITION;
    error.message = "the connection was lost, and this request's world has been closed";
    wire_response response = COLLIDE__V1__RESPONSE__INIT;
    response.id = journal_next(&self->unanswered, NULL)->id;
    response.kind_case = WIRE_CASE(RESPONSE, ERROR);
    response.error = &error;
    return make_up(self, &response, frame, why);
}

cld_code keeper_lagging_notice(keeper *self, link_frame *frame, failure *why) {
    wire_error notice = COLLIDE__V1__ERROR__INIT;
    notice.code = COLLIDE__V1__CODE__CODE_LAGGING;
    notice.message = "the connection was lost and made again: subscribe again";
    wire_response response = COLLIDE__V1__RESPONSE__INIT;
    response.kind_case = WIRE_CASE(RESPONSE, NOTICE);
    response.notice = &notice;
    return make_up(self, &response, frame, why);
}
