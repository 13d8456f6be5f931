/* collide-walk: characters wander in levels while a referee checks every move. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "course.h"
#include "crowd.h"
#include "demo/space.h"
#include "import/import.h"

enum { SPACE_TRIANGLES = 5000 };

static const char USAGE[] =
    "usage: collide-walk [--characters N] [--ticks N] [--seed N] [LEVEL]...\n\n"
    "200 characters walk, jump and fall for 10,000 ticks in each mesh file, which must be in "
    "metres\n"
    "with Y up, or else in two generated levels. It fails if any passes through a triangle, ends\n"
    "over 1 mm deep in anything, sticks or jitters.\n";

static bool walk_in(const char *name, const mesh_spec *mesh, const walk_plan *plan) {
    walk_record record;
    if (!crowd_walk(mesh, plan, &record)) {
        fprintf(stderr, "%s: no room for the characters\n", name);
        return false;
    }
    printf("%s: %zu moves, %.0f m, %zu jumps, %zu bumps, %.0f%% on the ground, least gap %.2f mm\n",
           name, record.moves, record.metres, record.jumps, record.bumps,
           100.0 * (double)record.grounded / (double)record.moves, 1e3 * record.least_gap);
    size_t faults = 0;
    for (int kind = 0; kind < FAULT_KINDS; kind++) {
        printf("%s%s: %zu", kind == 0 ? "  " : ", ", fault_names[kind], record.faults[kind]);
        faults += record.faults[kind];
    }
    putchar('\n');
    fflush(stdout);
    return faults == 0;
}

static bool walk_in_file(const char *path, const walk_plan *plan) {
    arena memory = {0};
    cld_mesh mesh;
    error err;
    bool passed = import_triangles(path, &memory, &mesh, &err) == STATUS_OK;
    if (passed) {
        passed = walk_in(path,
                         &(mesh_spec){.vertices = (const float *)mesh.vertices,
                                      .vertex_count = mesh.vertex_count,
                                      .indices = mesh.indices,
                                      .triangle_count = mesh.triangle_count},
                         plan);
    } else {
        fprintf(stderr, "%s: %s\n", path, err.message);
    }
    arena_free(&memory);
    return passed;
}

static bool walk_in_generated(const walk_plan *plan) {
    arena memory = {0};
    mesh_spec course;
    bool passed =
        course_build(plan->seed, &memory, &course) && walk_in("the course", &course, plan);
    arena_free(&memory);
    space_mesh space;
    if (!space_build(SPACE_TRIANGLES, &space)) {
        return false;
    }
    passed &= walk_in("the demo's space",
                      &(mesh_spec){.vertices = space.vertices,
                                   .vertex_count = space.vertex_count,
                                   .indices = space.indices,
                                   .triangle_count = space.triangle_count},
                      plan);
    space_free(&space);
    return passed;
}

static bool read_options(int argc, char **argv, walk_plan *plan) {
    static const struct option options[] = {{"characters", required_argument, NULL, 0},
                                            {"ticks", required_argument, NULL, 1},
                                            {"seed", required_argument, NULL, 2},
                                            {0}};
    uint64_t values[] = {200, 10000, 1};
    for (int which; (which = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (which == '?') {
            return false;
        }
        char *end = NULL;
        values[which] = strtoull(optarg, &end, 10);
        if (*end != '\0' || values[which] == 0 || values[which] > UINT32_MAX) {
            fprintf(stderr, "--%s is %s, but must be from 1 to %u\n", options[which].name, optarg,
                    UINT32_MAX);
            return false;
        }
    }
    *plan = (walk_plan){values[0], values[1], values[2]};
    return true;
}

int main(int argc, char **argv) {
    walk_plan plan;
    if (!read_options(argc, argv, &plan)) {
        fputs(USAGE, stderr);
        return 2;
    }
    bool passed = optind < argc || walk_in_generated(&plan);
    for (int i = optind; i < argc; i++) {
        passed &= walk_in_file(argv[i], &plan);
    }
    return passed ? 0 : 1;
}
