#include "unit/shape/specimen.h"

#include <string.h>

#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/shape/specimen_curved.h"

enum { MAX_VERTICES = 64, MAX_TRIANGLES = 18 };

typedef struct {
    specimen *made;
    shop *place;
    random_source *rng;
    dvec3 size;
    vec3s vertices[MAX_VERTICES];
    uint32_t indices[3 * MAX_TRIANGLES];
    uint32_t vertex_count, triangle_count;
} maker;

static void make_sized(specimen *made, uint32_t kind, double size, shop *place, random_source *rng);

/* Often a power of two, so that sums of sizes are exact. */
static double random_factor(random_source *rng) {
    const uint32_t choice = random_below(rng, 12);
    return choice < 6    ? 1.0 / (1 << choice / 2)
           : choice < 11 ? (float)random_between(rng, 0.2, 1)
                         : (float)awkward_magnitude(rng, 1e-3, 0.05);
}

static void finish(maker *m, shape_spec spec, oracle_set set) {
    m->made->built = shop_build(m->place, spec);
    m->made->convex = true;
    figure_add(&m->made->form, &set);
}

static void make_rounded(maker *m, shape_kind kind, double radius, double half_height) {
    const dvec3 ends[2] = {{{0, -half_height, 0}}, {{0, half_height, 0}}};
    finish(m, spec_round(kind, (float)radius, (float)half_height),
           (oracle_set){.count = 2, .points = ends, .radius = radius});
}

static void make_point(maker *m) {
    make_rounded(m, SHAPE_SPHERE, 0, 0);
}

static void make_sphere(maker *m) {
    make_rounded(m, SHAPE_SPHERE, m->size.x, 0);
}

static void make_capsule(maker *m) {
    make_rounded(m, SHAPE_CAPSULE, m->size.x, m->size.y);
}

static void make_turned(maker *m, shape_kind kind, oracle_kind known_as) {
    const dmat3 stretch = dmat3_diagonal(dvec3_of(m->size.x, m->size.y, m->size.x));
    finish(m, spec_round(kind, (float)m->size.x, (float)m->size.y),
           (oracle_set){.kind = known_as, .map = {.rotation = stretch}});
}

static void make_cylinder(maker *m) {
    make_turned(m, SHAPE_CYLINDER, ORACLE_CYLINDER);
}

static void make_cone(maker *m) {
    make_turned(m, SHAPE_CONE, ORACLE_CONE);
}

static void make_ellipsoid(maker *m) {
    finish(m, spec_sized(SHAPE_ELLIPSOID, m->size),
           (oracle_set){.kind = ORACLE_CAPSULE, .map = {.rotation = dmat3_diagonal(m->size)}});
}

static void add_vertex(maker *m, dvec3 unit) {
    m->vertices[m->vertex_count++] = dvec3_narrow(dvec3_mul(unit, m->size));
}

