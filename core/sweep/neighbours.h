// Checking each cell of a backward sweep against its eight neighbours: to find its direction, and
// to find what an edit made wrong.
#pragma once

#include "sweep/window.h"

typedef struct {
    window offers[2]; // each cell's distance plus the step into it: straight, diagonal
    window heights;   // if the map is sloped
    float climb_scale;
    const mask_word *masks[DIRECTIONS];
} neighbourhood;

static void gather_neighbourhood(neighbourhood *result, tile_sweep *sweep, const sweep_tile *tile,
                                 const void *const around[9]) {
    window distances, costs;
    gather_distances(&distances, around);
    const cell_stats *stats = &sweep->view->map->stats;
    bool plain = stats->min_cost == stats->max_cost;
    result->climb_scale = sweep->climb_scale;
    if (sweep->climb_scale > 0)
        gather_values(&result->heights, &sweep->view->reader, HEIGHTS, tile->first);
    if (!plain) gather_values(&costs, &sweep->view->reader, COSTS, tile->first);
    float straight_scale = sweep->scales[0], diagonal_scale = sweep->scales[1];
    lane plain_diagonal = sweep_diagonal(sweep->view->map);
    for (int i = 0; i < WINDOW_LANES; i += TILE) {
        row here = row_load(distances.lanes + i);
        row straight = row_splat(SWEEP_STRAIGHT), diagonal = row_splat(plain_diagonal);
        if (!plain) {
            straight = row_weigh(row_load(costs.lanes + i), straight_scale);
            diagonal = row_weigh(row_load(costs.lanes + i), diagonal_scale);
        }
        row_store(result->offers[0].lanes + i, row_add(here, straight));
        row_store(result->offers[1].lanes + i, row_add(here, diagonal));
    }
    for (int direction = 0; direction < DIRECTIONS; direction++)
        result->masks[direction] = mask_words_of(tile->chunk->masks->moves[direction], tile->first);
}

// What the neighbours in one direction offer a row, whether it may step there or not.
ALWAYS_INLINE row offer_from(const neighbourhood *nearby, int y, int direction, bool sloped) {
    row offer = window_row(&nearby->offers[direction & 1], y, direction);
    if (!sloped) return offer;
    return row_add(offer,
                   row_climb(own_row(&nearby->heights, y),
                             window_row(&nearby->heights, y, direction), nearby->climb_scale));
}

static row best_offer(const neighbourhood *nearby, const lane *seed_distances, int y) {
    row best = row_load(seed_distances + y * TILE);
#pragma GCC unroll 8
    for (int direction = 0; direction < DIRECTIONS; direction++)
        best = row_min(best, row_mask(offer_from(nearby, y, direction, nearby->climb_scale > 0),
                                      nearby->masks[direction][y * MASK_STRIDE]));
    return best;
}

ALWAYS_INLINE void note_row(tile_change *change, int y, unsigned bits, row distances) {
    change->rows |= (uint16_t)(1 << y);
    change->columns |= (uint16_t)bits;
    change->least = MIN(change->least, (uint64_t)row_least(row_mask(distances, bits)));
}

ALWAYS_INLINE void drop_cells(lane *lanes, unsigned bits) {
    row_store(lanes, row_min(row_mask(row_load(lanes), ~bits), row_splat(UNREACHED)));
}

// Weights are positive, so cells cannot account for one another in a circle, and the order does not
// matter.
static tile_change raise_tile(tile_sweep *sweep, const sweep_tile *tile,
                              const void *const around[9], const void *seed_distances,
                              void *result) {
    neighbourhood nearby;
    gather_neighbourhood(&nearby, sweep, tile, around);
    lane *distances = memcpy(result, around[4], TILE_CELLS * sizeof(lane));
    tile_change change = {.least = UINT64_MAX};
    for (uint64_t dirty = UINT16_MAX; dirty;) {
        int y = take_bit(&dirty);
        row here = row_load(distances + y * TILE);
        unsigned dropped = row_less(here, best_offer(&nearby, seed_distances, y));
        if (!dropped) continue;
        note_row(&change, y, dropped, here);
        drop_cells(distances + y * TILE, dropped);
        for (int i = 0; i < 2; i++)
            drop_cells(nearby.offers[i].lanes + WINDOW_FIRST + y * WINDOW, dropped);
        dirty |= bit_span(y - 1, MIN(y + 2, (int)TILE));
    }
    return change;
}

