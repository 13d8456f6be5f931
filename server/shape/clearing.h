/* Closest-feature tracking carried from one triangle to a whole mesh. A clearing is a ball around a
 * convex body, and a few planes, its walls, such that every triangle in the ball is behind one of
 * them. While the body stays in the ball, its distance to the mesh is at least its least gap to a
 * wall, and exactly that where the wall is a face under its lowest point. So a tick costs a few
 * support points, however many triangles there are, and the hierarchy is searched only when the
 * body leaves the ball or pushes through a wall where there is no face. */
#pragma once
#include "shape/contact.h"

enum { CLEARING_WALLS = 8 };

typedef struct {
    vec3s normal; /* Toward the body. */
    float level;  /* Relative to the ball's centre, as all points here are. */
    uint32_t triangle;
    uint32_t vertex : 31; /* The body's lowest, when last looked at. */
    uint32_t is_face : 1; /* The triangle lies in the plane. */
} clearing_wall;

/* Zero it for a new pair. */
typedef struct {
    vec3s centre;
    float radius;
    vec3s last_position; /* Of the body, to tell where it is heading. */
    /* A disc of the first wall that is all covered by triangles. */
    vec3s patch_centre;
    float patch_radius;
    float room; /* No triangle was nearer to the body, but those behind the walls that it rested on.
                 */
    uint8_t wall_count;
    uint8_t resting,
        was_resting;        /* A bit for each wall that is a contact, now and the time before. */
    uint8_t pause : 3;      /* How many searches to leave to the general way, */
    uint8_t last_pause : 3; /* which grows where clearings keep failing. */
    bool has_last_position : 1;
    clearing_wall walls[CLEARING_WALLS];
} clearing;

static inline bool clearing_suits(const shape *a, const shape *b) {
    return a->plain && a->only_part.mesh != NULL && !a->solid_mesh &&
           a->only_part.stretch == NULL && b->plain && b->convex;
}

/* Of the first wall that the body rests on, which must exist. `clearing_consult` may read it. */
static inline uint32_t clearing_rest_triangle(const clearing *space) {
    return space->walls[__builtin_ctz(space->resting)].triangle;
}

typedef enum { CLEARING_APART, CLEARING_WITHIN, CLEARING_UNKNOWN } clearing_verdict;

/* As `shape_contact`, for two shapes that suit, by the walls alone. If they cannot tell, nothing
 * has changed, and `clearing_search` must follow. */
clearing_verdict clearing_consult(clearing *space, const shape *a, const shape *b,
                                  const pose *b_in_a, double reach, contact_cache *cache,
                                  contact *deepest, contact_regions *regions);

bool clearing_search(clearing *space, const shape *a, const shape *b, const pose *b_in_a,
                     double reach, contact_cache *cache, workspace *work, contact *deepest,
                     contact_regions *regions);

/* True if, at the pose last given, b was surely within `distance` of nothing but faces that it
 * rested on then and the time before. */
static inline bool clearing_has_room(const clearing *space, double distance) {
    return space->room > distance && (space->resting & ~space->was_resting) == 0;
}

/* True if, on the way to the pose last given, b surely came within `distance` of nothing; or, with
 * `may_rest`, of nothing but faces that it rested on at both ends. */
bool clearing_holds_path(const clearing *space, const shape *b, const motion *move, double distance,
                         bool may_rest);
