#include "e2e/site.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "net/endpoint.h"

enum { WORKERS = 2, PATIENCE_SECONDS = 120 };

int site_set_up(void **state) {
    site *place = calloc(1, sizeof *place);
    *state = place;
    if (place == NULL) {
        return -1;
    }
    folder_create(&place->files);
    return 0;
}

static int set_up(void **state, const char *listen) {
    return site_set_up(state) == 0 && test_daemon_start(&((site *)*state)->daemon, listen, WORKERS)
               ? 0
               : -1;
}

int site_set_up_unix(void **state) {
    return set_up(state, NULL);
}

int site_set_up_tcp(void **state) {
    return set_up(state, "127.0.0.1:0");
}

int site_tear_down(void **state) {
    site *place = *state;
    for (size_t i = 0; i < place->peer_count; i++) {
        site_disconnect(&place->peers[i].speaker);
        arena_free(&place->peers[i].speaker.memory);
    }
    const int outcome = place->daemon.pid == 0 ? 0 : test_daemon_stop(&place->daemon);
    folder_remove(&place->files);
    free(place);
    return outcome;
}

static const char *write_configuration(site *place, const char *configuration) {
    return folder_write(&place->files, "collided.conf", "%s", configuration);
}

void site_start(site *place, const char *configuration) {
    const char *path = write_configuration(place, configuration);
    const bool listens = strncmp(configuration, "listen", strlen("listen")) == 0;
    assert_true(test_daemon_start_with(
        &place->daemon,
        (const char *[]){"--config", path, listens ? NULL : "--listen", "127.0.0.1:0", NULL}));
}

void site_reload(site *place, const char *configuration, const char *expected) {
    write_configuration(place, configuration);
    assert_int_equal(kill(place->daemon.pid, SIGHUP), 0);
    assert_true(test_daemon_await_log(&place->daemon, expected));
}

int site_socket(peer *speaker) {
    return CONTAINER_OF(speaker, site_peer, speaker)->fd;
}

static void write_bytes(peer *speaker, const uint8_t *bytes, size_t count) {
    for (size_t done = 0; done < count;) {
        const ssize_t piece = send(site_socket(speaker), bytes + done, count - done, MSG_NOSIGNAL);
        assert_true(piece > 0);
        done += (size_t)piece;
    }
}

static size_t read_bytes(peer *speaker, uint8_t *bytes, size_t capacity) {
    const ssize_t count = recv(site_socket(speaker), bytes, capacity, 0);
    assert_true(count >= 0);
    return (size_t)count;
}

peer *site_connect_to(site *place, const char *address) {
    endpoint where;
    error err;
    assert_int_equal(endpoint_parse(address, &where, &err), STATUS_OK);
    assert_true(place->peer_count < SITE_MAX_PEERS);
    site_peer *self = &place->peers[place->peer_count++];
    *self = (site_peer){.speaker = {.write = write_bytes, .read = read_bytes},
                        .fd = socket(where.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(self->fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(self->fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    assert_int_equal(connect(self->fd, &where.any, sizeof where.local), 0);
    return &self->speaker;
}

peer *site_connect(site *place) {
    return site_connect_to(place, place->daemon.address);
}

peer *site_open(site *place, request *open) {
    peer *speaker = site_connect(place);
    peer_call(speaker, open);
    return speaker;
}

void site_disconnect(peer *speaker) {
    site_peer *self = CONTAINER_OF(speaker, site_peer, speaker);
    if (self->fd >= 0) {
        close(self->fd);
        self->fd = -1;
    }
}

void site_expect_service(site *place) {
    peer *owner = site_open(place, OPEN(CREATE, "", ));
    assert_string_equal(peer_tick(owner, TICK(PUT(BODY(1, SPHERE(1), 0), BODY(2, SPHERE(1), 2)))),
                        "1-2 BEGIN");
    assert_string_equal(peer_tick(owner, TICK(MOVE(2, 9))), "1-2 END");
    site_disconnect(owner);
}
