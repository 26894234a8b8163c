// Slow, plain answers: brute-force geometry and Dijkstra's algorithm, in the model's coordinates.
#pragma once

#include "model.h"

static const int STEP_X[8] = {1, 1, 0, -1, -1, -1, 0, 1}, STEP_Y[8] = {0, 1, 1, 1, 0, -1, -1, -1};

// One body on one revision.
typedef struct {
    const model *map;
    nav_body body;
    double radius; // in cells
    bool *stands;
    nav_point *points; // that routes use
    double *steps;     // the cost of each of a cell's eight steps, or INFINITY
} oracle;

oracle oracle_for(const model *map, nav_body body);

static inline int step_index(const model *map, int index, int direction) {
    return index + STEP_Y[direction] * map->cols + STEP_X[direction];
}

// `costs` holds the seeds and INFINITY elsewhere. Backward gives costs to the seeds.
void run_dijkstra(const oracle *truth, double *costs, bool backward);
double *unreached_costs(const model *map);
double *costs_from(const oracle *truth, int start);

// Touching counts.
bool meets_box(nav_point a, nav_point b, double x0, double y0, double x1, double y1);

// The distance from a segment to the nearest wall or thin wall, or `limit` if that is less.
double wall_distance(const model *map, nav_point from, nav_point to, double limit);

// Whether the body can move straight between two points.
bool can_sweep(const oracle *truth, nav_point from, nav_point to);

// Checks that each step is legal, and returns the cost of them all.
double cost_of_steps(const oracle *truth, const nav_path *path);

// The cost of the cheapest link that the body can take between two cells, or INFINITY.
double link_cost(const oracle *truth, int from, int to);

// Whether an exit or a cliff bars a step.
bool is_shut(const model *map, int x, int y, int direction);

// Whether a line that goes from cell to cell meets no shut side.
bool keeps_to_exits(const oracle *truth, nav_point from, nav_point to);

// A cell where the body stands if a few tries find one, and now and then any cell.
int random_spot(const oracle *truth);

// A multiple of 1/16 in this cell.
nav_point random_point_in(const model *map, int index);

static inline double distance_between(nav_point a, nav_point b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}
