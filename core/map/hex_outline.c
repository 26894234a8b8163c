// The hexagons that a shape covers. A polygon covers those that an edge runs through, and those
// whose centre it holds.
#include "map/hex_outline.h"

#include "base/hexagon.h"

static const double GRAZE = 1e-9; // an overlap thinner than this many cells is rounding

box nav_hexagons_near(nav_point low, nav_point high) {
    if (low.x >= high.x || low.y >= high.y) return (box){0};
    return (box){clamp_cell(floor(low.x - HEX_OVERHANG)), clamp_cell(floor(low.y - HEX_OVERHANG)),
                 clamp_cell(ceil(high.x + HEX_OVERHANG)), clamp_cell(ceil(high.y + HEX_OVERHANG))};
}

// The rectangle's own axes and the hexagon's strips are the only lines that can part the two.
static bool rect_covers(const outline *shape, nav_cell cell) {
    nav_point centre = nav_cell_centre(shape->layout, cell);
    nav_point low = {shape->low.x - centre.x, shape->low.y - centre.y};
    nav_point high = {shape->high.x - centre.x, shape->high.y - centre.y};
    if (nav_shifts_cols(shape->layout)) {
        low = (nav_point){low.y, low.x};
        high = (nav_point){high.y, high.x};
    }
    double along = MAX(MAX(low.x, -high.x), 0.0), lines = MAX(MAX(low.y, -high.y), 0.0);
    return along < 0.5 - GRAZE && along + 1.5 * lines < 1 - GRAZE;
}

static bool circle_covers(const outline *shape, nav_cell cell) {
    double radius = nav_shifts_cols(shape->layout) ? shape->radii.y : shape->radii.x;
    cell_layout layout = {shape->layout, {radius / shape->radii.x, radius / shape->radii.y}};
    return radius > GRAZE && nav_hexagon_squared_gap(&layout, cell, shape->centre) <
                                 (radius - GRAZE) * (radius - GRAZE);
}

static double x_at(nav_point a, nav_point b, double y) {
    return a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
}

// The cells of a row, as bits from `first`, whose centres lie east of where the edge passes them.
static uint64_t centres_beyond(nav_layout layout, nav_point a, nav_point b, nav_cell first) {
    const uint64_t even_cols = 0x5555555555555555;
    uint64_t beyond = 0;
    for (int odd = 0; odd < 2; odd++) {
        nav_point centre = nav_cell_centre(layout, (nav_cell){first.col + odd, first.row});
        if ((a.y <= centre.y) == (b.y <= centre.y)) continue;
        double from = ceil(x_at(a, b, centre.y) - centre.x) + odd;
        beyond |= bit_span(clamp_cell(from), CHUNK) & even_cols << odd;
    }
    return beyond;
}

// Those of the `wanted` cells of a row that the edge runs through.
static uint64_t cells_crossed(nav_layout layout, nav_point a, nav_point b, nav_cell first,
                              uint64_t wanted) {
    double top = MAX(first.row - HEX_OVERHANG, MIN(a.y, b.y));
    double bottom = MIN(first.row + 1 + HEX_OVERHANG, MAX(a.y, b.y));
    if (top > bottom) return 0;
    double from = a.y == b.y ? a.x : x_at(a, b, top), to = a.y == b.y ? b.x : x_at(a, b, bottom);
    wanted &= bit_span(clamp_cell(floor(MIN(from, to) - HEX_OVERHANG) - first.col),
                       clamp_cell(ceil(MAX(from, to) + HEX_OVERHANG) - first.col));
    uint64_t crossed = 0;
    while (wanted) {
        int x = take_bit(&wanted);
        segment_part part =
            nav_hexagon_clip(layout, (nav_cell){first.col + x, first.row}, a, b, -GRAZE);
        if (part.enter < part.leave) crossed |= bit(x);
    }
    return crossed;
}

static uint64_t cover_polygon(const outline *shape, nav_cell first, uint64_t wanted) {
    const nav_point *points = shape->points;
    uint64_t covered = 0;
    for (size_t i = 0, before = shape->count - 1; i < shape->count; before = i++)
        covered ^= centres_beyond(shape->layout, points[before], points[i], first);
    for (size_t i = 0, before = shape->count - 1; i < shape->count; before = i++)
        covered |=
            cells_crossed(shape->layout, points[before], points[i], first, wanted & ~covered);
    return covered & wanted;
}

uint64_t nav_hexagons_covered(const outline *shape, nav_cell first, uint64_t wanted) {
    if (shape->kind == NAV_SHAPE_POLYGON) return cover_polygon(shape, first, wanted);
    uint64_t covered = 0;
    while (wanted) {
        int x = take_bit(&wanted);
        nav_cell cell = {first.col + x, first.row};
        if (shape->kind == NAV_SHAPE_RECT ? rect_covers(shape, cell) : circle_covers(shape, cell))
            covered |= bit(x);
    }
    return covered;
}

bool nav_hexagons_any(const outline *shape, box area) {
    area = box_overlap(area, shape->bounds);
    for (int32_t row = area.y0; row < area.y1; row++)
        for (int32_t col = area.x0 & ~CHUNK_MASK; col < area.x1; col += CHUNK)
            if (nav_hexagons_covered(shape, (nav_cell){col, row},
                                     bit_span(area.x0 - col, area.x1 - col)))
                return true;
    return false;
}
