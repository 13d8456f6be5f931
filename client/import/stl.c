/* STL, binary and ASCII. */
#include <string.h>

#include "import/readers.h"
#include "import/scene.h"
#include "import/text.h"

enum { STL_TITLE_BYTES = 80, STL_HEADER_BYTES = 84, STL_TRIANGLE_BYTES = 50 };

static size_t binary_count(const source *file) {
    return source_little_endian(file->bytes + STL_TITLE_BYTES, 4);
}

static uint64_t binary_size(const source *file) {
    return STL_HEADER_BYTES + (uint64_t)STL_TRIANGLE_BYTES * binary_count(file);
}

/* Binary files often begin with "solid" too, but text has no NUL. */
static bool is_binary(const source *file) {
    return file->size >= STL_HEADER_BYTES &&
           (binary_size(file) == file->size ||
            (memchr(file->bytes, 0, file->size) != NULL && !text_is_utf16(file)));
}

static status tidy_binary(const source *file, FILE *out, size_t *triangles, error *err) {
    *triangles = binary_count(file);
    /* A few bytes of padding are common. Room for more triangles means that the count is wrong. */
    if (file->size < binary_size(file) || file->size >= binary_size(file) + STL_TRIANGLE_BYTES) {
        return source_invalid(err, "the header counts %zu triangles, but the file holds %zu%s",
                              *triangles, (file->size - STL_HEADER_BYTES) / STL_TRIANGLE_BYTES,
                              file->size < binary_size(file) ? ": it is cut short" : "");
    }
    fprintf(out, "%*s", STL_TITLE_BYTES, "");
    fwrite(file->bytes + STL_TITLE_BYTES, 1, (size_t)binary_size(file) - STL_TITLE_BYTES, out);
    return STATUS_OK;
}

static status copy_facet(text *in, FILE *out, error *err) {
    fputs("facet normal 0 0 1\nouter loop\n", out);
    int corners = 0;
    word next;
    while (text_word_on_any_line(in, &next) && !word_is(next, "endfacet")) {
        if (!word_is(next, "vertex")) {
            continue;
        }
        corners++;
        fputs("vertex ", out);
        for (int axis = 0; axis < 3; axis++) {
            text_word_on_any_line(in, &next);
            if (text_copy_number(in, next, out, err) != STATUS_OK) {
                return err->code;
            }
        }
        fputc('\n', out);
    }
    if (next.length == 0) {
        return source_invalid(err, "the file is cut short: it ends within a facet");
    }
    if (corners != 3) {
        return source_invalid(err, "line %zu: a facet has %d vertices, not 3", in->line, corners);
    }
    fputs("endloop\nendfacet\n", out);
    return STATUS_OK;
}

static status tidy_ascii(const source *file, FILE *out, size_t *triangles, error *err) {
    text in;
    status result = text_open(file, &in, err);
    bool within_solid = false;
    fputs("solid mesh\n", out);
    for (word next; result == STATUS_OK && text_word_on_any_line(&in, &next);) {
        if (within_solid && word_is(next, "facet")) {
            result = copy_facet(&in, out, err);
            ++*triangles;
        } else if (word_is(next, "solid") || word_is(next, "endsolid")) {
            within_solid = word_is(next, "solid");
            text_next_line(&in);
        } else if (word_is(next, "color")) {
            text_next_line(&in);
        } else if (!word_is(next, "\x1a")) { /* The end-of-file mark of DOS. */
            result = source_invalid(err, "line %zu: expected '%s', not '%.*s'", in.line,
                                    within_solid ? "facet" : "solid", WORD_QUOTE(next));
        }
    }
    if (result == STATUS_OK && within_solid) {
        return source_invalid(err, "the file is cut short: it has no 'endsolid'");
    }
    fputs("endsolid mesh\n", out);
    return result;
}

static status tidy_stl(const source *file, builder *found, tidy_copy *copy, error *err) {
    (void)found;
    return (is_binary(file) ? tidy_binary : tidy_ascii)(file, copy->out, &copy->triangles, err);
}

status stl_read(const source *file, builder *found, error *err) {
    return scene_read_tidied(file, tidy_stl, "stl", found, err);
}
