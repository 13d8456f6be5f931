/* Seen along a ray, a patch is a map from its parameters to a plane, and a hit is where that is 0.
 * A cell is halved until its control points all lie to one side, or show that the map is one to
 * one there. Newton's method then finds the only hit that it can have. */
#include "surface/bezier.h"

enum { MAX_DEPTH = 72, MAX_CELLS = 2048, NEWTON_STEPS = 8 };

typedef struct {
    const bezier *patch;
    const ray *line;
    dvec3 across[2];
    dvec3 forward;    /* Gives distances in lengths of the ray's direction. */
    double tolerance; /* A ray this near the surface meets it, so none passes between patches. */
    double limit;
    dvec3 at;
    bool hit;
    int cells_left;
} patch_cast;

static real_pair seen(const patch_cast *cast, dvec3 way) {
    return (real_pair){dvec3_dot(cast->across[0], way), dvec3_dot(cast->across[1], way)};
}

static double cross(real_pair a, real_pair b) {
    return a[0] * b[1] - a[1] * b[0];
}

static double size_of(real_pair a) {
    return fabs(a[0]) + fabs(a[1]);
}

/* True if it ends on the ray, within the cell or beside it. */
static bool newton(patch_cast *cast, const surface_cell *cell) {
    const dvec3 middle = dvec3_lerp(cell->low, cell->high, 0.5);
    dvec3 at = middle;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        surface_jet jet;
        bezier_jet(cast->patch, at, &jet);
        const dvec3 way = dvec3_sub(jet.point, cast->line->origin);
        const real_pair miss = seen(cast, way);
        if (size_of(miss) <= 2 * cast->tolerance) {
            const double distance = dvec3_dot(way, cast->forward);
            if (distance >= -cast->tolerance * dvec3_norm(cast->forward) &&
                distance <= cast->limit) {
                cast->limit = real_max(distance, 0);
                cast->at = at;
                cast->hit = true;
            }
            return fabs(at.x - middle.x) <= 0.501 * (cell->high.x - cell->low.x) &&
                   fabs(at.y - middle.y) <= 0.501 * (cell->high.y - cell->low.y);
        }
        const real_pair u = seen(cast, jet.first[0]);
        const real_pair v = seen(cast, jet.first[1]);
        const double area = cross(u, v);
        if (!(fabs(area) > 1e-13 * size_of(u) * size_of(v))) {
            return false;
        }
        at.x = real_clamp(at.x - cross(miss, v) / area, 0, 1);
        at.y = real_clamp(at.y - cross(u, miss) / area, 0, 1);
    }
    return false;
}

/* Whether the points all lie to one side of a line through the ray. */
static bool lie_aside(const real_pair *points, int count, real_pair way, double margin) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int i = 0; i < count; i++) {
        low = real_min(low, cross(way, points[i]));
        high = real_max(high, cross(way, points[i]));
    }
    return real_max(low, -high) > margin * size_of(way);
}

/* Whether every step along the net goes more its own way than the other. */
static bool is_one_to_one(const real_pair *points, const int order[2], const real_pair ways[2]) {
    const double area = cross(ways[0], ways[1]);
    const double sign = copysign(1, area);
    bool steady = fabs(area) > 1e-13 * size_of(ways[0]) * size_of(ways[1]);
    for (int i = 0; i < order[0]; i++) {
        for (int j = 0; j < order[1]; j++) {
            const real_pair *from = &points[i * order[1] + j];
            const real_pair u = from[i + 1 < order[0] ? order[1] : 0] - *from;
            const real_pair v = from[j + 1 < order[1]] - *from;
            steady &= sign * cross(u, ways[1]) >= fabs(cross(ways[0], u)) &&
                      sign * cross(ways[0], v) >= fabs(cross(v, ways[1]));
        }
    }
    return steady;
}

/* False if the cell needs no more search. If not, its split is chosen. */
static bool examine(patch_cast *cast, surface_cell *cell) {
    const int *order = cast->patch->order;
    const int count = order[0] * order[1];
    homogeneous net[BEZIER_MAX_POINTS];
    real_pair points[BEZIER_MAX_POINTS] = {{0}};
    bezier_restrict(cast->patch, cell, net);
    bool after_start = false;
    bool before_end = false;
    double heaviest = 0;
    double size = 0;
    for (int i = 0; i < count; i++) {
        const double weight = homogeneous_weight(net[i]);
        const dvec3 way = dvec3_step(homogeneous_scaled(net[i]), cast->line->origin, -weight);
        const double distance = dvec3_dot(way, cast->forward);
        points[i] = seen(cast, way);
        after_start |= distance >= -cast->tolerance * weight;
        before_end |= distance <= (cast->limit + cast->tolerance) * weight;
        heaviest = real_max(heaviest, weight);
        size = real_max(size, size_of(points[i]));
    }
    const real_pair rising = points[count - 1] - points[0];
    const real_pair falling = points[count - order[1]] - points[order[1] - 1];
    const real_pair ways[2] = {rising + falling, rising - falling};
    const double margin = cast->tolerance * heaviest;
    if (!after_start || !before_end || lie_aside(points, count, ways[0], margin) ||
        lie_aside(points, count, ways[1], margin) ||
        lie_aside(points, count, (real_pair){1, 0}, margin) ||
        lie_aside(points, count, (real_pair){0, 1}, margin)) {
        return false;
    }
    if (size <= 2 * margin) {
        newton(cast, cell);
        return false;
    }
    if (is_one_to_one(points, order, ways) && newton(cast, cell)) {
        return false;
    }
    /* By the length of the middle lines, since a folded cell's corners may coincide. */
    double lengths[2] = {0, 0};
    for (int k = 0; k < 2; k++) {
        const int stride = k == 0 ? order[1] : 1;
        const real_pair *line = &points[order[!k] / 2 * (k == 0 ? 1 : order[1])];
        for (int i = 1; i < order[k]; i++) {
            lengths[k] += size_of(line[i * stride] - line[(i - 1) * stride]);
        }
        lengths[k] += size_of(ways[k]);
    }
    cell->split = lengths[1] > lengths[0];
    return true;
}

static void search(patch_cast *cast, surface_cell cell, int depth) {
    if (cast->cells_left-- <= 0 || !examine(cast, &cell)) {
        return;
    }
    if (depth == MAX_DEPTH) {
        newton(cast, &cell);
        return;
    }
    search(cast, cell_half(&cell, 0), depth + 1);
    search(cast, cell_half(&cell, 1), depth + 1);
}

bool bezier_raycast(const bezier *patch, const surface_cell *cell, const ray *line, double *limit,
                    dvec3 *at) {
    const dvec3 side = dvec3_perpendicular(line->direction);
    const int last = patch->order[0] * patch->order[1] - 1;
    const double size = dvec3_largest(homogeneous_point(patch->net[0])) +
                        dvec3_largest(homogeneous_point(patch->net[last / 2])) +
                        dvec3_largest(homogeneous_point(patch->net[last]));
    patch_cast cast = {patch,
                       line,
                       {side, dvec3_unit(dvec3_cross(line->direction, side))},
                       dvec3_scale(line->direction, 1 / dvec3_norm2(line->direction)),
                       1e-11 * size + 1e-14 * dvec3_largest(line->origin),
                       *limit,
                       .cells_left = MAX_CELLS};
    search(&cast, *cell, 0);
    *limit = cast.limit;
    *at = cast.hit ? cast.at : *at;
    return cast.hit;
}
