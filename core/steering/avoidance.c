// Avoidance has three layers. All work on velocities, so limits on speed and acceleration hold.
//
// 1. At a distance, an agent works out its time to collision with each neighbour, and steps aside
//    by what is needed to miss it, the more firmly the sooner that is (after Karamouzas, Skinner
//    and Guy, 2014).
// 2. It retreats as far as it must give way to others; see yielding.h.
// 3. Each neighbour and wall bounds the speed at which it may close on them, and it takes the
//    nearest velocity within the half-planes (after van den Berg, Guy, Lin and Manocha, 2011).
//    Half-planes pass on no force, so a dense crowd does not compress.
#include "steering/avoidance.h"

// In seconds.
static const float HORIZON = 1.5f;  // later collisions are ignored
static const float SOFTNESS = 0.1f; // in which a gap may close or an overlap open
static const float PATIENCE = 0.5f; // without progress, before it pushes through others

// As shares of two agents' radii together.
static const float CLEARANCE = 1.1f;         // how widely they mean to pass
static const float KEEP_RIGHT = 0.2f;        // oncoming agents this near to head-on both go right
static const float MARGIN = 0.04f;           // the gap that they mean to leave
static const float MAX_OVERLAP = 0.06f;      // the overlap past which no separation takes an agent
static const float PRIORITY_OVERLAP = 0.08f; // what the one with the right of way may add to that
static const float DEEP_OVERLAP = 0.35f; // a neighbour that overlaps more does not hem an agent in

// As shares of a speed.
static const float DODGE = 1.4f;      // of the least sidestep that misses
static const float SHARE = 0.6f;      // of a gap's closing speed that each of two agents may use
static const float FULL_TRUST = 0.7f; // as the next, if they go the same way
static const float TRUST = 0.55f;     // of a neighbour's speed away that an agent counts on
static const float ALONGSIDE = 0.3f;  // of a sidestep, for one who goes the same way
static const float KEEP = 0.4f;       // of its own speed across a push that an agent keeps

// The velocity along `normal` must be at most `most`.
typedef struct {
    vec normal;
    float most;
} half_plane;

typedef struct {
    size_t count;
    half_plane items[MAX_NEIGHBOURS + 5];
} half_planes;

typedef struct {
    half_planes soft; // on where the agent means to go
    vec separation;   // away from overlaps
    half_planes hard; // on the two together
} limits;

bool nav_share_goal(const agent_proxy *own, const neighbour *next) {
    if (own->field || next->other->field) return own->field == next->other->field;
    vec apart = vec_sub(own->goal, next->other->goal);
    return vec_dot(apart, apart) < next->radii * next->radii * 0.8f;
}

// Above 1 if the neighbour is the heavier, and at most 2.
static float burden(const avoidance_query *query, const neighbour *next) {
    return 2 * next->other->mass / (next->other->mass + query->self->mass);
}

static vec sidestep(const avoidance_query *query, const neighbour *next) {
    const agent *self = query->self;
    vec closing =
        vec_sub(vec_scale(vec_add(self->preferred, self->velocity), 0.5f), next->other->velocity);
    float squared = vec_dot(closing, closing), berth = next->radii * CLEARANCE;
    float ahead = vec_dot(next->offset, closing), aside = vec_dot(next->offset, vec_right(closing));
    if ((ahead <= 0) | (aside * aside >= berth * berth * squared) | (squared < 1e-12f))
        return (vec){0};
    float per_speed = 1 / sqrtf(squared);
    aside *= per_speed;
    float distance = ahead * per_speed - sqrtf(MAX(berth * berth - aside * aside, 0.0f));
    float time = MAX(distance, 0.0f) * per_speed;
    if (time > HORIZON || time * query->speed > query->remaining) return (vec){0};
    if (is_quarry(query->own, next->other)) return (vec){0};
    bool is_oncoming = vec_dot(self->heading, next->other->heading) < 0;
    float side = aside < (is_oncoming ? KEEP_RIGHT * berth : 0) ? 1 : -1;
    if (next->other->flags & PROXY_RESTING &&
        (!nav_share_goal(query->own, next) || next->other->flags & PROXY_ENGAGED))
        return (vec){0}; // skirting deals with it
    float share = next->other->flags & PROXY_RESTING ? 1.5f : burden(query, next);
    if (vec_dot(self->heading, next->other->heading) > 0.5f) share *= ALONGSIDE;
    float speed = DODGE * share * (berth + side * aside) / (time + 0.25f) * (1 - time / HORIZON);
    return vec_scale(vec_right(closing), side * MIN(speed * per_speed, 1.0f));
}

// An agent counts on a neighbour to go on moving away, but never to get out of its way.
static float closing_limit(const avoidance_query *query, const neighbour *next, float gap) {
    float receding = MAX(vec_dot(next->other->velocity, next->normal), 0.0f);
    float room = gap / MAX(SOFTNESS, 2 * query->substep);
    if (gap > 0) room = MIN(room, sqrtf(query->self->max_accel * gap));
    if (is_quarry(query->own, next->other)) return receding + room * SHARE;
    if (next->other->flags & PROXY_FIXED) return TRUST * receding + room;
    bool follows = vec_dot(query->own->heading, next->other->heading) > 0.7f;
    return (gap <= 0  ? TRUST / 2
            : follows ? FULL_TRUST
                      : TRUST) *
               receding +
           room * SHARE * (gap < 0 ? burden(query, next) : 1);
}

// Standing still meets every half-plane, so there is always a velocity that does.
static void add_half_plane(half_planes *all, vec normal, float most) {
    all->items[all->count++] = (half_plane){normal, MAX(most, 0.0f)};
}

