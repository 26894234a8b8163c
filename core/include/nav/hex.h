// Where the cells of a grid of hexagons lie. It is all inline, so a client that holds a copy of a
// field gets the daemon's answers without linking the library.
//
// A line is a row in the layouts by rows, and a column in the others. Every other line is shifted
// by half a cell. In cell units, the centres along a line are 1 apart and so are the lines, and the
// centre of a cell that is not shifted is at (col + 0.5, row + 0.5), as on squares.
#pragma once

#include "nav/steer.h"

typedef enum {
    NAV_LAYOUT_SQUARE,
    NAV_LAYOUT_HEX_ODD_ROWS, // odd rows are shifted towards +x
    NAV_LAYOUT_HEX_EVEN_ROWS,
    NAV_LAYOUT_HEX_ODD_COLS, // odd columns are shifted towards +y
    NAV_LAYOUT_HEX_EVEN_COLS,
} nav_layout;

// The line spacing of regular hexagons, in cell sizes.
#define NAV_REGULAR_SPACING 0.86602540378443864676

static inline bool nav_shifts_cols(nav_layout layout) {
    return layout >= NAV_LAYOUT_HEX_ODD_COLS;
}

// 1 if the cell's line is shifted, else 0.
static inline int nav_cell_shift(nav_layout layout, nav_cell cell) {
    int32_t line = nav_shifts_cols(layout) ? cell.col : cell.row;
    return layout != NAV_LAYOUT_SQUARE && (line & 1) == ((int)layout & 1);
}

// In cell units, in any layout.
static inline nav_point nav_cell_centre(nav_layout layout, nav_cell cell) {
    double shift = 0.5 * nav_cell_shift(layout, cell);
    nav_point centre = {cell.col + 0.5, cell.row + 0.5};
    if (nav_shifts_cols(layout))
        centre.y += shift;
    else
        centre.x += shift;
    return centre;
}

// The hexagon that holds a point in cell units. Far points give cells that no grid holds.
static inline nav_cell nav_hexagon_at(nav_layout layout, nav_point point) {
    bool by_cols = nav_shifts_cols(layout);
    double along = fmin(fmax(by_cols ? point.y : point.x, -1e9), 1e9);
    double across = fmin(fmax(by_cols ? point.x : point.y, -1e9), 1e9);
    int32_t line = (int32_t)floor(across);
    double shift = (line & 1) == ((int)layout & 1) ? 0.5 : 0, place = floor(along - shift);
    if (fabs(along - shift - place - 0.5) + 1.5 * fabs(across - line - 0.5) > 1) {
        line += across < line + 0.5 ? -1 : 1; // it lies in the tip of a hexagon of the next line
        place = floor(along - (0.5 - shift));
    }
    nav_cell cell = {by_cols ? line : (int32_t)place, by_cols ? (int32_t)place : line};
    return cell;
}

// What turns cell units into world units: `zero + unit * point`.
typedef struct {
    nav_layout layout;
    nav_point zero, unit;
} nav_frame;

// `origin` is the low corner of the box round cell (0, 0), before any shift.
static inline nav_frame nav_frame_of(nav_layout layout, nav_point origin, double cell_size,
                                     double line_spacing) {
    nav_frame frame = {layout, origin, {cell_size, cell_size}};
    if (nav_shifts_cols(layout)) {
        frame.unit.x = line_spacing;
        frame.zero.x += line_spacing / 6;
    } else if (layout != NAV_LAYOUT_SQUARE) {
        frame.unit.y = line_spacing;
        frame.zero.y += line_spacing / 6;
    }
    return frame;
}

static inline nav_point nav_frame_to_cells(const nav_frame *frame, nav_point world) {
    nav_point point = {nav_to_cells(world.x, frame->zero.x, frame->unit.x),
                       nav_to_cells(world.y, frame->zero.y, frame->unit.y)};
    return point;
}

// A direction byte is a step in col and row, on hexagons too. This is the unit vector in the world
// towards the centre of the hexagon that the step leads to, or zero for a byte that is no step. It
// starts at the centre of the hexagon that holds `point`, or if `smooth`, at `point` itself.
static inline nav_point nav_hexagon_steer(const nav_frame *frame, nav_point point,
                                          uint8_t direction, bool smooth) {
    nav_point way = nav_direction_vector(direction);
    if (direction >= NAV_DIRECTION_COUNT) return way;
    nav_cell cell = nav_hexagon_at(frame->layout, point);
    if (!smooth) point = nav_cell_centre(frame->layout, cell);
    cell.col += (way.x > 0) - (way.x < 0);
    cell.row += (way.y > 0) - (way.y < 0);
    nav_point next = nav_cell_centre(frame->layout, cell);
    way.x = (next.x - point.x) * frame->unit.x;
    way.y = (next.y - point.y) * frame->unit.y;
    double length = sqrt(way.x * way.x + way.y * way.y);
    way.x /= length;
    way.y /= length;
    return way;
}
