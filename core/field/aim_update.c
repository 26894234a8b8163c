// Tiles are worked out nearest to the goal first. When aims change on a tile's edge, the neighbours
// that step there are worked out again, so a repair goes only as far as the aims change.
#include "field/aim_update.h"

#include "field/inherit.h"

// The cells of a tile that touch its neighbour in one direction: a side, or a corner.
typedef struct {
    int x, y;   // the first
    int dx, dy; // to the next
} tile_edge;

static tile_edge edge_towards(int direction) {
    return (tile_edge){DX[direction] > 0 ? TILE_MASK : 0, DY[direction] > 0 ? TILE_MASK : 0,
                       !DX[direction], !DY[direction]};
}

static int edge_index(tile_edge edge, int i) {
    return (edge.y + i * edge.dy) * TILE + edge.x + i * edge.dx;
}

static nav_cell tile_beside(nav_cell first, int direction) {
    return (nav_cell){first.col + TILE * DX[direction], first.row + TILE * DY[direction]};
}

// Finds the cells of each neighbour's edge that the tile's ways step to.
static void list_reads(const uint8_t ways[TILE_CELLS], uint16_t reads[DIRECTIONS]) {
    static const uint8_t REVERSED[8] = {0, 4, 2, 6, 1, 5, 3, 7};
    unsigned east = 0, south = 0, west = 0, north = 0;
    for (int i = TILE; i--;) {
        unsigned right = ways[i * TILE + TILE_MASK], left = ways[i * TILE];
        east = east << 1 | right >> NORTH_EAST | (right & 3) << 1;
        south = south << 1 | REVERSED[ways[TILE_MASK * TILE + i] >> SOUTH_EAST & 7];
        west = west << 1 | REVERSED[left >> SOUTH_WEST & 7];
        north = north << 1 | (ways[i] >> NORTH_WEST & 7);
    }
    // Each side now has the ring's 18 cells, with a corner at either end.
    const unsigned cells[DIRECTIONS] = {east >> 1, east >> (TILE + 1), south >> 1, south & 1,
                                        west >> 1, west & 1,           north >> 1, east & 1};
    for (int i = 0; i < DIRECTIONS; i++) reads[i] = (uint16_t)cells[i];
}

static const aim_tile *aims_beside(const nav_field *field, nav_cell first, int direction) {
    nav_cell beside = tile_beside(first, direction);
    return box_holds(field->map->chunks, chunk_of(beside)) ? nav_aim_tile(&field->aims, beside)
                                                           : NULL;
}

// Equal aims with one index are only quicker to compare, so a few recent ones are enough to search.
static uint16_t find_or_add(inheritance *work, const aim *wanted) {
    if (same_aim(wanted, &NO_AIM)) return 0;
    for (int i = work->aim_count - 1; i > MAX(work->aim_count - 7, 0); i--)
        if (same_aim(&work->aims[i], wanted)) return (uint16_t)i;
    work->aims[work->aim_count] = *wanted;
    return (uint16_t)work->aim_count++;
}

static void read_ring(const nav_field *field, inheritance *work, int direction, uint64_t cells) {
    const aim_tile *beside = aims_beside(field, work->first, direction);
    tile_edge own = edge_towards(direction), other = edge_towards(opposite(direction));
    for (int last = 0, choice = 0; cells;) {
        int i = take_bit(&cells), theirs = beside ? beside->choices[edge_index(other, i)] : 0;
        if (theirs != last) choice = find_or_add(work, &beside->aims[last = theirs]);
        work->choices[ringed_index(own.x + i * own.dx + DX[direction],
                                   own.y + i * own.dy + DY[direction])] = (uint16_t)choice;
    }
}

static void end_ways(const aim_update *state, const sweep_tile *tile, inheritance *work) {
    const uint8_t *directions = nav_field_tile_directions(state->field, tile->first);
    const sweep_kernel *kernel = state->sweep->kernel;
    for (int i = 0; i < TILE_CELLS; i++)
        if (directions[i] >= DIRECTIONS && lane_at(kernel, tile->distances, i) != kernel->unreached)
            nav_end_way(work, i % TILE, i / TILE);
}

// In a build, an aim that has been found is final, so a later visit need not find it again.
static void keep_found_aims(const aim_tile *before, inheritance *work) {
    work->aim_count = before->count;
    memcpy(work->aims, before->aims, (size_t)before->count * sizeof(aim));
    for (int y = 0; y < TILE; y++) {
        uint16_t *choices = work->choices + ringed_index(0, y);
        const uint16_t *found = before->choices + y * TILE;
        for (int x = 0; x < TILE; x++) choices[x] = found[x] ? found[x] : choices[x];
    }
}

