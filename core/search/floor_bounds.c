// The bound is the cheapest way if no floor had walls: Dijkstra's algorithm back from the goals,
// over the ends of crossings and links. Links count both ways.
#include "search/floor_bounds.h"

#include "base/heap.h"
#include "nav/floors.h"

enum {
    MAX_LINKS = 128,
    MAX_FLOOR_EXITS = 64, // each estimate reads all of a floor's
};

// Where a crossing or link leads from an exit. A goal leads to itself.
typedef struct {
    int exit, floor;
    int32_t weight;
} far_end;

typedef struct {
    const floor_layout *floors;
    int firsts[NAV_MAX_FLOORS + 1]; // for each floor its first exit, and then how many there are
    shortcut_bounds exits;          // floor by floor
    far_end *far_ends;              // for each exit
    arena *scratch;
    heap queue; // of exits, each with its floor in the high half
} bound_builder;

static void lower(bound_builder *work, int exit, int floor, int32_t remainder) {
    if (remainder >= work->exits.remainders[exit]) return;
    work->exits.remainders[exit] = remainder;
    heap_push(work->scratch, &work->queue,
              (heap_entry){(uint64_t)remainder, (uint64_t)floor << 32 | (uint32_t)exit});
}

// While there is no room for exits yet, this only counts. Then it fills each floor from its end.
static far_end add_exit(bound_builder *work, box area) {
    int floor = floor_of_box(work->floors, area);
    if (!work->far_ends) return (far_end){.exit = work->firsts[floor]++};
    int exit = --work->firsts[floor];
    set_area(&work->exits, exit, area, MAX_REMAINDER);
    return work->far_ends[exit] = (far_end){exit, floor, 0};
}

static void add_pair(bound_builder *work, box a, box b, int32_t weight) {
    far_end ends[] = {add_exit(work, a), add_exit(work, b)};
    for (int i = 0; work->far_ends && i < 2; i++)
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
        if (work->far_ends) lower(work, goal.exit, goal.floor, 0);
    }
}

// Returns about how many areas it compared.
static int64_t find_remainders(bound_builder *work) {
    int64_t comparisons = 0;
    while (work->queue.count) {
        heap_entry next = heap_pop(&work->queue);
        int floor = (int)(next.value >> 32), exit = (int)(uint32_t)next.value;
        int32_t remainder = (int32_t)next.key;
        if (remainder != work->exits.remainders[exit]) continue;
        far_end far = work->far_ends[exit];
        box area = area_of(&work->exits, exit);
        lower(work, far.exit, far.floor, remainder + far.weight);
        for (int i = work->firsts[floor]; i < work->firsts[floor + 1]; i++, comparisons++)
            lower(work, i, floor, remainder + distance_to(&work->exits, i, area));
    }
    return comparisons;
}

static shortcut_bounds exits_of_floor(const bound_builder *work, int floor) {
    const shortcut_bounds *all = &work->exits;
    int first = work->firsts[floor];
    return (shortcut_bounds){all->x0 + first,         all->y0 + first,
                             all->x1 + first,         all->y1 + first,
                             all->remainders + first, work->firsts[floor + 1] - first,
                             OCTILE_DIAGONAL,         0};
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
    bound_builder work = {.floors = map->floors, .scratch = &view->scratch};
    add_exits(&work, map, goals);
    for (int floor = 0; floor <= floors; floor++) {
        if (work.firsts[floor] > MAX_FLOOR_EXITS) return NULL;
        work.firsts[floor] = total += work.firsts[floor];
    }
    floor_bounds *bounds =
        arena_take(&view->scratch, sizeof *bounds + (size_t)floors * sizeof *bounds->exits);
    work.far_ends = arena_take(&view->scratch, (size_t)total * sizeof *work.far_ends);
    if (!bounds || !work.far_ends ||
        !allocate_areas(&view->scratch, &work.exits, (size_t)total, OCTILE_DIAGONAL))
        return NULL;
    add_exits(&work, map, goals);
    *view->spent += 20 * (int64_t)total + 2 * find_remainders(&work);
    bounds->floors = map->floors;
    for (int floor = 0; floor < floors; floor++)
        bounds->exits[floor] = exits_of_floor(&work, floor);
    return bounds;
}
