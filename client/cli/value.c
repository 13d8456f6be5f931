#include "cli/value.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

json_t *value_id(uint64_t id) {
    return json_sprintf("%" PRIu64, id);
}

json_t *value_count(uint64_t count) {
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

json_t *value_double(double number) {
    if (isfinite(number)) {
        return json_real(number + 0.0); /* Without the sign of -0, which only confuses. */
    }
    return json_string(isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
}

json_t *value_float(float number) {
    for (int digits = FLT_DIG; isfinite(number) && digits <= FLT_DECIMAL_DIG; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtof(text, NULL) == number) {
            return value_double(strtod(text, NULL));
        }
    }
    return value_double(number);
}

json_t *value_vec3(cld_vec3 v) {
    return json_pack("[ooo]", value_float(v.x), value_float(v.y), value_float(v.z));
}

json_t *value_dvec3(cld_dvec3 v) {
    return json_pack("[ooo]", value_double(v.x), value_double(v.y), value_double(v.z));
}

json_t *value_text(const char *text) {
    return json_string_nocheck(text);
}
