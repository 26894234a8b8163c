// The levels of an LDtk project that an import reads, and where they lie.
#pragma once

#include "import/canvas.h"

typedef struct level {
    const cJSON *node;
    const char *name;
    bounds box; // in pixels
} level;

typedef struct level_list {
    importer *im;
    level *levels;
    size_t level_count;
    bool is_linear; // the layout stores no positions
} level_list;

// Takes a list with its importer set. Loads level files, and applies the `level` option.
bool read_levels(level_list *found);
