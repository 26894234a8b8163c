// Paths on maps of one cost that were given roads. Ground that costs twice the cheapest cell makes
// the octile estimate weak, for the yardstick and for navd.
#include "bench.h"

enum { ROAD_SPACING = 64, ROAD_WIDTH = 2 };

// False if the map has more than one cost already.
static bool add_roads(map *level) {
    for (int i = 0; i < level->cols * level->rows; i++) {
        if (level->costs[i] > 1) return false;
        int x = i % level->cols, y = i / level->cols;
        if (x % ROAD_SPACING >= ROAD_WIDTH && y % ROAD_SPACING >= ROAD_WIDTH) level->costs[i] *= 2;
    }
    return true;
}

static double speed_on(nav_grid *grid, const map *level) {
    check_costs(grid, level);
    return level->yardstick /
           time_queries(grid, nav_path_defaults(), level->queries, level->query_count);
}

static void measure_map(map *level, mean *live, mean *quick) {
    save_map(level);
    measure_yardstick(level);
    nav_grid *grid = grid_of(level), *baked_grid = baked(grid);
    printf("  %-28s %12.1f %8.1f %8.1f\n", level->name, level->yardstick,
           add_to_mean(live, speed_on(grid, level)),
           add_to_mean(quick, speed_on(baked_grid, level)));
    nav_grid_release(baked_grid);
    nav_grid_release(grid);
}

void bench_roads(map_set *set) {
    mean live = {0}, quick = {0};
    for (map *level = set->maps; level < set->maps + set->count; level++) {
        map paved = copy_map(level);
        if (!is_random(level) && add_roads(&paved)) {
            if (!live.count)
                printf("\nPaths with roads on %-10s %12s %8s %8s\n", set->name, "yardstick us",
                       "live", "baked");
            paved.query_count = read_queries(level, paved.queries, QUERIES);
            measure_map(&paved, &live, &quick);
        }
        free(paved.costs);
    }
    if (!live.count) return;
    report_speed("paths with roads, on the maps that are not random", geometric(live),
                 target_for(set, 32, 0));
    report_speed("the same, baked", geometric(quick), target_for(set, 110, 0));
}
