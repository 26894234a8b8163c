// Where a one-cell obstacle would leave a guard holding. For a body of one cell, those are the
// cells that are no articulation points. A larger body loses many cells to one obstacle, and thin
// walls and links need more than neighbours, so there one route is found for each `from`, and only
// the cells along those routes are tried, one by one.
#include "analysis/endpoint.h"
#include "draft/draft.h"
#include "edit/cuts.h"
#include "edit/guard.h"
#include "solver/route_search.h"

enum { SUSPECT = 4 }; // in the mask, beside the values of cuts.h

typedef struct buildable_task buildable_task;
struct buildable_task {
    grid_draft trial;
    nav_guard guard;
    grid_body body;
    guard_check check;
    uint8_t *mask;
    nav_result (*next)(nav_search *search, buildable_task *task);
    size_t done; // of what the current stage goes through
    bool busy;   // with the item `done`
    cut_finder cuts;
    search_goal *goal_list;
    goal_set goals;
    route_search search;
    nav_op block;
};

static nav_result go_on(buildable_task *task, nav_result (*next)(nav_search *, buildable_task *)) {
    task->next = next;
    task->done = 0;
    return NAV_OK;
}

static void suspect(const profile_map *map, uint8_t *mask, box area) {
    area = box_overlap(area, map->bounds);
    for (nav_cell cell = {0, area.y0}; cell.row < area.y1; cell.row++)
        for (cell.col = area.x0; cell.col < area.x1; cell.col++)
            if (mask[box_index(map->bounds, cell)] == CUT_SPARE)
                mask[box_index(map->bounds, cell)] = SUSPECT;
}

// Holds every cell where a wall could change how the body stands on `cell` or steps to the next.
static box influence_area(const grid_body *body, nav_cell cell) {
    if (body->kind != BODY_SQUARE)
        return box_grown(box_of_cell(cell), (int32_t)(body->radius + 1.75));
    return (box){cell.col - 1, cell.row - 1, cell.col + body->size + 1, cell.row + body->size + 1};
}

static nav_result try_cell(nav_search *search, buildable_task *task, nav_cell cell) {
    if (!task->busy) {
        nav_view_close(search_view(search));
        task->block.set.shape = (nav_shape){.cells = {cell.col, cell.row, 1, 1}};
        TRY(nav_draft_walling(search, &task->trial, search_grid(search), &task->guard.body.profile,
                              &task->block, 1));
        task->busy = true;
    }
    if (!search_view(search)->grid) {
        TRY(nav_draft_step(search, &task->trial));
        nav_view_open(search_view(search), task->trial.grid, &task->body);
    }
    TRY(nav_guard_step(search, &task->check, &task->guard));
    task->busy = false;
    return NAV_OK;
}

static nav_result try_suspects(nav_search *search, buildable_task *task) {
    box bounds = search_grid(search)->default_map.bounds;
    while (task->done < box_area(bounds)) {
        uint8_t *value = &task->mask[task->done];
        if (*value == SUSPECT) TRY(try_cell(search, task, box_cell(bounds, task->done)));
        *value = *value == SUSPECT ? task->check.verdict == NAV_EDIT_ACCEPTED : *value == CUT_SPARE;
        task->done++;
        if (spend(search, 1)) return NAV_PENDING;
    }
    return go_on(task, NULL);
}

// A disc at a point may also be covered from the cells around its own.
static nav_result suspect_places(nav_search *search, buildable_task *task) {
    const nav_guard *guard = &task->guard;
    while (is_disc(&task->body) && task->done < guard->from_count + guard->to_count) {
        size_t i = task->done++;
        nav_place place = i < guard->from_count ? guard->from[i] : guard->to[i - guard->from_count];
        box area =
            influence_area(&task->body, nav_endpoint_at(search_view(search), place,
                                                        i < guard->from_count ? AS_START : AS_GOAL)
                                            .cell);
        suspect(search_view(search)->map, task->mask,
                box_grown(area, task->body.kind == BODY_DISC ? 2 : 0));
        if (spend(search, 100 + (int64_t)box_area(area))) return NAV_PENDING;
    }
    return go_on(task, try_suspects);
}

static void suspect_route(nav_search *search, buildable_task *task, const cell_route *route) {
    nav_cell at = route->items[0].cell;
    for (size_t i = 0; i < route->count;) {
        suspect(search_view(search)->map, task->mask, influence_area(&task->body, at));
        spend(search, (int64_t)box_area(influence_area(&task->body, at)));
        if (same_cell(at, route->items[i].cell) && ++i == route->count) break;
        at = step_towards(at, &route->items[i]);
    }
}

