// On ground of one cost nothing beats one diagonal and one straight leg, and most short routes can
// take those in one order or the other. This solver tries both, and declines if neither is clear.
#include "solver/solver.h"

#include <stdlib.h>

enum { MAX_CELLS = 32 }; // between the ends, along either axis

static bool suits(const grid_view *view, const search_run *run) {
    if (!may_run_backward(run)) return false; // it has a budget, or more than one goal cell
    nav_cell from = run->start, to = run->goals->items[0].cell;
    return steps_between(from, to) <= MAX_CELLS && has_one_cost(view->map) &&
           !map_link_count(view->map) && !has_hexagons(view->map);
}

static bool can_go(grid_view *view, nav_cell from, nav_cell to) {
    for (int direction = direction_between(from, to); !same_cell(from, to);
         from = stepped(from, direction))
        if (!masks_allows(view_masks(view, from), from, direction)) return false;
    return true;
}

static void begin(nav_search *search, void *state, search_run *run) {
    (void)state;
    grid_view *view = search_view(search);
    nav_cell from = run->start, to = run->goals->items[0].cell;
    int dx = to.col - from.col, dy = to.row - from.row, slant = MIN(abs(dx), abs(dy));
    nav_cell turns[] = {{from.col + sign(dx) * slant, from.row + sign(dy) * slant},
                        {to.col - sign(dx) * slant, to.row - sign(dy) * slant}};
    run->end = RUN_DECLINED;
    for (int i = 0; i < 2; i++) {
        if (!can_go(view, from, turns[i]) || !can_go(view, turns[i], to)) continue;
        nav_route_extend(&search->scratch, &run->route, from, NULL);
        nav_route_extend(&search->scratch, &run->route, turns[i], NULL);
        nav_route_extend(&search->scratch, &run->route, to, NULL);
        run->end = RUN_ARRIVED;
        return;
    }
}

const solver nav_direct_solver = {suits, 0, begin, NULL};
