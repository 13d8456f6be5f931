/* Names come from users, files and servers. Whatever they hold, they are shown as text and never
 * obeyed by a terminal. */
#pragma once
#include <stdio.h>

/* Control characters and bytes that are not UTF-8 become \xNN or \uNNNN. Returns how many
 * characters that makes; with a NULL `out` it only counts. */
size_t escape_for_terminal(FILE *out, const char *text);

/* A JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD. */
void escape_for_json(FILE *out, const char *text);
