// Making and dropping the chunks that a following profile has of its own.
#include "draft/difference.h"
#include "draft/draft.h"
#include "map/stored_layers.h"

static uint64_t span_in_chunk(box area) {
    int32_t left = area.x0 & ~CHUNK_MASK;
    return bit_span(area.x0 - left, area.x1 - left);
}

void nav_survey_areas(const map_chunk *chunk, box area, area_set *found) {
    uint64_t span = span_in_chunk(area);
    for (int32_t row = area.y0; row < area.y1; row++) {
        uint64_t marked = chunk->areas->open[row & CHUNK_MASK] & span;
        if (marked != span) area_set_add(found, 0);
        while (marked) area_set_add(found, area_at(chunk->areas, take_bit(&marked), row));
    }
    obstacle_cursor near = nav_obstacles_near(&chunk->obstacles, area);
    for (const obstacle *item; (item = nav_obstacles_next(&near));)
        if (boxes_meet(item->outline.bounds, flat_area_of(chunk, area)))
            area_set_add(found, item->area);
}

static void assign(const cell_block **block, const cell_block *value) {
    retain(value);
    release(*block);
    *block = value;
}

// Cells off the grid stay walls, whatever area 0 costs.
static bool paint_terrain(const nav_grid *grid, const area_costs *costs, const map_chunk *followed,
                          map_chunk *own) {
    uint64_t span = span_in_chunk(own->dirty);
    for (int32_t row = own->dirty.y0; row < own->dirty.y1; row++) {
        float values[CHUNK];
        for (uint64_t left = span; left;) {
            int x = take_bit(&left);
            bool is_on_grid =
                box_holds(grid->default_map.bounds, (nav_cell){own->pos.col * CHUNK + x, row});
            values[x] = is_on_grid ? cost_in_area(costs, area_at(followed->areas, x, row),
                                                  cells_cost(followed->terrain, x, row))
                                   : 0;
        }
        if (!nav_cells_write(grid->memory, &own->terrain, row & CHUNK_MASK, span, values))
            return false;
    }
    return true;
}

static bool holds_same_costs(const cell_block *a, const cell_block *b) {
    if (a->form == b->form || a->stats.walkable != b->stats.walkable) return nav_cells_equal(a, b);
    for (int y = 0; y < CHUNK; y++)
        if (nav_cells_differing(a, b, y)) return false;
    return true;
}

// `own` starts with the terrain and the cells of the follower's old chunk.
static bool compose_cells(const grid_draft *draft, const area_costs *costs, bool has_areas,
                          const map_chunk *followed, map_chunk *own) {
    const nav_grid *grid = draft->grid;
    const map_chunk *was = map_chunk_at(&draft->base->default_map, own->pos);
    bool is_whole = draft->follow.is_rebuilt;
    if (!has_areas && (is_whole || (own->terrain == was->terrain && own->cells == was->cells))) {
        assign(&own->terrain, followed->terrain);
        assign(&own->cells, followed->cells);
        return true;
    }
    bool is_repainted =
        is_whole || was->terrain != followed->terrain || was->areas != followed->areas;
    if (is_repainted && !paint_terrain(grid, costs, followed, own)) return false;
    if (!nav_chunk_compose(grid->memory, own, grid->default_map.has_relief, costs)) return false;
    if (holds_same_costs(own->terrain, followed->terrain)) assign(&own->terrain, followed->terrain);
    if (holds_same_costs(own->cells, followed->cells)) assign(&own->cells, followed->cells);
    return true;
}

static bool log_increases(const grid_draft *draft, const map_chunk *followed, map_chunk *own,
                          const difference *found) {
    const nav_grid *grid = draft->grid;
    const follower *old = draft->follow.old;
    if (!old) return true;
    uint64_t horizon = nav_follower_last_cheaper_edit(draft->base, old), unlinked[CHUNK], any = 0;
    nav_chunk_dearer_cells(followed, INCREASE_LINK, draft->base->edit_number, unlinked);
    for (int y = 0; y < CHUNK; y++) any |= unlinked[y];
    return nav_log_difference(grid, own, found, horizon) &&
           (!any || nav_chunk_log_increases(grid->memory, own, INCREASE_LINK, unlinked,
                                            grid->edit_number, horizon));
}

map_chunk *nav_follow_chunk(grid_draft *draft, const follower *item, const map_chunk *old,
                            chunk_change *change) {
    const profile_map *map = &draft->grid->default_map;
    const map_chunk *followed = map_chunk_at(map, change->pos);
    map_chunk *own = (draft->follow.is_rebuilt ? nav_chunk_copy_bare : nav_chunk_copy)(
        draft->grid->memory, old, change->pos);
    if (!own) return NULL;
    nav_chunk_share_ground(own, followed);
    own->dirty = change->dirty;
    difference found = {0};
    bool ok = compose_cells(draft, item->costs, area_sets_meet(&change->areas, &item->costs->named),
                            followed, own);
    if (ok) nav_compare_chunks(map, old, own, &found);
    if (!ok || !log_increases(draft, followed, own, &found)) {
        release(own);
        return NULL;
    }
    own->dirty = (box){0};
    change->walls = found.walls;
    change->is_cheaper = found.cheaper;
    if (draft->follow.old)
        draft->changed = box_union(
            draft->changed, box_overlap(flat_box(map->floors, found.cells), flat_bounds(map)));
    return own;
}

