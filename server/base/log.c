#include "base/log.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static const char *const level_names[] = {"debug", "info", "warn", "error"};

static struct {
    log_level min_level;
    bool as_json;
} config = {.min_level = LOG_INFO};

// One line of the log. It needs no heap memory, and fits in PIPE_BUF, so lines never interleave.
typedef struct line {
    char bytes[4096];
    size_t size;
} line;

void log_configure(log_level min_level, bool as_json) {
    config.min_level = min_level;
    config.as_json = as_json;
}

bool log_is_enabled(log_level level) {
    return level >= config.min_level;
}

static void add(line *l, const char *format, ...) PRINTF_LIKE(2);

static void add(line *l, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(l->bytes + l->size, sizeof l->bytes - l->size, format, arguments);
    va_end(arguments);
    l->size += strlen(l->bytes + l->size);
}

// Replaces control characters, as in a failure's message, so that a user's text cannot forge a
// line.
static void add_string(line *l, const char *string, bool is_quoted) {
    failure clean = {0};
    fail_invalid(&clean, "%s", string);
    if (!is_quoted) {
        add(l, "%s", clean.message);
        return;
    }
    add(l, "\"");
    for (const char *at = clean.message; *at; at++)
        add(l, strchr("\"\\", *at) ? "\\%c" : "%c", *at);
    add(l, "\"");
}

static void add_time(line *l) {
    struct timespec now;
    struct tm t;
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &t);
    add(l, "%d-%02d-%02dT%02d:%02d:%02d.%03ldZ", t.tm_year + 1900, t.tm_mon + 1, t.tm_mday,
        t.tm_hour, t.tm_min, t.tm_sec, now.tv_nsec / 1000000);
}

static void add_field(line *l, const log_field *field) {
    add(l, config.as_json ? ",\"%s\":" : " %s=", field->name);
    if (field->string)
        add_string(l, field->string, true);
    else
        add(l, "%.15g", field->number);
}

void log_entry(log_level level, const char *message, const log_field *fields, size_t count) {
    if (!log_is_enabled(level)) return;
    line l = {.size = 0};
    if (config.as_json) add(&l, "{\"time\":\"");
    add_time(&l);
    add(&l, config.as_json ? "\",\"level\":\"%s\",\"message\":" : " %s: ", level_names[level]);
    add_string(&l, message, config.as_json);
    for (size_t i = 0; i < count; i++) add_field(&l, &fields[i]);
    add(&l, config.as_json ? "}\n" : "\n");
    fwrite(l.bytes, 1, l.size, stderr);
}

static void log_formatted(log_level level, const char *format, va_list arguments) {
    failure formatted = {0};
    fail_with(&formatted, CODE_INTERNAL, format, arguments);
    log_entry(level, formatted.message, NULL, 0);
}

void log_info(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_formatted(LOG_INFO, format, arguments);
    va_end(arguments);
}

void log_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_formatted(LOG_WARN, format, arguments);
    va_end(arguments);
}

void log_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_formatted(LOG_ERROR, format, arguments);
    va_end(arguments);
}
