#include "simulation/guest.h"

#include <string.h>

enum { MAX_AWAITED = 4, LONG_ASK_RAYS = 2100 };

void guest_leave(guest *self) {
    line_disconnect(&self->through);
    self->opened = self->following = false;
}

static void subscribe(guest *self) {
    const bool scene = stage_one_in(self->scene, 2);
    line_send(&self->through, SUBSCRIBE(.scene = scene))->scene = scene;
}

static bool has_code(const response *message, Collide__V1__Code code) {
    return (message->kind_case == COLLIDE__V1__RESPONSE__KIND_ERROR ||
            message->kind_case == COLLIDE__V1__RESPONSE__KIND_NOTICE) &&
           message->error->code == code;
}

/* 0 if it tells of none. */
static uint64_t tick_of(const response *message) {
    if (message->kind_case == COLLIDE__V1__RESPONSE__KIND_ANSWERS) {
        return message->answers->tick;
    }
    const bool update = message->kind_case == COLLIDE__V1__RESPONSE__KIND_UPDATE;
    return update && message->update->result != NULL ? message->update->result->number : 0;
}

static uint64_t bit_of_shape(const guest *self, uint64_t id) {
    EXPECT(self->scene, self->has_scene && id < 64);
    return UINT64_C(1) << id;
}

static void follow_scene(guest *self, const Collide__V1__Update *update) {
    if (update->register_shape != NULL) {
        EXPECT(self->scene, !(self->shapes & bit_of_shape(self, update->register_shape->id)));
        self->shapes |= bit_of_shape(self, update->register_shape->id);
    }
    if (update->release_shape != NULL) {
        EXPECT(self->scene, self->shapes & bit_of_shape(self, update->release_shape->id));
        self->shapes &= ~bit_of_shape(self, update->release_shape->id);
    }
    if (update->tick == NULL) {
        return;
    }
    EXPECT(self->scene, self->has_scene && update->result != NULL);
    for (size_t row = 0; row < update->tick->n_put; row++) {
        const Collide__V1__Shape *used = update->tick->put[row]->shape;
        EXPECT(self->scene, used->kind_case != COLLIDE__V1__SHAPE__KIND_ID ||
                                model_was_rejected(update->result, "put", row) ||
                                self->shapes & bit_of_shape(self, used->id));
    }
    model_apply(&self->bodies, update->tick, update->result);
}

static void on_update(guest *self, const Collide__V1__Update *update) {
    stage *scene = self->scene;
    EXPECT(scene, self->following);
    follow_scene(self, update);
    const Collide__V1__TickResult *result = update->result;
    if (result == NULL) {
        return;
    }
    EXPECT(scene, !self->has_result || result->number == self->tick + 1);
    self->has_result = true;
    self->tick = result->number;
    const match_tick *truth = &self->joined->ticks.items[self->tick];
    EXPECT(scene, model_hear(&self->heard, result->contacts));
    /* A newcomer is not told the depth of contacts that an overflow keeps from being lost. */
    EXPECT(scene, model_explains(&truth->judged, &self->heard, !truth->overflowed));
    EXPECT(scene, !self->has_scene || memcmp(&self->bodies, &truth->bodies, sizeof(layout)) == 0);
    scene->tally.updates++;
}

static void on_answers(guest *self, const Collide__V1__Answers *answers, awaited asked) {
    stage *scene = self->scene;
    EXPECT(scene, answers->tick >= asked.answered && answers->n_answers == 1);
    const Collide__V1__Answer *answer = answers->answers[0];
    const uint64_t seen = asked.rewind == 0 ? answers->tick : asked.rewind;
    const bool forgotten = answers->tick - seen >= MATCH_HISTORY_TICKS;
    if (answer->kind_case == COLLIDE__V1__ANSWER__KIND_HITS) {
        EXPECT(scene, !forgotten);
        EXPECT(scene, model_explains_hits(&self->joined->ticks.items[seen].bodies, answer->hits));
        scene->tally.answers++;
    } else if (answer->error->code == COLLIDE__V1__CODE__CODE_OUT_OF_RANGE) {
        EXPECT(scene, forgotten);
    } else {
        stage_excuse(scene, answer->error, asked.failures);
    }
}

static void on_notice(guest *self, const Collide__V1__Error *notice) {
    if (notice->code == COLLIDE__V1__CODE__CODE_LAGGING) {
        EXPECT(self->scene, self->following);
        self->scene->tally.lags++;
        self->following = false;
    } else {
        line_excuse_end(&self->through, notice);
        guest_leave(self);
    }
}

static void on_done(guest *self, awaited asked) {
    EXPECT(self->scene, asked.kind == COLLIDE__V1__REQUEST__KIND_SUBSCRIBE);
    self->following = true;
    self->has_scene = asked.scene;
    self->has_result = false;
    self->heard = (hearsay){0};
    self->bodies = (layout){0};
    self->shapes = 0;
}

