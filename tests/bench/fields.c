// Building and repairing flow fields.
#include "bench.h"

enum { GOALS = 3, REPAIRS = 101 };

static float *distances_of(const nav_field *field, const map *level) {
    float *distances = malloc((size_t)level->cols * level->rows * sizeof *distances);
    REQUIRE(distances);
    nav_field_read(field, (nav_rect){0, 0, level->cols, level->rows}, NULL, distances);
    return distances;
}

// Returns the yardstick's time.
static double check_field(const nav_grid *grid, const map *level, nav_cell goal) {
    double *expected = malloc((size_t)level->cols * level->rows * sizeof *expected);
    REQUIRE(expected);
    double time = yardstick_field(level, goal, expected);
    nav_field *field = build_field(grid, goal);
    float *distances = distances_of(field, level);
    for (int i = 0; i < level->cols * level->rows; i++)
        REQUIRE(fabs(distances[i] - expected[i]) <= 1e-4 * fabs(expected[i]));
    nav_field_release(field);
    free(distances);
    free(expected);
    return time;
}

static nav_cell goal_of(const map *level, int number) {
    return level->queries[(2 * number + 1) * level->query_count / (2 * GOALS)].to;
}

void bench_fields(map_set *set) {
    printf("\nFields on %-16s %12s %10s %8s\n", set->name, "yardstick us", "navd us", "ratio");
    mean all = {0};
    double least = INFINITY;
    for (map *level = set->maps; level < set->maps + set->count; level++) {
        measure_yardstick(level);
        nav_grid *grid = grid_of(level);
        double yardstick = 0, time = 0;
        for (int i = 0; i < GOALS; i++) {
            yardstick += check_field(grid, level, goal_of(level, i)) / GOALS;
            time += time_field(grid, goal_of(level, i)) / GOALS;
        }
        printf("  %-24s %12.1f %10.1f %8.1f\n", level->name, yardstick, time,
               add_to_mean(&all, yardstick / time));
        least = fmin(least, yardstick / time);
        nav_grid_release(grid);
    }
    report_speed("fields with directions, times faster than the yardstick", geometric(all),
                 target_for(set, 0, 30));
    report_speed("the same on the worst map", least, target_for(set, 4, 4));
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void check_repaired(const nav_field *field, const map *level) {
    run(nav_field_begin(search, nav_field_grid(field), nav_field_definition(field)));
    nav_field *fresh = nav_field_result(search);
    float *expected = distances_of(fresh, level), *distances = distances_of(field, level);
    for (int i = 0; i < level->cols * level->rows; i++) REQUIRE(distances[i] == expected[i]);
    nav_field_release(fresh);
    free(expected);
    free(distances);
}

repair_times time_repairs(const map *level, const nav_field *built) {
    nav_grid *grid = nav_grid_retain(nav_field_grid(built));
    nav_field *field = nav_field_retain(built);
    double times[REPAIRS];
    seed_random(1);
    for (int i = 0; i < REPAIRS; i++) {
        char id[16];
        snprintf(id, sizeof id, "%d", i);
        nav_cell at = random_open_cell(level);
        apply(&grid, (nav_edit){(nav_op[]){block_op(id, at.col, at.row, 2)}, 1});
        double started = cpu_micros();
        run(nav_field_update_begin(search, grid, field));
        nav_field_release(field);
        field = nav_field_result(search);
        nav_search_reset(search, SIZE_MAX);
        times[i] = cpu_micros() - started;
    }
    check_repaired(field, level);
    qsort(times, REPAIRS, sizeof *times, compare_times);
    nav_field_release(field);
    nav_grid_release(grid);
    return (repair_times){times[REPAIRS / 2], times[REPAIRS * 9 / 10]};
}

void bench_repairs(map_set *set) {
    printf("\nRepairs on %-15s %12s %10s %10s %14s\n", set->name, "build us", "median us",
           "90th us", "build / median");
    double headline = 0;
    for (map *level = set->maps; level < set->maps + set->count; level++) {
        measure_yardstick(level);
        nav_grid *grid = grid_of(level);
        double build = time_field(grid, goal_of(level, 1));
        nav_field *field = build_field(grid, goal_of(level, 1));
        repair_times times = time_repairs(level, field);
        nav_field_release(field);
        printf("  %-24s %12.1f %10.1f %10.1f %14.1f\n", level->name, build, times.median,
               times.ninetieth, build / times.median);
        if (strcmp(level->name, "walls1024-mud") == 0) headline = build / times.median;
        nav_grid_release(grid);
    }
    if (headline)
        report_at_least("a build over the median repair of a 2x2 obstacle, on walls1024-mud",
                        headline, 20);
}
