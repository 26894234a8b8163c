// The task that makes a watch.
#include "moves/cast.h"
#include "moves/grid_task.h"
#include "path/check.h"
#include "watch/watch.h"

enum { LOOK_BACK = 24 }; // a block that comes up again later than this is indexed twice

typedef struct {
    nav_watch_def def;
    size_t done; // points
    ARRAY(footprint) footprints;
    nav_watch *watch;
} watch_task;

static void add_cells(nav_search *search, watch_task *task, nav_cell first, uint64_t cells) {
    size_t count = task->footprints.count;
    for (size_t back = 1; back <= MIN(count, (size_t)LOOK_BACK); back++) {
        footprint *print = &task->footprints.items[count - back];
        if (!same_cell(print->first, first)) continue;
        print->cells |= cells;
        return;
    }
    ARRAY_PUSH(&search->scratch, &task->footprints, (footprint){.first = first, .cells = cells});
}

static void add_leg(nav_search *search, watch_task *task, nav_point from, nav_point to) {
    ray line = ray_over_cells(search_view(search)->map, &search_view(search)->body, from, to);
    box bounds = box_overlap(ray_bounds(&line), search_view(search)->map->bounds);
    for (int32_t i = 0; i < bounds.y1 - bounds.y0; i++) {
        int32_t row = line.dy < 0 ? bounds.y1 - 1 - i : bounds.y0 + i;
        box span = box_overlap(ray_row(&line, row), bounds);
        for (int32_t col = span.x0 & ~(BLOCK - 1); col < span.x1; col += BLOCK) {
            uint64_t cells = bit_span(span.x0 - col, MIN(span.x1 - col, (int32_t)BLOCK));
            add_cells(search, task, (nav_cell){col, row & ~(BLOCK - 1)},
                      cells << (row & (BLOCK - 1)) * BLOCK);
            spend(search, 20);
        }
    }
}

static nav_watch *assemble(const grid_view *view, const watch_task *task) {
    const nav_grid *grid = view->grid;
    size_t footprints = task->footprints.count, points = task->def.point_count;
    size_t size = sizeof(nav_watch) + footprints * sizeof(footprint) + points * sizeof(nav_point);
    const char *profile = nav_grid_profile(grid, (size_t)view->body.profile);
    size_t name_size = view->body.profile ? strlen(profile) + 1 : 0;
    nav_watch *watch = nav_record_create(grid->memory, size + name_size, task->def.key);
    if (!watch) return NULL;
    watch->label = task->def.label ? task->def.label : watch->record.id;
    watch->body = task->def.body;
    watch->body.profile = name_size ? memcpy((char *)watch + size, profile, name_size) : NULL;
    watch->footprint_count = footprints;
    watch->point_count = points;
    watch->points = (nav_point *)(void *)&watch->footprints[footprints];
    for (size_t i = 0; i < points; i++)
        watch->points[i] = path_point(grid, task->def.points, task->def.heights, i);
    for (size_t i = 0; i < footprints; i++) {
        watch->footprints[i] = task->footprints.items[i];
        watch->footprints[i].watch = watch;
    }
    return watch;
}

static nav_result step(nav_search *search, void *state) {
    watch_task *task = state;
    const nav_grid *grid = search_grid(search);
    while (task->done < task->def.point_count) {
        size_t i = task->done++;
        nav_point to = from_world(grid, task->def.points[i]);
        if (!box_holds(box_grown(flat_bounds(&grid->default_map), 1),
                       map_cell_at(&grid->default_map, to)))
            return nav_fail(search, NAV_INVALID, "points[%zu] is off the grid", 2 * i);
        leg_parts parts =
            nav_leg_parts(search_view(search),
                          path_point(grid, task->def.points, task->def.heights, i ? i - 1 : 0),
                          path_point(grid, task->def.points, task->def.heights, i));
        while (nav_next_leg_part(&parts)) add_leg(search, task, parts.from, parts.to);
        if (spend(search, 50)) return NAV_PENDING;
    }
    task->watch = assemble(search_view(search), task);
    return task->watch ? NAV_OK : NAV_NO_MEMORY;
}

static void clean_up(void *state) {
    release(((watch_task *)state)->watch);
}

static const task_kind kind = {step, clean_up, sizeof(watch_task)};

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_watch_def *def) {
    watch_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    task->def = *def;
    TRY(nav_check_id(search, "watch", def->key));
    TRY(nav_check_count(search, "points", def->point_count, 1, UINT32_MAX));
    TRY(nav_check_points(search, "points", def->points, def->point_count));
    return nav_open_view(search, def->body);
}

nav_result nav_watch_begin(nav_search *search, const nav_grid *grid, const nav_watch_def *def) {
    return nav_task_begun(search, begin(search, grid, def));
}

nav_watch *nav_watch_result(nav_search *search) {
    return retain(((watch_task *)nav_task_finished(search, &kind))->watch);
}

void nav_watch_destroy(nav_watch *watch) {
    release(watch);
}
