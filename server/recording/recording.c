#include "recording/recording.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/frame.h"
#include "base/macros.h"

/* The line ends show if the file has been through a conversion of text. */
static const uint8_t MAGIC[] = {0x89, 'C', 'O', 'L', 'L', 'I', 'D', 'E', '\r', '\n', 0x1a, '\n'};

enum { NAME_BYTES = 8, START_BYTES = sizeof MAGIC + 4, READ_BYTES = 1 << 20 };

/* An entry's head, as offsets. It has a check of its own, so that a damaged size is not taken for
 * the end of the file. */
enum { HEAD_SIZE = 0, HEAD_TIME = 4, HEAD_CHECK = 12, HEAD_OWN_CHECK = 16, HEAD_BYTES = 20 };

static uint32_t check_of(const uint8_t *bytes, size_t size) {
    return (uint32_t)XXH3_64bits(bytes, size);
}

static status system_error(error *err) {
    char text[128];
    return error_set(err, STATUS_INTERNAL, "%s", strerror_r(errno, text, sizeof text));
}

static bool write_all(int descriptor, const uint8_t *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(descriptor, bytes + done, size - done);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

status recording_begin(recording_writer *writer, int descriptor, error *err) {
    uint8_t start[START_BYTES];
    memcpy(start, MAGIC, sizeof MAGIC);
    frame_write_length(start + sizeof MAGIC, RECORDING_FORMAT);
    *writer = (recording_writer){descriptor, sizeof start};
    return write_all(descriptor, start, sizeof start) ? STATUS_OK : system_error(err);
}

status recording_append(recording_writer *writer, const recording_entry *entry, error *err) {
    uint8_t head[HEAD_BYTES];
    frame_write_length(head + HEAD_SIZE, (uint32_t)entry->size);
    frame_write_length(head + HEAD_TIME, (uint32_t)(entry->microseconds >> 32));
    frame_write_length(head + HEAD_TIME + 4, (uint32_t)entry->microseconds);
    frame_write_length(head + HEAD_CHECK, check_of(entry->bytes, entry->size));
    frame_write_length(head + HEAD_OWN_CHECK, check_of(head, HEAD_OWN_CHECK));
    if (!write_all(writer->descriptor, head, sizeof head) ||
        !write_all(writer->descriptor, entry->bytes, entry->size)) {
        const status code = system_error(err);
        /* If this fails too, the file is only cut short. */
        (void)!ftruncate(writer->descriptor, (off_t)writer->size);
        return code;
    }
    writer->size += sizeof head + entry->size;
    return STATUS_OK;
}

/* Fills the buffer with `size` bytes, or with fewer at the end of the file. It grows only as bytes
 * come, so that a false size costs nothing. */
static status read_bytes(recording_reader *reader, size_t size, error *err) {
    for (reader->buffer.count = 0; reader->buffer.count < size;) {
        const size_t wanted = size_min(size - reader->buffer.count, READ_BYTES);
        if (!LIST_RESERVE(NULL, &reader->buffer, wanted)) {
            return error_no_memory(err, "an entry");
        }
        const ssize_t count =
            read(reader->descriptor, reader->buffer.items + reader->buffer.count, wanted);
        if (count == 0) {
            break;
        }
        if (count < 0 && errno != EINTR) {
            return system_error(err);
        }
        reader->buffer.count += count < 0 ? 0 : (size_t)count;
    }
    return STATUS_OK;
}

bool recording_is_one(const uint8_t *bytes, size_t size) {
    return size >= NAME_BYTES && memcmp(bytes, MAGIC, NAME_BYTES) == 0;
}

status recording_open(recording_reader *reader, int descriptor, error *err) {
    *reader = (recording_reader){.descriptor = descriptor, .offset = START_BYTES};
    if (read_bytes(reader, START_BYTES, err) != STATUS_OK) {
        return err->code;
    }
    const uint8_t *start = reader->buffer.items;
    if (!recording_is_one(start, reader->buffer.count)) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "%s",
                         reader->buffer.count == 0 ? "it is empty" : "it is not a recording");
    }
    if (reader->buffer.count < START_BYTES) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "it ends within its header");
    }
    if (memcmp(start, MAGIC, sizeof MAGIC) != 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "its line ends have been converted, as if it were text");
    }
    const uint32_t format = frame_read_length(start + sizeof MAGIC);
    if (format != RECORDING_FORMAT) {
        return error_set(err, STATUS_UNIMPLEMENTED,
                         "it is in format %" PRIu32 ", but this version reads only format %d",
                         format, RECORDING_FORMAT);
    }
    return STATUS_OK;
}

void recording_free(recording_reader *reader) {
    LIST_FREE(&reader->buffer);
}

/* For an entry that fails its check, and is in the buffer. When a machine goes down, a file can be
 * left longer than what was written to it, with zeros from some point on. */
static status end_at_bad_entry(recording_reader *reader, error *err) {
    bool zeros = reader->buffer.count > 0 && reader->buffer.items[reader->buffer.count - 1] == 0;
    while (zeros && reader->buffer.count > 0) {
        if (read_bytes(reader, READ_BYTES, err) != STATUS_OK) {
            return err->code;
        }
        for (size_t i = 0; i < reader->buffer.count; i++) {
            zeros &= reader->buffer.items[i] == 0;
        }
    }
    reader->cut_short = zeros;
    return zeros ? STATUS_OK
                 : error_set(err, STATUS_INVALID_ARGUMENT,
                             "the entry at byte %" PRIu64 " is damaged", reader->offset);
}

status recording_next(recording_reader *reader, recording_entry *entry, error *err) {
    *entry = (recording_entry){0};
    if (read_bytes(reader, HEAD_BYTES, err) != STATUS_OK) {
        return err->code;
    }
    if (reader->buffer.count < HEAD_BYTES) {
        reader->cut_short |= reader->buffer.count > 0;
        return STATUS_OK;
    }
    uint8_t head[HEAD_BYTES];
    memcpy(head, reader->buffer.items, sizeof head);
    if (frame_read_length(head + HEAD_OWN_CHECK) != check_of(head, HEAD_OWN_CHECK)) {
        return end_at_bad_entry(reader, err);
    }
    const size_t size = frame_read_length(head + HEAD_SIZE);
    if (read_bytes(reader, size, err) != STATUS_OK) {
        return err->code;
    }
    if (reader->buffer.count < size) {
        reader->cut_short = true;
        return STATUS_OK;
    }
    if (frame_read_length(head + HEAD_CHECK) != check_of(reader->buffer.items, size)) {
        return end_at_bad_entry(reader, err);
    }
    *entry = (recording_entry){reader->buffer.items, size,
                               (uint64_t)frame_read_length(head + HEAD_TIME) << 32 |
                                   frame_read_length(head + HEAD_TIME + 4)};
    reader->offset += sizeof head + size;
    return STATUS_OK;
}

status recording_seek(recording_reader *reader, uint64_t offset, error *err) {
    if (lseek(reader->descriptor, (off_t)offset, SEEK_SET) < 0) {
        return system_error(err);
    }
    reader->offset = offset;
    return STATUS_OK;
}
