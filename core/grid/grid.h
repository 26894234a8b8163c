// The inside of a revision. Within the library, every position is in cell units.
#pragma once

#include "grid/site.h"
#include "nav/steer.h"

// A movement map: the sites of one revision.
typedef struct {
    tree sites;
    box bounds, chunks;
    lazy regions;       // a shelf; revisions share it while no wall changes
    uint64_t cheapened; // the last tick at which a cell opened or got cheaper
} surface;

typedef struct {
    record record;
    nav_target target;
} target_record;

struct nav_grid {
    counted head;
    nav_memory *memory;
    nav_grid_def def;
    uint64_t tick; // counts edits like `def.revision`, but goes on through clones
    surface ground;
    registry obstacles, targets;
};

// A grid of walls, with no sites yet. NULL if memory runs out.
nav_grid *nav_grid_create_empty(nav_memory *memory, const nav_grid_def *def);

// A grid that shares everything with `source`. NULL if memory runs out.
nav_grid *nav_grid_copy(const nav_grid *source);

// Brings the totals up to date after sites were written.
void nav_surface_take_census(surface *map);

static inline const census *surface_census(const surface *map) {
    return &((const tree_node *)map->sites.root)->census;
}

static inline bool has_one_cost(const surface *map) {
    return surface_census(map)->min_cost >= surface_census(map)->max_cost;
}

static inline const site *site_at(const surface *map, nav_cell chunk) {
    if (!box_holds(map->chunks, chunk)) return &nav_wall_site;
    const site *found = tree_get(&map->sites, chunk.col, chunk.row);
    return found ? found : &nav_wall_site;
}

static inline nav_point from_world(const nav_grid *grid, nav_point point) {
    return (nav_point){nav_to_cells(point.x, grid->def.origin.x, grid->def.cell_size),
                       nav_to_cells(point.y, grid->def.origin.y, grid->def.cell_size)};
}

static inline nav_point to_world(const nav_grid *grid, nav_point point) {
    return (nav_point){grid->def.origin.x + point.x * grid->def.cell_size,
                       grid->def.origin.y + point.y * grid->def.cell_size};
}

static inline double length_in_cells(const nav_grid *grid, double length) {
    return length == 0 ? 0 : nav_to_cells(length, 0, grid->def.cell_size);
}

// Rounds down with no call to libm. `value` is well within the range of the result.
static inline int32_t floor_cell(double value) {
    int32_t whole = (int32_t)value;
    return whole - (value < whole);
}

static inline nav_cell cell_holding(nav_point point) {
    return (nav_cell){clamp_cell(floor(point.x)), clamp_cell(floor(point.y))};
}

static inline nav_point centre_of(nav_cell cell) {
    return (nav_point){cell.col + 0.5, cell.row + 0.5};
}

static inline bool same_point(nav_point a, nav_point b) {
    return a.x == b.x && a.y == b.y;
}

static inline double squared_distance(nav_point a, nav_point b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

// Reads the cells of a surface, and remembers the chunks that it saw last.
typedef struct {
    const surface *map;
    struct {
        nav_cell chunk;
        const cell_block *cells;
    } recent[16];
} reader;

static inline void reader_open(reader *cursor, const surface *map) {
    cursor->map = map;
    for (int i = 0; i < 16; i++) cursor->recent[i].chunk = (nav_cell){INT32_MIN, 0};
}

static inline const cell_block *read_chunk(reader *cursor, nav_cell chunk) {
    __auto_type slot = &cursor->recent[tree_branch(chunk.col, chunk.row, 0)];
    if (UNLIKELY(!same_cell(slot->chunk, chunk))) {
        slot->chunk = chunk;
        slot->cells = site_at(cursor->map, chunk)->cells;
    }
    return slot->cells;
}

// The walls of a row, within one column of chunks.
static inline uint64_t read_walls(reader *cursor, int32_t chunk_col, int32_t row) {
    return ~read_chunk(cursor, (nav_cell){chunk_col, row >> CHUNK_SHIFT})->open[row & CHUNK_MASK];
}

static inline float read_cost(reader *cursor, nav_cell cell) {
    return cells_cost(read_chunk(cursor, chunk_of(cell)), cell.col, cell.row);
}
