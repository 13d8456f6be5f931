/* How every layer reports bad input: a code, and a message that names the field and the value. */
#pragma once

/* The numbers are those of the protocol's Code. */
typedef enum {
    STATUS_OK = 0,
    STATUS_INVALID_ARGUMENT = 1,
    STATUS_NOT_FOUND = 2,
    STATUS_ALREADY_EXISTS = 3,
    STATUS_FAILED_PRECONDITION = 4,
    STATUS_OUT_OF_RANGE = 5,
    STATUS_LIMIT_EXCEEDED = 6,
    STATUS_UNAUTHENTICATED = 7,
    STATUS_PERMISSION_DENIED = 8,
    STATUS_UNIMPLEMENTED = 9,
    STATUS_DRAINING = 10,
    STATUS_SUPERSEDED = 11,
    STATUS_LAGGING = 12,
    STATUS_INTERNAL = 13,
} status;

enum { ERROR_MESSAGE_BYTES = 252 };

typedef struct {
    status code;
    char message[ERROR_MESSAGE_BYTES];
} error;

__attribute__((format(printf, 3, 4))) void error_format(error *err, status code, const char *format,
                                                        ...);

/* Fills `err` and yields `code`. A macro, so that static analysis sees which code comes back. */
#define error_set(err, code, ...) (error_format((err), (code), __VA_ARGS__), (status)(code))

/* `what` completes "not enough memory for". */
static inline status error_no_memory(error *err, const char *what) {
    return error_set(err, STATUS_LIMIT_EXCEEDED, "not enough memory for %s", what);
}

/* Puts the path of the enclosing field before the message, as in "parts[2].". */
__attribute__((format(printf, 2, 3))) void error_prefix(error *err, const char *format, ...);
