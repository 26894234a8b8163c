#include "analysis/nearest.h"

#include "analysis/regions.h"
#include "moves/cast.h"

void nav_nearest_begin(nearest_search *finder, nearest_rules rules, nav_point point) {
    finder->rules = rules;
    finder->best = squared_reach(rules.limit);
    finder->cells.count = 0;
    nav_nearest_also(finder, point);
}

void nav_nearest_also(nearest_search *finder, nav_point point) {
    finder->floor = 0;
    finder->flat = finder->point = point;
    finder->ring = finder->next_in_ring = 0;
    finder->ring_in_range = false;
}

static double slack(const nearest_search *finder) {
    return finder->cells.count ? 1e-9 + finder->best * 1e-15 : 0;
}

// Where one storey has a wall, its floor may hold the wall's top or another storey's ground.
static bool is_other_storey(const grid_view *view, const nearest_rules *rules, nav_point from,
                            nav_cell cell) {
    const floor_layout *floors = view->map->floors;
    if (!floors || !rules->has_height) return false;
    float ground = grid_height(view->grid, cell);
    return fabsf(ground - rules->height) >= floors->agent_height &&
           fabsf(ground - grid_height(view->grid, cell_holding(from))) >= floors->agent_height;
}

// A point inside a wall is in sight if the line to it, once in walls, stays in them.
static bool is_in_sight(grid_view *view, const nearest_rules *rules, nav_point from, nav_point to) {
    const grid_body eye = {.kind = BODY_POINT, .reach = 1};
    double share = nav_cast(&view->reader, &eye, from, to);
    *view->spent += cast_effort(&eye, from, to);
    if (share > 1) return true;
    cell_walk walk = map_walk_begin(view->map, from, to);
    while (nav_walk_next(&walk) && box_holds(view->map->bounds, walk.cell))
        if (walk.entered >= share * (1 - 1e-9) && read_cost(&view->reader, walk.cell) > 0 &&
            !is_other_storey(view, rules, from, walk.cell))
            return false;
    return true;
}

// Ground within half an agent's height is on the same level.
static double squared_rise(const grid_view *view, const nearest_rules *rules, nav_cell cell) {
    if (is_copy(view->map->floors, cell)) return NAN; // its original is found instead
    if (!rules->has_height) return 0;
    double rise = fabs((double)grid_height(view->grid, cell) - rules->height) -
                  view->map->floors->agent_height / 2;
    rise = MAX(rise, 0.0) / view->grid->def.cell_size;
    return rise * rise;
}

static void consider(nav_search *search, nearest_search *finder, const search_chunk *chunk,
                     nav_cell cell) {
    const grid_view *view = search_view(search);
    bool may_be_off_centre = finder->rules.by_route_point && view->body.kind == BODY_DISC;
    nav_point at =
        may_be_off_centre ? masks_point(chunk->masks, cell) : map_centre(view->map, cell);
    double distance = map_squared_distance(view->map, at, finder->point), margin = slack(finder);
    if (view->map->floors) distance += squared_rise(search_view(search), &finder->rules, cell);
    if (!(distance <= finder->best + margin)) return;
    if (finder->rules.in_sight &&
        !is_in_sight(search_view(search), &finder->rules, at, finder->point))
        return;
    if (distance < finder->best - margin || !finder->cells.count) {
        finder->best = distance;
        finder->cells.count = 0;
    }
    ARRAY_PUSH(&search->scratch, &finder->cells, cell);
}

// Whether no centre or route point of these cells is as near as the best.
static bool is_out_of_range(nav_search *search, const nearest_search *finder, box area) {
    nav_point point = finder->point, scale = search_view(search)->map->layout.scale;
    double dx = MAX(0.0, MAX(area.x0 - point.x, point.x - area.x1)) * scale.x;
    double dy = MAX(0.0, MAX(area.y0 - point.y, point.y - area.y1)) * scale.y;
    return dx * dx + dy * dy > finder->best + slack(finder);
}

// Goes outwards on both sides of `split`, as far as anything can be in range.
static void scan_row(nav_search *search, nearest_search *finder, const search_chunk *chunk,
                     nav_cell first, uint64_t candidates, int split) {
    for (int side = 0; side < 2; side++) {
        uint64_t left = candidates & (side ? bit_span(0, split) : bit_span(split, CHUNK));
        while (left) {
            int x = side ? highest_bit(left) : lowest_bit(left);
            nav_cell cell = {first.col + x, first.row};
            if (is_out_of_range(search, finder, box_of_cell(cell))) break;
            consider(search, finder, chunk, cell);
            left &= ~bit(x);
        }
    }
}

