// Paths on baked levels and on their edited clones, and what baking costs.
#include "bench.h"

enum { OBSTACLES = 50, OBSTACLE_SIDE = 2, DIFFERENT_QUERIES = 2000 };

// What one bake of one map comes to. Speeds are over the yardstick's.
typedef struct {
    nav_grid *grid;
    double build, fields,
        bytes; // the time of baking, also in yardstick fields; bytes for each cell
    double time, speed, speed_with_obstacles, speed_on_different;
} bake_figures;

// The figures of a set of maps, for one level of bake.
typedef struct {
    mean speed, speed_with_obstacles, speed_on_different;
    double most_fields, most_bytes;
} bake_totals;

static void clear_block(map *level, nav_cell first) {
    for (int y = first.row; y < first.row + OBSTACLE_SIDE && y < level->rows; y++)
        for (int x = first.col; x < first.col + OBSTACLE_SIDE && x < level->cols; x++)
            level->costs[y * level->cols + x] = 0;
}

// Queries that lose their path are left out: the yardstick would flood the map for each.
static map room_with_obstacles(const map *level, nav_cell places[OBSTACLES]) {
    map room = copy_map(level);
    seed_random(1);
    for (int i = 0; i < OBSTACLES; i++) clear_block(&room, places[i] = random_open_cell(level));
    save_map(&room);
    measure_yardstick(&room);
    int count = 0;
    for (int i = 0; i < room.query_count; i++)
        if (room.queries[i].cost >= 0) room.queries[count++] = room.queries[i];
    bool lost_some = count < room.query_count;
    REQUIRE(room.query_count = count);
    if (lost_some) save_map(&room);
    measure_yardstick(&room);
    return room;
}

static double speed_in_room(const nav_grid *level, const map *room,
                            const nav_cell places[OBSTACLES]) {
    nav_grid *grid = nav_grid_clone(level, 1, 1);
    for (int i = 0; i < OBSTACLES; i++) {
        char id[16];
        snprintf(id, sizeof id, "%d", i);
        nav_op op = block_op(id, places[i].col, places[i].row, OBSTACLE_SIDE);
        apply(&grid, (nav_edit){&op, 1});
    }
    check_costs(grid, room);
    double time = time_queries(grid, nav_path_defaults(), room->queries, room->query_count);
    nav_grid_release(grid);
    return room->yardstick / time;
}

// One pass, so that no query finds its own data in the CPU's caches. The yardstick's time is that
// of its 200 queries, which are spread over the same file. The plain grid checks the answers.
static double speed_on_different(const nav_grid *grid, const nav_grid *plain, const map *level) {
    static query queries[DIFFERENT_QUERIES];
    int count = read_queries(level, queries, DIFFERENT_QUERIES);
    double time = TIME(for (query *asked = queries; asked < queries + count; asked++) {
        asked->cost = find(grid, nav_path_defaults(), asked->from, asked->to)->cost;
    });
    for (const query *asked = queries; asked < queries + count; asked++)
        REQUIRE(fabs(find(plain, nav_path_defaults(), asked->from, asked->to)->cost -
                     asked->cost) <= 1e-4 * asked->cost);
    return level->yardstick * count / time;
}

static bake_figures measure_bake(const nav_grid *plain, const map *level, nav_bake_level depth) {
    bake_figures found = {0};
    found.build = TIME(found.grid = baked_at(plain, depth));
    found.fields =
        found.build / yardstick_field(level, level->queries[level->query_count / 2].to, NULL);
    found.bytes =
        (double)(nav_grid_statistics(found.grid).bytes - nav_grid_statistics(plain).bytes) /
        level->cols / level->rows;
    check_costs(found.grid, level);
    found.time = time_queries(found.grid, nav_path_defaults(), level->queries, level->query_count);
    found.speed = level->yardstick / found.time;
    found.speed_on_different = speed_on_different(found.grid, plain, level);
    return found;
}

