// Following profiles and fields of view.
#include "bench.h"

enum { SIDE = 512, DOORS = 64, EDITS = 2000, RANGE = 20, VIEWS = 200 };

static void put_profile(nav_grid **grid, const char *id, nav_area_cost cost) {
    nav_op op = {NAV_OP_PUT_PROFILE, .profile = {id, &cost, 1}};
    apply(grid, (nav_edit){&op, 1});
}

static void put_door(nav_grid **grid, const char *id, nav_cell at, uint32_t area) {
    nav_op op = block_op(id, at.col, at.row, 2);
    op.obstacle.area = area;
    apply(grid, (nav_edit){&op, 1});
}

static double time_field_on(const nav_grid *grid, const char *profile, nav_cell at) {
    nav_field_def def = {&(nav_goal){nav_place_cell(at.col, at.row)}, 1, .body.profile = profile};
    return BEST_TIME(run(nav_field_begin(search, grid, &def)));
}

// With the key to every door, the profile has the map that the level has without doors.
static void bench_searches(map *level) {
    nav_grid *plain = grid_of(level), *locked = nav_grid_retain(plain);
    for (int i = 0; i < DOORS; i++) {
        char id[16];
        snprintf(id, sizeof id, "door%d", i);
        nav_cell at;
        do at = random_open_cell(level);
        while (nav_grid_cost(plain, at) != 1);
        nav_op op = block_op(id, at.col, at.row, 1);
        op.obstacle.area = 7;
        apply(&locked, (nav_edit){&op, 1});
    }
    put_profile(&locked, "key", (nav_area_cost){7, 1});
    nav_path_query walker = nav_path_defaults(), holder = walker;
    holder.body.profile = "key";
    const query *first = level->queries;
    double cost = find(plain, walker, first->from, first->to)->cost;
    REQUIRE(find(locked, holder, first->from, first->to)->cost == cost);
    double paths = time_queries(locked, holder, first, level->query_count) /
                   time_queries(plain, walker, first, level->query_count);
    report_at_most("paths on a following profile, times a plain map's", paths, 1.2);
    report_at_most("fields, likewise",
                   time_field_on(locked, "key", first->to) / time_field_on(plain, NULL, first->to),
                   1.2);
    nav_grid_release(plain);
    nav_grid_release(locked);
}

// A crate moves about one chunk.
static double time_edits(nav_grid **grid) {
    return BEST_TIME(for (int i = 0; i < EDITS; i++) {
               nav_op op = block_op("crate", 10 + i % 40, 10 + i % 37, 2);
               apply(grid, (nav_edit){&op, 1});
           }) /
           EDITS;
}

// Each profile opens a door of its own, anywhere but in the crate's chunk and its halo.
static void bench_edits(const map *level) {
    nav_grid *grid = grid_of(level);
    char ids[DOORS][16];
    for (int i = 0; i < DOORS; i++) {
        snprintf(ids[i], sizeof ids[i], "door%d", i);
        put_door(&grid, ids[i], (nav_cell){80 + random_below(SIDE - 82), random_below(SIDE - 2)},
                 1 + i);
    }
    double with_none = time_edits(&grid);
    for (int i = 0; i < DOORS; i++) put_profile(&grid, ids[i], (nav_area_cost){1 + i, 1});
    double with_all = time_edits(&grid);
    printf("  an edit takes %.1f us, and %.1f us with %d profiles\n", with_none, with_all, DOORS);
    report_at_most("an edit with 64 profiles that it does not affect, times one with none",
                   with_all / with_none, 2);
    nav_grid_release(grid);
}

static double time_lines(const nav_grid *grid, nav_cell from) {
    static nav_point ends[2 * (2 * RANGE + 1) * (2 * RANGE + 1)];
    nav_sight_query lines = {.segments = ends};
    for (int dy = -RANGE; dy <= RANGE; dy++)
        for (int dx = -RANGE; dx <= RANGE; dx++) {
            if (dx * dx + dy * dy > RANGE * RANGE) continue;
            ends[2 * lines.segment_count] = nav_grid_centre(grid, from);
            ends[2 * lines.segment_count++ + 1] =
                nav_grid_centre(grid, (nav_cell){from.col + dx, from.row + dy});
        }
    return BEST_TIME(run(nav_sight_begin(search, grid, &lines)));
}

static void bench_views(const map *level, int walls_in_100) {
    map scattered = copy_map(level);
    for (int i = 0; i < SIDE * SIDE; i++) scattered.costs[i] = random_below(100) >= walls_in_100;
    nav_grid *grid = grid_of(&scattered);
    double lines = 0, views = 0;
    for (int i = 0; i < VIEWS; i++) {
        nav_cell from = random_open_cell(&scattered);
        nav_visible_query view = {nav_place_cell(from.col, from.row), RANGE};
        lines += time_lines(grid, from) / VIEWS;
        views += BEST_TIME(run(nav_visible_begin(search, grid, &view))) / VIEWS;
    }
    printf("  with %d%% walls, a view takes %.1f us, and lines %.1f us\n", walls_in_100, views,
           lines);
    report_at_least("a field of view of range 20, times faster than a line to each cell",
                    lines / views, 5);
    nav_grid_release(grid);
    free(scattered.costs);
}

void bench_tactics(void) {
    for (int muddy = 0; muddy < 2; muddy++) {
        map level = generate_map(SIDE, SIDE, muddy);
        printf("\nFollowing profiles on %s\n", level.name);
        for (; level.query_count < QUERIES; level.query_count++)
            level.queries[level.query_count] =
                (query){random_open_cell(&level), random_open_cell(&level)};
        bench_searches(&level);
        bench_edits(&level);
        if (muddy) printf("\nFields of view\n");
        for (int walls = 0; muddy && walls <= 20; walls += walls ? 9 : 2)
            bench_views(&level, walls);
        free(level.costs);
    }
}
