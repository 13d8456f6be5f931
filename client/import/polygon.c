#include "import/polygon.h"

#include <math.h>

typedef struct corner {
    double x, y;
    uint32_t vertex;
    struct corner *previous, *next;
} corner;

/* Positive if the path a, b, c turns left. */
static double turn(const corner *a, const corner *b, const corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const corner *at) {
    return turn(at->previous, at, at->next);
}

static bool same_place(const corner *a, const corner *b) {
    return a->x == b->x && a->y == b->y;
}

/* Links the corners into an anticlockwise ring, seen along the axis nearest to their normal. */
static void flatten(const double *positions, const uint32_t *corners, size_t count, corner *ring) {
    const double *first = positions + 3 * (size_t)corners[0];
    double normal[3] = {0};
    for (size_t i = 1; i + 1 < count; i++) {
        const double *p = positions + 3 * (size_t)corners[i];
        const double *q = positions + 3 * (size_t)corners[i + 1];
        for (int axis = 0; axis < 3; axis++) {
            const int u = (axis + 1) % 3, v = (axis + 2) % 3;
            normal[axis] +=
                (p[u] - first[u]) * (q[v] - first[v]) - (p[v] - first[v]) * (q[u] - first[u]);
        }
    }
    int axis = fabs(normal[1]) > fabs(normal[0]) ? 1 : 0;
    axis = fabs(normal[2]) > fabs(normal[axis]) ? 2 : axis;
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    for (size_t i = 0; i < count; i++) {
        const double *p = positions + 3 * (size_t)corners[i];
        ring[i] = (corner){normal[axis] < 0 ? -p[u] : p[u], p[v], corners[i],
                           &ring[(i + count - 1) % count], &ring[(i + 1) % count]};
    }
}

static bool is_convex(const corner *ring, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!(turn_at(&ring[i]) > 0)) {
            return false;
        }
    }
    return true;
}

static bool is_ear(const corner *tip) {
    const corner *a = tip->previous, *c = tip->next;
    /* A repeated corner, or the tip of a spike without width, covers nothing. Clipping it at once
     * lets its neighbours see which way they really turn. */
    if (same_place(a, tip) || same_place(tip, c) || same_place(a, c)) {
        return true;
    }
    if (!(turn_at(tip) > 0)) {
        return false;
    }
    for (const corner *p = c->next; p != a; p = p->next) {
        if (turn(a, tip, p) >= 0 && turn(tip, c, p) >= 0 && turn(c, a, p) >= 0 &&
            !same_place(p, a) && !same_place(p, c) && !(same_place(p, tip) && turn_at(p) > 0)) {
            return false;
        }
    }
    return true;
}

/* A ring that crosses itself, or has no area left, may have no ear. Its flattest corner then does
 * the least harm. */
static corner *find_ear(corner *start) {
    corner *flattest = start, *tip = start;
    do {
        if (is_ear(tip)) {
            return tip;
        }
        flattest = fabs(turn_at(tip)) < fabs(turn_at(flattest)) ? tip : flattest;
        tip = tip->next;
    } while (tip != start);
    return flattest;
}

bool polygon_split(const double *positions, const uint32_t *corners, size_t count,
                   uint32_t *triangles, arena *scratch) {
    const arena_mark mark = arena_save(scratch);
    corner *ring = ARENA_ARRAY(scratch, corner, count);
    if (ring == NULL) {
        return false;
    }
    flatten(positions, corners, count, ring);
    const bool convex = is_convex(ring, count);
    /* From the second corner, so that a convex polygon becomes the fan that other tools draw. */
    corner *tip = &ring[1];
    for (size_t left = count; left >= 3; left--) {
        tip = convex || left == 3 ? tip : find_ear(tip);
        *triangles++ = tip->previous->vertex;
        *triangles++ = tip->vertex;
        *triangles++ = tip->next->vertex;
        tip->previous->next = tip->next;
        tip->next->previous = tip->previous;
        tip = tip->next;
    }
    arena_restore(scratch, mark);
    return true;
}
