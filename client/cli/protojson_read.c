#include <errno.h>
#include <math.h>

#include "cli/protojson.h"
#include "cli/protojson_field.h"

/* Messages start with ": " or with a step of the path, to which each caller adds its own step. */
static status mismatch(const json_t *json, const char *expected, error *err) {
    char *shown = json_dumps(json, JSON_ENCODE_ANY | JSON_COMPACT | JSON_ENSURE_ASCII);
    error_format(err, STATUS_INVALID_ARGUMENT, ": expected %s, not %.60s", expected,
                 shown != NULL ? shown : "this");
    free(shown);
    return STATUS_INVALID_ARGUMENT;
}

static bool read_real(const json_t *json, double *number) {
    const char *text = json_string_value(json);
    if (text == NULL) {
        *number = json_number_value(json);
        return json_is_number(json);
    }
    char *end = NULL;
    errno = 0;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && !(errno == ERANGE && isinf(*number));
}

static status to_real(const json_t *json, bool is_float, void *slot, error *err) {
    double number = 0;
    if (!read_real(json, &number) || (is_float && isfinite(number) && isinf((float)number))) {
        return mismatch(json, is_float ? "a number that fits a float" : "a number", err);
    }
    if (is_float) {
        *(float *)slot = (float)number;
    } else {
        *(double *)slot = number;
    }
    return STATUS_OK;
}

/* As a sign and a size, so that both 64-bit ranges are exact. */
static bool read_integer(const json_t *json, bool *negative, uint64_t *size) {
    if (json_is_integer(json)) {
        *negative = json_integer_value(json) < 0;
        *size = (uint64_t)json_integer_value(json);
        *size = *negative ? 0 - *size : *size;
        return true;
    }
    const char *text = json_string_value(json);
    const char *digits = text != NULL ? text + (text[0] == '-') : "";
    if (digits[0] != '\0' && digits[strspn(digits, "0123456789")] == '\0') {
        errno = 0;
        *negative = digits != text;
        *size = strtoull(digits, NULL, 10);
        return errno == 0;
    }
    /* 1e3 and 5.0 are integers too, but from 2^53 on they may have been rounded. */
    double number = 0;
    if (!read_real(json, &number) || !(fabs(number) < 0x1p53) || number != floor(number)) {
        return false;
    }
    *negative = number < 0;
    *size = (uint64_t)fabs(number);
    return true;
}

static status to_integer(const json_t *json, const ProtobufCFieldDescriptor *field, void *slot,
                         error *err) {
    const bool wide = field_bytes(field) == 8, is_signed = field_is_signed(field);
    const uint64_t highest = (wide ? UINT64_MAX : UINT32_MAX) >> is_signed;
    bool negative = false;
    uint64_t size = 0;
    if (!read_integer(json, &negative, &size) || size > (!negative   ? highest
                                                         : is_signed ? highest + 1
                                                                     : 0)) {
        char expected[64];
        snprintf(expected, sizeof expected, "%s %d-bit integer",
                 is_signed ? "a signed" : "an unsigned", wide ? 64 : 32);
        return mismatch(json, expected, err);
    }
    const uint64_t bits = negative ? 0 - size : size;
    if (wide) {
        *(uint64_t *)slot = bits;
    } else {
        *(uint32_t *)slot = (uint32_t)bits;
    }
    return STATUS_OK;
}

static void append_choice(error *err, unsigned position, const char *name) {
    const size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, "%s%s", position > 0 ? ", " : " ",
             name);
}

static status to_enum(const json_t *json, const ProtobufCFieldDescriptor *field, void *slot,
                      error *err) {
    if (!json_is_string(json)) {
        return to_integer(json, field, slot, err);
    }
    const ProtobufCEnumDescriptor *type = field->descriptor;
    const ProtobufCEnumValue *known =
        protobuf_c_enum_descriptor_get_value_by_name(type, json_string_value(json));
    if (known == NULL) {
        error_format(err, STATUS_INVALID_ARGUMENT, ": '%.40s' is not one of",
                     json_string_value(json));
        for (unsigned i = 0; i < type->n_values; i++) {
            append_choice(err, i, type->values[i].name);
        }
        return STATUS_INVALID_ARGUMENT;
    }
    *(int *)slot = known->value;
    return STATUS_OK;
}

static status to_message(const json_t *json, const ProtobufCMessageDescriptor *type, arena *memory,
                         ProtobufCMessage **out, error *err);

static status to_value(const json_t *json, const ProtobufCFieldDescriptor *field, arena *memory,
                       void *slot, error *err) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_FLOAT:
    case PROTOBUF_C_TYPE_DOUBLE:
        return to_real(json, field->type == PROTOBUF_C_TYPE_FLOAT, slot, err);
    case PROTOBUF_C_TYPE_BOOL:
        *(protobuf_c_boolean *)slot = json_is_true(json);
        return json_is_boolean(json) ? STATUS_OK : mismatch(json, "true or false", err);
    case PROTOBUF_C_TYPE_STRING:
        *(const char **)slot = json_string_value(json);
        return json_is_string(json) ? STATUS_OK : mismatch(json, "a string", err);
    case PROTOBUF_C_TYPE_ENUM:
        return to_enum(json, field, slot, err);
    case PROTOBUF_C_TYPE_MESSAGE:
        return to_message(json, field->descriptor, memory, slot, err);
    case PROTOBUF_C_TYPE_BYTES:
        return error_set(err, STATUS_UNIMPLEMENTED, ": bytes are not supported");
    default:
        return to_integer(json, field, slot, err);
    }
}

