#include "map/edges.h"

#include "nav/floors.h"

#include <float.h>
#include <string.h>

const cell_block nav_no_floor = {.stats = {.max_cost = NAN}};
const edge_block nav_no_edges;

bool nav_chunk_set_exits(nav_memory *memory, map_chunk *chunk, int y, uint64_t mask,
                         unsigned sides) {
    if (!mask || (!chunk->exits && sides == NAV_EXIT_ALL)) return true;
    if (!chunk->exits || is_shared(chunk->exits)) {
        exit_block *copy = counted_create(memory, sizeof *copy, nav_free);
        if (!copy) return false;
        memcpy(copy->shut, chunk->exits ? chunk->exits->shut : nav_no_edges.shut,
               sizeof copy->shut);
        release(chunk->exits);
        chunk->exits = copy;
    }
    for (int side = 0; side < 4; side++) {
        uint64_t *shut = &((exit_block *)chunk->exits)->shut[side][y];
        *shut = has_bit(sides, side) ? *shut & ~mask : *shut | mask;
    }
    return true;
}

static cell_block *own_heights(nav_memory *memory, map_chunk *chunk) {
    const cell_block *old = chunk->heights;
    if (!is_shared(old)) return (cell_block *)old;
    size_t size = sizeof *old + CHUNK_CELLS * sizeof(float);
    cell_block *copy = counted_create(memory, size, nav_free);
    if (!copy) return NULL;
    copy->stats = (cell_stats){.bytes = size};
    copy->form = CELLS_FLOATS;
    memcpy(copy->open, old->open, sizeof copy->open);
    for (int i = 0; i < CHUNK_CELLS; i++)
        ((float *)(void *)copy->costs)[i] = cells_open_cost(old, i);
    release(old);
    chunk->heights = copy;
    return copy;
}

bool nav_chunk_set_heights(nav_memory *memory, map_chunk *chunk, int y, uint64_t mask,
                           const float heights[CHUNK], double min_height) {
    cell_block *block = mask ? own_heights(memory, chunk) : NULL;
    if (mask && !block) return false;
    float shore = (float)min_height; // rounded as the heights were
    while (mask) {
        int x = take_bit(&mask);
        ((float *)(void *)block->costs)[index_in_chunk(x, y)] =
            isnan(heights[x]) ? NAN : heights[x];
        block->open[y] = heights[x] >= shore ? block->open[y] | bit(x) : block->open[y] & ~bit(x);
    }
    return true;
}

// The lesser of the rises on a cell's two sides, so that the cells beside a step are not steep.
static double rise_across(map_reader *reader, nav_cell cell, int direction) {
    double own = read_height(reader, cell),
           ahead = read_height(reader, stepped(cell, direction)) - own;
    double behind = own - read_height(reader, stepped(cell, opposite(direction)));
    double least = fmin(fabs(ahead), fabs(behind));
    return isnan(least) ? 0 : least;
}

bool nav_chunk_find_steep_ground(const nav_grid *grid, const profile_map *map, map_chunk *chunk) {
    const nav_relief *relief = &grid->def.relief;
    // The margin keeps a ramp of exactly the greatest slope, whose heights were rounded to floats.
    double most = relief->max_face_slope * grid->def.cell_size * (1 + 1e-4);
    map_reader reader;
    reader_open(&reader, map);
    for (size_t i = 0; i < box_area(chunk->dirty); i++) {
        nav_cell cell = box_cell(chunk->dirty, i);
        bool is_open =
            chunk_height(chunk, cell) >= (float)relief->min_height &&
            hypot(rise_across(&reader, cell, EAST), rise_across(&reader, cell, SOUTH)) <= most;
        if (is_open == cells_is_open(chunk->heights, cell.col, cell.row)) continue;
        cell_block *block = own_heights(grid->memory, chunk);
        if (!block) return false;
        block->open[cell.row & CHUNK_MASK] ^= bit(cell.col & CHUNK_MASK);
    }
    return true;
}

// What rounding to floats may add to a difference of heights. Allowing for it keeps stairs of
// exactly the greatest step whole. It stays a small part of that step, however high they stand.
static float rounding_of(float a, float b, float limit) {
    return MIN((fabsf(a) + fabsf(b)) * FLT_EPSILON, limit / 256);
}

static bool is_cliff(float a, float b, float limit) {
    return fabsf(b - a) > limit + rounding_of(a, b, limit);
}

// The greatest difference between two rows of heights. Floats that are not negative are ordered as
// their bits are, and the compiler can compare those in vectors.
static float greatest_step(const float *here, const float *there) {
    int32_t most = 0;
    for (int x = 0; x < CHUNK; x++) {
        float step = fabsf(there[x] - here[x]);
        int32_t bits;
        memcpy(&bits, &step, sizeof bits);
        bits &= -(int32_t)(step > 0); // not for NaN
        most = MAX(most, bits);
    }
    float step;
    memcpy(&step, &most, sizeof step);
    return step;
}

// Raises `climb` to the greatest step that is no cliff.
static uint64_t cliffs_in_row(const float *here, const float *there, float limit, float *climb) {
    float most = greatest_step(here, there);
    if (most <= limit) {
        *climb = MAX(*climb, most);
        return 0;
    }
    uint64_t cliffs = 0;
    for (int x = 0; x < CHUNK; x++) {
        float step = fabsf(there[x] - here[x]);
        if (step > limit && is_cliff(here[x], there[x], limit))
            cliffs |= bit(x);
        else if (step > *climb)
            *climb = step;
    }
    return cliffs;
}

