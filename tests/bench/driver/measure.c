#include "measure.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "require.h"

enum { MAX_RUNS = 1000 };

void fields_add(fields *to, const char *key, double value) {
    size_t i = 0;
    while (i < to->count && strcmp(to->keys[i], key) != 0) {
        i++;
    }
    if (i == to->count) {
        assert(i < MAX_FIELDS);
        to->keys[to->count++] = key;
        to->values[i] = 0;
    }
    to->values[i] += value;
}

void fields_add_tally(fields *to, const tally *before, const tally *after) {
    const uint64_t apart =
        (after->walks - after->walks_overlaps) - (before->walks - before->walks_overlaps);
    fields_add(to, "walks_apart", (double)apart);
    if (apart > 0) {
        fields_add(to, "walk_share",
                   (double)(after->walks_settled - before->walks_settled) / (double)apart);
    }
    fields_add(to, "gjk_runs", (double)(after->gjk_runs - before->gjk_runs));
    fields_add(to, "epa_runs", (double)(after->epa_runs - before->epa_runs));
    fields_add(to, "gave_up", (double)(after->gave_up - before->gave_up));
}

double clock_seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double thread_seconds(void) {
    return clock_seconds(CLOCK_THREAD_CPUTIME_ID);
}

double wall_seconds(void) {
    return clock_seconds(CLOCK_MONOTONIC);
}

double setting(const char *name, double fallback) {
    const char *text = getenv(name);
    return text == NULL ? fallback : strtod(text, NULL);
}

bool job_wanted(const job *task) {
    const char *only = getenv("PEERS_ONLY");
    if (only == NULL) {
        return !task->on_request;
    }
    char path[128];
    snprintf(path, sizeof path, "%s/%s/", task->name, task->variant);
    return strstr(path, only) != NULL;
}

static int compare_doubles(const void *a, const void *b) {
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

double quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof(double), compare_doubles);
    const double place = share * (double)(count - 1);
    return (values[(size_t)floor(place)] + values[(size_t)ceil(place)]) / 2;
}

static void print_times(const fields *times, int runs) {
    for (size_t i = 0; i < times[0].count; i++) {
        double sorted[MAX_RUNS];
        for (int run = 0; run < runs; run++) {
            sorted[run] = times[run].values[i];
        }
        const double median = quantile(sorted, (size_t)runs, 0.5);
        if (strcmp(times[0].keys[i], "median") == 0) {
            printf(", \"min\": %.5g", sorted[0]);
        }
        printf(", \"%s\": %.5g", times[0].keys[i], median);
    }
}

void job_measure(const job *task, job_pass *pass, void *context) {
    if (!job_wanted(task)) {
        return;
    }
    fields *times = REQUIRE_ARRAY(fields, MAX_RUNS);
    fields checksums = {0};
    const double end = wall_seconds() + setting("PEERS_SECONDS", 10);
    int runs = 0;
    do {
        pass(context, runs, &times[runs], runs == 0 ? &checksums : &(fields){0});
    } while (++runs < setting("PEERS_RUNS", 7) && runs < MAX_RUNS && wall_seconds() < end);

    printf("{\"workload\": \"%s\", \"job\": \"%s\", \"peer\": \"collide\", \"variant\": \"%s\", "
           "\"unit\": \"%s\", \"runs\": %d",
           task->work->name, task->name, task->variant, task->unit, runs);
    print_times(times, runs);
    for (size_t i = 0; i < checksums.count; i++) {
        printf(", \"%s\": %.9g", checksums.keys[i], checksums.values[i]);
    }
    puts("}");
    fflush(stdout);
    free(times);
}
