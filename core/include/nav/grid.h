// A `nav_grid` is one immutable revision of a map. It is counted, and any thread may read it.
#pragma once

#include "nav/geometry.h"
#include "nav/hex.h"
#include "nav/search.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NAV_MAX_PROFILES = 32,            // with "default"
    NAV_MAX_FOLLOWING_PROFILES = 256, // besides those
    NAV_MAX_AREA = 255,
    NAV_MAX_SIDE = 8192,        // cells along each side
    NAV_MAX_OFFSET = 100000000, // of `first_cell`, and of `origin` in cells, from zero
};

// A cost is 0 for a wall, or in this range.
#define NAV_MIN_COST 0.01f
#define NAV_MAX_COST 10000.0f

typedef struct nav_grid nav_grid;

// Costs row by row. At most one is set. `floats` need not be aligned.
typedef struct {
    const uint8_t *bytes;
    const void *floats;
} nav_costs;

#define NAV_MAX_HEIGHT 1e9f
#define NAV_MAX_SLOPE 100.0
#define NAV_MAX_SLOPE_PENALTY 100.0

// What heights mean for movement on the default profile. Heights are in world units.
typedef struct {
    bool enabled;
    double max_step;       // a greater difference between neighbours is a cliff; may be INFINITY
    double max_slope;      // and so is a greater rise over run, which is at most NAV_MAX_SLOPE
    double slope_penalty;  // the cost of climbing one cell's width; descending adds nothing
    double min_height;     // lower cells are water, which is a wall; may be -INFINITY
    double max_face_slope; // if above 0, steeper ground is a wall, whichever way it faces
} nav_relief;

// The sides by which a cell may be left. A diagonal step goes by way of the cells beside it, as the
// grid's `diagonal` says, and always needs at least one such way. A side that is shut from both of
// its cells is a thin wall, from which bodies keep their distance.
enum {
    NAV_EXIT_EAST = 1,
    NAV_EXIT_SOUTH = 2,
    NAV_EXIT_WEST = 4,
    NAV_EXIT_NORTH = 8,
    NAV_EXIT_ALL = 15
};

typedef struct {
    int32_t cols, rows;
    nav_cell first_cell;
    double cell_size; // from 1e-6 to 1e9
    nav_point origin;
    nav_diagonal diagonal;
    double radius;     // of bodies that give none
    uint64_t revision; // where this grid's history stands; at least 1
    uint64_t epoch;    // names that history; the caller picks it
    nav_relief relief;
    // On hexagons, `cell_size` is the distance between the centres along a line. They take no
    // relief, diagonal rule, exits, bake or crowd, and no body that is wider than a cell.
    nav_layout layout;
    double line_spacing; // between lines of hexagons; 0 makes them regular, and is then filled in
} nav_grid_def;

// A cell size of 1, revision 1, a relief that is off and sets no limit, and everything else 0.
nav_grid_def nav_grid_defaults(void);

// Makes a grid from `cols * rows` costs, or of open ground if `costs` is zeroed.
nav_result nav_grid_begin(nav_search *search, const nav_grid_def *def, nav_costs costs);
// The same with `def->relief` enabled and a float for each cell's height, which need not be
// aligned. A height of NaN means no floor, which is a wall.
nav_result nav_heightfield_begin(nav_search *search, const nav_grid_def *def, nav_costs costs,
                                 const void *heights);
// Makes what a query sees that avoids `shapes` on a profile. No other profile of it may be read.
nav_result nav_walling_begin(nav_search *search, const nav_grid *grid, const char *profile,
                             const nav_shape *shapes, size_t count);
// The caller owns one reference to the result.
nav_grid *nav_grid_result(nav_search *search);

// A grid with the same contents and a history of its own, in constant time: it shares the cells and
// all derived data. NULL if memory runs out.
nav_grid *nav_grid_clone(const nav_grid *grid, uint64_t revision, uint64_t epoch);
// The same for a grid that takes the place of `grid`, and so owns what that one owned.
nav_grid *nav_grid_renumber(const nav_grid *grid, uint64_t revision, uint64_t epoch);

// The memory now held by what was made for this grid's revisions: cells, obstacles, fields, crowds,
// watched paths and a bake. A clone starts with next to none. The data that searches derive is
// nobody's, since clones share it.
size_t nav_grid_owned_bytes(const nav_grid *grid);

// The same revision with none of the data that searches derived from it, which is freed once no
// other revision shares it. The time grows with the grid. NULL if memory runs out.
nav_grid *nav_grid_without_caches(const nav_grid *grid);

nav_grid *nav_grid_retain(const nav_grid *grid);
// `grid` may be NULL. The last release frees what no other revision shares.
void nav_grid_release(const nav_grid *grid);

const nav_grid_def *nav_grid_definition(const nav_grid *grid);

typedef struct {
    uint64_t walkable; // open cells
    size_t bytes;      // held by its cells and its bake, shared with other grids or not
    size_t obstacles, targets, links, profiles;
    float min_cost, max_cost;  // of the open cells; 0 if there are none
    size_t following_profiles; // `profiles` counts only those with a map of their own
} nav_grid_stats;

// `walkable` and the costs are those of the default profile.
nav_grid_stats nav_grid_statistics(const nav_grid *grid);

// The name of a profile, in the order they were made; the first is "default".
const char *nav_grid_profile(const nav_grid *grid, size_t index);

// The height of the cell that holds a point: 0 on a grid with no relief, NaN where there is no
// floor.
float nav_grid_height(const nav_grid *grid, nav_point point);

// The effective cost of a cell: terrain with obstacles on it. Off the grid it is 0.
float nav_grid_cost(const nav_grid *grid, nav_cell cell);
// The same on any profile. NULL and "" name the default, and one that the grid lacks is all wall.
float nav_grid_profile_cost(const nav_grid *grid, const char *profile, nav_cell cell);

// The cell that holds a point. Far points are clamped to cells that no grid holds.
nav_cell nav_grid_cell_at(const nav_grid *grid, nav_point point);
nav_point nav_grid_centre(const nav_grid *grid, nav_cell cell);

// Calls `visit` for each cell of `area` that a valid shape covers on a grid of this definition.
void nav_shape_visit(const nav_grid_def *def, const nav_shape *shape, nav_rect area,
                     void (*visit)(void *context, nav_cell cell), void *context);

typedef enum {
    NAV_LAYER_COST,      // float: effective costs
    NAV_LAYER_TERRAIN,   // float: costs with no obstacles
    NAV_LAYER_CLEARANCE, // float: from the cell's centre to the nearest wall or the grid's edge
    NAV_LAYER_REGION,    // uint32_t: as in `nav_probe`, for `body`
    NAV_LAYER_HEIGHT,    // float: as `nav_grid_height`
    NAV_LAYER_EXITS,     // uint8_t: as they were set, without cliffs
    NAV_LAYER_AREA,      // uint8_t: of the terrain
} nav_layer;

// Writes a value for every cell of `body`'s profile, row by row, to `values`.
nav_result nav_layer_begin(nav_search *search, const nav_grid *grid, nav_layer layer, nav_body body,
                           void *values);
// The same for the cells of `window`, which lies within the grid, at a cost that follows it.
nav_result nav_layer_window_begin(nav_search *search, const nav_grid *grid, nav_layer layer,
                                  nav_body body, nav_rect window, void *values);

#ifdef __cplusplus
}
#endif
