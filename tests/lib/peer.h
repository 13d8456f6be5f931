/* A client connected to a server that the test plays by hand. Messages are written in protobuf's
 * text format and encoded by protoc, which owes nothing to the code under test. */
#pragma once
#include <collide/collide.h>

#include "support/test.h"

enum { PEER_MESSAGE_BYTES = 4096 };

typedef struct {
    uint8_t bytes[PEER_MESSAGE_BYTES];
    size_t size;
} peer_message;

typedef struct {
    cld_client *client;
    int listener, socket; /* Both block. The listener has the shortest backlog. */
    char folder[32], address[64];
} peer;

/* `type` is "Request" or "Response". */
peer_message peer_encode(const char *type, const char *text);

/* The client reconnects only if `options` give a reconnect_ms. */
void peer_start(peer *self, const cld_options *options);
void peer_stop(peer *self);

/* Connects the client afresh. Request ids go on from where they were. */
void peer_reconnect(peer *self);
void peer_hang_up(peer *self);

void peer_write(const peer *self, const void *bytes, size_t size);
void peer_write_frame(const peer *self, const peer_message *message);
void peer_say(const peer *self, const char *response_text);

/* Fails unless the next frame from the client is exactly this. */
void peer_expect(const peer *self, const char *request_text);

/* For cmocka: `*state` is a started peer. */
int peer_setup(void **state);
int peer_teardown(void **state);

#define PEER_TEST(name) cmocka_unit_test_setup_teardown(name, peer_setup, peer_teardown)
