// The files of --record, kept within a size limit by deleting those written longest ago. These
// functions block, and one thread at a time may use a folder.
#pragma once

#include <zstd.h>

#include "base/failure.h"
#include "base/list.h"
#include "base/table.h"
#include "base/text.h"

typedef struct record_folder {
    int descriptor;
    uint64_t max_bytes, bytes;
    table files;
    list by_age; // least recently written first
    ZSTD_CCtx *compressor;
} record_folder;

// Makes the directory if need be, and counts the recordings that it holds. Whether or not it
// succeeds, record_folder_close must follow.
bool record_folder_open(record_folder *f, const char *path, uint64_t max_bytes, nav_memory *memory,
                        failure *error);
void record_folder_close(record_folder *f);

// Adds each piece to a file as one compressed frame. Unless the file `is_new`, it fails if the
// file has been deleted.
bool record_folder_write(record_folder *f, const char *name, bool is_new, const text *pieces,
                         size_t count, failure *error);
