#include "lib/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void failure_format(failure *why, cld_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    why->code = code;
    vsnprintf(why->message, sizeof why->message, format, arguments);
    va_end(arguments);
}

void failure_add_errno(failure *why, int errno_value) {
    const size_t used = strlen(why->message);
    const int saved = errno;
    errno = errno_value;
    /* Unlike strerror, %m is safe from any thread, and unlike strerror_r it has one signature. */
    snprintf(why->message + used, sizeof why->message - used, ": %m");
    errno = saved;
}
