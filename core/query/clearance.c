// The exact Euclidean distance transform of Felzenszwalb and Huttenlocher (2012), measured to the
// walls' edges: first down each column, then by the lower envelope of parabolas along each row.
//
// Only the window's rows are measured. Walls are sought 64 columns at a time, past whole chunks of
// open ground, and a column outside the window counts only if its wall is nearer to the row than
// those of all columns between. So the cost follows the window, not the map.
#include "query/clearance.h"

#include "moves/cast.h"

static bool has_wall(const profile_map *map, nav_cell chunk_pos) {
    return map_chunk_at(map, chunk_pos)->cells->stats.walkable < CHUNK_CELLS;
}

// No cell of the window is further than this from a wall. All that is outside the map is wall.
static int32_t clearance_bound(const profile_map *map, box window) {
    nav_cell middle =
        chunk_of((nav_cell){(window.x0 + window.x1) / 2, (window.y0 + window.y1) / 2});
    int32_t half = (window.x1 - window.x0 + window.y1 - window.y0) / 2 + 2;
    for (int32_t away = 0;; away++)
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            nav_cell at = {middle.col + away * DX[direction], middle.row + away * DY[direction]};
            if (has_wall(map, at)) return half + (away + 1) * CHUNK * 3 / 2;
        }
}

void nav_clearance_begin(nav_search *search, clearance_transform *state, box window,
                         float *values) {
    const profile_map *map = search_view(search)->map;
    box band =
        box_overlap(box_grown(window, clearance_bound(map, window)), box_grown(map->bounds, 1));
    band = cells_of_chunks(chunks_of(band));
    size_t cols = (size_t)(band.x1 - band.x0);
    *state = (clearance_transform){
        .window = window,
        .band = band,
        .values = values,
        .row = window.y0,
        .columns = arena_take(&search->scratch, cols / CHUNK * sizeof *state->columns),
        .outer = arena_take(&search->scratch, cols * sizeof *state->outer),
        .heights = arena_take(&search->scratch, (cols + 1) * sizeof *state->heights),
        .starts = arena_take(&search->scratch, (cols + 1) * sizeof *state->starts),
        .apexes = arena_take(&search->scratch, (cols + 1) * sizeof *state->apexes),
    };
}

// For each column in `wanted`, finds the first wall from `row` on, upward or downward by `step`.
// The band's edge counts as one.
static void find_walls(nav_search *search, box band, int32_t chunk_col, uint64_t wanted,
                       int32_t row, int32_t step, int32_t found[CHUNK]) {
    map_reader *reader = &search_view(search)->reader;
    for (; wanted; row += step, spend(search, 10)) {
        bool is_inside = row >= band.y0 && row < band.y1;
        const cell_block *cells = read_cells(reader, (nav_cell){chunk_col, row >> CHUNK_SHIFT});
        if (is_inside && cells->stats.walkable == CHUNK_CELLS) {
            row = step > 0 ? row | CHUNK_MASK : row & ~CHUNK_MASK;
            continue;
        }
        uint64_t walls = is_inside ? wanted & ~cells->open[row & CHUNK_MASK] : wanted;
        for (wanted ^= walls; walls;) found[take_bit(&walls)] = row;
    }
}

static void advance_columns(nav_search *search, clearance_transform *state, int32_t index) {
    column_walls *own = &state->columns[index];
    int32_t chunk_col = (state->band.x0 >> CHUNK_SHIFT) + index, row = state->row;
    uint64_t passed = ALL_BITS;
    if (row == state->window.y0) {
        find_walls(search, state->band, chunk_col, ALL_BITS, row - 1, -1, own->above);
    } else {
        if (own->nearest_below >= row) return;
        passed = read_walls(&search_view(search)->reader, chunk_col, row - 1);
        for (uint64_t left = passed; left;) own->above[take_bit(&left)] = row - 1;
    }
    find_walls(search, state->band, chunk_col, passed, row, 1, own->below);
    own->nearest_above = INT32_MIN;
    own->nearest_below = INT32_MAX;
    for (int x = 0; x < CHUNK; x++) {
        own->nearest_above = MAX(own->nearest_above, own->above[x]);
        own->nearest_below = MIN(own->nearest_below, own->below[x]);
    }
}

// From here on `x` counts from the band's first column.
static int32_t rows_to_wall(const clearance_transform *state, int32_t x) {
    const column_walls *own = &state->columns[x >> CHUNK_SHIFT];
    return MIN(state->row - own->above[x & CHUNK_MASK], own->below[x & CHUNK_MASK] - state->row);
}

