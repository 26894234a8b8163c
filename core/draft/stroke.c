// What each kind of stroke does to a chunk.
#include "draft/draft.h"
#include "map/edges.h"

#include <stdio.h>

static nav_result read_costs(nav_search *search, nav_costs source, size_t first, int count,
                             float *costs) {
    for (int i = 0; source.bytes && i < count; i++) costs[i] = source.bytes[first + (size_t)i];
    if (source.bytes) return NAV_OK;
    memcpy(costs, (const char *)source.floats + first * sizeof *costs,
           (size_t)count * sizeof *costs);
    for (int i = 0; i < count; i++) {
        if (costs[i] == 0 || (costs[i] >= NAV_MIN_COST && costs[i] <= NAV_MAX_COST)) continue;
        char name[48];
        (void)snprintf(name, sizeof name, "costFloats[%zu]", first + (size_t)i);
        return nav_check_cost(search, name, costs[i]);
    }
    return NAV_OK;
}

static nav_result read_heights(nav_search *search, nav_costs source, size_t first, int count,
                               float *heights) {
    memcpy(heights, (const char *)source.floats + first * sizeof *heights,
           (size_t)count * sizeof *heights);
    for (int i = 0; i < count; i++)
        if (fabsf(heights[i]) > NAV_MAX_HEIGHT)
            return nav_fail(search, NAV_INVALID,
                            "heights[%zu] is %g; it must be within %g of zero, or NaN for no floor",
                            first + (size_t)i, heights[i], NAV_MAX_HEIGHT);
    return NAV_OK;
}

static nav_result patch_exits(nav_search *search, const uint8_t *sides, size_t first,
                              map_chunk *chunk, int y, uint64_t mask) {
    for (size_t i = first; mask; i++) {
        if (sides[i] > NAV_EXIT_ALL)
            return nav_fail(search, NAV_INVALID, "exitBytes[%zu] is %d; it must be from 0 to 15", i,
                            sides[i]);
        if (!nav_chunk_set_exits(search_grid(search)->memory, chunk, y, bit(take_bit(&mask)),
                                 sides[i]))
            return fail_out_of_memory(search);
    }
    return NAV_OK;
}

static bool patch_areas(nav_memory *memory, const uint8_t *areas, map_chunk *chunk, int y,
                        uint64_t mask) {
    float values[CHUNK];
    for (uint64_t left = mask; left;) values[take_bit(&left)] = *areas++;
    return nav_cells_write(memory, &chunk->areas, y, mask, values);
}

// `mask` is one stretch of the row.
static nav_result patch_row(nav_search *search, const draft_stroke *stroke, map_chunk *chunk,
                            int32_t row, uint64_t mask) {
    const nav_op *op = stroke->op;
    const nav_grid *grid = search_grid(search);
    int from = lowest_bit(mask), count = count_bits(mask), y = row & CHUNK_MASK;
    nav_cell flat = flat_chunk_pos(chunk);
    size_t first = box_index(nav_box_of_rect(op->patch.area),
                             (nav_cell){flat.col * CHUNK + from, flat.row * CHUNK + y});
    float values[CHUNK];
    spend(search, 3 * count);
    if (op->kind == NAV_OP_PATCH_EXITS)
        return patch_exits(search, op->patch.costs.bytes, first, chunk, y, mask);
    bool is_terrain = op->kind == NAV_OP_PATCH;
    if (is_terrain && op->patch.areas && !stroke->profile &&
        !patch_areas(grid->memory, op->patch.areas + first, chunk, y, mask))
        return fail_out_of_memory(search);
    if (!op->patch.costs.bytes && !op->patch.costs.floats) return NAV_OK;
    if (is_terrain)
        TRY(read_costs(search, op->patch.costs, first, count, values + from));
    else
        TRY(read_heights(search, op->patch.costs, first, count, values + from));
    bool done = is_terrain ? nav_cells_write(grid->memory, &chunk->terrain, y, mask, values)
                           : nav_chunk_set_heights(grid->memory, chunk, y, mask, values,
                                                   grid->def.relief.min_height);
    return done ? NAV_OK : fail_out_of_memory(search);
}

