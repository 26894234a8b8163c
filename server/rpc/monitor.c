#include "rpc/monitor.h"

#include "rpc/call_private.h"
#include "rpc/request_log.h"

// Overload makes every request slow, and must not be made worse by a flood of lines.
enum { TICK_MS = 100, SLOW_LINES_PER_TICK = 2, MILLISECOND = 1000000 };

const uint64_t bucket_bounds[] = {25000,     100000,     250000,     500000,   1000000,
                                  2500000,   5000000,    10000000,   25000000, 50000000,
                                  250000000, 1000000000, 10000000000};

void histogram_add(histogram *h, uint64_t nanoseconds) {
    size_t bucket = 0;
    while (bucket < COUNT_OF(bucket_bounds) && nanoseconds > bucket_bounds[bucket]) bucket++;
    h->counts[bucket]++;
    h->seconds += (double)nanoseconds * 1e-9;
}

static void on_tick(uv_timer_t *timer) {
    monitor *m = CONTAINER_OF(timer, monitor, tick);
    uint64_t now = uv_hrtime();
    if (m->tick_due) histogram_add(&m->loop_delays, now > m->tick_due ? now - m->tick_due : 0);
    m->tick_due = (uv_now(timer->loop) + TICK_MS) * MILLISECOND;
    m->slow_lines = SLOW_LINES_PER_TICK;
}

void monitor_start(monitor *m, uv_loop_t *loop) {
    m->slow_lines = SLOW_LINES_PER_TICK;
    uv_timer_init(loop, &m->tick);
    uv_timer_start(&m->tick, on_tick, TICK_MS, TICK_MS);
}

void monitor_stop(monitor *m) {
    uv_close((uv_handle_t *)&m->tick, NULL);
}

// The message of such a refusal names the setting, after any text of the user's.
static size_t limit_named_in(const char *refusal) {
    const char *name = NULL;
    for (const char *at = refusal; (at = strstr(at, "--max-")); at++) name = at + strlen("--");
    text flag = {name, name ? strspn(name, "abcdefghijklmnopqrstuvwxyz-") : 0};
    size_t row = 0;
    while (row < setting_count && !text_is(flag, setting_table[row].name)) row++;
    return row;
}

static void count_refusal(const call *c) {
    if (c->error.code == CODE_RESOURCE_EXHAUSTED)
        c->service->monitor.refusals[limit_named_in(c->error.message)]++;
}

void monitor_batch_call(const call *c) {
    if (!c->session->can_send) return;
    count_refusal(c);
    slowest_call *slowest = &c->parent->private->slowest;
    uint64_t took = c->private->began_at ? uv_hrtime() - c->private->began_at : 0;
    if (took > slowest->took) *slowest = (slowest_call){c->method, c->request, took};
}

void monitor_agent_events(const call *c) {
    if (!c->session->can_send) return;
    const Navd__V1__Crowd *reply = c->reply;
    for (size_t i = 0; i < reply->n_events; i++)
        c->service->monitor.agent_events[reply->events[i]->kind]++;
}

static bool is_slow(const call *c, uint64_t took) {
    uint64_t bound = c->service->settings->slow_request_ms * MILLISECOND;
    return bound && took >= bound;
}

void monitor_answer(const call *c) {
    monitor *m = &c->service->monitor;
    method_stats *stats = &m->by_method[c->method ? c->method->number : 0];
    stats->outcomes[c->error.code]++;
    count_refusal(c);
    if (c->method && c->method->access == LISTENS) return;
    c->service->answered_at = uv_hrtime();
    uint64_t took = c->service->answered_at - c->private->submitted_at;
    histogram_add(&stats->durations, took);
    if (is_slow(c, took) && m->slow_lines) {
        log_request(LOG_WARN, "slow request", c, took, m->slow_unlogged);
        m->slow_lines--;
        m->slow_unlogged = 0;
        return;
    }
    m->slow_unlogged += is_slow(c, took);
    if (log_is_enabled(LOG_DEBUG)) log_request(LOG_DEBUG, "request", c, took, 0);
}
