// One search from a start to some goals: what a solver is given, its budgets, and what it gives
// back.
#pragma once

#include "analysis/stops.h"
#include "search/goals.h"
#include "search/route.h"

typedef enum {
    RUN_ARRIVED,
    RUN_EXHAUSTED, // no goal is within `max_cost`
    RUN_STOPPED,   // by `max_expanded`
    RUN_DECLINED,  // the solver has no answer, and leaves the run to the next one
} run_outcome;

typedef struct {
    nav_cell start;
    const goal_set *goals;
    double max_cost;
    uint64_t max_expanded;
    double turn_cost;        // for each change of direction
    bool is_plain;           // the caller asked for plain A*
    const stop_cells *stops; // NULL if there are none
    bool seeks_nearest;      // no goal is in reach, and the route ends as near to one as it may
    uint64_t expanded;
    int64_t effort; // work units, without those spent on deriving data
    run_outcome end;
    cell_route route; // if it did not arrive but has a budget, the best part
    // For a search that runs from the goal.
    search_goal start_goal;
    goal_set reversed_goals;
} search_run;

// A cost that rounding alone puts above a budget is within it.
static inline double with_rounding(double max_cost) {
    return max_cost * (1 + 1e-6);
}

static inline bool has_budget(const search_run *run) {
    return run->max_cost < INFINITY || run->max_expanded < UINT64_MAX || run->seeks_nearest;
}

// What a search has found when a budget runs out must lead from the start.
static inline bool may_run_backward(const search_run *run) {
    return !has_budget(run) && run->goals->count == 1 && run->goals->items[0].range == 0;
}

// The goals of a search that runs backward: just the start.
const goal_set *nav_reversed_goals(const grid_view *view, search_run *run);

// As `spend`, and also counts the work into `run->effort`.
static inline bool run_spend(nav_search *search, search_run *run, int64_t units) {
    run->effort += units;
    return spend(search, units);
}
