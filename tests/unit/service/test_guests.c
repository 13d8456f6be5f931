/* Guests' queries beside each other and beside the owner's ticks. Nothing here is timed: the rig
 * collects no work until a peer waits, and a job that blocks stands in for a slow query. */
#include <string.h>

#include "service/host.h"
#include "unit/service/rig.h"

enum { GUESTS = 6, BALLS = 50, MANY_RAYS = 5000 };

#define WITH_HISTORY(ticks) .settings = MESSAGE(Settings, settings, .history_ticks = (ticks))

static void test_guests_run_side_by_side_and_the_owner_passes_those_that_wait(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer *guests[GUESTS];
    for (size_t i = 0; i < GUESTS; i++) {
        guests[i] = rig_open(*state, OPEN(JOIN, "match", ));
    }
    for (size_t i = 0; i < GUESTS; i++) {
        peer_send(guests[i], ASK(RAY_ALONG_X(-5)));
    }
    peer_tick(owner, TICK());
    for (size_t i = 0; i < GUESTS; i++) {
        assert_int_equal(peer_receive(guests[i])->answers->tick, i < RIG_WORKERS ? 0 : 1);
    }
}

static void test_an_owner_who_never_pauses_does_not_starve_guests(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer *guest = rig_open(*state, OPEN(JOIN, "match", ));
    for (int i = 0; i < 20; i++) {
        peer_send(owner, TICK());
    }
    assert_int_equal(peer_call(guest, ASK(RAY_ALONG_X(-5)))->answers->tick, 1);
}

typedef struct {
    pool_job job;
    sem_t may_end;
} blocker;

static void block(pool_job *job, worker *self) {
    (void)self;
    sem_wait(&CONTAINER_OF(job, blocker, job)->may_end);
}

/* Down onto the row of balls. */
static Collide__V1__Rays *rain(void) {
    static double origins[3 * MANY_RAYS];
    static float directions[3 * MANY_RAYS];
    static Collide__V1__Rays rays = COLLIDE__V1__RAYS__INIT;
    for (size_t i = 0; i < MANY_RAYS; i++) {
        origins[3 * i] = (double)i * BALLS / MANY_RAYS;
        origins[3 * i + 1] = 5;
        directions[3 * i + 1] = -1;
    }
    rays.n_origins = rays.n_directions = ARRAY_COUNT(origins);
    rays.origins = origins;
    rays.directions = directions;
    return &rays;
}

static packet packed_answers(peer *speaker, const Collide__V1__Answers *answers) {
    const size_t size = collide__v1__answers__get_packed_size(answers);
    uint8_t *bytes = arena_alloc(&speaker->memory, size, 1);
    return (packet){bytes, collide__v1__answers__pack(answers, bytes)};
}

/* The guest's answers are those that the owner got, although the world has gone on since. */
static void ask_during_ticks(rig *bench, request *ask) {
    static blocker slow[RIG_WORKERS];
    bench->shared = true;
    assert_true(rig_restart(bench, NULL));
    peer *owner = rig_open(bench, OPEN(CREATE, "match", WITH_HISTORY(4)));
    peer *guest = rig_open(bench, OPEN(JOIN, "match", ));
    peer_call(owner, REGISTER(1, peer_floor(owner, 3)));
    peer_tick(owner, peer_row_of_balls(owner, BALLS));
    peer_tick(owner, TICK(MOVE(1, -0.5), COLUMN(uint64_t, remove, 7)));
    const Collide__V1__Answers *expected = peer_call(owner, ask)->answers;
    assert_true(expected->answers[0]->kind_case == COLLIDE__V1__ANSWER__KIND_HITS &&
                expected->answers[0]->hits->n_rows > 0);

    for (size_t i = 0; i < RIG_WORKERS; i++) {
        slow[i].job.run = block;
        sem_init(&slow[i].may_end, 0, 0);
        lanes_submit(&bench->host->lanes, LANE_ASIDE, &slow[i].job);
    }
    peer_send(guest, ask);
    peer_send(guest, ASK(RAY_ALONG_X(-5)));
    peer_call(owner, RELEASE(1));
    for (uint64_t id = 1; id <= BALLS; id++) {
        peer_call(owner, TICK(COLUMN(uint64_t, remove, id)));
    }
    uint8_t early = 0;
    const size_t unread = service_read(rig_client(guest), &early, 1);
    for (size_t i = 0; i < RIG_WORKERS; i++) {
        sem_post(&slow[i].may_end);
    }
    assert_int_equal(unread, 0);

    const packet wanted = packed_answers(owner, expected);
    const packet got = packed_answers(guest, peer_receive(guest)->answers);
    assert_int_equal(got.count, wanted.count);
    assert_memory_equal(got.bytes, wanted.bytes, wanted.count);
    assert_int_equal(peer_receive(guest)->answers->tick, 2 + BALLS);
}

static void test_ticks_go_on_during_many_rays(void **state) {
    Collide__V1__Query live = *RAY_ALONG_X(0);
    live.rays = rain();
    Collide__V1__Query rewound = live;
    rewound.rewind = MESSAGE(Rewind, rewind, .from_tick = 1, .to_tick = 2, .blend = 0.5f);
    ask_during_ticks(*state, ASK(&live, QUERY(TOUCHING, Touching, touching, ), &rewound,
                                 QUERY(PAIR, Pair, pair, ), QUERY(TOUCHING, Touching, touching, )));
}

static void test_ticks_go_on_during_one_overlap_of_a_mesh(void **state) {
    Collide__V1__Poses *origin = MESSAGE(Poses, poses, COLUMN(double, positions, 0, 0, 0));
    ask_during_ticks(
        *state, ASK(QUERY(OVERLAPS, Overlaps, overlaps, .shape = SHAPE_ID(1), .poses = origin)));
}

static void test_a_guest_may_leave_during_a_long_ask(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer_tick(owner, peer_row_of_balls(owner, BALLS));
    Collide__V1__Query many = *RAY_ALONG_X(0);
    many.rays = rain();
    for (int ticks = 0; ticks < 3; ticks++) {
        peer *guest = rig_open(*state, OPEN(JOIN, "match", ));
        peer_send(guest, ASK(&many));
        for (int i = 0; i < ticks; i++) {
            peer_tick(owner, TICK());
        }
        rig_disconnect(guest);
    }
    assert_int_equal(peer_call(owner, TICK())->tick_result->number, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_guests_run_side_by_side_and_the_owner_passes_those_that_wait),
        RIG_TEST(test_an_owner_who_never_pauses_does_not_starve_guests),
        RIG_TEST(test_ticks_go_on_during_many_rays),
        RIG_TEST(test_ticks_go_on_during_one_overlap_of_a_mesh),
        RIG_TEST(test_a_guest_may_leave_during_a_long_ask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
