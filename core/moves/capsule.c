// A capsule is convex, so within any strip of rows it covers one range of x, and it touches just
// the barriers of a row that lie in that row's range. Bands of rows are first tested against a box,
// and only the rows with a barrier in the box get their exact range.
#include "moves/capsule.h"

#include "moves/cast.h"

typedef struct {
    nav_point west, east; // its ends
    double dx, dy, radius;
    double per_row; // the share of the segment that lies in one row
    double lift;    // the y from the segment to the capsule's east edge, at a right angle
} capsule;

static capsule capsule_create(nav_point west, nav_point east, double radius) {
    double dx = east.x - west.x, dy = east.y - west.y;
    if (fabs(dy) < 1e-100) dy = 1e-100;
    double lift = -copysign(radius * dx / sqrt(dx * dx + dy * dy), dy);
    return (capsule){west, east, dx, dy, radius, 1 / dy, lift};
}

// The furthest x to the east (`side` 1) or west (-1) between two values of y that it reaches.
ALWAYS_INLINE double edge_between(const capsule *shape, double top, double bottom, double side) {
    double y = MIN(MAX(side > 0 ? shape->east.y : shape->west.y, top), bottom) - shape->west.y;
    double share = MIN(MAX((y - side * shape->lift) * shape->per_row, 0.0), 1.0);
    double away = y - share * shape->dy;
    return shape->west.x + share * shape->dx +
           side * sqrt(MAX(shape->radius * shape->radius - away * away, 0.0));
}

// `col` is the chunk's first column.
static bool touches_row(const capsule *shape, const map_chunk *chunk, int32_t col, int32_t row) {
    int y = row & CHUNK_MASK;
    uint64_t walls = ~chunk->cells->open[y], east_sides = chunk->edges->solid[0][y];
    uint64_t south_sides = chunk->edges->solid[1][y];
    double bottom = MAX(shape->west.y, shape->east.y) + shape->radius;
    int32_t first = floor_cell(edge_between(shape, row, row + 1, -1)) - col;
    int32_t last = floor_cell(edge_between(shape, row, row + 1, 1)) - col;
    if (walls & columns_between(first, last) || east_sides & columns_between(first, last - 1))
        return true;
    if (!(south_sides & columns_between(first, last)) || row + 1 > bottom) return false;
    first = floor_cell(edge_between(shape, row + 1, row + 1, -1)) - col;
    last = floor_cell(edge_between(shape, row + 1, row + 1, 1)) - col;
    return south_sides & columns_between(first, last);
}

segment_room nav_capsule_room(map_reader *reader, nav_point from, nav_point to, double radius) {
    const capsule shape =
        from.x <= to.x ? capsule_create(from, to, radius) : capsule_create(to, from, radius);
    double top = MIN(from.y, to.y), bottom = MAX(from.y, to.y), slope = shape.dx * shape.per_row;
    int32_t first_row = floor_cell(top - radius), last_row = floor_cell(bottom + radius);
    int32_t step = to.y < from.y ? -BAND_ROWS : BAND_ROWS;
    int32_t band = (step < 0 ? last_row : first_row) & -BAND_ROWS;
    bool may_be_shut = false;
    for (; band <= last_row && band + BAND_ROWS > first_row; band += step) {
        double a = shape.west.x + (band - radius - shape.west.y) * slope;
        double b = shape.west.x + (band + BAND_ROWS + radius - shape.west.y) * slope;
        int32_t first = floor_cell(MIN(MAX(MIN(a, b), shape.west.x), shape.east.x) - radius);
        int32_t last = floor_cell(MAX(MIN(MAX(a, b), shape.east.x), shape.west.x) + radius);
        for (int32_t col = first & ~CHUNK_MASK; col <= last; col += CHUNK) {
            const map_chunk *chunk = read_chunk(reader, chunk_of((nav_cell){col, band}));
            uint64_t wanted = columns_between(first - col, last - col);
            may_be_shut |= chunk->edges->one_way | chunk->edges->has_lone_diagonal;
            for (uint64_t rows = rows_with_barriers(chunk, band & CHUNK_MASK, wanted); rows;) {
                int32_t row = band + take_bit(&rows);
                if (row >= first_row && row <= last_row && touches_row(&shape, chunk, col, row))
                    return NO_ROOM;
            }
        }
    }
    return may_be_shut ? ROOM : ROOM_AND_NO_SHUT_SIDE;
}
