// A path query from end to end: place the ends, search, fall back on a partial path, and report.
#include "body/reach.h"
#include "field/field.h"
#include "path/journey.h"
#include "path/report.h"
#include "search/input.h"
#include "search/setting.h"

typedef struct path_task path_task;
typedef nav_result stage(nav_search *search, path_task *task);

struct path_task {
    setting setting;
    nav_path_query query;
    const nav_field *field; // retained
    stage *next;            // each stage names the one after it
    snapper snapper;
    anchor start, *ends;
    goal *goals;
    size_t done; // goals that the current stage has dealt with
    bool any_goal;
    reach reachable;
    nearest finder;
    bool finding;
    aim target;
    journey journey;
    report report;
    nav_path path;
};

nav_path_query nav_path_defaults(void) {
    return (nav_path_query){
        .pruning = true, .max_steps = UINT64_MAX, .max_cost = INFINITY, .max_expanded = UINT64_MAX};
}

static nav_result write_report(nav_search *search, path_task *task) {
    TRY(nav_report_step(search, &task->report));
    task->next = NULL;
    return NAV_OK;
}

// Notes which goal the route ends in, and returns the point that it leads on to, if any.
static const anchor *name_winner(nav_search *search, path_task *task, const route *way) {
    nav_cell last = way->items[way->count - 1].cell;
    size_t index = 0;
    while (!nav_goal_holds(&task->goals[index], last)) index++;
    const goal *winner = &task->goals[index];
    anchor *end = &task->ends[index];
    task->path.goal = (int32_t)index;
    task->path.goal_snapped = end->snapped;
    if (winner->range == 0) return end;
    if (squared_distance(task->start.point, winner->point) <= squared_reach(winner->range) &&
        way->count == 1)
        return NULL;
    if (squared_distance(centre_of(last), winner->point) <= squared_reach(winner->range))
        *end = nav_anchor_at(&search->view, (nav_place){true, last, {0, 0}}, AS_GOAL);
    return end;
}

static nav_result conclude(nav_search *search, path_task *task, nav_path_status status) {
    route *way = &task->journey.run.way;
    bool trimmed = false;
    task->path.cost = nav_route_cost(&search->view, way, task->query.max_cost, &trimmed);
    task->path.status = trimmed && status == NAV_PATH_FOUND ? NAV_PATH_BUDGET_EXCEEDED : status;
    task->path.expanded = task->journey.run.expanded;
    task->report =
        (report){.query = &task->query, .way = way, .start = &task->start, .path = &task->path};
    if (search->starved) return NAV_NO_MEMORY;
    if (task->path.status == NAV_PATH_FOUND && task->field) {
        task->ends[0] = nav_anchor_at(
            &search->view, (nav_place){true, way->items[way->count - 1].cell, {0, 0}}, AS_GOAL);
        task->report.end = &task->ends[0];
    } else if (task->path.status == NAV_PATH_FOUND) {
        task->report.end = name_winner(search, task, way);
    }
    task->next = way->count ? write_report : NULL;
    return NAV_OK;
}

static nav_path_status failure(const path_task *task) {
    return task->any_goal ? NAV_PATH_UNREACHABLE : NAV_PATH_GOAL_BLOCKED;
}

static void set_out(path_task *task, const goal *goals, size_t count, stage *next) {
    nav_aim_init(&task->target, goals, count, task->start.cell);
    trip run = {.start = task->start.cell,
                .target = &task->target,
                .max_cost = task->query.max_cost,
                .max_expanded = task->query.max_expanded};
    nav_journey_begin(&task->journey, run, task->query.pruning);
    task->next = next;
}

static nav_result travel_nearby(nav_search *search, path_task *task) {
    TRY(nav_journey_step(search, &task->journey));
    return conclude(search, task, failure(task));
}

static nav_result aim_nearby(nav_search *search, path_task *task) {
    size_t count = task->finder.cells.count;
    goal *nearby = arena_take(&search->scratch, count * sizeof *nearby);
    if (!nearby || search->starved) return NAV_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const nav_cell *cell = &task->finder.cells.items[i];
        nearby[i] = nav_goal_create(search->view.map, centre_of(*cell), cell, 0);
    }
    nav_view_rewind(&search->view);
    set_out(task, nearby, count, travel_nearby);
    return NAV_OK;
}

