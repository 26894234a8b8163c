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
static bool sees_goal(nav_search *search, const goal_splitter *state, nav_cell cell) {
    const nav_grid *grid = search_grid(search);
    grid_body point = nav_body_create(grid, 0, 0);
    map_reader reader;
    reader_open(&reader, grid_map(grid, hiding_profile(grid, state->eye,
                                                       search_view(search)->body.profile)));
    spend(search, cast_effort(&point, centre_of(cell), state->part.point));
    return nav_floor_is_clear(&reader, &point, centre_of(cell), state->end.point);
}

static bool counts(nav_search *search, const goal_splitter *state, nav_cell cell) {
    grid_view *view = search_view(search);
    const floor_layout *floors = view->map->floors;
    return squared_distance(centre_of(cell), state->part.point) <= squared_reach(state->range) &&
           view_stands(view, cell) && !is_copy(floors, cell) &&
           nav_storey_holds(&state->storey, centre_of(flat_cell(floors, cell)),
                            grid_height(view->grid, cell), view->spent) &&
           (!state->eye || sees_goal(search, state, cell));
}

static nav_result find_cells(nav_search *search, goal_splitter *state, box area) {
    while (state->next_cell < box_area(area)) {
        nav_cell cell = box_cell(area, state->next_cell++);
        if (counts(search, state, cell)) {
            if (!state->cells &&
                !((state->cells = arena_take(&search->scratch, sizeof *state->cells)) &&
                  cell_set_init(state->cells, &search->scratch, area)))
                return NAV_NO_MEMORY;
            cell_set_add(state->cells, &search->scratch, cell);
            state->found = box_union(state->found, box_of_cell(cell));
        }
        if (spend(search, 15)) return NAV_PENDING;
    }
    return NAV_OK;
}

nav_result nav_goal_split_step(nav_search *search, goal_splitter *state, goal_array *parts) {
    static const cell_set no_cells;
    const profile_map *map = search_view(search)->map;
    box area =
        box_overlap(nav_box_within(&map->layout, state->end.flat, state->range), flat_bounds(map));
    while (state->floor < map->floors->count) {
        bool has_cell = state->end.fits && floor_of(map->floors, state->end.cell) == state->floor;
        search_goal *part = &state->part;
        *part = nav_goal_create(map, stored_point(map->floors, state->floor, state->end.flat),
                                has_cell ? &state->end.cell : NULL, 0);
        TRY(find_cells(search, state, stored_box(map->floors, state->floor, area)));
        part->place = state->place;
        part->range = state->range;
        part->area = box_union(part->area, state->found);
        part->only = state->cells ? state->cells : &no_cells;
        if (!box_is_empty(part->area)) ARRAY_PUSH(&search->scratch, parts, *part);
        state->floor++;
        state->cells = NULL;
        state->found = (box){0};
        state->next_cell = 0;
    }
    return NAV_OK;
}
