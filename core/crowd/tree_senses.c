// What a tree can learn: where its targets are, and whether they are in sight or in reach.
#include "analysis/reachability.h"
#include "crowd/tree.h"
#include "moves/floor_cast.h"
#include "moves/sight_line.h"

// Others are seen as they were after the tick before, since their copies are being written.
static bool find_agent(const tree_context *tick, double id, target_disc *found) {
    const nav_crowd *crowd = tick->worker->step->before;
    if (!(id >= 0 && id <= UINT32_MAX)) return false;
    size_t index = nav_crowd_find(crowd, crowd->count, (uint32_t)id);
    if (index == crowd->count) return false;
    agent spare;
    const agent *other = agent_at(crowd, index, &spare);
    *found = (target_disc){other->position, other->radius, other->velocity, true,
                           other->id,       other->height};
    return true;
}

// With no limit to its range, it looks beyond the agent's storey.
static point_query query_about(const tree_context *tick, double range, uint32_t mask, size_t limit,
                               point_match *matches) {
    const agent *self = tick->self;
    return (point_query){.from = self->position,
                         .range = range,
                         .mask = mask,
                         .limit = limit,
                         .matches = matches,
                         .storey = {tick->worker->step->grid, self->position, self->height},
                         .leaves_storey = range == INFINITY};
}

static float height_of(const point_index *index, const indexed_point *entry) {
    return index->heights ? index->heights[entry->number] : NAN;
}

static void seek_nearest(tree_context *tick, uint32_t teams, double range) {
    const nav_step *step = tick->worker->step;
    bool may_be_self = teams >> tick->self->team & 1;
    point_match matches[2];
    point_query query = query_about(tick, range, teams, may_be_self ? 2 : 1, matches);
    nav_point_index_find(step->teams, &query);
    spend(tick->worker->search, query.effort);
    size_t first = query.count && &step->crowd->agents[matches->entry->number] == tick->self;
    tick->nearest = first < query.count ? matches[first].entry : NULL;
    tick->asked_teams = teams;
    tick->asked_range = range;
}

// This stage of a step changes no agent's id or radius.
static bool find_nearest(tree_context *tick, uint32_t teams, double range, target_disc *found) {
    if (teams != tick->asked_teams || range != tick->asked_range) seek_nearest(tick, teams, range);
    if (!tick->nearest) return false;
    const agent *other = &tick->worker->step->crowd->agents[tick->nearest->number];
    vec velocity = find_agent(tick, other->id, found) ? found->velocity : (vec){0};
    *found = (target_disc){tick->nearest->point,
                           other->radius,
                           velocity,
                           true,
                           other->id,
                           height_of(tick->worker->step->teams, tick->nearest)};
    return true;
}

static bool find_in_group(const tree_context *tick, uint32_t groups, target_disc *found) {
    point_match match;
    const point_index *targets = tick->worker->step->crowd->targets;
    point_query query = query_about(tick, INFINITY, groups, 1, &match);
    nav_point_index_find(targets, &query);
    spend(tick->worker->search, query.effort);
    if (query.count)
        *found =
            (target_disc){.point = match.entry->point, .height = height_of(targets, match.entry)};
    return query.count;
}

bool nav_find_target(tree_context *tick, unsigned at, target_disc *found) {
    const tree_op *op = &tick->ops[at];
    const double *values = tick->state->values;
    switch (op->node->target.kind) {
    case NAV_MARK_AGENT: return find_agent(tick, op->node->target.number, found);
    case NAV_MARK_AGENT_KEY: return find_agent(tick, values[op->x_slot], found);
    case NAV_MARK_POINT_KEYS:
        *found = (target_disc){
            .point = point_of_place(tick->worker->step->grid,
                                    nav_place_point(values[op->x_slot], values[op->y_slot])),
            .height = tick->self->height};
        return true;
    case NAV_MARK_NEAREST:
        return find_nearest(tick, op->node->target.number, tick->targets_by_op[at].range, found);
    case NAV_MARK_GROUP: return find_in_group(tick, op->node->target.number, found);
    default:
        *found = (target_disc){.point = tick->targets_by_op[at].point,
                               .height = tick->targets_by_op[at].height};
        return tick->targets_by_op[at].exists;
    }
}

