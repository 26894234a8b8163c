// A disc stands at a cell's centre or, where it does not fit there, at the roomiest edge midpoint
// or corner. Dilating the wall bits by the disc settles most cells 64 at a time; only the fringe
// along the walls needs the exact clearance of single points. After an edit, only the cells near it
// are worked out again.
#include "moves/cast.h"
#include "moves/stencil.h"

// From the point `offset` of the way across a cell to a barrier that begins at `start` in the cell
// `away` cells on.
static double squared_gap(int away, double start, double offset) {
    double gap = MAX(0.0, MAX(away + start - offset, offset - (away + 1)));
    return gap * gap;
}

enum { MAX_ROWS_IN_REACH = STENCIL + 2 * (NAV_MAX_BODY_CELLS + 2) };

// The rows in and near a stencil that have any barrier, in order.
typedef struct {
    int count;
    int y[MAX_ROWS_IN_REACH]; // in the stencil
    wall_row walls[MAX_ROWS_IN_REACH];
} barrier_rows;

static void read_barrier_rows(map_reader *reader, barrier kind, nav_cell chunk_pos, box area,
                              barrier_rows *rows) {
    rows->count = 0;
    for (int y = area.y0; y < area.y1; y++) {
        wall_row walls = rows->walls[rows->count] = read_wall_row(reader, kind, chunk_pos, y - 1);
        rows->y[rows->count] = y;
        rows->count += (walls.words[0] | walls.words[1] | walls.words[2]) != 0;
    }
}

static void exclude_near_barriers(map_reader *reader, barrier kind, nav_cell chunk_pos, box area,
                                  double radius, nav_point offset, wide_row fits[STENCIL]) {
    int reach = (int)radius + 2;
    barrier_rows rows;
    read_barrier_rows(reader, kind, chunk_pos, box_grown(area, reach), &rows);
    nav_point start = barrier_start(kind);
    for (int dy = -reach; rows.count && dy <= reach; dy++) {
        double across = radius * radius - squared_gap(dy, start.y, offset.y);
        int low = -reach, high = reach;
        while (low <= high && squared_gap(low, start.x, offset.x) >= across) low++;
        while (low <= high && squared_gap(high, start.x, offset.x) >= across) high--;
        for (int i = 0; low <= high && i < rows.count; i++) {
            int y = rows.y[i] - dy;
            if (y >= area.y0 && y < area.y1 && fits[y])
                fits[y] &= ~nav_near_walls(rows.walls[i], low, high);
        }
    }
}

static wide_row columns_of(box area) {
    return (((wide_row)1 << (area.x1 - area.x0)) - 1) << area.x0;
}

// Finds the cells of an area in which a disc fits about the point at `offset` from the low corner.
static void find_room(map_reader *reader, nav_cell chunk_pos, box area, double radius,
                      nav_point offset, wide_row fits[STENCIL]) {
    for (int y = area.y0; y < area.y1; y++) fits[y] = columns_of(area);
    for (barrier kind = BARRIER_WALL; radius > 0 && kind < barrier_kinds(reader->map); kind++)
        exclude_near_barriers(reader, kind, chunk_pos, area, radius, offset, fits);
}

static int take_wide_bit(wide_row *row) {
    uint64_t low = (uint64_t)*row;
    int index = low ? lowest_bit(low) : 64 + lowest_bit((uint64_t)(*row >> 64));
    *row &= *row - 1;
    return index;
}

static nav_cell stencil_cell(nav_cell chunk_pos, int x, int y) {
    return (nav_cell){chunk_pos.col * CHUNK + x - 1, chunk_pos.row * CHUNK + y - 1};
}

// At the mouth of a gap two cells wide, the step between an edge midpoint and the centre outside
// can clip the wall. The corner clockwise from the midpoint is then as roomy and does not, and the
// cell across the gap does the same for the other mouth.
static bool needs_corner(map_reader *reader, const grid_body *body, nav_cell cell, int edge,
                         double room) {
    nav_point outside = centre_of(stepped(cell, turned(edge, 2)));
    nav_point corner = offset_point(cell, (route_offset)(1 + turned(edge, 1)));
    return room == 1 && nav_squared_clearance(reader, corner, 2) == room &&
           nav_has_room(reader, body, outside, outside) &&
           !nav_has_room(reader, body, offset_point(cell, (route_offset)(1 + edge)), outside);
}

// Among equals, edge midpoints come before corners, each clockwise from east. `fitting` has a
// bit for each of them where the disc fits, and is not 0.
static route_offset roomiest_offset(map_reader *reader, const grid_body *body, nav_cell cell,
                                    uint64_t fitting) {
    int best = 0;
    double most = 0, radius = body->core;
    for (int i = 0; i < DIRECTIONS; i++) {
        int direction = i % 4 * 2 + i / 4;
        if (!has_bit(fitting, direction)) continue;
        double room = nav_squared_clearance(
            reader, offset_point(cell, (route_offset)(1 + direction)), radius + 1);
        if (room <= most) continue;
        most = room;
        best = direction;
    }
    if (!is_diagonal(best) && needs_corner(reader, body, cell, best, most)) best++;
    return (route_offset)(1 + best);
}

