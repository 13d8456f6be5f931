#include "shape/hull.h"

#include <libqhull_r/qhull_ra.h>

#include "base/list.h"
#include "geometry/nearest.h"

typedef struct {
    const float *points;
    uint32_t count;
    budget *account;
    arena *scratch;
    /* The line, plane or space that the points span. */
    int dimensions;
    dvec3 origin, axes[3];
    uint32_t ends[2];
    LIST(uint32_t) corners; /* Of the hull's triangles, as numbers of points. */
} builder;

static dvec3 point_at(const builder *b, uint32_t index) {
    return dvec3_from_floats(&b->points[3 * (size_t)index]);
}

/* The point that is furthest from the span so far, and the way from the span to it. */
static uint32_t furthest_from_span(const builder *b, dvec3 *way) {
    uint32_t furthest = 0;
    *way = dvec3_splat(0);
    for (uint32_t i = 0; i < b->count; i++) {
        dvec3 rest = dvec3_sub(point_at(b, i), b->origin);
        for (int k = 0; k < b->dimensions; k++) {
            rest = dvec3_step(rest, b->axes[k], -dvec3_dot(rest, b->axes[k]));
        }
        if (dvec3_norm2(rest) > dvec3_norm2(*way)) {
            *way = rest;
            furthest = i;
        }
    }
    return furthest;
}

/* Points that stray from a line or plane by no more than floats round count as on it. */
static void find_span(builder *b) {
    dvec3 way;
    b->origin = point_at(b, 0);
    b->ends[0] = furthest_from_span(b, &way);
    b->origin = point_at(b, b->ends[0]);
    b->ends[1] = furthest_from_span(b, &way);
    const double rounding = 2e-7 * (dvec3_largest(b->origin) + dvec3_norm(way));
    while (b->dimensions < 3 && dvec3_norm(way) > real_max(rounding, 1e-12)) {
        b->axes[b->dimensions++] = dvec3_unit(way);
        furthest_from_span(b, &way);
    }
}

/* Cuts every second corner off a convex polygon, round after round. Unlike a fan, that gives no
 * vertex many neighbours; unlike a strip, it leaves short ways across. */
static bool add_polygon(builder *b, uint32_t *polygon, uint32_t count) {
    if (!LIST_RESERVE_IN(b->scratch, &b->corners, 3 * (size_t)count)) {
        return false;
    }
    for (; count >= 3; count = (count + 1) / 2) {
        for (uint32_t i = 0; i + 1 < count; i += 2) {
            LIST_PUSH(&b->corners, polygon[i]);
            LIST_PUSH(&b->corners, polygon[i + 1]);
            LIST_PUSH(&b->corners, polygon[(i + 2) % count]);
        }
        for (uint32_t i = 0; i < count; i += 2) {
            polygon[i / 2] = polygon[i];
        }
    }
    return true;
}

static uint32_t point_number(qhT *qh, const vertexT *vertex) {
    return (uint32_t)qh_pointid(qh, vertex->point);
}

static bool add_outline(builder *b, qhT *qh, uint32_t *polygon) {
    uint32_t count = 0;
    const facetT *edge = qh->facet_list;
    const vertexT *vertex = SETfirstt_(edge->vertices, vertexT);
    for (; count < (uint32_t)qh->num_vertices; count++) {
        polygon[count] = point_number(qh, vertex);
        const vertexT *first = SETfirstt_(edge->vertices, vertexT);
        vertex = first == vertex ? SETsecondt_(edge->vertices, vertexT) : first;
        facetT *next = SETfirstt_(edge->neighbors, facetT);
        edge =
            qh_setin(next->vertices, (void *)vertex) ? next : SETsecondt_(edge->neighbors, facetT);
    }
    return add_polygon(b, polygon, count);
}

static bool add_facets(builder *b, qhT *qh, uint32_t *polygon) {
    bool fits = true;
    for (facetT *facet = qh->facet_list; fits && facet->next != NULL; facet = facet->next) {
        setT *vertices = qh_facet3vertex(qh, facet);
        const uint32_t count = (uint32_t)qh_setsize(qh, vertices);
        for (uint32_t i = 0; i < count; i++) {
            polygon[i] = point_number(qh, vertices->e[i].p);
        }
        qh_settempfree(qh, &vertices);
        fits = add_polygon(b, polygon, count);
    }
    return fits;
}

/* qhull reports a failure by a long jump, and only its main entry sets a target for that. */
static bool add_faces(builder *b, qhT *qh, uint32_t *polygon) {
    if (setjmp(qh->errexit) != 0) {
        qh->NOerrexit = True;
        return false;
    }
    qh->NOerrexit = False;
    const bool added =
        b->dimensions == 2 ? add_outline(b, qh, polygon) : add_facets(b, qh, polygon);
    qh->NOerrexit = True;
    return added;
}

