/* The server of a very small shooter, which docs/game-guide.md walks through. One player runs
 * through a trigger and up a step; the other, who sees that late, shoots. */
#include <collide/collide.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TICK_HZ = 64, PLAYERS = 2, BONES = 3, HITBOXES = PLAYERS * BONES };
enum { LAYER_LEVEL, LAYER_PLAYER, LAYER_HITBOX, LAYER_TRIGGER };
enum { FLOOR = 1, STEP, FINISH_LINE, FIRST_PLAYER = 100, FIRST_HITBOX = 1000 };

typedef struct {
    cld_dvec3 position; /* Of the capsule's centre. */
    cld_vec3 velocity;
    uint64_t ground;
} player;

/* What a client sends: where it aimed, and the two snapshots that it was drawing between. */
typedef struct {
    uint32_t shooter;
    cld_dvec3 eye;
    cld_vec3 aim;
    cld_rewind seen;
} shot;

static const struct {
    const char *name;
    float radius, half_height, height;
} bones[BONES] = {
    {"head", 0.12f, 0, 0.7f}, {"chest", 0.2f, 0.15f, 0.2f}, {"legs", 0.15f, 0.3f, -0.45f}};

static void check(cld_client *client, cld_code code) {
    if (code != CLD_OK) {
        fprintf(stderr, "%s\n", cld_last_error(client));
        exit(1);
    }
}

static const cld_tick_result *send_tick(cld_client *client, const cld_tick_input *tick) {
    const cld_tick_result *result = NULL;
    check(client, cld_tick(client, tick, &result));
    for (size_t i = 0; i < result->rejection_count; i++) {
        printf("rejected: %s\n", result->rejections[i].error.message);
    }
    if (result->overflow.code != CLD_OK) {
        printf("no contacts this tick: %s\n", result->overflow.message);
    }
    return result;
}

static cld_body finish_line(void) {
    return (cld_body){.id = FINISH_LINE,
                      .shape = cld_shape_box(2, 2, 0.001f),
                      .pose.position = {10, 2, 1},
                      .motion = CLD_MOTION_STATIC,
                      .layer = LAYER_TRIGGER,
                      .ignore_layers = ~(UINT64_C(1) << LAYER_PLAYER),
                      .sensor = true};
}

static cld_body character(uint32_t who, const player *state) {
    static const cld_character legs = {.step_height = 0.35f, .snap_distance = 0.2f};
    return (cld_body){.id = FIRST_PLAYER + who,
                      .shape = cld_shape_capsule(0.4f, 0.5f),
                      .pose.position = state->position,
                      .layer = LAYER_PLAYER,
                      .group = who + 1,
                      .character = &legs};
}

/* Your animation goes here. */
static cld_dvec3 bone_position(const player *state, uint32_t bone) {
    const cld_dvec3 at = state->position;
    return (cld_dvec3){at.x, at.y + bones[bone].height, at.z};
}

static cld_body hitbox(uint32_t who, const player *state, uint32_t bone) {
    return (cld_body){.id = FIRST_HITBOX + who * BONES + bone,
                      .shape = cld_shape_capsule(bones[bone].radius, bones[bone].half_height),
                      .pose.position = bone_position(state, bone),
                      .motion = CLD_MOTION_DISCRETE,
                      .layer = LAYER_HITBOX,
                      .ignore_layers = UINT64_MAX,
                      .group = who + 1};
}

static void start_match(cld_client *client, const player players[PLAYERS]) {
    const cld_open_options options = {.settings.history_ticks = TICK_HZ};
    check(client, cld_open(client, &options, NULL));
    cld_body bodies[3 + PLAYERS + HITBOXES] = {
        {.id = FLOOR,
         .shape = cld_shape_box(20, 1, 20),
         .pose.position = {0, -1, 0},
         .motion = CLD_MOTION_STATIC},
        {.id = STEP,
         .shape = cld_shape_box(2, 0.25f, 5),
         .pose.position = {10, 0, 8},
         .motion = CLD_MOTION_STATIC},
        finish_line(),
    };
    size_t count = 3;
    for (uint32_t who = 0; who < PLAYERS; who++) {
        bodies[count++] = character(who, &players[who]);
        for (uint32_t bone = 0; bone < BONES; bone++) {
            bodies[count++] = hitbox(who, &players[who], bone);
        }
    }
    send_tick(client, &(cld_tick_input){.number = 1, .put = bodies, .put_count = count});
}

static cld_vec3 next_step(player *state) {
    cld_vec3 *velocity = &state->velocity;
    if (state->ground != 0 && velocity->y < 0) {
        velocity->y = 0; /* To jump, set it above 0 here. */
    }
    velocity->y -= 9.81f / TICK_HZ;
    return (cld_vec3){velocity->x / TICK_HZ, velocity->y / TICK_HZ, velocity->z / TICK_HZ};
}

