#include "map/cells.h"

#include <math.h>
#include <string.h>

const cell_block nav_wall_cells = {.stats = {.min_cost = INFINITY}};
const cell_block nav_plain_cells = {
    .stats = {.walkable = CHUNK_CELLS,
              .squares = CHUNK_MASK * CHUNK_MASK,
              .min_cost = 1,
              .max_cost = 1},
    .open = {[0 ... CHUNK - 1] = UINT64_MAX},
};

static size_t size_of(cells_form form) {
    size_t range_bytes = form == CELLS_ONE_COST ? 0 : CHUNK_TILES * sizeof(cost_range);
    return sizeof(cell_block) + cost_bytes(form) + range_bytes;
}

static void store_costs(cell_block *block, int y, uint64_t mask, float cost) {
    while (mask && block->form == CELLS_BYTES)
        block->costs[index_in_chunk(take_bit(&mask), y)] = (uint8_t)cost;
    while (mask && block->form == CELLS_FLOATS)
        ((float *)(void *)block->costs)[index_in_chunk(take_bit(&mask), y)] = cost;
}

static void widen_costs(cell_block *to, const cell_block *from) {
    memset(to->costs, 0, size_of(to->form) - sizeof *to);
    for (int y = 0; y < CHUNK; y++)
        for (uint64_t open = from->open[y]; open;) {
            int x = take_bit(&open);
            store_costs(to, y, bit(x), cells_open_cost(from, index_in_chunk(x, y)));
        }
}

static bool replace_with_copy(nav_memory *memory, const cell_block **block, cells_form form) {
    const cell_block *old = *block;
    cell_block *new = counted_create(memory, size_of(form), nav_free);
    if (!new) return false;
    new->stats = old->stats;
    new->form = form;
    memcpy(new->open, old->open, sizeof new->open);
    if (form == old->form)
        memcpy(new->costs, old->costs, size_of(form) - sizeof *new);
    else if (form != CELLS_ONE_COST)
        widen_costs(new, old);
    release(old);
    *block = new;
    return true;
}

static bool is_byte(float cost) {
    return cost <= UINT8_MAX && cost == (float)(uint8_t)cost;
}

static cells_form form_with(const cell_block *block, float cost) {
    float present = block->stats.max_cost;
    if (cost == 0 || block->form == CELLS_FLOATS) return block->form;
    if (block->form == CELLS_BYTES) return is_byte(cost) ? CELLS_BYTES : CELLS_FLOATS;
    if (present == 0 || present == cost) return CELLS_ONE_COST;
    return is_byte(cost) && is_byte(present) ? CELLS_BYTES : CELLS_FLOATS;
}

bool nav_cells_paint(nav_memory *memory, const cell_block **block, int y, uint64_t mask,
                     float cost) {
    if (cost == 0) mask &= (*block)->open[y];
    if (!mask) return true;
    cells_form form = form_with(*block, cost);
    if ((form != (*block)->form || is_shared(*block)) && !replace_with_copy(memory, block, form))
        return false;
    cell_block *own = (cell_block *)*block;
    own->open[y] = cost == 0 ? own->open[y] & ~mask : own->open[y] | mask;
    if (form == CELLS_ONE_COST && cost != 0) own->stats.max_cost = cost;
    store_costs(own, y, mask, cost == 0 ? 0 : cost); // -0 would upset the statistics
    return true;
}

bool nav_cells_write(nav_memory *memory, const cell_block **block, int y, uint64_t mask,
                     const float costs[CHUNK]) {
    uint64_t walls = 0, alike = 0;
    float cost = 0;
    while (mask) {
        int x = take_bit(&mask);
        if (costs[x] == 0) {
            walls |= bit(x);
            continue;
        }
        if (costs[x] != cost) {
            if (!nav_cells_paint(memory, block, y, alike, cost)) return false;
            cost = costs[x];
            alike = 0;
        }
        alike |= bit(x);
    }
    return nav_cells_paint(memory, block, y, walls, 0) &&
           nav_cells_paint(memory, block, y, alike, cost);
}

bool nav_cells_copy(nav_memory *memory, const cell_block **block, int y, uint64_t mask,
                    const cell_block *source) {
    if (source->form == CELLS_ONE_COST)
        return nav_cells_paint(memory, block, y, mask & ~source->open[y], 0) &&
               nav_cells_paint(memory, block, y, mask & source->open[y], source->stats.max_cost);
    float costs[CHUNK];
    for (uint64_t left = mask; left;) {
        int x = take_bit(&left);
        costs[x] = cells_cost(source, x, y);
    }
    return nav_cells_write(memory, block, y, mask, costs);
}

