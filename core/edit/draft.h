// The next revision of a grid while it is being made. Ops write terrain and lists of obstacles into
// sites of the draft's own; then each of those is composed and compared with the one it replaces.
#pragma once

#include "search/task.h"

// What an op does to each chunk of an area.
typedef struct {
    enum { STROKE_SET, STROKE_PATCH, STROKE_ADD, STROKE_REMOVE } kind;
    box area, chunks;
    size_t next_chunk;
    const nav_op *op;
    outline outline;
    const obstacle *obstacle; // retained
} stroke;

typedef struct {
    const nav_grid *base;
    nav_grid *grid;
    const nav_op *ops;
    size_t op_count, next_op;
    bool require_open;
    ARRAY(stroke) strokes; // of the current op
    size_t next_stroke;
    ARRAY(site *) touched;
    size_t next_touched;
    box changed;
    bool crowded; // `require_open` does not hold
} draft;

// The ops have passed `nav_check_op`. `base` must outlive the draft.
nav_result nav_draft_begin(nav_search *search, draft *next, const nav_grid *base, const nav_op *ops,
                           size_t op_count);

// With NAV_OK, `grid` is complete. Only a bad cost in a patch is NAV_INVALID.
nav_result nav_draft_step(nav_search *search, draft *next);

// Releases the grid. A zeroed draft is fine, and so is beginning this one again.
void nav_draft_close(draft *next);

// Begins a draft of `base` in which `shapes` are walls, if there are any.
nav_result nav_draft_avoiding(nav_search *search, draft *next, const nav_grid *base,
                              const nav_shape *shapes, size_t count);

nav_result nav_check_op(nav_search *search, const nav_grid *grid, const nav_op *op);

// Updates the registries for the next op, and lists its strokes.
nav_result nav_plan_op(nav_search *search, draft *next, const nav_op *op);

// Applies a stroke to one site, whose `dirty` already holds `area`.
nav_result nav_apply_stroke(nav_search *search, const stroke *mark, site *own, box area);
