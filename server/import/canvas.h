// The cells of a map while it is being read. Positions are in cells, and what falls outside is
// dropped. As everywhere in the API, a shape covers the cells that it overlaps with positive area.
#pragma once

#include "import/importer.h"

typedef struct canvas {
    importer *im;
    nav_rect area;
    uint8_t *flags;
    float *costs; // NULL while every cell costs 1
    bool has_marks;
} canvas;

enum {
    CELL_MARKED = 1, // a wall, unless `invert` swaps it
    CELL_ABSENT = 2, // no part of the map, so a wall either way
};

// What painting does to a cell.
typedef struct cell_brush {
    uint8_t set, clear; // flags
    bool has_cost;
    float cost;
} cell_brush;

static const cell_brush WALL_BRUSH = {.set = CELL_MARKED};

// A rectangle in cells, whose edges need not be whole numbers.
typedef struct bounds {
    double left, top, right, bottom;
} bounds;

// Zeroed bounds count as none.
bounds bounds_union(bounds a, bounds b);

// Checks the size against the limits, and starts with open ground.
bool canvas_open(canvas *c, importer *im, bounds extent);
// Needed before any brush with a cost.
bool canvas_keep_costs(canvas *c);
// Applies `invert`, and makes the cells the import's result.
void canvas_finish(canvas *c);

// Fails unless the number is a cell's cost.
bool check_cost(importer *im, double cost);

static inline void canvas_paint_cell(canvas *c, size_t index, cell_brush brush) {
    c->flags[index] = (uint8_t)((c->flags[index] | brush.set) & ~brush.clear);
    c->has_marks |= brush.set & CELL_MARKED;
    if (brush.has_cost) c->costs[index] = brush.cost;
}

// Returns how many cells it painted, for the caller to pass to importer_charge.
size_t canvas_paint_box(canvas *c, bounds box, cell_brush brush);

// These charge their own work. A polygon is filled by the even-odd rule. A line has no area, and
// paints the cells that it runs through or along.
bool canvas_paint_polygon(canvas *c, const nav_point *points, size_t count, cell_brush brush);
bool canvas_paint_line(canvas *c, const nav_point *points, size_t count, cell_brush brush);
