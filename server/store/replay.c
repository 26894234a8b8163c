// Replays the journal through the ordinary handlers, in two passes: one for the outcomes, which
// come after their changes, and one for the changes.
#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "convert/convert.h"
#include "rpc/idempotency.h"
#include "store/crashes.h"
#include "store/store_private.h"

typedef struct abort_record {
    uint64_t change, call;
} abort_record;

typedef struct replay {
    store *store;
    arena arena;             // for one commit
    buffer aborts, refusals; // of abort_record
    uint64_t settled;
    buffer open; // of uint64_t; both as in the last commit
    void (*take)(struct replay *, const Navd__V1__StoreCommit *, failure *);
    uint64_t last_commit;
    bool has_old_crowds; // the store is of format 1 so far, and the crowds have missed some ticks
    bool has_other_release; // that has been logged
} replay;

static const char *request_name(const call *c) {
    return message_string(c->request, resource_noun(c->method->kind));
}

static entry *entry_of(const store *s, const call *c) {
    return entry_find(s, stored_name_of(c->method->kind, request_name(c)).text);
}

static int compare_aborts(const void *left, const void *right) {
    const abort_record *a = left, *b = right;
    if (a->change != b->change) return a->change < b->change ? -1 : 1;
    return (a->call > b->call) - (a->call < b->call);
}

static void sort_records(buffer *records) {
    if (records->size)
        qsort(records->data, records->size / sizeof(abort_record), sizeof(abort_record),
              compare_aborts);
}

static bool has_record(const buffer *records, uint64_t number, uint64_t place) {
    return records->size &&
           bsearch(&(abort_record){number, place}, records->data,
                   records->size / sizeof(abort_record), sizeof(abort_record), compare_aborts);
}

static bool is_aborted(const replay *r, uint64_t number, uint64_t place) {
    return has_record(&r->aborts, number, place);
}

static void add_records(buffer *records, Navd__V1__StoreCommit__Abort *const *given, size_t count) {
    for (size_t i = 0; i < count; i++)
        buffer_append(records, &(abort_record){given[i]->change, given[i]->call},
                      sizeof(abort_record));
}

