// From an HTTP request's verb, path and types to a method and its encodings.
#include "net/http/http.h"

static bool is_protobuf(media_type type) {
    return type == MEDIA_PROTO || type == MEDIA_X_PROTOBUF;
}

static encoding encoding_of(media_type type) {
    return is_protobuf(type) ? ENCODING_PROTOBUF : ENCODING_JSON;
}

// A {variable} of the pattern takes the rest of a segment.
static bool match_path(const char *pattern, text path, call_input *input) {
    input->variable_count = 0;
    const char *at = path.data, *end = at + path.size;
    while (*pattern) {
        if (*pattern != '{') {
            if (at == end || *at++ != *pattern++) return false;
            continue;
        }
        const char *name = ++pattern, *value = at;
        while (*pattern != '}') pattern++;
        while (at < end && *at != '/') at++;
        input->variables[input->variable_count].name = (text){name, (size_t)(pattern++ - name)};
        input->variables[input->variable_count++].value = (text){value, (size_t)(at - value)};
    }
    return at == end;
}

static void allow(http_exchange *exchange, text verb) {
    size_t used = strlen(exchange->allow);
    snprintf(exchange->allow + used, sizeof exchange->allow - used, "%s%.*s", used ? ", " : "",
             TEXT_QUOTE(verb));
}

static void fail_verb(call *request, text path) {
    http_exchange *exchange = request->envelope;
    exchange->status = 405;
    fail(&request->error, CODE_UNIMPLEMENTED, "%.*s takes %s, not %s", TEXT_QUOTE(path),
         exchange->allow, llhttp_method_name(exchange->verb));
}

static const method *find_route(call *request, text path) {
    http_exchange *exchange = request->envelope;
    const char *verb = exchange->verb == HTTP_HEAD ? "GET" : llhttp_method_name(exchange->verb);
    for (const method *m = methods; m < methods + method_count; m++) {
        text pattern = text_of(m->route), own_verb = text_cut(&pattern, ' ');
        if (!match_path(pattern.data, path, &request->input)) continue;
        bool also_gets = m->access == READS && text_is(own_verb, "POST");
        if (text_is(own_verb, verb) || (also_gets && strcmp(verb, "GET") == 0)) return m;
        if (also_gets) allow(exchange, text_of("GET"));
        allow(exchange, own_verb);
    }
    if (*exchange->allow)
        fail_verb(request, path);
    else
        fail(&request->error, CODE_NOT_FOUND, "there is no route %.*s", TEXT_QUOTE(path));
    return NULL;
}

static void route_rest(call *request, text path) {
    http_exchange *exchange = request->envelope;
    const method *m = request->method = find_route(request, path);
    if (!m) return;
    media_type sent = m->request_file ? MEDIA_OTHER : exchange->content_type;
    media_type wanted = is_protobuf(exchange->accept) ? exchange->accept : sent;
    exchange->reply_type = is_protobuf(wanted) ? wanted : MEDIA_JSON;
    request->input.encoding = m->request_file ? ENCODING_FILE : encoding_of(sent);
    request->output_encoding = m->reply_file ? ENCODING_FILE : encoding_of(wanted);
    if (m->access == LISTENS) request->output_encoding = ENCODING_NONE;
}

static void route_connect(call *request, text path, text name) {
    http_exchange *exchange = request->envelope;
    exchange->reply_type = exchange->content_type;
    request->input.encoding = request->output_encoding = encoding_of(exchange->content_type);
    if (!(request->method = method_find(name))) {
        exchange->status = 404;
        method_fail_unknown(name, &request->error);
    } else if (request->method->access == LISTENS) {
        fail(&request->error, CODE_UNIMPLEMENTED, "Connect does not serve %s; use %s or the stream",
             request->method->name, request->method->route);
    } else if (exchange->verb != HTTP_POST) {
        allow(exchange, text_of("POST"));
        fail_verb(request, path);
    } else if (exchange->content_type == MEDIA_OTHER) {
        exchange->status = 415;
        fail_invalid(&request->error, "Content-Type must be application/json or application/proto");
    }
}

static void route_websocket(call *request, text path) {
    http_exchange *exchange = request->envelope;
    exchange->handshake.is_routed = exchange->verb == HTTP_GET;
    if (exchange->handshake.is_routed) return;
    allow(exchange, text_of("GET"));
    fail_verb(request, path);
}

void http_route(call *request) {
    if (http_route_page(request)) return;
    text query = ((http_exchange *)request->envelope)->target, path = text_cut(&query, '?');
    // A proxy sends the whole URL.
    if (text_skip(&path, "http://"))
        while (path.size && *path.data != '/') path = (text){path.data + 1, path.size - 1};
    request->input.query = query;
    text name = path;
    if (text_skip(&name, "/navd.v1.Nav/"))
        route_connect(request, path, name);
    else if (text_is(path, "/v1/stream"))
        route_websocket(request, path);
    else
        route_rest(request, path);
}
