#include "service/reply.h"
#include "service/serve.h"

static status answer_all(task *work, const Collide__V1__Ask *ask, worker *self, arena *memory,
                         error *err) {
    const world *space = work->room->space;
    const size_t count = ask->n_queries;
    answer *answers = ARENA_ARRAY(memory, answer, count);
    query *queries = ARENA_ARRAY(memory, query, count);
    if (answers == NULL || queries == NULL) {
        return error_no_memory(err, "the answers");
    }

    /* All are decoded first, so that no work is wasted if one has to wait for a shape. */
    decoder reader = serve_decoder(work, self, memory, &work->inline_shapes);
    for (size_t i = 0; i < count; i++) {
        const status decoded = decode_query(&reader, ask->queries[i], &queries[i], err);
        if (reader.must_wait) {
            return serve_later(work);
        }
        if (decoded != STATUS_OK &&
            decode_keep_fault(&reader, &queries[i].fault, err) != STATUS_OK) {
            return err->code;
        }
    }
    world_ask_all(space, queries, count, self, memory, answers);

    encoder writer = {.memory = memory};
    Collide__V1__Answers out = COLLIDE__V1__ANSWERS__INIT;
    out.tick = world_get_stats(space).tick;
    out.n_answers = count;
    out.answers = encode_answers(&writer, answers, count);
    if (writer.failed ||
        !reply_pack(&work->host->buffers, &work->reply, work->request.id, &out.base)) {
        return error_no_memory(err, "the answers");
    }
    return STATUS_OK;
}

status serve_ask(task *work, worker *self, arena *memory, error *err) {
    Collide__V1__Request *message = NULL;
    if (scan_unpack(&work->request, memory, &message, err) != STATUS_OK) {
        return err->code;
    }
    const status outcome = answer_all(work, message->ask, self, memory, err);
    holds_turn(&work->inline_shapes);
    return outcome;
}
