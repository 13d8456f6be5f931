/* TLS over another stream. */
#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "lib/dial.h"
#include "lib/stream.h"

typedef struct {
    stream base;
    stream *inner;
    int inner_errno; /* Why it last failed. */
    BIO_METHOD *method;
    SSL *session;
} secured;

/* OpenSSL's own socket BIO would raise SIGPIPE in the game. */
static int finish_transfer(BIO *pipe, ssize_t moved, int direction, size_t *count) {
    BIO_clear_retry_flags(pipe);
    if (moved == 0) {
        BIO_set_flags(pipe, direction | BIO_FLAGS_SHOULD_RETRY);
    } else if (moved < 0) {
        ((secured *)BIO_get_data(pipe))->inner_errno = (int)-moved;
    }
    *count = moved > 0 ? (size_t)moved : 0;
    return moved > 0;
}

static int pipe_read(BIO *pipe, char *bytes, size_t capacity, size_t *count) {
    stream *inner = ((secured *)BIO_get_data(pipe))->inner;
    return finish_transfer(pipe, inner->read(inner, (uint8_t *)bytes, capacity), BIO_FLAGS_READ,
                           count);
}

static int pipe_write(BIO *pipe, const char *bytes, size_t size, size_t *count) {
    stream *inner = ((secured *)BIO_get_data(pipe))->inner;
    return finish_transfer(pipe, inner->write(inner, (const uint8_t *)bytes, size), BIO_FLAGS_WRITE,
                           count);
}

static long pipe_control(BIO *pipe, int command, long number, void *pointer) {
    (void)pipe, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

/* What a read or write that moved nothing returns. */
static ssize_t setback(secured *self, int result) {
    const int reason = SSL_get_error(self->session, result);
    ERR_clear_error();
    if (reason == SSL_ERROR_WANT_READ || reason == SSL_ERROR_WANT_WRITE) {
        return 0;
    }
    if (reason == SSL_ERROR_ZERO_RETURN) {
        return -EPIPE;
    }
    return self->inner_errno != 0 ? -self->inner_errno : -EPROTO;
}

static ssize_t secured_read(stream *base, uint8_t *bytes, size_t capacity) {
    secured *self = CONTAINER_OF(base, secured, base);
    size_t count = 0;
    ERR_clear_error();
    const int result = SSL_read_ex(self->session, bytes, capacity, &count);
    return result == 1 ? (ssize_t)count : setback(self, result);
}

static ssize_t secured_write(stream *base, const uint8_t *bytes, size_t size) {
    secured *self = CONTAINER_OF(base, secured, base);
    size_t count = 0;
    ERR_clear_error();
    const int result = SSL_write_ex(self->session, bytes, size, &count);
    return result == 1 ? (ssize_t)count : setback(self, result);
}

static void secured_close(stream *base) {
    secured *self = CONTAINER_OF(base, secured, base);
    if (self->session != NULL && SSL_is_init_finished(self->session) && self->inner_errno == 0) {
        SSL_shutdown(self->session);
    }
    SSL_free(self->session);
    BIO_meth_free(self->method);
    ERR_clear_error();
    if (self->inner != NULL) {
        self->inner->close(self->inner);
    }
    free(self);
}

static const char *complaint(void) {
    const unsigned long code = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    return reason != NULL ? reason : "the server hung up";
}

static cld_code create_session(secured *self, const cld_options *options, failure *why) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    if (context == NULL) {
        return failure_no_memory(why, "TLS");
    }
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_verify(context, options->tls_skip_verify ? SSL_VERIFY_NONE : SSL_VERIFY_PEER, NULL);
    const char *path = options->tls_ca_file;
    cld_code code = CLD_OK;
    if (path == NULL && !options->tls_skip_verify) {
        SSL_CTX_set_default_verify_paths(context);
    } else if (path != NULL && SSL_CTX_load_verify_file(context, path) != 1) {
        code = failure_set(why, CLD_INVALID_ARGUMENT, "cannot read PEM certificates from %s: %s",
                           path, complaint());
    }
    if (code == CLD_OK && (self->session = SSL_new(context)) == NULL) {
        code = failure_no_memory(why, "TLS");
    }
    SSL_CTX_free(context);
    return code;
}