int64_t nav_place_disc(stencil *result, map_reader *reader, const grid_body *body,
                       nav_cell chunk_pos, box area) {
    disc_layout *layout = result->disc;
    wide_row centred[STENCIL], aside[DIRECTIONS][STENCIL];
    find_room(reader, chunk_pos, area, body->core, (nav_point){0.5, 0.5}, centred);
    for (int i = 0; i < DIRECTIONS; i++)
        find_room(reader, chunk_pos, area, body->core,
                  offset_point((nav_cell){0, 0}, (route_offset)(1 + i)), aside[i]);
    int64_t work = 150 * (area.y1 - area.y0);
    for (int y = area.y0; y < area.y1; y++) {
        wide_row off_centre = 0;
        for (int i = 0; i < DIRECTIONS; i++) off_centre |= aside[i][y];
        off_centre &= result->open[y] & ~centred[y];
        memset(&layout->route_offsets[y][area.x0], 0, (size_t)(area.x1 - area.x0));
        for (wide_row fringe = off_centre; fringe; work += 50) {
            int x = take_wide_bit(&fringe);
            uint64_t fitting = 0;
            for (int i = 0; i < DIRECTIONS; i++) fitting |= (uint64_t)(aside[i][y] >> x & 1) << i;
            layout->route_offsets[y][x] =
                roomiest_offset(reader, body, stencil_cell(chunk_pos, x, y), fitting);
        }
        layout->off_centre[y] = (layout->off_centre[y] & ~columns_of(area)) | off_centre;
        layout->stands[y] =
            (layout->stands[y] & ~columns_of(area)) | (result->open[y] & centred[y]) | off_centre;
    }
    memcpy(result->stands, layout->stands, sizeof result->stands);
    return work * body->reach;
}

static nav_point route_point(const stencil *result, nav_cell chunk_pos, int x, int y) {
    return offset_point(stencil_cell(chunk_pos, x, y), result->disc->route_offsets[y][x]);
}

// The cells of a row from which a step begins or ends off a centre.
static wide_row off_centre_steps(const disc_layout *layout, int y, int direction) {
    return layout->off_centre[y] | beside(layout->off_centre[y + DY[direction]], DX[direction]);
}

// Between two centres, a barrier is nearest at either end or halfway.
// Any other step takes a cast.
int64_t nav_narrow_disc_moves(stencil *result, map_reader *reader, const grid_body *body,
                              nav_cell chunk_pos, box area) {
    int64_t work = 40 * (area.y1 - area.y0);
    for (int direction = EAST; direction < WEST; direction++) {
        int dx = DX[direction], dy = DY[direction];
        wide_row halfway[STENCIL], *steps = result->disc->steps[direction];
        bool may_pinch = is_diagonal(direction) || reader->map->stats.has_shut_sides;
        find_room(reader, chunk_pos, area, may_pinch ? body->core : 0,
                  (nav_point){0.5 + 0.5 * dx, 0.5 + 0.5 * dy}, halfway);
        for (int y = area.y0; y < MIN(area.y1, STENCIL - dy); y++) {
            wide_row odd = off_centre_steps(result->disc, y, direction);
            wide_row fitting = result->moves[direction][y] & columns_of(area) & (odd | halfway[y]);
            for (odd &= fitting; odd; work += 25) {
                int x = take_wide_bit(&odd);
                if (!nav_has_room(reader, body, route_point(result, chunk_pos, x, y),
                                  route_point(result, chunk_pos, x + dx, y + dy)))
                    fitting &= ~((wide_row)1 << x);
            }
            steps[y] = (steps[y] & ~columns_of(area)) | fitting;
        }
        memcpy(result->moves[direction], steps, sizeof result->moves[direction]);
    }
    return work * body->reach;
}

int64_t nav_remove_shut_disc_moves(stencil *result, map_reader *reader, const grid_body *body,
                                   nav_cell chunk_pos) {
    int64_t work = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        int dx = DX[direction], dy = DY[direction];
        for (int y = dy < 0; y + MAX(dy, 0) < STENCIL; y++) {
            wide_row *moves = &result->moves[direction][y];
            wide_row odd = *moves & off_centre_steps(result->disc, y, direction);
            for (; odd; work += 50) {
                int x = take_wide_bit(&odd);
                if (nav_exit_share(reader, body->rule, route_point(result, chunk_pos, x, y),
                                   route_point(result, chunk_pos, x + dx, y + dy)) <= 1)
                    *moves &= ~((wide_row)1 << x);
            }
        }
    }
    return work;
}
