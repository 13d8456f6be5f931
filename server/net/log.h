/* The daemon's log: one line at a time, on standard error, as text or JSON. Whatever a line quotes
 * stays text on that line. The log never blocks: if its reader falls behind, or clients cause a
 * flood, lines are dropped and a later one says how many. For the loop's thread only. */
#pragma once

typedef enum { LOG_ERROR, LOG_WARNING, LOG_INFO, LOG_DEBUG } log_level;
typedef enum { LOG_TEXT, LOG_JSON } log_format;

/* Each ends with a NULL. */
extern const char *const log_level_names[], *const log_format_names[];

/* What a line is about. Each may be NULL. */
typedef struct {
    const char *world, *peer, *token, *code;
} log_subject;

/* At first it is text, up to LOG_INFO. */
void log_configure(log_format format, log_level level);

__attribute__((format(printf, 2, 3))) void log_line(log_level level, const char *format, ...);

/* For what a client can cause, and so at a limited rate. */
__attribute__((format(printf, 3, 4))) void log_about(log_level level, const log_subject *subject,
                                                     const char *format, ...);
