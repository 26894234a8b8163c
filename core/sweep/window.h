// A tile with the ring of cells around it, for work in which a cell reads its neighbours.
#pragma once

#include "sweep/rows.h"

enum {
    WINDOW = TILE + 2,
    WINDOW_FIRST = WINDOW + 1, // the tile's first cell
    WINDOW_LANES = (WINDOW * WINDOW + TILE - 1) / TILE * TILE,
};

typedef struct {
    _Alignas(64) lane lanes[WINDOW_LANES];
} window;

ALWAYS_INLINE row window_row(const window *source, int y, int direction) {
    return row_load(source->lanes + WINDOW_FIRST + (y + DY[direction]) * WINDOW + DX[direction]);
}

// Which row of a neighbouring tile, and how many, fall in each third of the window.
static const int BAND_FROM[3] = {TILE_MASK, 0, 0}, BAND_ROWS[3] = {1, TILE, 1};
static const int BAND_AT[3] = {0, WINDOW, WINDOW *(TILE + 1)};

ALWAYS_INLINE row own_row(const window *source, int y) {
    return row_load(source->lanes + WINDOW_FIRST + y * WINDOW);
}

static void gather_distances(window *result, const void *const around[9]) {
    row_store(result->lanes + WINDOW_LANES - TILE, row_splat(0));
#pragma GCC unroll 3
    for (int band = 0; band < 3; band++) {
        const lane *west = around[3 * band], *own = around[3 * band + 1],
                   *east = around[3 * band + 2];
        for (int i = 0; i < BAND_ROWS[band]; i++) {
            int from = (BAND_FROM[band] + i) * TILE;
            lane *to = result->lanes + BAND_AT[band] + i * WINDOW;
            to[0] = west[from + TILE_MASK];
            row_store(to + 1, row_load(own + from));
            to[TILE + 1] = east[from];
        }
    }
}

typedef enum { COSTS, HEIGHTS } cell_values;

ALWAYS_INLINE const cell_block *block_at(map_reader *reader, cell_values which, nav_cell cell) {
    return which == HEIGHTS ? read_chunk(reader, chunk_of(cell))->heights
                            : read_cells(reader, chunk_of(cell));
}

ALWAYS_INLINE void gather_column(lane *to, int stride, const cell_block *block, int index,
                                 int count) {
    if (block->form == CELLS_BYTES) {
#pragma GCC unroll 16
        for (int i = 0; i < count; i++)
            to[i * stride] = lane_of_cost(block->costs[index + i * TILE]);
        return;
    }
    for (int i = 0; i < count; i++)
        to[i * stride] = lane_of_cost(cells_open_cost(block, index + i * TILE));
}

static void gather_values(window *result, map_reader *reader, cell_values which, nav_cell first) {
    row_store(result->lanes + WINDOW_LANES - TILE, row_splat(0));
#pragma GCC unroll 3
    for (int band = 0; band < 3; band++) {
        nav_cell own = {first.col, first.row + (band - 1) * TILE + BAND_FROM[band]};
        lane *to = result->lanes + BAND_AT[band];
        const cell_block *block = block_at(reader, which, own);
        cells_form form = block->form;
        int index = index_in_chunk(own.col, own.row);
        for (int i = 0; i < BAND_ROWS[band]; i++)
            row_store(to + i * WINDOW + 1, row_of_costs(block, form, index + i * TILE));
        for (int x = -1; x <= TILE; x += TILE + 1) {
            block = block_at(reader, which, (nav_cell){own.col + x, own.row});
            index = index_in_chunk(own.col + x, own.row);
            gather_column(to + 1 + x, WINDOW, block, index, BAND_ROWS[band]);
        }
    }
}

static void transpose_window(window *to, const window *from) {
    transpose_lanes(to->lanes + WINDOW_FIRST, from->lanes + WINDOW_FIRST, WINDOW);
    for (int i = 0; i < WINDOW; i++)
        for (int edge = 0; edge < WINDOW; edge += WINDOW - 1) {
            to->lanes[i * WINDOW + edge] = from->lanes[edge * WINDOW + i];
            to->lanes[edge * WINDOW + i] = from->lanes[i * WINDOW + edge];
        }
}
