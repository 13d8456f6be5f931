#include "crowd.h"

#include <stdio.h>
#include <string.h>

#include "referee.h"
#include "support/random.h"
#include "unit/world/rig.h"

enum {
    LEVEL_ID = 1,
    FIRST_ID = 2,
    SPAWN_TRIES = 10000,
    SAMPLES = 4,
    TICKS_TO_HANG = 30,
    FAULTS_SHOWN = 10
};

#define TICK (1.0 / 60)
#define GRAVITY 20.0
#define FASTEST_FALL 50.0
#define LONGEST_DASH 4.0
#define SKIN 0.01
#define PROBE 0.02 /* How far a way must be free for one that stayed to be stuck. */
#define DEEPEST 1e-3

const char *const fault_names[FAULT_KINDS] = {"through a triangle", "too deep", "stuck", "jitter"};

typedef struct {
    figure form;
    body_spec body;
    referee judge;
    dvec3 at, was, ground_normal; /* The normal is 0 in the air. */
    dvec3 heading, wanted;
    double rising; /* In metres a second. */
    size_t ticks_on_course, ticks_still;
    bool stood_alone; /* In the last tick it stayed, with nobody near to hold it up. */
} walker;

typedef struct {
    rig rig;
    arena memory;
    random_source random;
    level stage;
    double lowest;
    walker *walkers;
    size_t count, tick;
    walk_record *record;
} crowd;

static bool one_in(crowd *c, uint32_t times) {
    return random_below(&c->random, times) == 0;
}

static bool is_grounded(const walker *w) {
    return dvec3_norm2(w->ground_normal) > 0;
}

static void load_level(crowd *c, const mesh_spec *mesh, triangle *faces) {
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        faces[i / 3].corners[i % 3] =
            dvec3_from_floats(&mesh->vertices[(size_t)3 * mesh->indices[i]]);
        c->lowest = real_min(c->lowest, faces[i / 3].corners[i % 3].y);
    }
    c->stage = level_of(faces, mesh->triangle_count);
    const body_spec ground =
        body_at(LEVEL_ID, rig_shape(&c->rig, &(shape_spec){SHAPE_MESH, .mesh = *mesh}),
                dvec3_splat(0), MOTION_STATIC);
    rig_put(&c->rig, &ground, 1);
}

static void dress(crowd *c, walker *w, uint64_t id) {
    const float radius = (float)random_between(&c->random, 0.2, 0.5);
    const float half_height = (float)random_between(&c->random, 0.1, 0.6);
    const bool is_box = one_in(c, 4);
    const dquat turn =
        dquat_from_spin(dvec3_of(0, one_in(c, 2) ? 0 : random_between(&c->random, 0, PI), 0));
    shape *form =
        is_box ? rig_box(&c->rig, radius, radius + half_height, radius)
               : rig_shape(&c->rig, &(shape_spec){SHAPE_CAPSULE, .round = {radius, half_height}});
    w->body = (body_spec){
        .id = id, .shape = form, .pose = pose_spec_of(dvec3_splat(0), turn), .is_character = true};
    w->body.character.step_height = one_in(c, 8) ? 0 : (float)random_between(&c->random, 0.2, 0.5);
    w->body.character.snap_distance = one_in(c, 4) ? 0 : 0.3f;
    w->form = (figure){is_box, dvec3_of(radius, (double)radius + half_height, radius),
                       dquat_rotate(turn, dvec3_of(1, 0, 0))};
    w->judge.all = &c->stage;
    w->at = w->was = dvec3_splat(-INFINITY);
}

static double gap_to_other(const walker *w, dvec3 at, const walker *other, dvec3 there) {
    const double reach = w->form.half.y + other->form.half.y + w->form.half.x + other->form.half.x;
    return other != w && fabs(there.x - at.x) < reach && dvec3_largest(dvec3_sub(there, at)) < reach
               ? figure_gap(&w->form, at, &other->form, there)
               : INFINITY;
}

static double gap_to_all(crowd *c, walker *w, dvec3 at) {
    double gap = referee_gap(&w->judge, &w->form, at, 2 * SKIN);
    for (const walker *other = c->walkers; other < c->walkers + c->count; other++) {
        gap = real_min(gap, gap_to_other(w, at, other, other->at));
    }
    return gap;
}

