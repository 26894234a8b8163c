// Avoidance has three layers. All work on velocities, so limits on speed and acceleration hold.
//
// 1. At a distance, an agent works out its time to collision with each neighbour, and steps aside
//    by what is needed to miss it, the more firmly the sooner that is (after Karamouzas, Skinner
//    and Guy, 2014).
// 2. In a crush, it gives way to a neighbour of higher rank and passes that rank on to those behind
//    it, so a jam opens instead of locking (after Okumura, Machida, Défago and Tamura, 2019).
// 3. Each neighbour and wall bounds the speed at which it may close on them, and it takes the
//    nearest velocity within the bounds (after van den Berg, Guy, Lin and Manocha, 2011). Bounds
//    pass on no force, so a dense crowd does not compress.
#include "crowd/avoid.h"

// In seconds.
static const float HORIZON = 1.5f;  // later collisions are ignored
static const float SOFTNESS = 0.1f; // in which a gap may close or an overlap open
static const float PATIENCE = 0.5f; // without headway, before it pushes through others
static const float WEDGED = 0.2f;   // without headway, before it gives way

// As shares of two agents' radii together.
static const float BERTH = 1.1f;      // how widely they mean to pass
static const float KEEP_RIGHT = 0.2f; // oncoming agents this near to head-on both go right
static const float REACH = 0.35f;     // the gap across which pressure is felt
static const float MARGIN = 0.04f;    // the gap that they mean to leave
static const float SQUEEZE = 0.06f;   // the overlap past which no shove takes an agent
static const float ELBOW = 0.08f;     // what the one with the right of way may add to that
static const float HEAPED = 0.15f;    // a neighbour that overlaps more does not hem an agent in

// As shares of a speed.
static const float DODGE = 1.4f;  // of the least sidestep that misses
static const float SHARE = 0.6f;  // of a gap's closing speed that each of two agents may use
static const float TRUST = 0.55f; // of a neighbour's speed away that an agent counts on
static const float FAINT = 0.1f;  // of a pressure, below which it is ignored
static const float YIELD = 0.8f;  // of a pressure, with which a walker gives way at any angle
static const float RELAY = 0.95f; // of a pressure that is passed on
static const float KEEP = 0.4f;   // of its own speed across a pressure that an agent keeps

// The velocity along `normal` must be at most `most`.
typedef struct {
    vec normal;
    float most;
} bound;

typedef struct {
    size_t count;
    bound items[MAX_NEIGHBOURS + 5];
} bounds;

typedef struct {
    bounds willing; // on where the agent means to go
    vec shove;      // away from overlaps
    bounds forced;  // on the two together
} limits;

bool nav_share_goal(const peer *own, const neighbour *next) {
    if (own->flow || next->other->flow) return own->flow == next->other->flow;
    vec apart = vec_sub(own->goal, next->other->goal);
    return vec_dot(apart, apart) < next->radii * next->radii * 0.8f;
}

// Whether a peer is after the one at `offset` from this agent. Neither then makes way.
static bool is_chasing(const surroundings *around, const peer *chaser, vec offset, float radii) {
    if (!(chaser->flags & PEER_CHASING)) return false;
    vec own_goal = vec_between(around->self->position, around->self->goal);
    vec miss = vec_sub(vec_add(own_goal, vec_sub(chaser->goal, around->own->goal)), offset);
    return vec_dot(miss, miss) < radii * radii / 4;
}

static vec sidestep(const surroundings *around, const neighbour *next) {
    const agent *self = around->self;
    vec closing =
        vec_sub(vec_scale(vec_add(self->wish, self->velocity), 0.5f), next->other->velocity);
    float squared = vec_dot(closing, closing), berth = next->radii * BERTH;
    float ahead = vec_dot(next->offset, closing), aside = vec_dot(next->offset, vec_right(closing));
    if ((ahead <= 0) | (aside * aside >= berth * berth * squared) | (squared < 1e-12f))
        return (vec){0};
    float per_speed = 1 / sqrtf(squared);
    aside *= per_speed;
    float distance = ahead * per_speed - sqrtf(MAX(berth * berth - aside * aside, 0.0f));
    float time = MAX(distance, 0.0f) * per_speed;
    if (time > HORIZON || time * around->speed > around->left) return (vec){0};
    if (is_chasing(around, around->own, next->offset, next->radii)) return (vec){0};
    bool is_oncoming = vec_dot(self->wish, next->other->wish) < 0;
    float side = aside < (is_oncoming ? KEEP_RIGHT * berth : 0) ? 1 : -1;
    if (self->stalled > PATIENCE &&
        (next->other->flags & (PEER_RESTING | PEER_FIXED)) == PEER_RESTING &&
        !nav_share_goal(around->own, next))
        return (vec){0};
    float share = next->other->flags & PEER_RESTING ? 1.5f : 1;
    float speed = DODGE * share * (berth + side * aside) / (time + 0.25f) * (1 - time / HORIZON);
    return vec_scale(vec_right(closing), side * MIN(speed * per_speed, 1.0f));
}

