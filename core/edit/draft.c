#include "edit/draft.h"

#include "bake/table.h"
#include "grid/edges.h"
#include "search/input.h"

nav_result nav_draft_begin(nav_search *search, draft *next, const nav_grid *base, const nav_op *ops,
                           size_t op_count) {
    nav_draft_close(next);
    *next = (draft){.base = base,
                    .ops = ops,
                    .op_count = op_count,
                    .strokes = next->strokes,
                    .touched = next->touched,
                    .grid = nav_grid_copy(base)};
    if (!next->grid) return starve(search);
    next->grid->tick++;
    next->grid->def.revision++;
    return NAV_OK;
}

static void drop_strokes(draft *next) {
    for (size_t i = 0; i < next->strokes.count; i++) release(next->strokes.items[i].obstacle);
    next->strokes.count = next->next_stroke = 0;
}

void nav_draft_close(draft *next) {
    drop_strokes(next);
    release(next->grid);
    next->grid = NULL;
    next->touched.count = 0;
}

nav_result nav_draft_avoiding(nav_search *search, draft *next, const nav_grid *base,
                              const char *profile, const nav_shape *shapes, size_t count) {
    if (!count) return NAV_OK;
    TRY(nav_check_count(search, "avoid", count, 0, NAV_MAX_PLACES));
    nav_op *ops = arena_take(&search->scratch, count * sizeof *ops);
    const char **name = arena_take(&search->scratch, sizeof *name);
    if (!ops || !name) return NAV_NO_MEMORY;
    *name = profile;
    for (size_t i = 0; i < count; i++) {
        if (nav_check_shape(search, base, &shapes[i])) return nav_blame(search, "avoid[%zu]", i);
        ops[i] = (nav_op){.kind = NAV_OP_SET, .set = {shapes[i], 0}, .profiles = {name, 1}};
    }
    return nav_draft_begin(search, next, base, ops, count);
}

static site *own_site(nav_memory *memory, surface *map, nav_cell chunk) {
    void **slot = nav_tree_slot(memory, &map->sites, chunk.col, chunk.row);
    if (!slot) return NULL;
    if (*slot && !is_shared(*slot)) return *slot;
    site *own = nav_site_copy(memory, *slot ? *slot : &nav_wall_site, chunk);
    if (!own) return NULL;
    release(*slot);
    return *slot = own;
}

static bool shift_window(nav_memory *memory, surface *map) {
    box old = map->chunks;
    map->chunks = chunks_of(map->bounds);
    nav_surface_forget_regions(map);
    for (size_t i = 0; i < box_area(old); i++) {
        nav_cell chunk = box_cell(old, i);
        if (box_holds(map->chunks, chunk)) continue;
        void **slot = nav_tree_slot(memory, &map->sites, chunk.col, chunk.row);
        if (!slot) return false;
        release(*slot);
        *slot = NULL;
        nav_tree_prune(&map->sites, chunk.col, chunk.row);
    }
    return true;
}

