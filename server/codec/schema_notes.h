// What the schema says and protobuf-c's descriptors leave out. It comes from the descriptor set,
// which is built into the program.
#pragma once

#include "base/arena.h"

typedef struct schema_notes {
    struct schema_comment *comments;
} schema_notes;

// Returns false when out of memory. The notes live in the arena.
bool schema_notes_read(schema_notes *notes, arena *a);

// The comment above a message, enum or service, or above its `member` if that is not NULL, on one
// line. `full_name` is such as "navd.v1.Shape.Rect". NULL if there is none.
const char *schema_comment(const schema_notes *notes, const char *full_name, const char *member);

// Whether a method is declared to return a stream.
bool schema_streams(const char *method_name);
