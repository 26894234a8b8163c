// Steps in two neighbouring directions cost the same in any order. So where a route is blocked, the
// stretch around that place that takes only two such directions is searched for another order.
#include "solver/verify.h"

// A search for another order gives up after this many tries for each step of its stretch.
enum { TRIES_PER_STEP = 12 };

static nav_cell moved(nav_cell cell, int direction, int steps) {
    return (nav_cell){cell.col + steps * DX[direction], cell.row + steps * DY[direction]};
}

ALWAYS_INLINE bool is_cheapest(const grid_view *view, const search_chunk *chunk, nav_cell cell) {
    return cells_open_cost(chunk->source->cells, index_in_chunk(cell.col, cell.row)) <=
           view->map->stats.min_cost;
}

ALWAYS_INLINE bool may_step(grid_view *view, nav_cell from, int direction) {
    nav_cell to = stepped(from, direction);
    return masks_allows(view_masks(view, from), from, direction) &&
           (has_one_cost(view->map) || is_cheapest(view, view_chunk(view, chunk_of(to)), to));
}

// How many steps from a coordinate start within its chunk.
static int steps_in_chunk(int32_t at, int step) {
    return step > 0 ? CHUNK - (at & CHUNK_MASK) : step < 0 ? (at & CHUNK_MASK) + 1 : INT32_MAX;
}

// Whether the steps, which all start within one chunk, are allowed.
static bool allows_steps(const move_masks *masks, nav_cell at, int direction, int steps) {
    int x = at.col & CHUNK_MASK, dx = DX[direction], dy = DY[direction];
    const uint64_t *rows = &masks->moves[direction][at.row & CHUNK_MASK];
    if (!dy) return !(~*rows & (dx > 0 ? bit_span(x, x + steps) : bit_span(x + 1 - steps, x + 1)));
    uint64_t open = 1;
    for (int i = 0; i < steps; i++) open &= rows[i * dy] >> (x + i * dx);
    return open;
}

static bool line_is_open(grid_view *view, nav_cell at, nav_cell to) {
    int direction = direction_between(at, to), length = steps_between(at, to);
    *view->spent += 10 + length;
    for (int left = length, steps; left; left -= steps, at = moved(at, direction, steps)) {
        const search_chunk *chunk = view_chunk(view, chunk_of(at));
        steps = MIN(left, MIN(steps_in_chunk(at.col, DX[direction]),
                              steps_in_chunk(at.row, DY[direction])));
        if (!allows_steps(chunk->masks, at, direction, steps)) return false;
        if (chunk->source->cells->stats.max_cost <= view->map->stats.min_cost) continue;
        for (int i = left == length; i < steps; i++)
            if (!is_cheapest(view, chunk, moved(at, direction, i))) return false;
    }
    return has_one_cost(view->map) || is_cheapest(view, view_chunk(view, chunk_of(to)), to);
}

// A parallelogram of cells. Its lines run along the first direction, and a step in the second leads
// to the next line.
typedef struct {
    nav_cell start;
    int directions[2], steps[2];
    size_t first, last; // the waypoints that it joins: in the result, and in the route
} stretch;

static nav_cell stretch_cell(const stretch *area, int along, int line) {
    return moved(moved(area->start, area->directions[0], along), area->directions[1], line);
}

// Counts the leg that ends at `end` into the stretch, if it has one of its directions.
static bool add_leg(stretch *area, const waypoint *end) {
    int direction = direction_between(end[-1].cell, end->cell);
    if (end->via || (direction != area->directions[0] && direction != area->directions[1]))
        return false;
    area->steps[direction == area->directions[1]] += steps_between(end[-1].cell, end->cell);
    return true;
}

// A depth-first search that keeps to its line for as long as it can. It sets `exits` to where the
// way leaves each line. All of a line beyond its exit is known to lead nowhere.
static bool find_order(grid_view *view, const stretch *area, int *exits) {
    int lines = area->steps[1], tries = TRIES_PER_STEP * (area->steps[0] + lines);
    for (int line = 0; line <= lines; line++) exits[line] = area->steps[0];
    for (int line = 0, along = 0; tries > 0; line++) {
        for (; along < exits[line] &&
               may_step(view, stretch_cell(area, along, line), area->directions[0]);
             tries--)
            along++;
        if (line == lines) return along == area->steps[0];
        while (!may_step(view, stretch_cell(area, along, line), area->directions[1])) {
            tries--;
            exits[line] = --along;
            for (; line && along < exits[line - 1]; line--) exits[line - 1] = along;
            if (along < 0) return false;
        }
        exits[line] = along;
        tries--;
    }
    return false;
}

// Replaces the stretch around the blocked leg that ends at the waypoint `*next` of the route, and
// moves that on to the stretch's end. `turn` leads from the leg's direction to the other one.
static bool bend(grid_view *view, const cell_route *route, size_t *next, int turn, arena *scratch,
                 cell_route *result) {
    int direction = direction_between(route->items[*next - 1].cell, route->items[*next].cell);
    stretch area = {.directions = {direction, turned(direction, turn)},
                    .first = result->count - 1,
                    .last = *next - 1};
    while (area.first && add_leg(&area, &result->items[area.first])) area.first--;
    while (area.last + 1 < route->count && add_leg(&area, &route->items[area.last + 1]))
        area.last++;
    area.start = result->items[area.first].cell;
    int *exits =
        area.steps[1] ? arena_take(scratch, (size_t)(area.steps[1] + 1) * sizeof *exits) : NULL;
    *view->spent += 20 * (area.steps[0] + area.steps[1]);
    if (!exits || !find_order(view, &area, exits)) return false;
    result->count = area.first + 1;
    for (int line = 0; line < area.steps[1]; line++) {
        nav_route_extend(scratch, result, stretch_cell(&area, exits[line], line), NULL);
        nav_route_extend(scratch, result, stretch_cell(&area, exits[line], line + 1), NULL);
    }
    nav_route_extend(scratch, result, route->items[area.last].cell, NULL);
    *next = area.last;
    return true;
}

bool nav_verify_route(grid_view *view, const cell_route *route, arena *scratch,
                      cell_route *result) {
    int turn = view->body.rule == NAV_DIAGONAL_NEVER ? 2 : 1;
    ARRAY_PUSH(scratch, result, route->items[0]);
    for (size_t i = 1; i < route->count && !*scratch->out_of_memory; i++) {
        const waypoint *end = &route->items[i];
        if (end->via ? view_stands(view, end->cell) : line_is_open(view, end[-1].cell, end->cell))
            ARRAY_PUSH(scratch, result, *end);
        else if (end->via || !(bend(view, route, &i, turn, scratch, result) ||
                               bend(view, route, &i, -turn, scratch, result)))
            return false;
    }
    return true;
}
