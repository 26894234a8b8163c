// A step starts by copying the crowd. Commands then change the copy: new agents go at the end and
// removed ones are marked, until the last command is done and they are put back in order.
#include "crowd/step.h"
#include "moves/grid_task.h"

#include <inttypes.h>
#include <stdlib.h>

static const double SHORTEST_DT = 1e-6;

// Copying

static nav_result check_input(nav_search *search, const nav_step *step) {
    const nav_grid_def *was = &step->before->grid->def, *is = &step->grid->def;
    if (step->input.tick != step->before->tick + 1)
        return nav_fail(search, NAV_INVALID, "tick is %" PRIu64 "; the next tick is %" PRIu64,
                        step->input.tick, step->before->tick + 1);
    if (was->cell_size != is->cell_size || !same_point(was->origin, is->origin))
        return nav_fail(search, NAV_INVALID, "the grid's cellSize or origin is not the crowd's");
    if (step->grid->profile_count < step->before->grid->profile_count)
        return nav_fail(search, NAV_INVALID, "the grid has fewer profiles than the crowd's");
    return nav_check_range(search, "dt", step->input.dt, SHORTEST_DT, NAV_MAX_DT);
}

static uint16_t carry_profile(const nav_step *step, int profile) {
    return (uint16_t)nav_carry_profile(step->before->grid, step->grid, profile);
}

static void carry_profiles(const nav_step *step) {
    nav_crowd *crowd = step->crowd;
    for (size_t i = 0; i < crowd->field_count; i++) {
        shared_field *shared = &crowd->fields[i];
        int profile = carry_profile(step, shared->def.profile);
        if (shared->def.profile >= FIRST_FOLLOWER && profile < FIRST_FOLLOWER) {
            release(shared->field);
            shared->field = NULL;
        }
        shared->def.profile = profile;
    }
    for (size_t i = 0; i < crowd->formation_count; i++)
        crowd->formations[i].profile = carry_profile(step, crowd->formations[i].profile);
}

const nav_behaviour *nav_tree_given(const nav_command *command) {
    if (command->kind == NAV_COMMAND_ADD) return command->add.tree;
    bool is_given = command->kind == NAV_COMMAND_CONFIGURE && command->configure.has_tree;
    return is_given ? command->configure.tree : NULL;
}

static bool copy_tables(nav_crowd *crowd, const nav_crowd *before) {
    for (; crowd->tree_count < before->tree_count; crowd->tree_count++)
        crowd->trees[crowd->tree_count] = retain(before->trees[crowd->tree_count]);
    if (!before->field_count) return true;
    crowd->fields = nav_alloc(crowd->grid->memory, before->field_count * sizeof *crowd->fields);
    for (; crowd->fields && crowd->field_count < before->field_count; crowd->field_count++)
        retain((crowd->fields[crowd->field_count] = before->fields[crowd->field_count]).field);
    return crowd->fields;
}

static bool copy_formations(nav_crowd *crowd, const nav_crowd *before) {
    if (!before->formation_count) return true;
    crowd->formations = nav_alloc(crowd->grid->memory, before->formation_count * sizeof(formation));
    for (size_t i = 0; crowd->formations && i < before->formation_count; i++) {
        formation *group = &crowd->formations[crowd->formation_count++];
        *group = before->formations[i];
        group->tally = (formation_tally){0};
        group->members = NULL;
        group->has_new_route = false;
        retain(group->route);
        retain(group->track);
    }
    return crowd->formations;
}

static bool make_room(nav_step *step) {
    size_t adds = 0, state_bytes = step->before->tree_state_size;
    for (size_t i = 0; i < step->input.command_count; i++) {
        adds += step->input.commands[i].kind == NAV_COMMAND_ADD;
        state_bytes = MAX(state_bytes, tree_state_size(nav_tree_given(&step->input.commands[i])));
    }
    if (adds) {
        step->added_mask = bit(highest_bit(adds) + 2) - 1;
        step->added = arena_take_zeroed(&step->scratch, (step->added_mask + 1) * sizeof(uint32_t));
    }
    return !step->out_of_memory && nav_crowd_reserve(step->crowd, step->copied + adds, state_bytes);
}

static nav_result copy_all_but_agents(step_worker *worker) {
    nav_step *step = worker->step;
    TRY(check_input(worker->search, step));
    step->crowd = nav_crowd_create(step->grid, &step->before->def);
    if (!step->crowd || !copy_tables(step->crowd, step->before) ||
        !copy_formations(step->crowd, step->before))
        return NAV_NO_MEMORY;
    carry_profiles(step);
    step->crowd->tick = step->input.tick;
    return NAV_OK;
}

nav_result nav_copy_start(step_worker *worker) {
    nav_step *step = worker->step;
    TRY(copy_all_but_agents(worker));
    step->crowd->next_to_plan = step->before->next_to_plan;
    return make_room(step) ? NAV_OK : NAV_NO_MEMORY;
}

