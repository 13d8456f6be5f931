#include "inquiry.h"

#include <inttypes.h>
#include <string.h>

#include "shape/raycast.h"
#include "shape/sweep.h"
#include "support/test.h"

enum { BAD_ROW = 66 };

static void draw_filter(crowd *c, inquiry *q) {
    random_source *random = &c->random;
    for (int i = 0; i < 8; i++) {
        q->ignored[i] = i == 0 ? 0 : c->model.bodies[random_below(random, MODEL_BODIES)].spec.id;
    }
    q->question.filter =
        (query_filter){.ignore_layers = random_below(random, 3) == 0 ? random_bits(random) : 0,
                       .ignore_bodies = q->ignored,
                       .ignore_body_count = random_below(random, 9),
                       .ignore_groups = random_below(random, 2) ? q->groups : NULL,
                       .sensors = random_below(random, 2)};
}

void inquiry_draw(crowd *c, query_kind kind, inquiry *q) {
    random_source *random = &c->random;
    for (size_t row = 0; row < INQUIRY_ROWS; row++) {
        for (int end = 0; end < 2; end++) {
            const pose_spec at = pose_spec_of(crowd_somewhere(c), random_rotation(random));
            memcpy(&q->positions[end][3 * row], at.position, sizeof at.position);
            memcpy(&q->rotations[end][4 * row], at.rotation, sizeof at.rotation);
        }
        for (size_t k = 0; k < 3; k++) {
            const bool square = k > 0 && random_below(random, 4) == 0;
            q->directions[3 * row + k] = square ? 0 : (float)random_between(random, -3, 3);
        }
        q->lengths[row] = (float)random_between(random, 0, 10);
        q->groups[row] = random_below(random, 3);
    }
    q->positions[0][3 * BAD_ROW] = NAN;
    const shape *probe = c->shapes[random_below(random, FORM_COUNT)];
    const pose_columns starts = {q->positions[0], random_below(random, 4) ? q->rotations[0] : NULL};
    const pose_columns ends = {q->positions[1], random_below(random, 2) ? q->rotations[1] : NULL};
    q->question = (query){.kind = kind, .max_hits = random_below(random, 4)};
    if (kind == QUERY_RAYS) {
        q->question.rays = (ray_query){INQUIRY_ROWS, q->positions[0], q->directions,
                                       random_below(random, 2) ? q->lengths : NULL};
    } else if (kind == QUERY_SWEEPS) {
        q->question.sweeps = (sweep_query){probe, INQUIRY_ROWS, starts, ends};
    } else {
        q->question.overlaps =
            (overlap_query){probe, INQUIRY_ROWS, starts, (float)random_below(random, 3)};
    }
    draw_filter(c, q);
}

static bool is_visible(const query_filter *filter, size_t row, const model_body *of) {
    bool ignored = (filter->ignore_layers & UINT64_C(1) << of->spec.layer) != 0 ||
                   (of->spec.sensor && !filter->sensors);
    for (size_t i = 0; i < filter->ignore_body_count; i++) {
        ignored |= filter->ignore_bodies[i] == of->spec.id;
    }
    if (filter->ignore_groups != NULL && filter->ignore_groups[row] != 0) {
        ignored |= filter->ignore_groups[row] == of->spec.group;
    }
    return of->present && !ignored;
}

static placement pose_in(const pose_columns *columns, size_t row, dquat otherwise) {
    placement at = {dvec3_from_doubles(&columns->positions[3 * row]), otherwise};
    if (columns->rotations != NULL) {
        dquat_from_floats(&columns->rotations[4 * row], &at.rotation);
    }
    return at;
}

static ray ray_in(const ray_query *rays, size_t row) {
    return (ray){dvec3_from_doubles(&rays->origins[3 * row]),
                 dvec3_unit(dvec3_from_floats(&rays->directions[3 * row]))};
}

/* INFINITY for a miss. */
static double distance_to(model *m, const query *question, size_t row, const model_body *target) {
    if (question->kind == QUERY_RAYS) {
        const pose frame = placement_pose(&target->at);
        const ray line = ray_in(&question->rays, row);
        const ray local = {pose_unapply(&frame, line.origin),
                           dmat3_apply_transposed(&frame.rotation, line.direction)};
        const double length = question->rays.lengths == NULL ? 1e3 : question->rays.lengths[row];
        shape_hit found;
        return shape_raycast(target->spec.shape, &local, length, false, &found) ? found.hit.distance
                                                                                : INFINITY;
    }
    if (question->kind == QUERY_OVERLAPS) {
        const placement at = pose_in(&question->overlaps.poses, row, DQUAT_IDENTITY);
        const pose b_in_a = placement_relative(&target->at, &at);
        contact found;
        return shape_contact(target->spec.shape, question->overlaps.shape, &b_in_a,
                             question->overlaps.max_distance, &(contact_cache){0},
                             &(workspace){.scratch = &m->scratch}, &found, NULL)
                   ? found.near.distance
                   : INFINITY;
    }
    const placement start = pose_in(&question->sweeps.starts, row, DQUAT_IDENTITY);
    const placement end = pose_in(&question->sweeps.ends, row, start.rotation);
    const path route = {start, dvec3_sub(end.position, start.position),
                        dquat_spin_between(start.rotation, end.rotation)};
    const motion move = motion_between(&(path){.start = target->at}, &route);
    timed_contact first;
    return shape_cast(target->spec.shape, question->sweeps.shape, &move, 1,
                      &(workspace){.scratch = &m->scratch}, &first)
               ? first.time
               : INFINITY;
}