static nav_result advance_stroke(nav_search *search, draft *next, stroke *mark) {
    surface *map = grid_surface(next->grid, mark->profile);
    if (mark->kind == STROKE_SHIFT) {
        next->changed = map->bounds;
        next->has_shifted = true;
        return shift_window(next->grid->memory, map) ? NAV_OK : starve(search);
    }
    while (mark->next_chunk < box_area(mark->chunks)) {
        nav_cell chunk = box_cell(mark->chunks, mark->next_chunk++);
        box area = box_overlap(mark->area, box_of_chunk(chunk));
        site *own = own_site(next->grid->memory, map, chunk);
        if (!own) return starve(search);
        if (box_is_empty(own->dirty) &&
            !ARRAY_PUSH(&search->scratch, &next->touched, (spot){mark->profile, chunk}))
            return NAV_NO_MEMORY;
        own->dirty = box_union(own->dirty, area);
        TRY(nav_apply_stroke(search, mark, own, area));
        if (spend(search, 500)) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result apply_ops(nav_search *search, draft *next) {
    for (;;) {
        for (; next->next_stroke < next->strokes.count; next->next_stroke++)
            TRY(advance_stroke(search, next, &next->strokes.items[next->next_stroke]));
        drop_strokes(next);
        if (next->next_op == next->op_count) return NAV_OK;
        TRY(nav_plan_op(search, next, &next->ops[next->next_op++]));
        // A polygon's first chunk is paid for beforehand, so that a small budget does not start it.
        const stroke *last =
            next->strokes.count ? &next->strokes.items[next->strokes.count - 1] : NULL;
        if (spend(search, 500 + (last ? CHUNK * outline_effort(&last->outline) : 0)))
            return NAV_PENDING;
    }
}

typedef struct {
    box cells, walls; // around the cells that changed at all, and those that opened or closed
    bool cheaper, dearer, reshaped;
    uint64_t risen[CHUNK], sloped[CHUNK];
} difference;

static void compare_sites(const surface *map, const site *old, const site *own, difference *found) {
    const cell_block *before = old->cells, *after = own->cells;
    box chunk = box_of_chunk(own->chunk);
    uint64_t span = bit_span(own->dirty.x0 - chunk.x0, own->dirty.x1 - chunk.x0);
    for (int32_t row = own->dirty.y0; row < own->dirty.y1; row++) {
        int y = row & CHUNK_MASK;
        uint64_t opened, flipped = before->open[y] ^ after->open[y];
        uint64_t walls = flipped | nav_edges_differing(old, own, y, &opened);
        uint64_t moved = nav_heights_differing(old, own, y);
        uint64_t sloped = found->sloped[y] =
            map->climb_cost > 0 ? moved & after->open[y] : 0; // dearer one way, cheaper the other
        uint64_t fallen = nav_cells_dearer(before, after, y, span) | sloped;
        uint64_t risen = found->risen[y] = nav_cells_dearer(after, before, y, span) | sloped;
        nav_cell first = {chunk.x0, row};
        found->cheaper |= fallen || ((flipped | opened) & after->open[y]);
        found->dearer |= risen != 0;
        found->reshaped |= sloped != 0;
        found->walls = box_union(found->walls, box_of_bits(first, walls));
        found->cells = box_union(found->cells, box_of_bits(first, walls | moved | fallen | risen));
    }
}

// Discards what the neighbours of a chunk derived from walls that changed in it.
static bool forget_around(nav_memory *memory, surface *map, box walls) {
    box chunks = box_overlap(chunks_of(box_grown(walls, CHUNK)), map->chunks);
    for (nav_cell chunk = {0, chunks.y0}; chunk.row < chunks.y1; chunk.row++)
        for (chunk.col = chunks.x0; chunk.col < chunks.x1; chunk.col++) {
            if (!site_at(map, chunk)->cells->census.walkable) continue;
            site *own = own_site(memory, map, chunk);
            if (!own) return false;
            nav_site_forget(own, walls);
        }
    nav_surface_forget_regions(map);
    return true;
}

// No path from before the map last got cheaper is fresh, so older rises are dropped. Watches still
// need those of this edit.
static bool log_rises(const nav_grid *grid, const surface *map, site *own, rise_kind kind,
                      const uint64_t rows[CHUNK]) {
    return nav_site_log_rises(grid->memory, own, kind, rows, grid->tick,
                              MIN(map->cheapened, grid->tick - 1));
}

static bool finish_site(draft *next, int profile, site *own) {
    nav_grid *grid = next->grid;
    surface *map = grid_surface(grid, profile);
    if (next->require_open && nav_site_is_crowded(own, grid->tick, map->has_relief))
        next->crowded = true;
    if (!nav_site_compose(grid->memory, own, map->has_relief)) return false;
    if (own->rough && !nav_site_find_edges(grid, map, own)) return false;
    difference found = {0};
    bool existed = profile < next->base->profile_count;
    const site *old =
        existed ? site_at(grid_surface(next->base, profile), own->chunk) : &nav_wall_site;
    compare_sites(map, old, own, &found);
    if (map->bake && !next->has_shifted)
        map->undercuts +=
            nav_count_undercuts(map, own, own->dirty) - nav_count_undercuts(map, old, own->dirty);
    own->dirty = (box){0};
    own->rough = false;
    nav_site_forget(own, found.cells);
    next->changed = box_union(next->changed, box_overlap(found.cells, map->bounds));
    if (found.cheaper) map->cheapened = grid->tick;
    if (found.dearer && !log_rises(grid, map, own, RISE_ENTERING, found.risen)) return false;
    if (found.reshaped && !log_rises(grid, map, own, RISE_LEAVING, found.sloped)) return false;
    return box_is_empty(found.walls) || forget_around(grid->memory, map, found.walls);
}

static bool finish_links(draft *next) {
    nav_grid *grid = next->grid;
    for (const spot *gone = next->unlinked.items; next->unlinked.count;
         next->unlinked.count--, gone++) {
        surface *map = grid_surface(grid, gone->profile);
        if (!box_holds(map->bounds, gone->at)) continue;
        uint64_t rows[CHUNK] = {0};
        rows[gone->at.row & CHUNK_MASK] = bit(gone->at.col & CHUNK_MASK);
        site *own = own_site(grid->memory, map, chunk_of(gone->at));
        if (!own || !log_rises(grid, map, own, RISE_LINK, rows)) return false;
    }
    for (uint64_t profiles = next->relinked; profiles;) {
        int profile = take_bit(&profiles);
        surface *map = grid_surface(grid, profile);
        release(map->hops);
        nav_surface_forget_regions(map);
        if (!nav_hops_create(grid->memory, &grid->links, profile, &map->hops)) return false;
        map->has_short_cut = map->bake && nav_has_short_cut(map);
    }
    return true;
}

// A window that moves drops and makes whole sites, so no running count holds.
static nav_result recount_undercuts(nav_search *search, draft *next) {
    surface *map = &next->grid->ground;
    if (!map->bake || !next->has_shifted) return NAV_OK;
    if (!next->recounted) map->undercuts = 0;
    while (next->recounted < box_area(map->chunks)) {
        nav_cell chunk = box_cell(map->chunks, next->recounted++);
        map->undercuts += nav_count_undercuts(map, site_at(map, chunk), box_of_chunk(chunk));
        if (spend(search, 3000)) return NAV_PENDING;
    }
    return NAV_OK;
}

static int64_t composing_effort(const site *own) {
    return (own->rough ? 50000 : 1500) + 2 * (int64_t)box_area(own->dirty) + own->obstacles.effort;
}

nav_result nav_draft_step(nav_search *search, draft *next) {
    TRY(apply_ops(search, next));
    while (next->next_touched < next->touched.count) {
        spot chunk = next->touched.items[next->next_touched];
        site *own = (site *)site_at(grid_surface(next->grid, chunk.profile), chunk.at);
        next->paid = !next->paid && spend(search, composing_effort(own));
        if (next->paid) return NAV_PENDING;
        next->next_touched++;
        bool has_left_window = box_is_empty(own->dirty);
        if (!has_left_window && !finish_site(next, chunk.profile, own)) return starve(search);
    }
    TRY(recount_undercuts(search, next));
    if (!finish_links(next)) return starve(search);
    for (int i = 0; i < next->grid->profile_count; i++)
        nav_surface_take_census(grid_surface(next->grid, i));
    return NAV_OK;
}
