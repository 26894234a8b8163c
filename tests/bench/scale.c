// What must not grow with the size of the grid.
#include "bench.h"

enum { EDITS = 2000 };

// The same ground at every size: one map, repeated.
static nav_grid *tiled_grid(const map *pattern, int side) {
    map level = {.cols = side, .rows = side, .costs = malloc((size_t)side * side)};
    REQUIRE(level.costs);
    for (int i = 0; i < side * side; i++)
        level.costs[i] =
            pattern->costs[i / side % pattern->rows * pattern->cols + i % side % pattern->cols];
    nav_grid *grid = grid_of(&level);
    free(level.costs);
    return grid;
}

// A one-cell obstacle moves about in the middle of the grid, and a path is asked past it.
static double time_edit_and_path(const map *pattern, const nav_cell spots[EDITS], int side,
                                 double radius) {
    nav_grid *grid = tiled_grid(pattern, side);
    nav_path_query options = nav_path_defaults();
    options.body = (nav_body){.has_radius = true, .radius = radius};
    int offset = side / 2 / pattern->cols * pattern->cols;
    double time = BEST_TIME(for (int i = 0; i < EDITS; i++) {
        int col = offset + spots[i].col, row = offset + spots[i].row;
        apply(&grid, (nav_edit){(nav_op[]){block_op("unit", col, row, 1)}, 1});
        REQUIRE(find(grid, options, (nav_cell){col - 4, row - 1}, (nav_cell){col + 4, row + 1})
                    ->status == NAV_PATH_FOUND);
    });
    nav_grid_release(grid);
    return time / EDITS;
}

static bool has_room(const map *level, nav_cell at) {
    for (int y = at.row - 3; y <= at.row + 3; y++)
        for (int x = at.col - 6; x <= at.col + 6; x++)
            if (x < 0 || y < 0 || x >= level->cols || y >= level->rows ||
                !level->costs[y * level->cols + x])
                return false;
    return true;
}

static void bench_edits(void) {
    map pattern = generate_map(128, 128, false);
    static nav_cell spots[EDITS];
    for (int i = 0; i < EDITS; i++) do
            spots[i] = random_open_cell(&pattern);
        while (!has_room(&pattern, spots[i]));
    for (int radius = 0; radius < 2; radius++) {
        double small = time_edit_and_path(&pattern, spots, 128, radius);
        double large = time_edit_and_path(&pattern, spots, 4096, radius);
        report_at_most(radius ? "an edit and a short path for radius 1 on 128x128, us"
                              : "an edit and a short path on 128x128, us",
                       small, 0);
        report_at_most("the same on 4096x4096, over that", large / small, 2);
    }
    free(pattern.costs);
}

static void bench_memory(void) {
    map level = generate_map(1024, 1024, false);
    nav_search_reset(search, 0);
    size_t before = nav_memory_used(memory);
    nav_grid *grid = grid_of(&level);
    nav_search_reset(search, 0);
    report_at_most("a 1024x1024 grid of one cost, MiB",
                   (nav_memory_used(memory) - before) / 1048576.0, 4);
    run(nav_probe_begin(search, grid, &(nav_probe_query){0}));
    nav_search_reset(search, 0);
    report_at_most("the same with its moves, jump tables and regions, MiB",
                   (nav_memory_used(memory) - before) / 1048576.0, 4);
    nav_grid_release(grid);
    free(level.costs);
}

static double field_time_per_cell(int side) {
    map level = generate_map(side, side, true);
    nav_grid *grid = grid_of(&level);
    nav_cell goal = {side / 2, side / 2};
    while (!has_room(&level, goal)) goal.col++;
    double time =
        BEST_TIME(nav_field_release(build_field(grid, goal)), nav_search_reset(search, SIZE_MAX));
    nav_grid_release(grid);
    free(level.costs);
    return time / side / side;
}

void bench_scale(void) {
    printf("\nScale, on generated maps\n");
    bench_memory();
    bench_edits();
    report_at_most("a field's time per cell on 4096x4096, over 1024x1024",
                   field_time_per_cell(4096) / field_time_per_cell(1024), 1.5);
}