static status no_memory(error *err) {
    return error_set(err, STATUS_LIMIT_EXCEEDED, ": not enough memory");
}

static ProtobufCMessage *new_message(const ProtobufCMessageDescriptor *type, arena *memory) {
    ProtobufCMessage *message = arena_alloc(memory, 1, type->sizeof_message);
    if (message != NULL) {
        protobuf_c_message_init(type, message);
    }
    return message;
}

static status to_map(const json_t *json, const ProtobufCMessageDescriptor *type, arena *memory,
                     ProtobufCMessage **entries, error *err) {
    const char *key = NULL;
    const json_t *member = NULL;
    json_object_foreach((json_t *)json, key, member) {
        char *entry = (char *)(*entries++ = new_message(type, memory));
        if (entry == NULL) {
            return no_memory(err);
        }
        *(const char **)(entry + type->fields[0].offset) = key;
        if (to_value(member, &type->fields[1], memory, entry + type->fields[1].offset, err) !=
            STATUS_OK) {
            error_prefix(err, ".%.40s", key);
            return err->code;
        }
    }
    return STATUS_OK;
}

static status to_repeated(const json_t *json, const ProtobufCFieldDescriptor *field, arena *memory,
                          char *message, error *err) {
    const bool map = field_is_map(field);
    if (map ? !json_is_object(json) : !json_is_array(json)) {
        return mismatch(json, map ? "an object" : "an array", err);
    }
    const size_t count = map ? json_object_size(json) : json_array_size(json);
    void *items = arena_alloc(memory, count, field_bytes(field));
    if (items == NULL) {
        return no_memory(err);
    }
    *(size_t *)(message + field->quantifier_offset) = count;
    *(void **)(message + field->offset) = items;
    if (map) {
        return to_map(json, field->descriptor, memory, items, err);
    }
    for (size_t i = 0; i < count; i++) {
        void *slot = (char *)items + i * field_bytes(field);
        if (to_value(json_array_get(json, i), field, memory, slot, err) != STATUS_OK) {
            error_prefix(err, "[%zu]", i);
            return err->code;
        }
    }
    return STATUS_OK;
}

static status to_field(const json_t *json, const ProtobufCFieldDescriptor *field, arena *memory,
                       ProtobufCMessage *message, error *err) {
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        return to_repeated(json, field, memory, (char *)message, err);
    }
    if (field_is_in_oneof(field)) {
        uint32_t *chosen = (uint32_t *)((char *)message + field->quantifier_offset);
        if (*chosen != 0) {
            return error_set(
                err, STATUS_INVALID_ARGUMENT, ": cannot be given together with %s",
                protobuf_c_message_descriptor_get_field(message->descriptor, *chosen)->name);
        }
        *chosen = field->id;
    }
    return to_value(json, field, memory, (char *)message + field->offset, err);
}

static status find_field(const json_t *json, const ProtobufCMessageDescriptor *type,
                         const char *key, const ProtobufCFieldDescriptor **field, error *err) {
    char name[FIELD_NAME_BYTES];
    for (unsigned i = 0; i < type->n_fields; i++) {
        *field = &type->fields[i];
        field_json_name(*field, name);
        if (strcmp(key, name) == 0) {
            return STATUS_OK;
        }
        if (strcmp(key, (*field)->name) == 0) {
            return json_object_get(json, name) == NULL
                       ? STATUS_OK
                       : error_set(err, STATUS_INVALID_ARGUMENT, ": also given as %s", name);
        }
    }
    error_format(err, STATUS_INVALID_ARGUMENT, ": no such field; %s has%s", type->short_name,
                 type->n_fields == 0 ? " none" : "");
    for (unsigned i = 0; i < type->n_fields; i++) {
        field_json_name(&type->fields[i], name);
        append_choice(err, i, name);
    }
    return STATUS_INVALID_ARGUMENT;
}

static status to_message(const json_t *json, const ProtobufCMessageDescriptor *type, arena *memory,
                         ProtobufCMessage **out, error *err) {
    if (!json_is_object(json)) {
        return mismatch(json, "an object", err);
    }
    if ((*out = new_message(type, memory)) == NULL) {
        return no_memory(err);
    }
    const char *key = NULL;
    const json_t *member = NULL;
    json_object_foreach((json_t *)json, key, member) {
        const ProtobufCFieldDescriptor *field = NULL;
        if (find_field(json, type, key, &field, err) != STATUS_OK ||
            (!json_is_null(member) && to_field(member, field, memory, *out, err) != STATUS_OK)) {
            error_prefix(err, ".%.40s", key);
            return err->code;
        }
    }
    return STATUS_OK;
}

status protojson_to_message(const json_t *json, const ProtobufCMessageDescriptor *type,
                            arena *memory, ProtobufCMessage **out, error *err) {
    const status result = to_message(json, type, memory, out, err);
    if (result != STATUS_OK) {
        error_prefix(err, "%s", type->short_name);
    }
    return result;
}
