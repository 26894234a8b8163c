// Finds the tiles with the cheapest cells, down the chunk tree. The cheapest cell of all other
// tiles gives the usual cost.
#include "search/cheap_ground.h"

// Ground is not worth telling apart unless the usual costs this many times the cheapest.
static const float LEAST_CONTRAST = 1.05f;

static const cheap_ground no_cheap_ground;

typedef struct {
    float cost; // of its cheapest cell
    int number;
    const map_chunk *chunk;
} ranked_tile;

typedef struct {
    ranked_tile tiles[MAX_CHEAP_AREAS + 1]; // the cheapest so far, in order
    int count, most;
    float cutoff;     // no tile that costs this much or more is of interest
    float too_common; // with a cutoff this low, there is no cheap ground
    int64_t work;
} tile_ranking;

static void rank_tile(tile_ranking *ranking, ranked_tile tile) {
    if (tile.cost >= ranking->cutoff) return;
    int place = ranking->count < ranking->most ? ranking->count++ : ranking->most - 1;
    for (; place && ranking->tiles[place - 1].cost > tile.cost; place--)
        ranking->tiles[place] = ranking->tiles[place - 1];
    ranking->tiles[place] = tile;
    if (ranking->count == ranking->most) ranking->cutoff = ranking->tiles[ranking->most - 1].cost;
}

static bool is_of_interest(const tile_ranking *ranking, float least_cost) {
    return least_cost < ranking->cutoff && ranking->cutoff > ranking->too_common;
}

static void rank_chunk(tile_ranking *ranking, const map_chunk *chunk) {
    for (int i = 0; i < CHUNK_TILES && is_of_interest(ranking, chunk->cells->stats.min_cost); i++) {
        float least = tile_cost_range(chunk->cells, i).least;
        if (least > 0) rank_tile(ranking, (ranked_tile){least, i, chunk});
        ranking->work += 5;
    }
}

// `own` is the same branch of a follower's own chunks, which hide those of `node`, or NULL.
static void rank_branch(tile_ranking *ranking, const tree_node *node, const tree_node *own,
                        int depth) {
    cell_stats stats = {0};
    if (!own) memcpy(&stats, node->summary, sizeof stats);
    for (int i = 0; i < TREE_FANOUT && is_of_interest(ranking, stats.min_cost); i++) {
        const void *child = node ? node->children[i] : NULL;
        const void *own_child = own ? own->children[i] : NULL;
        if (!child && !own_child) continue;
        if (depth > 1)
            rank_branch(ranking, child, own_child, depth - 1);
        else
            rank_chunk(ranking, own_child ? own_child : child);
    }
}

static box cheap_cells_in(const ranked_tile *tile, float usual_cost) {
    const cell_block *block = tile->chunk->cells;
    nav_cell first = {tile->chunk->pos.col * CHUNK + tile->number % (CHUNK / TILE) * TILE,
                      tile->chunk->pos.row * CHUNK + tile->number / (CHUNK / TILE) * TILE};
    box area = {0};
    for (nav_cell row = first; row.row < first.row + TILE; row.row++) {
        uint64_t cheap = 0;
        for (int x = 0; x < TILE; x++) {
            float cost = cells_cost(block, row.col + x, row.row);
            cheap |= (uint64_t)(cost > 0 && cost < usual_cost) << x;
        }
        area = box_union(area, box_of_bits(row, cheap));
    }
    return area;
}

static const cheap_ground *find_cheap_ground(grid_view *view) {
    const profile_map *map = view->map;
    // Up to a quarter of the ground may be cheap.
    uint32_t most = MIN(map->stats.walkable / (4 * TILE_CELLS), (uint32_t)MAX_CHEAP_AREAS);
    tile_ranking ranking = {.most = (int)most + 1,
                            .cutoff = INFINITY,
                            .too_common = map->stats.min_cost * LEAST_CONTRAST};
    rank_branch(&ranking, map->chunk_tree.root,
                map->follower ? map->follower->own_chunks.root : NULL, map->chunk_tree.depth);
    *view->spent += ranking.work;
    if (ranking.cutoff <= ranking.too_common) return &no_cheap_ground;
    cheap_ground *ground = counted_create(view->grid->memory, sizeof *ground, nav_free);
    if (!ground) return NULL;
    ground->usual_cost = ranking.cutoff;
    ground->area_count = 0;
    for (const ranked_tile *tile = ranking.tiles; tile->cost < ground->usual_cost; tile++) {
        box area = cheap_cells_in(tile, ground->usual_cost);
        if (!box_is_empty(area)) ground->areas[ground->area_count++] = area;
        *view->spent += 400;
    }
    return ground;
}

const cheap_ground *nav_cheap_ground(grid_view *view) {
    const profile_map *map = view->map;
    if (map->floors) return NULL; // its areas would have to be flat
    if (map->stats.max_cost <= map->stats.min_cost * LEAST_CONTRAST) return NULL;
    const cheap_ground *ground = lazy_get(&map->cheap_ground);
    if (!ground) ground = lazy_set(&map->cheap_ground, find_cheap_ground(view));
    if (!ground) *view->scratch.out_of_memory = true;
    return ground == &no_cheap_ground ? NULL : ground;
}