static void add_corners(maker *m) {
    for (int i = 0; i < 8; i++) {
        add_vertex(m, dvec3_of(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
    }
}

static void finish_with_vertices(maker *m, shape_spec spec) {
    dvec3 points[MAX_VERTICES];
    for (uint32_t i = 0; i < m->vertex_count; i++) {
        points[i] = dvec3_from_floats(m->vertices[i].raw);
    }
    finish(m, spec, oracle_hull(points, m->vertex_count));
}

static void make_box(maker *m) {
    add_corners(m);
    finish_with_vertices(m, spec_sized(SHAPE_BOX, m->size));
}

/* On a lattice, points repeat, and lie on edges and faces. */
static void make_hull(maker *m, uint32_t count, dvec3 spread) {
    const bool lattice = random_below(m->rng, 3) == 0;
    const dquat tilt = awkward_rotation(m->rng);
    for (uint32_t i = 0; i < count; i++) {
        dvec3 point = random_direction(m->rng);
        for (int k = 0; lattice && k < 3; k++) {
            point.raw[k] = round(2 * point.raw[k]) / 2;
        }
        add_vertex(m, dquat_rotate(tilt, dvec3_mul(point, spread)));
    }
    finish_with_vertices(m, (shape_spec){SHAPE_HULL, .hull = {(const float *)m->vertices, count}});
}

static void make_small_hull(maker *m) {
    make_hull(m, 4 + random_below(m->rng, 8), dvec3_splat(1));
}

static void make_large_hull(maker *m) {
    make_hull(m, 24 + random_below(m->rng, MAX_VERTICES - 23), dvec3_splat(1));
}

static void make_flat_hull(maker *m) {
    make_hull(m, 3 + random_below(m->rng, 20), dvec3_of(1, 0, 1));
}

static void make_collinear_hull(maker *m) {
    make_hull(m, 2 + random_below(m->rng, 4), dvec3_of(1, 0, 0));
}

static void add_triangle(maker *m, uint32_t a, uint32_t b, uint32_t c) {
    memcpy(&m->indices[3 * m->triangle_count++], (uint32_t[]){a, b, c}, 3 * sizeof a);
}

static shape_spec spec_of_mesh(const maker *m, bool solid) {
    return (shape_spec){SHAPE_MESH, .mesh = {(const float *)m->vertices, m->vertex_count,
                                             m->indices, m->triangle_count, NULL, solid}};
}

/* A solid is star-shaped, so it is the tetrahedra from its origin to its triangles. */
static void finish_with_triangles(maker *m, shape_spec spec, bool solid) {
    m->made->built = shop_build(m->place, spec);
    for (uint32_t i = 0; i < m->triangle_count; i++) {
        dvec3 corners[4] = {0};
        for (uint32_t k = 0; k < 3; k++) {
            corners[k] = dvec3_from_floats(m->vertices[m->indices[3 * i + k]].raw);
        }
        const oracle_set set = oracle_hull(corners, solid ? 4 : 3);
        figure_add(&m->made->form, &set);
    }
}

static void add_cell(maker *m, uint32_t first, uint32_t columns, bool flipped) {
    const uint32_t across = first + columns;
    add_triangle(m, first, first + 1, flipped ? across : across + 1);
    add_triangle(m, flipped ? first + 1 : first, across + 1, across);
}

/* Flat, terraced or rough. */
static double random_height(random_source *rng, uint32_t roughness) {
    return roughness == 0 ? 0 : roughness == 1 ? random_below(rng, 2) : random_between(rng, -1, 1);
}

static void add_sheet(maker *m) {
    const uint32_t columns = 2 + random_below(m->rng, 3);
    const uint32_t rows = 2 + random_below(m->rng, 2);
    const uint32_t roughness = random_below(m->rng, 3);
    for (uint32_t i = 0; i < columns * rows; i++) {
        const uint32_t row = i / columns;
        add_vertex(m, dvec3_of(i % columns - 1.0, random_height(m->rng, roughness), row - 1.0));
        if (i % columns + 1 < columns && row + 1 < rows) {
            add_cell(m, i, columns, random_below(m->rng, 2));
        }
    }
}

static void add_soup(maker *m) {
    for (uint32_t i = 0, count = 1 + random_below(m->rng, 5); i < count; i++) {
        const dvec3 from = random_in_cube(m->rng, 1);
        const dvec3 to = random_in_cube(m->rng, 1);
        const double width = random_below(m->rng, 3) ? 1 : 1e-3;
        add_vertex(m, from);
        add_vertex(m, to);
        add_vertex(m, dvec3_step(dvec3_lerp(from, to, 0.4), random_direction(m->rng), width));
        add_triangle(m, 3 * i, 3 * i + 1, 3 * i + 2);
    }
}

static void make_open_mesh(maker *m) {
    (random_below(m->rng, 3) ? add_sheet : add_soup)(m);
    finish_with_triangles(m, spec_of_mesh(m, false), false);
}

static void make_unwelded_mesh(maker *m) {
    add_sheet(m);
    for (uint32_t i = 0; i < 3 * m->triangle_count; i++) {
        m->vertices[m->vertex_count] = m->vertices[m->indices[i]];
        m->indices[i] = m->vertex_count++;
    }
    finish_with_triangles(m, spec_of_mesh(m, false), false);
}

/* Two pyramids on one base, which is a star if `dented`. */
static void add_spindle(maker *m, bool dented) {
    const uint32_t around = dented ? 6 : 3 + random_below(m->rng, 3);
    for (uint32_t i = 0; i < around; i++) {
        const double radius = dented && i % 2 ? random_between(m->rng, 0.15, 0.5) : 1;
        const double angle = 2 * PI * i / around;
        add_vertex(m, dvec3_of(radius * cos(angle), 0, radius * sin(angle)));
        add_triangle(m, around, (i + 1) % around, i);
        add_triangle(m, around + 1, i, (i + 1) % around);
    }
    add_vertex(m, dvec3_of(0, 1, 0));
    add_vertex(m, dvec3_of(0, -1, 0));
}

static void add_convex_surface(maker *m) {
    static const uint32_t sides[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    if (random_below(m->rng, 2)) {
        add_spindle(m, false);
        return;
    }
    add_corners(m);
    for (int i = 0; i < 6; i++) {
        add_triangle(m, sides[i][0], sides[i][1], sides[i][2]);
        add_triangle(m, sides[i][0], sides[i][2], sides[i][3]);
    }
}

static void make_shell(maker *m) {
    if (random_below(m->rng, 3) == 0) {
        add_spindle(m, true);
    } else {
        add_convex_surface(m);
    }
    finish_with_triangles(m, spec_of_mesh(m, false), false);
}

static void make_convex_solid(maker *m) {
    add_convex_surface(m);
    finish_with_vertices(m, spec_of_mesh(m, true));
}

static void make_dented_solid(maker *m) {
    add_spindle(m, true);
    finish_with_triangles(m, spec_of_mesh(m, true), true);
}

static void make_heightfield(maker *m) {
    float heights[12];
    m->size = dvec3_max(m->size, dvec3_splat(0x1p-19)); /* A finer spacing is refused. */
    const uint32_t columns = 3 + random_below(m->rng, 2);
    const uint32_t rows = 2 + random_below(m->rng, 2);
    const uint32_t cells = (columns - 1) * (rows - 1);
    const uint32_t hole = random_below(m->rng, 3 * cells);
    const uint32_t roughness = random_below(m->rng, 3);
    const bool flipped = random_below(m->rng, 2);
    for (uint32_t i = 0; i < columns * rows; i++) {
        const uint32_t row = i / columns;
        add_vertex(m, dvec3_of(i % columns, random_height(m->rng, roughness), row));
        heights[i] = m->vertices[i].y;
        if (i % columns + 1 < columns && row + 1 < rows && i - row != hole) {
            add_cell(m, i, columns, flipped);
        }
    }
    const heightfield_spec field = {
        columns,        rows,  (float)m->size.x, (float)m->size.z,         heights,
        columns * rows, &hole, hole < cells,     .flip_diagonals = flipped};
    finish_with_triangles(m, (shape_spec){SHAPE_HEIGHTFIELD, .heightfield = field}, false);
}

static void make_parts(maker *m, uint32_t first_kind, uint32_t first_kinds) {
    part_spec parts[3];
    const uint32_t count = 1 + random_below(m->rng, 3);
    for (uint32_t i = 0; i < count; i++) {
        /* Only the first may be a mesh, curved or a compound, which keeps the figure small. */
        const uint32_t kind = i == 0 ? first_kind + random_below(m->rng, first_kinds)
                                     : random_below(m->rng, SPECIMEN_CONVEX_KINDS);
        specimen inner;
        make_sized(&inner, kind, m->made->size / 2, m->place, m->rng);
        if (i > 0 && m->made->form.point_count + inner.form.point_count > FIGURE_MAX_POINTS) {
            make_sized(&inner, 0, 0, m->place, m->rng);
        }
        const dquat turn = awkward_rotation(m->rng);
        const dvec3 offset = dvec3_mul(awkward_direction(m->rng), m->size);
        parts[i] = (part_spec){inner.built,
                               {{offset.x, offset.y, offset.z},
                                {(float)turn.v.x, (float)turn.v.y, (float)turn.v.z, (float)turn.w}},
                               0};
        placement at = {.position = offset};
        assert_true(dquat_from_floats(parts[i].pose.rotation, &at.rotation));
        const pose frame = placement_pose(&at);
        figure_add_mapped(&m->made->form, &inner.form, &frame);
        m->made->convex = count == 1 && inner.convex;
    }
    m->made->built = shop_build(m->place, (shape_spec){SHAPE_COMPOUND, .compound = {parts, count}});
}

static void make_compound(maker *m) {
    make_parts(m, 0, SPECIMEN_KINDS);
}

static curved_maker *const curved_kinds[SPECIMEN_CURVED_KINDS - 1] = {
    specimen_torus,
    specimen_sheet,
    specimen_turned_surface,
    specimen_turned_solid,
    specimen_smooth_implicit,
    specimen_cut_implicit,
    specimen_singular_implicit,
};

static const struct {
    const char *name;
    void (*make)(maker *m);
} kinds[SPECIMEN_KINDS] = {
    {"point", make_point},
    {"sphere", make_sphere},
    {"capsule", make_capsule},
    {"box", make_box},
    {"cylinder", make_cylinder},
    {"cone", make_cone},
    {"ellipsoid", make_ellipsoid},
    {"small hull", make_small_hull},
    {"large hull", make_large_hull},
    {"flat hull", make_flat_hull},
    {"collinear hull", make_collinear_hull},
    {"open mesh", make_open_mesh},
    {"unwelded mesh", make_unwelded_mesh},
    {"shell", make_shell},
    [SPECIMEN_CONVEX_SOLID] = {"convex solid mesh", make_convex_solid},
    {"dented solid mesh", make_dented_solid},
    {"heightfield", make_heightfield},
    {"compound", make_compound},
};

static void stretch(specimen *made, shop *place, random_source *rng) {
    const bool even = random_below(rng, 3) == 0;
    scaled_spec spec = {.shape = made->built};
    for (int k = 0; k < 3; k++) {
        const double factor = even ? 0.75 : random_between(rng, 0.25, 2);
        spec.scale[k] = (float)(awkward_sign(rng) * factor);
    }
    figure before;
    const pose same = pose_from_offset(dvec3_splat(0));
    figure_clear(&before);
    figure_add_mapped(&before, &made->form, &same);
    figure_clear(&made->form);
    figure_add_scaled(&made->form, &before, dvec3_from_floats(spec.scale));
    made->built = shop_build(place, (shape_spec){SHAPE_SCALED, .scaled = spec});
}

static void make_sized(specimen *made, uint32_t kind, double size, shop *place,
                       random_source *rng) {
    maker m = {.made = made, .place = place, .rng = rng};
    for (int k = 0; k < 3; k++) {
        m.size.raw[k] = size * random_factor(rng);
    }
    made->convex = false;
    made->size = size;
    figure_clear(&made->form);
    if (kind < SPECIMEN_KINDS) {
        made->kind = kinds[kind].name;
        kinds[kind].make(&m);
    } else if (kind < SPECIMEN_KINDS + ARRAY_COUNT(curved_kinds)) {
        curved_kinds[kind - SPECIMEN_KINDS](made, m.size, place, rng);
    } else {
        made->kind = "curved compound";
        make_parts(&m, SPECIMEN_KINDS, ARRAY_COUNT(curved_kinds));
    }
    made->scaled = random_below(rng, 4) == 0;
    if (made->scaled) {
        stretch(made, place, rng);
    }
}

void specimen_make(specimen *made, uint32_t kind, shop *place, random_source *rng) {
    static const double sizes[] = {0x1p-10, 0.125, 0.5, 1, 1, 1, 1, 1, 2, 2, 16, 512};
    /* A tessellation of the largest would have too many tiles. */
    const uint32_t choices = ARRAY_COUNT(sizes) - (kind >= SPECIMEN_KINDS);
    make_sized(made, kind, sizes[random_below(rng, choices)], place, rng);
    made->extent = 0;
    for (uint32_t i = 0; i < made->form.count; i++) {
        made->extent = real_max(made->extent, bounds_extent(&made->form.boxes[i]));
    }
    for (uint32_t i = 0; i < made->form.mosaic_count; i++) {
        made->extent = real_max(made->extent, mosaic_extent(&made->form.mosaics[i]));
    }
}
