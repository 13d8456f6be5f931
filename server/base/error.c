#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(error *err, status code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    err->code = code;
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void error_prefix(error *err, const char *format, ...) {
    const error inner = *err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    const size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, "%s", inner.message);
}
