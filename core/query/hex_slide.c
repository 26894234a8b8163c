// Collide and slide among hexagons. After a contact the rest of the move is tried along each kind
// of side, and for a disc along the tangent at a corner. The one that gets furthest is taken.
// Positions are in cell units, and moves in cell sizes, in which angles are true.
#include "base/vector.h"
#include "moves/cast.h"
#include "query/slide.h"

enum { MOST_CONTACTS = 8, ESCAPE_STEPS = 32 };

static const double GAP = 1e-6; // that a stopped body keeps from a wall

static nav_point times(nav_point move, double factor) {
    return (nav_point){move.x * factor, move.y * factor};
}

static nav_point moved(const grid_view *view, nav_point from, nav_point move) {
    nav_point scale = view->map->layout.scale;
    return (nav_point){from.x + move.x / scale.x, from.y + move.y / scale.y};
}

static nav_point move_between(const grid_view *view, nav_point from, nav_point to) {
    nav_point scale = view->map->layout.scale;
    return (nav_point){(to.x - from.x) * scale.x, (to.y - from.y) * scale.y};
}

// A unit vector along a side, from one corner to the next.
static nav_point side_direction(const grid_view *view, int side) {
    nav_layout layout = view->map->layout.kind;
    nav_point along =
        move_between(view, hexagon_corner(layout, side), hexagon_corner(layout, side + 1));
    return times(along, 1 / sqrt(point_dot(along, along)));
}

static bool fits(grid_view *view, nav_point at) {
    *view->spent += 3 * cast_effort(&view->body, at, at);
    return nav_has_room(&view->reader, &view->body, at, at);
}

// Looks outwards in small steps, along the sides and at right angles to them.
static bool leave_wall(grid_view *view, nav_point *at) {
    for (int step = 1; step <= ESCAPE_STEPS; step++)
        for (int i = 0; i < 2 * HEX_CORNERS; i++) {
            nav_point way = side_direction(view, i % HEX_CORNERS);
            if (i < HEX_CORNERS) way = (nav_point){way.y, -way.x};
            nav_point tried = moved(view, *at, times(way, MOST_OVERLAP * step / ESCAPE_STEPS));
            if (!fits(view, tried)) continue;
            *at = tried;
            return true;
        }
    return false;
}

typedef struct {
    nav_point end, rest; // `rest` is the part of the move that a wall stopped
    bool is_clear;
} advance;

static advance advance_by(grid_view *view, nav_point from, nav_point move) {
    nav_point to = moved(view, from, move);
    double share = nav_cast(&view->reader, &view->body, from, to);
    *view->spent += 3 * cast_effort(&view->body, from, to);
    if (share > 1) return (advance){to, {0, 0}, true};
    share = MAX(share - GAP / sqrt(point_dot(move, move)), 0.0);
    return (advance){moved(view, from, times(move, share)), times(move, 1 - share), false};
}

// The tangent at the corner that a disc touches, or zero.
static nav_point corner_tangent(const grid_view *view, nav_point at) {
    nav_cell cell = map_cell_at(view->map, at);
    nav_point centre = map_centre(view->map, cell);
    for (int i = 0; i < HEX_CORNERS && is_disc(&view->body); i++) {
        nav_point corner = hexagon_corner(view->map->layout.kind, i);
        nav_point away =
            move_between(view, (nav_point){centre.x + corner.x, centre.y + corner.y}, at);
        double distance = sqrt(point_dot(away, away));
        if (distance > 0 && fabs(distance - view->body.radius) < 2 * GAP)
            return (nav_point){-away.y / distance, away.x / distance};
    }
    return (nav_point){0, 0};
}

// `wanted` is the direction of the whole move, against which no slide goes.
static advance slide_on(grid_view *view, advance stopped, nav_point wanted) {
    advance best = {.end = stopped.end, .is_clear = true};
    double most = 4 * GAP;
    for (int i = 0; i <= HEX_STRIPS; i++) {
        nav_point along =
            i < HEX_STRIPS ? side_direction(view, i) : corner_tangent(view, stopped.end);
        nav_point move = times(along, point_dot(along, stopped.rest));
        if (point_dot(move, wanted) <= most) continue;
        advance tried = advance_by(view, stopped.end, move);
        double progress = point_dot(move_between(view, stopped.end, tried.end), wanted);
        if (progress <= most) continue;
        most = progress;
        best = tried;
    }
    return best;
}

bool nav_hex_slide(grid_view *view, nav_point from, nav_point to, nav_point *end) {
    *end = from;
    if (!fits(view, from) && !leave_wall(view, end)) return false;
    nav_point move = move_between(view, *end, to);
    advance last = advance_by(view, *end, move);
    bool is_clear = last.is_clear;
    for (int contacts = 0; !last.is_clear && contacts < MOST_CONTACTS; contacts++)
        last = slide_on(view, last, times(move, 1 / sqrt(point_dot(move, move))));
    *end = last.end;
    return is_clear;
}
