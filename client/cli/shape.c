#include "cli/shape.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/macros.h"
#include "cli/parse.h"
#include "import/import.h"

const char shape_help[] =
    "  sphere:RADIUS               capsule:RADIUS,HALF_HEIGHT\n"
    "  box:HALF_X,HALF_Y,HALF_Z    cylinder:RADIUS,HALF_HEIGHT\n"
    "  ellipsoid:RX,RY,RZ          cone:RADIUS,HALF_HEIGHT\n"
    "  FILE or mesh:FILE           the triangles of a mesh file\n"
    "  solid:FILE                  a closed mesh whose inside counts too\n"
    "  hull:FILE or hull:X,Y,Z,... the convex hull of a mesh file, or of points\n"
    "  shape:ID                    a shape that is registered in the world\n"
    "  Sizes are in metres. Primitives are centred, with their axis along Y.\n";

typedef struct {
    const char *name, *sizes;
    size_t size_count;
    cld_shape_kind kind;
} primitive;

static const primitive primitives[] = {
    {"sphere:", "RADIUS", 1, CLD_SHAPE_SPHERE},
    {"box:", "HALF_X,HALF_Y,HALF_Z", 3, CLD_SHAPE_BOX},
    {"capsule:", "RADIUS,HALF_HEIGHT", 2, CLD_SHAPE_CAPSULE},
    {"cylinder:", "RADIUS,HALF_HEIGHT", 2, CLD_SHAPE_CYLINDER},
    {"cone:", "RADIUS,HALF_HEIGHT", 2, CLD_SHAPE_CONE},
    {"ellipsoid:", "RX,RY,RZ", 3, CLD_SHAPE_ELLIPSOID},
};

static void find_bounds(mesh_file *file) {
    cld_vec3 low = file->mesh.vertices[0], high = low;
    for (size_t i = 1; i < file->mesh.vertex_count; i++) {
        const cld_vec3 v = file->mesh.vertices[i];
        low = (cld_vec3){fminf(low.x, v.x), fminf(low.y, v.y), fminf(low.z, v.z)};
        high = (cld_vec3){fmaxf(high.x, v.x), fmaxf(high.y, v.y), fmaxf(high.z, v.z)};
    }
    file->bounds_min = low;
    file->bounds_max = high;
}

/* Surveys and city models often sit at map coordinates, where floats are decimetres apart. */
static void warn_if_coarse(const char *path, cld_vec3 low, cld_vec3 high) {
    const float size = fmaxf(high.x - low.x, fmaxf(high.y - low.y, high.z - low.z));
    const float reach =
        fmaxf(fmaxf(high.x, fmaxf(high.y, high.z)), -fminf(low.x, fminf(low.y, low.z)));
    const float step = reach * FLT_EPSILON;
    if (step > 1e-3f && step > 1e-5f * size) {
        complain("warning: %s lies %.3g from its origin, where vertices are rounded by up to %.2g; "
                 "export it near the origin and place it with a position",
                 path, reach, step / 2);
    }
}

outcome shape_read_file(session *run, const char *path, mesh_file *out) {
    import_mesh read;
    error err;
    if (import_file(path, &read, &err) != STATUS_OK) {
        return fail_with(OUTCOME_BAD_FILE, "cannot read %s: %s", path, err.message);
    }
    cld_vec3 *vertices = ARENA_ARRAY(&run->memory, cld_vec3, read.vertex_count);
    uint32_t *indices = ARENA_ARRAY(&run->memory, uint32_t, 3 * read.triangle_count);
    if (vertices == NULL || indices == NULL) {
        import_mesh_free(&read);
        return fail_with(OUTCOME_BAD_FILE, "not enough memory for %s", path);
    }
    memcpy(vertices, read.vertices, read.vertex_count * sizeof *vertices);
    memcpy(indices, read.indices, 3 * read.triangle_count * sizeof *indices);
    out->mesh = cld_shape_mesh(vertices, read.vertex_count, indices, read.triangle_count).mesh;
    out->format = read.format;
    import_mesh_free(&read);
    find_bounds(out);
    warn_if_coarse(path, out->bounds_min, out->bounds_max);
    return OUTCOME_OK;
}

