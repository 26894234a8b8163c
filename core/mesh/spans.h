// The ground of a solid mesh. A span is one piece of ground above one cell, with room for an agent.
#pragma once

#include "mesh/solids.h"

enum { NO_SPAN = 0, SIDES = 4 };

// Distances over spans count this much for a straight step and for a diagonal one.
enum { SPAN_STEP = 5, SPAN_DIAGONAL = 7 };

typedef struct {
    float height, ceiling;
    uint32_t column;        // its cell, counted row by row
    uint32_t beside[SIDES]; // the spans that a step east, south, west and north leads to
    uint16_t clearance;     // to the nearest span that lacks one of those
    bool is_cramped;        // a step up from here has too little headroom, so it is no ground
} span;

typedef struct {
    span *items; // by column, from item 1; item 0 stands for NO_SPAN
    uint32_t count;
    uint32_t *firsts; // the first span of each column, and then `count`
    int pass;
    uint32_t done; // items of that pass
} span_graph;

// Zeroed, `graph` is at the start.
nav_result nav_spans_step(nav_search *search, span_graph *graph, const solid_columns *columns);

// Counted from the first cell of a grid that is `cols` wide.
static inline nav_cell cell_of_span(const span *own, int32_t cols) {
    return (nav_cell){(int32_t)(own->column % (uint32_t)cols),
                      (int32_t)(own->column / (uint32_t)cols)};
}

// The span that lies diagonally between a side and the next one clockwise.
static inline uint32_t span_diagonal(const span *spans, uint32_t number, int side) {
    int next = (side + 1) % SIDES;
    uint32_t one_way = spans[spans[number].beside[side]].beside[next];
    return one_way ? one_way : spans[spans[number].beside[next]].beside[side];
}

// A distance transform takes two passes: in order of column, reading the neighbours west and north
// from WEST_SIDE on; then backwards, reading the others from EAST_SIDE on (Borgefors, 1986).
enum { EAST_SIDE, SOUTH_SIDE, WEST_SIDE, NORTH_SIDE };
