// A refuge is a cell from which no step leads further from the threats. Each starts with a penalty
// for how much nearer to them it is than the furthest refuge. That penalty is a fifth more than the
// walk would be, so a distant refuge is worth a way past a threat, and a shallow dead end is not.
// This follows the fleeing maps of the game Brogue.
#include "field/flee.h"

#include "moves/grid_task.h"

static uint64_t penalty_for(uint64_t shortfall) {
    return shortfall + shortfall / 5;
}

static bool leads_further(const nav_field *threats, const void *around[9], int x, int y,
                          int direction, uint64_t distance) {
    x += DX[direction];
    y += DY[direction];
    const void *tile = around[4 + 3 * (y >> TILE_SHIFT) + (x >> TILE_SHIFT)];
    uint64_t beside = lane_at(threats->lanes, tile, index_in_tile(x, y));
    return beside > distance && beside != threats->lanes->unreached;
}

// Most cells are settled by the first step tried, which is the one away from the threats.
static void scan_tile(nav_search *search, refuge_search *state, const nav_field *threats,
                      nav_cell first, const uint8_t *directions) {
    static const int turns[DIRECTIONS] = {4, 3, 5, 2, 6, 1, 7, 0};
    const move_masks *masks = view_masks(search_view(search), first);
    const void *around[9];
    nav_field_find_around(threats, first, threats->lanes->unreached_tile, around);
    for (int index = 0; index < TILE_CELLS; index++) {
        int x = index % TILE, y = index / TILE, tried = 0;
        nav_cell cell = {first.col + x, first.row + y};
        uint64_t distance = lane_at(threats->lanes, around[4], index);
        if (distance == threats->lanes->unreached || is_copy(threats->map->floors, cell)) continue;
        for (; tried < DIRECTIONS; tried++) {
            int direction = turned(directions[index], turns[tried]);
            if (masks_allows(masks, cell, direction) &&
                leads_further(threats, around, x, y, direction, distance))
                break;
        }
        if (tried < DIRECTIONS) continue;
        ARRAY_PUSH(&search->scratch, &state->refuges, (refuge){cell, distance});
        state->furthest = MAX(state->furthest, distance);
    }
}

nav_result nav_refuges_step(nav_search *search, refuge_search *state, const nav_field *threats,
                            const seed_list **seeds) {
    box tiles = box_coarsened(threats->map->bounds, TILE_SHIFT);
    while (state->next_tile < box_area(tiles)) {
        nav_cell tile = box_cell(tiles, state->next_tile++);
        nav_cell first = {tile.col * TILE, tile.row * TILE};
        const uint8_t *directions = nav_field_tile_directions(threats, first);
        if (directions) scan_tile(search, state, threats, first, directions);
        if (spend(search, directions ? 2500 : 20)) return NAV_PENDING;
    }
    size_t count = state->refuges.count;
    seed_list *list =
        counted_create(search_grid(search)->memory, sizeof *list + count * sizeof(seed), nav_free);
    if (!list) return NAV_NO_MEMORY;
    list->count = count;
    for (size_t i = 0; i < count; i++) {
        refuge found = state->refuges.items[i];
        list->items[i] = (seed){{found.cell.col & ~TILE_MASK, found.cell.row},
                                bit(found.cell.col & TILE_MASK),
                                penalty_for(state->furthest - found.distance)};
        state->greatest = MAX(state->greatest, list->items[i].distance);
    }
    *seeds = list;
    return NAV_OK;
}
