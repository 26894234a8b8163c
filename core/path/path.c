// A path query from end to end: place the ends, search, fall back on a partial path, and write the
// output.
#include "path/path.h"

#include "analysis/reachability.h"
#include "field/field.h"
#include "moves/grid_task.h"
#include "moves/query_context.h"
#include "path/output.h"
#include "path/route_cost.h"
#include "search/goal_floors.h"
#include "search/goal_sight.h"
#include "solver/route_search.h"

typedef struct path_task path_task;
typedef nav_result stage(nav_search *search, path_task *task);

struct path_task {
    query_context context;
    nav_path_query query;
    const nav_field *field; // retained
    stage *next;            // each stage names the one after it
    snap_state snap_state;
    endpoint start, *ends;
    search_goal *goal_list;
    size_t done; // goals that the current stage has dealt with
    bool any_goal;
    reachability reachable;
    nearest_search finder;
    bool finding;
    stop_builder stops;
    goal_sight *sight;
    bool is_narrowing;  // the goal in hand is placed
    int32_t rows_tried; // of that goal, for a cell to stand on
    goal_splitter splitter;
    goal_array parts; // on several floors, what replaces goals with a range
    goal_set goals;
    route_search search;
    path_output output;
    nav_path path;
};

nav_path_query nav_path_defaults(void) {
    return (nav_path_query){
        .pruning = true, .max_steps = UINT64_MAX, .max_cost = INFINITY, .max_expanded = UINT64_MAX};
}

static nav_result write_output(nav_search *search, path_task *task) {
    TRY(nav_output_step(search, &task->output));
    task->next = NULL;
    return NAV_OK;
}

static bool start_sees(nav_search *search, path_task *task, const endpoint *goal) {
    if (grid_floors(search_grid(search)))
        return nav_sees_across_floors(search, &task->query.eye, task->start.point, goal);
    return task->sight && nav_sight_share(&task->sight->rules, task->start.point, goal->point) > 1;
}

// Notes which goal the route ends in. Returns the exact point at which the path ends, or NULL if
// the body need not move.
static const endpoint *find_reached_goal(nav_search *search, path_task *task,
                                         const cell_route *route) {
    nav_cell last = route->items[route->count - 1].cell;
    const search_goal *goal = task->parts.count ? task->parts.items : task->goal_list;
    while (!nav_goal_holds(goal, last)) goal++;
    size_t index = task->parts.count ? goal->place : (size_t)(goal - task->goal_list);
    endpoint *end = &task->ends[index];
    task->path.goal = (int32_t)index;
    task->path.goal_snapped = end->snapped;
    if (goal->range == 0) return end;
    const profile_map *map = search_view(search)->map;
    if (map_squared_distance(map, task->start.point, goal->point) <= squared_reach(goal->range) &&
        route->count == 1 && (!task->query.need_sight || start_sees(search, task, end)))
        return NULL;
    if (map_squared_distance(map, map_centre(map, last), goal->point) <= squared_reach(goal->range))
        *end = nav_endpoint_in(search_view(search), last);
    return end;
}

static nav_result finish_route(nav_search *search, path_task *task, nav_path_status status) {
    cell_route *route = &task->search.run.route;
    bool trimmed = false;
    task->path.cost = nav_route_cost(search_view(search), route, &task->query, &trimmed);
    task->path.status = trimmed && status == NAV_PATH_FOUND ? NAV_PATH_BUDGET_EXCEEDED : status;
    task->path.expanded = task->search.run.expanded;
    task->output.query = &task->query;
    task->output.route = route;
    task->output.start = &task->start;
    task->output.path = &task->path;
    if (search->out_of_memory) return NAV_NO_MEMORY;
    if (task->path.status == NAV_PATH_FOUND && task->field) {
        task->ends[0] = nav_endpoint_in(search_view(search), route->items[route->count - 1].cell);
        task->output.end = &task->ends[0];
    } else if (task->path.status == NAV_PATH_FOUND) {
        task->output.end = find_reached_goal(search, task, route);
    }
    task->next = route->count ? write_output : NULL;
    return NAV_OK;
}

static nav_path_status failure(const path_task *task) {
    return task->any_goal ? NAV_PATH_UNREACHABLE : NAV_PATH_GOAL_BLOCKED;
}

static void begin_search(path_task *task, const search_goal *goal_list, size_t count, stage *next) {
    nav_goal_set_init(&task->goals, goal_list, count, task->start.cell);
    search_run run = {.start = task->start.cell,
                      .goals = &task->goals,
                      .max_cost = task->query.max_cost,
                      .max_expanded = task->query.max_expanded,
                      .turn_cost = task->query.turn_cost,
                      .stops = has_stops(&task->query.stops) ? &task->stops.cells : NULL,
                      .is_plain = !task->query.pruning};
    nav_route_search_begin(&task->search, run);
    task->next = next;
}

