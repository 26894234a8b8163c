#include "search/descent.h"

void nav_descent_enter(nav_search *search, descent *walk, nav_cell cell) {
    uint32_t *order = &walk->orders[box_index(search->view.map->bounds, cell)];
    if (*order) return;
    *order = ++walk->count;
    ARRAY_PUSH(&search->scratch, &walk->stack, (descent_frame){cell, *order, *order, 0});
}

descent_frame *nav_descent_bottom(nav_search *search, descent *walk) {
    view *scene = &search->view;
    do {
        descent_frame *top = &walk->stack.items[walk->stack.count - 1];
        const passage *way = view_passage(scene, top->cell);
        nav_cell next = top->cell;
        uint32_t order = top->order;
        for (; order && top->next_direction < DIRECTIONS;
             top->next_direction += walk->takes_diagonals ? 1 : 2) {
            if (!passage_allows(way, top->cell, top->next_direction)) continue;
            next = stepped(top->cell, top->next_direction);
            order = walk->orders[box_index(scene->map->bounds, next)];
            if (order) top->low = MIN(top->low, order);
        }
        if (order) return top;
        nav_descent_enter(search, walk, next);
    } while (!spend(search, 20));
    return NULL;
}

const descent_frame *nav_descent_leave(descent *walk) {
    uint32_t low = walk->stack.items[--walk->stack.count].low;
    if (!walk->stack.count) return NULL;
    descent_frame *above = &walk->stack.items[walk->stack.count - 1];
    above->low = MIN(above->low, low);
    return low >= above->order ? above : NULL;
}
