// Four sides of cells meet at each lattice point. A side is closed if an obstacle lies on either
// hand of it, or if it is a thin wall. The point is a convex corner that faces a quadrant if both
// sides of that quadrant are open and one of the other two is closed. That is worked out for a
// whole word of lattice points at a time.
//
// A turn may lie over several floors. Each corner is then read on its home floor, and counts only
// if the ground leads there straight from the turn, since it may lie above or below.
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

// Corners on further floors are missed, which the check of the taut path then finds.
enum { MAX_TURN_FLOORS = 8 };

typedef struct {
    int count, numbers[MAX_TURN_FLOORS];
} floor_list;

typedef struct {
    nav_search *search;
    map_reader *reader;
    const turn_triangle *turn;
    corner_list *corners;
    floor_list *floors; // to scan
    nav_cell offset;    // of the one being scanned
    obstacle_kind kind;
    bool has_only_barriers; // no dearer ground or one-way side is an obstacle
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

// The obstacles about a row of lattice points, as bits for the cells above it and below it.
typedef struct {
    uint64_t above, below;
    uint64_t east_above, east_below; // the shut east sides of those cells
    uint64_t between;                // the shut sides on the row itself
} obstacle_rows;

ALWAYS_INLINE uint64_t obstacles_in(const corner_scan *scan, const map_chunk *chunk, int32_t row,
                                    uint64_t wanted) {
    uint64_t walls = ~chunk->cells->open[row & CHUNK_MASK];
    if (scan->has_only_barriers) return walls;
    return walls | dearer_cells(chunk->cells, row, wanted, scan->turn->ground_cost);
}

// The `wanted` cells of one column of chunks, about the top of `row`.
ALWAYS_INLINE obstacle_rows read_in_chunk(const corner_scan *scan, int32_t chunk_col, int32_t row,
                                          uint64_t wanted) {
    const map_chunk *below = read_chunk(scan->reader, (nav_cell){chunk_col, row >> CHUNK_SHIFT});
    const map_chunk *above =
        row & CHUNK_MASK
            ? below
            : read_chunk(scan->reader, (nav_cell){chunk_col, (row - 1) >> CHUNK_SHIFT});
    int y = row & CHUNK_MASK, y_above = (row - 1) & CHUNK_MASK;
    return (obstacle_rows){obstacles_in(scan, above, row - 1, wanted),
                           obstacles_in(scan, below, row, wanted), above->edges->solid[0][y_above],
                           below->edges->solid[0][y], above->edges->solid[1][y_above]};
}

// Whether each cell's east side (axis 0) or south side (axis 1) is shut in the direction that the
// path takes, with bit 0 for `cell`.
static uint64_t read_shut_sides(const corner_scan *scan, int axis, nav_cell cell) {
    int direction = scan->shut_directions[axis];
    if (direction >= WEST)
        cell = stepped(cell, turned(direction, 4)); // that side is then left from the next cell
    uint64_t words[2];
    for (int i = 0; i < 2; i++) {
        nav_cell chunk_pos = {(cell.col >> CHUNK_SHIFT) + i, cell.row >> CHUNK_SHIFT};
        words[i] =
            read_chunk(scan->reader, chunk_pos)->edges->shut[direction][cell.row & CHUNK_MASK];
    }
    int shift = cell.col & CHUNK_MASK;
    return shift ? words[0] >> shift | words[1] << (CHUNK - shift) : words[0];
}

static bool is_inside_of(const segment *leg, double side, nav_point point) {
    return side * point_cross(leg->direction, point_minus(point, leg->from)) > 0;
}

static void add_floor(floor_list *list, int floor) {
    for (int i = 0; i < list->count; i++)
        if (list->numbers[i] == floor) return;
    if (list->count < MAX_TURN_FLOORS) list->numbers[list->count++] = floor;
}

// Whether a corner that faces this cell counts. If the cell is a copy, its home is scanned instead.
static bool is_on_turn(const corner_scan *scan, nav_cell ground) {
    const floor_layout *floors = scan->reader->map->floors;
    bool is_at_home = !is_copy(floors, ground);
    if (is_at_home && scan->floors->count == 1) return true;
    nav_point end = nav_floor_walk_end(floors, centre_of(scan->turn->ground),
                                       flat_point(floors, centre_of(ground)));
    spend(scan->search, 200);
    if (!is_same_ground(floors, end, centre_of(ground))) return false;
    add_floor(scan->floors, home_of(floors, ground));
    return is_at_home;
}

// `facing` is 1 or -1 in each coordinate.
static void add_corner(const corner_scan *scan, nav_point at, nav_point facing) {
    nav_point centre = {at.x + (facing.x > 0 ? scan->after : -scan->before),
                        at.y + (facing.y > 0 ? scan->after : -scan->before)};
    nav_point inside = point_moved(centre, facing, scan->radius > 0 ? 0 : -2 * CORNER_GAP);
    const turn_triangle *turn = scan->turn;
    if (!is_inside_of(&turn->straight, turn->side, inside) &&
        !(is_inside_of(&turn->in, turn->side, inside) &&
          is_inside_of(&turn->out, turn->side, inside)))
        return;
    nav_cell ground = cell_plus(
        (nav_cell){(int32_t)at.x - (facing.x < 0), (int32_t)at.y - (facing.y < 0)}, scan->offset);
    if (is_on_turn(scan, ground))
        ARRAY_PUSH(&scan->search->scratch, scan->corners,
                   (obstacle_corner){centre, scan->radius, inside, ground});
}

// Bit 0 is for the cells in column `col`.
ALWAYS_INLINE obstacle_rows read_obstacles(const corner_scan *scan, int32_t col, int32_t row,
                                           uint64_t wanted) {
    int shift = col & CHUNK_MASK, rest = CHUNK - shift;
    obstacle_rows a = read_in_chunk(scan, col >> CHUNK_SHIFT, row, wanted << shift);
    a = (obstacle_rows){a.above >> shift, a.below >> shift, a.east_above >> shift,
                        a.east_below >> shift, a.between >> shift};
    if (shift && wanted >> rest) {
        obstacle_rows b = read_in_chunk(scan, (col >> CHUNK_SHIFT) + 1, row, wanted >> rest);
        a = (obstacle_rows){a.above | b.above << rest, a.below | b.below << rest,
                            a.east_above | b.east_above << rest,
                            a.east_below | b.east_below << rest, a.between | b.between << rest};
    }
    if (scan->kind == STOPS_BODY || !scan->reader->map->stats.one_way) return a;
    a.east_above = read_shut_sides(scan, 0, (nav_cell){col, row - 1});
    a.east_below = read_shut_sides(scan, 0, (nav_cell){col, row});
    a.between = read_shut_sides(scan, 1, (nav_cell){col, row - 1});
    return a;
}

// Scans `count` lattice points from (x, y) eastwards.
ALWAYS_INLINE void scan_word(const corner_scan *scan, int32_t x, int32_t y, int count) {
    uint64_t cells = ALL_BITS >> (WORD_POINTS - count);
    obstacle_rows rows =
        read_obstacles(scan, x - 1 + scan->offset.col, y + scan->offset.row, cells);
    uint64_t north = rows.above | rows.above >> 1 | rows.east_above;
    uint64_t south = rows.below | rows.below >> 1 | rows.east_below;
    uint64_t west = rows.above | rows.below | rows.between, east = west >> 1;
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

// The lattice points to scan: those within `bounds` and all the limits.
typedef struct {
    box bounds;
    scan_limit limits[3];
} scan_area;

static scan_area area_round(const turn_triangle *turn, double reach) {
    const nav_point points[] = {turn->in.from, turn->in.to,         turn->out.from,
                                turn->out.to,  turn->straight.from, turn->straight.to};
    nav_point low = points[0], high = points[0];
    for (int i = 1; i < 6; i++) {
        low = (nav_point){MIN(low.x, points[i].x), MIN(low.y, points[i].y)};
        high = (nav_point){MAX(high.x, points[i].x), MAX(high.y, points[i].y)};
    }
    return (scan_area){{floor_cell(low.x - reach) + 1, floor_cell(low.y - reach) + 1,
                        floor_cell(high.x + reach) + 1, floor_cell(high.y + reach) + 1},
                       {limit_of(&turn->in, turn->side, reach),
                        limit_of(&turn->out, turn->side, reach),
                        limit_of(&turn->straight, -turn->side, reach)}};
}

// Holds the area's lattice points from row `first` to row `last`.
ALWAYS_INLINE box rows_of(const scan_area *area, int32_t first, int32_t last) {
    double west = area->bounds.x0 - 1, east = area->bounds.x1 - 1;
#pragma GCC unroll 3
    for (const scan_limit *limit = area->limits; limit < area->limits + 3; limit++) {
        double a = limit->at_zero + limit->slope * first, b = limit->at_zero + limit->slope * last;
        if (limit->is_west)
            west = MAX(west, MIN(a, b));
        else
            east = MIN(east, MAX(a, b));
    }
    if (west > east) return (box){0};
    return (box){floor_cell(west) + 1, first, floor_cell(east) + 1, last + 1};
}

// A bit for each row of lattice points that may have a corner, from row `band` to the first of the
// next band. A corner has a barrier in the row of cells above it or below it.
static uint64_t rows_to_scan(const corner_scan *scan, const scan_area *area, int32_t band) {
    box points =
        rows_of(area, MAX(band, area->bounds.y0), MIN(band + BAND_ROWS, area->bounds.y1 - 1));
    if (box_is_empty(points)) return 0;
    if (!scan->has_only_barriers) return bit(BAND_ROWS + 1) - 1;
    int32_t first = points.x0 - 1 + scan->offset.col, last = points.x1 - 1 + scan->offset.col;
    uint64_t rows = 0;
    for (int32_t col = first & ~CHUNK_MASK; col <= last; col += CHUNK) {
        const map_chunk *chunk =
            read_chunk(scan->reader, chunk_of((nav_cell){col, band + scan->offset.row}));
        rows |= rows_with_barriers(chunk, band & CHUNK_MASK, bit_span(first - col, last + 1 - col));
    }
    return rows | rows << 1;
}

static void scan_triangle(const corner_scan *scan) {
    scan_area area = area_round(
        scan->turn, scan->radius + M_SQRT2 * MAX(scan->before, scan->after) + 4 * CORNER_GAP);
    int64_t words = 0;
    uint64_t rows = 0;
    for (int32_t band = (area.bounds.y0 - 1) & -BAND_ROWS; band < area.bounds.y1;
         band += BAND_ROWS, words++) {
        rows = rows >> BAND_ROWS | rows_to_scan(scan, &area, band);
        for (uint64_t left = rows & (bit(BAND_ROWS) - 1); left;) {
            int32_t y = band + take_bit(&left);
            if (y < area.bounds.y0 || y >= area.bounds.y1) continue;
            box points = rows_of(&area, y, y);
            for (int32_t x = points.x0; x < points.x1; x += WORD_POINTS, words++)
                scan_word(scan, x, y, MIN(points.x1 - x, (int32_t)WORD_POINTS));
        }
    }
    spend(scan->search, 50 + (has_one_cost(scan->reader->map) ? 16 : 60) * words);
}

static void scan_floor(corner_scan *scan, const grid_body *body) {
    const cell_stats *stats = &scan->reader->map->stats;
    scan->kind = STOPS_CENTRE;
    scan->radius = 0;
    scan->before = scan->after = CORNER_GAP;
    scan->has_only_barriers = !stats->one_way && stats->max_cost <= scan->turn->ground_cost;
    if (body->kind == BODY_POINT || !scan->has_only_barriers) scan_triangle(scan);
    if (body->kind == BODY_POINT) return;
    scan->kind = STOPS_BODY;
    scan->radius = body->radius;
    scan->before = body->kind == BODY_SQUARE ? body->size - 0.5 : 0;
    scan->after = body->kind == BODY_SQUARE ? 0.5 : 0;
    scan->has_only_barriers = true;
    scan_triangle(scan);
}

// The floors under the two legs of a turn.
static floor_list floors_under(const floor_layout *floors, const turn_triangle *turn) {
    floor_list list = {.count = !floors};
    for (int i = 0; floors && i < 2; i++) {
        floor_walk walk =
            nav_floor_walk_begin(floors, centre_of(turn->ground), i ? turn->out.to : turn->in.from);
        while (nav_floor_walk_next(&walk)) add_floor(&list, walk.floor);
    }
    return list;
}

void nav_find_corners(nav_search *search, const grid_body *body, const turn_triangle *turn,
                      corner_list *corners) {
    grid_view *view = search_view(search);
    nav_point way = turn->straight.direction;
    floor_list floors = floors_under(view->map->floors, turn);
    corner_scan scan = {.search = search,
                        .reader = &view->reader,
                        .turn = turn,
                        .corners = corners,
                        .floors = &floors,
                        .shut_directions = {way.x < 0 ? WEST : EAST, way.y < 0 ? NORTH : SOUTH}};
    corners->count = 0;
    for (int i = 0; i < floors.count; i++) {
        scan.offset = floor_offset(view->map->floors, floors.numbers[i]);
        scan_floor(&scan, body);
    }
}
