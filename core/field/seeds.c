#include "field/seeds.h"

#include "moves/grid_task.h"

static nav_result check_goal(nav_search *search, const nav_goal *given) {
    TRY(nav_check_place(search, "at", given->at));
    return nav_check_range(search, "influence", given->influence, -NAV_MAX_INFLUENCE,
                           NAV_MAX_INFLUENCE);
}

static nav_result check_def(nav_search *search, const nav_field_def *def) {
    if (def->group && def->goal_count)
        return nav_fail(search, NAV_INVALID, "goals and group are both set; give one");
    if (def->group & (def->group - 1))
        return nav_fail(search, NAV_INVALID, "group is %u; it must be a mask of one bit",
                        def->group);
    if (!def->group && !def->goal_count)
        return nav_fail(search, NAV_INVALID, "goals is empty and group is not set; give one");
    TRY(nav_check_count(search, "goals", def->goal_count, 0, NAV_MAX_PLACES));
    for (size_t i = 0; i < def->goal_count; i++)
        if (check_goal(search, &def->goals[i])) return nav_blame(search, "goals[%zu]", i);
    if (def->any_angle) TRY(nav_refuse_floors(search, search_grid(search), "anyAngle"));
    if (def->any_angle) TRY(nav_require_squares(search, &search_grid(search)->def, "anyAngle"));
    TRY(check_not_negative(search, "snap", def->snap));
    if (def->eye.profile && *def->eye.profile)
        TRY(nav_check_id(search, "sightProfile", def->eye.profile));
    return check_not_negative(search, "within", def->within);
}

nav_result nav_field_spec_create(nav_search *search, const nav_field_def *def, field_spec **spec) {
    TRY(check_def(search, def));
    size_t size = def->goal_count * sizeof *def->goals;
    field_spec *copy = counted_create(search_grid(search)->memory, sizeof *copy + size, nav_free);
    if (!copy) return NAV_NO_MEMORY;
    copy->def = *def;
    copy->is_for_bake = false;
    copy->def.goals = size ? memcpy(copy->goals, def->goals, size) : NULL;
    copy->profile[0] = copy->sight_profile[0] = 0;
    if (def->eye.profile)
        copy->def.eye.profile = strncat(copy->sight_profile, def->eye.profile, NAV_MAX_ID_BYTES);
    copy->def.body.profile =
        strncat(copy->profile, def->body.profile ? def->body.profile : "", NAV_MAX_ID_BYTES);
    *spec = copy;
    return NAV_OK;
}

typedef struct {
    nav_search *search;
    seed_builder *state;
} gathering;

static void gather_target(void *context, const void *entry) {
    gathering *all = context;
    const nav_target *target = &((const target_record *)entry)->target;
    if (target->groups & all->state->def->group)
        ARRAY_PUSH(&all->search->scratch, &all->state->goals,
                   (nav_goal){target->at, target->influence});
}

void nav_seeds_begin(nav_search *search, seed_builder *state, const nav_field_def *def) {
    *state = (seed_builder){.def = def, .highest = -INFINITY};
    if (def->group) {
        nav_registry_each(&search_grid(search)->targets, gather_target,
                          &(gathering){search, state});
    } else {
        state->goals.items = (nav_goal *)def->goals;
        state->goals.count = def->goal_count;
    }
    for (size_t i = 0; i < state->goals.count; i++)
        state->highest = MAX(state->highest, state->goals.items[i].influence);
}

static void seed_row(nav_search *search, seed_builder *state, int32_t row, uint64_t distance) {
    const search_goal *goal = &state->goal;
    for (int32_t col = goal->area.x0 & ~TILE_MASK; col < goal->area.x1; col += TILE) {
        nav_cell first = {col, row};
        uint64_t found = nav_goal_row(goal, chunk_of(first).col, row) &
                         view_masks(search_view(search), first)->stands[row & CHUNK_MASK];
        found = found >> (col & CHUNK_MASK) & UINT16_MAX;
        if (found) ARRAY_PUSH(&search->scratch, &state->seeds, (seed){first, found, distance});
        spend(search, 30);
    }
}

static nav_result place_goal(nav_search *search, seed_builder *state, const nav_goal *given) {
    const nav_field_def *def = state->def;
    const nav_grid *grid = search_grid(search);
    endpoint *end = &state->end;
    double range = length_in_cells(grid, def->within);
    TRY(nav_endpoint_step(search, &state->snap_state, given->at, AS_GOAL, def->snap, end));
    state->goal =
        nav_goal_create(search_view(search)->map, end->point, end->fits ? &end->cell : NULL, range);
    if (grid_floors(grid) && range > 0) {
        state->splitter =
            nav_goal_split_begin(grid, given->at, end, range, def->need_sight ? &def->eye : NULL);
        state->goal.area = (box){0}; // its parts have the cells
    }
    state->next_row = state->goal.area.y0;
    state->placed = true;
    return NAV_OK;
}

static nav_result seed_goal(nav_search *search, seed_builder *state, const nav_goal *given) {
    const profile_map *map = search_view(search)->map;
    if (!state->placed) TRY(place_goal(search, state, given));
    if (map->floors && state->def->within > 0)
        TRY(nav_goal_split_step(search, &state->splitter, &state->parts));
    else if (state->def->need_sight && !state->goal.only)
        TRY(nav_goal_sight_step(search, &state->sight, &state->def->eye, &state->goal));
    uint64_t distance = (uint64_t)llrint((state->highest - given->influence) * sweep_unit(map));
    state->greatest = MAX(state->greatest, distance);
    for (;;) {
        while (state->next_row < state->goal.area.y1) {
            seed_row(search, state, state->next_row++, distance);
            if (spend(search, 20)) return NAV_PENDING;
        }
        if (!state->parts.count) break;
        state->goal = state->parts.items[--state->parts.count];
        state->next_row = state->goal.area.y0;
    }
    state->placed = false;
    return NAV_OK;
}

nav_result nav_seeds_step(nav_search *search, seed_builder *state, const seed_list **seeds) {
    for (; state->next < state->goals.count; state->next++)
        TRY(seed_goal(search, state, &state->goals.items[state->next]));
    size_t size = state->seeds.count * sizeof(seed);
    seed_list *list = counted_create(search_grid(search)->memory, sizeof *list + size, nav_free);
    if (!list) return NAV_NO_MEMORY;
    list->count = state->seeds.count;
    if (size) memcpy(list->items, state->seeds.items, size);
    *seeds = list;
    return NAV_OK;
}
