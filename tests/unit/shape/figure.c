#include "unit/shape/figure.h"

#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"

static bounds box_around(const oracle_set *set) {
    dvec3 low = dvec3_splat(INFINITY);
    dvec3 high = dvec3_splat(-INFINITY);
    for (uint32_t i = 0; i < set->count; i++) {
        low = dvec3_min(low, set->points[i]);
        high = dvec3_max(high, set->points[i]);
    }
    for (int k = 0; set->count == 0 && k < 3; k++) {
        const dvec3 axis = dvec3_of(k == 0, k == 1, k == 2);
        low.raw[k] = oracle_support(set, dvec3_negate(axis)).raw[k];
        high.raw[k] = oracle_support(set, axis).raw[k];
    }
    return bounds_grown(bounds_between(low, high), set->radius);
}

static void add_mapped(figure *form, const oracle_set *set, const pose *map) {
    EXPECT(form->count < FIGURE_MAX_SETS && form->point_count + set->count <= FIGURE_MAX_POINTS,
           "the figure is full");
    form->sets[form->count] = oracle_mapped(set, map, &form->points[form->point_count]);
    form->boxes[form->count] = box_around(&form->sets[form->count]);
    form->point_count += set->count;
    form->count++;
}

void figure_add(figure *form, const oracle_set *set) {
    const pose same = pose_from_offset(dvec3_splat(0));
    add_mapped(form, set, &same);
}

void figure_add_mosaic(figure *form, mosaic curved) {
    EXPECT(form->mosaic_count < FIGURE_MAX_MOSAICS, "the figure is full");
    form->mosaics[form->mosaic_count++] = curved;
}

static void add_mosaics(figure *form, const figure *other, const pose *map, dvec3 scale) {
    for (uint32_t i = 0; i < other->mosaic_count; i++) {
        mosaic curved = other->mosaics[i];
        curved.map = pose_compose(map, &curved.map);
        curved.stretch *= dvec3_largest(dvec3_abs(scale));
        curved.even &= fabs(scale.x) == fabs(scale.y) && fabs(scale.x) == fabs(scale.z);
        figure_add_mosaic(form, curved);
    }
}

void figure_add_mapped(figure *form, const figure *other, const pose *rigid) {
    for (uint32_t i = 0; i < other->count; i++) {
        add_mapped(form, &other->sets[i], rigid);
    }
    add_mosaics(form, other, rigid, dvec3_splat(1));
}

void figure_add_scaled(figure *form, const figure *other, dvec3 scale) {
    for (const oracle_set *set = other->sets; set < other->sets + other->count; set++) {
        const oracle_set plain = set->radius > 0 ? oracle_without_radius(set) : *set;
        add_mapped(form, &plain, &(pose){.rotation = dmat3_diagonal(scale)});
    }
    add_mosaics(form, other, &(pose){.rotation = dmat3_diagonal(scale)}, scale);
}

static bool boxes_nearer_than(const bounds *a, const bounds *b, double level) {
    const dvec3 gaps =
        dvec3_sub(dvec3_abs(dvec3_sub(a->centre, b->centre)), dvec3_add(a->half, b->half));
    return real_max(real_max(gaps.x, gaps.y), gaps.z) < level &&
           (level <= 0 || bounds_gap(a, b) < level);
}

static mosaic_side side_of(const figure *form, uint32_t i) {
    return i < form->count ? (mosaic_side){.convex = &form->sets[i]}
                           : (mosaic_side){.curved = &form->mosaics[i - form->count]};
}

static bool mosaics_nearer_than(const figure *a, const figure *b, double level, dvec3 hint) {
    for (uint32_t i = 0; i < a->count + a->mosaic_count; i++) {
        for (uint32_t k = i < a->count ? b->count : 0; k < b->count + b->mosaic_count; k++) {
            if (mosaic_nearer_than(side_of(a, i), side_of(b, k), level, hint)) {
                return true;
            }
        }
    }
    return false;
}

bool figure_nearer_than(const figure *a, const figure *b, double level, dvec3 hint) {
    for (uint32_t i = 0; i < a->count; i++) {
        for (uint32_t k = 0; k < b->count; k++) {
            if (boxes_nearer_than(&a->boxes[i], &b->boxes[k], level) &&
                oracle_nearer_than(&a->sets[i], &b->sets[k], level, hint)) {
                return true;
            }
        }
    }
    return mosaics_nearer_than(a, b, level, hint);
}

bool figure_near_point(const figure *form, dvec3 point, double reach) {
    figure spot;
    const oracle_set set = oracle_hull(&point, 1);
    figure_clear(&spot);
    figure_add(&spot, &set);
    return figure_nearer_than(form, &spot, reach, dvec3_of(0, 1, 0));
}

dvec3 figure_support(const figure *form, dvec3 direction) {
    dvec3 best = dvec3_splat(0);
    for (uint32_t i = 0; i < form->count + form->mosaic_count; i++) {
        const mosaic_side side = side_of(form, i);
        const dvec3 point = side.curved != NULL ? mosaic_support(side.curved, direction)
                                                : dvec3_step(oracle_support(side.convex, direction),
                                                             direction, side.convex->radius);
        best = i == 0 || dvec3_dot(point, direction) > dvec3_dot(best, direction) ? point : best;
    }
    return best;
}

double figure_gap(const figure *a, const figure *b, dvec3 normal) {
    return dvec3_dot(normal,
                     dvec3_sub(figure_support(b, dvec3_negate(normal)), figure_support(a, normal)));
}

dvec3 figure_some_point(const figure *form, random_source *rng) {
    const mosaic_side side = side_of(form, random_below(rng, form->count + form->mosaic_count));
    const oracle_set *set = side.convex;
    dvec3 point = dvec3_splat(0);
    if (side.curved != NULL) {
        /* Its origin is often a centre of curvature, or a singular point. */
        return random_below(rng, 5) == 0 ? side.curved->map.position
                                         : mosaic_some_point(side.curved, rng, &point);
    }
    for (uint32_t i = 0, count = 1 + random_below(rng, 3); i < count; i++) {
        const dvec3 way = awkward_direction(rng);
        const double share = i == 0 ? 1 : i == 1 ? 0.5 : random_between(rng, 0, 1);
        point = dvec3_lerp(point, dvec3_step(oracle_support(set, way), way, set->radius), share);
    }
    return point;
}
