#include "simulation/draft.h"

enum { BALL = 1, CUBE };

/* Enough that the cube is built in the background. */
enum { CUBE_POINTS = 200 };

static double random_place(stage *scene) {
    return 1 + random_below(&scene->random, MODEL_PLACES);
}

static void add_put(draft *self, uint64_t id, double place) {
    const size_t row = self->tick.n_put++;
    self->put_at[row][0] = place;
    self->poses[row] = *MESSAGE(Pose, pose, .n_position = 3, .position = self->put_at[row]);
    self->bodies[row] =
        *MESSAGE(Body, body, .id = id, .shape = &self->shape, .pose = &self->poses[row],
                 .motion = COLLIDE__V1__MOTION__MOTION_DISCRETE);
    self->put[row] = &self->bodies[row];
}

static void add_transform(draft *self, uint64_t id, double place) {
    const size_t row = self->transforms.n_ids++;
    self->transforms.n_positions += 3;
    self->moved[row] = id;
    self->moved_to[row][0] = place;
}

void draft_compose(draft *self, stage *scene, const layout *before, uint64_t number) {
    *self = (draft){
        .tick = *MESSAGE(Tick, tick, .number = number, .remove = self->removed, .put = self->put,
                         .transforms = &self->transforms, .detail = &self->detail),
        .ball = *MESSAGE(Sphere, sphere, .radius = 0.5f),
        .shape = *MESSAGE(Shape, shape, .kind_case = COLLIDE__V1__SHAPE__KIND_SPHERE,
                          .sphere = &self->ball),
        .transforms = *MESSAGE(Transforms, transforms, .ids = self->moved,
                               .positions = (double *)self->moved_to),
        .detail = *MESSAGE(Detail, detail, .stay = stage_one_in(scene, 4)),
    };
    if (stage_one_in(scene, 6)) {
        self->shape_id = stage_one_in(scene, 3) ? CUBE : BALL;
        self->shape = *SHAPE_ID(self->shape_id);
        self->releases = stage_one_in(scene, 2);
    }
    for (uint64_t id = 1; id <= MODEL_BODIES; id++) {
        bool present = before->places[id - 1] != 0;
        if (present && stage_one_in(scene, 16)) {
            self->removed[self->tick.n_remove++] = id;
            present = false;
        }
        if (stage_one_in(scene, present ? 32 : 4)) {
            add_put(self, id, random_place(scene));
        } else if (present && stage_one_in(scene, 3)) {
            add_transform(self, id, random_place(scene));
        }
    }
}

static void register_cube(line *through) {
    float points[3 * CUBE_POINTS] = {0};
    for (int i = 0; i < 3 * 8; i++) {
        points[i] = (i / 3 >> i % 3 & 1) ? 0.5f : -0.5f;
    }
    line_send(through, REGISTER(CUBE, SHAPE(HULL, Hull, hull, .n_points = ARRAY_COUNT(points),
                                            .points = points)));
}

void draft_send(draft *self, line *through) {
    if (self->shape_id == CUBE) {
        register_cube(through);
    } else if (self->shape_id == BALL) {
        line_send(through, REGISTER(BALL, SPHERE(0.5f)));
    }
    line_send(through, MESSAGE(Request, request, .kind_case = COLLIDE__V1__REQUEST__KIND_TICK,
                               .tick = &self->tick));
    if (self->releases) {
        line_send(through, RELEASE(self->shape_id));
    }
}