// The new aims of a tile. NULL if memory runs out.
static aim_tile *work_out(const aim_update *state, const sweep_tile *tile, const aim_tile *before) {
    tile_sweep *sweep = state->sweep;
    inheritance work;
    const void *around[9];
    uint16_t reads[DIRECTIONS];
    uint8_t ways[TILE_CELLS];
    nav_field_find_around(state->field, tile->first, sweep->kernel->unreached_tile, around);
    sweep->kernel->list_ways(sweep, tile, around, ways);
    nav_inheritance_init(&work, sweep->view, tile->first, ways);
    if (tile->seeds[0] || sweep->view->map->links)
        end_ways(state, tile, &work);
    else if (before && !state->old && before->count <= MOST_KEPT_AIMS)
        keep_found_aims(before, &work);
    list_reads(ways, reads);
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (reads[direction]) read_ring(state->field, &work, direction, reads[direction]);
    nav_inherit_aims(
        &work, (nav_cell){count_bits(reads[EAST]) > count_bits(reads[WEST]) ? TILE_MASK : 0,
                          count_bits(reads[SOUTH]) > count_bits(reads[NORTH]) ? TILE_MASK : 0});
    size_t size = (size_t)work.aim_count * sizeof(aim);
    aim_tile *made = counted_create(state->field->grid->memory, sizeof *made + size, nav_free);
    if (!made) return NULL;
    made->count = work.aim_count;
    memcpy(made->reads, reads, sizeof reads);
    memcpy(made->aims, work.aims, size);
    for (int y = 0; y < TILE; y++)
        memcpy(made->choices + y * TILE, work.choices + ringed_index(0, y),
               TILE * sizeof(uint16_t));
    return made;
}

static const aim *aim_at(const aim_tile *tile, int index) {
    return tile ? &tile->aims[tile->choices[index]] : &NO_AIM;
}

static void queue_readers(aim_update *state, const sweep_tile *tile, const aim_tile *before,
                          const aim_tile *after) {
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const aim_tile *beside = aims_beside(state->field, tile->first, direction);
        uint64_t key = UINT64_MAX;
        for (uint64_t cells = beside ? beside->reads[opposite(direction)] : 0; cells;) {
            int index = edge_index(edge_towards(direction), take_bit(&cells));
            if (!same_aim(aim_at(before, index), aim_at(after, index)))
                key = MIN(key, lane_at(state->sweep->kernel, tile->distances, index));
        }
        sweep_tile *reader = key < UINT64_MAX
                                 ? nav_sweep_tile(state->sweep, tile_beside(tile->first, direction))
                                 : NULL;
        if (reader) sweep_queue(state->sweep, reader, key);
    }
}

// A copy of the field does not see the savings, so only the turns count.
static void note_changes(aim_update *state, nav_cell first, const aim_tile *before,
                         const aim_tile *after) {
    box whole = {first.col, first.row, first.col + TILE, first.row + TILE};
    if (box_area(box_overlap(whole, state->changed)) == TILE_CELLS) return;
    for (int i = 0; i < TILE_CELLS; i++)
        if (memcmp(aim_at(before, i), aim_at(after, i), offsetof(aim, saving)) != 0) {
            state->changed = box_union(state->changed, whole);
            return;
        }
}

static nav_result visit(aim_update *state, const sweep_tile *tile) {
    nav_field *field = state->field;
    const aim_tile *before = nav_aim_tile(&field->aims, tile->first),
                   *after = work_out(state, tile, before);
    if (!after) return NAV_NO_MEMORY;
    queue_readers(state, tile, before, after);
    if (state->old) note_changes(state, tile->first, before, after);
    field->aim_bytes += aim_tile_bytes(after) - aim_tile_bytes(before);
    return nav_put_aim_tile(field->grid->memory, &field->aims, tile->first, after) ? NAV_OK
                                                                                   : NAV_NO_MEMORY;
}

static uint64_t least_distance(const sweep_kernel *kernel, const sweep_tile *tile) {
    uint64_t least = kernel->unreached;
    for (int i = 0; i < TILE_CELLS; i += 15)
        least = MIN(least, lane_at(kernel, tile->distances, i));
    return least;
}

// A point passes corners closely. A body that fits in a cell keeps its radius, and for a larger one
// only the centres of cells are known to be clear.
static double corner_clearance(const grid_body *body) {
    if (body->kind != BODY_POINT && body->kind != BODY_SMALL_DISC) return 0.5;
    return MAX(ceil(16 * body->core), 1.0) / 16;
}

void nav_aim_update_begin(aim_update *state, tile_sweep *sweep, nav_field *field,
                          const nav_field *old, const tile_list *dirty) {
    *state = (aim_update){.sweep = sweep, .field = field, .old = old, .dirty = dirty};
    field->corner_clearance = corner_clearance(&sweep->view->body);
    if (!old) return;
    field->aims = tree_copy(&old->aims);
    field->aim_bytes = old->aim_bytes;
}

nav_result nav_aim_update_step(nav_search *search, aim_update *state) {
    tile_sweep *sweep = state->sweep;
    while (state->queued < state->dirty->count) {
        sweep_tile *tile = state->dirty->items[state->queued++];
        if (tile->distances) sweep_queue(sweep, tile, least_distance(sweep->kernel, tile));
        if (spend(search, 100)) return NAV_PENDING;
    }
    for (sweep_tile *tile; (tile = nav_sweep_peek(sweep));) {
        sweep_pop(sweep, tile);
        TRY(visit(state, tile));
        if (spend(search, 4 * (int64_t)VISIT_EFFORT)) return NAV_PENDING;
    }
    return NAV_OK;
}
