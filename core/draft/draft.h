// The next revision of a grid while it is being made. Each op becomes strokes, which write terrain
// and lists of obstacles into chunks of the draft's own; then each of those is composed and
// compared with the one it replaces.
#pragma once

#include "draft/follow.h"
#include "map/check_shape.h"

typedef enum {
    STROKE_SHAPE,  // paints the op's cost or exits
    STROKE_PATCH,  // copies the op's values
    STROKE_OPEN,   // lays the ground of a new profile
    STROKE_ERASE,  // leaves walls with no floor
    STROKE_ADD,    // lists an obstacle
    STROKE_REMOVE, // and unlists it
    STROKE_TOUCH,  // changes nothing, but has the followers look at the chunk
    STROKE_SHIFT,  // drops the chunks that have left the window; it has no area
} stroke_kind;

// A cell or chunk of one profile.
typedef struct {
    int profile;
    nav_cell at;
} profile_cell;

// What an op does to each chunk of an area, on one profile.
typedef struct {
    stroke_kind kind;
    int profile, floor;
    bool edges_dirty; // it may change what lies between cells
    box area, chunks;
    size_t next_chunk;
    const nav_op *op;
    outline outline;
    const obstacle *obstacle; // retained
} draft_stroke;

// Zeroed, the op has not begun.
typedef struct {
    bool is_unfinished;
    bool has_moved_window;
    registry_cursor obstacles;
} op_progress;

typedef struct grid_draft {
    const nav_grid *base;
    nav_grid *grid;
    const nav_op *ops;
    size_t op_count, next_op, current_op;
    bool require_open;
    // An op on all obstacles is planned a few at a time, between their strokes.
    op_progress progress;
    ARRAY(draft_stroke) strokes; // of the current op
    size_t next_stroke;
    ARRAY(profile_cell) touched; // chunks
    size_t next_touched;
    bool paid;                    // the work of composing that chunk has been counted
    uint32_t relinked;            // the profiles whose links changed
    link_indexer indexer;         // of the first of them
    ARRAY(profile_cell) unlinked; // the ends of the links that went or got dearer
    bool has_shifted;             // the window moved
    size_t recounted;             // chunks compared with the bake since it moved
    follow_state follow;
    box changed;
    bool covers_blocked; // `require_open` does not hold
} grid_draft;

// The ops have passed `nav_check_op`. `base` must outlive the draft.
nav_result nav_draft_begin(nav_search *search, grid_draft *draft, const nav_grid *base,
                           const nav_op *ops, size_t op_count);

// With NAV_OK, `grid` is complete. NAV_INVALID is about `current_op`: a bad value in a patch, or
// a profile of the wrong kind.
nav_result nav_draft_step(nav_search *search, grid_draft *draft);

// Releases the grid. A zeroed draft is fine, and so is beginning this one again.
void nav_draft_close(grid_draft *draft);

// Begins a draft in which the shapes in `set.shape` of `ops` are walls on one profile. No other
// profile of the result may be read. The rest of each op is written here; the ops and the pointer
// to the name must outlive the draft.
nav_result nav_draft_walling(nav_search *search, grid_draft *draft, const nav_grid *base,
                             const char *const *profile, nav_op *ops, size_t count);

// Begins such a draft of `base` in which `shapes` are walls, if there are any.
nav_result nav_draft_avoiding(nav_search *search, grid_draft *draft, const nav_grid *base,
                              const char *profile, const nav_shape *shapes, size_t count);

// Counts again what each follower has that is cheaper than in the bake, after `grid` got a new one.
// `done` starts at 0.
nav_result nav_recount_followers(nav_search *search, nav_grid *grid, size_t *done);

// As the daemon's API has it, or NULL if there is no such kind.
const char *nav_op_name(nav_op_kind kind);
nav_result nav_check_op(nav_search *search, const nav_grid *grid, const nav_op *op);

// Updates the registries for the next op, and lists its strokes. If it sets
// `progress.is_unfinished`, it must be called again for the same op once they are applied.
nav_result nav_plan_op(nav_search *search, grid_draft *draft, const nav_op *op);

// Applies a stroke to one chunk, whose `dirty` already holds `area`.
nav_result nav_apply_stroke(nav_search *search, const draft_stroke *stroke, map_chunk *chunk,
                            box area);
