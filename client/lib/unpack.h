/* Unpacking into an arena, for bytes that this library packed or has already checked. */
#pragma once
#include "base/arena.h"
#include "lib/wire.h"

/* NULL if memory ran out. */
void *unpack_trusted(const ProtobufCMessageDescriptor *type, const uint8_t *bytes, size_t size,
                     arena *memory);

#define UNPACK(name, bytes, size, memory)                                                          \
    unpack_trusted(&collide__v1__##name##__descriptor, (bytes), (size), (memory))
