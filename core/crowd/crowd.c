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
    for (size_t i = 0; !crowd->is_compact && !crowd->has_no_paths && i < crowd->count; i++)
        release(crowd->agents[i].path);
    release(crowd->array);
    nav_compact_destroy(crowd);
    for (size_t i = 0; i < crowd->field_count; i++) release(crowd->fields[i].field);
    for (size_t i = 0; i < crowd->tree_count; i++) release(crowd->trees[i]);
    for (size_t i = 0; i < crowd->formation_count; i++) {
        release(crowd->formations[i].route);
        release(crowd->formations[i].track);
    }
    nav_free(crowd->formations);
    release(crowd->targets);
    release(crowd->grid);
    nav_free(crowd->tree_states);
    nav_free(crowd->fields);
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
    agent_array *array = counted_create(memory, sizeof *array + agents * sizeof(agent), nav_free);
    crowd->array = array;
    crowd->agents = array ? array->agents : NULL;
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
    for (size_t i = 0; i < crowd->field_count; i++) stats.fields += crowd->fields[i].users > 0;
    return stats;
}

nav_agent nav_crowd_agent(const nav_crowd *crowd, size_t index) {
    agent spare;
    const agent *self = agent_at(crowd, index, &spare);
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
    return peek_agent(crowd, index)->tree ? tree_state_at(crowd, index)->emitted : 0;
}

static nav_event emit_event(const nav_crowd *crowd, size_t index, int emit) {
    const nav_behaviour *behaviour = tree_of(crowd, peek_agent(crowd, index));
    double target = has_bit(behaviour->targeted_emits, emit)
                        ? tree_state_at(crowd, index)->values[emit_target_slot(behaviour, emit)]
                        : -1;
    bool has_target = target >= 0 && target <= UINT32_MAX;
    return (nav_event){.id = peek_agent(crowd, index)->id,
                       .kind = NAV_EVENT_EMIT,
                       .name = behaviour->events[emit],
                       .has_target = has_target,
                       .target = has_target ? (uint32_t)target : 0};
}

size_t nav_crowd_events(const nav_crowd *crowd, size_t index, nav_event *events) {
    if (!crowd->events) return 0;
    agent spare;
    const agent *self = agent_at(crowd, index, &spare);
    size_t count = 0;
    for (uint64_t left = emitted_by(crowd, index); left;)
        events[count++] = emit_event(crowd, index, take_bit(&left));
    if (self->link)
        events[count++] = (nav_event){.id = self->id, .kind = NAV_EVENT_LINK, .link = self->link};
    for (uint64_t left = self->events; left;)
        events[count++] = (nav_event){.id = self->id, .kind = (nav_event_kind)take_bit(&left)};
    return count;
}

size_t nav_crowd_event_count(const nav_crowd *crowd, size_t index) {
    return own_event_count(&crowd->agents[index]) + (size_t)count_bits(emitted_by(crowd, index));
}

size_t nav_crowd_find(const nav_crowd *crowd, size_t count, uint32_t id) {
    if (!count) return count;
    // Ids are most often consecutive.
    size_t low = 0, high = count, guess = id - peek_agent(crowd, 0)->id;
    if (guess < count && peek_agent(crowd, guess)->id == id) return guess;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (peek_agent(crowd, middle)->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && peek_agent(crowd, low)->id == id ? low : count;
}

static bool same_key(const field_key *a, const field_key *b) {
    return a->kind == b->kind && a->group == b->group && a->profile == b->profile &&
           a->radius == b->radius && !strcmp(a->name, b->name);
}

static bool grow_fields(nav_crowd *crowd) {
    shared_field *grown =
        nav_realloc(crowd->grid->memory, crowd->fields, (crowd->field_count + 1) * sizeof *grown);
    if (!grown) return false;
    crowd->fields = grown;
    grown[crowd->field_count++] = (shared_field){0};
    return true;
}

uint8_t nav_crowd_share_field(nav_search *search, nav_crowd *crowd, const field_key *def) {
    size_t vacant = crowd->field_count;
    for (size_t i = crowd->field_count; i--;) {
        if (!crowd->fields[i].users)
            vacant = i;
        else if (same_key(&crowd->fields[i].def, def))
            return (uint8_t)(i + 1);
    }
    if (vacant >= NAV_MAX_CROWD_FIELDS) return 0;
    if (vacant == crowd->field_count && !grow_fields(crowd)) {
        fail_out_of_memory(search);
        return 0;
    }
    release(crowd->fields[vacant].field);
    crowd->fields[vacant] = (shared_field){.def = *def};
    return (uint8_t)(vacant + 1);
}

bool nav_crowd_missed_opening(const nav_crowd *crowd, const nav_grid *grid) {
    if (crowd->missed_opening || grid->def.epoch != crowd->grid->def.epoch) return true;
    for (int i = 0; i < grid->profile_count; i++)
        if (grid_map(grid, i)->last_cheaper_edit > crowd->grid->edit_number) return true;
    const follower_set *old = &crowd->grid->followers;
    for (int i = 0; old->list != grid->followers.list && i < follower_count(old); i++) {
        int profile = nav_carry_profile(crowd->grid, grid, FIRST_FOLLOWER + i);
        if (profile < FIRST_FOLLOWER ||
            nav_follower_last_cheaper_edit(grid, grid_follower(grid, profile - FIRST_FOLLOWER)) >
                crowd->grid->edit_number)
            return true;
    }
    return false;
}
