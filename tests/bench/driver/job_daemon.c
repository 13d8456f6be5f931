/* An arena's ticks through a real daemon with one worker, on a Unix socket. The time is all the CPU
 * time of its process; `ms_compute` is what it reports for the ticks themselves. */
#include <stdlib.h>
#include <string.h>

#include "contact_sums.h"
#include "jobs.h"
#include "remote.h"
#include "require.h"
#include "script.h"

typedef struct {
    script play;
    remote far;
    cld_client *client;
} served_arena;

static void upload(served_arena *served) {
    const script *play = &served->play;
    remote_register(&served->far, served->client, &play->level, play->shapes, play->shape_count);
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
    remote_tick(&served->far, served->client,
                &(cld_tick_input){.put = put, .put_count = play->bodies + 1});
    free(put);
}

static void play_ticks(void *context, int run, fields *times, fields *checksums) {
    served_arena *served = context;
    const script *play = &served->play;
    double compute_ms = 0;
    const double start = remote_cpu_seconds(&served->far);
    for (size_t tick = 1; tick <= play->ticks; tick++) {
        const transform_columns moved =
            script_transforms(play, script_frame(play, run, tick), (body_range){0, play->bodies});
        const cld_tick_input input = {
            .transforms = {.count = moved.count,
                           .ids = moved.ids,
                           .positions = (const cld_dvec3 *)moved.positions,
                           .rotations = (const cld_quat *)moved.rotations},
            .detail.stay = true};
        const cld_tick_result *result = remote_tick(&served->far, served->client, &input);
        compute_ms += 1e-3 * result->compute_microseconds;
        const contact_columns rows = {.count = result->contacts.count,
                                      .b = (uint64_t *)result->contacts.b,
                                      .events = (uint32_t *)result->contacts.events,
                                      .distances = (float *)result->contacts.distances};
        contact_sums_add(checksums, &rows, tick, play->ticks);
    }
    fields_add(times, "median",
               1e3 * (remote_cpu_seconds(&served->far) - start) / (double)play->ticks);
    fields_add(times, "ms_compute", compute_ms / (double)play->ticks);
}

void job_daemon(workload *work, engine *host) {
    (void)host;
    const job task = {work, "daemon", "default", "ms/tick", true};
    if (!job_wanted(&task)) {
        return;
    }
    served_arena served = {.play = script_load(work)};
    remote_start(&served.far, NULL);
    served.client = remote_open(&served.far, served.far.child.address,
                                (cld_settings){.zero_contact_distance = true});
    upload(&served);
    job_measure(&task, play_ticks, &served);
    cld_destroy(served.client);
    remote_stop(&served.far);
}
