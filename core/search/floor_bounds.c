// The bound is the cheapest way if no floor had walls: Dijkstra's algorithm back from the goals,
// over the ends of crossings and links. Links count both ways.
#include "search/floor_bounds.h"

#include "base/heap.h"
#include "search/units.h"

enum {
    MAX_LINKS = 128,
    MAX_FLOOR_EXITS = 64,   // each estimate reads all of a floor's
    MAX_REMAINDER = 1 << 27 // in the units of the solvers, it still fits in 32 bits
};

// Where a crossing or link leads from an exit. A goal leads to itself.
typedef struct {
    int exit, floor;
    int32_t weight;
} far_end;

typedef struct {
    floor_bounds *bounds;
    far_end *far_ends; // for each exit
    arena *scratch;
    heap queue; // of exits, each with its floor in the high half
} bound_builder;

static int32_t distance_between(box a, box b) {
    int32_t dx = MAX(MAX(a.x0 - b.x1, b.x0 - a.x1) + 1, 0);
    int32_t dy = MAX(MAX(a.y0 - b.y1, b.y0 - a.y1) + 1, 0);
    return MAX(dx, dy) * OCTILE_STRAIGHT + MIN(dx, dy) * (OCTILE_DIAGONAL - OCTILE_STRAIGHT);
}

int32_t nav_floor_estimate(const floor_bounds *bounds, nav_cell cell) {
    int floor = floor_of(bounds->floors, cell);
    int32_t least = MAX_REMAINDER;
    for (int i = bounds->firsts[floor]; i < bounds->firsts[floor + 1]; i++) {
        const floor_exit *exit = &bounds->exits[i];
        least = MIN(least, distance_between(exit->area, box_of_cell(cell)) + exit->remainder);
    }
    return least;
}

static int floor_of_box(const floor_layout *floors, box area) {
    return floor_of(floors, (nav_cell){area.x0, area.y0});
}

static void lower(bound_builder *work, int exit, int floor, int32_t remainder) {
    if (remainder >= work->bounds->exits[exit].remainder) return;
    work->bounds->exits[exit].remainder = remainder;
    heap_push(work->scratch, &work->queue,
              (heap_entry){(uint64_t)remainder, (uint64_t)floor << 32 | (uint32_t)exit});
}

// While there are no exits yet, this only counts. Then it fills each floor from its end.
static far_end add_exit(bound_builder *work, box area) {
    floor_bounds *bounds = work->bounds;
    int floor = floor_of_box(bounds->floors, area);
    if (!bounds->exits) return (far_end){.exit = bounds->firsts[floor]++};
    int exit = --bounds->firsts[floor];
    bounds->exits[exit] = (floor_exit){area, MAX_REMAINDER};
    return work->far_ends[exit] = (far_end){exit, floor, 0};
}

static void add_pair(bound_builder *work, box a, box b, int32_t weight) {
    far_end ends[] = {add_exit(work, a), add_exit(work, b)};
    for (int i = 0; work->bounds->exits && i < 2; i++)
        work->far_ends[ends[i].exit] = (far_end){ends[!i].exit, ends[!i].floor, weight};
}

static void add_exits(bound_builder *work, const profile_map *map, const goal_set *goals) {
    for (size_t i = 0; i < map->floors->crossing_count; i++)
        add_pair(work, map->floors->crossings[i].areas[0], map->floors->crossings[i].areas[1], 0);
    for (size_t i = 0; i < map_link_count(map); i++) {
        const directed_link *link = &map->links->items[i];
        double weight = link->cost * OCTILE_STRAIGHT / map->stats.min_cost;
        if (box_holds(map->bounds, link->ends[0]) && box_holds(map->bounds, link->ends[1]))
            add_pair(work, box_of_cell(link->ends[0]), box_of_cell(link->ends[1]),
                     (int32_t)MIN(weight, (double)MAX_REMAINDER));
    }
    for (size_t i = 0; i < goals->count; i++) {
        if (box_is_empty(goals->items[i].area)) continue;
        far_end goal = add_exit(work, goals->items[i].area);
        if (work->bounds->exits) lower(work, goal.exit, goal.floor, 0);
    }
}

// Returns about how many areas it compared.
static int64_t find_remainders(bound_builder *work) {
    const floor_bounds *bounds = work->bounds;
    int64_t comparisons = 0;
    while (work->queue.count) {
        heap_entry next = heap_pop(&work->queue);
        int floor = (int)(next.value >> 32);
        floor_exit from = bounds->exits[(uint32_t)next.value];
        far_end far = work->far_ends[(uint32_t)next.value];
        if ((int32_t)next.key != from.remainder) continue;
        lower(work, far.exit, far.floor, from.remainder + far.weight);
        for (int i = bounds->firsts[floor]; i < bounds->firsts[floor + 1]; i++, comparisons++)
            lower(work, i, floor,
                  from.remainder + distance_between(from.area, bounds->exits[i].area));
    }
    return comparisons;
}

static bool may_pay(const profile_map *map, const goal_set *goals, nav_cell first) {
    if (!map->floors || map->floors->crossing_count > MAX_FLOOR_CROSSINGS ||
        map_link_count(map) > MAX_LINKS || goals->count > MAX_FLOOR_EXITS)
        return false;
    for (size_t i = 0; i < goals->count; i++)
        if (floor_of_box(map->floors, goals->items[i].area) == floor_of(map->floors, first))
            return false;
    return true;
}

const floor_bounds *nav_floor_bounds(grid_view *view, const goal_set *goals, nav_cell first) {
    const profile_map *map = view->map;
    if (!may_pay(map, goals, first)) return NULL;
    int floors = map->floors->count, total = 0;
    floor_bounds *bounds = arena_take(&view->scratch, sizeof *bounds);
    int *firsts = arena_take_zeroed(&view->scratch, (size_t)(floors + 1) * sizeof *firsts);
    if (!bounds || !firsts) return NULL;
    *bounds = (floor_bounds){.floors = map->floors, .firsts = firsts};
    bound_builder work = {.bounds = bounds, .scratch = &view->scratch};
    add_exits(&work, map, goals);
    for (int floor = 0; floor <= floors; floor++) {
        if (firsts[floor] > MAX_FLOOR_EXITS) return NULL;
        firsts[floor] = total += firsts[floor];
    }
    bounds->exits = arena_take(&view->scratch, (size_t)total * sizeof *bounds->exits);
    work.far_ends = arena_take(&view->scratch, (size_t)total * sizeof *work.far_ends);
    if (!bounds->exits || !work.far_ends) return NULL;
    add_exits(&work, map, goals);
    *view->spent += 20 * (int64_t)total + 2 * find_remainders(&work);
    return bounds;
}
