// Casts shadows, then goes over the lit cells for the range, the cone, the ground, and a line to
// each of the few that the shadows left in doubt.
#include "analysis/field_of_view.h"

#include "analysis/nearest.h"

// A cast forgives an overlap of 1e-9 cells, and the margin of slopes must cover that at any corner
// but one that the eye is on.
static const double MARGIN = 1e-5, NEAREST_CORNER = 4e-4;

static bool misleads_shadows(const profile_map *map, double coordinate) {
    double gap = fabs(coordinate - floor_cell(coordinate + 0.5));
    return gap < NEAREST_CORNER && (gap > 0 || map->stats.has_shut_sides);
}

// Shadows are cast on squares only, so each hexagon takes a line.
static nav_result begin_without_shadows(nav_search *search, field_of_view *view) {
    shadow_cast *cast = &view->shadows;
    const profile_map *map = cast->rules->walls.map;
    cast->area = box_overlap(nav_box_within(&map->layout, cast->eye, cast->range), map->bounds);
    view->doubts_all = true;
    return cell_set_init(&cast->lit, &search->scratch, cast->area) ? NAV_OK : NAV_NO_MEMORY;
}

nav_result nav_field_of_view_begin(nav_search *search, field_of_view *view, sight_rules *rules,
                                   view_def def) {
    const profile_map *map = rules->walls.map;
    shadow_cast *cast = &view->shadows;
    def.range = MIN(def.range, 2.0 * NAV_MAX_SIDE);
    view->def = def;
    view->done = 0;
    *cast = (shadow_cast){rules,
                          def.eye,
                          def.range,
                          .margin = MARGIN,
                          .marks_walls = def.marks_walls,
                          .heading = DIRECTIONS,
                          .spans = cast->spans,
                          .next_spans = cast->next_spans,
                          .shadows = cast->shadows};
    if (has_hexagons(map)) return begin_without_shadows(search, view);
    if (def.eye.x < map->bounds.x0 || def.eye.x > map->bounds.x1 || def.eye.y < map->bounds.y0 ||
        def.eye.y > map->bounds.y1)
        return NAV_OK;
    cast->area = box_overlap(box_grown(box_of_cell(cell_holding(def.eye)), (int32_t)def.range + 2),
                             map->bounds);
    view->doubts_all = misleads_shadows(map, def.eye.x) || misleads_shadows(map, def.eye.y) ||
                       (def.is_inward && map->stats.one_way);
    return nav_shadows_begin(search, cast);
}

static bool is_in_cone(const profile_map *map, const view_def *def, nav_cell cell) {
    nav_point centre = map_centre(map, cell), scale = map->layout.scale;
    double dx = (centre.x - def->eye.x) * scale.x, dy = (centre.y - def->eye.y) * scale.y;
    return dx * def->facing.x + dy * def->facing.y >=
               (def->cosine - 1e-12) * sqrt(dx * dx + dy * dy) ||
           same_cell(cell, map_cell_at(map, def->eye));
}

static bool has_cone(const view_def *def) {
    return def->facing.x != 0 || def->facing.y != 0;
}

// Whether the first wall that a line meets is this one.
static bool stops_in(sight_rules *rules, nav_point from, nav_point to, nav_cell wall) {
    double share = MIN(nav_sight_share(rules, from, to) + 1e-7, 1.0);
    nav_point stop = {from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
    return same_cell(map_cell_at(rules->walls.map, stop), wall);
}

static bool is_seen(nav_search *search, const field_of_view *view, nav_cell cell,
                    bool is_doubtful) {
    sight_rules *rules = view->shadows.rules;
    const profile_map *map = rules->walls.map;
    if (has_cone(&view->def) && !is_in_cone(map, &view->def, cell)) return false;
    if (!is_doubtful && !may_ground_hide(rules)) return true;
    nav_point from = view->def.is_inward ? map_centre(map, cell) : view->def.eye;
    nav_point to = view->def.is_inward ? view->def.eye : map_centre(map, cell);
    spend(search, sight_effort(rules, from, to));
    if (is_doubtful && read_cost(&rules->walls, cell) == 0) return stops_in(rules, from, to, cell);
    return (is_doubtful ? nav_sight_share : nav_ground_share)(rules, from, to) > 1;
}

static void settle_row(nav_search *search, field_of_view *view, int32_t chunk_col, int32_t row) {
    shadow_cast *cast = &view->shadows;
    uint64_t doubtful = view->doubts_all ? ~read_walls(&cast->rules->walls, chunk_col, row)
                                         : cell_set_row(&cast->doubtful, chunk_col, row);
    const profile_map *map = cast->rules->walls.map;
    if (has_hexagons(map) && view->def.marks_walls)
        doubtful = bit_span(MAX(cast->area.x0 - chunk_col * CHUNK, 0),
                            MIN(cast->area.x1 - chunk_col * CHUNK, (int32_t)CHUNK));
    uint64_t seen = cell_set_row(&cast->lit, chunk_col, row) | doubtful;
    if (!seen) return;
    seen &= nav_cells_within(&map->layout, view->def.eye, view->def.range, chunk_col, row);
    bool asks_all = has_cone(&view->def) || may_ground_hide(cast->rules);
    for (uint64_t left = asks_all ? seen : seen & doubtful; left;) {
        int x = take_bit(&left);
        if (!is_seen(search, view, (nav_cell){chunk_col * CHUNK + x, row}, has_bit(doubtful, x)))
            seen &= ~bit(x);
    }
    uint64_t *rows =
        cell_set_rows(&cast->lit, &search->scratch, (nav_cell){chunk_col, row >> CHUNK_SHIFT});
    if (rows) rows[row & CHUNK_MASK] = seen;
    spend(search, asks_all ? 400 : 30);
}

nav_result nav_field_of_view_step(nav_search *search, field_of_view *view) {
    TRY(nav_shadows_step(search, &view->shadows));
    box area = view_area(view), chunks = chunks_of(area);
    box rows = {chunks.x0, area.y0, chunks.x1, area.y1};
    while (view->done < box_area(rows)) {
        nav_cell at = box_cell(rows, view->done++);
        settle_row(search, view, at.col, at.row);
        if (spend(search, 10)) return NAV_PENDING;
    }
    return NAV_OK;
}
