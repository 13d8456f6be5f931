#include "support/crockery.h"

#include <math.h>

/* A row of control points: nearly an ellipse, around a point of the XY plane. */
typedef struct {
    double x, y;
    double width, depth; /* Its radii within that plane, and along Z. */
    double degrees;      /* From +X to its width, anticlockwise. */
} hoop;

/* Each three hoops after the first make a band of four patches. */
static void add_tube(crockery *made, const hoop *hoops, size_t count) {
    static const double handle = 0.55;
    const double around[12] = {1, 1, handle, 0, -handle, -1, -1, -1, -handle, 0, handle, 1};
    for (size_t patch = 0; patch < count / 3 * 4; patch++) {
        for (size_t i = 0; i < 16; i++) {
            const hoop *row = &hoops[patch / 4 * 3 + i / 4];
            const size_t step = patch % 4 * 3 + i % 4;
            const double out = row->width * around[step % 12], angle = row->degrees * M_PI / 180;
            double *point = made->patches[made->count][i / 4][i % 4];
            point[0] = row->x + out * cos(angle);
            point[1] = row->y + out * sin(angle);
            point[2] = row->depth * around[(step + 9) % 12];
        }
        made->count++;
    }
}

#define ROUND(radius, y)                                                                           \
    { 0, y, radius, radius, 0 }
#define ADD_TUBE(made, ...)                                                                        \
    add_tube(made, (const hoop[]){__VA_ARGS__}, sizeof((const hoop[]){__VA_ARGS__}) / sizeof(hoop))

static void make_pot(crockery *made) {
    ADD_TUBE(made, ROUND(0, 0), ROUND(1.3, 0), ROUND(1.9, 0.3), ROUND(1.9, 1), ROUND(1.9, 1.6),
             ROUND(1.6, 2.2), ROUND(1.3, 2.4), ROUND(1.15, 2.5), ROUND(1.1, 2.4), ROUND(1.2, 2.3));
    ADD_TUBE(made, ROUND(1.1, 2.35), ROUND(1, 2.7), ROUND(0.15, 2.5), ROUND(0.15, 2.75),
             ROUND(0.15, 2.9), ROUND(0.7, 3.1), ROUND(0, 3.1));
    ADD_TUBE(made, {-1.4, 2, 0.1, 0.2, 90}, {-2.3, 2.2, 0.1, 0.2, 90}, {-2.8, 2, 0.12, 0.2, 160},
             {-2.8, 1.5, 0.12, 0.2, 180}, {-2.8, 1, 0.12, 0.2, 200}, {-2.3, 0.7, 0.1, 0.2, 260},
             {-1.7, 0.7, 0.1, 0.2, 270});
    ADD_TUBE(made, {1.6, 0.9, 0.45, 0.45, 90}, {2.8, 0.9, 0.4, 0.4, 120}, {2.4, 2, 0.2, 0.2, 170},
             {3, 2.4, 0.2, 0.15, 150});
}

static void make_cup(crockery *made) {
    ADD_TUBE(made, ROUND(1, 0.15), ROUND(0.8, 0.1), ROUND(0.6, 0), ROUND(0.25, 0));
    ADD_TUBE(made, ROUND(0, 0.05), ROUND(0.35, 0.05), ROUND(0.45, 0.3), ROUND(0.45, 0.8),
             ROUND(0.45, 0.88), ROUND(0.4, 0.88), ROUND(0.4, 0.8), ROUND(0.4, 0.3), ROUND(0.3, 0.1),
             ROUND(0, 0.1));
    ADD_TUBE(made, {0.42, 0.7, 0.03, 0.05, 90}, {0.9, 0.8, 0.04, 0.05, 60},
             {0.9, 0.35, 0.04, 0.05, -50}, {0.37, 0.3, 0.03, 0.05, -90});
}

static void make_spoon(crockery *made) {
    ADD_TUBE(made, {0, 0.2, 0, 0, 0}, {-0.04, 0.2, 0.01, 0.2, 0}, {-0.1, -0.1, 0.01, 0.16, 0},
             {0, -0.2, 0.01, 0.02, 0}, {0.1, -0.3, 0.01, 0.01, 0}, {0.03, -1, 0.02, 0.12, 0},
             {0.03, -1, 0, 0, 0});
}

void crockery_make(crockery_piece piece, crockery *made) {
    made->count = 0;
    (piece == CROCKERY_POT ? make_pot : piece == CROCKERY_CUP ? make_cup : make_spoon)(made);
}
