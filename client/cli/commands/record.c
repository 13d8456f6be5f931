#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/command.h"
#include "cli/parse.h"
#include "cli/report.h"
#include "cli/value.h"
#include "cli/wire.h"
#include "recording/recording.h"

enum { CHECK_FOR_SIGNALS_MS = 100 };

typedef struct {
    session *run;
    const char *path;
    server_link *link;
    arena memory;
    recording_writer file;
    uint64_t began_ns;
    uint64_t results, most_ticks; /* The first result is the world so far, and no new tick. */
    uint64_t first_tick, last_tick;
} recorder;

static volatile sig_atomic_t interrupted;

static void interrupt(int number) {
    (void)number;
    interrupted = true;
}

static outcome write_failed(const recorder *self, const char *cause) {
    return fail_with(OUTCOME_REFUSED, "cannot write %s: %s%s", self->path, cause,
                     self->results > 0 ? "; it plays up to its last whole tick" : "");
}

static outcome keep(recorder *self, link_frame frame) {
    const recording_entry entry = {frame.bytes, frame.size,
                                   (clock_now_ns() - self->began_ns) / 1000};
    error err;
    return recording_append(&self->file, &entry, &err) == STATUS_OK
               ? OUTCOME_OK
               : write_failed(self, err.message);
}

static outcome call(recorder *self, const Collide__V1__Request *request, link_frame *frame) {
    Collide__V1__Response *response = NULL;
    return wire_call(self->run, self->link, request, &self->memory, frame, &response);
}

static outcome create_file(recorder *self) {
    const int if_there = session_has(self->run, OPTION_FORCE) ? O_TRUNC : O_EXCL;
    const int descriptor = open(self->path, O_WRONLY | O_CREAT | O_CLOEXEC | if_there, 0666);
    error err;
    if (descriptor < 0) {
        return write_failed(self,
                            errno == EEXIST ? "it exists; --force replaces it" : strerror(errno));
    }
    return recording_begin(&self->file, descriptor, &err) == STATUS_OK
               ? OUTCOME_OK
               : write_failed(self, err.message);
}

/* The file is made only once the world has been found. */
static outcome begin(recorder *self) {
    const cld_options options = session_client_options(self->run);
    TRY(wire_connect(self->run, &options, &self->link));
    Collide__V1__Open join = COLLIDE__V1__OPEN__INIT;
    join.world = (char *)session_option(self->run, OPTION_WORLD);
    join.mode = COLLIDE__V1__OPEN_MODE__OPEN_MODE_JOIN;
    join.token = (char *)self->run->token;
    Collide__V1__Request request = {PROTOBUF_C_MESSAGE_INIT(&collide__v1__request__descriptor), 1,
                                    COLLIDE__V1__REQUEST__KIND_OPEN, .open = &join};
    link_frame frame;
    TRY(call(self, &request, &frame));
    TRY(create_file(self));
    self->began_ns = clock_now_ns();
    TRY(keep(self, frame));

    Collide__V1__Subscribe scene = COLLIDE__V1__SUBSCRIBE__INIT;
    scene.scene = true;
    request.kind_case = COLLIDE__V1__REQUEST__KIND_SUBSCRIBE;
    request.subscribe = &scene;
    return call(self, &request, &frame);
}

/* `ended` says that the world has. */
static outcome take_frame(recorder *self, link_frame frame, bool *ended) {
    arena_reset(&self->memory, SIZE_MAX);
    Collide__V1__Response *response = wire_unpack(frame.bytes, frame.size, &self->memory);
    if (response == NULL || response->kind_case != COLLIDE__V1__RESPONSE__KIND_UPDATE) {
        const bool notice =
            response != NULL && response->kind_case == COLLIDE__V1__RESPONSE__KIND_NOTICE;
        *ended = notice && (response->notice->code == COLLIDE__V1__CODE__CODE_NOT_FOUND ||
                            response->notice->code == COLLIDE__V1__CODE__CODE_DRAINING);
        if (notice && response->notice->code == COLLIDE__V1__CODE__CODE_LAGGING) {
            return write_failed(self, "the world went on faster than it could be recorded");
        }
        return *ended ? OUTCOME_OK : wire_read(self->run, frame, &self->memory, &response);
    }
    TRY(keep(self, frame));
    if (response->update->result != NULL) {
        self->last_tick = response->update->result->number;
        if (self->results++ == 0) {
            self->first_tick = self->last_tick;
            complain("recording world '%s'; Ctrl-C stops", session_option(self->run, OPTION_WORLD));
        }
    }
    return OUTCOME_OK;
}

static outcome follow(recorder *self) {
    /* A second signal ends the program, in case that it is stuck on the disk. */
    const struct sigaction once = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    for (bool ended = false; !ended && !interrupted && self->results <= self->most_ticks;) {
        link_frame frame;
        failure why;
        const cld_code code = link_receive(self->link, CHECK_FOR_SIGNALS_MS, &frame, &why);
        if (code != CLD_TIMEOUT) {
            TRY(code == CLD_OK ? take_frame(self, frame, &ended) : wire_failed(self->run, &why));
        }
    }
    return OUTCOME_OK;
}

static outcome record(session *run) {
    recorder self = {
        .run = run, .path = run->args.operands[0], .file.descriptor = -1, .most_ticks = UINT64_MAX};
    TRY(parse_whole("--ticks", session_option(run, OPTION_TICKS), 0, UINT64_MAX, &self.most_ticks));
    signal(SIGXFSZ, SIG_IGN);
    outcome result = begin(&self);
    if (result == OUTCOME_OK) {
        result = follow(&self);
    }
    if (self.file.descriptor >= 0 && close(self.file.descriptor) != 0 && result == OUTCOME_OK) {
        result = write_failed(&self, strerror(errno));
    }
    link_close(self.link);
    arena_free(&self.memory);
    TRY(result);
    report_record(run,
                  json_pack("{sososososo}", "file", value_text(self.path), "ticks",
                            value_count(self.results - (self.results > 0)), "from_tick",
                            value_count(self.first_tick), "to_tick", value_count(self.last_tick),
                            "bytes", value_count(self.file.size)));
    return OUTCOME_OK;
}

const command command_record = {
    .name = "record",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .required = WITH(WORLD),
    .optional = WITH(TICKS) | WITH(FORCE),
    .summary = "write a world and its ticks to a file",
    .details =
        "Writes the world as it is, and then each of its ticks with the results, until Ctrl-C\n"
        "or the end of the world. It joins as a guest, and never slows the owner.\n",
    .examples = "  collide record match.collide --world arena\n"
                "  collide record now.collide --world arena --ticks 0\n",
    .run = record,
};
