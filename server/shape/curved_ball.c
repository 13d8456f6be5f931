#include "shape/curved_ball.h"

#include "shape/contact.h"

/* How far from round a ball may be, for its radius. */
#define ROUNDNESS 1e-5

/* A cube is as far from its centre at the middle of each face, but does not bend around it. */
static bool bends_around(const surface_jet *jet, dvec3 centre) {
    const double speed2 = dvec3_norm2(jet->first[0]);
    return fabs(dvec3_dot(jet->second[0], dvec3_sub(centre, jet->point)) - speed2) <= speed2 / 100;
}

/* No surface of so low a degree can be round at every leaf and not between them. */
double curved_ball_radius(const curved *of) {
    double sum = 0;
    for (uint32_t i = 0; of->solid && i < of->leaf_count; i++) {
        surface_foot foot;
        const bool found = surface_spot_in(&of->form, &of->leaves[i].cell, &foot.spot);
        surface_stand(&(placed_surface){&of->form, NULL}, &foot.spot, &foot);
        const double radius = dvec3_distance(foot.jet.point, of->box.centre);
        if (!found ||
            dvec3_largest(dvec3_sub(of->box.half, dvec3_splat(radius))) > ROUNDNESS * radius ||
            !bends_around(&foot.jet, of->box.centre)) {
            return 0;
        }
        sum += radius;
    }
    return (float)(sum / of->leaf_count);
}

/* A stretch keeps it one only if that is the same every way. */
static bool is_ball(const part *of) {
    return of->curved != NULL && of->curved->ball_radius > 0 &&
           (of->stretch == NULL ||
            fabs(dmat3_determinant(&of->stretch->map)) <=
                (1 + ROUNDNESS) * of->stretch->least * of->stretch->least * of->stretch->least);
}

static void make_alone(const part *of, shape *alone) {
    *alone = (shape){.parts = &alone->only_part,
                     .part_count = 1,
                     .convex = part_is_convex(of),
                     .plain = true,
                     .only_part = *of};
    alone->only_part.placed = false;
    alone->only_part.at = pose_from_offset(dvec3_splat(0));
}

bool curved_ball_depth(findings *found) {
    const part *parts[2] = {found->pair->a, found->pair->b};
    const int side = is_ball(parts[1]);
    if (!is_ball(parts[side]) || part_is_convex(parts[!side])) {
        return false;
    }
    const part *ball = parts[side];
    convex sphere = convex_polytope(CONVEX_POINT, &polytope_point, &ball->core.centre);
    sphere.radius = ball->curved->ball_radius * (ball->stretch == NULL ? 1 : ball->stretch->least);
    const part stand_in = part_of_convex(&sphere);
    shape shapes[2];
    make_alone(&stand_in, &shapes[side]);
    make_alone(parts[!side], &shapes[!side]);
    contact deepest;
    contact_regions regions;
    if (!shape_contact(&shapes[0], &shapes[1], &found->pair->b_in_a, 0, &(contact_cache){0},
                       found->work, &deepest, &regions)) {
        return false;
    }
    for (int i = 0; i < regions.count; i++) {
        const contact *region = &regions.items[i];
        regions_add(&found->regions,
                    &(contact){region->near, parts[0], parts[1], region->piece_a, region->piece_b});
    }
    findings_keep_deepest(
        found, &(contact){deepest.near, parts[0], parts[1], deepest.piece_a, deepest.piece_b});
    return true;
}
