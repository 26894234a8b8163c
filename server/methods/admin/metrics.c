// GetMetrics: the monitor's counts, in Prometheus's text format. No label holds a user's text.
#include <inttypes.h>

#include "methods/handlers.h"

enum { LINE_SIZE = 256, LABELS_SIZE = 96 };

static void emit(buffer *out, const char *format, ...) PRINTF_LIKE(2);

static void emit(buffer *out, const char *format, ...) {
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    buffer_append_string(out, line);
}

static void declare(buffer *out, const char *name, const char *type, const char *help) {
    emit(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_single(buffer *out, const char *name, uint64_t value, const char *help) {
    declare(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    emit(out, "%s %" PRIu64 "\n", name, value);
}

static void write_histogram(buffer *out, const char *name, const char *label, const histogram *h) {
    uint64_t count = 0;
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        char bound[16] = "+Inf", braced[LABELS_SIZE];
        if (i < COUNT_OF(bucket_bounds))
            snprintf(bound, sizeof bound, "%g", (double)bucket_bounds[i] / 1e9);
        snprintf(braced, sizeof braced, "{%s%sle=\"%s\"}", label, *label ? "," : "", bound);
        emit(out, "%s_bucket%s %" PRIu64 "\n", name, braced, count += h->counts[i]);
    }
    const char *open = *label ? "{" : "", *close = *label ? "}" : "";
    emit(out, "%s_sum%s%s%s %.9f\n", name, open, label, close, h->seconds);
    emit(out, "%s_count%s%s%s %" PRIu64 "\n", name, open, label, close, count);
}

typedef void stats_writer(buffer *, const char *name, const char *label, const method_stats *);

static uint64_t request_count(const method_stats *stats) {
    uint64_t count = 0;
    for (size_t i = 0; i < CODE_COUNT; i++) count += stats->outcomes[i];
    return count;
}

static void write_requests(buffer *out, const char *name, const char *label,
                           const method_stats *stats) {
    emit(out, "%s{%s} %" PRIu64 "\n", name, label, request_count(stats));
}

static void write_errors(buffer *out, const char *name, const char *label,
                         const method_stats *stats) {
    for (code each = CODE_OK + 1; each < CODE_COUNT; each++)
        if (stats->outcomes[each])
            emit(out, "%s{%s,code=\"%s\"} %" PRIu64 "\n", name, label, code_name(each),
                 stats->outcomes[each]);
}

static void write_durations(buffer *out, const char *name, const char *label,
                            const method_stats *stats) {
    if (request_count(stats)) write_histogram(out, name, label, &stats->durations);
}

static void write_by_method(buffer *out, const monitor *m, const char *name, stats_writer *write,
                            const char *help) {
    declare(out, name, write == write_durations ? "histogram" : "counter", help);
    for (size_t number = 0; number <= method_count; number++) {
        char label[LABELS_SIZE / 2];
        snprintf(label, sizeof label, "method=\"%s\"", number ? methods[number - 1].name : "other");
        write(out, name, label, &m->by_method[number]);
    }
}

static void write_work(buffer *out, const monitor *m) {
    write_by_method(out, m, "navd_requests_total", write_requests, "Requests answered.");
    write_by_method(out, m, "navd_errors_total", write_errors, "Requests that failed.");
    write_by_method(out, m, "navd_request_duration_seconds", write_durations,
                    "From a request's last byte until its answer is ready.");
    const char *waits = "navd_queue_wait_seconds", *delays = "navd_loop_delay_seconds";
    declare(out, waits, "histogram", "Waits for a turn on a grid, or for a worker.");
    write_histogram(out, waits, "queue=\"grid\"", &m->grid_waits);
    write_histogram(out, waits, "queue=\"workers\"", &m->worker_waits);
    declare(out, delays, "histogram", "How late the event loop runs a timer.");
    write_histogram(out, delays, "", &m->loop_delays);
}

// These limits make a client wait, or make the daemon forget something, and so refuse nothing.
static bool can_refuse(const setting *row) {
    static const char *const others[] = {"max-connections",  "max-pipeline", "max-unsent",
                                         "max-idle-ms",      "max-stall-ms", "max-request-ids",
                                         "max-kept-replies", "max-nesting",  "max-record"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(row->name, others[i]) == 0) return false;
    return strncmp(row->name, "max-", strlen("max-")) == 0;
}

// Counters that are still 0 are written too, so that an alert sees their first rise.
static void write_refusals(buffer *out, const monitor *m) {
    const char *name = "navd_refusals_total";
    declare(out, name, "counter", "Requests, and calls of batches, refused by a limit.");
    for (size_t i = 0; i <= setting_count; i++)
        if (i == setting_count || m->refusals[i] || can_refuse(&setting_table[i]))
            emit(out, "%s{limit=\"%s\"} %" PRIu64 "\n", name,
                 i < setting_count ? setting_table[i].name : "other", m->refusals[i]);
}

static void write_crowds(buffer *out, const service *s) {
    uint64_t crowds = 0, agents = 0;
    for (resource_slot *slot = NULL; (slot = world_next(&s->world, RESOURCE_GRID, slot));) {
        crowds += slot->crowds.entries.count;
        for (const table_item *item = NULL; (item = table_next(&slot->crowds.entries, item));)
            agents += nav_crowd_statistics(name_map_find(&slot->crowds, item->name)).agents;
    }
    write_single(out, "navd_crowds", crowds, "Crowds.");
    write_single(out, "navd_agents", agents, "Agents in all crowds.");
    const char *name = "navd_agent_events_total";
    declare(out, name, "counter", "Events that crowds' steps reported, such as STUCK.");
    const ProtobufCEnumDescriptor *kinds = &navd__v1__agent_event__kind__descriptor;
    for (unsigned i = 1; i < kinds->n_values; i++)
        emit(out, "%s{kind=\"%s\"} %" PRIu64 "\n", name, kinds->values[i].name,
             s->monitor.agent_events[kinds->values[i].value]);
}

static void write_state(buffer *out, const service *s) {
    const monitor *m = &s->monitor;
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    write_single(out, "process_resident_memory_bytes", resident, "Resident memory.");
    write_single(out, "navd_memory_bytes", nav_memory_used(s->memory), "Memory in use.");
    write_single(out, "navd_memory_limit_bytes", s->settings->max_memory, "Its limit, or 0.");
    write_single(out, "navd_cache_drops_total", m->cache_drops, "Times that caches made room.");
    write_single(out, "navd_grids", s->world.counts[RESOURCE_GRID], "Grids.");
    write_single(out, "navd_connections", m->connections, "Open connections.");
    write_single(out, "navd_timeouts_total", m->timeouts, "Connections closed as stalled.");
    write_single(out, "navd_listeners", s->listener_count, "Open event streams.");
    write_single(out, "navd_workers", s->pool.worker_count, "Search threads.");
    write_single(out, "navd_failed_levels", m->failed_levels, "Map files that did not reload.");
    write_single(out, "navd_recording_gaps_total", m->recording_gaps,
                 "Times that a grid went unrecorded.");
    declare(out, "navd_build_info", "gauge", "The version and the SIMD level.");
    emit(out, "navd_build_info{version=\"" NAVD_VERSION "\",simd=\"%s\"} 1\n",
         nav_simd_name(s->searches.simd));
}

void get_metrics(call *c) {
    Navd__V1__GetMetricsResponse *reply = c->reply;
    buffer out = {.memory = c->service->memory};
    write_work(&out, &c->service->monitor);
    write_state(&out, c->service);
    write_refusals(&out, &c->service->monitor);
    write_crowds(&out, c->service);
    reply->content_type = "text/plain; version=0.0.4; charset=utf-8";
    reply->data = (ProtobufCBinaryData){out.size, arena_copy(&c->arena, out.data, out.size)};
    if (out.failed || !reply->data.data) fail_memory(&c->error);
    buffer_free(&out);
}
