// Reads HTTP requests. llhttp does the syntax; the limits, and the refusal of folded headers, are
// ours.
#include "net/connection.h"

// What a callback returns after failing the request.
enum { STOP = -1 };

// Fails the request in a way that ends the connection, over any lesser failure.
static int refuse(connection *c, int status, code reason, const char *format, ...) PRINTF_LIKE(4);

static int refuse(connection *c, int status, code reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    c->incoming->error.code = CODE_OK;
    fail_with(&c->incoming->error, reason, format, arguments);
    va_end(arguments);
    exchange_of(c->incoming)->status = status;
    exchange_of(c->incoming)->is_last = true;
    c->http.is_refused = true;
    return STOP;
}

static int check_body_size(connection *c, uint64_t size) {
    uint64_t most = c->server->service->settings->max_body;
    if (size <= most) return 0;
    return refuse(c, 413, CODE_RESOURCE_EXHAUSTED,
                  "the body is over the limit of %zu bytes (see --max-body)", (size_t)most);
}

static int gather(llhttp_t *parser, const char *at, size_t size) {
    connection *c = parser->data;
    buffer_append(&c->scratch, at, size);
    if (c->scratch.failed) fail_memory(&c->incoming->error);
    return 0;
}

static int on_target(llhttp_t *parser) {
    connection *c = parser->data;
    exchange_of(c->incoming)->target = call_keep_text(c->incoming, buffer_text(&c->scratch));
    buffer_clear(&c->scratch);
    return 0;
}

// Trailers come through the same callbacks, and must not pass for headers.
static int on_header_name(llhttp_t *parser) {
    connection *c = parser->data;
    c->http.header = c->http.has_head ? NULL : http_find_header(buffer_text(&c->scratch));
    buffer_clear(&c->scratch);
    return 0;
}

static int on_header_value(llhttp_t *parser) {
    connection *c = parser->data;
    if (c->http.header) c->http.header->read(c->incoming, text_trim(buffer_text(&c->scratch)));
    buffer_clear(&c->scratch);
    return 0;
}

static void check_access(call *request) {
    http_exchange *exchange = exchange_of(request);
    const settings *rules = request->service->settings;
    exchange->page.opens_a_tab &= exchange->verb == HTTP_GET;
    // A browser cannot give a WebSocket a header, so its token comes in the first frame.
    bool token_may_follow = exchange->handshake.is_routed && exchange->token == TOKEN_NONE;
    if (!(token_may_follow ||
          access_check_token(rules, exchange->token, request->method, &request->error)) ||
        !access_check_page(rules, &exchange->page, &request->error))
        exchange->status = 0;
}

static int on_head(llhttp_t *parser) {
    connection *c = parser->data;
    http_exchange *exchange = exchange_of(c->incoming);
    c->http.has_head = true;
    exchange->handshake.is_offered &= parser->upgrade;
    parser->upgrade = 0; // curl --http2 offers one, and is content without
    exchange->verb = parser->method;
    exchange->is_http_1_0 = parser->http_minor == 0;
    exchange->awaits_continue &= !exchange->is_http_1_0;
    if (parser->http_major != 1)
        return refuse(c, 400, CODE_INVALID_ARGUMENT, "only HTTP/1.0 and HTTP/1.1 are supported");
    if (!c->incoming->error.code) http_route(c->incoming);
    check_access(c->incoming);
    c->http.declared_size = (size_t)parser->content_length;
    return check_body_size(c, parser->content_length);
}

static int on_body(llhttp_t *parser, const char *at, size_t size) {
    connection *c = parser->data;
    if (!c->http.body_start) c->http.body_start = at;
    c->http.body_end = at + size;
    c->http.body_size += size;
    if (check_body_size(c, c->http.body_size)) return STOP;
    if (!c->incoming->error.code)
        connection_gather(c->incoming, (text){at, size}, c->http.declared_size);
    return 0;
}

// Pausing keeps llhttp from running on through the pipelined requests behind this one.
static int on_request(llhttp_t *parser) {
    connection *c = parser->data;
    const method *m = c->incoming->method;
    exchange_of(c->incoming)->is_last =
        !llhttp_should_keep_alive(parser) || (m && m->access == LISTENS);
    return HPE_PAUSED;
}

static const llhttp_settings_t callbacks = {
    .on_url = gather,
    .on_url_complete = on_target,
    .on_header_field = gather,
    .on_header_field_complete = on_header_name,
    .on_header_value = gather,
    .on_header_value_complete = on_header_value,
    .on_headers_complete = on_head,
    .on_body = on_body,
    .on_message_complete = on_request,
};

