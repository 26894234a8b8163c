#include "search/run.h"

const goal_set *nav_reversed_goals(const grid_view *view, search_run *run) {
    run->start_goal = nav_goal_create(view->map, map_centre(view->map, run->start), &run->start, 0);
    nav_goal_set_init(&run->reversed_goals, &run->start_goal, 1, run->start);
    return &run->reversed_goals;
}