static bool run_qhull(builder *b, char *options) {
    const size_t dimensions = (size_t)b->dimensions;
    qhT *qh = ARENA_ARRAY(b->scratch, qhT, 1);
    coordT *coordinates = ARENA_ARRAY(b->scratch, coordT, dimensions * b->count);
    uint32_t *polygon = ARENA_ARRAY(b->scratch, uint32_t, b->count);
    char complaints[64];
    FILE *unheard = fmemopen(complaints, sizeof complaints, "w");
    bool done = qh != NULL && coordinates != NULL && polygon != NULL && unheard != NULL;
    if (done) {
        for (uint32_t i = 0; i < b->count; i++) {
            const dvec3 point = point_at(b, i);
            for (size_t k = 0; k < dimensions; k++) {
                coordinates[dimensions * i + k] =
                    dimensions == 3 ? point.raw[k]
                                    : dvec3_dot(dvec3_sub(point, b->origin), b->axes[k]);
            }
        }
        int leaked[2];
        qh_zero(qh, unheard);
        done = qh_new_qhull(qh, b->dimensions, (int)b->count, coordinates, False, options, NULL,
                            unheard) == 0 &&
               add_faces(b, qh, polygon);
        qh_freeqhull(qh, !qh_ALL);
        qh_memfreeshort(qh, &leaked[0], &leaked[1]);
    }
    if (unheard != NULL) {
        fclose(unheard);
    }
    return done;
}

static bool every_face_has_area(const builder *b) {
    for (const uint32_t *c = b->corners.items; c < b->corners.items + b->corners.count; c += 3) {
        const dvec3 corners[3] = {point_at(b, c[0]), point_at(b, c[1]), point_at(b, c[2])};
        if (dvec3_norm2(triangle_normal(corners)) == 0) {
            return false;
        }
    }
    return true;
}

static bool keep_vertices(const builder *b, const uint32_t *numbers, uint32_t count, hull *built) {
    built->vertices = BUDGET_ARRAY(b->account, dvec3, count);
    for (uint32_t i = 0; built->vertices != NULL && i < count; i++) {
        built->vertices[i] = point_at(b, numbers[i]);
    }
    return built->vertices != NULL;
}

static polytope_outcome join_faces(builder *b, hull *built) {
    uint32_t *renumbered = ARENA_ZEROED(b->scratch, uint32_t, b->count);
    uint32_t *kept = ARENA_ARRAY(b->scratch, uint32_t, b->count);
    if (renumbered == NULL || kept == NULL) {
        return POLYTOPE_NO_MEMORY;
    }
    uint32_t count = 0;
    for (uint32_t *c = b->corners.items; c < b->corners.items + b->corners.count; c++) {
        if (renumbered[*c] == 0) {
            kept[count] = *c;
            renumbered[*c] = ++count;
        }
        *c = renumbered[*c] - 1;
    }
    const polytope_outcome outcome =
        polytope_build(b->corners.items, (uint32_t)(b->corners.count / 3), count,
                       b->dimensions == 2, b->account, &built->topology);
    if (outcome != POLYTOPE_BUILT) {
        return outcome;
    }
    if (!keep_vertices(b, kept, count, built)) {
        return POLYTOPE_NO_MEMORY;
    }
    built->piece = convex_polytope(CONVEX_HULL, built->topology, built->vertices);
    return POLYTOPE_BUILT;
}

status hull_build(const float *points, size_t count, budget *account, arena *scratch, hull *built,
                  error *err) {
    builder b = {
        .points = points, .count = (uint32_t)count, .account = account, .scratch = scratch};
    *built = (hull){0};
    find_span(&b);
    if (b.dimensions < 2) {
        if (!keep_vertices(&b, b.ends, (uint32_t)b.dimensions + 1, built)) {
            return error_no_memory(err, "the hull");
        }
        built->piece = b.dimensions == 0
                           ? convex_polytope(CONVEX_POINT, &polytope_point, built->vertices)
                           : convex_polytope(CONVEX_SEGMENT, &polytope_segment, built->vertices);
        return STATUS_OK;
    }
    /* If merging coplanar facets goes wrong, shaking the points by a few bits avoids the need. */
    char attempts[][16] = {"qhull Pp", "qhull Pp QJ"};
    for (int i = 0; i < 2; i++) {
        b.corners.count = 0;
        if (run_qhull(&b, attempts[i]) && (i == 1 || every_face_has_area(&b))) {
            const polytope_outcome outcome = join_faces(&b, built);
            if (outcome != POLYTOPE_NOT_A_SURFACE) {
                return outcome == POLYTOPE_BUILT ? STATUS_OK : error_no_memory(err, "the hull");
            }
        }
    }
    return error_no_memory(err, "the hull");
}
