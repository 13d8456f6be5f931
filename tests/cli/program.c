#include "cli/program.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <jansson.h>

#include "base/macros.h"

const char *program_server = "unix:nobody.sock";
const char *program_path = COLLIDE_PATH;

static _Noreturn void become_collide(const char *line, int pipes[3][2]) {
    char copy[1024], *words[32] = {(char *)program_path}, *rest = NULL;
    snprintf(copy, sizeof copy, "%s", line);
    char *closing = strstr(copy, "<&-");
    if (closing != NULL) {
        *closing = '\0';
    }
    for (size_t i = 1; i + 1 < ARRAY_COUNT(words); i++) {
        words[i] = strtok_r(i == 1 ? copy : NULL, " ", &rest);
    }
    for (int i = 0; i < 3; i++) {
        dup2(pipes[i][i == 0 ? 0 : 1], i);
    }
    if (closing != NULL) {
        close(STDIN_FILENO);
    }
    if (program_server != NULL) {
        setenv("COLLIDE_SERVER", program_server, 1);
    } else {
        unsetenv("COLLIDE_SERVER");
    }
    /* A failed test leaves nothing running, and a hung command cannot hang the test. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(120);
    execv(words[0], words);
    _exit(127);
}

void program_start(program *child, const char *line) {
    int pipes[3][2];
    for (int i = 0; i < 3; i++) {
        assert_int_equal(pipe2(pipes[i], O_CLOEXEC), 0);
    }
    const pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid == 0) {
        become_collide(line, pipes);
    }
    *child = (program){.pid = pid,
                       .in = fdopen(pipes[0][1], "w"),
                       .out = fdopen(pipes[1][0], "r"),
                       .err = fdopen(pipes[2][0], "r"),
                       .line = line};
    for (int i = 0; i < 3; i++) {
        close(pipes[i][i == 0 ? 0 : 1]);
    }
}

static void read_rest(FILE *stream, char *text, size_t capacity) {
    text[fread(text, 1, capacity - 1, stream)] = '\0';
    fclose(stream);
}

void program_finish(program *child, int exit_code) {
    fclose(child->in);
    read_rest(child->out, child->printed, sizeof child->printed);
    read_rest(child->err, child->complained, sizeof child->complained);
    int ending = 0;
    assert_int_equal(waitpid(child->pid, &ending, 0), child->pid);
    const int found = WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
    /* A sanitizer exits with 1, as a refusal does. */
    if (found != exit_code || strstr(child->complained, "Sanitizer") != NULL) {
        fail_msg("`collide %s` exited with %d, expected %d: %s", child->line, found, exit_code,
                 child->complained);
    }
}

const program *program_run(int exit_code, const char *line) {
    static program child;
    program_start(&child, line);
    program_finish(&child, exit_code);
    return &child;
}

void expect_text(const char *text, const char *part) {
    if (text == NULL || strstr(text, part) == NULL) {
        fail_msg("'%s' is not in: %s", part, text != NULL ? text : "(the end of the output)");
    }
}

static bool matches(json_t *found, json_t *pattern) {
    const char *key = NULL;
    json_t *member = NULL;
    bool same = found != NULL;
    if (json_is_object(pattern)) {
        json_object_foreach(pattern, key, member) {
            same = same && matches(json_object_get(found, key), member);
        }
        return same && json_is_object(found);
    }
    if (json_is_array(pattern)) {
        for (size_t i = 0; i < json_array_size(pattern); i++) {
            same = same && matches(json_array_get(found, i), json_array_get(pattern, i));
        }
        return same && json_is_array(found) && json_array_size(found) == json_array_size(pattern);
    }
    if (json_is_number(pattern) && json_is_number(found)) {
        return fabs(json_number_value(found) - json_number_value(pattern)) <= 1e-3;
    }
    return json_equal(found, pattern);
}

void expect_json(const char *text, const char *pattern) {
    json_t *wanted = json_load_file(scratch_write_json("pattern.json", pattern), 0, NULL);
    json_t *found = json_loads(text, 0, NULL);
    assert_non_null(wanted);
    const bool same = matches(found, wanted);
    json_decref(found);
    json_decref(wanted);
    if (!same) {
        fail_msg("%s does not match %s", text != NULL ? text : "(the end of the output)", pattern);
    }
}
