#include "cli/escape.h"

#include <stdbool.h>
#include <stdint.h>

/* The length of the UTF-8 character at `text`, or 0 if there is none. */
static size_t decode(const char *text, uint32_t *code) {
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t first = (uint8_t)text[0];
    const size_t length = first < 0x80   ? 1
                          : first < 0xc0 ? 0
                          : first < 0xe0 ? 2
                          : first < 0xf0 ? 3
                                         : 4;
    *code = length <= 1 ? first : first & (0xffu >> length);
    for (size_t i = 1; i < length; i++) {
        if (((uint8_t)text[i] & 0xc0) != 0x80) {
            return 0;
        }
        *code = *code << 6 | ((uint8_t)text[i] & 0x3f);
    }
    const bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < lowest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* Also those that break a line or reverse the direction of what follows. */
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

size_t escape_for_terminal(FILE *out, const char *text) {
    size_t width = 0;
    while (*text != '\0') {
        uint32_t code = 0;
        const size_t length = decode(text, &code);
        char shown[16];
        if (length == 0 || (length == 1 && is_control(code))) {
            width += (size_t)snprintf(shown, sizeof shown, "\\x%02x", (uint8_t)*text);
        } else if (is_control(code)) {
            width += (size_t)snprintf(shown, sizeof shown, "\\u%04x", code);
        } else {
            snprintf(shown, sizeof shown, "%.*s", (int)length, text);
            width++;
        }
        if (out != NULL) {
            fputs(shown, out);
        }
        text += length > 0 ? length : 1;
    }
    return width;
}

void escape_for_json(FILE *out, const char *text) {
    fputc('"', out);
    while (*text != '\0') {
        uint32_t code = 0;
        const size_t length = decode(text, &code);
        if (length == 0 || is_control(code)) {
            fprintf(out, "\\u%04x", length == 0 ? 0xfffd : code);
        } else {
            fprintf(out, "%s%.*s", code == '"' || code == '\\' ? "\\" : "", (int)length, text);
        }
        text += length > 0 ? length : 1;
    }
    fputc('"', out);
}
