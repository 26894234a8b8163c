// Fills the cells of a PNG picture with the colours of the chosen layer.
#include "draw/painter.h"

static const colour ramp[] = {0x3fc1a5, 0x2a7fb8, 0x3b4a9c, 0x38245c};

static float layer_value(const painter *p, nav_cell cell) {
    if (p->layer != LAYER(DISTANCE)) return part_value(p->drawing, PART_LAYER, cell);
    return ((const float *)p->field->distances.data)[field_index(p->field, cell)];
}

static colour ramp_colour(double part) {
    size_t last = COUNT_OF(ramp) - 1;
    double at = fmin(part, 0.999) * (double)last;
    return colour_mix(ramp[(size_t)at], ramp[(size_t)at + 1], at - floor(at));
}

static colour cost_colour(float cost) {
    if (cost < 1) return colour_mix(GROUND, ROAD, 1.2 - cost);
    return colour_mix(GROUND, MUD, (cost - 1) / (cost + 2));
}

// Steps of the golden ratio round the hues never repeat, and keep near numbers far apart.
static colour numbered_colour(double number) {
    return colour_from_hsl(fmod(number * 0.618033988749895, 1), 0.5, 0.3 + fmod(number, 3) * 0.08);
}

colour cell_colour(const painter *p, nav_cell cell) {
    const drawing *d = p->drawing;
    float cost = part_value(d, PART_CELLS, cell);
    bool is_obstacle = d->parts[PART_TERRAIN] && part_value(d, PART_TERRAIN, cell) != cost;
    if (is_avoided(d, cell)) return AVOIDED;
    if (cost == 0 && !is_obstacle && p->layer == LAYER(AREA) && layer_value(p, cell) > 0)
        return colour_mix(numbered_colour(layer_value(p, cell)), WALL, 0.5);
    if (cost == 0) return is_obstacle ? OBSTACLE : WALL;
    if (p->layer == LAYER(COST)) return colour_mix(cost_colour(cost), OBSTACLE, is_obstacle * 0.25);
    float value = layer_value(p, cell), part = p->highest > 0 ? value / p->highest : 0;
    if (p->layer == LAYER(REGION) || p->layer == LAYER(AREA))
        return value > 0 ? numbered_colour(value) : GROUND;
    if (p->layer == LAYER(HEIGHT))
        return ramp_colour(value < p->highest ? (p->highest - value) / (p->highest - p->lowest)
                                              : 0);
    if (p->layer == LAYER(CLEARANCE)) return ramp_colour(1 - part);
    return value < 0 ? GROUND : ramp_colour(part);
}

static size_t count_layer_values(const painter *p) {
    return p->layer == LAYER(COST) ? 0 : count_cells(p);
}

static int64_t measure_cell(painter *p, size_t index) {
    float value = layer_value(p, cell_of(p, index));
    p->lowest = fminf(p->lowest, value);
    p->highest = fmaxf(p->highest, value);
    int32_t floors = nav_grid_floor_count(p->grid);
    if (p->layer != LAYER(HEIGHT) || floors == 1) return 1;
    // A height has the same colour on every floor.
    for (int32_t floor = 0; floor < floors; floor++) {
        value = nav_floor_height(p->grid, floor, cell_of(p, index));
        p->lowest = fminf(p->lowest, value);
        p->highest = fmaxf(p->highest, value);
    }
    return floors;
}

static int64_t paint_cell(painter *p, size_t index) {
    nav_cell cell = cell_of(p, index);
    int32_t x = (cell.col - p->drawing->area.col) * p->scale;
    int32_t y = (cell.row - p->drawing->area.row) * p->scale;
    colour fill = cell_colour(p, cell);
    bool has_lines = p->scale >= SMALLEST_DETAILED_SCALE;
    raster_square(&p->image, x, y, p->scale, has_lines ? colour_mix(fill, 0, 0.2) : fill);
    if (has_lines) raster_square(&p->image, x, y, p->scale - 1, fill);
    return 2 + p->scale * p->scale / 4;
}

static size_t count_squares(const painter *p) {
    return p->frame.layout ? 0 : count_cells(p);
}

static size_t count_hexagon_scan_lines(const painter *p) {
    return p->frame.layout ? (size_t)p->image.height : 0;
}

static nav_cell hexagon_at_pixel(const painter *p, int32_t x, int32_t y) {
    double pixel = nav_grid_definition(p->grid)->cell_size / p->scale;
    return nav_hexagon_at(
        p->frame.layout,
        (nav_point){p->drawing->area.col + ((x + 0.5) * pixel - p->tips.x) / p->frame.unit.x,
                    p->drawing->area.row + ((y + 0.5) * pixel - p->tips.y) / p->frame.unit.y});
}

static bool is_same_cell(nav_cell a, nav_cell b) {
    return a.col == b.col && a.row == b.row;
}

static int64_t paint_hexagon_scan_line(painter *p, size_t index) {
    for (int32_t x = 0, y = (int32_t)index; x < p->image.width; x++) {
        nav_cell cell = hexagon_at_pixel(p, x, y);
        bool is_line = p->scale >= SMALLEST_DETAILED_SCALE &&
                       !(is_same_cell(cell, hexagon_at_pixel(p, x + 1, y)) &&
                         is_same_cell(cell, hexagon_at_pixel(p, x, y + 1)));
        colour fill = is_in_picture(p, cell) ? cell_colour(p, cell) : 0;
        raster_square(&p->image, x, y, 1, is_line ? colour_mix(fill, 0, 0.4) : fill);
    }
    return 5 * p->image.width;
}

const paint_pass layer_range_pass = {count_layer_values, measure_cell};
const paint_pass squares_pass = {count_squares, paint_cell};
const paint_pass hexagons_pass = {count_hexagon_scan_lines, paint_hexagon_scan_line};