/* Whether another may have been in its way at some moment of the tick. */
static bool is_jostled(const crowd *c, const walker *w) {
    for (const walker *other = c->walkers; other < c->walkers + c->count; other++) {
        if (real_min(gap_to_other(w, w->was, other, other->was),
                     gap_to_other(w, w->was, other, other->at)) < PROBE + 2 * SKIN) {
            return true;
        }
    }
    return false;
}

/* Every triangle is as likely as any other, so the crowd gathers where the detail is. */
static bool spawn(crowd *c, walker *w) {
    for (int i = 0; i < SPAWN_TRIES; i++) {
        const dvec3 *corners =
            c->stage.items[random_below(&c->random, (uint32_t)c->stage.count)].face->corners;
        dvec3 at = dvec3_add(dvec3_lerp(dvec3_lerp(corners[0], corners[1], 0.5), corners[2], 0.3),
                             random_in_cube(&c->random, 1));
        at.y += w->form.half.y;
        if (gap_to_all(c, w, at) > SKIN) {
            w->at = at;
            w->ground_normal = dvec3_splat(0);
            w->rising = 0;
            w->ticks_still = 0;
            w->stood_alone = false;
            memcpy(w->body.pose.position, at.raw, sizeof at);
            return true;
        }
    }
    return false;
}

static void decide(crowd *c, walker *w) {
    if (w->ticks_on_course-- == 0) {
        static const double speeds[] = {0, 0.3, 2, 5, 5, 10};
        const dvec3 way = dvec3_mul(random_direction(&c->random), dvec3_of(1, 0, 1));
        w->heading =
            dvec3_scale(dvec3_unit_or(way, dvec3_of(1, 0, 0)), speeds[random_below(&c->random, 6)]);
        w->ticks_on_course = 10 + random_below(&c->random, 100);
    }
    w->rising = is_grounded(w) && w->rising < 0 ? 0 : w->rising;
    if (is_grounded(w) && one_in(c, 120)) {
        w->rising = random_between(&c->random, 3, 10);
        c->record->jumps++;
    }
    w->rising = real_max(w->rising - GRAVITY * TICK, -FASTEST_FALL);
    w->wanted = dvec3_scale(dvec3_add(w->heading, dvec3_of(0, w->rising, 0)), TICK);
    if (one_in(c, 200)) {
        const dvec3 dash = random_direction(&c->random);
        w->wanted = dvec3_scale(dash, random_between(&c->random, 0.5, LONGEST_DASH));
    }
}

static void blame(crowd *c, const walker *w, fault_kind kind) {
    if (c->record->faults[kind]++ < FAULTS_SHOWN) {
        printf("%s: tick %zu, %s %zu went from (%.6f, %.6f, %.6f) to (%.6f, %.6f, %.6f), asked for "
               "(%g, %g, %g)\n",
               fault_names[kind], c->tick, w->form.is_box ? "box" : "capsule", (size_t)w->body.id,
               w->was.x, w->was.y, w->was.z, w->at.x, w->at.y, w->at.z, w->wanted.x, w->wanted.y,
               w->wanted.z);
    }
}

/* Whether it could have gone that way, and come no nearer to anything than it was. */
static bool is_free(walker *w, dvec3 way) {
    if (dvec3_norm(way) < 1e-3) {
        return false;
    }
    const double least = SKIN - 1e-4;
    way = dvec3_scale(way, real_min(1, PROBE / dvec3_norm(way)));
    double gap = referee_gap(&w->judge, &w->form, w->was, 2 * SKIN);
    for (int i = 1; i <= SAMPLES; i++) {
        const double next = referee_gap(&w->judge, &w->form,
                                        dvec3_step(w->was, way, (double)i / SAMPLES), 2 * SKIN);
        if (next < least || next < real_min(gap, SKIN + 1e-4) - 1e-7) {
            return false;
        }
        gap = next;
    }
    return true;
}

/* `stood_on` is the normal of the ground that it started on. */
static bool is_stuck(walker *w, dvec3 stood_on) {
    const dvec3 across = dvec3_of(w->wanted.x, 0, w->wanted.z);
    const dvec3 along_ground = dvec3_step(across, stood_on, -dvec3_dot(across, stood_on));
    if (!is_grounded(w)) {
        return is_free(w, w->wanted) ||
               (w->ticks_still > TICKS_TO_HANG && w->wanted.y < 0 && dvec3_norm2(across) == 0);
    }
    return is_free(w, across) || is_free(w, along_ground) ||
           (w->wanted.y > 0 && is_free(w, w->wanted));
}

