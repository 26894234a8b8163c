// Exact geometry against the walls: moving a body along a segment, and distances.
#pragma once

#include "base/hexagon.h"
#include "moves/body.h"

// A segment, and the square about a point on it that holds the body there.
typedef struct {
    nav_point from, to;
    double dx, dy, slope;
    double before, after; // how far that square extends to lower and to higher coordinates
} ray;

static inline ray ray_create(const grid_body *body, nav_point from, nav_point to) {
    double dx = to.x - from.x, dy = to.y - from.y, pad = MAX(body->core, 1e-6);
    ray path = {from, to, dx, dy, dy == 0 ? 0 : dx / dy, pad, pad};
    if (body->kind != BODY_SQUARE) return path;
    path.before = 0.5 - BODY_SLACK;
    path.after = body->size - 0.5 - BODY_SLACK;
    return path;
}

// The same in any layout. On hexagons the square is larger, so that its cols and rows take in every
// cell that the body may touch.
static inline ray ray_over_cells(const profile_map *map, const grid_body *body, nav_point from,
                                 nav_point to) {
    ray path = ray_create(body, from, to);
    if (has_hexagons(map))
        path.before = path.after =
            path.after / MIN(map->layout.scale.x, map->layout.scale.y) + HEX_OVERHANG;
    return path;
}

// The cells that the square touches on its way. Both ends must be near the grid.
static inline box ray_bounds(const ray *path) {
    return (box){floor_cell(MIN(path->from.x, path->to.x) - path->before),
                 floor_cell(MIN(path->from.y, path->to.y) - path->before),
                 floor_cell(MAX(path->from.x, path->to.x) + path->after) + 1,
                 floor_cell(MAX(path->from.y, path->to.y) + path->after) + 1};
}

// The cells of one row that the square touches on its way.
static inline box ray_row(const ray *path, int32_t row) {
    double a = path->from.x, b = path->to.x;
    if (path->dy != 0) {
        double top = MAX(row - path->after - path->from.y, MIN(path->dy, 0.0));
        double bottom = MIN(row + 1 + path->before - path->from.y, MAX(path->dy, 0.0));
        a = path->from.x + top * path->slope;
        b = path->from.x + bottom * path->slope;
    }
    return (box){floor_cell(MIN(a, b) - path->before), row, floor_cell(MAX(a, b) + path->after) + 1,
                 row + 1};
}

// Scans over rows first test a band of this many at once, since most bands hold no barrier.
enum { BAND_ROWS = 8 };

// A bit for each row of a band that has a barrier of any kind in these columns. The band begins at
// row `y` of the chunk.
ALWAYS_INLINE uint64_t rows_with_barriers(const map_chunk *chunk, int y, uint64_t columns) {
    typedef uint64_t row_pair __attribute__((vector_size(16), aligned(8), may_alias));
    const row_pair *open = (const row_pair *)&chunk->cells->open[y];
    const row_pair *east = (const row_pair *)&chunk->edges->solid[0][y];
    const row_pair *south = (const row_pair *)&chunk->edges->solid[1][y];
    row_pair barriers[BAND_ROWS / 2], any = {0}, found = {0};
#pragma GCC unroll 4
    for (int i = 0; i < BAND_ROWS / 2; i++) any |= barriers[i] = ~open[i] | east[i] | south[i];
    if (!((any[0] | any[1]) & columns)) return 0;
#pragma GCC unroll 4
    for (int i = 0; i < BAND_ROWS / 2; i++)
        found |= (row_pair)((barriers[i] & columns) != 0) & (row_pair){bit(2 * i), bit(2 * i + 1)};
    return found[0] | found[1];
}

