// StepCrowd. One task takes the step from phase to phase, and calls in the other workers for a
// phase that has enough parts. The call keeps its turn throughout, so the grid's trees stay as they
// are, and the crowd is replaced only once the reply is ready.
#include "methods/crowd/crowds.h"
#include "methods/handlers.h"

enum {
    PARTS_PER_WORKER = 4, // fewer are not worth waking it for
    AGENT_EFFORT = 64,
};

typedef struct stepping {
    const nav_crowd *before;
    const name_map *trees;
    nav_named_field *fields;
    const nav_field **versions; // of those, retained
    size_t field_count;
    nav_step *step;
    size_t parts; // of the current phase
    atomic_size_t next_part;
    atomic_bool has_failed;
    size_t helpers; // tasks to spread the current phase over, or 0
    crowd_writer writer;
} stepping;

static stepping *state_of(const task *t) {
    return t->call->state;
}

// A task's state is the number of the part that it works on.
static nav_result begin_part(task *t, nav_search *search) {
    return nav_part_begin(search, state_of(t)->step, (uintptr_t)t->state);
}

static void end_part(task *t, nav_search *search) {
    task_accept(t, nav_part_end(search, state_of(t)->step, (uintptr_t)t->state));
}

// Returns true when the phase has no more parts to take.
static bool take_parts(task *t, int64_t *budget) {
    static const core_task part = {begin_part, end_part};
    stepping *s = state_of(t);
    while (*budget > 0) {
        if (!t->is_searching) {
            size_t next = atomic_fetch_add(&s->next_part, 1);
            if (next >= s->parts || atomic_load(&s->has_failed)) return true;
            t->state = (void *)(uintptr_t)next;
        }
        if (!task_advance(t, &part, budget)) return false;
        if (t->error.code) atomic_store(&s->has_failed, true);
        if (t->error.code) return true;
    }
    return false;
}

static bool help(task *t, int64_t budget) {
    return take_parts(t, &budget);
}

static bool create_step(task *t, stepping *s) {
    const Navd__V1__StepCrowdRequest *request = t->call->request;
    nav_step_input input = {.tick = request->tick,
                            .dt = request->dt,
                            .fields = s->fields,
                            .field_count = s->field_count,
                            .max_agents = t->call->service->settings->max_agents};
    if (request->tick == nav_crowd_statistics(s->before).tick + 1) {
        if (!read_commands(t, s->trees, &input.commands)) return false;
        input.command_count = request->n_commands;
    }
    s->step = nav_step_create(s->before, t->call->grid, &input);
    return s->step || fail_memory(&t->error);
}

static void open_phase(const task *t, stepping *s) {
    size_t workers = t->call->service->pool.worker_count;
    s->parts = nav_step_next_phase(s->step);
    atomic_store(&s->next_part, 0);
    s->helpers = s->parts / PARTS_PER_WORKER < workers ? s->parts / PARTS_PER_WORKER : workers;
    if (s->helpers < 2) s->helpers = 0;
    if (s->parts) return;
    s->writer.crowd = nav_step_result(s->step);
    nav_step_destroy(s->step);
    s->step = NULL;
}

static bool lead(task *t, int64_t budget) {
    stepping *s = state_of(t);
    if (!s->step && !s->writer.crowd && !create_step(t, s)) return true;
    while (s->step) {
        if (!take_parts(t, &budget)) return false;
        if (t->error.code) return true;
        open_phase(t, s);
        if (s->helpers) return true;
    }
    if (!write_crowd(t, &s->writer, budget)) return false;
    if (!t->error.code) task_encode_reply(t);
    return true;
}

static void go_on(call *c);

static void spread_or_finish(call *c) {
    stepping *s = c->state;
    if (s->helpers) {
        call_parallel(c, s->helpers, help, go_on);
        return;
    }
    if (((Navd__V1__Crowd *)c->reply)->tick > nav_crowd_statistics(s->before).tick)
        monitor_agent_events(c);
    name_map_put(&c->service->world, &c->slot->crowds, s->writer.name, s->writer.crowd);
}

static void go_on(call *c) {
    const stepping *s = c->state;
    call_work(c, nav_crowd_statistics(s->before).agents * AGENT_EFFORT, lead, spread_or_finish);
}

static void end_step(call *c) {
    stepping *s = c->state;
    world *w = &c->service->world;
    nav_step_destroy(s->step);
    if (c->error.code)
        world_discard_crowd(w, s->writer.crowd);
    else
        nav_crowd_release(s->writer.crowd);
    for (size_t i = 0; i < s->field_count; i++)
        world_release_version(w, c->slot, s->fields[i].name, s->versions[i]);
}

// A reader may bring a field up to date meanwhile, so each version is retained.
static bool keep_fields(call *c, stepping *s) {
    const table *fields = &c->slot->fields;
    s->fields = arena_array(&c->arena, fields->count, sizeof *s->fields);
    s->versions = arena_array(&c->arena, fields->count, sizeof *s->versions);
    if (!s->fields || !s->versions) return false;
    for (const table_item *item = NULL; (item = table_next(fields, item));) {
        const field_entry *entry = CONTAINER_OF(item, field_entry, item);
        char *name = arena_string(&c->arena, text_of(item->name));
        if (!name) return false;
        s->versions[s->field_count] = nav_field_retain(entry->built);
        s->fields[s->field_count++] = (nav_named_field){name, nav_field_definition(entry->built),
                                                        entry->is_evicted ? NULL : entry->built};
    }
    return true;
}

void step_crowd(call *c) {
    const Navd__V1__StepCrowdRequest *request = c->request;
    if (!check_epoch(c->grid, request->if_epoch, &c->error)) return;
    const nav_crowd *before = find_named(&c->slot->crowds, request->crowd, &c->error);
    stepping *s = before ? call_state(c, sizeof *s, end_step) : NULL;
    if (!s) return;
    s->before = before;
    s->trees = &c->slot->trees;
    s->writer = (crowd_writer){.name = request->crowd, .changed_only = request->changed_only};
    if (keep_fields(c, s))
        go_on(c);
    else
        fail_memory(&c->error);
}
