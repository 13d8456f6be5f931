/* Runs a reader in a child process with bounded time and memory. A damaged file can make a parsing
 * library abort, spin or ask for terabytes; here that becomes an error like any other. */
#pragma once
#include "import/import.h"
#include "import/readers.h"

/* Fills the vertices and triangles of `mesh`, which may be none. The limit is on processor time, so
 * a busy machine does not make a good file fail. */
status isolate_read(reader *read_file, const source *file, unsigned cpu_seconds, import_mesh *mesh,
                    error *err);
