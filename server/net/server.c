#include "net/server.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "net/listener.h"
#include "net/log.h"

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

typedef struct {
    server_options options;
    server_reloader *reload;
    void *reload_context;
    uv_loop_t loop;
    uv_async_t wake;
    uv_prepare_t before_sleep;
    uv_timer_t service_timer, drain_deadline;
    uv_signal_t signals[ARRAY_COUNT(handled_signals)];
    listener listeners[ENDPOINT_LIST_CAPACITY];
    size_t listener_count;
    connection_set connections;
    service *host;
    bool draining, overdue;
} server;

static status check_listener(const server_options *options, const endpoint *where, error *err) {
    char text[ENDPOINT_TEXT_BYTES];
    endpoint_format(where, text);
    if (!endpoint_is_local(where) && options->token_count == 0 && !options->allow_no_tokens) {
        return error_set(err, STATUS_FAILED_PRECONDITION,
                         "%.60s is beyond loopback and there are no tokens, so anyone could change "
                         "every world: add a token, or give --allow-no-tokens",
                         text);
    }
    if (where->tls && options->tls_certificate[0] == '\0') {
        return error_set(err, STATUS_FAILED_PRECONDITION, "%s needs tls_certificate", text);
    }
    return STATUS_OK;
}

/* Checks the options, and loads the certificate if they name one. */
static status prepare(const server_options *options, tls_identity **identity, error *err) {
    *identity = NULL;
    for (size_t i = 0; i < options->listen.count; i++) {
        if (check_listener(options, &options->listen.items[i], err) != STATUS_OK) {
            return STATUS_FAILED_PRECONDITION;
        }
    }
    const char *chain_path = options->tls_certificate;
    const char *key_path = options->tls_key[0] != '\0' ? options->tls_key : chain_path;
    return chain_path[0] == '\0' ? STATUS_OK
                                 : tls_identity_load(chain_path, key_path, identity, err);
}

status server_check(const server_options *options, error *err) {
    tls_identity *identity = NULL;
    const status outcome = prepare(options, &identity, err);
    tls_identity_release(identity);
    return outcome;
}

/* Puts in force all that a reload may change, or nothing. */
static status adopt(server *self, const server_options *options, error *err) {
    tls_identity *identity = NULL;
    status outcome = prepare(options, &identity, err);
    if (outcome == STATUS_OK) {
        outcome = service_set_tokens(self->host, options->tokens, options->token_count, err);
    }
    if (outcome == STATUS_OK) {
        SWAP(self->connections.identity, identity);
        service_set_limits(self->host, &options->limits);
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
    for (size_t i = 0; i < self->listener_count; i++) {
        listener_retry(&self->listeners[i]);
    }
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

static void close_listeners(server *self) {
    for (size_t i = 0; i < self->listener_count; i++) {
        listener_close(&self->listeners[i]);
    }
}

static void drain(server *self, int number) {
    if (self->draining) {
        on_drain_deadline(&self->drain_deadline);
        return;
    }
    log_line("stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    self->draining = true;
    close_listeners(self);
    service_drain(self->host);
    uv_timer_start(&self->drain_deadline, on_drain_deadline, self->options.drain_ms, 0);
}

/* Puts back the options that only a restart can change, and says whether any differed. */
static bool keep_fixed_options(server_options *fresh, const server_options *running) {
    const bool differ = fresh->workers != running->workers ||
                        !endpoint_lists_equal(&fresh->listen, &running->listen);
    fresh->listen = running->listen;
    fresh->workers = running->workers;
    return differ;
}

static void reload_options(server *self) {
    server_options fresh;
    error err;
    status outcome = self->reload(self->reload_context, &fresh, &err);
    if (outcome == STATUS_OK && keep_fixed_options(&fresh, &self->options)) {
        log_line("warning: listeners and workers change only with a restart");
    }
    /* A file that was caught half written must not open the door. */
    if (outcome == STATUS_OK && fresh.token_count == 0 && self->options.token_count > 0) {
        outcome = error_set(&err, STATUS_FAILED_PRECONDITION,
                            "the new one has no tokens; only a restart lets everyone in");
    }
    if (outcome == STATUS_OK && adopt(self, &fresh, &err) == STATUS_OK) {
        log_line("reloaded the configuration");
    } else {
        log_line("kept the old configuration: %s", err.message);
    }
}

static void on_signal(uv_signal_t *handle, int number) {
    if (number == SIGHUP) {
        reload_options(handle->data);
    } else {
        drain(handle->data, number);
    }
}

/* Returns a libuv error, or 0. */
static int start_handles(server *self) {
    uv_timer_init(&self->loop, &self->service_timer);
    uv_timer_init(&self->loop, &self->drain_deadline);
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
    log_line("listening on %s", text);
    if (!endpoint_is_local(where) && self->options.token_count == 0) {
        log_line("warning: anyone who can reach %s can read, change and destroy every world", text);
    } else if (!endpoint_is_local(where) && !where->tls) {
        log_line("warning: tokens reach %s unencrypted; a tls: listener would hide them", text);
    }
}

static status start(server *self, const server_options *options, error *err) {
    self->connections.loop = &self->loop;
    chain_init(&self->connections.open);
    const int failure = start_handles(self);
    if (failure != 0) {
        return error_set(err, STATUS_INTERNAL, "cannot set up the event loop: %s",
                         uv_strerror(failure));
    }
    const service_options setup = {.workers = (unsigned)options->workers,
                                   .limits = &options->limits,
                                   .wake = wake,
                                   .context = self,
                                   .shared = true};
    status outcome = service_create(&setup, &self->host, err);
    self->connections.host = self->host;
    if (outcome == STATUS_OK) {
        outcome = adopt(self, options, err);
    }
    while (outcome == STATUS_OK && self->listener_count < options->listen.count) {
        const size_t i = self->listener_count++;
        outcome =
            listener_open(&self->listeners[i], &options->listen.items[i], &self->connections, err);
    }
    /* Only now, because whoever waits for these lines takes the first to mean that we are ready. */
    for (size_t i = 0; outcome == STATUS_OK && i < self->listener_count; i++) {
        announce(self, &self->listeners[i].where);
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
    close_listeners(self);
    connection_close_all(&self->connections);
    /* No request can be interrupted, and a world holds nothing that needs saving. */
    if (self->overdue && service_get_stats(self->host).requests > 0) {
        log_line("stopped with requests still in progress");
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
