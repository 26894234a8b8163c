#include "map/areas.h"

#include <stdlib.h>

static int compare_areas(const void *left, const void *right) {
    const nav_area_cost *a = left, *b = right;
    return (a->area > b->area) - (a->area < b->area);
}

area_costs *nav_area_costs_create(nav_memory *memory, const nav_following_profile *given) {
    area_costs *costs =
        nav_record_create(memory, sizeof *costs + given->count * sizeof *costs->items, given->id);
    if (!costs) return NULL;
    costs->named = (area_set){0};
    costs->count = given->count;
    for (size_t i = 0; i < given->count; i++) {
        costs->items[i] = given->areas[i];
        area_set_add(&costs->named, given->areas[i].area);
    }
    qsort(costs->items, costs->count, sizeof *costs->items, compare_areas);
    return costs;
}

bool nav_area_costs_equal(const area_costs *a, const area_costs *b) {
    if (a->count != b->count) return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->items[i].area != b->items[i].area || a->items[i].cost != b->items[i].cost)
            return false;
    return true;
}
