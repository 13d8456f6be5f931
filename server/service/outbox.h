/* The frames that a client has yet to read, oldest first. `(outbox){.account = ...}` is empty. */
#pragma once
#include "service/buffer.h"
#include "service/service.h"

typedef struct {
    buffer *frames;
    bool is_update;
} outbox_entry;

typedef struct {
    budget *account;
    outbox_entry *ring;
    size_t first, count, capacity;
    size_t consumed_bytes; /* Of the first entry. */
    /* The memory that it keeps alive: in all, and for a subscription's updates. */
    size_t held_bytes, update_bytes;
} outbox;

/* Retains `frames`; false if memory ran out. */
bool outbox_push(outbox *output, buffer *frames, bool is_update);

size_t outbox_peek(const outbox *output, service_span *spans, size_t capacity);
void outbox_consume(outbox *output, size_t count);
void outbox_free(outbox *output);