static void judge(crowd *c, walker *w, dvec3 stood_on, bool was_carried) {
    const character_spec *spec = &w->body.character;
    const double moved = dvec3_distance(w->was, w->at);
    const double gap = gap_to_all(c, w, w->at);
    const double most =
        1.5 * dvec3_norm(w->wanted) + spec->step_height + spec->snap_distance + SKIN;
    c->record->metres += moved;
    c->record->least_gap = real_min(c->record->least_gap, gap);
    if (!(gap >= -DEEPEST)) {
        blame(c, w, FAULT_DEEP);
    }
    if (!referee_finds_way(&w->judge, &w->form, w->was, w->at,
                           most + (was_carried ? 1.5 * LONGEST_DASH : 0))) {
        blame(c, w, FAULT_THROUGH);
    }
    const bool rests = w->stood_alone && dvec3_norm2(stood_on) > 0 && !was_carried &&
                       w->wanted.x == 0 && w->wanted.z == 0 && w->wanted.y <= 0;
    if (rests && moved > 0 && is_grounded(w) && !is_jostled(c, w)) {
        blame(c, w, FAULT_JITTER);
    }
    w->ticks_still = moved < 1e-4 ? w->ticks_still + 1 : 0;
    w->stood_alone = w->ticks_still > 0 && !is_jostled(c, w);
    if (w->stood_alone && !was_carried && is_stuck(w, stood_on)) {
        blame(c, w, FAULT_STUCK);
    }
}

static bool play_tick(crowd *c, uint64_t *grounds) {
    const arena_mark mark = arena_save(&c->memory);
    uint64_t *ids = ARENA_ARRAY(&c->memory, uint64_t, c->count);
    vec3s *displacements = ARENA_ARRAY(&c->memory, vec3s, c->count);
    body_spec *put = ARENA_ARRAY(&c->memory, body_spec, c->count);
    if (ids == NULL || displacements == NULL || put == NULL) {
        return false;
    }
    tick_input input = {.put = put, .moves = {c->count, ids, displacements->raw}};
    for (size_t i = 0; i < c->count; i++) {
        walker *w = &c->walkers[i];
        if (w->at.y < c->lowest - 5 || one_in(c, 1000)) {
            if (!spawn(c, w)) {
                return false;
            }
            put[input.put_count++] = w->body;
        }
        w->was = w->at;
        decide(c, w);
        ids[i] = w->body.id;
        displacements[i] = dvec3_narrow(w->wanted);
    }
    const move_results moved = rig_tick(&c->rig, input).moves;
    for (size_t i = 0; i < c->count; i++) {
        c->walkers[i].at = dvec3_from_doubles(&moved.positions[3 * i]);
    }
    for (size_t i = 0; i < c->count; i++) {
        walker *w = &c->walkers[i];
        const dvec3 stood_on = w->ground_normal;
        w->ground_normal = dvec3_from_floats(&moved.ground_normals[3 * i]);
        judge(c, w, stood_on, grounds[i] >= FIRST_ID);
        grounds[i] = moved.ground[i];
        c->record->grounded += is_grounded(w);
    }
    c->record->moves += c->count;
    c->record->bumps += moved.hits.count;
    arena_restore(&c->memory, mark);
    return true;
}

bool crowd_walk(const mesh_spec *mesh, const walk_plan *plan, walk_record *record) {
    *record = (walk_record){.least_gap = INFINITY};
    crowd c = {.random = {plan->seed}, .lowest = INFINITY, .record = record};
    triangle *faces = ARENA_ARRAY(&c.memory, triangle, mesh->triangle_count);
    uint64_t *grounds = ARENA_ZEROED(&c.memory, uint64_t, plan->characters);
    c.walkers = ARENA_ZEROED(&c.memory, walker, plan->characters);
    bool fits = faces != NULL && grounds != NULL && c.walkers != NULL;
    rig_open(&c.rig, 0.005f);
    if (fits) {
        load_level(&c, mesh, faces);
    }
    for (; fits && c.count < plan->characters; c.count++) {
        dress(&c, &c.walkers[c.count], FIRST_ID + c.count);
    }
    for (; fits && c.tick < plan->ticks; c.tick++) {
        fits = play_tick(&c, grounds);
    }
    for (size_t i = 0; i < c.count; i++) {
        referee_free(&c.walkers[i].judge);
    }
    level_free(&c.stage);
    rig_close(&c.rig);
    arena_free(&c.memory);
    return fits;
}
