/* An arena's ticks on one worker: the peers' job, and some variations on it. */
#include "base/macros.h"
#include "contact_sums.h"
#include "jobs.h"
#include "script.h"

typedef struct {
    const char *name;
    size_t percent_moving;
    body_motion motion;
    bool stay, on_request;
    bool rehearsed; /* Played there and back beforehand, so that the world's arrays have grown. */
} tick_style;

static const tick_style STYLES[] = {
    {"tick", 100, MOTION_DISCRETE, .stay = true},
    {"swept", 100, MOTION_SWEPT, .stay = true, .on_request = true},
    {"sparse", 1, MOTION_DISCRETE, .on_request = true},
    {"steady", 100, MOTION_DISCRETE, .stay = true, .on_request = true, .rehearsed = true},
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
        contact_sums_add(checksums, &on->scene.result.contacts, tick, play->ticks);
    }
    fields_add(checksums, "allocations", (double)(on->host->account.allocations - allocations));
    const tally after = world_get_stats(on->scene.space).kernels;
    fields_add_tally(checksums, &before, &after);
}

void job_tick(workload *work, engine *host) {
    for (const tick_style *style = STYLES; style < STYLES + ARRAY_COUNT(STYLES); style++) {
        const job task = {work, style->name, "default", "ms/tick", style->on_request};
        if (!job_wanted(&task)) {
            continue;
        }
        const script play = script_load(work);
        show on = {.style = style, .play = &play, .host = host};
        stage_open(&on.scene, host, engine_shape(host, &play.level));
        script_put(&play, (body_range){0, play.bodies}, style->motion, host, &on.scene);
        for (int run = 0; style->rehearsed && run < 2; run++) {
            play_ticks(&on, run, &(fields){0}, &(fields){0});
        }
        job_measure(&task, play_ticks, &on);
        stage_close(&on.scene);
    }
}
