// The ground is sampled along each leg. From each kept point, the slopes that pass close enough to
// every sample so far form a range that only narrows. The furthest sample whose own slope lies in
// that range is the next point to keep (Zhao and Saalfeld's sleeve fitting, 1997).
#include "path/follow_ground.h"

#include "moves/cast.h"
#include "moves/ground.h"

// In cells. The ground between samples may stray a little further, up to the promised quarter.
static const double TOLERANCE = 0.2;

// Takes the rounding off a coordinate that is meant to be a cell's centre.
static double tidied(double value) {
    return fabs(value - floor(value) - 0.5) < 1e-9 ? floor(value) + 0.5 : value;
}

static void add_sample(nav_search *search, ground_following *state, nav_point point,
                       bool centres_only) {
    point = (nav_point){tidied(point.x), tidied(point.y)};
    if (!centres_only || same_point(point, centre_of(cell_holding(point))))
        polyline_add(search, &state->samples, point);
}

// The ground bends where a leg crosses a line through the cells' centres, and curves in between.
static void sample_leg(nav_search *search, ground_following *state, nav_point from, nav_point to) {
    grid_view *view = search_view(search);
    // A square's leg that cuts corners is walkable only from centre to centre.
    bool centres_only =
        view->body.kind == BODY_SQUARE && !nav_is_clear(&view->reader, &view->body, from, to);
    nav_point half = {0.5, 0.5};
    state->samples.count = 0;
    polyline_add(search, &state->samples, from);
    for (cell_walk walk = nav_walk_begin(point_minus(from, half), point_minus(to, half));
         nav_walk_next(&walk);) {
        for (int third = 1; third <= (walk.left < 1 ? 3 : 2); third++) {
            double share = walk.entered + (walk.left - walk.entered) * third / 3;
            add_sample(search, state, point_between(from, to, share), centres_only);
        }
    }
    polyline_add(search, &state->samples, to);
}

static size_t furthest_in_line(nav_search *search, const polyline *samples, size_t first) {
    map_reader *reader = &search_view(search)->reader;
    double tolerance = TOLERANCE * search_grid(search)->def.cell_size;
    double base = nav_ground_height(reader, samples->items[first]);
    double low = -INFINITY, high = INFINITY;
    size_t furthest = first + 1;
    for (size_t i = first + 1; i < samples->count && low <= high; i++, spend(search, 40)) {
        double run = point_distance(samples->items[first], samples->items[i]);
        double rise = nav_ground_height(reader, samples->items[i]) - base;
        if (rise / run >= low && rise / run <= high) furthest = i;
        low = MAX(low, (rise - tolerance) / run);
        high = MIN(high, (rise + tolerance) / run);
    }
    return furthest;
}

nav_result nav_follow_ground_step(nav_search *search, ground_following *state, polyline *line) {
    if (!state->done) polyline_add(search, &state->result, line->items[state->done++]);
    while (state->done < line->count) {
        sample_leg(search, state, line->items[state->done - 1], line->items[state->done]);
        for (size_t kept = 0; kept + 1 < state->samples.count;) {
            kept = furthest_in_line(search, &state->samples, kept);
            polyline_add(search, &state->result, state->samples.items[kept]);
        }
        state->done++;
        if (spend(search, 50)) return NAV_PENDING;
    }
    polyline_swap(line, &state->result);
    state->done = state->result.count = 0;
    return NAV_OK;
}