static bool eye_sees(const tree_context *tick, const nav_eye *eye, nav_point point) {
    const nav_grid *grid = tick->worker->step->grid;
    int profile = hiding_profile(grid, eye, tick->self->profile);
    if (profile < 0) return false;
    sight_rules rules;
    nav_sight_rules_init(&rules, grid, profile, eye);
    tick->worker->search->spent += sight_effort(&rules, tick->self->position, point);
    return nav_sight_share(&rules, tick->self->position, point) > 1;
}

static bool sees_along_ground(const tree_context *tick, const nav_eye *eye,
                              const target_disc *target) {
    const nav_grid *grid = tick->worker->step->grid;
    const agent *self = tick->self;
    int profile = hiding_profile(grid, eye, self->profile);
    if (profile < 0 || !box_holds(grid_floors(grid)->bounds, cell_of(self))) return false;
    map_reader reader;
    reader_open(&reader, grid_map(grid, profile));
    grid_body dot = nav_body_create(grid, 0, 0);
    tick->worker->search->spent += 2 * cast_effort(&dot, self->position, target->point);
    return box_holds(grid_floors(grid)->bounds, cell_holding(target->point)) &&
           nav_floor_is_clear(&reader, &dot,
                              stored_point(grid_floors(grid), self->floor, self->position),
                              stored_target(tick, target));
}

bool nav_is_in_sight(const tree_context *tick, const nav_eye *eye, const target_disc *target,
                     double distance) {
    nav_point point = target->point;
    if (distance > 0 && !is_near(tick->self, point, distance)) return false;
    if (tick->worker->reader.map->floors) return sees_along_ground(tick, eye, target);
    if (eye->profile || eye->has_height) return eye_sees(tick, eye, point);
    grid_body dot = nav_body_create(tick->worker->step->grid, 0, 0);
    tick->worker->search->spent += cast_effort(&dot, tick->self->position, point);
    return nav_is_clear(&tick->worker->reader, &dot, tick->self->position, point);
}

// A cell alone if the body stands there, or else with those up to `slack` away.
static box stands_near(grid_view *view, nav_cell cell, int32_t slack) {
    return box_grown(box_of_cell(cell), view_stands(view, cell) ? 0 : slack);
}

// `wanted` if one of those cells is in that region; or with 0, the first region among them.
static uint32_t region_near(grid_view *view, nav_cell cell, int32_t slack, uint32_t wanted) {
    box area = stands_near(view, cell, slack);
    for (size_t i = 0; i < box_area(area); i++) {
        uint32_t region = nav_region_at(view, box_cell(area, i));
        if (region && (!wanted || region == wanted)) return region;
    }
    return 0;
}

static nav_cell own_cell(const tree_context *tick) {
    return on_floor_of(tick->worker->step->grid, tick->self, cell_of(tick->self));
}

bool nav_is_reachable(const tree_context *tick, const target_disc *target, double within) {
    grid_view *view = nav_worker_view(tick->worker, tick->self);
    double slack = is_on_wall(tick, target) ? MIN(within, 8.0) : tick->self->radius + 1;
    uint32_t own = region_near(view, own_cell(tick), 1, 0);
    return own &&
           region_near(view, cell_holding(stored_target(tick, target)), (int32_t)slack, own) == own;
}

static void flood_back(nav_search *search, nav_cell goal, int32_t slack) {
    reachability flood = {.backward = true};
    nav_view_rewind(search_view(search));
    box near = stands_near(search_view(search), goal, slack);
    for (size_t i = 0; i < box_area(near); i++)
        if (view_stands(search_view(search), box_cell(near, i)))
            nav_reach_seed(search_view(search), &flood, box_cell(near, i));
    while (nav_reach_step(search, &flood) == NAV_PENDING && !search->out_of_memory) continue;
}

// Where moves may be one-way, a shared region is not enough, so this floods back from the point.
// Agents that come one after another with the same target share the flood.
bool nav_has_way_to(const tree_context *tick, const target_disc *target) {
    step_worker *worker = tick->worker;
    if (!nav_is_reachable(tick, target, 0)) return false;
    if (!is_directed(worker->reader.map)) return true;
    grid_view *view = nav_worker_view(worker, tick->self);
    nav_cell goal = cell_holding(stored_target(tick, target));
    if (!worker->has_flood || !same_cell(worker->flooded, goal)) {
        worker->flooded = goal;
        worker->has_flood = true;
        flood_back(worker->search, worker->flooded, (int32_t)tick->self->radius + 1);
    }
    box near = stands_near(view, own_cell(tick), 1);
    for (size_t i = 0; i < box_area(near); i++)
        if (is_reached(view, box_cell(near, i))) return true;
    return false;
}
