// Reading and comparing the layers that edits write.
#include "map/stored_layers.h"

#include "map/grid.h"
#include "nav/storage.h"

#include <string.h>

// The cost of a block of heights may be NaN, so its bits are compared.
bool nav_cells_equal(const cell_block *a, const cell_block *b) {
    if (a == b) return true;
    uint32_t cost_a, cost_b;
    memcpy(&cost_a, &a->stats.max_cost, sizeof cost_a);
    memcpy(&cost_b, &b->stats.max_cost, sizeof cost_b);
    return a->form == b->form && cost_a == cost_b &&
           memcmp(a->open, b->open, sizeof a->open) == 0 &&
           memcmp(a->costs, b->costs, cost_bytes(a->form)) == 0;
}

static box box_of_area(nav_rect area) {
    return (box){area.col, area.row, area.col + area.cols, area.row + area.rows};
}

// Where one of several floors has no ground, the terrain reads as if no edit had touched it.
static void read_part(const map_chunk *chunk, bool has_floors, nav_layer layer, box part, box area,
                      void *values) {
    for (nav_cell cell = {0, part.y0}; cell.row < part.y1; cell.row++) {
        size_t index = box_index(area, (nav_cell){part.x0, cell.row});
        for (cell.col = part.x0; cell.col < part.x1; cell.col++, index++)
            if (layer == NAV_LAYER_EXITS)
                ((uint8_t *)values)[index] = chunk_exits(chunk, cell);
            else if (layer == NAV_LAYER_AREA)
                ((uint8_t *)values)[index] = (uint8_t)area_at(chunk->areas, cell.col, cell.row);
            else if (layer == NAV_LAYER_HEIGHT)
                ((float *)values)[index] = chunk_height(chunk, cell);
            else if (has_floors && isnan(chunk_height(chunk, cell)))
                ((float *)values)[index] = 1;
            else
                ((float *)values)[index] = cells_cost(chunk->terrain, cell.col, cell.row);
    }
}

void nav_grid_read_cells(const nav_grid *grid, nav_layer layer, size_t profile, nav_rect area,
                         void *values) {
    box cells = box_of_area(area), chunks = chunks_of(cells);
    for (size_t i = 0; i < box_area(chunks); i++) {
        nav_cell chunk_pos = box_cell(chunks, i);
        read_part(map_chunk_at(grid_map(grid, (int)profile), chunk_pos), grid_floors(grid), layer,
                  box_overlap(cells, box_of_chunk(chunk_pos)), cells, values);
    }
}

static bool chunks_store_alike(const map_chunk *a, const map_chunk *b, nav_layer layer) {
    if (layer == NAV_LAYER_TERRAIN) return nav_cells_equal(a->terrain, b->terrain);
    if (layer == NAV_LAYER_AREA) return nav_cells_equal(a->areas, b->areas);
    if (layer == NAV_LAYER_HEIGHT) return nav_cells_equal(a->heights, b->heights);
    return layer == NAV_LAYER_EXITS && a->exits == b->exits;
}

bool nav_grids_store_alike(const nav_grid *a, const nav_grid *b, nav_layer layer, size_t profile,
                           nav_rect area) {
    box chunks = chunks_of(box_of_area(area));
    for (size_t i = 0; i < box_area(chunks); i++)
        if (!chunks_store_alike(
                a ? map_chunk_at(grid_map(a, (int)profile), box_cell(chunks, i)) : &nav_wall_chunk,
                map_chunk_at(grid_map(b, (int)profile), box_cell(chunks, i)), layer))
            return false;
    return true;
}
