/* OBJ's free-form surfaces, in the Bézier and B-spline bases. */
#include <inttypes.h>

#include "import/obj.h"

typedef struct {
    double x, y, z, weight;
} control_point;

typedef struct {
    text in;
    arena *memory;
    builder *found;
    LIST(control_point) vertices;
    obj_grouping grouping;

    /* These hold until they are set again. */
    word basis;
    bool rational;
    long long degree[2];

    /* Of the surface between `surf` and `end`. */
    size_t line; /* Where it began; 0 outside one. */
    double range[2][2];
    LIST(long long) indices; /* u runs fastest. */
    LIST(double) parameters[2];
    bool trimmed;
} surface_reader;

static status read_number(surface_reader *obj, double *value, error *err) {
    word number;
    obj_argument(&obj->in, &number);
    return text_number(&obj->in, number, value, err);
}

static status read_vertex(surface_reader *obj, error *err) {
    control_point point = {.weight = 1};
    if (read_number(obj, &point.x, err) != STATUS_OK ||
        read_number(obj, &point.y, err) != STATUS_OK ||
        read_number(obj, &point.z, err) != STATUS_OK) {
        return err->code;
    }
    /* Three more numbers are a colour. */
    word fourth, fifth;
    if (obj_argument(&obj->in, &fourth) && !obj_argument(&obj->in, &fifth) &&
        text_number(&obj->in, fourth, &point.weight, err) != STATUS_OK) {
        return err->code;
    }
    if (!LIST_RESERVE_IN(obj->memory, &obj->vertices, 1)) {
        return error_no_memory(err, "the vertices");
    }
    LIST_PUSH(&obj->vertices, point);
    return STATUS_OK;
}

static void read_basis(surface_reader *obj) {
    obj_argument(&obj->in, &obj->basis);
    obj->rational = word_is(obj->basis, "rat");
    if (obj->rational) {
        obj_argument(&obj->in, &obj->basis);
    }
}

/* A curve has only one, and what is missing or no number fails when a surface needs it. */
static void read_degrees(surface_reader *obj) {
    for (int way = 0; way < 2; way++) {
        word degree;
        if (!obj_argument(&obj->in, &degree) || !word_integer(degree, &obj->degree[way])) {
            obj->degree[way] = 0;
        }
    }
}

static status begin_surface(surface_reader *obj, error *err) {
    if (obj->line != 0) {
        return source_invalid(err, "line %zu: the free-form surface has no 'end'", obj->line);
    }
    obj->line = obj->in.line;
    obj->indices.count = obj->parameters[0].count = obj->parameters[1].count = 0;
    obj->trimmed = false;
    for (int i = 0; i < 4; i++) {
        if (read_number(obj, &obj->range[i / 2][i % 2], err) != STATUS_OK) {
            return err->code;
        }
    }
    for (word corner; obj_argument(&obj->in, &corner);) {
        long long index = 0;
        if (obj_vertex_index(&obj->in, corner, (long long)obj->vertices.count, &index, err) !=
            STATUS_OK) {
            return err->code;
        }
        if (!LIST_RESERVE_IN(obj->memory, &obj->indices, 1)) {
            return error_no_memory(err, "a surface");
        }
        LIST_PUSH(&obj->indices, index);
    }
    return STATUS_OK;
}

static status read_parameters(surface_reader *obj, error *err) {
    word next;
    obj_argument(&obj->in, &next);
    const int way = word_is(next, "v");
    if (way == 0 && !word_is(next, "u")) {
        return source_invalid(err, "line %zu: 'parm' must be followed by u or v", obj->in.line);
    }
    while (obj_argument(&obj->in, &next)) {
        double value = 0;
        if (text_number(&obj->in, next, &value, err) != STATUS_OK) {
            return err->code;
        }
        if (!LIST_RESERVE_IN(obj->memory, &obj->parameters[way], 1)) {
            return error_no_memory(err, "a surface");
        }
        LIST_PUSH(&obj->parameters[way], value);
    }
    return STATUS_OK;
}

/* A B-spline's parameters are its knots. A Bézier surface's are the ends of its patches. */
static status size_surface(const surface_reader *obj, bool bezier, patch *out, error *err) {
    for (int way = 0; way < 2; way++) {
        if (patch_check_degree(obj->degree[way], err) != STATUS_OK) {
            return err->code;
        }
        const size_t degree = (size_t)obj->degree[way], given = obj->parameters[way].count;
        const size_t least = bezier ? 2 : 2 * degree + 2;
        if (given < least) {
            return source_invalid(err, "'parm %c' has %zu values, but needs %zu or more", "uv"[way],
                                  given, least);
        }
        const size_t count = bezier ? (given - 1) * degree + 1 : given - degree - 1;
        out->degree[way] = (uint32_t)degree;
        out->count[way] = count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
    }
    return patch_point_count(out) == obj->indices.count
               ? STATUS_OK
               : source_invalid(err,
                                "it has %zu control points, but 'deg' and 'parm' call for %" PRIu32
                                " by %" PRIu32,
                                obj->indices.count, out->count[0], out->count[1]);
}

