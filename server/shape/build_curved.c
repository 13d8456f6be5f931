/* Tori, NURBS and implicit solids. Each becomes one curved part. */
#include <string.h>

#include "shape/build.h"
#include "shape/check_curved.h"
#include "shape/curved_ball.h"
#include "shape/patches.h"
#include "shape/raycast.h"

/* A Bezier patch takes the memory and the time of about this many triangles. */
enum { TRIANGLES_PER_PIECE = 64 };

enum { DEEPEST_WITNESS = 60, WITNESS_STRIDE = 6, MAX_WITNESS_CELLS = 1 << 16, FACTOR_LINES = 64 };

static curved *start_surface(shape_builder *b) {
    curved *made = shape_builder_alloc(b, 1, sizeof *made);
    if (made != NULL) {
        *made = (curved){0};
    }
    return b->made->own_curved = made;
}

static status finish_surface(shape_builder *b, error *err) {
    curved *made = b->made->own_curved;
    made->ball_radius = curved_ball_radius(made);
    b->made->only_part =
        (part){.curved = made, .core = made->box, .at = pose_from_offset(dvec3_splat(0))};
    return curved_find_islands(made, b->account, b->scratch, err);
}

status shape_build_torus(shape_builder *b, const torus_spec *spec, error *err) {
    curved *made = start_surface(b);
    bezier *pieces = shape_builder_alloc(b, TORUS_PIECES, sizeof *pieces);
    homogeneous *points = shape_builder_alloc(b, TORUS_POINTS, sizeof *points);
    if (made == NULL || pieces == NULL || points == NULL) {
        return error_no_memory(err, "the torus");
    }
    torus_split(spec, pieces, points);
    *made = (curved){{pieces, NULL, TORUS_PIECES}, .solid = true, .is_torus = true, .torus = *spec};
    if (!curved_index(made, b->account, b->scratch)) {
        return error_no_memory(err, "the torus");
    }
    const double width = (double)spec->major_radius + spec->minor_radius;
    made->box = (bounds){.half = dvec3_of(width, spec->minor_radius, width)};
    return finish_surface(b, err);
}

/* All the numbers go in one block. */
static bool keep_patches(shape_builder *b, const nurbs_spec *spec) {
    size_t count = 0;
    for (const patch_spec *p = spec->patches; p < spec->patches + spec->patch_count; p++) {
        count += p->along[0].knot_count + p->along[1].knot_count +
                 p->point_count * (p->weights == NULL ? 3 : 4);
    }
    patch_spec *kept = shape_builder_copy(b, spec->patches, spec->patch_count, sizeof *kept);
    double *numbers = shape_builder_alloc(b, count, sizeof *numbers);
    if (kept == NULL || numbers == NULL) {
        return false;
    }
    for (patch_spec *p = kept; p < kept + spec->patch_count; p++) {
        const double **columns[4] = {&p->along[0].knots, &p->along[1].knots, &p->points,
                                     &p->weights};
        const size_t counts[4] = {p->along[0].knot_count, p->along[1].knot_count,
                                  3 * p->point_count, p->point_count};
        for (int k = 0; k < 4 && *columns[k] != NULL; k++) {
            *columns[k] = memcpy(numbers, *columns[k], counts[k] * sizeof *numbers);
            numbers += counts[k];
        }
    }
    b->made->spec.nurbs.patches = kept;
    return true;
}

status shape_build_nurbs(shape_builder *b, const nurbs_spec *spec, error *err) {
    if (check_nurbs(spec, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    size_t piece_count = 0;
    size_t point_count = 0;
    for (const patch_spec *p = spec->patches; p < spec->patches + spec->patch_count; p++) {
        piece_count += patch_piece_count(p);
        point_count += patch_piece_count(p) * patch_piece_points(p);
    }
    if (piece_count > b->limits->triangles / TRIANGLES_PER_PIECE) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "nurbs.patches have %zu pieces between their knots, but the limit is %zu, "
                         "one for every %d triangles allowed",
                         piece_count, b->limits->triangles / TRIANGLES_PER_PIECE,
                         TRIANGLES_PER_PIECE);
    }
    curved *made = start_surface(b);
    bezier *pieces = shape_builder_alloc(b, piece_count, sizeof *pieces);
    patch_origin *origins = shape_builder_alloc(b, piece_count, sizeof *origins);
    homogeneous *points = shape_builder_alloc(b, point_count, sizeof *points);
    if (made == NULL || pieces == NULL || origins == NULL || points == NULL ||
        !keep_patches(b, spec)) {
        return error_no_memory(err, "the surface");
    }
    *made = (curved){{pieces, NULL, (uint32_t)piece_count}, origins, .solid = spec->solid};
    for (uint32_t i = 0; i < spec->patch_count; i++) {
        const size_t count = patch_piece_count(&spec->patches[i]);
        patch_split(&spec->patches[i], i, pieces, origins, points);
        pieces += count;
        origins += count;
        points += count * patch_piece_points(&spec->patches[i]);
    }
    return curved_index(made, b->account, b->scratch) ? finish_surface(b, err)
                                                      : error_no_memory(err, "the surface");
}

