/* What a daemon has used, as the kernel counts it, for programs that stop at the first mishap. */
#pragma once
#include <collide/collide.h>

#include "support/daemon.h"

_Noreturn void give_up(const char *reason);

static inline void require(bool holds, const char *otherwise) {
    if (!holds) {
        give_up(otherwise);
    }
}

#define CHECK(client, call) require((call) == CLD_OK, cld_last_error(client))

/* A client in a private world, which never reconnects. */
cld_client *gauge_enter(const test_daemon *server);

double gauge_resident_kib(const test_daemon *server);
double gauge_peak_kib(const test_daemon *server);
double gauge_processor_us(const test_daemon *server);

/* On the clock of `clock_now_ns`. */
void gauge_sleep_until(uint64_t due_ns);
