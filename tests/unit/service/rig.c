#include "unit/service/rig.h"

#include <stdlib.h>
#include <time.h>

enum { PATIENCE_SECONDS = 120 };

static void wake(void *context) {
    rig *bench = context;
    sem_post(&bench->woken);
}

static uint64_t now_ms(void *context) {
    const rig *bench = context;
    return bench->now_ms;
}

static void stop(rig *bench) {
    service_destroy(bench->host);
    bench->host = NULL;
    while (bench->peer_count > 0) {
        arena_free(&bench->peers[--bench->peer_count].speaker.memory);
    }
}

bool rig_restart(rig *bench, const service_limits *limits) {
    stop(bench);
    const service_options options = {.workers = bench->workers,
                                     .limits = limits,
                                     .wake = wake,
                                     .now_ms = now_ms,
                                     .context = bench,
                                     .shared = bench->shared};
    error err;
    return service_create(&options, &bench->host, &err) == STATUS_OK;
}

int rig_set_up(void **state) {
    rig *bench = calloc(1, sizeof *bench);
    *state = bench;
    if (bench == NULL) {
        return -1;
    }
    bench->workers = RIG_WORKERS;
    return sem_init(&bench->woken, 0, 0) == 0 && rig_restart(bench, NULL) ? 0 : -1;
}

int rig_tear_down(void **state) {
    rig *bench = *state;
    stop(bench);
    sem_destroy(&bench->woken);
    free(bench);
    return 0;
}

void rig_step(rig *bench) {
    const struct timespec deadline = {.tv_sec = time(NULL) + PATIENCE_SECONDS};
    assert_int_equal(sem_timedwait(&bench->woken, &deadline), 0);
    service_poll(bench->host);
}

void rig_pass_time(rig *bench, uint64_t ms) {
    bench->now_ms += ms;
    service_poll(bench->host);
}

static void write_bytes(peer *speaker, const uint8_t *bytes, size_t count) {
    rig_peer *self = CONTAINER_OF(speaker, rig_peer, speaker);
    size_t done = service_write(self->client, bytes, count);
    while (done < count && !service_is_closing(self->client)) {
        rig_step(self->bench);
        done += service_write(self->client, bytes + done, count - done);
    }
}

static size_t read_bytes(peer *speaker, uint8_t *bytes, size_t capacity) {
    rig_peer *self = CONTAINER_OF(speaker, rig_peer, speaker);
    size_t count = 0;
    while ((count = service_read(self->client, bytes, capacity)) == 0 &&
           !service_is_closing(self->client)) {
        rig_step(self->bench);
    }
    return count;
}

peer *rig_connect(rig *bench) {
    assert_true(bench->peer_count < RIG_MAX_PEERS);
    rig_peer *self = &bench->peers[bench->peer_count++];
    *self = (rig_peer){.speaker = {.write = write_bytes, .read = read_bytes},
                       .bench = bench,
                       .client = service_attach(bench->host, self)};
    return &self->speaker;
}

peer *rig_open(rig *bench, request *open) {
    peer *speaker = rig_connect(bench);
    peer_call(speaker, open);
    return speaker;
}

service_client *rig_client(peer *speaker) {
    return CONTAINER_OF(speaker, rig_peer, speaker)->client;
}

void rig_disconnect(peer *speaker) {
    service_detach(rig_client(speaker));
}
