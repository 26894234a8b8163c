// What most tasks do first: check the body, turn the shapes to avoid into walls, and open the view.
#pragma once

#include "draft/draft.h"
#include "moves/grid_task.h"

typedef struct {
    grid_body body;
    grid_draft avoiding; // a private revision that shares all but the chunks under the shapes
} query_context;

nav_result nav_context_begin(nav_search *search, query_context *state, nav_body given,
                             const nav_shape *avoid, size_t avoid_count);

// With NAV_OK the view is open. It may be called again after that.
nav_result nav_context_step(nav_search *search, query_context *state);

// For a task whose first member is its context.
void nav_context_clean_up(void *task);
