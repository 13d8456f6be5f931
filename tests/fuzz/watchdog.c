#include "fuzz/watchdog.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

/* The fuzzers' build is some twenty times as slow as the daemon's. */
enum { PATIENCE_SECONDS = 10 };

static void on_overdue(int number) {
    (void)number;
    static const char complaint[] = "one request took too much processor time\n";
    (void)!write(STDERR_FILENO, complaint, sizeof complaint - 1);
    abort();
}

void watchdog_start(void) {
    signal(SIGPROF, on_overdue);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = PATIENCE_SECONDS}, NULL);
}

void watchdog_stop(void) {
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
}
