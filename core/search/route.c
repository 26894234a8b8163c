#include "search/route.h"

void nav_route_extend(arena *scratch, cell_route *route, nav_cell cell, const directed_link *via) {
    waypoint *last = route->count ? &route->items[route->count - 1] : NULL;
    if (last && same_cell(last->cell, cell)) return;
    if (route->count > 1 && !via && !last->via &&
        direction_between(last[-1].cell, last->cell) == direction_between(last->cell, cell))
        last->cell = cell;
    else
        ARRAY_PUSH(scratch, route, (waypoint){cell, via});
}

void nav_route_reverse(cell_route *route) {
    for (size_t i = 0; i < route->count; i++)
        route->items[i].via = i + 1 < route->count ? route->items[i + 1].via : NULL;
    for (size_t i = 0; i < route->count / 2; i++) {
        waypoint swapped = route->items[i];
        route->items[i] = route->items[route->count - 1 - i];
        route->items[route->count - 1 - i] = swapped;
    }
}
