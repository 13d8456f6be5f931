/* Runs a reader in a child process with bounded time and memory. A damaged file can make a parsing
 * library abort, spin or ask for terabytes; here that becomes an error like any other. */
#pragma once
#include "import/readers.h"

typedef struct {
    reader *read;
    const source *file;
    const import_options *options;
    unsigned cpu_seconds; /* Not of the clock, so a busy machine does not make a good file fail. */
} isolate_job;

/* Fills all of `model` but its format. */
status isolate_read(const isolate_job *job, arena *memory, import_model *model, error *err);
