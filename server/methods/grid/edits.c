// Edit: makes the next revision, the stale keys and the reply aside, and swaps them in only if all
// went well.
#include <inttypes.h>

#include "methods/crowd/crowds.h"
#include "methods/grid/unwatch.h"
#include "methods/handlers.h"
#include "rpc/events.h"
#include "rpc/idempotency.h"

enum { KEY_COST = 300, MOST_STALE_IN_A_SLICE = 4096 };

typedef struct edit_state {
    nav_guard guard;
    const nav_grid *next; // NULL if it was refused
    nav_rect changed;
    watch_set *watches; // NULL if none can go stale
    name_list crowds;   // with `require_vacant`
    nav_stale stale;    // while the search that found them is held
    watch *first_stale;
    cached_reply *cached_reply;
} edit_state;

static const Navd__V1__EditResponse__Refusal refusals[] = {
    [NAV_EDIT_NOT_OPEN] = NAVD__V1__EDIT_RESPONSE__REFUSAL__NOT_OPEN,
    [NAV_EDIT_COVERS_PLACE] = NAVD__V1__EDIT_RESPONSE__REFUSAL__COVERS_PLACE,
    [NAV_EDIT_CUTS_OFF] = NAVD__V1__EDIT_RESPONSE__REFUSAL__CUTS_OFF,
};

static bool is_applied(const call *c) {
    return ((edit_state *)c->state)->next && !((Navd__V1__EditRequest *)c->request)->dry_run;
}

static bool may_make_stale(const edit_state *state) {
    return state->watches && state->next;
}

static void finish_reply(task *t) {
    call *c = t->call;
    const edit_state *state = c->state;
    Navd__V1__EditResponse *reply = c->reply;
    reply->accepted = state->next != NULL;
    reply->revision = revision_of(is_applied(c) ? state->next : c->grid);
    if (!idempotency_record(c, state->cached_reply)) fail_memory(&t->error);
    if (!t->error.code) task_encode_reply(t);
}

static nav_result begin_edit(task *t, nav_search *search) {
    const Navd__V1__EditRequest *request = t->call->request;
    const settings *limits = t->call->service->settings;
    nav_guard *guard = request->keep_connected ? &((edit_state *)t->call->state)->guard : NULL;
    nav_edit edit = {.op_count = request->n_ops,
                     .keep_connected = guard,
                     .require_open = request->require_open,
                     .max_obstacles = limits->max_obstacles,
                     .max_targets = limits->max_targets};
    if (!read_ops(t->call->grid, request->ops, request->n_ops, t->arena, &edit.ops, &t->error) ||
        (guard && !read_guard(request->keep_connected, t->arena, guard, &t->error)))
        return NAV_INVALID;
    return nav_edit_begin(search, t->call->grid, &edit);
}

static bool is_refused_by_crowd(const call *c, const nav_edit_outcome *outcome) {
    if (c->change.is_refused_by_crowd || c->change.is_known_new)
        return c->change.is_refused_by_crowd;
    return covers_agent(&((edit_state *)c->state)->crowds, c->grid, outcome->grid,
                        outcome->changed);
}

static void read_outcome(task *t, nav_search *search) {
    const nav_edit_outcome *outcome = nav_edit_result(search);
    edit_state *state = t->call->state;
    Navd__V1__EditResponse *reply = t->call->reply;
    state->changed = outcome->changed;
    if (outcome->grid && is_refused_by_crowd(t->call, outcome))
        SET_OPTIONAL(reply, refusal, NAVD__V1__EDIT_RESPONSE__REFUSAL__NOT_VACANT);
    else if (outcome->grid)
        state->next = nav_grid_retain(outcome->grid);
    else
        SET_OPTIONAL(reply, refusal, refusals[outcome->verdict]);
    reply->n_cut_off = outcome->cut_off_count;
    reply->cut_off = task_copy(t, outcome->cut_off, reply->n_cut_off, sizeof *reply->cut_off);
    if (reply->cut_off && !may_make_stale(state)) finish_reply(t);
}

static nav_result begin_stale(task *t, nav_search *search) {
    const edit_state *state = t->call->state;
    return nav_stale_begin(search, state->watches->index, t->call->grid, state->next);
}

static void read_stale(task *t, nav_search *search) {
    const nav_stale *stale = nav_stale_result(search);
    ((edit_state *)t->call->state)->stale = *stale;
    Navd__V1__EditResponse *reply = t->call->reply;
    reply->stale = task_allocate(t, stale->count, sizeof *reply->stale);
}

