// What each step within a tile weighs, and where it is open.
#pragma once

#include "sweep/window.h"

// For a pass along rows and one along columns, running onward and back: the move that keeps its
// lane, and those to the lane below and above.
static const int PASS_DIRECTIONS[2][2][3] = {
    {{SOUTH, SOUTH_WEST, SOUTH_EAST}, {NORTH, NORTH_WEST, NORTH_EAST}},
    {{EAST, NORTH_EAST, SOUTH_EAST}, {WEST, NORTH_WEST, SOUTH_WEST}},
};
enum { ONWARD, BACK };

// How the weights and masks of a tile's steps are laid out. On *simple* ground a diagonal step is
// open just where the straight steps from and to its lanes are, and its weight follows from one of
// its two cells. That saves a third of the work.
typedef enum {
    BY_STEP,   // each of a pass's three directions has its own, by the cell that it comes from
    BY_SOURCE, // simple, and weighed by the cell that a distance comes from
    BY_TARGET, // simple, and weighed by the cell that a distance is passed on to
} step_layout;

// What passing a distance on costs, and where it may be.
typedef struct {
    const lane *weights[3];
    const mask_word *masks[3]; // on simple ground only the first, whose stride is 1
    int mask_stride;
} pass_steps;

typedef struct {
    _Alignas(64) lane weights[2][2][3][TILE_CELLS];
    pass_steps passes[2][2];
    pass_steps beyond[2][2]; // for BY_TARGET: the steps out of the tile, with weights for one line
    const tile_moves *moves;
    step_layout layout;
    // It is simple or of hexagons, every step costs the same, and none is barred.
    bool is_open_ground;
} tile_weights;

static const _Alignas(64) lane unreached_tile[TILE_CELLS] = {[0 ... TILE_CELLS - 1] = UNREACHED};

ALWAYS_INLINE void use_weights(pass_steps both[2], const lane *straight, const lane *diagonal) {
    for (int way = ONWARD; way <= BACK; way++) {
        both[way].weights[0] = straight;
        both[way].weights[1] = both[way].weights[2] = diagonal;
    }
}

// Most level tiles cost what the one before did, so the sweep keeps their weights.
ALWAYS_INLINE void weigh_level(tile_sweep *sweep, float cost, tile_weights *weighed) {
    lane(*weights)[TILE_CELLS] = sweep->level_weights;
    for (int k = 0; k < 2 && cost != sweep->level_cost; k++) {
        row weight = row_weigh(row_splat(lane_of_cost(cost)), sweep->scales[k]);
        for (int i = 0; i < TILE_CELLS; i += TILE) row_store(weights[k] + i, weight);
    }
    sweep->level_cost = cost;
    use_weights(weighed->passes[BY_ROWS], weights[0], weights[1]);
    use_weights(weighed->passes[BY_COLUMNS], weights[0], weights[1]);
}

// A step weighs as the cell that it enters. Backward, that is the cell that a distance comes from.
static void weigh_cells(const tile_sweep *sweep, const sweep_tile *tile, tile_weights *weighed) {
    const cell_block *block = tile->chunk->source->cells;
    int first = index_in_chunk(tile->first.col, tile->first.row);
    cells_form form = block->form;
    _Alignas(64) lane costs[2][TILE_CELLS];
    for (int i = 0; i < TILE_CELLS; i += TILE)
        row_store(costs[BY_ROWS] + i, row_of_costs(block, form, first + i));
    transpose_tile(costs[BY_COLUMNS], costs[BY_ROWS]);
    float straight_scale = sweep->scales[0], diagonal_scale = sweep->scales[1];
    for (int lines = BY_ROWS; lines <= BY_COLUMNS; lines++) {
        lane *straight = weighed->weights[lines][ONWARD][0],
             *diagonal = weighed->weights[lines][ONWARD][1];
        for (int i = 0; i < TILE_CELLS; i += TILE) {
            row_store(straight + i, row_weigh(row_load(costs[lines] + i), straight_scale));
            row_store(diagonal + i, row_weigh(row_load(costs[lines] + i), diagonal_scale));
        }
        use_weights(weighed->passes[lines], straight, diagonal);
    }
}

