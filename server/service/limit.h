/* The limits by name, for Opened.limits and for whatever configures them. */
#pragma once
#include "service/service.h"

enum { LIMIT_COUNT = sizeof(service_limits) / sizeof(uint64_t) };

typedef enum { LIMIT_ITEMS, LIMIT_BYTES, LIMIT_MILLISECONDS } limit_unit;

typedef struct {
    const char *name;
    size_t offset;
    uint64_t least, most;
    limit_unit unit;
    bool optional;  /* 0 is allowed too, and is no limit. */
    bool per_world; /* A world keeps the value that it was created under. */
} limit_spec;

extern const limit_spec limit_specs[LIMIT_COUNT];

uint64_t limit_value(const service_limits *limits, size_t index);
