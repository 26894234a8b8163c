// Repair in the manner of Ramalingam and Reps (1996), a tile at a time.
//
// 1. Mark as dirty the tiles whose moves, costs or seeds differ from the old field's.
// 2. Raise: a cell whose distance no neighbour or seed still gives becomes unreached, and so on
//    outwards. A cell with another way of the same cost stays as it is, so few cells are cleared.
// 3. Lower each dirty cell to its best offer, and sweep on from those that fell.
// 4. Work out the directions around all that changed, and for an any-angle field the aims.
//
// Distances and directions follow from the grid and the seeds alone, so this ends where a build
// would. A build is the same steps from a field with no cells.
#include "field/repair.h"

#include "map/edges.h"

enum { NEW_SEEDS, OLD_SEEDS };

typedef struct seed_node {
    const seed *item;
    const struct seed_node *next;
} seed_node;

typedef struct {
    _Alignas(64) uint64_t lanes[TILE_CELLS];
} tile_buffer;

static const void *seed_distances_of(const tile_sweep *sweep, const sweep_tile *tile, int which,
                                     tile_buffer *buffer) {
    const sweep_kernel *kernel = sweep->kernel;
    if (!tile->seeds[which]) return kernel->unreached_tile;
    memcpy(buffer, kernel->unreached_tile, TILE_CELLS * kernel->lane_size);
    for (const seed_node *node = tile->seeds[which]; node; node = node->next)
        for (uint64_t left = node->item->cells; left;) {
            int index = index_in_tile(take_bit(&left), node->item->first.row);
            set_lane(kernel, buffer, index,
                     MIN(lane_at(kernel, buffer, index), node->item->distance));
        }
    return buffer;
}

// The distances of the new seeds, lowered to what the tile's links offer.
static const void *seeds_with_links(repair *state, const sweep_tile *tile, tile_buffer *buffer) {
    const sweep_kernel *kernel = state->sweep.kernel;
    grid_view *view = state->sweep.view;
    const void *seed_distances = seed_distances_of(&state->sweep, tile, NEW_SEEDS, buffer);
    EACH_LINK(link, view->map->links, LINK_FROM, tile->first, TILE_CELLS) {
        if (!view_allows_link(view, link)) continue;
        if (seed_distances != buffer)
            seed_distances = memcpy(buffer, seed_distances, TILE_CELLS * kernel->lane_size);
        int index = index_in_tile(link->ends[LINK_FROM].col, link->ends[LINK_FROM].row);
        uint64_t offer = nav_field_lane(state->field, link->ends[LINK_TO]) +
                         link_weight(link, sweep_unit(view->map));
        set_lane(kernel, buffer, index, MIN(lane_at(kernel, buffer, index), offer));
    }
    return seed_distances;
}

// A cell that is no goal, and that no step accounts for, takes a link.
static void direct_to_links(const tile_sweep *sweep, const sweep_tile *tile,
                            const void *seed_distances, uint8_t *directions) {
    EACH_LINK(link, sweep->view->map->links, LINK_FROM, tile->first, TILE_CELLS) {
        int index = index_in_tile(link->ends[LINK_FROM].col, link->ends[LINK_FROM].row);
        if (directions[index] == NAV_NO_DIRECTION &&
            lane_at(sweep->kernel, tile->distances, index) <
                lane_at(sweep->kernel, seed_distances, index))
            directions[index] = NAV_TAKE_LINK;
    }
}

static void find_around(repair *state, const sweep_tile *tile, const void *around[9]) {
    nav_field_find_around(state->field, tile->first, state->sweep.kernel->unreached_tile, around);
}

static void mark_dirty(repair *state, sweep_tile *tile, uint64_t key) {
    if (!tile) return;
    if (!tile->dirty) ARRAY_PUSH(&state->sweep.view->scratch, &state->dirty, tile);
    tile->dirty = true;
    if (tile->distances) sweep_queue(&state->sweep, tile, key);
}

