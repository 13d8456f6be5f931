/* The JSON in which geomdl (NURBS-Python) saves surfaces. */
#include <float.h>
#include <math.h>
#include <string.h>

#include <jansson.h>

#include "import/readers.h"
#include "import/text.h"

static status read_count(const json_t *surface, const char *key, uint32_t *out, error *err) {
    const double number = json_number_value(json_object_get(surface, key));
    if (!(number >= 1 && number <= INT32_MAX) || number != floor(number)) {
        return source_invalid(err, "'%s' must be a whole number above 0", key);
    }
    *out = (uint32_t)number;
    return STATUS_OK;
}

static status check_length(const json_t *list, const char *what, size_t count, error *err) {
    return json_array_size(list) == count ? STATUS_OK
                                          : source_invalid(err, "'%s' has %zu items, but needs %zu",
                                                           what, json_array_size(list), count);
}

static status read_numbers(const json_t *list, const char *what, double *out, size_t count,
                           error *err) {
    if (check_length(list, what, count, err) != STATUS_OK) {
        return err->code;
    }
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        out[i] = json_number_value(item);
        if (!json_is_number(item) || fabs(out[i]) > FLT_MAX) {
            return source_invalid(err, "item %zu of '%s' is not a finite number", i, what);
        }
    }
    return STATUS_OK;
}

static bool is_trimmed(const json_t *surface) {
    const json_t *trims = json_object_get(surface, "trims");
    return json_array_size(trims) > 0 || json_array_size(json_object_get(trims, "data")) > 0 ||
           json_number_value(json_object_get(trims, "count")) > 0;
}

static status read_surface(const json_t *surface, arena *memory, builder *found, error *err) {
    static const char *const keys[2][3] = {{"degree_u", "size_u", "knotvector_u"},
                                           {"degree_v", "size_v", "knotvector_v"}};
    if (is_trimmed(surface)) {
        return source_invalid(err, TRIMMED_MESSAGE);
    }
    const json_t *control = json_object_get(surface, "control_points");
    const json_t *points = json_object_get(control, "points");
    const json_t *weights = json_object_get(control, "weights");
    patch out = {0};
    for (int way = 0; way < 2; way++) {
        if (read_count(surface, keys[way][0], &out.degree[way], err) != STATUS_OK ||
            patch_check_degree(out.degree[way], err) != STATUS_OK ||
            read_count(surface, keys[way][1], &out.count[way], err) != STATUS_OK) {
            return err->code;
        }
    }
    const size_t count = patch_point_count(&out);
    status result = check_length(points, "points", count, err);
    if (result == STATUS_OK) {
        result = patch_allocate(&out, weights != NULL && !json_is_null(weights), memory, err);
    }
    for (int way = 0; way < 2 && result == STATUS_OK; way++) {
        result = read_numbers(json_object_get(surface, keys[way][2]), keys[way][2], out.knots[way],
                              patch_knot_count(&out, way), err);
    }
    for (size_t i = 0; i < count && result == STATUS_OK; i++) {
        result = read_numbers(json_array_get(points, i), "points[]", out.points + 3 * i, 3, err);
    }
    if (result != STATUS_OK ||
        (out.weights != NULL &&
         read_numbers(weights, "weights", out.weights, count, err) != STATUS_OK) ||
        patch_check(&out, err) != STATUS_OK) {
        return err->code;
    }
    return builder_add_patch(found, &out, err);
}

static status read_shape(const json_t *shape, arena *memory, builder *found, error *err) {
    const char *type = json_string_value(json_object_get(shape, "type"));
    const json_t *surfaces = json_object_get(shape, "data");
    const json_t *count = json_object_get(shape, "count");
    if (type == NULL || !json_is_array(surfaces)) {
        return source_invalid(err,
                              "this JSON is not geomdl's, which has shape.type and shape.data");
    }
    if (strcmp(type, "surface") != 0) {
        return source_invalid(err, "shape.type is '%.40s', but only a surface can be read", type);
    }
    if (json_is_number(count) && json_number_value(count) != (double)json_array_size(surfaces)) {
        return source_invalid(err, "shape.count is %g, but shape.data has %zu surfaces",
                              json_number_value(count), json_array_size(surfaces));
    }
    for (size_t i = 0; i < json_array_size(surfaces); i++) {
        const json_t *surface = json_array_get(surfaces, i);
        const char *name = json_string_value(json_object_get(surface, "name"));
        const bool chosen = name != NULL && builder_chooses(found, name, strlen(name));
        if ((chosen || builder_takes_all(found)) &&
            read_surface(surface, memory, found, err) != STATUS_OK) {
            if (name != NULL) {
                error_prefix(err, "surface %zu, '%.40s': ", i, name);
            } else {
                error_prefix(err, "surface %zu: ", i);
            }
            return err->code;
        }
    }
    return STATUS_OK;
}

status geomdl_read(const source *file, builder *found, error *err) {
    text in;
    if (text_open(file, &in, err) != STATUS_OK) {
        return err->code;
    }
    json_error_t why;
    json_t *root = json_loadb(in.at, (size_t)(in.end - in.at),
                              JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &why);
    if (root == NULL) {
        return source_invalid(err, "line %d: not valid JSON: %s", why.line, why.text);
    }
    const status result = read_shape(json_object_get(root, "shape"), file->memory, found, err);
    json_decref(root);
    return result;
}
