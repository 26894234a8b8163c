// The movement range: Dijkstra's algorithm, which meets cells in the order that is asked for.
#include "analysis/endpoint.h"
#include "moves/grid_task.h"
#include "moves/query_context.h"
#include "nav/query.h"
#include "solver/astar.h"

typedef struct {
    query_context context;
    nav_flood_query query;
    snap_state snap_state;
    endpoint start;
    search_run run;
    astar dijkstra;
    nav_flood flood;
} flood_task;

static void list_cells(nav_search *search, flood_task *task) {
    size_t count = task->dijkstra.closed.count;
    nav_cell *cells = arena_take(&search->scratch, count * sizeof *cells);
    double *costs = arena_take(&search->scratch, count * sizeof *costs);
    const floor_layout *floors = grid_floors(search_grid(search));
    float *heights = floors ? arena_take(&search->scratch, count * sizeof *heights) : NULL;
    if (!cells || !costs) return;
    for (size_t i = 0; i < count; i++) {
        const astar_node *node = &task->dijkstra.nodes.items[task->dijkstra.closed.items[i]];
        cells[i] = flat_cell(floors, node->cell);
        if (heights) heights[i] = grid_height(search_grid(search), node->cell);
        costs[i] = node->cost;
    }
    task->flood = (nav_flood){
        cells, costs, count, task->start.snapped, task->run.end == RUN_STOPPED, heights};
}

static nav_result step(nav_search *search, void *state) {
    flood_task *task = state;
    const nav_flood_query *query = &task->query;
    if (!task->dijkstra.run) {
        TRY(nav_context_step(search, &task->context));
        TRY(nav_endpoint_step(search, &task->snap_state, query->from, AS_START, query->snap,
                              &task->start));
        if (!task->start.fits) return NAV_OK;
        task->run = (search_run){.start = task->start.cell,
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
    return nav_context_begin(search, &task->context, query->body, query->avoid, query->avoid_count);
}

nav_result nav_flood_begin(nav_search *search, const nav_grid *grid, const nav_flood_query *query) {
    return nav_task_begun(search, begin(search, grid, query));
}

const nav_flood *nav_flood_result(const nav_search *search) {
    return &((flood_task *)nav_task_finished(search, &kind))->flood;
}
