#include "moves/ground.h"

// How much higher the neighbour is, or NAN if the two cells' ground is not joined.
static double rise_to(map_reader *reader, nav_cell cell, nav_cell next) {
    const uint64_t *shut =
        read_chunk(reader, chunk_of(cell))->edges->shut[direction_between(cell, next)];
    if (read_cost(reader, next) == 0 || has_bit(shut[cell.row & CHUNK_MASK], cell.col & CHUNK_MASK))
        return NAN;
    return read_height(reader, next) - read_height(reader, cell);
}

float nav_ground_height(map_reader *reader, nav_point point) {
    nav_cell cell = cell_holding(point);
    double x = point.x - centre_of(cell).x, y = point.y - centre_of(cell).y;
    nav_cell far = {cell.col + (x < 0 ? -1 : 1), cell.row + (y < 0 ? -1 : 1)};
    double across = rise_to(reader, cell, (nav_cell){far.col, cell.row});
    double down = rise_to(reader, cell, (nav_cell){cell.col, far.row});
    double twist = rise_to(reader, cell, far) - across - down;
    double rise = (isnan(across) ? 0 : across * fabs(x)) + (isnan(down) ? 0 : down * fabs(y)) +
                  (isnan(twist) ? 0 : twist * fabs(x * y));
    return (float)(read_height(reader, cell) + rise);
}
