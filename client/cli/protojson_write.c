#include <inttypes.h>

#include "cli/protojson.h"
#include "cli/protojson_field.h"
#include "cli/value.h"

static json_t *from_integer(const ProtobufCFieldDescriptor *field, const void *slot) {
    if (field_bytes(field) == 8) {
        return field_is_signed(field) ? json_sprintf("%" PRId64, *(const int64_t *)slot)
                                      : value_id(*(const uint64_t *)slot);
    }
    return field_is_signed(field) ? json_integer(*(const int32_t *)slot)
                                  : json_integer(*(const uint32_t *)slot);
}

static json_t *from_value(const ProtobufCFieldDescriptor *field, const void *slot) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_FLOAT:
        return value_float(*(const float *)slot);
    case PROTOBUF_C_TYPE_DOUBLE:
        return value_double(*(const double *)slot);
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(*(const protobuf_c_boolean *)slot);
    case PROTOBUF_C_TYPE_STRING:
        return value_text(*(const char *const *)slot);
    case PROTOBUF_C_TYPE_MESSAGE:
        return protojson_from_message(*(const ProtobufCMessage *const *)slot);
    case PROTOBUF_C_TYPE_BYTES:
        return json_null();
    case PROTOBUF_C_TYPE_ENUM: {
        const ProtobufCEnumValue *known =
            protobuf_c_enum_descriptor_get_value(field->descriptor, *(const int *)slot);
        return known != NULL ? json_string(known->name) : from_integer(field, slot);
    }
    default:
        return from_integer(field, slot);
    }
}

static json_t *from_list(const ProtobufCFieldDescriptor *field, const char *items, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, from_value(field, items + i * field_bytes(field)));
    }
    return list;
}

static json_t *from_map(const ProtobufCMessage *const *entries, size_t count) {
    json_t *map = json_object();
    for (size_t i = 0; i < count; i++) {
        const ProtobufCFieldDescriptor *fields = entries[i]->descriptor->fields;
        const char *entry = (const char *)entries[i];
        json_object_set_new_nocheck(map, *(const char *const *)(entry + fields[0].offset),
                                    from_value(&fields[1], entry + fields[1].offset));
    }
    return map;
}

static bool is_present(const ProtobufCFieldDescriptor *field, const char *message) {
    static const char zeros[sizeof(ProtobufCBinaryData)];
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        return *(const size_t *)(message + field->quantifier_offset) > 0;
    }
    if (field_is_in_oneof(field)) {
        return *(const uint32_t *)(message + field->quantifier_offset) == field->id;
    }
    if (memcmp(message + field->offset, zeros, field_bytes(field)) == 0) {
        return false;
    }
    return field->type != PROTOBUF_C_TYPE_STRING ||
           **(const char *const *)(message + field->offset) != '\0';
}

static json_t *from_field(const ProtobufCFieldDescriptor *field, const char *message) {
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        return from_value(field, message + field->offset);
    }
    const size_t count = *(const size_t *)(message + field->quantifier_offset);
    const void *items = *(const void *const *)(message + field->offset);
    return field_is_map(field) ? from_map(items, count) : from_list(field, items, count);
}

json_t *protojson_from_message(const ProtobufCMessage *message) {
    json_t *object = json_object();
    for (unsigned i = 0; message != NULL && i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        if (is_present(field, (const char *)message)) {
            char name[FIELD_NAME_BYTES];
            field_json_name(field, name);
            json_object_set_new(object, name, from_field(field, (const char *)message));
        }
    }
    return object;
}
