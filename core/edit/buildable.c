// Where a one-cell obstacle would leave a guard holding. For a body of one cell, those are the
// cells that are no articulation points. A larger body loses many cells to one obstacle, and thin
// walls and links need more than neighbours, so there one route is found for each `from`, and only
// the cells along those routes are tried, one by one.
#include "edit/cuts.h"
#include "edit/draft.h"
#include "edit/guard.h"
#include "path/journey.h"
#include "search/anchor.h"

enum { SUSPECT = 4 }; // in the mask, beside the values of cuts.h

typedef struct buildable_task buildable_task;
struct buildable_task {
    draft trial;
    nav_guard guard;
    body walker;
    guard_check check;
    uint8_t *mask;
    nav_result (*next)(nav_search *search, buildable_task *task);
    size_t done; // of what the current stage goes through
    bool busy;   // with the item `done`
    cut_finder cuts;
    goal *goals;
    aim target;
    journey journey;
    nav_op block;
};

static nav_result go_on(buildable_task *task, nav_result (*next)(nav_search *, buildable_task *)) {
    task->next = next;
    task->done = 0;
    return NAV_OK;
}

static void suspect(const surface *map, uint8_t *mask, box area) {
    area = box_overlap(area, map->bounds);
    for (nav_cell cell = {0, area.y0}; cell.row < area.y1; cell.row++)
        for (cell.col = area.x0; cell.col < area.x1; cell.col++)
            if (mask[box_index(map->bounds, cell)] == CUT_SPARE)
                mask[box_index(map->bounds, cell)] = SUSPECT;
}

// Holds every cell where a wall could change how the body stands on `cell` or steps to the next.
static box sway_of(const body *walker, nav_cell cell) {
    if (walker->kind != BODY_SQUARE)
        return box_grown(box_of_cell(cell), (int32_t)(walker->radius + 1.75));
    return (box){cell.col - 1, cell.row - 1, cell.col + walker->size + 1,
                 cell.row + walker->size + 1};
}

static nav_result try_cell(nav_search *search, buildable_task *task, nav_cell cell) {
    if (!task->busy) {
        nav_view_close(&search->view);
        task->block = (nav_op){.kind = NAV_OP_SET,
                               .set = {{.cells = {cell.col, cell.row, 1, 1}}, 0},
                               .profiles = {&task->guard.body.profile, 1}};
        TRY(nav_draft_begin(search, &task->trial, search->grid, &task->block, 1));
        task->busy = true;
    }
    if (!search->view.grid) {
        TRY(nav_draft_step(search, &task->trial));
        nav_view_open(&search->view, task->trial.grid, &task->walker);
    }
    TRY(nav_guard_step(search, &task->check, &task->guard));
    task->busy = false;
    return NAV_OK;
}

static nav_result try_suspects(nav_search *search, buildable_task *task) {
    box bounds = search->grid->ground.bounds;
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
    while (is_disc(&task->walker) && task->done < guard->from_count + guard->to_count) {
        size_t i = task->done++;
        nav_place place = i < guard->from_count ? guard->from[i] : guard->to[i - guard->from_count];
        box sway = sway_of(
            &task->walker,
            nav_anchor_at(&search->view, place, i < guard->from_count ? AS_START : AS_GOAL).cell);
        suspect(search->view.map, task->mask,
                box_grown(sway, task->walker.kind == BODY_DISC ? 2 : 0));
        if (spend(search, 100 + (int64_t)box_area(sway))) return NAV_PENDING;
    }
    return go_on(task, try_suspects);
}

static void suspect_route(nav_search *search, buildable_task *task, const route *way) {
    nav_cell at = way->items[0].cell;
    for (size_t i = 0; i < way->count;) {
        suspect(search->view.map, task->mask, sway_of(&task->walker, at));
        spend(search, (int64_t)box_area(sway_of(&task->walker, at)));
        if (same_cell(at, way->items[i].cell) && ++i == way->count) break;
        at = step_towards(at, &way->items[i]);
    }
}

