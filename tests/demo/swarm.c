#include "swarm.h"

/* Lengths are in metres, and are multiplied by the level's scale. */
static const double CONTACT_DISTANCE = 0.005;
static const double CLEARANCE = 0.02;
/* A nudge is not swept, so it stays well below the half thickness of the thinnest body. */
static const double MAX_NUDGE = 0.04;
static const double GRAVITY = 5;
static const double MAX_SPIN = 9; /* Radians a second. */
static const double PROBE_DEPTH = 0.8;
static const double TICK_SECONDS = 1.0 / SWARM_TICK_HZ;

enum { LEVEL_SHAPE = 1, FIRST_BODY_SHAPE = 2, ONE_FAST_IN = 9, STALLED_TICKS = 30 };

/* ---- Shapes ---- */

static void add_probe(swarm_kind *kind, vec extreme) {
    kind->probes[kind->probe_count++] = vec_scale(extreme, PROBE_DEPTH);
}

static cld_shape make_capsule(swarm_kind *kind, double scale) {
    const double radius = 0.13 * scale;
    const double half_height = 0.3 * scale;
    add_probe(kind, (vec){0, half_height + radius, 0});
    add_probe(kind, (vec){0, -half_height - radius, 0});
    return cld_shape_capsule((float)radius, (float)half_height);
}

static cld_shape make_box(swarm_kind *kind, double scale) {
    const vec half = vec_scale((vec){0.35, 0.15, 0.25}, scale);
    for (int i = 0; i < 8; i++) {
        add_probe(kind, (vec){i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y,
                              i & 4 ? half.z : -half.z});
    }
    return cld_shape_box((float)half.x, (float)half.y, (float)half.z);
}

enum { GEM_CORNERS = 12 };

/* An icosahedron, stretched so that its turning matters. */
static cld_shape make_gem(swarm_kind *kind, double scale, cld_vec3 corners[GEM_CORNERS]) {
    for (int i = 0; i < GEM_CORNERS; i++) {
        double unit[3] = {0};
        unit[i % 3] = i & 1 ? 1 : -1;
        unit[(i + 1) % 3] = i & 2 ? 1.618 : -1.618;
        const vec corner = vec_scale((vec){0.24 * unit[0], 0.13 * unit[1], 0.16 * unit[2]}, scale);
        add_probe(kind, corner);
        corners[i] = vec_narrow(corner);
    }
    return cld_shape_hull(corners, GEM_CORNERS);
}

static cld_code register_shapes(swarm *self, cld_client *client) {
    const level *stage = self->stage;
    for (size_t i = 0; i < SWARM_KINDS; i++) {
        add_probe(&self->kinds[i], (vec){0});
    }
    cld_vec3 corners[GEM_CORNERS];
    const cld_shape shapes[SWARM_KINDS] = {
        cld_shape_sphere((float)(0.2 * stage->scale)),
        make_capsule(&self->kinds[1], stage->scale),
        make_box(&self->kinds[2], stage->scale),
        make_gem(&self->kinds[3], stage->scale, corners),
    };
    const cld_shape mesh =
        cld_shape_mesh(stage->vertices, stage->vertex_count, stage->indices, stage->triangle_count);
    cld_code code = cld_register_shape(client, LEVEL_SHAPE, mesh, NULL);
    for (size_t i = 0; code == CLD_OK && i < SWARM_KINDS; i++) {
        code = cld_register_shape(client, FIRST_BODY_SHAPE + i, shapes[i], NULL);
    }
    return code;
}

/* ---- Flying ---- */

static vec random_spin(dice *rng) {
    const vec axis = dice_direction(rng);
    return vec_scale(axis, dice_between(rng, 1, MAX_SPIN));
}

static void spawn(swarm *self, swarm_body *body) {
    const level_spawn place = level_pick_spawn(self->stage, &self->rng);
    body->pose.position = place.position;
    body->pose.rotation = quat_turn((cld_quat){0, 0, 0, 1}, random_spin(&self->rng));
    body->velocity = vec_scale(place.heading, body->speed);
    body->spin = random_spin(&self->rng);
    body->placed = true;
    body->stalled_ticks = 0;
}

cld_code swarm_start(swarm *self, cld_client *client, const level *stage, cld_motion motion,
                     uint64_t seed) {
    *self = (swarm){.stage = stage, .motion = motion, .rng = {seed}};
    for (size_t i = 0; i < SWARM_BODIES; i++) {
        swarm_body *body = &self->bodies[i];
        const bool fast = i % ONE_FAST_IN == 0;
        self->ids[i] = SWARM_FIRST_ID + i;
        body->kind = &self->kinds[i % SWARM_KINDS];
        body->speed =
            stage->scale * dice_between(&self->rng, fast ? 100 : 4, fast ? SWARM_TOP_SPEED : 15);
        spawn(self, body);
    }
    const float near = (float)(CONTACT_DISTANCE * stage->scale);
    const cld_open_options world = {
        .world = SWARM_WORLD, .settings = {.contact_distance = near, .penetration_depth = near}};
    const cld_code code = cld_open(client, &world, NULL);
    return code == CLD_OK ? register_shapes(self, client) : code;
}

