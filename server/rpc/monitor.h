// What the daemon counts and logs about its own work. It belongs to the loop thread.
#pragma once

#include <uv.h>

#include "config/settings.h"
#include "rpc/method.h"

enum { BUCKET_COUNT = 14, MAX_AGENT_EVENT_KINDS = 32 };

// The upper bounds of all buckets but the last, in nanoseconds.
extern const uint64_t bucket_bounds[BUCKET_COUNT - 1];

typedef struct histogram {
    uint64_t counts[BUCKET_COUNT];
    double seconds;
} histogram;

typedef struct method_stats {
    histogram durations;
    uint64_t outcomes[CODE_COUNT];
} method_stats;

typedef struct monitor {
    method_stats by_method[MAX_METHODS + 1]; // by a method's number
    histogram grid_waits, worker_waits, loop_delays;
    uint64_t connections, timeouts, cache_drops;
    uint64_t refusals[MAX_SETTINGS + 1]; // by the limit's row; setting_count is for any other cause
    uint64_t agent_events[MAX_AGENT_EVENT_KINDS];
    uint64_t recording_gaps;
    uint64_t failed_levels; // in the last pass over --maps

    uv_timer_t tick;
    uint64_t tick_due;
    uint64_t slow_lines, slow_unlogged; // lines left in this tick, and requests that got none
} monitor;

void monitor_start(monitor *m, uv_loop_t *loop);
void monitor_stop(monitor *m);

void histogram_add(histogram *h, uint64_t nanoseconds);

// For a client's call that is about to be delivered.
void monitor_answer(const struct call *c);
// The same for one of a batch's calls.
void monitor_batch_call(const struct call *c);

// For a StepCrowd that has made a new tick.
void monitor_agent_events(const struct call *c);
