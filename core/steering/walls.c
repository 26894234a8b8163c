// A move is made in short pieces. Each ends pushed out of the walls, which is what makes a disc
// slide and round corners, and is then checked with core's exact casts, which is what keeps it out.
#include "steering/walls.h"

#include "moves/floor_cast.h"

enum { PUSHES = 4, MAX_PIECES = 16 };

bool nav_passes_across_floors(const map_reader *reader, const grid_body *body, nav_point from,
                              nav_point to) {
    const floor_layout *floors = reader->map->floors;
    if (!box_holds(floors->bounds, cell_holding(from))) return false;
    map_reader all;
    reader_open(&all, reader->map);
    return nav_floor_cast(&all, body, stored_point(floors, reader->floor, from), to,
                          &(nav_point){0}) > 1;
}

bool nav_leads_to_floor(const map_reader *reader, nav_point from, nav_point to, int floor) {
    const floor_layout *floors = reader->map->floors;
    if (!floors) return true;
    floor_walk walk = nav_floor_walk_begin(floors, stored_point(floors, reader->floor, from), to);
    while (nav_floor_walk_next(&walk)) continue;
    return is_same_ground(floors, walk.end, stored_point(floors, floor, to));
}

bool nav_is_shortcut(map_reader *reader, double radius, nav_point from, nav_point to) {
    if (!disc_passes(reader, radius, from, to)) return false;
    if (has_one_cost(reader->map)) return true;
    float limit = MIN(read_cost(reader, cell_holding(from)), read_cost(reader, cell_holding(to)));
    for (cell_walk walk = nav_walk_begin(from, to); nav_walk_next(&walk);)
        if (walk.entered > 0 && walk.left < 1 && read_cost(reader, walk.cell) > limit) return false;
    return true;
}

static float length_within(map_reader *reader, nav_point from, vec way, float length, float least,
                           float most) {
    if (has_one_cost(reader->map)) return length;
    for (cell_walk walk = nav_walk_begin(from, point_plus(from, way, length));
         nav_walk_next(&walk);) {
        float cost = read_cost(reader, walk.cell);
        if (cost > most || cost < least) return length * (float)walk.entered;
    }
    return length;
}

float nav_length_before_dearer(map_reader *reader, nav_point from, vec way, float length) {
    return length_within(reader, from, way, length, 0,
                         read_cost(reader, cell_holding(point_plus(from, way, 0.01f))));
}

float nav_length_at_one_cost(map_reader *reader, nav_point from, vec way, float length) {
    float cost = read_cost(reader, cell_holding(from));
    return length_within(reader, from, way, length, cost, cost);
}

static box cells_around(nav_point point, double reach) {
    return (box){floor_cell(point.x - reach), floor_cell(point.y - reach),
                 floor_cell(point.x + reach) + 1, floor_cell(point.y + reach) + 1};
}

// The cells of a row that are walls, or that may not be left in some direction.
static uint64_t read_blockers(map_reader *reader, int32_t chunk_col, int32_t row) {
    uint64_t found = read_walls(reader, chunk_col, row);
    if (!reader->map->stats.has_shut_sides) return found;
    const edge_block *edges = read_chunk(reader, (nav_cell){chunk_col, row >> CHUNK_SHIFT})->edges;
    for (int i = 0; i < DIRECTIONS; i++) found |= edges->shut[i][row & CHUNK_MASK];
    return found;
}

bool nav_is_open_around(map_reader *reader, nav_point point, double reach) {
    if (reach > CHUNK) return false;
    box area = cells_around(point, reach);
    for (int32_t col = area.x0 & ~CHUNK_MASK; col < area.x1; col += CHUNK) {
        uint64_t found = 0;
        for (int32_t row = area.y0; row < area.y1; row++)
            found |= read_blockers(reader, col >> CHUNK_SHIFT, row);
        if (found & bit_span(area.x0 - col, area.x1 - col)) return false;
    }
    return true;
}

static bool has_barrier(map_reader *reader, barrier kind, nav_cell cell) {
    return has_bit(read_barriers(reader, kind, cell.col >> CHUNK_SHIFT, cell.row),
                   cell.col & CHUNK_MASK);
}

// Whether the side of a cell that lies in a straight direction stops a disc.
static bool is_barred(map_reader *reader, nav_cell cell, int direction) {
    nav_cell next = stepped(cell, direction);
    if (has_barrier(reader, BARRIER_WALL, next)) return true;
    return reader->map->stats.has_shut_sides &&
           has_barrier(reader, DX[direction] ? BARRIER_EAST : BARRIER_SOUTH,
                       direction < WEST ? cell : next);
}

