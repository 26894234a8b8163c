#include "rpc/monitor.h"

#include "base/log.h"
#include "rpc/call_private.h"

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

static double in_milliseconds(uint64_t nanoseconds) {
    uint64_t microseconds = nanoseconds / 1000;
    return (double)microseconds / 1000;
}

static void log_call(log_level level, const char *what, const call *c, uint64_t took,
                     uint64_t unlogged) {
    log_field fields[] = {
        {"method", .string = c->method ? c->method->name : ""},
        {"grid", .string = c->slot ? c->slot->name : ""},
        {"code", .string = code_name(c->error.code)},
        {"ms", .number = in_milliseconds(took)},
        {"waitedMs", .number = in_milliseconds(c->private->waited)},
        {"unlogged", .number = (double)unlogged},
    };
    log_entry(level, what, fields, COUNT_OF(fields) - !unlogged);
}

static bool is_slow(const call *c, uint64_t took) {
    uint64_t bound = c->service->settings->slow_request_ms * MILLISECOND;
    return bound && took >= bound;
}

void monitor_answer(const call *c) {
    monitor *m = &c->service->monitor;
    method_stats *stats = &m->by_method[c->method ? c->method->number : 0];
    stats->outcomes[c->error.code]++;
    if (c->method && c->method->access == LISTENS) return;
    uint64_t took = uv_hrtime() - c->private->submitted_at;
    histogram_add(&stats->durations, took);
    if (is_slow(c, took) && m->slow_lines) {
        log_call(LOG_WARN, "slow request", c, took, m->slow_unlogged);
        m->slow_lines--;
        m->slow_unlogged = 0;
        return;
    }
    m->slow_unlogged += is_slow(c, took);
    if (log_is_enabled(LOG_DEBUG)) log_call(LOG_DEBUG, "request", c, took, 0);
}
