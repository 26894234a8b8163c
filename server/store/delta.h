// Stores a grid as its difference from a base, which a grid and its clones share on disk and, after
// a start, in memory. It works on encoded SnapshotContents, and relies on their ops being
// independent of each other.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "codec/message.h"

// A SnapshotContents in parts, each of which is one too.
typedef struct contents_parts {
    buffer ground;   // all that a base must agree on: the geometry, the rules and so on
    buffer fields;   // in a base too, to be shared where they are the same
    buffer own;      // never in a base
    buffer profiles; // a copy of the ops that make them
    text *ops;       // a field each, in order; they point into the contents
    size_t op_count, op_bytes;
} contents_parts;

typedef struct delta {
    buffer contents;
    size_t added;  // bytes of ops for things with an id, such as obstacles
    size_t redone; // bytes of the other ops: terrain, and all that is taken back
} delta;

// `ops` is in the arena. contents_free must follow. Returns false when out of memory.
bool contents_split(text contents, arena *a, contents_parts *parts);
void contents_free(contents_parts *parts);

void contents_write_base(const contents_parts *grid, buffer *out);

// Returns false if the grid cannot be made from this base, or memory runs out. `base` may be
// `grid`.
bool delta_write(const contents_parts *base, const contents_parts *grid, arena *a, delta *out);

// Out of memory, it says that they differ.
bool are_equal_messages(const message *a, const message *b, nav_memory *memory);
