// A cast reads, row by row, the wall bits that the body could touch, and works out the moment of
// contact with each of those few walls. All contacts are computed relative to the segment's start,
// so segments between centres and corners meet corners exactly.
#include "moves/cast.h"

#include "moves/capsule.h"
#include "moves/hex_cast.h"

static const double GRAZE = 1e-9; // a contact shorter than this many cells is a single point

typedef struct {
    double enter, leave;
} interval;

static interval cross_slab(double low, double high, double speed) {
    if (speed != 0)
        return (interval){MIN(low / speed, high / speed), MAX(low / speed, high / speed)};
    return low <= 0 && high >= 0 ? (interval){-INFINITY, INFINITY}
                                 : (interval){INFINITY, -INFINITY};
}

// When the ray's point is within a cell that is widened by `low` and `high`.
static interval cross_cell(const ray *path, nav_cell cell, nav_point low, nav_point high) {
    double x = cell.col - path->from.x, y = cell.row - path->from.y;
    interval across = cross_slab(x - low.x, x + 1 + high.x, path->dx);
    interval down = cross_slab(y - low.y, y + 1 + high.y, path->dy);
    return (interval){MAX(MAX(across.enter, down.enter), 0.0),
                      MIN(MIN(across.leave, down.leave), 1.0)};
}

static double first_moment(interval inside) {
    return inside.enter <= inside.leave ? inside.enter : INFINITY;
}

static double graze_time(const ray *path) {
    return GRAZE / (fabs(path->dx) + fabs(path->dy) + GRAZE);
}

bool nav_ray_uses(const profile_map *map, const ray *path, const grid_body *body, nav_cell cell) {
    if (has_hexagons(map)) {
        segment_part part = nav_hexagon_clip(map->layout.kind, cell, path->from, path->to, GRAZE);
        return part.leave - part.enter >= 1000 * graze_time(path);
    }
    interval inside = cross_cell(path, cell, (nav_point){0}, (nav_point){0});
    double graze = graze_time(path);
    return inside.leave - inside.enter >= (body->kind == BODY_DISC ? -graze : graze);
}

// Whether the rule lets a line pass the corner of `wall` that it touches at `moment`.
static bool may_cut(map_reader *reader, nav_diagonal rule, const ray *path, nav_cell wall,
                    double moment) {
    if (rule != NAV_DIAGONAL_ONE_CORNER) return rule == NAV_DIAGONAL_ALWAYS;
    bool east = path->from.x + moment * path->dx > wall.col + 0.5;
    bool south = path->from.y + moment * path->dy > wall.row + 0.5;
    return read_cost(reader, (nav_cell){wall.col + (east ? 1 : -1), wall.row + (south ? 1 : -1)}) >
           0;
}

static double point_contact(map_reader *reader, nav_diagonal rule, const ray *path, nav_cell wall) {
    interval inside = cross_cell(path, wall, (nav_point){0}, (nav_point){0});
    double graze = graze_time(path), duration = inside.leave - inside.enter;
    if (duration > graze) return inside.enter;
    if (duration < -graze || inside.leave <= graze || inside.enter >= 1 - graze) return INFINITY;
    return may_cut(reader, rule, path, wall, inside.enter) ? INFINITY : inside.enter;
}

static double corner_contact(const ray *path, int32_t col, int32_t row, double radius) {
    double x = col - path->from.x, y = row - path->from.y;
    if (x * x + y * y <= radius * radius) return 0;
    double ahead = x * path->dx + y * path->dy, aside = x * path->dy - y * path->dx;
    double speed = path->dx * path->dx + path->dy * path->dy;
    double depth = radius * radius * speed - aside * aside;
    if (ahead <= 0 || depth < 0) return INFINITY;
    double moment = (ahead - sqrt(depth)) / speed;
    return moment <= 1 ? MAX(moment, 0.0) : INFINITY;
}

