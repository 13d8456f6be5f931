#include "import/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static status read_open_file(int descriptor, source *file, error *err) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0) {
        return error_set(err, STATUS_NOT_FOUND, "%s", strerror(errno));
    }
    if (!S_ISREG(facts.st_mode)) {
        return error_set(err, STATUS_NOT_FOUND, "it is %s",
                         S_ISDIR(facts.st_mode) ? "a directory" : "not a regular file");
    }
    if (facts.st_size > INT32_MAX) {
        return error_set(err, STATUS_LIMIT_EXCEEDED, "the file is larger than 2 GiB");
    }
    const size_t size = (size_t)facts.st_size;
    uint8_t *bytes = ARENA_ARRAY(file->memory, uint8_t, size + 1);
    if (bytes == NULL) {
        return error_no_memory(err, "the file");
    }
    for (size_t done = 0; done < size;) {
        const ssize_t count = read(descriptor, bytes + done, size - done);
        if (count <= 0) {
            return error_set(err, STATUS_NOT_FOUND, "%s",
                             count < 0 ? strerror(errno) : "the file shrank while it was read");
        }
        done += (size_t)count;
    }
    bytes[size] = 0;
    file->bytes = bytes;
    file->size = size;
    return STATUS_OK;
}

status source_read(const char *path, arena *memory, source *file, error *err) {
    *file = (source){.path = path, .memory = memory};
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return error_set(err, STATUS_NOT_FOUND, "%s", strerror(errno));
    }
    const status result = read_open_file(descriptor, file, err);
    close(descriptor);
    return result;
}
