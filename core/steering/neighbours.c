#include "steering/neighbours.h"

enum {
    BIN_RADII = 8, // a bin's side, in mean radii
    NEAR_GOAL_RADII = 12,
    AHEAD = 6,            // agents, whose memory is fetched in advance
    PILE_SIZE = 4,        // this many that overlap an agent deeply are a pile
    MAX_CANDIDATES = 192, // that one agent weighs
    // A run of bins that holds more than this is a pile of overlapping agents, and is sampled.
    MAX_RUN = 96,
};

static uint32_t side_for(size_t agents) {
    uint32_t side = 4;
    while ((size_t)side * side < agents) side *= 2;
    return agents ? side : 0;
}

static void size_layers(neighbour_grid *index, const agent *agents, size_t count) {
    double all = 0, sums[2] = {0};
    size_t counts[2] = {0};
    for (size_t i = 0; i < count; i++) all += agents[i].radius;
    index->small = (float)(2 * all / (double)MAX(count, (size_t)1));
    for (size_t i = 0; i < count; i++) {
        float radius = (float)agents[i].radius;
        int which = radius > index->small;
        index->has_ignored_teams |= agents[i].ignored_teams != 0;
        counts[which]++;
        sums[which] += radius;
        index->layers[which].largest = MAX(index->layers[which].largest, radius);
    }
    for (int i = 0; i < 2; i++) {
        grid_layer *layer = &index->layers[i];
        double mean = sums[i] / (double)MAX(counts[i], (size_t)1);
        layer->per_cell = (float)(1 / MAX(BIN_RADII * mean, 0.25));
        layer->side = side_for(counts[i]);
        layer->first = (uint32_t)index->bin_count;
        index->bin_count += (size_t)layer->side * layer->side;
    }
}

bool nav_neighbours_begin(neighbour_grid *index, arena *scratch, box bounds, const agent *agents,
                          size_t count) {
    if (!index->starts) {
        index->corner = (nav_point){bounds.x0, bounds.y0};
        size_layers(index, agents, count);
        index->starts = arena_take(scratch, (index->bin_count + 2) * sizeof *index->starts);
        index->slots = arena_take(scratch, (count + 1) * sizeof *index->slots);
        index->count = count;
        index->owners = arena_take(scratch, (count + 1) * sizeof *index->owners);
        index->circles = arena_take(scratch, (count + 1) * sizeof *index->circles);
        index->proxies = arena_take(scratch, (count + 1) * sizeof *index->proxies);
        if (index->storey > 0)
            index->heights = arena_take(scratch, (count + 1) * sizeof *index->heights);
        if (*scratch->out_of_memory) return false;
    }
    memset(index->starts, 0, (index->bin_count + 2) * sizeof *index->starts);
    return true;
}

static int32_t bin_along(const grid_layer *layer, float coordinate) {
    return (int32_t)(MIN(MAX(coordinate, 0.0f), (float)NAV_MAX_SIDE) * layer->per_cell);
}

static uint32_t bin_number(const grid_layer *layer, int32_t x, int32_t y) {
    uint32_t mask = layer->side - 1;
    return layer->first + ((uint32_t)y & mask) * layer->side + ((uint32_t)x & mask);
}

// Counts go two entries up, so that after summing and placing each bin's start is in its own.
void nav_neighbours_count(neighbour_grid *index, const agent *self, size_t which) {
    const grid_layer *layer = &index->layers[(float)self->radius > index->small];
    vec at = vec_between(index->corner, self->position);
    index->slots[which] = bin_number(layer, bin_along(layer, at.x), bin_along(layer, at.y));
    index->starts[index->slots[which] + 2]++;
}

void nav_neighbours_sum(neighbour_grid *index) {
    for (size_t i = 2; i < index->bin_count + 2; i++) index->starts[i] += index->starts[i - 1];
}

static uint8_t proxy_flags(const agent *self) {
    return (uint8_t)(is_fixed(self) * PROXY_FIXED | is_resting(self) * PROXY_RESTING |
                     (self->state == WALK_ARRIVED) * PROXY_ARRIVED |
                     (self->veer != 0) * PROXY_VEERING |
                     has_flag(self, AGENT_DETOURING) * PROXY_DETOURING |
                     (self->order == ORDER_CHASE) * PROXY_CHASING |
                     has_flag(self, AGENT_HAS_QUARRY) * PROXY_HAS_QUARRY |
                     has_flag(self, AGENT_ENGAGED | AGENT_QUEUED) * PROXY_ENGAGED);
}

// Agents that go the same way have equal priority, so one side of a jam prevails as a whole, and
// within it nobody is pressed from behind. Near a goal they come from all sides, so it
// follows from the goal.
static float priority_of(const agent *self, const agent_proxy *own) {
    if (own->flags & PROXY_RESTING || is_returning(self)) return -INFINITY;
    if (self->order == ORDER_STEER) return INFINITY;
    if (own->field) return -(float)(NAV_MAX_SIDE * (own->field + 2));
    if (has_flag(self, AGENT_LAST_LEG) && own->remaining < NEAR_GOAL_RADII * self->radius)
        return vec_dot(own->goal, SLANT);
    return has_flag(self, AGENT_GOES_FIRST) ? -1 : -2;
}

