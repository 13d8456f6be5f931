/* Wavefront OBJ. assimp is shown only positions and faces, so materials, texture coordinates and
 * normals can be missing or wrong. */
#include <ctype.h>
#include <string.h>

#include "import/readers.h"
#include "import/scene.h"
#include "import/text.h"

typedef struct {
    text in;
    FILE *out;
    long long vertices;
    long long highest_index; /* A face may come before its vertices, so this is checked last. */
    size_t highest_index_line;
    size_t triangles;
    bool has_surfaces;
} obj_state;

/* The next word of a statement, which ends at a comment and goes on after a backslash. */
static bool next_argument(text *in, word *out) {
    while (text_word(in, out)) {
        const char *comment = memchr(out->start, '#', (size_t)out->length);
        if (comment != NULL) {
            in->at = comment;
            out->length = (int)(comment - out->start);
            break;
        }
        if (out->start[out->length - 1] != '\\') {
            break;
        }
        text_next_line(in);
        if (--out->length > 0) {
            break;
        }
    }
    return out->length > 0;
}

static status copy_vertex(obj_state *obj, error *err) {
    fputs("v ", obj->out);
    status result = STATUS_OK;
    for (int axis = 0; axis < 3 && result == STATUS_OK; axis++) {
        word number;
        next_argument(&obj->in, &number);
        result = text_copy_number(&obj->in, number, obj->out, err);
    }
    fputc('\n', obj->out);
    obj->vertices++;
    return result;
}

static status copy_face(obj_state *obj, error *err) {
    fputc('f', obj->out);
    size_t corners = 0;
    for (word corner; next_argument(&obj->in, &corner); corners++) {
        const char *slash = memchr(corner.start, '/', (size_t)corner.length);
        const word position = {corner.start, slash ? (int)(slash - corner.start) : corner.length};
        long long index = 0;
        if (!word_integer(position, &index) || index == 0 || index < -obj->vertices) {
            return source_invalid(err, "line %zu: '%.*s' names no vertex; they count from 1",
                                  obj->in.line, WORD_QUOTE(corner));
        }
        if (index > obj->highest_index) {
            obj->highest_index = index;
            obj->highest_index_line = obj->in.line;
        }
        fprintf(obj->out, " %lld", index < 0 ? obj->vertices + 1 + index : index);
    }
    if (corners < 3) {
        return source_invalid(err, "line %zu: a face has %zu corners, but needs 3 or more",
                              obj->in.line, corners);
    }
    fputc('\n', obj->out);
    obj->triangles += corners - 2;
    return STATUS_OK;
}

static status copy_statement(obj_state *obj, word keyword, error *err) {
    if (word_is(keyword, "v")) {
        return copy_vertex(obj, err);
    }
    if (word_is(keyword, "f")) {
        return copy_face(obj, err);
    }
    obj->has_surfaces |= word_is(keyword, "surf");
    /* Skipping a mangled vertex, such as "v1 2 3", would renumber all that follow it. */
    if ((keyword.start[0] == 'v' || keyword.start[0] == 'f') &&
        !isalpha((unsigned char)keyword.start[1])) {
        return source_invalid(err, "line %zu: '%.*s' needs a space after its first letter",
                              obj->in.line, WORD_QUOTE(keyword));
    }
    return STATUS_OK;
}

static status tidy_obj(const source *file, FILE *out, size_t *triangles, error *err) {
    obj_state obj = {.out = out};
    status result = text_open(file, &obj.in, err);
    for (word keyword; result == STATUS_OK && text_word_on_any_line(&obj.in, &keyword);) {
        result = copy_statement(&obj, keyword, err);
        text_next_line(&obj.in);
    }
    if (result != STATUS_OK) {
        return result;
    }
    if (obj.has_surfaces) {
        return source_invalid(err, "the file has free-form surfaces; export them as polygons");
    }
    if (obj.highest_index > obj.vertices) {
        return source_invalid(err, "line %zu: a face uses vertex %lld, but there are only %lld",
                              obj.highest_index_line, obj.highest_index, obj.vertices);
    }
    if (obj.triangles == 0 && memchr(file->bytes, 0, file->size) && !text_is_utf16(file)) {
        return source_invalid(err, "the file is not text; save it as UTF-8");
    }
    *triangles = obj.triangles;
    return STATUS_OK;
}

status obj_read(const source *file, builder *mesh, error *err) {
    return scene_read_tidied(file, tidy_obj, "obj", mesh, err);
}
