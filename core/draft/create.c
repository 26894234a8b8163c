// A new grid is an edit of a grid of walls.
#include "draft/create.h"

typedef struct {
    grid_draft draft;
    nav_op fills[2]; // costs, heights
    floor_maker floors;
} creation;

static nav_result step(nav_search *search, void *state) {
    creation *task = state;
    TRY(nav_draft_step(search, &task->draft));
    if (task->floors.layout) {
        TRY(nav_floor_maker_step(search, &task->floors, &task->draft));
        TRY(nav_draft_step(search, &task->draft)); // indexes the seams
    }
    task->draft.grid->def.revision = search_grid(search)->def.revision;
    task->draft.grid->default_map.last_cheaper_edit = task->draft.grid->edit_number;
    return NAV_OK;
}

static void clean_up(void *state) {
    nav_draft_close(&((creation *)state)->draft);
    release(((creation *)state)->floors.layout);
}

static const task_kind kind = {step, clean_up, sizeof(creation)};

static nav_result check_relief(nav_search *search, const nav_relief *relief) {
    TRY(check_not_negative(search, "maxStep", relief->max_step));
    TRY(check_not_negative(search, "maxFaceSlope", relief->max_face_slope));
    TRY(nav_check_range(search, "maxSlope", relief->max_slope, 0, NAV_MAX_SLOPE));
    TRY(nav_check_range(search, "slopePenalty", relief->slope_penalty, 0, NAV_MAX_SLOPE_PENALTY));
    return nav_check_range(search, "minHeight", relief->min_height, -INFINITY, NAV_MAX_HEIGHT);
}

static nav_result check_layout(nav_search *search, const nav_grid_def *def) {
    TRY(nav_check_range(search, "layout", def->layout, 0, NAV_LAYOUT_HEX_EVEN_COLS));
    if (def->line_spacing != 0 && !is_hex(def->layout))
        return nav_fail(search, NAV_INVALID, "lineSpacing is set, but layout is SQUARE");
    if (def->line_spacing != 0)
        TRY(nav_check_range(search, "lineSpacing", def->line_spacing, def->cell_size / 8,
                            def->cell_size * 8));
    if (def->diagonal) TRY(nav_require_squares(search, def, "diagonal"));
    if (def->relief.enabled) TRY(nav_require_squares(search, def, "heightfield"));
    return nav_check_hex_radius(search, def, def->radius);
}

static nav_result check_def(nav_search *search, const nav_grid_def *def) {
    const double far = NAV_MAX_OFFSET;
    TRY(nav_check_range(search, "cols", def->cols, 1, NAV_MAX_SIDE));
    TRY(nav_check_range(search, "rows", def->rows, 1, NAV_MAX_SIDE));
    TRY(nav_check_range(search, "firstCell.col", def->first_cell.col, -far, far));
    TRY(nav_check_range(search, "firstCell.row", def->first_cell.row, -far, far));
    TRY(nav_check_range(search, "cellSize", def->cell_size, 1e-6, 1e9));
    double size = def->cell_size;
    TRY(nav_check_range(search, "origin.x", def->origin.x, -far * size, far * size));
    TRY(nav_check_range(search, "origin.y", def->origin.y, -far * size, far * size));
    TRY(nav_check_range(search, "diagonal", def->diagonal, 0, NAV_DIAGONAL_NEVER));
    TRY(nav_check_range(search, "revision", (double)def->revision, 1, INFINITY));
    return nav_check_range(search, "radius", def->radius, 0, NAV_MAX_BODY_CELLS * size);
}

static nav_result begin(nav_search *search, const nav_grid_def *def, nav_costs costs,
                        const void *heights) {
    creation *task = nav_task_start(search, &kind, NULL);
    if (!task) return NAV_NO_MEMORY;
    TRY(check_def(search, def));
    TRY(check_layout(search, def));
    if (def->relief.enabled != (heights != NULL))
        return nav_fail(search, NAV_INVALID, "heights and a relief go together");
    if (heights) TRY(check_relief(search, &def->relief));
    if (costs.bytes && costs.floats)
        return nav_fail(search, NAV_INVALID, "costBytes and costFloats are both set; give one");
    search->input = nav_grid_create_empty(search->memory, def);
    if (!search_grid(search)) return NAV_NO_MEMORY;
    nav_rect all = rect_of_box(search_grid(search)->default_map.bounds);
    task->fills[1] = (nav_op){.kind = NAV_OP_PATCH_HEIGHTS,
                              .patch = {.area = all, .costs = {.floats = heights}}};
    task->fills[0] =
        costs.bytes || costs.floats
            ? (nav_op){.kind = NAV_OP_PATCH, .patch = {.area = all, .costs = costs}}
            : (nav_op){.kind = NAV_OP_SET, .set = {.shape = {.cells = all}, .cost = 1}};
    return nav_draft_begin(search, &task->draft, search_grid(search), task->fills, heights ? 2 : 1);
}

nav_result nav_grid_begin(nav_search *search, const nav_grid_def *def, nav_costs costs) {
    return nav_task_begun(search, begin(search, def, costs, NULL));
}

nav_result nav_heightfield_begin(nav_search *search, const nav_grid_def *def, nav_costs costs,
                                 const void *heights) {
    return nav_task_begun(search, begin(search, def, costs, heights));
}

static nav_result begin_walling(nav_search *search, const nav_grid *grid, const char *profile,
                                const nav_shape *shapes, size_t count) {
    creation *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    TRY(nav_check_count(search, "avoid", count, 1, NAV_MAX_PLACES));
    return nav_draft_avoiding(search, &task->draft, grid, profile, shapes, count);
}

nav_result nav_walling_begin(nav_search *search, const nav_grid *grid, const char *profile,
                             const nav_shape *shapes, size_t count) {
    return nav_task_begun(search, begin_walling(search, grid, profile, shapes, count));
}

static nav_result begin_floors(nav_search *search, const nav_grid_def *def,
                               const nav_floors *floors) {
    creation *task = nav_task_start(search, &kind, NULL);
    if (!task) return NAV_NO_MEMORY;
    TRY(check_def(search, def));
    TRY(check_layout(search, def));
    if (!def->relief.enabled)
        return nav_fail(search, NAV_INVALID, "floors and a relief go together");
    TRY(check_relief(search, &def->relief));
    if (is_hex(def->layout))
        return nav_fail(search, NAV_INVALID,
                        "floors need square cells, but the grid's layout is hexagonal");
    nav_grid_def stored = *def;
    TRY(nav_floor_maker_begin(search, &task->floors, floors, &stored));
    if (!(search->input = nav_grid_create_empty(search->memory, &stored))) return NAV_NO_MEMORY;
    size_t count;
    const nav_op *ops = nav_floor_ops(search, &task->floors, &count);
    return ops ? nav_draft_begin(search, &task->draft, search_grid(search), ops, count)
               : NAV_NO_MEMORY;
}

nav_result nav_floors_begin(nav_search *search, const nav_grid_def *def, const nav_floors *floors) {
    return nav_task_begun(search, begin_floors(search, def, floors));
}

nav_grid *nav_grid_result(nav_search *search) {
    return retain(((creation *)nav_task_finished(search, &kind))->draft.grid);
}
