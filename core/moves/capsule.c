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
    int32_t first = (int32_t)floor(edge_between(shape, row, row + 1, -1)) - col;
    int32_t last = (int32_t)floor(edge_between(shape, row, row + 1, 1)) - col;
    if (walls & bit_span(first, last + 1) || east_sides & bit_span(first, last)) return true;
    if (!(south_sides & bit_span(first, last + 1)) || row + 1 > bottom) return false;
    first = (int32_t)floor(edge_between(shape, row + 1, row + 1, -1)) - col;
    last = (int32_t)floor(edge_between(shape, row + 1, row + 1, 1)) - col;
    return south_sides & bit_span(first, last + 1);
}

segment_room nav_capsule_room(map_reader *reader, nav_point from, nav_point to, double radius) {
    int32_t first_row = floor_cell(MIN(from.y, to.y) - radius),
            last_row = floor_cell(MAX(from.y, to.y) + radius);
    int32_t step = to.y < from.y ? -BAND_ROWS : BAND_ROWS;
    int32_t band = (step < 0 ? last_row : first_row) & -BAND_ROWS,
            last_band = (step < 0 ? first_row : last_row) & -BAND_ROWS;
    double dy = to.y - from.y, slope = (to.x - from.x) / (fabs(dy) < 1e-100 ? 1e-100 : dy);
    // From a band's top to the y at which the disc touches it furthest west, and east.
    double west_y = (slope < 0 ? BAND_ROWS + radius : -radius) - from.y,
           east_y = (slope < 0 ? -radius : BAND_ROWS + radius) - from.y;
    double west = MIN(from.x, to.x), east = MAX(from.x, to.x);
    capsule shape = {.radius = 0}; // made when it is first needed
    bool may_be_shut = false;
    for (;; band += step) {
        int32_t first =
            (int32_t)floor(MIN(MAX(from.x + (band + west_y) * slope, west), east) - radius);
        int32_t last =
            (int32_t)floor(MIN(MAX(from.x + (band + east_y) * slope, west), east) + radius);
        uint64_t wanted = ALL_BITS << (first & CHUNK_MASK);
        for (int32_t col = first & ~CHUNK_MASK; col <= last; col += CHUNK, wanted = ALL_BITS) {
            const map_chunk *chunk = read_chunk(reader, chunk_of((nav_cell){col, band}));
            if (last - col < CHUNK) wanted &= ALL_BITS >> (CHUNK_MASK - (last - col));
            may_be_shut |= chunk->edges->one_way | chunk->edges->has_lone_diagonal;
            uint64_t rows = rows_with_barriers(chunk, band & CHUNK_MASK, wanted);
            if (!rows) continue;
            if (shape.radius == 0)
                shape = from.x <= to.x ? capsule_create(from, to, radius)
                                       : capsule_create(to, from, radius);
            for (rows &= bit_span(first_row - band, last_row + 1 - band); rows;)
                if (touches_row(&shape, chunk, col, band + take_bit(&rows))) return NO_ROOM;
        }
        if (band == last_band) return may_be_shut ? ROOM : ROOM_AND_NO_SHUT_SIDE;
    }
}
