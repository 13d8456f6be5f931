#include "simulation/game.h"

#include <string.h>

static line *current(game *self) {
    return &self->lines[self->in_use];
}

static bool owes_a_tick(const game *self) {
    return self->played->sent > match_answered(self->played);
}

static void open_match(game *self) {
    if (self->played == NULL || self->played->over) {
        self->played = stage_add_match(self->scene);
        self->heard = (hearsay){0};
    }
    match *played = self->played;
    if (played->epoch == 0) {
        line_send(current(self), OPEN(CREATE, played->name,
                                      .settings = MESSAGE(Settings, settings,
                                                          .history_ticks = MATCH_HISTORY_TICKS)));
        return;
    }
    line_send(current(self), OPEN(RESUME, played->name, .epoch = played->epoch));
    if (played->sent > 0) {
        draft_send(&self->latest, current(self));
    }
}

static void note_loss(game *self) {
    self->lost_ms = self->opened ? self->scene->now_ms : self->lost_ms;
    self->opened = false;
}

static void hang_up(game *self) {
    note_loss(self);
    line_disconnect(current(self));
}

static void on_opened(game *self, const response *message, awaited asked) {
    stage *scene = self->scene;
    match *played = self->played;
    if (message->kind_case == COLLIDE__V1__RESPONSE__KIND_OPENED) {
        const Collide__V1__Opened *opened = message->opened;
        EXPECT(scene, played->epoch == 0 || opened->epoch == played->epoch);
        EXPECT(scene, opened->tick >= match_answered(played) && opened->tick <= played->sent);
        scene->tally.resumes += played->epoch != 0;
        played->epoch = opened->epoch;
        self->opened = true;
        self->failures_when_connected = current(self)->failures;
        return;
    }
    if (message->error->code == COLLIDE__V1__CODE__CODE_NOT_FOUND) {
        EXPECT(scene, scene->now_ms - self->lost_ms >= scene->limits.grace_ms ||
                          scene->failures > self->failures_when_connected);
        scene->tally.lost_worlds++;
        played->over = true;
    } else {
        stage_excuse(scene, message->error, asked.failures);
    }
    hang_up(self);
}

/* A shape that could not be registered is then not found. */
static void excuse_in_draft(game *self, const Collide__V1__Error *refusal) {
    if (refusal->code == COLLIDE__V1__CODE__CODE_NOT_FOUND && self->latest.shape_id != 0) {
        EXPECT(self->scene, self->scene->failures > self->failures_when_composed);
    } else {
        stage_excuse(self->scene, refusal, self->failures_when_composed);
    }
}

static void record_result(game *self, const Collide__V1__TickResult *result) {
    stage *scene = self->scene;
    match *played = self->played;
    for (size_t i = 0; i < result->n_rejections; i++) {
        excuse_in_draft(self, result->rejections[i]->error);
    }
    match_tick now = played->ticks.items[match_answered(played)];
    model_apply(&now.bodies, &self->latest.tick, result);
    now.overflowed = result->overflow != NULL;
    if (!now.overflowed) {
        now.judged = now.bodies;
    } else if (scene->limits.pairs >= MODEL_BODIES * MODEL_BODIES) {
        stage_excuse(scene, result->overflow, self->failures_when_composed);
    }
    EXPECT(scene, model_hear(&self->heard, result->contacts));
    EXPECT(scene, model_explains(&now.judged, &self->heard, true));
    EXPECT(scene, LIST_RESERVE(NULL, &played->ticks, 1));
    LIST_PUSH(&played->ticks, now);
    scene->tally.ticks++;
    scene->tally.overflows += now.overflowed;
    scene->tally.events += result->contacts == NULL ? 0 : result->contacts->n_events;
}

static void on_result(game *self, const Collide__V1__TickResult *result) {
    stage *scene = self->scene;
    EXPECT(scene, result->number == self->played->sent);
    if (result->overflow != NULL && strstr(result->overflow->message, "rejections") != NULL) {
        /* Nobody can tell which rows took effect. */
        stage_excuse(scene, result->overflow, self->failures_when_composed);
        self->played->over = true;
        hang_up(self);
        return;
    }
    const size_t count = collide__v1__tick_result__get_packed_size(result);
    uint8_t *packed = line_grow(current(self), &self->result, count);
    collide__v1__tick_result__pack(result, packed);
    if (owes_a_tick(self)) {
        record_result(self, result);
    } else {
        EXPECT(scene, self->result.count == 2 * count);
        EXPECT(scene, memcmp(self->result.items, packed, count) == 0);
        scene->tally.repeats++;
    }
    line_shrink(&self->result, self->result.count - count);
}

