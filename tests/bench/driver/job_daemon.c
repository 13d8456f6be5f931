/* An arena's ticks through a real daemon with one worker, on a Unix socket. The time is all the CPU
 * time of its process; `ms_compute` is what it reports for the ticks themselves. */
#include <collide/collide.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "contact_sums.h"
#include "jobs.h"
#include "require.h"
#include "script.h"
#include "support/daemon.h"

enum { TIMEOUT_MS = 120000 };

typedef struct {
    script play;
    test_daemon child;
    clockid_t child_clock;
    cld_client *client;
} remote;

_Noreturn static void abandon(remote *far, const char *why) {
    test_daemon_stop(&far->child);
    die("the daemon: %s", why);
}

static void require_reply(remote *far, cld_code code) {
    if (code != CLD_OK) {
        abandon(far, cld_last_error(far->client));
    }
}

static const cld_tick_result *send_tick(remote *far, const cld_tick_input *input) {
    const cld_tick_result *result = NULL;
    require_reply(far, cld_tick(far->client, input, &result));
    if (result->overflow.code != CLD_OK) {
        abandon(far, result->overflow.message);
    }
    if (result->rejection_count > 0) {
        abandon(far, result->rejections[0].error.message);
    }
    return result;
}

static cld_shape client_shape(const shape_spec *spec) {
    switch (spec->kind) {
    case SHAPE_SPHERE:
        return cld_shape_sphere(spec->round.radius);
    case SHAPE_CAPSULE:
        return cld_shape_capsule(spec->round.radius, spec->round.half_height);
    case SHAPE_BOX:
        return cld_shape_box(spec->half_extents[0], spec->half_extents[1], spec->half_extents[2]);
    case SHAPE_HULL:
        return cld_shape_hull((const cld_vec3 *)spec->hull.points, spec->hull.point_count);
    default:
        return cld_shape_mesh((const cld_vec3 *)spec->mesh.vertices, spec->mesh.vertex_count,
                              spec->mesh.indices, spec->mesh.triangle_count);
    }
}

static void upload(remote *far) {
    const script *play = &far->play;
    require_reply(far, cld_register_shape(far->client, LEVEL_ID, client_shape(&play->level), NULL));
    for (size_t i = 0; i < play->shape_count; i++) {
        require_reply(far,
                      cld_register_shape(far->client, i + 1, client_shape(&play->shapes[i]), NULL));
    }
    cld_body *put = REQUIRE_ARRAY(cld_body, play->bodies + 1);
    put[0] = (cld_body){.id = LEVEL_ID, .shape.id = LEVEL_ID, .motion = CLD_MOTION_STATIC};
    for (size_t i = 0; i < play->bodies; i++) {
        cld_body *body = &put[i + 1];
        *body = (cld_body){.id = play->ids[i],
                           .shape.id = play->shape_of_body[i] + 1,
                           .motion = CLD_MOTION_DISCRETE};
        memcpy(&body->pose.position, &play->positions[3 * i], sizeof body->pose.position);
        memcpy(&body->pose.rotation, &play->rotations[4 * i], sizeof body->pose.rotation);
    }
    send_tick(far, &(cld_tick_input){.put = put, .put_count = play->bodies + 1});
    free(put);
}

static void play_ticks(void *context, int run, fields *times, fields *checksums) {
    remote *far = context;
    const script *play = &far->play;
    double compute_ms = 0;
    const double start = clock_seconds(far->child_clock);
    for (size_t tick = 1; tick <= play->ticks; tick++) {
        const transform_columns moved =
            script_transforms(play, script_frame(play, run, tick), (body_range){0, play->bodies});
        const cld_tick_input input = {
            .transforms = {.count = moved.count,
                           .ids = moved.ids,
                           .positions = (const cld_dvec3 *)moved.positions,
                           .rotations = (const cld_quat *)moved.rotations},
            .detail.stay = true};
        const cld_tick_result *result = send_tick(far, &input);
        compute_ms += 1e-3 * result->compute_microseconds;
        const contact_columns rows = {.count = result->contacts.count,
                                      .b = (uint64_t *)result->contacts.b,
                                      .events = (uint32_t *)result->contacts.events,
                                      .distances = (float *)result->contacts.distances};
        contact_sums_add(checksums, &rows, tick, play->ticks);
    }
    fields_add(times, "median",
               1e3 * (clock_seconds(far->child_clock) - start) / (double)play->ticks);
    fields_add(times, "ms_compute", compute_ms / (double)play->ticks);
}

void job_daemon(workload *work, engine *host) {
    (void)host;
    const job task = {work, "daemon", "default", "ms/tick", true};
    if (!job_wanted(&task)) {
        return;
    }
    remote far = {.play = script_load(work),
                  .client = cld_create(&(cld_options){.timeout_ms = TIMEOUT_MS})};
    if (far.client == NULL || !test_daemon_start(&far.child, NULL, 1)) {
        die("cannot start the daemon and its client");
    }
    if (clock_getcpuclockid(far.child.pid, &far.child_clock) != 0) {
        abandon(&far, "cannot read its CPU time");
    }
    require_reply(&far, cld_connect(far.client, far.child.address));
    require_reply(
        &far,
        cld_open(far.client, &(cld_open_options){.settings.zero_contact_distance = true}, NULL));
    upload(&far);
    job_measure(&task, play_ticks, &far);
    cld_destroy(far.client);
    if (test_daemon_stop(&far.child) != 0) {
        die("the daemon did not exit cleanly");
    }
}
