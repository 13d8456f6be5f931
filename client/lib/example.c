/* Fires a ball through a thin wall in one tick, then looks for the wall with a ray. */
#include <collide/collide.h>
#include <inttypes.h>
#include <stdio.h>

enum { WALL = 1, BALL = 2 };

static cld_code fire(cld_client *client) {
    const cld_body bodies[] = {
        {.id = WALL,
         .shape = cld_shape_box(0.01f, 5, 5),
         .pose.position = {10, 0, 0},
         .motion = CLD_MOTION_STATIC},
        {.id = BALL, .shape = cld_shape_sphere(0.1f)},
    };
    const uint64_t ids[] = {BALL};
    const cld_dvec3 positions[] = {{20, 0, 0}};
    const cld_tick_input tick = {
        .put = bodies,
        .put_count = 2,
        .transforms = {.count = 1, .ids = ids, .positions = positions},
    };
    const cld_tick_result *result = NULL;
    const cld_code code = cld_tick(client, &tick, &result);
    for (size_t i = 0; code == CLD_OK && i < result->contacts.count; i++) {
        const cld_contact contact = cld_contact_at(&result->contacts, i);
        printf("%s: bodies %" PRIu64 " and %" PRIu64 " at time %.2f\n",
               cld_event_name(contact.event), contact.a, contact.b, contact.time);
    }
    return code;
}

static cld_code look(cld_client *client) {
    const cld_dvec3 eye = {0, 1, 0};
    const cld_vec3 ahead = {1, 0, 0};
    const cld_query query = {
        .kind = CLD_QUERY_RAYS,
        .rays = {.count = 1, .origins = &eye, .directions = &ahead},
    };
    const cld_answers *result = NULL;
    const cld_code code = cld_ask(client, &query, 1, &result);
    if (code == CLD_OK && result->answers[0].hits.count > 0) {
        const cld_hit hit = cld_hit_at(&result->answers[0].hits, 0);
        printf("ray: body %" PRIu64 " at %.2f m\n", hit.body, hit.distance);
    }
    return code;
}

int main(int argc, char **argv) {
    cld_client *client = cld_create(NULL);
    if (client == NULL) {
        return 1;
    }
    const bool failed = cld_connect(client, argc > 1 ? argv[1] : "embedded:") != CLD_OK ||
                        cld_open(client, NULL, NULL) != CLD_OK || fire(client) != CLD_OK ||
                        look(client) != CLD_OK;
    if (failed) {
        fprintf(stderr, "%s\n", cld_last_error(client));
    }
    cld_destroy(client);
    return failed ? 1 : 0;
}