// The cells of a row that hold the same ground as the patch's floor does.
static uint64_t cells_of_patched_floor(const nav_grid *grid, const nav_op *op,
                                       const map_chunk *chunk, int y) {
    nav_cell flat = flat_chunk_pos(chunk),
             shift = chunk_of(floor_offset(grid_floors(grid), op->patch.floor));
    const map_chunk *patched =
        map_chunk_at(&grid->default_map, (nav_cell){flat.col + shift.col, flat.row + shift.row});
    return ~nav_heights_differing(chunk, patched, y);
}

static nav_result patch_stretches(nav_search *search, const draft_stroke *stroke, map_chunk *chunk,
                                  int32_t row, uint64_t mask) {
    if (stroke->op->patch.has_floor && grid_floors(search_grid(search)))
        mask &= cells_of_patched_floor(search_grid(search), stroke->op, chunk, row & CHUNK_MASK);
    while (mask) {
        uint64_t stretch = mask & ~(mask + bit(lowest_bit(mask)));
        TRY(patch_row(search, stroke, chunk, row, stretch));
        mask &= ~stretch;
    }
    return NAV_OK;
}

static bool erase_row(nav_memory *memory, map_chunk *chunk, int y, uint64_t mask) {
    static const float no_floor[CHUNK] = {[0 ... CHUNK - 1] = NAN};
    return nav_cells_paint(memory, &chunk->terrain, y, mask, 0) &&
           nav_cells_paint(memory, &chunk->areas, y, mask, 0) &&
           nav_chunk_set_exits(memory, chunk, y, mask, NAV_EXIT_ALL) &&
           (chunk->heights == &nav_no_floor ||
            nav_chunk_set_heights(memory, chunk, y, mask, no_floor, 0));
}

static bool paint_row(nav_memory *memory, const draft_stroke *stroke, map_chunk *chunk, int y,
                      uint64_t mask) {
    if (stroke->kind == STROKE_ERASE) return erase_row(memory, chunk, y, mask);
    if (stroke->kind == STROKE_OPEN) return nav_cells_paint(memory, &chunk->terrain, y, mask, 1);
    if (stroke->op->kind == NAV_OP_SET_EXITS)
        return nav_chunk_set_exits(memory, chunk, y, mask, stroke->op->exits.sides);
    return nav_cells_paint(memory, &chunk->terrain, y, mask, stroke->op->set.cost) &&
           (stroke->profile ||
            nav_cells_paint(memory, &chunk->areas, y, mask, (float)stroke->op->set.area));
}

static nav_result paint(nav_search *search, const draft_stroke *stroke, map_chunk *chunk,
                        box area) {
    uint64_t covered[CHUNK];
    box painted = nav_chunk_cover(chunk, &stroke->outline, area, covered);
    spend(search, (painted.y1 - painted.y0) * outline_effort(&stroke->outline));
    for (int32_t row = painted.y0; row < painted.y1; row++) {
        uint64_t mask = covered[row & CHUNK_MASK];
        if (grid_floors(search_grid(search))) mask &= chunk->heights->open[row & CHUNK_MASK];
        if (stroke->kind == STROKE_PATCH)
            TRY(patch_stretches(search, stroke, chunk, row, mask));
        else if (!paint_row(search_grid(search)->memory, stroke, chunk, row & CHUNK_MASK, mask))
            return fail_out_of_memory(search);
    }
    return NAV_OK;
}

nav_result nav_apply_stroke(nav_search *search, const draft_stroke *stroke, map_chunk *chunk,
                            box area) {
    nav_memory *memory = search_grid(search)->memory;
    if (stroke->kind == STROKE_TOUCH) return NAV_OK;
    chunk->edges_dirty |= stroke->edges_dirty;
    // A chunk that left the window is compared with nothing, so its neighbours must forget it here.
    if (stroke->kind == STROKE_ERASE) nav_chunk_drop_caches(chunk, area);
    if (!stroke->obstacle) return paint(search, stroke, chunk, area);
    bool done =
        stroke->kind == STROKE_ADD
            ? nav_obstacles_add(memory, &chunk->obstacles, flat_chunk_pos(chunk), stroke->obstacle)
            : nav_obstacles_remove(memory, &chunk->obstacles, flat_chunk_pos(chunk),
                                   stroke->obstacle);
    return done ? NAV_OK : fail_out_of_memory(search);
}
