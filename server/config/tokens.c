#include "config/tokens.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "config/keys.h"

#define DEFAULT_NAME "default"

enum { MIN_SECRET_BYTES = 16, MAX_SECRET_BYTES = 1024 };

static const char *const role_names[] = {[SERVICE_GUEST] = "guest", [SERVICE_OWNER] = "owner"};

status tokens_begin(token_draft *draft, const file_entry *heading, error *err) {
    const char *text = heading->section + strspn(heading->section, " \t");
    const size_t word = strcspn(text, " \t");
    if (!key_names_equal("token", text, word)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "unknown heading [%s]; the only kind is [token NAME]", heading->section);
    }
    const char *name = text + word + strspn(text + word, " \t");
    const size_t length = strcspn(name, " \t");
    if (length == 0 || length >= sizeof draft->token.name ||
        name[length + strspn(name + length, " \t")] != '\0') {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "in [token NAME], the name must be one word of 1 to %zu bytes",
                         sizeof draft->token.name - 1);
    }
    *draft = (token_draft){.line = heading->line};
    memcpy(draft->token.name, name, length);
    return STATUS_OK;
}

static status set_secret(service_token *token, const char *secret, error *err) {
    const size_t length = strlen(secret);
    bool plain = true;
    for (size_t i = 0; i < length; i++) {
        plain &= secret[i] > ' ' && secret[i] <= '~';
    }
    if (!plain || length < MIN_SECRET_BYTES || length > MAX_SECRET_BYTES) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "a secret must be %d to %d ASCII characters without spaces, as from "
                         "`openssl rand -hex 32`",
                         MIN_SECRET_BYTES, MAX_SECRET_BYTES);
    }
    return service_digest(secret, token->digest) ? STATUS_OK : error_no_memory(err, "a secret");
}

static status read_secret(service_token *token, const char *name, const char *config_path,
                          error *err) {
    char path[PATH_MAX];
    char *text = NULL;
    if (file_resolve(config_path, name, path, err) != STATUS_OK ||
        file_read_text(path, &text, err) != STATUS_OK) {
        /* Not the cause in full: the "path" may be the secret, put under the wrong key. */
        const error cause = *err;
        return error_set(err, STATUS_INVALID_ARGUMENT, "cannot read the secret_file%s",
                         strrchr(cause.message, ':'));
    }
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t\r\n", text[length - 1]) != NULL) {
        text[--length] = '\0';
    }
    const status outcome = set_secret(token, text, err);
    explicit_bzero(text, length);
    free(text);
    return outcome;
}

static status set_role(service_token *token, const char *name, error *err) {
    for (service_role role = SERVICE_GUEST; role <= SERVICE_OWNER; role++) {
        if (strcasecmp(name, role_names[role]) == 0) {
            token->role = role;
            return STATUS_OK;
        }
    }
    return error_set(err, STATUS_INVALID_ARGUMENT, "role must be owner or guest");
}

static status set_prefix(service_token *token, const char *prefix, error *err) {
    if (strlen(prefix) >= sizeof token->prefix || strchr(prefix, '*') != NULL) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "prefix must be how world names begin: at most %zu bytes, without a *",
                         sizeof token->prefix - 1);
    }
    memcpy(token->prefix, prefix, strlen(prefix) + 1);
    return STATUS_OK;
}

static bool is_key(const file_entry *entry, const char *name) {
    return key_names_equal(name, entry->key, strlen(entry->key));
}

status tokens_set(token_draft *draft, const file_entry *entry, const char *config_path,
                  error *err) {
    bool *given = NULL;
    status outcome = STATUS_OK;
    if (is_key(entry, "secret")) {
        given = &draft->has_secret;
        outcome = set_secret(&draft->token, entry->value, err);
    } else if (is_key(entry, "secret_file")) {
        given = &draft->has_secret;
        outcome = read_secret(&draft->token, entry->value, config_path, err);
    } else if (is_key(entry, "role")) {
        given = &draft->has_role;
        outcome = set_role(&draft->token, entry->value, err);
    } else if (is_key(entry, "prefix")) {
        given = &draft->has_prefix;
        outcome = set_prefix(&draft->token, entry->value, err);
    } else {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "a token has only secret or secret_file, role and prefix; other keys go "
                         "above the first [token]");
    }
    if (*given) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "[token %s] has its %s already",
                         draft->token.name, given == &draft->has_secret ? "secret" : entry->key);
    }
    *given = true;
    return outcome;
}

static status add(server_options *options, const service_token *token, error *err) {
    for (size_t i = 0; i < options->token_count; i++) {
        const service_token *other = &options->tokens[i];
        const bool same_name = strcmp(other->name, token->name) == 0;
        if (same_name || memcmp(other->digest, token->digest, sizeof token->digest) == 0) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "[token %s] has the same %s as [token %s]", token->name,
                             same_name ? "name" : "secret", other->name);
        }
    }
    if (options->token_count == SERVER_MAX_TOKENS) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "there may be at most %d tokens",
                         SERVER_MAX_TOKENS);
    }
    options->tokens[options->token_count++] = *token;
    return STATUS_OK;
}

status tokens_finish(token_draft *draft, server_options *options, error *err) {
    const token_draft done = *draft;
    *draft = (token_draft){0};
    if (done.line == 0) {
        return STATUS_OK;
    }
    if (!done.has_secret || !done.has_role) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "[token %s] of line %u has no %s",
                         done.token.name, done.line, done.has_secret ? "role" : "secret");
    }
    return add(options, &done.token, err);
}

status tokens_set_default(server_options *options, const char *secret, error *err) {
    for (size_t i = 0; i < options->token_count; i++) {
        if (strcmp(options->tokens[i].name, DEFAULT_NAME) == 0) {
            options->tokens[i] = options->tokens[--options->token_count];
        }
    }
    service_token token = {.name = DEFAULT_NAME, .role = SERVICE_OWNER};
    const status outcome = set_secret(&token, secret, err);
    return outcome == STATUS_OK ? add(options, &token, err) : outcome;
}

void tokens_print(const server_options *options, FILE *out) {
    for (size_t i = 0; i < options->token_count; i++) {
        const service_token *token = &options->tokens[i];
        fprintf(out, "\n[token %s]\n# The secret is not shown.\nrole = %s\nprefix = %s\n",
                token->name, role_names[token->role], token->prefix);
    }
}