static float remaining_of(const agent *self, const agent_proxy *own) {
    if (self->state == WALK_GOING) return remaining_way(self);
    if (self->state != WALK_ARRIVED) return self->least_remaining;
    return own->field ? INFINITY : vec_length(vec_between(self->position, self->goal));
}

void nav_neighbours_insert(neighbour_grid *index, const agent *self, size_t which) {
    uint32_t place = index->slots[which] = index->starts[index->slots[which] + 1]++;
    index->owners[place] = (uint32_t)which;
    if (index->heights) index->heights[place] = self->height;
    if (which + AHEAD < index->count) {
        uint32_t later = index->starts[index->slots[which + AHEAD] + 1];
        prefetch(self + AHEAD, offsetof(agent, least_remaining));
        prefetch(&index->proxies[later], sizeof(agent_proxy) + 63);
        prefetch(&index->circles[later], 1);
    }
    index->circles[place] =
        (circle){vec_between(index->corner, self->position), (float)self->radius};
    index->proxies[place] = (agent_proxy){.velocity = self->velocity,
                                          .heading = self->heading,
                                          .goal = vec_between(index->corner, self->goal),
                                          .mass = self->mass,
                                          .lane = self->turn.lane,
                                          .veer = self->veer,
                                          .yield_time = self->yield_time,
                                          .id = self->id,
                                          .quarry = self->quarry,
                                          .ignored_teams = self->ignored_teams,
                                          .team = self->team,
                                          .side = is_resting(self) ? 0 : self->turn.side,
                                          .flags = proxy_flags(self),
                                          .field = index->field_goals[self->field]};
    agent_proxy *own = &index->proxies[place];
    own->remaining = remaining_of(self, own);
    own->priority = priority_of(self, own);
    bool gives_way = !vec_is_zero(self->push.velocity);
    own->push = gives_way
                    ? self->push
                    : (push_request){self->preferred, own->priority, own->remaining, own->mass};
}

typedef struct {
    uint32_t own;
    circle self;
    float range;
    float rear_range; // for those behind
    vec heading;
    size_t count;
    uint32_t slots[MAX_CANDIDATES + MAX_RUN];
    float gaps[MAX_CANDIDATES + MAX_RUN];
} candidates;

// Keeps those nearer than `range`.
static void narrow(candidates *found, float range) {
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        found->slots[kept] = found->slots[i];
        found->gaps[kept] = found->gaps[i];
        kept += found->gaps[i] < range;
    }
    found->count = kept;
    found->range = range;
}

// Halves the spread of the gaps until few enough are left.
static void narrow_to(candidates *found, size_t most) {
    float least = found->range;
    if (found->count <= most) return;
    for (size_t i = 0; i < found->count; i++) least = MIN(least, found->gaps[i]);
    least = MAX(least, 0.0f);
    for (int i = 0; i < 12 && found->count > most; i++)
        narrow(found, least + (found->range - least) * 0.6f + 1e-6f);
    found->count = MIN(found->count, most);
}

// Drops those from `first` on that the agent passes through.
static void drop_ignored(const neighbour_grid *index, candidates *found, size_t first) {
    const agent_proxy *own = &index->proxies[found->own];
    size_t kept = first;
    for (size_t i = first; i < found->count; i++) {
        const agent_proxy *other = &index->proxies[found->slots[i]];
        found->slots[kept] = found->slots[i];
        found->gaps[kept] = found->gaps[i];
        kept += teams_collide(own->team, own->ignored_teams, other->team, other->ignored_teams) &&
                (!index->heights || fabsf(index->heights[found->slots[i]] -
                                          index->heights[found->own]) < index->storey);
    }
    found->count = kept;
}

static void scan_run(const neighbour_grid *index, candidates *found, uint32_t first,
                     uint32_t last) {
    uint32_t from = index->starts[first], to = index->starts[last + 1], stride = 1;
    if (UNLIKELY(to - from > MAX_RUN)) {
        stride = (to - from) / MAX_RUN + 1;
        from += found->own % stride;
    }
    size_t before = found->count, count = before;
    circle self = found->self;
    float range = found->range, rear_range = found->rear_range;
    vec heading = found->heading;
    for (uint32_t own = found->own; from < to; from += stride) {
        const circle *other = &index->circles[from];
        float gap =
            vec_length(vec_sub(other->position, self.position)) - other->radius - self.radius;
        found->slots[count] = from;
        found->gaps[count] = gap;
        bool is_ahead = vec_dot(vec_sub(other->position, self.position), heading) >= 0;
        count += (gap < range) & (is_ahead | (gap < rear_range)) & (from != own);
    }
    found->count = count;
    if (index->has_ignored_teams || index->heights) drop_ignored(index, found, before);
    if (UNLIKELY(found->count > MAX_CANDIDATES)) narrow_to(found, MAX_CANDIDATES / 2);
}

