#include "base/log.h"

#include <stdio.h>

// Formats as a failure does, so that a user's text cannot start a line of its own.
static void write_line(const char *level, const char *format, va_list arguments) {
    failure line = {0};
    fail_with(&line, CODE_INTERNAL, format, arguments);
    fprintf(stderr, "navd: %s%s\n", level, line.message);
}

void log_info(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line("", format, arguments);
    va_end(arguments);
}

void log_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line("error: ", format, arguments);
    va_end(arguments);
}
