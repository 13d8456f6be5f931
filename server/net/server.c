#include "net/server.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/clock.h"
#include "net/connection.h"
#include "net/heap.h"
#include "net/http.h"
#include "net/insight.h"
#include "net/listener.h"
#include "net/log.h"

enum { OTHER_FILES = 128 }; /* Listeners, HTTP visits and the loop's own. */

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

typedef struct {
    server_options options;
    server_reloader *reload;
    void *reload_context;
    uv_loop_t loop;
    uv_async_t wake;
    uv_prepare_t before_sleep;
    uv_timer_t service_timer, drain_deadline, watchdog, heap_timer;
    uv_signal_t signals[ARRAY_COUNT(handled_signals)];
    listener_list listeners, http_listeners;
    http_site http;
    connection_set connections;
    service *host;
    bool draining, overdue;
} server;

/* Puts in force all that a reload may change, or nothing. */
static status adopt(server *self, const server_options *options, error *err) {
    const size_t used_bytes = service_get_stats(self->host).memory_bytes;
    if (options->limits.memory_bytes != 0 && options->limits.memory_bytes < used_bytes) {
        return error_set(err, STATUS_FAILED_PRECONDITION,
                         "memory_bytes is %" PRIu64 ", but %zu are in use",
                         options->limits.memory_bytes, used_bytes);
    }
    tls_identity *identity = NULL;
    status outcome = server_prepare(options, &identity, err);
    if (outcome == STATUS_OK) {
        outcome = service_set_tokens(self->host, options->tokens, options->token_count, err);
    }
    if (outcome == STATUS_OK) {
        SWAP(self->connections.identity, identity);
        self->connections.dead_peer_ms = options->dead_peer_ms;
        service_set_limits(self->host, &options->limits);
        service_set_record_directory(self->host, options->record_directory);
        log_configure(options->log_format, options->log_level);
        self->options = *options;
    }
    tls_identity_release(identity);
    return outcome;
}

static void wake(void *context) {
    server *self = context;
    uv_async_send(&self->wake);
}

static void on_wake(uv_async_t *handle) {
    service_poll(CONTAINER_OF(handle, server, wake)->host);
}

static void on_service_timer(uv_timer_t *timer) {
    service_poll(CONTAINER_OF(timer, server, service_timer)->host);
}

static void on_before_sleep(uv_prepare_t *handle) {
    server *self = CONTAINER_OF(handle, server, before_sleep);
    listeners_retry(&self->listeners);
    listeners_retry(&self->http_listeners);
    connection_update_all(&self->connections);
    const int64_t timeout_ms = service_timeout_ms(self->host);
    if (timeout_ms < 0) {
        uv_timer_stop(&self->service_timer);
    } else {
        uv_timer_start(&self->service_timer, on_service_timer, (uint64_t)timeout_ms, 0);
    }
    if (self->draining && chain_is_empty(&self->connections.open) &&
        service_get_stats(self->host).requests == 0) {
        uv_stop(&self->loop);
    }
}

static void on_drain_deadline(uv_timer_t *timer) {
    CONTAINER_OF(timer, server, drain_deadline)->overdue = true;
    uv_stop(timer->loop);
}

static void drain(server *self, int number) {
    if (self->draining) {
        on_drain_deadline(&self->drain_deadline);
        return;
    }
    sd_notify(0, "STOPPING=1");
    log_line(LOG_INFO, "stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    self->draining = true;
    listeners_close(&self->listeners);
    service_drain(self->host);
    uv_timer_start(&self->drain_deadline, on_drain_deadline, self->options.drain_ms, 0);
}

static void reload_options(server *self) {
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64, clock_now_ns() / 1000);
    server_options fresh;
    error err;
    if (self->reload(self->reload_context, &fresh, &err) == STATUS_OK &&
        server_fit_reloaded(&fresh, &self->options, &err) == STATUS_OK &&
        adopt(self, &fresh, &err) == STATUS_OK) {
        log_line(LOG_INFO, "reloaded the configuration");
    } else {
        log_line(LOG_ERROR, "kept the old configuration: %s", err.message);
    }
    sd_notify(0, "READY=1");
}

static void on_signal(uv_signal_t *handle, int number) {
    server *self = handle->data;
    if (number != SIGHUP) {
        drain(self, number);
    } else if (!self->draining) {
        reload_options(self);
    }
}

static void on_watchdog(uv_timer_t *timer) {
    (void)timer;
    sd_notify(0, "WATCHDOG=1");
}

/* Returns a libuv error, or 0. */
static int start_handles(server *self) {
    uv_timer_init(&self->loop, &self->service_timer);
    uv_timer_init(&self->loop, &self->drain_deadline);
    uv_timer_init(&self->loop, &self->watchdog);
    heap_keep_trim(&self->loop, &self->heap_timer);
    uv_prepare_init(&self->loop, &self->before_sleep);
    int failure = uv_async_init(&self->loop, &self->wake, on_wake);
    for (size_t i = 0; failure == 0 && i < ARRAY_COUNT(handled_signals); i++) {
        self->signals[i].data = self;
        failure = uv_signal_init(&self->loop, &self->signals[i]);
        if (failure == 0) {
            failure = uv_signal_start(&self->signals[i], on_signal, handled_signals[i]);
        }
    }
    return failure != 0 ? failure : uv_prepare_start(&self->before_sleep, on_before_sleep);
}

