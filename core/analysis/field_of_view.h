// The cells in range of a point whose centres are in sight, exactly as `nav_sight_share` has it.
#pragma once

#include "analysis/shadows.h"

typedef struct {
    nav_point eye;
    double range;
    bool is_inward;   // the cells that see the point, which differ where sides are one-way
    bool marks_walls; // also the walls that are seen
    nav_point facing; // a unit vector, or zero to look all round
    double cosine;    // of the greatest angle from it
} view_def;

// Zeroed, it may be begun. So may one that has finished, which leaves its result standing.
typedef struct {
    view_def def;
    shadow_cast shadows;
    bool doubts_all; // the shadows cannot be trusted from this point
    size_t done;     // rows of chunks
} field_of_view;

nav_result nav_field_of_view_begin(nav_search *search, field_of_view *view, sight_rules *rules,
                                   view_def def);
nav_result nav_field_of_view_step(nav_search *search, field_of_view *view);

// It lies in the search's scratch memory, and within `view_area`.
static inline cell_set visible_cells(const field_of_view *view) {
    return view->shadows.lit;
}

static inline box view_area(const field_of_view *view) {
    return view->shadows.area;
}