static void mark_area(repair *state, box area, uint64_t key, const sweep_tile *except) {
    box tiles = box_coarsened(box_overlap(area, state->sweep.view->map->bounds), TILE_SHIFT);
    for (int32_t y = tiles.y0; y < tiles.y1; y++)
        for (int32_t x = tiles.x0; x < tiles.x1; x++) {
            sweep_tile *tile = nav_sweep_tile(&state->sweep, (nav_cell){x * TILE, y * TILE});
            if (tile != except) mark_dirty(state, tile, key);
        }
}

static bool keep_result(tile_sweep *sweep, sweep_tile *tile, const tile_buffer *result) {
    if (!nav_sweep_claim(sweep, tile)) return false;
    memcpy(tile->distances, result, TILE_CELLS * sweep->kernel->lane_size);
    sweep->kernel->load_edges(tile);
    return true;
}

static box changed_cells(const sweep_tile *tile, uint64_t rows, uint64_t columns) {
    if (!rows) return (box){0};
    box area = box_of_bits(tile->first, columns);
    area.y0 = tile->first.row + lowest_bit(rows);
    area.y1 = tile->first.row + highest_bit(rows) + 1;
    return area;
}

// The cells in which a tile's distances, or its directions, differ from the old field's.
ALWAYS_INLINE box find_difference(const sweep_tile *tile, const void *before, const void *after,
                                  size_t size) {
    uint64_t rows = 0, columns = 0;
    for (int y = 0; y < TILE; y++) {
        const char *a = (const char *)before + (size_t)y * TILE * size;
        const char *b = (const char *)after + (size_t)y * TILE * size;
        if (memcmp(a, b, TILE * size) == 0) continue;
        rows |= bit(y);
        for (size_t x = 0; x < TILE; x++)
            columns |= (uint64_t)(memcmp(a + x * size, b + x * size, size) != 0) << x;
    }
    return changed_cells(tile, rows, columns);
}

static void note_turned(repair *state, const sweep_tile *tile, const uint8_t *directions) {
    static const uint8_t none[TILE_CELLS] = {[0 ... TILE_CELLS - 1] = NAV_NO_DIRECTION};
    nav_cell last = {tile->first.col + TILE_MASK, tile->first.row + TILE_MASK};
    const floor_layout *floors = state->field->map->floors;
    if (is_change_known(&state->changed, floors, tile->first) &&
        is_change_known(&state->changed, floors, last))
        return;
    const uint8_t *before = nav_field_tile_directions(state->old, tile->first);
    add_change(&state->changed, floors,
               find_difference(tile, before ? before : none, directions, 1));
}

static void direct_tile(repair *state, sweep_tile *tile) {
    tile_sweep *sweep = &state->sweep;
    const void *around[9];
    tile_buffer seed_distances;
    _Alignas(64) uint8_t directions[TILE_CELLS];
    find_around(state, tile, around);
    const void *goals = seed_distances_of(sweep, tile, NEW_SEEDS, &seed_distances);
    sweep->kernel->direct(sweep, tile, around, goals, directions);
    direct_to_links(sweep, tile, goals, directions);
    const uint8_t *present = nav_field_tile_directions(state->field, tile->first);
    if (!tile->owned && memcmp(present, directions, sizeof directions) == 0) return;
    if (!nav_sweep_claim(sweep, tile)) return;
    memcpy(nav_field_tile_directions(state->field, tile->first), directions, sizeof directions);
    if (state->old) note_turned(state, tile, directions);
}

static nav_result update_aims(nav_search *search, repair *state) {
    TRY(nav_aim_update_step(search, &state->aim_update));
    // Whether a cell may follow its aim depends on the distances around it.
    state->changed.area = box_grown(state->changed.area, 1);
    add_change(&state->changed, NULL, state->aim_update.changed);
    state->next = NULL;
    return NAV_OK;
}