static double height_of(int32_t rows_away) {
    return rows_away == 0 ? 0 : (rows_away - 0.5) * (rows_away - 0.5);
}

// Lists the columns that count from `x` outward, and returns how many.
static int32_t list_outer_columns(const clearance_transform *state, int32_t x, int32_t step,
                                  int32_t *listed) {
    int32_t count = 0, least = INT32_MAX;
    for (; least && x >= 0 && x < state->band.x1 - state->band.x0; x += step) {
        const column_walls *own = &state->columns[x >> CHUNK_SHIFT];
        if (MIN(state->row - own->nearest_above, own->nearest_below - state->row) >= least) {
            x = step > 0 ? x | CHUNK_MASK : x & ~CHUNK_MASK;
        } else if (rows_to_wall(state, x) < least) {
            least = rows_to_wall(state, x);
            listed[count++] = x;
        }
    }
    return count;
}

// Each apex is to the east of the one before.
static inline void add_parabola(clearance_transform *state, int32_t apex, int32_t rows_away) {
    double height = height_of(rows_away), start = -INFINITY;
    for (; state->count; state->count--) {
        int32_t top = state->count - 1, last = state->apexes[top];
        start = (height - state->heights[top] + apex * apex - last * last) / (2 * (apex - last));
        if (start > state->starts[top]) break;
    }
    state->apexes[state->count] = apex;
    state->heights[state->count] = height;
    state->starts[state->count++] = start;
}

// Seen from another column, a wall is nearest at a column's edge, so the parabolas stand on those.
static void find_envelope(clearance_transform *state, int32_t first, int32_t end) {
    state->count = 0;
    for (int32_t i = list_outer_columns(state, first - 2, -1, state->outer); i--;)
        add_parabola(state, state->outer[i] + 1, rows_to_wall(state, state->outer[i]));
    for (int32_t x = first; x <= end; x++)
        add_parabola(state, x, MIN(rows_to_wall(state, x - 1), rows_to_wall(state, x)));
    int32_t count = list_outer_columns(state, end + 1, 1, state->outer);
    for (int32_t i = 0; i < count; i++)
        add_parabola(state, state->outer[i], rows_to_wall(state, state->outer[i]));
}

static void measure_row(clearance_transform *state, double cell_size) {
    int32_t first = state->window.x0 - state->band.x0, end = state->window.x1 - state->band.x0;
    find_envelope(state, first, end);
    for (int32_t x = first, at = 0; x < end; x++) {
        while (at + 1 < state->count && state->starts[at + 1] < x + 0.5) at++;
        double gap = x + 0.5 - state->apexes[at];
        double least = MIN(height_of(rows_to_wall(state, x)), gap * gap + state->heights[at]);
        state->values[x - first] = (float)(sqrt(least) * cell_size);
    }
}

// Thin walls lie between the transform's cells, so each cell looks for a nearer one by itself.
static nav_result measure_thin_walls(nav_search *search, clearance_transform *state) {
    double cell_size = search_grid(search)->def.cell_size;
    while (state->next_cell < state->window.x1 - state->window.x0) {
        nav_cell cell = {state->window.x0 + state->next_cell, state->row};
        float *value = &state->values[state->next_cell++];
        double limit = *value / cell_size + 1;
        if (*value > 0)
            *value = (float)(sqrt(nav_squared_clearance(&search_view(search)->reader,
                                                        centre_of(cell), limit)) *
                             cell_size);
        if (spend(search, (int64_t)(limit * (40 + limit / 2)))) return NAV_PENDING;
    }
    return NAV_OK;
}

nav_result nav_clearance_step(nav_search *search, clearance_transform *state) {
    int32_t cols = state->window.x1 - state->window.x0;
    for (; state->row < state->window.y1; state->row++, state->values += cols) {
        while (state->next_chunk < (state->band.x1 - state->band.x0) / CHUNK) {
            advance_columns(search, state, state->next_chunk++);
            if (spend(search, 20)) return NAV_PENDING;
        }
        if (!state->is_measured) {
            measure_row(state, search_grid(search)->def.cell_size);
            state->is_measured = true;
            if (spend(search, 20 * cols)) return NAV_PENDING;
        }
        if (search_view(search)->map->stats.has_shut_sides) TRY(measure_thin_walls(search, state));
        state->next_chunk = state->next_cell = 0;
        state->is_measured = false;
    }
    return NAV_OK;
}
