// A point is stopped where it enters a wall. It may touch a corner, and run along a side unless
// there is a wall on both hands: lines between centres do that often, and should not depend on
// which of the two cells is the wall. A disc is stopped where it touches a side or a corner.
#include "moves/hex_cast.h"

#include "base/hexagon.h"

static const double GRAZE = 1e-9; // an overlap thinner than this many cells is rounding

// Whether the part of a ray that touches `wall` runs along a side which has a wall beyond it too.
static bool runs_between_walls(map_reader *reader, const ray *path, nav_cell wall,
                               segment_part part) {
    nav_layout layout = reader->map->layout.kind;
    if ((part.leave - part.enter) * (fabs(path->dx) + fabs(path->dy)) < 1000 * GRAZE) return false;
    double share = (part.enter + part.leave) / 2;
    nav_point middle = {path->from.x + share * path->dx, path->from.y + share * path->dy};
    strip_offsets at = offsets_of(layout, nav_cell_centre(layout, wall), middle);
    int side = 0;
    for (int i = 1; i < HEX_STRIPS; i++)
        side = fabs(at.across[i]) > fabs(at.across[side]) ? i : side;
    return read_cost(reader, beyond_side(layout, wall, side, at.across[side] > 0)) == 0;
}

static double point_contact(map_reader *reader, const ray *path, nav_cell wall) {
    nav_layout layout = reader->map->layout.kind;
    segment_part touching = nav_hexagon_clip(layout, wall, path->from, path->to, GRAZE);
    if (touching.enter > touching.leave) return INFINITY;
    segment_part inside = nav_hexagon_clip(layout, wall, path->from, path->to, -GRAZE);
    bool stops = inside.enter <= inside.leave || runs_between_walls(reader, path, wall, touching);
    if (!stops) return INFINITY;
    // Just short of the wall, so that the point lies in an open cell.
    return touching.enter;
}

// These two take positions relative to the disc's start, and its whole move, in cell sizes.
static double corner_contact(nav_point corner, nav_point move, double radius) {
    double ahead = corner.x * move.x + corner.y * move.y;
    double aside = corner.x * move.y - corner.y * move.x, speed = move.x * move.x + move.y * move.y;
    double depth = radius * radius * speed - aside * aside;
    return ahead <= 0 || depth < 0 ? INFINITY : MAX((ahead - sqrt(depth)) / speed, 0.0);
}

static double side_contact(nav_point a, nav_point b, nav_point move, double radius) {
    nav_point side = {b.x - a.x, b.y - a.y};
    double squared = side.x * side.x + side.y * side.y;
    double gap = a.x * side.y - a.y * side.x, closing = move.x * side.y - move.y * side.x;
    if (gap * closing <= 0) return INFINITY;
    double moment = MAX((fabs(gap) - radius * sqrt(squared)) / fabs(closing), 0.0);
    double along = (moment * move.x - a.x) * side.x + (moment * move.y - a.y) * side.y;
    return along >= 0 && along <= squared ? moment : INFINITY;
}

static double disc_contact(const cell_layout *layout, const ray *path, nav_cell wall,
                           double radius) {
    if (nav_hexagon_squared_gap(layout, wall, path->from) <= radius * radius) return 0;
    nav_point centre = nav_cell_centre(layout->kind, wall), corners[HEX_CORNERS + 1];
    nav_point move = {path->dx * layout->scale.x, path->dy * layout->scale.y};
    for (int i = 0; i <= HEX_CORNERS; i++) {
        nav_point corner = hexagon_corner(layout->kind, i);
        corners[i] = (nav_point){(centre.x - path->from.x + corner.x) * layout->scale.x,
                                 (centre.y - path->from.y + corner.y) * layout->scale.y};
    }
    double first = INFINITY;
    for (int i = 0; i < HEX_CORNERS; i++)
        first = MIN(first, MIN(corner_contact(corners[i], move, radius),
                               side_contact(corners[i], corners[i + 1], move, radius)));
    return first <= 1 ? first : INFINITY;
}

