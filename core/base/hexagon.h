// The outline of one hexagon, in cell units. It is where three strips overlap, one for each pair of
// opposite sides.
#pragma once

#include "base/layout.h"

enum { HEX_STRIPS = 3, HEX_CORNERS = 6 };

// Where a vector from a hexagon's centre ends, across each strip. The sides are at -1 and 1, and
// the centres of the neighbours at -2 and 2.
typedef struct {
    double across[HEX_STRIPS];
} strip_offsets;

static inline strip_offsets offsets_of(nav_layout layout, nav_point from, nav_point to) {
    double dx = to.x - from.x, dy = to.y - from.y;
    double along = nav_shifts_cols(layout) ? dy : dx, lines = nav_shifts_cols(layout) ? dx : dy;
    return (strip_offsets){{2 * along, 1.5 * lines + along, 1.5 * lines - along}};
}

// The neighbour beyond a strip's side at 1 if `is_high`, and otherwise at -1.
static inline nav_cell beyond_side(nav_layout layout, nav_cell cell, int strip, bool is_high) {
    static const int HEADINGS[2][HEX_STRIPS] = {{EAST, SOUTH_EAST, SOUTH_WEST},
                                                {SOUTH, SOUTH_EAST, NORTH_EAST}};
    int heading = turned(HEADINGS[nav_shifts_cols(layout)][strip], is_high ? 0 : 4);
    return stepped(cell, step_for(layout, cell, heading));
}

// From the centre to a corner. Successive corners share a side.
static inline nav_point hexagon_corner(nav_layout layout, int corner) {
    static const double ALONG[HEX_CORNERS] = {0.5, 0.5, 0, -0.5, -0.5, 0};
    static const double THIRDS[HEX_CORNERS] = {-1, 1, 2, 1, -1, -2};
    double along = ALONG[corner % HEX_CORNERS], lines = THIRDS[corner % HEX_CORNERS] / 3;
    return nav_shifts_cols(layout) ? (nav_point){lines, along} : (nav_point){along, lines};
}

// No point of a hexagon lies further outside the square of its col and row, along x or y.
static const double HEX_OVERHANG = 0.5;

// A part of a segment, in shares of it. It is empty if `enter` is greater than `leave`.
typedef struct {
    double enter, leave;
} segment_part;

// The part of a segment that lies in a hexagon, whose strips are `widened` by that much.
segment_part nav_hexagon_clip(nav_layout layout, nav_cell cell, nav_point from, nav_point to,
                              double widened);

// In cell sizes; 0 for a point within.
double nav_hexagon_squared_gap(const cell_layout *layout, nav_cell cell, nav_point point);

// The radius of the largest disc that a hexagon holds, in cell sizes.
double nav_hexagon_inradius(const cell_layout *layout);
