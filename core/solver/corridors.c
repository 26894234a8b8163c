// A* for mazes of passages one cell wide. A cell with one way onward leaves nothing to choose, so
// the search walks each corridor to its end and queues only the junctions. Tile sweeps are slow
// here, since a pass follows few bends, and jump point search needs ground of one cost.
#include "base/heap.h"
#include "search/heuristic.h"
#include "search/landmarks.h"
#include "search/node_table.h"
#include "solver/solver.h"

// A longer corridor gets a junction on the way, so that the search can pause.
enum { LONGEST_CORRIDOR = 1024 };

typedef struct {
    double cost; // from the start
    nav_cell cell;
    uint32_t parent;
    uint8_t first_step; // the direction in which the corridor leaves the parent
    uint8_t onward;     // a bit for each direction that is still to be tried
} junction;

typedef struct {
    search_run *run;
    grid_view *view;
    landmark_bound bound;
    ARRAY(junction) junctions;
    heap queue;
    uint32_t arrival; // the junction at the goal, once `run->end` says so
} corridor_search;

// A place on a corridor.
typedef struct {
    int32_t col, row;
    unsigned onward; // the directions that lead on from there, without the way back
    double cost;
    // Of the chunk that holds it.
    search_chunk *chunk;
    const direction_table *directions;
    const cell_block *cells;
} walker;

ALWAYS_INLINE nav_cell cell_of(const walker *at) {
    return (nav_cell){at->col, at->row};
}

ALWAYS_INLINE void enter_chunk(const corridor_search *state, walker *at) {
    at->chunk = chunk_with_goals(state->view, state->run->goals, cell_of(at));
    at->directions = nav_view_directions(state->view, at->chunk);
    at->cells = at->chunk->source->cells;
}

ALWAYS_INLINE walker walker_at(const corridor_search *state, nav_cell cell, double cost) {
    walker at = {cell.col, cell.row, .cost = cost};
    enter_chunk(state, &at);
    at.onward = at.directions->rows[at.row & CHUNK_MASK][at.col & CHUNK_MASK];
    return at;
}

ALWAYS_INLINE void take_step(const corridor_search *state, walker *at, int direction) {
    static const double LENGTHS[2] = {1, M_SQRT2};
    int32_t col = at->col + DX[direction], row = at->row + DY[direction];
    bool leaves_chunk = !in_same_chunk(cell_of(at), (nav_cell){col, row});
    at->col = col;
    at->row = row;
    if (UNLIKELY(leaves_chunk)) enter_chunk(state, at);
    at->cost +=
        LENGTHS[is_diagonal(direction)] * cells_open_cost(at->cells, index_in_chunk(col, row));
    at->onward =
        at->directions->rows[row & CHUNK_MASK][col & CHUNK_MASK] & ~(1u << opposite(direction));
}

// A lower bound on the cost to a goal. Landmarks make it not quite consistent, so a junction may be
// reached again more cheaply after its turn.
static double estimate(const corridor_search *state, nav_cell cell) {
    const landmark_table *table = state->bound.table;
    uint64_t weight =
        table ? landmark_estimate(&state->bound, landmark_distances_at(table, cell)) : 0;
    return MAX(cost_estimate(state->view, state->run->goals, cell),
               (double)weight * state->view->map->stats.min_cost * (1.0 / SWEEP_STRAIGHT));
}

ALWAYS_INLINE void reach(corridor_search *state, const walker *at, uint32_t parent,
                         int first_step) {
    int x = at->col & CHUNK_MASK, y = at->row & CHUNK_MASK;
    junction found = {at->cost, cell_of(at), parent, (uint8_t)first_step, (uint8_t)at->onward};
    bool known;
    uint32_t *number = node_slot(state->view, at->chunk, x, y, &known);
    if (!number || (known && state->junctions.items[*number].cost <= found.cost)) return;
    if (known) {
        state->junctions.items[*number] = found;
    } else {
        *number = (uint32_t)state->junctions.count;
        if (!ARRAY_PUSH(&state->view->scratch, &state->junctions, found)) return;
        at->chunk->nodes->seen[y] |= bit(x);
    }
    heap_push(&state->view->scratch, &state->queue,
              (heap_entry){heap_key(found.cost + estimate(state, found.cell)), *number});
}

