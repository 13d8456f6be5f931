/* Repeats a job and prints its line of JSON, as the peers' drivers do. */
#pragma once
#include <stdbool.h>
#include <time.h>

#include "geometry/tally.h"
#include "workload.h"

enum { MAX_FIELDS = 24 };

typedef struct {
    const char *keys[MAX_FIELDS];
    double values[MAX_FIELDS];
    size_t count;
} fields;

/* Adds to the field of that name, which starts at 0. The key is borrowed. */
void fields_add(fields *to, const char *key, double value);

/* What the kernels did between two counts. */
void fields_add_tally(fields *to, const tally *before, const tally *after);

typedef struct {
    const workload *work;
    const char *name, *variant, *unit;
    bool on_request; /* No peer does it, so it runs only if PEERS_ONLY picks it. */
} job;

/* One run. Its time in the job's unit goes in `times` as "median", beside any other times. */
typedef void job_pass(void *context, int run, fields *times, fields *checksums);

bool job_wanted(const job *task);

/* Makes PEERS_RUNS runs, or fewer once PEERS_SECONDS are spent. Prints the median of each time, and
 * the first run's checksums. */
void job_measure(const job *task, job_pass *pass, void *context);

/* The number in an environment variable, or `fallback` if it is not set. */
double setting(const char *name, double fallback);

/* Sorts the values. A `share` of 0.5 gives the median. */
double quantile(double *values, size_t count, double share);

double clock_seconds(clockid_t clock);
double thread_seconds(void);
double wall_seconds(void);
