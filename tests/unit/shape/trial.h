/* One case of the all-pairs test: two shapes at an awkward pose, and the judges of each query. */
#pragma once
#include "unit/shape/specimen.h"

typedef struct {
    shop *place;
    random_source rng;
    const specimen *pair[2];
    const shape *shapes[2];
    placement at[2];
    dvec3 approach; /* The way from a to b along which the pose was chosen. */
    pose b_in_a;
    figure b; /* In a's frame, where everything is judged. */
    char fault[160];
} trial;

/* The number in an environment variable, if it is set. */
uint64_t trial_setting(const char *name, uint64_t otherwise);

/* Chooses the poses. */
void trial_start(trial *t, shop *place, const specimen pair[2], uint64_t seed);

/* Puts the figure of b elsewhere. */
void trial_move_b(trial *t, const pose *b_in_a);

/* The protocol's accuracy at this distance from a body's origin. */
static inline double trial_accuracy(double range) {
    return 1e-4 * real_max(1, range / 50);
}

/* The same for anywhere on either shape. */
static inline double trial_accuracy_anywhere(const trial *t) {
    return trial_accuracy(real_max(t->pair[0]->extent, t->pair[1]->extent));
}

/* A mesh's seams count as flat to within a small slope, and its normals are no truer than that.
 * This is how much such a normal can take off the gap between the whole of two shapes. */
static inline double trial_tilt(const trial *t) {
    const bool meshes = !t->shapes[0]->convex || !t->shapes[1]->convex;
    return meshes ? 4e-4 * (t->pair[0]->extent + t->pair[1]->extent) : 0;
}

__attribute__((format(printf, 2, 3))) void trial_fail(trial *t, const char *format, ...);

/* Leaves the judge unless the condition holds. Write it so that NaN makes it false. */
#define REQUIRE(t, condition, ...)                                                                 \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            trial_fail((t), __VA_ARGS__);                                                          \
            return;                                                                                \
        }                                                                                          \
    } while (0)

/* Each asks the engine, and leaves a `fault` if the answer is wrong. */
void judge_contact(trial *t);
void judge_reach(trial *t);
void judge_separation(trial *t);
void judge_invariance(trial *t);
void judge_first_touch(trial *t);
void judge_cast(trial *t);
void judge_ray(trial *t);
