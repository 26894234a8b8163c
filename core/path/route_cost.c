#include "path/route_cost.h"

#include "search/run.h"

// Straight and diagonal steps are summed apart, so equal routes give equal bits.
static double total_of(const double sums[2]) {
    return sums[0] + sums[1] * M_SQRT2;
}

double nav_route_length(const profile_map *map, const cell_route *route) {
    double steps[2] = {0, 0};
    for (size_t i = 1; i < route->count; i++) {
        nav_cell from = route->items[i - 1].cell, to = route->items[i].cell;
        if (route->items[i].via)
            steps[0] += sqrt(squared_distance(centre_of(flat_cell(map->floors, from)),
                                              centre_of(flat_cell(map->floors, to))));
        else
            steps[is_diagonal(direction_between(from, to))] += steps_between(from, to);
    }
    return total_of(steps);
}

// On a map with neither slopes nor links.
static double flat_cost(grid_view *view, const cell_route *route) {
    if (has_one_cost(view->map))
        return nav_route_length(view->map, route) * view->map->stats.max_cost;
    double sums[2] = {0, 0};
    for (size_t i = 1; i < route->count; i++) {
        nav_cell at = route->items[i - 1].cell, end = route->items[i].cell;
        int direction = direction_between(at, end);
        double sum = sums[is_diagonal(direction)];
        for (int left = steps_between(at, end); left > 0; left--) {
            at = stepped(at, direction);
            sum += cells_open_cost(read_cells(&view->reader, chunk_of(at)),
                                   index_in_chunk(at.col, at.row));
        }
        sums[is_diagonal(direction)] = sum;
    }
    return total_of(sums);
}

double nav_route_cost(grid_view *view, cell_route *route, const nav_path_query *query,
                      bool *trimmed) {
    double limit = with_rounding(query->max_cost), sums[2] = {0, 0};
    if (!is_sloped(view->map) && !view->map->links) {
        double cost = flat_cost(view, route);
        if (route->count > 2) cost += query->turn_cost * (double)(route->count - 2);
        if (cost <= limit) return cost;
    }
    for (size_t i = 1; i < route->count; i++) {
        waypoint *end = &route->items[i];
        bool slanted = is_diagonal(direction_between(end[-1].cell, end->cell));
        bool turns = i > 1 && !end->via && !end[-1].via;
        for (nav_cell at = end[-1].cell, next; !same_cell(at, end->cell); at = next) {
            double before = total_of(sums);
            next = step_towards(at, end);
            if (turns && same_cell(at, end[-1].cell)) sums[0] += query->turn_cost;
            if (!end->via) sums[slanted] += read_cost(&view->reader, next);
            sums[0] += end->via ? end->via->cost : read_climb_cost(&view->reader, at, next);
            if (total_of(sums) <= limit) continue;
            end->cell = at;
            route->count = i + !same_cell(at, end[-1].cell);
            *trimmed = true;
            return before;
        }
    }
    return total_of(sums);
}