static void handle(guest *self, const response *message) {
    const awaited asked = line_take(&self->through, message);
    switch (message->kind_case) {
    case COLLIDE__V1__RESPONSE__KIND_OPENED:
        EXPECT(self->scene, message->opened->epoch == self->joined->epoch);
        self->opened = true;
        break;
    case COLLIDE__V1__RESPONSE__KIND_UPDATE:
        on_update(self, message->update);
        break;
    case COLLIDE__V1__RESPONSE__KIND_ANSWERS:
        on_answers(self, message->answers, asked);
        break;
    case COLLIDE__V1__RESPONSE__KIND_NOTICE:
        on_notice(self, message->notice);
        break;
    case COLLIDE__V1__RESPONSE__KIND_DONE:
        on_done(self, asked);
        break;
    case COLLIDE__V1__RESPONSE__KIND_ERROR:
        if (asked.kind == COLLIDE__V1__REQUEST__KIND_TICK) {
            EXPECT(self->scene, has_code(message, COLLIDE__V1__CODE__CODE_PERMISSION_DENIED));
        } else {
            stage_excuse(self->scene, message->error, asked.failures);
        }
        if (!self->opened) {
            guest_leave(self);
        }
        break;
    default:
        EXPECT(self->scene, asked.kind == COLLIDE__V1__REQUEST__KIND_GET_STATUS);
    }
}

static bool has_every_tick(const guest *self) {
    return !self->following || (self->has_result && self->tick >= match_answered(self->joined));
}

/* False if a response has to wait for the owner to hear the same. */
static bool read_responses(guest *self) {
    for (const response *message; (message = line_peek(&self->through)) != NULL;) {
        const bool gone = has_code(message, COLLIDE__V1__CODE__CODE_NOT_FOUND);
        EXPECT(self->scene, tick_of(message) <= self->joined->sent);
        if (!gone && tick_of(message) <= match_answered(self->joined)) {
            handle(self, message);
        } else if (self->joined->over) {
            EXPECT(self->scene, !gone || has_every_tick(self));
            guest_leave(self);
        } else {
            return false;
        }
    }
    return true;
}

void guest_attend(guest *self) {
    line *through = &self->through;
    if (!read_responses(self)) {
        return;
    }
    if (through->ended) {
        line_excuse_end(through, NULL);
        guest_leave(self);
    }
    const match *playing = self->host->played;
    if (!through->connected && playing != NULL && playing->epoch != 0 && !playing->over) {
        self->joined = playing;
        line_connect(through, self->scene);
        line_send(through, OPEN(JOIN, (char *)playing->name, .epoch = playing->epoch));
    } else if (self->opened && self->subscribes && !self->following &&
               through->awaiting.count == 0) {
        subscribe(self);
    }
}

/* All rays but the first miss. There are enough in a long Ask to have it set aside. */
static void ask(guest *self) {
    static double origins[LONG_ASK_RAYS][3];
    static float directions[LONG_ASK_RAYS][3];
    stage *scene = self->scene;
    const size_t count = stage_one_in(scene, 64) ? LONG_ASK_RAYS : 1;
    for (size_t i = 0; i < count; i++) {
        origins[i][0] = MODEL_RAY_START;
        origins[i][1] = 10.0 * (double)i;
        directions[i][0] = 1;
    }
    Collide__V1__Query *rays =
        QUERY(RAYS, Rays, rays, .n_origins = 3 * count, .origins = (double *)origins,
              .n_directions = 3 * count, .directions = (float *)directions);
    rays->pick = COLLIDE__V1__PICK__PICK_ALL;
    const uint64_t answered = match_answered(self->joined);
    const uint64_t age = random_below(&scene->random, 2 * MATCH_HISTORY_TICKS);
    const uint64_t rewind = age <= MATCH_HISTORY_TICKS && age < answered ? answered - age : 0;
    rays->rewind = rewind == 0 ? NULL : MESSAGE(Rewind, rewind, .from_tick = rewind);
    awaited *asked = line_send(&self->through, ASK(rays));
    asked->answered = answered;
    asked->rewind = rewind;
}

void guest_act(guest *self) {
    if (!self->opened || self->through.awaiting.count >= MAX_AWAITED) {
        return;
    }
    if (stage_one_in(self->scene, 16)) {
        line_send(&self->through, TICK(COLUMN(uint64_t, remove, 1)));
    } else if (self->subscribes && stage_one_in(self->scene, 16)) {
        subscribe(self);
    } else {
        ask(self);
    }
}

void guest_binge(guest *self, size_t count) {
    for (size_t i = 0; self->opened && i < count; i++) {
        line_send(&self->through, GET_STATUS);
    }
}

bool guest_is_at_rest(const guest *self) {
    return self->opened && self->through.awaiting.count == 0 && self->through.input.count == 0 &&
           self->following == self->subscribes && has_every_tick(self);
}
