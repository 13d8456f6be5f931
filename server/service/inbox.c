#include "service/inbox.h"

#include <string.h>

#include "base/frame.h"
#include "base/macros.h"

enum {
    READ_BYTES = 64 << 10,
    /* A length costs nothing to send, so beyond this a buffer grows only as the bytes arrive. */
    TRUSTED_BYTES = 2 << 20,
    GROWTH = 8,
};

static size_t waiting_bytes(const inbox *input) {
    return input->held == NULL ? 0 : input->held->count - input->start;
}

bool inbox_next_length(const inbox *input, uint32_t *length) {
    if (waiting_bytes(input) < FRAME_HEADER_BYTES) {
        return false;
    }
    *length = frame_read_length(input->held->bytes + input->start);
    return true;
}

bool inbox_has_frame(const inbox *input) {
    uint32_t length = 0;
    return inbox_next_length(input, &length) && waiting_bytes(input) - FRAME_HEADER_BYTES >= length;
}

bool inbox_is_full(const inbox *input) {
    return inbox_has_frame(input) && input->held->count == input->held->capacity;
}

/* How much room the first frame should have by now, header included. */
static size_t wanted_bytes(const inbox *input) {
    uint32_t length = 0;
    inbox_next_length(input, &length);
    const size_t whole = (size_t)length + FRAME_HEADER_BYTES;
    if (whole <= TRUSTED_BYTES) {
        return whole;
    }
    const size_t room = input->held->capacity - input->start;
    const size_t waiting = waiting_bytes(input);
    return waiting < room ? room : size_min(whole, size_max(GROWTH * waiting, TRUSTED_BYTES));
}

static bool make_room(inbox *input, buffer_pool *buffers, size_t wanted) {
    if (input->held != NULL && input->held->extensible) {
        /* It ends with its one frame at the latest, so no worker has seen it. */
        buffer *grown = buffer_extend(buffers, input->held, wanted);
        input->held = grown != NULL ? grown : input->held;
        return grown != NULL;
    }
    uint32_t length = 0;
    inbox_next_length(input, &length);
    /* Workers may be reading earlier frames, so the rest moves out rather than down. */
    buffer *fresh = length > BUFFER_RECYCLED_BYTES
                        ? buffer_extend(buffers, NULL, wanted)
                        : buffer_take(buffers, size_max(wanted, READ_BYTES));
    if (fresh == NULL) {
        return false;
    }
    if (input->held != NULL) {
        fresh->count = waiting_bytes(input);
        memcpy(fresh->bytes, input->held->bytes + input->start, fresh->count);
    }
    inbox_clear(input);
    input->held = fresh;
    return true;
}

service_span inbox_space(inbox *input, buffer_pool *buffers) {
    const size_t wanted = wanted_bytes(input);
    const bool has_room = input->held != NULL && input->held->capacity - input->start >= wanted;
    if (!has_room && !make_room(input, buffers, wanted)) {
        return (service_span){0};
    }
    buffer *held = input->held;
    return (service_span){held->bytes + held->count, held->capacity - held->count};
}

void inbox_commit(inbox *input, size_t count) {
    if (count > 0) {
        input->held->count += count;
    } else if (waiting_bytes(input) == 0) {
        inbox_clear(input);
    }
}

buffer *inbox_take_frame(inbox *input, service_span *payload) {
    uint8_t *header = input->held->bytes + input->start;
    *payload = (service_span){header + FRAME_HEADER_BYTES, frame_read_length(header)};
    input->start += FRAME_HEADER_BYTES + payload->count;
    buffer *owner = buffer_retain(input->held);
    if (waiting_bytes(input) == 0) {
        inbox_clear(input);
    }
    return owner;
}

void inbox_clear(inbox *input) {
    buffer_release(&input->held);
    input->start = 0;
}
