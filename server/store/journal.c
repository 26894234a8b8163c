// A request that changes something is written down as it joins its grid's queue, and waits there
// until that is done. So memory never holds a change that the disk does not, and a refused write
// leaves nothing to undo. If the request then fails, an abort record is written before it
// leaves the queue.
#include "codec/codec.h"
#include "convert/convert.h"
#include "rpc/idempotency.h"
#include "store/store_private.h"

// Replaying even the smallest request takes time.
enum { CHANGE_WEIGHT = 32 };
// A replayed read serves only a batch's kept reply, which is not worth a long start.
enum { REPLAYED_READ_MS = 500 };
// Bounds on what each adds to a commit, in bytes.
enum { ABORT_SIZE = 24, EXPIRY_SIZE = MAX_NAME_SIZE + 48, WATCH_SIZE = MAX_NAME_SIZE + 24 };

bool is_batch(const call *c) {
    return method_is_batch(c->method);
}

bool is_durable(const method *m, const message *request) {
    if (!method_writes(m) || m->is_volatile) return false;
    const message_field *dry_run =
        protobuf_c_message_descriptor_get_field_by_name(request->descriptor, "dry_run");
    return !dry_run || !*(protobuf_c_boolean *)field_storage(request, dry_run);
}

static bool needs_writing(const call *c) {
    if (!is_batch(c)) return is_durable(c->method, c->request);
    const Navd__V1__BatchRequest *batch = c->request;
    for (size_t i = 0; i < batch->n_calls; i++) {
        const message *request = batch_call_request(batch->calls[i]);
        if (request && is_durable(method_taking(request->descriptor), request)) return true;
    }
    return false;
}

static uint32_t place_in_batch(const call *c) {
    if (!c->parent) return 0;
    const Navd__V1__BatchRequest *batch = c->parent->request;
    uint32_t index = 0;
    while (batch_call_request(batch->calls[index]) != c->request) index++;
    return index + 1;
}

// Admitting

bool journal_make_room(store *s) {
    if (s->pending_records.failed) return false;
    size_t most = s->possible_aborts * ABORT_SIZE + s->entries.count * (EXPIRY_SIZE + WATCH_SIZE);
    bool has_room = buffer_reserve(&s->pending_records, most) != NULL;
    s->pending_records.failed = false; // nothing has been lost
    return has_room;
}

static size_t most_aborts(const call *c) {
    return 1 + (is_batch(c) ? ((Navd__V1__BatchRequest *)c->request)->n_calls : 0);
}

static void before_copy(journal *j, const char *source) {
    store *s = CONTAINER_OF(j, store, hooks);
    entry *e = entry_find(s, source);
    if (!e) return;
    checkpoint_save_now(s, e);
    e->is_source = true;
}

static bool was_refused_by_crowd(const call *c) {
    if (!c->is_recovery) return false;
    const recovery_work *work = (c->parent ? c->parent : c)->envelope;
    return work->refusals && work->refusals[place_in_batch(c)];
}

// A call of a batch is written as part of the batch, but has an abort record of its own if it
// fails.
static void admit_part(call *c) {
    const change *whole = &c->parent->change;
    if (!whole->state || !is_batch(c->parent)) return;
    if (!is_durable(c->method, c->request)) {
        if (c->is_recovery) deadline_set(c, REPLAYED_READ_MS);
        return;
    }
    c->change =
        (change){whole->state, .is_known_new = whole->is_known_new, .number = whole->number};
    c->change.is_refused_by_crowd = was_refused_by_crowd(c);
    list_init(&c->change.open_link);
}

static void admit_again(call *c) {
    const recovery_work *work = c->envelope;
    change *made = &c->change;
    made->is_refused_by_crowd = was_refused_by_crowd(c);
    made->state = CHANGE_WRITTEN;
    made->number = work->number;
    made->epoch = work->epoch;
    made->map = work->map;
    made->is_known_new = work->is_settled;
}

