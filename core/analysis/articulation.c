#include "analysis/articulation.h"

void nav_articulation_push(nav_search *search, articulation_search *walk, nav_cell cell) {
    uint32_t *order = &walk->orders[box_index(search_view(search)->map->bounds, cell)];
    if (*order) return;
    *order = ++walk->count;
    ARRAY_PUSH(&search->scratch, &walk->stack, (dfs_frame){cell, *order, *order, 0});
}

dfs_frame *nav_articulation_descend(nav_search *search, articulation_search *walk) {
    grid_view *view = search_view(search);
    do {
        dfs_frame *top = &walk->stack.items[walk->stack.count - 1];
        const move_masks *masks = view_masks(view, top->cell);
        nav_cell next = top->cell;
        uint32_t order = top->order;
        for (; order && top->next_direction < DIRECTIONS;
             top->next_direction += walk->takes_diagonals ? 1 : 2) {
            if (!masks_allows(masks, top->cell, top->next_direction)) continue;
            next = stepped(top->cell, top->next_direction);
            order = walk->orders[box_index(view->map->bounds, next)];
            if (order) top->low = MIN(top->low, order);
        }
        if (order) return top;
        nav_articulation_push(search, walk, next);
    } while (!spend(search, 20));
    return NULL;
}

const dfs_frame *nav_articulation_pop(articulation_search *walk) {
    uint32_t low = walk->stack.items[--walk->stack.count].low;
    if (!walk->stack.count) return NULL;
    dfs_frame *above = &walk->stack.items[walk->stack.count - 1];
    above->low = MIN(above->low, low);
    return low >= above->order ? above : NULL;
}
