#include "crowd/step.h"

static size_t block_count(const nav_crowd *crowd) {
    return (crowd->slot_count + BLOCK_AGENTS - 1) / BLOCK_AGENTS;
}

static motion motion_of(const nav_grid *grid, const agent *self) {
    box bounds = grid->default_map.bounds;
    nav_point corner = kept_near(grid, self->corner);
    return (motion){self->position,
                    self->velocity,
                    self->cruise,
                    self->flags,
                    self->after_corner,
                    self->least_remaining,
                    self->stall_time,
                    {(uint16_t)(int32_t)(2 * (corner.x - bounds.x0)),
                     (uint16_t)(int32_t)(2 * (corner.y - bounds.y0))},
                    {(uint16_t)((int64_t)self->cell.col - bounds.x0),
                     (uint16_t)((int64_t)self->cell.row - bounds.y0)}};
}

static void apply_motion(const nav_grid *grid, const motion *now, agent *self) {
    if (now->cruise == MOTION_ASLEEP || now->flags & MOTION_UNUSED) return;
    box bounds = grid->default_map.bounds;
    self->position = now->position;
    self->velocity = now->velocity;
    self->cruise = now->cruise;
    self->flags = now->flags;
    self->after_corner = now->after_corner;
    self->least_remaining = now->least_remaining;
    self->stall_time = now->stall_time;
    self->corner = (nav_point){bounds.x0 + now->corner[0] / 2.0, bounds.y0 + now->corner[1] / 2.0};
    self->cell = (nav_cell){bounds.x0 + now->cell[0], bounds.y0 + now->cell[1]};
    face_velocity(self);
    if (!grid->default_map.has_relief) return;
    map_reader reader;
    reader_open(&reader, grid_map(grid, self->profile));
    self->height = height_under(grid, &reader, self);
}

static const motion_block *block_of(const nav_crowd *crowd, size_t slot) {
    return crowd->is_compact ? crowd->blocks[slot / BLOCK_AGENTS] : NULL;
}

// `block` is NULL for a crowd in the full form.
static const agent *stored_agent(const nav_crowd *crowd, const motion_block *block, size_t slot) {
    if (!block) return &crowd->agents[slot];
    const agent_page *page = block->pages[slot % BLOCK_AGENTS / PAGE_AGENTS];
    return page ? &page->agents[slot % PAGE_AGENTS] : &crowd->array->agents[slot];
}

static void read_slot(const nav_crowd *crowd, size_t slot, agent *self) {
    const motion_block *block = block_of(crowd, slot);
    memcpy(self, stored_agent(crowd, block, slot), sizeof *self);
    if (block) apply_motion(crowd->grid, &block->motions[slot % BLOCK_AGENTS], self);
}

void nav_compact_read(const nav_crowd *crowd, size_t index, agent *self) {
    read_slot(crowd, slot_at(crowd, index), self);
}

const agent *nav_compact_peek(const nav_crowd *crowd, size_t index) {
    size_t slot = slot_at(crowd, index);
    return stored_agent(crowd, block_of(crowd, slot), slot);
}

void nav_compact_destroy(nav_crowd *crowd) {
    for (size_t i = 0; crowd->blocks && i < block_count(crowd); i++) {
        for (size_t k = 0; crowd->blocks[i] && k < BLOCK_AGENTS / PAGE_AGENTS; k++)
            release(crowd->blocks[i]->pages[k]);
        nav_free(crowd->blocks[i]);
    }
    nav_free(crowd->blocks);
    release(crowd->slots);
}

// Stepping

static const motion_block *old_block(const nav_step *step, size_t first) {
    return first < slot_count_of(step->before) ? block_of(step->before, first) : NULL;
}

static motion_block *create_block(const nav_step *step, size_t first) {
    size_t count = MIN(step->crowd->slot_count - first, (size_t)BLOCK_AGENTS);
    const motion_block *old = old_block(step, first);
    motion_block *block = nav_alloc(step->grid->memory, sizeof *block + count * sizeof(motion));
    if (!block) return NULL;
    for (size_t i = 0; i < BLOCK_AGENTS / PAGE_AGENTS; i++)
        block->pages[i] = old ? retain(old->pages[i]) : NULL;
    return block;
}

// Stores all of an agent, in a copy of its page.
static nav_result store(const nav_step *step, motion_block *block, size_t slot, const agent *self) {
    const agent_page **page = &block->pages[slot % BLOCK_AGENTS / PAGE_AGENTS];
    if (!*page || is_shared(*page)) {
        size_t first = slot - slot % PAGE_AGENTS, held = *page ? SIZE_MAX : step->crowd->full_count;
        agent_page *copy = counted_create(step->grid->memory, sizeof *copy, nav_free);
        if (!copy) return NAV_NO_MEMORY;
        if (first < held)
            memcpy(copy->agents, stored_agent(step->crowd, block, first),
                   MIN(held - first, (size_t)PAGE_AGENTS) * sizeof *self);
        release(*page);
        *page = copy;
    }
    memcpy((agent *)&(*page)->agents[slot % PAGE_AGENTS], self, sizeof *self);
    block->motions[slot % BLOCK_AGENTS] = (motion){.flags = MOTION_UNUSED};
    return NAV_OK;
}