static void admit_new(store *s, call *c) {
    change *made = &c->change;
    made->state = CHANGE_WAITING;
    made->is_blocking = true;
    made->number = ++s->last_change;
    if (c->method->access == CREATES) made->epoch = world_new_epoch(&s->service->world);
    made->map = s->next_map;
    s->next_map = 0;
    list_append(&s->waiting, &made->link);
    commit_soon(s);
}

static void admit(journal *j, call *c) {
    store *s = CONTAINER_OF(j, store, hooks);
    if (c->parent) admit_part(c);
    if (c->parent || !c->request || !needs_writing(c)) return;
    entry *e = entry_get(s, stored_name_of(c->slot->kind, c->slot->name).text);
    s->possible_aborts += most_aborts(c);
    if (!e || !journal_make_room(s)) {
        s->possible_aborts -= most_aborts(c);
        fail_memory(&c->error);
        return;
    }
    if (c->is_recovery)
        admit_again(c);
    else
        admit_new(s, c);
    list_append(&s->open_changes, &c->change.open_link);
    if (c->change.number > e->last_change) e->last_change = c->change.number;
    entry_set_dirty(s, e, true);
}

// Running

// When the journal cannot be written, a batch still runs, for the sake of its reads. So does a
// repeated request, which changes nothing, and a change to a crowd, so that matches go on. Recovery
// is in the journal already.
static bool allow(journal *j, call *c) {
    const store *s = CONTAINER_OF(j, store, hooks);
    if (!c->change.state) return true;
    if ((c->change.state == CHANGE_WRITTEN && !s->is_behind) || is_batch(c) || c->is_recovery ||
        c->method->changes_crowd || idempotency_find(c))
        return true;
    return fail(&c->error, CODE_RESOURCE_EXHAUSTED,
                "the change was refused because --data-dir cannot be written: %s",
                s->refusal.message);
}

// Finishing

static void add_outcome(store *s, uint64_t number, uint32_t place, bool is_refusal) {
    Navd__V1__StoreCommit__Abort record = NAVD__V1__STORE_COMMIT__ABORT__INIT, *one = &record;
    record.change = number;
    record.call = place;
    Navd__V1__StoreCommit part = NAVD__V1__STORE_COMMIT__INIT;
    part.aborts = part.refusals = &one;
    part.n_aborts = !is_refusal;
    part.n_refusals = is_refusal;
    encode_protobuf(&s->pending_records, &part.base);
}

void add_abort_record(store *s, uint64_t number, uint32_t place) {
    add_outcome(s, number, place, false);
}

// The grids that share a bake are one family, so that the next start makes it only once.
static const entry *find_relative(const store *s, const call *c) {
    if (!c->change.has_new_bake) return c->source ? entry_find(s, c->source->name) : NULL;
    const world *w = &s->service->world;
    for (const resource_slot *other = NULL; (other = world_next(w, RESOURCE_GRID, other));) {
        if (other != c->slot && nav_grids_share_bake(other->grid, c->slot->grid))
            return entry_find(s, other->name);
    }
    return NULL;
}

static void note_new_grid(store *s, const call *c) {
    entry *e = entry_find(s, stored_name_of(c->slot->kind, c->slot->name).text);
    const entry *source = find_relative(s, c);
    e->family = source ? source->family : c->change.number;
    e->base = source ? source->base : 0;
    if (c->change.map || !entry_slot(s, e)) e->map = c->change.map;
    if (c->method->access == CREATES && c->change.number > e->watch_number) e->watch_number = 0;
    entry_weigh(s, e);
}

bool was_interrupted(const call *c) {
    return c->error.code == CODE_CANCELED || c->error.code == CODE_DEADLINE_EXCEEDED ||
           c->error.code == CODE_UNAVAILABLE;
}

// Without an abort record, replay would run a read that was cancelled or late to its end.
static void abort_interrupted_reads(store *s, const call *batch) {
    for (const call *part = batch->children; part; part = part->sibling)
        if (!part->change.number && was_interrupted(part))
            add_abort_record(s, batch->change.number, place_in_batch(part));
}