static void follow_moves(const cld_tick_result *result, player players[PLAYERS]) {
    for (uint32_t who = 0; who < result->moves.count; who++) {
        const uint64_t ground = result->moves.ground[who];
        if (ground == STEP && players[who].ground != STEP) {
            printf("tick %" PRIu64 ": player %u is on the step\n", result->number, who);
        }
        players[who].position = result->moves.positions[who];
        players[who].ground = ground;
    }
}

static void follow_triggers(const cld_tick_result *result) {
    for (size_t i = 0; i < result->contacts.count; i++) {
        const cld_contact contact = cld_contact_at(&result->contacts, i);
        const bool enters = contact.event == CLD_EVENT_BEGIN;
        const bool leaves = contact.event == CLD_EVENT_END || contact.event == CLD_EVENT_LOST;
        if (contact.a == FINISH_LINE && (enters || leaves)) {
            printf("tick %" PRIu64 ": player %" PRIu64 " %s the finish line\n", result->number,
                   contact.b - FIRST_PLAYER, enters ? "reaches" : "leaves");
        }
    }
}

static cld_query trace(const shot *fired, const uint32_t *own_group) {
    return (cld_query){
        .kind = CLD_QUERY_RAYS,
        .rays = {.count = 1, .origins = &fired->eye, .directions = &fired->aim},
        .filter = {.ignore_layers = UINT64_C(1) << LAYER_PLAYER, .ignore_groups = own_group},
        .rewind = fired->seen,
    };
}

static void judge(const cld_answer *answer) {
    const cld_hit hit = cld_hit_at(&answer->hits, 0);
    if (answer->error.code != CLD_OK) {
        printf("  not judged: %s\n", answer->error.message);
    } else if (hit.body >= FIRST_HITBOX) {
        printf("  hit player %" PRIu64 " in the %s, at %.2f m\n", (hit.body - FIRST_HITBOX) / BONES,
               bones[(hit.body - FIRST_HITBOX) % BONES].name, hit.distance);
    } else {
        printf("  missed\n");
    }
}

enum { MAX_SHOTS = 8 };

static void play_tick(cld_client *client, uint64_t number, player players[PLAYERS],
                      const shot *shots, size_t shot_count) {
    uint64_t player_ids[PLAYERS], hitbox_ids[HITBOXES];
    cld_vec3 steps[PLAYERS];
    cld_dvec3 hitbox_positions[HITBOXES];
    for (uint32_t who = 0; who < PLAYERS; who++) {
        player_ids[who] = FIRST_PLAYER + who;
        steps[who] = next_step(&players[who]);
    }
    for (uint32_t i = 0; i < HITBOXES; i++) {
        hitbox_ids[i] = FIRST_HITBOX + i;
        hitbox_positions[i] = bone_position(&players[i / BONES], i % BONES);
    }
    cld_query queries[MAX_SHOTS];
    uint32_t groups[MAX_SHOTS];
    for (size_t i = 0; i < shot_count; i++) {
        groups[i] = shots[i].shooter + 1;
        queries[i] = trace(&shots[i], &groups[i]);
    }

    const cld_tick_input tick = {
        .number = number,
        .transforms = {.count = HITBOXES, .ids = hitbox_ids, .positions = hitbox_positions},
        .moves = {.count = PLAYERS, .ids = player_ids, .displacements = steps},
        .queries = queries,
        .query_count = shot_count,
    };
    const cld_tick_result *result = send_tick(client, &tick);

    follow_moves(result, players);
    follow_triggers(result);
    for (size_t i = 0; i < result->answer_count; i++) {
        printf("tick %" PRIu64 ": player %u shoots\n", number, shots[i].shooter);
        judge(&result->answers[i]);
    }
}

int main(int argc, char **argv) {
    cld_client *client = cld_create(NULL);
    if (client == NULL) {
        return 1;
    }
    check(client, cld_connect(client, argc > 1 ? argv[1] : "embedded:"));
    player players[PLAYERS] = {{.position = {0, 0.91, 0}},
                               {.position = {10, 0.91, -3}, .velocity = {0, 0, 6}}};
    start_match(client, players);

    /* The same aim each time: at where the runner's head was a tenth of a second before tick 40. */
    const shot shots[] = {
        {0, {0, 1.61, 0}, {10, 0, 0}, {.from_tick = 33, .to_tick = 35, .blend = 0.5f}},
        {0, {0, 1.61, 0}, {10, 0, 0}, {0}},
        {0, {0, 1.61, 0}, {10, 0, 0}, {.from_tick = 99}},
    };
    for (uint64_t number = 2; number <= 80; number++) {
        play_tick(client, number, players, shots, number == 40 ? 3 : 0);
    }
    cld_destroy(client);
    return 0;
}
