// A link may be cheaper than the distance that it spans, so the octile distance alone is no lower
// bound. The bound over links is the cheapest way on an empty map that has them: Dijkstra's
// algorithm over the links, back from the goals, keeping those that shorten anything.
#include "search/heuristic.h"

enum { MAX_EXACT_LINKS = 128, MAX_LINK_BOUNDS = 32 };

typedef struct {
    const grid_view *view;
    goal_set *goals;
    link_bound *link_bounds;
    int entry;
    int64_t straight, diagonal;
} link_bound_builder;

static int64_t weight_of(const link_bound_builder *work, const directed_link *link) {
    return (int64_t)link_weight(link, (double)work->straight / work->view->map->stats.min_cost);
}

static int64_t estimate_at(const link_bound_builder *work, nav_cell cell) {
    return (int64_t)octile_estimate(work->goals, cell, work->straight, work->diagonal);
}

// INT64_MAX for a link that is not on the grid.
static int64_t remainder_by(const link_bound_builder *work, const directed_link *link) {
    box bounds = work->view->map->bounds;
    if (!box_holds(bounds, link->ends[0]) || !box_holds(bounds, link->ends[1])) return INT64_MAX;
    return weight_of(work, link) + estimate_at(work, link->ends[!work->entry]);
}

// Gives each useful link a bound of its own. False if there would be too many.
static bool bound_each_link(const link_bound_builder *work, const link_index *links) {
    int64_t remainders[MAX_EXACT_LINKS];
    for (size_t i = 0; i < links->count; i++) remainders[i] = remainder_by(work, &links->items[i]);
    for (;;) {
        size_t best = 0;
        for (size_t i = 1; i < links->count; i++)
            best = remainders[i] < remainders[best] ? i : best;
        link_bound added = {box_of_cell(links->items[best].ends[work->entry]), remainders[best]};
        if (added.remainder == INT64_MAX) return true;
        remainders[best] = INT64_MAX;
        if (added.remainder >= estimate_at(work, links->items[best].ends[work->entry])) continue;
        if (work->goals->link_bound_count == MAX_LINK_BOUNDS) return false;
        work->link_bounds[work->goals->link_bound_count++] = added;
        for (size_t i = 0; i < links->count; i++) {
            if (remainders[i] == INT64_MAX) continue;
            int64_t onward = octile_to_box(added.area, links->items[i].ends[!work->entry],
                                           work->straight, work->diagonal);
            remainders[i] =
                MIN(remainders[i], weight_of(work, &links->items[i]) + onward + added.remainder);
        }
    }
}

// A way that takes links walks to one of them, and ends with one of them and a walk.
static void bound_links_together(const link_bound_builder *work, const link_index *links) {
    link_bound all = {.remainder = INT64_MAX};
    bool any_short_cut = false;
    work->goals->link_bound_count = 0;
    for (const directed_link *link = links->items; link < links->items + links->count; link++) {
        int64_t remainder = remainder_by(work, link);
        if (remainder == INT64_MAX) continue;
        any_short_cut |= remainder < estimate_at(work, link->ends[work->entry]);
        all = (link_bound){box_union(all.area, box_of_cell(link->ends[work->entry])),
                           MIN(all.remainder, remainder)};
    }
    if (any_short_cut) work->link_bounds[work->goals->link_bound_count++] = all;
}

const goal_set *nav_goals_with_link_bounds(grid_view *view, const goal_set *goals, int entry,
                                           int64_t straight, int64_t diagonal) {
    const link_index *links = view->map->links;
    if (!links || !goals) return goals;
    goal_set *widened = arena_take(&view->scratch, sizeof *widened);
    link_bound *link_bounds = arena_take(&view->scratch, MAX_LINK_BOUNDS * sizeof *link_bounds);
    if (!widened || !link_bounds) return goals;
    *widened = *goals;
    widened->link_bounds = link_bounds;
    link_bound_builder work = {view, widened, link_bounds, entry, straight, diagonal};
    if (links->count > MAX_EXACT_LINKS || !bound_each_link(&work, links))
        bound_links_together(&work, links);
    *view->spent += 30 * (int64_t)links->count;
    return widened;
}
