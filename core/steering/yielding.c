#include "steering/yielding.h"

// In seconds without progress, before a walker:
static const float YIELD_DELAY = 0.2f; // gives way
static const float QUEUE_DELAY = 0.5f; // gives way to one who goes the same way
static const float JAM_DELAY = 1.5f;   // stands back, between walls

static const float STAND_BACK_SECONDS = 1; // after the last oncoming agent was near
static const float REACH = 0.35f;  // the gap across which a push is felt, in two agents' radii
static const float HEAVIER = 1.5f; // a walker of this many times the mass has the right of way

// As shares of a push.
static const float FAINT = 0.1f;  // below which it is ignored
static const float YIELD = 0.8f;  // with which a walker gives way at any angle
static const float RELAY = 0.95f; // that is passed on
static const float ASIDE = 0.4f;  // with which one that stands steps out of its line

// Positive if `a` goes before `b`, negative if after, and 0 if they are equals.
static int compare_claims(const push_request *a, const push_request *b) {
    if (a->mass > HEAVIER * b->mass) return 1;
    if (b->mass > HEAVIER * a->mass) return -1;
    return (a->priority > b->priority) - (a->priority < b->priority);
}

static push_request claim_of(const agent_proxy *own) {
    return (push_request){{0, 0}, own->priority, own->remaining, own->mass};
}

// Among equals, who could wedge in a doorway, the one that is further on goes first.
static bool goes_before(const push_request *claim, uint32_t id, const agent_proxy *own) {
    push_request own_claim = claim_of(own);
    int order = compare_claims(claim, &own_claim);
    if (order) return order > 0;
    return claim->remaining < own->remaining ||
           (claim->remaining == own->remaining && id < own->id);
}

static bool gives_way_to(const avoidance_query *query, const neighbour *next) {
    const agent_proxy *own = query->own, *other = next->other;
    if (is_quarry(other, own)) return false;
    if (!(own->flags & PROXY_RESTING)) {
        bool is_queue =
            other->push.priority == own->priority && vec_dot(own->heading, other->heading) > -0.3f;
        return (!is_queue || query->self->stall_time > QUEUE_DELAY) &&
               goes_before(&other->push, other->id, own);
    }
    if (outweighs(own->mass, other->push.mass) || other->push.priority == -INFINITY) return false;
    // Those who queue for a target make way only for chasers that are leaving it.
    if (own->flags & PROXY_ENGAGED && other->flags & PROXY_CHASING)
        return own->flags & PROXY_CHASING &&
               vec_dot(other->push.velocity,
                       vec_between(query->self->position, query->self->goal)) < 0;
    // Latecomers push those who have arrived on past the goal, until the crowd is round it.
    return !(own->flags & PROXY_ARRIVED && nav_share_goal(own, next)) ||
           other->push.remaining > own->remaining + next->radii;
}

// Out of a neighbour's line, or an agent could be driven along in front of it.
static vec step_off(const neighbour *next) {
    vec aside = vec_right(next->other->push.velocity);
    return vec_scale(aside, vec_dot(aside, next->normal) > 0 ? -ASIDE : ASIDE);
}

// A push into a wall would end there, and never reach those who hem the agent in.
static vec along_walls(const avoidance_query *query, vec retreat) {
    float near = REACH * (float)query->self->radius;
    vec open = {query->walls[retreat.x > 0 ? 0 : 2] < near ? 0 : retreat.x,
                query->walls[retreat.y > 0 ? 1 : 3] < near ? 0 : retreat.y};
    if (vec_is_zero(vec_sub(open, retreat))) return retreat;
    float speed = vec_length(retreat), kept = vec_length(open);
    return kept > 1e-3f * speed ? vec_scale(open, speed / kept) : retreat;
}

