#include "config/config.h"

#include <ctype.h>
#include <string.h>

#include "base/macros.h"
#include "base/pool.h"
#include "config/file.h"
#include "config/keys.h"
#include "config/tokens.h"
#include "net/cpus.h"
#include "net/log.h"

#define VARIABLE_PREFIX "COLLIDED_"

enum { MAX_QUOTED_KEY_BYTES = 24 };

/* One flag or variable. */
typedef struct {
    const char *spelling; /* With its dashes or prefix, and not ended by a NUL. */
    int spelling_length;
    enum { MEANS_NOTHING, MEANS_KEY, MEANS_FILE, MEANS_ACTION } meaning;
    config_key key;
    config_action action;
    const char *value;
} setting;

/* Reads NAME or NAME=VALUE, whose name begins after `prefix_length` bytes. */
static setting read_setting(const char *word, size_t prefix_length) {
    const char *name = word + prefix_length;
    const size_t length = strcspn(name, "=");
    setting found = {.spelling = word,
                     .spelling_length = (int)size_min(prefix_length + length, 80),
                     .value = name[length] == '=' ? name + length + 1 : NULL};
    if (key_names_equal("config", name, length)) {
        found.meaning = MEANS_FILE;
    } else if (key_find(name, length, &found.key)) {
        found.meaning = MEANS_KEY;
    }
    return found;
}

static status next_flag(const config_sources *sources, size_t *at, setting *flag, error *err) {
    static const struct {
        const char *word;
        config_action action;
    } actions[] = {{"--check-config", CONFIG_CHECK},
                   {"--help", CONFIG_HELP},
                   {"-h", CONFIG_HELP},
                   {"--version", CONFIG_VERSION}};
    const char *word = sources->words[(*at)++];
    for (size_t i = 0; i < ARRAY_COUNT(actions); i++) {
        if (strcmp(word, actions[i].word) == 0) {
            *flag = (setting){.meaning = MEANS_ACTION, .action = actions[i].action};
            return STATUS_OK;
        }
    }
    const bool dashed = strncmp(word, "--", 2) == 0;
    *flag = read_setting(word, dashed ? 2 : 0);
    if (!dashed || flag->meaning == MEANS_NOTHING) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "unknown argument %.*s",
                         flag->spelling_length, word);
    }
    if (flag->meaning == MEANS_KEY && flag->key.kind == KEY_SECRET) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "every user of this machine can read a flag, so give the token in "
                         "COLLIDED_TOKEN or in the file");
    }
    if (flag->meaning == MEANS_KEY && flag->key.kind == KEY_SWITCH && flag->value == NULL) {
        flag->value = "true";
    }
    if (flag->value == NULL && *at == sources->word_count) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "%s needs a value", word);
    }
    if (flag->value == NULL) {
        flag->value = sources->words[(*at)++];
    }
    return STATUS_OK;
}

/* Skips other programs' variables, and empty ones. */
static bool next_variable(const config_sources *sources, size_t *at, setting *variable) {
    while (sources->environment[*at] != NULL) {
        const char *word = sources->environment[(*at)++];
        if (strncmp(word, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) == 0) {
            *variable = read_setting(word, strlen(VARIABLE_PREFIX));
            if (variable->value != NULL && variable->value[0] != '\0') {
                return true;
            }
        }
    }
    return false;
}

status config_choose_action(const config_sources *sources, config_action *action, error *err) {
    *action = CONFIG_SERVE;
    for (size_t at = 0; at < sources->word_count && *action <= CONFIG_CHECK;) {
        setting flag;
        if (next_flag(sources, &at, &flag, err) != STATUS_OK) {
            return STATUS_INVALID_ARGUMENT;
        }
        *action = flag.meaning == MEANS_ACTION ? flag.action : *action;
    }
    return STATUS_OK;
}

void config_warn_of_strays(const config_sources *sources) {
    setting variable;
    for (size_t at = 0; next_variable(sources, &at, &variable);) {
        if (variable.meaning == MEANS_NOTHING) {
            log_line(LOG_WARNING, "%.*s means nothing, and is ignored", variable.spelling_length,
                     variable.spelling);
        }
    }
}

