/* The inbox must give back each frame as it was sent, however the stream is cut, and whatever the
 * scanner accepts must survive being packed and scanned again. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "service/inbox.h"
#include "service/scan.h"

static Collide__V1__Request *scan(service_span payload, arena *memory) {
    envelope request;
    Collide__V1__Request *message = NULL;
    error err;
    if (scan_envelope(payload, &request, &err) != STATUS_OK ||
        scan_unpack(&request, memory, &message, &err) != STATUS_OK) {
        REQUIRE(err.code != STATUS_OK && err.code != STATUS_INTERNAL && err.message[0] != '\0');
        return NULL;
    }
    REQUIRE(message->id == request.id && message->kind_case == request.kind);
    REQUIRE(protobuf_c_message_check(&message->base) && message->base.n_unknown_fields == 0);
    return message;
}

static service_span pack(const Collide__V1__Request *message, arena *memory) {
    uint8_t *bytes = arena_alloc(memory, 1, collide__v1__request__get_packed_size(message));
    REQUIRE(bytes != NULL);
    return (service_span){bytes, collide__v1__request__pack(message, bytes)};
}

static void check_payload(script_frame frame, budget *account) {
    /* A copy of the exact size, so that the sanitizer sees a read past its end. */
    uint8_t *exact = malloc(frame.count + (frame.count == 0));
    REQUIRE(exact != NULL);
    memcpy(exact, frame.payload, frame.count);
    arena memory = {.account = account};
    const Collide__V1__Request *message = scan((service_span){exact, frame.count}, &memory);
    if (message != NULL) {
        const service_span first = pack(message, &memory);
        message = scan(first, &memory);
        REQUIRE(message != NULL);
        const service_span second = pack(message, &memory);
        REQUIRE(first.count == second.count && memcmp(first.bytes, second.bytes, first.count) == 0);
    }
    arena_free(&memory);
    free(exact);
}

static void feed(inbox *input, buffer_pool *buffers, script bytes, size_t piece) {
    while (bytes.count > 0) {
        REQUIRE(!inbox_has_frame(input));
        const service_span space = inbox_space(input, buffers);
        size_t count = bytes.count < piece ? bytes.count : piece;
        count = count < space.count ? count : space.count;
        REQUIRE(count > 0);
        memcpy(space.bytes, bytes.bytes, count);
        inbox_commit(input, count);
        bytes = (script){bytes.bytes + count, bytes.count - count};
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    budget account = {0};
    buffer_pool buffers;
    buffer_pool_init(&buffers, &account);
    inbox input = {0};
    script rest = {bytes, count};
    for (script_frame frame; script_next(&rest, &frame);) {
        const size_t piece = frame.connection == 0 ? SIZE_MAX : frame.connection;
        uint8_t header[FRAME_HEADER_BYTES];
        frame_write_length(header, (uint32_t)frame.count);
        feed(&input, &buffers, (script){header, sizeof header}, piece);
        feed(&input, &buffers, (script){frame.payload, frame.count}, piece);
        REQUIRE(inbox_has_frame(&input));
        service_span payload;
        buffer *held = inbox_take_frame(&input, &payload);
        REQUIRE(payload.count == frame.count &&
                memcmp(payload.bytes, frame.payload, frame.count) == 0);
        buffer_release(&held);
        check_payload(frame, &account);
    }
    inbox_clear(&input);
    buffer_pool_free(&buffers);
    REQUIRE(account.used_bytes == 0);
    return 0;
}
