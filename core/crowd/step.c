#include "crowd/step.h"

enum {
    PART_AGENTS = 256,
    MAX_SUBSTEPS = 64,
    VISIT_COST = 15, // in work units; visits that do much more spend it themselves
};

static const double LONGEST_SUBSTEP = 0.0501;

typedef enum {
    STAGE_COPY,
    STAGE_COMMANDS,
    STAGE_RESOLVE,
    STAGE_INDEX_TEAMS,
    STAGE_CHECK_ROUTES,
    STAGE_PREPARE,
    STAGE_QUEUE,
    STAGE_PLAN,
    STAGE_MARCH,
    STAGE_COUNT_NEIGHBOURS,
    STAGE_INSERT_NEIGHBOURS,
    STAGE_MOVE,
    STAGE_DONE,
    STAGE_COMPACT_COPY,
    STAGE_COMPACT_COMMANDS,
    STAGE_COMPACT_PLAN,
    STAGE_COMPACT_MOVE,
    STAGE_NEW,
} stage_name;

// Stages that are not spread, and follow one another, make one part.
typedef struct {
    bool is_spread;
    nav_result (*start)(step_worker *worker);
    nav_result (*visit)(step_worker *worker, size_t index);
    nav_result (*finish)(step_worker *worker);
} stage;

static nav_result begin_neighbours(step_worker *worker) {
    nav_step *step = worker->step;
    const nav_crowd *crowd = step->crowd;
    // Floors are at least an agent's height apart, less a little where heights are blended.
    if (grid_floors(step->grid))
        step->neighbours.storey = 0.75f * (float)grid_floors(step->grid)->agent_height;
    bool has_room = !crowd->def.avoidance || nav_neighbours_begin(&step->neighbours, &step->scratch,
                                                                  step->grid->default_map.bounds,
                                                                  crowd->agents, crowd->count);
    return has_room ? NAV_OK : NAV_NO_MEMORY;
}

static nav_result count_neighbour(step_worker *worker, size_t index) {
    nav_neighbours_count(&worker->step->neighbours, &worker->step->crowd->agents[index], index);
    return NAV_OK;
}

static nav_result sum_neighbours(step_worker *worker) {
    nav_neighbours_sum(&worker->step->neighbours);
    return NAV_OK;
}

static nav_result insert_neighbour(step_worker *worker, size_t index) {
    nav_neighbours_insert(&worker->step->neighbours, &worker->step->crowd->agents[index], index);
    return NAV_OK;
}

static const stage stages[] = {
    [STAGE_COPY] = {false, nav_copy_start, nav_copy_agent, NULL},
    [STAGE_COMMANDS] = {false, NULL, nav_apply_command, nav_commands_finish},
    [STAGE_RESOLVE] = {false, nav_resolve_fields, nav_resolve_targets, NULL},
    [STAGE_INDEX_TEAMS] = {false, NULL, nav_index_teams, NULL},
    [STAGE_CHECK_ROUTES] = {false, NULL, nav_check_route, NULL},
    [STAGE_PREPARE] = {true, NULL, nav_prepare, NULL},
    [STAGE_QUEUE] = {false, nav_queue_start, nav_queue_agent, nav_queue_finish},
    [STAGE_PLAN] = {true, NULL, NULL, NULL},
    [STAGE_MARCH] = {false, nav_march_start, nav_march_tally, nav_march_finish},
    [STAGE_COUNT_NEIGHBOURS] = {false, begin_neighbours, count_neighbour, sum_neighbours},
    [STAGE_INSERT_NEIGHBOURS] = {false, NULL, insert_neighbour, NULL},
    [STAGE_MOVE] = {true, NULL, nav_move, NULL},
    [STAGE_DONE] = {true, NULL, NULL, NULL},
    [STAGE_COMPACT_COPY] = {false, nav_compact_start, nav_compact_copy, NULL},
    [STAGE_COMPACT_COMMANDS] = {false, NULL, nav_apply_command, nav_compact_commands_finish},
    [STAGE_COMPACT_PLAN] = {true, NULL, NULL, NULL},
    [STAGE_COMPACT_MOVE] = {true, NULL, NULL, NULL},
    [STAGE_NEW] = {true, NULL, NULL, NULL},
};

