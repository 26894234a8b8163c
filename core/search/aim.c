#include "search/aim.h"

#include "search/nearest.h"

goal nav_goal_create(const surface *map, nav_point point, const nav_cell *cell, double range) {
    goal wanted = {.point = point, .has_cell = cell, .range = range};
    if (cell) wanted.area = box_of_cell(wanted.cell = *cell);
    if (range > 0)
        wanted.area =
            box_union(wanted.area, box_overlap(nav_box_within(point, range), map->bounds));
    return wanted;
}

uint64_t nav_goal_row(const goal *wanted, int32_t chunk_col, int32_t row) {
    uint64_t found =
        wanted->range > 0 ? nav_cells_within(wanted->point, wanted->range, chunk_col, row) : 0;
    if (wanted->has_cell && wanted->cell.row == row && chunk_of(wanted->cell).col == chunk_col)
        found |= bit(wanted->cell.col & CHUNK_MASK);
    return found;
}

bool nav_goal_holds(const goal *wanted, nav_cell cell) {
    return has_bit(nav_goal_row(wanted, chunk_of(cell).col, cell.row), cell.col & CHUNK_MASK);
}

// With many goals, one box holds them all and the one mark is the goal nearest to the start.
static void gather_all(aim *target, nav_cell start) {
    double nearest_distance = INFINITY;
    target->boxes[0] = (box){0};
    target->box_count = target->mark_count = 1;
    for (const goal *wanted = target->goals; wanted < target->goals + target->goal_count;
         wanted++) {
        double distance = squared_distance(wanted->point, centre_of(start));
        if (box_is_empty(wanted->area)) continue;
        target->boxes[0] = box_union(target->boxes[0], wanted->area);
        if (distance < nearest_distance) target->marks[0] = wanted->point;
        nearest_distance = MIN(nearest_distance, distance);
    }
}

void nav_aim_init(aim *target, const goal *goals, size_t count, nav_cell start) {
    target->goals = goals;
    target->goal_count = count;
    target->box_count = target->mark_count = target->beacon_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (box_is_empty(goals[i].area)) continue;
        if (target->box_count == AIM_BOXES) {
            gather_all(target, start);
            return;
        }
        target->boxes[target->box_count++] = goals[i].area;
        target->marks[target->mark_count++] = goals[i].point;
    }
}

const aim *nav_aim_homeward(const view *scene, trip *run) {
    run->home = nav_goal_create(scene->map, centre_of(run->start), &run->start, 0);
    nav_aim_init(&run->homeward, &run->home, 1, run->start);
    return &run->homeward;
}

void nav_aim_mark(const aim *target, view *scene, plot *part) {
    uint64_t *rows = NULL;
    if (part->passage == &nav_closed_passage) return;
    for (const goal *wanted = target->goals; wanted < target->goals + target->goal_count;
         wanted++) {
        box area = box_overlap(wanted->area, box_of_chunk(part->chunk));
        if (box_is_empty(area)) continue;
        if (!rows && !(rows = arena_take_zeroed(&scene->scratch, CHUNK * sizeof *rows))) return;
        for (int32_t row = area.y0; row < area.y1; row++)
            rows[row & CHUNK_MASK] |= nav_goal_row(wanted, part->chunk.col, row) &
                                      part->passage->stands[row & CHUNK_MASK];
        *scene->spent += 10 * (area.y1 - area.y0);
    }
    *scene->spent += 2 * (int64_t)target->goal_count;
    part->goals = rows;
}

double nav_aim_distance(const aim *target, nav_cell cell) {
    double least = INFINITY;
    for (int i = 0; i < target->mark_count; i++)
        least = MIN(least, squared_distance(target->marks[i], centre_of(cell)));
    return least;
}

void nav_route_extend(arena *scratch, route *way, nav_cell cell, const hop *via) {
    waypoint *last = way->count ? &way->items[way->count - 1] : NULL;
    if (last && same_cell(last->cell, cell)) return;
    if (way->count > 1 && !via && !last->via &&
        direction_between(last[-1].cell, last->cell) == direction_between(last->cell, cell))
        last->cell = cell;
    else
        ARRAY_PUSH(scratch, way, (waypoint){cell, via});
}

void nav_route_reverse(route *way) {
    for (size_t i = 0; i < way->count; i++)
        way->items[i].via = i + 1 < way->count ? way->items[i + 1].via : NULL;
    for (size_t i = 0; i < way->count / 2; i++) {
        waypoint swapped = way->items[i];
        way->items[i] = way->items[way->count - 1 - i];
        way->items[way->count - 1 - i] = swapped;
    }
}
