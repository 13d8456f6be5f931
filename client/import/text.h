/* Words and lines of a text file, whatever its encoding, line ends and spacing. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

#include "import/source.h"

typedef struct {
    const char *at, *end;
    size_t line; /* From 1. */
} text;

typedef struct {
    const char *start;
    int length; /* An int, for "%.*s". */
} word;

/* The arguments for a "%.*s" in a message, which must leave room for the rest of it. */
#define WORD_QUOTE(w) ((w).length < 40 ? (w).length : 40), (w).start

bool text_is_utf16(const source *file);

/* Starts after any byte order mark, and converts UTF-16 to UTF-8. */
status text_open(const source *file, text *out, error *err);

/* These return false at the end of the line, and at the end of the text. */
bool text_word(text *in, word *out);
bool text_word_on_any_line(text *in, word *out);

/* Skips the rest of the line and exactly one line end. */
void text_next_line(text *in);

/* Ignores case. */
bool word_is(word w, const char *expected);
bool word_integer(word w, long long *value);

/* `w`, on the current line, must be a decimal number that fits a float. */
status text_number(const text *in, word w, double *value, error *err);

/* Checks the same, and writes it and a space in a spelling that assimp reads. Left to itself,
 * assimp takes what it can of a bad one. */
status text_copy_number(const text *in, word w, FILE *out, error *err);
