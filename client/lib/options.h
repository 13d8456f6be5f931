/* What the zeros in cld_options stand for. */
#pragma once
#include <collide/collide.h>

enum {
    OPTIONS_TIMEOUT_MS = 10000,
    OPTIONS_RECONNECT_MS = 10000,
    OPTIONS_WORKERS = 1,
    OPTIONS_BUFFER_BYTES = 256 << 20,
};

static inline cld_options options_with_defaults(const cld_options *given) {
    cld_options options = given == NULL ? (cld_options){0} : *given;
    if (options.timeout_ms == 0) {
        options.timeout_ms = OPTIONS_TIMEOUT_MS;
    }
    if (options.reconnect_ms == 0) {
        options.reconnect_ms = OPTIONS_RECONNECT_MS;
    }
    if (options.workers == 0) {
        options.workers = OPTIONS_WORKERS;
    }
    if (options.max_buffer_bytes == 0) {
        options.max_buffer_bytes = OPTIONS_BUFFER_BYTES;
    }
    if (options.tls_ca_file != NULL && options.tls_ca_file[0] == '\0') {
        options.tls_ca_file = NULL;
    }
    /* To OpenSSL, an empty name means that any will do. */
    if (options.tls_server_name != NULL && options.tls_server_name[0] == '\0') {
        options.tls_server_name = NULL;
    }
    return options;
}