static size_t item_count(const nav_step *step, int which) {
    switch (which) {
    case STAGE_COPY: return step->before->count;
    case STAGE_COMPACT_COMMANDS:
    case STAGE_COMMANDS: return step->input.command_count;
    case STAGE_RESOLVE: return step->crowd->tree_count;
    case STAGE_INDEX_TEAMS: return step->asked_teams != 0;
    case STAGE_CHECK_ROUTES: return step->crowd->formation_count;
    case STAGE_COMPACT_PLAN:
    case STAGE_PLAN: return step->jobs.count;
    case STAGE_MARCH: return step->crowd->formation_count ? step->crowd->count : 0;
    case STAGE_COUNT_NEIGHBOURS:
    case STAGE_INSERT_NEIGHBOURS: return step->crowd->def.avoidance ? step->crowd->count : 0;
    case STAGE_COMPACT_COPY: return step->copied ? (step->before->count + 63) / 64 : 0;
    case STAGE_COMPACT_MOVE: return step->crowd->slot_count;
    default: return step->crowd->count;
    }
}

nav_step *nav_step_create(const nav_crowd *crowd, const nav_grid *grid,
                          const nav_step_input *input) {
    nav_step *step = nav_alloc_zeroed(grid->memory, 1, sizeof *step);
    if (!step) return NULL;
    step->before = retain(crowd);
    step->grid = retain(grid);
    step->input = *input;
    step->copied = crowd->count;
    step->edited = crowd->is_behind || !is_same_revision(grid, crowd->grid);
    step->has_opened = step->edited && nav_crowd_missed_opening(crowd, grid);
    step->scratch = (arena){.memory = grid->memory, .out_of_memory = &step->out_of_memory};
    step->stage = STAGE_NEW;
    return step;
}

void nav_step_destroy(nav_step *step) {
    if (!step) return;
    for (size_t i = 0; i < step->jobs.count; i++) {
        release(step->jobs.items[i].path);
        nav_free(step->jobs.items[i].avoided);
    }
    release(step->commanded);
    release(step->teams);
    release(step->before);
    release(step->crowd);
    release(step->grid);
    nav_arena_reset(&step->scratch, 0);
    nav_free(step);
}

nav_crowd *nav_step_result(const nav_step *step) {
    return retain(step->crowd ? step->crowd : step->before);
}

const nav_named_field *nav_step_field(const nav_step *step, const char *name) {
    for (size_t i = 0; i < step->input.field_count; i++)
        if (!strcmp(step->input.fields[i].name, name)) return &step->input.fields[i];
    return NULL;
}

grid_view *nav_worker_view(step_worker *worker, const agent *self) {
    if (worker->view_radius != moves_radius(self) ||
        search_view(worker->search)->body.profile != self->profile) {
        worker->view_radius = moves_radius(self);
        grid_body body = nav_body_create(worker->step->grid, worker->view_radius, 0);
        body.profile = self->profile;
        worker->has_flood = false;
        nav_view_open(search_view(worker->search), worker->step->grid, &body);
    }
    return search_view(worker->search);
}

// Phases

static void divide_time(nav_step *step) {
    double needed = step->crowd->def.external_positions ? 1 : step->input.dt / LONGEST_SUBSTEP;
    step->substeps = step->substeps_left = MIN((int)ceil(needed), (int)MAX_SUBSTEPS);
    step->substep = (float)(step->input.dt / step->substeps_left);
}

static bool is_planning(const nav_step *step) {
    return step->stage == STAGE_PLAN || step->stage == STAGE_COMPACT_PLAN;
}

