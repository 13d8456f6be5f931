#include "cli/verify.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/protojson.h"

/* In metres, and for a sweep as a fraction. */
#define DISTANCE_TOLERANCE 1e-3
/* A slow pair takes this much of a tick to cross what the protocol's accuracy leaves open. */
#define TIME_TOLERANCE 0.05

typedef Collide__V1__Contacts contacts;
typedef Collide__V1__TickResult tick_result;

void verifier_free(verifier *self) {
    table_free(&self->unsettled);
}

/* ---- Exactly ---- */

static void describe(const json_t *value, char text[48]) {
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    snprintf(text, 48, "%s", dumped == NULL ? "absent" : dumped);
    free(dumped);
}

static status compare_json(const json_t *was, const json_t *is, error *err) {
    if (json_equal(was, is)) {
        return STATUS_OK;
    }
    for (int side = 0; side < 2 && json_is_object(was) && json_is_object(is); side++) {
        const char *key = NULL;
        const json_t *member = NULL;
        json_object_foreach((json_t *)(side == 0 ? was : is), key, member) {
            if (compare_json(json_object_get(was, key), json_object_get(is, key), err) !=
                STATUS_OK) {
                error_prefix(err, ".%s", key);
                return STATUS_FAILED_PRECONDITION;
            }
        }
    }
    for (size_t i = 0; json_is_array(was) && json_is_array(is); i++) {
        if (compare_json(json_array_get(was, i), json_array_get(is, i), err) != STATUS_OK) {
            error_prefix(err, "[%zu]", i);
            return STATUS_FAILED_PRECONDITION;
        }
    }
    char texts[2][48];
    describe(was, texts[0]);
    describe(is, texts[1]);
    return error_set(err, STATUS_FAILED_PRECONDITION, " was %s, but is now %s", texts[0], texts[1]);
}

static status compare_bits(const tick_result *was, const tick_result *is, error *err) {
    const size_t size = collide__v1__tick_result__get_packed_size(was);
    bool same = size == collide__v1__tick_result__get_packed_size(is);
    if (same) {
        uint8_t *both = BUDGET_ARRAY(NULL, uint8_t, 2 * size);
        if (both == NULL) {
            return error_no_memory(err, "the comparison");
        }
        collide__v1__tick_result__pack(was, both);
        collide__v1__tick_result__pack(is, both + size);
        same = memcmp(both, both + size, size) == 0;
        budget_free(both);
    }
    if (same) {
        return STATUS_OK;
    }
    json_t *trees[2] = {protojson_from_message(&was->base), protojson_from_message(&is->base)};
    if (compare_json(trees[0], trees[1], err) == STATUS_OK) {
        error_format(err, STATUS_FAILED_PRECONDITION, " has other bits");
    }
    error_prefix(err, "result");
    json_decref(trees[0]);
    json_decref(trees[1]);
    return STATUS_FAILED_PRECONDITION;
}

/* ---- Nearly. A recording is a file, so no column is trusted to be as long as the others. ---- */

static bool near(double a, double b, double tolerance) {
    return fabs(a - b) <= tolerance + 1e-6 * fabs(a);
}

/* The rows of one pair. */
typedef struct {
    const contacts *all;
    size_t first, end, count;
} pair_rows;

static pair_rows before_first_pair(const contacts *all) {
    const size_t rows = all == NULL ? 0 : all->n_a;
    const bool whole = rows > 0 && all->n_b == rows && all->n_events == rows &&
                       all->n_times == rows && all->n_distances == rows;
    return (pair_rows){all, 0, 0, whole ? rows : 0};
}

static void take_pair(pair_rows *rows, uint64_t a, uint64_t b) {
    rows->first = rows->end;
    while (rows->end < rows->count && rows->all->a[rows->end] == a &&
           rows->all->b[rows->end] == b) {
        rows->end++;
    }
}

/* Takes both lists on to the next pair that either has. False at the end. */
static bool next_pair(pair_rows both[2], uint64_t *a, uint64_t *b) {
    bool found = false;
    for (const pair_rows *rows = both; rows < both + 2; rows++) {
        if (rows->end < rows->count &&
            (!found || rows->all->a[rows->end] < *a ||
             (rows->all->a[rows->end] == *a && rows->all->b[rows->end] < *b))) {
            *a = rows->all->a[rows->end];
            *b = rows->all->b[rows->end];
            found = true;
        }
    }
    take_pair(&both[0], *a, *b);
    take_pair(&both[1], *a, *b);
    return found;
}

static bool pairs_agree(const pair_rows both[2], bool only_events) {
    const contacts *was = both[0].all;
    const contacts *is = both[1].all;
    bool agree = both[0].end - both[0].first == both[1].end - both[1].first;
    for (size_t i = both[0].first, k = both[1].first; agree && i < both[0].end; i++, k++) {
        agree = was->events[i] == is->events[k] &&
                (only_events || (near(was->times[i], is->times[k], TIME_TOLERANCE) &&
                                 near(was->distances[i], is->distances[k], DISTANCE_TOLERANCE)));
    }
    return agree;
}

static uint64_t key_of(uint64_t a, uint64_t b) {
    return (a * UINT64_C(0x9e3779b97f4a7c15) + b) * 2 + 1;
}