static nav_result direct_dirty_tiles(nav_search *search, repair *state) {
    const tile_list *tiles = &state->dirty;
    while (state->done < tiles->count) {
        sweep_tile *tile = tiles->items[state->done++];
        if (state->done + 8 < tiles->count) {
            __builtin_prefetch(tiles->items[state->done + 8]);
            nav_sweep_prefetch(&state->sweep, tiles->items[state->done + 4]);
        }
        if (tile->distances) direct_tile(state, tile);
        if (spend(search, VISIT_EFFORT)) return NAV_PENDING;
    }
    state->next = NULL;
    if (!state->field->spec->def.any_angle) return NAV_OK;
    nav_aim_update_begin(&state->aim_update, &state->sweep, state->field, state->old, tiles);
    state->next = update_aims;
    return NAV_OK;
}

// Chunk by chunk, so that a tile's neighbours are still in the cache when it reads them.
static nav_result mark_all(nav_search *search, repair *state) {
    if (!state->done) state->dirty.count = 0;
    while (state->done < state->sweep.tiles.count) {
        search_chunk *chunk = state->sweep.tiles.items[state->done++]->chunk;
        for (int i = 0; i < CHUNK_TILES && !chunk->listed; i++)
            if (chunk->tiles[i])
                ARRAY_PUSH(&search_view(search)->scratch, &state->dirty, chunk->tiles[i]);
        chunk->listed = true;
        if (spend(search, 10)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = direct_dirty_tiles;
    return NAV_OK;
}

// A changed distance can turn the cells around it, in other tiles too.
static nav_result mark_around_changes(nav_search *search, repair *state) {
    const sweep_kernel *kernel = state->sweep.kernel;
    while (state->done < state->sweep.tiles.count) {
        const sweep_tile *tile = state->sweep.tiles.items[state->done++];
        if (!tile->owned) continue;
        const void *before = nav_field_find_tile((void *)state->old, tile->first);
        if (!before) before = kernel->unreached_tile;
        box moved = kernel->lane_size == sizeof(uint32_t)
                        ? find_difference(tile, before, tile->distances, sizeof(uint32_t))
                        : find_difference(tile, before, tile->distances, sizeof(uint64_t));
        add_change(&state->changed, state->field->map->floors, moved);
        mark_dirty(state, (sweep_tile *)tile, UINT64_MAX);
        mark_area(state, box_grown(moved, 1), UINT64_MAX, tile);
        if (spend(search, 200)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = direct_dirty_tiles;
    return NAV_OK;
}

static void start_over(nav_search *search, repair *state, bool wide);

static nav_result sweep_on(nav_search *search, repair *state) {
    tile_sweep *sweep = &state->sweep;
    for (sweep_tile *tile; !sweep->overflowed && (tile = nav_sweep_peek(sweep));) {
        sweep_pop(sweep, tile);
        nav_sweep_prefetch_queued(sweep);
        nav_sweep_visit(sweep, tile);
        if (spend(search, VISIT_EFFORT)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = state->field->spec->is_for_bake ? NULL
                  : state->old                    ? mark_around_changes
                                                  : mark_all;
    if (sweep->overflowed) start_over(search, state, true);
    return NAV_OK;
}

static nav_result walk_maze(nav_search *search, repair *state) {
    TRY(nav_maze_step(search, &state->maze, &state->sweep, state->field->seeds));
    state->next = sweep_on;
    return NAV_OK;
}

static nav_result lower_dirty_tiles(nav_search *search, repair *state) {
    tile_sweep *sweep = &state->sweep;
    while (state->done < state->dirty.count) {
        sweep_tile *tile = state->dirty.items[state->done++];
        const void *around[9];
        tile_buffer seed_distances, result;
        find_around(state, tile, around);
        tile_change change = sweep->kernel->lower(
            sweep, tile, around, seeds_with_links(state, tile, &seed_distances), &result);
        if (change.rows && keep_result(sweep, tile, &result))
            sweep_queue(sweep, tile, change.least);
        if (spend(search, VISIT_EFFORT)) return NAV_PENDING;
    }
    state->next = !state->old && nav_maze_suits(sweep) ? walk_maze : sweep_on;
    return NAV_OK;
}

static nav_result raise_dirty_tiles(nav_search *search, repair *state) {
    tile_sweep *sweep = &state->sweep;
    for (sweep_tile *tile; (tile = nav_sweep_peek(sweep));) {
        sweep_pop(sweep, tile);
        const void *around[9];
        tile_buffer seed_distances, result;
        find_around(state, tile, around);
        tile_change change = sweep->kernel->raise(
            sweep, tile, around, seeds_with_links(state, tile, &seed_distances), &result);
        if (change.rows && keep_result(sweep, tile, &result)) {
            mark_area(state, box_grown(changed_cells(tile, change.rows, change.columns), 1),
                      change.least, tile);
            EACH_LINK(link, sweep->view->map->links, LINK_TO, tile->first, TILE_CELLS) {
                mark_area(state, box_of_cell(link->ends[LINK_FROM]), change.least, NULL);
            }
        }
        if (spend(search, 2 * VISIT_EFFORT)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = lower_dirty_tiles;
    return NAV_OK;
}

static void mark_edited_chunk(repair *state, const map_chunk *before, const map_chunk *after) {
    box changes[CHUNK_TILES] = {0}, chunk = box_of_chunk(after->pos);
    for (int y = 0; y < CHUNK; y++) {
        uint64_t opened, changed_sides = nav_edges_differing(before, after, y, &opened);
        // Clients copy the shut steps and heights with the field, so those count as changes to it.
        uint64_t copied = changed_sides | nav_heights_differing(before, after, y);
        uint64_t differing = nav_cells_differing(before->cells, after->cells, y) | copied;
        add_change(&state->changed, state->field->map->floors,
                   box_of_bits((nav_cell){chunk.x0, chunk.y0 + y}, copied));
        for (int x = 0; differing && x < CHUNK; x += TILE) {
            box part =
                box_of_bits((nav_cell){chunk.x0, chunk.y0 + y}, differing & bit_span(x, x + TILE));
            changes[tile_number(x, y)] = box_union(changes[tile_number(x, y)], part);
        }
    }
    // A cell's aim depends on the moves of its neighbours too.
    int32_t reach = state->sweep.view->body.reach + state->field->spec->def.any_angle;
    for (int i = 0; i < CHUNK_TILES; i++) mark_area(state, box_grown(changes[i], reach), 0, NULL);
}

static void note_edited(void *context, const void *before, const void *after) {
    repair *state = context;
    const map_chunk *old = before, *new = after;
    if (old->cells == new->cells && old->edges == new->edges && old->heights == new->heights)
        return;
    ARRAY_PUSH(&state->sweep.view->scratch, &state->edited, before);
    ARRAY_PUSH(&state->sweep.view->scratch, &state->edited, after);
}

static void mark_link_starts(repair *state, const link_index *links) {
    for (size_t i = 0; links && i < links->count; i++)
        mark_area(state, box_of_cell(links->items[i].ends[LINK_FROM]), 0, NULL);
}

static void find_edits(repair *state) {
    const profile_map *before = state->old->map, *after = state->field->map;
    nav_maps_compare(before, after, note_edited, state);
    if (before->links == after->links) return;
    mark_link_starts(state, before->links);
    mark_link_starts(state, after->links);
}

static nav_result mark_edited(nav_search *search, repair *state) {
    while (state->done + 1 < state->edited.count) {
        const map_chunk **pair = &state->edited.items[state->done];
        mark_edited_chunk(state, pair[0], pair[1]);
        state->done += 2;
        if (spend(search, 2000)) return NAV_PENDING;
    }
    state->next = raise_dirty_tiles;
    return NAV_OK;
}

// Marks a tile as dirty if its seeds differ, and says whether any of them stayed.
static bool compare_seeds(repair *state, sweep_tile *tile) {
    const sweep_kernel *kernel = state->sweep.kernel;
    tile_buffer buffers[2];
    const void *new = seed_distances_of(&state->sweep, tile, NEW_SEEDS, &buffers[0]);
    const void *old = seed_distances_of(&state->sweep, tile, OLD_SEEDS, &buffers[1]);
    if (memcmp(new, old, TILE_CELLS * kernel->lane_size) == 0) return true;
    mark_dirty(state, tile, 0);
    for (int i = 0; tile->seeds[OLD_SEEDS] && i < TILE_CELLS; i++)
        if (lane_at(kernel, old, i) != kernel->unreached &&
            lane_at(kernel, new, i) <= lane_at(kernel, old, i))
            return true;
    return false;
}

static nav_result mark_reseeded(nav_search *search, repair *state) {
    while (state->done < state->sweep.tiles.count) {
        state->has_kept_seed |= compare_seeds(state, state->sweep.tiles.items[state->done++]);
        if (spend(search, 200)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = mark_edited;
    if (!state->old) return NAV_OK;
    // Raising every cell would only add to the work of a build.
    if (!state->has_kept_seed && state->old->seeds->count)
        start_over(search, state, false);
    else
        find_edits(state);
    return NAV_OK;
}

static nav_result attach_seeds(nav_search *search, repair *state) {
    const seed_list *new = state->field->seeds, *old = state->old ? state->old->seeds : NULL;
    while (state->done < new->count + (old ? old->count : 0)) {
        int which = state->done < new->count ? NEW_SEEDS : OLD_SEEDS;
        const seed *item =
            which == NEW_SEEDS ? &new->items[state->done] : &old->items[state->done - new->count];
        sweep_tile *tile = nav_sweep_tile(&state->sweep, item->first);
        seed_node *node = arena_take(&search_view(search)->scratch, sizeof *node);
        if (!tile || !node) return NAV_NO_MEMORY;
        *node = (seed_node){item, tile->seeds[which]};
        tile->seeds[which] = node;
        state->done++;
        if (spend(search, 100)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = mark_reseeded;
    return NAV_OK;
}

static void start_from(nav_search *search, repair *state, const nav_field *old, bool wide) {
    nav_field *field = state->field;
    *state = (repair){.field = field, .greatest_seed = state->greatest_seed, .next = attach_seeds};
    nav_view_rewind(search_view(search));
    nav_sweep_init(&state->sweep, search, wide);
    if (state->greatest_seed >= state->sweep.kernel->range)
        nav_sweep_init(&state->sweep, search, true);
    state->sweep.store = (sweep_store){nav_field_find_tile, nav_field_claim_tile, field};
    state->sweep.reversible = field->spec->is_for_bake && is_reversible(field->map);
    field->lanes = state->sweep.kernel;
    state->old = old && old->lanes->lane_size == field->lanes->lane_size ? old : NULL;
    release(field->chunks.root);
    field->chunks.root = state->old ? retain(old->chunks.root) : NULL;
    field->chunk_count = state->old ? old->chunk_count : 0;
    if (!state->old)
        state->changed = (changed_area){flat_bounds(&field->grid->default_map), UINT64_MAX};
}

static void start_over(nav_search *search, repair *state, bool wide) {
    start_from(search, state, NULL, wide);
}

// Distances are counted in the cost of the cheapest cell, so they all change when that does.
static bool is_repairable(const nav_field *old, const nav_field *new) {
    const nav_grid_def *before = &old->grid->def, *after = &new->grid->def;
    return memcmp(&old->map->bounds, &new->map->bounds, sizeof(box)) == 0 &&
           before->diagonal == after->diagonal && before->radius == after->radius &&
           before->cell_size == after->cell_size && old->map->climb_cost == new->map->climb_cost &&
           old->map->stats.min_cost == new->map->stats.min_cost;
}

void nav_repair_begin(nav_search *search, repair *state, nav_field *field, const nav_field *old,
                      uint64_t greatest_seed) {
    if (old && (!old->seeds || !is_repairable(old, field))) old = NULL;
    state->field = field;
    state->greatest_seed = greatest_seed;
    start_from(search, state, old, old && old->lanes->lane_size > sizeof(uint32_t));
}

nav_result nav_repair_step(nav_search *search, repair *state) {
    while (state->next && !search->out_of_memory) TRY(state->next(search, state));
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}
