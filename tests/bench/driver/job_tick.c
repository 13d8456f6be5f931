/* An arena's ticks on one worker: the peers' job, and two that only we do. */
#include "base/macros.h"
#include "contact_sums.h"
#include "jobs.h"
#include "script.h"

typedef struct {
    const char *name;
    bool on_request;
    body_motion motion;
    size_t percent_moving;
    bool stay;
} tick_style;

static const tick_style STYLES[] = {
    {"tick", false, MOTION_DISCRETE, 100, true},
    {"swept", true, MOTION_SWEPT, 100, true},
    {"sparse", true, MOTION_DISCRETE, 1, false},
};

typedef struct {
    const tick_style *style;
    const script *play;
    engine *host;
    stage scene;
} show;

static void play_ticks(void *context, int run, fields *times, fields *checksums) {
    show *on = context;
    const script *play = on->play;
    /* The first bodies lie all over the level, since the generator deals them out to its tiles. */
    const body_range moving = {0, play->bodies * on->style->percent_moving / 100};
    const tally before = world_get_stats(on->scene.space).kernels;
    const size_t allocations = on->host->account.allocations;
    for (size_t tick = 1; tick <= play->ticks; tick++) {
        const tick_input input = {
            .transforms = script_transforms(play, script_frame(play, run, tick), moving),
            .detail.stay = on->style->stay};
        const double start = thread_seconds();
        stage_tick(&on->scene, &on->host->self, input);
        fields_add(times, "median", 1e3 * (thread_seconds() - start) / (double)play->ticks);
        if (run == 0) {
            contact_sums_add(checksums, &on->scene.result.contacts, tick, play->ticks);
        }
    }
    /* Among the times, so that it is the median run's: the first run grows the world's arrays. */
    fields_add(times, "allocations", (double)(on->host->account.allocations - allocations));
    const tally after = world_get_stats(on->scene.space).kernels;
    fields_add_tally(checksums, &before, &after);
}

void job_tick(workload *work, engine *host) {
    script play = {0};
    for (size_t i = 0; i < ARRAY_COUNT(STYLES); i++) {
        const job task = {work, STYLES[i].name, "default", "ms/tick", STYLES[i].on_request};
        if (!job_wanted(&task)) {
            continue;
        }
        if (play.bodies == 0) {
            play = script_load(work);
        }
        show on = {.style = &STYLES[i], .play = &play, .host = host};
        script_stage(&play, (body_range){0, play.bodies}, STYLES[i].motion, host, &on.scene);
        job_measure(&task, play_ticks, &on);
        stage_close(&on.scene);
    }
}
