#include "referee.h"

#include <stdlib.h>

enum { LEAF_TRIANGLES = 4 };

typedef struct {
    vec low, high;
} bounds;

typedef struct {
    double key;
    size_t triangle;
} entry;

/* A tree that halves `entries` at each level, so a node needs only its bounds: the children of
 * node i are 2i + 1 and 2i + 2. */
struct referee {
    const level *stage;
    entry *entries;
    bounds *nodes;
};

typedef struct {
    size_t node, begin, count;
} branch;

static branch first_half(branch whole) {
    return (branch){2 * whole.node + 1, whole.begin, whole.count / 2};
}

static branch second_half(branch whole) {
    const size_t half = whole.count / 2;
    return (branch){2 * whole.node + 2, whole.begin + half, whole.count - half};
}

static int by_key(const void *a, const void *b) {
    const double left = ((const entry *)a)->key;
    const double right = ((const entry *)b)->key;
    return (left > right) - (left < right);
}

static bounds bounds_of(const level *stage, const entry *entries, size_t count) {
    bounds box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i++) {
        for (int corner = 0; corner < 3; corner++) {
            const vec point = level_corner(stage, entries[i].triangle, corner);
            box = (bounds){vec_min(box.low, point), vec_max(box.high, point)};
        }
    }
    /* Rounding must not let a segment slip past a flat box. */
    const double slack = 1e-6 * stage->scale;
    const vec margin = {slack, slack, slack};
    return (bounds){vec_sub(box.low, margin), vec_add(box.high, margin)};
}

static vec longest_axis(bounds box) {
    const vec size = vec_sub(box.high, box.low);
    if (size.x >= size.y && size.x >= size.z) {
        return (vec){1, 0, 0};
    }
    return size.y >= size.z ? (vec){0, 1, 0} : (vec){0, 0, 1};
}

static void build(referee *self, branch part) {
    entry *entries = self->entries + part.begin;
    self->nodes[part.node] = bounds_of(self->stage, entries, part.count);
    if (part.count <= LEAF_TRIANGLES) {
        return;
    }
    const vec axis = longest_axis(self->nodes[part.node]);
    for (size_t i = 0; i < part.count; i++) {
        entries[i].key = 0;
        for (int corner = 0; corner < 3; corner++) {
            entries[i].key += vec_dot(axis, level_corner(self->stage, entries[i].triangle, corner));
        }
    }
    qsort(entries, part.count, sizeof *entries, by_key);
    build(self, first_half(part));
    build(self, second_half(part));
}

referee *referee_create(const level *stage) {
    const size_t count = stage->triangle_count;
    size_t leaves = 1;
    while (leaves * LEAF_TRIANGLES < count) {
        leaves *= 2;
    }
    referee *self = malloc(sizeof *self);
    if (self == NULL) {
        return NULL;
    }
    *self = (referee){stage, calloc(count, sizeof(entry)), calloc(2 * leaves, sizeof(bounds))};
    if (self->entries == NULL || self->nodes == NULL) {
        referee_destroy(self);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        self->entries[i].triangle = i;
    }
    build(self, (branch){0, 0, count});
    return self;
}

void referee_destroy(referee *self) {
    if (self != NULL) {
        free(self->entries);
        free(self->nodes);
        free(self);
    }
}

/* Narrows `span` to where the segment is between two planes, and says whether any is left. */
static bool clip(double from, double step, double low, double high, double span[2]) {
    if (step == 0) {
        return from >= low && from <= high;
    }
    const double enter = ((step > 0 ? low : high) - from) / step;
    const double leave = ((step > 0 ? high : low) - from) / step;
    span[0] = enter > span[0] ? enter : span[0];
    span[1] = leave < span[1] ? leave : span[1];
    return span[0] <= span[1];
}

static bool meets_bounds(const bounds *box, vec from, vec step) {
    double span[2] = {0, 1};
    return clip(from.x, step.x, box->low.x, box->high.x, span) &&
           clip(from.y, step.y, box->low.y, box->high.y, span) &&
           clip(from.z, step.z, box->low.z, box->high.z, span);
}

/* The segment's line passes through a triangle if it passes all three edges on the same side. Two
 * neighbours compute exactly opposite numbers for their shared edge, so no line slips between. */
static bool meets_triangle(const level *stage, size_t triangle, vec from, vec step, double *at) {
    const vec a = vec_sub(level_corner(stage, triangle, 0), from);
    const vec b = vec_sub(level_corner(stage, triangle, 1), from);
    const vec c = vec_sub(level_corner(stage, triangle, 2), from);
    const double ab = vec_dot(step, vec_cross(a, b));
    const double bc = vec_dot(step, vec_cross(b, c));
    const double ca = vec_dot(step, vec_cross(c, a));
    if ((ab < 0 || bc < 0 || ca < 0) && (ab > 0 || bc > 0 || ca > 0)) {
        return false;
    }
    const vec normal = vec_cross(vec_sub(b, a), vec_sub(c, a));
    const double approach = vec_dot(normal, step);
    if (approach == 0) {
        return false;
    }
    *at = vec_dot(normal, a) / approach;
    return *at >= 0 && *at <= 1;
}

static void trace(const referee *self, branch part, vec from, vec step, crossings *found) {
    if (!meets_bounds(&self->nodes[part.node], from, step)) {
        return;
    }
    if (part.count > LEAF_TRIANGLES) {
        trace(self, first_half(part), from, step, found);
        trace(self, second_half(part), from, step, found);
        return;
    }
    for (size_t i = 0; i < part.count; i++) {
        const size_t triangle = self->entries[part.begin + i].triangle;
        double at = 0;
        if (meets_triangle(self->stage, triangle, from, step, &at)) {
            if (found->count == 0 || at < found->first) {
                found->first = at;
                found->triangle = triangle;
            }
            found->count++;
        }
    }
}

crossings referee_trace(const referee *self, vec from, vec to) {
    crossings found = {0};
    trace(self, (branch){0, 0, self->stage->triangle_count}, from, vec_sub(to, from), &found);
    return found;
}

bool referee_is_inside(const referee *self, vec point) {
    /* Askew, since a line through an edge would count both of its triangles. */
    const vec direction = {0.137, 0.971, 0.293};
    const vec beyond = vec_along(point, direction, 2 * vec_length(self->stage->half_size));
    return referee_trace(self, point, beyond).count % 2 == 1;
}
