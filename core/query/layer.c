// A value for every cell of a grid.
//
// Clearance is the exact Euclidean distance transform of Felzenszwalb and Huttenlocher (2012),
// measured to the walls' edges: first down each column, then by the lower envelope of parabolas
// along each row.
#include "analysis/regions.h"
#include "map/stored_layers.h"
#include "moves/cast.h"
#include "moves/grid_task.h"

typedef struct {
    nav_layer layer;
    void *values;
    size_t done; // chunks, or for clearance rows of its three passes
    double *heights, *starts;
    int32_t *apexes;
} layer_task;

static void write_chunk(nav_search *search, layer_task *task, nav_cell chunk_pos) {
    const profile_map *map = search_view(search)->map;
    const map_chunk *source = map_chunk_at(map, chunk_pos),
                    *floor = map_chunk_at(&search_grid(search)->default_map, chunk_pos);
    const cell_block *block = task->layer == NAV_LAYER_TERRAIN ? source->terrain : source->cells;
    box area = box_overlap(box_of_chunk(chunk_pos), map->bounds);
    for (nav_cell cell = {0, area.y0}; cell.row < area.y1; cell.row++) {
        size_t index = box_index(map->bounds, (nav_cell){area.x0, cell.row});
        for (cell.col = area.x0; cell.col < area.x1; cell.col++, index++)
            if (task->layer == NAV_LAYER_REGION)
                ((uint32_t *)task->values)[index] = nav_region_at(search_view(search), cell);
            else if (task->layer == NAV_LAYER_EXITS)
                ((uint8_t *)task->values)[index] = chunk_exits(source, cell);
            else if (task->layer != NAV_LAYER_HEIGHT)
                ((float *)task->values)[index] = cells_cost(block, cell.col, cell.row);
            else
                ((float *)task->values)[index] =
                    search_grid(search)->default_map.has_relief ? chunk_height(floor, cell) : 0;
    }
}

static nav_result write_chunks(nav_search *search, layer_task *task) {
    box chunks = search_view(search)->map->chunks;
    if (task->layer == NAV_LAYER_REGION) TRY(nav_regions_step(search));
    while (task->done < box_area(chunks)) {
        write_chunk(search, task, box_cell(chunks, task->done++));
        if (spend(search, (task->layer == NAV_LAYER_REGION ? 10 : 2) * CHUNK_CELLS))
            return NAV_PENDING;
    }
    return NAV_OK;
}

// How many rows it is from each cell to the nearest wall above it.
static void measure_up(grid_view *view, float *row, int32_t y, int32_t cols) {
    box bounds = view->map->bounds;
    for (int32_t x = 0; x < cols; x++) {
        bool open = read_cost(&view->reader, (nav_cell){bounds.x0 + x, bounds.y0 + y}) > 0;
        row[x] = !open ? 0 : y ? row[x - cols] + 1 : 1;
    }
}

static void measure_down(float *row, bool is_last, int32_t cols) {
    for (int32_t x = 0; x < cols; x++) row[x] = MIN(row[x], is_last ? 1 : row[x + cols] + 1);
}

static double height_of(float rows_away) {
    return rows_away == 0 ? 0 : (rows_away - 0.5) * (rows_away - 0.5);
}

// Seen from another column, a wall is nearest at a column's edge, so the parabolas stand on those.
static void measure_across(layer_task *task, float *row, int32_t cols, double cell_size) {
    double *heights = task->heights, *starts = task->starts;
    int32_t *apexes = task->apexes, top = 0;
    heights[0] = heights[cols] = 0;
    for (int32_t x = 1; x < cols; x++) heights[x] = height_of(MIN(row[x - 1], row[x]));
    apexes[0] = 0;
    starts[0] = -INFINITY;
    for (int32_t x = 1; x <= cols; x++) {
        double start;
        for (;; top--) {
            int32_t last = apexes[top];
            start = (heights[x] - heights[last] + x * x - last * last) / (2 * (x - last));
            if (start > starts[top]) break;
        }
        apexes[++top] = x;
        starts[top] = start;
    }
    for (int32_t x = 0, at = 0; x < cols; x++) {
        while (at < top && starts[at + 1] < x + 0.5) at++;
        double gap = x + 0.5 - apexes[at];
        row[x] = (float)(sqrt(MIN(height_of(row[x]), gap * gap + heights[apexes[at]])) * cell_size);
    }
}

// Thin walls lie between the transform's cells, so each cell looks for a nearer one by itself.
static void measure_thin_walls(nav_search *search, float *row, int32_t y) {
    grid_view *view = search_view(search);
    double cell_size = search_grid(search)->def.cell_size;
    for (nav_cell cell = {view->map->bounds.x0, view->map->bounds.y0 + y};
         cell.col < view->map->bounds.x1; cell.col++, row++) {
        double room =
            *row > 0
                ? sqrt(nav_squared_clearance(&view->reader, centre_of(cell), *row / cell_size + 1))
                : 0;
        *row = (float)(room * cell_size);
        spend(search, 50 + 40 * (int64_t)room);
    }
}

static nav_result write_clearance(nav_search *search, layer_task *task) {
    const nav_grid_def *def = &search_grid(search)->def;
    while (task->done < 3 * (size_t)def->rows) {
        int32_t pass = (int32_t)task->done / def->rows, y = (int32_t)task->done % def->rows;
        if (pass == 1) y = def->rows - 1 - y;
        float *row = (float *)task->values + (size_t)y * (size_t)def->cols;
        if (pass == 0)
            measure_up(search_view(search), row, y, def->cols);
        else if (pass == 1)
            measure_down(row, y == def->rows - 1, def->cols);
        else
            measure_across(task, row, def->cols, def->cell_size);
        if (pass == 2 && search_view(search)->map->stats.has_shut_sides)
            measure_thin_walls(search, row, y);
        task->done++;
        if (spend(search, 8 * def->cols)) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result step(nav_search *search, void *state) {
    layer_task *task = state;
    return task->layer == NAV_LAYER_CLEARANCE ? write_clearance(search, task)
                                              : write_chunks(search, task);
}

static const task_kind kind = {step, NULL, sizeof(layer_task)};

static nav_result begin(nav_search *search, const nav_grid *grid, nav_layer layer, nav_body given,
                        void *values) {
    layer_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    TRY(nav_check_range(search, "layer", layer, 0, NAV_LAYER_EXITS));
    TRY(nav_open_view(search, given));
    *task = (layer_task){.layer = layer, .values = values};
    size_t edges = layer == NAV_LAYER_CLEARANCE ? (size_t)grid->def.cols + 1 : 0;
    task->heights = arena_take(&search->scratch, edges * sizeof *task->heights);
    task->starts = arena_take(&search->scratch, edges * sizeof *task->starts);
    task->apexes = arena_take(&search->scratch, edges * sizeof *task->apexes);
    return NAV_OK;
}

nav_result nav_layer_begin(nav_search *search, const nav_grid *grid, nav_layer layer, nav_body body,
                           void *values) {
    return nav_task_begun(search, begin(search, grid, layer, body, values));
}
