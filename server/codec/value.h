// What the decoders share: storing one value in a field, and saying where a bad one was.
#pragma once

#include "codec/codec.h"

// A value's position in the request, as a chain up the stack. NULL is the request itself.
typedef struct location {
    const struct location *parent;
    const message_field *field;
    size_t index; // in a repeated field, or NO_INDEX
} location;

#define NO_INDEX SIZE_MAX

// Fails with a message that starts with the location, such as "ops[2].set.cost: ".
bool fail_at(const decoder *d, const location *at, const char *format, ...) PRINTF_LIKE(3);

// Fails with "expected <what the field takes>, got <found>".
bool fail_expected(const decoder *d, const location *at, const char *found_format, ...)
    PRINTF_LIKE(3);

bool fail_too_many_values(const decoder *d);

// Finds a field, or fails and suggests the nearest name.
const message_field *find_field(const decoder *d, const location *at, const message_type *type,
                                text name);

// Marks a field that is not repeated as present. Fails if another member of its oneof is.
bool select_field(const decoder *d, const location *at, message *m);

// These store a value for at->field, which is not a message, in `slot`.
bool store_number(const decoder *d, const location *at, double value, void *slot);
// `string` belongs to the decoder's arena; it is kept, and may be overwritten.
bool store_string(const decoder *d, const location *at, char *string, void *slot);
