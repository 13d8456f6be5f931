/* The file that holds a recording; docs/recording.md gives its format. It is a list of entries,
 * each a packed Response: Opened, and then the Updates that a subscriber to the scene is sent. This
 * knows nothing of what they hold. */
#pragma once
#include <stdint.h>

#include "base/error.h"
#include "base/list.h"

enum { RECORDING_FORMAT = 1 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint64_t microseconds; /* Since the recording began. */
} recording_entry;

/* Neither of these owns its descriptor, which may be a pipe. An error's message gives the cause,
 * and leaves the file's name to the caller. */
typedef struct {
    int descriptor;
    uint64_t size; /* Of the whole entries. */
} recording_writer;

status recording_begin(recording_writer *writer, int descriptor, error *err);

/* After an error, the file ends with the entry before. */
status recording_append(recording_writer *writer, const recording_entry *entry, error *err);

typedef struct {
    int descriptor;
    uint64_t offset; /* Of the next entry. */
    bool cut_short;  /* It ended within an entry, as after a crash. */
    LIST(uint8_t) buffer;
} recording_reader;

/* Whether a file that begins with these bytes is a recording, in any format. */
bool recording_is_one(const uint8_t *bytes, size_t size);

/* Whether or not this works, the reader must be freed. */
status recording_open(recording_reader *reader, int descriptor, error *err);
void recording_free(recording_reader *reader);

/* The next entry, valid until the next call. At the end, its `bytes` are NULL. */
status recording_next(recording_reader *reader, recording_entry *entry, error *err);

/* Goes to an `offset` that the reader has had before. Not for pipes. */
status recording_seek(recording_reader *reader, uint64_t offset, error *err);
