#include "service/utf8.h"

/* 0 if `text` does not start with an allowed character. */
static size_t character_bytes(const uint8_t *text, size_t count) {
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t lead = text[0];
    if (lead < 0x80) {
        return lead != 0;
    }
    const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead >= 0xf8 || length > count) {
        return 0;
    }
    uint32_t code = lead & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fu);
    }
    if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
        return 0;
    }
    return length;
}

size_t utf8_valid_bytes(const uint8_t *text, size_t count) {
    size_t valid = 0;
    while (valid < count) {
        const size_t length = character_bytes(text + valid, count - valid);
        if (length == 0) {
            break;
        }
        valid += length;
    }
    return valid;
}
