/* An Ask is answered in its turn at the world. But the owner's tick would have to wait for that, so
 * a guest's long one takes a snapshot in its turn, and is answered from that in the background. */
#include "service/reply.h"
#include "service/serve.h"

/* A longer frame from a guest will probably be set aside, and so is unpacked where it can stay. */
enum { SHORT_ASK_BYTES = 64 << 10 };

/* All are decoded first, so that no work is wasted if one has to wait for a shape. */
static status decode_ask(task *work, worker *self, arena *memory, error *err) {
    inquiry *asked = &work->ask;
    Collide__V1__Request *message = NULL;
    if (scan_unpack(&work->request, memory, &message, err) != STATUS_OK) {
        return err->code;
    }
    asked->count = message->ask->n_queries;
    asked->queries = ARENA_ARRAY(memory, query, asked->count);
    asked->answers = ARENA_ARRAY(memory, answer, asked->count);
    if (asked->queries == NULL || asked->answers == NULL) {
        return error_no_memory(err, "the answers");
    }
    decoder reader = serve_decoder(work, self, memory, &work->inline_shapes);
    for (size_t i = 0; i < asked->count; i++) {
        query *question = &asked->queries[i];
        const status decoded = decode_query(&reader, message->ask->queries[i], question, err);
        if (reader.must_wait) {
            return serve_later(work);
        }
        if (decoded != STATUS_OK &&
            decode_keep_fault(&reader, &question->fault, err) != STATUS_OK) {
            return err->code;
        }
    }
    return STATUS_OK;
}

static status send_answers(task *work, const world *space, arena *memory, error *err) {
    if (serve_check_deadline(work, err) != STATUS_OK) {
        return STATUS_LIMIT_EXCEEDED;
    }
    encoder writer = {.memory = memory};
    Collide__V1__Answers out = COLLIDE__V1__ANSWERS__INIT;
    out.tick = world_get_stats(space).tick;
    out.n_answers = work->ask.count;
    out.answers = encode_answers(&writer, work->ask.answers, work->ask.count);
    if (writer.failed ||
        !reply_pack(&work->host->buffers, &work->reply, work->request.id, &out.base)) {
        return error_no_memory(err, "the answers");
    }
    return STATUS_OK;
}

/* Answers either the queries that a snapshot cannot, or the others. */
static void answer_some(const inquiry *asked, const world *space, bool touching, worker *self,
                        arena *memory) {
    for (size_t first = 0, end = 0; first < asked->count; first = ++end) {
        while (end < asked->count && (asked->queries[end].kind == QUERY_TOUCHING) == touching) {
            end++;
        }
        world_ask_all(space, asked->queries + first, end - first, self, memory,
                      asked->answers + first);
    }
}

static bool is_long(const task *work) {
    return !work->from_owner && work->outcome == TASK_ANSWERED &&
           snapshot_pays(work->room->space, work->ask.queries, work->ask.count);
}

static status answer_or_set_aside(task *work, worker *self, arena *memory, error *err) {
    const world *space = work->room->space;
    inquiry *asked = &work->ask;
    arena *own = &work->own.memory;
    if (!work->from_owner && work->request.body.count > SHORT_ASK_BYTES) {
        memory = own;
    }
    status outcome = decode_ask(work, self, memory, err);
    if (outcome == STATUS_OK && memory != own && is_long(work)) {
        outcome = decode_ask(work, self, memory = own, err);
    }
    if (outcome != STATUS_OK || work->outcome == TASK_MUST_WAIT) {
        return outcome;
    }
    if (is_long(work)) {
        asked->seen = snapshot_take(space, asked->queries, asked->count, own);
        if (asked->seen == NULL) {
            return error_no_memory(err, "a copy of the world: ask less at once");
        }
        answer_some(asked, space, true, self, own);
        work->outcome = TASK_CONTINUES;
        return STATUS_OK;
    }
    world_ask_all(space, asked->queries, asked->count, self, memory, asked->answers);
    return send_answers(work, space, memory, err);
}

status serve_ask(task *work, worker *self, arena *memory, error *err) {
    const status outcome = answer_or_set_aside(work, self, memory, err);
    holds_turn(&work->inline_shapes);
    if (work->outcome != TASK_CONTINUES) {
        arena_free(&work->own.memory);
    }
    return outcome;
}

status serve_aside(task *work, worker *self, arena *memory, error *err) {
    (void)memory;
    const world *seen = snapshot_world(work->ask.seen);
    answer_some(&work->ask, seen, false, self, &work->own.memory);
    const status outcome = send_answers(work, seen, &work->own.memory, err);
    snapshot_release(work->ask.seen);
    arena_free(&work->own.memory);
    return outcome;
}
