#include "path/check.h"

#include "moves/cast.h"
#include "moves/grid_task.h"
#include "nav/path.h"

// A square stands on whole cells, so it may also do what its routes do and a cast would refuse:
// move within its cell, and cut corners as the rule allows.
static bool square_may_step(grid_view *view, nav_point from, nav_point to) {
    nav_cell at = cell_holding(from), end = cell_holding(to);
    if (!view_stands(view, at) || !view_stands(view, end)) return false;
    if (same_cell(at, end)) return true;
    double across = fabs((double)end.col - at.col), down = fabs((double)end.row - at.row);
    if (across != down && across != 0 && down != 0) return false;
    int direction = direction_between(at, end);
    double dx = to.x - from.x, dy = to.y - from.y;
    nav_point centre = centre_of(at);
    if (dx * DY[direction] != dy * DX[direction] ||
        (from.x - centre.x) * DY[direction] != (from.y - centre.y) * DX[direction])
        return false;
    for (; !same_cell(at, end); at = stepped(at, direction))
        if (!masks_allows(view_masks(view, at), at, direction)) return false;
    return true;
}

// A disc on hexagons also takes every step between open cells, though it may be wider than the side
// between them. Such legs run along a line of centres.
static bool disc_may_step(grid_view *view, nav_point from, nav_point to) {
    nav_layout layout = view->map->layout.kind;
    nav_point centre = map_centre(view->map, map_cell_at(view->map, from));
    strip_offsets start = offsets_of(layout, centre, from), end = offsets_of(layout, centre, to);
    bool is_in_line = false;
    for (int i = 0; i < HEX_STRIPS; i++) {
        // The line of centres across one strip keeps the other two offsets equal, up to sign.
        int a = (i + 1) % HEX_STRIPS, b = (i + 2) % HEX_STRIPS;
        double sign = i == 1 ? 1 : -1;
        is_in_line |= fabs(start.across[a] - sign * start.across[b]) < 1e-9 &&
                      fabs(end.across[a] - sign * end.across[b]) < 1e-9;
    }
    return is_in_line && nav_is_clear(&view->reader, &(grid_body){.kind = BODY_POINT}, from, to);
}

// The cells whose route point `point` may be: a large disc's can lie on its cell's far edges.
static box owning_cells(const grid_view *view, nav_point point) {
    nav_cell cell = map_cell_at(view->map, point);
    bool may_shift = view->body.kind == BODY_DISC;
    return (box){cell.col - (may_shift && point.x == cell.col),
                 cell.row - (may_shift && point.y == cell.row), cell.col + 1, cell.row + 1};
}

// A large disc's route point moves with the walls near it, so a path that was found before an edit,
// or with shapes to avoid, may hold any of the nine where the disc fits.
static bool may_be_route_point(grid_view *view, nav_cell cell, nav_point point) {
    if (same_point(view_point(view, cell), point)) return true;
    nav_point centre = centre_of(cell);
    double dx = fabs(point.x - centre.x), dy = fabs(point.y - centre.y);
    return view->body.kind == BODY_DISC && (dx == 0 || dx == 0.5) && (dy == 0 || dy == 0.5) &&
           nav_has_room(&view->reader, &view->body, point, point);
}

bool nav_leg_is_link(grid_view *view, nav_point from, nav_point to) {
    box starts = owning_cells(view, from);
    for (size_t i = 0; view->map->links && i < box_area(starts); i++) {
        nav_cell cell = box_cell(starts, i);
        EACH_LINK(link, view->map->links, LINK_FROM, cell, 1) {
            if (view_allows_link(view, link) && may_be_route_point(view, link->ends[LINK_TO], to) &&
                may_be_route_point(view, cell, from))
                return true;
        }
    }
    return false;
}