static void add_figures(bake_totals *totals, const bake_figures *found, bool counts_speed) {
    totals->most_fields = fmax(totals->most_fields, found->fields);
    totals->most_bytes = fmax(totals->most_bytes, found->bytes);
    if (!counts_speed) return;
    add_to_mean(&totals->speed, found->speed);
    add_to_mean(&totals->speed_with_obstacles, found->speed_with_obstacles);
    add_to_mean(&totals->speed_on_different, found->speed_on_different);
}

static void print_figures(const map *level, const bake_figures *found) {
    nav_deep_outcome outcome = nav_grid_deep_outcome(found->grid);
    printf("  %-20s %-8s %8.1f %8.1f %12.1f %10.1f %8.0f %10.1f %10.1f\n", level->name,
           outcome == NAV_DEEP_NOT_ASKED ? "quick"
           : outcome == NAV_DEEP_BUILT   ? "deep"
                                         : "stopped",
           found->time, found->speed, found->speed_with_obstacles, found->speed_on_different,
           found->build / 1000, found->fields, found->bytes);
}

typedef struct {
    bake_totals quick, deep;
    mean quick_beside_deep; // on the maps that are not random
    double least_gain;
} set_totals;

static void measure_map(map *level, set_totals *totals) {
    measure_yardstick(level);
    nav_grid *plain = grid_of(level);
    bake_figures both[] = {measure_bake(plain, level, NAV_BAKE_QUICK),
                           measure_bake(plain, level, NAV_BAKE_DEEP)};
    nav_cell places[OBSTACLES];
    map room = room_with_obstacles(level, places);
    for (int i = 0; i < 2; i++) {
        both[i].speed_with_obstacles = speed_in_room(both[i].grid, &room, places);
        print_figures(level, &both[i]);
        nav_grid_release(both[i].grid);
    }
    add_figures(&totals->quick, &both[0], true);
    add_figures(&totals->deep, &both[1], !is_random(level));
    if (!is_random(level)) {
        add_to_mean(&totals->quick_beside_deep, both[0].speed);
        totals->least_gain = fmin(totals->least_gain, both[1].speed / both[0].speed);
    }
    free(room.costs);
    nav_grid_release(plain);
}

static void report_deep(const map_set *set, const set_totals *totals) {
    const bake_totals *deep = &totals->deep;
    if (deep->speed.count && !target_for(set, 0, 1)) {
        report_speed("deep bake, on the maps that are not random", geometric(deep->speed),
                     target_for(set, 600, 0));
        report_speed("the same on a clone with 50 obstacles", geometric(deep->speed_with_obstacles),
                     target_for(set, 300, 0));
        report_speed("the same in one pass over 2,000 different queries",
                     geometric(deep->speed_on_different), 0);
        report_speed("the quick bake on those maps", geometric(totals->quick_beside_deep), 0);
        report_at_least("deep over quick, on the map where that is least", totals->least_gain,
                        target_for(set, 1, 0));
    }
    report_at_most("the slowest deep bake, in yardstick fields", deep->most_fields, 100);
    report_at_most("the largest deep bake, in bytes per cell", deep->most_bytes, 112);
}

void bench_bakes(map_set *set) {
    printf("\nBaked paths on %-16s %8s %8s %12s %10s %8s %10s %10s\n", set->name, "navd us",
           "ratio", "50 obstacles", "different", "bake ms", "in fields", "bytes/cell");
    set_totals totals = {.least_gain = INFINITY};
    for (int i = 0; i < set->count; i++) measure_map(&set->maps[i], &totals);
    const bake_totals *quick = &totals.quick;
    report_speed("baked paths, times faster than the yardstick", geometric(quick->speed),
                 target_for(set, 120, 65));
    report_speed("the same on a clone with 50 obstacles", geometric(quick->speed_with_obstacles),
                 target_for(set, 60, 0));
    report_at_most("the slowest bake, in yardstick fields", quick->most_fields, 100);
    report_at_most("the largest bake, in bytes per cell", quick->most_bytes, 48);
    report_deep(set, &totals);
}
