/* How a command ends. The numbers are the exit codes, which scripts rely on. */
#pragma once

typedef enum {
    OUTCOME_OK = 0,
    OUTCOME_REFUSED = 1, /* By the server; also any failure that has no code of its own. */
    OUTCOME_USAGE = 2,
    OUTCOME_BAD_FILE = 3,
    OUTCOME_NO_SERVER = 4,
    OUTCOME_NOT_FOUND = 5,
    OUTCOME_OWNED = 6,
    OUTCOME_DIFFERS = 7, /* A replay gave other results. */
} outcome;

/* One line on standard error, with control characters escaped. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* Complains and yields `code`. A macro, so that static analysis sees which code comes back. */
#define fail_with(code, ...) (complain(__VA_ARGS__), (outcome)(code))

/* Returns from the caller unless `step` went well. Nothing leaks: the session owns it all. */
#define TRY(step)                                                                                  \
    do {                                                                                           \
        const outcome tried_ = (step);                                                             \
        if (tried_ != OUTCOME_OK) {                                                                \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)
