/* Why a call failed, with room of its own for the message. */
#pragma once
#include <collide/collide.h>

enum { FAILURE_MESSAGE_BYTES = 508 };

typedef struct {
    cld_code code;
    char message[FAILURE_MESSAGE_BYTES];
} failure;

__attribute__((format(printf, 3, 4))) void failure_format(failure *why, cld_code code,
                                                          const char *format, ...);

/* Appends a colon and the system's words for `errno_value`. */
void failure_add_errno(failure *why, int errno_value);

/* Fills `why` and yields `code`. A macro, so that static analysis sees which code comes back. */
#define failure_set(why, code, ...) (failure_format((why), (code), __VA_ARGS__), (cld_code)(code))

/* `what` completes "not enough memory for". */
static inline cld_code failure_no_memory(failure *why, const char *what) {
    return failure_set(why, CLD_NO_MEMORY, "not enough memory for %s", what);
}
