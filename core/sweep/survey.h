// What each step within a tile weighs, and where it is open.
#pragma once

#include "sweep/window.h"

// For rows and for columns, running on and running back: the move that keeps its lane, and those to
// the lane below and above.
static const int COURSES[2][2][3] = {
    {{SOUTH, SOUTH_WEST, SOUTH_EAST}, {NORTH, NORTH_WEST, NORTH_EAST}},
    {{EAST, NORTH_EAST, SOUTH_EAST}, {WEST, NORTH_WEST, SOUTH_WEST}},
};
enum { ON, BACK };

// What passing a distance on costs, and where it may be, by the cell that it comes from.
typedef struct {
    const lane *weights[3];
    const gate *gates[3]; // on simple ground only the first, whose stride is 1
    int gate_stride;
} course;

typedef struct {
    _Alignas(64) lane weights[2][2][3][TILE_CELLS];
    course courses[2][2];
    const tile_moves *moves;
    // A slanted step is open just where the straight steps from and to its lanes are, and both
    // slanted steps from a cell cost the same. That saves a third of the work.
    bool is_simple;
} ground;

static const _Alignas(64) lane plain_weights[2][TILE_CELLS] = {
    {[0 ... TILE_CELLS - 1] = SWEEP_STRAIGHT}, {[0 ... TILE_CELLS - 1] = SWEEP_DIAGONAL}};
static const _Alignas(64) lane unreached_tile[TILE_CELLS] = {[0 ... TILE_CELLS - 1] = UNREACHED};

ALWAYS_INLINE void use_weights(course both[2], const lane *straight, const lane *diagonal) {
    for (int way = ON; way <= BACK; way++) {
        both[way].weights[0] = straight;
        both[way].weights[1] = both[way].weights[2] = diagonal;
    }
}

// Backward, a distance is passed on from the cell that the real step enters.
static void weigh_backward(const sweep *state, const tile *square, ground *terrain) {
    const cell_block *block = square->part->site->cells;
    int first = index_in_chunk(square->first.col, square->first.row);
    cells_form form = block->form;
    _Alignas(64) lane costs[2][TILE_CELLS];
    for (int i = 0; i < TILE_CELLS; i += TILE)
        row_store(costs[BY_ROWS] + i, row_of_costs(block, form, first + i));
    transpose_tile(costs[BY_COLUMNS], costs[BY_ROWS]);
    float straight_scale = state->scales[0], diagonal_scale = state->scales[1];
    for (int lines = BY_ROWS; lines <= BY_COLUMNS; lines++) {
        lane *straight = terrain->weights[lines][ON][0], *diagonal = terrain->weights[lines][ON][1];
        for (int i = 0; i < TILE_CELLS; i += TILE) {
            row_store(straight + i, row_weigh(row_load(costs[lines] + i), straight_scale));
            row_store(diagonal + i, row_weigh(row_load(costs[lines] + i), diagonal_scale));
        }
        use_weights(terrain->courses[lines], straight, diagonal);
    }
}

// See `sweep.reversible`. The bits of positive floats are in the order of their values.
ALWAYS_INLINE row weigh_reversibly(const sweep *state, row own, row next, bool is_slanted) {
    row cheaper = row_min(own, next);
    row extra = row_subtract(row_weigh(cheaper, state->scales[is_slanted]),
                             row_weigh(cheaper, state->scales[0]));
    return row_add(row_weigh(own, state->scales[0]), extra);
}