// See `tile_sweep.reversible`. The bits of positive floats are in the order of their values.
ALWAYS_INLINE row weigh_reversibly(const tile_sweep *sweep, row own, row next, bool is_diagonal) {
    row cheaper = row_min(own, next);
    row extra = row_subtract(row_weigh(cheaper, sweep->scales[is_diagonal]),
                             row_weigh(cheaper, sweep->scales[0]));
    return row_add(row_weigh(own, sweep->scales[0]), extra);
}

// For forward or reversible sweeps that cannot take the ground as simple.
static void weigh_each_step(const tile_sweep *sweep, const sweep_tile *tile,
                            tile_weights *weighed) {
    bool forward = sweep->forward;
    window costs[2];
    gather_values(&costs[BY_ROWS], &sweep->view->reader, COSTS, tile->first);
    transpose_window(&costs[BY_COLUMNS], &costs[BY_ROWS]);
    for (int i = 0; i < 2 * 2 * 3; i++) {
        int lines = i / 6, way = i / 3 % 2, k = i % 3, direction = PASS_DIRECTIONS[BY_ROWS][way][k];
        lane *weights = weighed->weights[lines][way][k];
        float scale = sweep->scales[k > 0];
        for (int y = 0; y < TILE; y++) {
            row next = window_row(&costs[lines], y, direction);
            row_store(weights + y * TILE,
                      forward ? row_weigh(next, scale)
                              : weigh_reversibly(sweep, own_row(&costs[lines], y), next, k > 0));
        }
        weighed->passes[lines][way].weights[k] = weights;
    }
}

// Gives each direction of a pass weights of its own, which include what its steps climb.
static void weigh_climbs(const tile_sweep *sweep, const sweep_tile *tile, tile_weights *weighed) {
    window heights[2];
    gather_values(&heights[BY_ROWS], &sweep->view->reader, HEIGHTS, tile->first);
    transpose_window(&heights[BY_COLUMNS], &heights[BY_ROWS]);
    // Last to first, since directions may share the weights of the first.
    for (int i = 2 * 2 * 3; i-- > 0;) {
        int lines = i / 6, way = i / 3 % 2, k = i % 3, direction = PASS_DIRECTIONS[BY_ROWS][way][k];
        const lane *level = weighed->passes[lines][way].weights[k];
        lane *weights = weighed->weights[lines][way][k];
        const lane *own = heights[lines].lanes + WINDOW_FIRST,
                   *next = own + DY[direction] * WINDOW + DX[direction];
        const lane *from = sweep->forward ? own : next, *to = sweep->forward ? next : own;
        float scale = sweep->climb_scale;
        for (int y = 0; y < TILE; y++)
            row_store(weights + y * TILE, row_add(row_load(level + y * TILE),
                                                  row_climb(row_load(from + y * WINDOW),
                                                            row_load(to + y * WINDOW), scale)));
        weighed->passes[lines][way].weights[k] = weights;
    }
}

// The first of the cells that lie along one side of a tile, outside it.
ALWAYS_INLINE nav_cell first_beyond(const sweep_tile *tile, int lines, int way) {
    int offset = way == ONWARD ? TILE : -1;
    return lines == BY_ROWS ? (nav_cell){tile->first.col, tile->first.row + offset}
                            : (nav_cell){tile->first.col + offset, tile->first.row};
}

ALWAYS_INLINE const cell_block *block_near(const tile_sweep *sweep, const sweep_tile *tile,
                                           nav_cell cell) {
    return in_same_chunk(cell, tile->first) ? tile->chunk->source->cells
                                            : read_cells(&sweep->view->reader, chunk_of(cell));
}

// Simple ground leaves each pass's third plane of weights free for these.
static void weigh_beyond(const tile_sweep *sweep, const sweep_tile *tile, tile_weights *weighed) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        int lines = i / 2, way = i % 2;
        nav_cell first = first_beyond(tile, lines, way);
        const cell_block *block = block_near(sweep, tile, first);
        int index = index_in_chunk(first.col, first.row);
        lane *weights = weighed->weights[lines][way][2];
        if (lines == BY_ROWS)
            row_store(weights, row_of_costs(block, block->form, index));
        else
            gather_column(weights, 1, block, index, TILE);
        row costs = row_load(weights);
        row_store(weights, row_weigh(costs, sweep->scales[0]));
        row_store(weights + TILE, row_weigh(costs, sweep->scales[1]));
        weighed->beyond[lines][way] =
            (pass_steps){{weights, weights + TILE}, {weighed->passes[lines][way].masks[0]}, 1};
    }
}

