// A checkpoint saves the grids that have changed, one after another while requests go on, and then
// drops the journal that came before it, in the transaction that makes its images count.
//
// Each image says where in the journal it stands, and replay skips the changes before that. A clone
// needs its source as it was at the time, so a source is saved before it is cloned, never after.
#include <stdlib.h>

#include "base/log.h"
#include "store/store_private.h"

// A checkpoint is due when the journal outweighs both LIGHTEST_JOURNAL and JOURNAL_RATIO times the
// checkpoint itself. So the journal is bounded, and saving costs a constant share of each change.
enum { LIGHTEST_JOURNAL = 2 << 20, JOURNAL_RATIO = 2, RETRY_MS = 5000 };

// A bake that was saved this lately may be of a grid that is not yet in place.
enum { NEW_BAKE_SECONDS = 60 };

static entry *entry_at(list *link) {
    return CONTAINER_OF(link, entry, checkpoint_link);
}

loaded_base checkpoint_find_base(const store *s, uint64_t id) {
    for (size_t i = 0; i < COUNT_OF(s->checkpoint.recent_bases); i++) {
        loaded_base base = s->checkpoint.recent_bases[i];
        if (base.id == id) return (loaded_base){id, nav_grid_retain(base.grid), base.size};
    }
    return (loaded_base){.id = id};
}

void checkpoint_keep_base(store *s, loaded_base base) {
    loaded_base *recent = s->checkpoint.recent_bases;
    if (recent[0].id == base.id) return;
    world_discard_grid(&s->service->world, recent[1].grid);
    recent[1] = recent[0];
    recent[0] = (loaded_base){base.id, nav_grid_retain(base.grid), base.size};
}

static void drop_bases(store *s) {
    for (size_t i = 0; i < COUNT_OF(s->checkpoint.recent_bases); i++) {
        world_discard_grid(&s->service->world, s->checkpoint.recent_bases[i].grid);
        s->checkpoint.recent_bases[i] = (loaded_base){0};
    }
}

static bool finish_on_worker(job *j) {
    store *s = CONTAINER_OF(j, store, checkpoint.job);
    checkpoint *k = &s->checkpoint;
    uint8_t data[64];
    row values = {k->record.generation, k->record.commit,
                  .data = {(char *)data, protobuf_c_message_pack(&k->record.base, data)}};
    if (k->error.code || !database_write(&s->database, FINISH_CHECKPOINT, &values, &k->error))
        database_write(&s->database, DROP_UNFINISHED, &values, &(failure){0});
    if (k->bake_keys && !k->error.code)
        saved_bakes_prune(s->service->settings->data_dir, k->bake_keys, k->bake_key_count,
                          k->spared_seconds);
    nav_free(k->bake_keys);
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
        if (s->last_unwritten_change > k->saved_change &&
            s->last_unwritten_change <= k->record.change)
            log_info("--data-dir: the crowds are saved again");
        k->saved_change = k->record.change;
        checkpoint_if_due(s);
        calls_run(s->service);
        return;
    }
    log_error("--data-dir: a checkpoint failed, so the journal stays: %s", k->error.message);
    k->not_before = uv_now(s->service->loop) + RETRY_MS;
}

