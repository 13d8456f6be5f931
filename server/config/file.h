/* The syntax of the configuration file: INI, however an editor saved it. */
#pragma once
#include <limits.h>

#include "base/error.h"

typedef struct {
    const char *section;     /* Empty before the first heading. */
    const char *key, *value; /* Both NULL for the heading itself. */
    unsigned line;
} file_entry;

typedef status file_visitor(void *context, const file_entry *entry, error *err);

/* Stops at the first error, and puts "PATH:LINE: " before its message. Never quotes a line that it
 * cannot read, since that may be a secret. One thread at a time. */
status file_visit(const char *path, file_visitor *visit, void *context, error *err);

/* A small text file without its byte order mark, ended by a NUL. The caller frees it. */
status file_read_text(const char *path, char **text, error *err);

/* Takes a relative `name` from the folder of `beside`, unless that is NULL. Empty stays empty. */
status file_resolve(const char *beside, const char *name, char path[PATH_MAX], error *err);
