/* Most changes to bytes only break a length. These change a value of a request that still parses,
 * and so reach the engine. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/arena.h"
#include "base/macros.h"
#include "fuzz/fields.h"
#include "fuzz/fuzz.h"
#include "support/random.h"

#define PICK(random, choices) (choices)[random_below((random), ARRAY_COUNT(choices))]

static double mutate_real(random_source *random, double value) {
    static const double edges[] = {0,   -0.0, 1,    -1,  0.5,  1e-4,    1e-7,     1e-20, 1e-44,
                                   1e3, 1e5,  -1e6, 1e9, 1e19, FLT_MAX, INFINITY, NAN,   1e-300};
    static const double factors[] = {-1, 2, 0.5, 10, 1e3, 1e-3, 1 + 1e-7, 1 - 1e-4};
    switch (random_below(random, 4)) {
    case 0:
        return PICK(random, edges);
    case 1:
        return value * PICK(random, factors);
    case 2:
        return value + random_between(random, -1, 1);
    default:
        return round(random_between(random, -8, 8)) / 2;
    }
}

static uint64_t mutate_whole(random_source *random, uint64_t value) {
    const uint64_t choices[] = {value + 1, value - 1, random_below(random, 4),
                                random_below(random, 20), UINT64_MAX >> random_below(random, 64)};
    return PICK(random, choices);
}

static void mutate_item(random_source *random, const ProtobufCFieldDescriptor *field, void *item) {
    if (field->type == PROTOBUF_C_TYPE_FLOAT) {
        *(float *)item = (float)mutate_real(random, *(float *)item);
    } else if (field->type == PROTOBUF_C_TYPE_DOUBLE) {
        *(double *)item = mutate_real(random, *(double *)item);
    } else if (field->type == PROTOBUF_C_TYPE_STRING) {
        static const char *const names[] = {"", "arena", "other"};
        *(const char **)item = PICK(random, names);
    } else if (field->type == PROTOBUF_C_TYPE_BOOL) {
        *(protobuf_c_boolean *)item = !*(protobuf_c_boolean *)item;
    } else if (field->type == PROTOBUF_C_TYPE_ENUM) {
        *(uint32_t *)item = random_below(random, 4);
    } else if (field_item_bytes(field->type) == sizeof(uint64_t)) {
        *(uint64_t *)item = mutate_whole(random, *(uint64_t *)item);
    } else {
        *(uint32_t *)item = (uint32_t)mutate_whole(random, *(uint32_t *)item);
    }
}

static void scale_reals(random_source *random, ProtobufCType type, field_values values) {
    const double factor = mutate_real(random, 1);
    for (size_t i = 0; i < values.count; i++) {
        if (type == PROTOBUF_C_TYPE_FLOAT) {
            ((float *)values.items)[i] *= (float)factor;
        } else if (type == PROTOBUF_C_TYPE_DOUBLE) {
            ((double *)values.items)[i] *= factor;
        }
    }
}

/* False if the field that it chose was empty. */
static bool mutate_message(random_source *random, ProtobufCMessage *message) {
    if (message->descriptor->n_fields == 0) {
        return false;
    }
    const unsigned index = random_below(random, message->descriptor->n_fields);
    const ProtobufCFieldDescriptor *field = &message->descriptor->fields[index];
    const field_values values = field_values_of(message, index);
    if (values.count == 0) {
        return false;
    }
    const uint32_t at = random_below(random, (uint32_t)values.count);
    char *item = values.items + at * values.item_bytes;
    const uint32_t way = values.length == NULL ? UINT32_MAX : random_below(random, 16);
    if (way == 0) {
        *values.length = at;
    } else if (way == 1) {
        memmove(item, values.items, values.item_bytes);
    } else if (way == 2) {
        scale_reals(random, field->type, values);
    } else if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        for (int tries = 0; tries < 32; tries++) {
            if (mutate_message(random, *(ProtobufCMessage **)item)) {
                return true;
            }
        }
    } else {
        mutate_item(random, field, item);
    }
    return true;
}

static void *allocate(void *memory, size_t bytes) {
    return arena_alloc(memory, 1, bytes);
}

static void keep(void *memory, void *item) {
    (void)memory;
    (void)item;
}

static script_frame mutate_frame(random_source *random, script_frame frame, arena *memory) {
    ProtobufCAllocator allocator = {allocate, keep, memory};
    Collide__V1__Request *message =
        collide__v1__request__unpack(&allocator, frame.count, frame.payload);
    if (message == NULL || random_below(random, 8) == 0) {
        frame.connection = (uint8_t)random_below(random, 4u << random_below(random, 7));
        return frame;
    }
    for (int tries = 0; tries < 16; tries++) {
        mutate_message(random, &message->base);
    }
    uint8_t *packed = arena_alloc(memory, 1, collide__v1__request__get_packed_size(message));
    REQUIRE(packed != NULL);
    return (script_frame){frame.connection, packed, collide__v1__request__pack(message, packed)};
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t count, size_t capacity, unsigned seed) {
    enum { MAX_FRAMES = 64 };
    random_source random = {seed};
    script_frame frames[MAX_FRAMES + 1];
    uint32_t frame_count = 0;
    arena memory = {0};
    uint8_t *copy = arena_alloc(&memory, 1, count);
    REQUIRE(copy != NULL);
    script rest = {memcpy(copy, bytes, count), count};
    while (frame_count < MAX_FRAMES && script_next(&rest, &frames[frame_count])) {
        frame_count++;
    }
    const uint32_t way = random_below(&random, 16);
    if (frame_count == 0 || way < 4) {
        arena_free(&memory);
        return LLVMFuzzerMutate(bytes, count, capacity);
    }
    const uint32_t at = random_below(&random, frame_count);
    if (way == 4) {
        frames[frame_count++] = frames[at];
    } else if (way == 5) {
        frames[at] = frames[--frame_count];
    } else {
        frames[at] = mutate_frame(&random, frames[at], &memory);
    }
    count = 0;
    for (uint32_t i = 0;
         i < frame_count && count + FRAME_HEADER_BYTES + frames[i].count <= capacity; i++) {
        frame_write_length(bytes + count, (uint32_t)frames[i].count);
        bytes[count] = frames[i].connection;
        memcpy(bytes + count + FRAME_HEADER_BYTES, frames[i].payload, frames[i].count);
        count += FRAME_HEADER_BYTES + frames[i].count;
    }
    arena_free(&memory);
    return count;
}
