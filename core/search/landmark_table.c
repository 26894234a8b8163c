#include "search/landmark_table.h"

static void destroy_table(void *object) {
    release(((landmark_table *)object)->handle.terrain);
    nav_free(object);
}

static bool has_open_cell(const profile_map *map, nav_cell tile) {
    nav_cell first = {tile.col * TILE, tile.row * TILE};
    const uint64_t *rows =
        map_chunk_at(map, chunk_of(first))->cells->open + (first.row & CHUNK_MASK);
    uint64_t open = 0;
    for (int y = 0; y < TILE; y++) open |= rows[y];
    return (uint16_t)(open >> (first.col & CHUNK_MASK));
}

landmark_table *nav_table_create(const nav_grid *terrain) {
    const profile_map *map = &terrain->default_map;
    box tiles = box_coarsened(map->bounds, TILE_SHIFT);
    size_t count = box_area(tiles), open = 0;
    for (size_t i = 0; i < count; i++) open += has_open_cell(map, box_cell(tiles, i));
    bool has_dead_ends = is_narrow(map) && !map->links && !is_directed(map);
    size_t cell_bytes = sizeof(landmark_distances) + (has_dead_ends ? sizeof(dead_end) : 0);
    size_t bytes = sizeof(landmark_table) + count * sizeof(uint32_t) + 63 +
                   open * (TILE_CELLS * cell_bytes + sizeof(tile_border));
    landmark_table *table = counted_create(terrain->memory, bytes, destroy_table);
    if (!table) return NULL;
    table->handle.terrain = nav_grid_without_caches(terrain);
    table->handle.quick = NULL;
    table->handle.bytes = bytes;
    table->shift = 0;
    table->tiles = tiles;
    table->borders = (tile_border *)(((uintptr_t)&table->numbers[count] + 63) & ~(uintptr_t)63);
    table->cells = (landmark_distances *)(table->borders + open);
    table->dead_ends = has_dead_ends ? (dead_end *)(table->cells + open * TILE_CELLS) : NULL;
    for (uint32_t i = 0, next = 0; i < count; i++)
        table->numbers[i] = has_open_cell(map, box_cell(tiles, i)) ? next++ : NO_TILE;
    if (table->handle.terrain) return table;
    release(table);
    return NULL;
}

static landmark_distances distances_or_zero(const landmark_table *table, nav_cell cell) {
    bool is_held = box_holds(table->handle.terrain->default_map.bounds, cell) &&
                   baked_tile_at(table, cell) != NO_TILE;
    return is_held ? *landmark_distances_at(table, cell) : (landmark_distances){0};
}

void nav_table_fill_border(landmark_table *table, nav_cell cell) {
    tile_border *border = tile_border_at(table, cell);
    nav_cell first = tile_start(cell);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        int dx = DX[direction], dy = DY[direction];
        nav_cell at = {first.col + (dx > 0 ? TILE : dx), first.row + (dy > 0 ? TILE : dy)};
        if (is_diagonal(direction)) border->corners[direction / 2] = distances_or_zero(table, at);
        for (int i = 0; i < TILE && !is_diagonal(direction);
             i++, at = stepped(at, dx ? SOUTH : EAST)) {
            landmark_distances beside = distances_or_zero(table, at);
            for (int k = 0; k < LANDMARKS; k++)
                border->sides[direction / 2].to[k][i] = beside.to[k];
        }
    }
}
