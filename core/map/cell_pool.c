// Sharing equal blocks between grids that were loaded separately: a hash set of blocks by their
// contents, with open addressing.
#include "map/grid.h"
#include "map/stored_layers.h"
#include "nav/storage.h"

#include <stddef.h>
#include <string.h>

typedef enum { BLOCK_COSTS, BLOCK_HEIGHTS, BLOCK_EXITS, BLOCK_EDGES } block_kind;

typedef struct {
    const void *block; // retained; NULL for a free slot
    uint32_t hash;
    block_kind kind;
} pool_slot;

struct nav_cell_pool {
    nav_memory *memory;
    pool_slot *slots;
    size_t slot_count, used; // `slot_count` is a power of two
};

// The bytes that say what a block holds, apart from a few scalars.
typedef struct {
    const char *bytes;
    size_t size; // a multiple of 8
} block_contents;

static block_contents contents_of(block_kind kind, const void *block) {
    const char *start = block;
    if (kind == BLOCK_EXITS)
        return (block_contents){start + offsetof(exit_block, shut),
                                sizeof(exit_block) - offsetof(exit_block, shut)};
    if (kind == BLOCK_EDGES)
        return (block_contents){start + offsetof(edge_block, shut),
                                offsetof(edge_block, one_way) - offsetof(edge_block, shut)};
    return (block_contents){start + offsetof(cell_block, open),
                            offsetof(cell_block, costs) - offsetof(cell_block, open) +
                                cost_bytes(((const cell_block *)block)->form)};
}

static uint32_t hash_of(block_kind kind, const void *block) {
    block_contents contents = contents_of(kind, block);
    uint64_t hash = 0, word;
    if (kind == BLOCK_COSTS || kind == BLOCK_HEIGHTS)
        memcpy(&hash, &((const cell_block *)block)->stats.max_cost, sizeof(float));
    for (size_t at = 0; at < contents.size; at += sizeof word) {
        memcpy(&word, contents.bytes + at, sizeof word);
        hash = mix_bits(hash + word);
    }
    return (uint32_t)hash;
}

static bool are_equal(block_kind kind, const void *a, const void *b) {
    if (kind == BLOCK_COSTS || kind == BLOCK_HEIGHTS) return nav_cells_equal(a, b);
    const edge_block *edges[] = {a, b};
    if (kind == BLOCK_EDGES && (edges[0]->one_way != edges[1]->one_way ||
                                edges[0]->has_lone_diagonal != edges[1]->has_lone_diagonal))
        return false;
    block_contents contents = contents_of(kind, a);
    return memcmp(contents.bytes, contents_of(kind, b).bytes, contents.size) == 0;
}

// The slot of an equal block, or the free one where this block belongs.
static pool_slot *find_slot(const nav_cell_pool *pool, pool_slot wanted) {
    for (size_t i = wanted.hash;; i++) {
        pool_slot *slot = &pool->slots[i & (pool->slot_count - 1)];
        if (!slot->block || (slot->hash == wanted.hash && slot->kind == wanted.kind &&
                             are_equal(wanted.kind, slot->block, wanted.block)))
            return slot;
    }
}

static bool grow(nav_cell_pool *pool) {
    nav_cell_pool old = *pool;
    size_t slot_count = MAX(2 * old.slot_count, (size_t)256);
    pool_slot *slots = nav_alloc_zeroed(pool->memory, slot_count, sizeof *slots);
    if (!slots) return false;
    *pool = (nav_cell_pool){old.memory, slots, slot_count, old.used};
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].block) *find_slot(pool, old.slots[i]) = old.slots[i];
    nav_free(old.slots);
    return true;
}

nav_cell_pool *nav_cell_pool_create(nav_memory *memory) {
    nav_cell_pool *pool = nav_alloc_zeroed(memory, 1, sizeof *pool);
    if (pool) pool->memory = memory;
    return pool;
}

// Putting each block back, from just after a free slot, closes the gaps in its run of slots.
void nav_cell_pool_trim(nav_cell_pool *pool) {
    size_t first = 0;
    while (first < pool->slot_count && pool->slots[first].block) first++;
    for (size_t i = 0; i < pool->slot_count; i++) {
        pool_slot *slot = &pool->slots[(first + i) & (pool->slot_count - 1)], taken = *slot;
        slot->block = NULL;
        if (!taken.block) continue;
        if (is_shared(taken.block)) {
            *find_slot(pool, taken) = taken;
        } else {
            release(taken.block);
            pool->used--;
        }
    }
}

void nav_cell_pool_destroy(nav_cell_pool *pool) {
    if (!pool) return;
    for (size_t i = 0; i < pool->slot_count; i++) release(pool->slots[i].block);
    nav_free(pool->slots);
    nav_free(pool);
}

typedef struct {
    nav_cell_pool *pool;
    bool out_of_memory;
} compaction;

// Takes over a reference to a block, which may be NULL or a constant, and returns one to its equal.
static const void *share(compaction *run, block_kind kind, const void *block) {
    nav_cell_pool *pool = run->pool;
    if (!block || !((const counted *)block)->destroy) return block;
    if (2 * pool->used >= pool->slot_count && !grow(pool)) {
        run->out_of_memory = true;
        return block;
    }
    pool_slot wanted = {block, hash_of(kind, block), kind}, *slot = find_slot(pool, wanted);
    if (slot->block) {
        release(block);
    } else {
        *slot = wanted;
        pool->used++;
    }
    return retain(slot->block);
}

static void compact_chunk(void *context, const void *before, const void *after) {
    (void)before;
    compaction *run = context;
    map_chunk *chunk = (map_chunk *)after;
    if (!chunk) return;
    release(chunk->increases);
    chunk->increases = NULL;
    if (!run->pool) return;
    chunk->terrain = share(run, BLOCK_COSTS, chunk->terrain);
    chunk->areas = share(run, BLOCK_COSTS, chunk->areas);
    chunk->cells = share(run, BLOCK_COSTS, chunk->cells);
    chunk->heights = share(run, BLOCK_HEIGHTS, chunk->heights);
    chunk->exits = share(run, BLOCK_EXITS, chunk->exits);
    chunk->edges = share(run, BLOCK_EDGES, chunk->edges);
}

bool nav_grid_compact(nav_grid *grid, const nav_grid *before, nav_cell_pool *pool) {
    compaction run = {pool, false};
    for (int profile = 0; profile < grid->profile_count; profile++) {
        const tree *own = &grid_map(grid, profile)->chunk_tree, none = {NULL, own->depth};
        bool existed = profile < before->profile_count;
        nav_tree_compare(existed ? &grid_map(before, profile)->chunk_tree : &none, own,
                         compact_chunk, &run);
    }
    for (int i = 0; i < follower_count(&grid->followers); i++) {
        const follower *item = grid_follower(grid, i);
        int old = nav_followers_find(&before->followers, follower_name(item));
        const tree none = {NULL, item->own_chunks.depth};
        nav_tree_compare(old < 0 ? &none : &grid_follower(before, old)->own_chunks,
                         &item->own_chunks, compact_chunk, &run);
    }
    return !run.out_of_memory;
}
