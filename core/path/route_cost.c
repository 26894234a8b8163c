#include "path/route_cost.h"

#include "search/run.h"

// Straight and diagonal steps are summed apart, so equal routes give equal bits.
static double total_of(const profile_map *map, const double sums[2]) {
    return sums[0] + sums[1] * diagonal_length(map->layout.kind);
}

double nav_route_length(const profile_map *map, const cell_route *route) {
    double linked = 0;
    int64_t steps = 0, diagonal_steps = 0;
    for (size_t i = 1; i < route->count; i++) {
        nav_cell from = route->items[i - 1].cell, to = route->items[i].cell;
        if (UNLIKELY(route->items[i].via)) {
            linked += map_distance(map, map_centre(map, flat_cell(map->floors, from)),
                                   map_centre(map, flat_cell(map->floors, to)));
            continue;
        }
        steps += steps_between(from, to);
        diagonal_steps += MIN(abs(to.col - from.col), abs(to.row - from.row));
    }
    return total_of(map,
                    (double[]){(double)(steps - diagonal_steps) + linked, (double)diagonal_steps});
}

// On a map with neither slopes nor links.
static double flat_cost(grid_view *view, const cell_route *route) {
    if (has_one_cost(view->map))
        return nav_route_length(view->map, route) * view->map->stats.max_cost;
    double sums[2] = {0, 0};
    const cell_block *block = NULL;
    for (size_t i = 1; i < route->count; i++) {
        if (route->items[i].via) { // a seam
            block = NULL;
            continue;
        }
        nav_cell at = route->items[i - 1].cell, end = route->items[i].cell;
        int direction = direction_between(at, end);
        double sum = sums[is_diagonal(direction)];
        for (int left = steps_between(at, end); left > 0; left--) {
            nav_cell next = stepped(at, direction);
            if (UNLIKELY(!block || !in_same_chunk(at, next)))
                block = read_cells(&view->reader, chunk_of(next));
            sum += cells_open_cost(block, index_in_chunk(next.col, next.row));
            at = next;
        }
        sums[is_diagonal(direction)] = sum;
    }
    return total_of(view->map, sums);
}

double nav_route_cost(grid_view *view, cell_route *route, const nav_path_query *query,
                      bool *trimmed) {
    double limit = with_rounding(query->max_cost), sums[2] = {0, 0};
    bool turns_within_legs = has_hexagons(view->map) && query->turn_cost > 0;
    if (!is_sloped(view->map) && !map_link_count(view->map) && !turns_within_legs) {
        double cost = flat_cost(view, route);
        if (route->count > 2) cost += query->turn_cost * (double)(route->count - 2);
        if (cost <= limit) return cost;
    }
    int last_heading = -1;
    for (size_t i = 1; i < route->count; i++) {
        waypoint *end = &route->items[i];
        bool diagonal = is_diagonal(direction_between(end[-1].cell, end->cell));
        for (nav_cell at = end[-1].cell, next; !same_cell(at, end->cell); at = next) {
            double before = total_of(view->map, sums);
            next = step_towards(at, end);
            int heading = heading_towards(view->map, at, end);
            if (heading != last_heading && MIN(heading, last_heading) >= 0)
                sums[0] += query->turn_cost;
            last_heading = heading;
            if (!end->via) sums[diagonal] += read_cost(&view->reader, next);
            sums[0] += end->via ? end->via->cost : read_climb_cost(&view->reader, at, next);
            if (total_of(view->map, sums) <= limit) continue;
            end->cell = at;
            route->count = i + !same_cell(at, end[-1].cell);
            *trimmed = true;
            return before;
        }
    }
    return total_of(view->map, sums);
}
