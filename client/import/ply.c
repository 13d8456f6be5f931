/* Stanford PLY, ASCII and binary. assimp makes up whatever a short file lacks and loses its place
 * in elements that it does not know, so it is shown only positions and faces that were counted. */
#include <string.h>

#include "base/macros.h"
#include "import/readers.h"
#include "import/scene.h"
#include "import/text.h"

enum { PLY_MAX_ELEMENTS = 16, PLY_MAX_PROPERTIES = 128 };

typedef struct {
    const char *name, *alias;
    size_t bytes;
} ply_type;

static const ply_type types[] = {
    {"char", "int8", 1}, {"uchar", "uint8", 1}, {"short", "int16", 2},   {"ushort", "uint16", 2},
    {"int", "int32", 4}, {"uint", "uint32", 4}, {"float", "float32", 4}, {"double", "float64", 8},
};

typedef struct {
    const ply_type *type;
    const ply_type *count_type; /* Of a list, else NULL. */
    const char *kept_as;        /* NULL if it is not geometry. */
} ply_property;

typedef struct {
    word name;
    long long rows;
    ply_property properties[PLY_MAX_PROPERTIES];
    size_t property_count, kept_count;
} ply_element;

typedef struct {
    text in;
    FILE *out;
    bool binary, big_endian;
    ply_element elements[PLY_MAX_ELEMENTS];
    size_t element_count, triangles;
} ply_state;

static const ply_type *find_type(word name) {
    for (size_t i = 0; i < ARRAY_COUNT(types); i++) {
        if (word_is(name, types[i].name) || word_is(name, types[i].alias)) {
            return &types[i];
        }
    }
    return NULL;
}

static const char *geometry_name(word element, word property, bool list) {
    if (word_is(element, "vertex") && !list) {
        static const char *const axes[] = {"x", "y", "z"};
        for (size_t i = 0; i < ARRAY_COUNT(axes); i++) {
            if (word_is(property, axes[i])) {
                return axes[i];
            }
        }
    }
    const bool corners = word_is(property, "vertex_indices") || word_is(property, "vertex_index");
    return word_is(element, "face") && list && corners ? "vertex_indices" : NULL;
}

static bool parse_property(text *in, ply_element *element) {
    ply_property property = {0};
    word next;
    text_word(in, &next);
    const bool list = word_is(next, "list");
    if (list) {
        text_word(in, &next);
        property.count_type = find_type(next);
        text_word(in, &next);
    }
    property.type = find_type(next);
    if (!text_word(in, &next) || property.type == NULL ||
        (list && (property.count_type == NULL || property.count_type->bytes > 4)) ||
        element->property_count == PLY_MAX_PROPERTIES) {
        return false;
    }
    property.kept_as = geometry_name(element->name, next, list);
    element->kept_count += property.kept_as != NULL;
    element->properties[element->property_count++] = property;
    return true;
}

static bool parse_header_line(ply_state *ply, word keyword) {
    word next;
    if (word_is(keyword, "format")) {
        text_word(&ply->in, &next);
        ply->big_endian = word_is(next, "binary_big_endian");
        ply->binary = ply->big_endian || word_is(next, "binary_little_endian");
        return ply->binary || word_is(next, "ascii");
    }
    if (word_is(keyword, "element")) {
        if (ply->element_count == PLY_MAX_ELEMENTS) {
            return false;
        }
        ply_element *element = &ply->elements[ply->element_count++];
        return text_word(&ply->in, &element->name) && text_word(&ply->in, &next) &&
               word_integer(next, &element->rows) && element->rows >= 0;
    }
    if (word_is(keyword, "property")) {
        return ply->element_count > 0 &&
               parse_property(&ply->in, &ply->elements[ply->element_count - 1]);
    }
    return true;
}

static status parse_header(ply_state *ply, error *err) {
    word keyword;
    if (!text_word_on_any_line(&ply->in, &keyword) || !word_is(keyword, "ply")) {
        return source_invalid(err, "the file does not begin with 'ply'");
    }
    while (text_word_on_any_line(&ply->in, &keyword)) {
        if (!parse_header_line(ply, keyword)) {
            return source_invalid(err, "line %zu: this '%.*s' line is not valid PLY", ply->in.line,
                                  WORD_QUOTE(keyword));
        }
        text_next_line(&ply->in);
        if (word_is(keyword, "end_header")) {
            return STATUS_OK;
        }
    }
    return source_invalid(err, "the file is cut short: it has no 'end_header'");
}

static status check_header(const ply_state *ply, error *err) {
    int vertex_elements = 0, face_elements = 0;
    for (size_t i = 0; i < ply->element_count; i++) {
        const ply_element *element = &ply->elements[i];
        if (word_is(element->name, "tristrips") && element->rows > 0) {
            return source_invalid(err, "the file has triangle strips; export it with faces");
        }
        vertex_elements += word_is(element->name, "vertex") && element->kept_count == 3;
        face_elements += word_is(element->name, "face") && element->kept_count == 1;
    }
    if (vertex_elements != 1) {
        return source_invalid(err, "the header needs one 'vertex' element with x, y and z");
    }
    if (face_elements != 1) {
        return source_invalid(err, "the header needs one 'face' element with vertex_indices; a "
                                   "point cloud has no surface");
    }
    return STATUS_OK;
}