// Finds the reachable cells that are nearest to any goal.
static nav_result look_nearby(nav_search *search, path_task *task) {
    uint32_t region;
    TRY(nav_reach_from(search, &task->reachable, task->start.cell, &region));
    for (; task->done < task->query.to_count; task->done++) {
        nav_point point = task->ends[task->done].point;
        nearest_rules rules = {INFINITY, region, false, false};
        if (!task->finding && task->done) nav_nearest_also(&task->finder, point);
        if (!task->finding && !task->done) nav_nearest_begin(&task->finder, rules, point);
        task->finding = true;
        TRY(nav_nearest_step(search, &task->finder));
        task->finding = false;
    }
    return aim_nearby(search, task);
}

static nav_result give_up(nav_search *search, path_task *task) {
    if (!task->query.partial) return conclude(search, task, failure(task));
    task->done = 0;
    task->next = look_nearby;
    return NAV_OK;
}

static nav_result travel(nav_search *search, path_task *task) {
    TRY(nav_journey_step(search, &task->journey));
    if (task->journey.unreachable) return give_up(search, task);
    bool arrived = task->journey.run.end == TRIP_ARRIVED;
    return conclude(search, task, arrived ? NAV_PATH_FOUND : NAV_PATH_BUDGET_EXCEEDED);
}

static nav_result place_goal(nav_search *search, path_task *task, size_t index) {
    anchor *end = &task->ends[index];
    double range = length_in_cells(search->grid, task->query.within);
    if (!task->finding)
        TRY(nav_anchor_step(search, &task->snapper, task->query.to[index], AS_GOAL,
                            task->query.snap, end));
    task->goals[index] =
        nav_goal_create(search->view.map, end->point, end->fits ? &end->cell : NULL, range);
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

static nav_result place_goals(nav_search *search, path_task *task) {
    while (task->done < task->query.to_count) {
        TRY(place_goal(search, task, task->done));
        task->done++;
        if (spend(search, 50)) return NAV_PENDING;
    }
    if (!task->any_goal) return give_up(search, task);
    set_out(task, task->goals, task->query.to_count, travel);
    return NAV_OK;
}

static nav_result follow_field(nav_search *search, path_task *task) {
    trip *run = &task->journey.run;
    nav_cell at = run->way.count ? run->way.items[run->way.count - 1].cell : task->start.cell;
    if (nav_field_distance(task->field, at) < 0)
        return conclude(search, task, NAV_PATH_UNREACHABLE);
    nav_route_extend(&search->scratch, &run->way, at, NULL);
    for (uint8_t direction;
         (direction = nav_field_direction(task->field, at)) != NAV_NO_DIRECTION;) {
        if (run->expanded == MIN(task->query.max_steps, task->query.max_expanded))
            return conclude(search, task, NAV_PATH_BUDGET_EXCEEDED);
        run->expanded++;
        const hop *via = direction == NAV_TAKE_LINK ? nav_field_hop(task->field, at) : NULL;
        at = via ? via->ends[HOP_TO] : stepped(at, direction);
        nav_route_extend(&search->scratch, &run->way, at, via);
        if (spend(search, 20)) return NAV_PENDING;
    }
    return conclude(search, task, NAV_PATH_FOUND);
}

static nav_result place_start(nav_search *search, path_task *task) {
    TRY(nav_setting_step(search, &task->setting));
    TRY(nav_anchor_step(search, &task->snapper, task->query.from, AS_START, task->query.snap,
                        &task->start));
    if (!task->start.fits) return conclude(search, task, NAV_PATH_START_BLOCKED);
    task->path.start_snapped = task->start.snapped;
    task->next = task->field ? follow_field : place_goals;
    return NAV_OK;
}

static nav_result step(nav_search *search, void *state) {
    path_task *task = state;
    while (task->next && !search->starved) TRY(task->next(search, task));
    return NAV_OK;
}

static void clean_up(void *state) {
    nav_setting_clean_up(state);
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
                        : query->partial                              ? "partial"
                                                                      : NULL;
    if (!other) return NAV_OK;
    return nav_fail(search, NAV_INVALID,
                    "field and %s are both set; a field has its own goals, body and walls", other);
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
    if (query->smooth && query->output != NAV_OUTPUT_POINTS)
        return nav_fail(search, NAV_INVALID, "smooth is set, but output is not POINTS");
    TRY(check_not_negative(search, "snap", query->snap));
    TRY(check_not_negative(search, "within", query->within));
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
    task->goals = arena_take(&search->scratch, (query->to_count + 1) * sizeof *task->goals);
    return nav_setting_begin(search, &task->setting,
                             field ? nav_field_definition(field)->body : query->body, query->avoid,
                             query->avoid_count);
}

nav_result nav_path_begin(nav_search *search, const nav_grid *grid, const nav_path_query *query) {
    return nav_task_begun(search, begin(search, grid, query));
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
