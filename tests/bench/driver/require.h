/* A benchmark has nothing useful to do after a failure, so these say why and exit. */
#pragma once
#include <stddef.h>

#include "base/error.h"

__attribute__((format(printf, 1, 2))) _Noreturn void die(const char *format, ...);

void require_ok(status code, const error *err);

/* Zeroed, and never NULL. */
void *require_memory(size_t count, size_t item_bytes);

#define REQUIRE_ARRAY(type, count) ((type *)require_memory((count), sizeof(type)))
