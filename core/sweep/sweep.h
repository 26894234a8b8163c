// Tile sweeps: shortest distances with a heap of 16x16 tiles in place of a heap of cells. A visit
// relaxes a whole tile in vector registers, then offers its border to the tiles around it. This is
// the block scheme of Chacon and Vladimirsky's heap-cell method, on a graph.
//
// Distances are integers, so every order of visits and every SIMD level reaches the same values.
// The cheapest cell of the map costs SWEEP_STRAIGHT, unless the unit is set. Lanes have 32 bits
// until a distance nears their range; then the sweep starts again with 64, which changes no value.
#pragma once

#include "base/heap.h"
#include "search/heuristic.h"
#include "search/landmarks.h"
#include "search/units.h"

enum { BY_ROWS, BY_COLUMNS };

typedef struct sweep_tile sweep_tile;
struct sweep_tile {
    nav_cell first;
    search_chunk *chunk;
    void *distances;      // row by row; NULL while no cell is reached
    uint64_t key;         // in the queue, or UINT64_MAX
    bool owned;           // `distances` may be written
    uint8_t offered;      // bit BY_ROWS or BY_COLUMNS: a neighbour has lowered those edges
    bool dirty;           // a field's repair must look at this tile again
    const void *seeds[2]; // for a field's repair: the new and the old goal cells here
    sweep_tile *around[DIRECTIONS];
    const tile_border *border; // if landmarks bound the search
    // Its first and last row, then its first and last column, with what was offered to them.
    _Alignas(64) uint8_t edges[];
};

typedef ARRAY(sweep_tile *) tile_list;
typedef struct tile_sweep tile_sweep;

// Which cells of a tile changed.
typedef struct {
    uint16_t rows, columns;
    uint64_t least; // the lowest of their finite distances, before or after
} tile_change;

// What one SIMD level and lane width does to a tile. `around` holds the distances of the 3x3 tiles
// about it, row by row, and `seed_distances` those that its goals start with.
typedef struct {
    size_t lane_size;
    uint64_t unreached;
    uint64_t range; // distances and weights must stay below this
    const void *unreached_tile;
    void (*load_edges)(sweep_tile *tile);
    void (*visit)(tile_sweep *sweep, sweep_tile *tile);
    // Marks as unreached the cells that neither a neighbour nor a seed accounts for.
    tile_change (*raise)(tile_sweep *sweep, const sweep_tile *tile, const void *const around[9],
                         const void *seed_distances, void *result);
    // Lowers cells to what a neighbour or a seed offers.
    tile_change (*lower)(tile_sweep *sweep, const sweep_tile *tile, const void *const around[9],
                         const void *seed_distances, void *result);
    // Writes the direction of each cell of a finished backward sweep.
    void (*direct)(tile_sweep *sweep, const sweep_tile *tile, const void *const around[9],
                   const void *seed_distances, uint8_t *directions);
    // Writes for each cell a bit for every step that accounts for its distance.
    void (*list_ways)(tile_sweep *sweep, const sweep_tile *tile, const void *const around[9],
                      uint8_t *ways);
} sweep_kernel;

const sweep_kernel *nav_sweep_kernel(nav_simd level, bool wide);

// Where a field keeps its distances. `find` may return NULL for a tile that is not reached. `claim`
// returns writable distances, as `find` had them, or NULL if memory runs out.
typedef struct {
    const void *(*find)(void *context, nav_cell first);
    void *(*claim)(void *context, nav_cell first);
    void *context;
} sweep_store;

struct tile_sweep {
    grid_view *view;
    const sweep_kernel *kernel;
    sweep_store store; // if zeroed, distances lie in the view's scratch
    bool forward;      // distances are from the seeds, and not to them
    // For a bake: what a diagonal costs over a straight step goes by the cheaper of its two cells.
    // A way and its reverse then differ only by the costs of their ends.
    bool reversible;
    const goal_set *goals; // if set, tiles are visited best first, until none can improve on `best`
    landmark_bound bound;
    uint64_t limit;    // distances from here up are not passed on
    float scales[2];   // from costs to weights: straight, diagonal
    float climb_scale; // from rises to weights; 0 unless the map is sloped
    bool irregular;    // a step between two cells where the body stands may be barred, or dearer
    bool cuts_corners; // or takes no diagonal at all
    double unit;       // the distance that stands for a cost of 1
    // From octile units to weights; the most of them that an estimate may be; and a diagonal step.
    int64_t octile_weight, max_octile, octile_diagonal;
    void *level_weights; // of a tile that costs `level_cost` throughout: straight, then diagonal
    float level_cost;
    bool overflowed;
    uint64_t best;
    nav_cell arrival;
    heap queue;
    tile_list tiles;
};

// The view is fresh or rewound. It picks wide lanes by itself if one step needs them.
void nav_sweep_init(tile_sweep *sweep, nav_search *search, bool wide);

// Changes the unit of a sweep that has not begun, so that a straight step on ground of `usual_cost`
// weighs `octile_weight` times OCTILE_STRAIGHT. It too may pick wide lanes.
void nav_sweep_set_unit(tile_sweep *sweep, nav_simd simd, float usual_cost, int64_t octile_weight);

// A lower bound on the rest of the way, without landmarks; 0 with no goals.
ALWAYS_INLINE uint64_t sweep_estimate(const tile_sweep *sweep, nav_cell cell) {
    if (!sweep->goals) return 0;
    return octile_estimate(sweep->goals, cell, OCTILE_STRAIGHT, sweep->octile_diagonal) *
           (uint64_t)sweep->octile_weight;
}

// The weight of a step on a sloped map rises by this.
uint64_t nav_sweep_climb(const tile_sweep *sweep, nav_cell from, nav_cell to);

// The tile that holds a cell, or NULL if memory runs out.
sweep_tile *nav_sweep_tile(tile_sweep *sweep, nav_cell cell);

// Makes the tile's distances writable. False if memory runs out.
bool nav_sweep_claim(tile_sweep *sweep, sweep_tile *tile);

static inline void sweep_queue(tile_sweep *sweep, sweep_tile *tile, uint64_t key) {
    if (key >= tile->key || key >= sweep->best) return;
    tile->key = key;
    heap_push(&sweep->view->scratch, &sweep->queue, (heap_entry){key, (uintptr_t)tile});
}

// The queued tile with the least key, left in the queue; NULL if none can improve on `best`.
sweep_tile *nav_sweep_peek(tile_sweep *sweep);

static inline void sweep_pop(tile_sweep *sweep, sweep_tile *tile) {
    heap_pop(&sweep->queue);
    tile->key = UINT64_MAX;
}

// Starts to fetch what working on a tile will read. On a large map, that has long left the cache.
void nav_sweep_prefetch(const tile_sweep *sweep, const sweep_tile *tile);
// The same for the tiles at the head of the queue.
void nav_sweep_prefetch_queued(const tile_sweep *sweep);

// Visits a tile, and passes its distances on along its links.
void nav_sweep_visit(tile_sweep *sweep, sweep_tile *tile);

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
