/* What is near a character, gathered once for all the questions of a move. Meshes and convex bodies
 * become obstacles. Anything else is asked about whole, through the general queries of shapes. */
#pragma once
#include "world/move/obstacle.h"
#include "world/state.h"

typedef struct {
    const body *of;
    double padding;  /* By how much its skin is thicker, if it is a character too. */
    bool is_whole;   /* It has no obstacles. */
    bool is_entered; /* When last touched, the character's core was in it. */
} neighbour;

typedef struct vicinity {
    const world *space;
    const body *self;
    const character *traits;
    workspace *work;
    outline mover;
    dvec3 origin;
    /* Optional: bodies to pass through, beyond those that the filters name. */
    bool (*ignores)(const struct vicinity *around, const body *other);

    bounds covered;
    LIST(neighbour) neighbours;
    LIST(obstacle) obstacles;
} vicinity;

/* Nothing is gathered yet. The lists will grow in the workspace's scratch. */
void vicinity_open(vicinity *around, const world *space, const body *self, workspace *work);

/* Where the character is on its way between two places, with a margin. */
ALWAYS_INLINE bounds vicinity_box(const vicinity *around, dvec3 from, dvec3 to, double margin) {
    const bounds *own = &around->mover.box;
    return bounds_grown((bounds){dvec3_add(own->centre, dvec3_lerp(from, to, 0.5)),
                                 dvec3_step(own->half, dvec3_abs(dvec3_sub(to, from)), 0.5)},
                        margin);
}

/* Gathers all in `box`, for a character that is `at`. False if that came to over `most` obstacles,
 * and then nothing is covered. */
bool vicinity_gather(vicinity *around, const bounds *box, dvec3 at, size_t most);

ALWAYS_INLINE bool vicinity_covers(const vicinity *around, const bounds *box) {
    const dvec3 reach =
        dvec3_add(dvec3_abs(dvec3_sub(box->centre, around->covered.centre)), box->half);
    const dvec3 half = around->covered.half;
    return (reach.x <= half.x) & (reach.y <= half.y) & (reach.z <= half.z);
}

/* Gathers anew, with room to spare, unless the box is covered. */
ALWAYS_INLINE void vicinity_cover(vicinity *around, bounds box, dvec3 at) {
    if (!vicinity_covers(around, &box)) {
        const bounds roomy = bounds_grown(box, around->mover.form->size / 8);
        vicinity_gather(around, &roomy, at, SIZE_MAX);
    }
}

/* Whether any body is within `reach` of a shape, which need not be the character's. It leaves what
 * is gathered as it is. */
bool vicinity_is_blocked(const vicinity *around, const shape *form, const placement *at,
                         double reach);

static inline placement vicinity_placement(const vicinity *around, const body *other) {
    return (placement){dvec3_sub(other->at.position, around->origin), other->at.rotation};
}

/* The character in another body's frame. */
static inline pose vicinity_pose_in(const vicinity *around, const body *other, dvec3 at) {
    const placement there = vicinity_placement(around, other);
    return placement_relative(&there, &(placement){at, around->mover.rotation});
}
