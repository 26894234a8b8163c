// The look-ups in a local field that are not inline.
#include "navd/field.h"

ptrdiff_t navd_field_exact_index(const navd_field *field, double x, double y) {
    nav_point at = nav_frame_to_cells(&field->frame, (nav_point){x, y});
    if (field->frame.layout) {
        nav_cell cell = nav_hexagon_at(field->frame.layout, at);
        return navd_field_cell_index(field, cell.col, cell.row);
    }
    const navd_field *top = navd_field_floor(field, x, y, NAN);
    ptrdiff_t index = navd_field_cell_index(top, (int64_t)floor(at.x), (int64_t)floor(at.y));
    return index < 0 ? -1 : top->directions - field->directions + index;
}

nav_point navd_field_hexagon_way(const navd_field *field, double x, double y, bool smooth) {
    nav_point at = nav_frame_to_cells(&field->frame, (nav_point){x, y});
    nav_cell cell = nav_hexagon_at(field->frame.layout, at);
    return nav_hexagon_steer(&field->frame, at,
                             navd_field_cell_direction(field, cell.col, cell.row), smooth);
}

const navd_field *navd_field_floor(const navd_field *field, double x, double y, double height) {
    if (!field->floors) return field;
    nav_point at = nav_frame_to_cells(&field->frame, (nav_point){x, y});
    int64_t col = (int64_t)floor(at.x), row = (int64_t)floor(at.y);
    const navd_field *best = field->floors;
    double least = INFINITY;
    for (const navd_field *each = best; each < field->floors + field->floor_count; each++) {
        ptrdiff_t index = navd_field_cell_index(each, col, row);
        if (index < 0 || each->copies[index]) continue;
        double gap = isnan(height) ? -each->heights[index] : fabs(each->heights[index] - height);
        if (!(gap < least)) continue;
        least = gap;
        best = each;
    }
    return best;
}

// How much higher a neighbour of the cell at `index` is, or NAN if it takes no part in the blend.
static double rise_to(const navd_field *field, ptrdiff_t index, int dx, int dy) {
    static const uint8_t step_bits[9] = {32, 64, 128, 16, 0, 1, 8, 4, 2};
    int64_t cols = field->area.cols;
    ptrdiff_t next = navd_field_cell_index(field, field->area.col + index % cols + dx,
                                           field->area.row + index / cols + dy);
    if (next < 0 || field->distances[next] < 0 ||
        field->shut_steps[index] & step_bits[4 + 3 * dy + dx])
        return NAN;
    return field->heights[next] - field->heights[index];
}

static double or_zero(double value) {
    return isnan(value) ? 0 : value;
}

float navd_field_height(const navd_field *field, double x, double y) {
    if (!field->heights) return 0;
    field = navd_field_floor(field, x, y, NAN);
    nav_point at = nav_frame_to_cells(&field->frame, (nav_point){x, y});
    ptrdiff_t index = navd_field_cell_index(field, (int64_t)floor(at.x), (int64_t)floor(at.y));
    if (index < 0) return NAN;
    x = at.x - floor(at.x) - 0.5;
    y = at.y - floor(at.y) - 0.5;
    int dx = x < 0 ? -1 : 1, dy = y < 0 ? -1 : 1;
    double across = rise_to(field, index, dx, 0), down = rise_to(field, index, 0, dy);
    double twist = rise_to(field, index, dx, dy) - across - down;
    double rise =
        or_zero(across) * fabs(x) + or_zero(down) * fabs(y) + or_zero(twist) * fabs(x * y);
    return (float)(field->heights[index] + rise);
}