cld_shape shape_of_mesh(cld_mesh mesh, shape_file_kind kind) {
    mesh.solid = kind == SHAPE_AS_SOLID;
    return kind == SHAPE_AS_HULL ? cld_shape_hull(mesh.vertices, mesh.vertex_count)
                                 : (cld_shape){.kind = CLD_SHAPE_MESH, .mesh = mesh};
}

static outcome parse_file(session *run, const char *path, shape_file_kind kind, cld_shape *out) {
    mesh_file file;
    TRY(shape_read_file(run, path, &file));
    *out = shape_of_mesh(file.mesh, kind);
    return OUTCOME_OK;
}

static outcome parse_primitive(const primitive *form, const char *sizes, cld_shape *out) {
    double v[3] = {0};
    if (parse_list(sizes, v, 3) != form->size_count || v[0] < 0 || v[1] < 0 || v[2] < 0) {
        return fail_with(OUTCOME_USAGE, "'%s%s' must be %s%s, with no size below 0", form->name,
                         sizes, form->name, form->sizes);
    }
    *out = (cld_shape){.kind = form->kind};
    if (form->size_count == 3) {
        out->half_extents = (cld_vec3){(float)v[0], (float)v[1], (float)v[2]};
    } else {
        out->round = (cld_round){(float)v[0], (float)v[1]};
    }
    return OUTCOME_OK;
}

static outcome parse_hull(session *run, const char *text, cld_shape *out) {
    const size_t count = parse_list(text, NULL, 0);
    if (count == 0) {
        return parse_file(run, text, SHAPE_AS_HULL, out);
    }
    if (count % 3 != 0) {
        return fail_with(OUTCOME_USAGE, "a hull needs 3 numbers a point, but has %zu", count);
    }
    double *numbers = ARENA_ARRAY(&run->memory, double, count);
    cld_vec3 *points = ARENA_ARRAY(&run->memory, cld_vec3, count / 3);
    if (numbers == NULL || points == NULL) {
        return fail_with(OUTCOME_REFUSED, "not enough memory for a hull");
    }
    parse_list(text, numbers, count);
    for (size_t i = 0; i < count; i += 3) {
        points[i / 3] = (cld_vec3){(float)numbers[i], (float)numbers[i + 1], (float)numbers[i + 2]};
    }
    *out = cld_shape_hull(points, count / 3);
    return OUTCOME_OK;
}

/* What follows `prefix`, or NULL. */
static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

outcome shape_parse(session *run, const char *text, cld_shape *out) {
    for (size_t i = 0; i < ARRAY_COUNT(primitives); i++) {
        if (after(text, primitives[i].name)) {
            return parse_primitive(&primitives[i], after(text, primitives[i].name), out);
        }
    }
    if (after(text, "hull:")) {
        return parse_hull(run, after(text, "hull:"), out);
    }
    if (after(text, "mesh:")) {
        return parse_file(run, after(text, "mesh:"), SHAPE_AS_MESH, out);
    }
    if (after(text, "solid:")) {
        return parse_file(run, after(text, "solid:"), SHAPE_AS_SOLID, out);
    }
    if (after(text, "shape:")) {
        *out = (cld_shape){.kind = CLD_SHAPE_REGISTERED};
        return parse_id("the shape's id", after(text, "shape:"), &out->id);
    }
    const bool like_a_path = strpbrk(text, "./") != NULL && strchr(text, ':') == NULL;
    if (like_a_path || access(text, F_OK) == 0) {
        return parse_file(run, text, SHAPE_AS_MESH, out);
    }
    complain("'%s' is neither a shape nor a file. Shapes are:", text);
    fputs(shape_help, stderr);
    return OUTCOME_USAGE;
}
