#include "lib/roster.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

static bool precedes(uint64_t a, uint64_t b, uint64_t other_a, uint64_t other_b) {
    return a != other_a ? a < other_a : b < other_b;
}

/* The pairs that a walk along sorted rows has yet to pass. */
typedef struct {
    const roster_pair *next, *end;
} cursor;

static cursor cursor_start(const roster *self) {
    const roster_pair *first = self->pairs.items;
    return (cursor){first, first == NULL ? NULL : first + self->pairs.count};
}

/* These take the next pair if it precedes the given one, or if it is that one. */
static const roster_pair *take_earlier(cursor *known, uint64_t a, uint64_t b) {
    const bool earlier =
        known->next != known->end && precedes(known->next->a, known->next->b, a, b);
    return earlier ? known->next++ : NULL;
}

static const roster_pair *take_same(cursor *known, uint64_t a, uint64_t b) {
    const bool same = known->next != known->end && known->next->a == a && known->next->b == b;
    return same ? known->next++ : NULL;
}

/* Applies the rows of the pair at `*row`, and moves past them. Returns whether it is in contact. */
static bool play_rows(const cld_contacts *rows, size_t *row, roster_pair *pair) {
    bool touching = true;
    for (; *row < rows->count && rows->a[*row] == pair->a && rows->b[*row] == pair->b; ++*row) {
        const cld_event event = rows->events[*row];
        touching = event != CLD_EVENT_END && event != CLD_EVENT_LOST;
        pair->penetrating = event == CLD_EVENT_PENETRATE ||
                            (pair->penetrating && touching && event != CLD_EVENT_EMERGE);
    }
    return touching;
}

bool roster_follow(roster *self, const cld_contacts *events) {
    if (events->count == 0) {
        return true;
    }
    self->spare.count = 0;
    if (!LIST_RESERVE(NULL, &self->spare, self->pairs.count + events->count)) {
        return false;
    }
    cursor known = cursor_start(self);
    for (size_t row = 0; row < events->count;) {
        const uint64_t a = events->a[row], b = events->b[row];
        for (const roster_pair *unchanged; (unchanged = take_earlier(&known, a, b));) {
            LIST_PUSH(&self->spare, *unchanged);
        }
        const roster_pair *former = take_same(&known, a, b);
        roster_pair pair = {a, b, former != NULL && former->penetrating};
        if (play_rows(events, &row, &pair)) {
            LIST_PUSH(&self->spare, pair);
        }
    }
    while (known.next != known.end) {
        LIST_PUSH(&self->spare, *known.next++);
    }
    SWAP(self->pairs, self->spare);
    return true;
}

static void add_correction(roster *self, cld_contact contact, cld_event event) {
    contact.event = event;
    LIST_PUSH(&self->corrections, contact);
}

void roster_begin_survey(roster *self) {
    self->findings.count = 0;
}

/* Nothing moves during a rebuild, so all of a pair's rows come in one tick. */
bool roster_survey(roster *self, const cld_contacts *events) {
    if (!LIST_RESERVE(NULL, &self->findings, events->count)) {
        return false;
    }
    for (size_t row = 0; row < events->count;) {
        const cld_contact contact = cld_contact_at(events, row);
        roster_pair pair = {contact.a, contact.b, false};
        play_rows(events, &row, &pair);
        LIST_PUSH(&self->findings, ((roster_finding){contact, pair.penetrating}));
    }
    return true;
}

static int compare_findings(const void *left, const void *right) {
    const cld_contact *x = left, *y = right;
    return precedes(y->a, y->b, x->a, x->b) - precedes(x->a, x->b, y->a, y->b);
}

static void end_contact(roster *self, const roster_pair *pair) {
    add_correction(self, (cld_contact){.a = pair->a, .b = pair->b}, CLD_EVENT_END);
}

bool roster_reconcile(roster *self) {
    const size_t count = self->findings.count;
    self->corrections.count = 0;
    if (!LIST_RESERVE(NULL, &self->corrections, self->pairs.count + 2 * count)) {
        return false;
    }
    if (count > 1) {
        qsort(self->findings.items, count, sizeof *self->findings.items, compare_findings);
    }
    cursor known = cursor_start(self);
    for (size_t i = 0; i < count; i++) {
        const cld_contact contact = self->findings.items[i].contact;
        const bool penetrating = self->findings.items[i].penetrating;
        for (const roster_pair *gone; (gone = take_earlier(&known, contact.a, contact.b));) {
            end_contact(self, gone);
        }
        const roster_pair *former = take_same(&known, contact.a, contact.b);
        if (former == NULL) {
            add_correction(self, contact, CLD_EVENT_BEGIN);
        }
        if (penetrating != (former != NULL && former->penetrating)) {
            add_correction(self, contact, penetrating ? CLD_EVENT_PENETRATE : CLD_EVENT_EMERGE);
        }
    }
    while (known.next != known.end) {
        end_contact(self, known.next++);
    }
    LIST_FREE(&self->findings);
    return true;
}

