/* What a world holds. Only this layer's files look inside. */
#pragma once
#include "base/table.h"
#include "shape/clearing.h"
#include "shape/impact.h"
#include "world/box_tree.h"
#include "world/character.h"
#include "world/rows.h"
#include "world/world.h"

#define NO_INDEX UINT32_MAX

/* Distances that differ from a threshold by no more than this count as on it, so that a pair at
 * rest exactly there does not flicker with rounding. */
#define THRESHOLD_SLACK ADVANCE_TOLERANCE

/* In radians: how far from a body's new rotation its spin may end. */
#define SPIN_MISMATCH 0.01

/* Laid out by cache lines. The first is enough to see that two bodies are far apart. */
typedef struct {
    _Alignas(64) aabb fat; /* Its box in the broadphase, with room to move. */
    float extent;          /* Its shape's, rounded up, and a character's reach. */
    uint8_t motion, layer;
    bool sensor : 1, is_character : 1, in_tree : 1;
    bool fat_fits : 1;          /* `fat` is not to be kept if it was made for one fast move. */
    bool swept : 1, jumped : 1; /* In step `moved_in`, it travelled; it was set down somewhere. */
    bool unpaired; /* Its box has changed, and the pairs that this makes are still to be found. */
    placement at;

    shape *shape; /* NULL in a free slot. */
    uint64_t id, moved_in, ignore_layers;
    uint32_t group;
    uint32_t first_pair; /* In a free slot, the next free one. */

    uint64_t added_in;  /* The step; it tells a body from an earlier one with the same id. */
    uint32_t character; /* Its place among them, if it is one. */
    float leeway;       /* A character's reach, and how far it last strayed from its route. */
} body;

/* Pairs of one class take the same branches, so a tick takes them together. */
enum { PAIR_CLASS_CONCAVE = 25, PAIR_CLASSES = 30 };

/* What every tick checks of a pair. */
typedef struct {
    uint32_t bodies[2]; /* The first hosts the second. NO_INDEX in a free slot. */
    /* Until the bodies' odometers add up to more than this, nothing can happen between them. */
    double wake_at;
    uint32_t terrain; /* Its place among them, if it is concave. */
    uint8_t class;
    bool touching, penetrating;
} pair_gate;

/* A pair of bodies whose boxes overlap, or that are in contact. */
typedef struct {
    _Alignas(64) contact_cache cache;
    contact last; /* While touching: at the end of the last tick, in the world. */
} pair;

/* Each body's list of its pairs. In a free slot, `next[0]` is the next free one. */
typedef struct {
    uint32_t next[2], previous[2];
} pair_links;

/* What a pair knows of its concave host. */
typedef struct {
    _Alignas(64) clearing surroundings;
    bool knows_touches;
    known_touches touches;
    uint32_t next_free;
} terrain;

/* A row of the last tick's transforms. Games tend to send the same ids in the same order. */
typedef struct {
    uint64_t id;
    uint32_t body;
} row_guess;

/* What one worker produces in a tick. */
typedef struct {
    _Alignas(64) arena memory;
    row_sink rows;
    LIST(uint64_t) found;   /* New pairs, as their keys. */
    LIST(uint32_t) retired; /* Pairs that have drifted apart. */
    workspace work;
} tick_lane;

typedef struct {
    uint64_t a, b;
} id_pair;

typedef struct history history;

/* A body that ignores every layer, as a hitbox does, is there for queries alone. In a tree of their
 * own, such bodies cost pairs and moves nothing. */
typedef enum { TREE_STATIC, TREE_MOVING, TREE_ALOOF, WORLD_TREES } world_tree;

struct world {
    world_settings settings;
    world_limits limits;
    budget *account;
    uint64_t tick;
    uint64_t step; /* Counts the ticks that were applied, whatever their numbers. */

    LIST(body) bodies;
    /* By body: a bound on how far any of its points has ever moved. */
    LIST(double) odometers;
    LIST(path) routes;       /* By body, if it is swept. */
    LIST(uint64_t) mentions; /* By body: the step and the field that last named it. */
    table body_of_id;
    LIST(row_guess) row_guesses; /* Emptied when a body is removed. */
    uint32_t first_free_body;
    box_tree trees[WORLD_TREES];
    uint64_t layers[WORLD_TREES]; /* A bit for each that the tree has held since it was empty. */
    LIST(uint32_t) moved;         /* In this step; a body may be there twice. */
    LIST(uint32_t) unpaired;      /* Bodies with that flag, and some that have lost it. */
    LIST(character) characters;
    uint32_t first_free_character;

    LIST(pair_gate) gates;
    LIST(pair) pairs;
    LIST(pair_links) links;
    LIST(terrain) terrains; /* With room for every pair, since a put can make one concave. */
    table pair_of_key;
    uint32_t first_free_pair, first_free_terrain;
    size_t contact_count;
    LIST(id_pair) lost; /* Contacts that a removal or a filter ended, until they are reported. */
    bool behind;        /* A tick overflowed, so every pair must be looked at. */

    history *history; /* NULL if it keeps none. */

    LIST(tick_lane) lanes;
    tally kernels;
};

static inline world_tree tree_by(body_motion how, uint64_t ignore_layers) {
    return how == MOTION_STATIC          ? TREE_STATIC
           : ignore_layers == UINT64_MAX ? TREE_ALOOF
                                         : TREE_MOVING;
}

static inline world_tree tree_of(const body *of) {
    return tree_by((body_motion)of->motion, of->ignore_layers);
}

/* False if the tree surely holds nothing but those layers. */
static inline bool tree_shows(const world *space, world_tree which, uint64_t ignore_layers) {
    return (space->layers[which] & ~ignore_layers) != 0;
}

static inline bool guess_holds(const world *space, size_t row, uint64_t id) {
    return row < space->row_guesses.count && space->row_guesses.items[row].id == id &&
           space->row_guesses.items[row].body != TABLE_MISSING;
}

static inline double begin_distance(const world *space) {
    return space->settings.contact_distance + THRESHOLD_SLACK;
}

static inline double hold_distance(const world *space) {
    return 2 * begin_distance(space);
}

static inline bool body_swept(const world *space, const body *of) {
    return (of->moved_in == space->step) & of->swept;
}

static inline bool body_jumped(const world *space, const body *of) {
    return (of->moved_in == space->step) & of->jumped;
}

static inline path *body_route(const world *space, const body *of) {
    return &space->routes.items[of - space->bodies.items];
}

/* A body that did not travel in this step stands at its new pose throughout. */
static inline path body_path(const world *space, const body *of) {
    return body_swept(space, of) ? *body_route(space, of) : (path){.start = of->at};
}

static inline character *character_of(const world *space, const body *of) {
    return &space->characters.items[of->character];
}

/* How much further than the contact distance its contacts reach. */
static inline double body_skin(const world *space, const body *of) {
    return of->is_character ? character_reach(character_of(space, of)) : 0;
}

/* NULL if it kept to its path in this step. */
static inline const trail *body_trail(const world *space, const body *of) {
    return of->is_character && character_of(space, of)->bent_in == space->step
               ? &character_of(space, of)->way
               : NULL;
}

static inline bool bodies_pass_filters(const body *a, const body *b) {
    return (a->group == 0 || a->group != b->group) && (a->ignore_layers >> b->layer & 1) == 0 &&
           (b->ignore_layers >> a->layer & 1) == 0;
}

static inline bool bodies_are_tested(const body *a, const body *b) {
    return (a->motion != MOTION_STATIC || b->motion != MOTION_STATIC) && bodies_pass_filters(a, b);
}
