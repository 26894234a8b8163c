// The lives of a connection's streams, as nghttp2 reports them.
#include "net/connection.h"

static grpc_stream *find_stream(nghttp2_session *http2, int32_t id) {
    return nghttp2_session_get_stream_user_data(http2, id);
}

void grpc_destroy_stream(grpc_stream *s) {
    s->connection->bytes_held -= s->unsent.size + s->last_body.size;
    grpc_drop_request(s);
    list_remove(&s->link);
    buffer_free(&s->unsent);
    buffer_free(&s->last_body);
    block_give(&s->connection->server->grpc_blocks, s);
}

static grpc_stream *create_stream(connection *c, int32_t id) {
    nav_memory *memory = c->server->service->memory;
    grpc_stream *s = block_take(&c->server->grpc_blocks, sizeof *s);
    if (!s) return NULL;
    *s = (grpc_stream){.connection = c, .id = id};
    s->unsent = s->last_body = (buffer){.memory = memory};
    list_init(&s->calls);
    list_append(&c->grpc.streams, &s->link);
    if (grpc_begin_message(s)) return s;
    grpc_destroy_stream(s);
    return NULL;
}

// nghttp2's callbacks

static bool is_request_head(const nghttp2_frame *frame) {
    return frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST;
}

static int on_begin_headers(nghttp2_session *http2, const nghttp2_frame *frame, void *owner) {
    connection *c = owner;
    int32_t id = frame->hd.stream_id;
    if (!is_request_head(frame)) return 0;
    grpc_stream *s = c->is_ending ? NULL : create_stream(c, id);
    if (s) return nghttp2_session_set_stream_user_data(http2, id, s);
    return nghttp2_submit_rst_stream(http2, NGHTTP2_FLAG_NONE, id, NGHTTP2_REFUSED_STREAM);
}

static int on_header(nghttp2_session *http2, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_size, const uint8_t *value, size_t value_size, uint8_t flags,
                     void *owner) {
    (void)flags, (void)owner;
    grpc_stream *s = find_stream(http2, frame->hd.stream_id);
    if (s && !s->is_request_over && is_request_head(frame))
        grpc_read_header(s, (text){(const char *)name, name_size},
                         (text){(const char *)value, value_size});
    return 0;
}

static int on_data(nghttp2_session *http2, uint8_t flags, int32_t id, const uint8_t *data,
                   size_t size, void *owner) {
    (void)flags, (void)owner;
    grpc_stream *s = find_stream(http2, id);
    if (s) grpc_read_data(s, (text){(const char *)data, size});
    return 0;
}

static bool ends_stream(const nghttp2_frame *frame) {
    return (frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA) &&
           frame->hd.flags & NGHTTP2_FLAG_END_STREAM;
}

static int on_frame_received(nghttp2_session *http2, const nghttp2_frame *frame, void *owner) {
    (void)owner;
    grpc_stream *s = find_stream(http2, frame->hd.stream_id);
    if (s && !s->is_request_over && is_request_head(frame)) grpc_end_headers(s);
    if (s && !s->is_request_over && ends_stream(frame)) grpc_end_request(s);
    return 0;
}

// A client that is still sending a request that has been answered is told to stop.
static int on_frame_sent(nghttp2_session *http2, const nghttp2_frame *frame, void *owner) {
    (void)owner;
    int32_t id = frame->hd.stream_id;
    if (!ends_stream(frame) || nghttp2_session_get_stream_remote_close(http2, id)) return 0;
    return nghttp2_submit_rst_stream(http2, NGHTTP2_FLAG_NONE, id, NGHTTP2_NO_ERROR);
}

static int on_stream_closed(nghttp2_session *http2, int32_t id, uint32_t reason, void *owner) {
    (void)reason, (void)owner;
    grpc_stream *s = find_stream(http2, id);
    if (!s) return 0;
    s->is_finished = true;
    for (list *link; (link = list_take(&s->calls));) {
        grpc_envelope *envelope = CONTAINER_OF(link, grpc_envelope, link);
        envelope->stream = NULL;
        call_cancel(envelope->call, CODE_CANCELED, "the client cancelled the request");
    }
    grpc_destroy_stream(s);
    return 0;
}

void grpc_set_callbacks(nghttp2_session_callbacks *callbacks) {
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin_headers);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame_received);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_frame_sent);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);
}
