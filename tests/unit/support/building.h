// Random buildings made of boxes on whole cells, and plain answers about them.
#pragma once

#include "drawn.h"

enum { AGENT_HEIGHT = 8, MAX_BOXES = 60000, MAX_STACKED = 24 }; // a step is 1, as a cell is wide

typedef struct {
    int cols, rows;
    nav_cell first; // the cell at which the boxes' coordinates are 0
    float *boxes;
    size_t box_count;
    // A span is numbered by its cell, row by row, times MAX_STACKED. NaN marks no span.
    float *heights, *ceilings, *costs;
} building;

building empty_building(int cols, int rows);
void add_box(building *b, int x, int y, int cols, int rows, float bottom, float top);

// Storeys with walls, holes and straight stairs.
building random_storeys(int storeys);
// A ramp that winds round a post.
building spiral_stair(int turns, int post_radius, int width);
// One of those two.
building random_building(void);
// Two grids of one wide ramp, with random pillars on it. In `with_seam` the ground beside the ramp
// goes on under it too.
void random_ramps(nav_cell *pillars, size_t count, const nav_grid **with_seam,
                  const nav_grid **without);

// Reads the boxes as a mesh, and lists their spans by brute force.
nav_grid *grid_of_building(building *b);

static inline int span_count(const building *b) {
    return b->cols * b->rows * MAX_STACKED;
}

int random_span(const building *b);
nav_place place_of_span(const building *b, int span);
// The span of a cell at a height, give or take a step; or -1.
int span_near(const building *b, nav_cell cell, float height);

// -1 if a point cannot take that step.
int span_after_step(const building *b, int span, int direction);

// A point's cheapest ways over the spans, by relaxing steps until none improves.
double *span_costs_from(const building *b, int start);

// Whether the legs follow the ground, from each point's height to the next one's.
bool stays_on_spans(const building *b, const nav_path *path);
