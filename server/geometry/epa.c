#include "geometry/epa.h"

#include "base/macros.h"
#include "geometry/nearest.h"

enum {
    /* Only near-concentric round things use more than a few dozen. */
    MAX_POINTS = 4096,
    MAX_FACES = 8 * MAX_POINTS,
    EXACTING_POINTS = 96,
    MAX_DESCENTS = 24,
};

typedef struct {
    dvec3 normal; /* Outward, so the pair's normal is its opposite. */
    double height;
    uint16_t corners[3];
    uint16_t across[3]; /* The face beyond the edge from corner k to the next. */
    bool removed;
} face;

typedef struct {
    double height;
    uint16_t face;
} heap_entry;

typedef struct {
    uint16_t face, edge;
} face_edge;

typedef struct {
    core_point points[MAX_POINTS];
    face faces[MAX_FACES];
    heap_entry heap[MAX_FACES];
    face_edge horizon[MAX_POINTS];
    uint16_t carved[2 * MAX_POINTS];
    face_edge pending[2 * MAX_POINTS + 4];
    int point_count, face_count, heap_count, carved_count;
} hull;

static void heap_push(hull *h, heap_entry entry) {
    int at = h->heap_count++;
    for (; at > 0 && entry.height < h->heap[(at - 1) / 2].height; at = (at - 1) / 2) {
        h->heap[at] = h->heap[(at - 1) / 2];
    }
    h->heap[at] = entry;
}

static uint16_t heap_pop(hull *h) {
    const uint16_t lowest = h->heap[0].face;
    const heap_entry entry = h->heap[--h->heap_count];
    int at = 0;
    for (int child = 1; child < h->heap_count; child = 2 * at + 1) {
        child += h->heap[child + 1].height < h->heap[child].height;
        if (entry.height <= h->heap[child].height) {
            break;
        }
        h->heap[at] = h->heap[child];
        at = child;
    }
    h->heap[at] = entry;
    return lowest;
}

/* A face higher than `ceiling`, a depth that is known to suffice, can never be the answer. */
static face *add_face(hull *h, int a, int b, int c, double ceiling) {
    const dvec3 corners[3] = {h->points[a].difference, h->points[b].difference,
                              h->points[c].difference};
    face *made = &h->faces[h->face_count];
    made->normal = dvec3_unit_or(triangle_normal(corners), dvec3_splat(0));
    made->height = dvec3_dot(made->normal, corners[0]);
    made->corners[0] = (uint16_t)a;
    made->corners[1] = (uint16_t)b;
    made->corners[2] = (uint16_t)c;
    made->removed = false;
    if (made->height <= ceiling && dvec3_norm2(made->normal) > 0) {
        heap_push(h, (heap_entry){made->height, (uint16_t)h->face_count});
    }
    h->face_count++;
    return made;
}

/* A unit direction at right angles to the first `count` points, which are independent. */
static dvec3 direction_off(const core_point *p, int count, int choice) {
    if (count == 1) {
        return dvec3_of(choice == 1, choice == 0, choice == 2);
    }
    const dvec3 line = dvec3_sub(p[1].difference, p[0].difference);
    if (count == 3) {
        return dvec3_unit(dvec3_cross(line, dvec3_sub(p[2].difference, p[0].difference)));
    }
    const dvec3 side = dvec3_perpendicular(line);
    return choice == 0 ? side : dvec3_unit(dvec3_cross(line, side));
}

/* Adds `point` if it stands well clear of the span of those before. */
static bool add_independent(hull *h, core_point point, double clearance) {
    const dvec3 offset = dvec3_sub(point.difference, h->points[0].difference);
    for (int choice = 0; choice < 4 - h->point_count; choice++) {
        if (fabs(dvec3_dot(offset, direction_off(h->points, h->point_count, choice))) > clearance) {
            h->points[h->point_count++] = point;
            return true;
        }
    }
    return false;
}

/* False if the differences have no volume, as with crossing segments or coplanar triangles. */
static bool find_tetrahedron(hull *h, core_pair *pair, const simplex *start) {
    const double clearance = 100 * pair->noise;
    h->points[0] = start->points[0];
    h->point_count = 1;
    for (int i = 1; i < start->count; i++) {
        add_independent(h, start->points[i], clearance);
    }
    while (h->point_count < 4) {
        bool added = false;
        for (int attempt = 0; !added && attempt < 2 * (4 - h->point_count); attempt++) {
            const dvec3 way = direction_off(h->points, h->point_count, attempt / 2);
            added = add_independent(h, core_support(pair, attempt & 1 ? way : dvec3_negate(way)),
                                    clearance);
        }
        if (!added) {
            return false;
        }
    }
    return true;
}

