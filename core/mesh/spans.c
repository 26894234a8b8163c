#include "mesh/spans.h"

#include "base/box.h"

#include <float.h>
#include <math.h>

// Beyond the widest body, clearance makes no difference.
enum { MAX_CLEARANCE = (NAV_MAX_BODY_CELLS + 1) * SPAN_STEP, VISIT_COST = 20 };

// The same test as the one by which a grid finds its cliffs.
static bool is_step(const nav_grid_def *def, float a, float b) {
    float limit = (float)MIN(def->relief.max_step, def->relief.max_slope * def->cell_size);
    return fabsf(a - b) <= limit + MIN((fabsf(a) + fabsf(b)) * FLT_EPSILON, limit / 256);
}

// A steep face that ends within a step of the ground under it is stepped on, as a kerb is.
static void list_column(span_graph *graph, const solid_columns *columns, uint32_t column) {
    const mesh_input *input = &columns->input;
    const solid *solids = columns->solids.items;
    for (uint32_t at = columns->lowest[column]; at; at = solids[at].above) {
        solid below = solids[at];
        if (below.top - below.ground > (float)input->def.relief.max_step ||
            below.top < (float)input->rules.min_height ||
            below.top > (float)input->rules.max_height)
            continue;
        graph->items[graph->count++] =
            (span){.height = below.top,
                   .ceiling = below.above ? solids[below.above].bottom : INFINITY,
                   .column = column};
    }
    graph->firsts[column + 1] = graph->count;
}

// The span of a cell beside one that is nearest to it in height, if a step leads there.
ALWAYS_INLINE uint32_t span_beside(const span_graph *graph, const nav_grid_def *def,
                                   const span *from, nav_cell cell) {
    box bounds = {0, 0, def->cols, def->rows};
    if (!box_holds(bounds, cell)) return NO_SPAN;
    size_t column = box_index(bounds, cell);
    uint32_t best = NO_SPAN;
    float least = INFINITY;
    for (uint32_t at = graph->firsts[column]; at < graph->firsts[column + 1]; at++) {
        float rise = fabsf(graph->items[at].height - from->height);
        if (rise >= least) break;
        least = rise;
        best = at;
    }
    return best && is_step(def, from->height, graph->items[best].height) ? best : NO_SPAN;
}

static void find_neighbours(span_graph *graph, const solid_columns *columns, uint32_t index) {
    span *own = &graph->items[index + 1];
    nav_cell cell = cell_of_span(own, columns->input.def.cols);
#pragma GCC unroll 4
    for (int side = 0; side < SIDES; side++) {
        uint32_t next = own->beside[side] =
            span_beside(graph, &columns->input.def, own, stepped(cell, 2 * side));
        own->is_cramped |= next && own->ceiling - graph->items[next].height < columns->headroom;
    }
}

// Keeps the steps that can be taken both ways.
static void prune_neighbours(span_graph *graph, const solid_columns *columns, uint32_t index) {
    (void)columns;
    span *own = &graph->items[index + 1];
    own->clearance = MAX_CLEARANCE;
    for (int side = 0; side < SIDES; side++) {
        const span *next = &graph->items[own->beside[side]];
        if (!own->is_cramped && !next->is_cramped && next->beside[(side + 2) % SIDES] == index + 1)
            continue;
        own->beside[side] = NO_SPAN;
        own->clearance = 0;
    }
}

ALWAYS_INLINE void lower_clearance(span *spans, uint32_t number, int first_side) {
    int least = spans[number].clearance;
    for (int side = first_side; least && side < first_side + 2; side++) {
        least = MIN(least, spans[spans[number].beside[side]].clearance + SPAN_STEP);
        least = MIN(least, spans[span_diagonal(spans, number, side)].clearance + SPAN_DIAGONAL);
    }
    spans[number].clearance = (uint16_t)least;
}

static void measure_forwards(span_graph *graph, const solid_columns *columns, uint32_t index) {
    (void)columns;
    lower_clearance(graph->items, index + 1, WEST_SIDE);
}

static void measure_backwards(span_graph *graph, const solid_columns *columns, uint32_t index) {
    (void)columns;
    lower_clearance(graph->items, graph->count - 1 - index, EAST_SIDE);
}

nav_result nav_spans_step(nav_search *search, span_graph *graph, const solid_columns *columns) {
    static void (*const passes[])(span_graph *, const solid_columns *, uint32_t) = {
        list_column, find_neighbours, prune_neighbours, measure_forwards, measure_backwards};
    uint32_t cells = (uint32_t)columns->input.def.cols * (uint32_t)columns->input.def.rows;
    if (!graph->items) {
        graph->items = arena_take(&search->scratch, columns->solids.count * sizeof(span));
        graph->firsts = arena_take(&search->scratch, (cells + (size_t)1) * sizeof(uint32_t));
        if (search->out_of_memory) return NAV_NO_MEMORY;
        graph->items[NO_SPAN] = (span){0};
        graph->firsts[0] = graph->count = 1;
    }
    for (; graph->pass < (int)(sizeof passes / sizeof *passes); graph->pass++, graph->done = 0)
        while (graph->done < (graph->pass ? graph->count - 1 : cells)) {
            passes[graph->pass](graph, columns, graph->done++);
            if (spend(search, VISIT_COST)) return NAV_PENDING;
        }
    return NAV_OK;
}
