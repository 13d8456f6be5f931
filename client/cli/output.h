/* Commands build their results as JSON, and show them either as that or laid out for reading. */
#pragma once
#include <jansson.h>

/* One line of JSON, with the fewest digits that give each number back exactly. */
void output_json(const json_t *value);

/* An object, as a line for each key. */
void output_record(const json_t *record);

/* A non-empty array of objects, as a column for each key of the first. */
void output_table(const json_t *rows);

/* For rows that come one at a time, and so cannot be measured first. */
void output_heading(const json_t *row, const size_t *widths);
void output_row(const json_t *row, const size_t *widths);
