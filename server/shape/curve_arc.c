/* Where a patch crosses a round face. On the patch, the face's equation is a quartic in each
 * parameter, and in Bernstein's form its coefficients bound it. So the patch is halved until each
 * cell either keeps one sign, and holds nothing, or rises steadily one way, and so holds no loop,
 * only arcs from border to border. */
#include "base/macros.h"
#include "geometry/nearest.h"
#include "shape/curve_round.h"

enum { ORDER = 5, MAX_CELL_DEPTH = 96, MAX_HALVINGS = 48, CELL_STEPS = 64, SAMPLE_STEPS = 32 };

/* How far a span may bow. It becomes four chords, which stray a quarter as much at worst. */
#define SPAN_BOW 8e-3
/* Chords must be close enough to find the parts of a compound that bury their arcs. */
#define SPAN_BOW_IN_COMPOUND 2e-4
#define NEGLIGIBLE 1e-7

typedef struct {
    double at[ORDER];
} quartic;

/* Row i goes with the i-th basis function of u, and is a quartic in v. */
typedef struct {
    quartic rows[ORDER];
} biquartic;

typedef struct {
    double low, high;
} range;

/* A cell whose polynomial only rises or only falls with v, so that u alone names a point of its
 * arcs. */
typedef struct {
    crossing_path path;
    tracer *trace;
    const round_face *face;
    patch cell;        /* In the face's frame. */
    biquartic columns; /* Transposed, so that each row is a quartic in u. */
    bool rising;
} arcs;

typedef struct {
    double u;
    dvec3 point;   /* In a's frame. */
    double beyond; /* Positive past the face's limit. */
} sample;

static range range_with(range known, double value) {
    return (range){real_min(known.low, value), real_max(known.high, value)};
}

static bool holds_zero(range values) {
    return values.low <= 0 && values.high >= 0;
}

/* De Casteljau's construction. */
static void quartic_halve(quartic whole, quartic parts[2]) {
    for (int size = ORDER; size > 0; size--) {
        parts[0].at[ORDER - size] = whole.at[0];
        parts[1].at[size - 1] = whole.at[size - 1];
        for (int i = 0; i + 1 < size; i++) {
            whole.at[i] = (whole.at[i] + whole.at[i + 1]) / 2;
        }
    }
}

static double quartic_value(const quartic *q, double t) {
    const double s = 1 - t;
    return s * s * (s * s * q->at[0] + 4 * s * t * q->at[1] + 6 * t * t * q->at[2]) +
           t * t * t * (4 * s * q->at[3] + t * q->at[4]);
}

/* Where it changes sign, given that it does so at most once; otherwise the end nearer to that. */
static double quartic_root(const quartic *q, bool rising) {
    range t = {0, 1};
    for (int i = 0; i < MAX_HALVINGS; i++) {
        const double middle = (t.low + t.high) / 2;
        t = (quartic_value(q, middle) > 0) == rising ? (range){t.low, middle}
                                                     : (range){middle, t.high};
    }
    return (t.low + t.high) / 2;
}

/* Adds the roots of a quartic that covers `span` to a sorted list. */
static void add_roots(const quartic *q, range span, double roots[2 * ORDER], int *count) {
    int changes = 0;
    for (int i = 1; i < ORDER; i++) {
        changes += (q->at[i - 1] > 0) != (q->at[i] > 0);
    }
    if (changes > 1 && span.high - span.low > 1e-14) {
        const double middle = (span.low + span.high) / 2;
        quartic halves[2];
        quartic_halve(*q, halves);
        add_roots(&halves[0], (range){span.low, middle}, roots, count);
        add_roots(&halves[1], (range){middle, span.high}, roots, count);
    } else if (changes % 2 == 1 && *count < 2 * ORDER) {
        int i = (*count)++;
        roots[i] = span.low + (span.high - span.low) * quartic_root(q, q->at[ORDER - 1] > 0);
        for (; i > 0 && roots[i - 1] > roots[i]; i--) {
            SWAP(roots[i - 1], roots[i]);
        }
    }
}

static biquartic biquartic_transposed(const biquartic *f) {
    biquartic turned;
    for (int i = 0; i < ORDER * ORDER; i++) {
        turned.rows[i % ORDER].at[i / ORDER] = f->rows[i / ORDER].at[i % ORDER];
    }
    return turned;
}

static range biquartic_values(const biquartic *f) {
    range values = {INFINITY, -INFINITY};
    for (int i = 0; i < ORDER * ORDER; i++) {
        values = range_with(values, f->rows[i / ORDER].at[i % ORDER]);
    }
    return values;
}

/* Along v. */
static range biquartic_slopes(const biquartic *f) {
    range slopes = {INFINITY, -INFINITY};
    for (int i = 0; i < ORDER; i++) {
        for (int j = 1; j < ORDER; j++) {
            slopes = range_with(slopes, f->rows[i].at[j] - f->rows[i].at[j - 1]);
        }
    }
    return slopes;
}

