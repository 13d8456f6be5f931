/* One request on its way from a client, through a room and a worker, and back. */
#pragma once
#include "base/deadline.h"
#include "service/holds.h"
#include "service/host.h"
#include "service/scan.h"
#include "world/snapshot.h"

typedef struct room room;

typedef enum {
    /* These read the world, and run side by side. */
    TASK_GREET,
    TASK_ASK,
    TASK_SUBSCRIBE,
    /* These change it, and run alone. */
    TASK_TICK,
    TASK_RELEASE,
    TASK_REGISTER,
    TASK_INSTALL,
    /* These do neither, and run in the background. */
    TASK_BUILD, /* A big shape goes from REGISTER through this to INSTALL. */
    TASK_ASIDE, /* A guest's long ASK goes on to this. */
} task_kind;

typedef enum {
    TASK_ANSWERED,
    TASK_MUST_WAIT,   /* For a shape that is being built. It changed nothing, and will run again. */
    TASK_CONTINUES,   /* As the next kind. */
    TASK_LOST_RESULT, /* A tick changed the world, but what happened cannot be told. */
} task_outcome;

typedef enum { FEED_NONE, FEED_CONTACTS, FEED_SCENE, FEED_COUNT } feed_kind;

/* What subscribers of one kind are told. */
typedef struct {
    bool wanted; /* Set before the task runs: there is such a subscriber. */
    bool due;    /* There is news. If `frames` is NULL, it did not fit in memory. */
    buffer *frames;
} task_update;

typedef struct {
    const Collide__V1__RegisterShape *message;
    shape_spec spec;
    shape *built; /* If NULL after the build, `failure` says why. */
    error failure;
} registration;

typedef struct {
    query *queries;
    answer *answers;
    size_t count;
    snapshot *seen; /* If it has been set aside. */
} inquiry;

/* When each phase of a tick that was applied ended, and what came of it. */
typedef struct {
    uint64_t ends_ns[PHASE_COUNT];
    size_t events, rejected_rows;
    bool overflowed;
} tick_measure;

typedef struct task {
    /* The transport's thread only. */
    service_client *client; /* NULL once nobody waits for the answer. */
    chain client_link;
    bool from_owner, running;
    uint64_t created_ns;

    /* Whichever thread has the task. */
    pool_job job;
    chain queue_link;
    service *host;
    room *room;
    task_kind kind;
    lane_kind lane;
    unsigned strain; /* Its client's: before it ran, and then with this request too. */
    buffer *frame;   /* Keeps `request` alive. */
    envelope request;
    holds inline_shapes;
    deadline limit;
    request_arena own; /* For what must outlive its turn on a worker. */
    registration shape;
    inquiry ask;

    task_outcome outcome;
    error problem; /* Why it was refused, or why a tick overflowed or lost its result. */
    bool refused;
    tick_measure measure;
    buffer *reply;        /* NULL if memory ran out. */
    feed_kind subscribed; /* What a Subscribe that worked asked for. */
    task_update updates[FEED_COUNT];
} task;

static inline bool task_is_background(const task *work) {
    return work->kind == TASK_BUILD || work->kind == TASK_ASIDE;
}

/* Retains the room and the frame. NULL if memory ran out. */
task *task_create(room *place, task_kind kind, const envelope *request, buffer *frame);
void task_destroy(task *work);
void task_free_spares(service *host);

/* Hands it to the workers. It comes back through `task_take_finished`. */
void task_start(task *work);

/* Makes `batch` the list of the tasks that have finished. With `block`, waits for at least one. */
void task_take_finished(service *host, bool block, chain *batch);