// Whether a box has no barrier of this kind. Its rows lie in one row of chunks.
ALWAYS_INLINE bool is_band_free(map_reader *reader, barrier kind, box band) {
    for (int32_t col = band.x0 & ~CHUNK_MASK; col < band.x1; col += CHUNK) {
        nav_cell chunk_pos = {col >> CHUNK_SHIFT, band.y0 >> CHUNK_SHIFT};
        const uint64_t *rows =
            kind == BARRIER_WALL ? read_cells(reader, chunk_pos)->open
                                 : read_chunk(reader, chunk_pos)->edges->solid[kind - BARRIER_EAST];
        uint64_t walls = 0;
        for (int32_t row = band.y0; row < band.y1; row++)
            walls |= kind == BARRIER_WALL ? ~rows[row & CHUNK_MASK] : rows[row & CHUNK_MASK];
        if (walls & ALL_BITS << MAX(band.x0 - col, 0) & ALL_BITS >> MAX(col + CHUNK - band.x1, 0))
            return false;
    }
    return true;
}

// Whether a cost on `cell` bears on the ray: the line runs through it, or for a disc whose routes
// may keep to the edges of their cells, touches it.
bool nav_ray_uses(const profile_map *map, const ray *path, const grid_body *body, nav_cell cell);

// The share of the segment that the body covers before a wall stops it, or INFINITY.
double nav_cast(map_reader *reader, const grid_body *body, nav_point from, nav_point to);

// The same, but of the shut sides only those that exits shut count.
double nav_cast_over_cliffs(map_reader *reader, const grid_body *point, nav_point from,
                            nav_point to);

// The share of a segment from a point on the grid that lies on it or just outside it, at most 1.
double nav_share_near_grid(const profile_map *map, nav_point from, nav_point to);

// Whether the body covers the whole segment. This is quicker than `nav_cast`.
bool nav_is_clear(map_reader *reader, const grid_body *body, nav_point from, nav_point to);

// The same, but looking from `to` where the direction does not matter. It gives up sooner if what
// stops the body is near there, as it usually is for a shortcut.
static inline bool is_clear_from_end(map_reader *reader, const grid_body *body, nav_point from,
                                     nav_point to) {
    return reader->map->stats.one_way ? nav_is_clear(reader, body, from, to)
                                      : nav_is_clear(reader, body, to, from);
}

// Whether the body touches no barrier along the segment. One-way sides do not count.
bool nav_has_room(map_reader *reader, const grid_body *body, nav_point from, nav_point to);

// The share of a segment near the grid that a point covers before a shut side stops it, or
// INFINITY.
double nav_exit_share(map_reader *reader, nav_diagonal rule, nav_point from, nav_point to);

// The same for the sides that exits shut, without cliffs.
double nav_exit_share_over_cliffs(map_reader *reader, nav_diagonal rule, nav_point from,
                                  nav_point to);

bool nav_is_side_shut(map_reader *reader, nav_cell cell, int direction, bool ignores_cliffs);

// The most work units that a cast takes.
static inline int64_t cast_effort(const grid_body *body, nav_point from, nav_point to) {
    return 50 + 5 * (int64_t)MIN(fabs(to.y - from.y) + 2 * body->reach, (double)NAV_MAX_SIDE);
}

// The squared distance from a point on the grid to the nearest barrier, or `limit` squared if none
// is nearer than that.
double nav_squared_clearance(map_reader *reader, nav_point point, double limit);

// Visits the cells that a segment runs through, in order (Amanatides and Woo, 1987).
typedef struct {
    nav_cell cell;
    double entered, left; // as shares of the segment
    nav_point from, inverse;
    nav_cell step;
    bool across, down; // how it leaves `cell`
    nav_layout layout;
    nav_point to; // these two on hexagons only
    nav_cell next;
} cell_walk;

// Over squares. `from` is near the grid.
cell_walk nav_walk_begin(nav_point from, nav_point to);

// The same in any layout.
static inline cell_walk map_walk_begin(const profile_map *map, nav_point from, nav_point to) {
    if (!has_hexagons(map)) return nav_walk_begin(from, to);
    nav_cell cell = map_cell_at(map, from);
    return (cell_walk){
        .cell = cell, .from = from, .layout = map->layout.kind, .to = to, .next = cell};
}

// Moves to the first or next cell. False after the last.
bool nav_walk_next(cell_walk *walk);
