#include "solver/astar.h"

#include "search/heuristic.h"
#include "search/node_table.h"
#include "solver/solver.h"

// The estimate is raised by a hair, so that ties go to the node nearer to the goal.
static double estimate(const grid_view *view, const goal_set *goals, nav_cell cell) {
    return goals ? cost_estimate(view, goals, cell) * (1 + 1e-9) : 0;
}

ALWAYS_INLINE void reach(grid_view *view, astar *state, search_chunk *chunk, astar_node found) {
    int x = found.cell.col & CHUNK_MASK, y = found.cell.row & CHUNK_MASK;
    bool known;
    uint32_t *number = node_slot(view, chunk, x, y, &known);
    if (!number) return;
    if (known) {
        astar_node *node = &state->nodes.items[*number];
        if (node->closed || node->cost <= found.cost) return;
        *node = found;
    } else {
        *number = (uint32_t)state->nodes.count;
        if (!ARRAY_PUSH(&view->scratch, &state->nodes, found)) return;
        chunk->nodes->seen[y] |= bit(x);
    }
    double total = found.cost + estimate(view, state->goals, found.cell);
    heap_push(&view->scratch, &state->queue, (heap_entry){heap_key(total), *number});
}

static void expand(grid_view *view, astar *state, const search_chunk *own, uint32_t number) {
    astar_node node = state->nodes.items[number];
    double limit = with_rounding(state->run->max_cost);
    double diagonal = diagonal_length(view->map->layout.kind);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        if (!masks_allows(own->masks, node.cell, direction)) continue;
        nav_cell cell = stepped(node.cell, direction);
        search_chunk *chunk = view_chunk(view, chunk_of(cell));
        double cost = node.cost +
                      (is_diagonal(direction) ? diagonal : 1) *
                          cells_open_cost(chunk->source->cells, index_in_chunk(cell.col, cell.row));
        cost += read_climb_cost(&view->reader, node.cell, cell);
        if (cost <= limit)
            reach(view, state, chunk, (astar_node){cost, cell, number, false, false});
    }
    EACH_LINK(link, view->map->links, LINK_FROM, node.cell, 1) {
        astar_node found = {node.cost + link->cost, link->ends[LINK_TO], number, false, true};
        if (found.cost <= limit && view_stands(view, found.cell))
            reach(view, state, view_chunk(view, chunk_of(found.cell)), found);
    }
}

void nav_astar_begin(nav_search *search, astar *state, search_run *run) {
    grid_view *view = search_view(search);
    *state =
        (astar){.run = run,
                .goals = nav_goals_with_shortcuts(view, run->goals, run->start, LINK_FROM, NULL)};
    reach(search_view(search), state, view_chunk(search_view(search), chunk_of(run->start)),
          (astar_node){.cell = run->start});
}

static uint32_t nearest_node(const astar *state) {
    uint32_t best = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < state->nodes.count; i++) {
        const astar_node *node = &state->nodes.items[i];
        double distance = nav_goal_distance(state->run->goals, node->cell);
        if (!may_stop(state->run->stops, node->cell)) continue;
        if (distance > least || (distance == least && node->cost >= state->nodes.items[best].cost))
            continue;
        least = distance;
        best = i;
    }
    return best;
}

static nav_result finish(nav_search *search, astar *state, run_outcome end, uint32_t number) {
    search_run *run = state->run;
    run->end = end;
    if (!run->goals || (end != RUN_ARRIVED && !has_budget(run))) return NAV_OK;
    if (end != RUN_ARRIVED) number = nearest_node(state);
    for (const directed_link *via = NULL;; number = state->nodes.items[number].parent) {
        const astar_node *node = &state->nodes.items[number];
        nav_route_extend(&search->scratch, &run->route, node->cell, via);
        if (!number) break;
        via = node->took_link ? nav_link_between(search_view(search)->map->links,
                                                 state->nodes.items[node->parent].cell, node->cell)
                              : NULL;
    }
    nav_route_reverse(&run->route);
    return NAV_OK;
}

nav_result nav_astar_step(nav_search *search, astar *state) {
    grid_view *view = search_view(search);
    search_run *run = state->run;
    if (search->out_of_memory) return NAV_NO_MEMORY;
    while (state->queue.count) {
        uint32_t number = (uint32_t)heap_pop(&state->queue).value;
        astar_node *node = &state->nodes.items[number];
        if (node->closed) continue;
        const search_chunk *own = chunk_with_goals(view, run->goals, node->cell);
        if (is_goal(own, node->cell)) return finish(search, state, RUN_ARRIVED, number);
        // A flood lists no copies, and counts only the cells where it may end.
        bool is_listed = !run->goals && !is_copy(view->map->floors, node->cell);
        bool counts = run->goals || (is_listed && may_stop(run->stops, node->cell));
        if (counts && run->expanded == run->max_expanded)
            return finish(search, state, RUN_STOPPED, 0);
        run->expanded += counts;
        node->closed = true;
        if (is_listed) ARRAY_PUSH(&view->scratch, &state->closed, number);
        if (may_go_on(run->stops, run->start, node->cell)) expand(view, state, own, number);
        if (run_spend(search, run, 200)) return NAV_PENDING;
    }
    return finish(search, state, RUN_EXHAUSTED, 0);
}

static bool suits(const grid_view *view, const search_run *run) {
    (void)view;
    // The other solvers could neither stop early, nor keep a partial route off some cells.
    return run->is_plain || (run->stops && (run->stops->must_stop.rows || has_budget(run)));
}

static void begin(nav_search *search, void *state, search_run *run) {
    nav_astar_begin(search, state, run);
}

static nav_result step(nav_search *search, void *state) {
    return nav_astar_step(search, state);
}

const solver nav_astar_solver = {suits, sizeof(astar), begin, step};
