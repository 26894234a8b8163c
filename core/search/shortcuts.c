// The bound over shortcuts is the cheapest way on an empty map that has them: Dijkstra's algorithm
// over the shortcuts, back from the goals, keeping those that shorten anything. It stops far beyond
// the search's first cell, or when it has done too much work. One last bound then covers the rest.
// Where there are too many to be worth that work, every step is reckoned at the best rate that any
// shortcut gives.
#include "search/heuristic.h"

enum {
    MAX_BOUNDS = 1024,
    MAX_COMPARISONS = 2 << 20,
    NEARBY = 64 * OCTILE_STRAIGHT,
};

typedef struct {
    const goal_set *goals;
    shortcut_bounds *bounds;
    // The shortcuts that have no bound yet. `exits` has their remainders so far.
    shortcut_bounds exits;
    box *entries;
    int32_t *weights;
    double best_rate; // the least share of the usual cost that a shortcut takes for its length
} bound_builder;

int32_t nav_shortcut_estimate(const shortcut_bounds *bounds, nav_cell cell) {
    int32_t least = MAX_REMAINDER;
    for (int i = 0; i < bounds->count; i++)
        least = MIN(least, distance_to(bounds, i, box_of_cell(cell)) + bounds->remainders[i]);
    return least;
}

int32_t nav_hex_estimate(const goal_set *goals, nav_cell cell) {
    int32_t least = INT32_MAX;
    for (int i = 0; i < goals->box_count; i++)
        least = MIN(least, hex_steps_to_box(goals->measure, goals->boxes[i], cell));
    return least;
}

static void add_shortcut(bound_builder *work, const box ends[2], int entry, int32_t weight) {
    int i = work->exits.count++;
    set_area(&work->exits, i, ends[!entry], MAX_REMAINDER);
    work->entries[i] = ends[entry];
    work->weights[i] = weight;
}

static void add_links(bound_builder *work, const profile_map *map, int entry, double usual_cost) {
    double unit = OCTILE_STRAIGHT / usual_cost;
    for (size_t i = 0; i < map_link_count(map); i++) {
        const directed_link *link = &map->links->items[i];
        if (!box_holds(map->bounds, link->ends[0]) || !box_holds(map->bounds, link->ends[1]))
            continue;
        box ends[2] = {box_of_cell(flat_cell(map->floors, link->ends[0])),
                       box_of_cell(flat_cell(map->floors, link->ends[1]))};
        int64_t walk =
            octile_to_box(ends[0], box_cell(ends[1], 0), OCTILE_STRAIGHT, work->exits.diagonal);
        if (link->cost * unit >= (double)walk) continue;
        add_shortcut(work, ends, entry, (int32_t)(link->cost * unit));
        if (link->cost * unit < work->best_rate * (double)walk)
            work->best_rate = link->cost * unit / (double)walk;
    }
}

// A step is cheap if it ends on a cheap cell, so it may begin one cell outside the area.
static void add_ground(bound_builder *work, const cheap_ground *ground, int entry) {
    for (int i = 0; i < ground->area_count; i++) {
        box ends[2] = {[LINK_FROM] = box_grown(ground->areas[i], 1), [LINK_TO] = ground->areas[i]};
        add_shortcut(work, ends, entry, 0);
    }
}

// `remainders` are those of the exits. It is apart, so that the compiler may use vectors.
static void lower_remainders(int32_t *restrict remainders, shortcut_bounds exits,
                             const int32_t *weights, box area, int32_t remainder) {
    for (int i = 0; i < exits.count; i++)
        remainders[i] = MIN(remainders[i], weights[i] + distance_to(&exits, i, area) + remainder);
}

// Lets each shortcut go on to an area from which the rest of the way costs `remainder`.
static void offer_area(bound_builder *work, box area, int32_t remainder) {
    lower_remainders(work->exits.remainders, work->exits, work->weights, area, remainder);
}

static int find_nearest(const shortcut_bounds *exits) {
    int32_t least = MAX_REMAINDER;
    for (int i = 0; i < exits->count; i++) least = MIN(least, exits->remainders[i]);
    int nearest = 0;
    for (; nearest + 16 < exits->count; nearest += 16) {
        int matches = 0;
        for (int i = 0; i < 16; i++) matches += exits->remainders[nearest + i] == least;
        if (matches) break;
    }
    while (exits->remainders[nearest] != least) nearest++;
    return nearest;
}

