/* Numbers as people write them: 1,000,000, 64MiB, 1.5 GB or 30s, in any letter case. */
#pragma once
#include "service/limit.h"

enum { QUANTITY_TEXT_BYTES = 32 };

/* False if it is not a whole number of items, bytes or milliseconds. */
bool quantity_parse(const char *text, limit_unit unit, uint64_t *value);

/* In the largest unit that shows it exactly. */
void quantity_format(uint64_t value, limit_unit unit, char text[QUANTITY_TEXT_BYTES]);
