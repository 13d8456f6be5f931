#include "config/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 1 << 20, MAX_LINE_BYTES = 4096 };

/* inih reports a section only with its keys, so each heading is followed by this made-up one. */
#define HEADING_KEY "\x01"

typedef struct {
    const char *rest;
    unsigned line;
    bool after_heading;
    file_visitor *visit;
    void *context;
    status outcome;
    error *err;
} reader;

/* The length, or -1 with errno set. */
static ssize_t read_up_to(const char *path, char *bytes, size_t capacity) {
    /* A named pipe without a writer would otherwise hang a reload, and with it every client. */
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        return -1;
    }
    fcntl(fd, F_SETFL, 0);
    size_t length = 0;
    ssize_t count = 0;
    while (length < capacity && (count = read(fd, bytes + length, capacity - length)) > 0) {
        length += (size_t)count;
    }
    const int cause = errno;
    close(fd);
    errno = cause;
    return count < 0 ? -1 : (ssize_t)length;
}

status file_read_text(const char *path, char **text, error *err) {
    static const char mark[] = "\xef\xbb\xbf";
    char *bytes = calloc(MAX_FILE_BYTES + 2, 1);
    if (bytes == NULL) {
        return error_no_memory(err, "a file");
    }
    const ssize_t length = read_up_to(path, bytes, MAX_FILE_BYTES + 1);
    const char *fault = NULL;
    if (length < 0) {
        fault = strerror(errno);
    } else if (length > MAX_FILE_BYTES) {
        fault = "it is over 1 MiB";
    } else if (strlen(bytes) < (size_t)length) {
        fault = "it is binary or UTF-16; save it as UTF-8";
    }
    if (fault != NULL) {
        free(bytes);
        return error_set(err, STATUS_INVALID_ARGUMENT, "cannot read %.150s: %s", path, fault);
    }
    if (strncmp(bytes, mark, strlen(mark)) == 0) {
        memmove(bytes, bytes + strlen(mark), (size_t)length - strlen(mark) + 1);
    }
    *text = bytes;
    return STATUS_OK;
}

status file_resolve(const char *beside, const char *name, char path[PATH_MAX], error *err) {
    const char *slash =
        beside == NULL || name[0] == '/' || name[0] == '\0' ? NULL : strrchr(beside, '/');
    const int folder_length = slash == NULL ? 0 : (int)(slash + 1 - beside);
    if (snprintf(path, PATH_MAX, "%.*s%s", folder_length, slash == NULL ? "" : beside, name) >=
        PATH_MAX) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "a bad path: it is over %d bytes",
                         PATH_MAX - 1);
    }
    return STATUS_OK;
}

static char *next_line(char *line, int capacity, void *context) {
    reader *self = context;
    if (self->after_heading) {
        self->after_heading = false;
        snprintf(line, (size_t)capacity, HEADING_KEY "=");
        return line;
    }
    if (*self->rest == '\0') {
        return NULL;
    }
    self->line++;
    const size_t length = strcspn(self->rest, "\r\n");
    if (length >= (size_t)capacity) {
        self->outcome = error_set(self->err, STATUS_INVALID_ARGUMENT,
                                  "a line may have at most %d bytes", capacity - 1);
        return NULL;
    }
    snprintf(line, (size_t)capacity, "%.*s", (int)length, self->rest);
    self->rest += length;
    self->rest += *self->rest == '\r';
    self->rest += *self->rest == '\n';
    /* Text that was pasted from a page often has no-break spaces. */
    for (char *space = line; (space = strstr(space, "\xc2\xa0")) != NULL;) {
        space[0] = space[1] = ' ';
    }
    self->after_heading = line[strspn(line, " \t")] == '[';
    return line;
}

static int on_entry(void *context, const char *section, const char *key, const char *value) {
    reader *self = context;
    file_entry entry = {.section = section, .line = self->line};
    char unquoted[MAX_LINE_BYTES];
    if (strcmp(key, HEADING_KEY) != 0) {
        const size_t length = strlen(value);
        const bool quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
        snprintf(unquoted, sizeof unquoted, "%.*s", (int)length - 2 * quoted, value + quoted);
        entry.key = key;
        entry.value = unquoted;
    }
    self->outcome = self->visit(self->context, &entry, self->err);
    return self->outcome == STATUS_OK;
}

status file_visit(const char *path, file_visitor *visit, void *context, error *err) {
    char *text = NULL;
    if (file_read_text(path, &text, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    ini_allow_multiline = false;
    ini_stop_on_first_error = true;
    ini_inline_comment_prefixes = ";#";
    ini_max_line = MAX_LINE_BYTES;
    reader self = {.rest = text, .visit = visit, .context = context, .err = err};
    if (ini_parse_stream(next_line, &self, on_entry, &self) != 0 && self.outcome == STATUS_OK) {
        self.outcome = error_set(err, STATUS_INVALID_ARGUMENT,
                                 "expected KEY = VALUE, a [heading] or a # comment");
    }
    if (self.outcome != STATUS_OK) {
        error_prefix(err, "%.100s:%u: ", path, self.line);
    }
    explicit_bzero(text, strlen(text));
    free(text);
    return self.outcome;
}
