// Many watches are removed in the background, by a call that takes the next place in their queue.
// So neither the loop nor the edit's reply waits for it.
#include "methods/grid/unwatch.h"

enum { MOST_REMOVED_ON_LOOP = 256, REMOVAL_COST = 2000 };

typedef struct removal {
    watch_set *set;
    watch *next;
} removal;

static void remove_next(removal *r) {
    const watch *stale = r->next;
    r->next = stale->next_stale;
    watch_set_remove(r->set, stale->key);
}

static bool remove_some(task *t, int64_t budget) {
    removal *r = t->call->state;
    for (; r->next && budget > 0; budget -= REMOVAL_COST) remove_next(r);
    return !r->next;
}

static void remove_in_slices(call *c) {
    call_work(c, EFFORT_HIGH, remove_some, NULL);
}

static void await_turn(call *c) {
    call_await(c, remove_in_slices);
}

static void release_set(call *c) {
    world_discard_watches(&c->service->world, ((removal *)c->state)->set);
}

bool unwatch_stale(call *edit, watch_set *set, watch *first, size_t count) {
    removal all = {set, first};
    if (count <= MOST_REMOVED_ON_LOOP) {
        while (all.next) remove_next(&all);
        return true;
    }
    internal_work work = {.access = NO_RESOURCE, .start = await_turn};
    call *c = call_create_internal(edit->service->background, work, 0);
    if (!c) return fail_memory(&edit->error);
    // It fits in the call's first block.
    *(removal *)call_state(c, sizeof all, release_set) = all;
    set->users++;
    call_enqueue(c, &set->queue);
    call_submit_at_once(c);
    return true;
}
