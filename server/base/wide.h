/* Eight floats at once: one register with AVX2, two on SSE2 and NEON. Every operation gives the
 * same bits on each. A file that includes this is compiled once per instruction set, and names its
 * public functions with WIDE_NAME; see base/dispatch.h for the caller's side. */
#pragma once
#include <stdint.h>
#include <string.h>

#include "base/macros.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "Collide runs on x86-64 and aarch64"
#endif

typedef float f32x4 __attribute__((vector_size(16)));
typedef int32_t i32x4 __attribute__((vector_size(16)));

ALWAYS_INLINE f32x4 quad_load(const float *values) {
    f32x4 quad;
    memcpy(&quad, values, sizeof quad);
    return quad;
}

/* Minimum and maximum mean `a < b ? a : b` and `a > b ? a : b`, NaN and signed zero included. */
#if defined(__x86_64__)
#define quad_min _mm_min_ps
#define quad_max _mm_max_ps
#define quad_sqrt _mm_sqrt_ps
#define quad_mask_le(a, b) ((uint32_t)_mm_movemask_ps(_mm_cmple_ps((a), (b))))
#else
#define quad_min(a, b) vbslq_f32(vcltq_f32((a), (b)), (a), (b))
#define quad_max(a, b) vbslq_f32(vcgtq_f32((a), (b)), (a), (b))
#define quad_sqrt vsqrtq_f32
#define quad_mask_le(a, b) vaddvq_u32(vcleq_f32((a), (b)) & (uint32x4_t){1, 2, 4, 8})
#endif

ALWAYS_INLINE f32x4 quad_abs(f32x4 a) {
    return (f32x4)((i32x4)a & INT32_MAX);
}

ALWAYS_INLINE f32x4 quad_flip(f32x4 a, f32x4 sign) {
    return (f32x4)((i32x4)a ^ ((i32x4)sign & INT32_MIN));
}

ALWAYS_INLINE f32x4 quad_if_le(f32x4 a, f32x4 b, f32x4 then, f32x4 otherwise) {
    const i32x4 chosen = a <= b;
    return (f32x4)(((i32x4)then & chosen) | ((i32x4)otherwise & ~chosen));
}

/* The numbers of a mask's set bits, four bits each, the lowest first. */
extern const uint32_t wide_lanes_of_mask[256];

#ifdef WIDE_AVX2

#define WIDE_NAME(name) name##_avx2

typedef __m256 f32x8;

#define wide_splat _mm256_set1_ps
#define wide_load _mm256_loadu_ps
#define wide_store _mm256_storeu_ps
#define wide_add _mm256_add_ps
#define wide_sub _mm256_sub_ps
#define wide_mul _mm256_mul_ps
#define wide_div _mm256_div_ps
#define wide_min _mm256_min_ps
#define wide_max _mm256_max_ps
#define wide_sqrt _mm256_sqrt_ps

ALWAYS_INLINE f32x8 wide_load_bytes(const int8_t values[8]) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)values)));
}

ALWAYS_INLINE f32x8 wide_abs(f32x8 a) {
    return _mm256_andnot_ps(wide_splat(-0.0f), a);
}

/* `a`, negated in the lanes where `sign` is negative. */
ALWAYS_INLINE f32x8 wide_flip(f32x8 a, f32x8 sign) {
    return _mm256_xor_ps(a, _mm256_and_ps(wide_splat(-0.0f), sign));
}

/* Bit i is set where lane i of `a` is at most that of `b`. */
ALWAYS_INLINE uint32_t wide_mask_le(f32x8 a, f32x8 b) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

