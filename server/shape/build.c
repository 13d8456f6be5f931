#include "shape/build.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "geometry/axes.h"
#include "shape/check.h"
#include "shape/check_curved.h"
#include "shape/curved.h"
#include "shape/heightfield.h"
#include "shape/hull.h"
#include "shape/raycast.h"

/* A smooth shape of no thickness gets this much, so that its form can be inverted. */
#define THINNEST 1e-7

enum { WARNING_BYTES = 64 };

/* Takes `memory` over, or frees it. */
static bool own(shape_builder *b, void *memory) {
    if (!LIST_RESERVE(b->account, &b->made->owned, 1)) {
        budget_free(memory);
        return false;
    }
    LIST_PUSH(&b->made->owned, memory);
    return true;
}

void *shape_builder_alloc(shape_builder *b, size_t count, size_t item_bytes) {
    void *memory = budget_alloc(b->account, count, item_bytes);
    return memory != NULL && own(b, memory) ? memory : NULL;
}

void *shape_builder_copy(shape_builder *b, const void *items, size_t count, size_t item_bytes) {
    void *copy = shape_builder_alloc(b, count, item_bytes);
    return copy == NULL || count == 0 ? copy : memcpy(copy, items, count * item_bytes);
}

static status use_convex(shape_builder *b, convex piece) {
    b->made->only_part = part_of_convex(&piece);
    return STATUS_OK;
}

static status build_rounded(shape_builder *b, float radius, float half_height) {
    dvec3 *ends = b->made->vertices;
    ends[0] = dvec3_of(0, 0 - half_height, 0);
    ends[1] = dvec3_of(0, half_height, 0);
    convex piece = half_height == 0 ? convex_polytope(CONVEX_POINT, &polytope_point, ends)
                                    : convex_polytope(CONVEX_SEGMENT, &polytope_segment, ends);
    piece.radius = radius;
    return use_convex(b, piece);
}

static status build_smooth(shape_builder *b, convex_kind kind, dvec3 size, error *err) {
    smooth_form *form = shape_builder_alloc(b, 1, sizeof *form);
    if (form == NULL) {
        return error_no_memory(err, "the shape");
    }
    *form = (smooth_form){.stretch = dmat3_diagonal(dvec3_max(size, dvec3_splat(THINNEST)))};
    form->inverse = dmat3_inverse(&form->stretch);
    return use_convex(b, convex_smooth(kind, form));
}

static status build_round(shape_builder *b, const shape_spec *spec, error *err) {
    static const char *const names[] = {[SHAPE_SPHERE] = "sphere",
                                        [SHAPE_CAPSULE] = "capsule",
                                        [SHAPE_CYLINDER] = "cylinder",
                                        [SHAPE_CONE] = "cone"};
    const round_spec size = {spec->round.radius,
                             spec->kind == SHAPE_SPHERE ? 0 : spec->round.half_height};
    if (check_size("radius", size.radius, err) != STATUS_OK ||
        check_size("half_height", size.half_height, err) != STATUS_OK) {
        error_prefix(err, "%s.", names[spec->kind]);
        return STATUS_INVALID_ARGUMENT;
    }
    if (spec->kind == SHAPE_SPHERE || spec->kind == SHAPE_CAPSULE) {
        return build_rounded(b, size.radius, size.half_height);
    }
    return build_smooth(b, spec->kind == SHAPE_CONE ? CONVEX_CONE : CONVEX_CYLINDER,
                        dvec3_of(size.radius, size.half_height, size.radius), err);
}

