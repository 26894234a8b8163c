#include "steering/corridor.h"

#include "moves/floor_cast.h"
#include "moves/storey.h"

// A climb to another floor is this many times as far to walk as it is high, or more.
static const float CLIMB_LENGTH = 8;

corridor *nav_corridor_create(nav_memory *memory, size_t count) {
    corridor *path =
        counted_create(memory, sizeof *path + count * sizeof *path->waypoints, nav_free);
    if (path) path->count = count;
    return path;
}

void nav_corridor_measure(corridor *path) {
    double remaining = 0;
    for (size_t i = path->count; i--;) {
        path->waypoints[i].remaining = (float)remaining;
        if (i && !path->waypoints[i].is_linked)
            remaining +=
                sqrt(squared_distance(path->waypoints[i - 1].point, path->waypoints[i].point));
    }
}

corridor *nav_corridor_join(const nav_grid *grid, const corridor *head, const corridor *tail,
                            size_t first, nav_point end) {
    size_t before = head ? head->count : 0, count = before + tail->count - first;
    bool ends_by_link = tail->waypoints[tail->count - 1].is_linked;
    corridor *path = nav_corridor_create(grid->memory, count + ends_by_link);
    if (!path) return NULL;
    for (size_t i = 0; i < count; i++)
        path->waypoints[i] = i < before ? head->waypoints[i] : tail->waypoints[i - before + first];
    const corridor_point *last = corridor_last(tail);
    int floor = nav_floor_after(grid_floors(grid), last->floor, last->point, end);
    path->waypoints[path->count - 1] = (corridor_point){.point = end, .floor = (uint8_t)floor};
    nav_corridor_measure(path);
    return path;
}

static float squared_gap_to_leg(const nav_grid *grid, const corridor_point *end, nav_point point,
                                float height) {
    vec offset = vec_between(end[-1].point, point);
    vec leg = end->is_linked ? (vec){0} : vec_between(end[-1].point, end->point);
    float share = MIN(MAX(vec_dot(offset, leg) / (vec_dot(leg, leg) + 1e-12f), 0.0f), 1.0f);
    vec gap = vec_sub(offset, vec_scale(leg, share));
    if (!grid_floors(grid)) return vec_dot(gap, gap);
    float ground =
        nav_height_after(grid, end[-1].floor, end[-1].point, point_plus(end[-1].point, leg, share));
    float climb = CLIMB_LENGTH * (float)rise_between(grid, ground, height);
    return vec_dot(gap, gap) + climb * climb;
}

uint32_t nav_corridor_nearest_leg(const nav_grid *grid, const corridor *path, nav_point point,
                                  float height) {
    uint32_t nearest = 1;
    float least = INFINITY;
    for (uint32_t i = 1; i < path->count; i++) {
        float squared = squared_gap_to_leg(grid, &path->waypoints[i], point, height);
        if (squared > least + 1e-4f) continue;
        least = squared;
        nearest = path->waypoints[i].is_linked ? i - 1 : i;
    }
    return nearest;
}

int nav_corridor_turn(const corridor *path, size_t at) {
    const corridor_point *here = &path->waypoints[at];
    if (!at || at + 1 == path->count || here->is_linked || here[1].is_linked) return 0;
    float bend = vec_cross(vec_between(here[-1].point, here->point),
                           vec_between(here->point, here[1].point));
    return (bend > 0) - (bend < 0);
}
