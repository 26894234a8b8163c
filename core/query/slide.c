// Collide and slide. A wall's face runs along an axis, and a disc meets a corner along a tangent,
// so after a contact the rest of the move is tried in each of those directions, and the one that
// gets furthest is taken.
#include "query/slide.h"

#include "base/vector.h"
#include "moves/floor_cast.h"

enum { MOST_CONTACTS = 8 };

static const double GAP = 1e-6; // that a point keeps from a wall, in cells

// The corners of cells at most `reach` from a point, along each axis.
static box corners_near(nav_point point, double reach) {
    return (box){floor_cell(point.x - reach), floor_cell(point.y - reach),
                 floor_cell(point.x + reach) + 2, floor_cell(point.y + reach) + 2};
}

// Leaving a wall

typedef struct {
    grid_view *view;
    nav_point start, best;
    double least; // squared distance
} escape;

static void try_escape(escape *state, nav_point point) {
    grid_view *view = state->view;
    double distance = squared_distance(state->start, point);
    if (distance >= state->least) return;
    *view->spent += cast_effort(&view->body, point, point);
    if (!nav_has_room(&view->reader, &view->body, point, point) ||
        nav_exit_share(&view->reader, view->body.rule, state->start, point) <= 1)
        return;
    state->least = distance;
    state->best = point;
}

// The coordinate itself, and the nearest ones at which a side of the body is on a grid line.
static void list_aligned(const grid_body *body, double at, double aligned[3]) {
    double before = body->kind == BODY_SQUARE ? 0.5 : MAX(body->radius, GAP);
    double after = body->kind == BODY_SQUARE ? body->size - 0.5 : before;
    aligned[0] = at;
    aligned[1] = ceil(at - before) + before;
    aligned[2] = floor(at + after) - after;
}

// The nearest place where the body fits, if that is near enough; or else `start`.
static nav_point leave_wall(grid_view *view, nav_point start) {
    escape state = {view, start, start, (MOST_OVERLAP + GAP) * (MOST_OVERLAP + GAP)};
    double xs[3], ys[3], radius = view->body.radius;
    list_aligned(&view->body, start.x, xs);
    list_aligned(&view->body, start.y, ys);
    for (int i = 0; i < 9; i++) try_escape(&state, (nav_point){xs[i % 3], ys[i / 3]});
    box corners = is_disc(&view->body) ? corners_near(start, radius) : (box){0};
    for (size_t i = 0; i < box_area(corners); i++) {
        nav_point corner = {box_cell(corners, i).col, box_cell(corners, i).row};
        nav_point away = point_minus(start, corner);
        double distance = sqrt(point_dot(away, away));
        if (distance > 0 && distance < radius)
            try_escape(&state, point_moved(corner, away, radius / distance));
    }
    *view->spent += 10 * (int64_t)box_area(corners);
    return state.best;
}

// Sliding

typedef struct {
    nav_point end, rest; // `rest` is the part of the move that a wall stopped
    bool is_clear;
    int floor; // at `end`
} advance;

static double clamp_into(double at, int32_t cell) {
    return MAX(cell + GAP, MIN(at, cell + 1 - GAP));
}

// A body stops just short, since a centre on a cell's far edge would count as in the next cell.
static advance advance_by(grid_view *view, int floor, nav_point from, nav_point by) {
    const floor_layout *floors = view->map->floors;
    nav_point to = point_moved(from, by, 1);
    double share = nav_cast_from_floor(&view->reader, &view->body, floor, from, to);
    *view->spent += cast_effort(&view->body, from, to);
    if (share > 1) return (advance){to, {0, 0}, true, nav_floor_after(floors, floor, from, to)};
    share = share == 0 ? 0 : MAX(share - GAP / 10 / sqrt(point_dot(by, by)), 0.0);
    nav_point end = point_moved(from, by, share);
    nav_cell cell = cell_holding(end);
    floor = nav_floor_after(floors, floor, from, end);
    if (view->body.kind == BODY_POINT &&
        read_cost(&view->reader, stored_cell(floors, floor, cell)) > 0)
        end = (nav_point){clamp_into(end.x, cell.col), clamp_into(end.y, cell.row)};
    return (advance){end, {by.x * (1 - share), by.y * (1 - share)}, false, floor};
}

typedef struct {
    grid_view *view;
    nav_point wanted; // the direction of the whole move, against which no slide goes
    advance stopped, best;
    double most; // progress
} slide_choice;

// `along` is a unit vector.
static void try_slide(slide_choice *choice, nav_point along) {
    nav_point from = choice->stopped.end;
    nav_point by = point_moved((nav_point){0, 0}, along, point_dot(along, choice->stopped.rest));
    if (point_dot(by, choice->wanted) <= choice->most) return;
    advance tried = advance_by(choice->view, choice->stopped.floor, from, by);
    double progress = point_dot(point_minus(tried.end, from), choice->wanted);
    if (progress <= choice->most) return;
    choice->most = progress;
    choice->best = tried;
}

static void try_tangents(slide_choice *choice) {
    nav_point at = choice->stopped.end;
    double radius = choice->view->body.radius;
    box corners = corners_near(at, radius);
    for (size_t i = 0; i < box_area(corners); i++) {
        nav_point corner = {box_cell(corners, i).col, box_cell(corners, i).row};
        nav_point towards = point_minus(corner, at);
        double distance = sqrt(point_dot(towards, towards));
        if (distance > 0 && fabs(distance - radius) < GAP &&
            point_dot(towards, choice->stopped.rest) > 0)
            try_slide(choice, (nav_point){-towards.y / distance, towards.x / distance});
    }
    *choice->view->spent += 10 * (int64_t)box_area(corners);
}

static bool fits_or_escapes(grid_view *view, int floor, nav_point *at) {
    if (view->body.kind == BODY_TOO_LARGE ||
        !box_holds(box_grown(flat_bounds(view->map), 1), cell_holding(*at)))
        return false;
    nav_point stored = stored_point(view->map->floors, floor, *at);
    if (nav_has_room(&view->reader, &view->body, stored, stored)) return true;
    stored = leave_wall(view, stored);
    if (!nav_has_room(&view->reader, &view->body, stored, stored)) return false;
    *at = flat_point(view->map->floors, stored);
    return true;
}

bool nav_slide_move(grid_view *view, nav_point from, nav_point to, nav_point *end, int *floor) {
    if (has_hexagons(view->map)) return nav_hex_slide(view, from, to, end);
    *end = from;
    if (!fits_or_escapes(view, *floor, end)) return false;
    nav_point by = point_minus(to, *end);
    advance last = advance_by(view, *floor, *end, by);
    bool is_clear = last.is_clear;
    double length = sqrt(point_dot(by, by));
    for (int contacts = 0; !last.is_clear && contacts < MOST_CONTACTS; contacts++) {
        slide_choice choice = {view,
                               {by.x / length, by.y / length},
                               last,
                               {.end = last.end, .is_clear = true, .floor = last.floor},
                               2 * GAP};
        try_slide(&choice, (nav_point){1, 0});
        try_slide(&choice, (nav_point){0, 1});
        if (is_disc(&view->body)) try_tangents(&choice);
        last = choice.best;
    }
    *end = last.end;
    *floor = last.floor;
    return is_clear;
}
