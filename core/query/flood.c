// The movement range: Dijkstra's algorithm, which meets cells in the order that is asked for.
#include "analysis/endpoint.h"
#include "moves/grid_task.h"
#include "moves/query_context.h"
#include "nav/query.h"
#include "search/node_table.h"
#include "solver/astar.h"

typedef struct {
    query_context context;
    nav_flood_query query;
    snap_state snap_state;
    endpoint start;
    stop_builder stops;
    search_run run;
    astar dijkstra;
    nav_flood flood;
} flood_task;

// Lists the cells that may be ended on, or the others. `places` gets the index of each, by node.
static size_t list_some(const flood_task *task, bool are_ends, size_t count, nav_cell *cells,
                        double *costs, int32_t *places) {
    for (size_t i = 0; i < task->dijkstra.closed.count; i++) {
        uint32_t number = task->dijkstra.closed.items[i];
        const astar_node *node = &task->dijkstra.nodes.items[number];
        if (may_stop(task->run.stops, node->cell) != are_ends) continue;
        if (places) places[number] = (int32_t)count;
        cells[count] = node->cell;
        costs[count++] = node->cost;
    }
    return count;
}

// The listed node before another. Copies are not listed, so each stands for its original.
static uint32_t listed_parent(grid_view *view, const astar *dijkstra, uint32_t number) {
    const astar_node *nodes = dijkstra->nodes.items;
    uint32_t parent = nodes[number].parent;
    for (; parent && is_copy(view->map->floors, nodes[parent].cell);
         parent = nodes[parent].parent) {
        nav_cell home = home_cell(view->map->floors, nodes[parent].cell);
        bool known;
        const uint32_t *original = node_slot(view, view_chunk(view, chunk_of(home)),
                                             home.col & CHUNK_MASK, home.row & CHUNK_MASK, &known);
        if (original && known && nodes[*original].cost < nodes[number].cost) return *original;
    }
    return parent;
}

static const int32_t *list_parents(nav_search *search, const astar *dijkstra,
                                   const int32_t *places) {
    int32_t *parents = arena_take(&search->scratch, dijkstra->closed.count * sizeof *parents);
    for (size_t i = 0; parents && i < dijkstra->closed.count; i++) {
        uint32_t number = dijkstra->closed.items[i];
        parents[places[number]] =
            number ? places[listed_parent(search_view(search), dijkstra, number)] : -1;
    }
    return parents;
}

// Turns the stored cells of a grid with floors into flat ones, and returns their heights.
static const float *flatten(nav_search *search, nav_cell *cells, size_t count) {
    const floor_layout *floors = grid_floors(search_grid(search));
    float *heights = floors ? arena_take(&search->scratch, count * sizeof *heights) : NULL;
    for (size_t i = 0; heights && i < count; i++) {
        heights[i] = grid_height(search_grid(search), cells[i]);
        cells[i] = flat_cell(floors, cells[i]);
    }
    return heights;
}

static void list_cells(nav_search *search, flood_task *task) {
    size_t all = task->dijkstra.closed.count;
    nav_cell *cells = arena_take(&search->scratch, all * sizeof *cells);
    double *costs = arena_take(&search->scratch, all * sizeof *costs);
    int32_t *places = task->query.parents ? arena_take(&search->scratch,
                                                       task->dijkstra.nodes.count * sizeof *places)
                                          : NULL;
    if (!cells || !costs) return;
    if (places) memset(places, -1, task->dijkstra.nodes.count * sizeof *places);
    size_t count = list_some(task, true, 0, cells, costs, places);
    task->flood = (nav_flood){cells,
                              costs,
                              count,
                              task->start.snapped,
                              .truncated = task->run.end == RUN_STOPPED,
                              .heights = flatten(search, cells, count)};
    if (!places) return;
    task->flood.crossed_count = list_some(task, false, count, cells, costs, places) - count;
    task->flood.parents = list_parents(search, &task->dijkstra, places);
}

static nav_result step(nav_search *search, void *state) {
    flood_task *task = state;
    const nav_flood_query *query = &task->query;
    if (!task->dijkstra.run) {
        TRY(nav_context_step(search, &task->context));
        TRY(nav_stops_step(search, &task->stops, &query->stops, &task->context.body));
        TRY(nav_endpoint_step(search, &task->snap_state, query->from, AS_START, query->snap,
                              &task->start));
        task->flood.start_blocked = !task->start.fits;
        if (!task->start.fits) return NAV_OK;
        task->run = (search_run){.start = task->start.cell,
                                 .stops = has_stops(&query->stops) ? &task->stops.cells : NULL,
                                 .max_cost = query->max_cost,
                                 .max_expanded = query->max_cells ? query->max_cells : UINT64_MAX};
        nav_astar_begin(search, &task->dijkstra, &task->run);
    }
    TRY(nav_astar_step(search, &task->dijkstra));
    list_cells(search, task);
    return NAV_OK;
}

static const task_kind kind = {step, nav_context_clean_up, sizeof(flood_task)};

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_flood_query *query) {
    flood_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    task->query = *query;
    TRY(nav_check_place(search, "from", query->from));
    TRY(check_not_negative(search, "maxCost", query->max_cost));
    TRY(check_not_negative(search, "snap", query->snap));
    TRY(nav_check_stops(search, &query->stops));
    return nav_context_begin(search, &task->context, query->body, query->avoid, query->avoid_count);
}

nav_result nav_flood_begin(nav_search *search, const nav_grid *grid, const nav_flood_query *query) {
    return nav_task_begun(search, begin(search, grid, query));
}

const nav_flood *nav_flood_result(const nav_search *search) {
    return &((flood_task *)nav_task_finished(search, &kind))->flood;
}
