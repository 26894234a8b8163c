// Writes HTTP responses, in the order of their requests.
#include "codec/codec.h"
#include "codec/number.h"
#include "net/connection.h"

static const char *reason_phrase(int status) {
    switch (status) {
    case 200: return "OK";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 408: return "Request Timeout";
    case 409: return "Conflict";
    case 413: return "Content Too Large";
    case 415: return "Unsupported Media Type";
    case 426: return "Upgrade Required";
    case 429: return "Too Many Requests";
    case 431: return "Request Header Fields Too Large";
    case 499: return "Client Closed Request";
    case 501: return "Not Implemented";
    case 503: return "Service Unavailable";
    case 504: return "Gateway Timeout";
    default: return "Error";
    }
}

static const char *content_type(const call *finished) {
    const http_exchange *exchange = finished->envelope;
    if (finished->error.code || finished->output_encoding == ENCODING_JSON)
        return "application/json";
    if (finished->output_encoding == ENCODING_FILE)
        return message_string(finished->reply, "content_type");
    return exchange->reply_type == MEDIA_PROTO ? "application/proto" : "application/x-protobuf";
}

static void write_head(buffer *out, const call *finished) {
    const http_exchange *exchange = finished->envelope;
    int status = exchange->status ? exchange->status : code_http_status(finished->error.code);
    buffer_append_string(out, "HTTP/1.1 ");
    write_signed(out, status);
    buffer_append_char(out, ' ');
    buffer_append_string(out, reason_phrase(status));
    buffer_append_string(out, "\r\nContent-Type: ");
    buffer_append_string(out, content_type(finished));
    buffer_append_string(out, "\r\nContent-Length: ");
    write_unsigned(out, finished->output.size);
    // Or another site could show a picture, and learn its size.
    if (finished->output_encoding == ENCODING_FILE)
        buffer_append_string(out, "\r\nCross-Origin-Resource-Policy: same-origin");
    if (status == 401) buffer_append_string(out, "\r\nWWW-Authenticate: Bearer");
    if (status == 415) buffer_append_string(out, "\r\nAccept-Encoding: gzip");
    if (status == 426)
        buffer_append_string(
            out, "\r\nUpgrade: websocket\r\nConnection: upgrade\r\nSec-WebSocket-Version: 13");
    if (finished->method == &http_page_method) buffer_append_string(out, http_page_headers);
    if (status == 405) {
        buffer_append_string(out, "\r\nAllow: ");
        buffer_append_string(out, exchange->allow);
    }
    if (exchange->is_last)
        buffer_append_string(out, "\r\nConnection: close");
    else if (exchange->is_http_1_0)
        buffer_append_string(out, "\r\nConnection: keep-alive");
    buffer_append_string(out, "\r\n\r\n");
}

static void write_response(connection *c, call *finished) {
    http_exchange *exchange = finished->envelope;
    exchange->is_last |= c->is_ending && c->session.submitted == 1;
    if (finished->error.code) call_encode_error(finished, ENCODING_JSON);
    write_head(&c->output, finished);
    if (exchange->verb != HTTP_HEAD) connection_send(c, &finished->output);
}

// Events wait in their call's output while an earlier response is not yet sent.
static void send_events(connection *c, call *open) {
    http_exchange *exchange = open->envelope;
    if (!exchange->has_sent_head)
        buffer_append_string(&c->output, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
                                         "Cache-Control: no-store\r\nConnection: close\r\n\r\n");
    exchange->has_sent_head = true;
    if (exchange->verb != HTTP_HEAD) connection_send(c, &open->output);
    buffer_clear(&open->output);
}

static void write_event(buffer *out, const message *event) {
    buffer_append_string(out, "data: ");
    encode_json(out, event);
    buffer_append_string(out, "\n\n");
}

static void send_last_event(connection *c, call *finished) {
    Navd__V1__Error error = call_describe_error(finished);
    if (finished->error.code) buffer_append_string(&finished->output, "event: failure\n");
    write_event(&finished->output, finished->error.code ? &error.base : finished->reply);
    send_events(c, finished);
}

void http_push(connection *c, call *open, const message *event) {
    ((http_exchange *)open->envelope)->has_events = true;
    write_event(&open->output, event);
    http_respond(c);
}

void http_send_heartbeat(connection *c) {
    call *oldest = session_next_call(&c->session, NULL);
    if (!((http_exchange *)oldest->envelope)->has_sent_head) return;
    buffer_append_string(&oldest->output, ":\n\n");
    send_events(c, oldest);
    connection_schedule_update(c);
}

void http_respond(connection *c) {
    for (call *oldest; (oldest = session_next_call(&c->session, NULL));) {
        http_exchange *exchange = oldest->envelope;
        if (exchange->awaits_continue && c->http.has_head) {
            exchange->awaits_continue = false;
            buffer_append_string(&c->output, "HTTP/1.1 100 Continue\r\n\r\n");
        }
        if (exchange->has_events) send_events(c, oldest);
        if (!call_is_done(oldest)) return;
        (exchange->has_events ? send_last_event : write_response)(c, oldest);
        call_destroy(oldest);
    }
}
