// The cells of a map while it is being read. Positions are in cells, and what falls outside is
// dropped. As everywhere in the API, a shape covers the cells that it overlaps with positive area.
#pragma once

#include "import/importer.h"

typedef struct canvas {
    importer *im;
    nav_rect area;
    uint8_t *flags;
    float *costs;      // NULL while every cell costs 1
    uint8_t *exits;    // NULL while every cell may be left by every side
    uint8_t *areas;    // NULL while every cell is of area 0
    size_t marks;      // how often a wall was painted, thin or not
    size_t thin_walls; // in sides of cells
    bool has_painted_costs, has_painted_exits, has_painted_areas;
    nav_grid_def hexagons; // if it has a layout: where they lie among the canvas's positions
} canvas;

enum {
    CELL_MARKED = 1,      // a wall, unless `invert` swaps it
    CELL_ABSENT = 2,      // no part of the map, so a wall either way
    CELL_FENCED_EAST = 4, // a thin wall lies between it and the next cell of its row
    CELL_FENCED_SOUTH = 8,
};

// What painting does to a cell.
typedef struct cell_brush {
    uint8_t set, clear; // flags
    bool has_cost;
    float cost;
    bool has_exits;
    uint8_t exits; // of NAV_EXIT_ALL
    bool has_area;
    uint8_t area;
} cell_brush;

// How far, in cells, a shape that was drawn by hand may miss the edge that it was meant for.
static const double MAX_STRAY = 0.125;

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
// Needed before any brush with exits.
bool canvas_keep_exits(canvas *c);
// Needed before any brush with an area.
bool canvas_keep_areas(canvas *c);
// Applies `invert`, and makes the cells the import's result.
void canvas_finish(canvas *c);

// Fails unless the number is a cell's cost.
bool check_cost(importer *im, double cost);
// Fails unless the number is an area. `option` is what asked for it.
bool check_area(importer *im, const char *option, double area);

static inline void canvas_paint_cell(canvas *c, size_t index, cell_brush brush) {
    c->flags[index] = (uint8_t)((c->flags[index] | brush.set) & ~brush.clear);
    c->marks += brush.set & CELL_MARKED;
    c->has_painted_costs |= brush.has_cost;
    c->has_painted_exits |= brush.has_exits;
    c->has_painted_areas |= brush.has_area;
    if (brush.has_area) c->areas[index] = brush.area;
    if (brush.has_cost) c->costs[index] = brush.cost;
    if (brush.has_exits) c->exits[index] = brush.exits;
}

// Returns how many cells it painted, for the caller to pass to importer_charge.
size_t canvas_paint_box(canvas *c, bounds box, cell_brush brush);

// These charge their own work. A polygon is filled by the even-odd rule. A line has no area, and
// paints the cells that it runs through or along; but a wall along the edges of cells is a thin
// wall.
bool canvas_paint_polygon(canvas *c, const nav_point *points, size_t count, cell_brush brush);
bool canvas_paint_line(canvas *c, const nav_point *points, size_t count, cell_brush brush);

// hex_canvas.c. The two functions above pass a canvas of hexagons on to the last two of these.

// Paints the hexagon that holds a point in the library's cell units.
void canvas_paint_hexagon(canvas *c, nav_point at, cell_brush brush);
bool canvas_paint_hex_polygon(canvas *c, const nav_point *points, size_t count, cell_brush brush);
bool canvas_paint_hex_segment(canvas *c, nav_point a, nav_point b, cell_brush brush);
