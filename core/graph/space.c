#include "graph/space_search.h"

#include <math.h>

static nav_result step(nav_search *search, void *task) {
    (void)search;
    return nav_explore_step(task);
}

static const task_kind path_kind = {step, NULL, sizeof(space_search)};
static const task_kind flood_kind = {step, NULL, sizeof(space_search)};

nav_space_options nav_space_defaults(void) {
    return (nav_space_options){INFINITY, UINT64_MAX, false};
}

nav_result nav_space_path_begin(nav_search *search, const nav_space *space, uint64_t from,
                                uint64_t to, nav_space_options options) {
    space_search *state = nav_task_start(search, &path_kind, NULL);
    return nav_task_begun(search, state ? nav_explore_path(search, state, space, from, to, options)
                                        : NAV_NO_MEMORY);
}

const nav_space_path *nav_space_path_result(const nav_search *search) {
    return &((space_search *)nav_task_finished(search, &path_kind))->path;
}

nav_result nav_space_flood_begin(nav_search *search, const nav_space *space, uint64_t from,
                                 double max_cost, size_t max_nodes) {
    space_search *state = nav_task_start(search, &flood_kind, NULL);
    return nav_task_begun(search,
                          state ? nav_explore_flood(search, state, space, from, max_cost, max_nodes)
                                : NAV_NO_MEMORY);
}

const nav_space_flood *nav_space_flood_result(const nav_search *search) {
    return &((space_search *)nav_task_finished(search, &flood_kind))->flood;
}
