// A view is what a task reads: one revision of a grid, as one body can move on it. It keeps a
// `search_chunk` for each chunk that the task touches, with the body's moves there and room for a
// solver's own state. So a task holds and clears only what it has touched.
//
// When memory runs out, a view answers with walls and marks its search as out of memory, which
// fails the task.
#pragma once

#include "base/arena.h"
#include "moves/move_masks.h"

typedef struct search_chunk search_chunk;
struct search_chunk {
    nav_cell pos; // in chunks
    const map_chunk *source;
    const move_masks *masks;
    bool prepared;              // the running solver has set up its state here
    bool listed;                // a field has listed these tiles, to work out their directions
    bool pending;               // a reachability flood has yet to spread from here
    uint64_t *reached;          // the rows of cells that such a flood has reached, or NULL
    const uint64_t *goal_cells; // the rows of cells where the search may end, or NULL
    union {
        struct {
            const jump_table *jumps;
            search_chunk *beside[4]; // by direction / 2
            struct node_table *nodes;
            const uint64_t *linked; // the rows of cells where a link begins, or NULL
            const uint64_t *copies; // those of copies from other floors, or NULL
        };
        struct sweep_tile *tiles[CHUNK_TILES];
    };
};

enum { VIEW_PAGE_SHIFT = 3, VIEW_PAGE = 1 << VIEW_PAGE_SHIFT, VIEW_PAGES = 32 };

typedef struct view_page {
    search_chunk *chunks[VIEW_PAGE * VIEW_PAGE];
    struct view_page *next, **slot;
} view_page;

typedef struct {
    const nav_grid *grid;
    const profile_map *map;
    grid_body body;
    map_reader reader;
    bool suits_jumps; // jump point search is the better solver here
    arena scratch;    // lasts until the view is rewound
    int64_t *spent;
    const struct region_map *regions;
    size_t labelled; // how many chunks have been labelled for `regions` so far
    struct kept_object *kept;
    view_page *used_pages;
    search_chunk outside;
    view_page *pages[VIEW_PAGES * VIEW_PAGES];
} grid_view;

// `grid` must outlive the view's use.
void nav_view_open(grid_view *view, const nav_grid *grid, const grid_body *body);
void nav_view_close(grid_view *view);

// Forgets every `search_chunk`, so that another solver can run.
void nav_view_rewind(grid_view *view);

// Takes over an object that the view's owner derived. It goes into a body cache for other tasks if
// one is given and has room, and lives at least as long as the view is open. NULL if memory runs
// out.
const void *nav_view_keep(grid_view *view, const lazy *body_cache, const void *object);

search_chunk *nav_view_add_chunk(grid_view *view, nav_cell chunk_pos);

static inline unsigned view_index(nav_cell chunk_pos, int shift, unsigned side) {
    return ((unsigned)chunk_pos.row >> shift) % side * side +
           ((unsigned)chunk_pos.col >> shift) % side;
}

static inline search_chunk *view_chunk(grid_view *view, nav_cell chunk_pos) {
    view_page *page = view->pages[view_index(chunk_pos, VIEW_PAGE_SHIFT, VIEW_PAGES)];
    search_chunk *found = page ? page->chunks[view_index(chunk_pos, 0, VIEW_PAGE)] : NULL;
    if (UNLIKELY(!found || !same_cell(found->pos, chunk_pos)))
        return nav_view_add_chunk(view, chunk_pos);
    return found;
}

static inline const move_masks *view_masks(grid_view *view, nav_cell cell) {
    return view_chunk(view, chunk_of(cell))->masks;
}

static inline bool view_stands(grid_view *view, nav_cell cell) {
    return masks_stands(view_masks(view, cell), cell);
}

static inline bool view_allows_link(grid_view *view, const directed_link *link) {
    return view_stands(view, link->ends[LINK_FROM]) && view_stands(view, link->ends[LINK_TO]);
}

// The point of a cell that the body's routes use.
static inline nav_point view_point(grid_view *view, nav_cell cell) {
    if (view->body.kind != BODY_DISC) return map_centre(view->map, cell);
    return masks_point(view_masks(view, cell), cell);
}

const jump_table *nav_view_jumps(grid_view *view, const search_chunk *chunk);
const tiled_moves *nav_view_tiled_moves(grid_view *view, const search_chunk *chunk, bool backward);
const direction_table *nav_view_directions(grid_view *view, const search_chunk *chunk);
const label_table *nav_view_labels(grid_view *view, const search_chunk *chunk);
