#include "bake/subgoal_graph.h"

#include "search/hub_labels.h"

static size_t width_of(box area) {
    return (size_t)(area.x1 - area.x0);
}

static size_t height_of(box area) {
    return (size_t)(area.y1 - area.y0);
}

// Each function that a stage calls does one small part of it, and returns the work units spent.
static int64_t clear_row(nav_search *search, subgoal_graph *graph, size_t y) {
    (void)search;
    subgoal_grid *grid = graph->grid;
    size_t width = width_of(grid->bounds), first = y * width;
    memset(grid->jumps + first, 0, width * sizeof *grid->jumps);
    for (size_t i = first / 64; i <= (first + width) / 64; i++) grid->words[i] = (subgoal_word){0};
    return 20 + 2 * (int64_t)width;
}

static bool may_step(grid_view *view, nav_cell cell, int direction) {
    return masks_allows(view_masks(view, cell), cell, direction);
}

// With no diagonals: a route that comes along a column may have to turn here, because it could not
// have gone along the row first.
static bool forces_right_angle(grid_view *view, nav_cell cell, int ahead) {
    int behind = opposite(ahead);
    for (int across = EAST; across <= WEST && DY[ahead]; across += WEST - EAST)
        if (may_step(view, cell, across) && may_step(view, cell, behind) &&
            !(may_step(view, stepped(cell, behind), across) &&
              may_step(view, stepped(cell, across), behind)))
            return true;
    return false;
}

// Whether a route that comes to a subgoal in this direction may have to turn there, or take a link.
static bool is_jump_point(grid_view *view, nav_cell cell, int ahead) {
    for (int end = LINK_FROM; end <= LINK_TO; end++)
        EACH_LINK(link, view->map->links, end, cell, 1) {
            return true;
        }
    if (view->body.rule == NAV_DIAGONAL_NEVER) return forces_right_angle(view, cell, ahead);
    const jump_table *table = nav_view_jumps(view, view_chunk(view, chunk_of(cell)));
    int x = cell.col & CHUNK_MASK, y = cell.row & CHUNK_MASK;
    if (is_diagonal(ahead)) return has_bit(table->turns[ahead / 2][y], x);
    jump_line line = table->straight[ahead / 2][DX[ahead] ? y : x];
    return has_bit(line.left | line.right, DX[ahead] ? x : y);
}

static void find_right_angles(grid_view *view, const search_chunk *chunk, uint64_t rows[CHUNK]) {
    box area = box_of_chunk(chunk->pos);
    for (int y = 0; y < CHUNK; y++)
        for (uint64_t left = chunk->masks->stands[y]; left;) {
            int x = take_bit(&left);
            nav_cell cell = {area.x0 + x, area.y0 + y};
            if (forces_right_angle(view, cell, NORTH) || forces_right_angle(view, cell, SOUTH))
                rows[y] |= bit(x);
        }
}

// The cells that are a jump point for a scan in any direction.
static void find_jump_points(const jump_table *table, uint64_t rows[CHUNK]) {
    for (int x = 0; x < CHUNK; x++)
        for (int ahead = SOUTH; ahead < DIRECTIONS; ahead += 4)
            rows[x] |= table->straight[ahead / 2][x].left | table->straight[ahead / 2][x].right;
    nav_transpose_bits(rows);
    for (int y = 0; y < CHUNK; y++) {
        for (int ahead = EAST; ahead < DIRECTIONS; ahead += 4)
            rows[y] |= table->straight[ahead / 2][y].left | table->straight[ahead / 2][y].right;
        for (int i = 0; i < 4; i++) rows[y] |= table->turns[i][y];
    }
}

static void mark_subgoal(subgoal_grid *grid, nav_cell cell) {
    size_t index = box_index(grid->bounds, cell);
    grid->words[index / 64].cells |= bit((int)(index % 64));
}

static int64_t mark_chunk(nav_search *search, subgoal_graph *graph, size_t number) {
    grid_view *view = search_view(search);
    const search_chunk *chunk = view_chunk(view, box_cell(view->map->chunks, number));
    nav_cell first = {chunk->pos.col * CHUNK, chunk->pos.row * CHUNK};
    uint64_t rows[CHUNK] = {0};
    if (graph->grid->has_diagonals)
        find_jump_points(nav_view_jumps(view, chunk), rows);
    else
        find_right_angles(view, chunk, rows);
    for (int y = 0; y < CHUNK; y++)
        while (rows[y])
            mark_subgoal(graph->grid, (nav_cell){first.col + take_bit(&rows[y]), first.row + y});
    for (int end = LINK_FROM; end <= LINK_TO; end++)
        EACH_LINK(link, view->map->links, end, first, CHUNK_CELLS) {
            if (view_allows_link(view, link)) mark_subgoal(graph->grid, link->ends[end]);
        }
    return graph->grid->has_diagonals ? 3000 : 50000;
}

static int64_t number_word(nav_search *search, subgoal_graph *graph, size_t number) {
    subgoal_word *word = &graph->grid->words[number];
    word->first_number = (uint32_t)graph->vertices.count;
    for (uint64_t left = word->cells; left;) {
        nav_cell cell = box_cell(graph->grid->bounds, number * 64 + (size_t)take_bit(&left));
        ARRAY_PUSH(&search->scratch, &graph->vertices, (subgoal_vertex){.cell = cell});
    }
    return 5 + 10 * count_bits(word->cells);
}

