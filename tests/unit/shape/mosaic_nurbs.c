/* A tile of a NURBS surface is a rational Bézier patch. Its control points hold it, and the flat
 * piece between its corners stands for it. In a solid, both are joined to the origin. */
#include "unit/shape/mosaic.h"

enum { ORDER = NURBS_MAX_DEGREE + 1 };

typedef struct {
    dvec3 weighted;
    double weight;
} heavy_point;

typedef struct {
    uint32_t degree[2];
    bool solid;
    heavy_point at[ORDER][ORDER];
} net;

/* The same, in as little room as it takes. The points are the tile's `outer`. */
typedef struct {
    uint32_t degree[2];
    bool solid;
    dvec3 corners[5];
    double weights[];
} stored_net;

static heavy_point blend(heavy_point from, heavy_point to, double share) {
    return (heavy_point){dvec3_lerp(from.weighted, to.weighted, share),
                         from.weight + (to.weight - from.weight) * share};
}

static dvec3 place_of(heavy_point point) {
    return dvec3_scale(point.weighted, 1 / point.weight);
}

static heavy_point *net_point(net *grid, int way, uint32_t along, uint32_t across) {
    return way == 0 ? &grid->at[along][across] : &grid->at[across][along];
}

/* The patch less the bilinear one between its corners is a rational patch of one degree more each
 * way, which its own control points bound. The corners' hull strays by a quarter of their twist. */
static double slack_of(const net *grid, const dvec3 corners[4]) {
    const uint32_t p = grid->degree[0] + 1, q = grid->degree[1] + 1;
    double furthest = 0;
    for (uint32_t i = 0; i <= p; i++) {
        for (uint32_t k = 0; k <= q; k++) {
            heavy_point sum = {dvec3_splat(0), 0};
            for (uint32_t corner = 0; corner < 4; corner++) {
                const uint32_t a = corner / 2, b = corner % 2,
                               share = (a ? i : p - i) * (b ? k : q - k);
                if (share > 0) {
                    const heavy_point *from = &grid->at[i - a][k - b];
                    const dvec3 off = dvec3_step(from->weighted, corners[corner], -from->weight);
                    sum = (heavy_point){dvec3_step(sum.weighted, off, share),
                                        sum.weight + share * from->weight};
                }
            }
            furthest = real_max(furthest, dvec3_norm2(place_of(sum)));
        }
    }
    const double twist =
        dvec3_distance(dvec3_add(corners[0], corners[3]), dvec3_add(corners[1], corners[2]));
    return sqrt(furthest) + twist / 4;
}

static void split_net(tile *whole, arena *memory);

static tile *net_tile(const net *grid, arena *memory) {
    const uint32_t width = grid->degree[1] + 1, count = (grid->degree[0] + 1) * width;
    stored_net *kept = mosaic_allocate(memory, 1, sizeof *kept + count * sizeof(double));
    dvec3 *points = mosaic_allocate(memory, count + grid->solid, sizeof *points);
    *kept = (stored_net){{grid->degree[0], grid->degree[1]}, .solid = grid->solid};
    for (uint32_t i = 0; i < count; i++) {
        points[i] = place_of(grid->at[i / width][i % width]);
        kept->weights[i] = grid->at[i / width][i % width].weight;
    }
    dvec3 *corners = kept->corners;
    for (uint32_t k = 0; k < 4; k++) {
        corners[k] = points[k / 2 * (count - width) + k % 2 * (width - 1)];
    }
    const double slack = slack_of(grid, corners);
    tile *made = mosaic_allocate(memory, 1, sizeof *made);
    *made = (tile){
        .outer = points,
        .inner = corners,
        .outer_count = count + grid->solid,
        .inner_count = 4u + grid->solid,
        .slack = slack,
        .error = 2 * slack,
        .normal = dvec3_cross(dvec3_sub(corners[3], corners[0]), dvec3_sub(corners[2], corners[1])),
        .width = real_max(dvec3_distance(corners[0], corners[3]),
                          dvec3_distance(corners[1], corners[2])),
        .split = split_net,
        .source = kept};
    return made;
}

static double length_along(net *grid, int way) {
    double longest = 0;
    for (uint32_t across = 0; across <= grid->degree[!way]; across++) {
        double length = 0;
        for (uint32_t i = 0; i < grid->degree[way]; i++) {
            length += dvec3_distance(place_of(*net_point(grid, way, i, across)),
                                     place_of(*net_point(grid, way, i + 1, across)));
        }
        longest = real_max(longest, length);
    }
    return longest;
}

/* De Casteljau's halving, across the longer way. */
static void split_net(tile *whole, arena *memory) {
    const stored_net *kept = whole->source;
    const uint32_t width = kept->degree[1] + 1;
    net second = {{kept->degree[0], kept->degree[1]}, .solid = kept->solid};
    for (uint32_t i = 0; i < whole->outer_count - kept->solid; i++) {
        second.at[i / width][i % width] =
            (heavy_point){dvec3_scale(whole->outer[i], kept->weights[i]), kept->weights[i]};
    }
    net first = second;
    const int way = length_along(&first, 1) > length_along(&first, 0);
    for (uint32_t across = 0; across <= first.degree[!way]; across++) {
        for (uint32_t round = 1; round <= first.degree[way]; round++) {
            for (uint32_t i = 0; i + round <= first.degree[way]; i++) {
                heavy_point *point = net_point(&second, way, i, across);
                *point = blend(*point, *net_point(&second, way, i + 1, across), 0.5);
            }
            *net_point(&first, way, round, across) = *net_point(&second, way, 0, across);
        }
    }
    whole->halves[0] = net_tile(&first, memory);
    whole->halves[1] = net_tile(&second, memory);
}