// The barrier grown by a radius is two rectangles and four discs.
static double disc_contact(const ray *path, nav_cell wall, barrier kind, double radius) {
    nav_point start = barrier_start(kind);
    double moment = MIN(first_moment(cross_cell(path, wall, (nav_point){radius - start.x, -start.y},
                                                (nav_point){radius, 0})),
                        first_moment(cross_cell(path, wall, (nav_point){-start.x, radius - start.y},
                                                (nav_point){0, radius})));
    for (int i = 0; i < 4; i++)
        moment = MIN(moment, corner_contact(path, wall.col + (i & 1 || kind == BARRIER_EAST),
                                            wall.row + (i & 2 || kind == BARRIER_SOUTH), radius));
    return moment;
}

// Most walls near a disc's way lie clear of the whole line.
static bool is_beside_line(const ray *path, nav_cell wall, double radius) {
    double x = wall.col + 0.5 - path->from.x, y = wall.row + 0.5 - path->from.y;
    double gap = fabs(x * path->dy - y * path->dx) - (fabs(path->dx) + fabs(path->dy)) / 2;
    return gap > 0 && gap * gap > radius * radius * (path->dx * path->dx + path->dy * path->dy);
}

static double square_contact(const ray *path, nav_cell wall, barrier kind, double slack) {
    double low = path->after + slack, high = path->before + slack;
    nav_point start = barrier_start(kind);
    return first_moment(
        cross_cell(path, wall, (nav_point){low - start.x, low - start.y}, (nav_point){high, high}));
}

// The slack decides whether a body is stopped. Where it stops is worked out without it, so that
// the body fits there.
static double contact(map_reader *reader, const grid_body *body, const ray *path, nav_cell wall,
                      barrier kind) {
    if (body->kind == BODY_POINT) return point_contact(reader, body->rule, path, wall);
    if (body->kind == BODY_SQUARE)
        return square_contact(path, wall, kind, 0) > 1
                   ? INFINITY
                   : square_contact(path, wall, kind, BODY_SLACK);
    if (is_beside_line(path, wall, body->core) || disc_contact(path, wall, kind, body->core) > 1)
        return INFINITY;
    return disc_contact(path, wall, kind, body->radius - GRAZE);
}

ALWAYS_INLINE double cast_row(map_reader *reader, const grid_body *body, const ray *path,
                              int32_t row, barrier kind, bool any) {
    box span = ray_row(path, row);
    double first = INFINITY;
    for (int32_t col = span.x0 & ~CHUNK_MASK; col < span.x1; col += CHUNK) {
        uint64_t walls = read_barriers(reader, kind, col >> CHUNK_SHIFT, row);
        walls &= ALL_BITS << MAX(span.x0 - col, 0) & ALL_BITS >> MAX(col + CHUNK - span.x1, 0);
        while (UNLIKELY(walls)) {
            first = MIN(first,
                        contact(reader, body, path, (nav_cell){col + take_bit(&walls), row}, kind));
            if (any && first <= 1) return first;
        }
    }
    return first;
}

ALWAYS_INLINE double cast_rows(map_reader *reader, const grid_body *body, const ray *path,
                               barrier kind, bool any) {
    box bounds = ray_bounds(path);
    int32_t step = path->dy < 0 ? -1 : 1, row = path->dy < 0 ? bounds.y1 - 1 : bounds.y0;
    double first = INFINITY;
    for (int32_t left = bounds.y1 - bounds.y0; left > 0; left--, row += step) {
        bool begins_band = (row + (step < 0)) % BAND_ROWS == 0 && left >= BAND_ROWS;
        int32_t last = row + (BAND_ROWS - 1) * step;
        if (begins_band &&
            is_band_free(reader, kind, box_union(ray_row(path, row), ray_row(path, last)))) {
            left -= BAND_ROWS - 1;
            row = last;
        } else {
            first = MIN(first, cast_row(reader, body, path, row, kind, any));
        }
        if (first > 1) continue;
        double beyond = (row - (path->from.y + first * path->dy)) * step;
        if (any || beyond > body->reach + 1) break;
    }
    return first;
}