/* With one point twice, the quadric's value there times the square of the weight. */
static double quadric_product(const quadric *q, const weighted_point *a, const weighted_point *b) {
    return q->radial * (a->scaled.x * b->scaled.x + a->scaled.z * b->scaled.z) +
           a->scaled.y * (q->axial * b->scaled.y + q->linear * b->weight) +
           q->constant * a->weight * b->weight;
}

static biquartic quadric_on_patch(const quadric *q, const patch *cell) {
    /* The product of quadratic basis functions i and k is this much of quartic one i + k. */
    static const double share[3][3] = {{1, 0.5, 1.0 / 6}, {0.5, 2.0 / 3, 0.5}, {1.0 / 6, 0.5, 1}};
    biquartic f = {0};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            for (int k = 0; k < 3; k++) {
                for (int l = 0; l < 3; l++) {
                    f.rows[i + k].at[j + l] +=
                        share[i][k] * share[j][l] *
                        quadric_product(q, &cell->net[i][j], &cell->net[k][l]);
                }
            }
        }
    }
    return f;
}

static weighted_point blend(weighted_point a, weighted_point b, double t) {
    return (weighted_point){dvec3_lerp(a.scaled, b.scaled, t),
                            a.weight + (b.weight - a.weight) * t};
}

static weighted_point conic_point(const weighted_point row[3], double t) {
    return blend(blend(row[0], row[1], t), blend(row[1], row[2], t), t);
}

static patch patch_transposed(const patch *cell) {
    patch turned;
    for (int i = 0; i < 9; i++) {
        turned.net[i % 3][i / 3] = cell->net[i / 3][i % 3];
    }
    return turned;
}

/* The half between the middle of v and its `end`, 0 or 2. */
static patch patch_half(const patch *cell, int end) {
    patch half = *cell;
    for (int i = 0; i < 3; i++) {
        half.net[i][1] = blend(cell->net[i][1], cell->net[i][end], 0.5);
        half.net[i][2 - end] = conic_point(cell->net[i], 0.5);
    }
    return half;
}

static sample sample_at(const arcs *on, double u) {
    quartic along;
    for (int j = 0; j < ORDER; j++) {
        along.at[j] = quartic_value(&on->columns.rows[j], u);
    }
    const double v = quartic_root(&along, on->rising);
    const weighted_point(*net)[3] = on->cell.net;
    const weighted_point across[3] = {conic_point(net[0], v), conic_point(net[1], v),
                                      conic_point(net[2], v)};
    const weighted_point found = conic_point(across, u);
    const weighted_point local = {dvec3_scale(found.scaled, 1 / found.weight), 1};
    return (sample){u, pose_apply(&on->face->map, local.scaled),
                    quadric_product(&on->face->limit, &local, &local)};
}

static dvec3 arc_point(const crossing_path *route, double u) {
    return sample_at(CONTAINER_OF(route, arcs, path), u).point;
}

static sample sample_between(const arcs *on, const sample *from, const sample *to) {
    return sample_at(on, (from->u + to->u) / 2);
}

static void keep_within_limit(const arcs *on, sample inner, sample outer) {
    if (inner.beyond > outer.beyond) {
        SWAP(inner, outer);
    }
    if (inner.beyond > 0) {
        return;
    }
    sample last = outer.beyond > 0 ? inner : outer;
    for (int i = 0; i < MAX_HALVINGS && outer.beyond > 0; i++) {
        const sample middle = sample_between(on, &last, &outer);
        *(middle.beyond > 0 ? &outer : &last) = middle;
    }
    curve_keep(on->trace, &on->path, inner.u, last.u, (chord){{inner.point, last.point}});
}

/* Whether chords through five samples follow the arc, and cross the limit just where it does. */
static bool chords_suffice(const arcs *on, const sample s[5]) {
    const curve_side *sides = on->trace->sides;
    const bool compound = sides[0].whole->part_count > 1 || sides[1].whole->part_count > 1;
    const double length = dvec3_distance(s[0].point, s[4].point);
    double bow = 0;
    double longest = 0;
    double bend = 0;
    range beyond = {s[0].beyond, s[0].beyond};
    for (int i = 1; i < 5; i++) {
        const double along = nearest_on_segment(s[i].point, s[0].point, s[4].point);
        bow = real_max(bow, dvec3_distance(s[i].point, dvec3_lerp(s[0].point, s[4].point, along)));
        longest = real_max(longest, dvec3_distance(s[i - 1].point, s[i].point));
        beyond = range_with(beyond, s[i].beyond);
        bend =
            real_max(bend, fabs(s[i].beyond - s[0].beyond - (s[4].beyond - s[0].beyond) * i / 4));
    }
    const double clearance = real_max(beyond.low, -beyond.high);
    return longest < NEGLIGIBLE ||
           (bow <= real_min(compound ? SPAN_BOW_IN_COMPOUND : SPAN_BOW, length / 8) &&
            longest <= length / 2 && bend <= real_max(clearance, (beyond.high - beyond.low) / 8));
}

