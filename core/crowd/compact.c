#include "crowd/step.h"

static size_t block_count(const nav_crowd *crowd) {
    return (crowd->count + BLOCK_AGENTS - 1) / BLOCK_AGENTS;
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

static const agent *stored_agent(const nav_crowd *crowd, const motion_block *block, size_t index) {
    const agent_page *page = block ? block->pages[index % BLOCK_AGENTS / PAGE_AGENTS] : NULL;
    return page ? &page->agents[index % PAGE_AGENTS] : &crowd->agents[index];
}

void nav_compact_read(const nav_crowd *crowd, size_t index, agent *self) {
    const motion_block *block = crowd->blocks ? crowd->blocks[index / BLOCK_AGENTS] : NULL;
    memcpy(self, stored_agent(crowd, block, index), sizeof *self);
    if (block) apply_motion(crowd->grid, &block->motions[index % BLOCK_AGENTS], self);
}

void nav_compact_destroy(nav_crowd *crowd) {
    for (size_t i = 0; crowd->blocks && i < block_count(crowd); i++) {
        for (size_t k = 0; crowd->blocks[i] && k < BLOCK_AGENTS / PAGE_AGENTS; k++)
            release(crowd->blocks[i]->pages[k]);
        nav_free(crowd->blocks[i]);
    }
    nav_free(crowd->blocks);
    release(crowd->full);
}

// Stepping

bool nav_can_step_compactly(const nav_step *step) {
    const nav_crowd *before = step->before;
    return before->only_follows && !grid_floors(step->grid) && !step->input.command_count &&
           !step->edited && step->grid == before->grid && !nav_has_redefined_fields(step);
}

nav_result nav_compact_start(step_worker *worker) {
    nav_step *step = worker->step;
    const nav_crowd *before = step->before;
    TRY(nav_copy_tables(worker));
    nav_crowd *crowd = step->crowd;
    crowd->full = retain(before->full ? before->full : before);
    crowd->agents = before->agents;
    crowd->count = before->count;
    crowd->only_follows = true;
    crowd->blocks =
        nav_alloc_zeroed(step->grid->memory, block_count(crowd) + 1, sizeof(motion_block *));
    return crowd->blocks ? NAV_OK : NAV_NO_MEMORY;
}

static motion_block *create_block(const nav_step *step, size_t first) {
    size_t count = MIN(step->crowd->count - first, (size_t)BLOCK_AGENTS);
    const motion_block *old =
        step->before->blocks ? step->before->blocks[first / BLOCK_AGENTS] : NULL;
    motion_block *block = nav_alloc(step->grid->memory, sizeof *block + count * sizeof(motion));
    if (!block) return NULL;
    for (size_t i = 0; i < BLOCK_AGENTS / PAGE_AGENTS; i++)
        block->pages[i] = old ? retain(old->pages[i]) : NULL;
    return block;
}

// Stores all of an agent, in a copy of its page.
static nav_result store(const nav_step *step, motion_block *block, size_t index,
                        const agent *self) {
    const agent_page **page = &block->pages[index % BLOCK_AGENTS / PAGE_AGENTS];
    if (!*page || is_shared(*page)) {
        size_t first = index - index % PAGE_AGENTS;
        agent_page *copy = counted_create(step->grid->memory, sizeof *copy, nav_free);
        if (!copy) return NAV_NO_MEMORY;
        memcpy(copy->agents, stored_agent(step->crowd, block, first),
               MIN(step->crowd->count - first, (size_t)PAGE_AGENTS) * sizeof *self);
        release(*page);
        *page = copy;
    }
    memcpy((agent *)&(*page)->agents[index % PAGE_AGENTS], self, sizeof *self);
    return NAV_OK;
}

// Bytes that differ only in padding cost a copy of a page, and no more.
static bool has_same_bytes(const void *a, const void *b) {
    return !memcmp(a, b, sizeof(agent));
}

static nav_result step_in_full(step_worker *worker, motion_block *block, size_t index) {
    const nav_step *step = worker->step;
    agent self, rebuilt;
    nav_compact_read(step->before, index, &self);
    forget_last_tick(&self);
    for (int i = 0; i < step->substeps; i++) TRY(nav_move_agent(worker, &self, index));
    worker->changed += has_flag(&self, AGENT_CHANGED);
    worker->events += own_event_count(&self);
    motion *now = &block->motions[index % BLOCK_AGENTS];
    *now = motion_of(step->grid, &self);
    memcpy(&rebuilt, stored_agent(step->crowd, block, index), sizeof rebuilt);
    bool is_idle =
        self.state != WALK_GOING && !has_flag(&self, AGENT_CHANGED) && !own_event_count(&self);
    if (is_idle && has_same_bytes(&rebuilt, &self)) now->cruise = MOTION_ASLEEP;
    apply_motion(step->grid, now, &rebuilt);
    if (has_same_bytes(&rebuilt, &self)) return NAV_OK;
    now->flags |= MOTION_UNUSED;
    now->cruise = 0;
    return store(step, block, index, &self);
}

// Steps the agents that cruise or sleep, from the worker's next up to the first that does neither.
static void step_quickly(step_worker *worker, motion_block *block, const motion_block *old) {
    const float substep = worker->step->substep;
    const int substeps = worker->step->substeps;
    size_t first = worker->next % BLOCK_AGENTS, end = first + worker->end - worker->next,
           at = first, asleep = 0;
    for (; at < end; at++) {
        motion *now = &block->motions[at];
        *now = old->motions[at];
        int left = substeps;
        while (left && cruise_on(&now->position, now->velocity, &now->cruise, substep)) left--;
        if (left && now->cruise != MOTION_ASLEEP) break;
        asleep += left > 0;
    }
    worker->changed += at - first - asleep;
    worker->next += at - first;
    spend(worker->search, 3 * substeps * (int64_t)(at - first));
}

nav_result nav_compact_move(step_worker *worker) {
    const nav_step *step = worker->step;
    if (worker->next == worker->end) return NAV_OK;
    size_t which = worker->next / BLOCK_AGENTS;
    motion_block **block = &step->crowd->blocks[which];
    if (!*block && !(*block = create_block(step, worker->next))) return NAV_NO_MEMORY;
    while (worker->next < worker->end) {
        if (step->before->blocks) step_quickly(worker, *block, step->before->blocks[which]);
        if (worker->next < worker->end) TRY(step_in_full(worker, *block, worker->next++));
        if (spend(worker->search, 100)) return NAV_PENDING;
    }
    return NAV_OK;
}