// Forward or reversibly, a step's weight depends on the cell that a distance is passed on to.
static void weigh_each_step(const sweep *state, const tile *square, ground *terrain) {
    bool forward = state->forward;
    window costs[2];
    gather_values(&costs[BY_ROWS], &state->scene->cursor, COSTS, square->first);
    transpose_window(&costs[BY_COLUMNS], &costs[BY_ROWS]);
    for (int i = 0; i < 2 * 2 * 3; i++) {
        int lines = i / 6, way = i / 3 % 2, k = i % 3, direction = COURSES[BY_ROWS][way][k];
        lane *weights = terrain->weights[lines][way][k];
        float scale = state->scales[k > 0];
        for (int y = 0; y < TILE; y++) {
            row next = window_row(&costs[lines], y, direction);
            row_store(weights + y * TILE,
                      forward ? row_weigh(next, scale)
                              : weigh_reversibly(state, own_row(&costs[lines], y), next, k > 0));
        }
        terrain->courses[lines][way].weights[k] = weights;
    }
}

// Gives each course weights of its own, with what its steps climb.
static void weigh_climbs(const sweep *state, const tile *square, ground *terrain) {
    window heights[2];
    gather_values(&heights[BY_ROWS], &state->scene->cursor, HEIGHTS, square->first);
    transpose_window(&heights[BY_COLUMNS], &heights[BY_ROWS]);
    // Last to first, since courses may share the weights of the first.
    for (int i = 2 * 2 * 3; i-- > 0;) {
        int lines = i / 6, way = i / 3 % 2, k = i % 3, direction = COURSES[BY_ROWS][way][k];
        const lane *level = terrain->courses[lines][way].weights[k];
        lane *weights = terrain->weights[lines][way][k];
        const lane *own = heights[lines].lanes + WINDOW_FIRST,
                   *next = own + DY[direction] * WINDOW + DX[direction];
        const lane *from = state->forward ? own : next, *to = state->forward ? next : own;
        float scale = state->climb_scale;
        for (int y = 0; y < TILE; y++)
            row_store(weights + y * TILE, row_add(row_load(level + y * TILE),
                                                  row_climb(row_load(from + y * WINDOW),
                                                            row_load(to + y * WINDOW), scale)));
        terrain->courses[lines][way].weights[k] = weights;
    }
}

ALWAYS_INLINE void find_gates(ground *terrain, move_planes moves, nav_cell first) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        int lines = i / 2;
        const int *directions = COURSES[lines][i % 2];
        course *steps = &terrain->courses[lines][i % 2];
        steps->gates[0] = terrain->moves->straight[directions[0] / 2];
        if (terrain->is_simple) continue;
        steps->gate_stride = lines == BY_ROWS ? GATE_STRIDE : 1;
        for (int k = lines == BY_COLUMNS; k < 3; k++)
            steps->gates[k] = lines == BY_ROWS ? gates_of(moves[directions[k]], first)
                                               : terrain->moves->slanted[directions[k] / 2];
    }
}

ALWAYS_INLINE void survey(const sweep *state, const tile *square, ground *terrain) {
    const passage *way = square->part->passage;
    move_planes moves = passage_planes(way, !state->forward);
    const tiled_moves *tiled = lazy_get(&way->tiled[moves != way->moves]);
    if (UNLIKELY(!tiled)) tiled = nav_view_tiled_moves(state->scene, square->part, !state->forward);
    terrain->moves = &tiled->tiles[tile_number(square->first.col, square->first.row)];
    prefetch(terrain->moves, sizeof *terrain->moves + 63);
    const census *map = surface_census(state->scene->map);
    bool is_level = state->forward ? map->max_cost == map->min_cost
                                   : tile_costs_at_most(square->part->site->cells, square->first,
                                                        map->min_cost);
    terrain->is_simple = !state->irregular && !state->cuts_corners &&
                         (is_level || !(state->forward || state->reversible));
    find_gates(terrain, moves, square->first);
    if (is_level) {
        use_weights(terrain->courses[BY_ROWS], plain_weights[0], plain_weights[1]);
        use_weights(terrain->courses[BY_COLUMNS], plain_weights[0], plain_weights[1]);
    } else if (state->forward || state->reversible) {
        weigh_each_step(state, square, terrain);
    } else {
        weigh_backward(state, square, terrain);
    }
    if (state->climb_scale > 0) weigh_climbs(state, square, terrain);
}