static bool outranks(const surroundings *around, const neighbour *next) {
    const peer *own = around->own, *other = next->other;
    // Latecomers push those who have arrived on past the goal, until the crowd is round it.
    if (own->flags & PEER_ARRIVED && nav_share_goal(own, next))
        return other->press.rank > own->rank && other->press.left > own->left + next->radii;
    if (other->press.rank != own->rank) return other->press.rank > own->rank;
    // Among equals, who could wedge in a doorway, the one that is further on goes first.
    return !(own->flags & PEER_RESTING) &&
           (other->press.left < own->left ||
            (other->press.left == own->left && other->id < own->id));
}

// Out of a neighbour's line, or an idle agent could be driven along in front of it.
static vec step_off(const neighbour *next) {
    vec aside = vec_right(next->other->press.velocity);
    return vec_scale(aside, vec_dot(aside, next->normal) > 0 ? -KEEP : KEEP);
}

// A pressure into a wall would end there, and never reach those who hem the agent in.
static vec along_walls(const surroundings *around, vec retreat) {
    float near = REACH * (float)around->self->radius;
    vec open = {around->walls[retreat.x > 0 ? 0 : 2] < near ? 0 : retreat.x,
                around->walls[retreat.y > 0 ? 1 : 3] < near ? 0 : retreat.y};
    if (vec_is_zero(vec_sub(open, retreat))) return retreat;
    float speed = vec_length(retreat), kept = vec_length(open);
    return kept > 1e-3f * speed ? vec_scale(open, speed / kept) : retreat;
}

// How the agent must move to give way to those that press on it.
static pressure pressure_on(const surroundings *around) {
    pressure sum = {.rank = -INFINITY};
    if (!around->count || around->own->flags & PEER_FIXED) return sum;
    // One that is making headway is only being passed.
    if (!(around->own->flags & PEER_RESTING) && around->self->stalled <= WEDGED) return sum;
    for (const neighbour *next = around->near; next < around->near + around->count; next++) {
        if (next->gap > REACH * next->radii) continue;
        if (is_chasing(around, next->other, (vec){0}, next->radii)) continue;
        const pressure *press = &next->other->press;
        float speed = -vec_dot(press->velocity, next->normal), whole = vec_length(press->velocity);
        if (speed <= FAINT * (whole + MIN(around->speed, next->radii)) || !outranks(around, next))
            continue;
        if (!(around->own->flags & PEER_RESTING)) speed = MAX(speed, YIELD * whole);
        vec velocity = vec_sub(sum.velocity, vec_scale(next->normal, speed));
        if (around->own->flags & ~next->other->flags & PEER_RESTING &&
            !nav_share_goal(around->own, next))
            velocity = vec_add(velocity, step_off(next));
        if (press->rank >= sum.rank) sum = *press;
        sum.velocity = velocity;
    }
    sum.velocity = along_walls(around, vec_limit(sum.velocity, around->speed));
    return sum;
}

// An agent counts on a neighbour to go on moving away, but never to get out of its way.
static float closing_limit(const surroundings *around, const neighbour *next, float gap) {
    float receding = MAX(vec_dot(next->other->velocity, next->normal), 0.0f);
    float room = gap / MAX(SOFTNESS, 2 * around->substep);
    if (gap > 0) room = MIN(room, sqrtf(around->self->max_accel * gap));
    return TRUST * receding + (next->other->flags & PEER_FIXED ? room : room * SHARE);
}

// Standing still meets every bound, so there is always a velocity that does.
static void add_bound(bounds *all, vec normal, float most) {
    all->items[all->count++] = (bound){normal, MAX(most, 0.0f)};
}

// Where nobody has room to give way, the one that has the right of way makes some.
static bool may_elbow(const surroundings *around, const neighbour *next) {
    if (around->self->stalled <= PATIENCE || around->own->flags & PEER_RESTING ||
        next->other->flags & PEER_RESTING)
        return false;
    const pressure *own = &around->own->press, *other = &next->other->press;
    if (own->rank != other->rank) return own->rank > other->rank;
    if (own->left != other->left) return own->left < other->left;
    return vec_is_zero(around->self->press.velocity);
}

