// Map files to cells. An importer works on bytes alone, on any thread, and opens no file.
#pragma once

#include <nav/grid.h>
#include <navd/v1/nav.pb-c.h>
#include <stdatomic.h>

#include "base/arena.h"
#include "base/failure.h"

enum { MAX_IMPORT_FILES = 4096, MAX_LAYER_PATTERNS = 64 };

typedef struct import_limits {
    uint64_t cells;
    uint64_t bytes;                // of working memory, and also of all that is unpacked or painted
    const atomic_bool *is_stopped; // may be NULL
} import_limits;

typedef struct imported_map {
    nav_rect area;
    double cell_size; // 1 unless the file says otherwise
    nav_layout layout;
    double line_spacing; // these two are for hexagons, as in nav_grid_def
    nav_point origin;
    nav_costs costs;
    const float *heights; // if set, one for each cell; NaN where there is no floor
    const uint8_t *exits; // if set, the sides by which each cell may be left
    uint8_t *areas;       // if set, one for each cell
    Navd__V1__Mesh *mesh; // if set, it stands in for the area, the costs and the heights
    const char *format, *rule;
} imported_map;

// Finds the format from the bytes. What `map` points to is in `a`.
bool import_map(const Navd__V1__ImportGridRequest *request, import_limits limits, arena *a,
                imported_map *map, failure *error);

// Whether files with this extension, such as "map", may be maps.
bool is_map_extension(text extension);

// Whether files with this extension are meshes that are always read as solid.
bool is_solid_extension(text extension);

// Whether files with this extension are no maps, but may name images that are none either.
bool is_part_extension(text extension);

// Why a file with a map's extension is no map, as in "has no rows of cells". NULL if it is a map,
// or may be a damaged one.
const char *describe_non_map(text extension, text file, nav_memory *memory);

// Calls `found` with each path that a map, tileset, template or material library refers to, images
// included. Paths are relative to the map, as `name` is. A file that cannot be parsed refers to
// nothing.
void import_references(const char *name, text file, import_limits limits, nav_memory *memory,
                       void (*found)(void *context, const char *path), void *context);
