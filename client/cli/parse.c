#include "cli/parse.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t parse_list_until(const char *text, char stop, double *numbers, size_t capacity) {
    for (size_t count = 0;;) {
        char *end = NULL;
        const double number = strtod(text, &end);
        if (end == text || !(fabs(number) <= FLT_MAX)) {
            return 0;
        }
        if (count++ < capacity) {
            numbers[count - 1] = number;
        }
        text = end + strspn(end, " ");
        if (*text == stop) {
            return count;
        }
        if (*text == ',') {
            text++;
        } else if (text == end) {
            return 0;
        }
    }
}

size_t parse_list(const char *text, double *numbers, size_t capacity) {
    return parse_list_until(text, '\0', numbers, capacity);
}

outcome parse_whole(const char *what, const char *text, uint64_t lowest, uint64_t highest,
                    uint64_t *out) {
    if (text == NULL) {
        return OUTCOME_OK;
    }
    char *end = NULL;
    errno = 0;
    *out = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || errno != 0 || *out < lowest ||
        *out > highest) {
        return fail_with(OUTCOME_USAGE,
                         "%s is '%s', but must be a whole number from %" PRIu64 " to %" PRIu64,
                         what, text, lowest, highest);
    }
    return OUTCOME_OK;
}

outcome parse_id(const char *what, const char *text, uint64_t *out) {
    return parse_whole(what, text, 1, UINT64_MAX, out);
}

outcome parse_positive(const char *what, const char *text, double *out) {
    if (text != NULL && (parse_list(text, out, 1) != 1 || *out <= 0)) {
        return fail_with(OUTCOME_USAGE, "%s is '%s', but must be a number above 0", what, text);
    }
    return OUTCOME_OK;
}

outcome parse_size(const char *what, const char *text, float *out) {
    double size = *out;
    if (text != NULL && (parse_list(text, &size, 1) != 1 || size < 0)) {
        return fail_with(OUTCOME_USAGE, "%s is '%s', but must be a number, 0 or more", what, text);
    }
    *out = (float)size;
    return OUTCOME_OK;
}

outcome parse_wholes(const char *what, const char *text, uint64_t lowest, uint64_t highest,
                     arena *memory, uint64_t **out, size_t *count) {
    if (text == NULL) {
        return OUTCOME_OK;
    }
    const size_t size = strlen(text) + 1;
    char *rest = ARENA_ARRAY(memory, char, size);
    *out = ARENA_ARRAY(memory, uint64_t, size);
    if (rest == NULL || *out == NULL) {
        return fail_with(OUTCOME_REFUSED, "not enough memory for %s", what);
    }
    memcpy(rest, text, size);
    for (*count = 0; rest != NULL; ++*count) {
        TRY(parse_whole(what, strsep(&rest, ","), lowest, highest, &(*out)[*count]));
    }
    return OUTCOME_OK;
}

outcome parse_layers(const char *what, const char *text, arena *memory, uint64_t *out) {
    uint64_t *layers = NULL;
    size_t count = 0;
    TRY(parse_wholes(what, text, 0, 63, memory, &layers, &count));
    for (size_t i = 0; i < count; i++) {
        *out |= UINT64_C(1) << layers[i];
    }
    return OUTCOME_OK;
}

outcome parse_vector(const char *what, const char *text, cld_dvec3 *out) {
    double v[3];
    if (text == NULL) {
        return OUTCOME_OK;
    }
    if (parse_list(text, v, 3) != 3) {
        return fail_with(OUTCOME_USAGE, "%s is '%s', but must be three numbers, as in 1,0,-2.5",
                         what, text);
    }
    *out = (cld_dvec3){v[0], v[1], v[2]};
    return OUTCOME_OK;
}

static bool read_turn(const char *text, const char *colon, double q[4]) {
    const int letter = colon == text + 1 ? tolower((unsigned char)text[0]) : 0;
    double degrees = 0;
    if (letter >= 'x' && letter <= 'z') {
        q[letter - 'x'] = 1;
    } else if (parse_list_until(text, ':', q, 3) != 3) {
        return false;
    }
    const double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2]);
    if (length == 0 || parse_list(colon + 1, &degrees, 1) != 1) {
        return false;
    }
    const double half = degrees * M_PI / 360;
    for (int i = 0; i < 3; i++) {
        q[i] *= sin(half) / length;
    }
    q[3] = cos(half);
    return true;
}

outcome parse_rotation(const char *what, const char *text, cld_quat *out) {
    if (text == NULL) {
        return OUTCOME_OK;
    }
    double q[4] = {0};
    const char *colon = strchr(text, ':');
    const bool read = colon != NULL ? read_turn(text, colon, q) : parse_list(text, q, 4) == 4;
    const double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    if (!read || length == 0) {
        return fail_with(OUTCOME_USAGE,
                         "%s is '%s', but must be an axis and degrees, as in y:90 or 1,1,0:45, or "
                         "a quaternion X,Y,Z,W that is not zero",
                         what, text);
    }
    *out = (cld_quat){(float)(q[0] / length), (float)(q[1] / length), (float)(q[2] / length),
                      (float)(q[3] / length)};
    return OUTCOME_OK;
}

outcome parse_pose(const arguments *args, option position, option rotation, cld_pose *out) {
    TRY(parse_vector(option_specs[position].name, args->values[position], &out->position));
    return parse_rotation(option_specs[rotation].name, args->values[rotation], &out->rotation);
}

outcome parse_choice(const char *what, const char *text, const char *choices, int *out) {
    if (text == NULL) {
        return OUTCOME_OK;
    }
    *out = 0;
    for (const char *at = choices; *at != '\0'; at += strspn(at, ", "), ++*out) {
        const size_t length = strcspn(at, ",");
        if (strlen(text) == length && memcmp(at, text, length) == 0) {
            return OUTCOME_OK;
        }
        at += length;
    }
    return fail_with(OUTCOME_USAGE, "%s is '%s', but must be one of: %s", what, text, choices);
}
