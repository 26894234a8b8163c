// A* for routes that pay for each change of direction. A state is a cell and the heading with which
// it is entered. Every turn costs the same, so only a cell's cheapest state needs to try turning:
// the others go straight on, and are dropped if they cost a whole turn more.
#include "base/heap.h"
#include "search/heuristic.h"
#include "search/node_table.h"
#include "solver/solver.h"

enum { NO_HEADING = DIRECTIONS }; // at the start and after a link, any first step is no turn

typedef struct {
    double cost;
    nav_cell cell;
    uint32_t parent, costs_index;
    int heading;
} turn_state;

// The least costs found so far for one cell.
typedef struct {
    double by_heading[DIRECTIONS + 1];
    double least;
} cell_costs;

typedef struct {
    search_run *run;
    const goal_set *goals;
    ARRAY(turn_state) states;
    ARRAY(cell_costs) costs;
    heap queue;
    uint32_t nearest; // the state to end in if the budget runs out
    double nearest_distance;
} turn_search;

// Narrows `steps` to the numbers of steps that bring a coordinate to within [low, high].
static void clip_steps(int32_t steps[2], int32_t low, int32_t high, int step) {
    if (!step && (low > 0 || high < 0)) steps[1] = -1;
    if (!step) return;
    steps[0] = MAX(steps[0], step > 0 ? low : -high);
    steps[1] = MIN(steps[1], step > 0 ? high : -low);
}

static bool must_turn(const grid_view *view, const goal_set *goals, nav_cell cell, int heading) {
    if (heading == NO_HEADING || view->map->links || has_hexagons(view->map)) return false;
    for (const box *area = goals->boxes; area < goals->boxes + goals->box_count; area++) {
        int32_t steps[2] = {0, INT32_MAX};
        clip_steps(steps, area->x0 - cell.col, area->x1 - 1 - cell.col, DX[heading]);
        clip_steps(steps, area->y0 - cell.row, area->y1 - 1 - cell.row, DY[heading]);
        if (steps[0] <= steps[1]) return false;
    }
    return true;
}

static double estimate(const grid_view *view, const turn_search *work, const turn_state *state) {
    return cost_estimate(view, work->goals, state->cell) +
           (must_turn(view, work->goals, state->cell, state->heading) ? work->run->turn_cost : 0);
}

// NULL if memory runs out.
static cell_costs *costs_of(grid_view *view, turn_search *work, nav_cell cell) {
    search_chunk *chunk = view_chunk(view, chunk_of(cell));
    int x = cell.col & CHUNK_MASK, y = cell.row & CHUNK_MASK;
    bool known;
    uint32_t *index = node_slot(view, chunk, x, y, &known);
    if (!index) return NULL;
    if (!known) {
        cell_costs unreached = {.least = INFINITY};
        for (int heading = 0; heading <= NO_HEADING; heading++)
            unreached.by_heading[heading] = INFINITY;
        *index = (uint32_t)work->costs.count;
        if (!ARRAY_PUSH(&view->scratch, &work->costs, unreached)) return NULL;
        chunk->nodes->seen[y] |= bit(x);
    }
    return &work->costs.items[*index];
}

// Equal routes can differ by the rounding of their sums, which is no reason to search again.
static bool is_cheaper(double cost, double other) {
    return cost * (1 + 1e-13) < other;
}

static void reach(grid_view *view, turn_search *work, turn_state found) {
    if (found.cost > with_rounding(work->run->max_cost)) return;
    cell_costs *costs = costs_of(view, work, found.cell);
    if (!costs || !is_cheaper(found.cost, costs->by_heading[found.heading]) ||
        found.cost > costs->least + work->run->turn_cost)
        return;
    costs->by_heading[found.heading] = found.cost;
    costs->least = MIN(costs->least, found.cost);
    found.costs_index = (uint32_t)(costs - work->costs.items);
    heap_entry entry = {heap_key(found.cost + estimate(view, work, &found)), work->states.count};
    if (ARRAY_PUSH(&view->scratch, &work->states, found))
        heap_push(&view->scratch, &work->queue, entry);
}

