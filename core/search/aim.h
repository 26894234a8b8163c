// What a search is after, and what every kernel is given and gives back.
#pragma once

#include "bake/table.h"
#include "search/task.h"

typedef struct {
    nav_point point;
    nav_cell cell;
    bool has_cell; // `cell` is a goal
    double range;  // if above 0, so is every cell whose centre is this close to `point`
    box area;      // holds all of them; on the grid
} goal;

enum { AIM_BOXES = 8 };

// Where a hop begins that may be a short cut, and at least what remains from there.
typedef struct {
    box area;
    int64_t remainder;
} beacon;

typedef struct {
    const goal *goals;
    size_t goal_count;
    box boxes[AIM_BOXES]; // together they hold every goal
    int box_count;
    nav_point marks[AIM_BOXES]; // a search that is cut short returns its way to the nearest mark
    int mark_count;
    const beacon *beacons;
    int beacon_count;
} aim;

goal nav_goal_create(const surface *map, nav_point point, const nav_cell *cell, double range);

// Its cells in a row, within one column of chunks, whether the body stands there or not.
uint64_t nav_goal_row(const goal *wanted, int32_t chunk_col, int32_t row);
bool nav_goal_holds(const goal *wanted, nav_cell cell);

// Goals with an empty area are left out. If that is all of them, `box_count` is 0.
void nav_aim_init(aim *target, const goal *goals, size_t count, nav_cell start);

// Returns the aim with beacons that keep its estimate a lower bound on a map with links, for a
// search that takes hops at their end `entry` and weighs the cheapest steps so.
const aim *nav_aim_over_hops(view *scene, const aim *target, int entry, int64_t straight,
                             int64_t diagonal);

// What the view's bake says of the cost between a cell and the goals.
typedef struct {
    const bake_table *table; // NULL if it says nothing
    bearing_range goals;
    pocket numbers; // a range that holds those of the goals, if the table has pockets
} landmark_bound;

// `forward` bounds the ways to the goals; otherwise there is one goal, and the ways lead from it.
void nav_aim_over_landmarks(view *scene, const aim *target, bool forward, landmark_bound *bound);

// In sweep units. It is a lower bound, but not quite consistent.
ALWAYS_INLINE uint64_t landmark_estimate(const landmark_bound *bound, const bearings *cell) {
    return (uint64_t)bearing_gap(cell, &bound->goals) << bound->table->shift;
}

// Sets the plot's `goals`.
void nav_aim_mark(const aim *target, view *scene, plot *part);

// Squared.
double nav_aim_distance(const aim *target, nav_cell cell);

static inline bool is_goal(const plot *part, nav_cell cell) {
    return part->goals && has_bit(part->goals[cell.row & CHUNK_MASK], cell.col & CHUNK_MASK);
}

ALWAYS_INLINE int64_t octile_to_box(box area, nav_cell cell, int64_t straight, int64_t diagonal) {
    int64_t dx = MAX(cell.col, area.x0) - MIN(cell.col, area.x1 - 1);
    int64_t dy = MAX(cell.row, area.y0) - MIN(cell.row, area.y1 - 1);
    return (dx + dy) * straight - MIN(dx, dy) * (2 * straight - diagonal);
}

// A consistent lower bound on the cost to a goal, if no step costs less than these.
ALWAYS_INLINE uint64_t aim_estimate(const aim *target, nav_cell cell, int64_t straight,
                                    int64_t diagonal) {
    int64_t least = octile_to_box(target->boxes[0], cell, straight, diagonal);
    if (!UNLIKELY(target->box_count + target->beacon_count > 1)) return (uint64_t)least;
    for (int i = 1; i < target->box_count; i++)
        least = MIN(least, octile_to_box(target->boxes[i], cell, straight, diagonal));
    for (int i = 0; i < target->beacon_count; i++)
        least = MIN(least, octile_to_box(target->beacons[i].area, cell, straight, diagonal) +
                               target->beacons[i].remainder);
    return (uint64_t)least;
}

typedef struct {
    nav_cell cell;
    const hop *via; // if the leg that ends here is one
} waypoint;

// The first, turning and last cells of a way. Each leg is straight, diagonal or a hop.
typedef ARRAY(waypoint) route;

// The next cell on the leg that ends at `end`.
static inline nav_cell step_towards(nav_cell at, const waypoint *end) {
    return end->via ? end->cell : stepped(at, direction_between(at, end->cell));
}

// Adds a cell on a row, column or diagonal of the last one, or at the end of `via`.
void nav_route_extend(arena *scratch, route *way, nav_cell cell, const hop *via);
void nav_route_reverse(route *way);

typedef enum {
    TRIP_ARRIVED,
    TRIP_EXHAUSTED, // no goal is within `max_cost`
    TRIP_STOPPED,   // by `max_expanded`
} trip_end;

// One run of a kernel.
typedef struct {
    nav_cell start;
    const aim *target;
    double max_cost;
    uint64_t max_expanded;
    uint64_t expanded;
    int64_t effort; // work units, without those spent on deriving data
    trip_end end;
    route way; // if it did not arrive but has a budget, the best part
    // For a search that runs from the goal.
    goal home;
    aim homeward;
} trip;

// A cost that rounding alone puts above a budget is within it.
static inline double with_rounding(double max_cost) {
    return max_cost * (1 + 1e-6);
}

static inline bool has_budget(const trip *run) {
    return run->max_cost < INFINITY || run->max_expanded < UINT64_MAX;
}

// What a search has found when a budget runs out must lead from the start.
static inline bool may_run_backward(const trip *run) {
    return !has_budget(run) && run->target->goal_count == 1 && run->target->goals[0].range == 0;
}

// The aim of a search that runs backward.
const aim *nav_aim_homeward(const view *scene, trip *run);

typedef enum { EITHER_WAY, FORWARD, BACKWARD } search_way;

// Which way a bake bounds the search better, where both ways find the same costs at the same speed.
search_way nav_landmarks_way(view *scene, const trip *run);

static inline bool trip_spend(nav_search *search, trip *run, int64_t units) {
    run->effort += units;
    return spend(search, units);
}

// The kernels that keep a node for a cell find it here. Only `seen` needs clearing.
typedef struct visits {
    uint64_t seen[CHUNK];
    uint32_t nodes[CHUNK_CELLS];
} visits;

// The place of a cell's node number, or NULL if memory runs out. `known` says if it is set.
static inline uint32_t *visit_cell(view *scene, plot *part, int x, int y, bool *known) {
    if (UNLIKELY(!part->visits)) {
        if (!(part->visits = arena_take(&scene->scratch, sizeof(visits)))) return NULL;
        memset(part->visits->seen, 0, sizeof part->visits->seen);
    }
    *known = has_bit(part->visits->seen[y], x);
    return &part->visits->nodes[y * CHUNK + x];
}
