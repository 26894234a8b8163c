#include "body/view.h"

#include "base/shelf.h"

// Jump point search pays for each corner, and sweeps for each cell. They break even at about one
// corner in this many cells.
enum { CELLS_PER_CORNER = 9 };

typedef struct kept_object {
    struct kept_object *next;
    const void *object;
} kept_object;

// A sweep also follows only a few bends in each pass, so it is poor in passages one cell wide.
static bool suits_jumps(const surface *map, const body *walker) {
    const census *totals = surface_census(map);
    bool is_cluttered = totals->corners > totals->walkable / CELLS_PER_CORNER;

    return has_one_cost(map) && walker->rule != NAV_DIAGONAL_NEVER &&
           (!is_cluttered || is_narrow(map));
}

void nav_view_open(view *scene, const nav_grid *grid, const body *walker) {
    nav_view_close(scene);
    scene->grid = grid;
    scene->map = grid_surface(grid, walker->profile);
    scene->walker = *walker;
    reader_open(&scene->cursor, scene->map);
    scene->suits_jumps = suits_jumps(scene->map, walker);
}

void nav_view_rewind(view *scene) {
    for (view_page *page = scene->used_pages; page; page = page->next) *page->slot = NULL;
    scene->used_pages = NULL;
    scene->outside = (plot){.site = &nav_wall_site, .passage = &nav_closed_passage};
    nav_arena_reset(&scene->scratch, SIZE_MAX);
}

void nav_view_close(view *scene) {
    if (!scene->grid) return;
    nav_view_rewind(scene);
    for (kept_object *next; scene->kept; scene->kept = next) {
        next = scene->kept->next;
        release(scene->kept->object);
        nav_free(scene->kept);
    }
    scene->regions = NULL;
    scene->labelled = 0;
    scene->grid = NULL;
}

static const void *or_starve(view *scene, const void *object, const lazy *fallback) {
    if (object) return object;
    *scene->scratch.starved = true;
    return fallback ? lazy_get(fallback) : NULL;
}

const void *nav_view_keep(view *scene, const lazy *shelf, const void *object) {
    nav_memory *memory = scene->grid->memory;
    if (object && nav_shelf_add(memory, shelf, scene->walker.key, object)) {
        release(object);
        return object;
    }
    kept_object *kept = object ? nav_alloc(memory, sizeof *kept) : NULL;
    if (!kept) {
        release(object);
        return or_starve(scene, NULL, NULL);
    }
    *kept = (kept_object){scene->kept, object};
    scene->kept = kept;
    return object;
}

static const jump_table *add_jumps(view *scene, const passage *way, const stencil *source) {
    *scene->spent += 3000;
    return lazy_set(&way->jumps, nav_jumps_create(scene->grid->memory, source));
}

static const passage *create_passage(view *scene, nav_cell chunk) {
    stencil source;
    *scene->spent += nav_stencil_fill(&source, &scene->cursor, &scene->walker, chunk);
    const passage *way = nav_passage_create(scene->grid->memory, &source, scene->walker.rule);
    if (way && scene->suits_jumps && !lazy_get(&way->jumps)) add_jumps(scene, way, &source);
    return way;
}

static const passage *find_passage(view *scene, const site *chunk) {
    if (!chunk->cells->census.walkable || scene->walker.kind == BODY_TOO_LARGE)
        return &nav_closed_passage;
    int level = 0;
    while (SHELF_REACH[level] < scene->walker.reach) level++;
    const passage *way = nav_shelf_find(&chunk->shelves[level], scene->walker.key);
    if (!way)
        way = nav_view_keep(scene, &chunk->shelves[level], create_passage(scene, chunk->chunk));
    return way ? way : &nav_closed_passage;
}

static view_page *page_of(view *scene, nav_cell chunk) {
    view_page **slot = &scene->pages[view_index(chunk, VIEW_PAGE_SHIFT, VIEW_PAGES)];
    if (*slot || !(*slot = arena_take_zeroed(&scene->scratch, sizeof **slot))) return *slot;
    (*slot)->slot = slot;
    (*slot)->next = scene->used_pages;
    return scene->used_pages = *slot;
}

plot *nav_view_add_plot(view *scene, nav_cell chunk) {
    view_page *page = box_holds(scene->map->chunks, chunk) ? page_of(scene, chunk) : NULL;
    plot *part = page ? arena_take(&scene->scratch, sizeof *part) : NULL;
    if (!part) return &scene->outside;
    const site *found = site_at(scene->map, chunk);
    *part =
        (plot){.chunk = chunk, .site = found, .passage = find_passage(scene, found), .tiles = {0}};
    *scene->spent += 40;
    return page->plots[view_index(chunk, 0, VIEW_PAGE)] = part;
}

const jump_table *nav_view_jumps(view *scene, const plot *part) {
    const jump_table *jumps = lazy_get(&part->passage->jumps);
    if (jumps) return jumps;
    stencil source;
    *scene->spent += nav_stencil_fill(&source, &scene->cursor, &scene->walker, part->chunk);
    return or_starve(scene, add_jumps(scene, part->passage, &source), &nav_closed_passage.jumps);
}

const tiled_moves *nav_view_tiled_moves(view *scene, const plot *part, bool backward) {
    const passage *way = part->passage;
    const lazy *slot = &way->tiled[backward && way->entries];
    if (lazy_get(slot)) return lazy_get(slot);
    *scene->spent += 1200;
    const tiled_moves *made =
        nav_tiled_moves_create(scene->grid->memory, passage_planes(way, backward));
    return or_starve(scene, lazy_set(slot, made), &nav_closed_passage.tiled[0]);
}

const label_table *nav_view_labels(view *scene, const plot *part) {
    const lazy *slot = &part->passage->labels;
    if (lazy_get(slot)) return lazy_get(slot);
    *scene->spent += 5000;
    return or_starve(scene, lazy_set(slot, nav_labels_create(scene->grid->memory, part->passage)),
                     &nav_closed_passage.labels);
}
