#include "cli/shape.h"

#include <string.h>
#include <unistd.h>

#include "base/macros.h"
#include "cli/parse.h"
#include "cli/polynomial.h"

const char shape_help[] =
    "  sphere:RADIUS               capsule:RADIUS,HALF_HEIGHT\n"
    "  box:HALF_X,HALF_Y,HALF_Z    cylinder:RADIUS,HALF_HEIGHT\n"
    "  ellipsoid:RX,RY,RZ          cone:RADIUS,HALF_HEIGHT\n"
    "  torus:MAJOR_RADIUS,MINOR_RADIUS\n"
    "  implicit:HALF_X,HALF_Y,HALF_Z:POLYNOMIAL\n"
    "                              what in that box has, say, x^4+y^4+z^4-1 at most 0\n"
    "  FILE or mesh:FILE           the triangles, curved surfaces or height map of a file\n"
    "  solid:FILE                  a closed surface whose inside counts too\n"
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
    {"torus:", "MAJOR_RADIUS,MINOR_RADIUS", 2, CLD_SHAPE_TORUS},
};

static outcome parse_file(session *run, const char *path, model_use use, cld_shape *out) {
    import_model model;
    TRY(model_read(run, path, use, false, &model));
    *out = model.shape;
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
    } else if (form->kind == CLD_SHAPE_TORUS) {
        out->torus = (cld_torus){(float)v[0], (float)v[1]};
    } else {
        out->round = (cld_round){(float)v[0], (float)v[1]};
    }
    return OUTCOME_OK;
}

static outcome parse_hull(session *run, const char *text, cld_shape *out) {
    const size_t count = parse_list(text, NULL, 0);
    if (count == 0) {
        return parse_file(run, text, MODEL_AS_HULL, out);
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

static outcome parse_implicit(session *run, const char *text, cld_shape *out) {
    double half[3] = {0};
    if (parse_list_until(text, ':', half, 3) != 3 || half[0] <= 0 || half[1] <= 0 || half[2] <= 0) {
        return fail_with(OUTCOME_USAGE,
                         "'implicit:%s' must be implicit:HALF_X,HALF_Y,HALF_Z:POLYNOMIAL, with "
                         "sizes above 0",
                         text);
    }
    *out = cld_shape_implicit(NULL, 0, (cld_vec3){(float)half[0], (float)half[1], (float)half[2]});
    return polynomial_parse(strchr(text, ':') + 1, &run->memory, &out->implicit.terms,
                            &out->implicit.term_count);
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
    if (after(text, "implicit:")) {
        return parse_implicit(run, after(text, "implicit:"), out);
    }
    if (after(text, "mesh:")) {
        return parse_file(run, after(text, "mesh:"), MODEL_AS_MESH, out);
    }
    if (after(text, "solid:")) {
        return parse_file(run, after(text, "solid:"), MODEL_AS_SOLID, out);
    }
    if (after(text, "shape:")) {
        *out = (cld_shape){.kind = CLD_SHAPE_REGISTERED};
        return parse_id("the shape's id", after(text, "shape:"), &out->id);
    }
    const bool like_a_path = strpbrk(text, "./") != NULL && strchr(text, ':') == NULL;
    if (like_a_path || access(text, F_OK) == 0) {
        return parse_file(run, text, MODEL_AS_MESH, out);
    }
    complain("'%s' is neither a shape nor a file. Shapes are:", text);
    fputs(shape_help, stderr);
    return OUTCOME_USAGE;
}
