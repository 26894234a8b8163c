// The inside of a revision. Within the library, every position is in cell units.
#pragma once

#include "base/layout.h"
#include "base/task.h"
#include "map/floors.h"
#include "map/followers.h"
#include "map/links.h"
#include "nav/steer.h"

// All that a map knows of a bake. It is the first member of the tables that searches read.
typedef struct bake_handle {
    counted head;
    const nav_grid *terrain;         // what was measured
    const struct bake_handle *quick; // the bake that a deep one adds to; NULL in a quick one
    size_t bytes;
} bake_handle;

// The cells and links of one profile, in one revision.
typedef struct {
    tree chunk_tree;
    box bounds, chunks;
    uint64_t last_cheaper_edit; // the last edit at which a cell opened or got cheaper
    cell_stats stats;
    const record *name;         // NULL for the default profile
    const link_index *links;    // NULL if there are none
    const floor_layout *floors; // NULL if there is one; `bounds` then holds them all
    bool has_relief;
    double climb_cost;          // of rising by one world unit
    const bake_handle *bake;    // NULL unless it is baked
    int64_t cheaper_cell_count; // cells with a move that is cheaper than in the bake
    bool has_cheaper_link;      // a link is new or cheaper since the bake
    cell_layout layout;
    // These are NULL unless it is a following profile's.
    const follower *follower; // whose own chunks lie over those of `chunk_tree`
    const follower_cache *follower_cache;
    const lazy *shared_regions; // stands in for `regions`
    // A following profile's map is a copy of the default one up to here. What searches derive
    // comes after.
    lazy regions;      // a body cache; revisions share it while no wall changes
    lazy cheap_ground; // see search/cheap_ground.h; each revision finds its own
} profile_map;

static inline const lazy *map_regions(const profile_map *map) {
    return map->follower ? map->shared_regions : &map->regions;
}

typedef struct {
    record record;
    nav_target target;
} target_record;

struct nav_grid {
    counted head;
    nav_memory *memory; // its account
    nav_grid_def def;
    nav_frame frame;
    uint64_t edit_number;    // counts edits like `def.revision`, but goes on through clones
    uint64_t first_edit;     // the edit number at which this history began
    profile_map default_map; // the default profile
    profile_map *other_maps;
    int profile_count; // of those with a map of their own
    follower_set followers;
    registry obstacles, targets, links;
};

// The revision that the search's current task works on.
static inline const nav_grid *search_grid(const nav_search *search) {
    return search->input;
}

// A grid of walls, with no chunks yet and an account of its own. NULL if memory runs out.
nav_grid *nav_grid_create_empty(nav_memory *memory, const nav_grid_def *def);

// A grid that shares everything with `source`. NULL if memory runs out.
nav_grid *nav_grid_copy(const nav_grid *source);

static inline const follower *grid_follower(const nav_grid *grid, int index) {
    return grid->followers.list->items[index];
}

// The map of the follower at `index`. The grid is complete.
profile_map *nav_follower_map(const nav_grid *grid, int index);
// Room for that many. NULL if memory runs out.
struct follower_maps *nav_follower_maps_create(nav_memory *memory, int count);
void nav_follower_maps_destroy(struct follower_maps *maps);
uint64_t nav_follower_last_cheaper_edit(const nav_grid *grid, const follower *item);
// The body cache of a follower's chunk for the widest bodies. NULL if memory runs out.
const lazy *nav_follower_wide_cache(nav_memory *memory, const profile_map *map,
                                    const map_chunk *chunk);

static inline profile_map *grid_map(const nav_grid *grid, int profile) {
    if (UNLIKELY(profile >= FIRST_FOLLOWER))
        return nav_follower_map(grid, profile - FIRST_FOLLOWER);
    return profile ? &grid->other_maps[profile - 1] : (profile_map *)&grid->default_map;
}

// The index of the profile with this name, or -1.
int nav_find_profile(const nav_grid *grid, const char *name);
// The index in `after` of a profile of `before`. One that has been removed becomes the default.
int nav_carry_profile(const nav_grid *before, const nav_grid *after, int profile);
// Adds a profile with no chunks yet to a grid that is not shared. False if memory runs out.
bool nav_add_profile(nav_grid *grid, const char *name);

profile_map nav_map_create(const nav_grid_def *def);
// False if memory runs out.
bool nav_map_copy(nav_memory *memory, profile_map *copy, const profile_map *source);
void nav_map_destroy(profile_map *map);
void nav_map_drop_regions(profile_map *map);
// Retains `bake`, which may be NULL, and counts no cell or link as cheaper than in it.
void nav_map_set_bake(profile_map *map, const bake_handle *bake);
// Brings the totals up to date after chunks were written.
void nav_map_update_stats(profile_map *map);

