/* Counts of how the kernels reached their answers, for benchmarks and metrics. */
#pragma once
#include <stdint.h>

typedef struct {
    uint64_t walks;          /* Pairs of polytopes given to the feature walk. */
    uint64_t walks_settled;  /* Those that it answered alone. */
    uint64_t walks_overlaps; /* Those that overlapped, and so had no closest features. */
    uint64_t gjk_runs, epa_runs;
    uint64_t gave_up; /* Iterations that spent their budget and returned a safe bound. */
} tally;

static inline void tally_add(tally *sum, const tally *more) {
    sum->walks += more->walks;
    sum->walks_settled += more->walks_settled;
    sum->walks_overlaps += more->walks_overlaps;
    sum->gjk_runs += more->gjk_runs;
    sum->epa_runs += more->epa_runs;
    sum->gave_up += more->gave_up;
}