/* Makes room in a result's columns for more rows among their own. */
typedef struct {
    arena *memory;
    size_t old_count, new_count;
    uint32_t *new_rows; /* For each old one. */
    bool failed;
} widening;

/* The new rows are zeros, and so are all if the column was not there. */
static void *widen(widening *plan, const void *column, size_t *length, size_t width,
                   size_t item_bytes) {
    const size_t row_bytes = width * item_bytes;
    char *wide = arena_alloc_zeroed(plan->memory, plan->new_count, row_bytes);
    plan->failed |= wide == NULL;
    for (size_t i = 0; wide != NULL && *length == width * plan->old_count && i < plan->old_count;
         i++) {
        memcpy(wide + plan->new_rows[i] * row_bytes, (const char *)column + i * row_bytes,
               row_bytes);
    }
    *length = width * plan->new_count;
    return wide;
}

#define WIDEN(plan, message, field, width)                                                         \
    ((message)->field = widen((plan), (message)->field, &(message)->n_##field, (width),            \
                              sizeof *(message)->field))

static void *or_new(widening *plan, void *message, const ProtobufCMessageDescriptor *type) {
    if (message == NULL && (message = arena_alloc(plan->memory, 1, type->sizeof_message)) != NULL) {
        protobuf_c_message_init(type, message);
    }
    plan->failed |= message == NULL;
    return message;
}

static wire_sites *widen_sites(widening *plan, wire_sites *sites) {
    sites = or_new(plan, sites, &collide__v1__sites__descriptor);
    if (sites != NULL) {
        WIDEN(plan, sites, features, 1);
        WIDEN(plan, sites, parts, 1);
        WIDEN(plan, sites, elements, 1);
        WIDEN(plan, sites, materials, 1);
        WIDEN(plan, sites, uv, 2);
    }
    return sites;
}

static void widen_contacts(widening *plan, wire_contacts *rows, bool with_sites) {
    WIDEN(plan, rows, a, 1);
    WIDEN(plan, rows, b, 1);
    WIDEN(plan, rows, events, 1);
    WIDEN(plan, rows, times, 1);
    WIDEN(plan, rows, distances, 1);
    WIDEN(plan, rows, normals, 3);
    WIDEN(plan, rows, points, 3);
    rows->on_a = with_sites ? widen_sites(plan, rows->on_a) : NULL;
    rows->on_b = with_sites ? widen_sites(plan, rows->on_b) : NULL;
    for (size_t i = 0; rows->manifolds != NULL && i < rows->manifolds->n_rows; i++) {
        rows->manifolds->rows[i] = plan->new_rows[rows->manifolds->rows[i]];
    }
    for (size_t i = 0; i < rows->n_curves; i++) {
        rows->curves[i]->row = plan->new_rows[rows->curves[i]->row];
    }
}

/* Its time stays 0: it shows the world as the last tick left it. */
static void write_row(wire_contacts *rows, size_t row, const cld_contact *contact) {
    rows->a[row] = contact->a;
    rows->b[row] = contact->b;
    rows->events[row] = (Collide__V1__Event)contact->event;
    rows->distances[row] = contact->distance;
    memcpy(&rows->normals[3 * row], &contact->normal, sizeof contact->normal);
    memcpy(&rows->points[3 * row], &contact->point, sizeof contact->point);
}

bool roster_correct(roster *self, wire_tick_result *result, bool with_sites, arena *memory) {
    const cld_contact *extra = self->corrections.items;
    const size_t extra_count = self->corrections.count;
    widening plan = {.memory = memory};
    wire_contacts *rows = or_new(&plan, result->contacts, &collide__v1__contacts__descriptor);
    if (rows == NULL ||
        (plan.new_rows = ARENA_ARRAY(memory, uint32_t, rows->n_a + extra_count)) == NULL) {
        return false;
    }
    plan.old_count = rows->n_a;
    plan.new_count = rows->n_a + extra_count;
    uint32_t *extra_rows = plan.new_rows + plan.old_count;
    for (uint32_t old = 0, added = 0; old + added < plan.new_count;) {
        const uint32_t row = old + added;
        if (added == extra_count ||
            (old < plan.old_count &&
             precedes(rows->a[old], rows->b[old], extra[added].a, extra[added].b))) {
            plan.new_rows[old++] = row;
        } else {
            extra_rows[added++] = row;
        }
    }
    widen_contacts(&plan, rows, with_sites);
    for (size_t i = 0; !plan.failed && i < extra_count; i++) {
        write_row(rows, extra_rows[i], &extra[i]);
    }
    result->contacts = rows;
    self->corrections.count = 0;
    return !plan.failed;
}

void roster_free(roster *self) {
    LIST_FREE(&self->pairs);
    LIST_FREE(&self->spare);
    LIST_FREE(&self->corrections);
    LIST_FREE(&self->findings);
}
