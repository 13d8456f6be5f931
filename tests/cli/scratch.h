/* A temporary folder for the files that a test writes. It is the working directory meanwhile. */
#pragma once
#include "support/test.h"

/* A cmocka group's setup and teardown. */
int scratch_enter(void **state);
int scratch_leave(void **state);

/* These return `name`. */
const char *scratch_write(const char *name, const void *bytes, size_t size);
const char *scratch_write_text(const char *name, const char *text);

/* JSON that was written with ' for ", which spares the tests their backslashes. */
const char *scratch_write_json(const char *name, const char *text);

/* Copies a text file as another editor might save it: with a byte order mark, CRLF, blank lines and
 * tabs. Returns `name`. */
const char *scratch_resave(const char *original, const char *name);