static void scan_layer(const neighbour_grid *index, const grid_layer *layer, candidates *found) {
    vec at = found->self.position;
    float reach = found->range + found->self.radius + layer->largest;
    int32_t x0 = bin_along(layer, at.x - reach), y0 = bin_along(layer, at.y - reach);
    int32_t x1 = MIN(bin_along(layer, at.x + reach), x0 + (int32_t)layer->side - 1);
    int32_t y1 = MIN(bin_along(layer, at.y + reach), y0 + (int32_t)layer->side - 1);
    for (int32_t y = y0; y <= y1; y++) {
        uint32_t first = bin_number(layer, x0, y), last = bin_number(layer, x1, y);
        if (UNLIKELY(last < first)) {
            scan_run(index, found, first, bin_number(layer, -1, y));
            first = bin_number(layer, 0, y);
        }
        scan_run(index, found, first, last);
    }
}

// Two agents on one point part along a line that their ids pick.
static vec separation_axis(uint32_t own, uint32_t other) {
    uint64_t hash = mix_bits((uint64_t)MIN(own, other) << 32 | MAX(own, other));
    vec line = {(float)(hash & 0xffff) - 32767.5f, (float)(hash >> 48) - 32767.5f};
    return vec_scale(line, (own < other ? 1.0f : -1.0f) / vec_length(line));
}

static vec normal_to(const neighbour_grid *index, const candidates *near, uint32_t place,
                     vec offset) {
    float distance = vec_length(offset);
    if (distance > 1e-6f) return vec_scale(offset, 1 / distance);
    return separation_axis(index->proxies[near->own].id, index->proxies[place].id);
}

// The nearest few would cancel out, so this weighs all that overlap.
static vec escape_direction(const neighbour_grid *index, const candidates *near) {
    size_t deep = 0;
    for (size_t i = 0; i < near->count; i++) deep += near->gaps[i] < -0.3f * near->self.radius;
    vec sum = {0};
    for (size_t i = 0; deep >= PILE_SIZE && i < near->count; i++) {
        if (near->gaps[i] >= 0) continue;
        vec offset = vec_sub(index->circles[near->slots[i]].position, near->self.position);
        sum = vec_sub(sum, normal_to(index, near, near->slots[i], offset));
    }
    return vec_limit(sum, 1);
}

static void scan(const neighbour_grid *index, uint32_t own, circle around, float range,
                 float rear_range, candidates *near) {
    near->own = own;
    near->self = around;
    near->range = range;
    near->rear_range = rear_range;
    near->heading = index->proxies[own].heading;
    near->count = 0;
    for (int i = 0; i < 2; i++)
        if (index->layers[i].side) scan_layer(index, &index->layers[i], near);
}

bool nav_neighbours_stand_at(const neighbour_grid *index, size_t which, nav_point point) {
    candidates near;
    uint32_t own = index->slots[which];
    scan(index, own, (circle){vec_between(index->corner, point), index->circles[own].radius}, 0, 0,
         &near);
    for (size_t i = 0; i < near.count; i++)
        if (index->proxies[near.slots[i]].flags & PROXY_RESTING) return true;
    return false;
}

size_t nav_neighbours_find(const neighbour_grid *index, size_t which, float range, float rear_range,
                           neighbour found[MAX_NEIGHBOURS], neighbourhood *all) {
    candidates near;
    scan(index, index->slots[which], index->circles[index->slots[which]], range, rear_range, &near);
    neighbourhood sum = {.least_gap = INFINITY};
    vec heading = near.heading;
    for (size_t i = 0; i < near.count; i++) sum.least_gap = MIN(sum.least_gap, near.gaps[i]);
    if (sum.least_gap < 0 && near.count > PILE_SIZE) sum.escape = escape_direction(index, &near);
    narrow_to(&near, MAX_NEIGHBOURS);
    for (size_t i = 0; i < near.count; i++) {
        const circle *other = &index->circles[near.slots[i]];
        neighbour *next = &found[i];
        next->other = &index->proxies[near.slots[i]];
        next->offset = vec_sub(other->position, near.self.position);
        next->gap = near.gaps[i];
        next->radii = other->radius + near.self.radius;
        float distance = next->gap + next->radii;
        next->normal = distance > 0.01f * next->radii
                           ? vec_scale(next->offset, 1 / distance)
                           : normal_to(index, &near, near.slots[i], next->offset);
        sum.flags |= next->other->flags;
        float agreement = vec_dot(heading, next->other->heading),
              ahead = vec_dot(heading, next->offset);
        sum.oncoming += (agreement < ONCOMING) & (ahead > 0);
    }
    *all = sum;
    return near.count;
}
