/* The limits by name, for Opened.limits and for whatever configures them. */
#pragma once
#include "service/service.h"

enum { LIMIT_COUNT = sizeof(service_limits) / sizeof(uint64_t) };

/* `index` is below LIMIT_COUNT. */
const char *limit_name(size_t index);
uint64_t limit_value(const service_limits *limits, size_t index);
