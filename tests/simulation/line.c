#include "simulation/line.h"

#include <string.h>

#include "base/frame.h"

void line_connect(line *self, stage *scene) {
    *self = (line){.scene = scene,
                   .connected_ms = scene->now_ms,
                   .failures = scene->failures,
                   .connected = true};
    transport_connect(self);
}

void line_disconnect(line *self) {
    if (self->connected) {
        transport_disconnect(self);
    }
    LIST_FREE(&self->output);
    LIST_FREE(&self->input);
    LIST_FREE(&self->awaiting);
    self->connected = self->ended = false;
}

uint8_t *line_grow(line *self, byte_queue *queue, size_t count) {
    EXPECT(self->scene, LIST_RESERVE(NULL, queue, count + 1));
    queue->count += count;
    return queue->items + queue->count - count;
}

void line_shrink(byte_queue *queue, size_t count) {
    queue->count -= count;
    if (count > 0) {
        memmove(queue->items, queue->items + count, queue->count);
    }
}

awaited *line_send(line *self, request *message) {
    message->id = ++self->last_id;
    const size_t count = collide__v1__request__get_packed_size(message);
    uint8_t *frame = line_grow(self, &self->output, FRAME_HEADER_BYTES + count);
    frame_write_length(frame, (uint32_t)count);
    collide__v1__request__pack(message, frame + FRAME_HEADER_BYTES);
    EXPECT(self->scene, LIST_RESERVE(NULL, &self->awaiting, 1));
    LIST_PUSH(&self->awaiting, (awaited){.id = message->id,
                                         .kind = message->kind_case,
                                         .failures = self->scene->failures});
    return &self->awaiting.items[self->awaiting.count - 1];
}

static void *allocate(void *memory, size_t bytes) {
    return arena_alloc(memory, 1, bytes);
}

static void keep(void *memory, void *item) {
    (void)memory;
    (void)item;
}

response *line_peek(line *self) {
    const byte_queue *input = &self->input;
    if (input->count < FRAME_HEADER_BYTES ||
        input->count - FRAME_HEADER_BYTES < frame_read_length(input->items)) {
        EXPECT(self->scene, !self->ended || input->count == 0);
        return NULL;
    }
    arena_reset(&self->scene->messages, SIZE_MAX);
    ProtobufCAllocator allocator = {allocate, keep, &self->scene->messages};
    response *message = collide__v1__response__unpack(&allocator, frame_read_length(input->items),
                                                      input->items + FRAME_HEADER_BYTES);
    EXPECT(self->scene, message != NULL);
    return message;
}

awaited line_take(line *self, const response *message) {
    line_shrink(&self->input, FRAME_HEADER_BYTES + frame_read_length(self->input.items));
    const bool pushed = message->kind_case == COLLIDE__V1__RESPONSE__KIND_UPDATE ||
                        message->kind_case == COLLIDE__V1__RESPONSE__KIND_NOTICE;
    EXPECT(self->scene, pushed == (message->id == 0));
    if (pushed) {
        return (awaited){0};
    }
    awaited *items = self->awaiting.items;
    size_t at = 0;
    for (; at < self->awaiting.count && items[at].id != message->id; at++) {
        EXPECT(self->scene, items[at].kind == COLLIDE__V1__REQUEST__KIND_REGISTER_SHAPE);
    }
    EXPECT(self->scene, at < self->awaiting.count);
    const awaited found = items[at];
    memmove(items + at, items + at + 1, (--self->awaiting.count - at) * sizeof *items);
    return found;
}

void line_excuse_end(line *self, const Collide__V1__Error *notice) {
    stage *scene = self->scene;
    if (notice == NULL) {
        EXPECT(scene, scene->failures > self->failures);
    } else if (strstr(notice->message, "open_timeout_ms") != NULL) {
        EXPECT(scene, scene->now_ms - self->connected_ms >= scene->limits.open_timeout_ms);
    } else {
        /* A tick that ends its world may have failed before this connection was made. */
        const bool of_world = strstr(notice->message, "its world has ended") != NULL;
        stage_excuse(scene, notice, of_world ? 0 : self->failures);
    }
}
