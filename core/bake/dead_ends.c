#include "bake/dead_ends.h"

static nav_result clear_orders(nav_search *search, dead_end_finder *state, landmark_table *table) {
    size_t area = box_area(search_view(search)->map->bounds),
           cols = (size_t)table->handle.terrain->def.cols;
    if (!state->walk.orders)
        state->walk.orders = arena_take(&search->scratch, area * sizeof(uint32_t));
    if (!state->walk.orders) return NAV_NO_MEMORY;
    while (state->cleared < area) {
        memset(state->walk.orders + state->cleared, 0, cols * sizeof(uint32_t));
        state->cleared += cols;
        if (spend(search, 10 + (int64_t)cols)) return NAV_PENDING;
    }
    return NAV_OK;
}

// Orders lose their low bits, which can only make a dead end seem to hold more.
static void leave(landmark_table *table, articulation_search *walk, dfs_frame bottom) {
    uint32_t per_number = table->handle.terrain->default_map.stats.walkable / UINT16_MAX + 1;
    uint32_t first = bottom.order / per_number, last = walk->count / per_number;
    *dead_end_at(table, bottom.cell) = (dead_end){
        (uint16_t)first, nav_articulation_pop(walk) ? (uint16_t)(last - first) : UINT16_MAX};
}

nav_result nav_dead_ends_step(nav_search *search, dead_end_finder *state, landmark_table *table,
                              const nav_cell *roots, size_t root_count) {
    articulation_search *walk = &state->walk;
    walk->takes_diagonals = true;
    TRY(clear_orders(search, state, table));
    while (walk->stack.count || state->next_root < root_count) {
        if (walk->stack.count) {
            const dfs_frame *bottom = nav_articulation_descend(search, walk);
            if (!bottom) return NAV_PENDING;
            leave(table, walk, *bottom);
        } else {
            nav_articulation_push(search, walk, roots[state->next_root++]);
        }
        if (spend(search, 20)) return NAV_PENDING;
    }
    return NAV_OK;
}
