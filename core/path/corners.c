// Four sides of cells meet at each lattice point. A side is closed if an obstacle lies on either
// hand of it, or if it is a thin wall. The point is a convex corner that faces a quadrant if both
// sides of that quadrant are open and one of the other two is closed. That is worked out for a
// whole word of lattice points at a time.
#include "path/corners.h"

enum { WORD_POINTS = CHUNK - 1 }; // a word of cells has this many lattice points between them

// Obstacles are of two kinds. The whole body keeps off walls and thin walls. Only its centre keeps
// off dearer ground and one-way sides, and for a point that is all there is.
typedef enum { STOPS_BODY, STOPS_CENTRE } obstacle_kind;

// The x of one side of the scanned area, as a function of y.
typedef struct {
    double at_zero, slope;
    bool is_west;
} scan_limit;

typedef struct {
    nav_search *search;
    map_reader *reader;
    const turn_triangle *turn;
    corner_list *corners;
    obstacle_kind kind;
    double radius;          // by which a corner is rounded
    double before, after;   // how far a corner moves out if it faces lower or higher coordinates
    int shut_directions[2]; // the steps across and down that the path takes: EAST or WEST, and so
                            // on
} corner_scan;

static uint64_t dearer_cells(const cell_block *cells, int32_t row, uint64_t wanted, float cost) {
    uint64_t dearer = 0;
    if (cells->stats.max_cost <= cost) return 0;
    if (cells->form == CELLS_ONE_COST) return ALL_BITS;
    while (wanted) {
        int x = take_bit(&wanted);
        dearer |= (uint64_t)(cells_open_cost(cells, index_in_chunk(x, row)) > cost) << x;
    }
    return dearer;
}

ALWAYS_INLINE uint64_t chunk_obstacles(const corner_scan *scan, int32_t chunk_col, int32_t row,
                                       uint64_t wanted) {
    const cell_block *cells = read_cells(scan->reader, (nav_cell){chunk_col, row >> CHUNK_SHIFT});
    uint64_t walls = ~cells->open[row & CHUNK_MASK];
    if (scan->kind == STOPS_BODY) return walls;
    return walls | dearer_cells(cells, row, wanted, scan->turn->ground_cost);
}

// The obstacles among the `wanted` cells of a row, with bit 0 for column `col`.
ALWAYS_INLINE uint64_t read_obstacles(const corner_scan *scan, int32_t col, int32_t row,
                                      uint64_t wanted) {
    int shift = col & CHUNK_MASK;
    uint64_t cells = chunk_obstacles(scan, col >> CHUNK_SHIFT, row, wanted << shift) >> shift;
    if (shift && wanted >> (CHUNK - shift))
        cells |= chunk_obstacles(scan, (col >> CHUNK_SHIFT) + 1, row, wanted >> (CHUNK - shift))
                 << (CHUNK - shift);
    return cells & wanted;
}

// Whether each cell's east side (axis 0) or south side (axis 1) is shut, with bit 0 for `cell`.
static uint64_t read_shut_sides(const corner_scan *scan, int axis, nav_cell cell) {
    int direction = scan->shut_directions[axis];
    if (scan->kind == STOPS_CENTRE && direction >= WEST)
        cell = stepped(cell, turned(direction, 4)); // that side is then left from the next cell
    uint64_t words[2];
    for (int i = 0; i < 2; i++) {
        nav_cell chunk_pos = {(cell.col >> CHUNK_SHIFT) + i, cell.row >> CHUNK_SHIFT};
        const edge_block *edges = read_chunk(scan->reader, chunk_pos)->edges;
        words[i] = (scan->kind == STOPS_BODY ? edges->solid[axis]
                                             : edges->shut[direction])[cell.row & CHUNK_MASK];
    }
    int shift = cell.col & CHUNK_MASK;
    return shift ? words[0] >> shift | words[1] << (CHUNK - shift) : words[0];
}

static bool is_inside_of(const segment *leg, double side, nav_point point) {
    return side * point_cross(leg->direction, point_minus(point, leg->from)) > 0;
}

// `facing` is 1 or -1 in each coordinate.
static void add_corner(const corner_scan *scan, nav_point at, nav_point facing) {
    nav_point centre = {at.x + (facing.x > 0 ? scan->after : -scan->before),
                        at.y + (facing.y > 0 ? scan->after : -scan->before)};
    nav_point inside = point_moved(centre, facing, scan->radius > 0 ? 0 : -2 * CORNER_GAP);
    const turn_triangle *turn = scan->turn;
    if (is_inside_of(&turn->straight, turn->side, inside) ||
        (is_inside_of(&turn->in, turn->side, inside) &&
         is_inside_of(&turn->out, turn->side, inside)))
        ARRAY_PUSH(&scan->search->scratch, scan->corners,
                   (obstacle_corner){centre, scan->radius, inside});
}