static nav_result find_routes(nav_search *search, buildable_task *task) {
    const nav_guard *guard = &task->guard;
    for (; task->done < guard->from_count; task->done++) {
        if (!task->busy) {
            nav_view_rewind(search_view(search));
            nav_cell start =
                nav_endpoint_at(search_view(search), guard->from[task->done], AS_START).cell;
            nav_goal_set_init(&task->goals, task->goal_list, guard->to_count, start);
            search_run run = {.start = start,
                              .goals = &task->goals,
                              .max_cost = INFINITY,
                              .max_expanded = UINT64_MAX};
            nav_route_search_begin(&task->search, run);
            task->busy = true;
        }
        TRY(nav_route_search_step(search, &task->search));
        if (search->out_of_memory) return NAV_NO_MEMORY;
        task->busy = false;
        suspect_route(search, task, &task->search.run.route);
    }
    return go_on(task, suspect_places);
}

static nav_result place_goals(nav_search *search, buildable_task *task) {
    grid_view *view = search_view(search);
    task->goal_list = arena_take(&search->scratch, task->guard.to_count * sizeof *task->goal_list);
    for (size_t i = 0; task->goal_list && i < task->guard.to_count; i++) {
        endpoint end = nav_endpoint_at(view, task->guard.to[i], AS_GOAL);
        task->goal_list[i] = nav_goal_create(view->map, end.point, &end.cell, 0);
        suspect(view->map, task->mask, influence_area(&task->body, end.cell));
    }
    return go_on(task, find_routes);
}

static nav_result find_cuts(nav_search *search, buildable_task *task) {
    TRY(nav_cuts_step(search, &task->cuts));
    return go_on(task, suspect_places);
}

static nav_result mark_ends(nav_search *search, buildable_task *task) {
    grid_view *view = search_view(search);
    const nav_guard *guard = &task->guard;
    nav_cell *sinks = arena_take(&search->scratch, guard->to_count * sizeof *sinks);
    if (!sinks) return NAV_NO_MEMORY;
    for (size_t i = 0; i < guard->from_count; i++) {
        endpoint end = nav_endpoint_at(view, guard->from[i], AS_START);
        if (end.fits) task->mask[box_index(view->map->bounds, end.cell)] = CUT_SOURCE;
    }
    for (size_t i = 0; i < guard->to_count; i++) {
        endpoint end = nav_endpoint_at(view, guard->to[i], AS_GOAL);
        if (end.fits) task->mask[box_index(view->map->bounds, sinks[i] = end.cell)] = CUT_SINK;
    }
    task->cuts.mask = task->mask;
    task->cuts.sinks = sinks;
    task->cuts.sink_count = guard->to_count;
    return go_on(task, find_cuts);
}

// If the guard fails already, no cell is buildable.
static nav_result fill_mask(nav_search *search, buildable_task *task) {
    box bounds = search_view(search)->map->bounds;
    size_t cols = (size_t)search_grid(search)->def.cols;
    bool holds = task->check.verdict == NAV_EDIT_ACCEPTED;
    while (task->done < box_area(bounds)) {
        nav_cell cell = box_cell(bounds, task->done);
        if (task->cuts.walk.orders)
            memset(task->cuts.walk.orders + task->done, 0, cols * sizeof(uint32_t));
        for (; cell.col < bounds.x1; cell.col++)
            task->mask[task->done++] = holds && read_cost(&search_view(search)->reader, cell) > 0;
        if (spend(search, 4 * (int64_t)cols)) return NAV_PENDING;
    }
    return go_on(task, !holds ? NULL : task->cuts.walk.orders ? mark_ends : place_goals);
}

static nav_result check_guard(nav_search *search, buildable_task *task) {
    TRY(nav_guard_step(search, &task->check, &task->guard));
    const profile_map *map = search_view(search)->map;
    if (task->body.reach == 1 && !map->stats.has_shut_sides && !map->links)
        task->cuts.walk.orders = arena_take(
            &search->scratch, box_area(search_view(search)->map->bounds) * sizeof(uint32_t));
    return go_on(task, fill_mask);
}

static nav_result step(nav_search *search, void *state) {
    buildable_task *task = state;
    while (task->next && !search->out_of_memory) TRY(task->next(search, task));
    return NAV_OK;
}

static void clean_up(void *state) {
    nav_draft_close(&((buildable_task *)state)->trial);
}

static const task_kind kind = {step, clean_up, sizeof(buildable_task)};

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_guard *guard,
                        uint8_t *mask) {
    buildable_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    task->guard = *guard;
    task->mask = mask;
    task->next = check_guard;
    TRY(nav_refuse_floors(search, grid, "GetBuildable"));
    TRY(nav_guard_begin(search, &task->check, guard));
    TRY(nav_guard_open(search, grid, guard));
    task->body = search_view(search)->body;
    return NAV_OK;
}

nav_result nav_buildable_begin(nav_search *search, const nav_grid *grid, const nav_guard *guard,
                               uint8_t *mask) {
    return nav_task_begun(search, begin(search, grid, guard, mask));
}
