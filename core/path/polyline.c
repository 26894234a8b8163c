#include "path/polyline.h"

double nav_leg_climb_cost(map_reader *reader, nav_point from, nav_point to) {
    if (!is_sloped(reader->map)) return 0;
    double sum = 0;
    leg_walk walk = leg_walk_begin(reader->map, from, to);
    nav_cell last = walk.cell;
    for (; leg_walk_next(&walk); last = walk.cell) sum += read_climb_cost(reader, last, walk.cell);
    return sum + read_climb_cost(reader, last, cell_holding(to));
}

double nav_leg_cost(nav_search *search, nav_point from, nav_point to) {
    map_reader *reader = &search_view(search)->reader;
    double length = leg_length(reader->map, from, to), sum = 0;
    if (has_one_cost(reader->map)) return length * reader->map->stats.max_cost;
    for (leg_walk walk = leg_walk_begin(reader->map, from, to); leg_walk_next(&walk);)
        sum += read_cost(reader, walk.cell) * leg_walk_share(&walk);
    spend(search, 10 * (int64_t)length);
    return sum * length + nav_leg_climb_cost(reader, from, to);
}