ALWAYS_INLINE void find_masks(tile_weights *weighed, move_planes moves, nav_cell first) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        int lines = i / 2;
        const int *directions = PASS_DIRECTIONS[lines][i % 2];
        pass_steps *steps = &weighed->passes[lines][i % 2];
        steps->masks[0] = weighed->moves->straight[directions[0] / 2];
        if (weighed->layout != BY_STEP) continue;
        steps->mask_stride = lines == BY_ROWS ? MASK_STRIDE : 1;
        for (int k = lines == BY_COLUMNS; k < 3; k++)
            steps->masks[k] = lines == BY_ROWS ? mask_words_of(moves[directions[k]], first)
                                               : weighed->moves->diagonal[directions[k] / 2];
    }
}

ALWAYS_INLINE bool has_simple_moves(const tile_sweep *sweep) {
    return !sweep->irregular && !sweep->cuts_corners;
}

// The cost of all the steps that the tile's weights are used for, or 0 if they differ. A forward
// sweep by steps also uses them for the steps that leave the tile.
ALWAYS_INLINE float level_cost(const tile_sweep *sweep, const sweep_tile *tile) {
    const cell_stats *map = &sweep->view->map->stats;
    if (map->max_cost == map->min_cost) return map->min_cost;
    if (sweep->forward && !has_simple_moves(sweep)) return 0;
    cost_range range =
        tile_cost_range(tile->chunk->source->cells, tile_number(tile->first.col, tile->first.row));
    return range.most > (sweep->reversible ? map->min_cost : range.least) ? 0 : range.most;
}

ALWAYS_INLINE step_layout layout_for(const tile_sweep *sweep, bool is_level) {
    const cell_stats *map = &sweep->view->map->stats;
    if (!has_simple_moves(sweep) || (sweep->reversible && !is_level)) return BY_STEP;
    return sweep->forward && map->max_cost != map->min_cost ? BY_TARGET : BY_SOURCE;
}

ALWAYS_INLINE bool has_no_wall(const tile_moves *moves) {
    uint16_t open = UINT16_MAX;
    for (int i = 0; i < TILE; i++) open &= moves->straight[SOUTH / 2][i];
    return open == UINT16_MAX;
}

ALWAYS_INLINE void weigh_tile(tile_sweep *sweep, sweep_tile *tile, tile_weights *weighed) {
    const move_masks *masks = tile->chunk->masks;
    move_planes moves = masks_planes(masks, !sweep->forward);
    const tiled_moves *tiled = lazy_get(&masks->tiled[moves != masks->moves]);
    if (UNLIKELY(!tiled)) tiled = nav_view_tiled_moves(sweep->view, tile->chunk, !sweep->forward);
    weighed->moves = &tiled->tiles[tile_number(tile->first.col, tile->first.row)];
    prefetch(weighed->moves, sizeof *weighed->moves + 63);
    float level = level_cost(sweep, tile);
    bool is_level = level > 0;
    weighed->layout = layout_for(sweep, is_level);
    find_masks(weighed, moves, tile->first);
    weighed->is_open_ground = is_level &&
                              (weighed->layout != BY_STEP || has_hexagons(sweep->view->map)) &&
                              has_no_wall(weighed->moves);
    if (is_level) {
        weigh_level(sweep, level, weighed);
    } else if (weighed->layout == BY_STEP && (sweep->forward || sweep->reversible)) {
        weigh_each_step(sweep, tile, weighed);
    } else {
        weigh_cells(sweep, tile, weighed);
    }
    if (weighed->layout == BY_TARGET) weigh_beyond(sweep, tile, weighed);
    if (sweep->climb_scale > 0) weigh_climbs(sweep, tile, weighed);
}
