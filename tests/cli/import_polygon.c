/* Triangles cover a polygon exactly when none is turned over: their signed areas always add up. */
#include <math.h>

#include "base/macros.h"
#include "import/polygon.h"
#include "support/test.h"

enum { MAX_CORNERS = 128 };

typedef struct {
    const char *name;
    size_t count;
    double xy[MAX_CORNERS][2];
} outline;

static double signed_area(const double *a, const double *b, const double *c) {
    return ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
}

/* From every starting corner, in both directions, and facing along each axis in turn. */
static void expect_exact_cover(const outline *shape) {
    const size_t count = shape->count;
    double area = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        area += signed_area(shape->xy[0], shape->xy[i], shape->xy[i + 1]);
    }
    arena scratch = {0};
    for (size_t variant = 0; variant < 2 * count; variant++) {
        const bool reversed = variant >= count;
        double positions[3 * MAX_CORNERS];
        uint32_t corners[MAX_CORNERS], triangles[3 * MAX_CORNERS];
        for (size_t i = 0; i < count; i++) {
            positions[3 * i + variant % 3] = shape->xy[i][0];
            positions[3 * i + (variant + 1) % 3] = shape->xy[i][1];
            positions[3 * i + (variant + 2) % 3] = 100 + shape->xy[i][0] / 4;
            corners[i] = (uint32_t)((variant + (reversed ? count - i : i)) % count);
        }
        assert_true(polygon_split(positions, corners, count, triangles, &scratch));
        double covered = 0, wound = 0;
        for (const uint32_t *t = triangles; t < triangles + 3 * (count - 2); t += 3) {
            const double own = signed_area(shape->xy[t[0]], shape->xy[t[1]], shape->xy[t[2]]);
            covered += fabs(own);
            wound += reversed ? -own : own;
        }
        if (covered != area || wound != area) {
            fail_msg("%s, variant %zu: covers %g and winds %g, expected %g", shape->name, variant,
                     covered, wound, area);
        }
    }
    arena_free(&scratch);
}

static void test_awkward_outlines(void **state) {
    (void)state;
    static const outline shapes[] = {
        {"dart", 4, {{0, 0}, {4, 2}, {0, 4}, {1, 2}}},
        {"corners along edges", 7, {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}}},
        {"doorway", 8, {{0, 0}, {2, 0}, {2, 3}, {4, 3}, {4, 0}, {6, 0}, {6, 6}, {0, 6}}},
        {"repeated corners", 8, {{0, 0}, {0, 0}, {4, 0}, {4, 4}, {2, 1}, {2, 1}, {0, 4}, {0, 0}}},
        {"window",
         10,
         {{0, 0}, {6, 0}, {6, 6}, {0, 6}, {0, 0}, {2, 2}, {2, 4}, {4, 4}, {4, 2}, {2, 2}}},
        {"spike", 7, {{0, 0}, {4, 0}, {4, 2}, {8, 2}, {4, 2}, {4, 4}, {0, 4}}},
        {"no area", 4, {{0, 0}, {1, 1}, {2, 2}, {3, 3}}},
    };
    for (size_t i = 0; i < ARRAY_COUNT(shapes); i++) {
        expect_exact_cover(&shapes[i]);
    }
}

static double next_height(uint64_t *seed) {
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (double)(1 + (*seed >> 62));
}

/* On a coarse grid many corners line up, which is what trips ear clipping. */
static void test_random_skylines(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t round = 0; round < 300; round++) {
        outline shape = {.name = "skyline"};
        const size_t columns = 2 + round % 12, step = 1 + round % 2;
        for (size_t i = 0; i < 2 * columns * step; i++) {
            const bool top = i >= columns * step;
            const size_t along = top ? 2 * columns * step - 1 - i : i;
            const size_t x = (along + step - 1) / step;
            const bool level = step == 2 && i % 2 == 1;
            shape.xy[i][0] = (double)x;
            shape.xy[i][1] = level ? shape.xy[i - 1][1] : next_height(&seed) * (top ? 1 : -1);
            shape.count++;
        }
        expect_exact_cover(&shape);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_awkward_outlines),
        cmocka_unit_test(test_random_skylines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