// The slack decides whether a disc is stopped. Where it stops is worked out without it.
static double contact(map_reader *reader, const grid_body *body, const ray *path, nav_cell wall) {
    const cell_layout *layout = &reader->map->layout;
    if (!is_disc(body)) return point_contact(reader, path, wall);
    if (disc_contact(layout, path, wall, body->core) > 1) return INFINITY;
    return disc_contact(layout, path, wall, body->radius - GRAZE);
}

double nav_hex_cast(map_reader *reader, const grid_body *body, nav_point from, nav_point to) {
    ray path = ray_over_cells(reader->map, body, from, to);
    box bounds = ray_bounds(&path);
    int32_t step = path.dy < 0 ? -1 : 1, row = path.dy < 0 ? bounds.y1 - 1 : bounds.y0;
    double first = INFINITY;
    for (int32_t left = bounds.y1 - bounds.y0; left > 0; left--, row += step) {
        if (first <= 1 && (row - (from.y + first * path.dy)) * step > path.after + 1) break;
        box span = ray_row(&path, row);
        for (int32_t col = span.x0 & ~CHUNK_MASK; col < span.x1; col += CHUNK) {
            uint64_t walls = read_walls(reader, col >> CHUNK_SHIFT, row) &
                             bit_span(span.x0 - col, span.x1 - col);
            while (walls)
                first = MIN(first,
                            contact(reader, body, &path, (nav_cell){col + take_bit(&walls), row}));
        }
    }
    return first;
}

// In cell sizes: no point of a hexagon in this col or row is nearer along that axis.
static double least_gap(int32_t index, double position, double scale) {
    return MAX(MAX(index - position, position - (index + 1)) - HEX_OVERHANG, 0.0) * scale;
}

// Improves on `best` with the walls of a row from `cell` eastward or westward. `down` is the row's
// own squared gap.
static double nearest_in_row(map_reader *reader, nav_point point, nav_cell cell, bool eastward,
                             double down, double best) {
    const cell_layout *layout = &reader->map->layout;
    for (;;) {
        int x = cell.col & CHUNK_MASK;
        uint64_t walls = read_walls(reader, cell.col >> CHUNK_SHIFT, cell.row) &
                         (eastward ? bit_span(x, CHUNK) : bit_span(0, x + 1));
        if (eastward)
            cell.col += (walls ? lowest_bit(walls) : CHUNK_MASK) - x;
        else
            cell.col += (walls ? highest_bit(walls) : 0) - x;
        double across = least_gap(cell.col, point.x, layout->scale.x);
        if (across * across + down >= best) return best;
        if (walls) best = MIN(best, nav_hexagon_squared_gap(layout, cell, point));
        cell.col += eastward ? 1 : -1;
    }
}

double nav_hex_squared_clearance(map_reader *reader, nav_point point, double limit) {
    double best = limit * limit;
    for (int step = -1; step <= 1; step += 2)
        for (nav_cell cell = cell_holding(point);; cell.row += step) {
            double down = least_gap(cell.row, point.y, reader->map->layout.scale.y);
            if (down * down >= best) break;
            best = nearest_in_row(reader, point, cell, true, down * down, best);
            best = nearest_in_row(reader, point, stepped(cell, WEST), false, down * down, best);
        }
    return best;
}

// It leaves each hexagon by the first side that it reaches. Along a side it visits either cell.
bool nav_hex_walk_next(cell_walk *walk) {
    strip_offsets speed = offsets_of(walk->layout, walk->from, walk->to);
    double graze = GRAZE / (fabs(speed.across[0]) + fabs(speed.across[1]) + 1);
    walk->entered = walk->left;
    while (walk->left < 1) {
        walk->cell = walk->next;
        strip_offsets start =
            offsets_of(walk->layout, nav_cell_centre(walk->layout, walk->cell), walk->from);
        double first = 1;
        for (int i = 0; i < HEX_STRIPS; i++) {
            if (fabs(speed.across[i]) < GRAZE) continue;
            double moment = (copysign(1, speed.across[i]) - start.across[i]) / speed.across[i];
            if (moment >= first) continue;
            first = moment;
            walk->next = beyond_side(walk->layout, walk->cell, i, speed.across[i] > 0);
        }
        walk->left = first > 1 - graze ? 1 : first;
        if (walk->left > walk->entered + graze || walk->left == 1) return true;
    }
    return false;
}
