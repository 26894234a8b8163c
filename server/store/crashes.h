// A request is written before it runs, so one that crashes the daemon would do so again at every
// start. A crash while an open change is replayed therefore leaves its number in a file, and
// the next start passes over it.
#pragma once

#include "base/buffer.h"
#include "store/directory.h"

// Until the next call of either, a crash of any thread is put down to this change.
void crashes_watch(const directory *d, uint64_t change);
void crashes_unwatch(void);

// Appends the numbers, each a uint64_t.
void crashes_read(const directory *d, buffer *changes);
void crashes_forget(const directory *d);
