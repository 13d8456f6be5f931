#include "service/task.h"

#include "base/clock.h"
#include "service/reply.h"
#include "service/room.h"
#include "service/serve.h"

enum { ARENA_KEEP_BYTES = 64 << 20 };

static serve_function *const servers[] = {
    [TASK_GREET] = serve_greeting,      [TASK_ASK] = serve_ask,
    [TASK_SUBSCRIBE] = serve_subscribe, [TASK_TICK] = serve_tick,
    [TASK_RELEASE] = serve_release,     [TASK_REGISTER] = serve_register,
    [TASK_INSTALL] = serve_install,     [TASK_BUILD] = serve_build,
    [TASK_ASIDE] = serve_aside,
};

static void hand_back(task *work) {
    service *host = work->host;
    pthread_mutex_lock(&host->finished_lock);
    const bool first = chain_is_empty(&host->finished);
    chain_append(&host->finished, &work->queue_link);
    pthread_cond_signal(&host->task_finished);
    pthread_mutex_unlock(&host->finished_lock);
    if (first) {
        host->options.wake(host->options.context);
    }
}

static void adopt_deadline(task *work) {
    const uint64_t allowed_ms = work->room->limits.request_ms;
    if (allowed_ms != 0) {
        deadline_set(&work->limit, allowed_ms);
        deadline_adopt(&work->limit);
    }
}

static void run(pool_job *job, worker *self) {
    task *work = CONTAINER_OF(job, task, job);
    arena *memory = &lanes_arena(&work->host->lanes, self)->memory;
    /* The wall clock is cheap but would blame a client for a busy machine, so it only raises the
     * first suspicion. */
    uint64_t (*const read_clock)(void) = work->strain > 0 ? clock_thread_ns : clock_now_ns;
    const uint64_t start_ns = read_clock();
    const arena_mark mark = arena_save(&self->scratch);
    work->outcome = TASK_ANSWERED;
    adopt_deadline(work);
    if (servers[work->kind](work, self, memory, &work->problem) != STATUS_OK &&
        work->outcome == TASK_ANSWERED) {
        buffer_release(&work->reply);
        reply_error(&work->host->buffers, &work->reply, work->request.id, &work->problem);
        work->refused = true;
    }
    deadline_adopt(NULL);
    arena_restore(&self->scratch, mark);
    arena_reset(memory, ARENA_KEEP_BYTES);
    if (work->outcome == TASK_ANSWERED) {
        /* Freeing a large frame takes milliseconds, which the transport's thread cannot spare. */
        buffer_release(&work->frame);
    }
    /* Or the guest's next turn would be taken at low priority, while the owner waits for it. */
    if (work->kind != TASK_ASIDE) {
        work->strain = lanes_add_strain(work->strain, read_clock() - start_ns);
    }
    hand_back(work);
}

task *task_create(room *place, task_kind kind, const envelope *request, buffer *frame) {
    service *host = place->host;
    task *work = CHAIN_FIRST(&host->spare_tasks, task, queue_link);
    if (work != NULL) {
        chain_remove(&work->queue_link);
    } else if ((work = BUDGET_NEW(&host->memory, task)) == NULL) {
        return NULL;
    }
    *work = (task){
        .job.run = run,
        .created_ns = clock_now_ns(),
        .host = host,
        .room = room_retain(place),
        .kind = kind,
        .frame = buffer_retain(frame),
        .request = *request,
        .inline_shapes.account = &host->memory,
    };
    chain_init(&work->client_link);
    chain_init(&work->queue_link);
    request_arena_init(&work->own, &host->memory, host->limits.request_bytes);
    host->task_count++;
    return work;
}

void task_destroy(task *work) {
    for (int feed = 0; feed < FEED_COUNT; feed++) {
        buffer_release(&work->updates[feed].frames);
    }
    buffer_release(&work->reply);
    buffer_release(&work->frame);
    holds_free(&work->inline_shapes);
    arena_free(&work->own.memory);
    chain_remove(&work->client_link);
    chain_append(&work->host->spare_tasks, &work->queue_link);
    work->host->task_count--;
    room_release(work->room);
}

void task_free_spares(service *host) {
    CHAIN_EACH(link, &host->spare_tasks) {
        budget_free(CONTAINER_OF(link, task, queue_link));
    }
    chain_init(&host->spare_tasks);
}

void task_start(task *work) {
    chain_remove(&work->queue_link);
    work->running = true;
    work->lane = work->kind == TASK_BUILD   ? LANE_BUILD
                 : work->kind == TASK_ASIDE ? LANE_ASIDE
                                            : lanes_for_strain(work->strain);
    lanes_submit(&work->host->lanes, work->lane, &work->job);
}

void task_take_finished(service *host, bool block, chain *batch) {
    pthread_mutex_lock(&host->finished_lock);
    while (block && chain_is_empty(&host->finished)) {
        pthread_cond_wait(&host->task_finished, &host->finished_lock);
    }
    chain_take_all(batch, &host->finished);
    pthread_mutex_unlock(&host->finished_lock);
}