ALWAYS_INLINE f32x8 wide_if_le(f32x8 a, f32x8 b, f32x8 then, f32x8 otherwise) {
    return _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

ALWAYS_INLINE f32x4 wide_fold_min(f32x8 a) {
    return quad_min(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
}

/* Turns eight points into their x, y and z. Reads one float past each point. */
ALWAYS_INLINE void wide_gather_points(const float *const points[8], f32x8 out[3]) {
    const f32x8 p0 = _mm256_loadu2_m128(points[4], points[0]);
    const f32x8 p1 = _mm256_loadu2_m128(points[5], points[1]);
    const f32x8 p2 = _mm256_loadu2_m128(points[6], points[2]);
    const f32x8 p3 = _mm256_loadu2_m128(points[7], points[3]);
    const f32x8 xy01 = _mm256_unpacklo_ps(p0, p1);
    const f32x8 xy23 = _mm256_unpacklo_ps(p2, p3);
    out[0] = _mm256_shuffle_ps(xy01, xy23, 0x44);
    out[1] = _mm256_shuffle_ps(xy01, xy23, 0xee);
    out[2] = _mm256_shuffle_ps(_mm256_unpackhi_ps(p0, p1), _mm256_unpackhi_ps(p2, p3), 0x44);
}

/* Bit i is the top bit of value i. */
ALWAYS_INLINE uint32_t wide_top_bits(const uint32_t values[8]) {
    return (uint32_t)_mm256_movemask_ps(wide_load((const float *)values));
}

/* Lists the four-byte values whose bits are in `mask`, in order. May write eight. */
ALWAYS_INLINE void wide_pack(const void *values, uint32_t mask, void *packed) {
    const __m256i shifts = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
    const __m256i order =
        _mm256_srlv_epi32(_mm256_set1_epi32((int)wide_lanes_of_mask[mask]), shifts);
    wide_store(packed, _mm256_permutevar8x32_ps(wide_load(values), order));
}

/* One step of a sorting network: the lanes in `lesser` take the lesser of each pair. */
#define WIDE_EXCHANGE_(own, other, lesser)                                                         \
    _mm256_blend_epi32(_mm256_max_epi32((own), (other)), _mm256_min_epi32((own), (other)), (lesser))

/* Lists the keys that are at most their limits, greatest first, each with its value, and returns
 * how many. Keys must not be negative, and lose their last three bits, where the lane breaks ties.
 * May write eight of each. */
ALWAYS_INLINE int wide_sort_within(f32x8 keys, f32x8 limits, const uint32_t values[8],
                                   float *sorted_keys, uint32_t *sorted_values) {
    const __m256i lane_bits = _mm256_set1_epi32(7);
    const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    const f32x8 beyond = _mm256_cmp_ps(keys, limits, _CMP_NLE_UQ);
    __m256i order = ((__m256i)keys & ~lane_bits) | lanes | (__m256i)beyond;
    order = WIDE_EXCHANGE_(order, _mm256_shuffle_epi32(order, 0xb1), 0xaa);
    order = WIDE_EXCHANGE_(order, _mm256_shuffle_epi32(order, 0x1b), 0xcc);
    order = WIDE_EXCHANGE_(order, _mm256_shuffle_epi32(order, 0xb1), 0xaa);
    order = WIDE_EXCHANGE_(order, _mm256_permutevar8x32_epi32(order, lanes ^ lane_bits), 0xf0);
    order = WIDE_EXCHANGE_(order, _mm256_shuffle_epi32(order, 0x4e), 0xcc);
    order = WIDE_EXCHANGE_(order, _mm256_shuffle_epi32(order, 0xb1), 0xaa);
    wide_store(sorted_keys, (f32x8)(order & ~lane_bits));
    _mm256_storeu_si256(
        (__m256i *)sorted_values,
        _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i *)values), order));
    return 8 - __builtin_popcount((uint32_t)_mm256_movemask_ps(beyond));
}

#else

#define WIDE_NAME(name) name##_baseline

typedef struct {
    f32x4 low, high;
} f32x8;

ALWAYS_INLINE f32x8 wide_splat(float value) {
    return (f32x8){{value, value, value, value}, {value, value, value, value}};
}

ALWAYS_INLINE f32x8 wide_load(const float *values) {
    return (f32x8){quad_load(values), quad_load(values + 4)};
}

ALWAYS_INLINE f32x8 wide_load_bytes(const int8_t v[8]) {
    return (f32x8){__builtin_convertvector((i32x4){v[0], v[1], v[2], v[3]}, f32x4),
                   __builtin_convertvector((i32x4){v[4], v[5], v[6], v[7]}, f32x4)};
}

ALWAYS_INLINE void wide_store(float *values, f32x8 a) {
    memcpy(values, &a, sizeof a);
}

ALWAYS_INLINE f32x8 wide_add(f32x8 a, f32x8 b) {
    return (f32x8){a.low + b.low, a.high + b.high};
}

ALWAYS_INLINE f32x8 wide_sub(f32x8 a, f32x8 b) {
    return (f32x8){a.low - b.low, a.high - b.high};
}

ALWAYS_INLINE f32x8 wide_mul(f32x8 a, f32x8 b) {
    return (f32x8){a.low * b.low, a.high * b.high};
}

ALWAYS_INLINE f32x8 wide_div(f32x8 a, f32x8 b) {
    return (f32x8){a.low / b.low, a.high / b.high};
}

ALWAYS_INLINE f32x8 wide_min(f32x8 a, f32x8 b) {
    return (f32x8){quad_min(a.low, b.low), quad_min(a.high, b.high)};
}

ALWAYS_INLINE f32x8 wide_max(f32x8 a, f32x8 b) {
    return (f32x8){quad_max(a.low, b.low), quad_max(a.high, b.high)};
}

ALWAYS_INLINE f32x8 wide_sqrt(f32x8 a) {
    return (f32x8){quad_sqrt(a.low), quad_sqrt(a.high)};
}

ALWAYS_INLINE f32x8 wide_abs(f32x8 a) {
    return (f32x8){quad_abs(a.low), quad_abs(a.high)};
}

ALWAYS_INLINE f32x8 wide_flip(f32x8 a, f32x8 sign) {
    return (f32x8){quad_flip(a.low, sign.low), quad_flip(a.high, sign.high)};
}

ALWAYS_INLINE uint32_t wide_mask_le(f32x8 a, f32x8 b) {
    return quad_mask_le(a.low, b.low) | quad_mask_le(a.high, b.high) << 4;
}

ALWAYS_INLINE f32x8 wide_if_le(f32x8 a, f32x8 b, f32x8 then, f32x8 otherwise) {
    return (f32x8){quad_if_le(a.low, b.low, then.low, otherwise.low),
                   quad_if_le(a.high, b.high, then.high, otherwise.high)};
}

