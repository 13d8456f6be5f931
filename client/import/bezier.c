/* The two plain lists of Bézier patches in which the Utah tea set is passed around. Both keep one
 * item to a line, and are held to that, so that a wrong count cannot go unnoticed. */
#include <string.h>

#include "import/readers.h"
#include "import/text.h"

enum { NEWELL_POINTS = 16 };

/* Numbers are parted by spaces or commas, and a comment ends the line. */
static bool next_field(text *in, word *out) {
    while (text_word(in, out) && out->start[0] != '#') {
        const size_t length = strcspn(out->start, ",# \t\f\v\r\n");
        if (length < (size_t)out->length) {
            out->length = (int)length;
            in->at = out->start + length + (out->start[length] == ',');
        }
        if (length > 0) {
            return true;
        }
        in->at += in->at == out->start; /* Past a NUL. */
    }
    return false;
}

/* Moves to the next line that says anything. False at the end of the text. */
static bool find_line(text *in) {
    for (word first; in->at < in->end; text_next_line(in)) {
        text ahead = *in;
        if (next_field(&ahead, &first)) {
            return true;
        }
    }
    return false;
}

/* `what` names the line, which must hold exactly `count` numbers. */
static status read_line(text *in, const char *what, double *numbers, size_t count, error *err) {
    if (!find_line(in)) {
        return source_invalid(err, "the file is cut short: %s is missing", what);
    }
    size_t found = 0;
    for (word field; next_field(in, &field); found++) {
        if (found < count && text_number(in, field, &numbers[found], err) != STATUS_OK) {
            return err->code;
        }
    }
    if (found != count) {
        return source_invalid(err, "line %zu has %zu numbers, but %s needs %zu", in->line, found,
                              what, count);
    }
    text_next_line(in);
    return STATUS_OK;
}

/* Whole numbers from 1 to `most`. */
static status read_counts(text *in, const char *what, double *numbers, size_t count, size_t most,
                          error *err) {
    find_line(in);
    const size_t line = in->line;
    if (read_line(in, what, numbers, count, err) != STATUS_OK) {
        return err->code;
    }
    for (size_t i = 0; i < count; i++) {
        if (!(numbers[i] >= 1 && numbers[i] <= (double)most) ||
            numbers[i] != (double)(size_t)numbers[i]) {
            return source_invalid(err, "line %zu: %s has %g, but needs whole numbers from 1 to %zu",
                                  line, what, numbers[i], most);
        }
    }
    return STATUS_OK;
}

/* Nothing can be counted that the file has no room for, which bounds what is allocated. */
static status read_total(const source *file, text *in, const char *what, size_t *total,
                         error *err) {
    double number = 0;
    const status result = read_counts(in, what, &number, 1, file->size, err);
    *total = result == STATUS_OK ? (size_t)number : 0;
    return result;
}

static status read_points(text *in, double *points, size_t count, error *err) {
    status result = STATUS_OK;
    for (size_t i = 0; i < count && result == STATUS_OK; i++) {
        result = read_line(in, "a point", points + 3 * i, 3, err);
    }
    return result;
}

static status check_end(text *in, error *err) {
    return find_line(in)
               ? source_invalid(err, "line %zu: the file holds more than it counts", in->line)
               : STATUS_OK;
}

status bpt_read(const source *file, builder *found, error *err) {
    text in;
    size_t count = 0;
    if (text_open(file, &in, err) != STATUS_OK ||
        read_total(file, &in, "the count of patches", &count, err) != STATUS_OK) {
        return err->code;
    }
    for (size_t i = 0; i < count; i++) {
        double degrees[2] = {0};
        patch surface;
        if (read_counts(&in, "a pair of degrees", degrees, 2, PATCH_MAX_DEGREE, err) != STATUS_OK ||
            patch_bezier(&surface, (uint32_t)degrees[0], (uint32_t)degrees[1], file->memory, err) !=
                STATUS_OK ||
            read_points(&in, surface.points, patch_point_count(&surface), err) != STATUS_OK ||
            builder_add_patch(found, &surface, err) != STATUS_OK) {
            return err->code;
        }
    }
    return check_end(&in, err);
}

/* Reads the patches' lines again, now that their points are known. */
static status add_newell_patches(text in, size_t count, const double *points, size_t point_count,
                                 arena *memory, builder *found, error *err) {
    for (size_t i = 0; i < count; i++) {
        double indices[NEWELL_POINTS] = {0};
        patch surface;
        if (read_counts(&in, "a patch", indices, NEWELL_POINTS, point_count, err) != STATUS_OK ||
            patch_bezier(&surface, 3, 3, memory, err) != STATUS_OK ||
            builder_add_patch(found, &surface, err) != STATUS_OK) {
            return err->code;
        }
        for (size_t k = 0; k < NEWELL_POINTS; k++) {
            memcpy(surface.points + 3 * k, points + 3 * ((size_t)indices[k] - 1),
                   3 * sizeof(double));
        }
    }
    return STATUS_OK;
}

status newell_read(const source *file, builder *found, error *err) {
    text in;
    size_t count = 0, point_count = 0;
    if (text_open(file, &in, err) != STATUS_OK ||
        read_total(file, &in, "the count of patches", &count, err) != STATUS_OK) {
        return err->code;
    }
    const text patches = in;
    for (size_t i = 0; i < count; i++) {
        double indices[NEWELL_POINTS];
        if (read_line(&in, "a patch", indices, NEWELL_POINTS, err) != STATUS_OK) {
            return err->code;
        }
    }
    if (read_total(file, &in, "the count of points", &point_count, err) != STATUS_OK) {
        return err->code;
    }
    double *points = ARENA_ARRAY(file->memory, double, 3 * point_count);
    if (points == NULL) {
        return error_no_memory(err, "the points");
    }
    if (read_points(&in, points, point_count, err) != STATUS_OK ||
        check_end(&in, err) != STATUS_OK) {
        return err->code;
    }
    return add_newell_patches(patches, count, points, point_count, file->memory, found, err);
}
