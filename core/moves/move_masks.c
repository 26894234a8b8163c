#include "moves/move_masks.h"

#include <string.h>

const uint64_t nav_no_turns[4][CHUNK];

static const jump_table closed_jumps = {.turns = nav_no_turns};
static const tiled_moves closed_tiles;
static const direction_table closed_directions;
static const label_table closed_labels;

const move_masks nav_closed_masks = {.jumps = &closed_jumps,
                                     .tiled = {&closed_tiles},
                                     .labels = &closed_labels,
                                     .directions = &closed_directions};

// Open ground is the same everywhere, so it takes no memory.
#define FULL                                                                                       \
    { [0 ... CHUNK - 1] = UINT64_MAX }
#define FOUR_WAYS                                                                                  \
    { [EAST] = FULL, [SOUTH] = FULL, [WEST] = FULL, [NORTH] = FULL }
#define EIGHT_WAYS                                                                                 \
    { [0 ... DIRECTIONS - 1] = FULL }
#define FULL_TILES                                                                                 \
    {                                                                                              \
        [0 ... 3] = { [0 ... TILE_MASK] = UINT16_MAX }                                             \
    }

static const jump_table open_jumps = {.turns = nav_no_turns,
                                      .entering = {[0 ... 3] = {0, UINT64_MAX}},
                                      .from = {[0 ... 3] = {[0 ... CHUNK - 1] = {0, UINT64_MAX}}}};
static const tiled_moves four_way_tiles = {
    .tiles = {[0 ... CHUNK_TILES - 1] = {.straight = FULL_TILES}}};
static const tiled_moves eight_way_tiles = {
    .tiles = {[0 ... CHUNK_TILES - 1] = {FULL_TILES, FULL_TILES}}};
static const direction_table four_way_directions = {
    .rows = {
        [0 ... CHUNK - 1] = {[0 ... CHUNK - 1] = 1 << EAST | 1 << SOUTH | 1 << WEST | 1 << NORTH}}};
static const direction_table eight_way_directions = {
    .rows = {[0 ... CHUNK - 1] = {[0 ... CHUNK - 1] = UINT8_MAX}}};
static const border_crossing open_crossings[] = {{CHUNK, 0, CHUNK, true, 0},
                                                 {0, CHUNK, CHUNK, false, 0}};
static const label_table open_labels = {
    .count = 1, .border_count = 1, .crossing_count = 2, .crossings = open_crossings};

static const move_masks four_way_masks = {.stands = FULL,
                                          .moves = FOUR_WAYS,
                                          .tiled = {&four_way_tiles},
                                          .directions = &four_way_directions,
                                          .labels = &open_labels};
static const move_masks eight_way_masks = {.stands = FULL,
                                           .moves = EIGHT_WAYS,
                                           .jumps = &open_jumps,
                                           .tiled = {&eight_way_tiles},
                                           .directions = &eight_way_directions,
                                           .labels = &open_labels};

static void destroy_masks(void *object) {
    move_masks *masks = object;
    release(lazy_get(&masks->jumps));
    for (int i = 0; i < 2; i++) release(lazy_get(&masks->tiled[i]));
    release(lazy_get(&masks->labels));
    release(lazy_get(&masks->directions));
    release(masks->disc);
    nav_free(masks);
}

static bool is_open_ground(const stencil *source, nav_diagonal rule) {
    const wide_row whole = ((wide_row)1 << STENCIL) - 1;
    for (int y = 0; y < STENCIL; y++)
        if (source->stands[y] != whole || (source->disc && source->disc->off_centre[y]))
            return false;
    for (int y = 0; y + 1 < STENCIL && rule != NAV_DIAGONAL_NEVER; y++)
        if (source->moves[SOUTH_EAST][y] != whole >> 1 || source->moves[SOUTH_WEST][y] != whole - 1)
            return false;
    return true;
}

// Returns whether they differ from the moves.
static bool find_entries(const stencil *source, uint64_t entries[DIRECTIONS][CHUNK]) {
    uint64_t differing = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        for (int y = 0; y < CHUNK; y++) {
            wide_row inward = source->moves[opposite(direction)][y + 1 + DY[direction]];
            entries[direction][y] = (uint64_t)(inward >> (1 + DX[direction]));
            differing |= entries[direction][y] ^ (uint64_t)(source->moves[direction][y + 1] >> 1);
        }
    return differing;
}

const move_masks *nav_masks_create(nav_memory *memory, const stencil *source, nav_diagonal rule) {
    if (!source->has_shut_sides && !source->copies && is_open_ground(source, rule))
        return rule == NAV_DIAGONAL_NEVER ? &four_way_masks : &eight_way_masks;
    uint64_t entries[DIRECTIONS][CHUNK];
    size_t entry_bytes =
        source->has_shut_sides && find_entries(source, entries) ? sizeof entries : 0;
    move_masks *masks = counted_create(memory, sizeof *masks + entry_bytes, destroy_masks);
    if (!masks) return NULL;
    for (int y = 0; y < CHUNK; y++) masks->stands[y] = (uint64_t)(source->stands[y + 1] >> 1);
    for (int direction = 0; direction < DIRECTIONS; direction++)
        for (int y = 0; y < CHUNK; y++)
            masks->moves[direction][y] = (uint64_t)(source->moves[direction][y + 1] >> 1);
    masks->entries = entry_bytes ? memcpy(masks + 1, entries, entry_bytes) : NULL;
    masks->disc = retain(source->disc);
    atomic_init(&masks->jumps, NULL);
    for (int i = 0; i < 2; i++) atomic_init(&masks->tiled[i], NULL);
    atomic_init(&masks->labels, NULL);
    atomic_init(&masks->directions, NULL);
    return masks;
}

const tiled_moves *nav_tiled_moves_create(nav_memory *memory, move_planes moves) {
    tiled_moves *tiled = counted_create(memory, sizeof *tiled, nav_free);
    if (!tiled) return NULL;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        uint64_t rows[CHUNK];
        memcpy(rows, moves[direction], sizeof rows);
        if (DX[direction]) nav_transpose_blocks(rows);
        for (int y = 0; y < CHUNK; y += TILE)
            for (int x = 0; x < CHUNK; x += TILE) {
                tile_moves *own = &tiled->tiles[tile_number(x, y)];
                uint16_t *lines =
                    (is_diagonal(direction) ? own->diagonal : own->straight)[direction / 2];
                for (int i = 0; i < TILE; i++) lines[i] = (uint16_t)(rows[y + i] >> x);
            }
    }
    return tiled;
}

// Each bit of a byte becomes the lowest bit of a byte.
static uint64_t spread(uint8_t bits) {
    uint64_t apart = bits * 0x0101010101010101u & 0x8040201008040201u;
    return (apart + 0x7f7f7f7f7f7f7f7fu) >> 7 & 0x0101010101010101u;
}

void nav_list_directions(move_planes moves, int y, uint8_t row[CHUNK]) {
    uint64_t words[CHUNK / 8] = {0};
    for (int direction = 0; direction < DIRECTIONS; direction++)
        for (int i = 0; i < CHUNK / 8 && moves[direction][y]; i++)
            words[i] |= spread((uint8_t)(moves[direction][y] >> 8 * i)) << direction;
    memcpy(row, words, sizeof words);
}

const direction_table *nav_directions_create(nav_memory *memory, move_planes moves) {
    direction_table *table = counted_create(memory, sizeof *table, nav_free);
    for (int y = 0; table && y < CHUNK; y++) nav_list_directions(moves, y, table->rows[y]);
    return table;
}
