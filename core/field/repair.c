// Repair in the manner of Ramalingam and Reps (1996), a tile at a time.
//
// 1. Doubt the tiles whose moves, costs or seeds differ from the old field's.
// 2. Raise: a cell that nothing accounts for any more becomes unreached, and so on outwards. A cell
//    with another way of the same cost stays as it is, so most shadows are thin.
// 3. Lower each doubted cell to its best offer, and sweep on from those that fell.
// 4. Work out the directions around all that changed.
//
// Distances and directions follow from the grid and the seeds alone, so this ends where a build
// would. A build is the same steps from a field with no cells.
#include "field/repair.h"

#include "grid/edges.h"

enum { NEW_SEEDS, OLD_SEEDS };

typedef struct seed_link {
    const seed *item;
    const struct seed_link *next;
} seed_link;

typedef struct {
    _Alignas(64) uint64_t lanes[TILE_CELLS];
} tile_buffer;

static const void *floor_of(const sweep *engine, const tile *square, int which,
                            tile_buffer *buffer) {
    const sweep_kernel *kernel = engine->kernel;
    if (!square->seeds[which]) return kernel->unreached_tile;
    memcpy(buffer, kernel->unreached_tile, TILE_CELLS * kernel->lane_size);
    for (const seed_link *link = square->seeds[which]; link; link = link->next)
        for (uint64_t left = link->item->cells; left;) {
            int index = index_in_tile(take_bit(&left), link->item->first.row);
            set_lane(kernel, buffer, index,
                     MIN(lane_at(kernel, buffer, index), link->item->distance));
        }
    return buffer;
}

// The floor of the new seeds, lowered to what the tile's hops offer.
static const void *floor_with_hops(repair *state, const tile *square, tile_buffer *buffer) {
    const sweep_kernel *kernel = state->sweep.kernel;
    view *scene = state->sweep.scene;
    const void *floor = floor_of(&state->sweep, square, NEW_SEEDS, buffer);
    EACH_HOP(jump, scene->map->hops, HOP_FROM, square->first, TILE_CELLS) {
        if (!view_takes(scene, jump)) continue;
        if (floor != buffer) floor = memcpy(buffer, floor, TILE_CELLS * kernel->lane_size);
        int index = index_in_tile(jump->ends[HOP_FROM].col, jump->ends[HOP_FROM].row);
        uint64_t offer = nav_field_lane(state->field, jump->ends[HOP_TO]) +
                         hop_weight(jump, sweep_unit(scene->map));
        set_lane(kernel, buffer, index, MIN(lane_at(kernel, buffer, index), offer));
    }
    return floor;
}

// A cell that is no goal, and that no step accounts for, takes a hop.
static void point_hops(const sweep *engine, const tile *square, const void *floor,
                       uint8_t *directions) {
    EACH_HOP(jump, engine->scene->map->hops, HOP_FROM, square->first, TILE_CELLS) {
        int index = index_in_tile(jump->ends[HOP_FROM].col, jump->ends[HOP_FROM].row);
        if (directions[index] == NAV_NO_DIRECTION &&
            lane_at(engine->kernel, square->distances, index) <
                lane_at(engine->kernel, floor, index))
            directions[index] = NAV_TAKE_LINK;
    }
}

static void find_around(repair *state, const tile *square, const void *around[9]) {
    nav_field_find_around(state->field, square->first, state->sweep.kernel->unreached_tile, around);
}

static void doubt(repair *state, tile *square, uint64_t key) {
    if (!square) return;
    if (!square->doubted) ARRAY_PUSH(&state->sweep.scene->scratch, &state->doubted, square);
    square->doubted = true;
    if (square->distances) sweep_queue(&state->sweep, square, key);
}

static void doubt_area(repair *state, box area, uint64_t key, const tile *except) {
    box tiles = box_coarsened(box_overlap(area, state->sweep.scene->map->bounds), TILE_SHIFT);
    for (int32_t y = tiles.y0; y < tiles.y1; y++)
        for (int32_t x = tiles.x0; x < tiles.x1; x++) {
            tile *square = nav_sweep_tile(&state->sweep, (nav_cell){x * TILE, y * TILE});
            if (square != except) doubt(state, square, key);
        }
}

