#include "config/config.h"

#include <string.h>

#include "base/macros.h"
#include "base/pool.h"
#include "config/file.h"
#include "config/keys.h"
#include "net/cpus.h"
#include "net/log.h"

#define VARIABLE_PREFIX "COLLIDED_"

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
            log_line("warning: %.*s means nothing, and is ignored", variable.spelling_length,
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

static status apply_entry(void *context, const file_entry *entry, error *err) {
    key_setter *setter = context;
    if (entry->key == NULL) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "unknown heading [%s]", entry->section);
    }
    config_key key;
    if (!key_find(entry->key, strlen(entry->key), &key)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "unknown key \"%.40s\"; collided --check-config lists the keys",
                         entry->key);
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

status config_load(const config_sources *sources, server_options *options, error *err) {
    *options = (server_options){
        .listen.count = 1,
        .workers = size_min(cpus_available(), POOL_MAX_WORKERS),
        .drain_ms = 5000,
        .limits = service_default_limits(),
    };
    const char *path = NULL;
    status outcome = endpoint_parse(CONFIG_DEFAULT_ADDRESS, &options->listen.items[0], err);
    /* They go on twice: first to learn of the file, and then to win over it. */
    outcome = outcome == STATUS_OK ? apply_overrides(sources, options, &path, err) : outcome;
    if (outcome == STATUS_OK && path != NULL) {
        outcome = file_visit(path, apply_entry, &(key_setter){.options = options}, err);
        outcome = outcome == STATUS_OK ? apply_overrides(sources, options, &path, err) : outcome;
    }
    return outcome;
}

void config_print(const server_options *options, FILE *out) {
    key_print_all(options, out);
}
