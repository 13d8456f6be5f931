/* All that can be configured about the daemon. */
#pragma once
#include <limits.h>

#include "net/endpoint.h"
#include "net/tls.h"

enum { SERVER_MAX_TOKENS = 256 };

typedef struct {
    /* These are read once. */
    endpoint_list listen, http_listen;
    uint64_t workers;

    /* These are read again on SIGHUP. */
    uint64_t drain_ms, dead_peer_ms;
    unsigned log_format, log_level; /* As log.h numbers them. */
    service_limits limits;
    char tls_certificate[PATH_MAX], tls_key[PATH_MAX];
    char record_directory[PATH_MAX];
    bool allow_no_tokens; /* On a listener beyond loopback. */
    service_token tokens[SERVER_MAX_TOKENS];
    size_t token_count;
} server_options;

/* Whether it would be safe and possible to serve with these, as far as can be told without
 * listening. */
status server_check(const server_options *options, error *err);

/* The same, and gives the certificate that they name, or NULL. */
status server_prepare(const server_options *options, tls_identity **identity, error *err);

/* Makes options that were reloaded fit to replace the running ones, or says why they cannot. */
status server_fit_reloaded(server_options *fresh, const server_options *running, error *err);