static bool keep_result(sweep *engine, tile *square, const tile_buffer *result) {
    if (!nav_sweep_claim(engine, square)) return false;
    memcpy(square->distances, result, TILE_CELLS * engine->kernel->lane_size);
    engine->kernel->load_edges(square);
    return true;
}

static box changed_cells(const tile *square, uint64_t rows, uint64_t columns) {
    if (!rows) return (box){0};
    box area = box_of_bits(square->first, columns);
    area.y0 = square->first.row + lowest_bit(rows);
    area.y1 = square->first.row + highest_bit(rows) + 1;
    return area;
}

// The cells in which a tile's distances, or its directions, differ from the old field's.
ALWAYS_INLINE box find_difference(const tile *square, const void *before, const void *after,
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
    return changed_cells(square, rows, columns);
}

static void note_turned(repair *state, const tile *square, const uint8_t *directions) {
    static const uint8_t none[TILE_CELLS] = {[0 ... TILE_CELLS - 1] = NAV_NO_DIRECTION};
    nav_cell last = {square->first.col + TILE_MASK, square->first.row + TILE_MASK};
    if (box_holds(state->changed, square->first) && box_holds(state->changed, last)) return;
    const uint8_t *before = nav_field_tile_directions(state->old, square->first);
    state->changed =
        box_union(state->changed, find_difference(square, before ? before : none, directions, 1));
}

static void point_tile(repair *state, tile *square) {
    sweep *engine = &state->sweep;
    const void *around[9];
    tile_buffer floor;
    _Alignas(64) uint8_t directions[TILE_CELLS];
    find_around(state, square, around);
    const void *goals = floor_of(engine, square, NEW_SEEDS, &floor);
    engine->kernel->point(engine, square, around, goals, directions);
    point_hops(engine, square, goals, directions);
    const uint8_t *present = nav_field_tile_directions(state->field, square->first);
    if (!square->owned && memcmp(present, directions, sizeof directions) == 0) return;
    if (!nav_sweep_claim(engine, square)) return;
    memcpy(nav_field_tile_directions(state->field, square->first), directions, sizeof directions);
    if (state->old) note_turned(state, square, directions);
}

static nav_result point_doubted(nav_search *search, repair *state) {
    const tile_list *tiles = &state->doubted;
    while (state->done < tiles->count) {
        tile *square = tiles->items[state->done++];
        if (state->done + 8 < tiles->count) {
            __builtin_prefetch(tiles->items[state->done + 8]);
            nav_sweep_prefetch(&state->sweep, tiles->items[state->done + 4]);
        }
        if (square->distances) point_tile(state, square);
        if (spend(search, VISIT_EFFORT)) return NAV_PENDING;
    }
    state->next = NULL;
    return NAV_OK;
}

