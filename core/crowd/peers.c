#include "crowd/peers.h"

enum {
    BIN_RADII = 8,        // a bin's side, in mean radii
    HEAP = 4,             // this many that overlap an agent deeply are a heap
    MAX_CANDIDATES = 192, // that one agent weighs
    // A run of bins that holds more than this is a heap of overlapping agents, and is sampled.
    MAX_RUN = 96,
};

static uint32_t side_for(size_t agents) {
    uint32_t side = 4;
    while ((size_t)side * side < agents) side *= 2;
    return agents ? side : 0;
}

static void size_layers(peer_index *index, const nav_crowd *crowd) {
    double all = 0, sums[2] = {0};
    size_t counts[2] = {0};
    for (size_t i = 0; i < crowd->count; i++) all += crowd->agents[i].radius;
    index->small = (float)(2 * all / (double)MAX(crowd->count, (size_t)1));
    for (size_t i = 0; i < crowd->count; i++) {
        float radius = (float)crowd->agents[i].radius;
        int which = radius > index->small;
        counts[which]++;
        sums[which] += radius;
        index->layers[which].largest = MAX(index->layers[which].largest, radius);
    }
    for (int i = 0; i < 2; i++) {
        peer_layer *layer = &index->layers[i];
        double mean = sums[i] / (double)MAX(counts[i], (size_t)1);
        layer->per_cell = (float)(1 / MAX(BIN_RADII * mean, 0.25));
        layer->side = side_for(counts[i]);
        layer->first = (uint32_t)index->bin_count;
        index->bin_count += (size_t)layer->side * layer->side;
    }
}

bool nav_peers_open(peer_index *index, arena *scratch, const nav_crowd *crowd) {
    if (!index->starts) {
        index->corner =
            (nav_point){crowd->grid->default_map.bounds.x0, crowd->grid->default_map.bounds.y0};
        size_layers(index, crowd);
        index->starts = arena_take(scratch, (index->bin_count + 2) * sizeof *index->starts);
        index->places = arena_take(scratch, (crowd->count + 1) * sizeof *index->places);
        index->spots = arena_take(scratch, (crowd->count + 1) * sizeof *index->spots);
        index->peers = arena_take(scratch, (crowd->count + 1) * sizeof *index->peers);
        if (*scratch->out_of_memory) return false;
    }
    memset(index->starts, 0, (index->bin_count + 2) * sizeof *index->starts);
    return true;
}

static int32_t bin_along(const peer_layer *layer, float coordinate) {
    return (int32_t)(MIN(MAX(coordinate, 0.0f), (float)NAV_MAX_SIDE) * layer->per_cell);
}

static uint32_t bin_number(const peer_layer *layer, int32_t x, int32_t y) {
    uint32_t mask = layer->side - 1;
    return layer->first + ((uint32_t)y & mask) * layer->side + ((uint32_t)x & mask);
}

// Counts go two entries up, so that after summing and placing each bin's start is in its own.
void nav_peers_count(peer_index *index, const nav_crowd *crowd, size_t which) {
    const agent *self = &crowd->agents[which];
    const peer_layer *layer = &index->layers[(float)self->radius > index->small];
    vec at = vec_between(index->corner, self->position);
    index->places[which] = bin_number(layer, bin_along(layer, at.x), bin_along(layer, at.y));
    index->starts[index->places[which] + 2]++;
}

void nav_peers_sum(peer_index *index) {
    for (size_t i = 2; i < index->bin_count + 2; i++) index->starts[i] += index->starts[i - 1];
}

static uint8_t peer_flags(const agent *self) {
    bool is_fixed = has_flag(self, AGENT_INACTIVE | AGENT_TRAPPED) || self->max_speed == 0;
    return (uint8_t)(is_fixed * PEER_FIXED |
                     (is_fixed || self->state != WALK_GOING) * PEER_RESTING |
                     (self->state == WALK_ARRIVED) * PEER_ARRIVED);
}

static bool chases_agent(const nav_crowd *crowd, size_t which) {
    const agent *self = &crowd->agents[which];
    if (self->order != ORDER_CHASE || !self->tree) return false;
    unsigned at = tree_state_at(crowd, which)->walker;
    if (at == NO_OP) return false;
    const nav_mark *target = &tree_of(crowd, self)->ops[at].node->target;
    return target->kind == NAV_MARK_AGENT || target->kind == NAV_MARK_AGENT_KEY;
}

// Those that go the same way rank alike, so one side of a jam prevails as a whole, and within it
// nobody is pressed from behind. In sight of a goal they come from all sides, so they rank by the
// goal. The slant keeps rows, columns and diagonals from tying.
static float rank_of(const agent *self, const peer *own) {
    static const vec slant = {1, 0.618f};
    if (own->flags & PEER_RESTING || is_returning(self)) return -INFINITY;
    if (own->flow) return -(float)(NAV_MAX_SIDE * (own->flow + 2));
    if (has_flag(self, AGENT_LAST_LEG)) return vec_dot(own->goal, slant);
    return vec_dot(vec_between(self->position, self->goal), slant) > 0 ? -1 : -2;
}

