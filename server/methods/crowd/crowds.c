// Crowds, apart from stepping them. Each is immutable, so a reader keeps the tick that it found.
#include "methods/crowd/crowds.h"

#include "methods/grid/builder.h"
#include "methods/handlers.h"

enum { AGENT_COST = 20 }; // in the units of a budget

_Static_assert((int)NAVD__V1__AGENT_EVENT__KIND__ARRIVED == NAV_EVENT_ARRIVED &&
                   (int)NAVD__V1__AGENT_EVENT__KIND__STUCK == NAV_EVENT_STUCK &&
                   (int)NAVD__V1__AGENT_EVENT__KIND__NO_PATH == NAV_EVENT_NO_PATH &&
                   (int)NAVD__V1__AGENT_EVENT__KIND__EMIT == NAV_EVENT_EMIT &&
                   (int)NAVD__V1__AGENT_EVENT__KIND__LINK == NAV_EVENT_LINK &&
                   (int)NAVD__V1__AGENT_EVENT__KIND__DISPLACED == NAV_EVENT_DISPLACED,
               "the schema numbers the events as core does");

static void describe_crowd(char *name, const nav_crowd *crowd, Navd__V1__Crowd *out) {
    nav_crowd_stats stats = nav_crowd_statistics(crowd);
    out->name = name;
    out->tick = stats.tick;
    out->revision = revision_of(nav_crowd_grid(crowd));
    out->agents = (uint32_t)stats.agents;
}

// Writing the agents

static bool has_heights(const crowd_writer *writer) {
    return nav_grid_definition(nav_crowd_grid(writer->crowd))->relief.enabled;
}

static bool make_lists(task *t, const crowd_writer *writer, Navd__V1__Crowd *out) {
    nav_crowd_stats stats = nav_crowd_statistics(writer->crowd);
    size_t count = writer->changed_only ? stats.changed : stats.agents;
    describe_crowd(writer->name, writer->crowd, out);
    out->ids = task_allocate(t, count, sizeof *out->ids);
    out->positions = task_allocate(t, 2 * count, sizeof(float));
    out->velocities = task_allocate(t, 2 * count, sizeof(float));
    out->facings = task_allocate(t, 2 * count, sizeof(float));
    out->heights = task_allocate(t, has_heights(writer) ? count : 0, sizeof(float));
    out->radii = task_allocate(t, writer->with_radii ? count : 0, sizeof(float));
    out->events = message_create_list(t->arena, &navd__v1__agent_event__descriptor, stats.events);
    if (writer->with_details && !(out->details = task_allocate(t, count, sizeof *out->details)))
        return false;
    return (out->events || fail_memory(&t->error)) && !t->error.code;
}

static void append_point(float *items, size_t *count, nav_point point) {
    items[(*count)++] = (float)point.x;
    items[(*count)++] = (float)point.y;
}

static void write_agent(const crowd_writer *writer, Navd__V1__Crowd *out) {
    nav_agent agent = nav_crowd_agent(writer->crowd, writer->done);
    if (writer->changed_only && !agent.changed) return;
    out->ids[out->n_ids++] = agent.id;
    nav_crowd_float_position(writer->crowd, writer->done, out->positions + out->n_positions);
    out->n_positions += 2;
    append_point(out->velocities, &out->n_velocities, agent.velocity);
    append_point(out->facings, &out->n_facings, agent.facing);
    if (has_heights(writer)) out->heights[out->n_heights++] = agent.height;
    if (writer->with_radii) out->radii[out->n_radii++] = (float)agent.radius;
}

static void write_events(task *t, const crowd_writer *writer, Navd__V1__Crowd *out) {
    nav_event events[NAV_MAX_AGENT_EVENTS];
    size_t count = nav_crowd_events(writer->crowd, writer->done, events);
    for (const nav_event *event = events; event < events + count; event++) {
        Navd__V1__AgentEvent *next = out->events[out->n_events++];
        next->id = event->id;
        next->kind = (Navd__V1__AgentEvent__Kind)event->kind;
        if (event->name) SET_OPTIONAL(next, name, copy_text(t, event->name));
        if (event->has_target) SET_OPTIONAL(next, target, event->target);
        if (!event->link) continue;
        SET_OPTIONAL(next, name, copy_text(t, event->link->id));
        SET_OPTIONAL(next, link_kind, copy_text(t, event->link->kind));
        SET_OPTIONAL(next, data, copy_text(t, event->link->data));
    }
}

bool write_crowd(task *t, crowd_writer *writer, int64_t budget) {
    Navd__V1__Crowd *out = t->call->reply;
    if (!writer->has_begun && !make_lists(t, writer, out)) return true;
    writer->has_begun = true;
    for (; writer->done < out->agents && !t->error.code; writer->done++, budget -= AGENT_COST) {
        if (budget <= 0) return false;
        write_agent(writer, out);
        write_events(t, writer, out);
        if (writer->with_details) budget -= write_details(t, writer->crowd, writer->done, out);
    }
    return true;
}

