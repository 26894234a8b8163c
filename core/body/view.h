// One revision as one body finds it, for the length of a task. A view keeps a plot for each chunk
// that the task touches, with the body's moves there and room for a kernel's own state, so a task
// holds and clears only what it has touched.
//
// When memory runs out, a view answers with walls and starves its search.
#pragma once

#include "base/arena.h"
#include "body/passage.h"

typedef struct plot plot;
struct plot {
    nav_cell chunk;
    const site *site;
    const passage *passage;
    bool prepared;         // by the kernel that runs on the view
    bool listed;           // by a field, for its directions
    bool pending;          // in a flood, with
    uint64_t *reached;     // the rows of cells that it has reached, or NULL
    const uint64_t *goals; // the rows of cells where its search may end, or NULL
    union {
        struct {
            const jump_table *jumps;
            plot *beside[4]; // by direction / 2
            struct visits *visits;
            const uint64_t *linked; // the rows of cells where a hop begins, or NULL
        };
        struct tile *tiles[CHUNK_TILES];
    };
};

enum { VIEW_PAGE_SHIFT = 3, VIEW_PAGE = 1 << VIEW_PAGE_SHIFT, VIEW_PAGES = 32 };

typedef struct view_page {
    plot *plots[VIEW_PAGE * VIEW_PAGE];
    struct view_page *next, **slot;
} view_page;

typedef struct {
    const nav_grid *grid;
    const surface *map;
    body walker;
    reader cursor;
    bool suits_jumps; // jump point search is the better kernel here
    arena scratch;    // lasts until the view is rewound
    int64_t *spent;
    const struct region_map *regions;
    size_t labelled; // chunks, on the way to `regions`
    struct kept_object *kept;
    view_page *used_pages;
    plot outside;
    view_page *pages[VIEW_PAGES * VIEW_PAGES];
} view;

// `grid` must outlive the view's use.
void nav_view_open(view *scene, const nav_grid *grid, const body *walker);
void nav_view_close(view *scene);

// Forgets every plot, so that another kernel can run.
void nav_view_rewind(view *scene);

// Takes over an object that the view's owner derived. It goes on a shelf for other tasks if there
// is room, and lives at least as long as the view is open. NULL if memory runs out.
const void *nav_view_keep(view *scene, const lazy *shelf, const void *object);

plot *nav_view_add_plot(view *scene, nav_cell chunk);

static inline unsigned view_index(nav_cell chunk, int shift, unsigned side) {
    return ((unsigned)chunk.row >> shift) % side * side + ((unsigned)chunk.col >> shift) % side;
}

static inline plot *view_plot(view *scene, nav_cell chunk) {
    view_page *page = scene->pages[view_index(chunk, VIEW_PAGE_SHIFT, VIEW_PAGES)];
    plot *found = page ? page->plots[view_index(chunk, 0, VIEW_PAGE)] : NULL;
    if (UNLIKELY(!found || !same_cell(found->chunk, chunk))) return nav_view_add_plot(scene, chunk);
    return found;
}

static inline const passage *view_passage(view *scene, nav_cell cell) {
    return view_plot(scene, chunk_of(cell))->passage;
}

static inline bool view_stands(view *scene, nav_cell cell) {
    return passage_stands(view_passage(scene, cell), cell);
}

static inline bool view_takes(view *scene, const hop *jump) {
    return view_stands(scene, jump->ends[HOP_FROM]) && view_stands(scene, jump->ends[HOP_TO]);
}

// The point of a cell that the body's routes use.
static inline nav_point view_point(view *scene, nav_cell cell) {
    if (scene->walker.kind != BODY_DISC) return centre_of(cell);
    return passage_point(view_passage(scene, cell), cell);
}

const jump_table *nav_view_jumps(view *scene, const plot *part);
const tiled_moves *nav_view_tiled_moves(view *scene, const plot *part, bool backward);
const label_table *nav_view_labels(view *scene, const plot *part);
