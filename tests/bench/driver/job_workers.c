/* Ticks on a pool of one worker and of two, by the wall clock. The worlds keep in step: each tick
 * ends when the last of them has finished it. */
#include <semaphore.h>
#include <stdlib.h>

#include "base/macros.h"
#include "contact_sums.h"
#include "jobs.h"
#include "require.h"
#include "script.h"

typedef struct crew crew;

typedef struct {
    _Alignas(BUDGET_ALIGNMENT) pool_job job;
    crew *all;
    body_range bodies;
    stage scene;
} world_job;

struct crew {
    const script *play;
    pool *workers;
    world_job *worlds;
    size_t world_count, frame;
    _Atomic size_t unfinished;
    sem_t finished;
};

static void tick_world(pool_job *queued, worker *self) {
    world_job *one = CONTAINER_OF(queued, world_job, job);
    crew *all = one->all;
    stage_tick(&one->scene, self,
               (tick_input){.transforms = script_transforms(all->play, all->frame, one->bodies),
                            .detail.stay = true});
    if (--all->unfinished == 0) {
        sem_post(&all->finished);
    }
}

static void play_ticks(void *context, int run, fields *times, fields *checksums) {
    crew *all = context;
    const size_t ticks = all->play->ticks;
    for (size_t tick = 1; tick <= ticks; tick++) {
        all->frame = script_frame(all->play, run, tick);
        all->unfinished = all->world_count;
        const double start = wall_seconds();
        for (size_t i = 0; i < all->world_count; i++) {
            pool_submit(all->workers, &all->worlds[i].job, POOL_URGENT);
        }
        while (sem_wait(&all->finished) != 0) {
        }
        fields_add(times, "median", 1e3 * (wall_seconds() - start) / (double)ticks);
        for (size_t i = 0; i < all->world_count; i++) {
            contact_sums_add(checksums, &all->worlds[i].scene.result.contacts, tick, ticks);
        }
    }
}

static void measure_crew(const job *task, const script *play, engine *host, size_t world_count,
                         unsigned workers) {
    crew all = {.play = play,
                .workers = pool_create(workers, &host->account),
                .worlds = BUDGET_ARRAY(NULL, world_job, world_count),
                .world_count = world_count};
    if (all.workers == NULL || all.worlds == NULL || sem_init(&all.finished, 0, 0) != 0) {
        die("cannot start %u workers", workers);
    }
    shape *level = engine_shape(host, &play->level);
    const size_t each = play->bodies / world_count;
    for (size_t i = 0; i < world_count; i++) {
        world_job *one = &all.worlds[i];
        *one = (world_job){.job.run = tick_world, .all = &all, .bodies = {i * each, each}};
        stage_open(&one->scene, host, level);
        script_put(play, one->bodies, MOTION_DISCRETE, host, &one->scene);
    }
    job_measure(task, play_ticks, &all);
    pool_destroy(all.workers);
    for (size_t i = 0; i < world_count; i++) {
        stage_close(&all.worlds[i].scene);
    }
    budget_free(all.worlds);
    sem_destroy(&all.finished);
}

static void measure_crews(workload *work, engine *host, size_t world_count) {
    for (unsigned workers = 1; workers <= 2; workers++) {
        const job task = {work, "workers", workers == 1 ? "one" : "two", "ms/tick", true};
        if (job_wanted(&task)) {
            const script play = script_load(work);
            measure_crew(&task, &play, host, world_count, workers);
        }
    }
}

void job_one_world(workload *work, engine *host) {
    measure_crews(work, host, 1);
}

void job_many_worlds(workload *work, engine *host) {
    measure_crews(work, host, workload_count(work, "worlds"));
}
