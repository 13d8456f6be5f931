/* The part of the API that needs no client: shapes, rows and names. */
#include <collide/collide.h>

_Static_assert(sizeof(cld_vec3) == 3 * sizeof(float) && sizeof(cld_quat) == 4 * sizeof(float) &&
                   sizeof(cld_dvec3) == 3 * sizeof(double),
               "columns of these are passed to and from the wire without a copy");

cld_shape cld_shape_sphere(float radius) {
    return (cld_shape){.kind = CLD_SHAPE_SPHERE, .round = {radius, 0}};
}

cld_shape cld_shape_box(float half_x, float half_y, float half_z) {
    return (cld_shape){.kind = CLD_SHAPE_BOX, .half_extents = {half_x, half_y, half_z}};
}

cld_shape cld_shape_capsule(float radius, float half_height) {
    return (cld_shape){.kind = CLD_SHAPE_CAPSULE, .round = {radius, half_height}};
}

cld_shape cld_shape_cylinder(float radius, float half_height) {
    return (cld_shape){.kind = CLD_SHAPE_CYLINDER, .round = {radius, half_height}};
}

cld_shape cld_shape_cone(float radius, float half_height) {
    return (cld_shape){.kind = CLD_SHAPE_CONE, .round = {radius, half_height}};
}

cld_shape cld_shape_ellipsoid(float radius_x, float radius_y, float radius_z) {
    return (cld_shape){.kind = CLD_SHAPE_ELLIPSOID, .radii = {radius_x, radius_y, radius_z}};
}

cld_shape cld_shape_hull(const cld_vec3 *points, size_t point_count) {
    return (cld_shape){.kind = CLD_SHAPE_HULL, .hull = {points, point_count}};
}

cld_shape cld_shape_mesh(const cld_vec3 *vertices, size_t vertex_count, const uint32_t *indices,
                         size_t triangle_count) {
    return (cld_shape){.kind = CLD_SHAPE_MESH,
                       .mesh = {.vertices = vertices,
                                .vertex_count = vertex_count,
                                .indices = indices,
                                .triangle_count = triangle_count}};
}

cld_shape cld_shape_torus(float major_radius, float minor_radius) {
    return (cld_shape){.kind = CLD_SHAPE_TORUS, .torus = {major_radius, minor_radius}};
}

cld_shape cld_shape_nurbs(const cld_nurbs_patch *patches, size_t patch_count) {
    return (cld_shape){.kind = CLD_SHAPE_NURBS,
                       .nurbs = {.patches = patches, .patch_count = patch_count}};
}

cld_shape cld_shape_implicit(const cld_term *terms, size_t term_count, cld_vec3 half_extents) {
    return (cld_shape){.kind = CLD_SHAPE_IMPLICIT, .implicit = {terms, term_count, half_extents}};
}

static cld_site site_at(const cld_sites *sites, size_t index) {
    if (sites->features == NULL) {
        return (cld_site){0};
    }
    return (cld_site){.feature = sites->features[index],
                      .part = sites->parts[index],
                      .element = sites->elements[index],
                      .material = sites->materials[index],
                      .u = sites->uv[2 * index],
                      .v = sites->uv[2 * index + 1]};
}

cld_contact cld_contact_at(const cld_contacts *contacts, size_t index) {
    if (index >= contacts->count) {
        return (cld_contact){0};
    }
    return (cld_contact){.a = contacts->a[index],
                         .b = contacts->b[index],
                         .event = contacts->events[index],
                         .time = contacts->times[index],
                         .distance = contacts->distances[index],
                         .normal = contacts->normals[index],
                         .point = contacts->points[index],
                         .on_a = site_at(&contacts->on_a, index),
                         .on_b = site_at(&contacts->on_b, index)};
}

cld_hit cld_hit_at(const cld_hits *hits, size_t index) {
    if (index >= hits->count) {
        return (cld_hit){0};
    }
    cld_hit hit = {.row = hits->rows[index],
                   .body = hits->bodies[index],
                   .site = site_at(&hits->sites, index)};
    if (hits->distances != NULL) {
        hit.distance = hits->distances[index];
        hit.point = hits->points[index];
        hit.normal = hits->normals[index];
    }
    return hit;
}

const char *cld_code_name(cld_code code) {
    switch (code) {
    case CLD_OK:
        return "ok";
    case CLD_INVALID_ARGUMENT:
        return "invalid_argument";
    case CLD_NOT_FOUND:
        return "not_found";
    case CLD_ALREADY_EXISTS:
        return "already_exists";
    case CLD_FAILED_PRECONDITION:
        return "failed_precondition";
    case CLD_OUT_OF_RANGE:
        return "out_of_range";
    case CLD_LIMIT_EXCEEDED:
        return "limit_exceeded";
    case CLD_UNAUTHENTICATED:
        return "unauthenticated";
    case CLD_PERMISSION_DENIED:
        return "permission_denied";
    case CLD_UNIMPLEMENTED:
        return "unimplemented";
    case CLD_DRAINING:
        return "draining";
    case CLD_SUPERSEDED:
        return "superseded";
    case CLD_LAGGING:
        return "lagging";
    case CLD_INTERNAL:
        return "internal";
    case CLD_TIMEOUT:
        return "timeout";
    case CLD_UNREACHABLE:
        return "unreachable";
    case CLD_DISCONNECTED:
        return "disconnected";
    case CLD_BAD_RESPONSE:
        return "bad_response";
    case CLD_NO_MEMORY:
        return "no_memory";
    case CLD_UNTRUSTED:
        return "untrusted";
    }
    return "unknown";
}

const char *cld_event_name(cld_event event) {
    static const char *const names[] = {"unknown", "begin", "impact", "penetrate",
                                        "emerge",  "stay",  "end",    "lost"};
    return names[event >= CLD_EVENT_BEGIN && event <= CLD_EVENT_LOST ? event : 0];
}

const char *cld_version(void) {
    return COLLIDE_VERSION;
}