// A point has no room to keep, so thin walls stop it only as shut sides.
static double cast_thin_walls(map_reader *reader, const grid_body *body, const ray *path) {
    double first = INFINITY;
    for (barrier kind = BARRIER_EAST; body->kind != BODY_POINT && kind < barrier_kinds(reader->map);
         kind++)
        first = MIN(first, cast_rows(reader, body, path, kind, false));
    return first;
}

static double cast_exits(map_reader *reader, const grid_body *body, nav_point from, nav_point to) {
    const cell_stats *stats = &reader->map->stats;
    return stats->has_shut_sides ? nav_exit_share(reader, body->rule, from, to) : INFINITY;
}

static bool is_within(box bounds, nav_point point) {
    return point.x >= bounds.x0 && point.x <= bounds.x1 && point.y >= bounds.y0 &&
           point.y <= bounds.y1;
}

static bool is_stuck(map_reader *reader, const grid_body *body, nav_point from, nav_point to) {
    const profile_map *map = reader->map;
    box bounds = has_hexagons(map) ? box_grown(map->bounds, 1) : map->bounds;
    if (body->kind == BODY_TOO_LARGE || !is_within(bounds, from)) return true;
    return same_point(from, to) && read_cost(reader, map_cell_at(map, from)) == 0;
}

double nav_share_near_grid(const profile_map *map, nav_point from, nav_point to) {
    box limit = box_grown(map->bounds, 2);
    interval across = cross_slab(limit.x0 - from.x, limit.x1 - from.x, to.x - from.x);
    interval down = cross_slab(limit.y0 - from.y, limit.y1 - from.y, to.y - from.y);
    return MIN(MIN(across.leave, down.leave), 1.0);
}

