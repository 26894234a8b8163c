// Visiting a tile. A pass runs down and up the rows at once, each row taking the least of itself
// and the row before plus a straight or diagonal step. The tile is then transposed, and the same
// pass runs along its columns, until one changes nothing.
#pragma once

#include "sweep/weights.h"

ALWAYS_INLINE row step_from(const pass_steps *steps, int k, int line, row distances) {
    return row_mask(row_add(distances, row_load(steps->weights[k] + line * TILE)),
                    steps->masks[k][line * steps->mask_stride]);
}

// The least of `next` and what the line before offers it. `line` is the number of the line before,
// and `next_line` where the weights of `next` lie.
ALWAYS_INLINE row relax(const pass_steps *steps, step_layout layout, int line, row distances,
                        int next_line, row next) {
    if (layout == BY_STEP) {
        next = row_min(next, step_from(steps, 0, line, distances));
        return row_min(row_min(next, row_down(step_from(steps, 1, line, distances))),
                       row_up(step_from(steps, 2, line, distances)));
    }
    unsigned open = steps->masks[0][line];
    int first = (layout == BY_SOURCE ? line : next_line) * TILE;
    row diagonal = row_load(steps->weights[1] + first);
    // The straight step is taken while the diagonal ones change lanes.
    next = row_min_where(next, row_add(distances, row_load(steps->weights[0] + first)), open);
    if (layout == BY_SOURCE) {
        row offers = row_mask(row_add(distances, diagonal), open);
        return row_min_where(next, row_min(row_down(offers), row_up(offers)), open);
    }
    row nearer =
        row_min(row_mask(row_down(distances), open >> 1), row_mask(row_up(distances), open << 1));
    return row_min_where(next, row_add(nearer, diagonal), open);
}

// The two directions share a loop because each waits on its own last row.
ALWAYS_INLINE bool run_both_ways(lane *distances, const pass_steps both[2], step_layout layout) {
    pass_steps on = both[ONWARD], back = both[BACK];
    // On simple ground they are the same, and saying so needs fewer registers.
    if (layout != BY_STEP) memcpy(back.weights, on.weights, sizeof on.weights);
    row onward = row_load(distances), backward = row_load(distances + TILE_MASK * TILE);
    vector changed = {0};
    UNROLL_PASS
    for (int i = 0; i < TILE_MASK; i++) {
        lane *ahead = distances + (i + 1) * TILE, *behind = distances + (TILE_MASK - 1 - i) * TILE;
        row before = row_load(ahead);
        row_store(ahead, onward = relax(&on, layout, i, onward, i + 1, before));
        changed = note_change(changed, before, onward);
        before = row_load(behind);
        row_store(behind, backward = relax(&back, layout, TILE_MASK - i, backward,
                                           TILE_MASK - 1 - i, before));
        changed = note_change(changed, before, backward);
    }
    return has_any_bit(changed);
}

static bool run_pass(lane *distances, const tile_weights *weighed, int lines) {
    const pass_steps *both = weighed->passes[lines];
    if (weighed->layout == BY_SOURCE) return run_both_ways(distances, both, BY_SOURCE);
    if (weighed->layout == BY_TARGET) return run_both_ways(distances, both, BY_TARGET);
    return run_both_ways(distances, both, BY_STEP);
}

// `end` is ONWARD for the first line and BACK for the last: where the pass in that direction
// starts.
ALWAYS_INLINE lane *edge_of(sweep_tile *tile, int lines, int end) {
    return (lane *)(void *)tile->edges + (2 * lines + end) * TILE;
}

static void load_edges(sweep_tile *tile) {
    const lane *distances = tile->distances ? tile->distances : unreached_tile;
    for (int end = ONWARD; end <= BACK; end++) {
        row_store(edge_of(tile, BY_ROWS, end), row_load(distances + end * TILE_MASK * TILE));
        row_store(edge_of(tile, BY_COLUMNS, end), row_splat(UNREACHED));
        for (int y = 0; tile->distances && y < TILE; y++)
            edge_of(tile, BY_COLUMNS, end)[y] = distances[y * TILE + end * TILE_MASK];
    }
}

