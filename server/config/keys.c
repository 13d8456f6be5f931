#include "config/keys.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/macros.h"
#include "base/pool.h"
#include "config/file.h"
#include "config/quantity.h"
#include "config/tokens.h"
#include "net/log.h"

#define FIELD(member) .field.name = #member, .field.offset = offsetof(server_options, member)

static const config_key daemon_keys[] = {
    {KEY_ADDRESSES, FIELD(listen)},
    {KEY_ADDRESSES, FIELD(http_listen), .field.optional = true},
    {KEY_NUMBER, FIELD(workers), .field.least = 1, .field.most = POOL_MAX_WORKERS},
    {KEY_NUMBER, FIELD(drain_ms), .field.unit = LIMIT_MILLISECONDS, .field.most = 3600000},
    {KEY_NUMBER, FIELD(dead_peer_ms), .field.unit = LIMIT_MILLISECONDS, .field.least = 1000,
     .field.most = 3600000},
    {KEY_CHOICE, FIELD(log_format), .choices = log_format_names},
    {KEY_CHOICE, FIELD(log_level), .choices = log_level_names},
    {KEY_PATH, FIELD(record_directory)},
    {KEY_PATH, FIELD(tls_certificate)},
    {KEY_PATH, FIELD(tls_key)},
    {KEY_SWITCH, FIELD(allow_no_tokens)},
    {KEY_SECRET, .field.name = "token"},
};

enum { KEY_COUNT = ARRAY_COUNT(daemon_keys) + LIMIT_COUNT };

_Static_assert((int)KEY_COUNT <= (int)KEY_MAX_COUNT, "a key_setter has room for every key");

static config_key key_at(size_t index) {
    config_key key = {.kind = KEY_NUMBER};
    if (index < ARRAY_COUNT(daemon_keys)) {
        key = daemon_keys[index];
    } else {
        key.field = limit_specs[index - ARRAY_COUNT(daemon_keys)];
        key.field.offset += offsetof(server_options, limits);
    }
    key.index = index;
    return key;
}

bool key_names_equal(const char *name, const char *text, size_t length) {
    size_t i = 0;
    while (i < length && name[i] != '\0' &&
           name[i] == (text[i] == '-' ? '_' : tolower((unsigned char)text[i]))) {
        i++;
    }
    return i == length && name[i] == '\0';
}

bool key_find(const char *text, size_t length, config_key *found) {
    for (size_t i = 0; i < KEY_COUNT; i++) {
        *found = key_at(i);
        if (key_names_equal(found->field.name, text, length)) {
            return true;
        }
    }
    return false;
}

static status set_number(const limit_spec *spec, const char *text, uint64_t *number, error *err) {
    uint64_t value = 0;
    const bool lifted = strcasecmp(text, "none") == 0 || strcasecmp(text, "unlimited") == 0;
    const bool valid = lifted ? spec->optional
                              : quantity_parse(text, spec->unit, &value) && value <= spec->most &&
                                    (value >= spec->least || (value == 0 && spec->optional));
    if (!valid) {
        char least[QUANTITY_TEXT_BYTES];
        char most[QUANTITY_TEXT_BYTES];
        quantity_format(spec->least, spec->unit, least);
        quantity_format(spec->most, spec->unit, most);
        return error_set(err, STATUS_INVALID_ARGUMENT, " is \"%.40s\", but must be %s to %s%s",
                         text, least, most, spec->optional ? ", or none" : "");
    }
    *number = value;
    return STATUS_OK;
}

static status add_address(endpoint_list *list, const char *text, size_t length, error *err) {
    if (list->count == ENDPOINT_LIST_CAPACITY) {
        return error_set(err, STATUS_INVALID_ARGUMENT, " may be given at most %d times",
                         ENDPOINT_LIST_CAPACITY);
    }
    char address[512];
    snprintf(address, sizeof address, "%.*s", (int)size_min(length, sizeof address), text);
    const status outcome = endpoint_parse(address, &list->items[list->count++], err);
    if (outcome != STATUS_OK) {
        error_prefix(err, " %.60s: ", address);
    }
    return outcome;
}