leg_parts nav_leg_parts(grid_view *view, nav_point from, nav_point to) {
    const floor_layout *floors = view->map->floors;
    if (!floors || nav_leg_is_link(view, from, to)) return (leg_parts){from, to, .is_whole = true};
    return (leg_parts){.walk = nav_floor_walk_begin(floors, from, flat_point(floors, to))};
}

bool nav_next_leg_part(leg_parts *parts) {
    if (parts->is_whole) return !parts->is_done && (parts->is_done = true);
    if (!nav_floor_walk_next(&parts->walk)) return false;
    parts->from = parts->walk.start;
    parts->to = parts->walk.end;
    return true;
}

bool nav_leg_is_open(grid_view *view, nav_point from, nav_point to) {
    if (view->map->floors)
        return nav_leg_is_link(view, from, to) ||
               nav_floor_is_clear(&view->reader, &view->body, from, to);
    return nav_leg_is_link(view, from, to) || nav_is_clear(&view->reader, &view->body, from, to) ||
           (view->body.kind == BODY_SQUARE && square_may_step(view, from, to)) ||
           (has_hexagons(view->map) && is_disc(&view->body) && disc_may_step(view, from, to));
}

bool nav_leg_is_slanted(grid_view *view, nav_point from, nav_point to) {
    nav_cell at = flat_cell(view->map->floors, cell_holding(from)),
             end = flat_cell(view->map->floors, cell_holding(to));
    return at.col != end.col && at.row != end.row && !nav_leg_is_link(view, from, to);
}

static bool any_got_dearer(const grid_view *view, box cells, increase_kind kind,
                           uint64_t edit_number) {
    for (size_t i = 0; i < box_area(cells); i++) {
        nav_cell cell = box_cell(cells, i);
        const map_chunk *chunk = map_chunk_at(view->map, chunk_of(cell));
        if (!chunk->increases) continue;
        uint64_t rows[CHUNK];
        nav_chunk_dearer_cells(chunk, kind, edit_number, rows);
        if (has_bit(rows[cell.row & CHUNK_MASK], cell.col & CHUNK_MASK)) return true;
    }
    return false;
}

// Whether a leg from `point` surely begins in `cell`, and so does not pay for entering it.
static bool begins_in(grid_view *view, nav_point point, nav_cell cell) {
    if (!same_cell(cell, map_cell_at(view->map, point)) || box_area(owning_cells(view, point)) > 1)
        return false;
    return !is_disc(&view->body) ||
           (view_stands(view, cell) &&
            nav_is_clear(&view->reader, &view->body, point, view_point(view, cell)));
}

static bool got_dearer_in(grid_view *view, const ray *line, box area, uint64_t edit_number) {
    const map_chunk *chunk = map_chunk_at(view->map, chunk_of((nav_cell){area.x0, area.y0}));
    if (!chunk->increases) return false;
    uint64_t rows[CHUNK];
    nav_chunk_dearer_cells(chunk, INCREASE_ENTERING, edit_number, rows);
    int32_t first = area.x0 & ~CHUNK_MASK;
    for (int32_t row = area.y0; row < area.y1; row++) {
        box span = ray_row(line, row);
        uint64_t dearer = rows[row & CHUNK_MASK] & bit_span(span.x0 - first, span.x1 - first);
        while (dearer) {
            nav_cell cell = {first + take_bit(&dearer), row};
            // A leg may end on the very edge of the cell that it enters last.
            bool is_used = nav_ray_uses(view->map, line, &view->body, cell) ||
                           same_cell(cell, map_cell_at(view->map, line->to));
            if (is_used && !begins_in(view, line->from, cell)) return true;
        }
    }
    return false;
}

