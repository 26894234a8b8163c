// A polygon overlaps a cell if one of its edges runs through the cell, or else if it holds the
// cell's centre. So it is painted as its edges and one scan line a row.
#include "import/canvas.h"

#include <math.h>
#include <stdlib.h>

static const double EPSILON = 1e-9; // an overlap thinner than this many cells is rounding

enum { ROW_WORK = 16 }; // what visiting a row of an edge counts as, in bytes

bounds bounds_union(bounds a, bounds b) {
    if (a.left == a.right) return b;
    if (b.left == b.right) return a;
    return (bounds){fmin(a.left, b.left), fmin(a.top, b.top), fmax(a.right, b.right),
                    fmax(a.bottom, b.bottom)};
}

static size_t cell_count(const canvas *c) {
    return (size_t)c->area.cols * (size_t)c->area.rows;
}

bool canvas_open(canvas *c, importer *im, bounds extent) {
    double col = floor(extent.left), cols = ceil(extent.right) - col;
    double row = floor(extent.top), rows = ceil(extent.bottom) - row;
    if (im->error->code) return false;
    if (!(cols >= 1 && cols <= NAV_MAX_SIDE && rows >= 1 && rows <= NAV_MAX_SIDE))
        return fail_invalid(im->error, "it is %.0f by %.0f cells, but a side is from 1 to %d", cols,
                            rows, NAV_MAX_SIDE);
    if (fabs(col) > NAV_MAX_OFFSET || fabs(row) > NAV_MAX_OFFSET)
        return fail_invalid(im->error, "it starts at %.0f,%.0f, over %d cells from zero", col, row,
                            NAV_MAX_OFFSET);
    *c = (canvas){im, .area = {(int32_t)col, (int32_t)row, (int32_t)cols, (int32_t)rows}};
    if (cell_count(c) > im->limits.cells)
        return fail(im->error, CODE_RESOURCE_EXHAUSTED,
                    "it has %zu cells, over the limit of %zu (see --max-cells)", cell_count(c),
                    (size_t)im->limits.cells);
    if (!importer_charge(im, cell_count(c))) return false;
    c->flags = arena_zeroed(im->result, cell_count(c), 1);
    return c->flags || fail_memory(im->error);
}

bool canvas_keep_costs(canvas *c) {
    c->costs = arena_array(c->im->result, cell_count(c), sizeof *c->costs);
    if (!c->costs) return fail_memory(c->im->error);
    for (size_t i = 0; i < cell_count(c); i++) c->costs[i] = 1;
    return true;
}

bool canvas_keep_exits(canvas *c) {
    if (c->exits) return true;
    if (!(c->exits = arena_allocate(c->im->result, cell_count(c))))
        return fail_memory(c->im->error);
    memset(c->exits, NAV_EXIT_ALL, cell_count(c));
    return true;
}

bool canvas_keep_areas(canvas *c) {
    c->areas = arena_zeroed(c->im->result, cell_count(c), 1);
    return c->areas || fail_memory(c->im->error);
}

static void shut_fenced_sides(canvas *c) {
    for (size_t i = 0, count = cell_count(c); i < count; i++) {
        if (c->flags[i] & CELL_FENCED_EAST) {
            c->exits[i] &= (uint8_t)~NAV_EXIT_EAST;
            c->exits[i + 1] &= (uint8_t)~NAV_EXIT_WEST;
        }
        if (c->flags[i] & CELL_FENCED_SOUTH) {
            c->exits[i] &= (uint8_t)~NAV_EXIT_SOUTH;
            c->exits[i + (size_t)c->area.cols] &= (uint8_t)~NAV_EXIT_NORTH;
        }
    }
}

void canvas_finish(canvas *c) {
    bool invert = c->im->options->invert;
    if (c->thin_walls) shut_fenced_sides(c);
    c->im->map->exits = c->exits;
    c->im->map->areas = c->areas;
    for (size_t i = 0, count = cell_count(c); i < count; i++) {
        bool is_wall = c->flags[i] & CELL_MARKED || (c->costs && c->costs[i] == 0);
        c->flags[i] = is_wall == invert && !(c->flags[i] & CELL_ABSENT);
        if (c->costs && !(c->flags[i] && c->costs[i] > 0)) c->costs[i] = c->flags[i];
    }
    c->im->map->area = c->area;
    c->im->map->costs = c->costs ? (nav_costs){.floats = c->costs} : (nav_costs){.bytes = c->flags};
}

bool check_cost(importer *im, double cost) {
    return cost == 0 || (cost >= NAV_MIN_COST && cost <= NAV_MAX_COST) ||
           fail_invalid(im->error, "a cost is 0 for a wall, or from %g to %g, not %g", NAV_MIN_COST,
                        NAV_MAX_COST, cost);
}

bool check_area(importer *im, const char *option, double area) {
    return (area >= 0 && area <= NAV_MAX_AREA && area == floor(area)) ||
           fail_invalid(im->error, "%s: an area is a whole number from 0 to %d, not %g", option,
                        NAV_MAX_AREA, area);
}

typedef struct span {
    size_t from, to;
} span;

static size_t clamp_index(double at, int32_t first, int32_t count) {
    return at <= first ? 0 : at - first >= count ? (size_t)count : (size_t)(at - first);
}

static span covered(double low, double high, int32_t first, int32_t count) {
    return (span){clamp_index(floor(low + EPSILON), first, count),
                  clamp_index(ceil(high - EPSILON), first, count)};
}