static int compare_numbers(const void *left, const void *right) {
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static bool is_settled(const replay *r, uint64_t number) {
    return number <= r->settled &&
           !(r->open.size && bsearch(&number, r->open.data, r->open.size / sizeof number,
                                     sizeof number, compare_numbers));
}

static void gather_outcomes(replay *r, const Navd__V1__StoreCommit *group, failure *error) {
    add_records(&r->aborts, group->aborts, group->n_aborts);
    add_records(&r->refusals, group->refusals, group->n_refusals);
    r->settled = group->settled;
    r->open.size = 0;
    buffer_append(&r->open, group->open, group->n_open * sizeof *group->open);
    if (r->aborts.failed || r->refusals.failed || r->open.failed) fail_memory(error);
}

static void abort_crashes(replay *r) {
    buffer crashed = {.memory = r->store->memory};
    crashes_read(&r->store->database.directory, &crashed);
    for (size_t i = 0; i < crashed.size / sizeof(uint64_t); i++) {
        uint64_t number = ((uint64_t *)crashed.data)[i];
        if (is_settled(r, number) || number <= r->store->checkpoint.record.change) continue;
        log_error("--data-dir: dropped change %" PRIu64 ", which crashed the last start", number);
        buffer_append(&r->aborts, &(abort_record){number, 0}, sizeof(abort_record));
        add_abort_record(r->store, number, 0);
    }
    buffer_free(&crashed);
}

// Returns whether any of its calls is now empty.
static bool empty_aborted_calls(const replay *r, uint64_t number, Navd__V1__BatchRequest *batch) {
    bool has_gaps = false;
    for (size_t i = 0; i < batch->n_calls; i++) {
        if (is_aborted(r, number, i + 1)) navd__v1__batch_call__init(batch->calls[i]);
        has_gaps |= !batch->calls[i]->call_case;
    }
    return has_gaps;
}

// The reply that was made again is not the first one, so a repeat gets none.
static void forget_reply(const store *s, call *c, const entry *e) {
    c->slot = e ? entry_slot(s, e) : NULL;
    cached_reply *kept = c->slot && !c->repeated ? idempotency_find(c) : NULL;
    c->slot = NULL;
    if (!kept) return;
    nav_free(kept->reply);
    kept->reply = NULL;
}

static void describe_failure(const call *c, failure *error) {
    if (c->error.code)
        fail(error, c->error.code, "%s on \"%s\": %s", c->method->name, request_name(c),
             c->error.message);
}

// A crowd's change may fail for good reason: an earlier one ran while the disk was full, or this
// release steers differently. The crowd then cannot go on, but its grid can.
void replay_note_failure(store *s, call *c) {
    failure cause = {0};
    describe_failure(c, &cause);
    if (!c->method->changes_crowd || c->error.code == CODE_RESOURCE_EXHAUSTED) {
        failure_prefix(&cause, "cannot replay ");
        recovery_fail(s, &cause);
    } else if (name_map_remove(&s->service->world, &c->slot->crowds,
                               message_string(c->request, "crowd"))) {
        log_warn("--data-dir: dropped a crowd, which cannot replay %s", cause.message);
    }
}

// An open change may have been failing, or never have run, when the daemon was killed.
void replay_finish(store *s, call *c) {
    const recovery_work *work = c->envelope;
    bool has_gaps = work->has_gaps;
    failure cause = {0};
    describe_failure(c, &cause);
    for (const call *part = c->children; part && is_batch(c); part = part->sibling) {
        has_gaps |= was_interrupted(part) || (part->error.code && part->error.lacks_memory);
        if (part->change.number) describe_failure(part, &cause);
    }
    if (cause.code && !work->is_settled)
        log_info("--data-dir: dropped a last request, which fails: %s", cause.message);
    if (has_gaps) forget_reply(s, c, entry_of(s, c));
}

// The call may outlive the commit, so it has its own copy of the bytes.
static bool read_request(call *c, const Navd__V1__StoreCommit__Change *record, failure *error) {
    c->method = method_find(text_of(record->method));
    if (!c->method || !method_writes(c->method))
        return fail_invalid(error, "the store is from a newer navd, which has the method %.64s",
                            record->method);
    text bytes = text_of_bytes(record->request);
    if (!(bytes.data = arena_copy(&c->arena, bytes.data, bytes.size))) return fail_memory(error);
    c->request = decode_stored(&c->arena, c->method->request_type, bytes, error);
    return c->request != NULL;
}

static bool find_refusals(const replay *r, call *c, uint64_t number, failure *error) {
    size_t places = 1 + (is_batch(c) ? ((Navd__V1__BatchRequest *)c->request)->n_calls : 0);
    bool *refusals = NULL;
    for (size_t place = 0; place < places; place++) {
        if (!has_record(&r->refusals, number, place)) continue;
        if (!refusals && !(refusals = arena_zeroed(&c->arena, places, sizeof *refusals)))
            return fail_memory(error);
        refusals[place] = true;
    }
    ((recovery_work *)c->envelope)->refusals = refusals;
    return true;
}

static bool is_in_image(const store *s, const call *c, uint64_t number) {
    const entry *e = entry_of(s, c);
    return e && number <= e->image_change;
}

static bool try_change(replay *r, const Navd__V1__StoreCommit__Change *record, failure *error) {
    store *s = r->store;
    call *c = call_create(&s->recovery.session, sizeof(recovery_work));
    if (!c) return fail_memory(error);
    if (!read_request(c, record, error) || is_in_image(s, c, record->number) ||
        !find_refusals(r, c, record->number, error)) {
        call_destroy(c);
        return !error->code;
    }
    recovery_work *work = c->envelope;
    *work = (recovery_work){request_name(c),
                            record->number,
                            record->epoch,
                            record->map,
                            .is_settled = is_settled(r, record->number),
                            .refusals = work->refusals};
    work->has_gaps = is_batch(c) && empty_aborted_calls(r, record->number, c->request);
    return recovery_run(s, c, error);
}

// A call that has been admitted gets its own second try, so only an earlier failure `lacks_memory`.
static void replay_change(replay *r, const Navd__V1__StoreCommit__Change *record, failure *error) {
    store *s = r->store;
    if (record->number > s->last_change) s->last_change = record->number;
    if (record->number <= s->checkpoint.record.change || is_aborted(r, record->number, 0)) return;
    if (!try_change(r, record, error) && load_make_room(s, error)) try_change(r, record, error);
}

static void replay_watch(store *s, const Navd__V1__StoreCommit__Watch *record) {
    entry *e = entry_find(s, record->grid);
    if (!e || record->number <= e->image_change) return;
    e->watch_number = record->number;
    if (record->number > e->last_change) e->last_change = record->number;
    entry_set_dirty(s, e, true);
}

static void drop_old_crowds(replay *r) {
    store *s = r->store;
    world *w = &s->service->world;
    if (!r->has_old_crowds) return;
    r->has_old_crowds = false;
    for (resource_slot *slot = NULL; (slot = world_next(w, RESOURCE_GRID, slot));) {
        if (slot->crowds.entries.count) entry_set_dirty(s, entry_find(s, slot->name), true);
        name_map_clear(w, &slot->crowds);
    }
}

static void note_release(replay *r, const char *release) {
    if (!*release) {
        r->has_old_crowds = true;
        return;
    }
    drop_old_crowds(r);
    if (r->has_other_release || strcmp(release, NAVD_VERSION) == 0) return;
    r->has_other_release = true;
    log_warn("--data-dir: navd %.32s wrote the journal, so agents may not end where it had them",
             release);
}

static void replay_changes(replay *r, const Navd__V1__StoreCommit *group, failure *error) {
    r->store->journal_weight += protobuf_c_message_get_packed_size(&group->base);
    note_release(r, group->release);
    for (size_t i = 0; i < group->n_watches; i++) replay_watch(r->store, group->watches[i]);
    for (size_t i = 0; i < group->n_changes && !error->code; i++)
        replay_change(r, group->changes[i], error);
}

static bool read_commit(void *context, const row *found, failure *error) {
    replay *r = context;
    if (found->id != ++r->last_commit)
        return fail_damaged(error, "commit %" PRIu64 " is missing", r->last_commit);
    arena_init(&r->arena, r->store->memory, NULL, 0);
    const Navd__V1__StoreCommit *group =
        decode_stored(&r->arena, &navd__v1__store_commit__descriptor, found->data, error);
    if (group) r->take(r, group, error);
    arena_free(&r->arena);
    return !error->code;
}

static bool read_commits(replay *r, failure *error) {
    r->last_commit = r->store->last_commit;
    return database_read(&r->store->database, READ_COMMITS, 0, read_commit, r, error);
}

bool replay_journal(store *s, failure *error) {
    replay r = {s, .aborts.memory = s->memory, .refusals.memory = s->memory,
                .open.memory = s->memory, .take = gather_outcomes};
    if (read_commits(&r, error)) {
        abort_crashes(&r);
        sort_records(&r.aborts);
        sort_records(&r.refusals);
        r.take = replay_changes;
        r.has_old_crowds = !s->checkpoint.record.has_current_crowds;
        read_commits(&r, error);
        drop_old_crowds(&r);
    }
    // A number that was given to a refused change must not be given again to one that counts as
    // settled.
    if (r.settled > s->last_change) s->last_change = r.settled;
    s->last_commit = r.last_commit;
    buffer_free(&r.aborts);
    buffer_free(&r.refusals);
    buffer_free(&r.open);
    return !error->code;
}