static void remove_shortcut(bound_builder *work, int i) {
    int last = --work->exits.count;
    set_area(&work->exits, i, area_of(&work->exits, last), work->exits.remainders[last]);
    work->entries[i] = work->entries[last];
    work->weights[i] = work->weights[last];
}

static int32_t estimate_at(const bound_builder *work, nav_cell cell) {
    return (int32_t)octile_estimate(work->goals, cell, OCTILE_STRAIGHT, work->exits.diagonal);
}

static void bound_the_rest(bound_builder *work, int32_t remainder) {
    box all = {0};
    for (int i = 0; i < work->exits.count; i++) all = box_union(all, work->entries[i]);
    set_area(work->bounds, work->bounds->count++, all, remainder);
    work->exits.count = 0;
}

// About what a search with no estimate would cost, for ends this far apart.
static int64_t comparison_budget(int32_t distance) {
    int64_t cells = distance / OCTILE_STRAIGHT;
    return MIN(32 * (cells * cells + 1024), (int64_t)MAX_COMPARISONS);
}

static bool has_too_many(const shortcut_bounds *exits, int32_t distance) {
    int needed = 0;
    for (int i = 0; i < exits->count; i++) needed += exits->remainders[i] <= distance;
    return (int64_t)needed * exits->count > comparison_budget(distance);
}

// Returns about how many areas it compared.
static int find_bounds(bound_builder *work, nav_cell first) {
    shortcut_bounds *bounds = work->bounds;
    int32_t distance = estimate_at(work, first), horizon = 2 * distance + NEARBY;
    int comparisons = 4 * work->exits.count;
    for (int i = 0; i < work->goals->box_count; i++) offer_area(work, work->goals->boxes[i], 0);
    if (has_too_many(&work->exits, distance)) {
        bounds->direct_share = (int)(16 * work->best_rate);
        bound_the_rest(work, 0);
    }
    while (work->exits.count) {
        int nearest = find_nearest(&work->exits);
        box entry = work->entries[nearest];
        int32_t remainder = work->exits.remainders[nearest];
        comparisons += work->exits.count + bounds->count;
        if (remainder > horizon || bounds->count == MAX_BOUNDS ||
            comparisons > comparison_budget(distance)) {
            bound_the_rest(work, remainder);
            break;
        }
        remove_shortcut(work, nearest);
        if (box_area(entry) == 1 && remainder >= estimate_at(work, box_cell(entry, 0))) continue;
        set_area(bounds, bounds->count++, entry, remainder);
        offer_area(work, entry, remainder);
    }
    return comparisons;
}

const goal_set *nav_goals_with_shortcuts(grid_view *view, const goal_set *goals, nav_cell first,
                                         int entry, const cheap_ground *ground) {
    const profile_map *map = view->map;
    size_t most = map_link_count(map) + (size_t)(ground ? ground->area_count : 0);
    if (!most || !goals) return goals;
    int32_t diagonal =
        view->body.rule == NAV_DIAGONAL_NEVER ? 2 * OCTILE_STRAIGHT : octile_diagonal(map);
    goal_set *widened = arena_take(&view->scratch, sizeof *widened);
    bound_builder work = {.goals = widened,
                          .best_rate =
                              ground ? map->stats.min_cost / (double)ground->usual_cost : 1,
                          .bounds = arena_take(&view->scratch, sizeof *work.bounds),
                          .entries = arena_take(&view->scratch, most * sizeof *work.entries),
                          .weights = arena_take(&view->scratch, most * sizeof *work.weights)};
    if (*view->scratch.out_of_memory ||
        !allocate_areas(&view->scratch, &work.exits, most, diagonal) ||
        !allocate_areas(&view->scratch, work.bounds, MIN(most, (size_t)MAX_BOUNDS + 1), diagonal))
        return goals;
    *widened = *goals;
    widened->shortcuts = work.bounds;
    // Bounds over shortcuts let hexagons take all eight steps, which can only make them lower.
    widened->measure = NAV_LAYOUT_SQUARE;
    add_links(&work, map, entry, ground ? ground->usual_cost : map->stats.min_cost);
    bool has_only_ground = ground && !work.exits.count;
    if (ground) add_ground(&work, ground, entry);
    *view->spent += 10 * (int64_t)most + find_bounds(&work, first);
    if (has_only_ground) work.bounds->direct_share = (int)(16 * work.best_rate);
    if (!work.bounds->count) widened->shortcuts = NULL;
    return widened;
}
