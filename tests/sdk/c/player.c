/* Plays the shared scenario through libcollide. */
#include <inttypes.h>
#include <string.h>

#include "sdk/c/script.h"
#include "sdk/c/transcript.h"

enum { MAX_ROWS = 64 };

/* The next tick. `input` counts the rows. */
typedef struct {
    cld_tick_input input;
    uint64_t remove[MAX_ROWS], transformed[MAX_ROWS], teleports[MAX_ROWS], moved[MAX_ROWS];
    cld_body put[MAX_ROWS];
    cld_dvec3 positions[MAX_ROWS];
    cld_quat rotations[MAX_ROWS];
    cld_vec3 displacements[MAX_ROWS];
    cld_query queries[MAX_ROWS];
} draft;

typedef struct {
    const char *address, *ca_file, *token, *world;
    cld_client *owner, *guest;
    script words;
    draft next;
} player;

static void start_draft(draft *next) {
    next->input = (cld_tick_input){
        .remove = next->remove,
        .put = next->put,
        .transforms = {.ids = next->transformed,
                       .positions = next->positions,
                       .rotations = next->rotations,
                       .teleports = next->teleports},
        .moves = {.ids = next->moved, .displacements = next->displacements},
        .queries = next->queries,
    };
}

static size_t add_row(size_t *count) {
    if (*count == MAX_ROWS) {
        script_fail("a tick", "too many rows");
    }
    return (*count)++;
}

/* False if the step is of another kind. */
static bool add_to_draft(draft *next, const char *step, script *words) {
    cld_tick_input *input = &next->input;
    const bool teleport = strcmp(step, "teleport") == 0;
    if (strcmp(step, "remove") == 0) {
        next->remove[add_row(&input->remove_count)] = script_id(words);
    } else if (strcmp(step, "put") == 0) {
        next->put[add_row(&input->put_count)] = script_body(words);
    } else if (teleport || strcmp(step, "transform") == 0) {
        const size_t row = add_row(&input->transforms.count);
        next->transformed[row] = script_id(words);
        const cld_pose pose = script_pose(words);
        next->positions[row] = pose.position;
        next->rotations[row] = pose.rotation;
        if (teleport) {
            next->teleports[input->transforms.teleport_count++] = next->transformed[row];
        }
    } else if (strcmp(step, "move") == 0) {
        const size_t row = add_row(&input->moves.count);
        next->moved[row] = script_id(words);
        next->displacements[row] = script_vec3(words);
    } else if (strcmp(step, "query") == 0) {
        next->queries[add_row(&input->query_count)] = script_query(words);
    } else {
        return false;
    }
    return true;
}

static cld_client *dial(const player *self) {
    cld_client *client = cld_create(&(cld_options){.tls_ca_file = self->ca_file});
    if (client == NULL || cld_connect(client, self->address) != CLD_OK) {
        script_fail(self->address, client == NULL ? "no memory" : cld_last_error(client));
    }
    return client;
}

static cld_code play_open(player *self) {
    self->world = script_word(&self->words);
    const cld_open_options options = {.world = self->world,
                                      .token = self->token,
                                      .settings.history_ticks = script_count(&self->words)};
    const cld_opened *opened = NULL;
    const cld_code code = cld_open(self->owner, &options, &opened);
    if (code == CLD_OK) {
        printf("opened %" PRIu64 "\n", opened->tick);
    }
    return code;
}

static cld_code play_register(player *self) {
    const uint64_t id = script_id(&self->words);
    const cld_shape_info *info = NULL;
    const cld_code code = cld_register_shape(self->owner, id, script_shape(&self->words), &info);
    if (code == CLD_OK) {
        transcript_shape_info(info);
    }
    return code;
}

static cld_code tell_done(cld_code code) {
    if (code == CLD_OK) {
        puts("done");
    }
    return code;
}

static cld_code play_release(player *self) {
    return tell_done(cld_release_shape(self->owner, script_id(&self->words)));
}

static cld_code play_tick(player *self) {
    const bool all = script_count(&self->words) != 0;
    self->next.input.detail = (cld_detail){all, all, all, all};
    const cld_tick_result *result = NULL;
    const cld_code code = cld_tick(self->owner, &self->next.input, &result);
    if (code == CLD_OK) {
        transcript_tick_result(result);
    }
    start_draft(&self->next);
    return code;
}

static cld_code play_ask(player *self) {
    const cld_answers *answers = NULL;
    const cld_code code =
        cld_ask(self->owner, self->next.queries, self->next.input.query_count, &answers);
    if (code == CLD_OK) {
        transcript_answers(answers);
    }
    self->next.input.query_count = 0;
    return code;
}

static cld_code play_watch(player *self) {
    cld_destroy(self->guest);
    self->guest = dial(self);
    const cld_open_options options = {
        .world = self->world, .mode = CLD_OPEN_JOIN, .token = self->token};
    const cld_code code = cld_open(self->guest, &options, NULL);
    return code == CLD_OK ? tell_done(cld_subscribe(self->guest, false)) : code;
}

static cld_code play_update(player *self) {
    const cld_message *message = NULL;
    cld_code code = cld_poll(self->guest, CLD_FOREVER, &message);
    code = code == CLD_OK ? message->error.code : code;
    if (code == CLD_OK) {
        transcript_update(message->update.result);
    }
    return code;
}

static cld_code play_status(player *self) {
    const cld_status *status = NULL;
    const cld_code code = cld_get_status(self->owner, self->token, &status);
    if (code == CLD_OK) {
        transcript_status(status);
    }
    return code;
}

static cld_code play_restart(player *self) {
    (void)self;
    puts("restart");
    if (fflush(stdout) != 0 || getchar() != '\n') {
        script_fail("restart", "no reply");
    }
    return CLD_OK;
}

static cld_code play_rebuilds(player *self) {
    printf("rebuilds %" PRIu64 "\n", cld_get_reconnections(self->owner).rebuilds);
    return CLD_OK;
}

static cld_code play(player *self, const char *step) {
    static const struct {
        const char *name;
        cld_code (*run)(player *);
    } steps[] = {
        {"open", play_open},         {"register", play_register}, {"release", play_release},
        {"tick", play_tick},         {"ask", play_ask},           {"watch", play_watch},
        {"update", play_update},     {"status", play_status},     {"restart", play_restart},
        {"rebuilds", play_rebuilds},
    };
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (strcmp(step, steps[i].name) == 0) {
            return steps[i].run(self);
        }
    }
    if (!add_to_draft(&self->next, step, &self->words)) {
        script_fail("no such step", step);
    }
    return CLD_OK;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        script_fail("usage", "ADDRESS CA_FILE TOKEN SCENARIO");
    }
    player self = {.address = argv[1], .ca_file = argv[2], .token = argv[3]};
    self.words.file = fopen(argv[4], "r");
    if (self.words.file == NULL) {
        script_fail("cannot open", argv[4]);
    }
    self.owner = dial(&self);
    start_draft(&self.next);
    for (const char *step = NULL; (step = script_step(&self.words)) != NULL;) {
        const cld_code code = play(&self, step);
        if (code != CLD_OK) {
            printf("error %d\n", (int)code);
        }
    }
    cld_destroy(self.guest);
    cld_destroy(self.owner);
    return fclose(self.words.file) == 0 ? 0 : 1;
}