static void expand(grid_view *view, turn_search *work, uint32_t number) {
    turn_state from = work->states.items[number];
    const move_masks *masks = view_masks(view, from.cell);
    bool is_cheapest = from.cost == work->costs.items[from.costs_index].least;
    nav_layout layout = view->map->layout.kind;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        int heading = heading_of(layout, from.cell, direction);
        bool turns = from.heading != heading && from.heading != NO_HEADING;
        if ((turns && !is_cheapest) || !masks_allows(masks, from.cell, direction)) continue;
        nav_cell cell = stepped(from.cell, direction);
        double step = (is_diagonal(direction) ? diagonal_length(layout) : 1) *
                          read_cost(&view->reader, cell) +
                      read_climb_cost(&view->reader, from.cell, cell);
        double cost = from.cost + step + (turns ? work->run->turn_cost : 0);
        reach(view, work, (turn_state){cost, cell, number, 0, heading});
    }
    EACH_LINK(link, view->map->links, LINK_FROM, from.cell, 1) {
        if (view_stands(view, link->ends[LINK_TO]))
            reach(view, work,
                  (turn_state){from.cost + link->cost, link->ends[LINK_TO], number, 0, NO_HEADING});
    }
}

static void note_if_nearest(turn_search *work, uint32_t number) {
    const turn_state *state = &work->states.items[number];
    double distance = nav_goal_distance(work->run->goals, state->cell);
    if (distance > work->nearest_distance ||
        (distance == work->nearest_distance &&
         state->cost >= work->states.items[work->nearest].cost))
        return;
    work->nearest = number;
    work->nearest_distance = distance;
}

static nav_result finish(nav_search *search, turn_search *work, run_outcome end, uint32_t number) {
    search_run *run = work->run;
    run->end = end;
    if (end != RUN_ARRIVED && !has_budget(run)) return NAV_OK;
    for (const directed_link *via = NULL;; number = work->states.items[number].parent) {
        const turn_state *state = &work->states.items[number];
        nav_route_extend(&search->scratch, &run->route, state->cell, via);
        if (!number) break;
        via = state->heading == NO_HEADING
                  ? nav_link_between(search_view(search)->map->links,
                                     work->states.items[state->parent].cell, state->cell)
                  : NULL;
    }
    nav_route_reverse(&run->route);
    return NAV_OK;
}

static nav_result step(nav_search *search, void *solver_state) {
    turn_search *work = solver_state;
    grid_view *view = search_view(search);
    search_run *run = work->run;
    if (search->out_of_memory) return NAV_NO_MEMORY;
    while (work->queue.count) {
        uint32_t number = (uint32_t)heap_pop(&work->queue).value;
        const turn_state *state = &work->states.items[number];
        const cell_costs *costs = &work->costs.items[state->costs_index];
        if (state->cost > MIN(costs->by_heading[state->heading], costs->least + run->turn_cost))
            continue;
        const search_chunk *chunk = chunk_with_goals(view, run->goals, state->cell);
        if (is_goal(chunk, state->cell)) return finish(search, work, RUN_ARRIVED, number);
        if (has_budget(run) && may_stop(run->stops, state->cell)) note_if_nearest(work, number);
        if (run->expanded == run->max_expanded)
            return finish(search, work, RUN_STOPPED, work->nearest);
        run->expanded++;
        if (may_go_on(run->stops, run->start, state->cell)) expand(view, work, number);
        if (run_spend(search, run, 200)) return NAV_PENDING;
    }
    return finish(search, work, RUN_EXHAUSTED, work->nearest);
}

static void begin(nav_search *search, void *solver_state, search_run *run) {
    turn_search *work = solver_state;
    grid_view *view = search_view(search);
    *work = (turn_search){
        .run = run,
        .goals = nav_goals_with_shortcuts(view, run->goals, run->start, LINK_FROM, NULL),
        .nearest_distance = INFINITY};
    reach(view, work, (turn_state){.cell = run->start, .heading = NO_HEADING});
}

static bool suits(const grid_view *view, const search_run *run) {
    (void)view;
    return run->turn_cost > 0;
}

const solver nav_turns_solver = {suits, sizeof(turn_search), begin, step};
