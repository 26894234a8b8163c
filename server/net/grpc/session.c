// An HTTP/2 connection: its settings, its input and output, and its end.
#include "net/connection.h"

enum {
    STREAM_WINDOW = 1 << 20,
    CONNECTION_WINDOW = 16 << 20,
    LARGEST_PARSED = 16 << 10, // between two looks at the connection's limits
    LARGEST_WRITE = 256 << 10, // so that copying a large reply does not hold up the loop
    FRAMES_PER_STREAM = 4,     // that may wait in nghttp2 before the client is no longer read
    FRAMES_PER_CONNECTION = 1024,
};

// Opening

static nghttp2_session *create_session(connection *c) {
    nghttp2_mem allocator = block_cache_allocator(&c->server->grpc_blocks);
    nghttp2_session_callbacks *callbacks = NULL;
    nghttp2_option *options = NULL;
    nghttp2_session *http2 = NULL;
    if (nghttp2_session_callbacks_new(&callbacks) == 0 && nghttp2_option_new(&options) == 0) {
        grpc_set_callbacks(callbacks);
        nghttp2_option_set_no_recv_client_magic(options, 1); // llhttp has read it
        nghttp2_option_set_no_closed_streams(options, 1);
        if (nghttp2_session_server_new3(&http2, callbacks, c, options, &allocator) != 0)
            http2 = NULL;
    }
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);
    return http2;
}

static void open_grpc(connection *c) {
    const settings *limits = c->server->service->settings;
    nghttp2_settings_entry entries[] = {
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, (uint32_t)limits->max_pipeline},
        {NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, (uint32_t)limits->max_header},
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, STREAM_WINDOW},
    };
    nghttp2_session *http2 = create_session(c);
    c->grpc = (grpc_state){.http2 = http2};
    list_init(&c->grpc.streams);
    if (!http2 ||
        nghttp2_submit_settings(http2, NGHTTP2_FLAG_NONE, entries, COUNT_OF(entries)) != 0 ||
        nghttp2_session_set_local_window_size(http2, NGHTTP2_FLAG_NONE, 0, CONNECTION_WINDOW) != 0)
        connection_close(c);
}

// Reading and writing

static void take_frames(connection *c) {
    while (c->output.size + c->bytes_queued < LARGEST_WRITE && !c->is_closed) {
        const uint8_t *frame;
        ssize_t size = nghttp2_session_mem_send(c->grpc.http2, &frame);
        if (size < 0 || c->output.failed) connection_close(c);
        if (size <= 0) break;
        buffer_append(&c->output, frame, (size_t)size);
    }
}

// The streams that were answered at once are ended now, while their memory is in cache.
static size_t receive(connection *c, text input) {
    if (input.size > LARGEST_PARSED) input.size = LARGEST_PARSED;
    nghttp2_session *http2 = c->grpc.http2;
    if (nghttp2_session_mem_recv(http2, (const uint8_t *)input.data, input.size) < 0)
        connection_close(c);
    take_frames(c);
    return input.size;
}

static bool has_room(const connection *c) {
    size_t most = FRAMES_PER_STREAM * c->server->service->settings->max_pipeline;
    return nghttp2_session_get_outbound_queue_size(c->grpc.http2) < most + FRAMES_PER_CONNECTION;
}

static bool produce(connection *c) {
    nghttp2_session *http2 = c->grpc.http2;
    take_frames(c);
    bool wants_write = nghttp2_session_want_write(http2);
    if (!c->grpc.is_over && !wants_write && !nghttp2_session_want_read(http2)) {
        c->grpc.is_over = true;
        connection_hang_up(c);
    }
    return wants_write && c->output.size + c->bytes_queued >= LARGEST_WRITE;
}

// Ending

static bool is_receiving(const grpc_stream *s) {
    return s->incoming && !s->connection->backlog.size;
}

// The watchdog itself looks after a client that does not read its socket.
static bool waits_for_window(const grpc_stream *s) {
    return grpc_unsent_size(s) && !s->connection->bytes_queued;
}

static void check_stall(grpc_stream *s, uint64_t elapsed_ms) {
    service *backend = s->connection->server->service;
    bool has_moved = s->progress - s->last_progress >= (s->incoming ? PROGRESS_BYTES : 1);
    if (has_moved || !(is_receiving(s) || waits_for_window(s))) {
        s->last_progress = s->progress;
        s->stalled_ms = 0;
        return;
    }
    // The stall may have begun just before the first check that saw it.
    s->stalled_ms += elapsed_ms;
    if (s->stalled_ms <= backend->settings->max_stall_ms) return;
    s->stalled_ms = 0;
    backend->monitor.timeouts++;
    if (s->incoming) {
        watchdog_fail_slow_request(s->incoming);
        grpc_refuse(s);
    } else {
        grpc_reset(s, NGHTTP2_ENHANCE_YOUR_CALM);
    }
}

static void check_stalls(connection *c, uint64_t elapsed_ms) {
    LIST_EACH(link, &c->grpc.streams)
    check_stall(CONTAINER_OF(link, grpc_stream, link), elapsed_ms);
}

// A channel that is closed for idling connects again when it is next used.
static bool may_idle(const connection *c) {
    LIST_EACH(link, &c->grpc.streams) {
        const grpc_stream *s = CONTAINER_OF(link, grpc_stream, link);
        if (access_is_granted(c->server->service->settings, s->head.token)) return true;
    }
    return false;
}

// A stream that is refused has had no effect, so its client may safely try it elsewhere.
static void end_stream(grpc_stream *s) {
    if (s->head.method == &grpc_reflection || !s->is_request_over)
        grpc_reset(s, NGHTTP2_REFUSED_STREAM);
    else if (s->head.method == &grpc_health_watch)
        grpc_end_watch(s, s->connection->server->is_stopping);
}

static void end(connection *c) {
    nghttp2_session *http2 = c->grpc.http2;
    if (!http2 || c->grpc.has_sent_goaway) return;
    c->grpc.has_sent_goaway = true;
    LIST_EACH(link, &c->grpc.streams) end_stream(CONTAINER_OF(link, grpc_stream, link));
    int32_t last = nghttp2_session_get_last_proc_stream_id(http2);
    if (!c->grpc.is_over &&
        nghttp2_submit_goaway(http2, NGHTTP2_FLAG_NONE, last, NGHTTP2_NO_ERROR, NULL, 0) != 0)
        connection_close(c);
}

static void destroy(connection *c) {
    nghttp2_session_del(c->grpc.http2);
    LIST_EACH(link, &c->grpc.streams) grpc_destroy_stream(CONTAINER_OF(link, grpc_stream, link));
}

const protocol grpc_protocol = {
    .open = open_grpc,
    .receive = receive,
    .answer = grpc_answer,
    .push = grpc_push,
    .may_idle = may_idle,
    .end = end,
    .destroy = destroy,
    .produce = produce,
    .has_room = has_room,
    .check_stalls = check_stalls,
};
