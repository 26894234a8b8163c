// One chunk of one revision: its cells, what lies on them, and the data derived from them.
#pragma once

#include "grid/cells.h"
#include "grid/obstacles.h"

// Entering a cell got dearer, or setting out from it did; a new height may do both. Or it is an end
// of a link that went or got dearer.
typedef enum { RISE_ENTERING = 1, RISE_LEAVING = 2, RISE_LINK = 4, RISE_ANY = 7 } rise_kind;

// The cells of one row whose last rise of one kind was at one tick.
typedef struct {
    uint64_t tick, cells;
    int row;
    rise_kind kind;
} rise;

typedef struct {
    counted head;
    size_t count;
    rise items[];
} rise_log;

typedef struct {
    counted head;
    uint64_t shut[4][CHUNK]; // by direction / 2
} exit_block;

typedef struct {
    counted head;
    uint64_t shut[DIRECTIONS][CHUNK]; // by exits or cliffs; a diagonal only by a cliff of its own
    uint64_t solid[2][CHUNK]; // the east and south sides that are shut from both their cells
    bool one_way;             // some such side is shut from one only
} edge_block;

extern const edge_block nav_no_edges;
extern const cell_block nav_no_floor;

// Derived data also depends on the walls around its chunk. It lies on the first shelf whose reach,
// in cells, covers that, and an edit discards only the shelves that reach it.
enum { SHELVES = 3 };
static const int32_t SHELF_REACH[SHELVES] = {2, 8, CHUNK};

typedef struct {
    counted head;
    nav_cell chunk;
    const cell_block *terrain;
    const cell_block *cells; // the terrain with the obstacles on it
    obstacle_set obstacles;
    const cell_block *heights; // in the place of costs; a cell is open if it has a dry floor
    const exit_block *exits;   // may be NULL
    const edge_block *edges;
    float max_climb;
    bool rough; // during an edit: `edges` is out of date
    const rise_log *rises;
    lazy shelves[SHELVES];
    box dirty; // during an edit: where `cells` is out of date
} site;

extern const site nav_wall_site;

// A site that shares everything with `source`. NULL if memory runs out.
site *nav_site_copy(nav_memory *memory, const site *source, nav_cell chunk);

// The same with empty shelves.
site *nav_site_copy_bare(nav_memory *memory, const site *source, nav_cell chunk);

static inline float site_height(const site *chunk, nav_cell cell) {
    return cells_open_cost(chunk->heights, index_in_chunk(cell.col, cell.row));
}

// These change a site that is not shared. They return false if memory runs out.
// Brings `cells` up to date within `dirty`.
bool nav_site_compose(nav_memory *memory, site *own, bool has_relief);
// Notes that the cells `rows` rose at `tick`, and forgets what happened up to `horizon`.
bool nav_site_log_rises(nav_memory *memory, site *own, rise_kind kind, const uint64_t rows[CHUNK],
                        uint64_t tick, uint64_t horizon);

// Discards the derived data that depends on a cell of `changed`.
void nav_site_forget(site *own, box changed);

// Finds the cells that rose after `tick`.
void nav_site_risen(const site *chunk, rise_kind kinds, uint64_t tick, uint64_t rows[CHUNK]);

// Whether an obstacle put at `tick` covers a wall or another obstacle here.
bool nav_site_is_crowded(const site *chunk, uint64_t tick, bool has_relief);
