// A head start for a field in passages one cell wide, where a sweep follows only a few bends in
// each pass. Distances spread a step at a time in first-in, first-out order. Sweeps end at the same
// values from any such start, so whatever does not fit here is left to them.
#pragma once

#include "field/field.h"

typedef struct {
    uint32_t cell;
    uint32_t directions; // the directions that are still to be tried from it
} frontier_cell;

typedef struct {
    tile_sweep *sweep;
    box area; // whole chunks
    uint32_t *distances;
    uint8_t *directions;
    frontier_cell *ring;
    uint32_t head, tail;
    int64_t steps_left;
    size_t chunks_read, seeds_planted, tiles_written;
    bool is_cut_short;
} maze_walk;

// Whether it pays, on a sweep that has nothing but its seeds.
bool nav_maze_suits(const tile_sweep *sweep);

// `walk` starts zeroed. Leaves the distances in the sweep's tiles, and queues what remains to do.
nav_result nav_maze_step(nav_search *search, maze_walk *walk, tile_sweep *sweep,
                         const seed_list *seeds);
