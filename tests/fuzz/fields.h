/* The values of any field of an unpacked message. */
#pragma once
#include <protobuf-c/protobuf-c.h>

typedef struct {
    char *items;
    size_t count, item_bytes;
    size_t *length; /* Of a repeated field, else NULL. */
} field_values;

static inline size_t field_item_bytes(ProtobufCType type) {
    switch (type) {
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    case PROTOBUF_C_TYPE_DOUBLE:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
        return sizeof(uint64_t);
    default:
        return sizeof(uint32_t);
    }
}

/* None for an absent message, or for a member of a oneof that is not the chosen one. */
static inline field_values field_values_of(ProtobufCMessage *message, unsigned index) {
    const ProtobufCFieldDescriptor *field = &message->descriptor->fields[index];
    char *member = (char *)message + field->offset;
    void *quantifier = (char *)message + field->quantifier_offset;
    field_values values = {member, 1, field_item_bytes(field->type), NULL};
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        values.length = quantifier;
        values.items = *(char **)member;
        values.count = *values.length;
    } else if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        values.count = *(uint32_t *)quantifier == field->id;
    } else if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        values.count = *(void **)member != NULL;
    }
    return values;
}
