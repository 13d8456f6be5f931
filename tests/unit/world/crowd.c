#include "crowd.h"

#include <string.h>

static bool one_in(crowd *c, uint32_t count) {
    return random_below(&c->random, count) == 0;
}

void crowd_start(crowd *c, rig *r, uint64_t seed) {
    *c = (crowd){.model = {.settings = world_get_settings(r->space)}, .random = {seed}};
    for (int i = 0; i < CROWD_SHAPES; i++) {
        const double size = i < FORM_COUNT ? 0.5 : 1.5;
        c->shapes[i] = specimen_of(r, (form)(i % FORM_COUNT), size, &c->random).shape;
    }
    c->centre = random_in_cube(&c->random, one_in(c, 3) ? 1e6 : 1);
    c->half_width = random_between(&c->random, 3, 7);
    /* Huge ids are in one order by their high halves, and in another by their low ones. */
    const uint64_t stride = one_in(c, 2) ? 1 : UINT64_C(0x03ffffff9e3779b9);
    for (uint64_t i = 0; i < MODEL_BODIES; i++) {
        c->model.bodies[i].spec.id = (i + 1) * stride;
    }
}

dvec3 crowd_somewhere(crowd *c) {
    return dvec3_add(c->centre, random_in_cube(&c->random, c->half_width));
}

static void expect_rejection(crowd *c, const char *field, size_t row, status code) {
    c->rejections[c->rejection_count++] = (rejection){field, (uint32_t)row, {.code = code}};
}

static void draw_removals(crowd *c, tick_input *input) {
    for (int i = 0; i < MODEL_BODIES; i++) {
        if (c->model.bodies[i].present && one_in(c, 40)) {
            c->removed[input->remove_count++] = c->model.bodies[i].spec.id;
            model_remove(&c->model, i);
        }
    }
    if (input->remove_count > 0 && one_in(c, 4)) {
        expect_rejection(c, "remove", input->remove_count, STATUS_NOT_FOUND);
        c->removed[input->remove_count++] = c->removed[0];
    }
}

static body_spec changed_body(crowd *c, const model_body *former) {
    body_spec spec = former->spec;
    const bool is_new = spec.shape == NULL;
    spec.pose = pose_spec_of(former->at.position, former->at.rotation);
    if (is_new || one_in(c, 3)) {
        const dvec3 position = crowd_somewhere(c);
        spec.pose = pose_spec_of(position, random_rotation(&c->random));
    }
    if (is_new || one_in(c, 3)) {
        spec.shape = c->shapes[random_below(&c->random, CROWD_SHAPES)];
    }
    if (is_new || one_in(c, 3)) {
        spec.motion = (body_motion)(random_below(&c->random, 5) % 3);
    }
    if (is_new || one_in(c, 2)) {
        spec.layer = 21 * random_below(&c->random, 4);
        spec.ignore_layers = one_in(c, 4) ? random_bits(&c->random) : one_in(c, 8) ? UINT64_MAX : 0;
        spec.group = random_below(&c->random, 3);
        spec.sensor = one_in(c, 5);
    }
    return spec;
}

static void draw_puts(crowd *c, tick_input *input) {
    const uint32_t first = random_below(&c->random, MODEL_BODIES);
    for (uint32_t k = 0; k < MODEL_BODIES; k++) {
        const int i = (int)((first + 5 * k) % MODEL_BODIES);
        if (one_in(c, c->model.bodies[i].present ? 20 : 2)) {
            c->put[input->put_count] = changed_body(c, &c->model.bodies[i]);
            model_put(&c->model, i, &c->put[input->put_count++]);
        }
    }
    if (input->put_count > 0 && one_in(c, 4)) {
        expect_rejection(c, "put", input->put_count, STATUS_INVALID_ARGUMENT);
        c->put[input->put_count] = c->put[0];
        c->put[input->put_count++].pose.position[0] += 1;
    }
}

/* Most keep their course, at speeds from a crawl to a few sizes a tick. */
static dvec3 next_position(crowd *c, int index) {
    static const double speeds[] = {0, 0.002, 0.02, 0.02, 0.1, 0.1, 0.4, 2};
    const dvec3 from = c->model.bodies[index].at.position;
    if (one_in(c, 10) || dvec3_norm2(c->velocities[index]) == 0) {
        const double speed = speeds[random_below(&c->random, 8)];
        c->velocities[index] = dvec3_scale(random_direction(&c->random), speed);
    }
    const dvec3 to = dvec3_add(from, c->velocities[index]);
    return one_in(c, 60) || dvec3_largest(dvec3_sub(to, c->centre)) > c->half_width + 1
               ? crowd_somewhere(c)
               : to;
}

static void draw_transform(crowd *c, int index, transform_columns *columns) {
    static const double angles[] = {0, 0, 0, 0.003, 0.03, 0.03, 0.03, 0.3, 0.3, 3, 9};
    const model_body *moving = &c->model.bodies[index];
    const size_t row = columns->count++;
    const double angle = angles[random_below(&c->random, columns->spins == NULL ? 10 : 11)];
    const dvec3 spin = dvec3_scale(random_direction(&c->random), angle);
    const dvec3 position = next_position(c, index);
    const pose_spec to =
        pose_spec_of(position, dquat_mul(dquat_from_spin(spin), moving->at.rotation));
    const vec3s given_spin = dvec3_narrow(angle >= 3 ? spin : dvec3_splat(0));
    const bool jumps = one_in(c, 15);
    c->moved[row] = moving->spec.id;
    memcpy(&c->positions[3 * row], to.position, sizeof to.position);
    memcpy(&c->rotations[4 * row], to.rotation, sizeof to.rotation);
    memcpy(&c->spins[3 * row], given_spin.raw, sizeof given_spin.raw);
    if (row == 2 && one_in(c, 4)) {
        c->positions[3 * row + 1] = NAN;
        expect_rejection(c, "transforms", row, STATUS_INVALID_ARGUMENT);
        return;
    }
    if (jumps) {
        c->teleported[columns->teleport_count++] = moving->spec.id;
    }
    model_transform(&c->model, index, position, columns->rotations == NULL ? NULL : to.rotation,
                    columns->spins == NULL ? NULL : given_spin.raw, jumps);
}

tick_input crowd_next_tick(crowd *c) {
    tick_input input = {
        .remove = c->removed,
        .put = c->put,
        .transforms = {.ids = c->moved, .positions = c->positions, .teleports = c->teleported}};
    c->rejection_count = 0;
    if (one_in(c, 3)) {
        draw_removals(c, &input);
        draw_puts(c, &input);
    }
    model_end_puts(&c->model);
    input.detail.stay = one_in(c, 2);
    input.detail.sites = one_in(c, 2);
    input.detail.manifolds = one_in(c, 4);
    input.transforms.rotations = one_in(c, 4) ? NULL : c->rotations;
    input.transforms.spins = input.transforms.rotations != NULL && one_in(c, 3) ? c->spins : NULL;
    const uint32_t rarity = one_in(c, 2) ? 30 : 1 + random_below(&c->random, 2);
    for (int i = MODEL_BODIES - 1; i >= 0; i--) {
        const model_body *candidate = &c->model.bodies[i];
        if (candidate->present &&
            one_in(c, candidate->spec.motion == MOTION_STATIC ? 10 * rarity : rarity)) {
            draw_transform(c, i, &input.transforms);
        }
    }
    return input;
}
