#include "cli/view/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <http_parser.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/frame.h"
#include "base/macros.h"
#include "lib/link.h"
#include "lib/marshal.h"
#include "recording/recording.h"

enum { CHECK_FOR_HANGUP_MS = 100 };

static bool send_entry(const http_request *request, const recording_entry *entry, uint64_t offset) {
    const uint64_t words[] = {entry->size, entry->microseconds >> 32, entry->microseconds,
                              offset >> 32, offset};
    uint8_t head[FRAME_HEADER_BYTES * ARRAY_COUNT(words)];
    for (size_t i = 0; i < ARRAY_COUNT(words); i++) {
        frame_write_length(head + FRAME_HEADER_BYTES * i, (uint32_t)words[i]);
    }
    return http_write(request, head, sizeof head) && http_write(request, entry->bytes, entry->size);
}

static void send_fault(const http_request *request, const char *cause) {
    wire_error fault = COLLIDE__V1__ERROR__INIT;
    fault.code = COLLIDE__V1__CODE__CODE_INTERNAL;
    fault.message = (char *)cause;
    wire_response response = COLLIDE__V1__RESPONSE__INIT;
    response.kind_case = WIRE_CASE(RESPONSE, ERROR);
    response.error = &fault;
    uint8_t bytes[sizeof(failure) + sizeof(error)];
    const size_t size = collide__v1__response__pack(&response, bytes);
    send_entry(request, &(recording_entry){.bytes = bytes, .size = size}, 0);
}

static cld_code send_request(server_link *link, const cld_request *request, failure *why) {
    arena memory = {0};
    wire_request message;
    uint8_t *room = NULL;
    cld_code code = marshal_request(request, &memory, &message, why);
    if (code == CLD_OK) {
        message.id = 1;
        code = link_reserve(link, collide__v1__request__get_packed_size(&message), &room, why);
    }
    if (code == CLD_OK) {
        link_commit(link, collide__v1__request__pack(&message, room));
    }
    arena_free(&memory);
    return code;
}

/* Until the page hangs up, which is CLD_OK. */
static cld_code relay(server_link *link, const http_request *request, failure *why) {
    const uint64_t began_ns = clock_now_ns();
    for (bool wanted = true; wanted;) {
        link_frame frame;
        const cld_code code = link_receive(link, CHECK_FOR_HANGUP_MS, &frame, why);
        if (code == CLD_TIMEOUT) {
            wanted = http_is_open(request);
        } else if (code == CLD_OK) {
            const uint64_t microseconds = (clock_now_ns() - began_ns) / 1000;
            wanted =
                send_entry(request, &(recording_entry){frame.bytes, frame.size, microseconds}, 0);
        } else {
            return code;
        }
    }
    return CLD_OK;
}

void feed_world(const session *run, const http_request *request) {
    const cld_options options = session_client_options(run);
    const cld_request join = {CLD_REQUEST_OPEN, .open = {.world = session_option(run, OPTION_WORLD),
                                                         .mode = CLD_OPEN_JOIN,
                                                         .token = run->token}};
    const cld_request subscribe = {CLD_REQUEST_SUBSCRIBE, .scene = true};
    server_link *link = NULL;
    failure why;
    if (http_begin_stream(request) &&
        (link_connect(session_address(run), &options, &link, &why) != CLD_OK ||
         send_request(link, &join, &why) != CLD_OK ||
         send_request(link, &subscribe, &why) != CLD_OK || relay(link, request, &why) != CLD_OK)) {
        send_fault(request, why.message);
    }
    link_close(link);
}

static status send_entries(recording_reader *file, const http_request *request, error *err) {
    for (;;) {
        const uint64_t offset = file->offset;
        recording_entry entry;
        if (recording_next(file, &entry, err) != STATUS_OK) {
            return err->code;
        }
        if (entry.bytes == NULL && file->cut_short) {
            return error_set(err, STATUS_OUT_OF_RANGE,
                             "the recording is cut short, and plays up to its last whole tick");
        }
        if (entry.bytes == NULL || !send_entry(request, &entry, offset)) {
            return STATUS_OK;
        }
    }
}

void feed_recording(int descriptor, uint64_t offset, const http_request *request) {
    /* Opened anew, because a duplicate would share its position with other readers. */
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    const int own = open(path, O_RDONLY | O_CLOEXEC);
    if (own < 0) {
        http_refuse(request, HTTP_STATUS_INTERNAL_SERVER_ERROR, strerror(errno));
        return;
    }
    recording_reader file = {0};
    error err;
    if (http_begin_stream(request) &&
        (recording_open(&file, own, &err) != STATUS_OK ||
         (offset != 0 && recording_seek(&file, offset, &err) != STATUS_OK) ||
         send_entries(&file, request, &err) != STATUS_OK)) {
        send_fault(request, err.message);
    }
    recording_free(&file);
    close(own);
}
