/* The general way to a region's depth: guess directions from the pieces that cross, and search. */
#include "base/macros.h"
#include "geometry/nearest.h"
#include "shape/depth.h"
#include "shape/seam.h"

enum { SAMPLED_CROSSINGS = 12, FEW_CROSSINGS = 64, SMALL_HULL = 64, MAX_WHOLE_HULL = 4096 };

/* A triangle that turns up from a plane by more than this is another region: a wall, say. */
#define COS_CREASE 0.8

dvec3 normal_toward(const dvec3 corners[3], dvec3 point) {
    const dvec3 normal = dvec3_unit(triangle_normal(corners));
    const bool behind = dvec3_dot(normal, dvec3_sub(point, corners[0])) < -SEAM_TOLERANCE / 64;
    return behind ? dvec3_negate(normal) : normal;
}

bool scope_covers(const region_scope *scope, const part *host, uint32_t triangle, double range) {
    dvec3 corners[3];
    part_corners(host, triangle, corners);
    if (scope->has_box) {
        const bounds box = bounds_of_triangle(corners);
        return bounds_gap(&box, &scope->box) <= 2 * range;
    }
    if (!scope->has_plane ||
        piece_reach(host, triangle, scope->normal) <= scope->level + SEAM_TOLERANCE) {
        return true;
    }
    return dvec3_dot(normal_toward(corners, scope->inside), scope->normal) >= COS_CREASE;
}

typedef struct {
    escape_barrier base;
    piece_search search;
    sweep caster;
    const findings *found;
    const region_scope *scope;
    part_pair moved;
    double skin;
    contact closest;
} scoped_mesh;

static void move_to(scoped_mesh *self, dvec3 offset) {
    self->moved.b_in_a.position = dvec3_add(self->found->pair->b_in_a.position, offset);
}

static bool pieces_stay_clear(piece_search *search, uint32_t piece_a, uint32_t piece_b) {
    const scoped_mesh *self = CONTAINER_OF(search, scoped_mesh, search);
    return !scope_covers(self->scope, self->moved.a, piece_a, self->base.range) ||
           !pieces_within(&self->moved, (piece_pair){piece_a, piece_b}, self->skin,
                          self->found->work);
}

static bool mesh_blocks(escape_barrier *base, dvec3 offset, double skin) {
    scoped_mesh *self = CONTAINER_OF(base, scoped_mesh, base);
    move_to(self, offset);
    self->skin = skin;
    self->search = (piece_search){skin + self->moved.b->piece.radius, INFINITY, pieces_stay_clear};
    return !search_pieces_near(&self->moved, &self->search) ||
           (!self->scope->has_plane && parts_nested(&self->moved));
}

static bool in_scope(sweep *caster, const part_pair *pair, uint32_t piece_a) {
    const scoped_mesh *self = CONTAINER_OF(caster, scoped_mesh, caster);
    return scope_covers(self->scope, pair->a, piece_a, self->base.range);
}

static bool note_closer(piece_search *search, uint32_t piece_a, uint32_t piece_b) {
    scoped_mesh *self = CONTAINER_OF(search, scoped_mesh, search);
    const part_pair *pair = &self->moved;
    piece_storage storage[2];
    proximity near;
    bool cores_meet = false;
    if (scope_covers(self->scope, pair->a, piece_a, self->base.range) &&
        convex_gap(part_piece(pair->a, piece_a, &storage[0]),
                   part_piece(pair->b, piece_b, &storage[1]), &pair->b_in_a,
                   self->closest.near.distance, &(feature_cache){0}, self->found->work, &near,
                   &cores_meet) &&
        !cores_meet) {
        self->closest = (contact){near, pair->a, pair->b, piece_a, piece_b};
    }
    return true;
}

/* A long way out magnifies the least tilt, so the face's own normal is taken if it does as well. */
static void prefer_face_normal(const part_pair *pair, contact *touch) {
    dvec3 corners[3];
    part_corners(pair->a, touch->piece_a, corners);
    const dvec3 normal = normal_toward(corners, dvec3_add(corners[0], touch->near.normal));
    const dvec3 down = dvec3_negate(dmat3_apply_transposed(&pair->b_in_a.rotation, normal));
    const double gap = dvec3_dot(normal, dvec3_sub(pair->b_in_a.position, corners[0])) -
                       convex_reach(&pair->b->piece, down);
    touch->near.normal = gap >= touch->near.distance - 1e-9 ? normal : touch->near.normal;
}

/* A cast tells pieces apart only to within its tolerance, which across so thin a skin lets a seam
 * tilt the normal. The closest pieces have the true one. */
