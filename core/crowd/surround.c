// The end of a chase, where others already stand round the target. A chaser goes round them to a
// free spot within its reach. If there is none, it queues: it stands still until a spot near it is
// free, those before it have gone, or the target moves.
#include "crowd/follow.h"
#include "steering/skirting.h"

static const float NEAR_RADII = 24; // beyond its reach, from which a chaser looks for a spot
static const float STEP_RADII = 7;  // that one who queues will walk to a spot

// Whether one that it cannot push stands before it, with a gap below this share of their radii.
static bool is_behind_someone(const avoidance_query *query, vec way, float gap) {
    for (const neighbour *next = query->near; next < query->near + query->count; next++)
        if (next->gap < gap * next->radii && vec_dot(next->normal, way) > 0.3f &&
            nav_is_immovable(query, next) && !is_quarry(query->own, next->other))
            return true;
    return false;
}

static bool has_clear_way(const avoidance_query *query, nav_point spot) {
    vec way = vec_between(query->self->position, spot);
    float distance = vec_length(way);
    if (distance > STEP_RADII * query->self->radius) return false;
    way = vec_unit(way);
    for (const neighbour *next = query->near; next < query->near + query->count; next++) {
        float ahead = vec_dot(next->offset, way);
        if (ahead > 0 && ahead < distance &&
            fabsf(vec_cross(way, next->offset)) < 0.7f * next->radii)
            return false;
    }
    return true;
}

static void queue(agent *self, bool waits) {
    set_flag(self, AGENT_QUEUED, waits);
    self->offset = (vec){0};
    self->stall_time = 0;
    self->least_remaining = INFINITY;
}

static void check_queue(step_worker *worker, size_t index, agent *self,
                        const avoidance_query *query) {
    nav_point spot;
    vec way = vec_unit(vec_between(self->position, self->goal));
    if (!is_behind_someone(query, way, 1) ||
        (nav_find_free_spot(&worker->reader, &worker->step->neighbours, index, self, &spot) &&
         has_clear_way(query, spot)))
        queue(self, false);
}

static bool is_closing_in(step_worker *worker, const agent *self, vec way) {
    nav_point edge = self->goal;
    if (has_flag(self, AGENT_PARTIAL))
        nav_building_edge(&worker->reader, self->goal, vec_scale(way, -1), &edge);
    return is_near(self, edge, self->within + NEAR_RADII * self->radius);
}

void nav_surround(step_worker *worker, size_t index, avoidance_query *query) {
    agent *self = &worker->step->crowd->agents[index];
    if (has_flag(self, AGENT_QUEUED)) {
        if (has_turn(worker->step, self) && has_turn_rarely(worker->step, self))
            check_queue(worker, index, self, query);
        return;
    }
    vec ahead = vec_between(self->position, self->goal), way = vec_unit(ahead);
    float distance = vec_length(ahead);
    query->is_surrounding = query->count && has_flag(self, AGENT_LAST_LEG) &&
                            (!vec_is_zero(self->offset) || is_behind_someone(query, way, 3)) &&
                            is_closing_in(worker, self, way);
    if (!query->is_surrounding) self->offset = (vec){0};
    if (!query->is_surrounding || !has_turn(worker->step, self)) return;
    nav_point spot = self->goal;
    spend(worker->search, 1000);
    bool has_spot =
        nav_find_free_spot(&worker->reader, &worker->step->neighbours, index, self, &spot);
    self->offset = has_spot ? vec_between(self->goal, spot) : (vec){0};
    bool has_tried = self->stall_time > 0.5f + 4 * distance / query->speed ||
                     (self->stall_time > 1 && vec_length(self->velocity) < query->speed / 5);
    if ((!has_spot || has_tried) && is_behind_someone(query, way, has_spot ? 1 : 0.4f))
        queue(self, true);
}
