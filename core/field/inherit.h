// Works out the aims of one tile from those of the cells around it.
#pragma once

#include "field/aims.h"
#include "moves/view.h"

enum {
    RINGED = TILE + 2, // the side of a tile with the ring of cells around it
    NOT_CHOSEN = UINT16_MAX,
    MOST_KEPT_AIMS = TILE_CELLS, // from an earlier visit
};

typedef struct {
    grid_view *view;
    const move_masks *masks;
    bool is_four_way;
    nav_cell first;                // the tile's first cell
    nav_cell position;             // of that cell, counted from the grid's first
    uint8_t ways[RINGED * RINGED]; // a bit for each step that begins a cheapest way; 0 in the ring
    uint16_t choices[RINGED * RINGED];                       // indexes in `aims`
    aim aims[MOST_KEPT_AIMS + RINGED * RINGED + DIRECTIONS]; // the first is NO_AIM
    int aim_count;
} inheritance;

static inline int ringed_index(int x, int y) {
    return (y + 1) * RINGED + x + 1;
}

void nav_inheritance_init(inheritance *work, grid_view *view, nav_cell first,
                          const uint8_t ways[TILE_CELLS]);

// Makes a cell of the tile the end of its way: a goal, or the start of a link.
void nav_end_way(inheritance *work, int x, int y);

// Fills in the tile's choices, once the caller has set those that it steps to in the ring.
// `nearest` is the corner to start from, as 0 or TILE_MASK in each coordinate. It affects only the
// speed.
void nav_inherit_aims(inheritance *work, nav_cell nearest);