// Subtracting 1 turns a wall's 0 into the greatest value, so the loops need no branch.
static cost_range range_of_bytes(const uint8_t costs[TILE_CELLS]) {
    uint8_t below = UINT8_MAX, most = 0;
    for (int i = 0; i < TILE_CELLS; i++) {
        below = (uint8_t)MIN(below, (uint8_t)(costs[i] - 1));
        most = (uint8_t)MAX(most, costs[i]);
    }
    return (cost_range){(uint8_t)(below + 1), most};
}

// The same on the floats' bits, which for positive ones are in the order of their values.
static cost_range range_of_floats(const float costs[TILE_CELLS]) {
    uint32_t below = UINT32_MAX, most = 0, bits;
    for (int i = 0; i < TILE_CELLS; i++) {
        memcpy(&bits, &costs[i], sizeof bits);
        below = MIN(below, bits - 1);
        most = MAX(most, bits);
    }
    cost_range range;
    memcpy(&range, (uint32_t[]){below + 1, most}, sizeof range);
    return range;
}

static void find_cost_ranges(cell_block *block) {
    cost_range *ranges = (cost_range *)(void *)(block->costs + cost_bytes(block->form));
    block->stats.min_cost = INFINITY;
    block->stats.max_cost = 0;
    for (int i = 0; i < CHUNK_TILES; i++) {
        ranges[i] = block->form == CELLS_BYTES
                        ? range_of_bytes(block->costs + i * TILE_CELLS)
                        : range_of_floats(cells_floats(block) + i * TILE_CELLS);
        if (ranges[i].least > 0)
            block->stats.min_cost = MIN(block->stats.min_cost, ranges[i].least);
        block->stats.max_cost = MAX(block->stats.max_cost, ranges[i].most);
    }
}

// Squares of 2x2 cells with exactly one wall.
static int count_corners(uint64_t upper, uint64_t lower) {
    uint64_t both = upper & lower, one = upper ^ lower;
    return count_bits((both & one >> 1) | (one & both >> 1));
}

static void update_stats(cell_block *block) {
    int walkable = count_bits(block->open[0]), corners = 0, squares = 0;
    for (int y = 1; y < CHUNK; y++) {
        walkable += count_bits(block->open[y]);
        corners += count_corners(block->open[y - 1], block->open[y]);
        uint64_t both = block->open[y - 1] & block->open[y];
        squares += count_bits(both & both >> 1);
    }
    block->stats.walkable = (uint32_t)walkable;
    block->stats.corners = (uint32_t)corners;
    block->stats.squares = (uint32_t)squares;
    block->stats.min_cost = block->stats.max_cost;
    if (block->form != CELLS_ONE_COST) find_cost_ranges(block);
}

void nav_cells_seal(nav_memory *memory, const cell_block **block) {
    if (is_shared(*block)) return; // a shared block has not been painted
    update_stats((cell_block *)*block);
    cell_stats stats = (*block)->stats;
    bool one_cost = stats.min_cost == stats.max_cost;
    if (!stats.walkable || (stats.walkable == CHUNK_CELLS && one_cost && stats.max_cost == 1)) {
        release(*block);
        *block = stats.walkable ? &nav_plain_cells : &nav_wall_cells;
        return;
    }
    // If this fails, the wider form is still right.
    if (one_cost && (*block)->form != CELLS_ONE_COST)
        (void)replace_with_copy(memory, block, CELLS_ONE_COST);
    ((cell_block *)*block)->stats.bytes = size_of((*block)->form);
}

uint64_t nav_cells_dearer(const cell_block *high, const cell_block *low, int y, uint64_t mask) {
    mask &= high->open[y] & low->open[y];
    if (high->stats.max_cost <= low->stats.min_cost) return 0;
    uint64_t dearer = 0;
    while (mask) {
        int x = take_bit(&mask), index = index_in_chunk(x, y);
        if (cells_open_cost(high, index) > cells_open_cost(low, index)) dearer |= bit(x);
    }
    return dearer;
}

uint64_t nav_cells_differing(const cell_block *a, const cell_block *b, int y) {
    uint64_t doubtful = a->open[y] & b->open[y];
    for (int x = 0; x < CHUNK && a->form == b->form && a->form != CELLS_ONE_COST; x += TILE) {
        size_t size = a->form == CELLS_BYTES ? 1 : sizeof(float),
               at = (size_t)index_in_chunk(x, y) * size;
        if (memcmp(a->costs + at, b->costs + at, TILE * size) == 0)
            doubtful &= ~bit_span(x, x + TILE);
    }
    return (a->open[y] ^ b->open[y]) | nav_cells_dearer(a, b, y, doubtful) |
           nav_cells_dearer(b, a, y, doubtful);
}
