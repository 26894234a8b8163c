// Painting shapes on a canvas of hexagons. The library says which cells a shape covers.
#include <math.h>

#include "import/canvas.h"

static const double HAIR = 1e-6; // half the width that a line is given, in cells

typedef struct painting {
    canvas *canvas;
    cell_brush brush;
} painting;

static void paint_visited(void *context, nav_cell cell) {
    const painting *p = context;
    nav_rect area = p->canvas->area;
    int64_t col = (int64_t)cell.col - area.col, row = (int64_t)cell.row - area.row;
    if (col >= 0 && col < area.cols && row >= 0 && row < area.rows)
        canvas_paint_cell(p->canvas, (size_t)(row * area.cols + col), p->brush);
}

void canvas_paint_hexagon(canvas *c, nav_point at, cell_brush brush) {
    paint_visited(&(painting){c, brush}, nav_hexagon_at(c->hexagons.layout, at));
}

bool canvas_paint_hex_polygon(canvas *c, const nav_point *points, size_t count, cell_brush brush) {
    nav_shape shape = {NAV_SHAPE_POLYGON, .polygon = {points, count}};
    // Paid for first, since the painting cannot be stopped.
    bounds box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (const nav_point *p = points; p < points + count; p++)
        box = (bounds){fmin(box.left, p->x), fmin(box.top, p->y), fmax(box.right, p->x),
                       fmax(box.bottom, p->y)};
    double rows = fmin(box.bottom - box.top + 3, c->area.rows);
    double cols = fmin(box.right - box.left + 3, c->area.cols);
    if (!importer_charge(c->im, (size_t)(rows * (cols + (cols / 64 + 1) * 8 * (double)count))))
        return false;
    nav_shape_visit(&c->hexagons, &shape, c->area, paint_visited, &(painting){c, brush});
    return true;
}

// Each stretch is a cell or two long, so that the work follows the length of the line.
bool canvas_paint_hex_segment(canvas *c, nav_point a, nav_point b, cell_brush brush) {
    double length = fabs(b.x - a.x) + fabs(b.y - a.y);
    if (length == 0) return true;
    if (!importer_charge(c->im, (size_t)fmin(length, 1e12))) return false;
    size_t count = (size_t)ceil(length / 2);
    nav_point step = {(b.x - a.x) / (double)count, (b.y - a.y) / (double)count};
    nav_point aside = {(a.y - b.y) / length * HAIR, (b.x - a.x) / length * HAIR};
    for (size_t i = 0; i < count; i++) {
        nav_point from = {a.x + step.x * (double)i, a.y + step.y * (double)i};
        nav_point to = {from.x + step.x, from.y + step.y};
        nav_point corners[] = {{from.x + aside.x, from.y + aside.y},
                               {to.x + aside.x, to.y + aside.y},
                               {to.x - aside.x, to.y - aside.y},
                               {from.x - aside.x, from.y - aside.y}};
        if (!canvas_paint_hex_polygon(c, corners, COUNT_OF(corners), brush)) return false;
    }
    return true;
}
