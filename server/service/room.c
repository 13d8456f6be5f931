#include "service/room.h"

#include "service/client.h"
#include "service/reply.h"
#include "service/serve.h"

status room_create(service *host, const world_settings *settings, room **created, error *err) {
    room *place = BUDGET_NEW(&host->memory, room);
    if (place == NULL) {
        return error_no_memory(err, "a world");
    }
    place->host = host;
    place->limits = host->limits;
    place->memory.parent = &host->memory;
    place->memory.limit_bytes = host->limits.world_memory_bytes;
    const world_limits limits = {
        .bodies = host->limits.bodies,
        .pairs = host->limits.pairs,
        .hits_per_row = host->limits.hits_per_row,
        .history_ticks = host->limits.history_ticks,
    };
    const status outcome = world_create(settings, &limits, &place->memory, &place->space, err);
    if (outcome != STATUS_OK) {
        budget_free(place);
        return outcome;
    }
    ledger_init(&place->usage, &place->memory, settings->history_ticks);
    catalog_init(&place->shapes, &place->memory, &place->usage);
    place->inline_shapes.account = &place->memory;
    chain_init(&place->members);
    chain_init(&place->host_link);
    chain_init(&place->abandoned_link);
    chain_init(&place->owner_queue);
    chain_init(&place->guest_queue);
    chain_init(&place->waiting_for_builds);
    *created = room_retain(place);
    return STATUS_OK;
}

/* It begins as a subscription to an empty world would. */
void room_record(room *place) {
    service *host = place->host;
    if (host->recordings.directory[0] == '\0') {
        return;
    }
    place->tape = recorder_start(&host->recordings, place->name, place->epoch,
                                 host->limits.unread_bytes + 2 * host->limits.frame_bytes);
    Collide__V1__TickResult so_far = COLLIDE__V1__TICK_RESULT__INIT;
    Collide__V1__Update update = COLLIDE__V1__UPDATE__INIT;
    update.result = &so_far;
    buffer *frames = NULL;
    const bool packed = serve_pack_opened(place, 0, &frames) &&
                        reply_pack(&host->buffers, &frames, 0, &update.base);
    recorder_add(place->tape, packed ? frames : NULL);
    buffer_release(&frames);
}

static void tear_down(pool_job *job, worker *self) {
    (void)self;
    room *place = CONTAINER_OF(job, room, teardown);
    world_destroy(place->space);
    catalog_free(&place->shapes);
    ledger_free(&place->usage);
    holds_free(&place->inline_shapes);
    buffer_release(&place->last.reply);
    budget_free(place);
}

room *room_retain(room *place) {
    place->references++;
    return place;
}

void room_release(room *place) {
    if (--place->references == 0) {
        recorder_end(place->tape);
        /* Freeing a big world takes long enough to be felt by every other client. */
        place->teardown.run = tear_down;
        lanes_submit(&place->host->lanes, LANE_HEAVY, &place->teardown);
    }
}

static bool reads_only(const task *work) {
    return work->kind == TASK_GREET || work->kind == TASK_ASK || work->kind == TASK_SUBSCRIBE;
}

static bool may_start(const room *place, const task *work) {
    if (place->writing) {
        return false;
    }
    if (!reads_only(work)) {
        return place->readers == 0;
    }
    return work->from_owner || place->readers < place->host->options.workers;
}

static void note_subscribers(room *place, task *work) {
    for (int feed = 0; feed < FEED_COUNT; feed++) {
        work->updates[feed].wanted = false;
    }
    work->updates[FEED_SCENE].wanted = recorder_is_running(place->tape);
    CHAIN_EACH(link, &place->members) {
        work->updates[CONTAINER_OF(link, service_client, member_link)->feed].wanted = true;
    }
}

/* The owner goes first, so it waits for at most one guest's short turn on each worker. Guests get
 * their turn all the same, because this runs when the owner's task ends and before its next is
 * submitted. */
static void start_tasks(room *place) {
    for (;;) {
        chain *queue =
            chain_is_empty(&place->owner_queue) ? &place->guest_queue : &place->owner_queue;
        task *work = CHAIN_FIRST(queue, task, queue_link);
        if (work == NULL || !may_start(place, work)) {
            return;
        }
        if (reads_only(work)) {
            place->readers++;
        } else {
            place->writing = true;
            note_subscribers(place, work);
        }
        task_start(work);
    }
}

static void enqueue(task *work) {
    room *place = work->room;
    chain_append(work->from_owner ? &place->owner_queue : &place->guest_queue, &work->queue_link);
}

void room_submit(task *work) {
    enqueue(work);
    start_tasks(work->room);
}

void room_withdraw(task *work) {
    chain_remove(&work->queue_link);
    start_tasks(work->room);
    task_destroy(work);
}

static void end_turn(room *place, const task *work) {
    if (reads_only(work)) {
        place->readers--;
    } else if (!task_is_background(work)) {
        const world_stats stats = world_get_stats(place->space);
        place->summary = (room_summary){stats.tick, place->shapes.entries.count,
                                        place->usage.shape_bytes, stats.bodies, stats.contacts};
        place->writing = false;
    }
    if (work->kind == TASK_INSTALL) {
        CHAIN_EACH(link, &place->waiting_for_builds) {
            enqueue(CONTAINER_OF(link, task, queue_link));
        }
    }
}

void room_finish(task *work) {
    room *place = room_retain(work->room);
    work->running = false;
    end_turn(place, work);
    if (work->outcome == TASK_CONTINUES && !task_is_background(work)) {
        work->kind = work->kind == TASK_ASK ? TASK_ASIDE : TASK_BUILD;
        task_start(work);
    } else if (work->outcome == TASK_CONTINUES) {
        work->kind = TASK_INSTALL;
        work->strain = 0;
        enqueue(work);
    } else if (work->outcome == TASK_MUST_WAIT && work->client != NULL) {
        chain_append(&place->waiting_for_builds, &work->queue_link);
    } else {
        task_destroy(work);
    }
    start_tasks(place);
    room_release(place);
}