static void open_http(connection *c) {
    c->http = (http_state){0};
    llhttp_init(&c->http.parser, HTTP_REQUEST, &callbacks);
    c->http.parser.data = c;
}

// Whether a line starts with white space. `before` is the byte before `head`.
static bool has_folded_line(char before, text head) {
    if (before != '\n') text_cut(&head, '\n');
    for (; head.size; text_cut(&head, '\n'))
        if (head.data[0] == ' ' || head.data[0] == '\t') return true;
    return false;
}

// Looks at the bytes that llhttp has just taken for what it lets through.
static void check_framing(connection *c, text taken, bool was_in_head, bool is_complete) {
    http_state *h = &c->http;
    text head = {taken.data, h->body_start ? (size_t)(h->body_start - taken.data) : taken.size};
    if (was_in_head && has_folded_line(h->last_byte, head))
        refuse(c, 400, CODE_INVALID_ARGUMENT, "malformed HTTP: a header is folded over lines");
    if (taken.size) h->last_byte = taken.data[taken.size - 1];

    const char *end = taken.data + taken.size;
    h->overhead = h->body_end ? (size_t)(end - h->body_end) : h->overhead + taken.size;
    uint64_t most = c->server->service->settings->max_header;
    if (h->has_head && was_in_head && !h->body_end) h->overhead = 0;
    if (h->overhead >= most && !is_complete)
        refuse(c, 431, CODE_RESOURCE_EXHAUSTED,
               "the headers are over the limit of %zu bytes (see --max-header)", (size_t)most);
}

static void submit(connection *c) {
    http_exchange *exchange = exchange_of(c->incoming);
    if (exchange->handshake.is_routed && !c->incoming->error.code && http_upgrade(c)) return;
    exchange->awaits_continue = false;
    c->incoming->input.body = buffer_text(&c->incoming->received);
    if (exchange->is_last) connection_end(c);
    open_http(c);
    connection_submit(c, exchange->timeout_ms);
}

static const char *describe_syntax_error(const llhttp_t *parser, llhttp_errno_t status) {
    if (status == HPE_PAUSED_H2_UPGRADE) return "HTTP/2 must begin the connection";
    if (status == HPE_INVALID_URL)
        return "the URL is not valid; percent-encode any character outside ASCII, as in %C3%A9";
    return llhttp_get_error_reason(parser);
}

// llhttp has read the preface of HTTP/2. Returns how much of the input that took.
static size_t switch_to_grpc(connection *c, text input) {
    size_t taken = (size_t)(llhttp_get_error_pos(&c->http.parser) - input.data);
    connection_drop_request(c);
    connection_switch(c, &grpc_protocol);
    return taken;
}

static size_t receive(connection *c, text input) {
    // Some clients end a body with a line break. It does not begin a request, which could stall.
    if (!c->incoming && (input.data[0] == '\r' || input.data[0] == '\n')) return 1;
    if (!connection_begin_request(c, sizeof(http_exchange))) return 0;
    http_state *h = &c->http;
    size_t allowed = c->server->service->settings->max_header - h->overhead;
    if (input.size > allowed) input.size = allowed;
    bool was_in_head = !h->has_head;
    h->body_start = h->body_end = NULL;

    llhttp_errno_t status = llhttp_execute(&h->parser, input.data, input.size);
    if (status == HPE_PAUSED_H2_UPGRADE && !c->request_count) return switch_to_grpc(c, input);
    if (status == HPE_PAUSED) input.size = (size_t)(llhttp_get_error_pos(&h->parser) - input.data);
    if (status == HPE_OK || status == HPE_PAUSED)
        check_framing(c, input, was_in_head, status == HPE_PAUSED);
    else if (!h->is_refused)
        refuse(c, 400, CODE_INVALID_ARGUMENT, "malformed HTTP: %s",
               describe_syntax_error(&h->parser, status));

    if (status == HPE_PAUSED || h->is_refused)
        submit(c);
    else if (exchange_of(c->incoming)->awaits_continue)
        http_respond(c);
    return input.size;
}

static void answer(connection *c, call *finished) {
    (void)finished;
    http_respond(c);
}

static void give_up(connection *c) {
    exchange_of(c->incoming)->status = 408;
    exchange_of(c->incoming)->is_last = true;
    submit(c);
}

const protocol http_protocol = {
    .open = open_http,
    .receive = receive,
    .answer = answer,
    .push = http_push,
    .give_up = give_up,
};
