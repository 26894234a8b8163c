// The library's calls, in the short forms that the benchmarks use.
#include "bench.h"

void run(nav_result begun) {
    if (nav_search_run(search, begun) != NAV_OK) die(nav_search_error(search));
}

nav_grid *grid_of(const map *level) {
    nav_grid_def def = nav_grid_defaults();
    def.cols = level->cols;
    def.rows = level->rows;
    run(nav_grid_begin(search, &def, (nav_costs){.bytes = level->costs}));
    return nav_grid_result(search);
}

void apply(nav_grid **grid, nav_edit edit) {
    run(nav_edit_begin(search, *grid, &edit));
    const nav_grid *next = nav_edit_result(search)->grid;
    if (!next) return;
    nav_grid_release(*grid);
    *grid = nav_grid_retain(next);
}

nav_op block_op(const char *id, int col, int row, int side) {
    return (nav_op){.kind = NAV_OP_PUT_OBSTACLE,
                    .obstacle = {id, {.cells = {col, row, side, side}}}};
}

const nav_path *find(const nav_grid *grid, nav_path_query options, nav_cell from, nav_cell to) {
    options.from = nav_place_cell(from.col, from.row);
    options.to = (nav_place[]){nav_place_cell(to.col, to.row)};
    options.to_count = 1;
    run(nav_path_begin(search, grid, &options));
    return nav_path_result(search);
}

nav_field *build_field(const nav_grid *grid, nav_cell goal) {
    nav_goal only = {nav_place_cell(goal.col, goal.row)};
    run(nav_field_begin(search, grid, &(nav_field_def){.goals = &only, .goal_count = 1}));
    return nav_field_result(search);
}

nav_grid *baked_at(const nav_grid *grid, nav_bake_level level) {
    run(nav_bake_level_begin(search, grid, &(nav_bake_def){level}));
    return nav_bake_result(search);
}

nav_grid *baked(const nav_grid *grid) {
    return baked_at(grid, NAV_BAKE_QUICK);
}