status verify_start(verifier *self, const tick_result *recorded, const tick_result *replayed,
                    error *err) {
    pair_rows both[2] = {before_first_pair(recorded->contacts),
                         before_first_pair(replayed->contacts)};
    self->exact = false;
    self->first_tick = recorded->number;
    for (uint64_t a = 0, b = 0; next_pair(both, &a, &b);) {
        if (!pairs_agree(both, true)) {
            if (!table_reserve(&self->unsettled, 1)) {
                return error_no_memory(err, "the comparison");
            }
            table_put(&self->unsettled, key_of(a, b), 0);
        }
    }
    return STATUS_OK;
}

static bool has_parted(const pair_rows *rows) {
    return rows->end > rows->first &&
           rows->all->events[rows->end - 1] >= COLLIDE__V1__EVENT__EVENT_END;
}

static status compare_contacts(verifier *self, const contacts *was, const contacts *is,
                               error *err) {
    pair_rows both[2] = {before_first_pair(was), before_first_pair(is)};
    for (uint64_t a = 0, b = 0; next_pair(both, &a, &b);) {
        if (table_get(&self->unsettled, key_of(a, b)) != TABLE_MISSING) {
            if (has_parted(&both[0])) {
                table_remove(&self->unsettled, key_of(a, b));
            }
        } else if (!pairs_agree(both, false)) {
            return error_set(err, STATUS_FAILED_PRECONDITION,
                             "the contacts of bodies %" PRIu64 " and %" PRIu64 " differ", a, b);
        }
    }
    return STATUS_OK;
}

/* Of two bodies that are equally near, either may come first. */
static status compare_hits(const Collide__V1__Hits *was, const Collide__V1__Hits *is, error *err) {
    for (size_t i = 0; i < was->n_rows || i < is->n_rows; i++) {
        const bool in_both = i < was->n_rows && i < is->n_rows;
        bool agree = in_both && was->rows[i] == is->rows[i] &&
                     (i < was->n_distances) == (i < is->n_distances);
        if (agree && i < was->n_distances) {
            agree = near(was->distances[i], is->distances[i], DISTANCE_TOLERANCE);
        }
        if (!agree) {
            const bool is_extra = in_both ? is->rows[i] < was->rows[i] : i < is->n_rows;
            return error_set(err, STATUS_FAILED_PRECONDITION, "the hits of row %" PRIu32 " differ",
                             (is_extra ? is : was)->rows[i]);
        }
    }
    return STATUS_OK;
}

static status compare_answer(verifier *self, const Collide__V1__Answer *was,
                             const Collide__V1__Answer *is, error *err) {
    if (was->kind_case != is->kind_case || was->n_rejections != is->n_rejections ||
        (was->kind_case == COLLIDE__V1__ANSWER__KIND_ERROR &&
         was->error->code != is->error->code)) {
        return error_set(err, STATUS_FAILED_PRECONDITION, "the errors differ");
    }
    if (was->kind_case == COLLIDE__V1__ANSWER__KIND_HITS) {
        return compare_hits(was->hits, is->hits, err);
    }
    return was->kind_case == COLLIDE__V1__ANSWER__KIND_CONTACTS
               ? compare_contacts(self, was->contacts, is->contacts, err)
               : STATUS_OK;
}

static status compare_moves(const Collide__V1__MoveResults *was, const Collide__V1__MoveResults *is,
                            error *err) {
    const size_t count = was == NULL ? 0 : was->n_positions;
    if (count != (is == NULL ? 0 : is->n_positions)) {
        return error_set(err, STATUS_FAILED_PRECONDITION, "the numbers of moves differ");
    }
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(was->positions[i] - is->positions[i]) <= DISTANCE_TOLERANCE)) {
            return error_set(err, STATUS_FAILED_PRECONDITION,
                             "move %zu ended at %c = %g, but now ends at %g", i / 3, "xyz"[i % 3],
                             was -> positions[i], is -> positions[i]);
        }
    }
    return STATUS_OK;
}

static status compare_nearly(verifier *self, const Collide__V1__Tick *tick, const tick_result *was,
                             const tick_result *is, error *err) {
    if (was->n_rejections != is->n_rejections || was->n_answers != is->n_answers ||
        (was->overflow == NULL) != (is->overflow == NULL)) {
        return error_set(err, STATUS_FAILED_PRECONDITION, "the errors differ");
    }
    if (compare_moves(was->moves, is->moves, err) != STATUS_OK ||
        compare_contacts(self, was->contacts, is->contacts, err) != STATUS_OK) {
        return STATUS_FAILED_PRECONDITION;
    }
    for (size_t i = 0; i < was->n_answers && i < tick->n_queries; i++) {
        const Collide__V1__Rewind *rewind = tick->queries[i]->rewind;
        if ((rewind == NULL || rewind->from_tick >= self->first_tick) &&
            compare_answer(self, was->answers[i], is->answers[i], err) != STATUS_OK) {
            error_prefix(err, "query %zu: ", i);
            return STATUS_FAILED_PRECONDITION;
        }
    }
    return STATUS_OK;
}

status verify_tick(verifier *self, const Collide__V1__Tick *tick, tick_result *recorded,
                   tick_result *replayed, error *err) {
    recorded->compute_microseconds = replayed->compute_microseconds = 0;
    return self->exact ? compare_bits(recorded, replayed, err)
                       : compare_nearly(self, tick, recorded, replayed, err);
}
