// Avoidance has two layers, and both work on velocities, so limits on speed and acceleration hold.
//
// At a distance, an agent works out its time to collision with each neighbour, and steps aside by
// what is needed to miss it, the more firmly the sooner that is (after Karamouzas, Skinner and Guy,
// 2014). Close up, each neighbour bounds the speed at which the two may close, each taking half
// (after van den Berg, Guy, Lin and Manocha, 2011), and the velocity is projected onto those bounds.
// Bounds pass on no pressure, so a dense crowd does not compress. They would also let it lock, so
// an agent with the right of way may lean a little on the other, which then has to give.
#include "crowd/avoid.h"

enum { PASSES = 4 };

static const float HORIZON = 1.5f;    // seconds: later collisions are ignored
static const float BERTH = 1.1f;      // how widely agents mean to pass, in their two radii
static const float KEEP_RIGHT = 0.2f; // oncoming agents this near to head-on both go right
static const float SOFTNESS = 0.1f;   // seconds in which a gap may close or an overlap open
static const float LEAN = 0.06f;      // the overlap at which leaning stops, in their two radii

// The velocity along `normal` must be at most `most`.
typedef struct {
    vec normal;
    float most;
} bound;

bool nav_share_goal(const peer *own, const neighbour *next) {
    if (own->flow || next->other->flow) return own->flow == next->other->flow;
    vec apart = vec_sub(own->goal, next->other->goal);
    return vec_dot(apart, apart) < next->radii * next->radii * 0.8f;
}

static vec sidestep(const surroundings *around, const neighbour *next) {
    const agent *self = around->self;
    vec closing = vec_sub(vec_scale(vec_add(self->wish, self->velocity), 0.5f), next->other->velocity);
    float squared = vec_dot(closing, closing), berth = next->radii * BERTH;
    float ahead = vec_dot(next->offset, closing), aside = vec_dot(next->offset, vec_right(closing));
    if ((ahead <= 0) | (aside * aside >= berth * berth * squared) | (squared < 1e-12f))
        return (vec){0};
    float per_speed = 1 / sqrtf(squared);
    aside *= per_speed;
    float distance = ahead * per_speed - sqrtf(MAX(berth * berth - aside * aside, 0.0f));
    float time = MAX(distance, 0.0f) * per_speed;
    if (time > HORIZON || time * around->speed > around->left) return (vec){0};
    bool is_oncoming = vec_dot(self->wish, next->other->wish) < 0;
    float side = aside < (is_oncoming ? KEEP_RIGHT * berth : 0) ? 1 : -1;
    float share = next->other->flags & PEER_RESTING ? 1.5f : 1;
    float speed = share * (berth + side * aside) / (time + 0.25f) * (1 - time / HORIZON);
    return vec_scale(vec_right(closing), side * MIN(speed * per_speed, 1.0f));
}

// 1 if the agent has the right of way, -1 if its neighbour has, or 0. Those that go the same way
// tend to rank alike, so one side of a jam prevails as a whole.
static int right_of_way(const peer *own, const neighbour *next) {
    const peer *other = next->other;
    if ((own->flags | other->flags) & PEER_FIXED) return 0;
    bool shares_goal = nav_share_goal(own, next);
    if ((own->flags | other->flags) & PEER_ARRIVED && shares_goal) return 0;
    if ((own->flags ^ other->flags) & PEER_RESTING) return own->flags & PEER_RESTING ? -1 : 1;
    if (own->flags & PEER_RESTING) return 0;
    if (shares_goal) return own->id < other->id ? 1 : -1;
    if (own->flow != other->flow) return own->flow < other->flow ? 1 : -1;
    return vec_dot(vec_sub(own->goal, other->goal), (vec){1, 0.618f}) > 0 ? 1 : -1;
}

// How much of the gap's closing speed is shifted from the neighbour to the agent.
static float lean(const surroundings *around, const neighbour *next) {
    float give = 1 + MIN(next->gap, -next->gap / 4) / (LEAN * next->radii + 1e-9f);
    if (give <= 0) return 0;
    int rank = right_of_way(around->own, next);
    if (rank > 0) return give * MAX(vec_dot(around->own->wish, next->normal), 0.0f) / 4;
    return rank < 0 ? give * MIN(vec_dot(next->other->wish, next->normal), 0.0f) / 4 : 0;
}

static bound bound_by(const surroundings *around, const neighbour *next) {
    const agent *self = around->self;
    float own = vec_dot(self->velocity, next->normal);
    float other = vec_dot(next->other->velocity, next->normal);
    float time = MAX(SOFTNESS, 2 * around->substep), room = next->gap / time;
    if (next->gap > 0) room = MIN(room, sqrtf(self->max_accel * next->gap));
    if (next->other->flags & PEER_FIXED) return (bound){next->normal, other + room};
    // The pair's common speed is damped, or two that touch would coast along together.
    float common = 0.9f * (own + other) / 2;
    return (bound){next->normal, common + room / 2 + lean(around, next)};
}

static bool project(vec *velocity, const bound *bounds, size_t count) {
    bool moved = false;
    for (size_t i = 0; i < count; i++) {
        float excess = vec_dot(*velocity, bounds[i].normal) - bounds[i].most;
        if (excess <= 1e-5f) continue;
        *velocity = vec_sub(*velocity, vec_scale(bounds[i].normal, excess));
        moved = true;
    }
    return moved;
}

static size_t gather_bounds(const surroundings *around, bound *bounds) {
    size_t count = 0;
    float near = 2 * stopping_distance(around->self, around->self->max_speed, around->substep) +
                 2 * SOFTNESS * around->self->max_speed;
    for (size_t i = 0; i < around->count; i++)
        if (around->near[i].gap < near) bounds[count++] = bound_by(around, &around->near[i]);
    for (int i = 0; i < 4; i++)
        if (around->walls[i] < INFINITY)
            bounds[count++] =
                (bound){{(float)DX[2 * i], (float)DY[2 * i]},
                        stopping_speed(around->self, MAX(around->walls[i], 0.0f), around->substep)};
    return count;
}

vec nav_avoid(const surroundings *around) {
    vec wish = around->self->wish, velocity = wish;
    if (around->count && !(around->own->flags & PEER_RESTING)) {
        for (size_t i = 0; i < around->count; i++)
            velocity = vec_add(velocity, sidestep(around, &around->near[i]));
        velocity = vec_limit(velocity, vec_length(wish));
    }
    bound bounds[MAX_NEIGHBOURS + 4];
    size_t count = gather_bounds(around, bounds);
    for (int pass = 0; pass < PASSES && project(&velocity, bounds, count);) pass++;
    return vec_limit(velocity, around->speed);
}