ALWAYS_INLINE f32x4 wide_fold_min(f32x8 a) {
    return quad_min(a.low, a.high);
}

ALWAYS_INLINE void wide_gather_points(const float *const p[8], f32x8 out[3]) {
    for (int k = 0; k < 3; k++) {
        out[k] =
            (f32x8){{p[0][k], p[1][k], p[2][k], p[3][k]}, {p[4][k], p[5][k], p[6][k], p[7][k]}};
    }
}

ALWAYS_INLINE uint32_t wide_top_bits(const uint32_t values[8]) {
    uint32_t bits = 0;
    for (int lane = 0; lane < 8; lane++) {
        bits |= values[lane] >> 31 << lane;
    }
    return bits;
}

ALWAYS_INLINE void wide_pack(const void *values, uint32_t mask, void *packed) {
    for (char *next = packed; mask != 0; mask &= mask - 1, next += 4) {
        memmove(next, (const char *)values + 4 * __builtin_ctz(mask), 4);
    }
}

ALWAYS_INLINE int wide_sort_within(f32x8 keys, f32x8 limits, const uint32_t values[8],
                                   float *sorted_keys, uint32_t *sorted_values) {
    uint32_t bits[8];
    memcpy(bits, &keys, sizeof bits);
    int count = 0;
    for (uint32_t mask = wide_mask_le(keys, limits); mask != 0; mask &= mask - 1) {
        const int lane = __builtin_ctz(mask);
        float key = 0;
        memcpy(&key, &(uint32_t){bits[lane] & ~7u}, sizeof key);
        int at = count++;
        for (; at > 0 && sorted_keys[at - 1] <= key; at--) {
            sorted_keys[at] = sorted_keys[at - 1];
            sorted_values[at] = sorted_values[at - 1];
        }
        sorted_keys[at] = key;
        sorted_values[at] = values[lane];
    }
    return count;
}

#endif

ALWAYS_INLINE float wide_least(f32x8 a) {
    f32x4 quad = wide_fold_min(a);
    quad = quad_min(quad, __builtin_shufflevector(quad, quad, 2, 3, 0, 1));
    return quad_min(quad, __builtin_shufflevector(quad, quad, 1, 0, 3, 2))[0];
}

/* Eight vectors. */
typedef struct {
    f32x8 x, y, z;
} wide3;

ALWAYS_INLINE wide3 wide3_splat(const float *v) {
    return (wide3){wide_splat(v[0]), wide_splat(v[1]), wide_splat(v[2])};
}

ALWAYS_INLINE wide3 wide3_load(const float v[3][8]) {
    return (wide3){wide_load(v[0]), wide_load(v[1]), wide_load(v[2])};
}

ALWAYS_INLINE wide3 wide3_add(wide3 a, wide3 b) {
    return (wide3){wide_add(a.x, b.x), wide_add(a.y, b.y), wide_add(a.z, b.z)};
}

ALWAYS_INLINE wide3 wide3_sub(wide3 a, wide3 b) {
    return (wide3){wide_sub(a.x, b.x), wide_sub(a.y, b.y), wide_sub(a.z, b.z)};
}

ALWAYS_INLINE wide3 wide3_scale(wide3 a, f32x8 factor) {
    return (wide3){wide_mul(a.x, factor), wide_mul(a.y, factor), wide_mul(a.z, factor)};
}

ALWAYS_INLINE wide3 wide3_min(wide3 a, wide3 b) {
    return (wide3){wide_min(a.x, b.x), wide_min(a.y, b.y), wide_min(a.z, b.z)};
}

ALWAYS_INLINE wide3 wide3_max(wide3 a, wide3 b) {
    return (wide3){wide_max(a.x, b.x), wide_max(a.y, b.y), wide_max(a.z, b.z)};
}

ALWAYS_INLINE wide3 wide3_abs(wide3 a) {
    return (wide3){wide_abs(a.x), wide_abs(a.y), wide_abs(a.z)};
}

ALWAYS_INLINE f32x8 wide3_largest(wide3 a) {
    return wide_max(wide_max(a.x, a.y), a.z);
}

ALWAYS_INLINE f32x8 wide3_dot(wide3 a, wide3 b) {
    return wide_add(wide_add(wide_mul(a.x, b.x), wide_mul(a.y, b.y)), wide_mul(a.z, b.z));
}

ALWAYS_INLINE wide3 wide3_cross(wide3 a, wide3 b) {
    return (wide3){wide_sub(wide_mul(a.y, b.z), wide_mul(a.z, b.y)),
                   wide_sub(wide_mul(a.z, b.x), wide_mul(a.x, b.z)),
                   wide_sub(wide_mul(a.x, b.y), wide_mul(a.y, b.x))};
}

/* The squared length of the part of each vector that is above 0. */
ALWAYS_INLINE f32x8 wide3_excess2(wide3 a) {
    const f32x8 zero = wide_splat(0);
    const wide3 above = wide3_max(a, (wide3){zero, zero, zero});
    return wide3_dot(above, above);
}