static bool attach_pipe(secured *self) {
    self->method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "collide");
    if (self->method == NULL) {
        return false;
    }
    BIO_meth_set_read_ex(self->method, pipe_read);
    BIO_meth_set_write_ex(self->method, pipe_write);
    BIO_meth_set_ctrl(self->method, pipe_control);
    BIO *pipe = BIO_new(self->method);
    if (pipe == NULL) {
        return false;
    }
    BIO_set_data(pipe, self);
    SSL_set_bio(self->session, pipe, pipe);
    return true;
}

static bool expect_name(SSL *session, const char *name) {
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), name) == 1) {
        return true;
    }
    SSL_set_hostflags(session, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return SSL_set1_host(session, name) == 1 && SSL_set_tlsext_host_name(session, name) == 1;
}

static cld_code explain_refusal(secured *self, const char *address, const char *name,
                                failure *why) {
    const long verdict = SSL_get_verify_result(self->session);
    if (verdict != X509_V_OK && SSL_get_verify_mode(self->session) != SSL_VERIFY_NONE) {
        return failure_set(why, CLD_UNTRUSTED, "cannot trust the certificate of %s to be %s's: %s",
                           address, name, X509_verify_cert_error_string(verdict));
    }
    return failure_set(why, CLD_UNREACHABLE, "no TLS with %s: %s; is that a tls: listener?",
                       address, complaint());
}

static cld_code shake_hands(secured *self, const char *address, const char *name, deadline end,
                            failure *why) {
    for (;;) {
        ERR_clear_error();
        const int result = SSL_connect(self->session);
        if (result == 1) {
            return CLD_OK;
        }
        const int reason = SSL_get_error(self->session, result);
        if (reason != SSL_ERROR_WANT_READ && reason != SSL_ERROR_WANT_WRITE) {
            return explain_refusal(self, address, name, why);
        }
        if (deadline_left_ms(end) == 0) {
            return failure_set(why, CLD_UNREACHABLE, "timed out in the TLS handshake with %s",
                               address);
        }
        struct pollfd watch = {.fd = self->base.descriptor,
                               .events = reason == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT};
        poll(&watch, 1, deadline_left_ms(end));
    }
}

static cld_code start(secured *self, const char *address, const cld_options *options,
                      failure *why) {
    const deadline end = deadline_after(options->timeout_ms);
    host_port target;
    if (!dial_split_address(address, &target)) {
        return failure_set(why, CLD_INVALID_ARGUMENT,
                           "the address \"tls:%s\" is not tls:HOST:PORT or tls:[IPV6]:PORT",
                           address);
    }
    const char *name = options->tls_server_name != NULL ? options->tls_server_name : target.host;
    ERR_clear_error();
    cld_code code = create_session(self, options, why);
    if (code == CLD_OK && !attach_pipe(self)) {
        code = failure_no_memory(why, "TLS");
    }
    if (code == CLD_OK && !expect_name(self->session, name)) {
        code = failure_set(why, CLD_INVALID_ARGUMENT, "\"%s\" cannot be a server's name", name);
    }
    if (code == CLD_OK) {
        code = stream_open_socket(address, options->timeout_ms, &self->inner, why);
    }
    if (code != CLD_OK) {
        return code;
    }
    self->base.descriptor = self->inner->descriptor;
    return shake_hands(self, address, name, end, why);
}

cld_code stream_open_tls(const char *address, const cld_options *options, stream **out,
                         failure *why) {
    secured *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return failure_no_memory(why, "a connection");
    }
    self->base = (stream){.read = secured_read,
                          .write = secured_write,
                          .close = secured_close,
                          .shows_writable = true};
    const cld_code code = start(self, address, options, why);
    if (code == CLD_OK) {
        *out = &self->base;
    } else {
        secured_close(&self->base);
    }
    return code;
}