size_t canvas_paint_box(canvas *c, bounds box, cell_brush brush) {
    span cols = covered(box.left, box.right, c->area.col, c->area.cols);
    span rows = covered(box.top, box.bottom, c->area.row, c->area.rows);
    if (cols.from >= cols.to || rows.from >= rows.to) return 0;
    for (size_t row = rows.from; row < rows.to; row++)
        for (size_t col = cols.from; col < cols.to; col++)
            canvas_paint_cell(c, row * (size_t)c->area.cols + col, brush);
    return (cols.to - cols.from) * (rows.to - rows.from);
}

static double x_at(nav_point upper, nav_point lower, double y) {
    if (y <= upper.y) return upper.x;
    if (y >= lower.y) return lower.x;
    return upper.x + (lower.x - upper.x) * (y - upper.y) / (lower.y - upper.y);
}

static bool paint_edge(canvas *c, nav_point a, nav_point b, cell_brush brush) {
    nav_point upper = a.y < b.y ? a : b, lower = a.y < b.y ? b : a;
    span rows = covered(upper.y, lower.y, c->area.row, c->area.rows);
    size_t work = ROW_WORK;
    for (size_t row = rows.from; row < rows.to; row++) {
        double top = (double)row + c->area.row;
        double from = x_at(upper, lower, top), to = x_at(upper, lower, top + 1);
        bounds part = {fmin(from, to), top, fmax(from, to), top + 1};
        work += ROW_WORK + canvas_paint_box(c, part, brush);
    }
    return importer_charge(c->im, work);
}

static bool paint_segment(canvas *c, nav_point a, nav_point b, cell_brush brush) {
    if (c->hexagons.layout) return canvas_paint_hex_segment(c, a, b, brush);
    double dx = fabs(a.x - b.x) < EPSILON ? 4 * EPSILON : 0;
    double dy = fabs(a.y - b.y) < EPSILON ? 4 * EPSILON : 0;
    for (int side = -1; side <= 1; side += 2)
        if (!paint_edge(c, (nav_point){a.x + side * dx, a.y + side * dy},
                        (nav_point){b.x + side * dx, b.y + side * dy}, brush))
            return false;
    return true;
}

static double snap_to_edge(double at) {
    return fabs(at - round(at)) <= MAX_STRAY ? round(at) : at;
}

// Marks the cells that lie north or west of a segment on a grid line. The grid's border needs no
// wall.
static bool paint_thin_wall(canvas *c, nav_point a, nav_point b) {
    bounds box = {fmin(a.x, b.x), fmin(a.y, b.y), fmax(a.x, b.x), fmax(a.y, b.y)};
    bool is_horizontal = a.y == b.y;
    c->marks++;
    if (is_horizontal ? a.y >= c->area.row + c->area.rows : a.x >= c->area.col + c->area.cols)
        return true;
    if (is_horizontal)
        box.top--;
    else
        box.left--;
    size_t sides = canvas_paint_box(
        c, box, (cell_brush){.set = is_horizontal ? CELL_FENCED_SOUTH : CELL_FENCED_EAST});
    if (sides && !canvas_keep_exits(c)) return false;
    c->thin_walls += sides;
    return importer_charge(c->im, ROW_WORK + sides);
}

// Under `invert` a line is a road, which needs cells.
bool canvas_paint_line(canvas *c, const nav_point *points, size_t count, cell_brush brush) {
    bool is_wall = brush.set & CELL_MARKED && !c->im->options->invert && !c->hexagons.layout;
    for (const nav_point *p = points; p + 1 < points + count; p++) {
        nav_point a = {snap_to_edge(p[0].x), snap_to_edge(p[0].y)};
        nav_point b = {snap_to_edge(p[1].x), snap_to_edge(p[1].y)};
        bool is_on_edge = (a.x == b.x && a.x == round(a.x)) || (a.y == b.y && a.y == round(a.y));
        if (!(is_wall && is_on_edge ? paint_thin_wall(c, a, b)
                                    : paint_segment(c, p[0], p[1], brush)))
            return false;
    }
    return true;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool fill_row(canvas *c, const nav_point *points, size_t count, double top,
                     cell_brush brush) {
    double crossings[NAV_MAX_POLYGON_POINTS], middle = top + 0.5;
    size_t found = 0, work = count;
    for (size_t i = 0, before = count - 1; i < count; before = i++) {
        nav_point a = points[before], b = points[i];
        if ((a.y <= middle) != (b.y <= middle))
            crossings[found++] = a.y < b.y ? x_at(a, b, middle) : x_at(b, a, middle);
    }
    qsort(crossings, found, sizeof *crossings, compare_numbers);
    for (size_t i = 0; i + 1 < found; i += 2)
        work += canvas_paint_box(c, (bounds){crossings[i], top, crossings[i + 1], top + 1}, brush);
    return importer_charge(c->im, work + found * ROW_WORK);
}

bool canvas_paint_polygon(canvas *c, const nav_point *points, size_t count, cell_brush brush) {
    if (c->hexagons.layout) return canvas_paint_hex_polygon(c, points, count, brush);
    double top = INFINITY, bottom = -INFINITY;
    for (size_t i = 0, before = count - 1; i < count; before = i++) {
        top = fmin(top, points[i].y);
        bottom = fmax(bottom, points[i].y);
        if (!paint_edge(c, points[before], points[i], brush)) return false;
    }
    span rows = covered(top, bottom, c->area.row, c->area.rows);
    for (size_t row = rows.from; row < rows.to; row++)
        if (!fill_row(c, points, count, (double)row + c->area.row, brush)) return false;
    return true;
}
