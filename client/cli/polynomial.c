#include "cli/polynomial.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEGREE = 8, POWERS = MAX_DEGREE + 1, SLOTS = POWERS * POWERS * POWERS };
enum { MAX_NESTING = 16 };

/* A term's slot has its three powers as digits, so multiplying terms adds their slots. */
typedef struct {
    double coefficients[SLOTS];
} polynomial;

typedef struct {
    const char *text, *at;
    int nesting;
} scanner;

static cld_term term_in(const polynomial *sum, uint32_t slot) {
    return (cld_term){sum->coefficients[slot], slot % POWERS, slot / POWERS % POWERS,
                      slot / (POWERS * POWERS)};
}

static uint32_t degree_of(const polynomial *sum) {
    uint32_t degree = 0;
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        const cld_term term = term_in(sum, slot);
        if (term.coefficient != 0 && term.x + term.y + term.z > degree) {
            degree = term.x + term.y + term.z;
        }
    }
    return degree;
}

static outcome expected(const scanner *in, const char *what) {
    return fail_with(OUTCOME_USAGE, "the polynomial '%s' needs %s at character %td", in->text, what,
                     in->at - in->text + 1);
}

static outcome multiply(const scanner *in, polynomial *product, const polynomial *factor) {
    if (degree_of(product) + degree_of(factor) > MAX_DEGREE) {
        return fail_with(OUTCOME_USAGE, "the polynomial '%s' has a degree above %d", in->text,
                         MAX_DEGREE);
    }
    polynomial result = {0};
    for (size_t i = 0; i < SLOTS; i++) {
        for (size_t k = 0; product->coefficients[i] != 0 && i + k < SLOTS; k++) {
            result.coefficients[i + k] += product->coefficients[i] * factor->coefficients[k];
        }
    }
    *product = result;
    return OUTCOME_OK;
}

/* The next character that is not a space, in lower case. */
static int peek(scanner *in) {
    in->at += strspn(in->at, " \t");
    return tolower((unsigned char)*in->at);
}

static bool take(scanner *in, char wanted) {
    const bool there = peek(in) == wanted;
    in->at += there;
    return there;
}

static outcome read_sum(scanner *in, polynomial *sum);

static outcome read_base(scanner *in, polynomial *base) {
    static const size_t variables[] = {1, POWERS, (size_t)POWERS * POWERS};
    *base = (polynomial){0};
    const int next = peek(in);
    if (next >= 'x' && next <= 'z') {
        base->coefficients[variables[next - 'x']] = 1;
        in->at++;
        return OUTCOME_OK;
    }
    if (next == '(' && in->nesting < MAX_NESTING) {
        in->at++;
        in->nesting++;
        TRY(read_sum(in, base));
        in->nesting--;
        return take(in, ')') ? OUTCOME_OK : expected(in, "')'");
    }
    char *end = NULL;
    base->coefficients[0] = strtod(in->at, &end);
    /* Not hexadecimal, which "0x" would begin. */
    if ((!isdigit(next) && next != '.') || end == in->at ||
        strspn(in->at, "0123456789.eE+-") < (size_t)(end - in->at)) {
        return expected(in, next == '(' ? "fewer brackets" : "a number, x, y, z or '('");
    }
    in->at = end;
    return OUTCOME_OK;
}

static outcome read_power(scanner *in, polynomial *power) {
    TRY(read_base(in, power));
    if (!take(in, '^')) {
        return OUTCOME_OK;
    }
    const int digit = peek(in);
    if (digit < '0' || digit > '0' + MAX_DEGREE || isdigit((unsigned char)in->at[1])) {
        return expected(in, "a power from 0 to 8");
    }
    in->at++;
    const polynomial base = *power;
    *power = (polynomial){{1}};
    for (int i = '0'; i < digit; i++) {
        TRY(multiply(in, power, &base));
    }
    return OUTCOME_OK;
}

static outcome read_product(scanner *in, polynomial *product) {
    TRY(read_power(in, product));
    for (;;) {
        const bool divides = take(in, '/');
        if (!divides && !take(in, '*') && peek(in) != '(' && (peek(in) < 'x' || peek(in) > 'z')) {
            return OUTCOME_OK;
        }
        const scanner before = *in;
        polynomial factor;
        TRY(read_power(in, &factor));
        if (divides && (degree_of(&factor) > 0 || factor.coefficients[0] == 0)) {
            return expected(&before, "a number other than 0 to divide by");
        }
        factor.coefficients[0] = divides ? 1 / factor.coefficients[0] : factor.coefficients[0];
        TRY(multiply(in, product, &factor));
    }
}

static outcome read_sum(scanner *in, polynomial *sum) {
    *sum = (polynomial){0};
    do {
        const double sign = !take(in, '+') && take(in, '-') ? -1 : 1;
        polynomial product;
        TRY(read_product(in, &product));
        for (size_t slot = 0; slot < SLOTS; slot++) {
            sum->coefficients[slot] += sign * product.coefficients[slot];
        }
    } while (peek(in) == '+' || peek(in) == '-');
    return OUTCOME_OK;
}

outcome polynomial_parse(const char *text, arena *memory, const cld_term **terms, size_t *count) {
    scanner in = {text, text, 0};
    polynomial sum;
    TRY(read_sum(&in, &sum));
    if (peek(&in) != '\0') {
        return expected(&in, "+, -, * or /");
    }
    cld_term *found = ARENA_ARRAY(memory, cld_term, SLOTS);
    if (found == NULL) {
        return fail_with(OUTCOME_REFUSED, "not enough memory for a polynomial");
    }
    *terms = found;
    *count = 0;
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        if (!isfinite(sum.coefficients[slot])) {
            return fail_with(OUTCOME_USAGE, "the polynomial '%s' has too large a number", text);
        }
        if (sum.coefficients[slot] != 0) {
            found[(*count)++] = term_in(&sum, slot);
        }
    }
    return OUTCOME_OK;
}
