// Paths and floods in a space of your own: hexes, rooms, the states of a puzzle. A node is any
// 64-bit number, and only the nodes that a search meets take memory, so a space may be endless.
// A search that has been used before allocates nothing for a task no larger.
#pragma once

#include "nav/path.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct nav_neighbours nav_neighbours;

// Reports a step to `node`. `cost` is finite, and 0 or more. `label` comes back in a path.
void nav_neighbours_add(nav_neighbours *list, uint64_t node, double cost, uint64_t label);

typedef struct {
    void *context;
    // Reports every step that leaves `node`.
    void (*neighbours)(void *context, uint64_t node, nav_neighbours *list);
    // At most the cost from `node` to `goal`, or paths may not be the cheapest. NULL is 0.
    double (*heuristic)(void *context, uint64_t node, uint64_t goal);
    // How near a partial path has come. NULL takes the heuristic.
    double (*distance)(void *context, uint64_t node, uint64_t goal);
} nav_space;

// When one runs out, the best part found is returned.
typedef struct {
    double max_cost; // inclusive
    uint64_t max_expanded;
    bool partial; // with no way to the goal, go to the nearest node; ties go to the cheaper
} nav_space_options;

// No budgets: INFINITY and UINT64_MAX.
nav_space_options nav_space_defaults(void);

typedef struct {
    nav_path_status status; // NAV_PATH_FOUND, NAV_PATH_UNREACHABLE or NAV_PATH_BUDGET_EXCEEDED
    double cost;
    uint64_t expanded;
    const uint64_t *nodes;
    const uint64_t *labels; // of the step from each node to the next
    size_t node_count;
} nav_space_path;

nav_result nav_space_path_begin(nav_search *search, const nav_space *space, uint64_t from,
                                uint64_t to, nav_space_options options);
const nav_space_path *nav_space_path_result(const nav_search *search);

// The nodes within a cost of a node, cheapest first.
typedef struct {
    const uint64_t *nodes;
    const double *costs;
    size_t count;
    bool truncated; // `max_nodes` left some out
} nav_space_flood;

// `max_cost` is inclusive, and may be INFINITY. A `max_nodes` of 0 is no limit.
nav_result nav_space_flood_begin(nav_search *search, const nav_space *space, uint64_t from,
                                 double max_cost, size_t max_nodes);
const nav_space_flood *nav_space_flood_result(const nav_search *search);

#ifdef __cplusplus
}
#endif