static int stage_after(nav_step *step) {
    int next = step->stage;
    if (next == STAGE_NEW && step->input.tick && step->input.tick == step->before->tick)
        return STAGE_DONE;
    if (next == STAGE_NEW) return nav_can_step_compactly(step) ? STAGE_COMPACT_COPY : STAGE_COPY;
    if (next == STAGE_COMPACT_MOVE) return STAGE_DONE;
    if (is_planning(step)) divide_time(step);
    if (next == STAGE_PLAN || (next == STAGE_MOVE && --step->substeps_left)) return STAGE_MARCH;
    if (stages[next].is_spread) return next + 1;
    while (!stages[next].is_spread) next++;
    return next;
}

static size_t part_size(const nav_step *step) {
    return is_planning(step) ? 1 : step->stage == STAGE_COMPACT_MOVE ? BLOCK_AGENTS : PART_AGENTS;
}

static size_t part_count(const nav_step *step) {
    if (!stages[step->stage].is_spread) return 1;
    size_t items = item_count(step, step->stage);
    return (items + part_size(step) - 1) / part_size(step);
}

size_t nav_step_next_phase(nav_step *step) {
    while (step->stage != STAGE_DONE && (step->stage = stage_after(step)) != STAGE_DONE)
        if (part_count(step)) return part_count(step);
    return 0;
}

// Parts

static nav_result visit_items(step_worker *worker) {
    const stage *now = &stages[worker->stage];
    while (worker->next < worker->end) {
        TRY(now->visit(worker, worker->next));
        worker->next++;
        if (spend(worker->search, VISIT_COST)) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result work(nav_search *search, void *state) {
    step_worker *worker = state;
    if (worker->stage == STAGE_COMPACT_MOVE) return nav_compact_move(worker);
    if (stages[worker->stage].is_spread) return visit_items(worker);
    for (; !stages[worker->stage].is_spread; worker->stage++) {
        const stage *now = &stages[worker->stage];
        if (!worker->started) {
            if (now->start) TRY(now->start(worker));
            worker->next = 0;
            worker->end = item_count(worker->step, worker->stage);
            worker->started = true;
        }
        TRY(visit_items(worker));
        if (now->finish) TRY(now->finish(worker));
        if (worker->step->out_of_memory) return fail_out_of_memory(search);
        worker->started = false;
    }
    return NAV_OK;
}

static const task_kind kind = {work, NULL, sizeof(step_worker)};

nav_result nav_part_begin(nav_search *search, nav_step *step, size_t part) {
    TRY(nav_require_squares(search, &step->grid->def, "crowd"));
    if (is_planning(step)) return nav_job_begin(search, step, &step->jobs.items[part]);
    step_worker *worker = nav_task_start(search, &kind, step->grid);
    if (!worker) return nav_task_begun(search, NAV_NO_MEMORY);
    worker->search = search;
    worker->step = step;
    worker->stage = step->stage;
    worker->next = part * part_size(step);
    worker->end = MIN(worker->next + part_size(step), item_count(step, step->stage));
    reader_open(&worker->reader, &step->grid->default_map);
    return nav_task_begun(search, NAV_OK);
}

nav_result nav_part_end(nav_search *search, nav_step *step, size_t part) {
    if (is_planning(step)) return nav_job_end(search, step, &step->jobs.items[part]);
    const step_worker *worker = nav_task_finished(search, &kind);
    if (worker->changed) atomic_fetch_add(&step->crowd->changed, worker->changed);
    if (worker->events) atomic_fetch_add(&step->crowd->events, worker->events);
    return NAV_OK;
}

static nav_result run(nav_search *search, nav_step *step) {
    for (size_t parts; (parts = nav_step_next_phase(step));)
        for (size_t part = 0; part < parts; part++) {
            TRY(nav_search_run(search, nav_part_begin(search, step, part)));
            TRY(nav_part_end(search, step, part));
        }
    return NAV_OK;
}

nav_result nav_crowd_step(nav_search *search, const nav_crowd *crowd, const nav_grid *grid,
                          const nav_step_input *input, nav_crowd **next) {
    nav_step *step = nav_step_create(crowd, grid, input);
    if (!step) return nav_fail(search, NAV_NO_MEMORY, "there is not enough memory");
    nav_result result = run(search, step);
    if (result == NAV_OK) *next = nav_step_result(step);
    nav_step_destroy(step);
    return result;
}