/* Commas part them, unless the value is one socket's path with a comma in it. */
static status add_addresses(endpoint_list *list, const char *text, error *err) {
    for (;;) {
        const char *comma = strchr(text, ',');
        const bool last = comma == NULL || (strncmp(text, "unix:", 5) == 0 && !strchr(comma, ':'));
        const status outcome =
            add_address(list, text, last ? strlen(text) : (size_t)(comma - text), err);
        if (outcome != STATUS_OK || last) {
            return outcome;
        }
        text = comma + 1 + strspn(comma + 1, " \t");
    }
}

static status set_switch(const char *text, bool *value, error *err) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < ARRAY_COUNT(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return STATUS_OK;
        }
    }
    return error_set(err, STATUS_INVALID_ARGUMENT, " is \"%.40s\", but must be true or false",
                     text);
}

static status set_choice(const char *const *choices, const char *text, unsigned *value,
                         error *err) {
    char all[64] = "";
    for (unsigned i = 0; choices[i] != NULL; i++) {
        if (strcasecmp(text, choices[i]) == 0) {
            *value = i;
            return STATUS_OK;
        }
        snprintf(all + strlen(all), sizeof all - strlen(all), "%s%s", i > 0 ? ", " : "",
                 choices[i]);
    }
    return error_set(err, STATUS_INVALID_ARGUMENT, " is \"%.40s\", but must be one of %s", text,
                     all);
}

static status with_colon(status outcome, error *err) {
    if (outcome != STATUS_OK) {
        error_prefix(err, ": ");
    }
    return outcome;
}

status key_set(key_setter *setter, const config_key *key, const char *value, error *err) {
    void *field = (char *)setter->options + key->field.offset;
    const bool first = !setter->seen[key->index];
    setter->seen[key->index] = true;
    switch (key->kind) {
    case KEY_ADDRESSES:
        if (first) {
            ((endpoint_list *)field)->count = 0;
        }
        return value[0] == '\0' && key->field.optional ? STATUS_OK
                                                       : add_addresses(field, value, err);
    case KEY_SWITCH:
        return set_switch(value, field, err);
    case KEY_CHOICE:
        return set_choice(key->choices, value, field, err);
    case KEY_PATH:
        return with_colon(file_resolve(setter->file, value, field, err), err);
    case KEY_SECRET:
        return with_colon(tokens_set_default(setter->options, value, err), err);
    default:
        return set_number(&key->field, value, field, err);
    }
}

static void print_key(const config_key *key, const void *field, FILE *out) {
    const char *name = key->field.name;
    char text[ENDPOINT_TEXT_BYTES] = "none";
    switch (key->kind) {
    case KEY_ADDRESSES:
        if (((const endpoint_list *)field)->count == 0) {
            fprintf(out, "%s =\n", name);
        }
        for (size_t i = 0; i < ((const endpoint_list *)field)->count; i++) {
            endpoint_format(&((const endpoint_list *)field)->items[i], text);
            fprintf(out, "%s = %s\n", name, text);
        }
        break;
    case KEY_SWITCH:
        fprintf(out, "%s = %s\n", name, *(const bool *)field ? "true" : "false");
        break;
    case KEY_CHOICE:
        fprintf(out, "%s = %s\n", name, key->choices[*(const unsigned *)field]);
        break;
    case KEY_PATH:
        fprintf(out, "%s = %s\n", name, (const char *)field);
        break;
    case KEY_SECRET:
        break;
    default:
        if (*(const uint64_t *)field != 0 || !key->field.optional) {
            quantity_format(*(const uint64_t *)field, key->field.unit, text);
        }
        fprintf(out, "%s = %s\n", name, text);
    }
}

void key_print_all(const server_options *options, FILE *out) {
    for (size_t i = 0; i < KEY_COUNT; i++) {
        const config_key key = key_at(i);
        print_key(&key, (const char *)options + key.field.offset, out);
    }
}
