#include <inttypes.h>
#include <xxhash.h>

#include "base/clock.h"
#include "service/reply.h"
#include "service/serve.h"

enum { TICK_NUMBER_FIELD = 1 };

/* Without the number, so that a tick sent as 0 can be sent again under the number that it got. */
static XXH128_hash_t hash_content(const envelope *request) {
    const service_span content = scan_skip_varint(request->body, TICK_NUMBER_FIELD);
    return XXH3_128bits(content.bytes, content.count);
}

static status repeat(task *work, uint64_t number, XXH128_hash_t hash, error *err) {
    const last_tick *last = &work->room->last;
    if (hash.low64 != last->hash[0] || hash.high64 != last->hash[1]) {
        return error_set(err, STATUS_FAILED_PRECONDITION,
                         "tick.number is %" PRIu64 ", which was applied with other content; a new "
                         "tick needs a greater number",
                         number);
    }
    if (!reply_again(&work->host->buffers, &work->reply, work->request.id, last->reply)) {
        return error_no_memory(err, "the response");
    }
    return STATUS_OK;
}

static void publish(task *work, Collide__V1__Tick *tick, Collide__V1__TickResult *result) {
    Collide__V1__TickResult contacts_only = COLLIDE__V1__TICK_RESULT__INIT;
    contacts_only.number = result->number;
    contacts_only.contacts = result->contacts;
    contacts_only.overflow = result->overflow;
    contacts_only.compute_microseconds = result->compute_microseconds;
    Collide__V1__Update update = COLLIDE__V1__UPDATE__INIT;
    update.result = &contacts_only;
    serve_publish(work, FEED_CONTACTS, &update);

    tick->number = result->number;
    update.tick = tick;
    update.result = result;
    serve_publish(work, FEED_SCENE, &update);
}

static status apply(task *work, Collide__V1__Tick *tick, const tick_input *input,
                    XXH128_hash_t hash, worker *self, arena *memory, error *err) {
    room *place = work->room;
    tick_result result;
    tick_measure *measure = &work->measure;
    uint64_t *ends_ns = measure->ends_ns;
    ends_ns[PHASE_DECODE] = clock_now_ns();
    const status outcome = world_tick(place->space, input, self, memory, &result, err);
    ends_ns[PHASE_QUERIES] = clock_now_ns();
    const uint64_t microseconds = (ends_ns[PHASE_QUERIES] - ends_ns[PHASE_DECODE] + 500) / 1000;
    if (outcome != STATUS_OK) {
        return outcome;
    }
    if (serve_check_deadline(work, err) != STATUS_OK) {
        work->outcome = TASK_LOST_RESULT;
        return STATUS_LIMIT_EXCEEDED;
    }
    ledger_note_tick(&place->usage, input, &result.rejections);

    /* Not from `memory`: a result that just fits under its cap must still be told. */
    encoder writer = {.memory = &self->scratch};
    Collide__V1__TickResult out = encode_tick_result(&writer, input, &result);
    out.compute_microseconds = microseconds > UINT32_MAX ? UINT32_MAX : (uint32_t)microseconds;
    buffer_release(&place->last.reply);
    if (writer.failed ||
        !reply_pack(&work->host->buffers, &work->reply, work->request.id, &out.base)) {
        work->outcome = TASK_LOST_RESULT;
        return error_no_memory(err, "the result");
    }
    place->last = (last_tick){{hash.low64, hash.high64}, buffer_retain(work->reply), input->detail};
    publish(work, tick, &out);
    ends_ns[PHASE_BODIES] = result.placed_ns;
    ends_ns[PHASE_MOVES] = result.walked_ns;
    ends_ns[PHASE_CONTACTS] = result.paired_ns;
    ends_ns[PHASE_ENCODE] = clock_now_ns();
    measure->events = result.contacts.count;
    measure->rejected_rows = result.rejections.count;
    measure->overflowed = result.overflow.code != STATUS_OK;
    if (measure->overflowed) {
        work->problem = result.overflow;
    }
    return STATUS_OK;
}

status serve_tick(task *work, worker *self, arena *memory, error *err) {
    room *place = work->room;
    work->measure.ends_ns[PHASE_WAIT] = clock_now_ns();
    Collide__V1__Request *message = NULL;
    if (scan_unpack(&work->request, memory, &message, err) != STATUS_OK) {
        return err->code;
    }
    Collide__V1__Tick *tick = message->tick;
    const uint64_t last = world_get_stats(place->space).tick;
    const uint64_t number = tick->number == 0 ? last + 1 : tick->number;
    const XXH128_hash_t hash = hash_content(&work->request);
    if (number == last) {
        return repeat(work, number, hash, err);
    }
    if (number < last) {
        return error_set(err, STATUS_FAILED_PRECONDITION,
                         "tick.number is %" PRIu64 ", but must be greater than the last, %" PRIu64,
                         number, last);
    }

    decoder reader = serve_decoder(work, self, memory, &place->inline_shapes);
    tick_input input;
    status outcome = decode_tick(&reader, tick, &input, err);
    if (outcome == STATUS_OK) {
        input.number = number;
        outcome = apply(work, tick, &input, hash, self, memory, err);
    }
    holds_turn(&place->inline_shapes);
    return reader.must_wait ? serve_later(work) : outcome;
}
