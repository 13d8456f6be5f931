/* Every key of the configuration: its name, and how its value is read and shown. */
#pragma once
#include <stdio.h>

#include "net/options.h"
#include "service/limit.h"

enum { KEY_MAX_COUNT = 64 };

typedef enum { KEY_NUMBER, KEY_ADDRESSES, KEY_SWITCH, KEY_CHOICE, KEY_PATH, KEY_SECRET } key_kind;

typedef struct {
    key_kind kind;
    limit_spec field;           /* Its offset is within server_options. The rest is for a number. */
    const char *const *choices; /* Up to a NULL. */
    size_t index;               /* Below KEY_MAX_COUNT. */
} config_key;

/* Applies one source of values over the earlier ones. */
typedef struct {
    server_options *options;
    const char *file;         /* The source, if it is a file: paths are relative to its folder. */
    bool seen[KEY_MAX_COUNT]; /* The first address of a source replaces the earlier sources'. */
} key_setter;

/* Letter case does not matter, and '-' is '_'. */
bool key_names_equal(const char *name, const char *text, size_t length);
bool key_find(const char *text, size_t length, config_key *found);

/* An error's message is to follow the key's name, as the source spells it. */
status key_set(key_setter *setter, const config_key *key, const char *value, error *err);

void key_print_all(const server_options *options, FILE *out);
