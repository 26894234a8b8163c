// Keeping and reading the aims of an any-angle field.
#include "base/vector.h"
#include "field/field.h"

typedef struct {
    counted head;
    const aim_tile *tiles[CHUNK_TILES];
} aim_chunk;

static void destroy_chunk(void *object) {
    aim_chunk *chunk = object;
    for (int i = 0; i < CHUNK_TILES; i++) release(chunk->tiles[i]);
    nav_free(chunk);
}

const aim_tile *nav_aim_tile(const tree *tiles, nav_cell cell) {
    const aim_chunk *chunk = tree_get(tiles, chunk_of(cell).col, chunk_of(cell).row);
    return chunk ? chunk->tiles[tile_number(cell.col, cell.row)] : NULL;
}

static aim_chunk *writable_chunk(nav_memory *memory, tree *tiles, nav_cell chunk_pos) {
    void **slot = nav_tree_slot(memory, tiles, chunk_pos.col, chunk_pos.row);
    if (!slot || (*slot && !is_shared(*slot))) return slot ? *slot : NULL;
    const aim_chunk *old = *slot;
    aim_chunk *copy = counted_create(memory, sizeof *copy, destroy_chunk);
    if (!copy) return NULL;
    for (int i = 0; i < CHUNK_TILES; i++) copy->tiles[i] = old ? retain(old->tiles[i]) : NULL;
    release(old);
    return *slot = copy;
}

bool nav_put_aim_tile(nav_memory *memory, tree *tiles, nav_cell cell, const aim_tile *tile) {
    aim_chunk *chunk = writable_chunk(memory, tiles, chunk_of(cell));
    const aim_tile **slot = chunk ? &chunk->tiles[tile_number(cell.col, cell.row)] : NULL;
    release(slot ? *slot : tile);
    if (slot) *slot = tile;
    return slot;
}

// The point of a turning cell to head for, from the low corner of `from`.
static nav_point point_of(const nav_field *field, nav_cell from, turning_cell turn) {
    double shift = turn.corner ? 0.5 - field->corner_clearance : 0;
    return (nav_point){
        field->map->bounds.x0 + (int32_t)turn.x - from.col + 0.5 + shift * DX[turn.corner],
        field->map->bounds.y0 + (int32_t)turn.y - from.row + 0.5 + shift * DY[turn.corner]};
}

static bool leads_down(const nav_field *field, nav_cell cell, int dx, int dy) {
    nav_cell next = {cell.col + dx, cell.row + dy};
    if (nav_field_lane(field, next) >= nav_field_lane(field, cell)) return false;
    if (!field->map->stats.has_shut_sides) return true;
    const edge_block *edges = map_chunk_at(field->map, chunk_of(cell))->edges;
    return !has_bit(edges->shut[direction_between(cell, next)][cell.row & CHUNK_MASK],
                    cell.col & CHUNK_MASK);
}

// Whether a line to `point` from anywhere in the cell goes on into a cell that is nearer the goal.
// This alone is what keeps a follower out of walls and brings it to a goal.
static bool is_safe(const nav_field *field, nav_cell cell, nav_point point) {
    int dx = sign(floor_cell(point.x)), dy = sign(floor_cell(point.y));
    if (!dx || !dy) return leads_down(field, cell, dx, dy);
    return leads_down(field, cell, dx, 0) && leads_down(field, cell, 0, dy) &&
           leads_down(field, cell, dx, dy) &&
           leads_down(field, (nav_cell){cell.col + dx, cell.row}, 0, dy) &&
           leads_down(field, (nav_cell){cell.col, cell.row + dy}, dx, 0);
}

// Aims are passed on as if the way ran through the centres of its turning cells. A way that runs
// closer to the corner may see past it.
static bool sees_past(turning_cell turn, nav_point first, nav_point second) {
    nav_point centre = {0.5, 0.5}, way = point_minus(first, centre);
    nav_point onward = point_minus(second, first);
    double wall_side = point_cross(way, (nav_point){DX[turn.corner], DY[turn.corner]});
    return turn.corner && wall_side * point_cross(way, onward) < 0 && point_dot(way, onward) > 0;
}

// A diagonal step that cuts a corner is taken beside the corner, or else exactly through it.
static nav_point point_of_step(const nav_field *field, nav_cell cell, int direction) {
    int dx = DX[direction], dy = DY[direction];
    if (!is_diagonal(direction)) return (nav_point){0.5 + dx, 0.5 + dy};
    int side = leads_down(field, cell, dx, 0) ? 1 : leads_down(field, cell, 0, dy) ? -1 : 0;
    double shift = side * field->corner_clearance;
    return (nav_point){0.5 + dx * (0.5 + shift), 0.5 + dy * (0.5 - shift)};
}

nav_point nav_field_aim(const nav_field *field, nav_cell cell) {
    uint8_t direction = nav_field_direction(field, cell);
    if (direction >= DIRECTIONS) return (nav_point){0.5, 0.5};
    const aim_tile *tile = nav_aim_tile(&field->aims, cell);
    const aim *own = &tile->aims[tile->choices[index_in_tile(cell.col, cell.row)]];
    nav_point first = point_of(field, cell, own->first),
              second = point_of(field, cell, own->second);
    if (sees_past(own->first, first, second) && is_safe(field, cell, second)) return second;
    return is_safe(field, cell, first) ? first : point_of_step(field, cell, direction);
}

double nav_field_corner_clearance(const nav_field *field) {
    return field->corner_clearance;
}

void nav_field_read_aims(const nav_field *field, nav_rect area, float *aims) {
    for (nav_cell cell = {0, area.row}; cell.row < area.row + area.rows; cell.row++)
        for (cell.col = area.col; cell.col < area.col + area.cols; cell.col++) {
            nav_point point = nav_field_aim(field, cell);
            *aims++ = (float)point.x;
            *aims++ = (float)point.y;
        }
}
