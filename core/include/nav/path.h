// Optimal paths, and checks of paths found earlier.
#pragma once

#include "nav/edit.h"
#include "nav/query.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct nav_field nav_field;

enum { NAV_MAX_TURN_COST = 1000000 };

typedef enum {
    NAV_OUTPUT_POINTS, // the turning points, from the exact start to the exact goal
    NAV_OUTPUT_CELLS,  // the first, turning and last cells; each leg is straight or diagonal
    NAV_OUTPUT_STEPS,  // every cell
    NAV_OUTPUT_COST,   // neither
} nav_output;

typedef struct {
    nav_place from;
    const nav_place *to; // the cheapest of these wins
    size_t to_count;
    // Instead of `to`: follow this field, on its grid revision and with its body.
    const nav_field *field;
    uint64_t max_steps; // along `field`
    nav_body body;
    nav_output output;
    bool smooth;     // pull `points` taut, where the body fits and the cost does not rise
    bool partial;    // with no way to the goal, go to the reachable cell nearest to it
    bool pruning;    // false forces plain A*
    double snap;     // move a blocked end up to this far
    double within;   // stop at the cheapest cell whose centre is this close to the goal
    double max_cost; // inclusive
    uint64_t max_expanded;
    const nav_shape *avoid; // walls for this query alone
    size_t avoid_count;
    double margin;      // with `smooth`: keep this much further from walls where there is room
    double turn_cost;   // added for each change of direction
    bool follow_ground; // add the points that keep the line near the ground
    bool need_sight;    // with `within`: only cells whose centre sees the goal count
    nav_eye eye;        // with `need_sight`
    nav_stops stops;
} nav_path_query;

// Pruning on, no budgets (INFINITY and UINT64_MAX), and everything else 0.
nav_path_query nav_path_defaults(void);

// Only NAV_PATH_FOUND means arrival. A partial path keeps the status that says why it is partial.
typedef enum {
    NAV_PATH_FOUND = 1,
    NAV_PATH_UNREACHABLE,
    NAV_PATH_BUDGET_EXCEEDED,
    NAV_PATH_START_BLOCKED,
    NAV_PATH_GOAL_BLOCKED,
} nav_path_status;

// The leg from entry `leg` of a path's points or cells to the next one is a link.
typedef struct {
    size_t leg;
    const nav_link *link; // points into the grid
    bool reversed;        // from its `to` to its `from`
} nav_path_link;

typedef struct {
    nav_path_status status;
    double cost;       // of the route over cells, before smoothing
    double length;     // of `points`, or for other outputs of the route over cell centres
    uint64_t expanded; // entries taken from the queue: cells, jump points or tiles
    int32_t goal;      // the index in `to` that was reached, or -1
    bool start_snapped, goal_snapped;
    const nav_point *points;
    size_t point_count;
    const nav_cell *cells;
    size_t cell_count;
    const float *heights; // for each point or cell, if the grid has a relief
    const nav_path_link *links;
    size_t link_count;
} nav_path;

nav_result nav_path_begin(nav_search *search, const nav_grid *grid, const nav_path_query *query);
const nav_path *nav_path_result(const nav_search *search);

// Finds the cheapest path in one call. `path` points into `search`.
nav_result nav_find_path(nav_search *search, const nav_grid *grid, const nav_path_query *query,
                         nav_path *path);

typedef struct {
    const nav_point *points; // at least one
    size_t point_count;
    nav_body body;
    uint64_t revision; // that the path was found on
    bool has_epoch;
    uint64_t epoch;
    const float *heights; // for each point, as a place's; may be NULL
} nav_check_query;

typedef enum {
    NAV_CHECK_FRESH = 1, // as good as when it was found
    NAV_CHECK_CHANGED,   // its cost changed, a cheaper way may exist, or its revision is unknown
    NAV_CHECK_BLOCKED,   // the body can no longer walk it
} nav_check_state;

typedef struct {
    nav_check_state state;
    size_t segment; // when blocked, the first bad leg
} nav_check;

nav_result nav_check_begin(nav_search *search, const nav_grid *grid, const nav_check_query *query);
const nav_check *nav_check_result(const nav_search *search);

#ifdef __cplusplus
}
#endif
