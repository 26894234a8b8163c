// Describing a grid as the requests that would make it, and carrying those out. ExportGrid and
// RestoreGrid are made of these parts, and so are the store's images. proto/navd/v1/snapshot.proto
// describes the file.
#pragma once

#include <nav/storage.h>
#include <navd/v1/snapshot.pb-c.h>
#include <zlib.h>

#include "methods/grid/builder.h"
#include "snapshot/difference.h"

#define SNAPSHOT_FORMAT "navd snapshot"
enum { SNAPSHOT_VERSION = 2 };

static inline uint32_t snapshot_checksum(const void *contents, size_t size) {
    return (uint32_t)crc32_z(0, contents, size);
}

// export.c

// A grid's attachments, which are its fields, trees and crowds, as they were at one call's turn.
typedef struct attachments {
    struct pinned_field *fields;
    size_t field_count;
    name_list trees, crowds;
} attachments;

// For a first stage. Returns false after failing the call. attachments_release must follow either
// way, and takes a zeroed one too.
bool attachments_pin(call *c, attachments *pinned);
void attachments_release(world *w, attachments *pinned);

// These return NULL or false when out of memory. What they make points into what they describe.

// Contents with the ops of a complete difference, and the ground if that is from open ground.
Navd__V1__SnapshotContents *snapshot_describe_cells(arena *a, const grid_difference *cells);
bool snapshot_describe_fields(arena *a, attachments *pinned, Navd__V1__SnapshotContents *out);
// What no clone shares with its source: the revision, the epoch and the crowds; and the trees.
bool snapshot_describe_state(arena *a, const nav_grid *grid, const attachments *pinned,
                             Navd__V1__SnapshotContents *out);

// restore.c: the stages of a restore, which leave their result in the builder.

// For a first stage. Returns NULL after failing the call.
grid_builder *restore_start(call *c, double ttl_seconds);
// Has restore_cells share equal blocks through a pool, which no other call may use meanwhile.
void restore_use_pool(call *c, nav_cell_pool *cell_pool);
// Applies the ops of `contents` to the builder's grid, or if it has none, to their own ground.
void restore_cells(call *c, const Navd__V1__SnapshotContents *contents, call_stage *then);
// Adds the fields, the trees and the crowds of `contents` to the builder's grid.
void restore_attachments(call *c, const Navd__V1__SnapshotContents *contents, call_stage *then);