bool nav_follower_keep(nav_memory *memory, follower *item, map_chunk *chunk) {
    void **slot =
        chunk ? nav_tree_slot(memory, &item->own_chunks, chunk->pos.col, chunk->pos.row) : NULL;
    if (!slot) {
        release(chunk);
        return false;
    }
    release(*slot);
    *slot = chunk;
    item->extent = box_union(item->extent, box_of_cell(chunk->pos));
    return true;
}

// The chunks in which bodies may move differently because of the follower's walls in one chunk.
static box halo_of(const profile_map *map, const follower *item, nav_cell chunk_pos) {
    const map_chunk *own = follower_own_chunk(item, chunk_pos);
    const cell_block *followed = map_chunk_at(map, chunk_pos)->cells;
    box walls = {0};
    for (int y = 0; own && own->cells != followed && y < CHUNK; y++) {
        nav_cell first = {chunk_pos.col * CHUNK, chunk_pos.row * CHUNK + y};
        walls = box_union(walls, box_of_bits(first, own->cells->open[y] ^ followed->open[y]));
    }
    return box_overlap(chunks_of(box_grown(walls, FOLLOWER_HALO)), map->chunks);
}

bool nav_follow_surround(nav_grid *grid, follower *item, const chunk_change *change) {
    const profile_map *map = &grid->default_map;
    box halo = halo_of(map, item, change->pos);
    for (size_t i = 0; i < box_area(halo); i++) {
        nav_cell pos = box_cell(halo, i);
        if (!follower_own_chunk(item, pos) &&
            !nav_follower_keep(grid->memory, item,
                               nav_chunk_copy_bare(grid->memory, map_chunk_at(map, pos), pos)))
            return false;
    }
    box near = box_overlap(chunks_of(box_grown(change->walls, FOLLOWER_HALO)), item->extent);
    for (size_t i = 0; i < box_area(near); i++) {
        const map_chunk *old = follower_own_chunk(item, box_cell(near, i));
        if (!old) continue;
        map_chunk *own = nav_chunk_copy(grid->memory, old, old->pos);
        if (!nav_follower_keep(grid->memory, item, own)) return false;
        nav_chunk_drop_caches(own, change->walls);
    }
    return true;
}

static size_t count_increases_after(const map_chunk *chunk, uint64_t horizon) {
    size_t count = 0;
    for (size_t i = chunk->increases ? chunk->increases->count : 0; i-- > 0; count++)
        if (chunk->increases->items[i].edit_number <= horizon) break;
    return count;
}

static bool have_same_increases(const map_chunk *a, const map_chunk *b, uint64_t horizon) {
    size_t count = count_increases_after(a, horizon);
    return count == count_increases_after(b, horizon) &&
           (!count || !memcmp(a->increases->items + a->increases->count - count,
                              b->increases->items + b->increases->count - count,
                              count * sizeof(cost_increase)));
}

static box chunks_around(const follower *item, nav_cell chunk_pos) {
    return box_overlap(box_grown(box_of_cell(chunk_pos), 1), item->extent);
}

static bool is_needed(const profile_map *map, const follower *item, const map_chunk *own,
                      uint64_t horizon) {
    const map_chunk *followed = map_chunk_at(map, own->pos);
    if (own->terrain != followed->terrain || own->cells != followed->cells ||
        !have_same_increases(own, followed, horizon))
        return true;
    box around = chunks_around(item, own->pos);
    for (size_t i = 0; i < box_area(around); i++)
        if (box_holds(halo_of(map, item, box_cell(around, i)), own->pos)) return true;
    return false;
}

bool nav_follow_retire(nav_grid *grid, follower *item, nav_cell chunk_pos, uint64_t horizon) {
    box around = chunks_around(item, chunk_pos);
    for (size_t i = 0; i < box_area(around); i++) {
        nav_cell pos = box_cell(around, i);
        const map_chunk *own = follower_own_chunk(item, pos);
        if (!own || is_needed(&grid->default_map, item, own, horizon)) continue;
        void **slot = nav_tree_slot(grid->memory, &item->own_chunks, pos.col, pos.row);
        if (!slot) return false;
        release(*slot);
        *slot = NULL;
        nav_tree_prune(&item->own_chunks, pos.col, pos.row);
    }
    if (!item->own_chunks.root) item->extent = (box){0};
    return true;
}
