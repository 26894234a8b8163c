// Tasks on a grid. Every `nav_search` is the first member of a `grid_search`, which adds the view
// through which such a task reads its grid.
#pragma once

#include "base/task.h"
#include "map/check_shape.h"
#include "moves/view.h"

typedef struct {
    nav_search search;
    grid_view view;
} grid_search;

// Sets up a zeroed search.
void nav_grid_search_init(grid_search *owner, nav_memory *memory, nav_simd simd);

static inline grid_view *search_view(nav_search *search) {
    return &((grid_search *)search)->view;
}

// Checks a body and turns it into cell units.
nav_result nav_resolve_body(nav_search *search, const nav_grid *grid, nav_body given,
                            grid_body *body);

// Checks a body and opens the search's view for it, on the task's grid.
nav_result nav_open_view(nav_search *search, nav_body given);