static void announce(const server *self, const endpoint *where) {
    char text[ENDPOINT_TEXT_BYTES];
    endpoint_format(where, text);
    log_line(LOG_INFO, "listening on %s", text);
    if (!endpoint_is_local(where) && self->options.token_count == 0) {
        log_line(LOG_WARNING, "anyone who can reach %s can read, change and destroy every world",
                 text);
    } else if (!endpoint_is_local(where) && !where->tls) {
        log_line(LOG_WARNING, "tokens reach %s unencrypted; a tls: listener would hide them", text);
    }
}

/* Out of descriptors, newcomers are dropped without a word, and no stranger makes way for them. */
static void warn_of_few_files(const server *self) {
    const uint64_t needed = self->options.limits.connections + CONNECTION_MAX_LEAVING + OTHER_FILES;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < needed) {
        log_line(LOG_WARNING,
                 "connections is %" PRIu64 ", which needs %" PRIu64
                 " open files, but the system allows %ju: raise that, or lower connections",
                 self->options.limits.connections, needed, (uintmax_t)files.rlim_cur);
    }
}

static void announce_all(server *self) {
    warn_of_few_files(self);
    for (size_t i = 0; i < self->http_listeners.count; i++) {
        char text[ENDPOINT_TEXT_BYTES];
        endpoint_format(&self->http_listeners.items[i].where, text);
        log_line(LOG_INFO, "serving HTTP on %s", text);
    }
    for (size_t i = 0; i < self->listeners.count; i++) {
        announce(self, &self->listeners.items[i].where);
    }
    sd_notify(0, "READY=1");
    uint64_t patience_us = 0;
    if (sd_watchdog_enabled(0, &patience_us) > 0) {
        const uint64_t period_ms = patience_us / 3000 + 1;
        uv_timer_start(&self->watchdog, on_watchdog, period_ms, period_ms);
    }
}

static bool accept_client(void *context, uv_stream_t *source, bool tls) {
    return connection_accept(context, source, tls);
}

static bool accept_visitor(void *context, uv_stream_t *source, bool tls) {
    (void)tls;
    return http_accept(context, source);
}

static int write_page(void *context, const char *path, FILE *body) {
    const server *self = context;
    return insight_page(self->host, &self->options.limits, path, body);
}

static void observe(void *context, const service_event *event) {
    (void)context;
    insight_log(event);
}

static status start(server *self, const server_options *options, error *err) {
    self->connections.loop = &self->loop;
    chain_init(&self->connections.open);
    chain_init(&self->connections.leaving);
    self->http = (http_site){.loop = &self->loop, .page = write_page, .context = self};
    chain_init(&self->http.open);
    const int failure = start_handles(self);
    if (failure != 0) {
        return error_set(err, STATUS_INTERNAL, "cannot set up the event loop: %s",
                         uv_strerror(failure));
    }
    const service_options setup = {.workers = (unsigned)options->workers,
                                   .limits = &options->limits,
                                   .wake = wake,
                                   .context = self,
                                   .shared = true,
                                   .observe = observe};
    status outcome = service_create(&setup, &self->host, err);
    self->connections.host = self->host;
    if (outcome == STATUS_OK) {
        outcome = adopt(self, options, err);
    }
    if (outcome == STATUS_OK) {
        outcome = listeners_open(&self->listeners, &self->loop, &options->listen, accept_client,
                                 &self->connections, err);
    }
    if (outcome == STATUS_OK) {
        outcome = listeners_open(&self->http_listeners, &self->loop, &options->http_listen,
                                 accept_visitor, &self->http, err);
    }
    /* Only now, because whoever waits for these lines takes the first to mean that we are ready. */
    if (outcome == STATUS_OK) {
        announce_all(self);
    }
    return outcome;
}

static void close_handle(uv_handle_t *handle, void *context) {
    (void)context;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

static void stop(server *self) {
    uv_prepare_stop(&self->before_sleep);
    listeners_close(&self->listeners);
    listeners_close(&self->http_listeners);
    http_close_all(&self->http);
    connection_close_all(&self->connections);
    /* No request can be interrupted, and a world holds nothing that needs saving. */
    if (self->overdue && service_get_stats(self->host).requests > 0) {
        log_line(LOG_WARNING, "stopped with requests still in progress");
        _exit(EXIT_SUCCESS);
    }
    service_destroy(self->host); /* Its workers use `wake` to the last. */
    uv_walk(&self->loop, close_handle, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    tls_identity_release(self->connections.identity);
}

status server_run(const server_options *options, server_reloader *reload, void *context,
                  error *err) {
    server *self = calloc(1, sizeof *self);
    const int failure = self == NULL ? UV_ENOMEM : uv_loop_init(&self->loop);
    if (failure != 0) {
        free(self);
        return error_set(err, STATUS_INTERNAL, "cannot make an event loop: %s",
                         uv_strerror(failure));
    }
    self->reload = reload;
    self->reload_context = context;
    const status outcome = start(self, options, err);
    if (outcome == STATUS_OK) {
        uv_run(&self->loop, UV_RUN_DEFAULT);
    }
    stop(self);
    free(self);
    return outcome;
}