static void heed_neighbour(const surroundings *around, const neighbour *next, limits *all) {
    float gap = next->gap + (may_elbow(around, next) ? ELBOW * next->radii : 0);
    if (gap < 0) {
        float most = closing_limit(around, next, gap);
        all->shove = vec_add(all->shove, vec_scale(next->normal, MIN(most, 0.0f)));
    }
    if (gap < -HEAPED * next->radii) return;
    add_bound(&all->willing, next->normal, closing_limit(around, next, gap - MARGIN * next->radii));
    add_bound(&all->forced, next->normal, closing_limit(around, next, gap + SQUEEZE * next->radii));
}

static void heed_wall(limits *all, vec normal, float most) {
    add_bound(&all->willing, normal, most);
    add_bound(&all->forced, normal, most);
}

// Sliding round a corner could take the agent into a neighbour. The bound is slack, or it would
// never let a disc into a gap of its own width.
static void heed_corner(const surroundings *around, limits *all) {
    vec offset = vec_between(around->self->position, around->corner);
    float distance = vec_length(offset), gap = MAX(distance - (float)around->self->radius, 0.0f);
    if (distance > 0)
        heed_wall(all, vec_scale(offset, 1 / distance), gap / around->substep + around->speed / 10);
}

static void gather_limits(const surroundings *around, limits *all) {
    const agent *self = around->self;
    float speed = MAX(around->speed, vec_length(self->velocity)) / SHARE;
    float near = speed * MAX(MAX(SOFTNESS, 2 * around->substep), speed / self->max_accel);
    all->willing.count = all->forced.count = 0;
    all->shove = (vec){0};
    for (size_t i = 0; i < around->count; i++)
        if (around->near[i].gap < near) heed_neighbour(around, &around->near[i], all);
    for (int i = 0; i < 4; i++)
        if (around->walls[i] < INFINITY)
            heed_wall(all, (vec){(float)DX[2 * i], (float)DY[2 * i]},
                      stopping_speed(self, MAX(around->walls[i], 0.0f), around->substep));
    if (around->has_corner) heed_corner(around, all);
}

// The nearest point to `wanted` on the line of one bound that meets all the bounds before it.
static vec along_bound(const bounds *all, size_t index, vec wanted) {
    const bound *own = &all->items[index];
    vec foot = vec_scale(own->normal, own->most), along = vec_right(own->normal);
    float low = -INFINITY, high = INFINITY;
    for (const bound *other = all->items; other < own; other++) {
        float slope = vec_dot(along, other->normal),
              room = other->most - vec_dot(foot, other->normal);
        if (slope > 1e-4f) high = MIN(high, room / slope);
        if (slope < -1e-4f) low = MAX(low, room / slope);
    }
    if (low > high) return (vec){0}; // by rounding alone
    return vec_add(foot, vec_scale(along, MIN(MAX(vec_dot(wanted, along), low), high)));
}

// The nearest velocity that meets every bound, found by adding them one at a time (Seidel, 1991).
static vec nearest_allowed(const bounds *all, vec wanted) {
    vec velocity = wanted;
    for (size_t i = 0; i < all->count; i++)
        if (vec_dot(velocity, all->items[i].normal) > all->items[i].most + 1e-6f)
            velocity = along_bound(all, i, wanted);
    return velocity;
}

static vec within_reach(const surroundings *around, vec velocity) {
    return vec_approach(around->self->velocity, vec_limit(velocity, around->speed),
                        around->self->max_accel * around->substep);
}

static vec anticipate(const surroundings *around) {
    vec wish = around->self->wish, velocity = wish;
    if (!around->count || around->own->flags & PEER_RESTING) return wish;
    for (size_t i = 0; i < around->count; i++)
        velocity = vec_add(velocity, sidestep(around, &around->near[i]));
    return vec_limit(velocity, vec_length(wish));
}

static vec give_way(vec velocity, vec retreat) {
    if (vec_is_zero(retreat)) return velocity;
    vec aside = vec_right(retreat);
    return vec_add(retreat, vec_scale(aside, KEEP * vec_dot(velocity, aside) /
                                                 (vec_dot(aside, aside) + 1e-12f)));
}

vec nav_avoid(const surroundings *around, pressure *press) {
    *press = pressure_on(around);
    if (!vec_is_zero(around->way_out)) return vec_scale(around->way_out, around->speed);
    vec velocity = give_way(anticipate(around), press->velocity);
    press->velocity = vec_scale(press->velocity, RELAY);
    limits all;
    gather_limits(around, &all);
    const bounds *last = vec_is_zero(all.shove) ? &all.willing : &all.forced;
    velocity = nearest_allowed(&all.willing, velocity);
    if (last == &all.forced) velocity = nearest_allowed(last, vec_add(velocity, all.shove));
    // What acceleration there is goes first to meeting the bounds.
    return nearest_allowed(last, within_reach(around, velocity));
}
