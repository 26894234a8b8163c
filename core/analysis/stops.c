#include "analysis/stops.h"

#include "map/check_shape.h"

static nav_result check_shapes(nav_search *search, const char *name, const nav_shape *shapes,
                               size_t count) {
    TRY(nav_check_count(search, name, count, 0, NAV_MAX_PLACES));
    if (count) TRY(nav_refuse_floors(search, search_grid(search), name));
    for (size_t i = 0; i < count; i++) {
        if (shapes[i].has_heights)
            return nav_fail(search, NAV_INVALID,
                            "%s[%zu] has minHeight or maxHeight, which it does not take", name, i);
        if (nav_check_shape(search, search_grid(search), &shapes[i]))
            return nav_blame(search, "%s[%zu]", name, i);
    }
    return NAV_OK;
}

nav_result nav_check_stops(nav_search *search, const nav_stops *given) {
    if (!has_stops(given)) return NAV_OK;
    TRY(check_shapes(search, "noStop", given->no_stop, given->no_stop_count));
    return check_shapes(search, "mustStop", given->must_stop, given->must_stop_count);
}

static void add_row(nav_search *search, cell_set *set, int32_t chunk_col, int32_t row,
                    uint64_t cells) {
    nav_cell chunk_pos = {chunk_col, row >> CHUNK_SHIFT};
    if (!cells || !box_holds(set->chunks, chunk_pos)) return;
    uint64_t *rows = cell_set_rows(set, &search->scratch, chunk_pos);
    if (rows) rows[row & CHUNK_MASK] |= cells;
}

// Adds the cells where a square of this size stands if it covers a cell of the shape in `area`.
static void add_covered(nav_search *search, cell_set *set, const outline *shape, box area,
                        int32_t size) {
    uint64_t covered[CHUNK];
    nav_outline_cover(shape, area, covered);
    for (int32_t row = area.y0; row < area.y1; row++) {
        uint64_t cells = covered[row & CHUNK_MASK], own = cells, west = 0;
        for (int shift = 1; shift < size; shift++) {
            own |= cells >> shift;
            west |= cells << (CHUNK - shift);
        }
        for (int32_t up = 0; up < size; up++) {
            add_row(search, set, area.x0 >> CHUNK_SHIFT, row - up, own);
            add_row(search, set, (area.x0 >> CHUNK_SHIFT) - 1, row - up, west);
        }
    }
    spend(search, 50 + (area.y1 - area.y0) * (outline_effort(shape) + 10 * size));
}

static nav_result add_shape(nav_search *search, stop_builder *builder, cell_set *set,
                            const nav_shape *shape, int32_t size) {
    const nav_grid *grid = search_grid(search);
    if (!set->rows && !cell_set_init(set, &search->scratch, grid->default_map.bounds))
        return NAV_NO_MEMORY;
    if (!builder->next_chunk) {
        size_t corners = shape_point_count(shape);
        nav_point *points = corners ? arena_take(&search->scratch, corners * sizeof *points) : NULL;
        if (corners && !points) return NAV_NO_MEMORY;
        builder->outline = nav_outline_create(&grid->def, shape, points);
    }
    box area = box_overlap(builder->outline.bounds, grid->default_map.bounds);
    while (builder->next_chunk < box_area(chunks_of(area))) {
        box chunk = box_of_chunk(box_cell(chunks_of(area), builder->next_chunk++));
        add_covered(search, set, &builder->outline, box_overlap(area, chunk), size);
        if (spend(search, 0)) return NAV_PENDING;
    }
    builder->next_chunk = 0;
    return NAV_OK;
}

nav_result nav_stops_step(nav_search *search, stop_builder *builder, const nav_stops *given,
                          const grid_body *body) {
    _Static_assert((int)NAV_MAX_BODY_CELLS <= CHUNK,
                   "a square reaches into one more chunk at most");
    while (builder->next_shape < given->no_stop_count + given->must_stop_count) {
        size_t index = builder->next_shape;
        if (index < given->no_stop_count)
            TRY(add_shape(search, builder, &builder->cells.no_stop, &given->no_stop[index],
                          body->size));
        else
            TRY(add_shape(search, builder, &builder->cells.must_stop,
                          &given->must_stop[index - given->no_stop_count], body->size));
        builder->next_shape++;
        if (spend(search, 50)) return NAV_PENDING;
    }
    return NAV_OK;
}
