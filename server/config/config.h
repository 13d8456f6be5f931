/* The daemon's options: its defaults, then a file, the environment and the flags, each over the
 * one before. An error names the line, variable or flag that is at fault. */
#pragma once
#include <stdio.h>

#include "net/options.h"

#define CONFIG_DEFAULT_ADDRESS "127.0.0.1:7420"

typedef struct {
    char *const *words; /* The command line, without the program's name. */
    size_t word_count;
    char *const *environment; /* NAME=VALUE, up to a NULL. */
} config_sources;

typedef enum { CONFIG_SERVE, CONFIG_CHECK, CONFIG_HELP, CONFIG_VERSION } config_action;

/* Checks the flags' names, but not their values. */
status config_choose_action(const config_sources *sources, config_action *action, error *err);

/* One thread at a time. Looking up a host name may block. */
status config_load(const config_sources *sources, server_options *options, error *err);

/* Logs each COLLIDED_ variable that means nothing. They are not errors, because Kubernetes makes
 * such variables for any service of that name. */
void config_warn_of_strays(const config_sources *sources);

/* In the form of the file. */
void config_print(const server_options *options, FILE *out);
