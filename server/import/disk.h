// Gathers a map from disk into an ImportGrid request. It serves --maps and navctl, and is never
// given a path from a request.
#pragma once

#include "import/import.h"

// Beside level.tmx, level.tmx.options holds its options: JSON, or a name=value on each line.
#define OPTIONS_SUFFIX ".options"

typedef struct map_reference {
    const char *path; // from the map's folder
    struct map_reference *next;
} map_reference;

typedef struct disk_map {
    // With the map, its options, and the tilesets, templates and levels that exist. `grid` is
    // empty unless the options give it.
    Navd__V1__ImportGridRequest *request;
    map_reference *references; // all that it names, images included
} disk_map;

// Reads up to `max_bytes` bytes in all, into `a`. Needs codec_init.
bool read_map_from_disk(const char *path, uint64_t max_bytes, arena *a, disk_map *map,
                        failure *error);

// A checksum of a map with its files and options. Stores keep it, so its formula must not change.
uint64_t map_fingerprint(const Navd__V1__ImportGridRequest *request);
