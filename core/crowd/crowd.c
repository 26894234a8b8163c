#include "crowd/crowd.h"

#include "moves/grid_task.h"

nav_crowd_def nav_crowd_defaults(void) {
    return (nav_crowd_def){.avoidance = true, .plan_budget = 25000};
}

nav_agent_def nav_agent_defaults(void) {
    return (nav_agent_def){.max_speed = 3.5, .max_accel = 20};
}

static void destroy_crowd(void *object) {
    nav_crowd *crowd = object;
    for (size_t i = 0; i < crowd->count; i++) release(crowd->agents[i].route);
    for (size_t i = 0; i < crowd->flow_count; i++) release(crowd->flows[i].field);
    for (size_t i = 0; i < crowd->tree_count; i++) release(crowd->trees[i]);
    release(crowd->grid);
    nav_free(crowd->agents);
    nav_free(crowd->tree_states);
    nav_free(crowd->flows);
    nav_free(crowd);
}

nav_crowd *nav_crowd_create(const nav_grid *grid, const nav_crowd_def *def) {
    nav_crowd *crowd = nav_alloc_zeroed(grid->memory, 1, sizeof *crowd);
    if (!crowd) return NULL;
    counted_init(&crowd->head, destroy_crowd);
    crowd->def = *def;
    crowd->grid = retain(grid);
    return crowd;
}

bool nav_crowd_reserve(nav_crowd *crowd, size_t agents, size_t state_bytes) {
    nav_memory *memory = crowd->grid->memory;
    crowd->tree_state_size = state_bytes;
    crowd->agents = nav_alloc(memory, agents * sizeof(agent) + 1);
    crowd->tree_states = nav_alloc(memory, agents * state_bytes + 1);
    return crowd->agents && crowd->tree_states;
}

nav_crowd *nav_crowd_retain(const nav_crowd *crowd) {
    return retain(crowd);
}

void nav_crowd_release(const nav_crowd *crowd) {
    release(crowd);
}

const nav_crowd_def *nav_crowd_definition(const nav_crowd *crowd) {
    return &crowd->def;
}

const nav_grid *nav_crowd_grid(const nav_crowd *crowd) {
    return crowd->grid;
}

nav_crowd_stats nav_crowd_statistics(const nav_crowd *crowd) {
    nav_crowd_stats stats = {.tick = crowd->tick,
                             .agents = crowd->count,
                             .changed = crowd->changed,
                             .events = crowd->events,
                             .bytes = crowd->count * (sizeof(agent) + crowd->tree_state_size)};
    for (size_t i = 0; i < crowd->flow_count; i++) stats.fields += crowd->flows[i].users > 0;
    return stats;
}

nav_agent nav_crowd_agent(const nav_crowd *crowd, size_t index) {
    const agent *self = &crowd->agents[index];
    double size = crowd->grid->def.cell_size;
    return (nav_agent){.id = self->id,
                       .position = to_world(crowd->grid, self->position),
                       .velocity = {self->velocity.x * size, self->velocity.y * size},
                       .facing = {self->facing.x, self->facing.y},
                       .radius = self->radius * size,
                       .height = self->height,
                       .changed = has_flag(self, AGENT_CHANGED)};
}

static uint64_t emitted_by(const nav_crowd *crowd, size_t index) {
    return crowd->agents[index].tree ? tree_state_at(crowd, index)->emitted : 0;
}

size_t nav_crowd_events(const nav_crowd *crowd, size_t index, nav_event *events) {
    const agent *self = &crowd->agents[index];
    size_t count = 0;
    for (uint64_t left = emitted_by(crowd, index); left;)
        events[count++] = (nav_event){.id = self->id,
                                      .kind = NAV_EVENT_EMIT,
                                      .name = tree_of(crowd, self)->events[take_bit(&left)]};
    if (self->link)
        events[count++] = (nav_event){.id = self->id, .kind = NAV_EVENT_LINK, .link = self->link};
    for (uint64_t left = self->events; left;)
        events[count++] = (nav_event){.id = self->id, .kind = (nav_event_kind)take_bit(&left)};
    return count;
}

void nav_crowd_tally(nav_crowd *crowd, size_t index) {
    const agent *self = &crowd->agents[index];
    crowd->changed += has_flag(self, AGENT_CHANGED);
    crowd->events +=
        (size_t)(count_bits(self->events) + !!self->link + count_bits(emitted_by(crowd, index)));
}

size_t nav_crowd_find(const nav_crowd *crowd, size_t count, uint32_t id) {
    if (!count) return count;
    // Ids are most often consecutive.
    size_t low = 0, high = count, guess = id - crowd->agents[0].id;
    if (guess < count && crowd->agents[guess].id == id) return guess;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (crowd->agents[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && crowd->agents[low].id == id ? low : count;
}

static bool same_flow(const flow_def *a, const flow_def *b) {
    return a->kind == b->kind && a->group == b->group && a->profile == b->profile &&
           a->radius == b->radius && same_point(a->goal, b->goal) && !strcmp(a->name, b->name);
}

static bool grow_flows(nav_crowd *crowd) {
    flow *grown =
        nav_realloc(crowd->grid->memory, crowd->flows, (crowd->flow_count + 1) * sizeof *grown);
    if (!grown) return false;
    crowd->flows = grown;
    grown[crowd->flow_count++] = (flow){0};
    return true;
}

uint8_t nav_crowd_flow(nav_search *search, nav_crowd *crowd, const flow_def *def, size_t limit) {
    size_t vacant = crowd->flow_count;
    for (size_t i = crowd->flow_count; i--;) {
        if (!crowd->flows[i].users)
            vacant = i;
        else if (same_flow(&crowd->flows[i].def, def))
            return (uint8_t)(i + 1);
    }
    if (vacant >= limit) return 0;
    if (vacant == crowd->flow_count && !grow_flows(crowd)) {
        fail_out_of_memory(search);
        return 0;
    }
    release(crowd->flows[vacant].field);
    crowd->flows[vacant] = (flow){.def = *def};
    return (uint8_t)(vacant + 1);
}

void nav_agent_set_out(agent *self, const itinerary *route) {
    release(self->route);
    self->route = route;
    self->leg = 0;
    self->state = WALK_GOING;
    self->best = INFINITY;
    set_flag(self, AGENT_REPLANS | AGENT_AIMED | AGENT_LAST_LEG | AGENT_HOLDS, false);
}

void nav_agent_order(agent *self, order_kind order, nav_point goal) {
    nav_agent_set_out(self, NULL);
    self->order = (uint8_t)order;
    self->state = order == ORDER_NONE ? WALK_IDLE : WALK_WAITING;
    self->goal = goal;
    self->flow = 0;
    self->within = self->stalled = 0;
    set_flag(self, AGENT_ANNOUNCED | AGENT_STUCK | AGENT_GATHERS, false);
}

void nav_agent_lose_way(agent *self) {
    if (self->state != WALK_LOST) raise_event(self, NAV_EVENT_NO_PATH);
    nav_agent_set_out(self, NULL);
    self->state = WALK_LOST;
    self->stalled = 0;
}

itinerary *nav_itinerary_create(nav_memory *memory, size_t count) {
    itinerary *route =
        counted_create(memory, sizeof *route + count * sizeof *route->stops, nav_free);
    if (route) route->count = count;
    return route;
}

void nav_itinerary_measure(itinerary *route) {
    double left = 0;
    for (size_t i = route->count; i--;) {
        route->stops[i].left = (float)left;
        if (i && !route->stops[i].is_linked)
            left += sqrt(squared_distance(route->stops[i - 1].point, route->stops[i].point));
    }
}