static float left_of(const agent *self, const peer *own) {
    if (self->state == WALK_GOING)
        return self->beyond + vec_length(vec_between(self->position, self->aim));
    if (self->state != WALK_ARRIVED) return self->best;
    return own->flow ? INFINITY : vec_length(vec_between(self->position, self->goal));
}

void nav_peers_place(peer_index *index, const nav_crowd *crowd, size_t which) {
    const agent *self = &crowd->agents[which];
    uint32_t place = index->places[which] = index->starts[index->places[which] + 1]++;
    index->spots[place] = (spot){vec_between(index->corner, self->position), (float)self->radius};
    index->peers[place] = (peer){.velocity = self->velocity,
                                 .wish = self->wish,
                                 .goal = vec_between(index->corner, self->goal),
                                 .id = self->id,
                                 .flags = peer_flags(self),
                                 .flow = self->order == ORDER_FOLLOW ? self->flow : 0};
    peer *own = &index->peers[place];
    if (chases_agent(crowd, which)) own->flags |= PEER_CHASING;
    own->rank = rank_of(self, own);
    own->left = left_of(self, own);
    bool gives_way = !vec_is_zero(self->press.velocity);
    own->press = gives_way ? self->press : (pressure){self->wish, own->rank, own->left};
}

typedef struct {
    uint32_t own;
    spot self;
    float range;
    size_t count;
    uint32_t places[MAX_CANDIDATES + MAX_RUN];
    float gaps[MAX_CANDIDATES + MAX_RUN];
} candidates;

// Keeps those nearer than `range`.
static void narrow(candidates *found, float range) {
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        found->places[kept] = found->places[i];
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

static void scan_run(const peer_index *index, candidates *found, uint32_t first, uint32_t last) {
    uint32_t from = index->starts[first], to = index->starts[last + 1], stride = 1;
    if (UNLIKELY(to - from > MAX_RUN)) {
        stride = (to - from) / MAX_RUN + 1;
        from += found->own % stride;
    }
    size_t count = found->count;
    spot self = found->self;
    float range = found->range;
    for (uint32_t own = found->own; from < to; from += stride) {
        const spot *other = &index->spots[from];
        float gap =
            vec_length(vec_sub(other->position, self.position)) - other->radius - self.radius;
        found->places[count] = from;
        found->gaps[count] = gap;
        count += (gap < range) & (from != own);
    }
    found->count = count;
    if (UNLIKELY(count > MAX_CANDIDATES)) narrow_to(found, MAX_CANDIDATES / 2);
}

static void scan_layer(const peer_index *index, const peer_layer *layer, candidates *found) {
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
static vec parting_line(uint32_t own, uint32_t other) {
    uint64_t hash = mix_bits((uint64_t)MIN(own, other) << 32 | MAX(own, other));
    vec line = {(float)(hash & 0xffff) - 32767.5f, (float)(hash >> 48) - 32767.5f};
    return vec_scale(line, (own < other ? 1.0f : -1.0f) / vec_length(line));
}

static vec normal_to(const peer_index *index, const candidates *near, uint32_t place, vec offset) {
    float distance = vec_length(offset);
    if (distance > 1e-6f) return vec_scale(offset, 1 / distance);
    return parting_line(index->peers[near->own].id, index->peers[place].id);
}

// The nearest few would cancel out, so this weighs all that overlap.
static vec way_out_of_heap(const peer_index *index, const candidates *near) {
    size_t deep = 0;
    for (size_t i = 0; i < near->count; i++) deep += near->gaps[i] < -0.3f * near->self.radius;
    vec sum = {0};
    for (size_t i = 0; deep >= HEAP && i < near->count; i++) {
        if (near->gaps[i] >= 0) continue;
        vec offset = vec_sub(index->spots[near->places[i]].position, near->self.position);
        sum = vec_sub(sum, normal_to(index, near, near->places[i], offset));
    }
    return vec_limit(sum, 1);
}

size_t nav_peers_near(const peer_index *index, size_t which, float range,
                      neighbour found[MAX_NEIGHBOURS], vec *way_out) {
    candidates near;
    near.own = index->places[which];
    near.self = index->spots[near.own];
    near.range = range;
    near.count = 0;
    for (int i = 0; i < 2; i++)
        if (index->layers[i].side) scan_layer(index, &index->layers[i], &near);
    *way_out = near.count > HEAP ? way_out_of_heap(index, &near) : (vec){0};
    narrow_to(&near, MAX_NEIGHBOURS);
    for (size_t i = 0; i < near.count; i++) {
        const spot *other = &index->spots[near.places[i]];
        neighbour *next = &found[i];
        next->other = &index->peers[near.places[i]];
        next->offset = vec_sub(other->position, near.self.position);
        next->gap = near.gaps[i];
        next->radii = other->radius + near.self.radius;
        next->normal = normal_to(index, &near, near.places[i], next->offset);
    }
    return near.count;
}
