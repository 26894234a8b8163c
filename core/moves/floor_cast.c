// A line changes floor halfway through the first copy that it enters. Both floors hold all that a
// body touches there, so casts along the pieces add up to a cast along the line.
#include "moves/floor_cast.h"

#include "base/vector.h"

floor_walk nav_floor_walk_begin(const floor_layout *floors, nav_point from, nav_point to) {
    nav_point flat = flat_point(floors, from);
    return (floor_walk){.floors = floors,
                        .from = flat,
                        .to = to,
                        .cells = nav_walk_begin(flat, to),
                        .next_floor = home_of(floors, cell_holding(from))};
}

static nav_point point_at(const floor_walk *walk, double share) {
    nav_point flat = share < 1 ? point_between(walk->from, walk->to, share) : walk->to;
    return stored_point(walk->floors, walk->floor, flat);
}

bool nav_floor_walk_next(floor_walk *walk) {
    if (walk->left == 1) return false;
    const floor_layout *floors = walk->floors;
    cell_walk *cells = &walk->cells;
    walk->floor = walk->next_floor;
    walk->entered = walk->left;
    walk->left = 1;
    nav_cell offset = floor_offset(floors, walk->floor);
    while (nav_walk_next(cells) && box_holds(floors->bounds, cells->cell)) {
        nav_cell cell = {cells->cell.col + offset.col, cells->cell.row + offset.row};
        if (!is_copy(floors, cell) || cells->left - cells->entered < 1e-9) continue;
        walk->next_floor = home_of(floors, cell);
        walk->left = (cells->entered + cells->left) / 2;
        break;
    }
    walk->start = point_at(walk, walk->entered);
    walk->end = point_at(walk, walk->left);
    return true;
}

double nav_floor_cast(map_reader *reader, const grid_body *body, nav_point from, nav_point to,
                      nav_point *end) {
    floor_walk walk = nav_floor_walk_begin(reader->map->floors, from, to);
    while (nav_floor_walk_next(&walk)) {
        double share = nav_cast(reader, body, walk.start, walk.end);
        if (share <= 1) return walk.entered + share * (walk.left - walk.entered);
    }
    *end = walk.end;
    return INFINITY;
}

bool nav_floor_is_clear(map_reader *reader, const grid_body *body, nav_point from, nav_point to) {
    const floor_layout *floors = reader->map->floors;
    floor_walk walk = nav_floor_walk_begin(floors, from, flat_point(floors, to));
    while (nav_floor_walk_next(&walk))
        if (!nav_is_clear(reader, body, walk.start, walk.end)) return false;
    return is_same_ground(floors, walk.end, to);
}
