#include "specimen.h"

static dvec3 narrowed(dvec3 v) {
    return dvec3_from_floats(dvec3_narrow(v).raw);
}

static dvec3 random_half_extents(double size, random_source *random) {
    dvec3 half;
    for (int k = 0; k < 3; k++) {
        const double most = random_below(random, 4) == 0 ? 0.03 : 1;
        half.raw[k] = size * random_between(random, 0.2 * most, most);
    }
    return narrowed(half);
}

static specimen convex_specimen(rig *r, form kind, double size, random_source *random) {
    const dvec3 half = random_half_extents(size, random);
    solid piece = {.at = pose_from_offset(dvec3_splat(0))};
    shape_spec spec = {.round = {(float)half.x, kind == FORM_SPHERE ? 0 : (float)half.y}};
    vec3s points[10];
    if (kind == FORM_SPHERE || kind == FORM_CAPSULE) {
        spec.kind = kind == FORM_SPHERE ? SHAPE_SPHERE : SHAPE_CAPSULE;
        piece.points[piece.count++].y = spec.round.half_height;
        piece.points[piece.count++].y = -spec.round.half_height;
        piece.radius = half.x;
    } else if (kind == FORM_BOX) {
        spec =
            (shape_spec){SHAPE_BOX, .half_extents = {(float)half.x, (float)half.y, (float)half.z}};
        for (int i = 0; i < 8; i++) {
            piece.points[piece.count++] =
                dvec3_mul(half, dvec3_of(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
        }
    } else if (kind == FORM_HULL) {
        const dvec3 centre = random_in_cube(random, 0.3 * size);
        piece.count = 4 + (int)random_below(random, 7);
        for (int i = 0; i < piece.count; i++) {
            points[i] = dvec3_narrow(dvec3_add(centre, dvec3_mul(half, random_direction(random))));
            piece.points[i] = dvec3_from_floats(points[i].raw);
        }
        spec = (shape_spec){SHAPE_HULL, .hull = {(const float *)points, (size_t)piece.count}};
    } else if (kind == FORM_ELLIPSOID) {
        spec = (shape_spec){SHAPE_ELLIPSOID,
                            .half_extents = {(float)half.x, (float)half.y, (float)half.z}};
        piece.kind = SOLID_ELLIPSOID;
        piece.half = half;
    } else {
        spec.kind = kind == FORM_CONE ? SHAPE_CONE : SHAPE_CYLINDER;
        piece.kind = kind == FORM_CONE ? SOLID_CONE : SOLID_CYLINDER;
        piece.half = dvec3_of(half.x, half.y, 0);
    }
    return (specimen){rig_shape(r, &spec), {piece}, 1};
}

static void add_triangles(specimen *made, const vec3s *vertices, const uint32_t *indices,
                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        solid *piece = &made->solids[made->count++];
        *piece = (solid){.count = 3, .at = pose_from_offset(dvec3_splat(0))};
        for (size_t k = 0; k < 3; k++) {
            piece->points[k] = dvec3_from_floats(vertices[indices[3 * i + k]].raw);
        }
    }
}

static specimen mesh_specimen(rig *r, const vec3s *vertices, size_t vertex_count,
                              const uint32_t *indices, size_t count, bool is_solid) {
    const mesh_spec spec = {(const float *)vertices, vertex_count, indices, count, NULL, is_solid};
    specimen made = {.shape = rig_shape(r, &(shape_spec){SHAPE_MESH, .mesh = spec})};
    add_triangles(&made, vertices, indices, count);
    return made;
}

static specimen ribbon(rig *r, double size, uint32_t most_triangles, random_source *random) {
    const uint32_t count = 2 + random_below(random, most_triangles - 1);
    const double width = size * (random_below(random, 3) == 0 ? 0.01 : 0.5);
    vec3s vertices[MAX_SOLIDS + 2];
    uint32_t indices[3 * MAX_SOLIDS];
    dvec3 fold = dvec3_splat(0);
    for (uint32_t i = 0; i < count + 2; i++) {
        fold = i % 2 == 0 ? random_in_cube(random, 0.7 * size) : fold;
        vertices[i] = dvec3_narrow(dvec3_step(fold, random_direction(random), width));
    }
    for (uint32_t i = 0; i < 3 * count; i++) {
        indices[i] = i / 3 + i % 3;
    }
    return mesh_specimen(r, vertices, count + 2, indices, count, false);
}

/* An octahedron with one corner pushed in. */
static specimen solid_mesh(rig *r, double size) {
    static const uint32_t indices[] = {0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4,
                                       2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5};
    const float s = (float)size;
    const vec3s vertices[] = {{{s, 0, 0}},  {{-s, 0, 0}},     {{0, s, 0}},
                              {{0, -s, 0}}, {{0, 0, -s / 4}}, {{0, 0, -s}}};
    return mesh_specimen(r, vertices, 6, indices, 8, true);
}

static specimen heightfield(rig *r, double size, random_source *random) {
    static const uint32_t indices[] = {0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4,
                                       3, 4, 7, 3, 7, 6, 4, 5, 8, 4, 8, 7};
    const float spacing = (float)(size / 2);
    float heights[9];
    vec3s vertices[9];
    for (int i = 0; i < 9; i++) {
        const int row = i / 3;
        heights[i] = (float)random_between(random, -size / 2, size / 2);
        vertices[i] = (vec3s){{spacing * (float)(i % 3), heights[i], spacing * (float)row}};
    }
    const heightfield_spec spec = {3, 3, spacing, spacing, heights, .height_count = 9};
    specimen made = {.shape = rig_shape(r, &(shape_spec){SHAPE_HEIGHTFIELD, .heightfield = spec})};
    add_triangles(&made, vertices, indices, 8);
    return made;
}

static specimen compound(rig *r, double size, random_source *random) {
    specimen made = {0};
    part_spec parts[3];
    const uint32_t count = 1 + random_below(random, 3);
    for (uint32_t i = 0; i < count; i++) {
        const form kind = (form)random_below(random, FORM_RIBBON + 1);
        const specimen member = kind == FORM_RIBBON ? ribbon(r, size / 2, 4, random)
                                                    : convex_specimen(r, kind, size / 2, random);
        const dvec3 position = random_in_cube(random, size / 2);
        parts[i] = (part_spec){member.shape, pose_spec_of(position, random_rotation(random)), i};
        const placement at = placement_of(&parts[i].pose);
        for (int k = 0; k < member.count; k++) {
            made.solids[made.count] = member.solids[k];
            made.solids[made.count++].at = placement_pose(&at);
        }
    }
    made.shape = rig_shape(r, &(shape_spec){SHAPE_COMPOUND, .compound = {parts, count}});
    return made;
}

static specimen scaled(rig *r, double size, random_source *random) {
    specimen made = ribbon(r, size, 6, random);
    scaled_spec spec = {.shape = made.shape};
    for (int k = 0; k < 3; k++) {
        spec.scale[k] = (float)random_between(random, 0.3, 1.5);
        spec.scale[k] *= random_below(random, 3) == 0 ? -1.0f : 1.0f;
    }
    for (int i = 0; i < 3 * made.count; i++) {
        dvec3 *corner = &made.solids[i / 3].points[i % 3];
        *corner = dvec3_mul(*corner, dvec3_from_floats(spec.scale));
    }
    made.shape = rig_shape(r, &(shape_spec){SHAPE_SCALED, .scaled = spec});
    return made;
}

specimen specimen_of(rig *r, form kind, double size, random_source *random) {
    switch (kind) {
    case FORM_RIBBON:
        return ribbon(r, size, 10, random);
    case FORM_HEIGHTFIELD:
        return heightfield(r, size, random);
    case FORM_COMPOUND:
        return compound(r, size, random);
    case FORM_SCALED:
        return scaled(r, size, random);
    case FORM_SOLID_MESH:
        return solid_mesh(r, size);
    default:
        return convex_specimen(r, kind, size, random);
    }
}