// Bytes that differ only in padding cost a copy of a page, and no more.
static bool has_same_bytes(const void *a, const void *b) {
    return !memcmp(a, b, sizeof(agent));
}

static nav_result keep_motion(const nav_step *step, motion_block *block, size_t slot,
                              const agent *self) {
    motion *now = &block->motions[slot % BLOCK_AGENTS];
    *now = motion_of(step->grid, self);
    agent rebuilt;
    memcpy(&rebuilt, stored_agent(step->crowd, block, slot), sizeof rebuilt);
    bool is_idle =
        self->state != WALK_GOING && !has_flag(self, AGENT_CHANGED) && !own_event_count(self);
    if (is_idle && has_same_bytes(&rebuilt, self)) now->cruise = MOTION_ASLEEP;
    apply_motion(step->grid, now, &rebuilt);
    return has_same_bytes(&rebuilt, self) ? NAV_OK : store(step, block, slot, self);
}

// All that the stages of a full step would do to an agent that has no path or tree.
static nav_result step_agent(step_worker *worker, agent *self, bool needs_preparing) {
    if (needs_preparing) TRY(nav_prepare_agent(worker, self, 0));
    if (has_flag(self, AGENT_TRAPPED) && has_destination(self)) nav_agent_fail_path(self);
    for (int i = 0; i < worker->step->substeps; i++) TRY(nav_move_agent(worker, self, 0));
    worker->changed += has_flag(self, AGENT_CHANGED);
    worker->events += own_event_count(self);
    return NAV_OK;
}

static nav_result empty_slot(motion_block *block, size_t slot) {
    block->motions[slot % BLOCK_AGENTS] =
        (motion){.cruise = MOTION_ASLEEP, .flags = MOTION_REMOVED};
    return NAV_OK;
}

static nav_result step_in_full(step_worker *worker, motion_block *block, size_t slot) {
    const nav_step *step = worker->step;
    const motion_block *old = block_of(step->before, slot);
    if (old && old->motions[slot % BLOCK_AGENTS].flags & MOTION_REMOVED)
        return empty_slot(block, slot);
    agent self;
    read_slot(step->before, slot, &self);
    forget_last_tick(&self);
    TRY(step_agent(worker, &self, step->wakes_all));
    return keep_motion(step, block, slot, &self);
}

static nav_result step_commanded(step_worker *worker, motion_block *block, size_t slot,
                                 agent self) {
    if (has_flag(&self, AGENT_REMOVED)) return empty_slot(block, slot);
    TRY(step_agent(worker, &self, true));
    return store(worker->step, block, slot, &self);
}

// Steps the agents that cruise or sleep, from the worker's next up to the first that does neither,
// or up to the slot `until`.
static void step_quickly(step_worker *worker, motion_block *block, const motion_block *old,
                         size_t until) {
    const float substep = worker->step->substep;
    const int substeps = worker->step->substeps;
    size_t first = worker->next % BLOCK_AGENTS, end = first + until - worker->next, at = first,
           asleep = 0;
    for (; at < end; at++) {
        motion now = old->motions[at];
        int left = substeps;
        while (left && cruise_on(&now.position, now.velocity, &now.cruise, substep)) left--;
        if (left && now.cruise != MOTION_ASLEEP) break;
        block->motions[at] = now;
        asleep += left > 0;
    }
    worker->changed += at - first - asleep;
    worker->next += at - first;
    spend(worker->search, 3 * substeps * (int64_t)(at - first));
}

static size_t first_commanded_from(const nav_step *step, size_t slot) {
    size_t low = 0, high = step->commanded_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (step->commanded_slots[middle] < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

nav_result nav_compact_move(step_worker *worker) {
    const nav_step *step = worker->step;
    if (worker->next == worker->end) return NAV_OK;
    motion_block **block = &step->crowd->blocks[worker->next / BLOCK_AGENTS];
    if (!*block && !(*block = create_block(step, worker->next))) return NAV_NO_MEMORY;
    const motion_block *old = step->wakes_all ? NULL : old_block(step, worker->next);
    for (size_t turn = first_commanded_from(step, worker->next); worker->next < worker->end;) {
        size_t commanded = turn < step->commanded_count ? step->commanded_slots[turn] : SIZE_MAX;
        if (old) step_quickly(worker, *block, old, MIN(commanded, worker->end));
        if (worker->next == worker->end) break;
        if (worker->next == commanded)
            TRY(step_commanded(worker, *block, commanded, step->commanded->agents[turn++]));
        else
            TRY(step_in_full(worker, *block, worker->next));
        worker->next++;
        if (spend(worker->search, 100)) return NAV_PENDING;
    }
    return NAV_OK;
}
