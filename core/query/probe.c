#include "analysis/endpoint.h"
#include "analysis/regions.h"
#include "moves/cast.h"
#include "moves/grid_task.h"
#include "nav/query.h"

typedef struct {
    nav_probe_query query;
    nav_probe *probes;
    size_t done;
    nearest_search finder;
    bool finding;
} probe_task;

static nav_probe describe(nav_search *search, nav_place place, const endpoint *end) {
    grid_view *view = search_view(search);
    const floor_layout *floors = view->map->floors;
    nav_cell cell = place.is_cell ? end->cell : map_cell_at(view->map, end->point);
    nav_cell flat = place.is_cell ? place.cell : map_cell_at(view->map, end->flat);
    nav_probe probe = {
        .cell = flat,
        .floor = floor_of(floors, cell),
        .nearest_height = grid_height(view->grid, cell),
        .centre = nav_grid_centre(view->grid, flat),
        .cost = read_cost(&view->reader, cell),
        .height = grid_height(view->grid, cell),
        .fits = end->fits,
        .has_stand = view_stands(view, cell),
        .has_nearest = end->fits,
        .region = end->fits ? nav_region_at(view, end->cell) : 0,
    };
    if (probe.has_stand) probe.stand = nav_endpoint_in(view, cell).world;
    if (probe.fits) probe.nearest = end->world;
    double room =
        probe.cost > 0 ? sqrt(nav_squared_clearance(&view->reader, end->point, INFINITY)) : 0;
    probe.clearance = room * view->grid->def.cell_size;
    spend(search, 200 + (int64_t)(20 * room + room * room / 4));
    return probe;
}

static nav_result probe_place(nav_search *search, probe_task *task, nav_place place,
                              nav_probe *probe) {
    if (!task->finding) {
        endpoint end = nav_endpoint_at(search_view(search), place, AS_START);
        *probe = describe(search, place, &end);
        if (end.fits) return NAV_OK;
        nearest_rules rules = {.limit = INFINITY, .by_route_point = true};
        set_nearest_height(&rules, search_grid(search), place, end.cell);
        nav_nearest_begin(&task->finder, rules, end.flat);
        task->finding = true;
    }
    TRY(nav_nearest_step(search, &task->finder));
    task->finding = false;
    probe->has_nearest = task->finder.cells.count;
    if (!probe->has_nearest) return NAV_OK;
    nav_cell nearest = nav_nearest_first(&task->finder);
    probe->nearest = nav_endpoint_in(search_view(search), nearest).world;
    probe->nearest_height = grid_height(search_grid(search), nearest);
    return NAV_OK;
}

static nav_result step(nav_search *search, void *state) {
    probe_task *task = state;
    TRY(nav_regions_step(search));
    while (task->done < task->query.place_count) {
        TRY(probe_place(search, task, task->query.places[task->done], &task->probes[task->done]));
        task->done++;
        if (spend(search, 0)) return NAV_PENDING;
    }
    return NAV_OK;
}

static const task_kind kind = {step, NULL, sizeof(probe_task)};

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_probe_query *query) {
    probe_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    task->query = *query;
    if (query->place_count)
        TRY(nav_check_places(search, "places", query->places, query->place_count));
    task->probes = arena_take(&search->scratch, query->place_count * sizeof *task->probes);
    return nav_open_view(search, query->body);
}

nav_result nav_probe_begin(nav_search *search, const nav_grid *grid, const nav_probe_query *query) {
    return nav_task_begun(search, begin(search, grid, query));
}

const nav_probe *nav_probe_result(const nav_search *search) {
    return ((probe_task *)nav_task_finished(search, &kind))->probes;
}