// The jump from a cell that may step on to the cell `next`. A subgoal stands in for all that lies
// beyond it.
ALWAYS_INLINE uint8_t jump_through(grid_view *view, const subgoal_grid *grid, nav_cell next,
                                   int direction, bool finds_every_subgoal) {
    size_t index = box_index(grid->bounds, next);
    const uint8_t *onward = grid->jumps[index];
    int turn = leg_turn(grid);
    int branches = onward[turned(direction, -turn)] | onward[turned(direction, turn)];
    if (is_first_part(grid, direction) && branches & JUMP_FINDS) return JUMP_FINDS | 1;
    if (is_subgoal(grid, index) && (finds_every_subgoal || onward[direction] & JUMP_FINDS ||
                                    is_jump_point(view, next, direction)))
        return JUMP_FINDS | 1;
    return (uint8_t)(onward[direction] + ((onward[direction] & JUMP_STEPS) < JUMP_STEPS));
}

// A jump follows from those of the cell ahead, so rows and cells are taken against its direction,
// and the second parts of legs before the first.
static int64_t fill_jumps(nav_search *search, subgoal_graph *graph, size_t number,
                          bool finds_every_subgoal) {
    static const int ORDER[DIRECTIONS] = {SOUTH,      NORTH,      EAST,       WEST,
                                          SOUTH_EAST, SOUTH_WEST, NORTH_WEST, NORTH_EAST};
    grid_view *view = search_view(search);
    const subgoal_grid grid = *graph->grid;
    box bounds = grid.bounds, chunks = view->map->chunks;
    int direction = ORDER[number / height_of(bounds)], nth = (int)(number % height_of(bounds));
    int32_t row = DY[direction] > 0 ? bounds.y1 - 1 - nth : bounds.y0 + nth;
    bool eastward = DX[direction] > 0;
    for (int32_t i = 0; i < chunks.x1 - chunks.x0; i++) {
        nav_cell first = {(eastward ? chunks.x1 - 1 - i : chunks.x0 + i) * CHUNK, row};
        for (uint64_t left = view_masks(view, first)->moves[direction][row & CHUNK_MASK]; left;) {
            int x = eastward ? highest_bit(left) : lowest_bit(left);
            left ^= bit(x);
            nav_cell cell = {first.col + x, row};
            grid.jumps[box_index(bounds, cell)][direction] =
                jump_through(view, &grid, stepped(cell, direction), direction, finds_every_subgoal);
        }
    }
    return 20 + 3 * (int64_t)width_of(bounds);
}

static int64_t fill_jumps_for_edges(nav_search *search, subgoal_graph *graph, size_t number) {
    return fill_jumps(search, graph, number, true);
}

static int64_t fill_jumps_for_queries(nav_search *search, subgoal_graph *graph, size_t number) {
    return fill_jumps(search, graph, number, false);
}

static void add_links(nav_search *search, subgoal_graph *graph, nav_cell cell) {
    grid_view *view = search_view(search);
    for (int end = LINK_FROM; end <= LINK_TO; end++)
        EACH_LINK(link, view->map->links, end, cell, 1) {
            if (!view_allows_link(view, link)) continue;
            size_t index = box_index(graph->grid->bounds, link->ends[!end]);
            uint64_t weight =
                MIN(link_weight(link, sweep_unit(view->map)), (uint64_t)MAX_HUB_DISTANCE);
            ARRAY_PUSH(&search->scratch, &graph->edges,
                       (subgoal_edge){subgoal_number(graph->grid, index), (uint32_t)weight});
        }
}

static void add_to_fingerprint(subgoal_graph *graph, uint32_t high, uint32_t low) {
    graph->fingerprint = mix_bits(graph->fingerprint + ((uint64_t)high << 32 | low) + 1);
}

static int64_t connect_vertex(nav_search *search, subgoal_graph *graph, size_t number) {
    subgoal_vertex *vertex = &graph->vertices.items[number];
    vertex->first_edge = (uint32_t)graph->edges.count;
    nav_subgoal_legs(graph->grid, vertex->cell, &search->scratch, &graph->edges);
    vertex->first_link = (uint32_t)graph->edges.count;
    add_links(search, graph, vertex->cell);
    add_to_fingerprint(graph, (uint32_t)box_index(graph->grid->bounds, vertex->cell),
                       vertex->first_link);
    for (size_t i = vertex->first_edge; i < graph->edges.count; i++)
        add_to_fingerprint(graph, graph->edges.items[i].subgoal, graph->edges.items[i].weight);
    return 60 + 20 * (int64_t)(graph->edges.count - vertex->first_edge);
}

nav_result nav_subgoal_graph_step(nav_search *search, subgoal_graph *graph, size_t max_size) {
    box bounds = graph->grid->bounds;
    for (;; graph->stage++, graph->done = 0) {
        const struct {
            int64_t (*run)(nav_search *search, subgoal_graph *graph, size_t part);
            size_t parts;
        } stages[] = {
            {clear_row, height_of(bounds)},
            {mark_chunk, box_area(search_view(search)->map->chunks)},
            {number_word, box_area(bounds) / 64 + 1},
            {fill_jumps_for_edges, DIRECTIONS * height_of(bounds)},
            {connect_vertex, graph->vertices.count},
            {fill_jumps_for_queries, DIRECTIONS * height_of(bounds)},
        };
        if (graph->stage == sizeof stages / sizeof *stages) break;
        while (graph->done < stages[graph->stage].parts) {
            if (MAX(graph->vertices.count, graph->edges.count) > max_size) return NAV_OK;
            if (spend(search, stages[graph->stage].run(search, graph, graph->done++)))
                return NAV_PENDING;
        }
    }
    subgoal_vertex end = {.first_edge = (uint32_t)graph->edges.count};
    if (!ARRAY_PUSH(&search->scratch, &graph->vertices, end)) return NAV_NO_MEMORY;
    graph->vertices.count--;
    return NAV_OK;
}
