// What the benchmarks share. Times are the thread's CPU time in microseconds.
#pragma once

#include "nav/nav.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PASSES = 3, QUERIES = 200, MAX_MAPS = 256 };

extern nav_memory *memory;
extern nav_search *search;

// Makes those two.
void start_bench(nav_simd simd);

typedef struct {
    nav_cell from, to;
    double cost; // by the yardstick, or -1
} query;

typedef struct {
    char name[64], path[1024];
    int cols, rows;
    uint8_t *costs;
    query queries[QUERIES];
    int query_count;
    double yardstick; // for one path; 0 until `measure_yardstick`
} map;

// The maps of one folder.
typedef struct {
    char name[64];
    map *maps;
    int count;
} map_set;

// Reads every Moving AI map in `folder` that has a scenario file beside it.
map_set load_set(const char *folder, const char *only);
// One generated map with random queries.
map_set generate_set(bool muddy);
void free_set(map_set set);
// The caller frees its `costs`.
map copy_map(const map *level);
// Up to `most` queries, spread evenly over the map's scenario file. Returns how many.
int read_queries(const map *level, query *queries, int most);

// Walls scattered cell by cell. No method that preprocesses a map suits those.
static inline bool is_random(const map *level) {
    return strncmp(level->name, "random", 6) == 0;
}

// Returns its output.
FILE *run_program(char *const arguments[]);

// Runs the yardstick on the map's queries, if it has not yet, and takes their costs from it.
void measure_yardstick(map *level);
void measure_yardstick_on(map *level, int queries);
// The yardstick's time for a field; `distances` may be NULL.
double yardstick_field(const map *level, nav_cell goal, double *distances);

// A generated map: scattered walls, and mud if asked for. It is the same at any size.
map generate_map(int cols, int rows, bool muddy);
// Gives its cells and queries a file for the yardstick, until the next call or the end of the run.
void save_map(map *level);
// Reads the rows of a Moving AI map.
uint8_t *read_costs(FILE *file, int cols, int rows);

nav_grid *grid_of(const map *level);
nav_grid *baked(const nav_grid *grid);
nav_grid *baked_at(const nav_grid *grid, nav_bake_level level);

// Ends the run if a task fails or an answer is wrong.
void run(nav_result begun);
#define REQUIRE(condition) ((condition) ? (void)0 : die("a check failed: " #condition))
__attribute__((noreturn)) void die(const char *cause);

// Replaces `grid` with its next revision.
void apply(nav_grid **grid, nav_edit edit);
nav_op block_op(const char *id, int col, int row, int side);
const nav_path *find(const nav_grid *grid, nav_path_query options, nav_cell from, nav_cell to);
nav_field *build_field(const nav_grid *grid, nav_cell goal);

// The time of one query.
double time_queries(const nav_grid *grid, nav_path_query options, const query *queries, int count);
double time_field(const nav_grid *grid, nav_cell goal);

typedef struct {
    double median, ninetieth;
} repair_times;

// Obstacles pile up, and each repair is timed once, with the freeing of the version before.
repair_times time_repairs(const map *level, const nav_field *built);

// Returns the time of one path in this first pass, which derives what later ones reuse.
double check_costs(const nav_grid *grid, const map *level);

double cpu_micros(void);
#define TIME(...)                                                                                  \
    ({                                                                                             \
        double time_began = cpu_micros();                                                          \
        __VA_ARGS__;                                                                               \
        cpu_micros() - time_began;                                                                 \
    })
// The least time that the statement takes in PASSES runs.
#define BEST_TIME(...)                                                                             \
    ({                                                                                             \
        double best_time = INFINITY;                                                               \
        for (int pass = 0; pass < PASSES; pass++) best_time = fmin(best_time, TIME(__VA_ARGS__));  \
        best_time;                                                                                 \
    })

void seed_random(uint64_t seed);
int random_below(int limit);
nav_cell random_open_cell(const map *level);

typedef struct {
    double log_sum;
    int count;
} mean;

static inline double add_to_mean(mean *all, double ratio) {
    all->log_sum += log(ratio);
    all->count++;
    return ratio;
}

static inline double geometric(mean all) {
    return exp(all.log_sum / all.count);
}

// Prints a figure beside its target. A target of 0 is none.
void report_at_least(const char *what, double value, double target);
void report_speed(const char *what, double value, double target); // over the yardstick
void report_at_most(const char *what, double value, double target);

// The target for the sets of those names; 0 for any other.
double target_for(const map_set *set, double uniform, double weighted);

// Returns how many runs the folder has.
int bench_dynamic(const char *folder);
void bench_paths(map_set *set);
void bench_bakes(map_set *set);
void bench_roads(map_set *set);
void bench_fields(map_set *set);
void bench_bodies(map_set *set);
void bench_smoothing(map_set *set);
void bench_any_angle(map_set *set);
void bench_repairs(map_set *set);
void bench_hexagons(map_set *set);
void bench_links(map_set *set);
void bench_terrain(void);
void bench_tactics(void);
void bench_scale(void);
void bench_rooms(void);
void bench_meshes(void);
void bench_graphs(void);