static nav_result find_routes(nav_search *search, buildable_task *task) {
    const nav_guard *guard = &task->guard;
    for (; task->done < guard->from_count; task->done++) {
        if (!task->busy) {
            nav_view_rewind(&search->view);
            nav_cell start = nav_anchor_at(&search->view, guard->from[task->done], AS_START).cell;
            nav_aim_init(&task->target, task->goals, guard->to_count, start);
            trip run = {.start = start,
                        .target = &task->target,
                        .max_cost = INFINITY,
                        .max_expanded = UINT64_MAX};
            nav_journey_begin(&task->journey, run, true);
            task->busy = true;
        }
        TRY(nav_journey_step(search, &task->journey));
        if (search->starved) return NAV_NO_MEMORY;
        task->busy = false;
        suspect_route(search, task, &task->journey.run.way);
    }
    return go_on(task, suspect_places);
}

static nav_result aim_routes(nav_search *search, buildable_task *task) {
    view *scene = &search->view;
    task->goals = arena_take(&search->scratch, task->guard.to_count * sizeof *task->goals);
    for (size_t i = 0; task->goals && i < task->guard.to_count; i++) {
        anchor end = nav_anchor_at(scene, task->guard.to[i], AS_GOAL);
        task->goals[i] = nav_goal_create(scene->map, end.point, &end.cell, 0);
        suspect(scene->map, task->mask, sway_of(&task->walker, end.cell));
    }
    return go_on(task, find_routes);
}

static nav_result find_cuts(nav_search *search, buildable_task *task) {
    TRY(nav_cuts_step(search, &task->cuts));
    return go_on(task, suspect_places);
}

static nav_result mark_ends(nav_search *search, buildable_task *task) {
    view *scene = &search->view;
    const nav_guard *guard = &task->guard;
    nav_cell *sinks = arena_take(&search->scratch, guard->to_count * sizeof *sinks);
    if (!sinks) return NAV_NO_MEMORY;
    for (size_t i = 0; i < guard->from_count; i++) {
        anchor end = nav_anchor_at(scene, guard->from[i], AS_START);
        if (end.fits) task->mask[box_index(scene->map->bounds, end.cell)] = CUT_SOURCE;
    }
    for (size_t i = 0; i < guard->to_count; i++) {
        anchor end = nav_anchor_at(scene, guard->to[i], AS_GOAL);
        if (end.fits) task->mask[box_index(scene->map->bounds, sinks[i] = end.cell)] = CUT_SINK;
    }
    task->cuts.mask = task->mask;
    task->cuts.sinks = sinks;
    task->cuts.sink_count = guard->to_count;
    return go_on(task, find_cuts);
}

// If the guard fails already, no cell is buildable.
static nav_result fill_mask(nav_search *search, buildable_task *task) {
    box bounds = search->view.map->bounds;
    size_t cols = (size_t)search->grid->def.cols;
    bool holds = task->check.verdict == NAV_EDIT_ACCEPTED;
    while (task->done < box_area(bounds)) {
        nav_cell cell = box_cell(bounds, task->done);
        if (task->cuts.walk.orders)
            memset(task->cuts.walk.orders + task->done, 0, cols * sizeof(uint32_t));
        for (; cell.col < bounds.x1; cell.col++)
            task->mask[task->done++] = holds && read_cost(&search->view.cursor, cell) > 0;
        if (spend(search, 4 * (int64_t)cols)) return NAV_PENDING;
    }
    return go_on(task, !holds ? NULL : task->cuts.walk.orders ? mark_ends : aim_routes);
}

static nav_result check_guard(nav_search *search, buildable_task *task) {
    TRY(nav_guard_step(search, &task->check, &task->guard));
    const surface *map = search->view.map;
    if (task->walker.reach == 1 && !map->totals.fenced && !map->hops)
        task->cuts.walk.orders =
            arena_take(&search->scratch, box_area(search->view.map->bounds) * sizeof(uint32_t));
    return go_on(task, fill_mask);
}

static nav_result step(nav_search *search, void *state) {
    buildable_task *task = state;
    while (task->next && !search->starved) TRY(task->next(search, task));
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
    TRY(nav_guard_begin(search, &task->check, guard));
    TRY(nav_guard_open(search, grid, guard));
    task->walker = search->view.walker;
    return NAV_OK;
}

nav_result nav_buildable_begin(nav_search *search, const nav_grid *grid, const nav_guard *guard,
                               uint8_t *mask) {
    return nav_task_begun(search, begin(search, grid, guard, mask));
}