static void write_header(const ply_state *ply) {
    const char *order = ply->big_endian ? "binary_big_endian" : "binary_little_endian";
    fprintf(ply->out, "ply\nformat %s 1.0\n", ply->binary ? order : "ascii");
    /* assimp takes a first data byte of 10 for part of the header's line end, so one harmless byte
     * goes before the real ones. */
    fputs(ply->binary ? "element edge 1\nproperty uchar padding\n" : "", ply->out);
    for (size_t i = 0; i < ply->element_count; i++) {
        const ply_element *element = &ply->elements[i];
        if (element->kept_count > 0) {
            fprintf(ply->out, "element %s %lld\n",
                    word_is(element->name, "face") ? "face" : "vertex", element->rows);
        }
        for (size_t k = 0; k < element->property_count; k++) {
            const ply_property *p = &element->properties[k];
            /* In text, assimp reads "1.5" of an integer type as 1 and then loses its place. */
            if (p->kept_as != NULL && p->count_type != NULL) {
                fprintf(ply->out, "property list %s %s %s\n", p->count_type->name,
                        ply->binary ? p->type->name : "uint", p->kept_as);
            } else if (p->kept_as != NULL) {
                fprintf(ply->out, "property %s %s\n", ply->binary ? p->type->name : "float",
                        p->kept_as);
            }
        }
    }
    fputs(ply->binary ? "end_header\n!" : "end_header\n", ply->out);
}

static status copy_binary(ply_state *ply, const ply_property *p, long long *count, error *err) {
    const size_t left = (size_t)(ply->in.end - ply->in.at);
    const size_t count_bytes = p->count_type != NULL ? p->count_type->bytes : 0;
    *count = count_bytes == 0;
    for (size_t i = 0; i < count_bytes && count_bytes <= left; i++) {
        *count = *count << 8 | (uint8_t)ply->in.at[ply->big_endian ? i : count_bytes - 1 - i];
    }
    const uint64_t bytes = count_bytes + (uint64_t)*count * p->type->bytes;
    if (bytes > left) {
        return source_invalid(err, "the file is cut short");
    }
    if (p->kept_as != NULL) {
        fwrite(ply->in.at, 1, (size_t)bytes, ply->out);
    }
    ply->in.at += bytes;
    return STATUS_OK;
}

static status next_value(ply_state *ply, word *value, error *err) {
    if (text_word(&ply->in, value)) {
        return STATUS_OK;
    }
    return ply->in.at == ply->in.end
               ? source_invalid(err, "the file is cut short")
               : source_invalid(err, "line %zu has too few values", ply->in.line);
}

static status copy_integer(ply_state *ply, bool keep, long long *value, error *err) {
    word next;
    if (next_value(ply, &next, err) != STATUS_OK) {
        return err->code;
    }
    if (!word_integer(next, value) || *value < 0 || *value > UINT32_MAX) {
        return source_invalid(err, "line %zu: '%.*s' is not a count or an index", ply->in.line,
                              WORD_QUOTE(next));
    }
    if (keep) {
        fprintf(ply->out, "%lld ", *value);
    }
    return STATUS_OK;
}

static status copy_ascii(ply_state *ply, const ply_property *p, long long *count, error *err) {
    const bool keep = p->kept_as != NULL, list = p->count_type != NULL;
    *count = 1;
    status result = list ? copy_integer(ply, keep, count, err) : STATUS_OK;
    for (long long i = 0, index = 0; i < *count && result == STATUS_OK; i++) {
        word next;
        if (keep && list) {
            result = copy_integer(ply, true, &index, err);
        } else if ((result = next_value(ply, &next, err)) == STATUS_OK && keep) {
            result = text_copy_number(&ply->in, next, ply->out, err);
        }
    }
    return result;
}

static status copy_row(ply_state *ply, const ply_element *element, error *err) {
    word next;
    if (!ply->binary) {
        text_word_on_any_line(&ply->in, &next);
        ply->in.at = next.start;
    }
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_property *p = &element->properties[i];
        long long count = 0;
        if ((ply->binary ? copy_binary : copy_ascii)(ply, p, &count, err) != STATUS_OK) {
            return err->code;
        }
        ply->triangles += p->kept_as != NULL && count >= 3 ? (size_t)count - 2 : 0;
    }
    if (!ply->binary) {
        if (text_word(&ply->in, &next)) {
            return source_invalid(err, "line %zu has too many values", ply->in.line);
        }
        fputs(element->kept_count > 0 ? "\n" : "", ply->out);
    }
    return STATUS_OK;
}

static status copy_body(ply_state *ply, error *err) {
    for (size_t i = 0; i < ply->element_count; i++) {
        const ply_element *element = &ply->elements[i];
        for (long long row = 0; row < element->rows && element->property_count > 0; row++) {
            if (copy_row(ply, element, err) != STATUS_OK) {
                error_prefix(err, "%.*s %lld of %lld: ", WORD_QUOTE(element->name), row + 1,
                             element->rows);
                return err->code;
            }
        }
    }
    word next;
    if (text_word_on_any_line(&ply->in, &next) && *next.start != '\0' && *next.start != '\x1a') {
        return source_invalid(err, "the file holds more data than its header counts");
    }
    return STATUS_OK;
}

static status tidy_ply(const source *file, builder *found, tidy_copy *copy, error *err) {
    (void)found;
    ply_state ply = {.out = copy->out};
    if (text_open(file, &ply.in, err) != STATUS_OK || parse_header(&ply, err) != STATUS_OK ||
        check_header(&ply, err) != STATUS_OK) {
        return err->code;
    }
    write_header(&ply);
    const status result = copy_body(&ply, err);
    copy->triangles = ply.triangles;
    return result;
}

status ply_read(const source *file, builder *found, error *err) {
    return scene_read_tidied(file, tidy_ply, "ply", found, err);
}
