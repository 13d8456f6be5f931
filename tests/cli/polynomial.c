/* Polynomials as they are typed. */
#include "cli/polynomial.h"

#include <math.h>

#include "base/macros.h"
#include "support/test.h"

static void test_values_at_a_point(void **state) {
    (void)state;
    const double x = 2, y = -3, z = 0.5;
    const struct {
        const char *text;
        size_t terms;
        double value;
    } cases[] = {
        {"x^2+y^2+z^2-1", 4, x * x + y * y + z * z - 1},
        {" -X^2 + 2.5e-1 y z ", 2, -x * x + 0.25 * y * z},
        {"(x^2+y^2+z^2+3)^2-16(x^2+z^2)", 10, pow(16.25, 2) - 16 * 4.25},
        {"x^2/4*y-2^3x", 2, x * x / 4 * y - 8 * x},
        {"(x+y)(x-y)-x*x+y^0", 2, 1 - y * y},
        {"x^8+y^8+z^8+x^3y^3z^2", 4, 256 + 6561 + pow(z, 8) - 54},
    };
    arena memory = {0};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const cld_term *terms = NULL;
        size_t count = 0;
        assert_int_equal(polynomial_parse(cases[i].text, &memory, &terms, &count), OUTCOME_OK);
        double value = 0;
        for (const cld_term *term = terms; term < terms + count; term++) {
            value += term->coefficient * pow(x, term->x) * pow(y, term->y) * pow(z, term->z);
        }
        if (count != cases[i].terms || !(fabs(value - cases[i].value) < 1e-9)) {
            fail_msg("%s has %zu terms and the value %g", cases[i].text, count, value);
        }
    }
    arena_free(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_values_at_a_point)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
