#include "import/text.h"

#include <float.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool text_is_utf16(const source *file) {
    return file->size >= 2 &&
           (memcmp(file->bytes, "\xff\xfe", 2) == 0 || memcmp(file->bytes, "\xfe\xff", 2) == 0);
}

static status open_utf16(const source *file, text *out, error *err) {
    size_t left = file->size, room = file->size / 2 * 3;
    char *from = (char *)file->bytes, *start = ARENA_ARRAY(file->memory, char, room + 1);
    if (start == NULL) {
        return error_no_memory(err, "the file's text");
    }
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return source_invalid(err, "the file is UTF-16, which this system cannot convert");
    }
    char *to = start;
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    if (left > 0) {
        return source_invalid(err, "the UTF-16 text is broken at byte %zu", file->size - left);
    }
    *to = '\0';
    *out = (text){start, to, 1};
    return STATUS_OK;
}

status text_open(const source *file, text *out, error *err) {
    if (text_is_utf16(file)) {
        return open_utf16(file, out, err);
    }
    const char *start = (const char *)file->bytes;
    *out = (text){start + (strncmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0), start + file->size, 1};
    return STATUS_OK;
}

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static bool is_space(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

bool text_word(text *in, word *out) {
    while (in->at < in->end && is_space(*in->at)) {
        in->at++;
    }
    const char *start = in->at;
    while (in->at < in->end && !is_space(*in->at) && !is_line_end(*in->at)) {
        in->at++;
    }
    *out = (word){start, (int)(in->at - start)};
    return out->length > 0;
}

bool text_word_on_any_line(text *in, word *out) {
    while (!text_word(in, out)) {
        if (in->at == in->end) {
            return false;
        }
        text_next_line(in);
    }
    return true;
}

void text_next_line(text *in) {
    while (in->at < in->end && !is_line_end(*in->at)) {
        in->at++;
    }
    if (in->at < in->end) {
        in->at += in->at[0] == '\r' && in->at[1] == '\n' ? 2 : 1;
        in->line++;
    }
}

bool word_is(word w, const char *expected) {
    return strlen(expected) == (size_t)w.length &&
           strncasecmp(w.start, expected, (size_t)w.length) == 0;
}

bool word_integer(word w, long long *value) {
    char *end = NULL;
    *value = strtoll(w.start, &end, 10);
    return w.length > 0 && end == w.start + w.length;
}

status text_number(const text *in, word w, double *value, error *err) {
    if (w.length == 0) {
        return source_invalid(err, "line %zu: a number is missing", in->line);
    }
    char *end = NULL;
    *value = strtod(w.start, &end);
    if (end != w.start + w.length || strspn(w.start, "0123456789+-.eE") != (size_t)w.length ||
        !(fabs(*value) <= FLT_MAX)) {
        const bool comma = memchr(w.start, ',', (size_t)w.length) != NULL;
        return source_invalid(err, "line %zu: '%.*s' is not a finite number%s", in->line,
                              WORD_QUOTE(w), comma ? " (write 1.5, not 1,5)" : "");
    }
    return STATUS_OK;
}

status text_copy_number(const text *in, word w, FILE *out, error *err) {
    double value = 0;
    if (text_number(in, w, &value, err) != STATUS_OK) {
        return err->code;
    }
    /* assimp misreads ".5", "1.e3" and very long runs of digits. */
    const char *point = memchr(w.start, '.', (size_t)w.length);
    const bool bare_point = point != NULL && (point == w.start || point[1] < '0' || point[1] > '9');
    if (bare_point || w.length > 16) {
        fprintf(out, "%.9g ", value);
    } else {
        fwrite(w.start, 1, (size_t)w.length, out);
        fputc(' ', out);
    }
    return STATUS_OK;
}