static bool part_got_dearer(grid_view *view, nav_point from, nav_point to, uint64_t edit_number) {
    box starts = owning_cells(view, from), ends = owning_cells(view, to);
    if (any_got_dearer(view, starts, INCREASE_LEAVING, edit_number)) return true;
    if (box_area(box_union(starts, ends)) > 1 &&
        any_got_dearer(view, starts, INCREASE_LINK, edit_number) &&
        any_got_dearer(view, ends, INCREASE_LINK, edit_number))
        return true;
    if (nav_leg_is_link(view, from, to)) return false; // it costs the same whatever lies under it
    ray line = ray_over_cells(view->map, &(grid_body){.kind = BODY_POINT}, from, to);
    box bounds = ray_bounds(&line);
    for (int32_t top = bounds.y0, bottom; top < bounds.y1; top = bottom) {
        bottom = MIN((top | CHUNK_MASK) + 1, bounds.y1);
        box band = box_union(ray_row(&line, top), ray_row(&line, bottom - 1));
        for (; band.x0 < band.x1; band.x0 = (band.x0 | CHUNK_MASK) + 1)
            if (got_dearer_in(view, &line, band, edit_number)) return true;
    }
    return false;
}

bool nav_leg_got_dearer(grid_view *view, nav_point from, nav_point to, uint64_t edit_number) {
    if (!view->map->floors) return part_got_dearer(view, from, to, edit_number);
    if (any_got_dearer(view, owning_cells(view, from), INCREASE_LINK, edit_number) &&
        any_got_dearer(view, owning_cells(view, to), INCREASE_LINK, edit_number))
        return true;
    for (leg_parts parts = nav_leg_parts(view, from, to); nav_next_leg_part(&parts);)
        if (part_got_dearer(view, parts.from, parts.to, edit_number)) return true;
    return false;
}

typedef struct {
    nav_check_query query;
    uint64_t edit_number; // of the query's revision
    nav_check check;
} check_task;

static nav_result step(nav_search *search, void *state) {
    check_task *task = state;
    grid_view *view = search_view(search);
    const nav_point *points = task->query.points;
    size_t last = task->query.point_count - 1;
    for (size_t *leg = &task->check.segment; *leg < MAX(last, (size_t)1);) {
        nav_point from = path_point(view->grid, points, task->query.heights, *leg);
        nav_point to = path_point(view->grid, points, task->query.heights, MIN(*leg + 1, last));
        if (!nav_leg_is_open(view, from, to)) {
            task->check.state = NAV_CHECK_BLOCKED;
            return NAV_OK;
        }
        if (task->check.state == NAV_CHECK_FRESH &&
            task->edit_number < search_grid(search)->edit_number &&
            nav_leg_got_dearer(view, from, to, task->edit_number))
            task->check.state = NAV_CHECK_CHANGED;
        ++*leg;
        if (spend(search, 3 * cast_effort(&view->body, from, to))) return NAV_PENDING;
    }
    task->check.segment = 0;
    return NAV_OK;
}

static const task_kind kind = {step, NULL, sizeof(check_task)};

// Whether the query's revision is of this history, with nothing made cheaper since.
static bool may_be_fresh(const nav_grid *grid, const profile_map *map,
                         const nav_check_query *query) {
    if (query->has_epoch && query->epoch != grid->def.epoch) return false;
    return query->revision <= grid->def.revision &&
           grid->def.revision - query->revision <= grid->edit_number - map->last_cheaper_edit;
}

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_check_query *query) {
    check_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    if (!query->point_count)
        return nav_fail(search, NAV_INVALID, "points is empty; it must have at least one point");
    TRY(nav_check_points(search, "points", query->points, query->point_count));
    TRY(nav_open_view(search, query->body));
    task->query = *query;
    task->check.state =
        may_be_fresh(grid, search_view(search)->map, query) ? NAV_CHECK_FRESH : NAV_CHECK_CHANGED;
    task->edit_number = grid->edit_number - (grid->def.revision - query->revision);
    return NAV_OK;
}

nav_result nav_check_begin(nav_search *search, const nav_grid *grid, const nav_check_query *query) {
    return nav_task_begun(search, begin(search, grid, query));
}

const nav_check *nav_check_result(const nav_search *search) {
    return &((check_task *)nav_task_finished(search, &kind))->check;
}