// Where nobody has room to give way, the one that has the right of way makes some.
static bool may_squeeze_past(const avoidance_query *query, const neighbour *next) {
    if (query->self->stall_time <= PATIENCE || query->own->flags & PROXY_RESTING ||
        next->other->flags & PROXY_RESTING)
        return false;
    const push_request *own = &query->own->push, *other = &next->other->push;
    if (own->priority != other->priority) return own->priority > other->priority;
    if (own->remaining != other->remaining) return own->remaining < other->remaining;
    return vec_is_zero(query->self->push.velocity);
}

static void constrain_by_neighbour(const avoidance_query *query, const neighbour *next,
                                   limits *all) {
    float gap = next->gap + (may_squeeze_past(query, next) ? PRIORITY_OVERLAP * next->radii : 0);
    if (gap < 0 && !(query->own->flags & PROXY_FIXED)) {
        float most = closing_limit(query, next, gap);
        all->separation = vec_add(all->separation, vec_scale(next->normal, MIN(most, 0.0f)));
    }
    if (gap < -DEEP_OVERLAP * next->radii) return;
    add_half_plane(&all->soft, next->normal,
                   closing_limit(query, next, gap - MARGIN * next->radii));
    add_half_plane(&all->hard, next->normal,
                   closing_limit(query, next, gap + MAX_OVERLAP * next->radii));
}

static void constrain_by_wall(limits *all, vec normal, float most) {
    add_half_plane(&all->soft, normal, most);
    add_half_plane(&all->hard, normal, most);
}

// Sliding round a corner could take the agent into a neighbour. The half-plane is slack, or it
// would never let a disc into a gap of its own width.
static void constrain_by_corner(const avoidance_query *query, limits *all) {
    vec offset = vec_between(query->self->position, query->wall_point);
    float distance = vec_length(offset), gap = MAX(distance - (float)query->self->radius, 0.0f);
    if (distance > 0)
        constrain_by_wall(all, vec_scale(offset, 1 / distance),
                          gap / query->substep + query->speed / 10);
}

static void gather_limits(const avoidance_query *query, limits *all) {
    const agent *self = query->self;
    float speed = MAX(query->speed, vec_length(self->velocity)) / SHARE;
    float near = speed * MAX(MAX(SOFTNESS, 2 * query->substep), speed / self->max_accel);
    all->soft.count = all->hard.count = 0;
    all->separation = (vec){0};
    for (size_t i = 0; query->around.least_gap < near && i < query->count; i++)
        if (query->near[i].gap < near) constrain_by_neighbour(query, &query->near[i], all);
    for (int i = 0; i < 4; i++)
        if (query->walls[i] < INFINITY)
            constrain_by_wall(all, (vec){(float)DX[2 * i], (float)DY[2 * i]},
                              stopping_speed(self, MAX(query->walls[i], 0.0f), query->substep));
    if (query->has_wall_point) constrain_by_corner(query, all);
}

// The nearest point to `wanted` on the line of one half-plane that meets all the half-planes before
// it.
static vec nearest_on_edge(const half_planes *all, size_t index, vec wanted) {
    const half_plane *own = &all->items[index];
    vec foot = vec_scale(own->normal, own->most), along = vec_right(own->normal);
    float low = -INFINITY, high = INFINITY;
    for (const half_plane *other = all->items; other < own; other++) {
        float slope = vec_dot(along, other->normal),
              room = other->most - vec_dot(foot, other->normal);
        if (slope > 1e-4f) high = MIN(high, room / slope);
        if (slope < -1e-4f) low = MAX(low, room / slope);
    }
    if (low > high) return (vec){0}; // by rounding alone
    return vec_add(foot, vec_scale(along, MIN(MAX(vec_dot(wanted, along), low), high)));
}

// The nearest velocity that meets every half-plane, found by adding them one at a time (Seidel,
// 1991).
static vec nearest_allowed(const half_planes *all, vec wanted) {
    vec velocity = wanted;
    for (size_t i = 0; i < all->count; i++)
        if (vec_dot(velocity, all->items[i].normal) > all->items[i].most + 1e-6f)
            velocity = nearest_on_edge(all, i, wanted);
    return velocity;
}

static vec within_reach(const avoidance_query *query, vec velocity) {
    return vec_approach(query->self->velocity, vec_limit(velocity, query->speed),
                        query->self->max_accel * query->substep);
}

static vec anticipate(const avoidance_query *query) {
    vec preferred = query->self->preferred, velocity = preferred;
    if (!query->count || query->own->flags & PROXY_RESTING || query->self->order == ORDER_STEER)
        return preferred;
    for (size_t i = 0; i < query->count; i++)
        velocity = vec_add(velocity, sidestep(query, &query->near[i]));
    return vec_limit(velocity, vec_length(preferred));
}

static vec give_way(vec velocity, vec retreat) {
    if (vec_is_zero(retreat)) return velocity;
    vec aside = vec_right(retreat);
    return vec_add(retreat, vec_scale(aside, KEEP * vec_dot(velocity, aside) /
                                                 (vec_dot(aside, aside) + 1e-12f)));
}

vec nav_avoid(const avoidance_query *query, vec retreat) {
    if (!vec_is_zero(query->around.escape) && !is_fixed(query->self))
        return vec_scale(query->around.escape, query->speed);
    vec velocity = give_way(anticipate(query), retreat);
    limits all;
    gather_limits(query, &all);
    const half_planes *last = vec_is_zero(all.separation) ? &all.soft : &all.hard;
    velocity = nearest_allowed(&all.soft, velocity);
    if (last == &all.hard) velocity = nearest_allowed(last, vec_add(velocity, all.separation));
    // What acceleration there is goes first to meeting the half-planes.
    return nearest_allowed(last, within_reach(query, velocity));
}
