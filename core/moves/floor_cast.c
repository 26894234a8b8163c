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

typedef struct {
    double first, last;
} share_range;

// Narrows a range to the shares at which one coordinate of the line is from `low` to `high`.
static void clip(share_range *range, double from, double inverse, double low, double high) {
    if (inverse == 0) {
        if (from < low || from > high) range->last = -1;
        return;
    }
    double a = (low - from) * inverse, b = (high - from) * inverse;
    *range = (share_range){MAX(range->first, MIN(a, b)), MIN(range->last, MAX(a, b))};
}

// The next stretch of the line that lies near the copies of some chunk. It is empty if none does.
static share_range near_copies(const floor_walk *walk, nav_cell offset) {
    const cell_walk *cells = &walk->cells;
    box ahead = box_union(box_of_cell(cells->cell), box_of_cell(cell_holding(walk->to)));
    ahead = box_overlap(ahead, walk->floors->bounds);
    share_range next = {1, 1};
    if (box_is_empty(ahead)) return next;
    box chunks = chunks_of((box){ahead.x0 + offset.col, ahead.y0 + offset.row,
                                 ahead.x1 + offset.col, ahead.y1 + offset.row});
    for (nav_cell at = {0, chunks.y0}; at.row < chunks.y1; at.row++)
        for (at.col = chunks.x0; at.col < chunks.x1; at.col++) {
            const home_block *block = walk->floors->homes[box_index(walk->floors->chunks, at)];
            if (!block) continue;
            share_range own = {cells->left, 1};
            box area = block->area;
            clip(&own, walk->from.x + offset.col, cells->inverse.x, area.x0 - 0.5, area.x1 + 0.5);
            clip(&own, walk->from.y + offset.row, cells->inverse.y, area.y0 - 0.5, area.y1 + 0.5);
            if (own.first < MIN(own.last, next.first)) next = own;
        }
    return next;
}

// Moves on to the next cell that is a copy on the current floor. False if there is none.
static bool find_copy(floor_walk *walk, nav_cell *copy) {
    cell_walk *cells = &walk->cells;
    nav_cell offset = floor_offset(walk->floors, walk->floor);
    for (share_range near; near = near_copies(walk, offset), near.first < near.last;) {
        if (near.first > cells->left) {
            cells->cell = cell_holding(point_between(walk->from, walk->to, near.first));
            cells->left = near.first;
            cells->across = cells->down = false;
        }
        while (cells->left < near.last && nav_walk_next(cells)) {
            *copy = cell_plus(cells->cell, offset);
            if (is_copy(walk->floors, *copy) && cells->left - cells->entered >= 1e-9) return true;
        }
    }
    return false;
}

bool nav_floor_walk_next(floor_walk *walk) {
    if (walk->left == 1) return false;
    walk->floor = walk->next_floor;
    walk->entered = walk->left;
    walk->left = 1;
    nav_cell copy;
    if (find_copy(walk, &copy)) {
        walk->next_floor = home_of(walk->floors, copy);
        walk->left = (walk->cells.entered + walk->cells.left) / 2;
    }
    walk->start = point_at(walk, walk->entered);
    walk->end = point_at(walk, walk->left);
    return true;
}

// Whether the box about two stored points of one floor, which are near the grid, has no copy.
static bool is_far_from_copies(const floor_layout *floors, nav_point from, nav_point to) {
    box area = {floor_cell(MIN(from.x, to.x)), floor_cell(MIN(from.y, to.y)),
                floor_cell(MAX(from.x, to.x)) + 1, floor_cell(MAX(from.y, to.y)) + 1};
    box chunks = chunks_of(area);
    for (nav_cell at = {0, chunks.y0}; at.row < chunks.y1; at.row++)
        for (at.col = chunks.x0; at.col < chunks.x1; at.col++) {
            const home_block *block = homes_in(floors, at);
            if (block && !box_is_empty(box_overlap(block->area, area))) return false;
        }
    return true;
}

nav_point nav_floor_walk_end(const floor_layout *floors, nav_point from, nav_point to) {
    nav_point end = stored_point(floors, floor_of_point(floors, from), to);
    if (is_far_from_copies(floors, from, end)) return end;
    floor_walk walk = nav_floor_walk_begin(floors, from, to);
    while (nav_floor_walk_next(&walk)) continue;
    return walk.end;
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
    if (floor_of_point(floors, from) == floor_of_point(floors, to) &&
        is_far_from_copies(floors, from, to))
        return is_clear_from_end(reader, body, from, to);
    floor_walk walk = nav_floor_walk_begin(floors, from, flat_point(floors, to));
    while (nav_floor_walk_next(&walk))
        if (!is_clear_from_end(reader, body, walk.start, walk.end)) return false;
    return is_same_ground(floors, walk.end, to);
}

int nav_floor_after(const floor_layout *floors, int floor, nav_point from, nav_point to) {
    if (!floors || !box_holds(floors->bounds, cell_holding(from))) return floor;
    nav_point end = nav_floor_walk_end(floors, stored_point(floors, floor, from), to);
    return box_holds(floors->bounds, cell_holding(to)) ? home_of(floors, cell_holding(end)) : floor;
}

float nav_height_after(const nav_grid *grid, int floor, nav_point from, nav_point to) {
    const floor_layout *floors = grid_floors(grid);
    if (!floors || !box_holds(floors->bounds, cell_holding(to))) return NAN;
    floor = nav_floor_after(floors, floor, from, to);
    return grid_height(grid, stored_cell(floors, floor, cell_holding(to)));
}

double nav_cast_from_floor(map_reader *reader, const grid_body *body, int floor, nav_point from,
                           nav_point to) {
    const floor_layout *floors = reader->map->floors;
    if (!floors) return nav_cast(reader, body, from, to);
    if (!box_holds(floors->bounds, cell_holding(from))) return 0;
    return nav_floor_cast(reader, body, stored_point(floors, floor, from), to, &(nav_point){0});
}
