#include "net/connection.h"

#include "rpc/events.h"
#include "rpc/reserve.h"

enum {
    // A client that has closed looks the same as one that has only finished sending. Its reads get
    // this long before they are cancelled.
    HANG_UP_GRACE_MS = 250,
    // Closing with input unread resets the connection, which can destroy our last reply on its way.
    // So the client gets this long to close first.
    LINGER_MS = 1000,
    LARGEST_COPIED = 32 << 10,
    LARGEST_GROWN = 1 << 20,
    KEEP_ALIVE_SECONDS = 60,
};

typedef struct pending_write {
    uv_write_t request;
    buffer bytes;
} pending_write;

void connection_schedule_update(connection *c) {
    if (!list_is_linked(&c->update_link)) list_append(&c->server->to_update, &c->update_link);
}

static void free_if_unused(connection *c) {
    if (c->open_handles || !list_is_empty(&c->session.calls)) return;
    server *s = c->server;
    list_remove(&c->link);
    list_remove(&c->update_link);
    if (c->protocol && c->protocol->destroy) c->protocol->destroy(c);
    buffer_free(&c->scratch);
    buffer_free(&c->output);
    buffer_free(&c->backlog);
    nav_free(c);
    server_forget(s);
}

static void on_handle_closed(uv_handle_t *handle) {
    connection *c = handle->data;
    c->open_handles--;
    free_if_unused(c);
}

void connection_close(connection *c) {
    if (c->is_closed) return;
    c->is_closed = c->is_ending = true;
    uv_close(&c->socket.handle, on_handle_closed);
    uv_close((uv_handle_t *)&c->timer, on_handle_closed);
    connection_schedule_update(c);
}

static void close_on_timer(uv_timer_t *timer) {
    connection_close(timer->data);
}

// A write that arrived whole is still applied: its sender cannot know whether it was.
static void cancel_reads(uv_timer_t *timer) {
    connection *c = timer->data;
    session_cancel(&c->session, false, CODE_CANCELED, "the client closed the connection");
}

void connection_end(connection *c) {
    c->is_ending = true;
    connection_schedule_update(c);
}

void connection_hang_up(connection *c) {
    c->has_hung_up = true;
    connection_end(c);
    cancel_reads(&c->timer);
}

void connection_abort(connection *c) {
    connection_end(c);
    session_cancel(&c->session, true, CODE_UNAVAILABLE, "the daemon is stopping");
    if (!c->is_closed) uv_timer_start(&c->timer, close_on_timer, HANG_UP_GRACE_MS, 0);
    c->is_aborted = true;
}

// Writing

static void on_written(uv_write_t *request, int status) {
    pending_write *pending = CONTAINER_OF(request, pending_write, request);
    connection *c = request->handle->data;
    c->bytes_queued -= pending->bytes.size;
    buffer_free(&pending->bytes);
    nav_free(pending);
    if (status) connection_close(c);
    connection_schedule_update(c);
}

static bool queue_write(connection *c, buffer *bytes, size_t sent) {
    pending_write *pending = nav_alloc(bytes->memory, sizeof *pending);
    if (!pending) return false;
    uv_buf_t rest = {.base = bytes->data + sent, .len = bytes->size - sent};
    if (uv_write(&pending->request, &c->socket.stream, &rest, 1, on_written) != 0) {
        nav_free(pending);
        return false;
    }
    c->bytes_queued += bytes->size;
    pending->bytes = *bytes;
    *bytes = (buffer){.memory = bytes->memory};
    return true;
}

static bool write_bytes(connection *c, buffer *bytes) {
    uv_buf_t all = {.base = bytes->data, .len = bytes->size};
    c->bytes_sent += bytes->size;
    int sent = uv_try_write(&c->socket.stream, &all, 1);
    if (sent == UV_EAGAIN) sent = 0;
    return sent >= 0 && ((size_t)sent == bytes->size || queue_write(c, bytes, (size_t)sent));
}

static void flush(connection *c, buffer *bytes) {
    if (bytes->failed || (bytes->size && !c->is_closed && !write_bytes(c, bytes)))
        connection_close(c);
    buffer_clear(bytes);
}

// When more is to follow, the write goes through libuv's queue. Its callback then brings the next
// update, in a later turn of the loop.
static void write_output(connection *c) {
    c->has_more_output =
        !c->is_closed && c->protocol && c->protocol->produce && c->protocol->produce(c);
    if (c->has_more_output && c->output.size && !c->output.failed && !c->is_closed) {
        c->bytes_sent += c->output.size;
        if (!queue_write(c, &c->output, 0)) connection_close(c);
    }
    flush(c, &c->output);
}