static cld_pose pose_at(const swarm_body *body, double time) {
    const double seconds = time * TICK_SECONDS;
    return (cld_pose){vec_along(body->pose.position, body->velocity, seconds),
                      quat_turn(body->pose.rotation, vec_scale(body->spin, seconds))};
}

/* The server stops nothing, so it has a body that bounced beyond the wall, and in contact with it.
 * While a contact lasts, touching at a like angle is no news. Removing the body and putting it
 * back makes a new one without contacts, whose very next touch is a BEGIN. */
cld_tick_input swarm_plan(swarm *self) {
    cld_tick_input tick = {.number = ++self->ticks,
                           .remove = self->removed,
                           .put = self->put,
                           .transforms = {.count = SWARM_BODIES,
                                          .ids = self->ids,
                                          .positions = self->positions,
                                          .rotations = self->rotations}};
    if (tick.number == 1) {
        self->put[tick.put_count++] = (cld_body){.id = SWARM_LEVEL_ID,
                                                 .shape.id = LEVEL_SHAPE,
                                                 .pose.position = self->stage->origin,
                                                 .motion = CLD_MOTION_STATIC};
        for (size_t i = 0; self->stage->closed && i < OBSTACLE_COUNT; i++) {
            self->put[tick.put_count] = obstacle_body(i);
            self->put[tick.put_count++].id = SWARM_LEVEL_ID + 1 + i;
        }
    }
    for (size_t i = 0; i < SWARM_BODIES; i++) {
        swarm_body *body = &self->bodies[i];
        if (body->placed && tick.number > 1) {
            self->removed[tick.remove_count++] = self->ids[i];
        }
        if (body->placed) {
            self->put[tick.put_count++] = (cld_body){.id = self->ids[i],
                                                     .shape.id = FIRST_BODY_SHAPE + i % SWARM_KINDS,
                                                     .pose = body->pose,
                                                     .motion = self->motion};
        }
        body->placed = false;
        const cld_pose goal = pose_at(body, 1);
        self->positions[i] = goal.position;
        self->rotations[i] = goal.rotation;
    }
    return tick;
}

/* ---- Bouncing ---- */

typedef struct {
    bool happened;
    double time, distance;
    vec normal; /* Toward the body. */
} touch;

/* Of equal times the earlier row stays, and that is the level's: walls come before other bodies. */
static void keep_first(touch *first, uint64_t id, const cld_contact *contact, double side) {
    const uint64_t index = id - SWARM_FIRST_ID;
    if (index < SWARM_BODIES && (!first[index].happened || contact->time < first[index].time)) {
        first[index] = (touch){true, contact->time, contact->distance,
                               vec_scale(vec_widen(contact->normal), side)};
    }
}

static void advance(const swarm *self, swarm_body *body, double time) {
    body->pose = pose_at(body, time);
    body->velocity.y -= GRAVITY * self->stage->scale * time * TICK_SECONDS;
    body->stalled_ticks = time > 0 ? 0 : body->stalled_ticks + 1;
}

static void bounce(swarm *self, swarm_body *body, const touch *hit) {
    const double scale = self->stage->scale;
    const double nudge = fmin(CLEARANCE * scale - hit->distance, MAX_NUDGE * scale);
    body->pose.position = vec_along(body->pose.position, hit->normal, nudge);

    /* A mirror bounce, but never so flat that the body skims along touching at every tick. */
    const vec heading = vec_unit(body->velocity);
    const double outward = vec_dot(heading, hit->normal);
    const vec mirrored = vec_along(heading, hit->normal, fmax(fabs(outward), 0.3) - outward);
    body->velocity = vec_scale(vec_unit(mirrored), body->speed);
    body->spin = random_spin(&self->rng);
    body->placed = true;
    self->bounces++;
}

void swarm_steer(swarm *self, const cld_contacts *contacts) {
    touch first[SWARM_BODIES] = {0};
    for (size_t i = 0; i < contacts->count; i++) {
        const cld_contact contact = cld_contact_at(contacts, i);
        if (contact.event == CLD_EVENT_BEGIN || contact.event == CLD_EVENT_IMPACT) {
            keep_first(first, contact.a, &contact, -1);
            keep_first(first, contact.b, &contact, 1);
        }
    }
    for (size_t i = 0; i < SWARM_BODIES; i++) {
        swarm_body *body = &self->bodies[i];
        advance(self, body, first[i].happened ? first[i].time : 1);
        if (first[i].happened) {
            bounce(self, body, &first[i]);
        }
        /* In an open level a body may fall out, or have been spawned inside the furniture. */
        if (!self->stage->closed && (level_is_far(self->stage, body->pose.position) ||
                                     body->stalled_ticks >= STALLED_TICKS)) {
            spawn(self, body);
            self->respawns++;
        }
    }
}
