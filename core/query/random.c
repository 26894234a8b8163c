// Random places: count the reachable cells chunk by chunk, then draw by rank.
#include "analysis/endpoint.h"
#include "analysis/reachability.h"
#include "moves/grid_task.h"
#include "moves/query_context.h"
#include "nav/query.h"

typedef struct {
    nav_cell pos;    // in chunks
    uint32_t before; // candidates in the chunks before
    const uint64_t *rows;
} candidate_chunk;

typedef struct {
    query_context context;
    nav_random_query query;
    snap_state snap_state;
    endpoint start;
    bool placed;
    reachability reachable;
    uint32_t region;
    size_t counted; // chunks
    ARRAY(candidate_chunk) candidates;
    uint32_t total;
    nav_cell *cells;
    nav_point *points;
    float *heights;
    nav_random_places places;
} random_task;

static void count_chunk(nav_search *search, random_task *task, nav_cell chunk_pos, double within) {
    grid_view *view = search_view(search);
    uint64_t rows[CHUNK];
    if (!nav_region_cells(view, view_chunk(view, chunk_pos), task->region, rows)) return;
    const floor_layout *floors = view->map->floors;
    const home_block *homes = homes_in(floors, chunk_pos);
    nav_point centre = stored_point(floors, floor_of(floors, box_cell(box_of_chunk(chunk_pos), 0)),
                                    task->start.flat);
    int count = 0;
    for (int y = 0; y < CHUNK; y++) {
        if (homes) rows[y] &= ~homes->copies[y];
        rows[y] &= nav_cells_within(&view->map->layout, centre, within, chunk_pos.col,
                                    chunk_pos.row * CHUNK + y);
        count += count_bits(rows[y]);
    }
    uint64_t *kept = count ? arena_take(&search->scratch, sizeof rows) : NULL;
    if (kept &&
        ARRAY_PUSH(&search->scratch, &task->candidates,
                   (candidate_chunk){chunk_pos, task->total, memcpy(kept, rows, sizeof rows)}))
        task->total += (uint32_t)count;
}

static nav_cell cell_of_rank(const random_task *task, uint32_t rank) {
    const candidate_chunk *found = task->candidates.items;
    for (size_t count = task->candidates.count; count > 1; count -= count / 2)
        if (found[count / 2].before <= rank) found += count / 2;
    int left = (int)(rank - found->before), y = 0;
    while (left >= count_bits(found->rows[y])) left -= count_bits(found->rows[y++]);
    uint64_t candidates = found->rows[y];
    while (left--) take_bit(&candidates);
    return (nav_cell){found->pos.col * CHUNK + lowest_bit(candidates), found->pos.row * CHUNK + y};
}

static nav_result draw(nav_search *search, random_task *task) {
    for (size_t *drawn = &task->places.count; task->total && *drawn < task->query.count;) {
        uint64_t chance = mix_bits(mix_bits(task->query.seed) + (*drawn + 1) * 0x9e3779b97f4a7c15);
        nav_cell cell = cell_of_rank(task, (uint32_t)(chance % task->total));
        task->cells[*drawn] = flat_cell(grid_floors(search_grid(search)), cell);
        if (task->heights) task->heights[*drawn] = grid_height(search_grid(search), cell);
        task->points[(*drawn)++] = nav_endpoint_in(search_view(search), cell).world;
        if (spend(search, 120)) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result step(nav_search *search, void *state) {
    random_task *task = state;
    TRY(nav_context_step(search, &task->context));
    if (!task->placed)
        TRY(nav_endpoint_step(search, &task->snap_state, task->query.from, AS_START,
                              task->query.snap, &task->start));
    task->placed = true;
    task->places.start_blocked = !task->start.fits;
    if (!task->start.fits) return NAV_OK;
    TRY(nav_reach_from(search, &task->reachable, task->start.cell, &task->region));
    double within = length_in_cells(search_grid(search), task->query.within);
    const profile_map *map = search_view(search)->map;
    box chunks = chunks_of(
        box_overlap(nav_box_within(&map->layout, task->start.point, within), map->bounds));
    if (map->floors) chunks = map->chunks;
    while (task->counted < box_area(chunks)) {
        count_chunk(search, task, box_cell(chunks, task->counted++), within);
        if (spend(search, 1500)) return NAV_PENDING;
    }
    return draw(search, task);
}

static const task_kind kind = {step, nav_context_clean_up, sizeof(random_task)};

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_random_query *query) {
    random_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    task->query = *query;
    TRY(nav_check_place(search, "from", query->from));
    TRY(check_not_negative(search, "snap", query->snap));
    TRY(check_not_negative(search, "within", query->within));
    TRY(nav_check_range(search, "count", (double)query->count, 0, NAV_MAX_PLACES));
    task->places.cells = task->cells =
        arena_take(&search->scratch, query->count * sizeof *task->cells);
    task->places.points = task->points =
        arena_take(&search->scratch, query->count * sizeof *task->points);
    if (grid_floors(grid))
        task->places.heights = task->heights =
            arena_take(&search->scratch, query->count * sizeof *task->heights);
    return nav_context_begin(search, &task->context, query->body, query->avoid, query->avoid_count);
}

nav_result nav_random_begin(nav_search *search, const nav_grid *grid,
                            const nav_random_query *query) {
    return nav_task_begun(search, begin(search, grid, query));
}

const nav_random_places *nav_random_result(const nav_search *search) {
    return &((random_task *)nav_task_finished(search, &kind))->places;
}
