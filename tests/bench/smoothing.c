// Smoothed paths: their time over plain ones, and their length over the true shortest line.
#include "bench.h"

#include <cjson/cJSON.h>
#include <libgen.h>

// shortest.json lists, by map, queries as col, row, col, row and the length of the shortest line.
static cJSON *read_shortest(const map *level) {
    char folder[sizeof level->path], path[sizeof level->path + 16], *text = NULL;
    size_t size;
    snprintf(path, sizeof path, "%s/shortest.json",
             dirname(memcpy(folder, level->path, sizeof folder)));
    FILE *file = fopen(path, "r");
    if (!file) return NULL;
    REQUIRE(getdelim(&text, &size, '\0', file) > 0);
    cJSON *lists = cJSON_Parse(text);
    REQUIRE(lists);
    free(text);
    fclose(file);
    return lists;
}

// In percent.
static double mean_excess(const nav_grid *grid, nav_path_query smooth, const cJSON *queries) {
    double sum = 0, count = 0;
    const cJSON *asked;
    cJSON_ArrayForEach(asked, queries) {
        double values[5];
        for (int i = 0; i < 5; i++) values[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(asked, i));
        if (values[4] <= 0) continue;
        double length =
            find(grid, smooth, (nav_cell){values[0], values[1]}, (nav_cell){values[2], values[3]})
                ->length;
        REQUIRE(length > values[4] * 0.999);
        sum += length / values[4] - 1;
        count++;
    }
    return 100 * sum / count;
}

void bench_smoothing(map_set *set) {
    printf("\nSmoothing on %-13s %10s %10s %8s %16s\n", set->name, "plain us", "smooth us", "ratio",
           "% over shortest");
    cJSON *shortest = read_shortest(set->maps);
    nav_path_query smooth = nav_path_defaults();
    smooth.smooth = true;
    mean ratios = {0};
    double sum = 0, worst = 0, known = 0;
    for (map *level = set->maps; level < set->maps + set->count; level++) {
        measure_yardstick(level);
        nav_grid *grid = grid_of(level);
        double plain = time_queries(grid, nav_path_defaults(), level->queries, level->query_count);
        double pulled = time_queries(grid, smooth, level->queries, level->query_count);
        printf("  %-24s %10.1f %10.1f %8.2f", level->name, plain, pulled,
               add_to_mean(&ratios, pulled / plain));
        const cJSON *queries = cJSON_GetObjectItemCaseSensitive(shortest, level->name);
        if (queries) {
            double excess = mean_excess(grid, smooth, queries);
            printf(" %16.2f", excess);
            sum += excess;
            worst = fmax(worst, excess);
            known++;
        }
        printf("\n");
        nav_grid_release(grid);
    }
    cJSON_Delete(shortest);
    report_at_most("a smoothed path's time, over a plain one's", geometric(ratios),
                   target_for(set, 2, 0));
    if (!known) return;
    report_at_most("its length over the shortest line, in percent", sum / known, 0.3);
    report_at_most("the same on the worst map", worst, 0.6);
}
