// Why something failed, in the form that the API reports it.
#pragma once

#include <stdarg.h>
#include <stdbool.h>

// Connect's error codes.
typedef enum code {
    CODE_OK,
    CODE_CANCELED,
    CODE_INVALID_ARGUMENT,
    CODE_DEADLINE_EXCEEDED,
    CODE_NOT_FOUND,
    CODE_RESOURCE_EXHAUSTED,
    CODE_ABORTED,
    CODE_UNIMPLEMENTED,
    CODE_INTERNAL,
    CODE_UNAVAILABLE,
    CODE_UNAUTHENTICATED,
    CODE_PERMISSION_DENIED,
    CODE_COUNT,
} code;

typedef struct failure {
    code code;
    bool lacks_memory;
    bool is_grid_full; // with lacks_memory: the limit is that of one grid
    char message[378]; // one line of well-formed UTF-8, whatever went into it
} failure;

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

// These record a failure unless there is one already, and return false.
bool fail(failure *error, code reason, const char *format, ...) PRINTF_LIKE(3);
bool fail_with(failure *error, code reason, const char *format, va_list arguments);
bool fail_invalid(failure *error, const char *format, ...) PRINTF_LIKE(2);
bool fail_memory(failure *error);

// Puts where a failure happened, such as "ops[3].", in front of its message. Returns false.
bool failure_prefix(failure *error, const char *format, ...) PRINTF_LIKE(2);

const char *code_name(code reason);
int code_http_status(code reason);
// In decimal, as the header grpc-status has it.
const char *code_grpc_status(code reason);