/* Turns B-spline control points into Bézier ones for the stretch after knot `span`. The i-th is
 * de Boor's algorithm run with the stretch's end i times, and its start for the rest. */
static void to_bezier(net *grid, int way, const double *knots, uint32_t span) {
    const uint32_t degree = grid->degree[way];
    net before = *grid;
    for (uint32_t across = 0; across <= grid->degree[!way]; across++) {
        for (uint32_t i = 0; i <= degree; i++) {
            heavy_point line[ORDER];
            for (uint32_t k = 0; k <= degree; k++) {
                line[k] = *net_point(&before, way, k, across);
            }
            for (uint32_t round = 1; round <= degree; round++) {
                const double t = knots[span + (round <= i)];
                for (uint32_t k = degree; k >= round; k--) {
                    const double low = knots[span - degree + k], high = knots[span + k + 1 - round];
                    line[k] = blend(line[k - 1], line[k], (t - low) / (high - low));
                }
            }
            *net_point(grid, way, i, across) = line[degree];
        }
    }
}

static heavy_point control_point(const patch_spec *patch, size_t i, size_t k) {
    const size_t index = i * patch->along[1].count + k;
    const double weight = patch->weights != NULL ? patch->weights[index] : 1;
    return (heavy_point){dvec3_scale(dvec3_from_doubles(patch->points + 3 * index), weight),
                         weight};
}

static size_t add_patch(const patch_spec *patch, bool solid, tile **tiles, arena *memory) {
    const knot_spec *u = &patch->along[0], *v = &patch->along[1];
    size_t count = 0;
    for (uint32_t s = u->degree; s < u->count; s++) {
        for (uint32_t t = v->degree; t < v->count && u->knots[s] < u->knots[s + 1]; t++) {
            if (v->knots[t] == v->knots[t + 1]) {
                continue;
            }
            net grid = {{u->degree, v->degree}, .solid = solid};
            for (uint32_t i = 0; i <= u->degree; i++) {
                for (uint32_t k = 0; k <= v->degree; k++) {
                    grid.at[i][k] = control_point(patch, s - u->degree + i, t - v->degree + k);
                }
            }
            to_bezier(&grid, 0, u->knots, s);
            to_bezier(&grid, 1, v->knots, t);
            tiles[count++] = net_tile(&grid, memory);
        }
    }
    return count;
}

/* Several tiles under one box, which always gives way to them. */
static tile *gather(tile **tiles, size_t count, arena *memory) {
    if (count == 1) {
        return tiles[0];
    }
    tile *group = mosaic_allocate(memory, 1, sizeof *group);
    group->halves[0] = gather(tiles, count / 2, memory);
    group->halves[1] = gather(tiles + count / 2, count - count / 2, memory);
    dvec3 low = dvec3_splat(INFINITY), high = dvec3_splat(-INFINITY);
    for (int k = 0; k < 2; k++) {
        for (uint32_t i = 0; i < group->halves[k]->outer_count; i++) {
            low = dvec3_min(low, group->halves[k]->outer[i]);
            high = dvec3_max(high, group->halves[k]->outer[i]);
        }
    }
    dvec3 *corners = mosaic_allocate(memory, 8, sizeof *corners);
    for (int i = 0; i < 8; i++) {
        corners[i] =
            dvec3_of((i & 1 ? high : low).x, (i & 2 ? high : low).y, (i & 4 ? high : low).z);
    }
    group->outer = corners;
    group->outer_count = 8;
    group->error = dvec3_distance(low, high) + MOSAIC_ERROR;
    return group;
}

mosaic mosaic_of_nurbs(const nurbs_spec *nurbs, arena *memory) {
    size_t room = 0, count = 0;
    for (size_t i = 0; i < nurbs->patch_count; i++) {
        room += nurbs->patches[i].point_count;
    }
    tile **tiles = mosaic_allocate(memory, room, sizeof(tile *));
    for (size_t i = 0; i < nurbs->patch_count; i++) {
        count += add_patch(&nurbs->patches[i], nurbs->solid, tiles + count, memory);
    }
    return mosaic_from_root(gather(tiles, count, memory), memory);
}

static double basis(const knot_spec *along, uint32_t i, uint32_t degree, double t) {
    const double *knots = along->knots;
    if (degree == 0) {
        const bool at_end = t == knots[along->count];
        return at_end ? knots[i] < t && t <= knots[i + 1] : knots[i] <= t && t < knots[i + 1];
    }
    if (t < knots[i] || t > knots[i + degree + 1]) {
        return 0;
    }
    const double rising = knots[i + degree] - knots[i];
    const double falling = knots[i + degree + 1] - knots[i + 1];
    return (rising > 0 ? (t - knots[i]) / rising * basis(along, i, degree - 1, t) : 0) +
           (falling > 0 ? (knots[i + degree + 1] - t) / falling * basis(along, i + 1, degree - 1, t)
                        : 0);
}

dvec3 mosaic_patch_point(const patch_spec *patch, double u, double v) {
    heavy_point sum = {dvec3_splat(0), 0};
    for (uint32_t i = 0; i < patch->along[0].count; i++) {
        const double in_u = basis(&patch->along[0], i, patch->along[0].degree, u);
        for (uint32_t k = 0; in_u != 0 && k < patch->along[1].count; k++) {
            const double share = in_u * basis(&patch->along[1], k, patch->along[1].degree, v);
            const heavy_point point = control_point(patch, i, k);
            sum = (heavy_point){dvec3_step(sum.weighted, point.weighted, share),
                                sum.weight + share * point.weight};
        }
    }
    return place_of(sum);
}