static tile_change lower_tile(tile_sweep *sweep, const sweep_tile *tile,
                              const void *const around[9], const void *seed_distances,
                              void *result) {
    neighbourhood nearby;
    gather_neighbourhood(&nearby, sweep, tile, around);
    tile_change change = {.least = UINT64_MAX};
    for (int y = 0; y < TILE; y++) {
        row here = row_load((const lane *)around[4] + y * TILE),
            best = best_offer(&nearby, seed_distances, y);
        unsigned lowered = row_less(best, here);
        if (lowered) note_row(&change, y, lowered, best);
        row_store((lane *)result + y * TILE, row_min(here, best));
    }
    return change;
}

// Among equal ways, straight steps come before diagonal ones, each clockwise from east. A goal
// that no other beats has no direction. On regular ground only a wall bars a straight step, and a
// wall offers nothing.
ALWAYS_INLINE void direct_rows(const neighbourhood *nearby, const lane *distances,
                               const lane *seed_distances, bool is_irregular, lane *chosen) {
    bool sloped = is_irregular && nearby->climb_scale > 0;
    for (int y = 0; y < TILE; y++) {
        row here = row_load(distances + y * TILE);
        row none = row_splat(NAV_NO_DIRECTION), best = none;
#pragma GCC unroll 8
        for (int rank = DIRECTIONS - 1; rank >= 0; rank--) {
            int direction = rank % 4 * 2 + rank / 4;
            row offer = offer_from(nearby, y, direction, sloped);
            if (is_irregular || is_diagonal(direction))
                offer = row_mask(offer, nearby->masks[direction][y * MASK_STRIDE]);
            best = row_where_equal(offer, here, row_splat((lane)direction), best);
        }
        row_store(chosen + y * TILE,
                  row_where_equal(here, row_load(seed_distances + y * TILE), none, best));
    }
}

static void direct_tile(tile_sweep *sweep, const sweep_tile *tile, const void *const around[9],
                        const void *seed_distances, uint8_t *directions) {
    neighbourhood nearby;
    gather_neighbourhood(&nearby, sweep, tile, around);
    _Alignas(64) lane chosen[TILE_CELLS];
    if (sweep->irregular)
        direct_rows(&nearby, around[4], seed_distances, true, chosen);
    else
        direct_rows(&nearby, around[4], seed_distances, false, chosen);
    for (int i = 0; i < TILE_CELLS; i++) directions[i] = (uint8_t)chosen[i];
}

static void list_ways(tile_sweep *sweep, const sweep_tile *tile, const void *const around[9],
                      uint8_t *ways) {
    neighbourhood nearby;
    gather_neighbourhood(&nearby, sweep, tile, around);
    _Alignas(64) lane found[TILE_CELLS];
    for (int y = 0; y < TILE; y++) {
        row here = row_load((const lane *)around[4] + y * TILE), bits = row_splat(0);
#pragma GCC unroll 8
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            row offer = row_mask(offer_from(&nearby, y, direction, nearby.climb_scale > 0),
                                 nearby.masks[direction][y * MASK_STRIDE]);
            bits = row_where_equal(offer, here, row_add(bits, row_splat(1u << direction)), bits);
        }
        row_store(found + y * TILE,
                  row_where_equal(here, row_splat(UNREACHED), row_splat(0), bits));
    }
    for (int i = 0; i < TILE_CELLS; i++) ways[i] = (uint8_t)found[i];
}
