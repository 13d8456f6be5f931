#include "support/daemon.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NAP_MS = 2, PATIENCE_NAPS = 60000 / NAP_MS, LOG_BYTES = 4096 };

static void nap(void) {
    nanosleep(&(struct timespec){.tv_nsec = NAP_MS * 1000000L}, NULL);
}

static bool has_ended(pid_t pid) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static bool find_address(test_daemon *child) {
    static const char mark[] = "collided: listening on ";
    char log[LOG_BYTES] = {0};
    const char *line = pread(child->log_fd, log, sizeof log - 1, 0) > 0 ? strstr(log, mark) : NULL;
    const char *end = line == NULL ? NULL : strchr(line, '\n');
    if (end == NULL) {
        return false;
    }
    line += strlen(mark);
    snprintf(child->address, sizeof child->address, "%.*s", (int)(end - line), line);
    return true;
}

static void show_log(const test_daemon *child) {
    char log[LOG_BYTES];
    ssize_t count = 0;
    for (off_t at = 0; (count = pread(child->log_fd, log, sizeof log, at)) > 0; at += count) {
        fwrite(log, 1, (size_t)count, stderr);
    }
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

static pid_t spawn(const char *listen, unsigned workers, int log_fd) {
    char count[16];
    snprintf(count, sizeof count, "%u", workers);
    const char *arguments[] = {COLLIDED_PATH, "--listen", listen, workers == 0 ? NULL : "--workers",
                               count,         NULL};
    const pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log_fd, STDERR_FILENO);
        execv(COLLIDED_PATH, (char **)arguments);
        _exit(127);
    }
    return pid;
}

bool test_daemon_start(test_daemon *child, const char *listen, unsigned workers) {
    *child = (test_daemon){0};
    if (listen == NULL && !choose_socket(child)) {
        return false;
    }
    /* A file and not a pipe, so that a long report never blocks the daemon. */
    child->log_fd = memfd_create("collided.log", MFD_CLOEXEC);
    child->pid = child->log_fd < 0
                     ? -1
                     : spawn(listen == NULL ? child->address : listen, workers, child->log_fd);
    if (child->pid < 0) {
        perror("cannot start " COLLIDED_PATH);
        clean_up(child);
        return false;
    }
    for (int naps = 0; naps < PATIENCE_NAPS && !has_ended(child->pid); naps++) {
        if (find_address(child)) {
            return true;
        }
        nap();
    }
    const int outcome = test_daemon_signal(child, SIGKILL);
    fprintf(stderr, "%s did not start listening (status %d)\n", COLLIDED_PATH, outcome);
    return false;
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