ALWAYS_INLINE double cast(map_reader *reader, const grid_body *body, nav_point from, nav_point to,
                          bool ignores_cliffs) {
    if (is_stuck(reader, body, from, to)) return 0;
    // A segment that leaves the grid is cut off just outside it.
    double share = nav_share_near_grid(reader->map, from, to);
    if (share < 1)
        to = (nav_point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
    if (has_hexagons(reader->map)) return share * nav_hex_cast(reader, body, from, to);
    ray path = ray_create(body, from, to);
    double first = MIN(cast_rows(reader, body, &path, BARRIER_WALL, false),
                       cast_thin_walls(reader, body, &path));
    return share * MIN(first, ignores_cliffs
                                  ? nav_exit_share_over_cliffs(reader, body->rule, from, to)
                                  : cast_exits(reader, body, from, to));
}

double nav_cast(map_reader *reader, const grid_body *body, nav_point from, nav_point to) {
    return cast(reader, body, from, to, false);
}

double nav_cast_over_cliffs(map_reader *reader, const grid_body *point, nav_point from,
                            nav_point to) {
    return cast(reader, point, from, to, true);
}

static segment_room room_along(map_reader *reader, const grid_body *body, nav_point from,
                               nav_point to) {
    if (has_hexagons(reader->map)) return nav_cast(reader, body, from, to) > 1 ? ROOM : NO_ROOM;
    if (is_stuck(reader, body, from, to) || !is_within(reader->map->bounds, to)) return NO_ROOM;
    if (body->core >= MIN_CAPSULE_RADIUS) return nav_capsule_room(reader, from, to, body->core);
    ray path = ray_create(body, from, to);
    return cast_rows(reader, body, &path, BARRIER_WALL, true) > 1 &&
                   cast_thin_walls(reader, body, &path) > 1
               ? ROOM
               : NO_ROOM;
}

bool nav_has_room(map_reader *reader, const grid_body *body, nav_point from, nav_point to) {
    return room_along(reader, body, from, to) != NO_ROOM;
}

bool nav_is_clear(map_reader *reader, const grid_body *body, nav_point from, nav_point to) {
    segment_room room = room_along(reader, body, from, to);
    return room == ROOM ? cast_exits(reader, body, from, to) > 1 : room != NO_ROOM;
}

// The distance along a row from `x` to the nearest barrier; any greater value if that is past
// `limit`.
static double gap_in_row(map_reader *reader, barrier kind, double x, int32_t row, double limit) {
    int32_t col = floor_cell(x), chunk = col >> CHUNK_SHIFT;
    uint64_t own = read_barriers(reader, kind, chunk, row),
             eastward = ALL_BITS << (col & CHUNK_MASK);
    uint64_t walls = own & eastward;
    int32_t at = chunk;
    while (!walls && (at + 1) * CHUNK - x < limit) walls = read_barriers(reader, kind, ++at, row);
    double gap =
        walls ? MAX(at * CHUNK + lowest_bit(walls) + barrier_start(kind).x - x, 0.0) : INFINITY;
    walls = own & ~eastward;
    at = chunk;
    while (!walls && x - at * CHUNK < MIN(limit, gap))
        walls = read_barriers(reader, kind, --at, row);
    return walls ? MIN(gap, x - (at * CHUNK + highest_bit(walls) + 1)) : gap;
}

// Improves on `best`, a squared distance.
static double nearest_barrier(map_reader *reader, barrier kind, nav_point point, double best) {
    double limit = sqrt(best) + 1;
    int32_t own = floor_cell(point.y);
    for (int32_t away = 0, sides = 3; sides; away++)
        for (int side = 0; side < 2; side++) {
            int32_t row = side ? own - 1 - away : own + away;
            double down =
                side ? point.y - (row + 1) : MAX(row + barrier_start(kind).y - point.y, 0.0);
            if (down * down >= best) sides &= ~(1 << side);
            if (!(sides >> side & 1)) continue;
            double across = gap_in_row(reader, kind, point.x, row, limit);
            best = MIN(best, across * across + down * down);
            limit = MIN(limit, across + down);
        }
    return best;
}

double nav_squared_clearance(map_reader *reader, nav_point point, double limit) {
    if (has_hexagons(reader->map)) return nav_hex_squared_clearance(reader, point, limit);
    double best = limit * limit;
    for (barrier kind = BARRIER_WALL; kind < barrier_kinds(reader->map); kind++)
        best = nearest_barrier(reader, kind, point, best);
    return best;
}

cell_walk nav_walk_begin(nav_point from, nav_point to) {
    double dx = to.x - from.x, dy = to.y - from.y;
    return (cell_walk){.cell = cell_holding(from),
                       .from = from,
                       .inverse = {dx == 0 ? 0 : 1 / dx, dy == 0 ? 0 : 1 / dy},
                       .step = {(dx > 0) - (dx < 0), (dy > 0) - (dy < 0)}};
}

static double edge_moment(int32_t cell, int32_t step, double from, double inverse) {
    return step ? (cell + (step > 0) - from) * inverse : INFINITY;
}

bool nav_walk_next(cell_walk *walk) {
    const double same_moment = 1e-12;
    if (UNLIKELY(walk->layout)) return nav_hex_walk_next(walk);
    do {
        if (walk->left >= 1) return false;
        if (walk->across) walk->cell.col += walk->step.col;
        if (walk->down) walk->cell.row += walk->step.row;
        double x = edge_moment(walk->cell.col, walk->step.col, walk->from.x, walk->inverse.x);
        double y = edge_moment(walk->cell.row, walk->step.row, walk->from.y, walk->inverse.y);
        walk->across = x <= y * (1 + same_moment);
        walk->down = y <= x * (1 + same_moment);
        walk->entered = walk->left;
        walk->left = MIN(x, y) > 1 - same_moment ? 1 : MIN(x, y);
    } while (walk->left <= walk->entered);
    return true;
}
