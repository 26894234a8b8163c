#include "edit/draft.h"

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
                              const nav_shape *shapes, size_t count) {
    if (!count) return NAV_OK;
    TRY(nav_check_count(search, "avoid", count, 0, NAV_MAX_PLACES));
    nav_op *ops = arena_take(&search->scratch, count * sizeof *ops);
    if (!ops) return NAV_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        if (nav_check_shape(search, base, &shapes[i])) return nav_blame(search, "avoid[%zu]", i);
        ops[i] = (nav_op){.kind = NAV_OP_SET, .set = {shapes[i], 0}};
    }
    return nav_draft_begin(search, next, base, ops, count);
}

static site *own_site(draft *next, nav_cell chunk) {
    nav_memory *memory = next->grid->memory;
    void **slot = nav_tree_slot(memory, &next->grid->ground.sites, chunk.col, chunk.row);
    if (!slot) return NULL;
    if (*slot && !is_shared(*slot)) return *slot;
    site *own = nav_site_copy(memory, *slot ? *slot : &nav_wall_site, chunk);
    if (!own) return NULL;
    release(*slot);
    return *slot = own;
}

static nav_result advance_stroke(nav_search *search, draft *next, stroke *mark) {
    while (mark->next_chunk < box_area(mark->chunks)) {
        nav_cell chunk = box_cell(mark->chunks, mark->next_chunk++);
        box area = box_overlap(mark->area, box_of_chunk(chunk));
        site *own = own_site(next, chunk);
        if (!own) return starve(search);
        if (box_is_empty(own->dirty) && !ARRAY_PUSH(&search->scratch, &next->touched, own))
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
        if (spend(search, 500)) return NAV_PENDING;
    }
}

typedef struct {
    box cells, walls; // around the cells that changed at all, and those that opened or closed
    bool cheaper, dearer;
    uint64_t risen[CHUNK];
} difference;

static void compare_cells(const cell_block *before, const site *own, difference *found) {
    const cell_block *after = own->cells;
    box chunk = box_of_chunk(own->chunk);
    uint64_t span = bit_span(own->dirty.x0 - chunk.x0, own->dirty.x1 - chunk.x0);
    for (int32_t row = own->dirty.y0; row < own->dirty.y1; row++) {
        int y = row & CHUNK_MASK;
        uint64_t flipped = before->open[y] ^ after->open[y];
        uint64_t fallen = nav_cells_dearer(before, after, y, span);
        uint64_t risen = found->risen[y] = nav_cells_dearer(after, before, y, span);
        nav_cell first = {chunk.x0, row};
        found->cheaper |= fallen || (flipped & after->open[y]);
        found->dearer |= risen != 0;
        found->walls = box_union(found->walls, box_of_bits(first, flipped));
        found->cells = box_union(found->cells, box_of_bits(first, flipped | fallen | risen));
    }
}

// Discards what the neighbours of a chunk derived from walls that changed in it.
static bool forget_around(draft *next, box walls) {
    surface *map = &next->grid->ground;
    box chunks = box_overlap(chunks_of(box_grown(walls, CHUNK)), map->chunks);
    for (nav_cell chunk = {0, chunks.y0}; chunk.row < chunks.y1; chunk.row++)
        for (chunk.col = chunks.x0; chunk.col < chunks.x1; chunk.col++) {
            if (!site_at(map, chunk)->cells->census.walkable) continue;
            site *own = own_site(next, chunk);
            if (!own) return false;
            nav_site_forget(own, walls);
        }
    release(lazy_get(&map->regions));
    atomic_store_explicit(&map->regions, NULL, memory_order_relaxed);
    return true;
}

static bool finish_site(draft *next, site *own) {
    nav_grid *grid = next->grid;
    if (next->require_open && nav_site_is_crowded(own, grid->tick)) next->crowded = true;
    if (!nav_site_compose(grid->memory, own)) return false;
    difference found = {0};
    compare_cells(site_at(&next->base->ground, own->chunk)->cells, own, &found);
    own->dirty = (box){0};
    nav_site_forget(own, found.cells);
    next->changed = box_union(next->changed, found.cells);
    if (found.cheaper) grid->ground.cheapened = grid->tick;
    if (found.dearer &&
        !nav_site_log_rises(grid->memory, own, found.risen, grid->tick, grid->ground.cheapened))
        return false;
    return box_is_empty(found.walls) || forget_around(next, found.walls);
}

static int64_t composing_effort(const site *own) {
    int64_t effort = 1500 + 2 * (int64_t)box_area(own->dirty);
    for (size_t i = 0; own->obstacles && i < own->obstacles->count; i++) {
        const outline *shape = &own->obstacles->items[i]->outline;
        effort += shape->count ? CHUNK * outline_effort(shape) : 5;
    }
    return effort;
}

nav_result nav_draft_step(nav_search *search, draft *next) {
    TRY(apply_ops(search, next));
    while (next->next_touched < next->touched.count) {
        site *own = next->touched.items[next->next_touched++];
        int64_t effort = composing_effort(own);
        if (!finish_site(next, own)) return starve(search);
        if (spend(search, effort)) return NAV_PENDING;
    }
    nav_surface_take_census(&next->grid->ground);
    return NAV_OK;
}
