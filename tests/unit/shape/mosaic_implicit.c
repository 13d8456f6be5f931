/* A tile of an implicit solid is a box. Taylor's expansion at its middle is a plane and a bounded
 * rest, so the solid is behind one plane, and a short slide brings all behind that into it. */
#include "geometry/bounds.h"
#include "unit/shape/mosaic.h"

enum { POWERS = IMPLICIT_MAX_DEGREE + 1 };

typedef struct {
    double at[POWERS * POWERS * POWERS];
} coefficients;

static const uint32_t strides[3] = {POWERS * POWERS, POWERS, 1};

typedef struct {
    coefficients terms;
    uint32_t degree;
    dvec3 limit;
    double rounding;
} polynomial;

typedef struct {
    const polynomial *solid;
    bounds box;
    int split_axis;
} cell;

typedef struct {
    double value;
    dvec3 slope;
    double below, above; /* How far the rest can take it from the plane, within the cell. */
    double above_nearby; /* The same within a cell twice as wide. */
    dvec3 blame;         /* How much of the rest each axis brings. */
} expansion;

/* Horner's rule, repeated, along every line of terms. */
static void shift(coefficients *terms, uint32_t degree, int axis, double by) {
    const uint32_t step = strides[axis];
    for (uint32_t a = 0; a < degree; a++) {
        for (uint32_t b = 0; a + b < degree; b++) {
            double *line = &terms->at[a * strides[(axis + 1) % 3] + b * strides[(axis + 2) % 3]];
            for (size_t done = 0; done < degree - a - b; done++) {
                for (size_t i = degree - a - b; i > done; i--) {
                    line[(i - 1) * step] += by * line[i * step];
                }
            }
        }
    }
}

static expansion expand(const cell *part) {
    const uint32_t degree = part->solid->degree;
    coefficients terms = part->solid->terms;
    double reach[3][POWERS];
    for (int axis = 0; axis < 3; axis++) {
        shift(&terms, degree, axis, part->box.centre.raw[axis]);
        for (uint32_t i = 0; i < POWERS; i++) {
            reach[axis][i] = i == 0 ? 1 : reach[axis][i - 1] * part->box.half.raw[axis];
        }
    }
    const double rounding = part->solid->rounding;
    expansion found = {
        terms.at[0], dvec3_of(terms.at[strides[0]], terms.at[strides[1]], terms.at[strides[2]]),
        rounding,    rounding,
        rounding,    dvec3_splat(0)};
    for (uint32_t x = 0; x <= degree; x++) {
        for (uint32_t y = 0; x + y <= degree; y++) {
            for (uint32_t z = x + y < 2 ? 2 - x - y : 0; x + y + z <= degree; z++) {
                const double most = terms.at[x * strides[0] + y * strides[1] + z] * reach[0][x] *
                                    reach[1][y] * reach[2][z];
                const bool square = (x | y | z) % 2 == 0;
                const double up = square && most < 0 ? 0 : fabs(most);
                found.below += square && most > 0 ? 0 : fabs(most);
                found.above += up;
                found.above_nearby += up * (1u << (x + y + z));
                found.blame = dvec3_step(found.blame, dvec3_of(x, y, z), fabs(most));
            }
        }
    }
    return found;
}

