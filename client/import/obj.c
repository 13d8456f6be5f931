/* Wavefront OBJ. assimp is shown only positions and faces, so material files, texture coordinates
 * and normals can be missing or wrong. */
#include "import/obj.h"

#include <ctype.h>
#include <string.h>

#include "import/scene.h"

typedef struct {
    text in;
    FILE *out;
    arena *memory;
    builder *found;
    long long vertices;
    long long highest_index; /* A face may come before its vertices, so this is checked last. */
    size_t highest_index_line;
    obj_grouping grouping;
    uint32_t material;
    LIST(uint32_t) materials; /* 1 a triangle. */
    bool has_surfaces;
} obj_state;

bool obj_argument(text *in, word *out) {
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

status obj_vertex_index(const text *in, word corner, long long known, long long *index,
                        error *err) {
    const char *slash = memchr(corner.start, '/', (size_t)corner.length);
    const word position = {corner.start, slash ? (int)(slash - corner.start) : corner.length};
    if (!word_integer(position, index) || *index == 0 || *index < -known) {
        return source_invalid(err, "line %zu: '%.*s' names no vertex; they count from 1", in->line,
                              WORD_QUOTE(corner));
    }
    *index += *index < 0 ? known + 1 : 0;
    return STATUS_OK;
}

/* The rest of the line, since exporters write names with spaces in them. */
static word read_name(text *in) {
    word name;
    text_word(in, &name);
    for (word more; text_word(in, &more) && more.start[0] != '#';) {
        name.length = (int)(more.start + more.length - name.start);
    }
    return name;
}

void obj_follow_grouping(obj_grouping *grouping, word keyword, text *in, builder *found) {
    const bool object = word_is(keyword, "o");
    if (!object && !word_is(keyword, "g")) {
        return;
    }
    const word name = grouping->name = read_name(in);
    const bool chosen = builder_chooses(found, name.start, (size_t)name.length);
    grouping->object_chosen = object ? chosen : grouping->object_chosen;
    grouping->group_chosen = chosen;
    /* By the standard, though, each word of a `g` is a group. */
    text words = {name.start, name.start + name.length, 0};
    for (word one; !object && text_word(&words, &one) && one.length < name.length;) {
        grouping->group_chosen |= builder_chooses(found, one.start, (size_t)one.length);
    }
}

static status copy_vertex(obj_state *obj, error *err) {
    fputs("v ", obj->out);
    status result = STATUS_OK;
    for (int axis = 0; axis < 3 && result == STATUS_OK; axis++) {
        word number;
        obj_argument(&obj->in, &number);
        result = text_copy_number(&obj->in, number, obj->out, err);
    }
    fputc('\n', obj->out);
    obj->vertices++;
    return result;
}

static status copy_face(obj_state *obj, error *err) {
    fputc('f', obj->out);
    size_t corners = 0;
    for (word corner; obj_argument(&obj->in, &corner); corners++) {
        long long index = 0;
        if (obj_vertex_index(&obj->in, corner, obj->vertices, &index, err) != STATUS_OK) {
            return err->code;
        }
        if (index > obj->highest_index) {
            obj->highest_index = index;
            obj->highest_index_line = obj->in.line;
        }
        fprintf(obj->out, " %lld", index);
    }
    if (corners < 3) {
        return source_invalid(err, "line %zu: a face has %zu corners, but needs 3 or more",
                              obj->in.line, corners);
    }
    fputc('\n', obj->out);
    if (!LIST_RESERVE_IN(obj->memory, &obj->materials, corners - 2)) {
        return error_no_memory(err, "the faces");
    }
    for (size_t i = 2; i < corners; i++) {
        LIST_PUSH(&obj->materials, obj->material);
    }
    return STATUS_OK;
}

static status copy_statement(obj_state *obj, word keyword, error *err) {
    if (word_is(keyword, "v")) {
        return copy_vertex(obj, err);
    }
    if (word_is(keyword, "f")) {
        return obj_takes(&obj->grouping, obj->found) ? copy_face(obj, err) : STATUS_OK;
    }
    if (word_is(keyword, "usemtl")) {
        const word name = read_name(&obj->in);
        obj->material =
            name.length > 0 ? builder_material(obj->found, name.start, (size_t)name.length) : 0;
    }
    obj_follow_grouping(&obj->grouping, keyword, &obj->in, obj->found);
    obj->has_surfaces |= word_is(keyword, "surf");
    if (keyword.start[0] != '#' && memmem(keyword.start, (size_t)keyword.length, "\xc2\xa0", 2)) {
        return source_invalid(err, "line %zu has a no-break space; use a plain one", obj->in.line);
    }
    const char *last = keyword.start + keyword.length - 1;
    if (keyword.start[0] != '#' && keyword.length > 1 && (*last == 'v' || *last == 'f') &&
        !isprint((unsigned char)last[-1])) {
        return source_invalid(
            err, "line %zu has a stray character, such as a byte order mark, before its '%c'",
            obj->in.line, *last);
    }
    /* Skipping a mangled vertex, such as "v1 2 3", would renumber all that follow it. */
    if ((keyword.start[0] == 'v' || keyword.start[0] == 'f') &&
        !isalpha((unsigned char)keyword.start[1])) {
        return source_invalid(err, "line %zu: '%.*s' needs a space after its first letter",
                              obj->in.line, WORD_QUOTE(keyword));
    }
    return STATUS_OK;
}

static status tidy_obj(const source *file, builder *found, tidy_copy *copy, error *err) {
    obj_state obj = {.out = copy->out, .memory = file->memory, .found = found};
    status result = text_open(file, &obj.in, err);
    for (word keyword; result == STATUS_OK && text_word_on_any_line(&obj.in, &keyword);) {
        result = copy_statement(&obj, keyword, err);
        text_next_line(&obj.in);
    }
    if (result != STATUS_OK) {
        return result;
    }
    if (obj.highest_index > obj.vertices) {
        return source_invalid(err, "line %zu: a face uses vertex %lld, but there are only %lld",
                              obj.highest_index_line, obj.highest_index, obj.vertices);
    }
    if (obj.materials.count == 0 && memchr(file->bytes, 0, file->size) && !text_is_utf16(file)) {
        return source_invalid(err, "the file is not text; save it as UTF-8");
    }
    copy->triangles = obj.materials.count;
    copy->materials = obj.materials.items;
    return obj.has_surfaces ? obj_read_surfaces(file, found, err) : STATUS_OK;
}

status obj_read(const source *file, builder *found, error *err) {
    return scene_read_tidied(file, tidy_obj, "obj", found, err);
}
