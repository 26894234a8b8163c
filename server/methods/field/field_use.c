// A reader pins its revision of the grid, then queues on the field; whoever is first and finds it
// out of date updates it for all who follow.
#include "methods/field/field_use.h"

#include "convert/convert.h"

static void end_use(call *c) {
    field_use *use = c->state;
    world_release_version(&c->service->world, c->slot, use->entry->name, use->version);
    world_release_field(&c->service->world, use->entry);
}

static bool is_current(const call *c, const field_entry *entry) {
    return !entry->is_inherited &&
           revision_of(nav_field_grid(entry->built)) == revision_of(c->grid);
}

static void proceed(call *c) {
    field_use *use = c->state;
    if (!use->version) use->version = nav_field_retain(use->entry->built);
    use->first_revision = use->entry->first_revision;
    c->builds_fields = false;
    call_leave(c);
    if (use->then) use->then(c);
}

static nav_result begin_update(task *t, nav_search *search) {
    // Only the call whose turn it is changes `built`.
    const field_use *use = t->call->state;
    return nav_field_update_begin(search, t->call->grid, use->entry->built);
}

static void take_version(task *t, nav_search *search) {
    ((field_use *)t->call->state)->version = nav_field_result(search);
}

static void publish_update(call *c) {
    field_use *use = c->state;
    field_entry *entry = use->entry;
    world_discard_field(&c->service->world, entry->built);
    entry->built = nav_field_retain(use->version);
    if (entry->is_inherited) entry->first_revision = revision_of(c->grid);
    entry->is_inherited = entry->is_evicted = false;
    proceed(c);
}

static void update_if_stale(call *c) {
    static const core_task update = {begin_update, take_version};
    c->builds_fields = true;
    if (is_current(c, ((field_use *)c->state)->entry))
        proceed(c);
    else
        call_core(c, 0, &update, publish_update);
}

// A field is refreshed in the background by an ordinary read that nobody waits for.

static void start_refresh(call *c) {
    const char *name = ((Navd__V1__GetFieldRequest *)c->request)->field;
    field_entry *entry = fields_find(&c->slot->fields, name);
    if (entry) entry->is_refreshing = false;
    with_field(c, name, false, NULL);
}

// Without memory for it, the next stale read tries again.
static void request_refresh(const call *reader, field_entry *entry) {
    static const method refresh = {"Refresh", .access = READS, .start = start_refresh,
                                   .reply_type = &navd__v1__field__descriptor};
    if (entry->is_refreshing || !list_is_empty(&entry->queue)) return;
    call *c = call_create(reader->service->background, 0);
    if (!c) return;
    // All this fits in the call's first block.
    Navd__V1__GetFieldRequest *request =
        message_create(&c->arena, &navd__v1__get_field_request__descriptor);
    request->grid = arena_string(&c->arena, text_of(reader->slot->name));
    request->field = arena_string(&c->arena, text_of(entry->name));
    c->method = &refresh;
    c->request = request;
    entry->is_refreshing = true;
    call_submit(c, 0);
}

static field_entry *find_field(call *c, const char *name) {
    if (!check_name("field", name, &c->error)) return NULL;
    field_entry *entry = fields_find(&c->slot->fields, name);
    if (!entry)
        fail(&c->error, CODE_NOT_FOUND, "the grid \"%s\" has no field named \"%s\"", c->slot->name,
             name);
    return entry;
}

void with_field(call *c, const char *name, bool allow_stale, call_stage *then) {
    field_entry *entry = find_field(c, name);
    field_use *use = entry ? call_state(c, sizeof *use, end_use) : NULL;
    if (!use) return;
    *use = (field_use){.entry = entry, .then = then};
    entry->users++;
    if (!allow_stale || entry->is_inherited) {
        call_wait(c, &entry->queue, update_if_stale);
        return;
    }
    if (!is_current(c, entry)) request_refresh(c, entry);
    proceed(c);
}

static void keep_fetched_version(call *c) {
    CONTAINER_OF(c->request, field_fetch, request)->version =
        nav_field_retain(((field_use *)c->state)->version);
}

static void start_fetch(call *c) {
    const Navd__V1__GetFieldRequest *request = c->request;
    with_field(c, request->field, request->allow_stale, keep_fetched_version);
}

void field_fetch_begin(call *c, field_fetch *fetch, char *name, bool allow_stale) {
    static const method fetching = {"FetchField", .access = READS, .start = start_fetch,
                                    .reply_type = &navd__v1__field__descriptor};
    *fetch = (field_fetch){.request = NAVD__V1__GET_FIELD_REQUEST__INIT};
    fetch->request.grid = c->slot->name;
    fetch->request.field = name;
    fetch->request.allow_stale = allow_stale;
    fetch->sub_call = call_spawn(c, &fetching, &fetch->request);
}

void field_fetch_end(call *c, field_fetch *fetch) {
    world_release_version(&c->service->world, c->slot, fetch->request.field, fetch->version);
}

bool read_field_def(const Navd__V1__PutFieldRequest *given, arena *a, nav_field_def *def,
                    failure *error) {
    nav_goal *goals = arena_array(a, given->n_goals, sizeof *goals);
    if (!goals) return fail_memory(error);
    *def = (nav_field_def){goals,
                           given->n_goals,
                           given->group,
                           BODY_OF(given),
                           given->snap,
                           given->within,
                           given->any_angle,
                           given->need_sight,
                           EYE_OF(given, given->sight_profile),
                           given->flee};
    for (size_t i = 0; i < given->n_goals; i++) {
        goals[i].influence = given->goals[i]->influence;
        if (!read_place("at", given->goals[i]->at, &goals[i].at, error))
            return failure_prefix(error, "goals[%zu].", i);
    }
    return true;
}