static void scan_chunk(nav_search *search, nearest_search *finder, nav_cell chunk_pos) {
    const search_chunk *chunk = view_chunk(search_view(search), chunk_pos);
    uint64_t members[CHUNK];
    uint32_t region = finder->rules.region;
    if (region && !nav_region_cells(search_view(search), chunk, region, members)) return;
    const uint64_t *rows = region ? members : chunk->masks->stands;
    box area = box_of_chunk(chunk_pos);
    nav_cell near = cell_holding(finder->point);
    int middle = MIN(MAX(near.row - area.y0, 0), CHUNK_MASK);
    for (int step = 1; step >= -1; step -= 2)
        for (int y = middle - (step < 0); y >= 0 && y < CHUNK; y += step) {
            nav_cell first = {area.x0, area.y0 + y};
            if (is_out_of_range(search, finder, (box){area.x0, first.row, area.x1, first.row + 1}))
                break;
            scan_row(search, finder, chunk, first, rows[y], near.col - area.x0);
        }
}

// Clockwise from the north-west corner.
static nav_cell ring_chunk(nav_cell middle, int32_t ring, int32_t index) {
    if (!ring) return middle;
    int side = index / (2 * ring), along = index % (2 * ring);
    int corner = turned(NORTH_WEST, 2 * side), heading = 2 * side;
    return (nav_cell){middle.col + ring * DX[corner] + along * DX[heading],
                      middle.row + ring * DY[corner] + along * DY[heading]};
}

static nav_result scan_rings(nav_search *search, nearest_search *finder, box chunks) {
    nav_cell middle = chunk_of(cell_holding(finder->point));
    middle.col = MIN(MAX(middle.col, chunks.x0), chunks.x1 - 1);
    middle.row = MIN(MAX(middle.row, chunks.y0), chunks.y1 - 1);
    for (;; finder->ring++, finder->next_in_ring = 0, finder->ring_in_range = false) {
        while (finder->next_in_ring < MAX(8 * finder->ring, 1)) {
            nav_cell chunk_pos = ring_chunk(middle, finder->ring, finder->next_in_ring++);
            if (!box_holds(chunks, chunk_pos) ||
                is_out_of_range(search, finder, box_of_chunk(chunk_pos)))
                continue;
            finder->ring_in_range = true;
            scan_chunk(search, finder, chunk_pos);
            if (spend(search, 400)) return NAV_PENDING;
        }
        if (!finder->ring_in_range) return NAV_OK;
    }
}

nav_result nav_nearest_step(nav_search *search, nearest_search *finder) {
    const profile_map *map = search_view(search)->map;
    for (;;) {
        TRY(scan_rings(search, finder,
                       chunks_of(stored_box(map->floors, finder->floor, flat_bounds(map)))));
        if (finder->floor + 1 == floor_count(map->floors)) return NAV_OK;
        finder->point = stored_point(map->floors, ++finder->floor, finder->flat);
        finder->ring = finder->next_in_ring = 0;
    }
}

nav_cell nav_nearest_first(const nearest_search *finder) {
    nav_cell first = finder->cells.items[0];
    for (size_t i = 1; i < finder->cells.count; i++) {
        nav_cell cell = finder->cells.items[i];
        if (cell.row < first.row || (cell.row == first.row && cell.col < first.col)) first = cell;
    }
    return first;
}

// The cells of a chunk's row that would be within reach if all lay in line with `centre`, that of
// the first.
static uint64_t in_line_within(const cell_layout *layout, nav_point point, double distance,
                               nav_point centre) {
    double down = (centre.y - point.y) * layout->scale.y;
    double room = squared_reach(distance) - down * down;
    if (room < 0) return 0;
    double half = sqrt(room) / layout->scale.x, middle = point.x - centre.x;
    return bit_span(clamp_cell(ceil(middle - half)), clamp_cell(floor(middle + half) + 1));
}

uint64_t nav_cells_within(const cell_layout *layout, nav_point point, double distance,
                          int32_t chunk_col, int32_t row) {
    const uint64_t even_cols = 0x5555555555555555;
    nav_point centre = nav_cell_centre(layout->kind, (nav_cell){chunk_col * CHUNK, row});
    uint64_t found = in_line_within(layout, point, distance, centre);
    if (!nav_shifts_cols(layout->kind)) return found;
    centre.y = nav_cell_centre(layout->kind, (nav_cell){1, row}).y;
    return (found & even_cols) | (in_line_within(layout, point, distance, centre) & ~even_cols);
}

box nav_box_within(const cell_layout *layout, nav_point point, double distance) {
    double reach = sqrt(squared_reach(distance));
    double across = reach / layout->scale.x, down = reach / layout->scale.y;
    nav_point shift = {0, 0};
    if (is_hex(layout->kind)) *(nav_shifts_cols(layout->kind) ? &shift.y : &shift.x) = 0.5;
    return (box){clamp_cell(ceil(point.x - 0.5 - shift.x - across)),
                 clamp_cell(ceil(point.y - 0.5 - shift.y - down)),
                 clamp_cell(floor(point.x + 0.5 + across)),
                 clamp_cell(floor(point.y + 0.5 + down))};
}