static void settle(scoped_mesh *self, dvec3 offset, contact *touch) {
    move_to(self, offset);
    if (self->moved.b->mesh == NULL &&
        seam_is_face_normal(self->moved.a, touch->piece_a, touch->near.normal)) {
        prefer_face_normal(&self->moved, touch);
        return;
    }
    self->closest = *touch;
    self->search = (piece_search){real_max(touch->near.distance + self->moved.b->piece.radius, 0),
                                  INFINITY, note_closer};
    search_pieces_near(&self->moved, &self->search);
    *touch = self->closest;
}

static bool mesh_stops(escape_barrier *base, dvec3 offset, dvec3 travel, double skin,
                       timed_contact *hit) {
    scoped_mesh *self = CONTAINER_OF(base, scoped_mesh, base);
    move_to(self, offset);
    const motion move = motion_straight(&self->moved.b_in_a, travel);
    self->caster =
        (sweep){.target = skin, .until = 1, .work = self->found->work, .follows = in_scope};
    const bool stopped = sweep_parts(&self->caster, &self->moved, &move);
    *hit = self->caster.first;
    if (stopped) {
        settle(self, dvec3_step(offset, travel, hit->time), &hit->touch);
    }
    return stopped;
}

static bool whole_hull(const part *of, arena *scratch, convex *hull) {
    if (of->mesh == NULL) {
        *hull = of->piece;
        return true;
    }
    const uint32_t count = of->mesh->vertex_count;
    dvec3 *vertices = count > MAX_WHOLE_HULL ? NULL : ARENA_ARRAY(scratch, dvec3, count);
    if (vertices == NULL) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        vertices[i] = part_vertex(of, i);
    }
    *hull = convex_cloud(vertices, count);
    return true;
}

/* If both parts happen to be convex, this is the answer. */
static void guess_from_whole_hulls(const findings *found, escape_guesses *guesses) {
    const arena_mark mark = arena_save(found->work->scratch);
    convex a;
    convex b;
    if (whole_hull(found->pair->a, found->work->scratch, &a) &&
        whole_hull(found->pair->b, found->work->scratch, &b)) {
        proximity near;
        convex_proximity(&a, &b, &found->pair->b_in_a, INFINITY, &(feature_cache){0}, found->work,
                         &near);
        escape_guess(guesses, near.normal);
    }
    arena_restore(found->work->scratch, mark);
}

/* Whether b is small, and the host goes on past the plane that it has sunk into. The host's hull
 * then says little about b, and is slow to search. */
static bool is_within_a_level(const part_pair *pair, const region_scope *scope) {
    const part *host = pair->a;
    const double size = dvec3_norm(host->core.half);
    const uint32_t count = host->mesh->vertex_count;
    if (!scope->has_plane || count <= SMALL_HULL || count > MAX_WHOLE_HULL ||
        8 * (dvec3_norm(pair->b->core.half) + pair->b->piece.radius) > size) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (dvec3_dot(scope->normal, part_vertex(host, i)) > scope->level + 0.01 * size) {
            return true;
        }
    }
    return false;
}

static void guess_both_sides(escape_guesses *guesses, const part *of, uint32_t triangle,
                             const dmat3 *axes) {
    dvec3 corners[3];
    part_corners(of, triangle, corners);
    const dvec3 normal = dvec3_unit(dmat3_apply(axes, triangle_normal(corners)));
    escape_guess(guesses, normal);
    escape_guess(guesses, dvec3_negate(normal));
}

typedef struct {
    piece_search search;
    const part *of;
    dvec3 from, way;
} surface_search;

static bool note_nearer(piece_search *search, uint32_t triangle, uint32_t unused) {
    (void)unused;
    surface_search *nearest = CONTAINER_OF(search, surface_search, search);
    dvec3 corners[3];
    part_corners(nearest->of, triangle, corners);
    const dvec3 way = dvec3_sub(nearest_on_triangle(nearest->from, corners).point, nearest->from);
    if (dvec3_norm(way) < search->reach) {
        search->reach = dvec3_norm(way);
        nearest->way = dvec3_unit_or(way, dvec3_unit(triangle_normal(corners)));
    }
    return true;
}

/* For what is inside a solid: toward its nearest surface, and all around. */
static void guess_from_within(const part_pair *pair, escape_guesses *guesses) {
    surface_search nearest = {{INFINITY, INFINITY, note_nearer},
                              pair->a,
                              pose_apply(&pair->b_in_a, pair->b->core.centre),
                              {{0, 1, 0}}};
    search_pieces_at(pair->a, nearest.from, &nearest.search);
    escape_guess(guesses, nearest.way);
    guesses->trusted = guesses->count;
    for (int i = 0; i < 8; i++) {
        escape_guess(guesses, dvec3_unit(dvec3_of(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1)));
    }
}

