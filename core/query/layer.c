// A value for every cell of a window of a grid.
#include "analysis/regions.h"
#include "map/stored_layers.h"
#include "moves/cast.h"
#include "moves/grid_task.h"
#include "query/clearance.h"

typedef struct {
    nav_layer layer;
    box window;
    void *values;
    size_t done; // chunks, or for the clearance of hexagons, cells
    clearance_transform clearance;
} layer_task;

static void write_chunk(nav_search *search, layer_task *task, nav_cell chunk_pos) {
    const profile_map *map = search_view(search)->map;
    const map_chunk *source = map_chunk_at(map, chunk_pos),
                    *floor = map_chunk_at(&search_grid(search)->default_map, chunk_pos);
    const cell_block *block = task->layer == NAV_LAYER_TERRAIN ? source->terrain : source->cells;
    box area = box_overlap(box_of_chunk(chunk_pos), task->window);
    for (nav_cell cell = {0, area.y0}; cell.row < area.y1; cell.row++) {
        size_t index = box_index(task->window, (nav_cell){area.x0, cell.row});
        for (cell.col = area.x0; cell.col < area.x1; cell.col++, index++)
            if (task->layer == NAV_LAYER_REGION)
                ((uint32_t *)task->values)[index] = nav_region_at(search_view(search), cell);
            else if (task->layer == NAV_LAYER_EXITS)
                ((uint8_t *)task->values)[index] = chunk_exits(source, cell);
            else if (task->layer == NAV_LAYER_AREA)
                ((uint8_t *)task->values)[index] =
                    (uint8_t)area_at(source->areas, cell.col, cell.row);
            else if (task->layer != NAV_LAYER_HEIGHT)
                ((float *)task->values)[index] = cells_cost(block, cell.col, cell.row);
            else
                ((float *)task->values)[index] =
                    search_grid(search)->default_map.has_relief ? chunk_height(floor, cell) : 0;
    }
}

static nav_result write_chunks(nav_search *search, layer_task *task) {
    box chunks = chunks_of(task->window);
    if (task->layer == NAV_LAYER_REGION) TRY(nav_regions_step(search));
    while (task->done < box_area(chunks)) {
        write_chunk(search, task, box_cell(chunks, task->done++));
        if (spend(search, (task->layer == NAV_LAYER_REGION ? 10 : 2) * CHUNK_CELLS))
            return NAV_PENDING;
    }
    return NAV_OK;
}

// Hexagons have no distance transform, so each looks for its nearest wall by itself.
static nav_result measure_hexagons(nav_search *search, layer_task *task) {
    grid_view *view = search_view(search);
    while (task->done < box_area(task->window)) {
        nav_point centre = map_centre(view->map, box_cell(task->window, task->done));
        double room = sqrt(nav_squared_clearance(&view->reader, centre, INFINITY));
        ((float *)task->values)[task->done++] = (float)(room * view->grid->def.cell_size);
        if (spend(search, 100 + (int64_t)(room * (60 + room / 2)))) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result step(nav_search *search, void *state) {
    layer_task *task = state;
    if (task->layer == NAV_LAYER_CLEARANCE && has_hexagons(search_view(search)->map))
        return measure_hexagons(search, task);
    return task->layer == NAV_LAYER_CLEARANCE ? nav_clearance_step(search, &task->clearance)
                                              : write_chunks(search, task);
}

static const task_kind kind = {step, NULL, sizeof(layer_task)};

static nav_result begin(nav_search *search, const nav_grid *grid, nav_layer layer, nav_body given,
                        nav_rect window, void *values) {
    layer_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    TRY(nav_check_range(search, "layer", layer, 0, NAV_LAYER_AREA));
    TRY(nav_open_view(search, given));
    box area = nav_box_of_rect(window), inside = box_overlap(area, grid->default_map.bounds);
    if (window.cols < 1 || window.rows < 1 || box_is_empty(inside) ||
        box_area(inside) != (size_t)window.cols * (size_t)window.rows)
        return nav_fail(search, NAV_INVALID, "the window is empty, or not all within the grid");
    *task = (layer_task){.layer = layer, .window = inside, .values = values};
    if (layer == NAV_LAYER_CLEARANCE) nav_clearance_begin(search, &task->clearance, inside, values);
    return NAV_OK;
}

nav_result nav_layer_window_begin(nav_search *search, const nav_grid *grid, nav_layer layer,
                                  nav_body body, nav_rect window, void *values) {
    return nav_task_begun(search, begin(search, grid, layer, body, window, values));
}

nav_result nav_layer_begin(nav_search *search, const nav_grid *grid, nav_layer layer, nav_body body,
                           void *values) {
    return nav_layer_window_begin(search, grid, layer, body,
                                  rect_of_box(flat_bounds(&grid->default_map)), values);
}
