#include "config/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/macros.h"

enum { GROUP_DIGITS = 3 };

/* Those of one unit go from small to large. The first spelling is the one that is printed. */
static const struct {
    limit_unit unit;
    uint64_t size;
    const char *spellings[4];
} suffixes[] = {
    {LIMIT_BYTES, 1, {"", "B", "bytes"}},
    {LIMIT_BYTES, 1000, {"kB"}},
    {LIMIT_BYTES, 1000000, {"MB"}},
    {LIMIT_BYTES, 1000000000, {"GB"}},
    {LIMIT_BYTES, 1000000000000, {"TB"}},
    {LIMIT_BYTES, UINT64_C(1) << 10, {"KiB", "Ki", "K"}},
    {LIMIT_BYTES, UINT64_C(1) << 20, {"MiB", "Mi", "M"}},
    {LIMIT_BYTES, UINT64_C(1) << 30, {"GiB", "Gi", "G"}},
    {LIMIT_BYTES, UINT64_C(1) << 40, {"TiB", "Ti", "T"}},
    {LIMIT_MILLISECONDS, 1, {"ms", ""}},
    {LIMIT_MILLISECONDS, 1000, {"s", "sec", "second", "seconds"}},
    {LIMIT_MILLISECONDS, 60000, {"min", "m", "minute", "minutes"}},
    {LIMIT_MILLISECONDS, 3600000, {"h", "hour", "hours"}},
    {LIMIT_ITEMS, 1, {""}},
};

/* 0 if there is no such suffix. */
static uint64_t suffix_size(const char *text, limit_unit unit) {
    for (size_t i = 0; i < ARRAY_COUNT(suffixes); i++) {
        for (size_t k = 0; suffixes[i].unit == unit && k < ARRAY_COUNT(suffixes[i].spellings);
             k++) {
            const char *spelling = suffixes[i].spellings[k];
            if (spelling != NULL && strcasecmp(text, spelling) == 0) {
                return suffixes[i].size;
            }
        }
    }
    return 0;
}

/* Appends the digits at `*text` to `*number`, which sticks at UINT64_MAX. Returns their count. */
static size_t take_digits(const char **text, uint64_t *number) {
    size_t count = 0;
    for (; isdigit((unsigned char)**text); ++*text, count++) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **text - '0', number)) {
            *number = UINT64_MAX;
        }
    }
    return count;
}

bool quantity_parse(const char *text, limit_unit unit, uint64_t *value) {
    uint64_t digits = 0;
    if (take_digits(&text, &digits) == 0) {
        return false;
    }
    size_t commas = 0;
    while (*text == '_' || *text == ',') {
        commas += *text++ == ',';
        if (take_digits(&text, &digits) != GROUP_DIGITS) {
            return false;
        }
    }
    size_t decimals = 0;
    if (*text == '.') {
        text++;
        decimals = take_digits(&text, &digits);
    }
    text += strspn(text, " \t");
    const uint64_t size = suffix_size(text, unit);
    /* 1.000 items and 1,500 GB each mean one thing in London and another in Berlin. */
    const bool ambiguous = size == 1 ? decimals > 0 : commas == 1 && decimals == 0;
    if (size == 0 || ambiguous || digits == UINT64_MAX ||
        __builtin_mul_overflow(digits, size, value)) {
        return false;
    }
    for (; decimals > 0; decimals--) {
        if (unit != LIMIT_BYTES && *value % 10 != 0) {
            return false;
        }
        *value /= 10;
    }
    return true;
}

void quantity_format(uint64_t value, limit_unit unit, char text[QUANTITY_TEXT_BYTES]) {
    snprintf(text, QUANTITY_TEXT_BYTES, "0");
    for (size_t i = 0; value > 0 && i < ARRAY_COUNT(suffixes); i++) {
        if (suffixes[i].unit == unit && value % suffixes[i].size == 0) {
            snprintf(text, QUANTITY_TEXT_BYTES, "%" PRIu64 "%s", value / suffixes[i].size,
                     suffixes[i].spellings[0]);
        }
    }
}
