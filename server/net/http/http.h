// HTTP/1.1: REST and Connect unary.
#pragma once

#include <llhttp.h>

#include "net/access.h"
#include "rpc/call.h"

typedef enum media_type { MEDIA_OTHER, MEDIA_JSON, MEDIA_PROTO, MEDIA_X_PROTOBUF } media_type;

// What a request's head said, and what its response must say. It is the call's envelope.
typedef struct http_exchange {
    llhttp_method_t verb;
    text target;
    media_type content_type, accept, reply_type;
    uint64_t timeout_ms;
    credential token;
    page_headers page;
    int status;     // of a failure, where its code's own does not fit
    char allow[40]; // the verbs that a 405 lists
    bool awaits_continue;
    bool is_last; // the connection closes after it
    bool is_http_1_0;
    bool has_events, has_sent_head; // the response is a stream of server-sent events
} http_exchange;

// The parsing of the request being received.
typedef struct http_state {
    llhttp_t parser;
    const struct http_header *header; // the one being read, if it matters
    bool has_head, is_refused;
    size_t body_size, declared_size;
    size_t overhead; // bytes since the last of the body, or since the request began
    char last_byte;
    const char *body_start, *body_end; // within the input being parsed
} http_state;

// route.c: finds the call's method and its encodings from the exchange, or fails the call.
void http_route(call *request);

// page.c: routes a request for one of the inspector's files, and returns false for any other.
bool http_route_page(call *request);
extern const method http_page_method;
extern const char http_page_headers[];

// response.c: writes all that can be sent in order.
struct connection;
void http_respond(struct connection *c);
// Shows proxies and the client that a quiet stream of events is alive.
void http_send_heartbeat(struct connection *c);
void http_push(struct connection *c, call *open, const message *event);
