#include <semaphore.h>

#include "base/macros.h"
#include "scene.h"

enum { TICKS = 2 * SCENE_PERIOD };

/* FNV-1a. A column that was not asked for is NULL. */
static void mix(scene_record *record, const void *bytes, size_t count) {
    for (size_t i = 0; bytes != NULL && i < count; i++) {
        record->hash = (record->hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    }
}

#define MIX(record, column, count) mix((record), (column), (count) * sizeof *(column))

static void mix_sites(scene_record *record, const site_columns *sites, size_t count) {
    MIX(record, sites->features, count);
    MIX(record, sites->parts, count);
    MIX(record, sites->elements, count);
    MIX(record, sites->materials, count);
    MIX(record, sites->uv, 2 * count);
}

static void mix_contacts(scene_record *record, const contact_columns *c) {
    MIX(record, c->a, c->count);
    MIX(record, c->b, c->count);
    MIX(record, c->events, c->count);
    MIX(record, c->times, c->count);
    MIX(record, c->distances, c->count);
    MIX(record, c->normals, 3 * c->count);
    MIX(record, c->points, 3 * c->count);
    mix_sites(record, &c->on_a, c->count);
    mix_sites(record, &c->on_b, c->count);
    MIX(record, c->manifolds.rows, c->manifolds.count);
    MIX(record, c->manifolds.points, 3 * c->manifolds.count);
    MIX(record, c->manifolds.normals, 3 * c->manifolds.count);
    MIX(record, c->manifolds.distances, c->manifolds.count);
    record->manifold_points += c->manifolds.count;
    for (size_t i = 0; i < c->count; i++) {
        record->events[c->events[i]]++;
    }
}

static void mix_answer(scene_record *record, const answer *reply) {
    if (reply->kind == ANSWER_CONTACTS) {
        mix_contacts(record, &reply->contacts);
        MIX(record, reply->separation, reply->has_separation ? 3u : 0u);
    } else if (reply->kind == ANSWER_HITS) {
        const hit_columns *hits = &reply->hits;
        MIX(record, hits->rows, hits->count);
        MIX(record, hits->bodies, hits->count);
        MIX(record, hits->distances, hits->count);
        MIX(record, hits->points, 3 * hits->count);
        MIX(record, hits->normals, 3 * hits->count);
        mix_sites(record, &hits->sites, hits->count);
        MIX(record, hits->truncated, hits->truncated_count);
        record->hits += hits->count;
    }
}

/* Forty bodies get new shapes and homes; half of them as new bodies. */
static void disturb(scene *s, tick_input *input) {
    const size_t first = random_below(&s->random, SCENE_BODIES - 80);
    for (size_t i = first; i < first + 40; i++) {
        s->bodies[i].shape = s->shapes[random_below(&s->random, FORM_COUNT)];
        s->bodies[i].pose.position[1] += random_between(&s->random, -0.3, 0.3);
    }
    input->remove = &s->ids[first];
    input->remove_count = 20;
    input->put = &s->bodies[first];
    input->put_count = 40;
    input->transforms.teleports = &s->ids[first + 30];
    input->transforms.teleport_count = 50;
}

typedef struct {
    pool_job job;
    scene_record record;
    sem_t over;
} performance;

static void play(pool_job *job, worker *self) {
    static scene s;
    performance *show = CONTAINER_OF(job, performance, job);
    scene_record *record = &show->record;
    scene_open(&s, self);
    for (int number = 0; number < TICKS; number++) {
        tick_input input = scene_tick(&s, number);
        if (number % 5 == 3) {
            disturb(&s, &input);
        } else if (number % 7 == 6) {
            input.transforms.count = 20;
        }
        const tick_result result = rig_tick(&s.rig, input);
        mix_contacts(record, &result.contacts);
        for (size_t i = 0; i < input.query_count; i++) {
            mix_answer(record, &result.answers[i]);
        }
    }
    rig_close(&s.rig);
    sem_post(&show->over);
}

scene_record scene_play(unsigned workers) {
    performance show = {.job.run = play, .record.hash = UINT64_C(0xcbf29ce484222325)};
    pool *threads = pool_create(workers, NULL);
    sem_init(&show.over, 0, 0);
    pool_submit(threads, &show.job, POOL_URGENT);
    sem_wait(&show.over); /* Destroying the pool at once would send the idle workers home. */
    pool_destroy(threads);
    sem_destroy(&show.over);
    return show.record;
}
