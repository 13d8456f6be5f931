#include "net/cpus.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

/* Copies what follows `prefix` in the file's first line that has it. */
static bool read_line(const char *path, const char *prefix, char rest[PATH_MAX]) {
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return false;
    }
    char line[PATH_MAX];
    bool found = false;
    while (!found && fgets(line, sizeof line, file) != NULL) {
        found = strncmp(line, prefix, strlen(prefix)) == 0;
    }
    fclose(file);
    if (found) {
        line[strcspn(line, "\n")] = '\0';
        snprintf(rest, PATH_MAX, "%s", line + strlen(prefix));
    }
    return found;
}

/* The file holds "QUOTA PERIOD" or "max PERIOD". */
static unsigned read_quota(const char *path) {
    char line[PATH_MAX];
    if (!read_line(path, "", line)) {
        return UINT_MAX;
    }
    char *rest = NULL;
    const unsigned long quota = strtoul(line, &rest, 10);
    const unsigned long period = strtoul(rest, NULL, 10);
    if (quota == 0 || period == 0 || quota / period >= UINT_MAX) {
        return UINT_MAX;
    }
    return (unsigned)((quota - 1) / period + 1);
}

unsigned cpus_quota(const char *mount, const char *group) {
    unsigned tightest = UINT_MAX;
    for (int length = (int)strlen(group); length >= 0; length--) {
        if (group[length] == '/' || group[length] == '\0') {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s%.*s/cpu.max", mount, length, group);
            const unsigned quota = read_quota(path);
            tightest = quota < tightest ? quota : tightest;
        }
    }
    return tightest;
}

unsigned cpus_available(void) {
    char group[PATH_MAX] = "";
    read_line("/proc/self/cgroup", "0::", group);
    const unsigned quota = cpus_quota("/sys/fs/cgroup", group);
    const unsigned present = uv_available_parallelism();
    return quota < present ? quota : present;
}
