// The daemon's log, on stderr: a line of text or a JSON object for each entry. Any thread may write
// to it.
#pragma once

#include <stddef.h>

#include "base/failure.h"

typedef enum log_level { LOG_DEBUG, LOG_INFO, LOG_WARN, LOG_ERROR } log_level;

typedef struct log_field {
    const char *name;
    const char *string; // NULL if the field's value is `number`
    double number;
} log_field;

// Call before any other thread starts. Until then it logs text, from LOG_INFO up.
void log_configure(log_level min_level, bool as_json);

bool log_is_enabled(log_level level);
void log_entry(log_level level, const char *message, const log_field *fields, size_t count);

void log_info(const char *format, ...) PRINTF_LIKE(1);
void log_warn(const char *format, ...) PRINTF_LIKE(1);
void log_error(const char *format, ...) PRINTF_LIKE(1);
