#include "cli/outcome.h"

#include <stdarg.h>

#include "cli/escape.h"

void complain(const char *format, ...) {
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fputs("collide: ", stderr);
    escape_for_terminal(stderr, message);
    fputc('\n', stderr);
}
