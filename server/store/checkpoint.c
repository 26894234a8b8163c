// A checkpoint saves the grids that have changed, one after another while requests go on, and then
// drops the journal that came before it, in the transaction that makes its images count.
//
// Each image says where in the journal it stands, and replay skips the changes before that. A clone
// needs its source as it was at the time, so a source is saved before it is cloned, never after.
#include "base/log.h"
#include "store/store_private.h"

// A checkpoint is due when the journal outweighs both this and the checkpoint itself. So the
// journal is bounded, and saving costs a constant share of each change.
enum { LIGHTEST_JOURNAL = 2 << 20, RETRY_MS = 5000 };

static entry *entry_at(list *link) {
    return CONTAINER_OF(link, entry, checkpoint_link);
}

static bool finish_on_worker(job *j) {
    store *s = CONTAINER_OF(j, store, checkpoint.job);
    checkpoint *k = &s->checkpoint;
    uint8_t data[64];
    row values = {k->record.generation, k->record.commit,
                  .data = {(char *)data, protobuf_c_message_pack(&k->record.base, data)}};
    if (k->error.code || !database_write(&s->database, FINISH_CHECKPOINT, &values, &k->error))
        database_write(&s->database, DROP_UNFINISHED, &values, &(failure){0});
    return true;
}

static void on_finished(job *j) {
    store *s = CONTAINER_OF(j, store, checkpoint.job);
    checkpoint *k = &s->checkpoint;
    k->is_running = false;
    for (list *link; (link = list_take(&k->begun));) {
        entry *e = entry_at(link);
        if (k->error.code) continue;
        entry_set_dirty(s, e, e->last_change > e->image_change);
        entry_weigh(s, e);
        entry_drop_if_idle(s, e);
    }
    if (!k->error.code) {
        s->journal_weight -= k->weight;
        checkpoint_if_due(s);
        calls_run(s->service);
        return;
    }
    log_error("--data-dir: a checkpoint failed, so the journal stays%s: %s",
              k->record.is_at_stop ? " and crowds are lost" : "", k->error.message);
    k->not_before = uv_now(s->service->loop) + RETRY_MS;
}

static void begin_on(store *s, entry *e) {
    checkpoint *k = &s->checkpoint;
    list_remove(&e->checkpoint_link);
    list_append(&k->begun, &e->checkpoint_link);
    e->is_unsaved = false;
    e->image_change = s->last_change;
    if (!k->error.code && save_entry(s, e))
        k->saving++;
    else
        fail_memory(&k->error);
}

static void go_on(store *s) {
    checkpoint *k = &s->checkpoint;
    while (!k->saving && !list_is_empty(&k->unsaved)) begin_on(s, entry_at(k->unsaved.next));
    if (k->saving) return;
    k->job = (job){.step = finish_on_worker, .done = on_finished};
    pool_submit(&s->service->unsliced_pool, &s->session.unsliced_jobs, &k->job);
}

// Sources go first, so that they become the bases that their clones are compared with.
static void start(store *s, bool is_at_stop) {
    checkpoint *k = &s->checkpoint;
    k->is_running = true;
    k->error = k->veto;
    k->weight = s->journal_weight;
    k->record.generation++;
    k->record.change = s->last_change;
    k->record.commit = s->last_commit;
    k->record.is_at_stop = is_at_stop;
    LIST_EACH(link, &s->dirty) {
        entry *e = CONTAINER_OF(link, entry, dirty_link);
        e->is_unsaved = true;
        list_insert_before(e->is_source ? k->unsaved.next : &k->unsaved, &e->checkpoint_link);
    }
    go_on(s);
}

void checkpoint_init(store *s) {
    navd__v1__store_checkpoint__init(&s->checkpoint.record);
    list_init(&s->checkpoint.unsaved);
    list_init(&s->checkpoint.begun);
}

void checkpoint_if_due(store *s) {
    const checkpoint *k = &s->checkpoint;
    if (!k->is_running && !s->is_closing && s->journal_weight > LIGHTEST_JOURNAL &&
        s->journal_weight > s->dirty_weight && uv_now(s->service->loop) >= k->not_before)
        start(s, false);
}

void checkpoint_hasten(store *s, entry *e) {
    if (e->is_unsaved) begin_on(s, e);
}

void checkpoint_take_saved(store *s, call *saving) {
    checkpoint *k = &s->checkpoint;
    if (!k->error.code) k->error = saving->error;
    call_destroy(saving);
    k->saving--;
    go_on(s);
}

static void await_checkpoint(store *s) {
    calls_run(s->service);
    while (s->checkpoint.is_running) uv_run(s->service->loop, UV_RUN_ONCE);
}

void store_give_up(service *owner, const char *why) {
    if (!owner->journal) return;
    store *s = store_of(owner);
    fail(&s->checkpoint.veto, CODE_UNAVAILABLE, "%s", why);
    session_cancel(&s->session, true, CODE_UNAVAILABLE, why);
}

void checkpoint_at_stop(store *s) {
    log_info("saving to %s", s->service->settings->data_dir);
    await_checkpoint(s);
    commit_now(s);
    for (table_item *item = NULL; (item = table_next(&s->entries, item));) {
        entry *e = CONTAINER_OF(item, entry, item);
        if (e->has_saved_crowds || entry_has_crowds(s, e)) entry_set_dirty(s, e, true);
    }
    start(s, true);
    await_checkpoint(s);
}
