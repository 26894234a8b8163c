#include "field/field.h"

static void destroy_field(void *object) {
    nav_field *field = object;
    release(field->grid);
    release(field->spec);
    release(field->seeds);
    release(field->threats);
    release(field->chunks.root);
    release(field->aims.root);
    nav_free(field);
}

nav_field *nav_field_create(const nav_grid *grid, const profile_map *map, const field_spec *spec) {
    nav_field *field = counted_create(grid->memory, sizeof *field, destroy_field);
    if (!field) return NULL;
    field->grid = retain(grid);
    field->spec = retain(spec);
    field->map = map;
    field->lanes = nav_sweep_kernel(NAV_SIMD_SCALAR, false);
    field->seeds = NULL;
    field->threats = NULL;
    field->aims = field->chunks = (tree){NULL, grid->default_map.chunk_tree.depth};
    field->chunk_count = field->change_count = field->aim_bytes = 0;
    field->corner_clearance = 0;
    return field;
}

nav_field *nav_field_without_data(const nav_field *field, const nav_grid *grid) {
    return nav_field_create(grid, &grid->default_map, field->spec);
}

nav_field *nav_field_retain(const nav_field *field) {
    return retain(field);
}

void nav_field_release(const nav_field *field) {
    release(field);
}

const nav_grid *nav_field_grid(const nav_field *field) {
    return field->grid;
}

const nav_field_def *nav_field_definition(const nav_field *field) {
    return &field->spec->def;
}

static size_t tile_bytes(const nav_field *field) {
    return TILE_CELLS * field->lanes->lane_size;
}

static size_t chunk_bytes(const nav_field *field) {
    return sizeof(field_chunk) + 63 + CHUNK_TILES * tile_bytes(field);
}

size_t nav_field_bytes(const nav_field *field) {
    return (field->threats ? nav_field_bytes(field->threats) : 0) + sizeof *field +
           field->chunk_count * chunk_bytes(field) + field->aim_bytes;
}

ALWAYS_INLINE field_chunk *chunk_at(const nav_field *field, nav_cell at) {
    return box_holds(field->grid->default_map.chunks, at) ? tree_get(&field->chunks, at.col, at.row)
                                                          : NULL;
}

// NULL unless the cell's tile is reached.
ALWAYS_INLINE field_chunk *chunk_holding(const nav_field *field, nav_cell cell) {
    field_chunk *chunk = chunk_at(field, chunk_of(cell));
    return chunk && has_bit(chunk->reached, tile_number(cell.col, cell.row)) ? chunk : NULL;
}

static void *tile_in(const nav_field *field, const field_chunk *chunk, int number) {
    return (char *)chunk->distances + (size_t)number * tile_bytes(field);
}

const void *nav_field_find_tile(void *field, nav_cell first) {
    const field_chunk *chunk = chunk_holding(field, first);
    return chunk ? tile_in(field, chunk, tile_number(first.col, first.row)) : NULL;
}

void nav_field_find_around(const nav_field *field, nav_cell first, const void *none,
                           const void *around[9]) {
    const field_chunk *own = chunk_at(field, chunk_of(first));
#pragma GCC unroll 9
    for (int i = 0; i < 9; i++) {
        nav_cell cell = {first.col + (i % 3 - 1) * TILE, first.row + (i / 3 - 1) * TILE};
        const field_chunk *chunk =
            same_cell(chunk_of(cell), chunk_of(first)) ? own : chunk_at(field, chunk_of(cell));
        int number = tile_number(cell.col, cell.row);
        around[i] = chunk && has_bit(chunk->reached, number) ? tile_in(field, chunk, number) : none;
    }
}

static field_chunk *copy_chunk(const nav_field *field, const field_chunk *old) {
    field_chunk *chunk = counted_create(field->grid->memory, chunk_bytes(field), nav_free);
    if (!chunk) return NULL;
    chunk->distances = (void *)(((uintptr_t)chunk->storage + 63) & ~(uintptr_t)63);
    chunk->reached = old ? old->reached : 0;
    for (uint64_t left = chunk->reached; left;) {
        int number = take_bit(&left), first = number * TILE_CELLS;
        memcpy(tile_in(field, chunk, number), tile_in(field, old, number), tile_bytes(field));
        memcpy(chunk->directions + first, old->directions + first, TILE_CELLS);
    }
    return chunk;
}

