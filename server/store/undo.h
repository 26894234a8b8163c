// What a delta needs to know about the ops of a snapshot, each given as an encoded EditOp.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

// Whether it puts a thing with an id, such as an obstacle.
bool op_has_id(text op);

// Whether it is there only to make a profile, which nothing can take back. Out of memory, it sets
// `*failed`.
bool op_makes_profile(text op, arena *a, bool *failed);

// Appends the op that takes it back, as a field of SnapshotContents. That is the same for all ops
// on one id, or on one block of one layer. Returns false if there is none, or no memory.
bool op_write_undo(text op, arena *a, buffer *out);