// Chunk by chunk, so that a tile's neighbours are still in the cache when it reads them.
static nav_result doubt_all(nav_search *search, repair *state) {
    if (!state->done) state->doubted.count = 0;
    while (state->done < state->sweep.tiles.count) {
        plot *part = state->sweep.tiles.items[state->done++]->part;
        for (int i = 0; i < CHUNK_TILES && !part->listed; i++)
            if (part->tiles[i]) ARRAY_PUSH(&search->view.scratch, &state->doubted, part->tiles[i]);
        part->listed = true;
        if (spend(search, 10)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = point_doubted;
    return NAV_OK;
}

// A changed distance can turn the cells around it, in other tiles too.
static nav_result doubt_turned(nav_search *search, repair *state) {
    const sweep_kernel *kernel = state->sweep.kernel;
    while (state->done < state->sweep.tiles.count) {
        const tile *square = state->sweep.tiles.items[state->done++];
        if (!square->owned) continue;
        const void *before = nav_field_find_tile((void *)state->old, square->first);
        if (!before) before = kernel->unreached_tile;
        box moved = kernel->lane_size == sizeof(uint32_t)
                        ? find_difference(square, before, square->distances, sizeof(uint32_t))
                        : find_difference(square, before, square->distances, sizeof(uint64_t));
        state->changed = box_union(state->changed, moved);
        doubt(state, (tile *)square, UINT64_MAX);
        doubt_area(state, box_grown(moved, 1), UINT64_MAX, square);
        if (spend(search, 200)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = point_doubted;
    return NAV_OK;
}

static void start_over(nav_search *search, repair *state, bool wide);

static nav_result sweep_on(nav_search *search, repair *state) {
    sweep *engine = &state->sweep;
    for (tile *square; !engine->overflowed && (square = nav_sweep_peek(engine));) {
        sweep_pop(engine, square);
        nav_sweep_prefetch_queued(engine);
        nav_sweep_visit(engine, square);
        if (spend(search, VISIT_EFFORT)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = state->field->plan->is_for_bake ? NULL : state->old ? doubt_turned : doubt_all;
    if (engine->overflowed) start_over(search, state, true);
    return NAV_OK;
}

static nav_result walk_maze(nav_search *search, repair *state) {
    TRY(nav_maze_step(search, &state->maze, &state->sweep, state->field->seeds));
    state->next = sweep_on;
    return NAV_OK;
}

static nav_result lower_doubted(nav_search *search, repair *state) {
    sweep *engine = &state->sweep;
    while (state->done < state->doubted.count) {
        tile *square = state->doubted.items[state->done++];
        const void *around[9];
        tile_buffer floor, result;
        find_around(state, square, around);
        tile_change change = engine->kernel->lower(engine, square, around,
                                                   floor_with_hops(state, square, &floor), &result);
        if (change.rows && keep_result(engine, square, &result))
            sweep_queue(engine, square, change.least);
        if (spend(search, VISIT_EFFORT)) return NAV_PENDING;
    }
    state->next = !state->old && nav_maze_suits(engine) ? walk_maze : sweep_on;
    return NAV_OK;
}

static nav_result raise_doubted(nav_search *search, repair *state) {
    sweep *engine = &state->sweep;
    for (tile *square; (square = nav_sweep_peek(engine));) {
        sweep_pop(engine, square);
        const void *around[9];
        tile_buffer floor, result;
        find_around(state, square, around);
        tile_change change = engine->kernel->raise(engine, square, around,
                                                   floor_with_hops(state, square, &floor), &result);
        if (change.rows && keep_result(engine, square, &result)) {
            doubt_area(state, box_grown(changed_cells(square, change.rows, change.columns), 1),
                       change.least, square);
            EACH_HOP(jump, engine->scene->map->hops, HOP_TO, square->first, TILE_CELLS) {
                doubt_area(state, box_of_cell(jump->ends[HOP_FROM]), change.least, NULL);
            }
        }
        if (spend(search, 2 * VISIT_EFFORT)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = lower_doubted;
    return NAV_OK;
}

static void doubt_edited_chunk(repair *state, const site *before, const site *after) {
    box changes[CHUNK_TILES] = {0}, chunk = box_of_chunk(after->chunk);
    for (int y = 0; y < CHUNK; y++) {
        uint64_t opened, fences = nav_edges_differing(before, after, y, &opened);
        uint64_t differing = nav_cells_differing(before->cells, after->cells, y) | fences |
                             nav_heights_differing(before, after, y);
        // A copy of the field holds its shut steps too.
        state->changed =
            box_union(state->changed, box_of_bits((nav_cell){chunk.x0, chunk.y0 + y}, fences));
        for (int x = 0; differing && x < CHUNK; x += TILE) {
            box part =
                box_of_bits((nav_cell){chunk.x0, chunk.y0 + y}, differing & bit_span(x, x + TILE));
            changes[tile_number(x, y)] = box_union(changes[tile_number(x, y)], part);
        }
    }
    for (int i = 0; i < CHUNK_TILES; i++)
        doubt_area(state, box_grown(changes[i], state->sweep.scene->walker.reach), 0, NULL);
}

static void note_edited(void *context, const void *before, const void *after) {
    repair *state = context;
    const site *old = before, *new = after;
    if (old->cells == new->cells && old->edges == new->edges && old->heights == new->heights)
        return;
    ARRAY_PUSH(&state->sweep.scene->scratch, &state->edited, before);
    ARRAY_PUSH(&state->sweep.scene->scratch, &state->edited, after);
}

static void doubt_hops(repair *state, const hop_list *hops) {
    for (size_t i = 0; hops && i < hops->count; i++)
        doubt_area(state, box_of_cell(hops->items[i].ends[HOP_FROM]), 0, NULL);
}

static void find_edits(repair *state) {
    const surface *before = state->old->map, *after = state->field->map;
    nav_tree_compare(&before->sites, &after->sites, note_edited, state);
    if (before->hops == after->hops) return;
    doubt_hops(state, before->hops);
    doubt_hops(state, after->hops);
}

static nav_result doubt_edited(nav_search *search, repair *state) {
    while (state->done + 1 < state->edited.count) {
        const site **pair = &state->edited.items[state->done];
        doubt_edited_chunk(state, pair[0], pair[1]);
        state->done += 2;
        if (spend(search, 2000)) return NAV_PENDING;
    }
    state->next = raise_doubted;
    return NAV_OK;
}

// Doubts a tile whose seeds differ, and says whether any of them stayed.
static bool compare_seeds(repair *state, tile *square) {
    const sweep_kernel *kernel = state->sweep.kernel;
    tile_buffer buffers[2];
    const void *new = floor_of(&state->sweep, square, NEW_SEEDS, &buffers[0]);
    const void *old = floor_of(&state->sweep, square, OLD_SEEDS, &buffers[1]);
    if (memcmp(new, old, TILE_CELLS * kernel->lane_size) == 0) return true;
    doubt(state, square, 0);
    for (int i = 0; square->seeds[OLD_SEEDS] && i < TILE_CELLS; i++)
        if (lane_at(kernel, old, i) != kernel->unreached &&
            lane_at(kernel, new, i) <= lane_at(kernel, old, i))
            return true;
    return false;
}

static nav_result doubt_reseeded(nav_search *search, repair *state) {
    while (state->done < state->sweep.tiles.count) {
        state->has_kept_seed |= compare_seeds(state, state->sweep.tiles.items[state->done++]);
        if (spend(search, 200)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = doubt_edited;
    if (!state->old) return NAV_OK;
    // Raising every cell would only add to the work of a build.
    if (!state->has_kept_seed && state->old->seeds->count)
        start_over(search, state, false);
    else
        find_edits(state);
    return NAV_OK;
}

static nav_result plant_seeds(nav_search *search, repair *state) {
    const seed_list *new = state->field->seeds, *old = state->old ? state->old->seeds : NULL;
    while (state->done < new->count + (old ? old->count : 0)) {
        int which = state->done < new->count ? NEW_SEEDS : OLD_SEEDS;
        const seed *item =
            which == NEW_SEEDS ? &new->items[state->done] : &old->items[state->done - new->count];
        tile *square = nav_sweep_tile(&state->sweep, item->first);
        seed_link *link = arena_take(&search->view.scratch, sizeof *link);
        if (!square || !link) return NAV_NO_MEMORY;
        *link = (seed_link){item, square->seeds[which]};
        square->seeds[which] = link;
        state->done++;
        if (spend(search, 100)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = doubt_reseeded;
    return NAV_OK;
}

static void start_from(nav_search *search, repair *state, const nav_field *old, bool wide) {
    nav_field *field = state->field;
    *state = (repair){.field = field, .greatest_seed = state->greatest_seed, .next = plant_seeds};
    nav_view_rewind(&search->view);
    nav_sweep_init(&state->sweep, search, wide);
    if (state->greatest_seed >= state->sweep.kernel->range)
        nav_sweep_init(&state->sweep, search, true);
    state->sweep.store = (sweep_store){nav_field_find_tile, nav_field_claim_tile, field};
    state->sweep.reversible = field->plan->is_for_bake && is_reversible(field->map);
    field->lanes = state->sweep.kernel;
    state->old = old && old->lanes->lane_size == field->lanes->lane_size ? old : NULL;
    release(field->chunks.root);
    field->chunks.root = state->old ? retain(old->chunks.root) : NULL;
    field->chunk_count = state->old ? old->chunk_count : 0;
    if (!state->old) state->changed = field->grid->ground.bounds;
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
           old->map->totals.min_cost == new->map->totals.min_cost;
}

void nav_repair_begin(nav_search *search, repair *state, nav_field *field, const nav_field *old,
                      uint64_t greatest_seed) {
    if (old && (!old->seeds || !is_repairable(old, field))) old = NULL;
    state->field = field;
    state->greatest_seed = greatest_seed;
    start_from(search, state, old, old && old->lanes->lane_size > sizeof(uint32_t));
}

nav_result nav_repair_step(nav_search *search, repair *state) {
    while (state->next && !search->starved) TRY(state->next(search, state));
    return search->starved ? NAV_NO_MEMORY : NAV_OK;
}