// The totals of a map's chunks with a follower's own laid over them.
cell_stats nav_overlaid_stats(const tree *chunks, const tree *own_chunks);
// The memory that those own chunks do not share with the ones under them.
size_t nav_own_chunks_bytes(const tree *chunks, const tree *own_chunks);
// Visits each place where two maps with the same bounds have different chunks.
void nav_maps_compare(const profile_map *before, const profile_map *after, tree_visitor *visit,
                      void *context);

static inline bool is_sloped(const profile_map *map) {
    return map->climb_cost > 0 && map->stats.max_climb > 0;
}

// Every step costs the same for its length.
static inline bool has_one_cost(const profile_map *map) {
    return map->stats.min_cost >= map->stats.max_cost && !is_sloped(map);
}

// Nearly all of the map is passages one cell wide.
static inline bool is_narrow(const profile_map *map) {
    return map->stats.squares < map->stats.walkable / 16;
}

// How many directed links there are besides the seams, which come after them.
static inline size_t map_link_count(const profile_map *map) {
    return map->links ? map->links->count - map->links->seam_count : 0;
}

// Some move may have no move back.
static inline bool is_directed(const profile_map *map) {
    return map->stats.one_way || (map->links && map->links->one_way);
}

// Every route can be walked backwards, for a cost that differs only by the costs of its two end
// cells.
static inline bool is_reversible(const profile_map *map) {
    return !is_directed(map) && (has_one_cost(map) || (!is_sloped(map) && !map->links));
}

static inline const map_chunk *map_chunk_at(const profile_map *map, nav_cell chunk_pos) {
    if (!box_holds(map->chunks, chunk_pos)) return &nav_wall_chunk;
    const map_chunk *found =
        UNLIKELY(map->follower) ? follower_own_chunk(map->follower, chunk_pos) : NULL;
    if (!found) found = tree_get(&map->chunk_tree, chunk_pos.col, chunk_pos.row);
    return found ? found : &nav_wall_chunk;
}

static inline float grid_height(const nav_grid *grid, nav_cell cell) {
    return grid->default_map.has_relief
               ? chunk_height(map_chunk_at(&grid->default_map, chunk_of(cell)), cell)
               : 0;
}

static inline nav_point from_world(const nav_grid *grid, nav_point point) {
    return nav_frame_to_cells(&grid->frame, point);
}

static inline nav_point to_world(const nav_grid *grid, nav_point point) {
    return (nav_point){grid->frame.zero.x + point.x * grid->frame.unit.x,
                       grid->frame.zero.y + point.y * grid->frame.unit.y};
}

static inline double length_in_cells(const nav_grid *grid, double length) {
    return length == 0 ? 0 : nav_to_cells(length, 0, grid->def.cell_size);
}

// Rounds down with no call to libm. `value` is well within the range of the result.
static inline int32_t floor_cell(double value) {
    int32_t whole = (int32_t)value;
    return whole - (value < whole);
}

// These two are for squares. Code that also runs on hexagons uses the `map_` forms below.
static inline nav_cell cell_holding(nav_point point) {
    return (nav_cell){clamp_cell(floor(point.x)), clamp_cell(floor(point.y))};
}

static inline nav_point centre_of(nav_cell cell) {
    return (nav_point){cell.col + 0.5, cell.row + 0.5};
}

// Floors

static inline const floor_layout *grid_floors(const nav_grid *grid) {
    return grid->default_map.floors;
}

// The cells that callers know.
static inline box flat_bounds(const profile_map *map) {
    return map->floors ? map->floors->bounds : map->bounds;
}

static inline nav_point flat_point_of(const nav_grid *grid, nav_place place) {
    return place.is_cell ? nav_cell_centre(grid->def.layout, place.cell)
                         : from_world(grid, place.point);
}

// NaN stands for the top floor.
static inline float place_height(nav_place place) {
    return place.has_height ? place.height : NAN;
}

// The home floor of the ground above a cell that is nearest to a height, or 0 if there is none.
int nav_floor_near(const nav_grid *grid, nav_cell flat, double height);

// The stored point on that floor. All that is off a grid of several floors is one point in a wall.
// So is a place in a storey's wall, if every floor has ground above or below it.
nav_point nav_point_on_floor(const nav_grid *grid, nav_point flat, double height);

// Fails if the grid has several floors, and names the option that does not work across them.
nav_result nav_refuse_floors(nav_search *search, const nav_grid *grid, const char *name);

// How many open cells are copies.
size_t nav_open_copies(const nav_grid *grid);

static inline bool same_point(nav_point a, nav_point b) {
    return a.x == b.x && a.y == b.y;
}