// Scans `count` lattice points from (x, y) eastwards.
ALWAYS_INLINE void scan_word(const corner_scan *scan, int32_t x, int32_t y, int count) {
    uint64_t cells = ALL_BITS >> (WORD_POINTS - count);
    uint64_t above = read_obstacles(scan, x - 1, y - 1, cells);
    uint64_t below = read_obstacles(scan, x - 1, y, cells);
    uint64_t north = above | above >> 1, south = below | below >> 1, level = above | below;
    if (scan->reader->map->stats.has_shut_sides) {
        north |= read_shut_sides(scan, 0, (nav_cell){x - 1, y - 1});
        south |= read_shut_sides(scan, 0, (nav_cell){x - 1, y});
        level |= read_shut_sides(scan, 1, (nav_cell){x - 1, y - 1});
    }
    uint64_t west = level, east = level >> 1;
    uint64_t found = (north | south | west | east) & ~(north & south) & ~(west & east) & cells >> 1;
    while (found) {
        int i = take_bit(&found);
        for (int quadrant = 0; quadrant < 4; quadrant++)
            if (!has_bit((quadrant & 1 ? east : west) | (quadrant & 2 ? south : north), i))
                add_corner(scan, (nav_point){x + i, y},
                           (nav_point){quadrant & 1 ? 1 : -1, quadrant & 2 ? 1 : -1});
    }
}

// The limit that keeps the points within `reach` of the leg's line, or on the given side of it.
static scan_limit limit_of(const segment *leg, double side, double reach) {
    nav_point inward = point_moved((nav_point){0}, point_left(leg->direction), side);
    if (fabs(inward.x) < 1e-6) return (scan_limit){-INFINITY, 0, true};
    return (scan_limit){(point_dot(inward, leg->from) - reach) / inward.x, -inward.y / inward.x,
                        inward.x > 0};
}

static void scan_triangle(const corner_scan *scan) {
    const turn_triangle *turn = scan->turn;
    double reach = scan->radius + M_SQRT2 * MAX(scan->before, scan->after) + 4 * CORNER_GAP;
    const nav_point points[] = {turn->in.from, turn->in.to,         turn->out.from,
                                turn->out.to,  turn->straight.from, turn->straight.to};
    nav_point low = points[0], high = points[0];
    for (int i = 1; i < 6; i++) {
        low = (nav_point){MIN(low.x, points[i].x), MIN(low.y, points[i].y)};
        high = (nav_point){MAX(high.x, points[i].x), MAX(high.y, points[i].y)};
    }
    const scan_limit limits[] = {limit_of(&turn->in, turn->side, reach),
                                 limit_of(&turn->out, turn->side, reach),
                                 limit_of(&turn->straight, -turn->side, reach)};
    int64_t words = 0;
    for (int32_t y = floor_cell(low.y - reach) + 1; y <= high.y + reach; y++, words++) {
        double west = low.x - reach, east = high.x + reach;
        for (int i = 0; i < 3; i++) {
            double x = limits[i].at_zero + limits[i].slope * y;
            if (limits[i].is_west)
                west = MAX(west, x);
            else
                east = MIN(east, x);
        }
        if (west > east) continue;
        for (int32_t x = floor_cell(west) + 1, end = floor_cell(east) + 1; x < end;
             x += WORD_POINTS, words++)
            scan_word(scan, x, y, MIN(end - x, (int32_t)WORD_POINTS));
    }
    spend(scan->search, 50 + (has_one_cost(scan->reader->map) ? 8 : 60) * words);
}

void nav_find_corners(nav_search *search, const grid_body *body, const turn_triangle *turn,
                      corner_list *corners) {
    grid_view *view = search_view(search);
    nav_point way = turn->straight.direction;
    corner_scan scan = {.search = search,
                        .reader = &view->reader,
                        .turn = turn,
                        .corners = corners,
                        .kind = STOPS_CENTRE,
                        .before = CORNER_GAP,
                        .after = CORNER_GAP,
                        .shut_directions = {way.x < 0 ? WEST : EAST, way.y < 0 ? NORTH : SOUTH}};
    corners->count = 0;
    if (body->kind == BODY_POINT || view->map->stats.one_way ||
        view->map->stats.max_cost > turn->ground_cost)
        scan_triangle(&scan);
    if (body->kind == BODY_POINT) return;
    scan.kind = STOPS_BODY;
    scan.radius = body->radius;
    scan.before = body->kind == BODY_SQUARE ? body->size - 0.5 : 0;
    scan.after = body->kind == BODY_SQUARE ? 0.5 : 0;
    scan_triangle(&scan);
}
