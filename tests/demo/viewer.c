#include "viewer.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/daemon.h"

static void become_viewer(const char *server, const char *world, int output) {
    char daemon[PATH_MAX], program[PATH_MAX];
    snprintf(daemon, sizeof daemon, "%s", test_daemon_program());
    snprintf(program, sizeof program, "%s/collide", dirname(daemon));
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(output, STDOUT_FILENO);
    execl(program, program, "view", "--server", server, "--world", world, NULL);
    perror(program);
    _exit(EXIT_FAILURE);
}

pid_t viewer_start(const char *server, const char *world) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        perror("collide-demo: cannot start the viewer");
        return -1;
    }
    const pid_t viewer = fork();
    if (viewer == 0) {
        become_viewer(server, world, ends[1]);
    }
    close(ends[1]);
    if (viewer < 0) {
        perror("collide-demo: cannot start the viewer");
    }
    char address[128];
    const ssize_t length = read(ends[0], address, sizeof address);
    close(ends[0]);
    if (length <= 0) {
        viewer_stop(viewer);
        return -1;
    }
    printf("%.*s", (int)length, address);
    fflush(stdout);
    return viewer;
}

void viewer_stop(pid_t viewer) {
    if (viewer > 0) {
        kill(viewer, SIGTERM);
        waitpid(viewer, NULL, 0);
    }
}
