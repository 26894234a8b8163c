// Finding the floor of a place, and what callers can ask about floors.
#include "nav/floors.h"
#include "map/floor_of_place.h"

// Cells from a place in a wall to the ground beside it.
enum { THIN_WALL_DEPTH = 2, MAX_WALL_DEPTH = 8 };
enum { NO_FLOOR = -1 };

floor_ground nav_nearest_ground(const nav_grid *grid, nav_cell cell, double height) {
    const floor_layout *floors = grid_floors(grid);
    floor_ground best = {0, NAN};
    if (!box_holds(floors->bounds, cell)) return best;
    double least = INFINITY;
    for (int floor = 0; floor < floors->count; floor++) {
        nav_cell stored = stored_cell(floors, floor, cell);
        float ground = grid_height(grid, stored);
        double gap = isnan(height) ? -ground : fabs(ground - height);
        if (!(gap < least) || is_copy(floors, stored)) continue;
        least = gap;
        best = (floor_ground){floor, ground};
    }
    return best;
}

static bool is_within_agent_height(const floor_layout *floors, double ground, double height) {
    return fabs(ground - height) < floors->agent_height;
}

// Which ground beside a place shows that the place is in a wall.
typedef struct {
    float height;   // the place's
    double highest; // of the ground
    int reach;      // in cells
} wall_rules;

// The grid does not keep what is solid, so a place above ground may be in a wall or in the air. A
// place that is lower than the ledge beside it is in the air. A thick wall has a top or a ceiling,
// so a place with no ground above it can only be in a thin one.
static wall_rules wall_rules_at(const nav_grid *grid, nav_cell cell, float height) {
    const floor_layout *floors = grid_floors(grid);
    bool has_ground_below = false, has_ground_above = false;
    for (int floor = 0; floor < floors->count; floor++) {
        float ground = grid_height(grid, stored_cell(floors, floor, cell));
        has_ground_below |= ground < height;
        has_ground_above |= ground > height;
    }
    double reach = ceil(floors->agent_height / grid->def.cell_size);
    if (has_ground_below && !has_ground_above)
        reach = MAX(ceil(reach / 4), (double)THIN_WALL_DEPTH);
    return (wall_rules){height, has_ground_below ? height + floors->agent_height / 8 : INFINITY,
                        (int)MIN(reach, (double)MAX_WALL_DEPTH)};
}

// The number of cells in one direction to ground that is level with the place, or 0 for none. The
// look ends at the first ground that comes near the place's height, so ground that slopes up to
// that height does not count.
static int steps_to_level_ground(const nav_grid *grid, nav_cell cell, int direction,
                                 const wall_rules *rules) {
    const floor_layout *floors = grid_floors(grid);
    for (int steps = 1; steps <= rules->reach; steps++) {
        cell = stepped(cell, direction);
        float ground = nav_nearest_ground(grid, cell, rules->height).height;
        if (is_within_agent_height(floors, ground, rules->height))
            return is_level(floors, ground, rules->height) && ground <= rules->highest ? steps : 0;
    }
    return 0;
}

static double squared_distance_to_cell(nav_point point, nav_cell cell) {
    nav_point nearest = {MIN(MAX(point.x, (double)cell.col), cell.col + 1.0),
                         MIN(MAX(point.y, (double)cell.row), cell.row + 1.0)};
    return squared_distance(point, nearest);
}

// Looks outwards in eight directions.
static bool find_level_ground(const nav_grid *grid, nav_point point, float height,
                              nav_cell *found) {
    nav_cell cell = cell_holding(point);
    wall_rules rules = wall_rules_at(grid, cell, height);
    double least = INFINITY;
    for (int i = 0; i < DIRECTIONS; i++) {
        int direction = i < 4 ? 2 * i : 2 * i - 7; // the straight ones first
        int steps = steps_to_level_ground(grid, cell, direction, &rules);
        nav_cell end = {cell.col + steps * DX[direction], cell.row + steps * DY[direction]};
        double distance = squared_distance_to_cell(point, end);
        if (!steps || distance >= least) continue;
        least = distance;
        *found = end;
    }
    return least < INFINITY;
}

// A wall of one storey often has another storey's ground above or below it. So a place counts as in
// a wall if its own cell has no ground within an agent's height of it, and a cell nearby has ground
// that is level with it. Then `*beside` becomes the nearest such cell.
static bool is_in_storey_wall(const nav_grid *grid, nav_point point, float height,
                              nav_cell *beside) {
    const floor_layout *floors = grid_floors(grid);
    nav_cell cell = cell_holding(point);
    return !isnan(height) && box_holds(floors->bounds, cell) &&
           !is_within_agent_height(floors, nav_nearest_ground(grid, cell, height).height, height) &&
           find_level_ground(grid, point, height, beside);
}

static double kept_in_cell(double coordinate, int32_t cell) {
    return MIN(MAX(coordinate, cell + 0.01), cell + 0.99);
}

nav_point nav_leave_storey_wall(const nav_grid *grid, nav_point point, float height) {
    nav_cell beside;
    if (!is_in_storey_wall(grid, point, height, &beside)) return point;
    return (nav_point){kept_in_cell(point.x, beside.col), kept_in_cell(point.y, beside.row)};
}

// A place in a wall gets a floor that has no ground in its cell, if possible the one beside it.
// If every floor has ground there, it gets NO_FLOOR.
static int floor_of_place(const nav_grid *grid, nav_cell flat, double height) {
    const floor_layout *floors = grid_floors(grid);
    floor_ground nearest = nav_nearest_ground(grid, flat, height);
    nav_cell beside;
    if (is_within_agent_height(floors, nearest.height, height) ||
        !is_in_storey_wall(grid, centre_of(flat), (float)height, &beside))
        return nearest.floor;
    int first = nav_nearest_ground(grid, beside, height).floor;
    for (int i = 0; i < floors->count; i++) {
        int floor = (first + i) % floors->count;
        if (isnan(grid_height(grid, stored_cell(floors, floor, flat)))) return floor;
    }
    return NO_FLOOR;
}