nav_result nav_copy_agent(step_worker *worker, size_t index) {
    const nav_crowd *before = worker->step->before;
    nav_crowd *crowd = worker->step->crowd;
    agent *self = &crowd->agents[crowd->count++];
    if (before->is_compact)
        nav_compact_read(before, index, self);
    else
        *self = before->agents[index];
    if (self->profile) self->profile = carry_profile(worker->step, self->profile);
    retain(self->path);
    forget_last_tick(self);
    if (!self->tree) return NAV_OK;
    memcpy(tree_state_at(crowd, index), tree_state_at(before, index), before->tree_state_size);
    tree_state_at(crowd, index)->emitted = 0;
    return NAV_OK;
}

// Finding agents

uint32_t *nav_added_entry(const nav_step *step, uint32_t id) {
    size_t at = mix_bits(id) & step->added_mask;
    while (step->added[at] && step->crowd->agents[step->added[at] - 1].id != id)
        at = (at + 1) & step->added_mask;
    return &step->added[at];
}

agent *nav_step_agent(const nav_step *step, uint32_t id) {
    size_t old = step->copied, added = step->added ? *nav_added_entry(step, id) : 0;
    size_t index = added ? added - 1 : nav_crowd_find(step->crowd, old, id);
    if (!added && index == old) return NULL;
    return has_flag(&step->crowd->agents[index], AGENT_REMOVED) ? NULL
                                                                : &step->crowd->agents[index];
}

// Putting the agents back in order of id

static int compare_keys(const void *a, const void *b) {
    uint64_t remaining = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (remaining > right) - (remaining < right);
}

static bool is_in_order(const nav_step *step) {
    const nav_crowd *crowd = step->crowd;
    for (size_t i = MAX(step->before->count, (size_t)1); i < crowd->count; i++)
        if (crowd->agents[i - 1].id >= crowd->agents[i].id) return false;
    return !step->removed;
}

static void keep_agent(nav_crowd *crowd, const nav_crowd *mixed, size_t index) {
    const agent *self = &mixed->agents[index];
    if (has_flag(self, AGENT_REMOVED)) {
        release(self->path);
        return;
    }
    if (self->tree)
        memcpy(tree_state_at(crowd, crowd->count), tree_state_at(mixed, index),
               crowd->tree_state_size);
    crowd->agents[crowd->count++] = *self;
}

// `keys` holds the ids of the new agents, above their indexes.
static void merge(nav_crowd *crowd, const nav_crowd *mixed, uint64_t *keys, size_t added) {
    qsort(keys, added, sizeof *keys, compare_keys);
    size_t old = mixed->count - added;
    for (size_t i = 0, k = 0; i < old || k < added;) {
        bool takes_old = k == added || (i < old && mixed->agents[i].id <= keys[k] >> 32);
        keep_agent(crowd, mixed, takes_old ? i++ : (uint32_t)keys[k++]);
    }
}

static nav_result put_in_order(nav_step *step) {
    nav_crowd *crowd = step->crowd;
    size_t old = step->before->count, added = crowd->count - old;
    uint64_t *keys = arena_take(&step->scratch, (added + 1) * sizeof *keys);
    if (!keys) return NAV_NO_MEMORY;
    for (size_t i = 0; i < added; i++)
        keys[i] = (uint64_t)crowd->agents[old + i].id << 32 | (old + i);
    nav_crowd mixed = {.count = crowd->count,
                       .agents = crowd->agents,
                       .array = crowd->array,
                       .tree_states = crowd->tree_states,
                       .tree_state_size = crowd->tree_state_size};
    bool has_room = nav_crowd_reserve(crowd, mixed.count - step->removed, mixed.tree_state_size);
    crowd->count = 0;
    if (has_room) merge(crowd, &mixed, keys, added);
    for (size_t i = 0; i < mixed.count && !has_room; i++) release(mixed.agents[i].path);
    release(mixed.array);
    nav_free(mixed.tree_states);
    return has_room ? NAV_OK : NAV_NO_MEMORY;
}

size_t nav_count_after_commands(const nav_step *step) {
    return step->before->count + (step->crowd->count - step->copied) - step->removed;
}

nav_result nav_check_agent_count(step_worker *worker) {
    const nav_step *step = worker->step;
    size_t count = nav_count_after_commands(step), limit = step->input.max_agents;
    if (!limit || limit > NAV_MAX_AGENTS) limit = NAV_MAX_AGENTS;
    if (count > limit && count > step->before->count)
        return nav_fail(worker->search, NAV_LIMIT,
                        "the crowd would have %zu agents; the limit is %zu", count, limit);
    return NAV_OK;
}

nav_result nav_commands_finish(step_worker *worker) {
    nav_step *step = worker->step;
    TRY(nav_check_agent_count(worker));
    return is_in_order(step) ? NAV_OK : put_in_order(step);
}
