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
enum { ABORT_SIZE = 24, EXPIRY_SIZE = MAX_NAME_SIZE + 48 };

bool is_batch(const call *c) {
    return c->method->request_type == &navd__v1__batch_request__descriptor;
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

// Admitting

bool journal_make_room(store *s) {
    if (s->pending_records.failed) return false;
    size_t most = s->possible_aborts * ABORT_SIZE + s->entries.count * EXPIRY_SIZE;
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

// A call of a batch is written as part of the batch, but has an abort record of its own if it
// fails.
static void admit_part(const store *s, call *c) {
    const change *whole = &c->parent->change;
    if (!whole->state || !is_batch(c->parent)) return;
    if (!is_durable(c->method, c->request)) {
        if (s->is_loading) deadline_set(c, REPLAYED_READ_MS);
        return;
    }
    c->change =
        (change){whole->state, .is_known_new = whole->is_known_new, .number = whole->number};
    list_init(&c->change.open_link);
}

static void admit_again(const store *s, change *made) {
    made->state = CHANGE_WRITTEN;
    made->number = s->replayed->number;
    made->epoch = s->replayed->epoch;
    made->map = s->replayed->map;
    made->is_known_new = s->is_replayed_settled;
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
    if (c->parent) admit_part(s, c);
    if (c->parent || (s->is_loading && !s->replayed) || !needs_writing(c)) return;
    entry *e = entry_get(s, stored_name_of(c->slot->kind, c->slot->name).text);
    s->possible_aborts += most_aborts(c);
    if (!e || !journal_make_room(s)) {
        s->possible_aborts -= most_aborts(c);
        fail_memory(&c->error);
        return;
    }
    if (s->replayed)
        admit_again(s, &c->change);
    else
        admit_new(s, c);
    list_append(&s->open_changes, &c->change.open_link);
    e->last_change = c->change.number;
    entry_set_dirty(s, e, true);
}

// Running

// When the journal cannot be written, a batch still runs, for the sake of its reads. So does a
// repeated request, which changes nothing.
static bool allow(journal *j, call *c) {
    const store *s = CONTAINER_OF(j, store, hooks);
    if (!c->change.state) return true;
    c->change.started = uv_now(s->service->loop);
    if ((c->change.state == CHANGE_WRITTEN && !s->is_behind) || is_batch(c) || idempotency_find(c))
        return true;
    return fail(&c->error, CODE_RESOURCE_EXHAUSTED,
                "the change was refused because --data-dir cannot be written: %s",
                s->refusal.message);
}

// Finishing

static uint32_t place_in_batch(const call *c) {
    if (!c->parent) return 0;
    const Navd__V1__BatchRequest *batch = c->parent->request;
    uint32_t index = 0;
    while (batch_call_request(batch->calls[index]) != c->request) index++;
    return index + 1;
}

void add_abort_record(store *s, uint64_t number, uint32_t place) {
    Navd__V1__StoreCommit__Abort abort_record = NAVD__V1__STORE_COMMIT__ABORT__INIT,
                                 *one = &abort_record;
    abort_record.change = number;
    abort_record.call = place;
    Navd__V1__StoreCommit part = NAVD__V1__STORE_COMMIT__INIT;
    part.aborts = &one;
    part.n_aborts = 1;
    encode_protobuf(&s->pending_records, &part.base);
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

static void note_success(store *s, call *c) {
    s->journal_weight += CHANGE_WEIGHT;
    if (!is_batch(c) || *((Navd__V1__BatchRequest *)c->request)->request_id)
        s->journal_weight += (uv_now(s->service->loop) - c->change.started) * WEIGHT_PER_MS;
    if (is_batch(c)) abort_interrupted_reads(s, c);
    if (c->parent) c->parent->change.has_done_part = true;
    if (c->method->access == CREATES || c->change.has_new_bake) note_new_grid(s, c);
}

// Returns whether the call must wait for its abort record. Nothing is written while the store is
// loading.
static bool conclude(store *s, call *c) {
    if (c->change.has_done_part || !(c->error.code || c->repeated)) {
        note_success(s, c);
        return false;
    }
    add_abort_record(s, c->change.number, place_in_batch(c));
    if (s->is_loading) return false;
    c->change.state = CHANGE_ABORTING;
    list_append(&s->aborting, &c->change.link);
    commit_soon(s);
    return true;
}

static void settle(store *s, call *c) {
    list_remove(&c->change.open_link);
    s->possible_aborts -= most_aborts(c);
    s->has_unwritten_outcomes = true;
}

static void finish(journal *j, call *c) {
    store *s = CONTAINER_OF(j, store, hooks);
    change_state state = c->change.state;
    if (!state) return;
    if (state == CHANGE_WRITING || state == CHANGE_ABORTING) {
        call_hold(c);
        return;
    }
    if (list_is_linked(&c->change.open_link)) settle(s, c);
    if (state == CHANGE_WAITING) list_remove(&c->change.link);
    if (state == CHANGE_WRITTEN && conclude(s, c))
        call_hold(c);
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
    e->map = 0;
    entry_set_dirty(s, e, true);
    commit_soon(s);
}

void journal_init(store *s) {
    s->hooks = (journal){before_copy, admit, allow, finish, expire};
    list_init(&s->open_changes);
    list_init(&s->waiting);
    list_init(&s->aborting);
    s->pending_records.memory = s->memory;
}