static void on_status(game *self, const Collide__V1__Status *report) {
    const match *played = self->played;
    size_t found = 0;
    for (size_t i = 0; i < report->n_worlds; i++) {
        const Collide__V1__WorldStatus *world = report->worlds[i];
        if (strcmp(world->name, played->name) == 0) {
            found++;
            EXPECT(self->scene, world->owned && world->tick == match_answered(played));
            EXPECT(self->scene,
                   world->bodies == model_count_bodies(&played->ticks.items[world->tick].bodies));
        }
    }
    EXPECT(self->scene, found == 1);
}

static void handle(game *self, const response *message) {
    const awaited asked = line_take(current(self), message);
    if (message->kind_case == COLLIDE__V1__RESPONSE__KIND_NOTICE) {
        line_excuse_end(current(self), message->notice);
        hang_up(self);
    } else if (asked.kind == COLLIDE__V1__REQUEST__KIND_OPEN) {
        on_opened(self, message, asked);
    } else if (message->kind_case == COLLIDE__V1__RESPONSE__KIND_ERROR) {
        excuse_in_draft(self, message->error);
        if (asked.kind == COLLIDE__V1__REQUEST__KIND_CLOSE) {
            hang_up(self);
        }
    } else if (asked.kind == COLLIDE__V1__REQUEST__KIND_TICK) {
        EXPECT(self->scene, message->kind_case == COLLIDE__V1__RESPONSE__KIND_TICK_RESULT);
        on_result(self, message->tick_result);
    } else if (asked.kind == COLLIDE__V1__REQUEST__KIND_GET_STATUS) {
        on_status(self, message->status);
    } else if (asked.kind == COLLIDE__V1__REQUEST__KIND_CLOSE) {
        self->opened = false;
        open_match(self);
    }
}

static void attend_to_former(game *self) {
    line *former = &self->lines[!self->in_use];
    for (const response *message; (message = line_peek(former)) != NULL;) {
        line_take(former, message);
        self->scene->tally.fencings += message->kind_case == COLLIDE__V1__RESPONSE__KIND_NOTICE &&
                                       message->notice->code == COLLIDE__V1__CODE__CODE_SUPERSEDED;
    }
    if (former->ended) {
        line_disconnect(former);
    }
}

void game_attend(game *self) {
    attend_to_former(self);
    line *through = current(self);
    for (const response *message; (message = line_peek(through)) != NULL;) {
        handle(self, message);
    }
    if (through->ended) {
        line_excuse_end(through, NULL);
        hang_up(self);
    }
    if (!through->connected) {
        line_connect(through, self->scene);
        open_match(self);
    } else if (through->awaiting.count == 0 && owes_a_tick(self)) {
        draft_send(&self->latest, through);
    }
}

static bool is_free(const game *self) {
    return self->opened && self->lines[self->in_use].awaiting.count == 0 && !owes_a_tick(self);
}

void game_act(game *self) {
    stage *scene = self->scene;
    match *played = self->played;
    if (!is_free(self)) {
        return;
    }
    if (stage_one_in(scene, self->mean_ticks)) {
        played->over = true;
        line_send(current(self), CLOSE(.destroy = stage_one_in(scene, 2)));
    } else if (stage_one_in(scene, 64)) {
        line_send(current(self), GET_STATUS);
    } else {
        self->failures_when_composed = scene->failures;
        draft_compose(&self->latest, scene, &played->ticks.items[played->sent].bodies,
                      played->sent + 1);
        played->sent++;
        draft_send(&self->latest, current(self));
    }
}

void game_stumble(game *self) {
    if (self->opened && !self->played->over && !self->lines[!self->in_use].connected &&
        stage_one_in(self->scene, 2)) {
        note_loss(self);
        self->in_use = !self->in_use;
    } else {
        hang_up(self);
    }
}

bool game_is_at_rest(const game *self) {
    return is_free(self) && !self->lines[!self->in_use].connected;
}

void game_free(game *self) {
    line_disconnect(&self->lines[0]);
    line_disconnect(&self->lines[1]);
    LIST_FREE(&self->result);
}
