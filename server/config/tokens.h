/* The tokens of a configuration. No message from here ever quotes a secret. */
#pragma once
#include <stdio.h>

#include "config/file.h"
#include "net/options.h"

/* A [token NAME] section that is being read. A zeroed one is none. */
typedef struct {
    service_token token;
    unsigned line;
    bool has_secret, has_role, has_prefix;
} token_draft;

status tokens_begin(token_draft *draft, const file_entry *heading, error *err);

/* Paths are relative to `config_path`'s folder. */
status tokens_set(token_draft *draft, const file_entry *entry, const char *config_path, error *err);

/* Adds the draft, if there is one, and zeroes it. */
status tokens_finish(token_draft *draft, server_options *options, error *err);

/* Adds or replaces the token named "default", an owner's of every world. */
status tokens_set_default(server_options *options, const char *secret, error *err);

void tokens_print(const server_options *options, FILE *out);
