// Tile sweeps: shortest distances with a heap of 16x16 tiles in place of a heap of cells. A visit
// relaxes a whole tile in vector registers, then offers its border to the tiles around it. This is
// the block scheme of Chacon and Vladimirsky's heap-cell method, on a graph.
//
// Distances are integers, so every order of visits and every SIMD level reaches the same values.
// The cheapest cell of the map costs SWEEP_STRAIGHT. Lanes have 32 bits until a distance nears
// their range; then the sweep starts again with 64, which changes no value.
#pragma once

#include "base/heap.h"
#include "search/aim.h"

// Their ratio, 1393/985, is the square root of 2 to three parts in ten million. Rounding any other
// cost errs by 0.0032% at most.
enum { SWEEP_STRAIGHT = 16 * 985, SWEEP_DIAGONAL = 16 * 1393 };

enum { BY_ROWS, BY_COLUMNS };

typedef struct tile tile;
struct tile {
    nav_cell first;
    plot *part;
    void *distances; // row by row; NULL while no cell is reached
    uint64_t key;    // in the queue, or UINT64_MAX
    bool owned;      // `distances` may be written
    uint8_t offered; // bit BY_ROWS or BY_COLUMNS: those edges hold news
    bool doubted;    // for a field's repair, as are `seeds`
    const void *seeds[2];
    tile *around[DIRECTIONS];
    const tile_rim *rim; // if landmarks bound the search
    // Its first and last row, then its first and last column, with what was offered to them.
    _Alignas(64) uint8_t edges[];
};

typedef ARRAY(tile *) tile_list;
typedef struct sweep sweep;

// Which cells of a tile changed.
typedef struct {
    uint16_t rows, columns;
    uint64_t least; // the lowest of their finite distances, before or after
} tile_change;

// What one SIMD level and lane width does to a tile. `around` holds the distances of the 3x3 tiles
// about it, row by row, and `floor` those that its goals start with.
typedef struct {
    size_t lane_size;
    uint64_t unreached;
    uint64_t range; // distances and weights must stay below this
    const void *unreached_tile;
    void (*load_edges)(tile *square);
    void (*visit)(sweep *state, tile *square);
    // Marks as unreached the cells that neither a neighbour nor the floor accounts for.
    tile_change (*raise)(sweep *state, const tile *square, const void *const around[9],
                         const void *floor, void *result);
    // Lowers cells to what a neighbour or the floor offers.
    tile_change (*lower)(sweep *state, const tile *square, const void *const around[9],
                         const void *floor, void *result);
    // Writes the direction of each cell of a finished backward sweep.
    void (*point)(sweep *state, const tile *square, const void *const around[9], const void *floor,
                  uint8_t *directions);
} sweep_kernel;

const sweep_kernel *nav_sweep_kernel(nav_simd level, bool wide);

// Where a field keeps its distances. `find` may return NULL for a tile that is not reached. `claim`
// returns writable distances, as `find` had them, or NULL if memory runs out.
typedef struct {
    const void *(*find)(void *context, nav_cell first);
    void *(*claim)(void *context, nav_cell first);
    void *context;
} sweep_store;

struct sweep {
    view *scene;
    const sweep_kernel *kernel;
    sweep_store store; // if zeroed, distances lie in the view's scratch
    bool forward;      // distances are from the seeds, and not to them
    // For a bake: what a diagonal costs over a straight step goes by the cheaper of its two cells.
    // A way and its reverse then differ only by the costs of their ends.
    bool reversible;
    const aim *target; // if set, tiles are visited best first, until none can improve on `best`
    landmark_bound bound;
    uint64_t limit;    // distances from here up are not passed on
    float scales[2];   // from costs to weights: straight, diagonal
    float climb_scale; // from rises to weights; 0 unless the map is sloped
    bool irregular;    // a step between two cells where the body stands may be barred, or dearer
    bool cuts_corners; // or takes no diagonal at all
    int64_t least_diagonal;
    bool overflowed;
    uint64_t best;
    nav_cell arrival;
    heap queue;
    tile_list tiles;
};

// The view is fresh or rewound. It picks wide lanes by itself if one step needs them.
void nav_sweep_init(sweep *state, nav_search *search, bool wide);

// The distance that stands for a cost of 1.
static inline double sweep_unit(const surface *map) {
    return SWEEP_STRAIGHT / (double)surface_census(map)->min_cost;
}

// A lower bound on the rest of the way, without landmarks; 0 with no target.
ALWAYS_INLINE uint64_t sweep_estimate(const sweep *state, nav_cell cell) {
    return state->target ? aim_estimate(state->target, cell, SWEEP_STRAIGHT, state->least_diagonal)
                         : 0;
}

// The weight of a step on a sloped map rises by this.
uint64_t nav_sweep_climb(const sweep *state, nav_cell from, nav_cell to);

// The tile that holds a cell, or NULL if memory runs out.
tile *nav_sweep_tile(sweep *state, nav_cell cell);

// Makes the tile's distances writable. False if memory runs out.
bool nav_sweep_claim(sweep *state, tile *square);

static inline void sweep_queue(sweep *state, tile *square, uint64_t key) {
    if (key >= square->key || key >= state->best) return;
    square->key = key;
    heap_push(&state->scene->scratch, &state->queue, (heap_entry){key, (uintptr_t)square});
}

// The queued tile with the least key, left in the queue; NULL if none can improve on `best`.
tile *nav_sweep_peek(sweep *state);

static inline void sweep_pop(sweep *state, tile *square) {
    heap_pop(&state->queue);
    square->key = UINT64_MAX;
}

// Starts to fetch what working on a tile will read. On a large map, that has long left the cache.
void nav_sweep_prefetch(const sweep *state, const tile *square);
// The same for the tiles at the head of the queue.
void nav_sweep_prefetch_queued(const sweep *state);

// Visits a tile, and passes its distances on along its hops.
void nav_sweep_visit(sweep *state, tile *square);

enum { VISIT_EFFORT = 500 };

static inline uint64_t lane_at(const sweep_kernel *kernel, const void *lanes, int index) {
    return kernel->lane_size == sizeof(uint32_t) ? ((const uint32_t *)lanes)[index]
                                                 : ((const uint64_t *)lanes)[index];
}

static inline void set_lane(const sweep_kernel *kernel, void *lanes, int index, uint64_t value) {
    if (kernel->lane_size == sizeof(uint32_t))
        ((uint32_t *)lanes)[index] = (uint32_t)value;
    else
        ((uint64_t *)lanes)[index] = value;
}

// Rounds to the nearest, ties to even, as the vector conversions do.
static inline uint64_t weigh(float cost, float scale) {
    float weight = cost * scale < 0x1p62f ? cost * scale : 0x1p62f;
    return (uint64_t)(int64_t)(weight < 0x1p23f ? weight + 0x1p23f - 0x1p23f : weight);
}