ALWAYS_INLINE void take_offers(sweep_tile *tile, int lines, lane *distances) {
    for (int end = ONWARD; end <= BACK; end++) {
        lane *line = distances + end * TILE_MASK * TILE;
        row_store(line, row_min(row_load(line), row_load(edge_of(tile, lines, end))));
    }
}

// A pass leaves its own straight steps settled if a sideways step is open wherever both its ends
// are, so one pass with no change is then proof of a fixed point. Other moves need two. On open
// ground of one cost, every cheapest way lies within one of the first two passes.
ALWAYS_INLINE void settle(const tile_sweep *sweep, sweep_tile *tile, const tile_weights *weighed,
                          lane *forms[2]) {
    int needed = sweep->irregular ? 2 : 1, lines = BY_ROWS;
    if (tile->offered & 1 << BY_ROWS) take_offers(tile, BY_ROWS, forms[BY_ROWS]);
    if (tile->offered & 1 << BY_COLUMNS) {
        lines = BY_COLUMNS;
        transpose_tile(forms[BY_COLUMNS], forms[BY_ROWS]);
        take_offers(tile, BY_COLUMNS, forms[BY_COLUMNS]);
    }
    tile->offered = 0;
    run_pass(forms[lines], weighed, lines);
    if (weighed->is_open_ground) {
        transpose_tile(forms[!lines], forms[lines]);
        if (run_pass(forms[!lines], weighed, !lines)) transpose_tile(forms[lines], forms[!lines]);
        return;
    }
    for (int quiet = 0; quiet < needed;) {
        transpose_tile(forms[!lines], forms[lines]);
        lines = !lines;
        quiet = run_pass(forms[lines], weighed, lines) ? 0 : quiet + 1;
    }
}

// The octile distances to an area from the line of cells that starts at `first`, in octile units.
// The area's bounds include their last cells.
ALWAYS_INLINE row walk_line(const tile_sweep *sweep, nav_cell first, int lines, box area) {
    static const _Alignas(64)
        lane offsets[TILE] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const int32_t bias = 2 * NAV_MAX_SIDE; // keeps the lanes positive
    row along = row_add(row_load(offsets), row_splat((lane)bias));
    int32_t low = lines == BY_ROWS ? area.x0 - first.col : area.y0 - first.row;
    int32_t high = lines == BY_ROWS ? area.x1 - first.col : area.y1 - first.row;
    int32_t gap = lines == BY_ROWS ? MAX(first.row, area.y0) - MIN(first.row, area.y1)
                                   : MAX(first.col, area.x0) - MIN(first.col, area.x1);
    row across = row_splat((lane)gap);
    row aside = row_subtract(row_max(along, row_splat((lane)(bias + low))),
                             row_min(along, row_splat((lane)(bias + high))));
    row saved =
        row_times(row_min(aside, across), (lane)(2 * OCTILE_STRAIGHT - sweep->octile_diagonal));
    return row_subtract(row_times(row_add(aside, across), OCTILE_STRAIGHT), saved);
}

// How far each lane of `first` + `steps` lies outside a range.
ALWAYS_INLINE row gaps_outside(int32_t first, row steps, int32_t low, int32_t high) {
    const int32_t bias = 4 * NAV_MAX_SIDE; // keeps the lanes positive
    row at = row_add(steps, row_splat((lane)bias));
    return row_subtract(row_max(at, row_splat((lane)(bias + low - first))),
                        row_min(at, row_splat((lane)(bias + high - first))));
}

