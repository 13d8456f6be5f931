#include "service/scan.h"

#include <assert.h>
#include <inttypes.h>

#include "service/utf8.h"

enum {
    MAX_FIELDS = 32, /* In any message of the protocol. */
    MAX_FIELD_NUMBER = (1 << 29) - 1,
    REQUEST_ID_FIELD = 1,
};

typedef struct {
    uint32_t number;
    unsigned wire_type;
    uint64_t value;       /* Of a varint. */
    service_span content; /* Of any other. */
} wire_field;

static void skip(service_span *rest, size_t count) {
    rest->bytes += count;
    rest->count -= count;
}

static bool read_varint(service_span *rest, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; shift < 64 && rest->count > 0; shift += 7) {
        const uint8_t byte = rest->bytes[0];
        skip(rest, 1);
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

static bool read_field(service_span *rest, wire_field *field) {
    uint64_t tag = 0;
    if (!read_varint(rest, &tag) || tag >> 3 == 0 || tag >> 3 > MAX_FIELD_NUMBER) {
        return false;
    }
    *field = (wire_field){.number = (uint32_t)(tag >> 3), .wire_type = tag & 7};
    uint64_t length = 0;
    switch (field->wire_type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        return read_varint(rest, &field->value);
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        length = sizeof(uint64_t);
        break;
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        length = sizeof(uint32_t);
        break;
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        if (!read_varint(rest, &length)) {
            return false;
        }
        break;
    default:
        return false;
    }
    if (length > rest->count) {
        return false;
    }
    field->content = (service_span){rest->bytes, length};
    skip(rest, length);
    return true;
}

static unsigned wire_type_of(ProtobufCType type) {
    switch (type) {
    case PROTOBUF_C_TYPE_FIXED32:
    case PROTOBUF_C_TYPE_SFIXED32:
    case PROTOBUF_C_TYPE_FLOAT:
        return PROTOBUF_C_WIRE_TYPE_32BIT;
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return PROTOBUF_C_WIRE_TYPE_64BIT;
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_BYTES:
    case PROTOBUF_C_TYPE_MESSAGE:
        return PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    default:
        return PROTOBUF_C_WIRE_TYPE_VARINT;
    }
}

static status check_varint(const ProtobufCFieldDescriptor *known, uint64_t value, error *err) {
    if (known->type == PROTOBUF_C_TYPE_UINT32 && value > UINT32_MAX) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "%s is %" PRIu64 ", but must fit in 32 bits",
                         known->name, value);
    }
    const ProtobufCEnumDescriptor *names = known->descriptor;
    if (known->type == PROTOBUF_C_TYPE_ENUM &&
        (value > INT32_MAX || protobuf_c_enum_descriptor_get_value(names, (int)value) == NULL)) {
        return error_set(err, STATUS_UNIMPLEMENTED,
                         "%s is %" PRId64 ", but this server knows only the %s values %d to %d",
                         known->name, (int64_t)value, names->short_name, names->values[0].value,
                         names->values[names->n_values - 1].value);
    }
    return STATUS_OK;
}

static status check_packed(const ProtobufCFieldDescriptor *known, service_span items, error *err) {
    const unsigned wire_type = wire_type_of(known->type);
    /* Columns are fixed-width by design, which is why a big tick scans in no time. */
    assert(wire_type != PROTOBUF_C_WIRE_TYPE_VARINT);
    const size_t item_bytes = wire_type == PROTOBUF_C_WIRE_TYPE_64BIT ? 8 : 4;
    if (items.count % item_bytes != 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "%s has %zu bytes, but must have a multiple of %zu", known->name,
                         items.count, item_bytes);
    }
    return STATUS_OK;
}

static status check_string(const ProtobufCFieldDescriptor *known, service_span text, error *err) {
    const size_t valid = utf8_valid_bytes(text.bytes, text.count);
    if (valid < text.count) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "%s has a bad byte at offset %zu, but must be UTF-8 without NUL",
                         known->name, valid);
    }
    return STATUS_OK;
}

static status check_value(const ProtobufCFieldDescriptor *known, const wire_field *field,
                          error *err) {
    const unsigned expected = wire_type_of(known->type);
    if (field->wire_type != expected) {
        if (known->label == PROTOBUF_C_LABEL_REPEATED &&
            field->wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) {
            return check_packed(known, field->content, err);
        }
        return error_set(err, STATUS_INVALID_ARGUMENT, "%s has wire type %u, but must have %u",
                         known->name, field->wire_type, expected);
    }
    return known->type == PROTOBUF_C_TYPE_STRING ? check_string(known, field->content, err)
                                                 : check_varint(known, field->value, err);
}

