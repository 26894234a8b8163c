// From a stream's headers and data to calls.
#include "net/connection.h"

enum { HEADER_OVERHEAD = 32, MOST_TIMEOUT_DIGITS = 8, NANOSECONDS_PER_MS = 1000000 };

static const settings *settings_of(const grpc_stream *s) {
    return s->connection->server->service->settings;
}

bool grpc_begin_message(grpc_stream *s) {
    s->incoming = connection_create_call(s->connection, sizeof(grpc_envelope));
    s->prefix_seen = 0;
    return s->incoming != NULL;
}

void grpc_drop_request(grpc_stream *s) {
    if (s->incoming) call_destroy(s->incoming);
    s->incoming = NULL;
    s->is_request_over = true;
}

static void submit(grpc_stream *s) {
    call *request = s->incoming;
    grpc_envelope *envelope = request->envelope;
    s->incoming = NULL;
    *envelope = (grpc_envelope){.call = request, .stream = s};
    list_append(&s->calls, &envelope->link);
    request->method = s->head.method;
    request->is_observer = s->head.is_observer;
    request->input.encoding = request->output_encoding = ENCODING_PROTOBUF;
    request->input.body = buffer_text(&request->received);
    connection_submit_call(s->connection, request, s->head.timeout_ms);
}

void grpc_refuse(grpc_stream *s) {
    s->is_request_over = true;
    submit(s);
}

// Headers

