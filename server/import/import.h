// Map files to cells. An importer works on bytes alone, on any thread, and opens no file.
#pragma once

#include <nav/grid.h>

#include "base/arena.h"
#include "base/failure.h"

typedef struct imported_map {
    nav_rect area;
    double cell_size; // 1 unless the file says otherwise
    nav_costs costs;  // in the arena
} imported_map;

typedef struct map_format {
    const char *name;
    const char *extensions; // that --maps looks for, separated by spaces
    bool (*recognises)(text file);
    bool (*read)(text file, arena *a, imported_map *map, failure *error);
} map_format;

extern const map_format moving_ai_format;

// Finds the format from the bytes.
bool import_map(text file, arena *a, imported_map *map, failure *error);

// Whether files with this extension, such as "map", are maps.
bool is_map_extension(text extension);