/* The corners of the part of a box where `value + slope . (point - centre)` is at most 0. */
static uint32_t clip(const bounds *box, double value, dvec3 slope, dvec3 points[TILE_MAX_INNER]) {
    dvec3 corners[8];
    double values[8];
    uint32_t count = 0;
    for (int i = 0; i < 8; i++) {
        const dvec3 off =
            dvec3_mul(box->half, dvec3_of(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
        corners[i] = dvec3_add(box->centre, off);
        values[i] = value + dvec3_dot(slope, off);
        if (values[i] <= 0) {
            points[count++] = corners[i];
        }
        for (int bit = 1; bit <= i; bit *= 2) {
            if ((i & bit) != 0 && (values[i] <= 0) != (values[i - bit] <= 0)) {
                points[count++] = dvec3_lerp(corners[i], corners[i - bit],
                                             values[i] / (values[i] - values[i - bit]));
            }
        }
    }
    return count;
}

/* Downhill, but not out through the solid's box. False if it would go beyond the wider cell. */
static bool find_slide(const cell *part, const expansion *near, dvec3 *slide) {
    dvec3 way = dvec3_negate(near->slope);
    for (int axis = 0; axis < 3; axis++) {
        const double middle = part->box.centre.raw[axis] * (way.raw[axis] < 0 ? -1 : 1);
        if (middle + 2 * part->box.half.raw[axis] > part->solid->limit.raw[axis]) {
            way.raw[axis] = 0;
        }
    }
    if (dvec3_norm2(way) == 0) {
        return false;
    }
    *slide = dvec3_scale(way, (near->below + near->above_nearby) / dvec3_norm2(way));
    const dvec3 spare = dvec3_sub(part->box.half, dvec3_abs(*slide));
    return spare.x >= 0 && spare.y >= 0 && spare.z >= 0;
}

static const dvec3 *keep_moved(const dvec3 *points, uint32_t count, dvec3 by, arena *memory) {
    dvec3 *kept = mosaic_allocate(memory, count, sizeof *kept);
    for (uint32_t i = 0; i < count; i++) {
        kept[i] = dvec3_add(points[i], by);
    }
    return kept;
}

static int largest_axis(dvec3 v) {
    return v.x >= v.y && v.x >= v.z ? 0 : v.y >= v.z ? 1 : 2;
}

static void split_cell(tile *whole, arena *memory);

static tile *cell_tile(const cell *part, arena *memory) {
    const expansion near = expand(part);
    dvec3 points[TILE_MAX_INNER], slide;
    const uint32_t count = clip(&part->box, near.value - near.below, near.slope, points);
    if (count == 0) {
        return NULL;
    }
    tile *made = mosaic_allocate(memory, 1, sizeof *made);
    made->outer = keep_moved(points, count, dvec3_splat(0), memory);
    made->outer_count = count;
    if (near.value + dvec3_dot(dvec3_abs(near.slope), part->box.half) + near.above <= 0) {
        made->inner = made->outer;
        made->inner_count = count;
        return made;
    }
    cell *kept = mosaic_allocate(memory, 1, sizeof *kept);
    *kept = (cell){part->solid, part->box, largest_axis(part->box.half)};
    made->source = kept;
    made->split = split_cell;
    made->normal = near.slope;
    made->error = made->width = 2 * dvec3_norm(part->box.half);
    if (find_slide(part, &near, &slide)) {
        made->inner = keep_moved(points, count, slide, memory);
        made->inner_count = count;
        made->error = dvec3_norm(slide);
        /* A tile stays long where the surface is straight. */
        kept->split_axis =
            dvec3_largest(near.blame) > 0 ? largest_axis(near.blame) : kept->split_axis;
        made->width = 2 * sqrt(3) * part->box.half.raw[largest_axis(dvec3_negate(part->box.half))];
    }
    return made;
}

static void split_cell(tile *whole, arena *memory) {
    const cell *part = whole->source;
    const int axis = part->split_axis;
    for (int k = 0; k < 2; k++) {
        cell side = *part;
        side.box.half.raw[axis] /= 2;
        side.box.centre.raw[axis] += (2 * k - 1) * side.box.half.raw[axis];
        whole->halves[k] = cell_tile(&side, memory);
    }
}

mosaic mosaic_of_implicit(const implicit_spec *solid, arena *memory) {
    polynomial *sum = mosaic_allocate(memory, 1, sizeof *sum);
    sum->limit = dvec3_from_floats(solid->half_extents);
    for (const term_spec *term = solid->terms; term < solid->terms + solid->term_count; term++) {
        const uint32_t *powers = term->powers, degree = powers[0] + powers[1] + powers[2];
        sum->terms.at[powers[0] * strides[0] + powers[1] * strides[1] + powers[2]] +=
            term->coefficient;
        sum->degree = degree > sum->degree ? degree : sum->degree;
        sum->rounding += 1e-15 * fabs(term->coefficient) * pow(sum->limit.x, powers[0]) *
                         pow(sum->limit.y, powers[1]) * pow(sum->limit.z, powers[2]);
    }
    return mosaic_from_root(cell_tile(&(cell){sum, {.half = sum->limit}, 0}, memory), memory);
}
