/* Runs the `collide` of this build, in the scratch folder. */
#pragma once
#include <stdio.h>
#include <sys/types.h>

#include "cli/scratch.h"

typedef struct {
    pid_t pid;
    FILE *in, *out, *err;
    const char *line;
    char printed[16384], complained[4096]; /* What was left to read when it ended. */
} program;

/* What COLLIDE_SERVER is set to. It starts as a socket that is not there, so that no test can reach
 * the default address. With NULL the variable is unset. */
extern const char *program_server;

/* The program that is run, which a test may replace with a copy. */
extern const char *program_path;

/* `line` is the arguments, split at spaces. With "<&-" at its end, standard input is closed. */
void program_start(program *child, const char *line);

/* Closes its input, waits, and expects this exit code. */
void program_finish(program *child, int exit_code);

/* Both at once. The result lasts until the next call. */
const program *program_run(int exit_code, const char *line);

void expect_text(const char *text, const char *part);

/* `text` is JSON that has all that `pattern` has, with numbers within 1e-3. See scratch_write_json.
 */
void expect_json(const char *text, const char *pattern);

#define expect_output(line, pattern) expect_json(program_run(0, line)->printed, pattern)
#define expect_complaint(exit_code, line, part)                                                    \
    expect_text(program_run(exit_code, line)->complained, part)