static bool is_truncated(const hit_columns *hits, size_t row) {
    for (size_t i = 0; i < hits->truncated_count; i++) {
        if (hits->truncated[i] == row) {
            return true;
        }
    }
    return false;
}

static const char *check_hit(const query *question, const hit_columns *hits, size_t at,
                             double expected) {
    if (question->pick == PICK_ANY) {
        return hits->distances == NULL ? NULL : "PICK_ANY has distances";
    }
    if (at > 0 && hits->rows[at - 1] == hits->rows[at] &&
        !(hits->distances[at - 1] < hits->distances[at] ||
          (hits->distances[at - 1] == hits->distances[at] &&
           hits->bodies[at - 1] < hits->bodies[at]))) {
        return "the hits are not sorted";
    }
    if (question->kind == QUERY_RAYS) {
        const ray line = ray_in(&question->rays, hits->rows[at]);
        if (!(dvec3_distance(dvec3_step(line.origin, line.direction, expected),
                             dvec3_from_doubles(&hits->points[3 * at])) <= ACCURACY &&
              dvec3_dot(dvec3_from_floats(&hits->normals[3 * at]), line.direction) <= 1e-6)) {
            return "a wrong point or normal";
        }
    }
    return fabs(hits->distances[at] - expected) <= ACCURACY ? NULL : "a wrong distance";
}

/* Checks the hits from `*next` that belong to this row. */
static const char *check_row(const model *m, const query *question, const hit_columns *hits,
                             size_t row, const double *distances, size_t *next) {
    size_t count = 0;
    for (int i = 0; i < MODEL_BODIES; i++) {
        count += distances[i] < INFINITY;
    }
    const size_t most = question->pick != PICK_ALL ? 1
                        : question->max_hits == 0  ? MODEL_BODIES
                                                   : question->max_hits;
    bool listed[MODEL_BODIES] = {false};
    double furthest = -INFINITY;
    for (size_t k = 0; k < count && k < most; k++, ++*next) {
        if (*next == hits->count || hits->rows[*next] != row) {
            return "a hit is missing";
        }
        const uint64_t index = hits->bodies[*next] / m->bodies[0].spec.id - 1;
        if (index >= MODEL_BODIES || listed[index] || distances[index] == INFINITY) {
            return "a false hit";
        }
        listed[index] = true;
        furthest = distances[index];
        const char *fault = check_hit(question, hits, *next, distances[index]);
        if (fault != NULL) {
            return fault;
        }
    }
    for (int i = 0; i < MODEL_BODIES && question->pick != PICK_ANY; i++) {
        if (!listed[i] && distances[i] < furthest - ACCURACY) {
            return "a nearer hit is left out";
        }
    }
    if (*next < hits->count && hits->rows[*next] <= row) {
        return "a hit too many";
    }
    return is_truncated(hits, row) == (question->pick == PICK_ALL && count > most)
               ? NULL
               : "a wrong mark of truncation";
}

size_t inquiry_count_faults(rig *r, model *m, query *question, uint64_t seed, size_t *hit_count) {
    static double distances[INQUIRY_ROWS][MODEL_BODIES];
    for (size_t row = 0; row < INQUIRY_ROWS; row++) {
        for (int i = 0; i < MODEL_BODIES; i++) {
            const model_body *target = &m->bodies[i];
            distances[row][i] = row != BAD_ROW && is_visible(&question->filter, row, target)
                                    ? distance_to(m, question, row, target)
                                    : INFINITY;
        }
    }
    size_t faults = 0;
    for (question->pick = PICK_CLOSEST; question->pick <= PICK_ALL; question->pick++) {
        const answer reply = rig_ask(r, question);
        assert_int_equal(reply.kind, ANSWER_HITS);
        assert_int_equal(reply.rejections.count, 1);
        assert_int_equal(reply.rejections.items[0].row, BAD_ROW);
        *hit_count += reply.hits.count;
        for (size_t row = 0, next = 0; row < INQUIRY_ROWS; row++) {
            const char *fault = check_row(m, question, &reply.hits, row, distances[row], &next);
            if (fault != NULL) {
                print_error("seed %" PRIu64 ", pick %d, row %zu: %s\n", seed, question->pick, row,
                            fault);
                faults++;
                break;
            }
        }
    }
    return faults;
}