void connection_send(connection *c, buffer *body) {
    if (body->size <= LARGEST_COPIED && !body->failed) {
        buffer_append(&c->output, body->data, body->size);
        return;
    }
    flush(c, &c->output);
    flush(c, body);
}

static void deliver(session *s, call *finished) {
    connection *c = CONTAINER_OF(s, connection, session);
    c->protocol->answer(c, finished);
    connection_schedule_update(c);
}

static bool can_send(const connection *c, size_t held_back) {
    size_t unsent = c->output.size + c->bytes_queued;
    return unsent + held_back < c->server->service->settings->max_unsent;
}

static bool can_answer(session *s) {
    const connection *c = CONTAINER_OF(s, connection, session);
    return can_send(c, c->bytes_held + s->reserved_reply_bytes);
}

static bool can_push(session *s, const call *open) {
    const connection *c = CONTAINER_OF(s, connection, session);
    return can_send(c, c->bytes_held + open->output.size);
}

static void push(session *s, call *open, const message *event) {
    connection *c = CONTAINER_OF(s, connection, session);
    c->protocol->push(c, open, event);
    connection_schedule_update(c);
}

// Reading

call *connection_create_call(connection *c, size_t envelope_size) {
    call *request = call_create(&c->session, envelope_size);
    if (request) return request;
    service_drop_caches(c->server->service);
    return call_create(&c->session, envelope_size);
}

bool connection_begin_request(connection *c, size_t envelope_size) {
    if (!c->incoming) c->incoming = connection_create_call(c, envelope_size);
    if (!c->incoming) connection_end(c);
    return c->incoming != NULL;
}

static bool reserve_for_request(const call *request, buffer *bytes, size_t size) {
    if (bytes->size + size <= LARGEST_COPIED) return buffer_reserve(bytes, size);
    call_gate gate;
    call_gate_open(&gate, request);
    bool has_room = buffer_reserve(bytes, size);
    call_gate_close(&gate);
    return has_room;
}

static void make_room(call *request, buffer *bytes, size_t size) {
    if (bytes->failed || reserve_for_request(request, bytes, size)) return;
    service_drop_caches(request->service);
    bytes->failed = false;
    reserve_for_request(request, bytes, size);
}

// Growing copies, which the loop cannot afford for a large body. So once a client has shown that it
// is really sending one, room is made for all of it, or else it is kept in parts.
void connection_gather(call *request, text piece, size_t total) {
    buffer *bytes = &request->received;
    if (!total && bytes->size >= LARGEST_GROWN && !bytes->failed) call_store_body_part(request);
    bool needs_all = bytes->size > LARGEST_COPIED && total > bytes->capacity;
    make_room(request, bytes, needs_all ? total - bytes->size : piece.size);
    buffer_append(bytes, piece.data, piece.size);
}

void connection_drop_request(connection *c) {
    if (c->incoming) call_destroy(c->incoming);
    c->incoming = NULL;
}

void connection_submit_call(connection *c, call *request, uint64_t timeout_ms) {
    c->request_count++;
    if (request->received.failed) fail_memory(&request->error);
    call_submit(request, timeout_ms);
}

void connection_submit(connection *c, uint64_t timeout_ms) {
    call *request = c->incoming;
    c->incoming = NULL;
    connection_submit_call(c, request, timeout_ms);
}

static bool takes_input(const connection *c) {
    return !c->is_ending ||
           (c->protocol && c->protocol->produce && !c->is_flushing && !c->is_closed);
}

static bool has_room(const connection *c) {
    const settings *limits = c->server->service->settings;
    if (c->protocol && c->protocol->has_room && !c->protocol->has_room(c)) return false;
    return c->session.submitted - c->session.listeners < limits->max_pipeline && can_send(c, 0);
}

void connection_switch(connection *c, const protocol *next) {
    c->protocol = next;
    next->open(c);
}

// Returns the input that has to wait.
static text parse(connection *c, text input) {
    if (!c->protocol)
        connection_switch(c,
                          input.data[0] == STREAM_PREAMBLE[0] ? &stream_protocol : &http_protocol);
    while (input.size && takes_input(c) && has_room(c)) {
        size_t taken = c->protocol->receive(c, input);
        input = (text){input.data + taken, input.size - taken};
    }
    return takes_input(c) ? input : (text){0};
}

static void parse_backlog(connection *c) {
    text rest = parse(c, buffer_text(&c->backlog));
    if (rest.size) memmove(c->backlog.data, rest.data, rest.size);
    c->backlog.size = rest.size;
}

static void provide_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *room) {
    (void)suggested;
    server *s = ((connection *)handle->data)->server;
    *room = uv_buf_init(s->read_buffer, sizeof s->read_buffer);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room);

