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
    STAGE_SURVEY,
    STAGE_THINK,
    STAGE_LINE_UP,
    STAGE_PLAN,
    STAGE_COUNT_PEERS,
    STAGE_PLACE_PEERS,
    STAGE_MOVE,
    STAGE_TALLY,
    STAGE_DONE,
    STAGE_NEW,
} stage_name;

// Stages that are not spread, and follow one another, make one part.
typedef struct {
    bool is_spread;
    nav_result (*start)(worker *hand);
    nav_result (*visit)(worker *hand, size_t index);
    nav_result (*finish)(worker *hand);
} stage;

static nav_result open_peers(worker *hand) {
    nav_step *step = hand->step;
    return nav_peers_open(&step->peers, &step->scratch, step->crowd) ? NAV_OK : NAV_NO_MEMORY;
}

static nav_result count_peer(worker *hand, size_t index) {
    nav_peers_count(&hand->step->peers, hand->step->crowd, index);
    return NAV_OK;
}

static nav_result sum_peers(worker *hand) {
    nav_peers_sum(&hand->step->peers);
    return NAV_OK;
}

static nav_result place_peer(worker *hand, size_t index) {
    nav_peers_place(&hand->step->peers, hand->step->crowd, index);
    return NAV_OK;
}

static nav_result tally(worker *hand, size_t index) {
    nav_crowd_tally(hand->step->crowd, index);
    return NAV_OK;
}

static const stage stages[] = {
    [STAGE_COPY] = {false, nav_commands_start, nav_copy_agent, NULL},
    [STAGE_COMMANDS] = {false, NULL, nav_apply_command, nav_commands_finish},
    [STAGE_SURVEY] = {false, nav_survey_fields, nav_survey_tree, NULL},
    [STAGE_THINK] = {true, NULL, nav_think, NULL},
    [STAGE_LINE_UP] = {false, nav_line_start, nav_line_up, nav_line_finish},
    [STAGE_PLAN] = {true, NULL, NULL, NULL},
    [STAGE_COUNT_PEERS] = {false, open_peers, count_peer, sum_peers},
    [STAGE_PLACE_PEERS] = {false, NULL, place_peer, NULL},
    [STAGE_MOVE] = {true, NULL, nav_move, NULL},
    [STAGE_TALLY] = {false, NULL, tally, NULL},
};

static size_t item_count(const nav_step *step, int which) {
    switch (which) {
    case STAGE_COPY: return step->before->count;
    case STAGE_COMMANDS: return step->input.command_count;
    case STAGE_SURVEY: return step->crowd->tree_count;
    case STAGE_PLAN: return step->jobs.count;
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
    step->edited = crowd->is_behind || !is_same_revision(grid, crowd->grid);
    step->scratch = (arena){.memory = grid->memory, .starved = &step->starved};
    step->stage = STAGE_NEW;
    return step;
}

void nav_step_destroy(nav_step *step) {
    if (!step) return;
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

view *nav_worker_view(worker *hand, const agent *self) {
    if (hand->view_radius != moves_radius(self) ||
        hand->search->view.walker.profile != self->profile) {
        hand->view_radius = moves_radius(self);
        body walker = nav_body_create(hand->step->grid, hand->view_radius, 0);
        walker.profile = self->profile;
        hand->has_flood = false;
        nav_view_open(&hand->search->view, hand->step->grid, &walker);
    }
    return &hand->search->view;
}

// Phases

static void divide_time(nav_step *step) {
    double needed = step->crowd->def.external_positions ? 1 : step->input.dt / LONGEST_SUBSTEP;
    step->substeps_left = MIN((int)ceil(needed), (int)MAX_SUBSTEPS);
    step->substep = (float)(step->input.dt / step->substeps_left);
}

static int stage_after(nav_step *step) {
    int next = step->stage;
    if (next == STAGE_NEW)
        return step->input.tick && step->input.tick == step->before->tick ? STAGE_DONE : STAGE_COPY;
    if (next == STAGE_PLAN) divide_time(step);
    if (next == STAGE_PLAN || (next == STAGE_MOVE && --step->substeps_left))
        return step->crowd->def.avoidance ? STAGE_COUNT_PEERS : STAGE_MOVE;
    if (stages[next].is_spread) return next + 1;
    while (next < STAGE_DONE && !stages[next].is_spread) next++;
    return next;
}

static size_t part_count(const nav_step *step) {
    if (!stages[step->stage].is_spread) return 1;
    size_t items = item_count(step, step->stage);
    return step->stage == STAGE_PLAN ? items : (items + PART_AGENTS - 1) / PART_AGENTS;
}

size_t nav_step_next_phase(nav_step *step) {
    while (step->stage != STAGE_DONE && (step->stage = stage_after(step)) != STAGE_DONE)
        if (part_count(step)) return part_count(step);
    return 0;
}

// Parts

static nav_result visit_items(worker *hand) {
    const stage *now = &stages[hand->stage];
    while (hand->next < hand->end) {
        TRY(now->visit(hand, hand->next));
        hand->next++;
        if (spend(hand->search, VISIT_COST)) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result work(nav_search *search, void *state) {
    worker *hand = state;
    if (stages[hand->stage].is_spread) return visit_items(hand);
    for (; hand->stage < STAGE_DONE && !stages[hand->stage].is_spread; hand->stage++) {
        const stage *now = &stages[hand->stage];
        if (!hand->started) {
            if (now->start) TRY(now->start(hand));
            hand->next = 0;
            hand->end = item_count(hand->step, hand->stage);
            hand->started = true;
        }
        TRY(visit_items(hand));
        if (now->finish) TRY(now->finish(hand));
        if (hand->step->starved) return starve(search);
        hand->started = false;
    }
    return NAV_OK;
}

static const task_kind kind = {work, NULL, sizeof(worker)};

nav_result nav_part_begin(nav_search *search, nav_step *step, size_t part) {
    if (step->stage == STAGE_PLAN) return nav_job_begin(search, step, &step->jobs.items[part]);
    worker *hand = nav_task_start(search, &kind, step->grid);
    if (!hand) return nav_task_begun(search, NAV_NO_MEMORY);
    hand->search = search;
    hand->step = step;
    hand->stage = step->stage;
    hand->next = part * PART_AGENTS;
    hand->end = MIN(hand->next + PART_AGENTS, item_count(step, step->stage));
    reader_open(&hand->cursor, &step->grid->ground);
    return nav_task_begun(search, NAV_OK);
}

nav_result nav_part_end(nav_search *search, nav_step *step, size_t part) {
    return step->stage == STAGE_PLAN ? nav_job_end(search, step, &step->jobs.items[part]) : NAV_OK;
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