static nav_result search_nearest(nav_search *search, path_task *task) {
    TRY(nav_route_search_step(search, &task->search));
    return finish_route(search, task, failure(task));
}

static nav_result begin_nearest_search(nav_search *search, path_task *task) {
    size_t count = task->finder.cells.count;
    search_goal *nearby = arena_take(&search->scratch, count * sizeof *nearby);
    if (!nearby || search->out_of_memory) return NAV_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const nav_cell *cell = &task->finder.cells.items[i];
        nearby[i] = nav_goal_create(search_view(search)->map,
                                    map_centre(search_view(search)->map, *cell), cell, 0);
    }
    nav_view_rewind(search_view(search));
    begin_search(task, nearby, count, search_nearest);
    return NAV_OK;
}

// Finds the reachable cells that are nearest to any goal.
static nav_result find_nearest_cells(nav_search *search, path_task *task) {
    uint32_t region;
    TRY(nav_reach_from(search, &task->reachable, task->start.cell, &region));
    for (; task->done < task->query.to_count; task->done++) {
        nav_point point = task->ends[task->done].flat;
        nearest_rules rules = {.limit = INFINITY, .region = region};
        set_nearest_height(&rules, search_grid(search), task->query.to[task->done],
                           task->ends[task->done].cell);
        task->finder.rules = rules;
        if (!task->finding && task->done) nav_nearest_also(&task->finder, point);
        if (!task->finding && !task->done) nav_nearest_begin(&task->finder, rules, point);
        task->finding = true;
        TRY(nav_nearest_step(search, &task->finder));
        task->finding = false;
    }
    return begin_nearest_search(search, task);
}

// Regions know nothing of stops, so this searches all that is in reach.
static nav_result begin_search_with_stops(nav_search *search, path_task *task) {
    for (size_t i = 0; i < task->query.to_count; i++) {
        box bounds = search_view(search)->map->bounds;
        nav_cell cell = cell_holding(task->ends[i].point);
        cell = (nav_cell){MAX(bounds.x0, MIN(cell.col, bounds.x1 - 1)),
                          MAX(bounds.y0, MIN(cell.row, bounds.y1 - 1))};
        task->goal_list[i] =
            nav_goal_create(search_view(search)->map, task->ends[i].point, &cell, 0);
        task->goal_list[i].has_cell = false;
    }
    nav_view_rewind(search_view(search));
    begin_search(task, task->goal_list, task->query.to_count, search_nearest);
    search_run run = task->search.run;
    run.seeks_nearest = true;
    nav_route_search_begin(&task->search, run);
    return NAV_OK;
}

static nav_result handle_no_path(nav_search *search, path_task *task) {
    if (!task->query.partial) return finish_route(search, task, failure(task));
    task->done = 0;
    task->next = has_stops(&task->query.stops) ? begin_search_with_stops : find_nearest_cells;
    return NAV_OK;
}

static nav_result search_goals(nav_search *search, path_task *task) {
    TRY(nav_route_search_step(search, &task->search));
    if (task->search.unreachable) return handle_no_path(search, task);
    bool arrived = task->search.run.end == RUN_ARRIVED;
    return finish_route(search, task, arrived ? NAV_PATH_FOUND : NAV_PATH_BUDGET_EXCEEDED);
}

static nav_result place_goal(nav_search *search, path_task *task, size_t index) {
    endpoint *end = &task->ends[index];
    double range = length_in_cells(search_grid(search), task->query.within);
    if (!task->finding)
        TRY(nav_endpoint_step(search, &task->snap_state, task->query.to[index], AS_GOAL,
                              task->query.snap, end));
    task->goal_list[index] =
        nav_goal_create(search_view(search)->map, end->point, end->fits ? &end->cell : NULL, range);
    task->any_goal |= end->fits;
    if (task->any_goal || range == 0) return NAV_OK;
    if (!task->finding)
        nav_nearest_begin(&task->finder, (nearest_rules){.limit = range}, end->point);
    task->finding = true;
    TRY(nav_nearest_step(search, &task->finder));
    task->finding = false;
    task->any_goal = task->finder.cells.count;
    return NAV_OK;
}

