// What ExportGrid and RestoreGrid agree on. proto/navd/v1/snapshot.proto describes the file.
#pragma once

#include <navd/v1/snapshot.pb-c.h>
#include <zlib.h>

#define SNAPSHOT_FORMAT "navd snapshot"
enum { SNAPSHOT_VERSION = 1 };

static inline uint32_t snapshot_checksum(const void *contents, size_t size) {
    return (uint32_t)crc32_z(0, contents, size);
}
