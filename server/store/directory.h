// The data directory: its lock, and the mark, a small file with the number of the last commit.
// SQLite drops the damaged part of its log without a word, since a power cut may leave it so. The
// mark tells that from damage, which loses commits while the machine stays up.
#pragma once

#include <limits.h>
#include <stdint.h>

#include "base/failure.h"

enum { BOOT_ID_SIZE = 36 };

typedef struct directory {
    const char *path;
    int descriptor, mark; // -1 if not open
    char boot[BOOT_ID_SIZE + 1];
} directory;

// Makes it if need be, and locks it. Either way, directory_close must follow.
bool directory_open(directory *d, const char *path, failure *error);
void directory_close(directory *d);

bool directory_has(const directory *d, const char *file);
// Puts a finished file in place, so that it is there after a power cut too.
bool directory_rename(const directory *d, const char *from, const char *to, failure *error);

#define MARK_FILE "navd.mark"

// The last commit that is known to have been made since the machine started, or 0.
uint64_t directory_read_mark(const directory *d);
// A mark that cannot be written stays behind, which is harmless.
void directory_write_mark(directory *d, uint64_t commit);
void directory_remove_mark(const directory *d);
