#include "search/astar.h"

// The estimate is counted in 2^-40 of the cheapest step.
static const int64_t STRAIGHT = (int64_t)1 << 40;

static int64_t least_diagonal(const view *scene) {
    return scene->walker.rule == NAV_DIAGONAL_NEVER ? 2 * STRAIGHT : (int64_t)(M_SQRT2 * 0x1p40);
}

// It is raised by a hair, so that ties go to the node nearer to the goal.
static double estimate(const view *scene, const aim *target, nav_cell cell) {
    if (!target) return 0;
    double steps = (double)aim_estimate(target, cell, STRAIGHT, least_diagonal(scene)) * 0x1p-40;
    return steps * surface_census(scene->map)->min_cost * (1 + 1e-9);
}

static plot *prepared_plot(view *scene, const aim *target, nav_cell cell) {
    plot *part = view_plot(scene, chunk_of(cell));
    if (target && !part->prepared) nav_aim_mark(target, scene, part);
    part->prepared = true;
    return part;
}

ALWAYS_INLINE void reach(view *scene, astar *state, plot *part, astar_node found) {
    int x = found.cell.col & CHUNK_MASK, y = found.cell.row & CHUNK_MASK;
    bool known;
    uint32_t *number = visit_cell(scene, part, x, y, &known);
    if (!number) return;
    if (known) {
        astar_node *node = &state->nodes.items[*number];
        if (node->closed || node->cost <= found.cost) return;
        *node = found;
    } else {
        *number = (uint32_t)state->nodes.count;
        if (!ARRAY_PUSH(&scene->scratch, &state->nodes, found)) return;
        part->visits->seen[y] |= bit(x);
    }
    // Doubles that are not negative are ordered like their bits.
    heap_entry entry = {.value = *number};
    double total = found.cost + estimate(scene, state->target, found.cell);
    memcpy(&entry.key, &total, sizeof total);
    heap_push(&scene->scratch, &state->queue, entry);
}

static void expand(view *scene, astar *state, const plot *own, uint32_t number) {
    astar_node node = state->nodes.items[number];
    double limit = with_rounding(state->run->max_cost);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        if (!passage_allows(own->passage, node.cell, direction)) continue;
        nav_cell cell = stepped(node.cell, direction);
        plot *part = view_plot(scene, chunk_of(cell));
        double cost =
            node.cost + (is_diagonal(direction) ? M_SQRT2 : 1) *
                            cells_open_cost(part->site->cells, index_in_chunk(cell.col, cell.row));
        cost += read_climb_cost(&scene->cursor, node.cell, cell);
        if (cost <= limit)
            reach(scene, state, part, (astar_node){cost, cell, number, false, false});
    }
    EACH_HOP(jump, scene->map->hops, HOP_FROM, node.cell, 1) {
        astar_node found = {node.cost + jump->cost, jump->ends[HOP_TO], number, false, true};
        if (found.cost <= limit && view_stands(scene, found.cell))
            reach(scene, state, view_plot(scene, chunk_of(found.cell)), found);
    }
}

void nav_astar_begin(nav_search *search, astar *state, trip *run) {
    view *scene = &search->view;
    *state = (astar){
        .run = run,
        .target = nav_aim_over_hops(scene, run->target, HOP_FROM, STRAIGHT, least_diagonal(scene))};
    reach(&search->view, state, view_plot(&search->view, chunk_of(run->start)),
          (astar_node){.cell = run->start});
}

static uint32_t nearest_node(const astar *state) {
    uint32_t best = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < state->nodes.count; i++) {
        const astar_node *node = &state->nodes.items[i];
        double distance = nav_aim_distance(state->run->target, node->cell);
        if (distance > least || (distance == least && node->cost >= state->nodes.items[best].cost))
            continue;
        least = distance;
        best = i;
    }
    return best;
}

static nav_result finish(nav_search *search, astar *state, trip_end end, uint32_t number) {
    trip *run = state->run;
    run->end = end;
    if (!run->target || (end != TRIP_ARRIVED && !has_budget(run))) return NAV_OK;
    if (end != TRIP_ARRIVED) number = nearest_node(state);
    for (const hop *via = NULL;; number = state->nodes.items[number].parent) {
        const astar_node *node = &state->nodes.items[number];
        nav_route_extend(&search->scratch, &run->way, node->cell, via);
        if (!number) break;
        via = node->hopped ? nav_hop_between(search->view.map->hops,
                                             state->nodes.items[node->parent].cell, node->cell)
                           : NULL;
    }
    nav_route_reverse(&run->way);
    return NAV_OK;
}

nav_result nav_astar_step(nav_search *search, astar *state) {
    view *scene = &search->view;
    trip *run = state->run;
    if (search->starved) return NAV_NO_MEMORY;
    while (state->queue.count) {
        uint32_t number = (uint32_t)heap_pop(&state->queue).value;
        astar_node *node = &state->nodes.items[number];
        if (node->closed) continue;
        const plot *own = prepared_plot(scene, run->target, node->cell);
        if (is_goal(own, node->cell)) return finish(search, state, TRIP_ARRIVED, number);
        if (run->expanded == run->max_expanded) return finish(search, state, TRIP_STOPPED, 0);
        run->expanded++;
        node->closed = true;
        if (!run->target) ARRAY_PUSH(&scene->scratch, &state->closed, number);
        expand(scene, state, own, number);
        if (trip_spend(search, run, 200)) return NAV_PENDING;
    }
    return finish(search, state, TRIP_EXHAUSTED, 0);
}
