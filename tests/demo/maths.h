/* The demo's own vectors and dice. It shares no arithmetic with the engine that it checks. */
#pragma once
#include <collide/collide.h>
#include <math.h>

typedef cld_dvec3 vec;

static inline vec vec_add(vec a, vec b) {
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec vec_sub(vec a, vec b) {
    return (vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec vec_scale(vec a, double factor) {
    return (vec){a.x * factor, a.y * factor, a.z * factor};
}

static inline vec vec_along(vec from, vec direction, double amount) {
    return vec_add(from, vec_scale(direction, amount));
}

static inline vec vec_min(vec a, vec b) {
    return (vec){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline vec vec_max(vec a, vec b) {
    return (vec){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static inline double vec_dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec vec_cross(vec a, vec b) {
    return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec_length(vec a) {
    return sqrt(vec_dot(a, a));
}

/* Up, for a vector without a direction. */
static inline vec vec_unit(vec a) {
    const double length = vec_length(a);
    return length > 0 ? vec_scale(a, 1 / length) : (vec){0, 1, 0};
}

static inline vec vec_widen(cld_vec3 a) {
    return (vec){a.x, a.y, a.z};
}

static inline cld_vec3 vec_narrow(vec a) {
    return (cld_vec3){(float)a.x, (float)a.y, (float)a.z};
}

static inline vec quat_rotate(cld_quat q, vec a) {
    const vec axis = {q.x, q.y, q.z};
    const vec twice = vec_scale(vec_cross(axis, a), 2);
    return vec_add(vec_along(a, twice, q.w), vec_cross(axis, twice));
}

/* `turn` is a world axis times an angle. */
static inline cld_quat quat_turn(cld_quat q, vec turn) {
    const double half = vec_length(turn) / 2;
    const vec by = vec_scale(vec_unit(turn), sin(half));
    const vec axis = {q.x, q.y, q.z};
    const vec v = vec_add(vec_along(vec_scale(axis, cos(half)), by, q.w), vec_cross(by, axis));
    const double w = cos(half) * q.w - vec_dot(by, axis);
    const double norm = sqrt(vec_dot(v, v) + w * w);
    return (cld_quat){(float)(v.x / norm), (float)(v.y / norm), (float)(v.z / norm),
                      (float)(w / norm)};
}

/* Seeded, so that a failure can be played again. */
typedef struct {
    uint64_t state;
} dice;

static inline double dice_between(dice *rng, double low, double high) {
    rng->state = rng->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return low + (high - low) * (double)(rng->state >> 11) * 0x1p-53;
}

static inline vec dice_direction(dice *rng) {
    const double y = dice_between(rng, -1, 1);
    const double angle = dice_between(rng, 0, 2 * M_PI);
    const double radius = sqrt(1 - y * y);
    return (vec){radius * cos(angle), y, radius * sin(angle)};
}
