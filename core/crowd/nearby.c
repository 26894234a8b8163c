// Finds the agents near some points.
#include "base/input.h"
#include "crowd/crowd.h"

typedef struct {
    const nav_crowd *crowd;
    nav_nearby_query query;
    point_index *index;
    point_match *matches;
    size_t done; // points
    size_t *starts;
    ARRAY(nav_nearby_agent) found;
    nav_nearby result;
} nearby_task;

point_index *nav_crowd_list_teams(const nav_crowd *crowd, uint32_t teams) {
    size_t count = 0;
    for (size_t i = 0; i < crowd->count; i++) count += teams >> peek_agent(crowd, i)->team & 1;
    point_index *index = nav_point_index_create(crowd->grid, count, crowd->count);
    for (uint32_t i = 0; index && i < crowd->count; i++) {
        agent spare;
        const agent *self = agent_at(crowd, i, &spare);
        if (index->heights) index->heights[i] = self->height;
        if (teams >> self->team & 1)
            index->points[index->count++] = (indexed_point){self->position, 1u << self->team, i};
    }
    return index;
}

static void find_near(nav_search *search, nearby_task *task, size_t index) {
    const nav_grid *grid = task->crowd->grid;
    nav_point point = from_world(grid, task->query.points[index]);
    float height = task->query.heights ? task->query.heights[index] : NAN;
    point_query query = {.from = point,
                         .range = task->query.range / grid->def.cell_size,
                         .mask = UINT32_MAX,
                         .limit = task->query.limit,
                         .matches = task->matches,
                         .storey = nav_storey_at(grid, point, height)};
    nav_point_index_find(task->index, &query);
    for (const point_match *each = query.matches; each < query.matches + query.count; each++)
        ARRAY_PUSH(&search->scratch, &task->found,
                   (nav_nearby_agent){peek_agent(task->crowd, each->entry->number)->id,
                                      sqrt(each->squared) * grid->def.cell_size});
    spend(search, query.effort);
}

static nav_result step(nav_search *search, void *state) {
    nearby_task *task = state;
    TRY(nav_point_index_build(search, task->index));
    while (task->done < task->query.point_count) {
        find_near(search, task, task->done);
        task->starts[++task->done] = task->found.count;
        if (task->query.max_total && task->found.count > task->query.max_total)
            return nav_fail(search, NAV_LIMIT,
                            "the points have more than %zu agents in all; lower range or limit",
                            task->query.max_total);
        if (spend(search, 20)) return NAV_PENDING;
    }
    task->result = (nav_nearby){task->found.items, task->starts};
    return NAV_OK;
}

static void clean_up(void *state) {
    release(((nearby_task *)state)->index);
}

static const task_kind kind = {step, clean_up, sizeof(nearby_task)};

static nav_result begin(nav_search *search, const nav_crowd *crowd, const nav_nearby_query *query) {
    nearby_task *task = nav_task_start(search, &kind, crowd);
    if (!task) return NAV_NO_MEMORY;
    TRY(nav_check_points(search, "points", query->points, query->point_count));
    TRY(check_not_negative(search, "range", query->range));
    TRY(nav_check_range(search, "limit", (double)query->limit, 1, NAV_MAX_NEARBY));
    task->crowd = crowd;
    task->query = *query;
    task->index = nav_crowd_list_teams(crowd, query->teams ? query->teams : UINT32_MAX);
    task->matches =
        arena_take(&search->scratch, MIN(query->limit, crowd->count + 1) * sizeof *task->matches);
    task->starts =
        arena_take_zeroed(&search->scratch, (query->point_count + 1) * sizeof *task->starts);
    return task->index ? NAV_OK : NAV_NO_MEMORY;
}

nav_result nav_nearby_begin(nav_search *search, const nav_crowd *crowd,
                            const nav_nearby_query *query) {
    return nav_task_begun(search, begin(search, crowd, query));
}

const nav_nearby *nav_nearby_result(const nav_search *search) {
    return &((nearby_task *)nav_task_finished(search, &kind))->result;
}
