#include <math.h>
#include <string.h>

#include "base/macros.h"
#include "import/gltf.h"

enum { GLTF_FLOAT = 5126 };

typedef struct {
    size_t code, bytes;
    double highest; /* What a normalised 1 is stored as. */
    bool is_signed;
} component_type;

typedef struct {
    const component_type *type;
    size_t width;
    bool normalized;
} row_layout;

static status read_type(const json_t *object, row_layout *layout, error *err) {
    static const component_type types[] = {
        {5120, 1, INT8_MAX, true},    {5121, 1, UINT8_MAX, false},  {5122, 2, INT16_MAX, true},
        {5123, 2, UINT16_MAX, false}, {5125, 4, UINT32_MAX, false}, {GLTF_FLOAT, 4, 1, true},
    };
    const double code = json_number_value(json_object_get(object, "componentType"));
    for (size_t i = 0; i < ARRAY_COUNT(types); i++) {
        if ((double)types[i].code == code) {
            layout->type = &types[i];
            return STATUS_OK;
        }
    }
    return source_invalid(err, "componentType %g is not one of glTF's", code);
}

static double read_component(const uint8_t *bytes, const row_layout *layout) {
    const component_type *type = layout->type;
    const uint32_t bits = source_little_endian(bytes, type->bytes);
    if (type->code == GLTF_FLOAT) {
        float value = 0;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    const bool negative = type->is_signed && bits > type->highest;
    const double value = negative ? bits - 2 * (type->highest + 1) : bits;
    return layout->normalized ? fmax(value / type->highest, -1) : value;
}

/* `object` has a bufferView and a byteOffset: an accessor, or a part of a sparse one. */
static status read_rows(gltf *doc, const json_t *object, const row_layout *layout, gltf_array *out,
                        error *err) {
    const size_t row_bytes = layout->width * layout->type->bytes;
    gltf_bytes view = {0};
    size_t offset = 0, stride = 0;
    if (gltf_view(doc, json_object_get(object, "bufferView"), &view, &stride, err) != STATUS_OK ||
        gltf_size(object, "byteOffset", &offset, err) != STATUS_OK) {
        return err->code;
    }
    stride = stride == 0 ? row_bytes : stride;
    if (stride < row_bytes ||
        (out->rows > 0 && offset + (uint64_t)stride * (out->rows - 1) + row_bytes > view.size)) {
        return source_invalid(err, "%zu rows of %zu bytes do not fit a buffer view of %zu",
                              out->rows, row_bytes, view.size);
    }
    out->values = ARENA_ARRAY(doc->file->memory, double, out->rows * layout->width);
    if (out->values == NULL) {
        return error_no_memory(err, "its rows");
    }
    for (size_t row = 0; row < out->rows; row++) {
        for (size_t i = 0; i < layout->width; i++) {
            out->values[row * layout->width + i] = read_component(
                view.bytes + offset + row * stride + i * layout->type->bytes, layout);
        }
    }
    return STATUS_OK;
}

static status apply_sparse(gltf *doc, const json_t *sparse, const row_layout *layout,
                           gltf_array *out, error *err) {
    const json_t *where = json_object_get(sparse, "indices");
    row_layout index_layout = {.width = 1};
    gltf_array indices = {0}, values = {0};
    if (gltf_size(sparse, "count", &indices.rows, err) != STATUS_OK ||
        read_type(where, &index_layout, err) != STATUS_OK ||
        read_rows(doc, where, &index_layout, &indices, err) != STATUS_OK) {
        return err->code;
    }
    values.rows = indices.rows;
    if (read_rows(doc, json_object_get(sparse, "values"), layout, &values, err) != STATUS_OK) {
        return err->code;
    }
    for (size_t i = 0; i < indices.rows; i++) {
        if (!(indices.values[i] >= 0 && indices.values[i] < (double)out->rows)) {
            return source_invalid(err, "sparse index %g is not below its count of %zu",
                                  indices.values[i], out->rows);
        }
        memcpy(out->values + (size_t)indices.values[i] * layout->width,
               values.values + i * layout->width, layout->width * sizeof(double));
    }
    return STATUS_OK;
}

static status read_accessor(gltf *doc, const json_t *accessor, size_t width, gltf_array *out,
                            error *err) {
    const char *wanted = width == 1 ? "SCALAR" : width == 3 ? "VEC3" : width == 4 ? "VEC4" : "MAT4";
    const char *type = json_string_value(json_object_get(accessor, "type"));
    if (type == NULL || strcmp(type, wanted) != 0 || json_object_get(accessor, "count") == NULL) {
        return source_invalid(err, "it needs a count and the type %s", wanted);
    }
    row_layout layout = {NULL, width, json_is_true(json_object_get(accessor, "normalized"))};
    if (read_type(accessor, &layout, err) != STATUS_OK ||
        gltf_size(accessor, "count", &out->rows, err) != STATUS_OK) {
        return err->code;
    }
    const json_t *sparse = json_object_get(accessor, "sparse");
    status result = STATUS_OK;
    if (json_object_get(accessor, "bufferView") != NULL) {
        result = read_rows(doc, accessor, &layout, out, err);
    } else {
        out->values = ARENA_ZEROED(doc->file->memory, double, out->rows *width);
        result = out->values != NULL ? STATUS_OK : error_no_memory(err, "its rows");
    }
    return result == STATUS_OK && sparse != NULL ? apply_sparse(doc, sparse, &layout, out, err)
                                                 : result;
}

status gltf_accessor(gltf *doc, const json_t *index, size_t width, gltf_array *out, error *err) {
    json_t *accessor = NULL;
    if (gltf_item(doc, "accessors", index, &accessor, err) != STATUS_OK) {
        return err->code;
    }
    const status result = read_accessor(doc, accessor, width, out, err);
    if (result != STATUS_OK) {
        error_prefix(err, "accessors[%g]: ", json_number_value(index));
    }
    return result;
}