static const struct {
    const char *path;
    const method *method;
} standard_methods[] = {
    {"/grpc.health.v1.Health/Check", &grpc_health_check},
    {"/grpc.health.v1.Health/Watch", &grpc_health_watch},
    {"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", &grpc_reflection},
    {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", &grpc_reflection},
};

static void read_path(grpc_stream *s, text path) {
    if (text_skip(&path, "/navd.v1.Nav/")) {
        if (!(s->head.method = method_find(path))) method_fail_unknown(path, &s->incoming->error);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(standard_methods); i++)
        if (text_is(path, standard_methods[i].path)) s->head.method = standard_methods[i].method;
    if (!s->head.method)
        fail(&s->incoming->error, CODE_UNIMPLEMENTED, "unknown method \"%.*s\"", TEXT_QUOTE(path));
}

static void read_content_type(grpc_head *head, text value) {
    text subtype = text_trim(text_cut(&value, ';')), type = text_cut(&subtype, '+');
    head->has_grpc_type = text_is_any_case(type, "application/grpc");
    head->has_protobuf_type = !subtype.size || text_is_any_case(subtype, "proto");
}

// Rounds up to whole milliseconds.
static bool parse_timeout(text value, uint64_t *timeout_ms) {
    uint64_t count;
    if (value.size < 2 || value.size > MOST_TIMEOUT_DIGITS + 1 ||
        !text_to_unsigned((text){value.data, value.size - 1}, &count))
        return false;
    switch (value.data[value.size - 1]) {
    case 'H': *timeout_ms = count * 3600000; return true;
    case 'M': *timeout_ms = count * 60000; return true;
    case 'S': *timeout_ms = count * 1000; return true;
    case 'm': *timeout_ms = count; return true;
    case 'u': *timeout_ms = (count + 999) / 1000; return true;
    case 'n': *timeout_ms = (count + NANOSECONDS_PER_MS - 1) / NANOSECONDS_PER_MS; return true;
    default: return false;
    }
}

static void read_timeout(grpc_stream *s, text value) {
    failure *error = &s->incoming->error;
    if (!parse_timeout(value, &s->head.timeout_ms))
        fail_invalid(error, "grpc-timeout: expected 1 to 8 digits and a unit, got \"%.*s\"",
                     TEXT_QUOTE(value));
    else if (!s->head.timeout_ms)
        fail(error, CODE_DEADLINE_EXCEEDED, "the request's deadline passed");
}

static void read_encoding(grpc_stream *s, text value) {
    s->head.is_gzipped = text_is(value, "gzip");
    if (!s->head.is_gzipped && !text_is(value, "identity"))
        fail(&s->incoming->error, CODE_UNIMPLEMENTED,
             "grpc-encoding: \"%.*s\" is not supported; use gzip or none", TEXT_QUOTE(value));
}

void grpc_read_header(grpc_stream *s, text name, text value) {
    grpc_head *head = &s->head;
    head->size += name.size + value.size + HEADER_OVERHEAD;
    if (head->size > settings_of(s)->max_header) return;
    if (text_is(name, ":path"))
        read_path(s, value);
    else if (text_is(name, ":method"))
        head->is_post = text_is(value, "POST");
    else if (text_is(name, ":authority") || text_is(name, "host"))
        head->page.host = call_keep_text(s->incoming, value);
    else if (text_is(name, "content-type"))
        read_content_type(head, value);
    else if (text_is(name, "grpc-timeout"))
        read_timeout(s, value);
    else if (text_is(name, "grpc-encoding"))
        read_encoding(s, value);
    else if (text_is(name, "authorization"))
        head->token = access_read_authorization(settings_of(s), value);
    else if (text_is(name, "origin"))
        head->page.origin = call_keep_text(s->incoming, value);
    else if (text_is(name, "navd-observer"))
        head->is_observer = text_is_any_case(value, "true");
}

// These failures replace any that a single header caused.
static bool check_head(const grpc_head *head, const settings *rules, failure *error) {
    bool is_too_large = head->size > rules->max_header;
    if (is_too_large || !head->has_grpc_type) error->code = CODE_OK;
    if (is_too_large)
        return fail(error, CODE_RESOURCE_EXHAUSTED,
                    "the headers are over the limit of %zu bytes (see --max-header)",
                    (size_t)rules->max_header);
    if (!head->has_grpc_type)
        return fail(error, CODE_UNIMPLEMENTED,
                    "HTTP/2 serves only gRPC; use HTTP/1.1 for REST and Connect");
    if (!head->is_post || !head->has_protobuf_type)
        fail(error, CODE_UNIMPLEMENTED, "a gRPC call must be a POST, in protobuf");
    return access_check_token(rules, head->token, head->method, error) &&
           access_check_page(rules, &head->page, error) && !error->code;
}

void grpc_end_headers(grpc_stream *s) {
    if (!check_head(&s->head, settings_of(s), &s->incoming->error)) {
        grpc_refuse(s);
    } else if (s->head.method == &grpc_reflection) { // its first request may be long in coming
        call_destroy(s->incoming);
        s->incoming = NULL;
    }
}

// Messages

static size_t message_size(const grpc_stream *s) {
    const uint8_t *p = s->prefix;
    return (size_t)p[1] << 24 | (size_t)p[2] << 16 | (size_t)p[3] << 8 | p[4];
}

static bool is_message_complete(const grpc_stream *s) {
    return s->prefix_seen == GRPC_PREFIX_SIZE && s->incoming->received.size == message_size(s);
}

// A client that has not shown the token gets no more room than for its headers.
static bool check_prefix(grpc_stream *s) {
    const settings *limits = settings_of(s);
    failure *error = &s->incoming->error;
    size_t size = message_size(s);
    if (s->prefix[0] > s->head.is_gzipped)
        return fail_invalid(error,
                            "a message's compressed flag must be 0, or 1 with grpc-encoding: gzip");
    s->incoming->input.is_gzipped = s->prefix[0];
    if (size > limits->max_header && !access_check_token(limits, s->head.token, NULL, error))
        return false;
    return size <= limits->max_body ||
           fail(error, CODE_RESOURCE_EXHAUSTED,
                "a message of %zu bytes is over the limit of %zu (see --max-body)", size,
                (size_t)limits->max_body);
}

// Takes data up to the end of the message. Returns false if the call has failed.
static bool gather_message(grpc_stream *s, text *data) {
    if (is_message_complete(s))
        return fail_invalid(&s->incoming->error, "the method takes one message, not more");
    for (; s->prefix_seen < GRPC_PREFIX_SIZE && data->size; data->size--)
        s->prefix[s->prefix_seen++] = (uint8_t)*data->data++;
    if (s->prefix_seen < GRPC_PREFIX_SIZE) return true;
    if (!check_prefix(s)) return false;
    size_t wanted = message_size(s) - s->incoming->received.size;
    size_t size = wanted < data->size ? wanted : data->size;
    if (size) connection_gather(s->incoming, (text){data->data, size}, message_size(s));
    *data = (text){data->data + size, data->size - size};
    return !s->incoming->received.failed;
}

void grpc_read_data(grpc_stream *s, text data) {
    s->progress += data.size;
    while (data.size && !s->is_request_over) {
        if (!s->incoming && !grpc_begin_message(s))
            grpc_reset(s, NGHTTP2_ENHANCE_YOUR_CALM);
        else if (!gather_message(s, &data))
            grpc_refuse(s);
        else if (s->head.method == &grpc_reflection && is_message_complete(s))
            submit(s);
    }
}

void grpc_end_request(grpc_stream *s) {
    s->is_request_over = true;
    if (!s->incoming) {
        if (list_is_empty(&s->calls)) grpc_finish(s, NULL);
        return;
    }
    if (!is_message_complete(s))
        fail_invalid(&s->incoming->error, "the request ended without a whole message");
    submit(s);
}