void *nav_field_claim_tile(void *context, nav_cell first) {
    nav_field *field = context;
    nav_cell at = chunk_of(first);
    void **slot = nav_tree_slot(field->grid->memory, &field->chunks, at.col, at.row);
    if (!slot) return NULL;
    if (!*slot || is_shared(*slot)) {
        field_chunk *copy = copy_chunk(field, *slot);
        if (!copy) return NULL;
        field->chunk_count += !*slot;
        release(*slot);
        *slot = copy;
    }
    field_chunk *chunk = *slot;
    int number = tile_number(first.col, first.row);
    chunk->reached |= (uint16_t)(1 << number);
    return tile_in(field, chunk, number);
}

uint8_t *nav_field_tile_directions(const nav_field *field, nav_cell first) {
    field_chunk *chunk = chunk_holding(field, first);
    return chunk ? chunk->directions + index_in_chunk(first.col, first.row) : NULL;
}

uint8_t nav_field_direction(const nav_field *field, nav_cell cell) {
    const field_chunk *chunk = chunk_holding(field, cell);
    return chunk ? chunk->directions[index_in_chunk(cell.col, cell.row)] : NAV_NO_DIRECTION;
}

uint64_t nav_field_lane(const nav_field *field, nav_cell cell) {
    const field_chunk *chunk = chunk_holding(field, cell);
    return chunk ? lane_at(field->lanes, chunk->distances, index_in_chunk(cell.col, cell.row))
                 : field->lanes->unreached;
}

const directed_link *nav_field_directed_link(const nav_field *field, nav_cell cell) {
    EACH_LINK(link, field->map->links, LINK_FROM, cell, 1) {
        uint64_t offer =
            nav_field_lane(field, link->ends[LINK_TO]) + link_weight(link, sweep_unit(field->map));
        if (offer == nav_field_lane(field, cell)) return link;
    }
    return NULL;
}

nav_cell nav_field_past_seams(const nav_field *field, nav_cell cell) {
    if (!field->map->floors) return cell;
    for (cell = home_cell(field->map->floors, cell);
         nav_field_direction(field, cell) == NAV_TAKE_LINK;) {
        const directed_link *link = nav_field_directed_link(field, cell);
        if (!is_seam(link)) break;
        cell = link->ends[LINK_TO];
    }
    return cell;
}

const nav_link *nav_field_link(const nav_field *field, nav_cell cell, nav_cell *end) {
    cell = nav_field_past_seams(field, cell);
    if (nav_field_direction(field, cell) != NAV_TAKE_LINK) return NULL;
    const directed_link *link = nav_field_directed_link(field, cell);
    *end = flat_cell(field->map->floors, link->ends[LINK_TO]);
    return link->definition;
}

void nav_field_link_heights(const nav_field *field, nav_cell cell, float heights[2]) {
    const directed_link *link = nav_field_directed_link(field, nav_field_past_seams(field, cell));
    for (int end = 0; end < 2; end++) heights[end] = grid_height(field->grid, link->ends[end]);
}

// Reads cells of one row of one tile.
static void read_distances(const nav_field *field, const field_chunk *chunk, nav_cell first,
                           int count, float *distances) {
    double scale = (double)field->map->stats.min_cost / SWEEP_STRAIGHT;
    int index = index_in_chunk(first.col, first.row);
    uint64_t unreached = field->lanes->unreached;
    for (int i = 0; i < count; i++) {
        uint64_t distance = chunk ? lane_at(field->lanes, chunk->distances, index + i) : unreached;
        distances[i] = distance == unreached ? -1 : (float)((double)(int64_t)distance * scale);
    }
}

float nav_field_distance(const nav_field *field, nav_cell cell) {
    float distance;
    read_distances(field, chunk_holding(field, cell), cell, 1, &distance);
    return distance;
}

static void read_tile(const nav_field *field, box part, box area, uint8_t *directions,
                      float *distances) {
    nav_cell first = {part.x0, part.y0};
    const field_chunk *chunk = chunk_holding(field, first);
    int count = part.x1 - part.x0;
    for (; first.row < part.y1; first.row++) {
        size_t to = box_index(area, first);
        if (distances) read_distances(field, chunk, first, count, distances + to);
        if (directions && chunk)
            memcpy(directions + to, chunk->directions + index_in_chunk(first.col, first.row),
                   (size_t)count);
        if (directions && !chunk) memset(directions + to, NAV_NO_DIRECTION, (size_t)count);
    }
}

// Gives copies, and cells whose way is a seam, the values of the cell from which the way goes on.
static void read_past_seams(const nav_field *field, box area, uint8_t *directions,
                            float *distances) {
    size_t i = 0;
    for (nav_cell cell = {0, area.y0}; cell.row < area.y1; cell.row++)
        for (cell.col = area.x0; cell.col < area.x1; cell.col++, i++) {
            if (!is_copy(field->map->floors, cell) &&
                !(directions && directions[i] == NAV_TAKE_LINK))
                continue;
            if (directions)
                directions[i] = nav_field_direction(field, nav_field_past_seams(field, cell));
            if (distances)
                distances[i] = nav_field_distance(field, home_cell(field->map->floors, cell));
        }
}

