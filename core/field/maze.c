#include "field/maze.h"

enum { RING = 1 << 14, STEPS_PER_CELL = 8, BATCH = 1024 };

bool nav_maze_suits(const tile_sweep *sweep) {
    const profile_map *map = sweep->view->map;
    if (sweep->reversible && !has_one_cost(map)) return false;
    // The arrays cover the whole grid, which a few corridors in solid rock would not repay.
    return is_narrow(map) && !is_sloped(map) && sweep->kernel->lane_size == sizeof(uint32_t) &&
           map->stats.walkable > box_area(map->chunks) * CHUNK_CELLS / 8;
}

static bool start_walk(maze_walk *walk, tile_sweep *sweep) {
    walk->sweep = sweep;
    walk->area = cells_of_chunks(sweep->view->map->chunks);
    walk->distances = arena_take(&sweep->view->scratch, box_area(walk->area) * sizeof(uint32_t));
    walk->directions = arena_take(&sweep->view->scratch, box_area(walk->area));
    walk->ring = arena_take(&sweep->view->scratch, RING * sizeof *walk->ring);
    walk->steps_left = (int64_t)sweep->view->map->stats.walkable * STEPS_PER_CELL;
    return walk->distances && walk->directions && walk->ring;
}

static void read_chunk_directions(maze_walk *walk, nav_cell chunk_pos) {
    move_planes entries = masks_planes(view_chunk(walk->sweep->view, chunk_pos)->masks, true);
    uint32_t unreached = (uint32_t)walk->sweep->kernel->unreached;
    for (int y = 0; y < CHUNK; y++) {
        size_t first =
            box_index(walk->area, (nav_cell){chunk_pos.col * CHUNK, chunk_pos.row * CHUNK + y});
        nav_list_directions(entries, y, walk->directions + first);
        for (size_t x = 0; x < CHUNK; x++) walk->distances[first + x] = unreached;
    }
}

static void queue_seed(maze_walk *walk, const seed *item) {
    for (uint64_t left = item->cells; left;) {
        uint32_t cell = (uint32_t)box_index(walk->area, item->first) + (uint32_t)take_bit(&left);
        walk->distances[cell] = MIN(walk->distances[cell], (uint32_t)item->distance);
        if (walk->tail == RING)
            walk->is_cut_short = true;
        else if (walk->directions[cell])
            walk->ring[walk->tail++] = (frontier_cell){cell, walk->directions[cell]};
    }
}

// Which way a maze turns cannot be predicted, so nothing here branches on it.
static void take_steps(maze_walk *walk) {
    tile_sweep *sweep = walk->sweep;
    uint32_t *distances = walk->distances, head = walk->head, tail = walk->tail, bits = 0;
    uint32_t offsets[DIRECTIONS], weights[2] = {SWEEP_STRAIGHT, sweep_diagonal(sweep->view->map)};
    for (int i = 0; i < DIRECTIONS; i++)
        offsets[i] = (uint32_t)(DY[i] * (walk->area.x1 - walk->area.x0) + DX[i]);
    bool is_level = has_one_cost(sweep->view->map);
    frontier_cell *ring = walk->ring;
    for (int steps = 0; steps < BATCH && head != tail; steps++) {
        frontier_cell from = ring[head++ % RING];
        int direction = lowest_bit(from.directions);
        from.directions &= from.directions - 1;
        ring[tail % RING] = from;
        tail += from.directions != 0;
        if (!is_level)
            weights[direction & 1] =
                (uint32_t)weigh(read_cost(&sweep->view->reader, box_cell(walk->area, from.cell)),
                                sweep->scales[direction & 1]);
        uint32_t cell = from.cell + offsets[direction], before = distances[cell];
        uint32_t offer = distances[from.cell] + weights[direction & 1];
        uint32_t onward = walk->directions[cell] & ~(1u << opposite(direction));
        distances[cell] = MIN(before, offer);
        bits |= distances[cell];
        ring[tail % RING] = (frontier_cell){cell, onward};
        tail += (offer < before) & (onward != 0);
    }
    walk->head = head;
    walk->tail = tail;
    walk->steps_left -= BATCH;
    sweep->overflowed = bits >= sweep->kernel->range;
}

static void write_tile(maze_walk *walk, nav_cell first) {
    tile_sweep *sweep = walk->sweep;
    uint32_t lanes[TILE_CELLS], all = UINT32_MAX;
    for (int y = 0; y < TILE; y++)
        memcpy(lanes + y * TILE,
               walk->distances + box_index(walk->area, (nav_cell){first.col, first.row + y}),
               TILE * sizeof *lanes);
    for (int i = 0; i < TILE_CELLS; i++) all &= lanes[i];
    sweep_tile *tile = all & sweep->kernel->unreached ? NULL : nav_sweep_tile(sweep, first);
    if (!tile || !nav_sweep_claim(sweep, tile)) return;
    memcpy(tile->distances, lanes, sizeof lanes);
    sweep->kernel->load_edges(tile);
    if (walk->is_cut_short || sweep->view->map->links) sweep_queue(sweep, tile, 0);
}

nav_result nav_maze_step(nav_search *search, maze_walk *walk, tile_sweep *sweep,
                         const seed_list *seeds) {
    if (!walk->sweep && !start_walk(walk, sweep)) return NAV_NO_MEMORY;
    box chunks = sweep->view->map->chunks, tiles = box_coarsened(walk->area, TILE_SHIFT);
    while (walk->chunks_read < box_area(chunks)) {
        read_chunk_directions(walk, box_cell(chunks, walk->chunks_read++));
        if (spend(search, 3000)) return NAV_PENDING;
    }
    while (walk->seeds_planted < seeds->count) {
        queue_seed(walk, &seeds->items[walk->seeds_planted++]);
        if (spend(search, 30)) return NAV_PENDING;
    }
    while (walk->head != walk->tail && !walk->is_cut_short && !sweep->overflowed) {
        // A step adds at most one entry to the ring.
        walk->is_cut_short = walk->steps_left < 0 || walk->tail - walk->head >= RING - BATCH;
        if (!walk->is_cut_short) take_steps(walk);
        if (spend(search, 5 * BATCH)) return NAV_PENDING;
    }
    while (walk->tiles_written < box_area(tiles) && !sweep->overflowed) {
        nav_cell tile = box_cell(tiles, walk->tiles_written++);
        write_tile(walk, (nav_cell){tile.col * TILE, tile.row * TILE});
        if (spend(search, 200)) return NAV_PENDING;
    }
    return NAV_OK;
}
