// The clock, the figures and their checks.
#include "bench.h"

#include <malloc.h>
#include <time.h>

nav_memory *memory;
nav_search *search;

static nav_simd level_in_use;

void start_bench(nav_simd simd) {
    level_in_use = simd;
    // The yardstick allocates once. So that no pass pays for page faults here either, keep the
    // heap.
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    setlinebuf(stdout);
    memory = nav_memory_create(NULL);
    search = nav_search_create(memory, simd);
    if (!search) die("this CPU lacks that SIMD level");
}

void die(const char *cause) {
    fprintf(stderr, "navd-bench: %s\n", cause);
    exit(1);
}

double cpu_micros(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void report(const char *what, double value, const char *relation, double target, bool met) {
    printf("%-72s %8.2f", what, value);
    if (target) printf("   %s %-5g %s", relation, target, met ? "met" : "MISSED");
    printf("\n");
}

void report_at_least(const char *what, double value, double target) {
    report(what, value, ">=", target, value >= target);
}

void report_speed(const char *what, double value, double target) {
    report_at_least(what, value, target);
    if (level_in_use == NAV_SIMD_AVX2 && value < target)
        report_at_least("  with AVX2, 0.6 of that target is asked for", value, 0.6 * target);
}

void report_at_most(const char *what, double value, double target) {
    report(what, value, "<=", target, value <= target);
}

double time_queries(const nav_grid *grid, nav_path_query options, const query *queries, int count) {
    return BEST_TIME(for (int i = 0; i < count; i++)
                         find(grid, options, queries[i].from, queries[i].to)) /
           count;
}

double check_costs(const nav_grid *grid, const map *level) {
    nav_grid_stats stats = nav_grid_statistics(grid);
    double share = stats.min_cost == stats.max_cost ? 1e-6 : 1e-4, started = cpu_micros();
    for (const query *asked = level->queries; asked < level->queries + level->query_count;
         asked++) {
        const nav_path *path = find(grid, nav_path_defaults(), asked->from, asked->to);
        REQUIRE(asked->cost < 0 ? path->status != NAV_PATH_FOUND
                                : fabs(path->cost - asked->cost) <= share * asked->cost);
    }
    return (cpu_micros() - started) / level->query_count;
}

double time_field(const nav_grid *grid, nav_cell goal) {
    return BEST_TIME(nav_field_release(build_field(grid, goal)),
                     nav_search_reset(search, SIZE_MAX));
}

double target_for(const map_set *set, double uniform, double weighted) {
    return strcmp(set->name, "uniform") == 0    ? uniform
           : strcmp(set->name, "weighted") == 0 ? weighted
                                                : 0;
}
