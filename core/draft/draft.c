#include "draft/draft.h"

#include "draft/difference.h"
#include "map/baked_terrain.h"
#include "map/edges.h"

nav_result nav_draft_begin(nav_search *search, grid_draft *draft, const nav_grid *base,
                           const nav_op *ops, size_t op_count) {
    nav_draft_close(draft);
    *draft = (grid_draft){
        .base = base,
        .ops = ops,
        .op_count = op_count,
        .strokes = draft->strokes,
        .touched = draft->touched,
        .follow = {.changes = draft->follow.changes, .composed = draft->follow.composed},
        .grid = nav_grid_copy(base)};
    if (!draft->grid) return fail_out_of_memory(search);
    draft->grid->edit_number++;
    draft->grid->def.revision++;
    return NAV_OK;
}

static void drop_strokes(grid_draft *draft) {
    for (size_t i = 0; i < draft->strokes.count; i++) release(draft->strokes.items[i].obstacle);
    draft->strokes.count = draft->next_stroke = 0;
}

void nav_draft_close(grid_draft *draft) {
    drop_strokes(draft);
    release(draft->indexer.index);
    draft->indexer.index = NULL;
    release(draft->grid);
    draft->grid = NULL;
    draft->touched.count = draft->follow.changes.count = 0;
}

nav_result nav_draft_walling(nav_search *search, grid_draft *draft, const nav_grid *base,
                             const char *const *profile, nav_op *ops, size_t count) {
    int index = nav_find_profile(base, *profile);
    bool follows = index >= FIRST_FOLLOWER;
    for (size_t i = 0; i < count; i++)
        ops[i] = (nav_op){.kind = NAV_OP_SET,
                          .set = {.shape = ops[i].set.shape, .area = follows ? AREA_SOLID : 0},
                          .profiles = {profile, index && !follows}};
    TRY(nav_draft_begin(search, draft, base, ops, count));
    draft->follow.is_for_one_profile = true;
    draft->follow.profile = index;
    return NAV_OK;
}

nav_result nav_draft_avoiding(nav_search *search, grid_draft *draft, const nav_grid *base,
                              const char *profile, const nav_shape *shapes, size_t count) {
    if (!count) return NAV_OK;
    TRY(nav_check_count(search, "avoid", count, 0, NAV_MAX_PLACES));
    nav_op *ops = arena_take(&search->scratch, count * sizeof *ops);
    const char **name = arena_take(&search->scratch, sizeof *name);
    if (!ops || !name) return NAV_NO_MEMORY;
    *name = profile;
    for (size_t i = 0; i < count; i++) {
        if (nav_check_shape(search, base, &shapes[i]) ||
            nav_check_shape_profile(search, base, &shapes[i], profile))
            return nav_blame(search, "avoid[%zu]", i);
        ops[i].set.shape = shapes[i];
    }
    return nav_draft_walling(search, draft, base, name, ops, count);
}

static map_chunk *own_chunk(nav_memory *memory, profile_map *map, nav_cell chunk_pos) {
    void **slot = nav_tree_slot(memory, &map->chunk_tree, chunk_pos.col, chunk_pos.row);
    if (!slot) return NULL;
    if (*slot && !is_shared(*slot)) return *slot;
    map_chunk *own = nav_chunk_copy(memory, *slot ? *slot : &nav_wall_chunk, chunk_pos);
    if (!own) return NULL;
    release(*slot);
    return *slot = own;
}

static bool shift_window(nav_memory *memory, profile_map *map) {
    box old = map->chunks;
    map->chunks = chunks_of(map->bounds);
    nav_map_drop_regions(map);
    for (size_t i = 0; i < box_area(old); i++) {
        nav_cell chunk_pos = box_cell(old, i);
        if (box_holds(map->chunks, chunk_pos)) continue;
        void **slot = nav_tree_slot(memory, &map->chunk_tree, chunk_pos.col, chunk_pos.row);
        if (!slot) return false;
        release(*slot);
        *slot = NULL;
        nav_tree_prune(&map->chunk_tree, chunk_pos.col, chunk_pos.row);
    }
    return true;
}

