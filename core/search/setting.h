// What most tasks do first: check the body, lay the shapes to avoid, and open the view.
#pragma once

#include "edit/draft.h"

typedef struct {
    body walker;
    draft avoiding; // a private revision that shares all but the chunks under the shapes
} setting;

nav_result nav_setting_begin(nav_search *search, setting *state, nav_body given,
                             const nav_shape *avoid, size_t avoid_count);

// With NAV_OK the view is open. It may be called again after that.
nav_result nav_setting_step(nav_search *search, setting *state);

// For a task whose first member is its setting.
void nav_setting_clean_up(void *task);
