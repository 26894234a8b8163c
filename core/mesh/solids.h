// What a mesh fills above each cell, as a list of ranges of height.
#pragma once

#include "mesh/faces.h"

enum { NO_SOLID = 0, MAX_COLUMN_SOLIDS = 1024, MAX_SOLIDS = 1 << 28 };

// Faces with too little room between them for an agent are one solid.
typedef struct {
    float bottom, top;
    float ground;   // the height of its highest face that is not steep, or -INFINITY
    uint32_t above; // the next solid of the column
} solid;

typedef struct {
    mesh_input input;
    float headroom;   // the agent's height, less what rounding may take from a gap
    uint32_t *lowest; // the first solid above each cell, row by row
    ARRAY(solid) solids;
    uint32_t unused; // a list of solids that were merged into others
    bool is_too_deep;
    size_t next_face;
    mesh_face face;
    int32_t row, end_row; // of that face
} solid_columns;

// `columns` is zeroed but for `input` and `headroom`.
nav_result nav_solids_step(nav_search *search, solid_columns *columns);
