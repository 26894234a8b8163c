// Turns JSON, query strings and protobuf into messages, and messages into bytes. Everything is
// driven by the schema's descriptors, so a new message needs no code here.
//
// Whichever way it came, a decoded message has only known fields and enum values, finite numbers,
// and strings of well-formed UTF-8 without NULs.
#pragma once

#include "base/buffer.h"
#include "base/failure.h"
#include "codec/message.h"

// How deep objects, lists and messages may nest.
enum { MAX_NESTING = 32 };

typedef struct decoder {
    arena *arena; // owns what is decoded
    failure *error;
    size_t max_values; // bounds memory, since a value takes far more room decoded than encoded
    int max_nesting;   // 0 for MAX_NESTING
} decoder;

static inline int nesting_limit(const decoder *d) {
    return d->max_nesting ? d->max_nesting : MAX_NESTING;
}

// Call once, before any thread decodes.
void codec_init(void);

// These return NULL on failure. Empty input is an empty message.
message *decode_json(const decoder *d, const message_type *type, text json);
message *decode_protobuf(const decoder *d, const message_type *type, text bytes);

// The tree of any JSON value, in the decoder's arena, or NULL.
const struct cJSON *parse_json(const decoder *d, text json);

// Sets fields from "a=1&b.c=2". Place, Point and the like may be written "3.5,4" or "cell:3,4".
bool decode_query(const decoder *d, message *m, text query);

// Sets one field as decode_query does, but a list may be added to, and "+" is itself.
bool decode_named(const decoder *d, message *m, text name, text value);

// Sets one field from a piece of a URL's path.
bool decode_path_variable(const decoder *d, message *m, text name, text value);

void encode_json(buffer *out, const message *m);
void encode_json_string(buffer *out, const char *string);
// One value of a field, which is one item if the field is a list.
void encode_json_value(buffer *out, const message_field *field, const void *slot);
void encode_protobuf(buffer *out, const message *m);

// Returns a deep copy in `a`, or NULL on failure.
message *copy_message(arena *a, const message *m, failure *error);

// Writes the fields of a decoded request that are set, such as "from={col=1 row=2} smooth=true".
// The text is cut to `size` bytes with its NUL, perhaps in the middle of a character.
void summarize_request(const message *request, char *out, size_t size);
