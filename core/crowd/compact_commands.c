// The start of a compact step. Commands run as they do in a full step, but on a crowd of only the
// agents that they name. That crowd then takes the compact form, and those agents wait in the step
// for their turn to move.
#include "crowd/step.h"

// Shares of the crowd, as divisors. Past them a full step is as quick, and drops the empty slots.
enum { NAMED_SHARE = 4, EMPTY_SHARE = 2 };

// Each new agent must come after all others in the order of ids.
static bool suits_commands(const nav_step *step) {
    const nav_crowd *before = step->before;
    uint32_t last_id = peek_agent(before, before->count - 1)->id;
    size_t named = 0;
    for (size_t i = 0; i < step->input.command_count; i++) {
        const nav_command *command = &step->input.commands[i];
        if (command->kind == NAV_COMMAND_MOVE_TO || nav_tree_given(command)) return false;
        if (command->kind != NAV_COMMAND_ADD) {
            named += command->id_count;
            continue;
        }
        if (command->add.id <= last_id) return false;
        last_id = command->add.id;
        named++;
    }
    return named <= before->count / NAMED_SHARE;
}

static bool keeps_profiles(const nav_step *step) {
    const nav_grid *old = step->before->grid;
    for (int i = 0; i < follower_count(&old->followers); i++)
        if (nav_carry_profile(old, step->grid, FIRST_FOLLOWER + i) != FIRST_FOLLOWER + i)
            return false;
    return true;
}

bool nav_can_step_compactly(const nav_step *step) {
    const nav_crowd *before = step->before;
    return before->only_follows && before->count && !grid_floors(step->grid) &&
           slot_count_of(before) - before->count <= before->count / EMPTY_SHARE &&
           keeps_profiles(step) && suits_commands(step);
}

static void mark_named(nav_step *step, const nav_command *command) {
    for (size_t i = 0; command->kind != NAV_COMMAND_ADD && i < command->id_count; i++) {
        size_t index = nav_crowd_find(step->before, step->before->count, command->ids[i]);
        if (index == step->before->count || has_bit(step->named[index / 64], index % 64)) continue;
        step->named[index / 64] |= bit(index % 64);
        step->copied++;
    }
}

nav_result nav_compact_start(step_worker *worker) {
    nav_step *step = worker->step;
    const nav_crowd *before = step->before;
    size_t commands = step->input.command_count, words = commands ? (before->count + 63) / 64 : 0;
    step->copied = 0;
    step->named = arena_take_zeroed(&step->scratch, (words + 1) * sizeof *step->named);
    if (!step->named) return NAV_NO_MEMORY;
    for (size_t i = 0; i < commands; i++) mark_named(step, &step->input.commands[i]);
    step->commanded_slots =
        arena_take(&step->scratch, (step->copied + commands + 1) * sizeof(uint32_t));
    for (size_t i = 0; i < before->field_count; i++)
        step->field_users[i + 1] = (uint32_t)before->fields[i].users;
    return step->commanded_slots ? nav_copy_start(worker) : NAV_NO_MEMORY;
}

nav_result nav_compact_copy(step_worker *worker, size_t word) {
    nav_step *step = worker->step;
    for (uint64_t left = step->named[word]; left; spend(worker->search, 50)) {
        size_t index = 64 * word + (size_t)take_bit(&left), at = step->crowd->count;
        step->commanded_slots[at] = (uint32_t)slot_at(step->before, index);
        TRY(nav_copy_agent(worker, index));
        step->field_users[step->crowd->agents[at].field]--;
    }
    return NAV_OK;
}

// Lists the slots of the agents before, and then of the new ones, without those that were removed.
static slot_list *list_slots(const nav_step *step, size_t count) {
    const nav_crowd *before = step->before;
    slot_list *list =
        counted_create(step->grid->memory, sizeof *list + count * sizeof(uint32_t), nav_free);
    for (size_t i = 0, turn = 0, listed = 0; list && listed < count; i++) {
        size_t slot = i < before->count ? slot_at(before, i) : step->commanded_slots[turn];
        bool is_commanded = turn < step->commanded_count && step->commanded_slots[turn] == slot;
        if (!is_commanded || !has_flag(&step->commanded->agents[turn], AGENT_REMOVED))
            list->slots[listed++] = (uint32_t)slot;
        turn += is_commanded;
    }
    return list;
}

static nav_result take_compact_form(nav_step *step) {
    const nav_crowd *before = step->before;
    nav_crowd *crowd = step->crowd;
    size_t count = nav_count_after_commands(step);
    step->commanded = crowd->array;
    step->commanded_count = crowd->count;
    crowd->agents = NULL;
    crowd->count = count;
    crowd->tree_state_size = 0;
    crowd->only_follows = true;
    crowd->is_compact = true;
    crowd->array = retain(before->array);
    crowd->full_count = before->is_compact ? before->full_count : before->count;
    crowd->slot_count = slot_count_of(before);
    for (size_t i = step->copied; i < step->commanded_count; i++)
        step->commanded_slots[i] = (uint32_t)crowd->slot_count++;
    if (!step->removed && count == before->count)
        crowd->slots = retain(before->slots);
    else if (count < crowd->slot_count && !(crowd->slots = list_slots(step, count)))
        return NAV_NO_MEMORY;
    crowd->blocks = nav_alloc_zeroed(step->grid->memory, crowd->slot_count / BLOCK_AGENTS + 1,
                                     sizeof(motion_block *));
    return crowd->blocks ? NAV_OK : NAV_NO_MEMORY;
}

nav_result nav_compact_commands_finish(step_worker *worker) {
    nav_step *step = worker->step;
    TRY(nav_check_agent_count(worker));
    TRY(take_compact_form(step));
    for (size_t i = 0; i < step->commanded_count; i++) {
        const agent *self = &step->commanded->agents[i];
        step->field_users[self->field] += !has_flag(self, AGENT_REMOVED);
    }
    TRY(nav_resolve_fields(worker));
    step->wakes_all = step->edited;
    for (size_t i = 0; i < step->crowd->field_count; i++) step->wakes_all |= step->redefined[i];
    return nav_queue_finish(worker);
}