/* Like terms are added up, and all are scaled by a power of two to keep them in range. */
static bool gather_terms(shape_builder *b, const implicit_spec *spec, polynomial *f) {
    enum { ORDER = POLYNOMIAL_MAX_ORDER, PLACES = ORDER * ORDER * ORDER };
    double sums[PLACES] = {0};
    for (const term_spec *term = spec->terms; term < spec->terms + spec->term_count; term++) {
        sums[(term->powers[0] * ORDER + term->powers[1]) * ORDER + term->powers[2]] +=
            term->coefficient;
    }
    double largest = 0;
    size_t count = 0;
    for (int i = 0; i < PLACES; i++) {
        largest = real_max(largest, fabs(sums[i]));
        count += sums[i] != 0;
    }
    int exponent = 0;
    frexp(largest, &exponent);
    sums[0] = count == 0 ? -1 : sums[0]; /* 0 everywhere is the whole box. */
    monomial *terms = shape_builder_alloc(b, count + 1, sizeof *terms);
    *f = (polynomial){terms, 0, 0};
    for (int i = 0; terms != NULL && i < PLACES; i++) {
        const uint8_t x = (uint8_t)(i / ORDER / ORDER);
        const uint8_t y = (uint8_t)(i / ORDER % ORDER);
        const uint8_t z = (uint8_t)(i % ORDER);
        if (sums[i] != 0) {
            terms[f->term_count++] = (monomial){ldexp(sums[i], -exponent), {x, y, z}};
            f->degree = x + y + z > f->degree ? x + y + z : f->degree;
        }
    }
    return terms != NULL;
}

/* Whether the polynomial is found below 0 in the cell, by more than rounding. */
static bool has_witness(const algebraic *solid, surface_cell cell, int depth, int *cells_left) {
    cell_hull hull;
    algebraic_hull(solid, NULL, &cell, &hull);
    for (uint32_t i = 0; i < hull.count; i++) {
        if (polynomial_is_negative(&solid->f, hull.points[i])) {
            return true;
        }
    }
    return polynomial_is_negative(&solid->f, cell.low) ||
           polynomial_is_negative(&solid->f, cell.high) ||
           (hull.count > 0 && depth > 0 && (*cells_left)-- > 0 &&
            (has_witness(solid, cell_half(&cell, 0), depth - 1, cells_left) ||
             has_witness(solid, cell_half(&cell, 1), depth - 1, cells_left)));
}

static bool has_inside(const curved *made) {
    int cells_left = MAX_WITNESS_CELLS;
    for (int depth = 0; depth <= DEEPEST_WITNESS && cells_left > 0; depth += WITNESS_STRIDE) {
        for (uint32_t i = 0; i < made->leaf_count; i++) {
            if (has_witness(made->form.solid, made->leaves[i].cell, depth, &cells_left)) {
                return true;
            }
        }
    }
    return false;
}

/* A skew line misses singular points and curves, but not a whole surface that has no gradient. */
static bool has_repeated_factor(const curved *made) {
    uint32_t count = 0; /* The caps' leaves come last. */
    while (count < made->leaf_count && made->leaves[count].cell.piece == 0) {
        count++;
    }
    int found = 0;
    for (uint32_t i = 0; count > 0 && i < FACTOR_LINES; i++) {
        const surface_cell *cell = &made->leaves[i * count / FACTOR_LINES].cell;
        const dvec3 width = dvec3_sub(cell->high, cell->low);
        const dvec3 way = dvec3_mul(width, skew_direction((int)i % SKEW_DIRECTIONS));
        const dvec3 through = dvec3_add(cell->low, dvec3_mul(width, dvec3_of(0.43, 0.53, 0.59)));
        const univariate line =
            polynomial_along(&made->form.solid->f, dvec3_step(through, way, -8), way);
        found += univariate_has_repeated_root(&line, 4, 12);
    }
    return found > 2;
}

status shape_build_implicit(shape_builder *b, const implicit_spec *spec, error *err) {
    if (check_implicit(spec, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    curved *made = start_surface(b);
    algebraic *solid = shape_builder_alloc(b, 1, sizeof *solid);
    const term_spec *kept = shape_builder_copy(b, spec->terms, spec->term_count, sizeof *kept);
    if (made == NULL || solid == NULL || kept == NULL || !gather_terms(b, spec, &solid->f)) {
        return error_no_memory(err, "the implicit solid");
    }
    b->made->spec.implicit.terms = kept;
    solid->half = dvec3_from_floats(spec->half_extents);
    *made = (curved){{NULL, solid, ALGEBRAIC_PIECES}, .solid = true};
    if (!curved_index(made, b->account, b->scratch)) {
        return error_no_memory(err, "the implicit solid");
    }
    if (!has_inside(made)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "implicit is an empty solid: its terms add up to less than 0 nowhere "
                         "within half_extents");
    }
    if (has_repeated_factor(made)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "implicit.terms have a repeated factor, such as y^3, whose surface has no "
                         "normal: use each factor once");
    }
    made->box = bounds_intersection(&made->box, &(bounds){.half = solid->half});
    return finish_surface(b, err);
}
