// Watches are not stored. The store notes only that a grid has some, before the first is answered,
// so that the grid's next edit after a restart can say that they were lost.
#include "codec/codec.h"
#include "store/store_private.h"

static void add_watch_record(store *s, entry *e) {
    Navd__V1__StoreCommit__Watch record = NAVD__V1__STORE_COMMIT__WATCH__INIT, *one = &record;
    record.grid = e->name;
    record.number = e->watch_number = e->last_change = ++s->last_change;
    Navd__V1__StoreCommit part = NAVD__V1__STORE_COMMIT__INIT;
    part.watches = &one;
    part.n_watches = 1;
    encode_protobuf(&s->pending_records, &part.base);
    e->watch_commit = s->last_commit + 1 + s->commit.is_running;
    entry_set_dirty(s, e, true);
    commit_soon(s);
}

bool watches_write_first(store *s, const call *c) {
    if (!c->slot || !c->slot->watches || c->method->access != READS || c->is_recovery) return false;
    entry *e = entry_find(s, c->slot->name);
    if (!e->watch_number) add_watch_record(s, e);
    return e->watch_commit > s->last_commit && !s->is_refusing;
}

void watches_note_loss(store *s, resource_slot *slot) {
    if (!slot->grid) return;
    slot->has_lost_watches = entry_find(s, slot->name)->watch_number != 0;
    // Another call may be using them. They were real watches, so they do no harm.
    if (slot->users) return;
    world_discard_watches(&s->service->world, slot->watches);
    slot->watches = NULL;
}