// As `sweep_estimate` on hexagons, for the line of cells that starts at `first`. That is a tile's
// edge, so it starts on an even col or row.
static row hex_estimate_line(const tile_sweep *sweep, nav_cell first, int lines) {
    static const _Alignas(64)
        lane counting[TILE] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
             shifts[2][TILE] = {{0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1},
                                {1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0}};
    const goal_set *goals = sweep->goals;
    bool by_cols = nav_shifts_cols(goals->measure), crosses_lines = by_cols == (lines == BY_ROWS);
    int shift = nav_cell_shift(goals->measure, first);
    row line_steps = crosses_lines ? row_load(counting) : row_splat(0);
    row half_cells = crosses_lines
                         ? row_load(shifts[shift])
                         : row_add(row_times(row_load(counting), 2), row_splat((lane)shift));
    row least = row_splat((lane)(sweep->max_octile / OCTILE_STRAIGHT));
    for (const box *area = goals->boxes; area < goals->boxes + goals->box_count; area++) {
        half_cell_span span = span_along_lines(goals->measure, *area);
        row along =
            gaps_outside(2 * (by_cols ? first.row : first.col), half_cells, span.first, span.last);
        row across = by_cols ? gaps_outside(first.col, line_steps, area->x0, area->x1 - 1)
                             : gaps_outside(first.row, line_steps, area->y0, area->y1 - 1);
        row diagonal = row_shift_down(row_add(row_add(along, across), row_splat(1)), 1);
        least = row_min(least, row_max(across, diagonal));
    }
    return row_times(least, (lane)(OCTILE_STRAIGHT * sweep->octile_weight));
}

static row shorten_line(const tile_sweep *sweep, nav_cell first, int lines, row direct) {
    const shortcut_bounds *bounds = sweep->goals->shortcuts;
    row least = direct;
    for (int i = 0; i < bounds->count; i++) {
        box area = {bounds->x0[i], bounds->y0[i], bounds->x1[i], bounds->y1[i]};
        least = row_min(least, row_add(walk_line(sweep, first, lines, area),
                                       row_splat((lane)bounds->remainders[i])));
    }
    row saved = row_shift_down(row_subtract(direct, least), 4);
    return row_add(least, row_times(saved, (lane)bounds->direct_share));
}

// As `sweep_estimate`, for the line of cells that starts at `first`.
ALWAYS_INLINE row estimate_line(const tile_sweep *sweep, nav_cell first, int lines) {
    const goal_set *goals = sweep->goals;
    if (UNLIKELY(goals->floors)) first = flat_cell(goals->floors, first);
    if (UNLIKELY(goals->measure)) return hex_estimate_line(sweep, first, lines);
    row least = row_splat((lane)sweep->max_octile);
    for (int i = 0; i < goals->box_count; i++) {
        box area = goals->boxes[i];
        area.x1--, area.y1--;
        least = row_min(least, walk_line(sweep, first, lines, area));
    }
    if (UNLIKELY(goals->shortcuts)) least = shorten_line(sweep, first, lines, least);
    return row_times(least, (lane)sweep->octile_weight);
}

// The same by landmarks. It is capped, so that adding a distance cannot wrap.
ALWAYS_INLINE row landmark_line(const landmark_bound *bound, const border_side *side) {
    uint16_t gaps[TILE] = {0};
#pragma GCC unroll 4
    for (int k = 0; k < LANDMARKS; k++)
        for (int i = 0; i < TILE; i++)
            gaps[i] = (uint16_t)MAX(gaps[i], gap_outside(side->to[k][i], &bound->goal_range, k));
    int shift = bound->table->shift;
    row capped = row_min(row_of_shorts(gaps), row_splat((UNREACHED / 2) >> shift));
    EACH_VECTOR(i) capped.vectors[i] <<= shift;
    return capped;
}

ALWAYS_INLINE sweep_tile *tile_beside(tile_sweep *sweep, sweep_tile *tile, int direction) {
    if (!tile->around[direction]) {
        nav_cell cell = {tile->first.col + TILE * DX[direction],
                         tile->first.row + TILE * DY[direction]};
        tile->around[direction] = nav_sweep_tile(sweep, cell);
    }
    return tile->around[direction];
}

ALWAYS_INLINE void offer_side(tile_sweep *sweep, sweep_tile *tile, const tile_weights *weighed,
                              const lane *form, int lines, int way) {
    int line = way == ONWARD ? TILE_MASK : 0;
    const pass_steps *steps =
        weighed->layout == BY_TARGET ? &weighed->beyond[lines][way] : &weighed->passes[lines][way];
    row limit = row_splat((lane)sweep->limit);
    row offers = relax(steps, weighed->layout, line, row_load(form + line * TILE), 0, limit);
    if (!row_less(offers, limit)) return;
    sweep_tile *next = tile_beside(sweep, tile, PASS_DIRECTIONS[lines][way][0]);
    if (UNLIKELY(!next)) return;
    lane *edge = edge_of(next, lines, way);
    unsigned better = row_less(offers, row_min(row_load(edge), limit));
    if (!better) return;
    row_store(edge, row_min(row_load(edge), row_mask(offers, better)));
    next->offered |= (uint8_t)(1 << lines);
    if (sweep->goals) {
        row estimates = estimate_line(sweep, first_beyond(tile, lines, way), lines);
        if (tile->border)
            estimates = row_max(
                estimates, landmark_line(&sweep->bound,
                                         &tile->border->sides[PASS_DIRECTIONS[lines][way][0] / 2]));
        offers = row_add(offers, estimates);
    }
    sweep_queue(sweep, next, row_least(row_mask(offers, better)));
}

