#include "rpc/monitor.h"

#include "base/log.h"
#include "rpc/call.h"

// Overload makes every request slow, and must not be made worse by a flood of lines.
enum { PULSE_MS = 100, SLOW_LINES_PER_PULSE = 2, MILLISECOND = 1000000 };

const uint64_t bucket_bounds[] = {25000,     100000,     250000,     500000,   1000000,
                                  2500000,   5000000,    10000000,   25000000, 50000000,
                                  250000000, 1000000000, 10000000000};

void histogram_add(histogram *h, uint64_t nanoseconds) {
    size_t bucket = 0;
    while (bucket < COUNT_OF(bucket_bounds) && nanoseconds > bucket_bounds[bucket]) bucket++;
    h->counts[bucket]++;
    h->seconds += (double)nanoseconds * 1e-9;
}

static void on_pulse(uv_timer_t *timer) {
    monitor *m = CONTAINER_OF(timer, monitor, pulse);
    uint64_t now = uv_hrtime();
    if (m->pulse_due) histogram_add(&m->loop_delays, now > m->pulse_due ? now - m->pulse_due : 0);
    m->pulse_due = (uv_now(timer->loop) + PULSE_MS) * MILLISECOND;
    m->slow_lines = SLOW_LINES_PER_PULSE;
}

void monitor_start(monitor *m, uv_loop_t *loop) {
    m->slow_lines = SLOW_LINES_PER_PULSE;
    uv_timer_init(loop, &m->pulse);
    uv_timer_start(&m->pulse, on_pulse, PULSE_MS, PULSE_MS);
}

void monitor_stop(monitor *m) {
    uv_close((uv_handle_t *)&m->pulse, NULL);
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
        {"waitedMs", .number = in_milliseconds(c->waited)},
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
    method_stats *tally = &m->by_method[c->method ? c->method->number : 0];
    tally->outcomes[c->error.code]++;
    if (c->method && c->method->access == LISTENS) return;
    uint64_t took = uv_hrtime() - c->submitted_at;
    histogram_add(&tally->durations, took);
    if (is_slow(c, took) && m->slow_lines) {
        log_call(LOG_WARN, "slow request", c, took, m->slow_unlogged);
        m->slow_lines--;
        m->slow_unlogged = 0;
        return;
    }
    m->slow_unlogged += is_slow(c, took);
    if (log_is_enabled(LOG_DEBUG)) log_call(LOG_DEBUG, "request", c, took, 0);
}
