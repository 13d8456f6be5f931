#include "lib/unpack.h"

static void *take(void *memory, size_t bytes) {
    return arena_alloc(memory, 1, bytes);
}

static void keep(void *memory, void *block) {
    (void)memory;
    (void)block;
}

void *unpack_trusted(const ProtobufCMessageDescriptor *type, const uint8_t *bytes, size_t size,
                     arena *memory) {
    return protobuf_c_message_unpack(type, &(ProtobufCAllocator){take, keep, memory}, size, bytes);
}
