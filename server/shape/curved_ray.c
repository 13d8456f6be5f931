/* Rays against a curved surface, and whether a curved solid holds a point. */
#include "shape/curved.h"
#include "shape/raycast.h"

enum { MAX_CROSSINGS = 256 };

typedef struct {
    const curved *of;
    const ray *line;
    double limit;
    bool hit;
    surface_spot spot;
} patches_cast;

/* INFINITY if it misses. */
static double entry_into(const patches_cast *cast, uint32_t index) {
    const curved_box *box = &cast->of->boxes[index];
    const dvec3 way = dvec3_sub(dvec3_from_floats(box->centre.raw), cast->line->origin);
    double enters = 0;
    double leaves = cast->limit;
    for (int k = 0; k < 3; k++) {
        const dvec3 axis = dvec3_from_floats(box->axes[k].raw);
        const double speed = dvec3_dot(axis, cast->line->direction);
        const double slowness = 1 / copysign(fabs(speed) + 1e-200, speed);
        const double middle = dvec3_dot(axis, way) * slowness;
        enters = real_max(enters, middle - box->half.raw[k] * fabs(slowness));
        leaves = real_min(leaves, middle + box->half.raw[k] * fabs(slowness));
    }
    return enters <= leaves ? enters : INFINITY;
}

static void cast_into(patches_cast *cast, uint32_t index, double entry) {
    const curved_box *box = &cast->of->boxes[index];
    if (entry == INFINITY || entry > cast->limit) {
        return;
    }
    if (box->second != 0) {
        const uint32_t children[2] = {index + 1, box->second};
        const double entries[2] = {entry_into(cast, children[0]), entry_into(cast, children[1])};
        const bool first = entries[1] < entries[0];
        cast_into(cast, children[first], entries[first]);
        cast_into(cast, children[!first], entries[!first]);
        return;
    }
    const surface_cell *cell = &cast->of->leaves[box->leaf].cell;
    if (bezier_raycast(&cast->of->form.patches[cell->piece], cell, cast->line, &cast->limit,
                       &cast->spot.at)) {
        cast->spot.piece = cell->piece;
        cast->hit = true;
    }
}

bool curved_raycast(const curved *of, const ray *line, double limit, ray_hit *hit,
                    uint32_t *piece) {
    if (of->form.solid != NULL) {
        *piece = 0;
        return algebraic_raycast(of->form.solid, &of->box, line, limit, hit);
    }
    patches_cast cast = {.of = of, .line = line, .limit = limit};
    const bvh_beam beam = ray_beam(line);
    bvh_cursor cursor;
    bvh_start(&cursor, of->nodes, 0);
    for (bvh_ref leaf = 0; bvh_next_along(&cursor, &beam, (float)cast.limit, &leaf);) {
        const uint32_t root = of->roots[bvh_leaf_first(leaf)];
        cast_into(&cast, root, entry_into(&cast, root));
    }
    if (cast.hit) {
        const dvec3 normal = bezier_normal(&of->form.patches[cast.spot.piece], cast.spot.at);
        *hit = (ray_hit){cast.limit,
                         dvec3_dot(normal, line->direction) > 0 ? dvec3_negate(normal) : normal};
        *piece = cast.spot.piece;
    }
    return cast.hit;
}

/* Whether a ray passes an odd number of surfaces. `sure` is false if it grazed one. */
static bool crosses_oddly(const curved *of, ray line, bool *sure) {
    /* Past a hit, and past any other patch that is joined to it there. */
    const double stride = 1e-7 * bounds_extent(&of->box);
    int count = 0;
    uint32_t unused = 0;
    *sure = true;
    for (ray_hit hit; count < MAX_CROSSINGS && curved_raycast(of, &line, INFINITY, &hit, &unused);
         count++) {
        *sure &= dvec3_dot(hit.normal, line.direction) < -0.02 &&
                 (count == 0 || hit.distance > 1e3 * stride);
        line.origin = dvec3_step(line.origin, line.direction, hit.distance + stride);
    }
    return count % 2 != 0;
}

bool curved_holds(const curved *of, dvec3 point) {
    if (!of->solid || bounds_gap(&of->box, &(bounds){.centre = point}) > 0) {
        return false;
    }
    if (of->form.solid != NULL) {
        return algebraic_holds(of->form.solid, point);
    }
    if (of->is_torus) {
        const double out = sqrt(point.x * point.x + point.z * point.z) - of->torus.major_radius;
        return sqrt(out * out + point.y * point.y) <= of->torus.minor_radius;
    }
    /* Patches need not meet exactly, so two rays must agree. */
    int votes[2] = {0, 0};
    for (int i = 0; i < SKEW_DIRECTIONS && votes[0] < 4 && votes[1] < 4; i++) {
        bool sure = false;
        const bool inside = crosses_oddly(of, (ray){point, skew_direction(i)}, &sure);
        votes[inside] += 1 + sure;
    }
    return votes[1] > votes[0];
}