double nav_wall_distance(map_reader *reader, nav_point point, int direction, double reach) {
    nav_cell cell = {floor_cell(point.x), floor_cell(point.y)};
    double distance = 0.5 + (cell.col + 0.5 - point.x) * DX[direction] +
                      (cell.row + 0.5 - point.y) * DY[direction];
    for (; distance <= reach; distance++, cell = stepped(cell, direction))
        if (is_barred(reader, cell, direction)) return distance;
    return INFINITY;
}

static nav_point nearest_on(barrier kind, nav_cell cell, nav_point point) {
    nav_point start = barrier_start(kind);
    return (nav_point){MIN(MAX(point.x, cell.col + start.x), cell.col + 1.0),
                       MIN(MAX(point.y, cell.row + start.y), cell.row + 1.0)};
}

// Improves on `best`, the squared distance to `contact`.
static double nearest_of_kind(map_reader *reader, barrier kind, nav_point point, double best,
                              nav_point *contact) {
    box area = cells_around(point, sqrt(best));
    for (int32_t row = area.y0; row < area.y1; row++)
        for (int32_t col = area.x0 & ~CHUNK_MASK; col < area.x1; col += CHUNK) {
            uint64_t found = read_barriers(reader, kind, col >> CHUNK_SHIFT, row) &
                             bit_span(area.x0 - col, area.x1 - col);
            while (found) {
                nav_point at = nearest_on(kind, (nav_cell){col + take_bit(&found), row}, point);
                if (squared_distance(at, point) >= best) continue;
                best = squared_distance(at, point);
                *contact = at;
            }
        }
    return best;
}

bool nav_nearest_wall(map_reader *reader, nav_point point, double reach, nav_point *contact) {
    double best = reach * reach;
    for (barrier kind = BARRIER_WALL; kind < barrier_kinds(reader->map); kind++)
        best = nearest_of_kind(reader, kind, point, best, contact);
    return best < reach * reach;
}

bool nav_push_out(map_reader *reader, double radius, nav_point *point) {
    nav_point at = *point, contact = at;
    for (int i = 0; i < PUSHES && nav_nearest_wall(reader, at, radius - BODY_SLACK / 2, &contact);
         i++) {
        double distance = sqrt(squared_distance(at, contact));
        if (distance < radius * 1e-6) return false;
        at = point_between(contact, at, radius / distance);
    }
    if (!disc_passes(reader, radius, at, at)) return false;
    *point = at;
    return true;
}

// As far as the disc gets in a straight line. It stops short, to stay on its side of a one-way
// edge.
static nav_point run_into(map_reader *reader, double radius, nav_point from, nav_point to) {
    grid_body body = disc_of(radius);
    double share = nav_cast(reader, &body, from, to);
    nav_point stop = share > 1 ? to : point_between(from, to, share * (1 - 1e-4));
    return nav_is_clear(reader, &body, from, stop) ? stop : from;
}

static nav_point slide_piece(map_reader *reader, double radius, nav_point from, nav_point to) {
    // A push can lengthen a move, and then half of it is tried.
    for (int parts = 1; parts <= 2; parts++) {
        nav_point at = point_between(from, to, 1.0 / parts);
        // The way round a corner is an arc, so its chord is checked with a thinner disc.
        if (nav_push_out(reader, radius, &at) && disc_passes(reader, radius * 0.75, from, at) &&
            squared_distance(from, at) <= squared_distance(from, to) * (1 + 1e-9))
            return at;
    }
    nav_point at = run_into(reader, radius, from, to);
    at = run_into(reader, radius, at, (nav_point){to.x, at.y});
    return run_into(reader, radius, at, (nav_point){at.x, to.y});
}

nav_point nav_slide(map_reader *reader, double radius, nav_point from, nav_point to) {
    if (disc_passes(reader, radius, from, to)) return to;
    double length = sqrt(squared_distance(from, to));
    int pieces = (int)MIN(length / MAX(radius / 2, 0.1) + 1, (double)MAX_PIECES);
    nav_point piece = {(to.x - from.x) / pieces, (to.y - from.y) / pieces};
    while (pieces--)
        from = slide_piece(reader, radius, from, (nav_point){from.x + piece.x, from.y + piece.y});
    return from;
}