static void follow(const arcs *on, const sample *from, const sample *middle, const sample *to,
                   int depth) {
    if (!tracer_spend(on->trace, 2 * SAMPLE_STEPS)) {
        return;
    }
    const sample s[5] = {*from, sample_between(on, from, middle), *middle,
                         sample_between(on, middle, to), *to};
    if (depth < MAX_HALVINGS && !chords_suffice(on, s)) {
        follow(on, &s[0], &s[1], &s[2], depth + 1);
        follow(on, &s[2], &s[3], &s[4], depth + 1);
        return;
    }
    for (int i = 0; i < 4; i++) {
        keep_within_limit(on, s[i], s[i + 1]);
    }
}

/* An arc runs wherever the borders at either end of v differ in sign. */
static void follow_all(const arcs *on) {
    const quartic *borders[2] = {&on->columns.rows[0], &on->columns.rows[ORDER - 1]};
    double stops[2 * ORDER] = {0, 1};
    int count = 2;
    add_roots(borders[0], (range){0, 1}, stops, &count);
    add_roots(borders[1], (range){0, 1}, stops, &count);
    for (int i = 1; i < count; i++) {
        const double u = (stops[i - 1] + stops[i]) / 2;
        if ((quartic_value(borders[0], u) > 0) != (quartic_value(borders[1], u) > 0)) {
            const sample s[3] = {sample_at(on, stops[i - 1]), sample_at(on, u),
                                 sample_at(on, stops[i])};
            follow(on, &s[0], &s[1], &s[2], 0);
        }
    }
}

static double steepest(range slopes) {
    return real_max(slopes.high, -slopes.low);
}

/* A slope that only just keeps its sign would leave the arcs' points to rounding. */
static bool is_steady(range slopes) {
    return real_max(slopes.low, -slopes.high) > steepest(slopes) / 64;
}

static void search_cell(tracer *trace, const round_face *face, patch cell, int depth) {
    biquartic rows = quadric_on_patch(&face->surface, &cell);
    if (!tracer_spend(trace, CELL_STEPS) || !holds_zero(biquartic_values(&rows))) {
        return;
    }
    const biquartic beyond = quadric_on_patch(&face->limit, &cell);
    if (biquartic_values(&beyond).low > 0) {
        return;
    }
    biquartic columns = biquartic_transposed(&rows);
    if (steepest(biquartic_slopes(&columns)) > steepest(biquartic_slopes(&rows))) {
        SWAP(rows, columns);
        cell = patch_transposed(&cell);
    }
    const range slopes = biquartic_slopes(&rows);
    if (is_steady(slopes)) {
        follow_all(&(arcs){{arc_point}, trace, face, cell, columns, slopes.low > 0});
    } else if (depth < MAX_CELL_DEPTH) {
        search_cell(trace, face, patch_half(&cell, 0), depth + 1);
        search_cell(trace, face, patch_half(&cell, 2), depth + 1);
    }
}

void curve_cross_patch(tracer *trace, const patch *sheet, const round_face *face) {
    const affine to_face = affine_inverse(&face->map);
    search_cell(trace, face, patch_mapped(sheet, &to_face), 0);
}

/* A plane that lies along a tube or cone cuts it in two lines, which may be very close. Halving
 * parts them quickly only if it runs their way, so the triangle is first split along the axis. */
void curve_cross_triangle(tracer *trace, const dvec3 corners[3], const round_face *face) {
    const affine to_face = affine_inverse(&face->map);
    dvec3 c[3];
    for (int k = 0; k < 3; k++) {
        c[k] = pose_apply(&to_face, corners[k]);
    }
    const dvec3 across =
        dvec3_unit_or(dvec3_cross(triangle_normal(c), dvec3_of(0, 1, 0)), dvec3_of(1, 0, 0));
    for (int k = 0; k < 3; k++) {
        if (dvec3_dot(across, c[k % 2]) > dvec3_dot(across, c[k % 2 + 1])) {
            SWAP(c[k % 2], c[k % 2 + 1]);
        }
    }
    const double widths[2] = {dvec3_dot(across, c[1]) - dvec3_dot(across, c[0]),
                              dvec3_dot(across, c[2]) - dvec3_dot(across, c[1])};
    /* An edge that nearly runs that way will do, and a sliver would take long to search. */
    if (widths[0] <= 1e-4 * widths[1]) {
        search_cell(trace, face, patch_of_triangle(c[2], c[0], c[1]), 0);
    } else if (widths[1] <= 1e-4 * widths[0]) {
        search_cell(trace, face, patch_of_triangle(c[0], c[1], c[2]), 0);
    } else {
        const dvec3 split = dvec3_lerp(c[0], c[2], widths[0] / (widths[0] + widths[1]));
        search_cell(trace, face, patch_of_triangle(c[0], c[1], split), 0);
        search_cell(trace, face, patch_of_triangle(c[2], c[1], split), 0);
    }
}
