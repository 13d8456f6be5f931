/* collide-bench: Collide's driver for the workloads, with the command line, the environment and the
 * output of the peers' drivers. */
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "jobs.h"

static const struct {
    const char *kind;
    job_family *run;
} FAMILIES[] = {
    {"level", job_build},     {"arena", job_tick},      {"arena", job_daemon},
    {"arena", job_one_world}, {"arena", job_switched},  {"worlds", job_many_worlds},
    {"track", job_track},     {"concave", job_concave}, {"rays", job_rays},
    {"sweeps", job_sweeps},   {"curved", job_curved},   {"shooter", job_shooter},
    {"shooter", job_served},
};

static void run_workload(const char *folder) {
    workload work;
    workload_open(&work, folder);
    for (size_t i = 0; i < ARRAY_COUNT(FAMILIES); i++) {
        if (strcmp(FAMILIES[i].kind, work.kind) == 0) {
            engine host;
            engine_start(&host);
            FAMILIES[i].run(&work, &host);
            engine_stop(&host);
        }
    }
    workload_close(&work);
}

int main(int argc, char **argv) {
    if (argc < 2 || argv[1][0] == '-') {
        fputs("usage: collide-bench WORKLOAD_DIR...\n\n"
              "Prints a line of JSON for each job. PEERS_ONLY picks jobs by a substring of\n"
              "JOB/VARIANT/. Each runs PEERS_RUNS times (7), or until PEERS_SECONDS (10) are\n"
              "spent. PEERS_TICKS cuts an arena short.\n",
              stderr);
        return 2;
    }
    for (int i = 1; i < argc; i++) {
        run_workload(argv[i]);
    }
    return 0;
}