static status apply(key_setter *setter, const setting *given, const char **path, error *err) {
    if (given->meaning == MEANS_FILE) {
        *path = given->value;
    } else if (given->meaning == MEANS_KEY &&
               key_set(setter, &given->key, given->value, err) != STATUS_OK) {
        error_prefix(err, "%.*s", given->spelling_length, given->spelling);
        return STATUS_INVALID_ARGUMENT;
    }
    return STATUS_OK;
}

/* Applies the environment and then the flags, and gives the file that they name, if any. */
static status apply_overrides(const config_sources *sources, server_options *options,
                              const char **path, error *err) {
    status outcome = STATUS_OK;
    setting given;
    key_setter variables = {.options = options};
    for (size_t at = 0; outcome == STATUS_OK && next_variable(sources, &at, &given);) {
        outcome = apply(&variables, &given, path, err);
    }
    key_setter flags = {.options = options};
    for (size_t at = 0; outcome == STATUS_OK && at < sources->word_count;) {
        outcome = next_flag(sources, &at, &given, err);
        outcome = outcome == STATUS_OK ? apply(&flags, &given, path, err) : outcome;
    }
    return outcome;
}

/* A secret pasted on a line of its own reads as a key if it ends in "=". */
static const char *safe_to_quote(const char *key) {
    size_t length = 0;
    while (isalpha((unsigned char)key[length]) ||
           (key[length] != '\0' && strchr("_-. ", key[length]))) {
        length++;
    }
    return key[length] == '\0' && length <= MAX_QUOTED_KEY_BYTES ? key : "...";
}

static status apply_key(key_setter *setter, const file_entry *entry, error *err) {
    config_key key;
    if (!key_find(entry->key, strlen(entry->key), &key)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "unknown key \"%s\"; collided --check-config lists the keys",
                         safe_to_quote(entry->key));
    }
    if (setter->seen[key.index] && key.kind != KEY_ADDRESSES) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "%s is set twice", key.field.name);
    }
    if (key_set(setter, &key, entry->value, err) != STATUS_OK) {
        error_prefix(err, "%s", key.field.name);
        return STATUS_INVALID_ARGUMENT;
    }
    return STATUS_OK;
}

typedef struct {
    key_setter setter;
    token_draft token;
} file_state;

static status apply_entry(void *context, const file_entry *entry, error *err) {
    file_state *state = context;
    if (entry->key == NULL) {
        const status outcome = tokens_finish(&state->token, state->setter.options, err);
        return outcome == STATUS_OK ? tokens_begin(&state->token, entry, err) : outcome;
    }
    return state->token.line != 0 ? tokens_set(&state->token, entry, state->setter.file, err)
                                  : apply_key(&state->setter, entry, err);
}

static status apply_file(const char *path, server_options *options, error *err) {
    file_state state = {.setter = {.options = options, .file = path}};
    status outcome = file_visit(path, apply_entry, &state, err);
    if (outcome == STATUS_OK &&
        (outcome = tokens_finish(&state.token, options, err)) != STATUS_OK) {
        error_prefix(err, "%.100s: ", path);
    }
    return outcome;
}

status config_load(const config_sources *sources, server_options *options, error *err) {
    *options = (server_options){
        .listen.count = 1,
        .workers = size_min(cpus_available(), POOL_MAX_WORKERS),
        .drain_ms = 5000,
        .dead_peer_ms = 60000,
        .log_level = LOG_INFO,
        .limits = service_default_limits(),
    };
    /* Not the service's own default: inside a game, a breakpoint would end the world. */
    options->limits.request_ms = 60000;
    const char *path = NULL;
    status outcome = endpoint_parse(CONFIG_DEFAULT_ADDRESS, &options->listen.items[0], err);
    /* They go on twice: first to learn of the file, and then to win over it. */
    outcome = outcome == STATUS_OK ? apply_overrides(sources, options, &path, err) : outcome;
    if (outcome == STATUS_OK && path != NULL) {
        outcome = apply_file(path, options, err);
        outcome = outcome == STATUS_OK ? apply_overrides(sources, options, &path, err) : outcome;
    }
    return outcome;
}

void config_print(const server_options *options, FILE *out) {
    key_print_all(options, out);
    tokens_print(options, out);
}