void nav_field_read(const nav_field *field, nav_rect area, uint8_t *directions, float *distances) {
    box whole = nav_box_of_rect(area), tiles = box_coarsened(whole, TILE_SHIFT);
    for (int32_t y = tiles.y0 * TILE; y < tiles.y1 * TILE; y += TILE)
        for (int32_t x = tiles.x0 * TILE; x < tiles.x1 * TILE; x += TILE)
            read_tile(field, box_overlap(whole, (box){x, y, x + TILE, y + TILE}), whole, directions,
                      distances);
    if (field->map->floors) read_past_seams(field, whole, directions, distances);
}

static nav_rect changed_since(const nav_field *field, uint64_t floors, uint64_t revision) {
    box area = {0}, bounds = flat_bounds(&field->grid->default_map);
    if (revision == field->grid->def.revision) return rect_of_box(area);
    for (size_t i = 0; i < field->change_count; i++) {
        const field_change *change = &field->changes[i];
        if (change->changed.floors & floors) area = box_union(area, change->changed.area);
        if (change->revision == revision) return rect_of_box(box_overlap(area, bounds));
    }
    return rect_of_box(bounds);
}

nav_rect nav_field_changed_since(const nav_field *field, uint64_t revision) {
    return changed_since(field, UINT64_MAX, revision);
}

nav_rect nav_field_floor_changed_since(const nav_field *field, int32_t floor, uint64_t revision) {
    return changed_since(field, floor_bit(floor), revision);
}

static uint8_t shut_steps(const edge_block *edges, nav_cell cell) {
    unsigned steps = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        steps |=
            (unsigned)has_bit(edges->shut[direction][cell.row & CHUNK_MASK], cell.col & CHUNK_MASK)
            << direction;
    return (uint8_t)steps;
}

bool nav_field_has_shut_steps(const nav_field *field) {
    return field->map->stats.has_shut_sides;
}

void nav_field_read_shut_steps(const nav_field *field, nav_rect area, uint8_t *steps) {
    map_reader reader;
    reader_open(&reader, field->map);
    for (nav_cell cell = {0, area.row}; cell.row < area.row + area.rows; cell.row++)
        for (cell.col = area.col; cell.col < area.col + area.cols; cell.col++)
            *steps++ = shut_steps(read_chunk(&reader, chunk_of(cell))->edges, cell);
}

static uint8_t direction_past_seams(const nav_field *field, nav_cell cell) {
    return nav_field_direction(field,
                               field->map->floors ? nav_field_past_seams(field, cell) : cell);
}

// `point` is flat, and stays so: moved to its floor, it would lose its last bits.
static nav_sample sample_at(const nav_field *field, int floor, nav_point point, bool smooth) {
    const floor_layout *floors = field->map->floors;
    nav_cell flat = map_cell_at(field->map, point), cell = stored_cell(floors, floor, flat);
    if (floors && !box_holds(floors->bounds, flat)) return (nav_sample){.distance = -1};
    nav_sample sample = {nav_direction_vector(direction_past_seams(field, cell)),
                         nav_field_distance(field, home_cell(floors, cell))};
    if (has_hexagons(field->map)) {
        sample.direction =
            nav_hexagon_steer(&field->grid->frame, point, nav_field_direction(field, cell), smooth);
        return sample;
    }
    if (!smooth || sample.distance < 0) return sample;
    uint8_t around[9];
    for (int i = 0; i < 9; i++)
        around[i] =
            direction_past_seams(field, (nav_cell){cell.col + i % 3 - 1, cell.row + i / 3 - 1});
    nav_steer_shut_off(around, shut_steps(map_chunk_at(field->map, chunk_of(cell))->edges, cell));
    nav_point within = {point.x - flat.col, point.y - flat.row};
    sample.direction =
        field->spec->def.any_angle
            ? nav_steer_to_aim(around, within, nav_field_aim(field, cell), field->corner_clearance)
            : nav_steer(around, within.x, within.y);
    return sample;
}

nav_sample nav_field_sample(const nav_field *field, nav_point point, bool smooth) {
    point = from_world(field->grid, point);
    int floor = field->map->floors ? nav_floor_near(field->grid, cell_holding(point), NAN) : 0;
    return sample_at(field, floor, point, smooth);
}

nav_sample nav_field_sample_floor(const nav_field *field, int32_t floor, nav_point point,
                                  bool smooth) {
    return sample_at(field, floor, from_world(field->grid, point), smooth);
}