enum { HEIGHTS_ROW = CHUNK + 2 }; // a chunk's heights are read with those of the cells around it

// Whether, for one of the `cliffs` of a row, both ways round by straight steps have ground and no
// cliff.
static bool has_lone_diagonal(const float *row, uint64_t cliffs, int direction, float limit) {
    while (cliffs) {
        const float *here = row + take_bit(&cliffs);
        float across = here[DX[direction]], down = here[DY[direction] * HEIGHTS_ROW];
        float there = here[DY[direction] * HEIGHTS_ROW + DX[direction]];
        if (!isnan(across + down) && !is_cliff(*here, across, limit) &&
            !is_cliff(*here, down, limit) && !is_cliff(across, there, limit) &&
            !is_cliff(down, there, limit))
            return true;
    }
    return false;
}

static float step_limit(const nav_grid_def *def, int direction) {
    double run = def->cell_size * (is_diagonal(direction) ? M_SQRT2 : 1);
    return (float)MIN(def->relief.max_step, def->relief.max_slope * run);
}

bool nav_floor_has_cliff(const nav_grid *grid, int32_t floor, nav_cell a, nav_cell b) {
    return is_cliff(nav_floor_height(grid, floor, a), nav_floor_height(grid, floor, b),
                    step_limit(&grid->def, EAST));
}

// Returns the greatest climb that is no cliff.
static float find_cliffs(const nav_grid *grid, map_reader *reader, nav_cell chunk_pos,
                         edge_block *edges) {
    float heights[HEIGHTS_ROW * HEIGHTS_ROW], climb = 0;
    for (int y = 0; y < HEIGHTS_ROW; y++)
        for (int x = 0; x < HEIGHTS_ROW; x++)
            heights[y * HEIGHTS_ROW + x] = read_height(
                reader, (nav_cell){chunk_pos.col * CHUNK + x - 1, chunk_pos.row * CHUNK + y - 1});
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        float limit = step_limit(&grid->def, direction);
        for (int y = 0; y < CHUNK; y++) {
            const float *here = &heights[(y + 1) * HEIGHTS_ROW + 1];
            uint64_t cliffs = edges->shut[direction][y] = cliffs_in_row(
                here, here + DY[direction] * HEIGHTS_ROW + DX[direction], limit, &climb);
            if (cliffs && is_diagonal(direction) && !edges->has_lone_diagonal)
                edges->has_lone_diagonal =
                    has_lone_diagonal(here, cliffs, direction, step_limit(&grid->def, EAST));
        }
    }
    return climb;
}

static uint64_t shut_exits(const map_chunk *chunk, int direction, int y) {
    return chunk->exits ? chunk->exits->shut[direction / 2][y] : 0;
}

// Adds the exits to the cliffs, and compares each east and south side with the one that it faces.
static void add_exits(map_reader *reader, const map_chunk *chunk, edge_block *edges) {
    const map_chunk *east = read_chunk(reader, stepped(chunk->pos, EAST));
    const map_chunk *south = read_chunk(reader, stepped(chunk->pos, SOUTH));
    for (int y = 0; y < CHUNK; y++) {
        uint64_t facing[2] = {
            shut_exits(chunk, WEST, y) >> 1 | shut_exits(east, WEST, y) << CHUNK_MASK,
            shut_exits(y < CHUNK_MASK ? chunk : south, NORTH, (y + 1) & CHUNK_MASK)};
        for (int side = 0; side < 2; side++) facing[side] |= edges->shut[2 * side][y];
        for (int direction = 0; direction < DIRECTIONS; direction += 2)
            edges->shut[direction][y] |= shut_exits(chunk, direction, y);
        for (int side = 0; side < 2; side++) {
            edges->solid[side][y] = edges->shut[2 * side][y] & facing[side];
            edges->one_way |= edges->shut[2 * side][y] != facing[side];
        }
    }
}

bool nav_chunk_find_edges(const nav_grid *grid, const profile_map *map, map_chunk *chunk) {
    map_reader reader;
    reader_open(&reader, map);
    edge_block *edges = nav_alloc_zeroed(grid->memory, 1, sizeof *edges);
    if (!edges) return false;
    counted_init(&edges->head, nav_free);
    chunk->max_climb = map->has_relief ? find_cliffs(grid, &reader, chunk->pos, edges) : 0;
    add_exits(&reader, chunk, edges);
    bool any = edges->one_way || memcmp(edges->shut, nav_no_edges.shut, sizeof edges->shut) != 0;
    release(chunk->edges);
    chunk->edges = any ? edges : &nav_no_edges;
    if (!any) release(edges);
    return true;
}

uint64_t nav_edges_differing(const map_chunk *before, const map_chunk *after, int y,
                             uint64_t *opened) {
    const edge_block *old = before->edges, *new = after->edges;
    uint64_t differing = *opened = 0;
    if (old == new) return 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        differing |= old->shut[direction][y] ^ new->shut[direction][y];
        *opened |= old->shut[direction][y] & ~new->shut[direction][y];
    }
    return differing | (old->solid[0][y] ^ new->solid[0][y]) |
           (old->solid[1][y] ^ new->solid[1][y]);
}

uint64_t nav_heights_differing(const map_chunk *before, const map_chunk *after, int y) {
    uint64_t differing = 0;
    for (int x = 0; x < CHUNK && before->heights != after->heights; x++) {
        float old = chunk_height(before, (nav_cell){x, y}),
              new = chunk_height(after, (nav_cell){x, y});
        if (old != new && !(isnan(old) && isnan(new))) differing |= bit(x);
    }
    return differing;
}