static bool list_some_stale(task *t, int64_t budget) {
    static const core_task find = {begin_stale, read_stale};
    edit_state *state = t->call->state;
    Navd__V1__EditResponse *reply = t->call->reply;
    if (!reply->stale && !task_advance(t, &find, &budget)) return false;
    for (; !t->error.code && reply->n_stale < state->stale.count; budget -= KEY_COST) {
        if (budget <= 0) return false;
        watch *stale = watch_set_find(state->watches, state->stale.keys[reply->n_stale]);
        stale->next_stale = state->first_stale;
        state->first_stale = stale;
        reply->stale[reply->n_stale++] = task_copy(t, stale->key, strlen(stale->key) + 1, 1);
    }
    return true;
}

static bool encode_with_stale(task *t, int64_t budget) {
    (void)budget;
    finish_reply(t);
    return true;
}

static void commit(call *c) {
    edit_state *state = c->state;
    const Navd__V1__EditResponse *reply = c->reply;
    if (is_applied(c) && !unwatch_stale(c, state->watches, state->first_stale, reply->n_stale))
        return;
    if (!((Navd__V1__EditRequest *)c->request)->dry_run) idempotency_keep(c, &state->cached_reply);
    c->change.is_refused_by_crowd =
        reply->has_refusal_case && reply->refusal == NAVD__V1__EDIT_RESPONSE__REFUSAL__NOT_VACANT;
    if (!is_applied(c)) return;
    world_advance_grid(c->slot, state->next);
    state->next = NULL;
    if (reply->watches_lost) c->slot->has_lost_watches = false;
    events_report_edit(c->slot, state->changed, reply->stale, reply->n_stale);
}

static void reply_with_stale(call *c) {
    c->is_unsliced = ((edit_state *)c->state)->stale.count > MOST_STALE_IN_A_SLICE;
    call_work(c, 0, encode_with_stale, commit);
}

static void find_stale(call *c) {
    call_work(c, 0, list_some_stale, reply_with_stale);
}

static void await_watched_searches(call *c) {
    const edit_state *state = c->state;
    if (may_make_stale(state))
        call_wait(c, &state->watches->queue, find_stale);
    else
        commit(c);
}

static void drop_uncommitted(call *c) {
    edit_state *state = c->state;
    world_discard_grid(&c->service->world, state->next);
    name_list_release(&c->service->world, &state->crowds);
    cached_reply_destroy(state->cached_reply);
}

// A field on a profile that is gone could be neither read nor restored.
static bool check_profile_unused(call *c, size_t op_index, const char *name) {
    const table *fields = &c->slot->fields;
    const char *first = NULL;
    for (const table_item *item = NULL; (item = table_next(fields, item));) {
        const nav_field_def *def =
            nav_field_definition(CONTAINER_OF(item, field_entry, item)->built);
        bool uses = !strcmp(def->body.profile, name) ||
                    (def->eye.profile && !strcmp(def->eye.profile, name));
        if (uses && (!first || strcmp(item->name, first) < 0)) first = item->name;
    }
    return !first || !*name ||
           fail_invalid(&c->error,
                        "ops[%zu].removeProfile.id: the field \"%s\" uses it; delete that first",
                        op_index, first);
}

static bool check_removals(call *c) {
    const Navd__V1__EditRequest *request = c->request;
    for (size_t i = 0; i < request->n_ops; i++)
        if (request->ops[i]->op_case == NAVD__V1__EDIT_OP__OP_REMOVE_PROFILE &&
            !check_profile_unused(c, i, request->ops[i]->remove_profile->id))
            return false;
    return true;
}

static bool check_request(call *c) {
    const Navd__V1__EditRequest *request = c->request;
    if (request->has_if_revision_case && request->if_revision != revision_of(c->grid))
        return fail(&c->error, CODE_ABORTED,
                    "ifRevision: is %" PRIu64 ", but the grid is at %" PRIu64, request->if_revision,
                    revision_of(c->grid));
    return check_limit("ops", request->n_ops, c->service->settings->max_ops, "--max-ops",
                       &c->error) &&
           check_removals(c);
}

void edit_grid(call *c) {
    static const core_task apply = {begin_edit, read_outcome};
    const Navd__V1__EditRequest *request = c->request;
    edit_state *state = call_state(c, sizeof *state, drop_uncommitted);
    if (!state || !check_epoch(c->grid, request->if_epoch, &c->error) ||
        !idempotency_begin(c, request->request_id, &state->cached_reply) || !check_request(c))
        return;
    if (c->slot->has_lost_watches && !c->is_recovery)
        SET_OPTIONAL((Navd__V1__EditResponse *)c->reply, watches_lost, true);
    if (request->require_vacant && !name_list_take(&state->crowds, &c->slot->crowds, &c->arena)) {
        fail_memory(&c->error);
        return;
    }
    watch_set *watches = c->slot->watches;
    if (watches && (!list_is_empty(&watches->queue) || watches->by_key.count))
        state->watches = watches;
    call_core(c, 0, &apply, await_watched_searches);
}
