/* The daemon's log: one line at a time, on standard error. */
#pragma once

__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);
