#include "path/check.h"

#include "body/cast.h"
#include "nav/path.h"
#include "search/input.h"

// A square stands on whole cells, so it may also do what its routes do and a cast would refuse:
// move within its cell, and cut corners as the rule allows.
static bool square_may_step(view *scene, nav_point from, nav_point to) {
    nav_cell at = cell_holding(from), end = cell_holding(to);
    if (!view_stands(scene, at) || !view_stands(scene, end)) return false;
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
        if (!passage_allows(view_passage(scene, at), at, direction)) return false;
    return true;
}

// The cells whose route point `point` may be: a large disc's can lie on its cell's far edges.
static box cells_behind(const view *scene, nav_point point) {
    nav_cell cell = cell_holding(point);
    bool may_shift = scene->walker.kind == BODY_DISC;
    return (box){cell.col - (may_shift && point.x == cell.col),
                 cell.row - (may_shift && point.y == cell.row), cell.col + 1, cell.row + 1};
}

// A large disc's route point moves with the walls near it, so a path that was found before an edit,
// or with shapes to avoid, may hold any of the nine where the disc fits.
static bool may_be_route_point(view *scene, nav_cell cell, nav_point point) {
    if (same_point(view_point(scene, cell), point)) return true;
    nav_point centre = centre_of(cell);
    double dx = fabs(point.x - centre.x), dy = fabs(point.y - centre.y);
    return scene->walker.kind == BODY_DISC && (dx == 0 || dx == 0.5) && (dy == 0 || dy == 0.5) &&
           nav_has_room(&scene->cursor, &scene->walker, point, point);
}

bool nav_leg_is_hop(view *scene, nav_point from, nav_point to) {
    box starts = cells_behind(scene, from);
    for (size_t i = 0; scene->map->hops && i < box_area(starts); i++) {
        nav_cell cell = box_cell(starts, i);
        EACH_HOP(jump, scene->map->hops, HOP_FROM, cell, 1) {
            if (view_takes(scene, jump) && may_be_route_point(scene, jump->ends[HOP_TO], to) &&
                may_be_route_point(scene, cell, from))
                return true;
        }
    }
    return false;
}

bool nav_leg_is_open(view *scene, nav_point from, nav_point to) {
    return nav_leg_is_hop(scene, from, to) ||
           nav_is_clear(&scene->cursor, &scene->walker, from, to) ||
           (scene->walker.kind == BODY_SQUARE && square_may_step(scene, from, to));
}

bool nav_leg_is_slanted(view *scene, nav_point from, nav_point to) {
    nav_cell at = cell_holding(from), end = cell_holding(to);
    return at.col != end.col && at.row != end.row && !nav_leg_is_hop(scene, from, to);
}

static bool any_has_risen(const view *scene, box cells, rise_kind kind, uint64_t tick) {
    for (size_t i = 0; i < box_area(cells); i++) {
        nav_cell cell = box_cell(cells, i);
        const site *chunk = site_at(scene->map, chunk_of(cell));
        if (!chunk->rises) continue;
        uint64_t rows[CHUNK];
        nav_site_risen(chunk, kind, tick, rows);
        if (has_bit(rows[cell.row & CHUNK_MASK], cell.col & CHUNK_MASK)) return true;
    }
    return false;
}

// Whether a leg from `point` surely begins in `cell`, and so does not pay for entering it.
static bool begins_in(view *scene, nav_point point, nav_cell cell) {
    if (!same_cell(cell, cell_holding(point)) || box_area(cells_behind(scene, point)) > 1)
        return false;
    return !is_disc(&scene->walker) ||
           (view_stands(scene, cell) &&
            nav_is_clear(&scene->cursor, &scene->walker, point, view_point(scene, cell)));
}

