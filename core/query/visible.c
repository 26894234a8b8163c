// What can be seen from a place.
#include "analysis/field_of_view.h"
#include "moves/query_context.h"
#include "nav/query.h"

typedef struct {
    query_context context;
    nav_visible_query query;
    sight_rules rules;
    field_of_view view;
    bool has_begun;
    int32_t rows_listed;
    ARRAY(nav_cell) cells;
    nav_visible visible;
} visible_task;

static view_def view_def_of(const nav_grid *grid, const nav_visible_query *query) {
    nav_place from = query->from;
    view_def def = {from.is_cell ? map_centre(&grid->default_map, from.cell)
                                 : from_world(grid, from.point),
                    length_in_cells(grid, query->range), .marks_walls = true};
    if (query->angle == 0) return def;
    double scale = MAX(fabs(query->facing.x), fabs(query->facing.y));
    nav_point facing = {query->facing.x / scale, query->facing.y / scale};
    double length = hypot(facing.x, facing.y);
    def.facing = (nav_point){facing.x / length, facing.y / length};
    def.cosine = cos(query->angle / 2 * M_PI / 180);
    return def;
}

static nav_result list_cells(nav_search *search, visible_task *task) {
    cell_set seen = visible_cells(&task->view);
    box area = view_area(&task->view);
    size_t most = task->query.max_cells ? task->query.max_cells : SIZE_MAX;
    while (task->rows_listed < area.y1 - area.y0 && task->cells.count <= most) {
        int32_t row = area.y0 + task->rows_listed++;
        for (int32_t chunk_col = seen.chunks.x0; chunk_col < seen.chunks.x1; chunk_col++)
            for (uint64_t left = cell_set_row(&seen, chunk_col, row); left;)
                ARRAY_PUSH(&search->scratch, &task->cells,
                           (nav_cell){chunk_col * CHUNK + take_bit(&left), row});
        if (spend(search, 2 * (area.x1 - area.x0))) return NAV_PENDING;
    }
    task->visible =
        (nav_visible){task->cells.items, MIN(task->cells.count, most), task->cells.count > most};
    return NAV_OK;
}

static nav_result step(nav_search *search, void *state) {
    visible_task *task = state;
    if (!task->has_begun) {
        TRY(nav_context_step(search, &task->context));
        const grid_view *view = search_view(search);
        nav_sight_rules_init(&task->rules, view->grid, view->body.profile, &task->query.eye);
        TRY(nav_field_of_view_begin(search, &task->view, &task->rules,
                                    view_def_of(view->grid, &task->query)));
        task->has_begun = true;
    }
    TRY(nav_field_of_view_step(search, &task->view));
    return list_cells(search, task);
}

static const task_kind kind = {step, nav_context_clean_up, sizeof(visible_task)};

static nav_result check_cone(nav_search *search, const nav_visible_query *query) {
    TRY(nav_check_range(search, "angle", query->angle, 0, 360));
    TRY(nav_check_finite(search, "facing.x", query->facing.x));
    TRY(nav_check_finite(search, "facing.y", query->facing.y));
    bool has_facing = query->facing.x != 0 || query->facing.y != 0;
    if (has_facing == (query->angle > 0)) return NAV_OK;
    return nav_fail(search, NAV_INVALID,
                    has_facing ? "facing is set, but angle is not"
                               : "angle is set, but facing is missing or zero");
}

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_visible_query *query) {
    visible_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    task->query = *query;
    TRY(nav_refuse_floors(search, grid, "GetVisible"));
    TRY(nav_check_place(search, "from", query->from));
    TRY(check_not_negative(search, "range", query->range));
    TRY(check_cone(search, query));
    TRY(nav_check_eye_height(search, &query->eye));
    nav_body point = {.has_radius = true, .profile = query->eye.profile};
    return nav_context_begin(search, &task->context, point, query->avoid, query->avoid_count);
}

nav_result nav_visible_begin(nav_search *search, const nav_grid *grid,
                             const nav_visible_query *query) {
    return nav_task_begun(search, begin(search, grid, query));
}

const nav_visible *nav_visible_result(const nav_search *search) {
    return &((visible_task *)nav_task_finished(search, &kind))->visible;
}
