#include "map/baked_terrain.h"

#include "map/edges.h"
#include "nav/bake.h"
#include "nav/storage.h"

// Weights are counted in the cheapest cell's cost, so that must be the same too.
const bake_handle *nav_bake_in_use(const nav_grid *grid, const profile_map *map) {
    if (!map->bake || map->cheaper_cell_count || map->has_cheaper_link) return NULL;
    const nav_grid *terrain = map->bake->terrain;
    return terrain->def.diagonal == grid->def.diagonal &&
                   terrain->default_map.stats.min_cost == map->stats.min_cost
               ? map->bake
               : NULL;
}

nav_bake_state nav_grid_bake_state(const nav_grid *grid) {
    if (!grid->default_map.bake) return NAV_BAKE_NONE;
    return nav_bake_in_use(grid, &grid->default_map) ? NAV_BAKE_IN_USE : NAV_BAKE_OUTDATED;
}

bool nav_grids_share_bake(const nav_grid *a, const nav_grid *b) {
    return a->default_map.bake && a->default_map.bake == b->default_map.bake;
}

int32_t nav_count_cheaper_cells(const profile_map *map, const map_chunk *chunk, box area) {
    area = box_overlap(area, map->bounds);
    if (box_is_empty(area)) return 0;
    const map_chunk *baked =
        map_chunk_at(&map->bake->terrain->default_map, chunk_of((nav_cell){area.x0, area.y0}));
    if (baked->cells == chunk->cells && baked->edges == chunk->edges &&
        baked->heights == chunk->heights)
        return 0;
    int32_t count = 0, left = area.x0 & ~CHUNK_MASK;
    uint64_t span = bit_span(area.x0 - left, area.x1 - left);
    for (int32_t row = area.y0; row < area.y1; row++) {
        int y = row & CHUNK_MASK;
        uint64_t eased;
        nav_edges_differing(baked, chunk, y, &eased);
        if (map->climb_cost > 0) eased |= nav_heights_differing(baked, chunk, y);
        eased |= chunk->cells->open[y] & ~baked->cells->open[y];
        count += count_bits((eased & span) | nav_cells_dearer(baked->cells, chunk->cells, y, span));
    }
    return count;
}

static bool has_link_cheaper_than(const link_index *links, const link_index *known) {
    for (size_t i = 0; links && i < links->count; i++) {
        const directed_link *link = &links->items[i];
        const directed_link *twin =
            known ? nav_link_between(known, link->ends[LINK_FROM], link->ends[LINK_TO]) : NULL;
        if (!twin || twin->cost > link->cost) return true;
    }
    return false;
}

bool nav_has_cheaper_link(const profile_map *map) {
    return has_link_cheaper_than(map->links, map->bake->terrain->default_map.links);
}

bool nav_bake_fits_rules(const bake_handle *bake, const nav_grid *grid) {
    const profile_map *map = &grid->default_map, *baked = &bake->terrain->default_map;
    return bake->terrain->def.diagonal == grid->def.diagonal &&
           memcmp(&map->bounds, &baked->bounds, sizeof(box)) == 0 &&
           map->has_relief == baked->has_relief && map->climb_cost == baked->climb_cost &&
           is_directed(map) == is_directed(baked) &&
           !has_link_cheaper_than(map->links, baked->links) &&
           !has_link_cheaper_than(baked->links, map->links);
}

bool nav_bake_fits_chunk(const bake_handle *bake, const nav_grid *grid, nav_cell chunk_pos) {
    const map_chunk *own = map_chunk_at(&grid->default_map, chunk_pos),
                    *baked = map_chunk_at(&bake->terrain->default_map, chunk_pos);
    for (int y = 0; y < CHUNK; y++) {
        uint64_t opened;
        if ((own->terrain != baked->terrain &&
             nav_cells_differing(own->terrain, baked->terrain, y)) ||
            nav_edges_differing(own, baked, y, &opened) || nav_heights_differing(own, baked, y) ||
            own->heights->open[y] != baked->heights->open[y])
            return false;
    }
    return true;
}

const nav_grid *nav_grid_other_baked_terrain(const nav_grid *grid) {
    const profile_map *map = &grid->default_map;
    if (!map->bake) return NULL;
    bool fits = nav_bake_fits_rules(map->bake, grid);
    for (size_t i = 0; fits && i < box_area(map->chunks); i++)
        fits = nav_bake_fits_chunk(map->bake, grid, box_cell(map->chunks, i));
    return fits ? NULL : map->bake->terrain;
}