static inline double squared_distance(nav_point a, nav_point b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static inline bool has_hexagons(const profile_map *map) {
    return UNLIKELY(is_hex(map->layout.kind));
}

static inline nav_cell map_cell_at(const profile_map *map, nav_point point) {
    return has_hexagons(map) ? nav_hexagon_at(map->layout.kind, point) : cell_holding(point);
}

static inline nav_point map_centre(const profile_map *map, nav_cell cell) {
    return has_hexagons(map) ? nav_cell_centre(map->layout.kind, cell) : centre_of(cell);
}

// In cell sizes. On hexagons, cell units differ in length between x and y.
static inline double map_squared_distance(const profile_map *map, nav_point a, nav_point b) {
    return squared_length(&map->layout, a, b);
}

static inline double map_distance(const profile_map *map, nav_point a, nav_point b) {
    return sqrt(map_squared_distance(map, a, b));
}

// Fails on a grid of hexagons, naming `field` as what does not work there.
nav_result nav_require_squares(nav_search *search, const nav_grid_def *def, const char *field);

// Checks that a disc of this radius, in world units, suits the layout.
nav_result nav_check_hex_radius(nav_search *search, const nav_grid_def *def, double radius);

// Reads the cells of a profile map, and remembers the chunks that it saw last.
typedef struct {
    const profile_map *map;
    int floor;      // if not 0, it takes flat positions and reads them on this floor
    nav_cell shift; // to there, in chunks
    struct {
        nav_cell pos;
        const map_chunk *source;
        const cell_block *cells;
    } recent[16];
} map_reader;

static inline void reader_open(map_reader *reader, const profile_map *map) {
    reader->map = map;
    reader->floor = 0;
    reader->shift = (nav_cell){0};
    for (int i = 0; i < 16; i++) reader->recent[i].pos = (nav_cell){INT32_MIN, 0};
}

static inline void reader_open_floor(map_reader *reader, const profile_map *map, int floor) {
    reader_open(reader, map);
    reader->floor = floor;
    reader->shift = chunk_of(floor_offset(map->floors, floor));
}

static inline const cell_block *read_cells(map_reader *reader, nav_cell chunk_pos) {
    __auto_type slot = &reader->recent[tree_branch(chunk_pos.col, chunk_pos.row, 0)];
    if (UNLIKELY(!same_cell(slot->pos, chunk_pos))) {
        slot->pos = chunk_pos;
        slot->source = map_chunk_at(reader->map, (nav_cell){chunk_pos.col + reader->shift.col,
                                                            chunk_pos.row + reader->shift.row});
        slot->cells = slot->source->cells;
    }
    return slot->cells;
}

static inline const map_chunk *read_chunk(map_reader *reader, nav_cell chunk_pos) {
    read_cells(reader, chunk_pos);
    return reader->recent[tree_branch(chunk_pos.col, chunk_pos.row, 0)].source;
}

// What a body keeps its distance from: a cell that is a wall, or a thin wall on one of its sides.
typedef enum { BARRIER_WALL, BARRIER_EAST, BARRIER_SOUTH, BARRIER_KINDS } barrier;

static inline barrier barrier_kinds(const profile_map *map) {
    return map->stats.has_shut_sides ? BARRIER_KINDS : BARRIER_EAST;
}

// A barrier stretches from here, counted from its cell's low corner, to the high corner.
static inline nav_point barrier_start(barrier kind) {
    return (nav_point){kind == BARRIER_EAST, kind == BARRIER_SOUTH};
}

// The barriers of a row, within one column of chunks.
ALWAYS_INLINE uint64_t read_barriers(map_reader *reader, barrier kind, int32_t chunk_col,
                                     int32_t row) {
    nav_cell chunk_pos = {chunk_col, row >> CHUNK_SHIFT};
    if (kind == BARRIER_WALL) return ~read_cells(reader, chunk_pos)->open[row & CHUNK_MASK];
    return read_chunk(reader, chunk_pos)->edges->solid[kind - BARRIER_EAST][row & CHUNK_MASK];
}

static inline uint64_t read_walls(map_reader *reader, int32_t chunk_col, int32_t row) {
    return read_barriers(reader, BARRIER_WALL, chunk_col, row);
}

static inline float read_height(map_reader *reader, nav_cell cell) {
    return chunk_height(read_chunk(reader, chunk_of(cell)), cell);
}

// How far a step rises, on a map that is sloped.
static inline float read_climb(map_reader *reader, nav_cell from, nav_cell to) {
    float climb = read_height(reader, to) - read_height(reader, from);
    return climb > 0 ? climb : 0;
}

// What climbing adds to a step's cost, on any map.
static inline double read_climb_cost(map_reader *reader, nav_cell from, nav_cell to) {
    return is_sloped(reader->map) ? reader->map->climb_cost * read_climb(reader, from, to) : 0;
}

static inline float read_cost(map_reader *reader, nav_cell cell) {
    return cells_cost(read_cells(reader, chunk_of(cell)), cell.col, cell.row);
}
