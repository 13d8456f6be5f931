#include "net/log.h"

#include <jansson.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"
#include "service/utf8.h"

enum { MESSAGE_BYTES = 400, ESCAPED_BYTES = 4 * MESSAGE_BYTES, LINES_A_SECOND = 200 };

const char *const log_level_names[] = {"error", "warning", "info", "debug", NULL};
const char *const log_format_names[] = {"text", "json", NULL};

static struct {
    log_format format;
    log_level level;
    uint64_t second;
    unsigned lines_this_second, dropped;
} state = {.level = LOG_INFO};

typedef struct {
    const char *name, *value;
} field;

void log_configure(log_format format, log_level level) {
    state.format = format;
    state.level = level;
}

/* Bytes that are not UTF-8 become \xNN, and with `controls` so do those that a terminal obeys. */
static const char *escape(const char *text, bool controls, bool quoted, char out[ESCAPED_BYTES]) {
    const uint8_t *bytes = (const uint8_t *)text;
    const size_t length = strnlen(text, MESSAGE_BYTES - 1);
    char *end = out;
    for (size_t i = 0, valid_end = 0; i < length; i++) {
        valid_end = i < valid_end ? valid_end : i + utf8_valid_bytes(bytes + i, length - i);
        const bool wide_control = (bytes[i] == 0xc2 && bytes[i + 1] < 0xa0) ||
                                  (i > 0 && bytes[i - 1] == 0xc2 && bytes[i] < 0xa0);
        if (i >= valid_end || (controls && (bytes[i] < ' ' || bytes[i] == 0x7f || wide_control))) {
            end += sprintf(end, "\\x%02x", bytes[i]);
        } else {
            if (quoted && (text[i] == '"' || text[i] == '\\')) {
                *end++ = '\\';
            }
            *end++ = text[i];
        }
    }
    *end = '\0';
    return out;
}

static void format_text(FILE *out, log_level level, const char *message, const field *fields,
                        size_t count) {
    char escaped[ESCAPED_BYTES];
    fprintf(out, "collided: %s%s", level == LOG_WARNING ? "warning: " : "",
            escape(message, true, false, escaped));
    for (size_t i = 0; i < count; i++) {
        if (fields[i].value != NULL) {
            fprintf(out, " %s=\"%s\"", fields[i].name,
                    escape(fields[i].value, true, true, escaped));
        }
    }
}

static void format_json(FILE *out, log_level level, const char *message, const field *fields,
                        size_t count) {
    struct timespec now;
    struct tm parts;
    char seconds[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(seconds, sizeof seconds, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    char escaped[ESCAPED_BYTES];
    json_t *record = json_pack(
        "{sossss}", "time", json_sprintf("%s.%03ldZ", seconds, now.tv_nsec / 1000000), "level",
        log_level_names[level], "message", escape(message, false, false, escaped));
    for (size_t i = 0; i < count; i++) {
        if (fields[i].value != NULL) {
            json_object_set_new(record, fields[i].name,
                                json_string(escape(fields[i].value, false, false, escaped)));
        }
    }
    json_dumpf(record, out, JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(record);
}

/* A pipe that polls as writable takes PIPE_BUF bytes at once, and in one piece. */
static bool emit(log_level level, const log_subject *subject, const char *message) {
    char line[PIPE_BUF];
    struct pollfd sink = {.fd = STDERR_FILENO, .events = POLLOUT};
    FILE *out = poll(&sink, 1, 0) == 1 ? fmemopen(line, sizeof line - 1, "w") : NULL;
    if (out == NULL) {
        return false;
    }
    const field fields[] = {{"world", subject->world},
                            {"peer", subject->peer},
                            {"token", subject->token},
                            {"code", subject->code}};
    (state.format == LOG_JSON ? format_json : format_text)(out, level, message, fields,
                                                           ARRAY_COUNT(fields));
    fclose(out);
    const size_t length = strnlen(line, sizeof line - 1);
    line[length] = '\n';
    return write(STDERR_FILENO, line, length + 1) > 0;
}

static void log_formatted(log_level level, const log_subject *subject, const char *format,
                          va_list arguments) {
    char message[MESSAGE_BYTES];
    if (state.dropped > 0) {
        snprintf(message, sizeof message, "%u lines of this log were dropped", state.dropped);
        state.dropped = emit(LOG_WARNING, &(log_subject){0}, message) ? 0 : state.dropped;
    }
    vsnprintf(message, sizeof message, format, arguments);
    state.dropped += !emit(level, subject, message);
}

void log_line(log_level level, const char *format, ...) {
    if (level <= state.level) {
        va_list arguments;
        va_start(arguments, format);
        log_formatted(level, &(log_subject){0}, format, arguments);
        va_end(arguments);
    }
}

void log_about(log_level level, const log_subject *subject, const char *format, ...) {
    if (level > state.level) {
        return;
    }
    const uint64_t second = clock_now_ns() / 1000000000;
    state.lines_this_second = second == state.second ? state.lines_this_second + 1 : 1;
    state.second = second;
    if (state.lines_this_second > LINES_A_SECOND) {
        state.dropped++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    log_formatted(level, subject, format, arguments);
    va_end(arguments);
}
