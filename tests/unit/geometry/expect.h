#pragma once
#include "base/macros.h"
#include "support/test.h"

/* Write the condition so that NaN makes it false. */
#define EXPECT(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
        }                                                                                          \
    } while (0)
