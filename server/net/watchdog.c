#include "net/watchdog.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>

#include "net/connection.h"

enum { LONGEST_PERIOD_MS = 1000, CHECKS_PER_LIMIT = 4 };

static bool may_idle(const connection *c) {
    return c->protocol && c->protocol->may_idle && c->protocol->may_idle(c);
}

// The kernel holds megabytes, and asks for more only when a third of them have gone. Until then a
// slow reader's progress shows only here.
static uint64_t held_by_kernel(const connection *c) {
    uv_os_fd_t socket;
    int size = 0;
    if (uv_fileno(&c->socket.handle, &socket) == 0) ioctl(socket, SIOCOUTQ, &size);
    return (uint64_t)size;
}

static activity_sample sample_activity(const connection *c) {
    size_t unsent = uv_stream_get_write_queue_size(&c->socket.stream);
    if (unsent)
        return (activity_sample){.activity = READING_REPLIES,
                                 .progress = c->bytes_sent - unsent - held_by_kernel(c)};
    if (c->session.listeners && c->protocol == &http_protocol)
        return (activity_sample){.activity = LISTENING, .progress = c->bytes_sent};
    if (c->is_ending || c->session.submitted > c->session.listeners)
        return (activity_sample){.activity = BUSY};
    uint64_t progress = c->request_count + c->bytes_read / PROGRESS_BYTES;
    if (c->incoming) return (activity_sample){.activity = SENDING_REQUEST, .progress = progress};
    return (activity_sample){.activity = may_idle(c) ? BUSY : IDLE, .progress = progress};
}

static uint64_t timeout_ms(const settings *limits, activity_kind activity) {
    if (activity == BUSY) return UINT64_MAX;
    if (activity == LISTENING) return limits->max_stall_ms / 2;
    return activity == IDLE ? limits->max_idle_ms : limits->max_stall_ms;
}

void watchdog_fail_slow_request(call *request) {
    request->error = (failure){0};
    fail(&request->error, CODE_DEADLINE_EXCEEDED,
         "the request came too slowly: under 64 KiB in %zu ms (see --max-stall-ms)",
         (size_t)request->service->settings->max_stall_ms);
}

static void time_out(connection *c, activity_kind activity) {
    service *s = c->server->service;
    s->monitor.timeouts += activity == SENDING_REQUEST || activity == READING_REPLIES;
    if (activity == IDLE) connection_end(c);
    if (activity == READING_REPLIES) connection_close(c);
    if (activity == LISTENING) http_send_heartbeat(c);
    if (activity != SENDING_REQUEST) return;
    watchdog_fail_slow_request(c->incoming);
    c->protocol->give_up(c);
}

// Time is counted in checks, so that a pause of the daemon's own is not held against a client.
static void check_connections(uv_timer_t *timer) {
    server *s = CONTAINER_OF(timer, server, watchdog);
    LIST_EACH(link, &s->connections) {
        connection *c = CONTAINER_OF(link, connection, link);
        if (c->is_closed) continue;
        if (c->protocol && c->protocol->check_stalls)
            c->protocol->check_stalls(c, uv_timer_get_repeat(timer));
        activity_sample now = sample_activity(c);
        if (now.activity == c->last_sample.activity && now.progress == c->last_sample.progress)
            now.unchanged_ms = c->last_sample.unchanged_ms + uv_timer_get_repeat(timer);
        c->last_sample = now;
        if (now.unchanged_ms >= timeout_ms(s->service->settings, now.activity))
            time_out(c, now.activity);
    }
}

void watchdog_start(server *s) {
    const settings *limits = s->service->settings;
    uint64_t shortest =
        limits->max_idle_ms < limits->max_stall_ms ? limits->max_idle_ms : limits->max_stall_ms;
    uint64_t period = shortest / CHECKS_PER_LIMIT;
    if (period > LONGEST_PERIOD_MS) period = LONGEST_PERIOD_MS;
    uv_timer_init(s->service->loop, &s->watchdog);
    uv_timer_start(&s->watchdog, check_connections, period, period);
}
