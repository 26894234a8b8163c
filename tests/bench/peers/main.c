// navd beside libtcod, PathFinding.js and EasyStar.js, on the same queries and under the same
// rules.
//
//     navd-peers FOLDER...
#include "bench.h"

#include <libtcod/path.h>

// The peers take up to a second for one path.
enum { PEER_QUERIES = 20 };
enum { NAVD, BAKED, TCOD, PATHFINDING, EASYSTAR, NAVD_FIELD, TCOD_FIELD, COLUMNS };

typedef struct {
    double time; // of one search; 0 if it cannot do this map
    int longer;  // paths that cost more than the cheapest
} score;

static float step_cost(int col, int row, int to_col, int to_row, void *context) {
    const map *level = context;
    const uint8_t *costs = level->costs;
    bool is_clear = costs[row * level->cols + to_col] && costs[to_row * level->cols + col];
    return is_clear ? costs[to_row * level->cols + to_col] : 0;
}

static double cost_of_tcod_path(TCOD_path_t path, const map *level, nav_cell at) {
    double cost = 0;
    for (int i = 0; i < TCOD_path_size(path); i++) {
        nav_cell from = at;
        TCOD_path_get(path, i, &at.col, &at.row);
        cost += level->costs[at.row * level->cols + at.col] *
                hypot(at.col - from.col, at.row - from.row);
    }
    return cost;
}

static bool find_tcod_path(TCOD_path_t path, const query *asked) {
    return TCOD_path_compute(path, asked->from.col, asked->from.row, asked->to.col, asked->to.row);
}

// As for navd, a first pass checks the answers and the best of the later ones counts.
static score tcod_paths(map *level) {
    TCOD_path_t path =
        TCOD_path_new_using_function(level->cols, level->rows, step_cost, level, M_SQRT2);
    score result = {0};
    for (const query *asked = level->queries; asked < level->queries + level->query_count;
         asked++) {
        bool found = find_tcod_path(path, asked);
        REQUIRE(found == (asked->cost >= 0));
        result.longer +=
            found && cost_of_tcod_path(path, level, asked->from) > asked->cost * (1 + 1e-4);
    }
    result.time = BEST_TIME(for (int i = 0; i < level->query_count; i++)
                                find_tcod_path(path, &level->queries[i])) /
                  level->query_count;
    TCOD_path_delete(path);
    return result;
}

static double tcod_field(map *level, nav_cell goal) {
    TCOD_dijkstra_t field =
        TCOD_dijkstra_new_using_function(level->cols, level->rows, step_cost, level, M_SQRT2);
    double time = BEST_TIME(TCOD_dijkstra_compute(field, goal.col, goal.row));
    TCOD_dijkstra_delete(field);
    return time;
}

static void npm_paths(const map *level, score *pathfinding, score *easystar) {
    char queries[PEER_QUERIES * 64] = "", *end = queries;
    for (const query *asked = level->queries; asked < level->queries + level->query_count; asked++)
        end += sprintf(end, "%d,%d,%d,%d,%f;", asked->from.col, asked->from.row, asked->to.col,
                       asked->to.row, asked->cost);
    FILE *output = run_program((char *[]){"node", NPM_SCRIPT, (char *)level->path, queries, NULL});
    REQUIRE(fscanf(output, "%lf %d %lf %d", &pathfinding->time, &pathfinding->longer,
                   &easystar->time, &easystar->longer) == 4);
    fclose(output);
}

static score navd_paths(const nav_grid *grid, const map *level) {
    check_costs(grid, level);
    return (score){time_queries(grid, nav_path_defaults(), level->queries, level->query_count)};
}

static void measure_map(map *level, mean means[COLUMNS], int longer[COLUMNS]) {
    measure_yardstick_on(level, PEER_QUERIES);
    nav_cell goal = level->queries[level->query_count / 2].to;
    nav_grid *grid = grid_of(level), *baked_grid = baked(grid);
    score scores[COLUMNS] = {navd_paths(grid, level), navd_paths(baked_grid, level),
                             tcod_paths(level)};
    npm_paths(level, &scores[PATHFINDING], &scores[EASYSTAR]);
    scores[NAVD_FIELD].time = time_field(grid, goal);
    scores[TCOD_FIELD].time = tcod_field(level, goal);
    double field = yardstick_field(level, goal, NULL);
    printf("  %-20s", level->name);
    for (int i = 0; i < COLUMNS; i++) {
        double yardstick = i < NAVD_FIELD ? level->yardstick : field;
        printf(" %12.2f",
               scores[i].time ? add_to_mean(&means[i], yardstick / scores[i].time) : NAN);
        longer[i] += scores[i].longer;
    }
    printf("\n");
    nav_grid_release(baked_grid);
    nav_grid_release(grid);
}

static void measure_set(map_set set) {
    static const char *const names[COLUMNS] = {
        "navd", "navd, baked", "libtcod", "pathfinding", "easystarjs", "navd field", "tcod field"};
    mean means[COLUMNS] = {0};
    int longer[COLUMNS] = {0};
    printf("\nPeers on %-13s", set.name);
    for (int i = 0; i < COLUMNS; i++) printf(" %12s", names[i]);
    printf("\n");
    for (int i = 0; i < set.count; i++) measure_map(&set.maps[i], means, longer);
    printf("%-22s", "times the yardstick");
    for (int i = 0; i < COLUMNS; i++) printf(" %12.2f", means[i].count ? geometric(means[i]) : NAN);
    printf("\n%-22s", "paths not optimal");
    for (int i = 0; i < NAVD_FIELD; i++) printf(" %12d", longer[i]);
    printf("\n");
}

int main(int argc, char **argv) {
    start_bench(nav_simd_best());
    int measured = 0;
    for (int i = 1; i < argc; i++) {
        map_set set = load_set(argv[i], "");
        if (set.count) measure_set(set);
        measured += set.count;
        free_set(set);
    }
    if (!measured) measure_set(generate_set(false));
    return 0;
}
