/* A ball rolls down one side of a half-pipe and up the other, held by nothing but the contacts that
 * the server reports. It crosses the joints between patches, both along the pipe and across it. */
#include "maths.h"
#include "support/test.h"

enum { PIPE = 1, BALL = 2, TICKS = 330, SECTIONS = 3, PATCHES = 2 * SECTIONS, FACETS = 12 };

static const double RADIUS = 3, HALF_FLOOR = 1, HALF_LENGTH = 4, BALL_RADIUS = 0.25;
static const double GRAVITY = 9.81, TICK_SECONDS = 1.0 / 60;

typedef struct {
    int events[CLD_EVENT_LOST + 1];
    int boundary_contacts;
    unsigned patches_touched; /* A bit for each. */
    double normal_error;      /* The most, against the true pipe's normal. */
    double sharpest_turn;     /* Of the normal in a tick, as a share of what its arc explains. */
    double far_side_height;
} ride;

/* Toward the axis of the nearer wall, or straight up from the floor. */
static vec true_normal(vec centre) {
    const double axis = fmax(-HALF_FLOOR, fmin(centre.x, HALF_FLOOR));
    return vec_unit((vec){axis - centre.x, RADIUS - centre.y, 0});
}

static void note_contact(ride *seen, const cld_contact *stay, vec centre, vec last_normal,
                         double step) {
    const vec normal = vec_widen(stay->normal);
    seen->boundary_contacts += stay->on_a.feature != CLD_FEATURE_FACE;
    seen->patches_touched |= 1u << stay->on_a.element % 32;
    seen->normal_error = fmax(seen->normal_error, vec_length(vec_sub(normal, true_normal(centre))));
    const double explained = step / (RADIUS - BALL_RADIUS);
    seen->sharpest_turn =
        fmax(seen->sharpest_turn, vec_length(vec_sub(normal, last_normal)) / (explained + 1e-3));
    seen->far_side_height = fmax(seen->far_side_height, centre.x > 0 ? centre.y : 0);
}

static ride roll_through(cld_shape pipe) {
    cld_client *client = cld_create(NULL);
    assert_non_null(client);
    assert_int_equal(cld_connect(client, "embedded:"), CLD_OK);
    assert_int_equal(cld_open(client, NULL, NULL), CLD_OK);

    const double start_angle = 1.3, arm = RADIUS - BALL_RADIUS;
    vec centre = {-HALF_FLOOR - arm * sin(start_angle), RADIUS - arm * cos(start_angle), -3};
    vec sent = centre, velocity = {0, 0, 1}, normal = true_normal(centre);
    cld_quat rotation = {0, 0, 0, 1};
    const cld_body bodies[] = {
        {.id = PIPE, .shape = pipe, .motion = CLD_MOTION_STATIC},
        {.id = BALL, .shape = cld_shape_sphere((float)BALL_RADIUS), .pose.position = centre},
    };
    ride seen = {0};
    for (int i = 0; i < TICKS; i++) {
        const vec before = sent;
        velocity.y -= GRAVITY * TICK_SECONDS;
        velocity = vec_along(velocity, normal, -vec_dot(velocity, normal));
        sent = vec_along(centre, velocity, TICK_SECONDS);
        rotation =
            quat_turn(rotation, vec_scale(vec_cross(normal, velocity), TICK_SECONDS / BALL_RADIUS));
        const cld_tick_input tick = {
            .put = bodies,
            .put_count = i == 0 ? 2 : 0,
            .transforms = {1, &bodies[1].id, &sent, &rotation},
            .detail = {.stay = true, .sites = true},
        };
        const cld_tick_result *result = NULL;
        assert_int_equal(cld_tick(client, &tick, &result), CLD_OK);
        assert_int_equal(result->rejection_count, 0);
        centre = sent;
        for (size_t row = 0; row < result->contacts.count; row++) {
            const cld_contact contact = cld_contact_at(&result->contacts, row);
            seen.events[contact.event]++;
            if (contact.event == CLD_EVENT_STAY) {
                note_contact(&seen, &contact, sent, normal, vec_length(vec_sub(sent, before)));
                normal = vec_widen(contact.normal);
                centre = vec_along(sent, normal, -contact.distance);
            }
        }
    }
    cld_destroy(client);
    return seen;
}

static void test_a_nurbs_pipe_is_smooth(void **state) {
    (void)state;
    static const double knots_u[] = {0, 0, 0, 1, 1, 1}, knots_v[] = {0, 0, 1, 1};
    static const double arc[] = {1, 1, M_SQRT1_2, M_SQRT1_2, 1, 1};
    const double wall = HALF_FLOOR + RADIUS;
    const double section[2 * SECTIONS + 1][2] = {{-wall, RADIUS}, {-wall, 0},      {-HALF_FLOOR, 0},
                                                 {0, 0},          {HALF_FLOOR, 0}, {wall, 0},
                                                 {wall, RADIUS}};
    vec points[PATCHES][6];
    cld_nurbs_patch patches[PATCHES];
    for (int i = 0; i < PATCHES; i++) {
        for (int k = 0; k < 6; k++) {
            const double *across = section[i / 2 * 2 + k / 2];
            points[i][k] = (vec){across[0], across[1], (i % 2 + k % 2 - 1) * HALF_LENGTH};
        }
        patches[i] =
            (cld_nurbs_patch){2, 1, 3, 2, knots_u, knots_v, points[i], i / 2 != 1 ? arc : NULL};
    }
    const ride seen = roll_through(cld_shape_nurbs(patches, PATCHES));
    assert_int_equal(seen.events[CLD_EVENT_BEGIN], 1);
    assert_int_equal(seen.events[CLD_EVENT_STAY], TICKS);
    assert_int_equal(seen.events[CLD_EVENT_IMPACT], 0);
    assert_int_equal(seen.events[CLD_EVENT_PENETRATE], 0);
    assert_int_equal(seen.boundary_contacts, 0);
    assert_int_equal(seen.patches_touched, (1 << PATCHES) - 1);
    assert_true(seen.normal_error < 1e-4);
    assert_true(seen.sharpest_turn < 1.01);
    assert_true(seen.far_side_height > 2);
}

/* This shows that the measures above can tell. */
static void test_a_pipe_of_triangles_rattles(void **state) {
    (void)state;
    enum { RIBS = 2 * (FACETS + 1) };
    cld_vec3 vertices[2 * RIBS];
    uint32_t indices[6 * (RIBS - 1)];
    for (uint32_t i = 0; i < 2 * RIBS; i++) {
        const uint32_t rib = i / 2;
        const bool far = rib > FACETS;
        const double angle = M_PI / 2 * ((double)(rib - far) / FACETS - 1);
        vertices[i] =
            vec_narrow((vec){(far ? HALF_FLOOR : -HALF_FLOOR) + RADIUS * sin(angle),
                             RADIUS * (1 - cos(angle)), i % 2 ? HALF_LENGTH : -HALF_LENGTH});
        for (uint32_t k = 0; k < 3 && i + 2 < 2 * RIBS; k++) {
            indices[3 * i + k] = i + k;
        }
    }
    const ride seen =
        roll_through(cld_shape_mesh(vertices, (size_t)2 * RIBS, indices, (size_t)2 * (RIBS - 1)));
    assert_true(seen.normal_error > 0.03);
    assert_true(seen.sharpest_turn > 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_nurbs_pipe_is_smooth),
        cmocka_unit_test(test_a_pipe_of_triangles_rattles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
