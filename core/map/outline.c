// A polygon is cut at every row edge and every corner into slabs, in which it is a set of
// trapezoids. That makes "overlaps with positive area" exact, for spikes and keyholes too.
#include "map/outline.h"

#include "map/hex_outline.h"

#include <stdlib.h>

static const double GRAZE = 1e-9; // an overlap thinner than this many cells is rounding

box nav_box_of_rect(nav_rect rect) {
    return (box){clamp_cell(rect.col), clamp_cell(rect.row),
                 clamp_cell((double)rect.col + rect.cols),
                 clamp_cell((double)rect.row + rect.rows)};
}

static box box_between(nav_layout layout, nav_point low, nav_point high) {
    if (layout) return nav_hexagons_near(low, high);
    if (low.x >= high.x || low.y >= high.y) return (box){0};
    return (box){clamp_cell(floor(low.x + GRAZE)), clamp_cell(floor(low.y + GRAZE)),
                 clamp_cell(ceil(high.x - GRAZE)), clamp_cell(ceil(high.y - GRAZE))};
}

static void convert_rect(outline *result, const nav_frame *frame, const nav_shape *shape) {
    nav_point low = {shape->rect.x, shape->rect.y};
    result->low = nav_frame_to_cells(frame, low);
    result->high = nav_frame_to_cells(
        frame, (nav_point){low.x + shape->rect.width, low.y + shape->rect.height});
    result->bounds = box_between(frame->layout, result->low, result->high);
}

static void convert_polygon(outline *result, const nav_frame *frame, const nav_shape *shape,
                            nav_point *points) {
    nav_point low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < shape->polygon.count; i++) {
        points[i] = nav_frame_to_cells(frame, shape->polygon.points[i]);
        low = (nav_point){MIN(low.x, points[i].x), MIN(low.y, points[i].y)};
        high = (nav_point){MAX(high.x, points[i].x), MAX(high.y, points[i].y)};
    }
    result->points = points;
    result->count = shape->polygon.count;
    result->bounds = box_between(frame->layout, low, high);
}

static void convert_circle(outline *result, const nav_frame *frame, const nav_shape *shape) {
    nav_point centre = result->centre =
        nav_frame_to_cells(frame, (nav_point){shape->circle.x, shape->circle.y});
    nav_point radii = result->radii =
        (nav_point){nav_to_cells(shape->circle.radius, 0, frame->unit.x),
                    nav_to_cells(shape->circle.radius, 0, frame->unit.y)};
    result->bounds = box_between(frame->layout, (nav_point){centre.x - radii.x, centre.y - radii.y},
                                 (nav_point){centre.x + radii.x, centre.y + radii.y});
}

outline nav_outline_create(const nav_grid_def *def, const nav_shape *shape, nav_point *points) {
    nav_frame frame = frame_of(def);
    // A block of cells is the same in every layout.
    outline result = {.kind = shape->kind,
                      .layout = shape->kind == NAV_SHAPE_CELLS ? NAV_LAYOUT_SQUARE : def->layout,
                      .has_heights = shape->has_heights,
                      .min_height = shape->min_height,
                      .max_height = shape->max_height};
    switch (shape->kind) {
    case NAV_SHAPE_CELLS: result.bounds = nav_box_of_rect(shape->cells); break;
    case NAV_SHAPE_RECT: convert_rect(&result, &frame, shape); break;
    case NAV_SHAPE_CIRCLE: convert_circle(&result, &frame, shape); break;
    case NAV_SHAPE_POLYGON: convert_polygon(&result, &frame, shape, points); break;
    }
    return result;
}

// The cells that overlap an interval, in the word whose bit 0 is the column `first`.
static uint64_t cover_interval(double low, double high, int32_t first) {
    double from = floor(low + GRAZE) - first, to = ceil(high - GRAZE) - first;
    return bit_span(clamp_cell(from), clamp_cell(to));
}

static uint64_t cover_circle(const outline *shape, int32_t first, int32_t row) {
    double off = fmax(0, fmax(row - shape->centre.y, shape->centre.y - (row + 1)));
    double radius = shape->radii.x - GRAZE;
    if (off >= radius) return 0;
    double half = sqrt((radius - off) * (radius + off));
    return cover_interval(shape->centre.x - half, shape->centre.x + half, first);
}

// Where an edge crosses a slab's top and bottom.
typedef struct {
    double top, bottom;
} crossing;

static int compare_crossings(const void *left, const void *right) {
    const crossing *a = left, *b = right;
    double middle_a = a->top + a->bottom, middle_b = b->top + b->bottom;
    if (middle_a != middle_b) return middle_a < middle_b ? -1 : 1;
    return (a->top > b->top) - (a->top < b->top);
}

