#include "graph/explore.h"

#include <math.h>

static nav_result step(nav_search *search, void *task) {
    (void)search;
    return nav_explore_step(task);
}

static const task_kind path_kind = {step, NULL, sizeof(explorer)};
static const task_kind flood_kind = {step, NULL, sizeof(explorer)};

nav_space_options nav_space_defaults(void) {
    return (nav_space_options){INFINITY, UINT64_MAX, false};
}

nav_result nav_space_path_begin(nav_search *search, const nav_space *space, uint64_t from,
                                uint64_t to, nav_space_options options) {
    explorer *ex = nav_task_start(search, &path_kind, NULL);
    return nav_task_begun(search, ex ? nav_explore_path(search, ex, space, from, to, options)
                                     : NAV_NO_MEMORY);
}

const nav_space_path *nav_space_path_result(const nav_search *search) {
    return &((explorer *)nav_task_finished(search, &path_kind))->path;
}

nav_result nav_space_flood_begin(nav_search *search, const nav_space *space, uint64_t from,
                                 double max_cost, size_t max_nodes) {
    explorer *ex = nav_task_start(search, &flood_kind, NULL);
    return nav_task_begun(search,
                          ex ? nav_explore_flood(search, ex, space, from, max_cost, max_nodes)
                             : NAV_NO_MEMORY);
}

const nav_space_flood *nav_space_flood_result(const nav_search *search) {
    return &((explorer *)nav_task_finished(search, &flood_kind))->flood;
}
