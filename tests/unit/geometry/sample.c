#include "unit/geometry/sample.h"

#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"

typedef struct {
    uint32_t corners[6 * SAMPLE_MAX_VERTICES];
    uint32_t count;
} face_list;

static void add_face(face_list *faces, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *corners = &faces->corners[3 * faces->count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

static dvec3 random_size(random_source *rng) {
    dvec3 size;
    for (int k = 0; k < 3; k++) {
        size.raw[k] = random_below(rng, 2) ? 0.5 : awkward_magnitude(rng, 0.02, 3);
    }
    return size;
}

static dvec3 on_globe(double latitude, double longitude) {
    return dvec3_of(sin(latitude) * cos(longitude), cos(latitude), sin(latitude) * sin(longitude));
}

/* Each quadrilateral between two rings is flat, so the globe has seams as well as edges. */
static void make_hull(sample *made, random_source *rng, bool flat) {
    const uint32_t around = 3 + random_below(rng, 7);
    const uint32_t rings = flat ? 1 : 1 + random_below(rng, 5);
    const uint32_t poles = around * rings;
    const dvec3 size = random_size(rng);
    face_list faces = {.count = 0};
    for (uint32_t i = 0; i < poles; i++) {
        const uint32_t ring = i / around;
        const uint32_t next = ring * around + (i + 1) % around;
        made->vertices[i] =
            dvec3_mul(size, on_globe(PI * (ring + 1) / (rings + 1), 2 * PI * i / around));
        if (flat && i > 0 && next > 0) {
            add_face(&faces, 0, i, next);
        }
        if (!flat && ring == 0) {
            add_face(&faces, poles, next, i);
        }
        if (!flat && ring + 1 == rings) {
            add_face(&faces, poles + 1, i, next);
        } else if (!flat) {
            add_face(&faces, i, next, next + around);
            add_face(&faces, i, next + around, i + around);
        }
    }
    made->vertices[poles] = dvec3_of(0, size.y, 0);
    made->vertices[poles + 1] = dvec3_of(0, -size.y, 0);
    assert_int_equal(polytope_build(faces.corners, faces.count, flat ? poles : poles + 2, flat,
                                    NULL, &made->topology),
                     POLYTOPE_BUILT);
    made->piece = convex_polytope(CONVEX_HULL, made->topology, made->vertices);
}

void sample_polytope(sample *made, random_source *rng) {
    const uint32_t choice = random_below(rng, 7);
    made->topology = NULL;
    for (int k = 0; k < 3; k++) {
        made->vertices[k] = random_in_cube(rng, 1);
    }
    if (choice == 0) {
        made->piece = convex_polytope(CONVEX_SEGMENT, &polytope_segment, made->vertices);
    } else if (choice == 1) {
        made->piece = convex_triangle(made->vertices);
    } else if (choice < 4) {
        made->piece = convex_box(random_size(rng), made->vertices);
    } else {
        make_hull(made, rng, choice == 4);
    }
    made->set = oracle_hull(made->vertices, made->piece.vertex_count);
}

static void make_rounded(sample *made, random_source *rng, bool sphere) {
    const dvec3 size = random_size(rng);
    made->vertices[0] = dvec3_of(0, sphere ? 0 : -size.y, 0);
    made->vertices[1] = dvec3_of(0, size.y, 0);
    made->piece = sphere ? convex_polytope(CONVEX_POINT, &polytope_point, made->vertices)
                         : convex_polytope(CONVEX_SEGMENT, &polytope_segment, made->vertices);
    made->set = oracle_hull(made->vertices, made->piece.vertex_count);
    made->set.radius = made->piece.radius = size.x;
}

void sample_any(sample *made, random_source *rng) {
    static const convex_kind kinds[] = {CONVEX_CYLINDER, CONVEX_CONE, CONVEX_ELLIPSOID};
    static const oracle_kind known_as[] = {ORACLE_CYLINDER, ORACLE_CONE, ORACLE_CAPSULE};
    const uint32_t choice = random_below(rng, 9);
    made->topology = NULL;
    if (choice < 3) {
        made->form.stretch = dmat3_diagonal(random_size(rng));
        made->form.inverse = dmat3_inverse(&made->form.stretch);
        made->form.half_height = choice == 2 ? 0.5 * random_below(rng, 2) : 0;
        made->piece = convex_smooth(kinds[choice], &made->form);
        made->set = (oracle_set){.kind = known_as[choice],
                                 .half_height = made->form.half_height,
                                 .map = {.rotation = made->form.stretch}};
    } else if (choice < 5) {
        make_rounded(made, rng, choice == 3);
    } else {
        sample_polytope(made, rng);
    }
}

void sample_free(sample *made) {
    budget_free(made->topology);
}

oracle_set sample_at(sample *made, const pose *at) {
    return oracle_mapped(&made->set, at, made->moved);
}

placement sample_placement(sample *a, sample *b, random_source *rng) {
    placement at = {dvec3_splat(0), awkward_rotation(rng)};
    const uint32_t choice = random_below(rng, 8);
    if (choice > 0) {
        at.position = random_in_cube(rng, choice < 3 ? 2 : 0.3);
    }
    if (choice > 3) {
        const pose turned = placement_pose(&at);
        const oracle_set moved = sample_at(b, &turned);
        const dvec3 normal = awkward_direction(rng);
        at.position = dvec3_step(at.position, normal,
                                 awkward_gap(rng, 1) - oracle_gap(&a->set, &moved, normal));
    }
    return at;
}