// Walks the corridors that leave a junction, and returns how many steps that took.
static int expand(corridor_search *state, uint32_t number) {
    junction from = state->junctions.items[number];
    state->junctions.items[number].onward = 0;
    const walker start = walker_at(state, from.cell, from.cost);
    int steps = 0;
    for (uint64_t left = from.onward; left;) {
        int first_step = take_bit(&left), last = steps + LONGEST_CORRIDOR;
        if (is_dead_end(&state->bound, stepped(from.cell, first_step))) continue;
        walker at = start;
        at.onward = 1u << first_step;
        do take_step(state, &at, lowest_bit(at.onward));
        while (++steps < last && count_bits(at.onward) == 1 && !is_goal(at.chunk, cell_of(&at)));
        if (at.onward || is_goal(at.chunk, cell_of(&at))) reach(state, &at, number, first_step);
    }
    return steps;
}

// Adds the corridor that leads to the junction `arrival` to the route, which runs backward so far,
// and moves `arrival` to that corridor's start. Returns how many steps that took.
static int trace_corridor(nav_search *search, corridor_search *state) {
    const junction *end = &state->junctions.items[state->arrival];
    nav_cell start = state->junctions.items[end->parent].cell, turns[LONGEST_CORRIDOR];
    walker at = walker_at(state, start, 0);
    at.onward = 1u << end->first_step;
    int count = 0, steps = 0;
    for (unsigned heading = 0; at.onward && !same_cell(cell_of(&at), end->cell); steps++) {
        turns[count] = cell_of(&at);
        count += at.onward != heading;
        heading = at.onward;
        take_step(state, &at, lowest_bit(heading));
    }
    while (count) nav_route_extend(&search->scratch, &state->run->route, turns[--count], NULL);
    state->arrival = end->parent;
    return steps;
}

static nav_result find_goal(nav_search *search, corridor_search *state) {
    search_run *run = state->run;
    while (state->queue.count) {
        uint32_t number = (uint32_t)heap_pop(&state->queue).value;
        const junction *next = &state->junctions.items[number];
        if (is_goal(view_chunk(state->view, chunk_of(next->cell)), next->cell)) {
            run->end = RUN_ARRIVED;
            state->arrival = number;
            nav_route_extend(&search->scratch, &run->route, next->cell, NULL);
            break;
        }
        run->expanded += next->onward != 0;
        if (run_spend(search, run, 50 + 5 * expand(state, number))) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result step(nav_search *search, void *memory) {
    corridor_search *state = memory;
    if (search->out_of_memory) return NAV_NO_MEMORY;
    if (state->run->end != RUN_ARRIVED) TRY(find_goal(search, state));
    while (state->arrival)
        if (spend(search, 20 + 5 * trace_corridor(search, state))) return NAV_PENDING;
    nav_route_reverse(&state->run->route);
    return NAV_OK;
}

static void begin(nav_search *search, void *memory, search_run *run) {
    corridor_search *state = memory;
    *state = (corridor_search){.run = run, .view = search_view(search)};
    run->end = RUN_EXHAUSTED;
    nav_landmark_bound_init(state->view, run->goals, run->start, true, &state->bound);
    walker start = walker_at(state, run->start, 0);
    reach(state, &start, 0, 0);
}

// Sweeps are quicker where junctions are close together, as among pillars. Where corners may be
// cut, every bend is a junction. Junctions are too sparse to give the best part of a route when a
// budget runs out.
static bool suits(const grid_view *view, const search_run *run) {
    const profile_map *map = view->map;
    bool cuts_corners =
        view->body.rule != NAV_DIAGONAL_NO_CORNER_CUTTING && view->body.rule != NAV_DIAGONAL_NEVER;
    return is_narrow(map) && map->stats.corners < map->stats.walkable / 2 && !cuts_corners &&
           !has_hexagons(map) && !is_sloped(map) && !map->links && !has_budget(run);
}

const solver nav_corridor_solver = {suits, sizeof(corridor_search), begin, step};
