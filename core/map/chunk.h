// One chunk of one revision: its cells, what lies on them, and the data derived from them.
#pragma once

#include "map/areas.h"
#include "map/obstacles.h"

// How an edit made a cell dearer: to enter, to leave (a new height may do both), or as an end of a
// link that was removed or got dearer. Checks and watches read these to judge old paths.
typedef enum {
    INCREASE_ENTERING = 1,
    INCREASE_LEAVING = 2,
    INCREASE_LINK = 4,
    INCREASE_ANY = 7
} increase_kind;

// The cells of one row whose last increase of one kind was made by one edit.
typedef struct {
    uint64_t edit_number, cells;
    int row;
    increase_kind kind;
} cost_increase;

typedef struct {
    counted head;
    size_t count;
    cost_increase items[];
} increase_log;

typedef struct {
    counted head;
    uint64_t shut[4][CHUNK]; // by direction / 2
} exit_block;

typedef struct {
    counted head;
    uint64_t shut[DIRECTIONS][CHUNK]; // by exits or cliffs; a diagonal only by a cliff of its own
    uint64_t solid[2][CHUNK]; // the east and south sides that are shut from both their cells
    bool one_way;             // some such side is shut from one only
    // Some diagonal is a cliff, though no side at the corner that it crosses is.
    bool has_lone_diagonal;
} edge_block;

extern const edge_block nav_no_edges;
extern const cell_block nav_no_floor;

// A body's moves in a chunk also depend on the walls around the chunk, as far out as the body is
// wide. So a chunk has a cache for small, middling and large bodies, whose moves depend on walls up
// to CACHE_REACH cells away. An edit drops only the caches that reach it.
enum { CACHE_LEVELS = 3 };
static const int32_t CACHE_REACH[CACHE_LEVELS] = {2, 8, CHUNK};

// The last cache that an edit dropped, and the cells that have changed since it was right. A disc's
// moves are slow to make, so they are mended from it.
typedef struct {
    lazy cache;
    box changed;
} outdated_cache;

typedef struct {
    counted head;
    nav_cell pos; // in chunks
    const cell_block *terrain;
    const cell_block *areas; // of the terrain
    const cell_block *cells; // the terrain with the obstacles on it
    obstacle_set obstacles;
    const cell_block *heights; // stored as costs are; a cell is open if it has a dry floor
    const exit_block *exits;   // may be NULL
    const edge_block *edges;
    float max_climb;
    uint8_t floor_shift[2]; // how many chunks east and south of its flat position it is stored
    bool edges_dirty;       // during an edit: `edges` is out of date
    const increase_log *increases;
    lazy body_caches[CACHE_LEVELS];
    outdated_cache outdated_caches[CACHE_LEVELS];
    box dirty; // during an edit: where `cells` is out of date
} map_chunk;

extern const map_chunk nav_wall_chunk;

// A chunk that shares everything with `source`. NULL if memory runs out.
map_chunk *nav_chunk_copy(nav_memory *memory, const map_chunk *source, nav_cell chunk_pos);

// The same with empty body caches.
map_chunk *nav_chunk_copy_bare(nav_memory *memory, const map_chunk *source, nav_cell chunk_pos);

// Gives a follower's chunk all that it has in common with the default map's.
void nav_chunk_share_ground(map_chunk *chunk, const map_chunk *followed);

static inline float chunk_height(const map_chunk *chunk, nav_cell cell) {
    return cells_open_cost(chunk->heights, index_in_chunk(cell.col, cell.row));
}

static inline nav_cell flat_chunk_pos(const map_chunk *chunk) {
    return (nav_cell){chunk->pos.col - chunk->floor_shift[0],
                      chunk->pos.row - chunk->floor_shift[1]};
}

static inline box flat_area_of(const map_chunk *chunk, box stored) {
    int32_t east = chunk->floor_shift[0] * CHUNK, south = chunk->floor_shift[1] * CHUNK;
    return (box){stored.x0 - east, stored.y0 - south, stored.x1 - east, stored.y1 - south};
}

// Sets `rows` to the cells of `area` that a shape covers, and returns the part of `area` within the
// shape's bounds. Only the rows of that part are set. The areas are stored ones, and the shape is
// flat.
box nav_chunk_cover(const map_chunk *chunk, const outline *shape, box area, uint64_t rows[CHUNK]);

// These change a chunk that is not shared. They return false if memory runs out.
// Brings `cells` up to date within `dirty`. `costs` are a follower's, or NULL.
bool nav_chunk_compose(nav_memory *memory, map_chunk *chunk, bool has_relief,
                       const area_costs *costs);
// Notes that the cells `rows` got dearer in an edit, and forgets the edits up to `horizon`.
bool nav_chunk_log_increases(nav_memory *memory, map_chunk *chunk, increase_kind kind,
                             const uint64_t rows[CHUNK], uint64_t edit_number, uint64_t horizon);

// Discards the derived data that depends on a cell of `changed`.
void nav_chunk_drop_caches(map_chunk *chunk, box changed);

// Sets `rows` to the cells that got dearer, in one of these ways, after an edit.
void nav_chunk_dearer_cells(const map_chunk *chunk, increase_kind kinds, uint64_t edit_number,
                            uint64_t rows[CHUNK]);

// Whether an obstacle that this edit put covers a wall or another obstacle here.
bool nav_chunk_has_overlap(const map_chunk *chunk, uint64_t edit_number, bool has_relief);
