// A disc stands at a cell's centre or, where it does not fit there, at the roomiest edge midpoint
// or corner. Dilating the wall bits by the disc settles most cells 64 at a time; only the fringe
// along the walls needs the exact clearance of single points.
#include "body/cast.h"
#include "body/stencil.h"

static const double CENTRE_TO_CORNER = 0.7072; // rounded up

// From the point `offset` of the way across a cell to a barrier that begins at `start` in the cell
// `away` cells on.
static double squared_gap(int away, double start, double offset) {
    double gap = MAX(0.0, MAX(away + start - offset, offset - (away + 1)));
    return gap * gap;
}

static void shun_barriers(reader *cursor, barrier kind, nav_cell chunk, double radius,
                          nav_point offset, wide_row fits[STENCIL]) {
    int reach = (int)radius + 2;
    nav_point start = barrier_start(kind);
    for (int dy = -reach; dy <= reach; dy++) {
        double across = radius * radius - squared_gap(dy, start.y, offset.y);
        int low = -reach, high = reach;
        while (low <= high && squared_gap(low, start.x, offset.x) >= across) low++;
        while (low <= high && squared_gap(high, start.x, offset.x) >= across) high--;
        for (int y = 0; low <= high && y < STENCIL; y++)
            fits[y] &= ~nav_near_walls(read_wall_row(cursor, kind, chunk, y - 1 + dy), low, high);
    }
}

// Finds the cells in which a disc fits about the point at `offset` from the low corner.
static void find_room(reader *cursor, nav_cell chunk, double radius, nav_point offset,
                      wide_row fits[STENCIL]) {
    for (int y = 0; y < STENCIL; y++) fits[y] = ~(wide_row)0;
    for (barrier kind = BARRIER_WALL; radius > 0 && kind < barrier_kinds(cursor->map); kind++)
        shun_barriers(cursor, kind, chunk, radius, offset, fits);
}

static int take_wide_bit(wide_row *row) {
    uint64_t low = (uint64_t)*row;
    int index = low ? lowest_bit(low) : 64 + lowest_bit((uint64_t)(*row >> 64));
    *row &= *row - 1;
    return index;
}

static nav_cell stencil_cell(nav_cell chunk, int x, int y) {
    return (nav_cell){chunk.col * CHUNK + x - 1, chunk.row * CHUNK + y - 1};
}

// At the mouth of a gap two cells wide, the step between an edge midpoint and the centre outside
// can clip the wall. The corner clockwise from the midpoint is then as roomy and does not, and the
// cell across the gap does the same for the other mouth.
static bool needs_corner(reader *cursor, const body *walker, nav_cell cell, int edge, double room) {
    nav_point outside = centre_of(stepped(cell, turned(edge, 2)));
    nav_point corner = stance_point(cell, (stance)(1 + turned(edge, 1)));
    return room == 1 && nav_squared_clearance(cursor, corner, 2) == room &&
           nav_has_room(cursor, walker, outside, outside) &&
           !nav_has_room(cursor, walker, stance_point(cell, (stance)(1 + edge)), outside);
}

// Among equals, edge midpoints come before corners, each clockwise from east. 0 if none fits.
static stance roomiest_stance(reader *cursor, const body *walker, nav_cell cell) {
    int best = -1;
    double most = 0, radius = walker->core;
    for (int i = 0; i < DIRECTIONS; i++) {
        int direction = i % 4 * 2 + i / 4;
        double room =
            nav_squared_clearance(cursor, stance_point(cell, (stance)(1 + direction)), radius + 1);
        if (room < radius * radius || room <= most) continue;
        most = room;
        best = direction;
    }
    if (best >= 0 && !is_diagonal(best) && needs_corner(cursor, walker, cell, best, most)) best++;
    return (stance)(1 + best);
}

int64_t nav_place_disc(stencil *result, reader *cursor, const body *walker, nav_cell chunk) {
    wide_row centred[STENCIL], nearly[STENCIL];
    find_room(cursor, chunk, walker->core, (nav_point){0.5, 0.5}, centred);
    find_room(cursor, chunk, walker->core - CENTRE_TO_CORNER, (nav_point){0.5, 0.5}, nearly);
    int64_t work = 5000;
    for (int y = 0; y < STENCIL; y++) {
        for (wide_row fringe = result->open[y] & nearly[y] & ~centred[y]; fringe; work += 100) {
            int x = take_wide_bit(&fringe);
            result->stances[y][x] = roomiest_stance(cursor, walker, stencil_cell(chunk, x, y));
            if (result->stances[y][x]) result->off_centre[y] |= (wide_row)1 << x;
        }
        result->stands[y] = (result->open[y] & centred[y]) | result->off_centre[y];
    }
    return work * walker->reach;
}

static nav_point route_point(const stencil *result, nav_cell chunk, int x, int y) {
    return stance_point(stencil_cell(chunk, x, y),
                        result->off_centre[y] >> x & 1 ? result->stances[y][x] : 0);
}

// Between two centres, a barrier is nearest at either end or halfway.
// Any other step takes a cast.
int64_t nav_narrow_disc_moves(stencil *result, reader *cursor, const body *walker, nav_cell chunk) {
    int64_t work = 2500;
    for (int direction = EAST; direction < WEST; direction++) {
        int dx = DX[direction], dy = DY[direction];
        wide_row halfway[STENCIL];
        bool may_pinch = is_diagonal(direction) || surface_census(cursor->map)->fenced;
        find_room(cursor, chunk, may_pinch ? walker->core : 0,
                  (nav_point){0.5 + 0.5 * dx, 0.5 + 0.5 * dy}, halfway);
        for (int y = 0; y + dy < STENCIL; y++) {
            wide_row *moves = &result->moves[direction][y];
            wide_row odd = result->off_centre[y] | beside(result->off_centre[y + dy], dx);
            *moves &= odd | halfway[y];
            for (odd &= *moves; odd; work += 25) {
                int x = take_wide_bit(&odd);
                if (!nav_has_room(cursor, walker, route_point(result, chunk, x, y),
                                  route_point(result, chunk, x + dx, y + dy)))
                    *moves &= ~((wide_row)1 << x);
            }
        }
    }
    return work * walker->reach;
}

int64_t nav_fence_disc_moves(stencil *result, reader *cursor, const body *walker, nav_cell chunk) {
    int64_t work = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        int dx = DX[direction], dy = DY[direction];
        for (int y = dy < 0; y + MAX(dy, 0) < STENCIL; y++) {
            wide_row *moves = &result->moves[direction][y];
            wide_row odd =
                *moves & (result->off_centre[y] | beside(result->off_centre[y + dy], dx));
            for (; odd; work += 50) {
                int x = take_wide_bit(&odd);
                if (nav_exit_share(cursor, walker->rule, route_point(result, chunk, x, y),
                                   route_point(result, chunk, x + dx, y + dy)) <= 1)
                    *moves &= ~((wide_row)1 << x);
            }
        }
    }
    return work;
}
