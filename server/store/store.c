// Opening and closing the store.
#include <signal.h>

#include "base/log.h"
#include "codec/codec.h"
#include "store/crashes.h"
#include "store/store_private.h"

static void on_delivered(session *own, call *c) {
    store *s = CONTAINER_OF(own, store, session);
    if (!s->is_loading) checkpoint_take_saved(s, c);
}

static store *create(service *owner, const nav_memory_def *allocator) {
    nav_memory *memory = nav_memory_create(allocator);
    store *s = memory ? nav_alloc_zeroed(memory, 1, sizeof *s) : NULL;
    if (!s) {
        if (memory) nav_memory_destroy(memory);
        return NULL;
    }
    s->service = owner;
    s->memory = s->entries.memory = memory;
    s->is_loading = true;
    session_init(&s->session, owner, on_delivered);
    list_init(&s->dirty);
    journal_init(s);
    commits_init(s);
    checkpoint_init(s);
    recovery_init(s);
    return s;
}

// Rows that an unfinished checkpoint left behind keep their numbers until the next one ends.
static bool find_free_numbers(store *s, failure *error) {
    uint64_t base = 0, generation = 0;
    if (!database_read_number(&s->database, READ_LAST_BASE_ID, 0, &base, error) ||
        !database_read_number(&s->database, READ_LAST_GENERATION, 0, &generation, error))
        return false;
    s->last_base = base;
    if (generation > s->checkpoint.record.generation) s->checkpoint.record.generation = generation;
    return true;
}

// TTLs count from now.
static void refresh_slot(store *s, resource_slot *slot) {
    watches_note_loss(s, slot);
    slot->last_used = uv_now(s->service->loop);
}

// Replay goes by the order of arrival, not of completion, so only the final count means anything.
// Even that may be over an unchanged limit, by open requests that were about to be refused and
// cannot be told from answered ones. So it does not stop the start.
static void check_count(const char *things, size_t count, uint64_t most) {
    if (count > most)
        log_warn("--data-dir holds %zu %s, over --max-%s, so new ones are refused", count, things,
                 things);
}

static void finish_loading(store *s) {
    const service *owner = s->service;
    check_count("grids", owner->world.counts[RESOURCE_GRID], owner->settings->max_grids);
    check_count("graphs", owner->world.counts[RESOURCE_GRAPH], owner->settings->max_graphs);
    uv_update_time(s->service->loop);
    for (table_item *item = table_next(&s->entries, NULL), *next; item; item = next) {
        next = table_next(&s->entries, item);
        entry *e = CONTAINER_OF(item, entry, item);
        resource_slot *slot = entry_slot(s, e);
        if (slot) refresh_slot(s, slot);
        entry_drop_if_idle(s, e);
    }
    if (recovery_is_running(s))
        log_warn("--data-dir: some grids are still being recovered, and their requests will wait");
    else
        families_free(s);
    s->is_loading = s->service->world.is_offline = false;
}

bool store_open(service *owner, const nav_memory_def *allocator, failure *error) {
    const char *path = owner->settings->data_dir;
    bool syncs = owner->settings->data_sync == SYNC_TO_DISK;
    if (!*path) return true;
    store *s = create(owner, allocator);
    if (!s) return fail_memory(error);
    owner->journal = &s->hooks;
    owner->world.is_offline = true;
    signal(SIGXFSZ, SIG_IGN);
    if (!database_open(&s->database, path, syncs, error) || !load_images(s, error) ||
        !replay_journal(s, error) || !recovery_wait(s, error) || !find_free_numbers(s, error) ||
        !(journal_make_room(s) || fail_memory(error)) ||
        !database_accept(&s->database, s->last_commit, error))
        return failure_prefix(error, "--data-dir %.120s: ", path);
    finish_loading(s);
    log_info("loaded %s: grids %zu, graphs %zu", path, owner->world.counts[RESOURCE_GRID],
             owner->world.counts[RESOURCE_GRAPH]);
    // It holds the abort records of the open changes that failed.
    commit_now(s);
    if (!s->pending_records.size) crashes_forget(&s->database.directory);
    return true;
}

void store_close(service *owner) {
    if (!owner->journal) return;
    store *s = store_of(owner);
    s->is_closing = owner->world.is_offline = true;
    if (!s->is_loading) checkpoint_at_stop(s);
    recovery_close(s);
    commits_close(s);
    owner->journal = NULL;
    database_close(&s->database);
    entries_free(s);
    nav_memory *memory = s->memory;
    nav_free(s);
    nav_memory_destroy(memory);
}

bool store_has_map(service *owner, const char *grid, uint64_t map) {
    if (!owner->journal) return false;
    store *s = store_of(owner);
    const entry *e = entry_find(s, grid);
    s->next_map = e && e->map == map ? 0 : map;
    return !s->next_map;
}