static bool has_risen_in(view *scene, const ray *line, box area, uint64_t tick) {
    const site *chunk = site_at(scene->map, chunk_of((nav_cell){area.x0, area.y0}));
    if (!chunk->rises) return false;
    uint64_t rows[CHUNK];
    nav_site_risen(chunk, RISE_ENTERING, tick, rows);
    int32_t first = area.x0 & ~CHUNK_MASK;
    for (int32_t row = area.y0; row < area.y1; row++) {
        box span = ray_row(line, row);
        uint64_t risen = rows[row & CHUNK_MASK] & bit_span(span.x0 - first, span.x1 - first);
        while (risen) {
            nav_cell cell = {first + take_bit(&risen), row};
            // A leg may end on the very edge of the cell that it enters last.
            bool is_used =
                nav_ray_uses(line, &scene->walker, cell) || same_cell(cell, cell_holding(line->to));
            if (is_used && !begins_in(scene, line->from, cell)) return true;
        }
    }
    return false;
}

bool nav_leg_has_risen(view *scene, nav_point from, nav_point to, uint64_t tick) {
    box starts = cells_behind(scene, from), ends = cells_behind(scene, to);
    if (any_has_risen(scene, starts, RISE_LEAVING, tick)) return true;
    if (box_area(box_union(starts, ends)) > 1 && any_has_risen(scene, starts, RISE_LINK, tick) &&
        any_has_risen(scene, ends, RISE_LINK, tick))
        return true;
    if (nav_leg_is_hop(scene, from, to)) return false; // it costs the same whatever lies under it
    ray line = ray_create(&(body){.kind = BODY_POINT}, from, to);
    box bounds = ray_bounds(&line);
    for (int32_t top = bounds.y0, bottom; top < bounds.y1; top = bottom) {
        bottom = MIN((top | CHUNK_MASK) + 1, bounds.y1);
        box band = box_union(ray_row(&line, top), ray_row(&line, bottom - 1));
        for (; band.x0 < band.x1; band.x0 = (band.x0 | CHUNK_MASK) + 1)
            if (has_risen_in(scene, &line, band, tick)) return true;
    }
    return false;
}

typedef struct {
    nav_check_query query;
    uint64_t tick; // of the query's revision
    nav_check check;
} check_task;

static nav_result step(nav_search *search, void *state) {
    check_task *task = state;
    view *scene = &search->view;
    const nav_point *points = task->query.points;
    size_t last = task->query.point_count - 1;
    for (size_t *leg = &task->check.segment; *leg < MAX(last, (size_t)1);) {
        nav_point from = from_world(search->grid, points[*leg]);
        nav_point to = from_world(search->grid, points[MIN(*leg + 1, last)]);
        if (!nav_leg_is_open(scene, from, to)) {
            task->check.state = NAV_CHECK_BLOCKED;
            return NAV_OK;
        }
        if (task->check.state == NAV_CHECK_FRESH && task->tick < search->grid->tick &&
            nav_leg_has_risen(scene, from, to, task->tick))
            task->check.state = NAV_CHECK_CHANGED;
        ++*leg;
        if (spend(search, 3 * cast_effort(&scene->walker, from, to))) return NAV_PENDING;
    }
    task->check.segment = 0;
    return NAV_OK;
}

static const task_kind kind = {step, NULL, sizeof(check_task)};

// Whether the query's revision is of this history, with nothing made cheaper since.
static bool may_be_fresh(const nav_grid *grid, const surface *map, const nav_check_query *query) {
    if (query->has_epoch && query->epoch != grid->def.epoch) return false;
    return query->revision <= grid->def.revision &&
           grid->def.revision - query->revision <= grid->tick - map->cheapened;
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
        may_be_fresh(grid, search->view.map, query) ? NAV_CHECK_FRESH : NAV_CHECK_CHANGED;
    task->tick = grid->tick - (grid->def.revision - query->revision);
    return NAV_OK;
}

nav_result nav_check_begin(nav_search *search, const nav_grid *grid, const nav_check_query *query) {
    return nav_task_begun(search, begin(search, grid, query));
}

const nav_check *nav_check_result(const nav_search *search) {
    return &((check_task *)nav_task_finished(search, &kind))->check;
}
