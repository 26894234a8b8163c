// A use of a grid only notes the time. The timer looks at that when it fires, and waits on if need
// be.
#include <math.h>

#include "world/world.h"

struct lease {
    uv_timer_t timer;
    world *world;
    resource_slot *slot;
    double seconds;
};

enum { BUSY_MS = 7 };

static uint64_t milliseconds(const lease *l) {
    return (uint64_t)ceil(l->seconds * 1000);
}

static void on_due(uv_timer_t *timer) {
    lease *l = CONTAINER_OF(timer, lease, timer);
    resource_slot *slot = l->slot;
    world *w = l->world;
    uint64_t idle = w->is_offline ? 0 : uv_now(w->loop) - slot->last_used;
    if (idle < milliseconds(l) || slot->users > slot->listener_count) {
        // A request in progress counts as a use when it ends, unless it is an observer's.
        uv_timer_start(timer, on_due, idle < milliseconds(l) ? milliseconds(l) - idle : BUSY_MS, 0);
        return;
    }
    slot->users++;
    w->expire(w, slot);
    world_release(w, slot);
}

lease *lease_create(world *w, double ttl_seconds) {
    lease *l = nav_alloc(w->memory, sizeof *l);
    if (!l) return NULL;
    *l = (lease){.world = w, .seconds = ttl_seconds};
    uv_timer_init(w->loop, &l->timer);
    return l;
}

void lease_start(lease *l, resource_slot *slot) {
    l->slot = slot;
    slot->lease = l;
    uv_timer_start(&l->timer, on_due, milliseconds(l), 0);
}

static void on_closed(uv_handle_t *timer) {
    nav_free(CONTAINER_OF(timer, lease, timer));
}

void lease_destroy(lease *l) {
    if (l) uv_close((uv_handle_t *)&l->timer, on_closed);
}

double lease_seconds(const lease *l) {
    return l ? l->seconds : 0;
}
