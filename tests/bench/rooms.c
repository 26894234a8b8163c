// What a live room costs: clones, guarded towers and watched paths.
#include "bench.h"

enum { ROOMS = 1000, TOWERS = 300, WATCHES = 10000, EDITS = 2000 };

static const nav_path *random_path(const nav_grid *grid, const map *level) {
    nav_cell from = random_open_cell(level);
    return find(grid, nav_path_defaults(), from, random_open_cell(level));
}

// The level is new, so whatever the rooms derive for it counts against them.
static void bench_clones(const map *level) {
    static nav_grid *rooms[ROOMS];
    nav_grid *original = grid_of(level);
    nav_search_reset(search, 0);
    size_t before = nav_memory_used(memory);
    for (int i = 0; i < ROOMS; i++) {
        nav_cell at = random_open_cell(level);
        REQUIRE(rooms[i] = nav_grid_clone(original, 1, i));
        apply(&rooms[i], (nav_edit){(nav_op[]){block_op("tower", at.col, at.row, 2)}, 1});
        random_path(rooms[i], level);
    }
    report_at_most("a clone of 1024x1024 with an obstacle and a path, KiB",
                   (nav_memory_used(memory) - before) / 1024.0 / ROOMS, 64);
    for (int i = 0; i < ROOMS; i++) nav_grid_release(rooms[i]);
    nav_grid_release(original);
}

static void build_towers(const nav_grid *level, const nav_field *first, const nav_guard *guard,
                         const nav_cell cells[TOWERS]) {
    nav_grid *grid = nav_grid_retain(level);
    nav_field *field = nav_field_retain(first);
    for (int i = 0; i < TOWERS; i++) {
        char id[] = {'a' + i / 26, 'a' + i % 26, 0};
        nav_op tower = block_op(id, cells[i].col, cells[i].row, 1);
        apply(&grid, (nav_edit){&tower, 1, .keep_connected = guard, .require_open = true});
        run(nav_field_update_begin(search, grid, field));
        nav_field_release(field);
        field = nav_field_result(search);
    }
    REQUIRE(nav_grid_statistics(grid).obstacles > TOWERS * 9 / 10);
    nav_field_release(field);
    nav_grid_release(grid);
}

static void bench_towers(void) {
    map level = generate_map(60, 40, false);
    nav_cell spawn = {0, 20}, base = {59, 20}, cells[TOWERS];
    level.costs[20 * 60] = level.costs[20 * 60 + 59] = 1;
    save_map(&level);
    nav_grid *grid = grid_of(&level);
    for (int i = 0; i < TOWERS; i++) {
        cells[i] = random_open_cell(&level);
        level.costs[cells[i].row * level.cols + cells[i].col] = 0;
    }
    nav_field *field = build_field(grid, base);
    nav_place ends[] = {nav_place_cell(spawn.col, spawn.row), nav_place_cell(base.col, base.row)};
    double time =
        BEST_TIME(build_towers(grid, field, &(nav_guard){ends, ends + 1, 1, 1}, cells)) / TOWERS;
    report_at_most("a guarded tower with its field repaired on 60x40, us", time, 0);
    report_at_most("the same, over one yardstick field", time / yardstick_field(&level, base, NULL),
                   0.25);
    nav_field_release(field);
    nav_grid_release(grid);
    free(level.costs);
}

// Returns how many watches it made stale.
static size_t edit_watched(const nav_grid *grid, const nav_watches *watches, nav_cell at) {
    nav_grid *next = nav_grid_retain(grid);
    apply(&next, (nav_edit){(nav_op[]){block_op("unit", at.col, at.row, 1)}, 1});
    run(nav_stale_begin(search, watches, grid, next));
    nav_grid_release(next);
    return nav_stale_result(search)->count;
}

static void bench_watches(const map *level) {
    nav_grid *grid = grid_of(level);
    nav_watches *none = nav_watches_create(memory), *many = nav_watches_create(memory);
    while (nav_watches_count(many) < WATCHES) {
        static nav_point points[4096];
        const nav_path *path = random_path(grid, level);
        size_t count = path->point_count;
        if (!count || count > 4096) continue;
        char key[16];
        snprintf(key, sizeof key, "%zu", nav_watches_count(many));
        memcpy(points, path->points, count * sizeof *points);
        run(nav_watch_begin(search, grid, &(nav_watch_def){key, {0}, points, count}));
        REQUIRE(nav_watches_add(many, nav_watch_result(search)));
    }
    static nav_cell spots[EDITS];
    for (int i = 0; i < EDITS; i++) do
            spots[i] = random_open_cell(level);
        while (edit_watched(grid, many, spots[i]));
    double alone = BEST_TIME(for (int i = 0; i < EDITS; i++) edit_watched(grid, none, spots[i]));
    double watched = BEST_TIME(for (int i = 0; i < EDITS; i++) edit_watched(grid, many, spots[i]));
    report_at_most("an edit beside 10,000 watched paths, over one beside none", watched / alone, 2);
    nav_watches_destroy(none);
    nav_watches_destroy(many);
    nav_grid_release(grid);
}

void bench_rooms(void) {
    printf("\nRooms, on generated maps\n");
    map level = generate_map(1024, 1024, false);
    bench_clones(&level);
    bench_towers();
    bench_watches(&level);
    free(level.costs);
}
