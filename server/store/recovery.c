// Runs the calls that bring back what the store holds: bakes, and the changes of the journal. The
// start waits for each in turn up to --recovery-wait-ms. After that a slow call is left running in
// its grid's queue, where later calls and clients' requests wait for it, and the start goes on.
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "store/crashes.h"
#include "store/store_private.h"

enum { SLOW_MS = 50 };

bool recovery_is_running(const store *s) {
    return session_next_call(&s->recovery.session, NULL) != NULL;
}

// Several open changes may run at once. A crash is put down to the oldest.
static void watch_for_crashes(store *s) {
    LIST_EACH(link, &s->open_changes) {
        const call *c = CONTAINER_OF(link, call, change.open_link);
        if (!c->is_recovery) break;
        if (c->change.is_known_new) continue;
        crashes_watch(&s->database.directory, c->change.number);
        if (!s->recovery.has_reached_open)
            log_info("--data-dir: replaying the last changes, from %" PRIu64, c->change.number);
        s->recovery.has_reached_open = true;
        return;
    }
    crashes_unwatch();
}

// To go on would serve a grid that lacks answered changes. The journal is whole, so the daemon ends
// as it would in a kill, and can be started again with other limits.
void recovery_fail(store *s, const failure *cause) {
    if (s->is_loading) {
        fail(&s->recovery.error, cause->code, "%s", cause->message);
        return;
    }
    log_error("--data-dir: %s", cause->message);
    _exit(EXIT_FAILURE);
}

// For a call that left the journal no outcome to judge: a bake, or a change that was not admitted.
static void note_failure(store *s, call *c) {
    recovery *r = &s->recovery;
    if (!c->error.code || c->error.code == CODE_CANCELED) return;
    if (c == r->awaited && !r->error.code) {
        r->error = c->error;
        return;
    }
    failure_prefix(&c->error, "cannot recover \"%s\": ", ((recovery_work *)c->envelope)->name);
    recovery_fail(s, &c->error);
}

static void on_delivered(session *own, call *c) {
    store *s = CONTAINER_OF(own, store, recovery.session);
    recovery *r = &s->recovery;
    const recovery_work *work = c->envelope;
    if (!r->is_abandoned) (c->change.number ? replay_finish : note_failure)(s, c);
    if (!work->is_settled) watch_for_crashes(s);
    resource_slot *slot = world_find(&s->service->world, c->method->kind, work->name);
    if (slot && !s->is_loading) watches_note_loss(s, slot);
    r->settled_calls -= work->is_settled;
    r->expected_bytes -= work->expected_bytes;
    if (c == r->awaited) r->awaited = NULL;
    call_destroy(c);
    if (s->is_loading || recovery_is_running(s)) return;
    families_free(s);
    if (!r->is_abandoned) log_info("--data-dir: every grid has been recovered");
}

// Waiting

static bool is_call_awaited(const store *s) {
    return s->recovery.awaited != NULL;
}

static bool has_settled_calls(const store *s) {
    return s->recovery.settled_calls > 0;
}

static void on_wait_ended(uv_timer_t *timer) {
    (void)timer;
}

// Runs the loop while `condition` holds, up to a time by the loop's clock.
static bool wait_while(store *s, bool (*condition)(const store *), uint64_t end, failure *error) {
    recovery *r = &s->recovery;
    uv_loop_t *loop = s->service->loop;
    while (condition(s) && !r->error.code && !s->service->is_interrupted && uv_now(loop) < end) {
        // It repeats, since a timer that is already due does not wake the turn that it fires in.
        uv_timer_start(&r->timer, on_wait_ended, SLOW_MS, SLOW_MS);
        uv_run(loop, UV_RUN_ONCE);
    }
    uv_timer_stop(&r->timer);
    if (s->service->is_interrupted) return fail(error, CODE_UNAVAILABLE, "the daemon is stopping");
    *error = r->error;
    r->error = (failure){0};
    return !error->code;
}

// Calls that run at once take more memory than they did one after another.
static bool is_memory_short(const service *owner, size_t expected_bytes) {
    return nav_memory_used(owner->memory) + expected_bytes > owner->settings->max_memory / 2;
}

// A call that is behind another, or that may wait for its family's bake, is not worth a short wait.
static uint64_t end_of_wait(const store *s, const call *c) {
    const recovery_work *work = c->envelope;
    if (work->map) return UINT64_MAX; // --maps is about to ask whether the grid has this file
    bool is_behind =
        work->family || (c->slot && c->slot->users > 1) || (c->source && c->source->users > 1);
    uint64_t end = uv_now(s->service->loop) + (is_behind && !c->error.code ? 0 : SLOW_MS);
    return end > s->recovery.deadline ? end : s->recovery.deadline;
}

bool recovery_run(store *s, call *c, failure *error) {
    recovery *r = &s->recovery;
    const recovery_work *work = c->envelope;
    bool is_settled = work->is_settled;
    bool runs_alone = is_memory_short(s->service, r->expected_bytes + work->expected_bytes);
    if (runs_alone && !wait_while(s, has_settled_calls, UINT64_MAX, error)) {
        call_destroy(c);
        return false;
    }
    uv_update_time(s->service->loop);
    c->is_recovery = true;
    r->settled_calls += is_settled;
    r->expected_bytes += work->expected_bytes;
    r->awaited = c;
    call_submit_at_once(c);
    uint64_t end = runs_alone && is_settled ? UINT64_MAX : end_of_wait(s, c);
    if (!is_settled) watch_for_crashes(s);
    calls_run(s->service);
    if (r->awaited) uv_run(s->service->loop, UV_RUN_NOWAIT);
    bool ok = wait_while(s, is_call_awaited, end, error);
    r->awaited = NULL;
    return ok;
}

bool recovery_wait(store *s, failure *error) {
    return wait_while(s, recovery_is_running, s->recovery.deadline, error);
}

void recovery_init(store *s) {
    recovery *r = &s->recovery;
    uv_loop_t *loop = s->service->loop;
    session_init(&r->session, s->service, on_delivered);
    r->families.memory = s->memory;
    uv_update_time(loop);
    r->deadline = uv_now(loop) + s->service->settings->recovery_wait_ms;
    uv_timer_init(loop, &r->timer);
}

static void on_timer_closed(uv_handle_t *timer) {
    CONTAINER_OF(timer, store, recovery.timer)->open_handles--;
}

void recovery_close(store *s) {
    recovery *r = &s->recovery;
    r->is_abandoned = true;
    s->commit.is_wanted = false;
    session_cancel(&r->session, true, CODE_UNAVAILABLE, "the daemon is stopping");
    while (recovery_is_running(s)) uv_run(s->service->loop, UV_RUN_ONCE);
    families_free(s);
    s->open_handles++;
    uv_close((uv_handle_t *)&r->timer, on_timer_closed);
}
