#include "net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

/* Each way: two whole records. */
enum { BUFFER_BYTES = 34 << 10 };

struct tls_channel {
    SSL *session;
    BIO *socket_side;
    const char *failure;
    bool established, has_news, input_ended, said_goodbye;
};

/* OpenSSL's first complaint on this thread, which is the most specific. */
static const char *take_complaint(const char *otherwise) {
    const unsigned long code = ERR_get_error();
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(code)) {
        return strerror(ERR_GET_REASON(code));
    }
    const char *reason = ERR_reason_error_string(code);
    return reason != NULL ? reason : otherwise;
}

/* Or else OpenSSL would stop the daemon to ask on the terminal. */
static int refuse_passphrase(char *text, int capacity, int writing, void *context) {
    (void)text, (void)capacity, (void)writing, (void)context;
    return -1;
}

static status read_files(SSL_CTX *identity, const char *certificate_path, const char *key_path,
                         error *err) {
    if (SSL_CTX_use_certificate_chain_file(identity, certificate_path) != 1) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "cannot read a PEM certificate from tls_certificate %.100s: %s",
                         certificate_path, take_complaint("unreadable"));
    }
    if (SSL_CTX_use_PrivateKey_file(identity, key_path, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(identity) != 1) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "tls_key %.100s must be the certificate's key, in PEM and without a "
                         "passphrase: %s",
                         key_path, take_complaint("unreadable"));
    }
    return STATUS_OK;
}

status tls_identity_load(const char *certificate_path, const char *key_path, tls_identity **loaded,
                         error *err) {
    ERR_clear_error();
    SSL_CTX *identity = SSL_CTX_new(TLS_server_method());
    if (identity == NULL) {
        return error_set(err, STATUS_INTERNAL, "cannot set up TLS: %s",
                         take_complaint("no memory"));
    }
    SSL_CTX_set_min_proto_version(identity, TLS1_2_VERSION);
    /* Frames mark their own ends, so a peer that just hangs up hides nothing. Connections last for
     * a match, and gain nothing from resumption. */
    SSL_CTX_set_options(identity,
                        SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_TICKET);
    SSL_CTX_set_num_tickets(identity, 0);
    SSL_CTX_set_session_cache_mode(identity, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(identity, SSL_MODE_ENABLE_PARTIAL_WRITE);
    SSL_CTX_set_default_passwd_cb(identity, refuse_passphrase);
    const status outcome = read_files(identity, certificate_path, key_path, err);
    if (outcome == STATUS_OK) {
        *loaded = identity;
    } else {
        SSL_CTX_free(identity);
    }
    return outcome;
}

void tls_identity_release(tls_identity *identity) {
    SSL_CTX_free(identity);
}

tls_channel *tls_create(tls_identity *identity) {
    tls_channel *channel = calloc(1, sizeof *channel);
    BIO *inner_side = NULL;
    if (channel == NULL || (channel->session = SSL_new(identity)) == NULL ||
        BIO_new_bio_pair(&inner_side, BUFFER_BYTES, &channel->socket_side, BUFFER_BYTES) != 1) {
        tls_destroy(channel);
        return NULL;
    }
    SSL_set_bio(channel->session, inner_side, inner_side);
    SSL_set_accept_state(channel->session);
    return channel;
}

void tls_destroy(tls_channel *channel) {
    if (channel != NULL) {
        SSL_free(channel->session);
        BIO_free(channel->socket_side);
        free(channel);
    }
}

bool tls_wants_input(const tls_channel *channel) {
    return BIO_ctrl_get_write_guarantee(channel->socket_side) > 0;
}

static service_span span_of(char *bytes, int count) {
    return count > 0 ? (service_span){(uint8_t *)bytes, (size_t)count} : (service_span){0};
}

service_span tls_input_space(tls_channel *channel) {
    char *bytes = NULL;
    const int count = BIO_nwrite0(channel->socket_side, &bytes);
    return span_of(bytes, count);
}

void tls_input_commit(tls_channel *channel, size_t count) {
    if (count > 0) {
        BIO_nwrite(channel->socket_side, &(char *){NULL}, (int)count);
        channel->has_news = true;
    }
}

void tls_end_input(tls_channel *channel) {
    BIO_shutdown_wr(channel->socket_side);
    channel->has_news = true;
}

service_span tls_output_peek(tls_channel *channel) {
    char *bytes = NULL;
    const int count = BIO_nread0(channel->socket_side, &bytes);
    return span_of(bytes, count);
}

void tls_output_consume(tls_channel *channel, size_t count) {
    BIO_nread(channel->socket_side, &(char *){NULL}, (int)count);
}

bool tls_is_established(const tls_channel *channel) {
    return channel->established;
}

bool tls_can_shake_hands(const tls_channel *channel) {
    return !channel->established && channel->has_news && channel->failure == NULL;
}

/* For a call that did not succeed. Returns OpenSSL's class of the reason. */
static int note_setback(tls_channel *channel, int result) {
    const int reason = SSL_get_error(channel->session, result);
    if (reason == SSL_ERROR_ZERO_RETURN && channel->established) {
        channel->input_ended = true;
    } else if (reason != SSL_ERROR_WANT_READ && reason != SSL_ERROR_WANT_WRITE) {
        channel->failure = take_complaint("the peer hung up");
    }
    return reason;
}

void tls_shake_hands(tls_channel *channel) {
    ERR_clear_error();
    const int result = SSL_do_handshake(channel->session);
    channel->established = result == 1;
    channel->has_news = result == 1 || note_setback(channel, result) == SSL_ERROR_WANT_WRITE;
}

void tls_decrypt(tls_channel *channel, service_client *client) {
    while (channel->established && channel->failure == NULL && !channel->input_ended &&
           (SSL_has_pending(channel->session) || channel->has_news)) {
        const service_span space = service_input_space(client);
        if (space.count == 0) {
            return;
        }
        size_t count = 0;
        ERR_clear_error();
        const int result = SSL_read_ex(channel->session, space.bytes, space.count, &count);
        const int reason = result == 1 ? SSL_ERROR_NONE : note_setback(channel, result);
        service_input_commit(client, count);
        channel->has_news = reason != SSL_ERROR_WANT_READ;
        if (channel->input_ended) {
            service_end_input(client);
        }
        if (result != 1) {
            return;
        }
    }
}

void tls_encrypt(tls_channel *channel, service_client *client) {
    if (!channel->established || channel->failure != NULL || channel->said_goodbye) {
        return;
    }
    ERR_clear_error();
    service_span oldest;
    while (service_output_peek(client, &oldest, 1) == 1) {
        size_t count = 0;
        const int result = SSL_write_ex(channel->session, oldest.bytes, oldest.count, &count);
        if (result != 1) {
            note_setback(channel, result);
            return;
        }
        service_output_consume(client, count);
    }
    if (service_is_closing(client) && BIO_ctrl_pending(channel->socket_side) == 0) {
        SSL_shutdown(channel->session);
        channel->said_goodbye = true;
    }
}

const char *tls_failure(const tls_channel *channel) {
    return channel->failure;
}
