// Brings a field's distances and directions in line with its grid and its seeds.
#pragma once

#include "field/aim_update.h"
#include "field/maze.h"

typedef struct repair repair;
struct repair {
    nav_field *field;
    const nav_field *old; // NULL to start from nothing
    nav_result (*next)(nav_search *search, repair *state);
    tile_sweep sweep;
    maze_walk maze;
    aim_update aim_update;
    size_t done;                     // of what the current stage goes through
    ARRAY(const map_chunk *) edited; // in pairs: before, after
    tile_list dirty;
    uint64_t greatest_seed;
    bool has_kept_seed;
    changed_area changed; // holds every cell that differs from `old`
};

// `field` has its seeds and no cells. The view is open on its grid.
void nav_repair_begin(nav_search *search, repair *state, nav_field *field, const nav_field *old,
                      uint64_t greatest_seed);
nav_result nav_repair_step(nav_search *search, repair *state);
