// What the crowd benchmarks share.
#pragma once

#include "nav/nav.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

extern nav_search *search;

static inline void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "navd-crowds: %s\n", what);
    exit(1);
}

static inline void *list_of(size_t count, size_t size) {
    void *items = calloc(count, size);
    require(items, "out of memory");
    return items;
}

static inline double cpu_micros(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static inline void report(const char *what, double value, const char *relation, double target) {
    printf("%-72s %8.2f", what, value);
    if (relation)
        printf("   %s %-5g %s", relation, target,
               (*relation == '<' ? value <= target : value >= target) ? "met" : "MISSED");
    printf("\n");
}

// A grid of one cost with these walls.
static inline nav_grid *walled_grid(int cols, int rows, double radius, const nav_rect *walls,
                                    size_t count) {
    nav_grid_def def = nav_grid_defaults();
    def.cols = cols;
    def.rows = rows;
    def.radius = radius;
    uint8_t *costs = memset(list_of((size_t)cols * rows, 1), 1, (size_t)cols * rows);
    for (const nav_rect *wall = walls; wall < walls + count; wall++)
        for (int row = wall->row; row < wall->row + wall->rows; row++)
            memset(&costs[(size_t)row * cols + wall->col], 0, wall->cols);
    require(nav_search_run(search, nav_grid_begin(search, &def, (nav_costs){costs})) == NAV_OK,
            "no grid");
    free(costs);
    return nav_grid_result(search);
}

// Replaces a crowd with its next tick.
static inline void step_crowd_on(nav_crowd **crowd, const nav_grid *grid, nav_step_input input) {
    nav_crowd *next;
    input.tick = nav_crowd_statistics(*crowd).tick + 1;
    require(nav_crowd_step(search, *crowd, grid, &input, &next) == NAV_OK,
            nav_search_error(search));
    nav_crowd_release(*crowd);
    *crowd = next;
}

static inline void step_crowd(nav_crowd **crowd, nav_step_input input) {
    step_crowd_on(crowd, nav_crowd_grid(*crowd), input);
}

void measure_million(void);
void measure_quality(void);
