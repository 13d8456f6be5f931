#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/list.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/protojson.h"
#include "cli/wire.h"

typedef struct {
    session *run;
    server_link *link;
    int input;
    LIST(char) pending; /* Input that is not yet a whole line. */
    size_t line;
    bool refused;
} sender;

/* A request with neither an id nor a kind gets this notice, and no response. */
static bool is_about_a_bad_frame(const Collide__V1__Response *response) {
    return response->kind_case == COLLIDE__V1__RESPONSE__KIND_NOTICE &&
           response->notice->code == COLLIDE__V1__CODE__CODE_INVALID_ARGUMENT;
}

/* Prints one message; `answered` tells whether it was a response rather than a push. */
static outcome show_frame(sender *self, link_frame frame, bool *answered) {
    Collide__V1__Response *response = collide__v1__response__unpack(NULL, frame.size, frame.bytes);
    if (response == NULL) {
        return fail_with(OUTCOME_NO_SERVER, "%s sent something that is not a Collide response",
                         session_address(self->run));
    }
    const Collide__V1__Response__KindCase kind = response->kind_case;
    const bool unknown_push = kind == COLLIDE__V1__RESPONSE__KIND__NOT_SET && response->id == 0;
    const bool refusal =
        kind == COLLIDE__V1__RESPONSE__KIND_ERROR || is_about_a_bad_frame(response);
    *answered = refusal || (kind != COLLIDE__V1__RESPONSE__KIND_UPDATE &&
                            kind != COLLIDE__V1__RESPONSE__KIND_NOTICE && !unknown_push);
    self->refused |= refusal;
    json_t *json = protojson_from_message(&response->base);
    output_json(json);
    json_decref(json);
    collide__v1__response__free_unpacked(response, NULL);
    return fflush(stdout) == 0 ? OUTCOME_OK : OUTCOME_REFUSED;
}

/* Not before there is something to send: a server gives a silent newcomer only a few seconds. */
static outcome connect_once(sender *self) {
    const cld_options options = session_client_options(self->run);
    return self->link != NULL ? OUTCOME_OK : wire_connect(self->run, &options, &self->link);
}

static void fill_in_token(Collide__V1__Request *request, const char *token) {
    char **field = NULL;
    if (request->kind_case == COLLIDE__V1__REQUEST__KIND_OPEN) {
        field = &request->open->token;
    } else if (request->kind_case == COLLIDE__V1__REQUEST__KIND_GET_STATUS) {
        field = &request->get_status->token;
    }
    if (field != NULL && token != NULL && (*field)[0] == '\0') {
        *field = (char *)token;
    }
}

static outcome exchange(sender *self, ProtobufCMessage *request) {
    TRY(connect_once(self));
    fill_in_token((Collide__V1__Request *)request, self->run->token);
    TRY(wire_send(self->run, self->link, (Collide__V1__Request *)request));
    failure why;
    for (bool answered = false; !answered;) {
        link_frame frame;
        if (link_receive(self->link, self->run->timeout_ms, &frame, &why) != CLD_OK) {
            return wire_failed(self->run, &why);
        }
        TRY(show_frame(self, frame, &answered));
    }
    return OUTCOME_OK;
}

static bool is_blank(const char *text, size_t length) {
    while (length > 0 && (*text == ' ' || *text == '\t' || *text == '\r')) {
        text++;
        length--;
    }
    return length == 0;
}

static outcome send_line(sender *self, const char *text, size_t length) {
    if (++self->line == 1 && length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        length -= 3;
    }
    if (is_blank(text, length)) {
        return OUTCOME_OK;
    }
    json_error_t why;
    json_t *json = json_loadb(text, length, JSON_REJECT_DUPLICATES, &why);
    if (json == NULL) {
        const bool too_big = json_error_code(&why) == json_error_numeric_overflow;
        return fail_with(OUTCOME_BAD_FILE, "line %zu, column %d: %s (%s)", self->line, why.column,
                         why.text,
                         too_big ? "put it in quotes" : "each line is one request, in UTF-8");
    }
    arena memory = {0};
    ProtobufCMessage *request = NULL;
    error err;
    const outcome result =
        protojson_to_message(json, &collide__v1__request__descriptor, &memory, &request, &err) ==
                STATUS_OK
            ? exchange(self, request)
            : fail_with(OUTCOME_BAD_FILE, "line %zu: %s", self->line, err.message);
    arena_free(&memory);
    json_decref(json);
    return result;
}

