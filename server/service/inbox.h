/* Cuts a client's input into frames, in place. An idle inbox holds no memory. A zeroed one is
 * empty. */
#pragma once
#include "service/buffer.h"
#include "service/service.h"

typedef struct {
    buffer *held;
    size_t start; /* Of the first frame not yet taken. */
} inbox;

/* False until the first frame's header has arrived. */
bool inbox_next_length(const inbox *input, uint32_t *length);
bool inbox_has_frame(const inbox *input);

/* Only a whole frame that waits to be taken can fill an inbox. */
bool inbox_is_full(const inbox *input);

/* Where the next bytes go, in an inbox that is not full; empty if memory ran out. */
service_span inbox_space(inbox *input, buffer_pool *buffers);
void inbox_commit(inbox *input, size_t count);

/* Takes the first frame, which must be whole. `payload` lives as long as the returned reference. */
buffer *inbox_take_frame(inbox *input, service_span *payload);

void inbox_clear(inbox *input);
