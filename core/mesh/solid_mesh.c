// Reading a mesh as solid: from faces to solids, to spans, to floors, and to their blocks.
#include "base/box.h"
#include "mesh/floor_plan.h"

#include <math.h>

_Static_assert((int)NAV_FLOOR_BLOCK_SIDE == CHUNK, "a block is a chunk");

typedef struct {
    solid_columns columns;
    span_graph graph;
    floor_plan plan;
    box bounds, chunks;
    uint32_t *block_numbers; // for each floor and chunk, 1 + its block, or 0
    nav_floor_block *blocks;
    size_t done; // members that the current pass has dealt with
    int floor;   // of the next one
    bool is_counted;
    nav_floors floors;
} solid_task;

static nav_cell cell_of_member(const solid_task *task, uint32_t number) {
    nav_cell cell = cell_of_span(&task->graph.items[number], task->columns.input.def.cols);
    return (nav_cell){task->bounds.x0 + cell.col, task->bounds.y0 + cell.row};
}

ALWAYS_INLINE uint32_t *block_number(const solid_task *task, nav_cell cell) {
    return &task->block_numbers[(size_t)task->floor * box_area(task->chunks) +
                                box_index(task->chunks, chunk_of(cell))];
}

static void count_member(solid_task *task, uint32_t number) {
    uint32_t *block = block_number(task, cell_of_member(task, number));
    if (!*block) *block = (uint32_t)++task->floors.block_count;
}

// Blocks come up in the order in which they were counted.
static void write_member(solid_task *task, uint32_t number) {
    nav_cell cell = cell_of_member(task, number);
    nav_floor_block *block = &task->blocks[*block_number(task, cell) - 1];
    if (block == &task->blocks[task->floors.block_count]) {
        task->floors.block_count++;
        block->floor = task->floor;
        block->first = (nav_cell){cell.col & ~CHUNK_MASK, cell.row & ~CHUNK_MASK};
        for (int i = 0; i < CHUNK_CELLS; i++) block->heights[i] = NAN;
        memset(block->homes, task->floor, sizeof block->homes);
    }
    int index = (cell.row & CHUNK_MASK) * CHUNK + (cell.col & CHUNK_MASK);
    block->heights[index] = task->graph.items[number].height;
    block->homes[index] = task->plan.states[number].home;
}

ALWAYS_INLINE nav_result visit_members(nav_search *search, solid_task *task,
                                       void (*visit)(solid_task *, uint32_t)) {
    while (task->done < task->plan.members.count) {
        while (task->done >= task->plan.starts[task->floor + 1]) task->floor++;
        visit(task, task->plan.members.items[task->done++]);
        if (spend(search, 20)) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result count_blocks(nav_search *search, solid_task *task) {
    size_t most = (size_t)task->plan.floor * box_area(task->chunks);
    if (!task->block_numbers &&
        !(task->block_numbers = arena_take_zeroed(&search->scratch, most * sizeof(uint32_t))))
        return NAV_NO_MEMORY;
    TRY(visit_members(search, task, count_member));
    task->floors.blocks = task->blocks =
        arena_take(&search->scratch, task->floors.block_count * sizeof *task->blocks);
    task->floors.floor_count = task->plan.floor;
    task->floors.block_count = task->done = 0;
    task->floor = 0;
    task->is_counted = true;
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}

static nav_result step(nav_search *search, void *state) {
    solid_task *task = state;
    TRY(nav_solids_step(search, &task->columns));
    TRY(nav_spans_step(search, &task->graph, &task->columns));
    TRY(nav_floor_plan_step(search, &task->plan, &task->graph, (uint32_t)box_area(task->bounds)));
    if (!task->is_counted) TRY(count_blocks(search, task));
    return visit_members(search, task, write_member);
}

static const task_kind kind = {step, NULL, sizeof(solid_task)};

static nav_result check_agent(nav_search *search, double agent_height, const nav_relief *relief) {
    TRY(nav_check_range(search, "agentHeight", agent_height, 1e-6, NAV_MAX_HEIGHT));
    TRY(check_not_negative(search, "maxStep", relief->max_step));
    if (relief->max_step < agent_height) return NAV_OK;
    return nav_fail(search, NAV_INVALID,
                    "maxStep is %g; it must be less than agentHeight, which is %g",
                    relief->max_step, agent_height);
}

static nav_result begin(nav_search *search, const mesh_input *input, double agent_height) {
    solid_task *task = nav_task_start(search, &kind, NULL);
    if (!task) return NAV_NO_MEMORY;
    const nav_grid_def *def = &input->def;
    nav_cell first = def->first_cell;
    TRY(nav_check_mesh_input(search, input));
    TRY(nav_check_range(search, "firstCell.col", first.col, -NAV_MAX_OFFSET, NAV_MAX_OFFSET));
    TRY(nav_check_range(search, "firstCell.row", first.row, -NAV_MAX_OFFSET, NAV_MAX_OFFSET));
    TRY(check_agent(search, agent_height, &def->relief));
    task->columns.input = *input;
    task->columns.headroom = (float)(agent_height * (1 - 1e-4));
    task->plan.band = task->columns.headroom / 16;
    task->floors.agent_height = agent_height;
    task->bounds = (box){first.col, first.row, first.col + def->cols, first.row + def->rows};
    task->chunks = chunks_of(task->bounds);
    return NAV_OK;
}

nav_result nav_solid_begin(nav_search *search, const nav_mesh *mesh, nav_mesh_rules rules,
                           double agent_height, const nav_grid_def *def) {
    return nav_task_begun(search, begin(search, &(mesh_input){*mesh, rules, *def}, agent_height));
}

const nav_floors *nav_solid_result(const nav_search *search) {
    return &((solid_task *)nav_task_finished(search, &kind))->floors;
}
