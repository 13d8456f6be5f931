/* What both directions of the JSON mapping need to know about a field. */
#pragma once
#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include <protobuf-c/protobuf-c.h>

enum { FIELD_NAME_BYTES = 128 };

static inline void field_json_name(const ProtobufCFieldDescriptor *field,
                                   char name[FIELD_NAME_BYTES]) {
    size_t length = 0;
    for (const char *c = field->name; *c != '\0' && length + 1 < FIELD_NAME_BYTES; c++) {
        if (*c != '_') {
            name[length++] = (char)(c > field->name && c[-1] == '_' ? toupper(*c) : *c);
        }
    }
    name[length] = '\0';
}

/* Of one value in the C struct. */
static inline size_t field_bytes(const ProtobufCFieldDescriptor *field) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return 8;
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    default:
        return 4;
    }
}

/* For integers and enums. */
static inline bool field_is_signed(const ProtobufCFieldDescriptor *field) {
    return field->type != PROTOBUF_C_TYPE_UINT32 && field->type != PROTOBUF_C_TYPE_FIXED32 &&
           field->type != PROTOBUF_C_TYPE_UINT64 && field->type != PROTOBUF_C_TYPE_FIXED64;
}

static inline bool field_is_in_oneof(const ProtobufCFieldDescriptor *field) {
    return (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) != 0;
}

/* protobuf-c does not mark maps, so they are known by the entry type that protoc makes for them. */
static inline bool field_is_map(const ProtobufCFieldDescriptor *field) {
    if (field->label != PROTOBUF_C_LABEL_REPEATED || field->type != PROTOBUF_C_TYPE_MESSAGE) {
        return false;
    }
    const ProtobufCMessageDescriptor *entry = field->descriptor;
    return entry->n_fields == 2 && strcmp(entry->fields[0].name, "key") == 0 &&
           entry->fields[0].type == PROTOBUF_C_TYPE_STRING && strstr(entry->name, "Entry") != NULL;
}