// The methods

void put_crowd(call *c) {
    const Navd__V1__PutCrowdRequest *request = c->request;
    name_map *crowds = &c->slot->crowds;
    if (!require_squares(nav_grid_definition(c->grid)->layout, "crowd", &c->error)) return;
    if (!check_room(crowds, request->crowd, c->service->settings->max_crowds, &c->error)) return;
    if (!name_map_find(crowds, request->crowd) && !call_may_grow(c, USE_GROWTH)) return;
    nav_crowd_def def = nav_crowd_defaults();
    if (request->has_avoidance_case) def.avoidance = request->avoidance;
    if (request->has_plan_budget_case) def.plan_budget = request->plan_budget;
    def.external_positions = request->external_positions;
    nav_crowd *crowd = nav_crowd_create(c->grid, &def);
    if (crowd && name_map_put(&c->service->world, crowds, request->crowd, crowd))
        describe_crowd(request->crowd, crowd, c->reply);
    else
        fail_memory(&c->error);
    nav_crowd_release(crowd);
}

static bool write_some(task *t, int64_t budget) {
    return write_crowd(t, t->call->state, budget);
}

void end_crowd_read(call *c, const char *name, const nav_crowd *crowd) {
    if (name_map_find(&c->slot->crowds, name) == crowd)
        nav_crowd_release(crowd);
    else
        world_discard_crowd(&c->service->world, crowd);
}

static void end_read(call *c) {
    const crowd_writer *writer = c->state;
    end_crowd_read(c, writer->name, writer->crowd);
}

void get_crowd(call *c) {
    char *name = ((Navd__V1__GetCrowdRequest *)c->request)->crowd;
    const nav_crowd *crowd = find_named(&c->slot->crowds, name, &c->error);
    crowd_writer *writer = crowd ? call_state(c, sizeof *writer, end_read) : NULL;
    if (!writer) return;
    *writer = (crowd_writer){.crowd = nav_crowd_retain(crowd),
                             .name = name,
                             .with_radii = true,
                             .with_details = ((Navd__V1__GetCrowdRequest *)c->request)->details};
    call_work(c, nav_crowd_statistics(crowd).events, write_some, NULL);
}

void list_crowds(call *c) {
    Navd__V1__ListCrowdsResponse *reply = c->reply;
    const name_list *all = list_named(c, &c->slot->crowds);
    if (!all) return;
    reply->crowds = message_create_list(&c->arena, &navd__v1__crowd__descriptor, all->count);
    if (!reply->crowds) fail_memory(&c->error);
    for (size_t i = 0; reply->crowds && i < all->count; i++)
        describe_crowd(all->entries[i].name, all->entries[i].object,
                       reply->crowds[reply->n_crowds++]);
}

void delete_crowd(call *c) {
    delete_named(c, &c->slot->crowds, ((Navd__V1__DeleteCrowdRequest *)c->request)->crowd);
}

bool covers_agent(const name_list *crowds, const nav_grid *before, const nav_grid *after,
                  nav_rect changed) {
    for (size_t i = 0; i < crowds->count; i++)
        if (nav_crowd_is_covered(crowds->entries[i].object, before, after, changed)) return true;
    return false;
}

// Snapshots

bool save_crowds(arena *a, const name_list *crowds, const nav_grid *grid,
                 Navd__V1__SnapshotContents *out) {
    out->crowds = message_create_list(a, &navd__v1__saved_crowd__descriptor, crowds->count);
    for (size_t i = 0; out->crowds && i < crowds->count; i++) {
        Navd__V1__SavedCrowd *saved = out->crowds[out->n_crowds++];
        const nav_crowd *crowd = crowds->entries[i].object;
        saved->name = crowds->entries[i].name;
        saved->state.data = arena_allocate(a, nav_crowd_save(crowd, grid, NULL));
        if (!saved->state.data) return false;
        saved->state.len = nav_crowd_save(crowd, grid, saved->state.data);
    }
    return out->crowds != NULL;
}

static bool load_crowd(task *t, const Navd__V1__SavedCrowd *saved, const nav_grid *grid,
                       name_map *crowds) {
    const settings *limits = t->call->service->settings;
    nav_crowd *crowd;
    if (!check_restored(crowds, saved->name, limits->max_crowds, &t->error) || !task_search(t) ||
        !task_accept(t,
                     nav_crowd_load(t->search, grid, saved->state.data, saved->state.len, &crowd)))
        return false;
    bool is_added = check_limit("agents", nav_crowd_statistics(crowd).agents, limits->max_agents,
                                "--max-agents", &t->error) &&
                    (name_map_add(crowds, saved->name, crowd) || fail_memory(&t->error));
    nav_crowd_release(crowd);
    return is_added;
}

bool load_crowds(task *t, const Navd__V1__SnapshotContents *in, const nav_grid *grid,
                 name_map *crowds) {
    for (size_t i = 0; i < in->n_crowds; i++)
        if (!load_crowd(t, in->crowds[i], grid, crowds)) return false;
    return true;
}
