/* Runs collide-bench on a workload small enough to work out by hand: two unit spheres over a floor.
 */
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/macros.h"
#include "driver/match.h"
#include "support/test.h"

enum { FRAMES = HISTORY_TICKS + 2 };

static const float FLOOR[][3] = {{-9, 0, -9}, {-9, 0, 9}, {9, 0, 9}, {9, 0, -9}};
static const uint32_t FLOOR_TRIANGLES[] = {0, 1, 2, 0, 2, 3};
static const uint32_t ZEROS[] = {0, 0}; /* Every shape is a sphere, and there is only one. */
static const float SIZE[] = {1, 0, 0};
/* In the tick, the first sinks 0.25 into the floor, and the second 0.5 into the first. */
static const float POSES[][7] = {{3, 2, 0, 0, 0, 0, 1},
                                 {3, 5, 0, 0, 0, 0, 1},
                                 {3, 0.75f, 0, 0, 0, 0, 1},
                                 {3, 2.25f, 0, 0, 0, 0, 1}};
/* The second is too short. */
static const float CASTS[][7] = {{3, 4, 0, 0, -1, 0, 5}, {3, 4, 0, 0, -1, 0, 2}};

static void write_file(const char *name, const void *data, size_t bytes) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", WORKLOAD_PATH, name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
}

/* Each row is `step` further along Z than the one before, anew in each frame. */
static void write_frames(const char *name, const float *row, size_t width, size_t rows,
                         float step) {
    static float values[FRAMES * HITBOXES * 7];
    for (size_t i = 0; i < FRAMES * rows * width; i++) {
        values[i] = row[i % width] + (i % width == 2 ? step * (float)(i / width % rows) : 0);
    }
    write_file(name, values, FRAMES * rows * width * sizeof(float));
}

/* A match of one timed tick. Small balls stand in a row, and every cast goes down to the floor. */
static void write_match(void) {
    static const float zero[1] = {0};
    write_file("shape_kind.bin", (uint32_t[MATCH_SHAPES]){0}, sizeof(uint32_t[MATCH_SHAPES]));
    write_frames("shape_size.bin", (float[]){0.1f, 0, 0}, 3, 1, 0);
    write_frames("routes.bin", (float[]){-3, 0.5f, -8}, 3, PLAYERS, 0.25f);
    write_frames("poses.bin", (float[]){-3, 0.5f, -8, 0, 0, 0, 1}, 7, HITBOXES, 0.01f);
    write_frames("jumps.bin", zero, 1, PLAYERS, 0);
    write_frames("sights.bin", CASTS[0], 7, SIGHTS, 0);
    write_frames("projectiles.bin", CASTS[0], 7, PROJECTILES, 0);
    write_frames("projectile_owners.bin", zero, 1, PROJECTILES, 0);
    write_frames("shots.bin", CASTS[0], 7, SHOTS, 0);
    write_frames("shooters.bin", zero, 1, SHOTS, 0);
    float moments[FRAMES][SHOTS];
    for (size_t i = 0; i < (size_t)FRAMES * SHOTS; i++) {
        const size_t frame = i / SHOTS;
        moments[frame][i % SHOTS] = (float)frame - 0.5f;
    }
    write_file("shot_moments.bin", moments, sizeof moments);
}

/* One folder serves as every kind of workload, and as its own level. */
static void write_workload(const char *kind) {
    char header[128];
    snprintf(header, sizeof header, "{\"name\": \"tiny\", \"kind\": \"%s\", \"level\": \"tiny\"}",
             kind);
    mkdir(WORKLOAD_PATH, 0777);
    write_file("header.json", header, strlen(header));
    write_file("vertices.bin", FLOOR, sizeof FLOOR);
    write_file("triangles.bin", FLOOR_TRIANGLES, sizeof FLOOR_TRIANGLES);
    write_file("shape_kind.bin", ZEROS, sizeof ZEROS[0]);
    write_file("shape_size.bin", SIZE, sizeof SIZE);
    write_file("body_shape.bin", ZEROS, sizeof ZEROS);
    write_file("poses.bin", POSES, sizeof POSES);
    write_file("cast_shape.bin", ZEROS, sizeof ZEROS);
    write_file("casts.bin", CASTS, sizeof CASTS);
    if (strcmp(kind, "shooter") == 0) {
        write_match();
    }
}

static double run_for(const char *only, const char *key) {
    setenv("PEERS_ONLY", only, 1);
    setenv("PEERS_RUNS", "2", 1);
    FILE *output = popen("'" BENCH_PATH "' '" WORKLOAD_PATH "'", "r");
    assert_non_null(output);
    json_t *line = json_loadf(output, 0, NULL);
    assert_int_equal(pclose(output), 0);
    const json_t *field = json_object_get(line, key);
    const double value = json_is_number(field) ? json_number_value(field) : NAN;
    json_decref(line);
    return value;
}

static void test_checksums(void **state) {
    (void)state;
    static const struct {
        const char *kind, *job, *key;
        double value;
    } cases[] = {
        {"arena", "tick/", "body_depth", 0.5},
        {"arena", "tick/", "level_depth", 0.25},
        {"arena", "swept/", "level_depth", 0.25},
        {"arena", "workers/two/", "body_depth", 0.5},
        {"arena", "daemon/", "level_depth", 0.25},
        {"arena", "switched/no-caches/", "level_pairs", 1},
        {"arena", "switched/no-hierarchy/", "level_pairs", 1},
        {"rays", "closest/", "sum", 4},
        {"rays", "any/", "count", 1},
        {"sweeps", "sweep/", "sum", 3},
        {"shooter", "tick/", "height", 0.11},
        {"shooter", "shots/rewound/", "sum", 4 * SHOTS},
        {"shooter", "paced/echo/", "sights_blocked", SIGHTS},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        write_workload(cases[i].kind);
        const double value = run_for(cases[i].job, cases[i].key);
        if (!(fabs(value - cases[i].value) <= 1e-3)) {
            fail_msg("%s: %s is %g, expected %g", cases[i].job, cases[i].key, value,
                     cases[i].value);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_checksums)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