// `k` is 1 for the first lane and 2 for the last.
ALWAYS_INLINE void offer_corner(tile_sweep *sweep, sweep_tile *tile, const tile_weights *weighed,
                                int way, int k) {
    const pass_steps *steps = &weighed->passes[BY_ROWS][way];
    int y = way == ONWARD ? TILE_MASK : 0, x = k == 1 ? 0 : TILE_MASK, index = y * TILE + x;
    int direction = PASS_DIRECTIONS[BY_ROWS][way][k];
    if (!has_bit(weighed->moves->diagonal[direction / 2][x], y)) return;
    nav_cell cell = stepped((nav_cell){tile->first.col + x, tile->first.row + y}, direction);
    uint64_t weight = weighed->layout == BY_TARGET
                          ? weigh(cells_open_cost(block_near(sweep, tile, cell),
                                                  index_in_chunk(cell.col, cell.row)),
                                  sweep->scales[1])
                          : steps->weights[k][index];
    uint64_t offer = ((const lane *)tile->distances)[index] + weight;
    if (offer >= sweep->limit) return;
    sweep_tile *next = tile_beside(sweep, tile, direction);
    if (UNLIKELY(!next) || offer >= edge_of(next, BY_ROWS, way)[TILE_MASK - x]) return;
    edge_of(next, BY_ROWS, way)[TILE_MASK - x] = (lane)offer;
    next->offered |= 1 << BY_ROWS;
    uint64_t estimate = sweep_estimate(sweep, cell);
    if (tile->border)
        estimate =
            MAX(estimate, landmark_estimate(&sweep->bound, &tile->border->corners[direction / 2]));
    sweep_queue(sweep, next, offer + estimate);
}

static void find_arrival(tile_sweep *sweep, const sweep_tile *tile) {
    const lane *distances = tile->distances;
    const mask_word *goals = mask_words_of(tile->chunk->goal_cells, tile->first);
    for (int y = 0; y < TILE; y++)
        for (uint64_t left = goals[y * MASK_STRIDE]; left;) {
            int x = take_bit(&left);
            if (distances[y * TILE + x] >= MIN(sweep->best, sweep->limit)) continue;
            sweep->best = distances[y * TILE + x];
            sweep->arrival = (nav_cell){tile->first.col + x, tile->first.row + y};
        }
}

ALWAYS_INLINE bool nears_range(const lane *distances) {
    vector bits = {0};
    for (int i = 0; i < TILE_CELLS; i += TILE)
        bits = note_change(bits, row_load(distances + i), row_splat(0));
    return has_any_bit(bits & (UNREACHED / 2));
}

static void visit(tile_sweep *sweep, sweep_tile *tile) {
    tile_weights weighed;
    _Alignas(64) lane columns[TILE_CELLS];
    lane *forms[2] = {tile->distances, columns};
    weigh_tile(sweep, tile, &weighed);
    if (tile->border) prefetch(tile->border, sizeof *tile->border);
    settle(sweep, tile, &weighed, forms);
    if (UNLIKELY(nears_range(forms[BY_ROWS]))) sweep->overflowed = true;
    if (tile->chunk->goal_cells) find_arrival(sweep, tile);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        int lines = i / 2, way = i % 2;
        row_store(edge_of(tile, lines, way), row_load(forms[lines] + way * TILE_MASK * TILE));
        offer_side(sweep, tile, &weighed, forms[lines], lines, way);
        offer_corner(sweep, tile, &weighed, way, 1 + lines);
    }
}
