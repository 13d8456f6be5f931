#include "peer.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/frame.h"

peer_message peer_encode(const char *type, const char *text) {
    FILE *input = tmpfile();
    FILE *output = tmpfile();
    assert_true(input != NULL && output != NULL);
    fputs(text, input);
    rewind(input);

    char mode[64];
    snprintf(mode, sizeof mode, "--encode=collide.v1.%s", type);
    char *const arguments[] = {PROTOC_PATH, mode, "-I", PROTO_FOLDER, "collide.proto", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    pid_t child = 0;
    int outcome = -1;
    assert_int_equal(posix_spawn(&child, PROTOC_PATH, &actions, NULL, arguments, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);

    peer_message message;
    rewind(output);
    message.size = fread(message.bytes, 1, sizeof message.bytes, output);
    assert_true(message.size < sizeof message.bytes);
    fclose(input);
    fclose(output);
    return message;
}

static struct sockaddr_un socket_address(const peer *self) {
    struct sockaddr_un place = {.sun_family = AF_UNIX};
    snprintf(place.sun_path, sizeof place.sun_path, "%s/socket", self->folder);
    return place;
}

void peer_start(peer *self, const cld_options *options) {
    cld_options chosen = options == NULL ? (cld_options){0} : *options;
    chosen.no_reconnect = chosen.reconnect_ms == 0;
    *self = (peer){.client = cld_create(&chosen), .socket = -1, .folder = "/tmp/collide-XXXXXX"};
    assert_non_null(mkdtemp(self->folder));
    snprintf(self->address, sizeof self->address, "unix:%s/socket", self->folder);
    const struct sockaddr_un place = socket_address(self);
    self->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(self->listener, (const struct sockaddr *)&place, sizeof place), 0);
    assert_int_equal(listen(self->listener, 0), 0);
    peer_reconnect(self);
}

void peer_hang_up(peer *self) {
    if (self->socket >= 0) {
        close(self->socket);
    }
    self->socket = -1;
}

void peer_reconnect(peer *self) {
    peer_hang_up(self);
    assert_int_equal(cld_connect(self->client, self->address), CLD_OK);
    self->socket = accept4(self->listener, NULL, NULL, SOCK_CLOEXEC);
    assert_true(self->socket >= 0);
}

void peer_stop(peer *self) {
    cld_destroy(self->client);
    peer_hang_up(self);
    close(self->listener);
    const struct sockaddr_un place = socket_address(self);
    unlink(place.sun_path);
    rmdir(self->folder);
}

void peer_write(const peer *self, const void *bytes, size_t size) {
    assert_int_equal(send(self->socket, bytes, size, MSG_NOSIGNAL), size);
}

void peer_write_frame(const peer *self, const peer_message *message) {
    uint8_t frame[FRAME_HEADER_BYTES + PEER_MESSAGE_BYTES];
    frame_write_length(frame, (uint32_t)message->size);
    memcpy(frame + FRAME_HEADER_BYTES, message->bytes, message->size);
    peer_write(self, frame, FRAME_HEADER_BYTES + message->size);
}

void peer_say(const peer *self, const char *response_text) {
    const peer_message message = peer_encode("Response", response_text);
    peer_write_frame(self, &message);
}

void peer_expect(const peer *self, const char *request_text) {
    const peer_message expected = peer_encode("Request", request_text);
    uint8_t frame[FRAME_HEADER_BYTES + PEER_MESSAGE_BYTES] = {0};
    const ssize_t size = recv(self->socket, frame, sizeof frame, MSG_DONTWAIT);
    if (size != (ssize_t)(FRAME_HEADER_BYTES + expected.size) ||
        frame_read_length(frame) != expected.size ||
        memcmp(frame + FRAME_HEADER_BYTES, expected.bytes, expected.size) != 0) {
        fail_msg("the client sent %zd bytes, which are not the frame of: %s", size, request_text);
    }
}

int peer_setup(void **state) {
    static peer server;
    peer_start(&server, NULL);
    *state = &server;
    return 0;
}

int peer_teardown(void **state) {
    peer_stop(*state);
    return 0;
}
