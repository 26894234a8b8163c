#include "search/goal_floors.h"

#include "moves/floor_cast.h"
#include "moves/sight_line.h"

goal_splitter nav_goal_split_begin(const nav_grid *grid, nav_place place, const endpoint *end,
                                   double range, const nav_eye *eye) {
    float ground = grid_height(grid, cell_holding(end->point));
    storey own = nav_storey_at(grid, end->flat, end->snapped ? ground : place_height(place));
    goal_splitter state = {.end = *end, .storey = own, .range = range, .eye = eye};
    state.end.fits &= own.height == ground;
    return state;
}

// Sight is judged on the task's own grid, so shapes to avoid hide nothing.
bool nav_sees_across_floors(nav_search *search, const nav_eye *eye, nav_point from,
                            const endpoint *goal) {
    const nav_grid *grid = search_grid(search);
    grid_body point = nav_body_create(grid, 0, 0);
    map_reader reader;
    reader_open(&reader,
                grid_map(grid, hiding_profile(grid, eye, search_view(search)->body.profile)));
    spend(search, cast_effort(&point, flat_point(grid_floors(grid), from), goal->flat));
    return nav_floor_is_clear(&reader, &point, from, goal->point);
}

// Finds the ground above one flat cell that is on the storey. One line serves all the floors.
static bool add_cells_at(nav_search *search, goal_splitter *state, box area, nav_cell flat) {
    grid_view *view = search_view(search);
    const floor_layout *floors = view->map->floors;
    bool has_line = false;
    float reached = NAN;
    for (int floor = 0; floor < floors->count; floor++) {
        nav_cell cell = stored_cell(floors, floor, flat);
        if (!view_stands(view, cell) || is_copy(floors, cell)) continue;
        float ground = grid_height(view->grid, cell);
        if (!is_level(floors, ground, state->storey.height)) {
            if (!has_line)
                reached = nav_storey_height(&state->storey, centre_of(flat), view->spent);
            has_line = true;
            if (!is_level(floors, ground, reached)) continue;
        }
        if (state->eye && !nav_sees_across_floors(search, state->eye, centre_of(cell), &state->end))
            continue;
        found_cells *found = &state->found[floor];
        if (!found->cells.rows &&
            !cell_set_init(&found->cells, &search->scratch, stored_box(floors, floor, area)))
            return false;
        cell_set_add(&found->cells, &search->scratch, cell);
        found->bounds = box_union(found->bounds, box_of_cell(cell));
    }
    return true;
}

static void add_part(nav_search *search, const goal_splitter *state, int floor, goal_array *parts) {
    const profile_map *map = search_view(search)->map;
    bool has_cell = state->end.fits && floor_of(map->floors, state->end.cell) == floor;
    search_goal part = nav_goal_create(map, stored_point(map->floors, floor, state->end.flat),
                                       has_cell ? &state->end.cell : NULL, 0);
    part.place = state->place;
    part.range = state->range;
    part.area = box_union(part.area, state->found[floor].bounds);
    part.only = &state->found[floor].cells;
    if (!box_is_empty(part.area)) ARRAY_PUSH(&search->scratch, parts, part);
}

nav_result nav_goal_split_step(nav_search *search, goal_splitter *state, goal_array *parts) {
    const profile_map *map = search_view(search)->map;
    int floors = map->floors->count;
    if (state->is_done) return NAV_OK;
    if (!state->found && !(state->found = arena_take_zeroed(&search->scratch,
                                                            (size_t)floors * sizeof *state->found)))
        return NAV_NO_MEMORY;
    box area =
        box_overlap(nav_box_within(&map->layout, state->end.flat, state->range), flat_bounds(map));
    while (state->next_cell < box_area(area)) {
        nav_cell flat = box_cell(area, state->next_cell++);
        if (squared_distance(centre_of(flat), state->end.flat) <= squared_reach(state->range) &&
            !add_cells_at(search, state, area, flat))
            return NAV_NO_MEMORY;
        if (spend(search, 15 * (int64_t)floors)) return NAV_PENDING;
    }
    for (int floor = 0; floor < floors; floor++) add_part(search, state, floor, parts);
    state->is_done = true;
    return NAV_OK;
}
