#include "world/move/stance.h"

/* Below this cosine with `up`, a surface is a wall and not a steep slope. */
#define WALL_UPRIGHT 1e-4

/* A ledge must be this far under the character, as a cosine with `up`. */
#define LEDGE_UPRIGHT 0.01

/* In metres: the ball that tells an edge from a slope. */
#define EDGE_BALL 0.02

/* Normals are good to about this angle, so a move may go into a surface by as much. */
#define NORMAL_TOLERANCE 2e-5

static int list_sides(const touches *resting, halfspace *sides) {
    for (int i = 0; i < resting->count; i++) {
        sides[i] = (halfspace){resting->items[i].near.normal, 0};
    }
    return resting->count;
}

static dvec3 slide_along(const halfspace *sides, int count, dvec3 wanted) {
    const double tolerance = real_min(NORMAL_TOLERANCE * dvec3_largest(wanted), SKIN_TOLERANCE / 4);
    dvec3 way;
    return halfspaces_nearest(sides, count, wanted, tolerance, &way) ? way : dvec3_splat(0);
}

dvec3 stance_slide(const touches *resting, dvec3 wanted) {
    halfspace sides[MAX_TOUCHES];
    return slide_along(sides, list_sides(resting, sides), wanted);
}

double stance_step_level(const vicinity *around, dvec3 up, dvec3 at) {
    return dvec3_dot(up, at) + outline_bottom(&around->mover, up) - around->traits->skin +
           around->traits->spec.step_height + 4 * SKIN_TOLERANCE;
}

/* The ball sits in the cone that rises from the point at the slope limit, so it is clear unless
 * something near there rises faster. */
static bool ball_fits_over(vicinity *around, dvec3 up, dvec3 point, double radius) {
    const dvec3 centre = dvec3_splat(0);
    const convex dot = convex_polytope(CONVEX_POINT, &polytope_point, &centre);
    shape probe = {.parts = &probe.only_part,
                   .part_count = 1,
                   .convex = true,
                   .plain = true,
                   .only_part = part_of_convex(&dot)};
    const placement at = {dvec3_step(point, up, radius / around->traits->least_upright),
                          DQUAT_IDENTITY};
    return !vicinity_is_blocked(around, &probe, &at, 0.998 * radius);
}

/* A sharp edge has room for a small ball. A rounded or bevelled one that ends by `level` has room
 * for the ball that reaches down to there. A steep slope has room for neither. */
static bool is_ledge(vicinity *around, dvec3 up, const touch *side, double level) {
    const double below = level - dvec3_dot(up, side->near.point);
    if (below < 0 || dvec3_dot(up, side->near.normal) < LEDGE_UPRIGHT ||
        side->owner->is_character) {
        return false;
    }
    const double cosine = around->traits->least_upright;
    const double large = real_min(below * cosine / (1 - cosine), outline_girth(&around->mover));
    return ball_fits_over(around, up, side->near.point, EDGE_BALL) ||
           (large > EDGE_BALL && ball_fits_over(around, up, side->near.point, large));
}

static double uprightness(const stance *now, int index, dvec3 up) {
    return dvec3_dot(now->resting.items[index].near.normal, up);
}

static int most_upright(const stance *now, uint32_t among, dvec3 up) {
    int best = __builtin_ctz(among);
    for (int i = best + 1; i < now->resting.count; i++) {
        best = (among >> i & 1) && uprightness(now, i, up) > uprightness(now, best, up) ? i : best;
    }
    return best;
}

void stance_find_bearing(stance *now, vicinity *around, dvec3 up, bool on_its_feet) {
    const int count = now->resting.count;
    now->kind = BEARING_NONE;
    now->normal = up;
    now->bearers = 0;
    for (int i = 0; i < count; i++) {
        now->bearers |= (uint32_t)(uprightness(now, i, up) >= around->traits->least_upright) << i;
    }
    if (now->bearers != 0) {
        now->kind = BEARING_GROUND;
        now->footing = most_upright(now, now->bearers, up);
        now->normal = now->resting.items[now->footing].near.normal;
        return;
    }
    for (int i = 0; on_its_feet && i < count; i++) {
        now->bearers |= (uint32_t)is_ledge(around, up, &now->resting.items[i],
                                           stance_step_level(around, up, now->at))
                        << i;
    }
    if (now->bearers != 0) {
        now->kind = BEARING_LEDGE;
        now->footing = most_upright(now, now->bearers, up);
    } else if (count > 1) {
        /* Against a fall of length 1, a slope pushes back along its normal by its cosine. */
        const dvec3 push = dvec3_add(stance_slide(&now->resting, dvec3_negate(up)), up);
        if (dvec3_norm(push) >= around->traits->least_upright) {
            now->kind = BEARING_CLEFT;
            now->footing = most_upright(now, (1u << count) - 1, up);
            now->normal = dvec3_unit(push);
        }
    }
}

bool stance_is_on_step(const stance *now, vicinity *around, dvec3 up, double level) {
    for (uint32_t rest = now->bearers; rest != 0; rest &= rest - 1) {
        const touch *under = &now->resting.items[__builtin_ctz(rest)];
        if (now->kind == BEARING_LEDGE ? !is_ledge(around, up, under, level)
                                       : dvec3_dot(up, under->near.point) > level) {
            return false;
        }
    }
    return now->bearers != 0;
}

/* How much of a fall it takes to stay on a plane that drops away. */
static double fall_to_follow(dvec3 normal, dvec3 up, dvec3 across) {
    return real_max(dvec3_dot(normal, across), 0) / dvec3_dot(normal, up);
}

static double fall_allowed(const stance *now, dvec3 up, dvec3 across) {
    double least = now->kind == BEARING_CLEFT ? fall_to_follow(now->normal, up, across) : INFINITY;
    for (uint32_t rest = now->bearers; rest != 0; rest &= rest - 1) {
        const dvec3 normal = now->resting.items[__builtin_ctz(rest)].near.normal;
        least = real_min(least, fall_to_follow(normal, up, across));
    }
    return least;
}

dvec3 stance_walk(const stance *now, const character *traits, dvec3 up, dvec3 across, double rise,
                  double *held) {
    *held = 0;
    if (rise < 0 && now->kind != BEARING_NONE) {
        const double fall = real_min(-rise, fall_allowed(now, up, across));
        *held = -rise - fall;
        across = dvec3_step(across, up, -fall);
        rise = 0;
    }
    halfspace sides[2 * MAX_TOUCHES];
    const int count = list_sides(&now->resting, sides);
    /* To a walk, a steep surface is a wall that stands square on the ground. */
    int with_walls = count;
    for (int i = 0; i < count; i++) {
        const double upright = dvec3_dot(sides[i].normal, up);
        const double lean = dvec3_dot(sides[i].normal, now->normal);
        if (upright > WALL_UPRIGHT && upright < traits->least_upright && lean > 0) {
            sides[with_walls++] =
                (halfspace){dvec3_unit(dvec3_step(sides[i].normal, now->normal, -lean)), 0};
        }
    }
    if (with_walls > count) {
        across = slide_along(sides, with_walls, across);
    }
    return slide_along(sides, count, dvec3_step(across, up, rise));
}