// The same where sight or stops rule out some of a goal's cells.
static nav_result place_narrow_goal(nav_search *search, path_task *task, size_t index) {
    const nav_path_query *query = &task->query;
    endpoint *end = &task->ends[index];
    search_goal *goal = &task->goal_list[index];
    if (!task->is_narrowing) {
        TRY(nav_endpoint_step(search, &task->snap_state, query->to[index], AS_GOAL, query->snap,
                              end));
        bool has_cell = end->fits && may_stop(&task->stops.cells, end->cell);
        *goal = nav_goal_create(search_view(search)->map, end->point, has_cell ? &end->cell : NULL,
                                length_in_cells(search_grid(search), query->within));
        goal->except = &task->stops.cells.no_stop;
        task->is_narrowing = true;
        task->rows_tried = 0;
    }
    if (query->need_sight && !goal->only)
        TRY(nav_goal_sight_step(search, &task->sight, &query->eye, goal));
    while (!task->any_goal && task->rows_tried < goal->area.y1 - goal->area.y0) {
        task->any_goal =
            nav_goal_row_has_stand(goal, search_view(search), goal->area.y0 + task->rows_tried++);
        if (spend(search, 0)) return NAV_PENDING;
    }
    task->is_narrowing = false;
    return NAV_OK;
}

// The same for a goal with a range on several floors.
static nav_result place_split_goal(nav_search *search, path_task *task, size_t index) {
    const nav_path_query *query = &task->query;
    const nav_grid *grid = search_grid(search);
    if (!task->is_narrowing) {
        TRY(nav_endpoint_step(search, &task->snap_state, query->to[index], AS_GOAL, query->snap,
                              &task->ends[index]));
        task->splitter = nav_goal_split_begin(grid, query->to[index], &task->ends[index],
                                              length_in_cells(grid, query->within),
                                              query->need_sight ? &query->eye : NULL);
        task->splitter.place = index;
        task->is_narrowing = true;
    }
    TRY(nav_goal_split_step(search, &task->splitter, &task->parts));
    task->any_goal = task->parts.count;
    task->is_narrowing = false;
    return NAV_OK;
}

static nav_result place_goals(nav_search *search, path_task *task) {
    bool is_split = grid_floors(search_grid(search)) && task->query.within > 0;
    bool is_narrow = task->query.need_sight || task->query.stops.no_stop_count;
    if (has_stops(&task->query.stops))
        TRY(nav_stops_step(search, &task->stops, &task->query.stops, &task->context.body));
    while (task->done < task->query.to_count) {
        TRY((is_split    ? place_split_goal
             : is_narrow ? place_narrow_goal
                         : place_goal)(search, task, task->done));
        task->done++;
        if (spend(search, 50)) return NAV_PENDING;
    }
    if (!task->any_goal) return handle_no_path(search, task);
    begin_search(task, is_split ? task->parts.items : task->goal_list,
                 is_split ? task->parts.count : task->query.to_count, search_goals);
    return NAV_OK;
}

static nav_result follow_field(nav_search *search, path_task *task) {
    search_run *run = &task->search.run;
    nav_cell at = run->route.count ? run->route.items[run->route.count - 1].cell : task->start.cell;
    if (nav_field_distance(task->field, at) < 0)
        return finish_route(search, task, NAV_PATH_UNREACHABLE);
    nav_route_extend(&search->scratch, &run->route, at, NULL);
    for (uint8_t direction;
         (direction = nav_field_direction(task->field, at)) != NAV_NO_DIRECTION;) {
        if (run->expanded == MIN(task->query.max_steps, task->query.max_expanded))
            return finish_route(search, task, NAV_PATH_BUDGET_EXCEEDED);
        const directed_link *via =
            direction == NAV_TAKE_LINK ? nav_field_directed_link(task->field, at) : NULL;
        run->expanded += !is_seam(via);
        at = via ? via->ends[LINK_TO] : stepped(at, direction);
        nav_route_extend(&search->scratch, &run->route, at, via);
        if (spend(search, 20)) return NAV_PENDING;
    }
    return finish_route(search, task, NAV_PATH_FOUND);
}

static nav_result place_start(nav_search *search, path_task *task) {
    TRY(nav_context_step(search, &task->context));
    TRY(nav_endpoint_step(search, &task->snap_state, task->query.from, AS_START, task->query.snap,
                          &task->start));
    if (!task->start.fits) return finish_route(search, task, NAV_PATH_START_BLOCKED);
    task->path.start_snapped = task->start.snapped;
    task->next = task->field ? follow_field : place_goals;
    return NAV_OK;
}

static nav_result step(nav_search *search, void *state) {
    path_task *task = state;
    while (task->next && !search->out_of_memory) TRY(task->next(search, task));
    return NAV_OK;
}

static void clean_up(void *state) {
    nav_context_clean_up(state);
    release(((path_task *)state)->field);
}

static const task_kind kind = {step, clean_up, sizeof(path_task)};

