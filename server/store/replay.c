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
    arena arena; // for one commit
    buffer aborts;
    uint64_t settled;
    buffer open; // of uint64_t; both as in the last commit
    void (*take)(struct replay *, const Navd__V1__StoreCommit *, failure *);
    uint64_t last_commit;
    bool has_reached_open;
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

static bool is_aborted(const replay *r, uint64_t number, uint64_t place) {
    return r->aborts.size &&
           bsearch(&(abort_record){number, place}, r->aborts.data,
                   r->aborts.size / sizeof(abort_record), sizeof(abort_record), compare_aborts);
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
    for (size_t i = 0; i < group->n_aborts; i++)
        buffer_append(&r->aborts, &(abort_record){group->aborts[i]->change, group->aborts[i]->call},
                      sizeof(abort_record));
    r->settled = group->settled;
    r->open.size = 0;
    buffer_append(&r->open, group->open, group->n_open * sizeof *group->open);
    if (r->aborts.failed || r->open.failed) fail_memory(error);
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

static void find_failure(const call *c, failure *error) {
    if (c->error.code) fail(error, c->error.code, "%s", c->error.message);
    for (const call *part = c->children; part && is_batch(c); part = part->sibling)
        if (part->change.number) find_failure(part, error);
}

// An open change may have been failing, or never have run, when the daemon was killed. One
// that a signal interrupts has not been judged, so the start ends with nothing written.
static void check_outcome(const store *s, const call *c, failure *error) {
    failure cause = {0};
    find_failure(c, &cause);
    if (!cause.code) return;
    failure_prefix(&cause, "%s on \"%s\": ", c->method->name, request_name(c));
    if (s->is_replayed_settled || s->service->is_interrupted)
        fail(error, cause.code, "cannot replay %s", cause.message);
    else
        log_info("--data-dir: dropped a last request, which fails: %s", cause.message);
}

static void run_open(replay *r, uint64_t number, call *c) {
    crashes_watch(&r->store->database.directory, number);
    if (!r->has_reached_open)
        log_info("--data-dir: replaying the last changes, from %" PRIu64, number);
    r->has_reached_open = true;
    load_run_call(c, &(failure){0});
    crashes_unwatch();
}

static void run_change(replay *r, const Navd__V1__StoreCommit__Change *record, call *c,
                       failure *error) {
    store *s = r->store;
    const entry *e = entry_of(s, c);
    if (e && record->number <= e->image_change) return;
    bool has_gaps = is_batch(c) && empty_aborted_calls(r, record->number, c->request);
    s->replayed = record;
    s->is_replayed_settled = is_settled(r, record->number);
    if (s->is_replayed_settled)
        load_run_call(c, &(failure){0});
    else
        run_open(r, record->number, c);
    s->replayed = NULL;
    for (const call *part = c->children; part && is_batch(c); part = part->sibling)
        has_gaps |= was_interrupted(part) || (part->error.code && part->error.lacks_memory);
    if (c->error.code && c->error.lacks_memory && !c->change.number) {
        *error = c->error;
        return;
    }
    check_outcome(s, c, error);
    if (has_gaps) forget_reply(s, c, entry_of(s, c));
}

// A call that has been admitted gets its own second try, so only an earlier failure `lacks_memory`.
static bool try_change(replay *r, const Navd__V1__StoreCommit__Change *record, failure *error) {
    call *c = call_create(&r->store->session, 0);
    if (!c) return fail_memory(error);
    c->method = method_find(text_of(record->method));
    if (!c->method || !method_writes(c->method))
        fail_invalid(error, "the store is from a newer navd, which has the method %.64s",
                     record->method);
    else if ((c->request = decode_stored(&c->arena, c->method->request_type,
                                         text_of_bytes(record->request), error)))
        run_change(r, record, c, error);
    call_destroy(c);
    return !error->code;
}

static void replay_change(replay *r, const Navd__V1__StoreCommit__Change *record, failure *error) {
    store *s = r->store;
    if (record->number > s->last_change) s->last_change = record->number;
    if (record->number <= s->checkpoint.record.change || is_aborted(r, record->number, 0)) return;
    if (!try_change(r, record, error) && load_make_room(s, error)) try_change(r, record, error);
}

static void replay_changes(replay *r, const Navd__V1__StoreCommit *group, failure *error) {
    r->store->journal_weight += protobuf_c_message_get_packed_size(&group->base);
    for (size_t i = 0; i < group->n_changes && !error->code; i++) {
        uv_update_time(r->store->service->loop);
        replay_change(r, group->changes[i], error);
    }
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
    replay r = {s, .aborts.memory = s->memory, .open.memory = s->memory, .take = gather_outcomes};
    if (read_commits(&r, error)) {
        abort_crashes(&r);
        if (r.aborts.size)
            qsort(r.aborts.data, r.aborts.size / sizeof(abort_record), sizeof(abort_record),
                  compare_aborts);
        r.take = replay_changes;
        read_commits(&r, error);
    }
    // A number that was given to a refused change must not be given again to one that counts as
    // settled.
    if (r.settled > s->last_change) s->last_change = r.settled;
    s->last_commit = r.last_commit;
    buffer_free(&r.aborts);
    buffer_free(&r.open);
    return !error->code;
}
