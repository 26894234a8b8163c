#include "steering/skirting.h"

#include "steering/walls.h"

static const float BERTH = 1.08f; // of two agents' radii together
// Cosines of the widest turns that an agent makes rather than push, and when it cannot push.
static const float POLITE_TURN = 0.3f, WIDEST_TURN = -0.8f;
static const float PATIENCE = 0.5f; // seconds without progress, before it pushes whom it can

typedef struct {
    size_t count;
    const neighbour *items[MAX_NEIGHBOURS];
    float distance;
} obstacles;

bool nav_is_immovable(const avoidance_query *query, const neighbour *next) {
    const agent_proxy *other = next->other;
    if (!(other->flags & PROXY_RESTING)) return false;
    return other->flags & PROXY_FIXED || outweighs(other->mass, query->self->mass) ||
           (other->flags & PROXY_ENGAGED && query->self->order == ORDER_CHASE);
}

static bool is_in_way(const neighbour *next, vec heading, float distance) {
    float ahead = vec_dot(next->offset, heading), aside = vec_cross(heading, next->offset);
    float berth = next->radii * (BERTH - 0.02f), inside = berth * berth - aside * aside;
    if (ahead <= 0.02f * berth || inside <= 0) return false;
    vec from_end = vec_sub(next->offset, vec_scale(heading, distance));
    return ahead < distance || vec_dot(from_end, from_end) < next->radii * next->radii;
}

static const neighbour *first_in_way(const obstacles *all, vec heading) {
    for (size_t i = 0; i < all->count; i++)
        if (is_in_way(all->items[i], heading, all->distance)) return all->items[i];
    return NULL;
}

// Turns to one side, past one obstacle after another. Returns the cosine of the whole turn, or -1
// if a wall or the obstacles close that side.
static float sweep(map_reader *reader, const agent *self, const obstacles *all, float side,
                   vec *heading) {
    vec start = *heading;
    float length = 0;
    size_t turns = 0;
    for (const neighbour *next; (next = first_in_way(all, *heading));) {
        *heading = vec_tangent(next->offset, next->radii * BERTH, side);
        length = vec_dot(next->offset, *heading) + (float)self->radius / 2;
        if (turns++ == all->count || side * vec_cross(start, *heading) < 0) return -1;
    }
    nav_point end = point_plus(self->position, *heading, length);
    return disc_passes(reader, wall_radius(self) * 0.8, self->position, end)
               ? vec_dot(start, *heading)
               : -1;
}

// It keeps to the side that it has chosen, or it would turn back and forth before a long row.
static bool go_round(map_reader *reader, agent *self, const obstacles *all, float widest,
                     vec *heading) {
    vec right = *heading, left = *heading;
    float by_right = sweep(reader, self, all, 1, &right);
    float by_left = sweep(reader, self, all, -1, &left);
    if (MAX(by_right, by_left) < widest) return false;
    bool goes_right = by_right + 0.01f + 0.8f * self->skirt_side >= by_left;
    if (MIN(by_right, by_left) < widest) goes_right = by_right > by_left;
    self->skirt_side = goes_right ? 1 : -1;
    *heading = goes_right ? right : left;
    return true;
}

bool nav_skirt(map_reader *reader, agent *self, const avoidance_query *query, float distance,
               vec *heading) {
    obstacles standing, immovable;
    standing.count = immovable.count = 0;
    standing.distance = immovable.distance = distance;
    for (const neighbour *next = query->near; next < query->near + query->count; next++) {
        if (!(next->other->flags & PROXY_RESTING) || is_quarry(query->own, next->other)) continue;
        bool stays = nav_is_immovable(query, next);
        if (stays) immovable.items[immovable.count++] = next;
        if (stays ||
            !(nav_share_goal(query->own, next) || outweighs(self->mass, next->other->mass)))
            standing.items[standing.count++] = next;
    }
    bool is_blocked = first_in_way(&immovable, *heading);
    if (self->stall_time <= PATIENCE && first_in_way(&standing, *heading) &&
        go_round(reader, self, &standing, POLITE_TURN, heading))
        return is_blocked;
    if (!is_blocked || !go_round(reader, self, &immovable, WIDEST_TURN, heading))
        self->skirt_side = 0;
    return is_blocked;
}
