/* A torus is all that is near its ring, so its tiles are capsules on chords of the ring. */
#include "unit/shape/mosaic.h"

typedef struct {
    double major_radius, from, to;
    dvec3 ends[2];
} arc;

static void split_arc(tile *whole, arena *memory);

static tile *arc_tile(double major_radius, double minor_radius, double from, double to,
                      arena *memory) {
    arc *part = mosaic_allocate(memory, 1, sizeof *part);
    *part = (arc){major_radius, from, to,
                  .ends = {dvec3_of(major_radius * cos(from), 0, major_radius * sin(from)),
                           dvec3_of(major_radius * cos(to), 0, major_radius * sin(to))}};
    const double sagitta = 2 * major_radius * pow(sin((to - from) / 4), 2);
    tile *made = mosaic_allocate(memory, 1, sizeof *made);
    *made = (tile){.outer = part->ends,
                   .inner = part->ends,
                   .outer_count = 2,
                   .inner_count = 2,
                   .radius = minor_radius,
                   .bulge = sagitta,
                   .slack = sagitta,
                   .error = 2 * sagitta,
                   .split = split_arc,
                   .source = part};
    return made;
}

static void split_arc(tile *whole, arena *memory) {
    const arc *part = whole->source;
    const double cuts[3] = {part->from, (part->from + part->to) / 2, part->to};
    for (int k = 0; k < 2; k++) {
        whole->halves[k] =
            arc_tile(part->major_radius, whole->radius, cuts[k], cuts[k + 1], memory);
    }
}

mosaic mosaic_of_torus(double major_radius, double minor_radius, arena *memory) {
    return mosaic_from_root(arc_tile(major_radius, minor_radius, 0, 2 * PI, memory), memory);
}