static nav_result advance_stroke(nav_search *search, grid_draft *draft, draft_stroke *stroke) {
    profile_map *map = grid_map(draft->grid, stroke->profile);
    if (stroke->kind == STROKE_SHIFT) {
        draft->changed = map->bounds;
        draft->has_shifted = true;
        return shift_window(draft->grid->memory, map) ? NAV_OK : fail_out_of_memory(search);
    }
    while (stroke->next_chunk < box_area(stroke->chunks)) {
        nav_cell chunk_pos = box_cell(stroke->chunks, stroke->next_chunk++);
        box area = box_overlap(stroke->area, box_of_chunk(chunk_pos));
        const cell_block *ground =
            map->floors ? map_chunk_at(&draft->grid->default_map, chunk_pos)->heights : NULL;
        if (ground == &nav_no_floor) continue;
        map_chunk *own = own_chunk(draft->grid->memory, map, chunk_pos);
        if (!own) return fail_out_of_memory(search);
        if (ground && own->heights == &nav_no_floor) own->heights = retain(ground);
        if (box_is_empty(own->dirty) && !ARRAY_PUSH(&search->scratch, &draft->touched,
                                                    (profile_cell){stroke->profile, chunk_pos}))
            return NAV_NO_MEMORY;
        own->dirty = box_union(own->dirty, area);
        nav_cell shift = chunk_of(floor_offset(map->floors, stroke->floor));
        own->floor_shift[0] = (uint8_t)shift.col;
        own->floor_shift[1] = (uint8_t)shift.row;
        TRY(nav_apply_stroke(search, stroke, own, area));
        if (spend(search, 500)) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result apply_ops(nav_search *search, grid_draft *draft) {
    for (;;) {
        for (; draft->next_stroke < draft->strokes.count; draft->next_stroke++)
            TRY(advance_stroke(search, draft, &draft->strokes.items[draft->next_stroke]));
        drop_strokes(draft);
        if (draft->next_op == draft->op_count) return NAV_OK;
        draft->current_op = draft->next_op;
        TRY(nav_plan_op(search, draft, &draft->ops[draft->next_op]));
        if (!draft->progress.is_unfinished) {
            draft->progress = (op_progress){0};
            draft->next_op++;
        }
        // A polygon's first chunk is paid for beforehand, so that a small budget does not start it.
        const draft_stroke *last =
            draft->strokes.count ? &draft->strokes.items[draft->strokes.count - 1] : NULL;
        if (spend(search, 500 + (last ? CHUNK * outline_effort(&last->outline) : 0)))
            return NAV_PENDING;
    }
}

// Discards what the neighbours of a chunk derived from walls that changed in it.
static bool drop_caches_around(nav_memory *memory, profile_map *map, box walls) {
    box chunks = box_overlap(chunks_of(box_grown(walls, CHUNK)), map->chunks);
    for (nav_cell chunk_pos = {0, chunks.y0}; chunk_pos.row < chunks.y1; chunk_pos.row++)
        for (chunk_pos.col = chunks.x0; chunk_pos.col < chunks.x1; chunk_pos.col++) {
            if (!map_chunk_at(map, chunk_pos)->cells->stats.walkable) continue;
            map_chunk *own = own_chunk(memory, map, chunk_pos);
            if (!own) return false;
            nav_chunk_drop_caches(own, walls);
        }
    nav_map_drop_regions(map);
    return true;
}

// A path found before a map last got cheaper counts as changed anyway, so the cost increases from
// before then are dropped. Watches still need those of this edit, and followers read those of the
// default map.
static uint64_t horizon_of(const grid_draft *draft, int profile) {
    const nav_grid *base = draft->base;
    uint64_t horizon = MIN(grid_map(draft->grid, profile)->last_cheaper_edit, base->edit_number);
    for (int i = 0; !profile && i < follower_count(&base->followers); i++)
        horizon = MIN(horizon, nav_follower_last_cheaper_edit(base, grid_follower(base, i)));
    return horizon;
}

static bool tell_followers(nav_search *search, grid_draft *draft, int profile,
                           chunk_change change) {
    return profile || !follower_count(&draft->grid->followers) ||
           ARRAY_PUSH(&search->scratch, &draft->follow.changes, change);
}

static bool finish_chunk(nav_search *search, grid_draft *draft, int profile, map_chunk *own) {
    nav_grid *grid = draft->grid;
    profile_map *map = grid_map(grid, profile);
    if (own->edges_dirty && map->has_relief && grid->def.relief.max_face_slope > 0 &&
        !nav_chunk_find_steep_ground(grid, map, own))
        return false;
    if (draft->require_open && nav_chunk_has_overlap(own, grid->edit_number, map->has_relief))
        draft->covers_blocked = true;
    if (!nav_chunk_compose(grid->memory, own, map->has_relief, NULL)) return false;
    nav_cells_seal(grid->memory, &own->areas);
    if (own->edges_dirty && !nav_chunk_find_edges(grid, map, own)) return false;
    difference found = {0};
    bool existed = profile < draft->base->profile_count;
    const map_chunk *old =
        existed ? map_chunk_at(grid_map(draft->base, profile), own->pos) : &nav_wall_chunk;
    nav_compare_chunks(map, old, own, &found);
    chunk_change change = {own->pos, own->dirty, found.walls, .is_cheaper = found.cheaper};
    if (!tell_followers(search, draft, profile, change)) return false;
    if (map->bake && !draft->has_shifted)
        map->cheaper_cell_count += nav_count_cheaper_cells(map, own, own->dirty) -
                                   nav_count_cheaper_cells(map, old, own->dirty);
    own->dirty = (box){0};
    own->edges_dirty = false;
    nav_chunk_drop_caches(own, found.cells);
    draft->changed = box_union(draft->changed,
                               box_overlap(flat_box(map->floors, found.cells), flat_bounds(map)));
    if (found.cheaper) map->last_cheaper_edit = grid->edit_number;
    if ((found.dearer || found.reshaped) &&
        !nav_log_difference(grid, own, &found, horizon_of(draft, profile)))
        return false;
    return box_is_empty(found.walls) || drop_caches_around(grid->memory, map, found.walls);
}

static nav_result log_lost_links(nav_search *search, grid_draft *draft) {
    nav_grid *grid = draft->grid;
    while (draft->unlinked.count) {
        profile_cell gone = draft->unlinked.items[--draft->unlinked.count];
        profile_map *map = grid_map(grid, gone.profile);
        if (!box_holds(map->bounds, gone.at)) continue;
        uint64_t rows[CHUNK] = {0};
        rows[gone.at.row & CHUNK_MASK] = bit(gone.at.col & CHUNK_MASK);
        map_chunk *own = own_chunk(grid->memory, map, chunk_of(gone.at));
        if (!own || !nav_chunk_log_increases(grid->memory, own, INCREASE_LINK, rows,
                                             grid->edit_number, horizon_of(draft, gone.profile)))
            return fail_out_of_memory(search);
        if (spend(search, 300)) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result index_links(nav_search *search, grid_draft *draft) {
    nav_grid *grid = draft->grid;
    for (; draft->relinked; draft->relinked &= draft->relinked - 1) {
        int profile = lowest_bit(draft->relinked);
        TRY(nav_link_index_step(search, &draft->indexer, grid->memory, &grid->links, profile,
                                grid_floors(grid)));
        profile_map *map = grid_map(grid, profile);
        release(map->links);
        map->links = draft->indexer.index;
        draft->indexer = (link_indexer){0};
        nav_map_drop_regions(map);
        map->has_cheaper_link = map->bake && nav_has_cheaper_link(map);
    }
    return NAV_OK;
}

// A window that moves drops and makes whole chunks, so no running count holds.
static nav_result recount_cheaper_cells(nav_search *search, grid_draft *draft) {
    profile_map *map = &draft->grid->default_map;
    if (!map->bake || !draft->has_shifted) return NAV_OK;
    if (!draft->recounted) map->cheaper_cell_count = 0;
    while (draft->recounted < box_area(map->chunks)) {
        nav_cell chunk_pos = box_cell(map->chunks, draft->recounted++);
        map->cheaper_cell_count +=
            nav_count_cheaper_cells(map, map_chunk_at(map, chunk_pos), box_of_chunk(chunk_pos));
        if (spend(search, 3000)) return NAV_PENDING;
    }
    return NAV_OK;
}

static int64_t composing_effort(const map_chunk *own) {
    return (own->edges_dirty ? 50000 : 1500) + 2 * (int64_t)box_area(own->dirty) +
           own->obstacles.effort;
}

nav_result nav_draft_step(nav_search *search, grid_draft *draft) {
    TRY(apply_ops(search, draft));
    if (!draft->next_touched)
        draft->follow.is_all_cheaper =
            draft->grid->default_map.last_cheaper_edit == draft->grid->edit_number;
    while (draft->next_touched < draft->touched.count) {
        profile_cell chunk = draft->touched.items[draft->next_touched];
        map_chunk *own = (map_chunk *)map_chunk_at(grid_map(draft->grid, chunk.profile), chunk.at);
        draft->paid = !draft->paid && spend(search, composing_effort(own));
        if (draft->paid) return NAV_PENDING;
        draft->next_touched++;
        bool has_left_window = box_is_empty(own->dirty);
        if (!has_left_window && !finish_chunk(search, draft, chunk.profile, own))
            return fail_out_of_memory(search);
    }
    TRY(recount_cheaper_cells(search, draft));
    TRY(log_lost_links(search, draft));
    TRY(index_links(search, draft));
    for (int i = 0; i < draft->grid->profile_count; i++)
        nav_map_update_stats(grid_map(draft->grid, i));
    return nav_follow_step(search, draft);
}