/* Returns a lower bound on the depth. */
static double guess_from_crossings(const findings *found, const piece_pair *crossing, size_t count,
                                   escape_guesses *guesses) {
    const part_pair *pair = found->pair;
    const dmat3 same = dmat3_diagonal(dvec3_splat(1));
    double least = 0;
    for (size_t i = 0; i < count; i += count / SAMPLED_CROSSINGS + 1) {
        const contact own = depth_of_pieces(found, crossing[i]);
        least = real_max(least, -own.near.distance);
        guess_both_sides(guesses, pair->a, crossing[i].a, &same);
        if (pair->b->mesh != NULL) {
            guess_both_sides(guesses, pair->b, crossing[i].b, &pair->b_in_a.rotation);
        } else {
            escape_guess(guesses, own.near.normal);
        }
    }
    return least;
}

/* A plane's point was found with b moved the whole way out, which is also along that plane. This
 * finds the one for b moved only out of the plane; false if the surfaces end before that. */
static bool place_on_plane(const findings *found, const proximity *way, contact *plane) {
    part_pair lifted = *found->pair;
    const proximity *near = &plane->near;
    lifted.b_in_a.position =
        dvec3_step(lifted.b_in_a.position, near->normal, SEAM_TOLERANCE - near->distance);
    const contact own = depth_of_pieces(&(findings){.pair = &lifted, .work = found->work},
                                        (piece_pair){plane->piece_a, plane->piece_b});
    if (fabs(own.near.distance) <= 2 * SEAM_TOLERANCE) {
        plane->near.point = own.near.point;
        return true;
    }
    const dvec3 on_b = dvec3_step(near->point, way->normal, way->distance);
    const dvec3 foot = dvec3_step(on_b, near->normal, -near->distance);
    const surroundings there = seam_survey(lifted.a, foot, near->normal);
    plane->near.point = foot;
    plane->piece_a = there.facing;
    return there.on_surface;
}

/* Drops the planes that have no such point. If that is the deepest, the whole way stands in. */
static void place_on_planes(const findings *found, escape_route *route) {
    double deepest[2] = {INFINITY, INFINITY};
    int kept = 0;
    for (int i = 0; i < route->plane_count; i++) {
        contact plane = route->planes[i];
        const bool placed = place_on_plane(found, &route->way.near, &plane);
        deepest[placed] = real_min(deepest[placed], plane.near.distance);
        route->planes[kept] = plane;
        kept += placed;
    }
    route->plane_count = kept;
    if (deepest[false] < deepest[true]) {
        route->planes[route->plane_count++] = route->way;
    }
}

void depth_escape(findings *found, const region_scope *scope, const piece_pair *crossing,
                  size_t count) {
    const part_pair *pair = found->pair;
    escape_guesses guesses = {.looks_around = !scope->has_plane};
    proximity hulls;
    if (!is_within_a_level(pair, scope)) {
        guess_from_whole_hulls(found, &guesses);
    }
    if (count > 0 && depth_of_hulls(found, crossing, count, &hulls)) {
        escape_guess(&guesses, hulls.normal);
    }
    guesses.trusted = guesses.count;
    if (count == 0 || pair->a->mesh->solid) {
        guess_from_within(pair, &guesses);
    }
    const double least = guess_from_crossings(found, crossing, count, &guesses);
    /* Inside a solid there can be many ways out, nearly as short as each other. Where there are few
     * triangles, following every guess is cheap, and makes the choice among them steady. */
    if (pair->a->mesh->solid && count <= FEW_CROSSINGS) {
        guesses.trusted = guesses.count;
    }
    const double most = 2 * (dvec3_norm(pair->a->core.half) + dvec3_norm(pair->b->core.half) +
                             pair->b->piece.radius);
    scoped_mesh self = {
        {mesh_blocks, mesh_stops, 0, false}, .found = found, .scope = scope, .moved = *pair};
    escape_route route;
    if (!escape_find(&self.base, &guesses, least, most, &route)) {
        found->work->counts.gave_up++;
        route.way = route.planes[0] =
            depth_of_pieces(found, count > 0 ? crossing[0] : (piece_pair){0, 0});
        route.plane_count = 1;
    }
    if (route.plane_count > 1) {
        place_on_planes(found, &route);
    }
    /* The sides of a valley are regions of their own, as they are when found face by face. */
    for (int i = 0; scope->has_plane && i < route.plane_count; i++) {
        if (i == 0 || route.planes[i].near.distance < route.way.near.distance) {
            route.way = route.planes[i];
        }
    }
    route.way.near.distance = real_min(route.way.near.distance, 0);
    findings_keep_deepest(found, &route.way);
    for (int i = 0; i < route.plane_count; i++) {
        regions_add(&found->regions, &route.planes[i]);
    }
}
