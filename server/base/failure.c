#include "base/failure.h"

#include <stdio.h>

#include "base/text.h"

static const struct {
    const char *name;
    int http_status;
    const char *grpc_status;
} codes[] = {
    [CODE_OK] = {"ok", 200, "0"},
    [CODE_CANCELED] = {"canceled", 499, "1"},
    [CODE_INVALID_ARGUMENT] = {"invalid_argument", 400, "3"},
    [CODE_DEADLINE_EXCEEDED] = {"deadline_exceeded", 504, "4"},
    [CODE_NOT_FOUND] = {"not_found", 404, "5"},
    [CODE_RESOURCE_EXHAUSTED] = {"resource_exhausted", 429, "8"},
    [CODE_ABORTED] = {"aborted", 409, "10"},
    [CODE_UNIMPLEMENTED] = {"unimplemented", 501, "12"},
    [CODE_INTERNAL] = {"internal", 500, "13"},
    [CODE_UNAVAILABLE] = {"unavailable", 503, "14"},
    [CODE_UNAUTHENTICATED] = {"unauthenticated", 401, "16"},
    [CODE_PERMISSION_DENIED] = {"permission_denied", 403, "7"},
};

const char *code_name(code reason) {
    return codes[reason].name;
}

int code_http_status(code reason) {
    return codes[reason].http_status;
}

const char *code_grpc_status(code reason) {
    return codes[reason].grpc_status;
}

// Replaces bad UTF-8 and control characters with '?'. Messages quote what users sent, and may be
// cut in the middle of a character.
static void make_printable(char *message) {
    size_t size = strlen(message);
    size_t at = text_valid_utf8((text){message, size});
    while (at < size) {
        message[at] = '?';
        at += text_valid_utf8((text){message + at, size - at});
    }
    for (; *message; message++)
        if ((unsigned char)*message < ' ' || *message == 0x7f) *message = '?';
}

bool fail_with(failure *error, code reason, const char *format, va_list arguments) {
    if (error->code) return false;
    error->code = reason;
    error->lacks_memory = error->is_grid_full = false;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    make_printable(error->message);
    return false;
}

bool fail(failure *error, code reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_with(error, reason, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_invalid(failure *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_with(error, CODE_INVALID_ARGUMENT, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_memory(failure *error) {
    if (error->code) return false;
    fail(error, CODE_RESOURCE_EXHAUSTED, "out of memory (see --max-memory)");
    error->lacks_memory = true;
    return false;
}

bool failure_prefix(failure *error, const char *format, ...) {
    char prefix[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    failure inner = *error;
    error->code = CODE_OK;
    fail(error, inner.code, "%s%s", prefix, inner.message);
    error->lacks_memory = inner.lacks_memory;
    error->is_grid_full = inner.is_grid_full;
    return false;
}