static void start_faces(hull *h) {
    static const uint16_t corners[4][3] = {{0, 1, 2}, {0, 3, 1}, {1, 3, 2}, {2, 3, 0}};
    static const uint16_t across[4][3] = {{1, 2, 3}, {3, 2, 0}, {1, 3, 0}, {2, 1, 0}};
    core_point *p = h->points;
    const dvec3 base[3] = {p[0].difference, p[1].difference, p[2].difference};
    if (dvec3_dot(triangle_normal(base), dvec3_sub(p[3].difference, base[0])) > 0) {
        SWAP(p[0], p[1]);
    }
    h->face_count = h->heap_count = 0;
    for (int f = 0; f < 4; f++) {
        face *made = add_face(h, corners[f][0], corners[f][1], corners[f][2], INFINITY);
        for (int k = 0; k < 3; k++) {
            made->across[k] = across[f][k];
        }
    }
}

static face_edge edge_across(const hull *h, const face *from, int edge) {
    const face *other = &h->faces[from->across[edge]];
    const uint16_t start = from->corners[edge == 2 ? 0 : edge + 1];
    return (face_edge){from->across[edge],
                       (uint16_t)((other->corners[1] == start) + 2 * (other->corners[2] == start))};
}

/* Removes the faces that `point` sees, or is level with, and lists the edges around them in order.
 * Returns how many, or 0 if rounding has made them more than one loop. */
static int carve(hull *h, face *first, dvec3 point, double level) {
    int count = 0;
    int pending = 0;
    first->removed = true;
    h->carved_count = 0;
    for (int k = 2; k >= 0; k--) {
        h->pending[pending++] = edge_across(h, first, k);
    }
    while (pending > 0) {
        const face_edge entry = h->pending[--pending];
        face *next = &h->faces[entry.face];
        if (next->removed) {
            continue;
        }
        if (dvec3_dot(next->normal, point) - next->height > -level) {
            next->removed = true;
            h->carved[h->carved_count++] = entry.face;
            h->pending[pending++] = edge_across(h, next, (entry.edge + 2) % 3);
            h->pending[pending++] = edge_across(h, next, (entry.edge + 1) % 3);
        } else if (count == MAX_POINTS) {
            return 0;
        } else {
            h->horizon[count++] = entry;
        }
    }
    for (int i = 0, before = count - 1; i < count; before = i++) {
        const face_edge a = h->horizon[before];
        const face_edge b = h->horizon[i];
        if (h->faces[a.face].corners[a.edge] != h->faces[b.face].corners[(b.edge + 1) % 3]) {
            return 0;
        }
    }
    return count < 3 ? 0 : count;
}

static bool expand(hull *h, face *from, core_point point, double ceiling, double noise) {
    /* In a long search, remaking a cylinder's whole flat end for each point of its rim would use up
     * the faces, so level ones stay. */
    const double level = h->point_count > EXACTING_POINTS ? -1e-3 * noise : 1e-3 * noise;
    int count = carve(h, from, point.difference, level);
    /* Slivers have rough normals, and may need more leeway to agree on what is level. */
    for (int leeway = 1; count == 0 && leeway <= 1000; leeway *= 10) {
        while (h->carved_count > 0) {
            h->faces[h->carved[--h->carved_count]].removed = false;
        }
        count = carve(h, from, point.difference, 0.1 * leeway * noise);
    }
    if (count == 0 || h->point_count == MAX_POINTS || h->face_count + count > MAX_FACES) {
        return false;
    }
    const int first = h->face_count;
    h->points[h->point_count] = point;
    for (int i = 0; i < count; i++) {
        const face_edge rim = h->horizon[i];
        face *outside = &h->faces[rim.face];
        face *made = add_face(h, outside->corners[(rim.edge + 1) % 3], outside->corners[rim.edge],
                              h->point_count, ceiling);
        made->across[0] = rim.face;
        made->across[1] = (uint16_t)(i + 1 == count ? first : first + i + 1);
        made->across[2] = (uint16_t)(i == 0 ? first + count - 1 : first + i - 1);
        outside->across[rim.edge] = (uint16_t)(first + i);
    }
    h->point_count++;
    return true;
}

/* The point of a that goes with the face's nearest point to `foot`. Returns the squared miss. */
static double witness_on(const hull *h, const face *at, dvec3 foot, dvec3 *on_a) {
    const core_point *p[3] = {&h->points[at->corners[0]], &h->points[at->corners[1]],
                              &h->points[at->corners[2]]};
    const dvec3 corners[3] = {p[0]->difference, p[1]->difference, p[2]->difference};
    const triangle_spot spot = nearest_on_triangle(foot, corners);
    if (spot.edge == TRIANGLE_INSIDE) {
        const dvec3 sides = triangle_sides(corners, triangle_normal(corners), foot);
        const dmat3 of_a = {{p[2]->on_a, p[0]->on_a, p[1]->on_a}};
        *on_a = dmat3_apply(&of_a, dvec3_scale(sides, 1 / (sides.x + sides.y + sides.z)));
    } else {
        *on_a = dvec3_lerp(p[spot.edge]->on_a, p[(spot.edge + 1) % 3]->on_a, spot.fraction);
    }
    return dvec3_norm2(dvec3_sub(spot.point, foot));
}

