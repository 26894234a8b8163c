// What differs between squares and hexagons, short of their outlines. Hexagons are stored as
// squares are, by col and row, and have six of the eight steps: the four straight ones, and the two
// diagonals that lean the way their line is shifted. All six are equally long.
#pragma once

#include "base/box.h"
#include "nav/hex.h"

typedef struct {
    nav_layout kind;
    nav_point scale; // from cell units to multiples of the cell size; 1 on squares
} cell_layout;

static inline bool is_hex(nav_layout layout) {
    return layout != NAV_LAYOUT_SQUARE;
}

// In cell sizes, between two points in cell units.
static inline double squared_length(const cell_layout *layout, nav_point a, nav_point b) {
    double dx = (a.x - b.x) * layout->scale.x, dy = (a.y - b.y) * layout->scale.y;
    return dx * dx + dy * dy;
}

// Of a diagonal step, in cell sizes.
static inline double diagonal_length(nav_layout layout) {
    return is_hex(layout) ? 1 : M_SQRT2;
}

// Whether the step leads to a cell that shares a side or, on squares, a corner.
static inline bool has_step(nav_layout layout, nav_cell cell, int direction) {
    if (!is_hex(layout) || !is_diagonal(direction)) return true;
    return ((nav_shifts_cols(layout) ? DY : DX)[direction] > 0) == nav_cell_shift(layout, cell);
}

// The way that a step leads in the world, as the nearest of the eight directions. A straight line
// of hexagons has one heading, though its steps may differ.
static inline int heading_of(nav_layout layout, nav_cell cell, int direction) {
    if (!is_hex(layout) || is_diagonal(direction)) return direction;
    if (!(nav_shifts_cols(layout) ? DX : DY)[direction]) return direction;
    return turned(direction, has_step(layout, cell, turned(direction, 1)) ? -1 : 1);
}

// The step from a cell that has this heading.
static inline int step_for(nav_layout layout, nav_cell cell, int heading) {
    if (has_step(layout, cell, heading)) return heading;
    if (nav_shifts_cols(layout)) return DX[heading] > 0 ? EAST : WEST;
    return DY[heading] > 0 ? SOUTH : NORTH;
}

// The centres of a box of hexagons lie from `first` to `last` half cells along their lines.
typedef struct {
    int32_t first, last;
} half_cell_span;

static inline half_cell_span span_along_lines(nav_layout layout, box area) {
    bool by_cols = nav_shifts_cols(layout);
    bool is_one_line = (by_cols ? area.x1 - area.x0 : area.y1 - area.y0) == 1;
    int shift = nav_cell_shift(layout, (nav_cell){area.x0, area.y0});
    return (half_cell_span){2 * (by_cols ? area.y0 : area.x0) + (is_one_line ? shift : 0),
                            2 * ((by_cols ? area.y1 : area.x1) - 1) + (is_one_line ? shift : 1)};
}

// A lower bound on the steps from a hexagon to a box of them, which is exact for a box of one.
static inline int32_t hex_steps_to_box(nav_layout layout, box area, nav_cell cell) {
    half_cell_span span = span_along_lines(layout, area);
    int32_t at = span_along_lines(layout, box_of_cell(cell)).first;
    int32_t along = MAX(at, span.first) - MIN(at, span.last);
    int32_t lines = nav_shifts_cols(layout) ? MAX(cell.col, area.x0) - MIN(cell.col, area.x1 - 1)
                                            : MAX(cell.row, area.y0) - MIN(cell.row, area.y1 - 1);
    return MAX(lines, (along + lines + 1) / 2);
}