static nav_result check_field_query(nav_search *search, const nav_path_query *query) {
    const char *other = query->to_count                               ? "to"
                        : query->body.has_radius                      ? "radius"
                        : query->body.size                            ? "agentSize"
                        : query->body.profile && *query->body.profile ? "profile"
                        : query->avoid_count                          ? "avoid"
                        : query->within > 0                           ? "within"
                        : query->need_sight                           ? "needSight"
                        : query->stops.no_stop_count                  ? "noStop"
                        : query->stops.must_stop_count                ? "mustStop"
                        : query->partial                              ? "partial"
                        : query->turn_cost > 0                        ? "turnCost"
                                                                      : NULL;
    if (!other) return NAV_OK;
    return nav_fail(search, NAV_INVALID,
                    "field and %s are both set; a field has its own goals, body, walls and costs",
                    other);
}

static nav_result check_margin(nav_search *search, const nav_path_query *query) {
    TRY(nav_require_squares(search, &search_grid(search)->def, "margin"));
    if (!query->smooth) return nav_fail(search, NAV_INVALID, "margin is set, but smooth is not");
    if ((query->field ? nav_field_definition(query->field)->body : query->body).size)
        return nav_fail(search, NAV_INVALID,
                        "margin and agentSize are both set; only a point or a disc keeps a margin");
    return nav_check_range(search, "margin", query->margin, 0,
                           NAV_MAX_BODY_CELLS * search_grid(search)->def.cell_size);
}

static nav_result check_query(nav_search *search, const nav_path_query *query) {
    TRY(nav_check_place(search, "from", query->from));
    if (query->field)
        TRY(check_field_query(search, query));
    else if (query->to_count == 1)
        TRY(nav_check_place(search, "to", query->to[0]));
    else
        TRY(nav_check_places(search, "toAny", query->to, query->to_count));
    TRY(nav_check_range(search, "output", query->output, 0, NAV_OUTPUT_COST));
    if ((query->smooth || query->follow_ground) && query->output != NAV_OUTPUT_POINTS)
        return nav_fail(search, NAV_INVALID, "%s is set, but output is not POINTS",
                        query->smooth ? "smooth" : "followGround");
    if (query->margin != 0) TRY(check_margin(search, query));
    if (query->turn_cost != 0)
        TRY(nav_check_range(search, "turnCost", query->turn_cost, 0, NAV_MAX_TURN_COST));
    if (query->turn_cost != 0) TRY(nav_refuse_floors(search, search_grid(search), "turnCost"));
    TRY(check_not_negative(search, "snap", query->snap));
    TRY(check_not_negative(search, "within", query->within));
    TRY(nav_check_need_sight(search, query->need_sight, query->within, &query->eye));
    TRY(nav_check_stops(search, &query->stops));
    if (query->smooth && query->stops.must_stop_count)
        return nav_fail(search, NAV_INVALID,
                        "smooth and mustStop are both set; a shortcut could cross such a shape");
    return check_not_negative(search, "maxCost", query->max_cost);
}

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_path_query *query) {
    const nav_field *field = retain(query->field); // it may be the result of the task before
    path_task *task = nav_task_start(search, &kind, field ? nav_field_grid(field) : grid);
    if (!task) {
        release(field);
        return NAV_NO_MEMORY;
    }
    task->field = field;
    task->query = *query;
    task->next = place_start;
    task->path.goal = -1;
    TRY(check_query(search, query));
    task->ends = arena_take(&search->scratch, (query->to_count + 1) * sizeof *task->ends);
    task->goal_list = arena_take(&search->scratch, (query->to_count + 1) * sizeof *task->goal_list);
    return nav_context_begin(search, &task->context,
                             field ? nav_field_definition(field)->body : query->body, query->avoid,
                             query->avoid_count);
}

nav_result nav_path_begin(nav_search *search, const nav_grid *grid, const nav_path_query *query) {
    return nav_task_begun(search, begin(search, grid, query));
}

nav_result nav_path_begin_with_shared_moves(nav_search *search, const nav_grid *grid,
                                            const nav_path_query *query) {
    nav_result result = begin(search, grid, query);
    if (result == NAV_OK) nav_body_share_moves(grid, &((path_task *)search->task)->context.body);
    return nav_task_begun(search, result);
}

const nav_path *nav_path_result(const nav_search *search) {
    return &((path_task *)nav_task_finished(search, &kind))->path;
}

nav_result nav_find_path(nav_search *search, const nav_grid *grid, const nav_path_query *query,
                         nav_path *path) {
    TRY(nav_search_run(search, nav_path_begin(search, grid, query)));
    *path = *nav_path_result(search);
    return NAV_OK;
}
