#include "support/daemon.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NAP_MS = 2, PATIENCE_NAPS = 60000 / NAP_MS, MAX_WORDS = 32 };

static void nap(void) {
    nanosleep(&(struct timespec){.tv_nsec = NAP_MS * 1000000L}, NULL);
}

static bool has_ended(pid_t pid) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

char *test_daemon_log(const test_daemon *child) {
    struct stat file = {0};
    fstat(child->log_fd, &file);
    char *log = calloc((size_t)file.st_size + 1, 1);
    if (log == NULL || pread(child->log_fd, log, (size_t)file.st_size, 0) < 0) {
        abort();
    }
    return log;
}

static void show_log(const test_daemon *child) {
    char *log = test_daemon_log(child);
    fputs(log, stderr);
    free(log);
}

bool test_daemon_await_log(const test_daemon *child, const char *text) {
    for (int naps = 0; naps < PATIENCE_NAPS; naps++) {
        const bool ended = has_ended(child->pid);
        char *log = test_daemon_log(child);
        const bool found = strstr(log, text) != NULL;
        free(log);
        if (found) {
            return true;
        }
        if (ended) {
            break;
        }
        nap();
    }
    show_log(child);
    return false;
}

/* The daemon writes each line of its log at once. */
static bool await_address(test_daemon *child) {
    static const char mark[] = "listening on ";
    if (!test_daemon_await_log(child, mark)) {
        return false;
    }
    char *log = test_daemon_log(child);
    const char *address = strstr(log, mark) + strlen(mark);
    snprintf(child->address, sizeof child->address, "%.*s", (int)strcspn(address, "\"\n"), address);
    free(log);
    return true;
}

static void clean_up(test_daemon *child) {
    if (child->folder[0] != '\0') {
        unlink(child->address + strlen("unix:"));
        rmdir(child->folder);
    }
    close(child->log_fd);
    child->pid = 0;
}

static bool choose_socket(test_daemon *child) {
    /* Not under TMPDIR, which may be too long for a socket's path. */
    snprintf(child->folder, sizeof child->folder, "/tmp/collided-XXXXXX");
    if (mkdtemp(child->folder) == NULL) {
        perror("cannot make a folder for collided's socket");
        return false;
    }
    snprintf(child->address, sizeof child->address, "unix:%s/socket", child->folder);
    return true;
}

static pid_t spawn(const char *const *arguments, int log_fd) {
    const char *words[MAX_WORDS + 1] = {COLLIDED_PATH};
    for (size_t i = 1; i < MAX_WORDS && *arguments != NULL; i++) {
        words[i] = *arguments++;
    }
    const pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log_fd, STDERR_FILENO);
        execv(COLLIDED_PATH, (char **)words);
        _exit(127);
    }
    return pid;
}

static bool launch(test_daemon *child, const char *const *arguments) {
    /* A file and not a pipe, so that a long report never blocks the daemon. */
    child->log_fd = memfd_create("collided.log", MFD_CLOEXEC);
    child->pid = child->log_fd < 0 ? -1 : spawn(arguments, child->log_fd);
    if (child->pid < 0) {
        perror("cannot start " COLLIDED_PATH);
        clean_up(child);
        return false;
    }
    if (await_address(child)) {
        return true;
    }
    const int outcome = test_daemon_signal(child, SIGKILL);
    fprintf(stderr, "%s did not start listening (status %d)\n", COLLIDED_PATH, outcome);
    return false;
}

bool test_daemon_start(test_daemon *child, const char *listen, unsigned workers) {
    *child = (test_daemon){0};
    if (listen == NULL && !choose_socket(child)) {
        return false;
    }
    char count[16];
    snprintf(count, sizeof count, "%u", workers);
    return launch(child, (const char *[]){"--listen", listen == NULL ? child->address : listen,
                                          workers == 0 ? NULL : "--workers", count, NULL});
}

bool test_daemon_start_with(test_daemon *child, const char *const *arguments) {
    *child = (test_daemon){0};
    return launch(child, arguments);
}

int test_daemon_signal(test_daemon *child, int signal_number) {
    if (child->pid <= 0) {
        return -1;
    }
    kill(child->pid, signal_number);
    for (int naps = 0; !has_ended(child->pid); naps++) {
        if (naps == PATIENCE_NAPS) {
            kill(child->pid, SIGKILL);
        }
        nap();
    }
    int how = 0;
    waitpid(child->pid, &how, 0);
    const int outcome = WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how);
    if (outcome != 0 && outcome != 128 + signal_number) {
        show_log(child);
    }
    clean_up(child);
    return outcome;
}

int test_daemon_stop(test_daemon *child) {
    return test_daemon_signal(child, SIGTERM);
}

const char *test_daemon_program(void) {
    return COLLIDED_PATH;
}
