// The commands that send agents somewhere, or put them there.
#include "analysis/endpoint.h"
#include "crowd/step.h"
#include "map/floor_of_place.h"
#include "moves/grid_task.h"
#include "steering/places.h"

nav_point nav_point_for(step_worker *worker, const agent *self, nav_place place) {
    const nav_grid *grid = worker->step->grid;
    if (!place.is_cell) return kept_near(grid, from_world(grid, place.point));
    if (self->radius <= 0.5) return kept_near(grid, centre_of(place.cell));
    return kept_near(grid, nav_endpoint_at(nav_worker_view(worker, self), place, AS_EITHER).flat);
}

void nav_set_floor(const nav_grid *grid, agent *self, float height) {
    if (!grid_floors(grid)) return;
    self->position = nav_leave_storey_wall(grid, self->position, height);
    self->floor = (uint8_t)nav_floor_near(grid, cell_of(self), height);
    float ground = grid_height(grid, on_floor_of(grid, self, cell_of(self)));
    if (!isnan(ground) || !isnan(height))
        self->height = isnan(ground) ? MIN(MAX(height, -NAV_MAX_HEIGHT), NAV_MAX_HEIGHT) : ground;
}

void nav_give_order(nav_crowd *crowd, agent *self, order_kind order, nav_point goal) {
    nav_agent_order(self, order, goal);
    if (self->tree) tree_state_of(crowd, self)->ordering_op = NO_OP;
}

static nav_result refuse_with(nav_search *search, const char *field) {
    return nav_fail(search, NAV_INVALID, "%s is set, but formation is neither BOX nor LINE", field);
}

nav_result nav_check_move(step_worker *worker, const nav_command *command) {
    nav_search *search = worker->search;
    const nav_move_options *options = &command->move;
    TRY(nav_check_place(search, "to", command->to));
    TRY(nav_check_range(search, "formation", options->formation, 0, NAV_FORMATION_LINE));
    TRY(nav_check_finite(search, "facing.x", options->facing.x));
    TRY(nav_check_finite(search, "facing.y", options->facing.y));
    TRY(nav_check_range(search, "spacing", options->spacing, 0,
                        NAV_MAX_SPACING * worker->step->grid->def.cell_size));
    TRY(check_not_negative(search, "within", options->within));
    TRY(check_not_negative(search, "snap", options->snap));
    if (options->formation)
        TRY(nav_check_count(search, "ids", command->id_count, 0, NAV_MAX_FORMATION));
    if (options->formation >= NAV_FORMATION_BOX) return NAV_OK;
    if (options->spacing > 0) return refuse_with(search, "spacing");
    return same_point(options->facing, (nav_point){0}) ? NAV_OK : refuse_with(search, "facing");
}

static float in_cells(const nav_grid *grid, double length) {
    return (float)MIN(length / grid->def.cell_size, 4.0 * NAV_MAX_SIDE);
}

void nav_order_move(step_worker *worker, agent *self, const nav_command *command) {
    nav_give_order(worker->step->crowd, self, ORDER_MOVE, nav_point_for(worker, self, command->to));
    self->goal_height = place_height(command->to);
    self->within = in_cells(worker->step->grid, command->move.within);
    self->snap = in_cells(worker->step->grid, command->move.snap);
    set_flag(self, AGENT_PARTIAL, command->move.partial);
}

// Each gets a place in a disc about the goal, so that they need not converge on one point. Those
// that pass through each other need none.
static nav_result gather(step_worker *worker, agent **members, size_t count) {
    size_t solid = 0;
    for (size_t i = 0; i < count; i++) {
        agent *self = members[i];
        self->formation = 0;
        if (self->radius > 0 && !(self->ignored_teams >> self->team & 1)) members[solid++] = self;
    }
    if (solid < 2) return NAV_OK;
    vec approach = vec_between(nav_centre_of_agents(members, solid), members[0]->goal);
    approach = vec_length(approach) > 1e-6f ? vec_unit(approach) : (vec){1, 0};
    for (size_t i = 0; i < solid; i++) members[i]->approach = approach;
    spend(worker->search, 1000 * (int64_t)solid);
    return nav_assign_places(&worker->step->scratch, members, solid, NAV_FORMATION_NONE, approach,
                             0)
               ? NAV_OK
               : NAV_NO_MEMORY;
}

