// Makes a path as short and straight as its body and the ground allow.
#pragma once

#include "path/shortcut.h"
#include "path/taut.h"

// Zeroed, or after an earlier use, it is ready to begin.
typedef struct smoothing smoothing;
struct smoothing {
    const grid_body *body;
    polyline *line;
    nav_result (*next)(nav_search *search, smoothing *state);
    int round;
    double length;      // before the last shortcuts
    polyline result;    // of the current stage; it then replaces `line`
    ARRAY(bool) pinned; // for each point: it stays where it is while the path is pulled taut
    nav_cell last_cell; // of the leg before; flat
    size_t done;        // points or legs that the current stage has dealt with
    size_t first, last; // the pinned points at the ends of the stretch that is being pulled
    size_t first_taut;  // where that stretch begins in `result`
    double saving;      // what the taut stretch costs less
    shortcutting shortcutting;
    taut_string string;
};

// The body can walk `line`, which is changed in place and has no links.
void nav_smooth_begin(smoothing *state, const grid_body *body, polyline *line);
nav_result nav_smooth_step(nav_search *search, smoothing *state);