/* Reads once, and sends the lines that this completes. */
static outcome read_input(sender *self, bool *ended) {
    enum { CHUNK_BYTES = 1 << 16 };
    if (!LIST_RESERVE(NULL, &self->pending, CHUNK_BYTES)) {
        return fail_with(OUTCOME_BAD_FILE, "not enough memory for line %zu", self->line + 1);
    }
    char *start = self->pending.items, *fresh = start + self->pending.count;
    const ssize_t count = read(self->input, fresh, CHUNK_BYTES);
    if (count < 0) {
        return fail_with(OUTCOME_BAD_FILE, "cannot read the requests: %s", strerror(errno));
    }
    *ended = count == 0;
    if (*ended) {
        return send_line(self, start, self->pending.count);
    }
    const char *end = fresh + count;
    for (char *stop; (stop = memchr(fresh, '\n', (size_t)(end - fresh))) != NULL;) {
        TRY(send_line(self, start, (size_t)(stop - start)));
        start = fresh = stop + 1;
    }
    self->pending.count = (size_t)(end - start);
    memmove(self->pending.items, start, self->pending.count);
    return OUTCOME_OK;
}

static outcome show_pushes(sender *self, int timeout_ms) {
    for (;;) {
        link_frame frame;
        failure why;
        bool answered = false;
        const cld_code code = link_receive(self->link, timeout_ms, &frame, &why);
        if (code != CLD_OK) {
            return code == CLD_TIMEOUT ? OUTCOME_OK : wire_failed(self->run, &why);
        }
        TRY(show_frame(self, frame, &answered));
    }
}

static outcome converse(sender *self) {
    for (bool ended = false; !ended;) {
        struct pollfd watched[] = {{self->input, POLLIN, 0}, {-1, POLLIN, 0}};
        if (poll(watched, 1, 0) <= 0) {
            if (self->link != NULL) {
                watched[1].fd = link_descriptor(self->link);
                TRY(show_pushes(self, 0));
            }
            poll(watched, 2, -1);
        }
        if (watched[0].revents != 0) {
            TRY(read_input(self, &ended));
        }
    }
    TRY(connect_once(self));
    if (session_has(self->run, OPTION_FOLLOW)) {
        TRY(show_pushes(self, CLD_FOREVER));
    }
    return self->refused ? fail_with(OUTCOME_REFUSED, "the server refused at least one request")
                         : OUTCOME_OK;
}

static outcome send_requests(session *run) {
    const char *path = run->args.operand_count > 0 ? run->args.operands[0] : "-";
    sender self = {.run = run, .input = STDIN_FILENO};
    if (strcmp(path, "-") != 0 && (self.input = open(path, O_RDONLY | O_CLOEXEC)) < 0) {
        return fail_with(OUTCOME_BAD_FILE, "cannot read %s: %s", path, strerror(errno));
    }
    const outcome result = converse(&self);
    link_close(self.link);
    LIST_FREE(&self.pending);
    close(self.input);
    return result;
}

const command command_send = {
    .name = "send",
    .operands = "[FILE]",
    .max_operands = 1,
    .optional = WITH(FOLLOW),
    .summary = "send raw requests, as JSON Lines",
    .details = "Sends each line of FILE or standard input as a Request of collide.proto, in the\n"
               "standard JSON mapping, over one connection. Prints a line for each Response.\n"
               "Requests go as written, but for a missing token, which is filled in. So\n"
               "OPEN_MODE_RESUME disconnects a world's owner.\n",
    .examples = "  echo '{\"getStatus\": {}}' | collide send\n"
                "  collide send <<'END'\n"
                "  {\"open\": {\"mode\": \"OPEN_MODE_CREATE\"}}\n"
                "  {\"tick\": {\"put\": [{\"id\": 1, \"shape\": {\"sphere\": {\"radius\": 1}}}]}}\n"
                "  END\n",
    .run = send_requests,
};
