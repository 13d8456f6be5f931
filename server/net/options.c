#include "net/options.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

#include "net/log.h"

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

static status check_record_directory(const char *path, error *err) {
    char inside[PATH_MAX + 2];
    snprintf(inside, sizeof inside, "%s/.", path);
    if (path[0] != '\0' && access(inside, W_OK) != 0) {
        return error_set(err, STATUS_FAILED_PRECONDITION,
                         "record_directory: cannot write in %.150s: %s", path,
                         uv_strerror(uv_translate_sys_error(errno)));
    }
    return STATUS_OK;
}

status server_prepare(const server_options *options, tls_identity **identity, error *err) {
    *identity = NULL;
    for (size_t i = 0; i < options->listen.count; i++) {
        if (check_listener(options, &options->listen.items[i], err) != STATUS_OK) {
            return STATUS_FAILED_PRECONDITION;
        }
    }
    for (size_t i = 0; i < options->http_listen.count; i++) {
        if (options->http_listen.items[i].tls) {
            return error_set(err, STATUS_INVALID_ARGUMENT, "http_listen cannot be a tls: address");
        }
    }
    if (check_record_directory(options->record_directory, err) != STATUS_OK) {
        return STATUS_FAILED_PRECONDITION;
    }
    const char *chain_path = options->tls_certificate;
    const char *key_path = options->tls_key[0] != '\0' ? options->tls_key : chain_path;
    return chain_path[0] == '\0' ? STATUS_OK
                                 : tls_identity_load(chain_path, key_path, identity, err);
}

status server_check(const server_options *options, error *err) {
    tls_identity *identity = NULL;
    const status outcome = server_prepare(options, &identity, err);
    tls_identity_release(identity);
    return outcome;
}

status server_fit_reloaded(server_options *fresh, const server_options *running, error *err) {
    /* A file that was caught half written must not open the door. */
    if (fresh->token_count == 0 && running->token_count > 0) {
        return error_set(err, STATUS_FAILED_PRECONDITION,
                         "the new one has no tokens; only a restart lets everyone in");
    }
    if (fresh->workers != running->workers ||
        !endpoint_lists_equal(&fresh->listen, &running->listen) ||
        !endpoint_lists_equal(&fresh->http_listen, &running->http_listen)) {
        log_line(LOG_WARNING, "listeners and workers change only with a restart");
    }
    fresh->listen = running->listen;
    fresh->http_listen = running->http_listen;
    fresh->workers = running->workers;
    return STATUS_OK;
}
