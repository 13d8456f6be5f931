/* The owner of one match after another. It resumes and resends as the protocol says, and holds each
 * result against the model. */
#pragma once
#include "simulation/draft.h"

typedef struct {
    stage *scene;
    uint32_t mean_ticks; /* Of a match. */
    bool opened;
    /* The one that is not in use may be half dead: given up, but not known to the server as such.
     */
    line lines[2];
    size_t in_use;
    match *played;
    uint64_t lost_ms, failures_when_connected; /* Of the last line that was opened. */
    draft latest;
    uint64_t failures_when_composed;
    byte_queue result; /* Of the last tick that was answered. */
    hearsay heard;
} game;

/* Handles the responses that have come, and connects if need be. */
void game_attend(game *self);

/* Sends the next tick or ends the match, unless it is waiting for something. */
void game_act(game *self);

/* Loses the connection, with or without the server's noticing. */
void game_stumble(game *self);

bool game_is_at_rest(const game *self);
void game_free(game *self);