/* `seen` counts the earlier mentions of each of the message's fields. */
static status check_once(const ProtobufCMessageDescriptor *type, size_t index, const uint32_t *seen,
                         error *err) {
    const ProtobufCFieldDescriptor *known = &type->fields[index];
    if (known->label != PROTOBUF_C_LABEL_REPEATED && seen[index] > 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "%s appears twice, but may appear only once",
                         known->name);
    }
    if (known->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        for (size_t i = 0; i < type->n_fields; i++) {
            if (seen[i] > 0 && type->fields[i].quantifier_offset == known->quantifier_offset) {
                return error_set(err, STATUS_INVALID_ARGUMENT,
                                 "%s comes with %s, but only one of them is allowed", known->name,
                                 type->fields[i].name);
            }
        }
    }
    return STATUS_OK;
}

/* A message starts with the field's name, so that each caller can put its own before it. No type
 * contains itself, so the protocol bounds the recursion. */
static status check_message(const ProtobufCMessageDescriptor *type, service_span bytes, bool deep,
                            error *err) {
    uint32_t seen[MAX_FIELDS] = {0};
    assert(type->n_fields <= MAX_FIELDS);
    for (service_span rest = bytes; rest.count > 0;) {
        const size_t offset = bytes.count - rest.count;
        wire_field field;
        if (!read_field(&rest, &field)) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "(byte %zu of %zu) does not start a whole protobuf field of %s",
                             offset, bytes.count, type->short_name);
        }
        const ProtobufCFieldDescriptor *known =
            protobuf_c_message_descriptor_get_field(type, field.number);
        if (known == NULL) {
            return error_set(err, STATUS_UNIMPLEMENTED,
                             "(field %" PRIu32
                             ") is unknown to this server, whose %s has %u fields",
                             field.number, type->short_name, type->n_fields);
        }
        const size_t index = (size_t)(known - type->fields);
        if (check_once(type, index, seen, err) != STATUS_OK ||
            check_value(known, &field, err) != STATUS_OK) {
            return err->code;
        }
        if (deep && known->type == PROTOBUF_C_TYPE_MESSAGE &&
            check_message(known->descriptor, field.content, true, err) != STATUS_OK) {
            if (known->label == PROTOBUF_C_LABEL_REPEATED) {
                error_prefix(err, "%s[%" PRIu32 "].", known->name, seen[index]);
            } else {
                error_prefix(err, "%s.", known->name);
            }
            return err->code;
        }
        seen[index]++;
    }
    return STATUS_OK;
}

status scan_envelope(service_span frame, envelope *request, error *err) {
    *request = (envelope){.whole = frame};
    service_span rest = frame;
    wire_field field;
    for (int i = 0; i < MAX_FIELDS && read_field(&rest, &field); i++) {
        if (field.number == REQUEST_ID_FIELD) {
            request->id = field.value;
        } else {
            request->kind = (Collide__V1__Request__KindCase)field.number;
            request->body = field.content;
        }
    }
    if (check_message(&collide__v1__request__descriptor, frame, false, err) != STATUS_OK) {
        error_prefix(err, "request.");
        return err->code;
    }
    if (request->kind == COLLIDE__V1__REQUEST__KIND__NOT_SET) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "request has no kind, but needs one, such as open or tick");
    }
    return STATUS_OK;
}

typedef struct {
    arena *memory;
    bool refused;
} unpacking;

static void *unpacking_alloc(void *context, size_t bytes) {
    unpacking *state = context;
    void *memory = arena_alloc(state->memory, 1, bytes);
    state->refused |= memory == NULL;
    return memory;
}

static void unpacking_free(void *context, void *memory) {
    (void)context;
    (void)memory;
}

status scan_unpack(const envelope *request, arena *memory, Collide__V1__Request **message,
                   error *err) {
    if (check_message(&collide__v1__request__descriptor, request->whole, true, err) != STATUS_OK) {
        return err->code;
    }
    unpacking state = {.memory = memory};
    ProtobufCAllocator allocator = {unpacking_alloc, unpacking_free, &state};
    *message = collide__v1__request__unpack(&allocator, request->whole.count, request->whole.bytes);
    if (state.refused) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "request of %zu bytes needs more memory to unpack than request_bytes or "
                         "memory_bytes allows",
                         request->whole.count);
    }
    if (*message == NULL) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "request does not parse: a tag or a length may have at most 5 bytes");
    }
    return STATUS_OK;
}

service_span scan_skip_varint(service_span message, uint32_t number) {
    service_span rest = message;
    wire_field field;
    const bool found = read_field(&rest, &field) && field.number == number &&
                       field.wire_type == PROTOBUF_C_WIRE_TYPE_VARINT;
    return found ? rest : message;
}
