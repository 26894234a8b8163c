// Questions about a map other than paths: ranges, sight, probes and random places.
#pragma once

#include "nav/eye.h"
#include "nav/grid.h"

#ifdef __cplusplus
extern "C" {
#endif

// The rules of a turn-based move. They do not affect sight. A square is in a shape if any of its
// cells is.
typedef struct {
    const nav_shape *no_stop; // may be crossed, but not ended on
    size_t no_stop_count;
    const nav_shape *must_stop; // end a move when entered; a move may start in one
    size_t must_stop_count;
} nav_stops;

typedef struct {
    nav_place from;
    double max_cost; // inclusive; may be INFINITY
    nav_body body;
    double snap;
    const nav_shape *avoid;
    size_t avoid_count;
    size_t max_cells; // if not 0, stop after this many
    nav_stops stops;
    bool parents; // also give the way back from each cell
} nav_flood_query;

// The cells within a cost of a place, cheapest first. There are none if the start is blocked.
typedef struct {
    const nav_cell *cells;
    const double *costs;
    size_t count;
    bool start_snapped;
    bool truncated;       // `max_cells` left some out
    const float *heights; // for each cell, if the grid has several floors
    bool start_blocked;
    // With `parents`, the cells that are crossed but not ended on follow the others in `cells` and
    // `costs`. Each of them all has the index of the one before it on its way, or -1 at the start.
    size_t crossed_count;
    const int32_t *parents;
} nav_flood;

nav_result nav_flood_begin(nav_search *search, const nav_grid *grid, const nav_flood_query *query);
const nav_flood *nav_flood_result(const nav_search *search);

typedef struct {
    const nav_point *segments; // two points each
    size_t segment_count;
    nav_body body;
    const nav_shape *avoid;
    size_t avoid_count;
    const float *heights; // for each point, as a place's; may be NULL
    bool has_eye_height;  // the body is then a point; see `nav_eye`
    double eye_height;
    // A stopped body goes on along the wall, and `stop` is where it ends. One that starts up to a
    // quarter of a cell inside a wall first leaves it by the shortest way. Only the height of a
    // segment's start counts.
    bool slide;
} nav_sight_query;

typedef struct {
    bool clear;
    nav_point stop; // where the body is when it is stopped, or the segment's end
    float height;   // of the ground there, after a slide on a grid with several floors
} nav_sight;

// Sweeps the body along each segment, exactly. The result has an entry for each.
nav_result nav_sight_begin(nav_search *search, const nav_grid *grid, const nav_sight_query *query);
const nav_sight *nav_sight_result(const nav_search *search);

typedef struct {
    nav_place from;
    double range;     // to the centres of cells; inclusive; may be INFINITY
    nav_point facing; // the middle of a cone, of any length; zero with no angle
    double angle;     // the cone's whole width in degrees, or 0 to look all round
    nav_eye eye;
    const nav_shape *avoid;
    size_t avoid_count;
    size_t max_cells; // if not 0, stop after this many
} nav_visible_query;

// The open cells whose centre a point's sweep reaches, and the walls that some line meets first,
// row by row.
typedef struct {
    const nav_cell *cells;
    size_t count;
    bool truncated; // `max_cells` left some out
} nav_visible;

nav_result nav_visible_begin(nav_search *search, const nav_grid *grid,
                             const nav_visible_query *query);
const nav_visible *nav_visible_result(const nav_search *search);

typedef struct {
    const nav_place *places;
    size_t place_count;
    nav_body body;
} nav_probe_query;

typedef struct {
    nav_cell cell;
    nav_point centre; // of that cell
    float cost;
    double clearance; // from the place to the nearest wall or the grid's edge
    bool fits;        // a path may start here with no snapping
    bool has_stand;
    nav_point stand; // the point of the cell that the body's routes use
    bool has_nearest;
    nav_point nearest; // the place itself if the body fits, else the nearest route point
    // Two places are joined by a path exactly when their regions are equal, on one revision and
    // for one body; with one-way cells or links, equal regions are needed but not enough. 0 where
    // the body does not fit.
    uint32_t region;
    float height; // of the cell, on the place's floor
    int32_t floor;
    float nearest_height;
} nav_probe;

// The result has an entry for each place.
nav_result nav_probe_begin(nav_search *search, const nav_grid *grid, const nav_probe_query *query);
const nav_probe *nav_probe_result(const nav_search *search);

typedef struct {
    nav_place from;
    nav_body body;
    double snap;
    double within; // only cells whose centre is this close to `from`; may be INFINITY
    size_t count;  // up to NAV_MAX_PLACES
    uint64_t seed;
    const nav_shape *avoid;
    size_t avoid_count;
} nav_random_query;

// Independent, uniform draws from the cells that the body can reach. `count` is 0 if there are
// none.
typedef struct {
    const nav_cell *cells;
    const nav_point *points; // where the body stands in each
    size_t count;
    bool start_blocked;
    const float *heights; // for each, if the grid has several floors
} nav_random_places;

nav_result nav_random_begin(nav_search *search, const nav_grid *grid,
                            const nav_random_query *query);
const nav_random_places *nav_random_result(const nav_search *search);

#ifdef __cplusplus
}
#endif
