#include "require.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void die(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "collide-bench: %s\n", message);
    exit(1);
}

void require_ok(status code, const error *err) {
    if (code != STATUS_OK) {
        die("%s", err->message);
    }
}

void *require_memory(size_t count, size_t item_bytes) {
    void *memory = calloc(count == 0 ? 1 : count, item_bytes);
    if (memory == NULL) {
        die("not enough memory for %zu items of %zu bytes", count, item_bytes);
    }
    return memory;
}
