#include "lib/marshaller.h"

static void *allocate(marshaller *self, size_t count, size_t item_bytes) {
    if (self->failed) {
        return NULL;
    }
    void *memory = arena_alloc(self->memory, count, item_bytes);
    if (memory == NULL) {
        failure_no_memory(self->why, "a request");
        self->failed = true;
    }
    return memory;
}

void *marshaller_message(marshaller *self, const ProtobufCMessageDescriptor *type) {
    void *message = allocate(self, 1, type->sizeof_message);
    if (message != NULL) {
        protobuf_c_message_init(type, message);
    }
    return message;
}

void *marshaller_pointers(marshaller *self, size_t count) {
    return allocate(self, count, sizeof(void *));
}

bool marshaller_check(marshaller *self, const char *field, const void *items, size_t rows) {
    if (self->failed) {
        return false;
    }
    if (rows > UINT32_MAX) {
        failure_format(self->why, CLD_INVALID_ARGUMENT,
                       "%s has %zu rows, more than a frame can hold", field, rows);
        self->failed = true;
    } else if (rows > 0 && items == NULL) {
        failure_format(self->why, CLD_INVALID_ARGUMENT, "%s is NULL, but its count is %zu", field,
                       rows);
        self->failed = true;
    }
    return !self->failed;
}

void marshaller_unknown_kind(marshaller *self, const char *field, int kind) {
    if (!self->failed) {
        failure_format(self->why, CLD_INVALID_ARGUMENT, "%s is %d, which collide.h does not offer",
                       field, kind);
        self->failed = true;
    }
}