static void set_reading(connection *c, bool wanted) {
    if (wanted == c->is_reading || c->is_closed) return;
    c->is_reading = wanted;
    if (!wanted)
        uv_read_stop(&c->socket.stream);
    else if (uv_read_start(&c->socket.stream, provide_buffer, on_read) != 0)
        connection_close(c);
}

static void on_peer_end(connection *c) {
    c->has_peer_ended = true;
    connection_end(c);
    if (!c->is_aborted) uv_timer_start(&c->timer, cancel_reads, HANG_UP_GRACE_MS, 0);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room) {
    connection *c = stream->data;
    connection_schedule_update(c);
    if (size == UV_EOF) on_peer_end(c);
    if (size < 0 && size != UV_EOF) connection_close(c);
    if (size <= 0) return;
    c->bytes_read += (size_t)size;
    text rest = parse(c, (text){room->base, (size_t)size});
    buffer_append(&c->backlog, rest.data, rest.size);
    if (c->backlog.failed) connection_end(c);
    if (c->backlog.failed && takes_input(c)) connection_close(c); // some of it is lost
    // libuv would go on reading a full socket while every other client waits.
    if (rest.size || (size_t)size == room->len) set_reading(c, false);
}

// Closing

static void on_shut_down(uv_shutdown_t *request, int status) {
    connection *c = request->handle->data;
    c->is_flushed = true;
    connection_schedule_update(c);
    if (status || c->server->is_stopping)
        connection_close(c);
    else if (!c->is_closed)
        uv_timer_start(&c->timer, close_on_timer, LINGER_MS, 0);
}

// Over HTTP a listener is the connection's last request, and lasts until the client hangs up.
static void end_listeners(connection *c) {
    if (c->server->is_stopping)
        session_cancel_listeners(&c->session, CODE_UNAVAILABLE, "the daemon is stopping");
    else if (c->protocol != &http_protocol)
        session_cancel_listeners(&c->session, CODE_CANCELED, "the connection is closing");
}

static void end_requests(connection *c) {
    connection_drop_request(c);
    if (c->session.listeners) end_listeners(c);
    if (c->protocol && c->protocol->end) c->protocol->end(c);
}

static void wind_down(connection *c) {
    connection_drop_request(c);
    if (c->is_closed || !list_is_empty(&c->session.calls)) return;
    if (c->has_more_output || (c->bytes_held && !c->has_hung_up && !c->has_peer_ended)) return;
    if (c->is_flushed && c->has_peer_ended) connection_close(c);
    if (c->is_flushing) return;
    c->is_flushing = true;
    if (uv_shutdown(&c->shutdown, &c->socket.stream, on_shut_down) != 0) connection_close(c);
}

void connection_update(connection *c) {
    if (c->is_ending) end_requests(c);
    write_output(c);
    events_catch_up(&c->session);
    if (session_resume(&c->session)) {
        connection_schedule_update(c);
        return;
    }
    if (c->backlog.size && (!takes_input(c) || has_room(c))) {
        parse_backlog(c);
        connection_schedule_update(c);
        return;
    }
    if (c->is_ending && !list_is_linked(&c->update_link)) wind_down(c);
    set_reading(c, !c->has_peer_ended && !c->backlog.size);
    if (!c->is_closed) return;
    if (!c->is_abandoned) cancel_reads(&c->timer);
    c->is_abandoned = true;
    free_if_unused(c);
}

bool connection_accept(server *s, uv_stream_t *from) {
    nav_memory *memory = s->service->memory;
    connection *c = nav_alloc(memory, sizeof *c);
    if (!c) return false;
    *c = (connection){.server = s, .open_handles = 2};
    c->scratch = c->output = c->backlog = (buffer){.memory = memory};
    session_init(&c->session, s->service, deliver);
    c->session.peer = c->peer;
    c->session.can_send = can_answer;
    c->session.can_push = can_push;
    c->session.push = push;
    list_init(&c->update_link);
    list_append(&s->connections, &c->link);
    s->connection_count++;

    if (from->type == UV_TCP)
        uv_tcp_init(from->loop, &c->socket.tcp);
    else
        uv_pipe_init(from->loop, &c->socket.pipe, 0);
    uv_timer_init(from->loop, &c->timer);
    c->socket.handle.data = c->timer.data = c;
    if (uv_accept(from, &c->socket.stream) != 0) connection_close(c);
    name_peer(&c->socket.handle, c->peer);
    if (from->type == UV_TCP && !c->is_closed) {
        uv_tcp_nodelay(&c->socket.tcp, 1);
        uv_tcp_keepalive(&c->socket.tcp, 1, KEEP_ALIVE_SECONDS);
    }
    set_reading(c, true);
    return true;
}
