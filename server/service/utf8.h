/* Text that is safe both in a C string and in a protobuf string. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* The length of the longest prefix that is whole UTF-8 characters other than NUL. */
size_t utf8_valid_bytes(const uint8_t *text, size_t count);
