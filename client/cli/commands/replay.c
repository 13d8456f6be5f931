#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/command.h"
#include "cli/parse.h"
#include "cli/report.h"
#include "cli/value.h"
#include "cli/verify.h"
#include "cli/wire.h"
#include "recording/recording.h"

/* A pause in a match is cut to this, with --paced. */
#define LONGEST_PAUSE_NS UINT64_C(2000000000)

typedef struct {
    session *run;
    const char *path;
    recording_reader file;
    server_link *link;
    arena memory; /* For one entry and its response. */
    verifier check;
    uint64_t until;
    bool opened, started;
    uint64_t ticks, first_tick, last_tick;
    uint64_t last_microseconds, due_ns;
} player;

#define REQUEST(KIND, ...)                                                                         \
    (&(Collide__V1__Request){PROTOBUF_C_MESSAGE_INIT(&collide__v1__request__descriptor), 1,        \
                             COLLIDE__V1__REQUEST__KIND_##KIND, __VA_ARGS__})

static outcome bad_file(const player *self, const char *cause) {
    if (self->ticks > 0) {
        return fail_with(OUTCOME_BAD_FILE, "cannot read %s after tick %" PRIu64 ": %s", self->path,
                         self->last_tick, cause);
    }
    return fail_with(OUTCOME_BAD_FILE, "cannot read %s: %s", self->path, cause);
}

static outcome call(player *self, const Collide__V1__Request *request,
                    Collide__V1__Response__KindCase expected, Collide__V1__Response **response) {
    link_frame frame;
    TRY(wire_call(self->run, self->link, request, &self->memory, &frame, response));
    return (*response)->kind_case == expected
               ? OUTCOME_OK
               : fail_with(OUTCOME_NO_SERVER, "%s gave the wrong kind of response",
                           session_address(self->run));
}

static outcome open_world(player *self, const Collide__V1__Opened *recorded) {
    session *run = self->run;
    uint64_t workers = 1;
    TRY(parse_whole("--workers", session_option(run, OPTION_WORKERS), 1, 256, &workers));
    cld_options options = session_client_options(run);
    options.workers = (unsigned)workers;
    TRY(wire_connect(run, &options, &self->link));

    Collide__V1__Settings settings = COLLIDE__V1__SETTINGS__INIT;
    settings = recorded->settings != NULL ? *recorded->settings : settings;
    settings.keep = session_has(run, OPTION_WORLD);
    Collide__V1__Open create = COLLIDE__V1__OPEN__INIT;
    create.world = (char *)session_option(run, OPTION_WORLD);
    create.mode = COLLIDE__V1__OPEN_MODE__OPEN_MODE_CREATE;
    create.token = (char *)run->token;
    create.settings = &settings;
    Collide__V1__Response *response = NULL;
    TRY(call(self, REQUEST(OPEN, .open = &create), COLLIDE__V1__RESPONSE__KIND_OPENED, &response));
    self->opened = true;
    self->check.exact = strcmp(recorded->server_version, response->opened->server_version) == 0;
    return OUTCOME_OK;
}

/* A character does not know what it stands on until it has moved. */
static bool add_standstills(Collide__V1__Tick *tick, arena *memory) {
    Collide__V1__Moves *moves = tick->moves = ARENA_ARRAY(memory, Collide__V1__Moves, 1);
    if (moves == NULL) {
        return false;
    }
    collide__v1__moves__init(moves);
    moves->ids = ARENA_ARRAY(memory, uint64_t, tick->n_put);
    moves->displacements = ARENA_ZEROED(memory, float, 3 * tick->n_put);
    for (size_t i = 0; moves->ids != NULL && i < tick->n_put; i++) {
        if (tick->put[i]->character != NULL) {
            moves->ids[moves->n_ids++] = tick->put[i]->id;
        }
    }
    moves->n_displacements = 3 * moves->n_ids;
    return moves->ids != NULL && moves->displacements != NULL;
}

static void keep_pace(player *self, uint64_t microseconds) {
    const uint64_t pause = microseconds - self->last_microseconds;
    self->last_microseconds = microseconds;
    self->due_ns = self->ticks == 0                  ? clock_now_ns()
                   : pause > LONGEST_PAUSE_NS / 1000 ? self->due_ns + LONGEST_PAUSE_NS
                                                     : self->due_ns + 1000 * pause;
    const struct timespec due = {(time_t)(self->due_ns / 1000000000),
                                 (long)(self->due_ns % 1000000000)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

static outcome play_tick(player *self, const Collide__V1__Update *update, bool is_start) {
    if (is_start && !add_standstills(update->tick, &self->memory)) {
        return fail_with(OUTCOME_REFUSED, "not enough memory for the first tick");
    }
    Collide__V1__Response *response = NULL;
    TRY(call(self, REQUEST(TICK, .tick = update->tick), COLLIDE__V1__RESPONSE__KIND_TICK_RESULT,
             &response));
    self->ticks += !is_start;
    self->last_tick = response->tick_result->number;
    error err;
    if (session_has(self->run, OPTION_VERIFY) &&
        (is_start ? verify_start(&self->check, update->result, response->tick_result, &err)
                  : verify_tick(&self->check, update->tick, update->result, response->tick_result,
                                &err)) != STATUS_OK) {
        return fail_with(OUTCOME_DIFFERS, "tick %" PRIu64 ": %s", self->last_tick, err.message);
    }
    return OUTCOME_OK;
}

/* `done` says that --until has been reached. */
static outcome play_update(player *self, const Collide__V1__Update *update, uint64_t microseconds,
                           bool *done) {
    Collide__V1__Response *response = NULL;
    if (update->register_shape != NULL) {
        return call(self, REQUEST(REGISTER_SHAPE, .register_shape = update->register_shape),
                    COLLIDE__V1__RESPONSE__KIND_SHAPE_INFO, &response);
    }
    if (update->release_shape != NULL) {
        return call(self, REQUEST(RELEASE_SHAPE, .release_shape = update->release_shape),
                    COLLIDE__V1__RESPONSE__KIND_DONE, &response);
    }
    if (update->result == NULL) {
        return bad_file(self, "it holds an update that this version does not know");
    }
    const bool is_start = !self->started;
    self->started = true;
    self->first_tick = is_start ? update->result->number : self->first_tick;
    *done = update->result->number > self->until;
    if (*done && is_start) {
        return fail_with(OUTCOME_USAGE, "--until is %" PRIu64 ", but %s begins at tick %" PRIu64,
                         self->until, self->path, self->first_tick);
    }
    if (*done || update->tick == NULL) {
        return OUTCOME_OK;
    }
    if (session_has(self->run, OPTION_PACED)) {
        keep_pace(self, microseconds);
    }
    return play_tick(self, update, is_start);
}

static outcome play(player *self, int descriptor) {
    error err;
    if (recording_open(&self->file, descriptor, &err) != STATUS_OK) {
        return bad_file(self, err.message);
    }
    for (bool done = false; !done;) {
        recording_entry entry;
        if (recording_next(&self->file, &entry, &err) != STATUS_OK) {
            return bad_file(self, err.message);
        }
        if (entry.bytes == NULL) {
            break;
        }
        arena_reset(&self->memory, SIZE_MAX);
        const Collide__V1__Response *said = wire_unpack(entry.bytes, entry.size, &self->memory);
        if (said == NULL ||
            said->kind_case != (self->opened ? COLLIDE__V1__RESPONSE__KIND_UPDATE
                                             : COLLIDE__V1__RESPONSE__KIND_OPENED)) {
            return bad_file(self, "it holds an entry that does not belong in a recording");
        }
        TRY(self->opened ? play_update(self, said->update, entry.microseconds, &done)
                         : open_world(self, said->opened));
    }
    return self->started ? OUTCOME_OK : bad_file(self, "it ends before it has told the world");
}

static void show(const player *self) {
    if (self->file.cut_short) {
        complain("warning: %s is cut short, and was played up to its last whole tick", self->path);
    }
    json_t *verified = !session_has(self->run, OPTION_VERIFY) ? json_null()
                       : self->check.exact                    ? json_string("exactly")
                                                              : json_string("nearly");
    report_record(self->run,
                  json_pack("{sosososbso}", "ticks", value_count(self->ticks), "from_tick",
                            value_count(self->first_tick), "to_tick", value_count(self->last_tick),
                            "cut_short", self->file.cut_short, "verified", verified));
}

/* Only hanging up would race with the next command, which might still find the world owned. */
static outcome leave_world(player *self, bool destroy) {
    Collide__V1__Close leave = COLLIDE__V1__CLOSE__INIT;
    Collide__V1__Response *response = NULL;
    leave.destroy = destroy;
    return call(self, REQUEST(CLOSE, .close = &leave), COLLIDE__V1__RESPONSE__KIND_DONE, &response);
}

/* Creating it would wipe a world that awaits its owner. */
static outcome check_name_is_free(session *run) {
    const cld_world_status *world = NULL;
    TRY(session_connect(run));
    TRY(session_find_world(run, &world));
    return world == NULL ? OUTCOME_OK
                         : fail_with(OUTCOME_REFUSED,
                                     "world '%s' exists, and a replay needs a new one: use another "
                                     "name, or delete it with `collide destroy`",
                                     world->name);
}

static outcome replay(session *run) {
    player self = {.run = run, .path = run->args.operands[0], .until = UINT64_MAX};
    TRY(parse_id("--until", session_option(run, OPTION_UNTIL), &self.until));
    if (run->address == NULL && !session_has(run, OPTION_WORLD)) {
        run->address = "embedded:";
    } else if (session_has(run, OPTION_WORKERS)) {
        if (session_has(run, OPTION_SERVER) || session_has(run, OPTION_WORLD)) {
            return fail_with(OUTCOME_USAGE, "--workers is for a replay in this process, so it goes "
                                            "with neither --server nor --world");
        }
        run->address = "embedded:";
    }
    if (session_has(run, OPTION_WORLD)) {
        TRY(check_name_is_free(run));
    }
    const int descriptor = open(self.path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return bad_file(&self, strerror(errno));
    }
    outcome result = play(&self, descriptor);
    if (self.opened && result != OUTCOME_NO_SERVER) {
        /* A world is of most use at the tick that differed. */
        const outcome left = leave_world(&self, result != OUTCOME_OK && result != OUTCOME_DIFFERS);
        result = result == OUTCOME_OK ? left : result;
    }
    if (result == OUTCOME_OK) {
        show(&self);
    }
    link_close(self.link);
    verifier_free(&self.check);
    arena_free(&self.memory);
    recording_free(&self.file);
    close(descriptor);
    return result;
}

const command command_replay = {
    .name = "replay",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .optional = WITH(WORLD) | WITH(VERIFY) | WITH(UNTIL) | WITH(PACED) | WITH(WORKERS),
    .summary = "play a recording, and check its results",
    .details = "Plays a recording in a new world. With no world and no server named, it needs no\n"
               "daemon. A world that is named is kept afterwards, to be asked about.\n",
    .examples = "  collide replay match.collide --verify --workers 4\n"
                "  collide replay match.collide --until 5120 --world inquest\n",
    .run = replay,
};
