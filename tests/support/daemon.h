/* Runs the `collided` of this build as a child process, for tests and the demo. */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;         /* 0 once it has been waited for. */
    char address[128]; /* Where it listens, as "unix:PATH" or "HOST:PORT" with the real port. */
    char folder[96];   /* Holds its socket, if we chose the place. */
    int log_fd;        /* Its standard error. */
} test_daemon;

/* Returns once it listens, or says why not on standard error. A NULL `listen` is a Unix socket in a
 * new temporary folder, and "127.0.0.1:0" is a free port. 0 `workers` is the daemon's default.
 * The daemon is killed if the calling thread ends first. */
bool test_daemon_start(test_daemon *child, const char *listen, unsigned workers);

/* The same with these arguments, up to a NULL. `address` is that of its first listener. */
bool test_daemon_start_with(test_daemon *child, const char *const *arguments);

/* Its log so far, which the caller frees. */
char *test_daemon_log(const test_daemon *child);

/* Waits until its log holds `text`. If it ends first, or takes a minute, shows the log. */
bool test_daemon_await_log(const test_daemon *child, const char *text);

/* Sends the signal, or none for 0, waits for the end and cleans up. Returns the exit status, or 128
 * plus the signal that ended it, or -1 if it was not running. If the daemon fails, as after a
 * sanitizer's report, its log is copied to standard error. */
int test_daemon_signal(test_daemon *child, int signal_number);

/* The same with SIGTERM: 0 is a clean exit. */
int test_daemon_stop(test_daemon *child);

/* The path of the program. */
const char *test_daemon_program(void);
