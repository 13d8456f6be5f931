#include "cli/output.h"

#include <assert.h>
#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/macros.h"
#include "cli/escape.h"

enum { MAX_COLUMNS = 16, COLUMN_GAP = 2, NUMBER_BYTES = 32 };

/* json_object_foreach, for objects that we only read. */
#define EACH_MEMBER(object, key, member) json_object_foreach((json_t *)(object), key, member)

/* jansson's own writer gives every real 17 digits, so that 0.1 is 0.10000000000000001. */
static void write_json(const json_t *value) {
    const char *key = NULL, *separator = "";
    const json_t *member = NULL;
    char text[NUMBER_BYTES];
    if (json_is_object(value)) {
        putchar('{');
        EACH_MEMBER(value, key, member) {
            fputs(separator, stdout);
            escape_for_json(stdout, key);
            putchar(':');
            write_json(member);
            separator = ",";
        }
        putchar('}');
    } else if (json_is_array(value)) {
        putchar('[');
        for (size_t i = 0; i < json_array_size(value); i++) {
            fputs(i > 0 ? "," : "", stdout);
            write_json(json_array_get(value, i));
        }
        putchar(']');
    } else if (json_is_string(value)) {
        escape_for_json(stdout, json_string_value(value));
    } else if (json_is_real(value)) {
        int digits = DBL_DIG;
        do {
            snprintf(text, sizeof text, "%.*g", digits++, json_real_value(value));
        } while (strtod(text, NULL) != json_real_value(value));
        fputs(text, stdout);
    } else {
        json_dumpf(value, stdout, JSON_ENCODE_ANY);
    }
}

void output_json(const json_t *value) {
    write_json(value);
    putchar('\n');
}

/* To the micrometre, so that rounding noise in a normal reads as 0. */
static void format_coordinate(double number, char text[NUMBER_BYTES]) {
    const double rounded = fabs(number) < 1e9 ? round(number * 1e6) / 1e6 : number;
    snprintf(text, NUMBER_BYTES, "%.15g", rounded + 0.0);
}

static size_t write_cell(FILE *out, const json_t *value);

/* Vectors look as they are typed. */
static size_t write_list(FILE *out, const json_t *list) {
    size_t width = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        char text[NUMBER_BYTES];
        format_coordinate(json_number_value(item), text);
        width += escape_for_terminal(out, i == 0 ? "" : json_is_string(item) ? ", " : ",");
        width += escape_for_terminal(out, json_is_string(item) ? json_string_value(item) : text);
    }
    const char *key = NULL;
    const json_t *member = NULL;
    EACH_MEMBER(list, key, member) {
        width += escape_for_terminal(out, width > 0 ? ", " : "");
        width += escape_for_terminal(out, key);
        width += escape_for_terminal(out, "=");
        width += write_cell(out, member);
    }
    return width;
}

/* Returns its width, and with a NULL `out` only measures. */
static size_t write_cell(FILE *out, const json_t *value) {
    char text[NUMBER_BYTES];
    if (json_is_array(value) || json_is_object(value)) {
        return write_list(out, value);
    }
    if (json_is_integer(value)) {
        snprintf(text, sizeof text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        snprintf(text, sizeof text, "%.7g", json_real_value(value));
    } else {
        snprintf(text, sizeof text, "%s",
                 json_is_true(value)    ? "yes"
                 : json_is_false(value) ? "no"
                                        : "-");
    }
    return escape_for_terminal(out, json_is_string(value) ? json_string_value(value) : text);
}

static void pad(size_t used, size_t width) {
    printf("%*s", (int)(size_max(used, width) - used + COLUMN_GAP), "");
}

void output_record(const json_t *record) {
    const char *key = NULL;
    const json_t *member = NULL;
    size_t width = 0;
    EACH_MEMBER(record, key, member) {
        width = size_max(width, strlen(key));
    }
    EACH_MEMBER(record, key, member) {
        for (const char *c = key; *c != '\0'; c++) {
            putchar(*c == '_' ? ' ' : *c);
        }
        pad(strlen(key), width);
        write_cell(stdout, member);
        putchar('\n');
    }
}

static void write_line(const json_t *row, const size_t *widths, bool heading) {
    const char *key = NULL;
    const json_t *member = NULL;
    size_t column = 0;
    EACH_MEMBER(row, key, member) {
        for (const char *c = key; heading && *c != '\0'; c++) {
            putchar(toupper((unsigned char)*c));
        }
        const size_t used = heading ? strlen(key) : write_cell(stdout, member);
        if (column + 1 < json_object_size(row)) {
            pad(used, widths[column++]);
        }
    }
    putchar('\n');
}

void output_heading(const json_t *row, const size_t *widths) {
    write_line(row, widths, true);
}

void output_row(const json_t *row, const size_t *widths) {
    write_line(row, widths, false);
}

void output_table(const json_t *rows) {
    size_t widths[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *key = NULL;
        const json_t *member = NULL;
        size_t column = 0;
        EACH_MEMBER(json_array_get(rows, i), key, member) {
            assert(column < MAX_COLUMNS);
            widths[column] =
                size_max(widths[column], size_max(strlen(key), write_cell(NULL, member)));
            column++;
        }
    }
    output_heading(json_array_get(rows, 0), widths);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        output_row(json_array_get(rows, i), widths);
    }
}
