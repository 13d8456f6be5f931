/* TLS between a connection's socket and its client. To the socket, a channel looks as a client
 * does: bytes are put in and taken out in place. Its buffers are of fixed size, so back-pressure
 * passes through it both ways. */
#pragma once
#include "service/service.h"

typedef struct ssl_ctx_st tls_identity;
typedef struct tls_channel tls_channel;

/* Reads a PEM chain and its key. Channels keep their identity alive. */
status tls_identity_load(const char *certificate_path, const char *key_path, tls_identity **loaded,
                         error *err);
void tls_identity_release(tls_identity *identity); /* NULL is ignored. */

tls_channel *tls_create(tls_identity *identity); /* NULL if memory ran out. */
void tls_destroy(tls_channel *channel);          /* NULL is ignored. */

bool tls_wants_input(const tls_channel *channel);
service_span tls_input_space(tls_channel *channel);
void tls_input_commit(tls_channel *channel, size_t count);
void tls_end_input(tls_channel *channel);

/* Empty if there is none. */
service_span tls_output_peek(tls_channel *channel);
void tls_output_consume(tls_channel *channel, size_t count);

bool tls_is_established(const tls_channel *channel);

/* Whether `tls_shake_hands` has something new to work on. */
bool tls_can_shake_hands(const tls_channel *channel);

/* Takes milliseconds, so it is for another thread, which has the channel to itself meanwhile. */
void tls_shake_hands(tls_channel *channel);

/* These decrypt as much as the client takes, and encrypt as much of its output as fits. */
void tls_decrypt(tls_channel *channel, service_client *client);
void tls_encrypt(tls_channel *channel, service_client *client);

/* Why the channel is broken, or NULL. Its output may still hold an alert for the peer. */
const char *tls_failure(const tls_channel *channel);