// The changes in a batch are weighed one by one. Its reads are replayed only if it has an id.
static uint64_t time_to_replay(const call *c) {
    uint64_t nanoseconds = c->worked;
    if (!is_batch(c) || !*((Navd__V1__BatchRequest *)c->request)->request_id) return nanoseconds;
    for (const call *part = c->children; part; part = part->sibling)
        if (!part->change.number) nanoseconds += part->worked;
    return nanoseconds;
}

static void note_success(store *s, call *c) {
    s->journal_weight += CHANGE_WEIGHT + time_to_replay(c) * WEIGHT_PER_MS / 1000000;
    if (is_batch(c)) abort_interrupted_reads(s, c);
    if (c->parent) c->parent->change.has_done_part = true;
    if (c->method->access == CREATES || c->change.has_new_bake) note_new_grid(s, c);
}

static void wait_for_commit(store *s, call *c) {
    c->change.state = CHANGE_RECORDING;
    list_append(&s->recording, &c->change.link);
    commit_soon(s);
    call_hold(c);
}

// Returns whether the call must wait for a record of its outcome. Nothing is written while the
// store is loading. Only a deletion cancels a replayed change.
static bool conclude(store *s, call *c) {
    if (c->change.has_done_part || !(c->error.code || c->repeated)) {
        note_success(s, c);
        if (!c->change.is_refused_by_crowd || was_refused_by_crowd(c)) return false;
        add_outcome(s, c->change.number, place_in_batch(c), true);
        return !s->is_loading;
    }
    if (s->recovery.is_abandoned) return false;
    if (c->change.is_known_new && c->error.code != CODE_CANCELED) {
        replay_note_failure(s, c);
        return false;
    }
    add_abort_record(s, c->change.number, place_in_batch(c));
    return !s->is_loading;
}

static void settle(store *s, call *c) {
    list_remove(&c->change.open_link);
    s->possible_aborts -= most_aborts(c);
    s->has_unwritten_outcomes = true;
}

static void finish(journal *j, call *c) {
    store *s = CONTAINER_OF(j, store, hooks);
    change_state state = c->change.state;
    if (!state) {
        if (watches_write_first(s, c)) wait_for_commit(s, c);
        return;
    }
    if (state == CHANGE_WRITING || state == CHANGE_RECORDING) {
        call_hold(c);
        return;
    }
    if (c->change.number && list_is_linked(&c->change.open_link)) settle(s, c);
    if (state == CHANGE_WAITING) list_remove(&c->change.link);
    if (state == CHANGE_REFUSED && c->method->changes_crowd && !c->error.code)
        s->last_unwritten_change = s->last_change;
    if (state == CHANGE_WRITTEN && conclude(s, c))
        wait_for_commit(s, c);
    else
        c->change.state = CHANGE_NONE;
    commit_when_idle(s);
}

// Nothing is queued on a grid that expires, and every later commit holds this until one succeeds.
static void expire(journal *j, const resource_slot *slot) {
    store *s = CONTAINER_OF(j, store, hooks);
    Navd__V1__DeleteGridRequest grid = NAVD__V1__DELETE_GRID_REQUEST__INIT;
    Navd__V1__DeleteGraphRequest graph = NAVD__V1__DELETE_GRAPH_REQUEST__INIT;
    grid.grid = graph.graph = (char *)slot->name;
    Navd__V1__StoreCommit__Change record = NAVD__V1__STORE_COMMIT__CHANGE__INIT;
    record.method = slot->graph ? "DeleteGraph" : "DeleteGrid";
    record.number = ++s->last_change;
    write_change(&s->pending_records, &record, slot->graph ? &graph.base : &grid.base);
    entry *e = entry_find(s, stored_name_of(slot->kind, slot->name).text);
    e->last_change = record.number;
    e->map = e->watch_number = 0;
    entry_set_dirty(s, e, true);
    commit_soon(s);
}

void journal_init(store *s) {
    s->hooks = (journal){before_copy, admit, allow, finish, expire};
    list_init(&s->open_changes);
    list_init(&s->waiting);
    list_init(&s->recording);
    s->pending_records.memory = s->memory;
}
