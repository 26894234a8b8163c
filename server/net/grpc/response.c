// From answers to a stream's headers, data and trailers.
#include <stdio.h>

#include "codec/codec.h"
#include "net/connection.h"

enum { LARGEST_COPIED = 32 << 10, MOST_FIELDS = 5 };

typedef struct header_list {
    nghttp2_nv fields[MOST_FIELDS];
    size_t count;
    char encoded_message[3 * sizeof((failure *)0)->message];
} header_list;

static nghttp2_session *session_of(const grpc_stream *s) {
    return s->connection->grpc.http2;
}

// nghttp2 copies neither the name nor the value, unless that is the list's own.
static void add_field(header_list *headers, const char *name, const char *value) {
    uint8_t flags = NGHTTP2_NV_FLAG_NO_COPY_NAME;
    if (value != headers->encoded_message) flags |= NGHTTP2_NV_FLAG_NO_COPY_VALUE;
    headers->fields[headers->count++] =
        (nghttp2_nv){(uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value), flags};
}

static void percent_encode(const char *plain, char *out) {
    for (; *plain; plain++) {
        uint8_t byte = (uint8_t)*plain;
        bool is_last_space = byte == ' ' && !plain[1]; // a header's value may not end in one
        if (byte < ' ' || byte > '~' || byte == '%' || is_last_space)
            out += sprintf(out, "%%%02X", byte);
        else
            *out++ = *plain;
    }
    *out = '\0';
}

static void add_status(header_list *headers, const failure *status) {
    add_field(headers, "grpc-status", code_grpc_status(status->code));
    if (!status->code) return;
    percent_encode(status->message, headers->encoded_message);
    add_field(headers, "grpc-message", headers->encoded_message);
}

// Frees what has been sent, once that is all of it or most of a large buffer.
static void release_sent(grpc_stream *s) {
    size_t left = grpc_unsent_size(s);
    if (left && (s->last_body.size || s->sent < LARGEST_COPIED || s->sent < left)) return;
    s->connection->bytes_held -= s->sent;
    if (left) memmove(s->unsent.data, s->unsent.data + s->sent, left);
    s->unsent.size = left;
    if (!left) buffer_clear(&s->unsent);
    buffer_free(&s->last_body);
    s->sent = 0;
}

static size_t take_unsent(grpc_stream *s, uint8_t *room, size_t most) {
    bool is_in_body = s->sent >= s->unsent.size;
    text rest = buffer_text(is_in_body ? &s->last_body : &s->unsent);
    size_t start = is_in_body ? s->sent - s->unsent.size : s->sent;
    size_t size = rest.size - start < most ? rest.size - start : most;
    memcpy(room, rest.data + start, size);
    s->sent += size;
    s->progress += size;
    release_sent(s);
    return size;
}

static ssize_t provide_data(nghttp2_session *http2, int32_t id, uint8_t *room, size_t most,
                            uint32_t *flags, nghttp2_data_source *source, void *owner) {
    (void)owner;
    grpc_stream *s = source->ptr;
    size_t size = take_unsent(s, room, most);
    s->is_deferred = !size && !s->is_finished && !grpc_unsent_size(s);
    if (s->is_deferred) return NGHTTP2_ERR_DEFERRED;
    if (!s->is_finished || grpc_unsent_size(s)) return (ssize_t)size;
    *flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
    header_list trailers;
    trailers.count = 0;
    add_status(&trailers, &s->status);
    if (nghttp2_submit_trailer(http2, id, trailers.fields, trailers.count) != 0)
        return NGHTTP2_ERR_CALLBACK_FAILURE;
    return (ssize_t)size;
}

// A response with no message is only this one block of headers. Other HTTP/2 clients than gRPC's
// would take its usual 200 for success.
static int submit_head(grpc_stream *s) {
    bool is_all = s->is_finished && !grpc_unsent_size(s);
    bool is_foreign = !s->head.has_grpc_type && s->status.code == CODE_UNIMPLEMENTED;
    header_list head;
    head.count = 0;
    add_field(&head, ":status", is_foreign ? "415" : "200");
    add_field(&head, "content-type", "application/grpc");
    add_field(&head, "grpc-accept-encoding", "gzip");
    if (is_all) add_status(&head, &s->status);
    nghttp2_data_provider data = {.source.ptr = s, .read_callback = provide_data};
    return nghttp2_submit_response(session_of(s), s->id, head.fields, head.count,
                                   is_all ? NULL : &data);
}

static void start_sending(grpc_stream *s) {
    int status = 0;
    if (!s->has_sent_head)
        status = submit_head(s);
    else if (s->is_deferred)
        status = nghttp2_session_resume_data(session_of(s), s->id);
    s->has_sent_head = true;
    s->is_deferred = false;
    if (nghttp2_is_fatal(status)) connection_close(s->connection);
    connection_schedule_update(s->connection);
}

void grpc_send_message(grpc_stream *s, buffer *encoded, bool is_last) {
    if (s->is_finished) return;
    size_t size = encoded->size, before = s->unsent.size;
    uint8_t prefix[GRPC_PREFIX_SIZE] = {0, (uint8_t)(size >> 24), (uint8_t)(size >> 16),
                                        (uint8_t)(size >> 8), (uint8_t)size};
    buffer_append(&s->unsent, prefix, sizeof prefix);
    if (is_last && size > LARGEST_COPIED) {
        s->last_body = *encoded;
        *encoded = (buffer){.memory = encoded->memory};
    } else {
        buffer_append(&s->unsent, encoded->data, size);
    }
    s->connection->bytes_held += s->unsent.size - before + s->last_body.size;
    if (s->unsent.failed || encoded->failed) connection_close(s->connection);
    start_sending(s);
}

void grpc_finish(grpc_stream *s, const failure *error) {
    if (s->is_finished) return;
    grpc_drop_request(s);
    s->is_finished = true;
    if (error) s->status = *error;
    start_sending(s);
}

void grpc_reset(grpc_stream *s, uint32_t reason) {
    grpc_drop_request(s);
    s->is_finished = true;
    if (nghttp2_submit_rst_stream(session_of(s), NGHTTP2_FLAG_NONE, s->id, reason) != 0)
        connection_close(s->connection);
    connection_schedule_update(s->connection);
}

static void send_answer(grpc_stream *s, call *finished) {
    if (finished->output.size > INT32_MAX)
        fail(&finished->error, CODE_RESOURCE_EXHAUSTED, "the reply is larger than 2 GiB");
    // Nothing else bounds how many answers one stream of many requests can leave unread.
    if (s->head.method == &grpc_reflection &&
        s->connection->bytes_held >= finished->service->settings->max_unsent)
        fail(&finished->error, CODE_RESOURCE_EXHAUSTED,
             "too many answers are unread (see --max-unsent)");
    if (finished->error.code) {
        grpc_finish(s, &finished->error);
        return;
    }
    bool is_last =
        s->is_request_over && list_is_empty(&s->calls) && s->head.method != &grpc_health_watch;
    grpc_send_message(s, &finished->output, is_last);
    if (is_last) grpc_finish(s, NULL);
}

void grpc_answer(connection *c, call *finished) {
    (void)c;
    grpc_envelope *envelope = finished->envelope;
    list_remove(&envelope->link);
    if (envelope->stream) send_answer(envelope->stream, finished);
    call_destroy(finished);
}

void grpc_push(connection *c, call *open, const message *event) {
    (void)c;
    grpc_stream *s = ((grpc_envelope *)open->envelope)->stream;
    if (!s) return;
    encode_protobuf(&open->output, event);
    grpc_send_message(s, &open->output, false);
    buffer_clear(&open->output);
}
