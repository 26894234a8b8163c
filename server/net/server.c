#include "net/server.h"

#include "base/log.h"
#include "net/connection.h"
#include "net/listener.h"

enum { ACCEPT_RETRY_MS = 20, WARNING_PAUSE_MS = 10000 };

static void retry_accepting(uv_timer_t *timer);

static void warn_of_refusal(server *s, const char *why) {
    uint64_t now = uv_now(s->service->loop);
    if (now < s->quiet_until) return;
    s->quiet_until = now + WARNING_PAUSE_MS;
    log_warn("cannot accept a client: %s", why);
}

// A client that cannot be taken now stays in the kernel's backlog: libuv stops listening until it
// has been accepted.
static void accept_client(listener *l) {
    server *s = l->server;
    bool is_full = s->connection_count >= s->service->settings->max_connections;
    l->has_waiting_client = is_full || !connection_accept(s, &l->socket.stream);
    s->service->monitor.connections = s->connection_count;
    if (!l->has_waiting_client) return;
    warn_of_refusal(s, is_full ? "see --max-connections" : "see --max-memory");
    if (!is_full) service_drop_caches(s->service);
    uv_timer_start(&s->timer, retry_accepting, ACCEPT_RETRY_MS, 0);
}

static void retry_accepting(uv_timer_t *timer) {
    server *s = CONTAINER_OF(timer, server, timer);
    for (size_t i = 0; i < s->listener_count; i++)
        if (s->listeners[i].has_waiting_client) accept_client(&s->listeners[i]);
}

// When descriptors run out, libuv drops the waiting clients itself and goes on listening.
static void on_client(uv_stream_t *stream, int status) {
    listener *l = CONTAINER_OF(stream, listener, socket.stream);
    if (status == 0)
        accept_client(l);
    else
        warn_of_refusal(l->server, uv_strerror(status));
}

static void end_turn(uv_prepare_t *handle) {
    server *s = CONTAINER_OF(handle, server, turn_end);
    for (list *link; (link = list_take(&s->to_update));)
        connection_update(CONTAINER_OF(link, connection, update_link));
    block_cache_clear(&s->grpc_blocks);
}

bool server_start(server *s, service *backend, failure *error) {
    memset(s, 0, offsetof(server, read_buffer));
    s->service = backend;
    s->grpc_blocks.memory = backend->memory;
    list_init(&s->connections);
    list_init(&s->to_update);
    uv_timer_init(backend->loop, &s->timer);
    uv_prepare_init(backend->loop, &s->turn_end);
    uv_prepare_start(&s->turn_end, end_turn);
    watchdog_start(s);

    const text_list *addresses = &backend->settings->listen;
    for (size_t i = 0; i < addresses->count; i++) {
        listener *l = &s->listeners[s->listener_count++];
        l->server = s;
        if (!listener_open(l, backend->loop, addresses->items[i], on_client, error)) return false;
    }
    return true;
}

static void finish_if_idle(server *s) {
    if (!s->is_stopping || s->connection_count) return;
    uv_close((uv_handle_t *)&s->timer, NULL);
    uv_close((uv_handle_t *)&s->turn_end, NULL);
    uv_close((uv_handle_t *)&s->watchdog, NULL);
    block_cache_clear(&s->grpc_blocks);
    uv_stop(s->service->loop);
}

void server_forget(server *s) {
    s->service->monitor.connections = --s->connection_count;
    finish_if_idle(s);
}

static void abort_connections(uv_timer_t *timer) {
    server *s = CONTAINER_OF(timer, server, timer);
    LIST_EACH(link, &s->connections) connection_abort(CONTAINER_OF(link, connection, link));
}

void server_stop(server *s) {
    if (s->is_stopping) {
        abort_connections(&s->timer);
        return;
    }
    s->is_stopping = true;
    for (size_t i = 0; i < s->listener_count; i++) listener_close(&s->listeners[i]);
    LIST_EACH(link, &s->connections) connection_end(CONTAINER_OF(link, connection, link));
    uv_timer_start(&s->timer, abort_connections, s->service->settings->stop_timeout_ms, 0);
    finish_if_idle(s);
}