static bool needs_places(const nav_crowd *crowd, const nav_command *command) {
    if (command->move.formation) return command->id_count;
    return crowd->def.avoidance && command->move.within == 0 && command->id_count > 1 &&
           command->id_count <= NAV_MAX_FORMATION;
}

nav_result nav_order_group(step_worker *worker, const nav_command *command) {
    if (!needs_places(worker->step->crowd, command)) return NAV_OK;
    agent **members = arena_take(&worker->step->scratch, (command->id_count + 1) * sizeof(agent *));
    if (!members) return NAV_NO_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < command->id_count; i++) {
        agent *self = nav_step_agent(worker->step, command->ids[i]);
        if (!self->formation) members[count++] = self;
        self->formation = UINT32_MAX; // so that an id that is given twice counts once
    }
    return command->move.formation ? nav_form_up(worker, members, count, &command->move)
                                   : gather(worker, members, count);
}

void nav_order_steer(step_worker *worker, agent *self, nav_point velocity) {
    double size = MAX(worker->step->grid->def.cell_size,
                      MAX(fabs(velocity.x), fabs(velocity.y)) / NAV_MAX_SPEED);
    nav_give_order(worker->step->crowd, self, ORDER_STEER, self->position);
    self->goal_velocity = (vec){(float)(velocity.x / size), (float)(velocity.y / size)};
    if (!vec_is_zero(self->goal_velocity)) self->state = WALK_GOING;
    self->corner = self->position;
    self->after_corner = 0;
}

field_key nav_followed_field(const agent *self, const char *field, uint32_t group) {
    field_key def = {.kind = field ? FIELD_NAMED : FIELD_TO_GROUP,
                     .group = group,
                     .profile = self->profile,
                     .radius = moves_radius(self)};
    if (field) memcpy(def.name, field, strlen(field) + 1);
    return def;
}

nav_result nav_order_follow(step_worker *worker, agent *self, const char *field, uint32_t group) {
    nav_crowd *crowd = worker->step->crowd;
    field_key def = nav_followed_field(self, field, group);
    if (!(self->field = nav_crowd_share_field(worker->search, crowd, &def)))
        return nav_fail(worker->search, NAV_INVALID,
                        "%s is one too many; a crowd may follow %d, counting each once for every "
                        "profile and every radius above half a cell",
                        field ? "field" : "group", NAV_MAX_CROWD_FIELDS);
    crowd->fields[self->field - 1].users++;
    return NAV_OK;
}

// `cell` stays the one where it arrived, so many small moves count as one large one does. The slack
// is for the jostling of a game's physics.
static bool has_left_goal(const agent *self) {
    double slack = 1 + 2 * self->radius;
    return self->state == WALK_ARRIVED &&
           squared_distance(self->position, centre_of(self->cell)) > slack * slack;
}

// A walk to a place is over once it has arrived, but following is a standing order.
void nav_check_arrival(nav_crowd *crowd, agent *self) {
    if (!has_left_goal(self)) return;
    if (self->order == ORDER_FOLLOW) {
        nav_agent_plan_again(self);
    } else {
        nav_give_order(crowd, self, ORDER_NONE, self->position);
    }
}

void nav_set_position(step_worker *worker, agent *self, nav_point given, float height) {
    nav_point point = nav_point_for(worker, self, nav_place_point(given.x, given.y));
    const floor_layout *floors = grid_floors(worker->step->grid);
    bool changes_storey = floors && fabsf(height - self->height) > floors->agent_height / 2;
    if (same_point(point, self->position) && !changes_storey) return;
    double stride = 2 + 2 * self->max_speed * worker->step->input.dt;
    bool is_teleport = changes_storey || squared_distance(point, self->position) > stride * stride;
    self->position = point;
    nav_set_floor(worker->step->grid, self, height);
    set_flag(self, AGENT_PLACED | AGENT_CHANGED, true);
    set_flag(self, AGENT_KEEPS_PLACE | AGENT_CLEAR_OF_WALLS, false);
    nav_check_arrival(worker->step->crowd, self);
    if (!is_teleport || !has_destination(self)) return;
    set_flag(self, AGENT_HAS_CORNER, false);
    if (self->state == WALK_GOING) nav_agent_plan_again(self);
    if (self->state == WALK_NO_PATH && !self->field) set_flag(self, AGENT_NEEDS_PATH, true);
}