int nav_floor_near(const nav_grid *grid, nav_cell flat, double height) {
    if (!grid_floors(grid)) return 0;
    int floor = floor_of_place(grid, flat, height);
    return floor == NO_FLOOR ? nav_nearest_ground(grid, flat, height).floor : floor;
}

nav_point nav_point_on_floor(const nav_grid *grid, nav_point flat, double height) {
    const floor_layout *floors = grid_floors(grid);
    if (!floors) return flat;
    nav_cell cell = cell_holding(flat);
    int floor = box_holds(floors->bounds, cell) ? floor_of_place(grid, cell, height) : NO_FLOOR;
    return floor == NO_FLOOR ? centre_of(floors->corner) : stored_point(floors, floor, flat);
}

nav_result nav_refuse_floors(nav_search *search, const nav_grid *grid, const char *name) {
    if (!grid_floors(grid)) return NAV_OK;
    return nav_fail(search, NAV_INVALID,
                    "%s is not supported on a grid with several floors; this one has %d", name,
                    grid_floors(grid)->count);
}

size_t nav_open_copies(const nav_grid *grid) {
    const floor_layout *floors = grid_floors(grid);
    size_t count = 0;
    for (size_t i = 0; floors && i < box_area(floors->chunks); i++) {
        if (!floors->homes[i]) continue;
        const uint64_t *open =
            map_chunk_at(&grid->default_map, box_cell(floors->chunks, i))->cells->open;
        for (int y = 0; y < CHUNK; y++)
            count += (size_t)count_bits(open[y] & floors->homes[i]->copies[y]);
    }
    return count;
}

int32_t nav_grid_floor_count(const nav_grid *grid) {
    return floor_count(grid_floors(grid));
}

int32_t nav_grid_floor_at(const nav_grid *grid, nav_place place) {
    if (!grid_floors(grid)) return 0;
    nav_cell cell = cell_holding(flat_point_of(grid, place));
    return nav_nearest_ground(grid, cell, place_height(place)).floor;
}

nav_rect nav_floor_area(const nav_grid *grid, int32_t floor, nav_rect area) {
    nav_cell first = stored_cell(grid_floors(grid), floor, (nav_cell){area.col, area.row});
    return (nav_rect){first.col, first.row, area.cols, area.rows};
}

nav_rect nav_floor_extent(const nav_grid *grid, int32_t floor) {
    const floor_layout *floors = grid_floors(grid);
    if (!floors) return rect_of_box(grid->default_map.bounds);
    box chunks = chunks_of(stored_box(floors, floor, floors->bounds)), extent = {0};
    for (size_t i = 0; i < box_area(chunks); i++)
        if (map_chunk_at(&grid->default_map, box_cell(chunks, i))->heights != &nav_no_floor)
            extent = box_union(extent, flat_box(floors, box_of_chunk(box_cell(chunks, i))));
    return rect_of_box(box_overlap(extent, floors->bounds));
}

void nav_grid_read_copies(const nav_grid *grid, nav_rect area, uint8_t *copies) {
    for (nav_cell cell = {0, area.row}; cell.row < area.row + area.rows; cell.row++)
        for (cell.col = area.col; cell.col < area.col + area.cols; cell.col++)
            *copies++ = is_copy(grid_floors(grid), cell);
}

static void write_block(const floor_layout *floors, const map_chunk *chunk,
                        nav_floor_block *block) {
    box area = box_of_chunk(chunk->pos);
    block->floor = floor_of(floors, box_cell(area, 0));
    block->first = flat_cell(floors, box_cell(area, 0));
    for (int i = 0; i < CHUNK_CELLS; i++)
        block->heights[i] = chunk_height(chunk, (nav_cell){i % CHUNK, i / CHUNK});
    const home_block *homes = homes_in(floors, chunk->pos);
    if (homes)
        memcpy(block->homes, homes->homes, sizeof block->homes);
    else
        memset(block->homes, block->floor, sizeof block->homes);
}

nav_floors nav_grid_floors(const nav_grid *grid, nav_floor_block *blocks) {
    const floor_layout *floors = grid_floors(grid);
    nav_floors result = {floors->count, floors->agent_height, blocks, 0};
    for (size_t i = 0; i < box_area(floors->chunks); i++) {
        const map_chunk *chunk = map_chunk_at(&grid->default_map, box_cell(floors->chunks, i));
        if (chunk->heights == &nav_no_floor) continue;
        if (blocks) write_block(floors, chunk, &blocks[result.block_count]);
        result.block_count++;
    }
    return result;
}

float nav_floor_cost(const nav_grid *grid, const char *profile, int32_t floor, nav_cell cell) {
    int index = nav_find_profile(grid, profile);
    if (index < 0 || !box_holds(flat_bounds(&grid->default_map), cell)) return 0;
    cell = stored_cell(grid_floors(grid), floor, cell);
    return cells_cost(map_chunk_at(grid_map(grid, index), chunk_of(cell))->cells, cell.col,
                      cell.row);
}

float nav_floor_height(const nav_grid *grid, int32_t floor, nav_cell cell) {
    if (!box_holds(flat_bounds(&grid->default_map), cell)) return NAN;
    return grid_height(grid, stored_cell(grid_floors(grid), floor, cell));
}
