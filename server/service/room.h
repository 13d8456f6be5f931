/* A world as the service hosts it: its name, its shapes, its clients, and whose turn it is. */
#pragma once
#include "service/catalog.h"
#include "service/task.h"
#include "world/world.h"

/* Enough to recognise the last tick if it is sent again, and to answer it as before. */
typedef struct {
    uint64_t hash[2];
    buffer *reply;
    contact_detail detail;
} last_tick;

/* What GetStatus reports, copied between tasks so that it never has to wait for one. */
typedef struct {
    uint64_t tick;
    size_t shapes, shape_bytes, bodies, contacts;
} room_summary;

/* Over all its ticks, as of the last. */
typedef struct {
    uint64_t ticks, busy_ns;
    size_t pairs;
    tally kernels;
    bool overflowing;
} room_meter;

struct room {
    /* Constant, or safe from any thread. */
    service *host;
    char name[SERVICE_MAX_NAME_BYTES + 1]; /* Empty for a private world. */
    uint64_t epoch;
    bool keep;
    service_limits limits; /* As they were when it was created. */
    budget memory;

    /* For the tasks whose turn it is. */
    world *space;
    catalog shapes;
    ledger usage;
    size_t builds, build_bytes; /* In the background, and the size of their requests. */
    holds inline_shapes;
    last_tick last;

    /* The transport's thread only. */
    service_client *owner;
    uint64_t claim; /* Of its latest owner. */
    chain members;
    chain host_link, abandoned_link;
    uint64_t abandoned_ms;
    room_summary summary;
    recorder *tape; /* NULL unless it is recorded. */
    room_meter meter;
    chain owner_queue, guest_queue, waiting_for_builds;
    unsigned readers;
    bool writing;
    size_t references;
    pool_job teardown;
};

/* Returns the first reference. */
status room_create(service *host, const world_settings *settings, room **created, error *err);

/* If the service records worlds, starts on this one, which must be new and have its name. */
void room_record(room *place);

room *room_retain(room *place);
void room_release(room *place);

/* Starts the task when its turn comes. */
void room_submit(task *work);

/* Destroys a task that is not running. */
void room_withdraw(task *work);

/* Ends the turn of a task that has come back, and then destroys it or sends it on. */
void room_finish(task *work);