/* The point of a where the cores last touch as b leaves along the normal. The foot may be on
 * another face: one in the same plane, or any at all if the cores only just touch. */
static dvec3 witness(const hull *h, const face *at, dvec3 foot, double noise) {
    dvec3 best;
    double least = witness_on(h, at, foot, &best);
    for (int f = h->face_count - 1; f >= 0 && least > 1e4 * noise * noise; f--) {
        dvec3 on_a;
        const double miss = h->faces[f].removed ? least : witness_on(h, &h->faces[f], foot, &on_a);
        if (miss < least) {
            least = miss;
            best = on_a;
        }
    }
    return best;
}

/* Where the depth hardly varies with the normal, as near a cylinder's axis, each round turns the
 * normal very little. This carries on the same way for as long as that gains. */
static void carry_on(core_pair *pair, dvec3 from, dvec3 *normal, double *distance) {
    dvec3 turn = dvec3_sub(*normal, from);
    for (int doubling = 0; doubling < 30; doubling++) {
        const dvec3 tried = dvec3_unit(dvec3_add(*normal, turn));
        const double gap = dvec3_dot(tried, core_support(pair, tried).difference);
        if (gap <= *distance) {
            return;
        }
        *normal = tried;
        *distance = gap;
        turn = dvec3_scale(turn, 2);
    }
}

/* Slides from a depth that suffices to the least one nearby. With b lifted clear along the normal,
 * the gap has a better normal, and a true point of contact. */
static void descend(const core_pair *pair, workspace *work, proximity *found) {
    const double lift = 1e-3 * fabs(found->distance) + 1e4 * pair->noise;
    for (int round = 0;; round++) {
        pose lifted = *pair->b_in_a;
        lifted.position = dvec3_step(lifted.position, found->normal, lift - found->distance);
        core_pair apart = *pair;
        apart.b_in_a = &lifted;
        simplex last;
        proximity gap;
        if (gjk_closest(&apart, found->normal, INFINITY, &last, &work->counts, &gap) !=
            CORES_APART) {
            return;
        }
        apart.b_in_a = pair->b_in_a;
        double distance = dvec3_dot(gap.normal, core_support(&apart, gap.normal).difference);
        found->point = gap.point;
        carry_on(&apart, found->normal, &gap.normal, &distance);
        if (distance <= found->distance + 10 * pair->noise || round == MAX_DESCENTS) {
            return;
        }
        found->distance = distance;
        found->normal = gap.normal;
    }
}

/* Expands toward the lowest face until the support point there confirms it. False if it ran out
 * of room or digits first. */
static bool search(hull *h, core_pair *pair, proximity *found) {
    const double size = pair->a->extent + pair->b->extent;
    const double loose = 1e-5 * real_min(size, 1) + 1e3 * pair->noise;
    while (h->heap_count > 0) {
        face *lowest = &h->faces[heap_pop(h)];
        if (lowest->removed) {
            continue;
        }
        const dvec3 normal = dvec3_negate(lowest->normal);
        const core_point point = core_support(pair, normal);
        const double height = dvec3_dot(lowest->normal, point.difference);
        if (height <= lowest->height + 30 * pair->noise) {
            const dvec3 foot = dvec3_scale(lowest->normal, lowest->height);
            *found = (proximity){-height, normal, witness(h, lowest, foot, pair->noise)};
            return true;
        }
        if (-height > found->distance) {
            *found = (proximity){-height, normal, point.on_a};
        }
        const double doubt = -found->distance - lowest->height;
        if (h->point_count > EXACTING_POINTS && doubt <= loose) {
            return false;
        }
        if (!expand(h, lowest, point, 30 * pair->noise - found->distance, pair->noise)) {
            return false;
        }
    }
    return false;
}

void epa_depth(core_pair *pair, const simplex *start, workspace *work, proximity *found) {
    const arena_mark mark = arena_save(work->scratch);
    hull *h = ARENA_ARRAY(work->scratch, hull, 1);
    work->counts.epa_runs++;
    *found = (proximity){0, dvec3_of(0, 1, 0), start->points[0].on_a};
    if (h == NULL) {
        work->out_of_memory = true;
        return;
    }
    if (!find_tetrahedron(h, pair, start)) {
        found->normal = direction_off(h->points, h->point_count, 0);
        descend(pair, work, found);
    } else {
        start_faces(h);
        found->distance = -INFINITY;
        if (!search(h, pair, found)) {
            work->counts.gave_up += h->point_count == MAX_POINTS;
            descend(pair, work, found);
        }
    }
    arena_restore(work->scratch, mark);
}
