/* Calls the build of a wide kernel that suits this CPU. */
#pragma once

#define WIDE_DECLARE(result, name, parameters)                                                     \
    result name##_baseline parameters;                                                             \
    result name##_avx2 parameters

#if defined(WIDE_AVX2)
#define WIDE_CALL(name, ...) name##_avx2(__VA_ARGS__)
#elif defined(COLLIDE_WITH_AVX2)
#define WIDE_CALL(name, ...)                                                                       \
    (__builtin_cpu_supports("avx2") ? name##_avx2(__VA_ARGS__) : name##_baseline(__VA_ARGS__))
#else
#define WIDE_CALL(name, ...) name##_baseline(__VA_ARGS__)
#endif