static status fill_surface(const surface_reader *obj, bool bezier, patch *out, error *err) {
    for (int way = 0; way < 2; way++) {
        const size_t last = obj->parameters[way].count - 1;
        for (size_t i = 0; i < patch_knot_count(out, way); i++) {
            const size_t end = i == 0 ? 0 : (i - 1) / out->degree[way];
            out->knots[way][i] = obj->parameters[way].items[!bezier ? i : end < last ? end : last];
        }
    }
    for (size_t i = 0; i < obj->indices.count; i++) {
        const long long index = obj->indices.items[i];
        if ((size_t)index > obj->vertices.count) {
            return source_invalid(err, "it uses vertex %lld, but only %zu come before it", index,
                                  obj->vertices.count);
        }
        const control_point point = obj->vertices.items[index - 1];
        const size_t row = i % out->count[0] * out->count[1] + i / out->count[0];
        out->points[3 * row] = point.x;
        out->points[3 * row + 1] = point.y;
        out->points[3 * row + 2] = point.z;
        if (out->weights != NULL) {
            out->weights[row] = point.weight;
        }
    }
    return STATUS_OK;
}

static status add_surface(surface_reader *obj, error *err) {
    const bool bezier = word_is(obj->basis, "bezier");
    if (obj->trimmed) {
        return source_invalid(err, TRIMMED_MESSAGE);
    }
    if (!bezier && !word_is(obj->basis, "bspline")) {
        return source_invalid(err, "its 'cstype' is '%.*s', but must be bezier or bspline",
                              WORD_QUOTE(obj->basis));
    }
    patch surface = {0};
    if (size_surface(obj, bezier, &surface, err) != STATUS_OK ||
        patch_allocate(&surface, obj->rational, obj->memory, err) != STATUS_OK ||
        fill_surface(obj, bezier, &surface, err) != STATUS_OK ||
        patch_check(&surface, err) != STATUS_OK) {
        return err->code;
    }
    for (int way = 0; way < 2; way++) {
        const double *range = obj->range[way];
        if (patch_cut(&surface, way, range[0], range[1], obj->memory, err) != STATUS_OK) {
            return err->code;
        }
    }
    return builder_add_patch(obj->found, &surface, err);
}

static status end_surface(surface_reader *obj, error *err) {
    if (obj_takes(&obj->grouping, obj->found) && add_surface(obj, err) != STATUS_OK) {
        if (obj->grouping.name.length > 0) {
            error_prefix(err, "line %zu: surface '%.*s': ", obj->line,
                         WORD_QUOTE(obj->grouping.name));
        } else {
            error_prefix(err, "line %zu: free-form surface: ", obj->line);
        }
        return err->code;
    }
    obj->line = 0;
    return STATUS_OK;
}

/* Curves have bodies too, which are passed over. */
static status read_body_statement(surface_reader *obj, word keyword, error *err) {
    obj->trimmed |= word_is(keyword, "trim") || word_is(keyword, "hole");
    if (word_is(keyword, "parm")) {
        return read_parameters(obj, err);
    }
    return word_is(keyword, "end") ? end_surface(obj, err) : STATUS_OK;
}

static status read_statement(surface_reader *obj, word keyword, error *err) {
    if (word_is(keyword, "v")) {
        return read_vertex(obj, err);
    }
    if (word_is(keyword, "surf")) {
        return begin_surface(obj, err);
    }
    if (word_is(keyword, "cstype")) {
        read_basis(obj);
    } else if (word_is(keyword, "deg")) {
        read_degrees(obj);
    } else if (obj->line == 0 && (word_is(keyword, "trim") || word_is(keyword, "hole"))) {
        return source_invalid(err, "line %zu: a trim curve stands outside any surface",
                              obj->in.line);
    } else {
        obj_follow_grouping(&obj->grouping, keyword, &obj->in, obj->found);
    }
    return obj->line != 0 ? read_body_statement(obj, keyword, err) : STATUS_OK;
}

status obj_read_surfaces(const source *file, builder *found, error *err) {
    surface_reader obj = {.memory = file->memory, .found = found, .basis = {"", 0}};
    status result = text_open(file, &obj.in, err);
    for (word keyword; result == STATUS_OK && text_word_on_any_line(&obj.in, &keyword);) {
        result = read_statement(&obj, keyword, err);
        text_next_line(&obj.in);
    }
    return result == STATUS_OK && obj.line != 0
               ? source_invalid(err, "line %zu: the free-form surface has no 'end'", obj.line)
               : result;
}
