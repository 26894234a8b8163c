#include "draft/difference.h"

#include "map/edges.h"

void nav_compare_chunks(const profile_map *map, const map_chunk *old, const map_chunk *own,
                        difference *found) {
    const cell_block *before = old->cells, *after = own->cells;
    box chunk = box_of_chunk(own->pos);
    uint64_t span = bit_span(own->dirty.x0 - chunk.x0, own->dirty.x1 - chunk.x0);
    for (int32_t row = own->dirty.y0; row < own->dirty.y1; row++) {
        int y = row & CHUNK_MASK;
        uint64_t opened, flipped = before->open[y] ^ after->open[y];
        uint64_t walls = flipped | nav_edges_differing(old, own, y, &opened);
        uint64_t moved = nav_heights_differing(old, own, y);
        uint64_t sloped = found->sloped[y] =
            map->climb_cost > 0 ? moved & after->open[y] : 0; // dearer one way, cheaper the other
        uint64_t decreased = nav_cells_dearer(before, after, y, span) | sloped;
        uint64_t increased = found->increased[y] =
            nav_cells_dearer(after, before, y, span) | sloped;
        nav_cell first = {chunk.x0, row};
        found->cheaper |= decreased || ((flipped | opened) & after->open[y]);
        found->dearer |= increased != 0;
        found->reshaped |= sloped != 0;
        found->walls = box_union(found->walls, box_of_bits(first, walls));
        found->cells =
            box_union(found->cells, box_of_bits(first, walls | moved | decreased | increased));
    }
}

bool nav_log_difference(const nav_grid *grid, map_chunk *own, const difference *found,
                        uint64_t horizon) {
    return (!found->dearer ||
            nav_chunk_log_increases(grid->memory, own, INCREASE_ENTERING, found->increased,
                                    grid->edit_number, horizon)) &&
           (!found->reshaped || nav_chunk_log_increases(grid->memory, own, INCREASE_LEAVING,
                                                        found->sloped, grid->edit_number, horizon));
}
