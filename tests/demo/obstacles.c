#include "obstacles.h"

#include "space.h"

/* None reaches further from its origin. */
static const double REACH = 1.51;
static const double SKIN = 0.005;

enum { PIPE_POINTS = 10 };

#define HOOP_RADIUS 1.2f
#define HOOP_THICKNESS 0.3f
#define PIPE_RADIUS 1.0
#define PIPE_HALF_LENGTH 1.0

static bool in_hoop(vec p) {
    return hypot(hypot(p.x, p.z) - HOOP_RADIUS, p.y) <= HOOP_THICKNESS;
}

static const cld_term BLOCK[] = {{1, 4, 0, 0}, {1, 0, 4, 0}, {1, 0, 0, 4}, {-1, 0, 0, 0}};

static bool in_block(vec p) {
    return pow(p.x, 4) + pow(p.y, 4) + pow(p.z, 4) <= 1;
}

#define RIB(x, y)                                                                                  \
    {(x)*PIPE_RADIUS, (y)*PIPE_RADIUS, -PIPE_HALF_LENGTH}, {                                       \
        (x) * PIPE_RADIUS, (y)*PIPE_RADIUS, PIPE_HALF_LENGTH                                       \
    }

static const cld_nurbs_patch PIPE = {
    .degree_u = 2,
    .degree_v = 1,
    .count_u = PIPE_POINTS / 2,
    .count_v = 2,
    .knots_u = (const double[]){0, 0, 0, 1, 1, 2, 2, 2},
    .knots_v = (const double[]){0, 0, 1, 1},
    .points =
        (const cld_dvec3[PIPE_POINTS]){RIB(-1, 0), RIB(-1, -1), RIB(0, -1), RIB(1, -1), RIB(1, 0)},
    .weights =
        (const double[PIPE_POINTS]){1, 1, M_SQRT1_2, M_SQRT1_2, 1, 1, M_SQRT1_2, M_SQRT1_2, 1, 1},
};

static bool in_pipe(vec p) {
    return p.y <= 0 && fabs(p.z) <= PIPE_HALF_LENGTH && fabs(hypot(p.x, p.y) - PIPE_RADIUS) <= SKIN;
}

static cld_pose pose_of(size_t index) {
    const double along = (double)index / OBSTACLE_COUNT;
    double middle[3];
    space_inner_point((double[]){along, 0, 0}, middle);
    return (cld_pose){{middle[0], middle[1], middle[2]},
                      quat_turn((cld_quat){0, 0, 0, 1}, (vec){1 + along, 3 * along, 0.5})};
}

cld_body obstacle_body(size_t index) {
    const cld_shape shapes[OBSTACLE_COUNT] = {
        cld_shape_torus(HOOP_RADIUS, HOOP_THICKNESS),
        cld_shape_implicit(BLOCK, sizeof BLOCK / sizeof *BLOCK, (cld_vec3){2, 2, 2}),
        cld_shape_nurbs(&PIPE, 1),
    };
    return (cld_body){.shape = shapes[index], .pose = pose_of(index), .motion = CLD_MOTION_STATIC};
}

bool obstacles_near(vec point, double margin) {
    bool near = false;
    for (size_t i = 0; i < OBSTACLE_COUNT; i++) {
        near |= vec_length(vec_sub(point, pose_of(i).position)) < REACH + margin;
    }
    return near;
}

double obstacle_entry(size_t index, vec from, vec to) {
    static bool (*const holds[OBSTACLE_COUNT])(vec point) = {in_hoop, in_block, in_pipe};
    const cld_pose pose = pose_of(index);
    const cld_quat back = {-pose.rotation.x, -pose.rotation.y, -pose.rotation.z, pose.rotation.w};
    const vec start = quat_rotate(back, vec_sub(from, pose.position));
    const vec step = quat_rotate(back, vec_sub(to, from));
    const double length = fmax(vec_length(step), SKIN);
    for (double gone = 0; gone <= length;) {
        const vec point = vec_along(start, step, gone / length);
        if (holds[index](point)) {
            return gone / length;
        }
        gone += fmax(vec_length(point) - REACH, SKIN);
    }
    return INFINITY;
}