static status build_hull(shape_builder *b, const hull_spec *spec, error *err) {
    if (spec->point_count == 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "hull.points is empty, but needs a point");
    }
    if (spec->point_count > b->limits->triangles) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "hull.points has %zu points, but the limit is %zu", spec->point_count,
                         b->limits->triangles);
    }
    if (check_coordinates("hull.points", spec->points, 3 * spec->point_count, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    hull built;
    const status result =
        hull_build(spec->points, spec->point_count, b->account, b->scratch, &built, err);
    const bool kept_vertices = own(b, built.vertices);
    if (!own(b, built.topology) || !kept_vertices) {
        return error_no_memory(err, "the hull");
    }
    return result == STATUS_OK ? use_convex(b, built.piece) : result;
}

static status check_sizes(const char *field, const float sizes[3], error *err) {
    for (int k = 0; k < 3; k++) {
        if (check_size("", sizes[k], err) != STATUS_OK) {
            error_prefix(err, "%s[%d]", field, k);
            return STATUS_INVALID_ARGUMENT;
        }
    }
    return STATUS_OK;
}

static status build_box(shape_builder *b, const float half[3], error *err) {
    if (check_sizes("box.half_extents", half, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    const convex box = convex_box(dvec3_from_floats(half), b->made->vertices);
    if (half[0] > 1e-12 && half[1] > 1e-12 && half[2] > 1e-12) {
        return use_convex(b, box);
    }
    vec3s corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = dvec3_narrow(box.vertices[i]);
    }
    return build_hull(b, &(hull_spec){(const float *)corners, 8}, err);
}

static status build_ellipsoid(shape_builder *b, const float radii[3], error *err) {
    if (check_sizes("ellipsoid.radii", radii, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    return radii[0] == radii[1] && radii[1] == radii[2]
               ? build_rounded(b, radii[0], 0)
               : build_smooth(b, CONVEX_ELLIPSOID, dvec3_from_floats(radii), err);
}

static status use_mesh(shape_builder *b, const mesh_spec *spec, uint32_t element_shift,
                       error *err) {
    mesh *triangles = shape_builder_alloc(b, 1, sizeof *triangles);
    if (triangles == NULL) {
        return error_no_memory(err, "the mesh");
    }
    b->made->own_mesh = triangles;
    const status result = mesh_build(spec, element_shift, b->account, b->scratch, triangles, err);
    b->made->only_part =
        (part){.mesh = triangles, .core = triangles->box, .at = pose_from_offset(dvec3_splat(0))};
    return result;
}

static status build_mesh(shape_builder *b, const mesh_spec *spec, error *err) {
    if (spec->triangle_count > b->limits->triangles ||
        spec->vertex_count > 3 * b->limits->triangles) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "mesh has %zu triangles and %zu vertices, but the limits are %zu and %zu",
                         spec->triangle_count, spec->vertex_count, b->limits->triangles,
                         3 * b->limits->triangles);
    }
    const status result = use_mesh(b, spec, 0, err);
    if (result != STATUS_OK || b->made->own_mesh->triangle_count == spec->triangle_count) {
        return result;
    }
    b->made->warning = shape_builder_alloc(b, WARNING_BYTES, 1);
    if (b->made->warning == NULL) {
        return error_no_memory(err, "the mesh");
    }
    const size_t dropped = spec->triangle_count - b->made->own_mesh->triangle_count;
    snprintf(b->made->warning, WARNING_BYTES, "left out %zu triangle%s without area", dropped,
             dropped == 1 ? "" : "s");
    return STATUS_OK;
}

static status build_heightfield(shape_builder *b, const heightfield_spec *spec, error *err) {
    mesh_spec triangles;
    if (heightfield_triangulate(spec, b->limits->triangles, b->scratch, &triangles, err) !=
            STATUS_OK ||
        use_mesh(b, &triangles, 1, err) != STATUS_OK) {
        return err->code;
    }
    heightfield_spec *kept = &b->made->spec.heightfield;
    kept->materials = b->made->own_mesh->materials;
    kept->heights = shape_builder_copy(b, spec->heights, spec->height_count, sizeof(float));
    kept->holes = shape_builder_copy(b, spec->holes, spec->hole_count, sizeof(uint32_t));
    return kept->heights != NULL && kept->holes != NULL ? STATUS_OK
                                                        : error_no_memory(err, "the heightfield");
}

static status build_torus(shape_builder *b, const torus_spec *spec, error *err) {
    if (check_torus(spec, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    return spec->major_radius == 0 ? build_rounded(b, spec->minor_radius, 0)
                                   : shape_build_torus(b, spec, err);
}

static status build_parts(shape_builder *b, const shape_spec *spec, error *err) {
    switch (spec->kind) {
    case SHAPE_BOX:
        return build_box(b, spec->half_extents, err);
    case SHAPE_ELLIPSOID:
        return build_ellipsoid(b, spec->half_extents, err);
    case SHAPE_HULL:
        b->made->spec.hull = (hull_spec){0};
        return build_hull(b, &spec->hull, err);
    case SHAPE_MESH:
        b->made->spec.mesh = (mesh_spec){0};
        return build_mesh(b, &spec->mesh, err);
    case SHAPE_HEIGHTFIELD:
        return build_heightfield(b, &spec->heightfield, err);
    case SHAPE_COMPOUND:
        return shape_build_compound(b, &spec->compound, err);
    case SHAPE_SCALED:
        return shape_build_scaled(b, &spec->scaled, err);
    case SHAPE_TORUS:
        return build_torus(b, &spec->torus, err);
    case SHAPE_NURBS:
        return shape_build_nurbs(b, &spec->nurbs, err);
    case SHAPE_IMPLICIT:
        return shape_build_implicit(b, &spec->implicit, err);
    default:
        return build_round(b, spec, err);
    }
}

static bool index_parts(shape_builder *b) {
    shape *made = b->made;
    bvh_item *items = ARENA_ARRAY(b->scratch, bvh_item, made->part_count);
    part *ordered = shape_builder_alloc(b, made->part_count, sizeof(part));
    if (items == NULL || ordered == NULL) {
        return false;
    }
    for (uint32_t i = 0; i < made->part_count; i++) {
        const bounds box = part_bounds(&made->parts[i]);
        const aabb outer = aabb_around(&box);
        items[i] = (bvh_item){outer.min, 0, outer.max, i};
    }
    bvh_node *nodes = bvh_build(items, made->part_count, 1, b->account);
    for (uint32_t i = 0; i < made->part_count; i++) {
        ordered[i] = made->parts[items[i].number];
    }
    made->parts = ordered;
    made->nodes = nodes;
    return nodes != NULL && own(b, nodes);
}

static bool add_axis_table(shape_builder *b, convex *piece) {
    const size_t bytes = piece->table == NULL ? axis_table_bytes(piece) : 0;
    void *memory = bytes == 0 ? NULL : shape_builder_alloc(b, 1, bytes);
    if (memory != NULL) {
        piece->table = axis_table_build(piece, memory);
    }
    return bytes == 0 || memory != NULL;
}

/* Parts that were left in scratch memory move into the shape here. */
static status finish(shape_builder *b, error *err) {
    shape *made = b->made;
    made->box = part_bounds(&made->parts[0]);
    for (const part *p = made->parts; p < made->parts + made->part_count; p++) {
        const bounds box = part_bounds(p);
        const double extent = part_is_convex(p) ? p->piece.extent : bounds_extent(&p->core);
        made->box = bounds_union(&made->box, &box);
        made->swing = real_max(made->swing, dvec3_norm(p->at.position) + extent);
        made->extent =
            real_max(made->extent, dvec3_norm(p->at.position) + extent + p->piece.radius);
        made->solid_mesh |= part_has_inside(p);
        made->curved |= p->curved != NULL;
    }
    made->size = dvec3_norm(made->box.half);
    const double extent = dvec3_largest(dvec3_add(dvec3_abs(made->box.centre), made->box.half));
    if (!(extent <= 2 * MAX_SHAPE_EXTENT)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "the shape reaches %g from its origin, but the limit is %g", extent,
                         2 * MAX_SHAPE_EXTENT);
    }
    if (made->part_count > 1) {
        return index_parts(b) ? STATUS_OK : error_no_memory(err, "the compound");
    }
    made->only_part = made->parts[0];
    made->parts = &made->only_part;
    made->convex = part_is_convex(&made->only_part);
    made->plain = !made->only_part.placed;
    return !made->convex || add_axis_table(b, &made->only_part.piece)
               ? STATUS_OK
               : error_no_memory(err, "the shape");
}

static void free_memory(shape *built) {
    if (built->own_mesh != NULL) {
        mesh_free(built->own_mesh);
    }
    if (built->own_curved != NULL) {
        curved_free(built->own_curved);
    }
    for (size_t i = 0; i < built->owned.count; i++) {
        budget_free(built->owned.items[i]);
    }
    LIST_FREE(&built->owned);
    budget_free(built);
}

status shape_build(const shape_spec *spec, const shape_limits *limits, budget *account,
                   arena *scratch, shape **built, error *err) {
    shape *made = BUDGET_NEW(account, shape);
    if (made == NULL) {
        return error_no_memory(err, "the shape");
    }
    made->spec = *spec;
    made->parts = &made->only_part;
    made->part_count = 1;
    shape_builder b = {limits, account, scratch, made};
    const arena_mark mark = arena_save(scratch);
    status result = build_parts(&b, spec, err);
    if (result == STATUS_OK) {
        result = finish(&b, err);
    }
    arena_restore(scratch, mark);
    if (result != STATUS_OK) {
        free_memory(made);
        return result;
    }
    if (spec->kind == SHAPE_SCALED) {
        shape_retain(spec->scaled.shape);
    }
    for (size_t i = 0; spec->kind == SHAPE_COMPOUND && i < spec->compound.part_count; i++) {
        shape_retain(spec->compound.parts[i].shape);
    }
    *built = made;
    return STATUS_OK;
}

void shape_destroy(shape *built) {
    const shape_spec *spec = &built->spec;
    if (spec->kind == SHAPE_SCALED) {
        shape_release(spec->scaled.shape);
    }
    for (size_t i = 0; spec->kind == SHAPE_COMPOUND && i < spec->compound.part_count; i++) {
        shape_release(spec->compound.parts[i].shape);
    }
    free_memory(built);
}

shape_info shape_get_info(const shape *held) {
    shape_info info = {.memory_bytes = budget_bytes_of(held) + budget_bytes_of(held->owned.items),
                       .warnings = {held->warning},
                       .warning_count = held->warning != NULL};
    memcpy(info.bounds_min, dvec3_narrow(bounds_low(&held->box)).raw, sizeof info.bounds_min);
    memcpy(info.bounds_max, dvec3_narrow(bounds_high(&held->box)).raw, sizeof info.bounds_max);
    for (const part *p = held->parts; p < held->parts + held->part_count; p++) {
        info.triangles += p->mesh == NULL ? 0 : p->mesh->triangle_count;
    }
    for (size_t i = 0; i < held->owned.count; i++) {
        info.memory_bytes += budget_bytes_of(held->owned.items[i]);
    }
    info.memory_bytes += held->own_mesh == NULL ? 0 : mesh_bytes(held->own_mesh);
    info.memory_bytes += held->own_curved == NULL ? 0 : curved_bytes(held->own_curved);
    return info;
}

status shape_describe(const shape *held, arena *memory, shape_spec *spec, error *err) {
    *spec = held->spec;
    if (spec->kind == SHAPE_MESH && !mesh_describe(held->own_mesh, memory, &spec->mesh)) {
        return error_no_memory(err, "a copy of the mesh");
    }
    if (spec->kind == SHAPE_HULL) {
        const convex *piece = &held->only_part.piece;
        vec3s *points = ARENA_ARRAY(memory, vec3s, piece->vertex_count);
        if (points == NULL) {
            return error_no_memory(err, "a copy of the hull");
        }
        for (uint32_t i = 0; i < piece->vertex_count; i++) {
            points[i] = dvec3_narrow(piece->vertices[i]);
        }
        spec->hull = (hull_spec){(const float *)points, piece->vertex_count};
    }
    return STATUS_OK;
}