static void begin_saving(store *s, entry *e) {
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

// The saved bakes of other keys may go. Without memory for the list, they stay until the next time.
static void list_bake_keys(store *s) {
    checkpoint *k = &s->checkpoint;
    const world *w = &s->service->world;
    k->bake_key_count = 0;
    k->spared_seconds = s->is_closing ? 0 : NEW_BAKE_SECONDS;
    k->bake_keys = recovery_is_running(s)
                       ? NULL
                       : nav_alloc(s->memory, (w->counts[RESOURCE_GRID] + 1) * sizeof(uint64_t));
    for (const resource_slot *slot = NULL;
         k->bake_keys && (slot = world_next(w, RESOURCE_GRID, slot));) {
        uint64_t key = nav_grid_saved_bake_key(slot->grid);
        if (key) k->bake_keys[k->bake_key_count++] = key;
    }
}

static void save_next(store *s) {
    checkpoint *k = &s->checkpoint;
    while (!k->saving && !list_is_empty(&k->unsaved)) {
        entry *e = entry_at(k->unsaved.next);
        if (e->family != k->family) drop_bases(s);
        k->family = e->family;
        begin_saving(s, e);
    }
    if (k->saving) return;
    drop_bases(s);
    list_bake_keys(s);
    k->job = (job){.step = finish_on_worker, .done = on_finished};
    pool_submit(&s->service->unsliced_pool, &s->session.unsliced_jobs, &k->job);
}

// A family is saved together, so that each base is read once. Its sources go first, so that they
// become the bases that their clones are compared with.
static int compare_for_saving(const void *left, const void *right) {
    const entry *a = *(entry *const *)left, *b = *(entry *const *)right;
    if (a->family != b->family) return a->family < b->family ? -1 : 1;
    if (a->is_source != b->is_source) return a->is_source ? -1 : 1;
    return (a->base > b->base) - (a->base < b->base);
}

static void list_unsaved(store *s) {
    entry **sorted = nav_alloc_zeroed(s->memory, s->entries.count + 1, sizeof *sorted);
    if (!sorted) {
        fail_memory(&s->checkpoint.error);
        return;
    }
    size_t count = 0;
    LIST_EACH(link, &s->dirty) sorted[count++] = CONTAINER_OF(link, entry, dirty_link);
    qsort(sorted, count, sizeof *sorted, compare_for_saving);
    for (size_t i = 0; i < count; i++) {
        sorted[i]->is_unsaved = true;
        list_append(&s->checkpoint.unsaved, &sorted[i]->checkpoint_link);
    }
    nav_free(sorted);
}

static void start(store *s) {
    checkpoint *k = &s->checkpoint;
    k->is_running = true;
    k->error = k->cancellation;
    k->weight = s->journal_weight;
    k->record.generation++;
    k->record.change = s->last_change;
    k->record.commit = s->last_commit;
    k->record.has_current_crowds = true;
    list_unsaved(s);
    save_next(s);
}

void checkpoint_init(store *s) {
    navd__v1__store_checkpoint__init(&s->checkpoint.record);
    s->checkpoint.record.has_current_crowds = true;
    list_init(&s->checkpoint.unsaved);
    list_init(&s->checkpoint.begun);
}

void checkpoint_if_due(store *s) {
    const checkpoint *k = &s->checkpoint;
    bool is_journal_heavy =
        s->journal_weight > LIGHTEST_JOURNAL && s->journal_weight > JOURNAL_RATIO * s->dirty_weight;
    bool has_journal_gap = s->last_unwritten_change > k->saved_change;
    if ((is_journal_heavy || has_journal_gap) && !k->is_running && !s->is_closing &&
        uv_now(s->service->loop) >= k->not_before)
        start(s);
}

void checkpoint_save_now(store *s, entry *e) {
    if (e->is_unsaved) begin_saving(s, e);
}

void checkpoint_take_saved(store *s, call *saving) {
    checkpoint *k = &s->checkpoint;
    if (!k->error.code) k->error = saving->error;
    save_release(saving);
    call_destroy(saving);
    k->saving--;
    save_next(s);
}

static void await_checkpoint(store *s) {
    calls_run(s->service);
    while (s->checkpoint.is_running) uv_run(s->service->loop, UV_RUN_ONCE);
}

void store_give_up(service *owner, const char *why) {
    if (!owner->journal) return;
    store *s = store_of(owner);
    fail(&s->checkpoint.cancellation, CODE_UNAVAILABLE, "%s", why);
    session_cancel(&s->session, true, CODE_UNAVAILABLE, why);
}

void checkpoint_at_stop(store *s) {
    log_info("saving to %s", s->service->settings->data_dir);
    if (recovery_is_running(s)) store_give_up(s->service, "some grids are still being recovered");
    await_checkpoint(s);
    commit_now(s);
    start(s);
    await_checkpoint(s);
}
