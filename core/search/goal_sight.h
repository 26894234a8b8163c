// Narrows a goal with a range to the cells that see its point.
#pragma once

#include "analysis/field_of_view.h"
#include "search/goals.h"

// Zeroed, it is ready for a first goal, and after NAV_OK for the next.
typedef struct goal_sight {
    sight_rules rules;
    field_of_view view;
    bool is_looking;
} goal_sight;

// Makes `*sight` in scratch memory at the first call. The view is open. Sight is judged on the
// task's own grid, so shapes to avoid hide nothing.
nav_result nav_goal_sight_step(nav_search *search, goal_sight **sight, const nav_eye *eye,
                               search_goal *goal);
