// What ExportGrid and RestoreGrid agree on. proto/navd/v1/snapshot.proto describes the file.
#pragma once

#include <navd/v1/snapshot.pb-c.h>
#include <zlib.h>

#include "methods/grid/builder.h"

#define SNAPSHOT_FORMAT "navd snapshot"
enum { SNAPSHOT_VERSION = 1 };

static inline uint32_t snapshot_checksum(const void *contents, size_t size) {
    return (uint32_t)crc32_z(0, contents, size);
}

// RestoreGrid's first stage in two halves, for contents that are already decoded. Between them the
// caller may change the revision and the epoch, and give a grid and fields to start from in place
// of contents->grid. The first returns NULL after failing the call.
grid_builder *restore_start(call *c, const Navd__V1__SnapshotContents *contents,
                            double ttl_seconds);
void restore_run(call *c);
