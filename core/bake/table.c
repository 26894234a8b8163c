#include "bake/table.h"

#include "grid/edges.h"
#include "nav/bake.h"

#include <string.h>

static void destroy_table(void *object) {
    release(((bake_table *)object)->terrain);
    nav_free(object);
}

static bool has_open_cell(const surface *map, nav_cell square) {
    nav_cell first = {square.col * TILE, square.row * TILE};
    const uint64_t *rows = site_at(map, chunk_of(first))->cells->open + (first.row & CHUNK_MASK);
    uint64_t open = 0;
    for (int y = 0; y < TILE; y++) open |= rows[y];
    return (uint16_t)(open >> (first.col & CHUNK_MASK));
}

bake_table *nav_table_create(const nav_grid *terrain) {
    const surface *map = &terrain->ground;
    box tiles = box_coarsened(map->bounds, TILE_SHIFT);
    size_t count = box_area(tiles), open = 0;
    for (size_t i = 0; i < count; i++) open += has_open_cell(map, box_cell(tiles, i));
    bool has_pockets = is_narrow(map) && has_one_cost(map) && !map->hops && !is_directed(map);
    size_t cell_bytes = sizeof(bearings) + (has_pockets ? sizeof(pocket) : 0);
    size_t bytes = sizeof(bake_table) + count * sizeof(uint32_t) + 63 +
                   open * (TILE_CELLS * cell_bytes + sizeof(tile_rim));
    bake_table *table = counted_create(terrain->memory, bytes, destroy_table);
    if (!table) return NULL;
    table->terrain = nav_grid_without_caches(terrain);
    table->bytes = bytes;
    table->shift = 0;
    table->tiles = tiles;
    table->rims = (tile_rim *)(((uintptr_t)&table->numbers[count] + 63) & ~(uintptr_t)63);
    table->cells = (bearings *)(table->rims + open);
    table->pockets = has_pockets ? (pocket *)(table->cells + open * TILE_CELLS) : NULL;
    for (uint32_t i = 0, next = 0; i < count; i++)
        table->numbers[i] = has_open_cell(map, box_cell(tiles, i)) ? next++ : NO_TILE;
    if (table->terrain) return table;
    release(table);
    return NULL;
}

static bearings bearings_or_none(const bake_table *table, nav_cell cell) {
    bool is_held =
        box_holds(table->terrain->ground.bounds, cell) && baked_tile_at(table, cell) != NO_TILE;
    return is_held ? *bearings_at(table, cell) : (bearings){0};
}

void nav_table_fill_rim(bake_table *table, nav_cell cell) {
    tile_rim *rim = rim_at(table, cell);
    nav_cell first = tile_start(cell);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        int dx = DX[direction], dy = DY[direction];
        nav_cell at = {first.col + (dx > 0 ? TILE : dx), first.row + (dy > 0 ? TILE : dy)};
        if (is_diagonal(direction)) rim->corners[direction / 2] = bearings_or_none(table, at);
        for (int i = 0; i < TILE && !is_diagonal(direction);
             i++, at = stepped(at, dx ? SOUTH : EAST)) {
            bearings beside = bearings_or_none(table, at);
            for (int k = 0; k < LANDMARKS; k++) rim->sides[direction / 2].to[k][i] = beside.to[k];
        }
    }
}

// Weights are counted in the cheapest cell's cost, so that must be the same too.
const bake_table *nav_table_in_use(const nav_grid *grid) {
    const surface *map = &grid->ground;
    if (!map->bake || map->undercuts || map->has_short_cut) return NULL;
    const nav_grid *terrain = map->bake->terrain;
    return terrain->def.diagonal == grid->def.diagonal &&
                   terrain->ground.totals.min_cost == map->totals.min_cost
               ? map->bake
               : NULL;
}

nav_bake_state nav_grid_bake_state(const nav_grid *grid) {
    if (!grid->ground.bake) return NAV_BAKE_NONE;
    return nav_table_in_use(grid) ? NAV_BAKE_IN_USE : NAV_BAKE_OUTDATED;
}

bool nav_grids_share_bake(const nav_grid *a, const nav_grid *b) {
    return a->ground.bake && a->ground.bake == b->ground.bake;
}

int32_t nav_count_undercuts(const surface *map, const site *chunk, box area) {
    area = box_overlap(area, map->bounds);
    if (box_is_empty(area)) return 0;
    const site *baked =
        site_at(&map->bake->terrain->ground, chunk_of((nav_cell){area.x0, area.y0}));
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

static bool has_hop_beyond(const hop_list *hops, const hop_list *known) {
    for (size_t i = 0; hops && i < hops->count; i++) {
        const hop *jump = &hops->items[i];
        const hop *twin =
            known ? nav_hop_between(known, jump->ends[HOP_FROM], jump->ends[HOP_TO]) : NULL;
        if (!twin || twin->cost > jump->cost) return true;
    }
    return false;
}

bool nav_has_short_cut(const surface *map) {
    return has_hop_beyond(map->hops, map->bake->terrain->ground.hops);
}

bool nav_table_fits_rules(const bake_table *table, const nav_grid *grid) {
    const surface *map = &grid->ground, *baked = &table->terrain->ground;
    return table->terrain->def.diagonal == grid->def.diagonal &&
           memcmp(&map->bounds, &baked->bounds, sizeof(box)) == 0 &&
           map->has_relief == baked->has_relief && map->climb_cost == baked->climb_cost &&
           is_directed(map) == is_directed(baked) && !has_hop_beyond(map->hops, baked->hops) &&
           !has_hop_beyond(baked->hops, map->hops);
}

bool nav_table_fits_chunk(const bake_table *table, const nav_grid *grid, nav_cell chunk) {
    const site *own = site_at(&grid->ground, chunk),
               *baked = site_at(&table->terrain->ground, chunk);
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