// Zero if the agent does not give way to this neighbour.
static vec retreat_from(const avoidance_query *query, const neighbour *next) {
    const agent_proxy *own = query->own, *other = next->other;
    float speed = -vec_dot(other->push.velocity, next->normal),
          whole = vec_length(other->push.velocity);
    if (speed <= FAINT * (whole + MIN(query->speed, next->radii)) || !gives_way_to(query, next))
        return (vec){0};
    bool rests = own->flags & PROXY_RESTING;
    if (!rests) speed = MAX(speed, (own->yield_time > 0 ? 1 : YIELD) * whole);
    vec retreat = vec_scale(next->normal, -speed * MIN(other->push.mass / own->mass, 1.0f));
    bool steps_off = rests ? !(other->flags & PROXY_RESTING) && !nav_share_goal(own, next)
                           : own->yield_time > 0 && other->yield_time == 0;
    return steps_off ? vec_add(retreat, step_off(next)) : retreat;
}

// How the agent must move to give way to those that press on it. The strongest claim is not
// weakened by others that press against it.
static push_request sum_pushes(const avoidance_query *query) {
    push_request sum = {.priority = -INFINITY};
    for (const neighbour *next = query->near; next < query->near + query->count; next++) {
        if (next->gap > REACH * next->radii) continue;
        vec retreat = retreat_from(query, next), before = sum.velocity;
        if (vec_is_zero(retreat)) continue;
        int order = compare_claims(&next->other->push, &sum);
        bool opposes = vec_dot(retreat, before) < 0;
        if (order < 0 && opposes) continue;
        if (order >= 0) sum = next->other->push;
        sum.velocity = order > 0 && opposes ? retreat : vec_add(before, retreat);
    }
    sum.velocity = along_walls(query, vec_limit(sum.velocity, query->speed));
    return sum;
}

// Whether a neighbour comes the other way with the right of way, or is driven back by one who has.
static bool is_oncoming(const agent_proxy *own, const neighbour *next) {
    const agent_proxy *other = next->other;
    push_request own_claim = claim_of(own);
    if (vec_is_zero(other->push.velocity) || !goes_before(&other->push, other->id, own))
        return false;
    if (compare_claims(&other->push, &own_claim) == 0)
        return vec_dot(own->heading, other->heading) < -0.8f &&
               vec_dot(own->heading, other->push.velocity) < 0 && !nav_share_goal(own, next) &&
               other->yield_time == 0;
    return own->yield_time > 0 || vec_dot(own->heading, other->push.velocity) < 0;
}

static float time_to_stand_back(const agent *self, const avoidance_query *query) {
    const agent_proxy *own = query->own;
    // On open ground, bearing aside will most often do.
    float nearest =
        MIN(MIN(query->walls[0], query->walls[1]), MIN(query->walls[2], query->walls[3]));
    float delay = nearest < self->radius ? JAM_DELAY : 4 * JAM_DELAY;
    float time = MAX(self->yield_time - query->substep, 0.0f);
    for (const neighbour *next = query->near; next < query->near + query->count; next++) {
        const agent_proxy *other = next->other;
        bool is_jammed = self->stall_time > delay && next->gap < REACH * next->radii;
        if ((is_jammed || (self->yield_time > 0 && next->gap < 1.5f * next->radii)) &&
            is_oncoming(own, next))
            return STAND_BACK_SECONDS;
        bool is_behind = other->priority == own->priority && other->remaining < own->remaining &&
                         own->mass <= HEAVIER * other->mass &&
                         vec_dot(own->heading, other->heading) > -0.5f;
        if (is_behind && next->gap < next->radii) time = MAX(time, other->yield_time - 0.05f);
    }
    return time;
}

vec nav_yield(agent *self, const avoidance_query *query) {
    bool rests = is_resting(self);
    // An agent that is making progress is only being passed.
    if (!query->count || is_fixed(self) || (!rests && self->stall_time <= YIELD_DELAY)) {
        self->push = (push_request){.priority = -INFINITY};
        self->yield_time = 0;
        return (vec){0};
    }
    self->yield_time = rests ? 0 : time_to_stand_back(self, query);
    self->push = sum_pushes(query);
    vec retreat = self->push.velocity;
    self->push.velocity = vec_scale(retreat, self->yield_time > 0 ? 0.99f : RELAY);
    return retreat;
}
