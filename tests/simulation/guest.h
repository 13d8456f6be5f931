/* Joins the match that a game is playing, follows and asks it, and holds all that it hears against
 * what the owner was told. */
#pragma once
#include "simulation/game.h"

typedef struct {
    stage *scene;
    const game *host;
    line through;
    const match *joined;
    bool subscribes, opened;

    bool following, has_scene, has_result;
    uint64_t tick; /* Of the last update. */
    hearsay heard;
    layout bodies;
    uint64_t shapes; /* Bit i is set while the id i is registered. */
} guest;

/* Handles the responses that the owner's results can explain by now, and connects if need be. */
void guest_attend(guest *self);

/* Sends some request. */
void guest_act(guest *self);

/* Asks for this many reports of status, to have much to read. */
void guest_binge(guest *self, size_t count);

void guest_leave(guest *self);

/* It has all its responses, and all the ticks that it subscribed to. */
bool guest_is_at_rest(const guest *self);
