#include "base/vector.h"
#include "map/floor_of_place.h"
#include "moves/floor_cast.h"
#include "moves/grid_task.h"
#include "moves/ground.h"
#include "moves/query_context.h"
#include "moves/sight_line.h"
#include "nav/query.h"
#include "query/slide.h"

typedef struct {
    query_context context;
    nav_sight_query query;
    sight_rules *rules; // with an eye height
    nav_sight *sights;
    size_t done;
} sight_task;

// Keeps a segment's direction when its far end is beyond what cell units can hold.
static nav_point far_end(const nav_grid *grid, nav_point from, nav_point to) {
    double dx = to.x / 2 - from.x / 2, dy = to.y / 2 - from.y / 2;
    double length = MAX(fabs(dx), fabs(dy)), limit = 1e9 * grid->def.cell_size;
    if (length <= limit) return to;
    return (nav_point){from.x + dx / length * limit, from.y + dy / length * limit};
}

// 0 on a grid of one floor, and where there is no ground.
static float height_on_floor(grid_view *view, int floor, nav_point flat) {
    const floor_layout *floors = view->map->floors;
    if (!floors || !box_holds(floors->bounds, cell_holding(flat))) return 0;
    float height = nav_ground_height(&view->reader, stored_point(floors, floor, flat));
    return isnan(height) ? 0 : height;
}

static nav_sight slide(nav_search *search, nav_point from, nav_point to, const float *heights) {
    const nav_grid *grid = search_grid(search);
    to = far_end(grid, from, to);
    float height = heights ? heights[0] : NAN;
    nav_point given = from_world(grid, from);
    nav_point start = grid_floors(grid) ? nav_leave_storey_wall(grid, given, height) : given;
    if (squared_distance(given, start) > MOST_OVERLAP * MOST_OVERLAP)
        return (nav_sight){false, from, height};
    int floor = nav_floor_near(grid, cell_holding(start), height);
    nav_point end;
    bool is_clear = nav_slide_move(search_view(search), start, from_world(grid, to), &end, &floor);
    if (!is_clear) to = same_point(start, end) ? from : to_world(grid, end);
    return (nav_sight){is_clear, to, height_on_floor(search_view(search), floor, end)};
}

// A line that arrives above or below its end is stopped there.
static double cast_across_floors(grid_view *view, nav_point from, nav_point to,
                                 const float *heights) {
    nav_point start = nav_point_on_floor(view->grid, from, heights ? heights[0] : NAN), arrival;
    double share = nav_floor_cast(&view->reader, &view->body, start, to, &arrival);
    if (share <= 1) return share;
    nav_point end = nav_point_on_floor(view->grid, to, heights ? heights[1] : NAN);
    return is_same_ground(view->map->floors, arrival, end) ? INFINITY : 1;
}

static nav_sight look(nav_search *search, sight_rules *rules, nav_point from, nav_point to,
                      const float *heights) {
    grid_view *view = search_view(search);
    to = far_end(search_grid(search), from, to);
    nav_point start = from_world(search_grid(search), from),
              end = from_world(search_grid(search), to);
    double share = rules               ? nav_sight_share(rules, start, end)
                   : view->map->floors ? cast_across_floors(view, start, end, heights)
                                       : nav_cast(&view->reader, &view->body, start, end);
    spend(search, rules ? sight_effort(rules, start, end) : cast_effort(&view->body, start, end));
    if (share > 1) return (nav_sight){.clear = true, .stop = to};
    if (share == 0) return (nav_sight){.stop = from};
    return (nav_sight){.stop = point_between(from, to, share)};
}

static nav_result step(nav_search *search, void *state) {
    sight_task *task = state;
    TRY(nav_context_step(search, &task->context));
    if (task->rules)
        nav_sight_rules_init(task->rules, search_view(search)->grid, task->context.body.profile,
                             &(nav_eye){NULL, true, task->query.eye_height});
    while (task->done < task->query.segment_count) {
        const nav_point *ends = &task->query.segments[2 * task->done];
        const float *heights = task->query.heights ? &task->query.heights[2 * task->done] : NULL;
        task->sights[task->done++] = task->query.slide
                                         ? slide(search, ends[0], ends[1], heights)
                                         : look(search, task->rules, ends[0], ends[1], heights);
        if (spend(search, 0)) return NAV_PENDING;
    }
    return NAV_OK;
}

static const task_kind kind = {step, nav_context_clean_up, sizeof(sight_task)};

static nav_result check_eye(nav_search *search, const nav_sight_query *query) {
    const char *other = query->slide                                        ? "slide"
                        : query->body.size                                  ? "agentSize"
                        : query->body.has_radius && query->body.radius != 0 ? "radius"
                                                                            : NULL;
    if (other)
        return nav_fail(search, NAV_INVALID,
                        "eyeHeight and %s are both set; a line of sight has no body", other);
    return nav_check_eye_height(search, &(nav_eye){NULL, true, query->eye_height});
}

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_sight_query *query) {
    sight_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    task->query = *query;
    TRY(nav_check_count(search, "segments", query->segment_count, 0, NAV_MAX_PLACES));
    TRY(nav_check_points(search, "segments", query->segments, 2 * query->segment_count));
    task->sights = arena_take(&search->scratch, query->segment_count * sizeof *task->sights);
    if (query->has_eye_height) {
        TRY(nav_refuse_floors(search, grid, "eyeHeight"));
        TRY(check_eye(search, query));
        task->rules = arena_take(&search->scratch, sizeof *task->rules);
    }
    return nav_context_begin(search, &task->context, query->body, query->avoid, query->avoid_count);
}

nav_result nav_sight_begin(nav_search *search, const nav_grid *grid, const nav_sight_query *query) {
    return nav_task_begun(search, begin(search, grid, query));
}

const nav_sight *nav_sight_result(const nav_search *search) {
    return ((sight_task *)nav_task_finished(search, &kind))->sights;
}
