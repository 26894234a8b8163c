// A link may be cheaper than the distance that it spans, so the octile distance alone is no lower
// bound. The bound over links is the cheapest way on an empty map that has them: Dijkstra's
// algorithm over the hops, back from the goals, keeping those that shorten anything.
#include "search/aim.h"

enum { MAX_EXACT_HOPS = 128, MAX_BEACONS = 32 };

typedef struct {
    const view *scene;
    aim *target;
    beacon *beacons;
    int entry;
    int64_t straight, diagonal;
} survey;

static int64_t weight_of(const survey *work, const hop *jump) {
    return (int64_t)hop_weight(jump,
                               (double)work->straight / surface_census(work->scene->map)->min_cost);
}

static int64_t estimate_at(const survey *work, nav_cell cell) {
    return (int64_t)aim_estimate(work->target, cell, work->straight, work->diagonal);
}

// INT64_MAX for a hop that is not on the grid.
static int64_t remainder_by(const survey *work, const hop *jump) {
    box bounds = work->scene->map->bounds;
    if (!box_holds(bounds, jump->ends[0]) || !box_holds(bounds, jump->ends[1])) return INT64_MAX;
    return weight_of(work, jump) + estimate_at(work, jump->ends[!work->entry]);
}

// False if there would be too many.
static bool place_exactly(const survey *work, const hop_list *hops) {
    int64_t remainders[MAX_EXACT_HOPS];
    for (size_t i = 0; i < hops->count; i++) remainders[i] = remainder_by(work, &hops->items[i]);
    for (;;) {
        size_t best = 0;
        for (size_t i = 1; i < hops->count; i++) best = remainders[i] < remainders[best] ? i : best;
        beacon added = {box_of_cell(hops->items[best].ends[work->entry]), remainders[best]};
        if (added.remainder == INT64_MAX) return true;
        remainders[best] = INT64_MAX;
        if (added.remainder >= estimate_at(work, hops->items[best].ends[work->entry])) continue;
        if (work->target->beacon_count == MAX_BEACONS) return false;
        work->beacons[work->target->beacon_count++] = added;
        for (size_t i = 0; i < hops->count; i++) {
            if (remainders[i] == INT64_MAX) continue;
            int64_t onward = octile_to_box(added.area, hops->items[i].ends[!work->entry],
                                           work->straight, work->diagonal);
            remainders[i] =
                MIN(remainders[i], weight_of(work, &hops->items[i]) + onward + added.remainder);
        }
    }
}

// A way that takes hops walks to one of them, and ends with one of them and a walk.
static void place_roughly(const survey *work, const hop_list *hops) {
    beacon all = {.remainder = INT64_MAX};
    bool any_short_cut = false;
    work->target->beacon_count = 0;
    for (const hop *jump = hops->items; jump < hops->items + hops->count; jump++) {
        int64_t remainder = remainder_by(work, jump);
        if (remainder == INT64_MAX) continue;
        any_short_cut |= remainder < estimate_at(work, jump->ends[work->entry]);
        all = (beacon){box_union(all.area, box_of_cell(jump->ends[work->entry])),
                       MIN(all.remainder, remainder)};
    }
    if (any_short_cut) work->beacons[work->target->beacon_count++] = all;
}

const aim *nav_aim_over_hops(view *scene, const aim *target, int entry, int64_t straight,
                             int64_t diagonal) {
    const hop_list *hops = scene->map->hops;
    if (!hops || !target) return target;
    aim *widened = arena_take(&scene->scratch, sizeof *widened);
    beacon *beacons = arena_take(&scene->scratch, MAX_BEACONS * sizeof *beacons);
    if (!widened || !beacons) return target;
    *widened = *target;
    widened->beacons = beacons;
    survey work = {scene, widened, beacons, entry, straight, diagonal};
    if (hops->count > MAX_EXACT_HOPS || !place_exactly(&work, hops)) place_roughly(&work, hops);
    *scene->spent += 30 * (int64_t)hops->count;
    return widened;
}