static double x_on_edge(nav_point upper, nav_point lower, double y) {
    if (y == lower.y) return lower.x;
    return upper.x + (lower.x - upper.x) * (y - upper.y) / (lower.y - upper.y);
}

static size_t find_crossings(const outline *shape, double top, double bottom, crossing *found) {
    size_t count = 0;
    for (size_t i = 0, before = shape->count - 1; i < shape->count; before = i++) {
        nav_point a = shape->points[before], b = shape->points[i];
        nav_point upper = a.y < b.y ? a : b, lower = a.y < b.y ? b : a;
        if (upper.y <= top && lower.y >= bottom)
            found[count++] =
                (crossing){x_on_edge(upper, lower, top), x_on_edge(upper, lower, bottom)};
    }
    qsort(found, count, sizeof *found, compare_crossings);
    return count;
}

static uint64_t cover_slab(const outline *shape, int32_t first, double top, double bottom) {
    crossing found[NAV_MAX_POLYGON_POINTS];
    size_t count = find_crossings(shape, top, bottom, found);
    uint64_t covered = 0;
    for (size_t i = 0; i + 1 < count; i += 2) {
        crossing a = found[i], b = found[i + 1];
        if (fabs(b.top - a.top) <= GRAZE && fabs(b.bottom - a.bottom) <= GRAZE) continue;
        covered |= cover_interval(fmin(fmin(a.top, a.bottom), fmin(b.top, b.bottom)),
                                  fmax(fmax(a.top, a.bottom), fmax(b.top, b.bottom)), first);
    }
    return covered;
}

static uint64_t cover_polygon(const outline *shape, int32_t first, int32_t row) {
    uint64_t covered = 0;
    double top = row;
    while (top < row + 1) {
        double bottom = row + 1;
        for (size_t i = 0; i < shape->count; i++)
            if (shape->points[i].y > top && shape->points[i].y < bottom)
                bottom = shape->points[i].y;
        if (bottom - top > GRAZE) covered |= cover_slab(shape, first, top, bottom);
        top = bottom;
    }
    return covered;
}

// Those of the `wanted` cells of a row that are covered. They lie within the shape's bounds.
static uint64_t cover_row(const outline *shape, int32_t first, int32_t row, uint64_t wanted) {
    if (shape->layout) return nav_hexagons_covered(shape, (nav_cell){first, row}, wanted);
    if (shape->kind == NAV_SHAPE_CIRCLE) return wanted & cover_circle(shape, first, row);
    return shape->kind == NAV_SHAPE_POLYGON ? wanted & cover_polygon(shape, first, row) : wanted;
}

void nav_outline_cover(const outline *shape, box area, uint64_t rows[CHUNK]) {
    int32_t first = area.x0 & ~CHUNK_MASK;
    box inside = box_overlap(area, shape->bounds);
    uint64_t span = bit_span(inside.x0 - first, inside.x1 - first);
    for (int32_t row = area.y0; row < area.y1; row++)
        rows[row & CHUNK_MASK] =
            span && row >= inside.y0 && row < inside.y1 ? cover_row(shape, first, row, span) : 0;
}

static bool sticks_out(box inner, box outer) {
    return box_area(box_overlap(inner, outer)) != box_area(inner);
}

// On hexagons the bounds may be up to two cells too wide.
bool nav_outline_leaves(const outline *shape, box area) {
    if (!shape->layout) return sticks_out(shape->bounds, area);
    box wide = box_grown(area, 2);
    return sticks_out(shape->bounds, wide) ||
           nav_hexagons_any(shape, (box){wide.x0, wide.y0, wide.x1, area.y0}) ||
           nav_hexagons_any(shape, (box){wide.x0, area.y1, wide.x1, wide.y1}) ||
           nav_hexagons_any(shape, (box){wide.x0, area.y0, area.x0, area.y1}) ||
           nav_hexagons_any(shape, (box){area.x1, area.y0, wide.x1, area.y1});
}

void nav_shape_visit(const nav_grid_def *def, const nav_shape *shape, nav_rect area,
                     void (*visit)(void *context, nav_cell cell), void *context) {
    nav_point points[NAV_MAX_POLYGON_POINTS];
    outline traced = nav_outline_create(def, shape, points);
    box inside = box_overlap(nav_box_of_rect(area), traced.bounds);
    for (int32_t row = inside.y0; row < inside.y1; row++)
        for (int32_t col = inside.x0 & ~CHUNK_MASK; col < inside.x1; col += CHUNK) {
            uint64_t cells =
                cover_row(&traced, col, row, bit_span(inside.x0 - col, inside.x1 - col));
            while (cells) visit(context, (nav_cell){col + take_bit(&cells), row});
        }
}
