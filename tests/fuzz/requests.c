/* Plays a script to a whole service. Each request must get one response, or end its connection, and
 * no response may hold a number that is not finite, or an internal error. */
#include <math.h>
#include <string.h>

#include "base/deadline.h"
#include "fuzz/fields.h"
#include "fuzz/fuzz.h"
#include "fuzz/watchdog.h"
#include "service/service.h"

enum { CONNECTIONS = 3, MEMORY_BYTES = 64 << 20, REQUEST_BYTES = 1 << 20, USUAL_LOOKS = 2000 };

typedef struct {
    service *host;
    service_client *clients[CONNECTIONS];
} stage;

/* Stands in for the clock, so that work is cut short at the same place on every run. */
static size_t looks_left;

static void wake(void *context) {
    (void)context;
}

static uint64_t stopped_clock(void *context) {
    (void)context;
    return 0;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name */
bool __wrap_deadline_has_passed(void) {
    deadline *limit = deadline_current();
    if (limit != NULL && looks_left-- == 0) {
        limit->missed = true;
    }
    return limit != NULL && limit->missed;
}

static void check_values(ProtobufCMessage *message) {
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type == &collide__v1__tick__descriptor) {
        return; /* The owner's own words, as relayed to a subscriber. */
    }
    if (type == &collide__v1__error__descriptor) {
        const Collide__V1__Error *refusal = (Collide__V1__Error *)message;
        REQUIRE(refusal->code != COLLIDE__V1__CODE__CODE_INTERNAL && refusal->message[0] != '\0');
    }
    for (unsigned index = 0; index < type->n_fields; index++) {
        const ProtobufCFieldDescriptor *field = &type->fields[index];
        const field_values values = field_values_of(message, index);
        for (size_t i = 0; i < values.count; i++) {
            void *item = values.items + i * values.item_bytes;
            if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
                check_values(*(ProtobufCMessage **)item);
            } else if ((field->type == PROTOBUF_C_TYPE_FLOAT && !isfinite(*(float *)item)) ||
                       (field->type == PROTOBUF_C_TYPE_DOUBLE && !isfinite(*(double *)item))) {
                fprintf(stderr, "%s.%s[%zu] is not finite\n", type->short_name, field->name, i);
                abort();
            }
        }
    }
}

/* Returns how many responses there were, not counting those of a subscription. */
static size_t read_responses(service_client *client) {
    size_t replies = 0;
    uint8_t header[FRAME_HEADER_BYTES];
    while (service_read(client, header, sizeof header) > 0) {
        const size_t count = frame_read_length(header);
        uint8_t *payload = malloc(count);
        REQUIRE(payload != NULL && service_read(client, payload, count) == count);
        Collide__V1__Response *reply = collide__v1__response__unpack(NULL, count, payload);
        REQUIRE(reply != NULL);
        check_values(&reply->base);
        replies += reply->kind_case != COLLIDE__V1__RESPONSE__KIND_UPDATE &&
                   (reply->kind_case != COLLIDE__V1__RESPONSE__KIND_NOTICE ||
                    reply->notice->code != COLLIDE__V1__CODE__CODE_LAGGING);
        collide__v1__response__free_unpacked(reply, NULL);
        free(payload);
    }
    return replies;
}

static void settle(stage *self) {
    do {
        service_poll(self->host);
    } while (service_get_stats(self->host).requests > 0);
}

static void play(stage *self, script_frame frame) {
    const size_t sender = frame.connection % CONNECTIONS;
    const size_t hurry = frame.connection / CONNECTIONS;
    looks_left = hurry == 0 ? USUAL_LOOKS : hurry - 1;
    if (self->clients[sender] == NULL) {
        self->clients[sender] = service_attach(self->host, NULL);
        REQUIRE(self->clients[sender] != NULL);
    }
    uint8_t header[FRAME_HEADER_BYTES];
    frame_write_length(header, (uint32_t)frame.count);
    service_write(self->clients[sender], header, sizeof header);
    service_write(self->clients[sender], frame.payload, frame.count);
    settle(self);
    for (size_t i = 0; i < CONNECTIONS; i++) {
        if (self->clients[i] == NULL) {
            continue;
        }
        const size_t replies = read_responses(self->clients[i]);
        if (service_is_closing(self->clients[i])) {
            service_detach(self->clients[i]);
            self->clients[i] = NULL;
        } else {
            REQUIRE(replies == (i == sender));
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    stage self = {0};
    service_limits limits = service_default_limits();
    limits.memory_bytes = MEMORY_BYTES;
    limits.request_bytes = REQUEST_BYTES;
    limits.request_ms = 1;
    const service_options options = {
        .workers = 1, .limits = &limits, .wake = wake, .now_ms = stopped_clock};
    error err;
    REQUIRE(service_create(&options, &self.host, &err) == STATUS_OK);
    script rest = {bytes, count};
    for (script_frame frame; script_next(&rest, &frame);) {
        watchdog_start();
        play(&self, frame);
    }
    watchdog_stop();
    service_destroy(self.host);
    return 0;
}
