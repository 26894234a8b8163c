// Paths on baked levels and on their edited clones, and what baking costs.
#include "bench.h"

enum { OBSTACLES = 50, OBSTACLE_SIDE = 2 };

static void clear_block(map *level, nav_cell first) {
    for (int y = first.row; y < first.row + OBSTACLE_SIDE && y < level->rows; y++)
        for (int x = first.col; x < first.col + OBSTACLE_SIDE && x < level->cols; x++)
            level->costs[y * level->cols + x] = 0;
}

// Queries that lose their path are left out: the yardstick would flood the map for each.
static double ratio_with_obstacles(const nav_grid *level_grid, const map *level) {
    map room = *level;
    size_t size = (size_t)level->cols * level->rows;
    REQUIRE(room.costs = malloc(size));
    memcpy(room.costs, level->costs, size);
    nav_grid *grid = nav_grid_clone(level_grid, 1, 1);
    seed_random(1);
    for (int i = 0; i < OBSTACLES; i++) {
        char id[16];
        snprintf(id, sizeof id, "%d", i);
        nav_cell at = random_open_cell(level);
        apply(&grid, (nav_edit){(nav_op[]){block_op(id, at.col, at.row, OBSTACLE_SIDE)}, 1});
        clear_block(&room, at);
    }
    save_map(&room);
    measure_yardstick(&room);
    check_costs(grid, &room);
    int count = 0;
    for (int i = 0; i < room.query_count; i++)
        if (room.queries[i].cost >= 0) room.queries[count++] = room.queries[i];
    bool lost_some = count < room.query_count;
    REQUIRE(room.query_count = count);
    if (lost_some) save_map(&room);
    measure_yardstick(&room);
    double time = time_queries(grid, nav_path_defaults(), room.queries, room.query_count);
    nav_grid_release(grid);
    free(room.costs);
    return room.yardstick / time;
}

void bench_bakes(map_set *set) {
    printf("\nBaked paths on %-11s %10s %8s %12s %8s %10s %10s\n", set->name, "navd us", "ratio",
           "50 obstacles", "bake ms", "in fields", "bytes/cell");
    mean all = {0}, edited = {0};
    double slowest = 0, largest = 0;
    for (map *level = set->maps; level < set->maps + set->count; level++) {
        measure_yardstick(level);
        nav_grid *plain = grid_of(level);
        double started = cpu_micros();
        nav_grid *grid = baked(plain);
        double baking = cpu_micros() - started;
        double fields =
            baking / yardstick_field(level, level->queries[level->query_count / 2].to, NULL);
        double bytes =
            (double)(nav_grid_statistics(grid).bytes - nav_grid_statistics(plain).bytes) /
            level->cols / level->rows;
        check_costs(grid, level);
        double time = time_queries(grid, nav_path_defaults(), level->queries, level->query_count);
        printf("  %-24s %10.1f %8.1f %12.1f %8.0f %10.1f %10.1f\n", level->name, time,
               add_to_mean(&all, level->yardstick / time),
               add_to_mean(&edited, ratio_with_obstacles(grid, level)), baking / 1000, fields,
               bytes);
        slowest = fmax(slowest, fields);
        largest = fmax(largest, bytes);
        nav_grid_release(grid);
        nav_grid_release(plain);
    }
    report_speed("baked paths, times faster than the yardstick", geometric(all),
                 target_for(set, 120, 60));
    report_speed("the same on a clone with 50 obstacles", geometric(edited),
                 target_for(set, 60, 0));
    report_at_most("the slowest bake, in yardstick fields", slowest, 100);
    report_at_most("the largest bake, in bytes per cell", largest, 48);
}
