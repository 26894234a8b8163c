// The inside of a revision. Within the library, every position is in cell units.
#pragma once

#include "grid/hops.h"
#include "grid/site.h"
#include "nav/steer.h"

// A movement map: the sites of one revision.
typedef struct {
    tree sites;
    box bounds, chunks;
    lazy regions;       // a shelf; revisions share it while no wall changes
    uint64_t cheapened; // the last tick at which a cell opened or got cheaper
    census totals;
    const record *name;   // NULL for the default profile
    const hop_list *hops; // NULL if there are none
    bool has_relief;
    double climb_cost;             // of rising by one world unit
    const struct bake_table *bake; // NULL unless it is baked
    int64_t undercuts;             // cells that are easier than they were then
    bool has_short_cut;            // so is some link
} surface;

typedef struct {
    record record;
    nav_target target;
} target_record;

struct nav_grid {
    counted head;
    nav_memory *memory;
    nav_grid_def def;
    uint64_t tick;  // counts edits like `def.revision`, but goes on through clones
    surface ground; // the default profile
    surface *others;
    int profile_count;
    registry obstacles, targets, links;
};

// A grid of walls, with no sites yet. NULL if memory runs out.
nav_grid *nav_grid_create_empty(nav_memory *memory, const nav_grid_def *def);

// A grid that shares everything with `source`. NULL if memory runs out.
nav_grid *nav_grid_copy(const nav_grid *source);

static inline surface *grid_surface(const nav_grid *grid, int profile) {
    return profile ? &grid->others[profile - 1] : (surface *)&grid->ground;
}

// Its index, or -1.
int nav_find_profile(const nav_grid *grid, const char *name);
// Adds a profile with no sites yet to a grid that is not shared. False if memory runs out.
bool nav_add_profile(nav_grid *grid, const char *name);

surface nav_surface_create(const nav_grid_def *def);
// False if memory runs out.
bool nav_surface_copy(nav_memory *memory, surface *copy, const surface *source);
void nav_surface_destroy(surface *map);
void nav_surface_forget_regions(surface *map);
// Retains `table`, which may be NULL, and counts nothing as easier than in it.
void nav_surface_set_bake(surface *map, const struct bake_table *table);
// Brings the totals up to date after sites were written.
void nav_surface_take_census(surface *map);

static inline const census *surface_census(const surface *map) {
    return &map->totals;
}

static inline bool is_sloped(const surface *map) {
    return map->climb_cost > 0 && map->totals.max_climb > 0;
}

// Every step costs the same for its length.
static inline bool has_one_cost(const surface *map) {
    return map->totals.min_cost >= map->totals.max_cost && !is_sloped(map);
}

// Nearly all of it is passages one cell wide.
static inline bool is_narrow(const surface *map) {
    return map->totals.squares < map->totals.walkable / 16;
}

// Some move may have no move back.
static inline bool is_directed(const surface *map) {
    return map->totals.one_way || (map->hops && map->hops->one_way);
}

// Every way can be taken backwards, for a cost that differs only by those of the cells.
static inline bool is_reversible(const surface *map) {
    return !is_directed(map) && (has_one_cost(map) || (!is_sloped(map) && !map->hops));
}

static inline const site *site_at(const surface *map, nav_cell chunk) {
    if (!box_holds(map->chunks, chunk)) return &nav_wall_site;
    const site *found = tree_get(&map->sites, chunk.col, chunk.row);
    return found ? found : &nav_wall_site;
}

static inline float grid_height(const nav_grid *grid, nav_cell cell) {
    return grid->ground.has_relief ? site_height(site_at(&grid->ground, chunk_of(cell)), cell) : 0;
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
        const site *site;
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
        slot->site = site_at(cursor->map, chunk);
        slot->cells = slot->site->cells;
    }
    return slot->cells;
}

static inline const site *read_site(reader *cursor, nav_cell chunk) {
    read_chunk(cursor, chunk);
    return cursor->recent[tree_branch(chunk.col, chunk.row, 0)].site;
}

// What a body keeps its distance from: a cell that is a wall, or a thin wall on one of its sides.
typedef enum { BARRIER_WALL, BARRIER_EAST, BARRIER_SOUTH, BARRIER_KINDS } barrier;

static inline barrier barrier_kinds(const surface *map) {
    return map->totals.fenced ? BARRIER_KINDS : BARRIER_EAST;
}

// A barrier stretches from here, counted from its cell's low corner, to the high corner.
static inline nav_point barrier_start(barrier kind) {
    return (nav_point){kind == BARRIER_EAST, kind == BARRIER_SOUTH};
}

// The barriers of a row, within one column of chunks.
ALWAYS_INLINE uint64_t read_barriers(reader *cursor, barrier kind, int32_t chunk_col, int32_t row) {
    nav_cell chunk = {chunk_col, row >> CHUNK_SHIFT};
    if (kind == BARRIER_WALL) return ~read_chunk(cursor, chunk)->open[row & CHUNK_MASK];
    return read_site(cursor, chunk)->edges->solid[kind - BARRIER_EAST][row & CHUNK_MASK];
}

static inline uint64_t read_walls(reader *cursor, int32_t chunk_col, int32_t row) {
    return read_barriers(cursor, BARRIER_WALL, chunk_col, row);
}

static inline float read_height(reader *cursor, nav_cell cell) {
    return site_height(read_site(cursor, chunk_of(cell)), cell);
}

// How far a step rises, on a map that is sloped.
static inline float read_climb(reader *cursor, nav_cell from, nav_cell to) {
    float climb = read_height(cursor, to) - read_height(cursor, from);
    return climb > 0 ? climb : 0;
}

// What that adds to the step's cost, on any map.
static inline double read_climb_cost(reader *cursor, nav_cell from, nav_cell to) {
    return is_sloped(cursor->map) ? cursor->map->climb_cost * read_climb(cursor, from, to) : 0;
}

static inline float read_cost(reader *cursor, nav_cell cell) {
    return cells_cost(read_chunk(cursor, chunk_of(cell)), cell.col, cell.row);
}
