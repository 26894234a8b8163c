// HTTP/1.1: REST and Connect unary.
#pragma once

#include <llhttp.h>

#include "net/access.h"
#include "rpc/call.h"

typedef enum media_type { MEDIA_OTHER, MEDIA_JSON, MEDIA_PROTO, MEDIA_X_PROTOBUF } media_type;

// The opening handshake of a WebSocket.
typedef struct http_handshake {
    bool is_routed;  // the request is for the stream's route
    bool is_offered; // by the headers Upgrade and Connection
    bool has_known_version;
    text key;
} http_handshake;

// What a request's head said, and what its response must say. It is the call's envelope.
typedef struct http_exchange {
    llhttp_method_t verb;
    text target;
    media_type content_type, accept, reply_type;
    uint64_t timeout_ms;
    credential token;
    page_headers page;
    http_handshake handshake;
    int status;     // of a failure, where its code's own does not fit
    char allow[40]; // the verbs that a 405 lists
    bool awaits_continue;
    bool is_last; // the connection closes after it
    bool is_http_1_0;
    bool has_events, has_sent_head; // the response is a stream of server-sent events
} http_exchange;

static inline http_exchange *exchange_of(const call *request) {
    return request->envelope;
}

typedef struct http_header {
    const char *name;
    void (*read)(call *request, text value);
} http_header;

// headers.c: returns NULL for a header that does not matter.
const http_header *http_find_header(text name);

// The parsing of the request being received.
typedef struct http_state {
    llhttp_t parser;
    const http_header *header; // the one being read, if it matters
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

struct connection;

// upgrade.c: answers the incoming request's handshake and makes the connection a WebSocket.
// Otherwise it fails the request and returns false.
bool http_upgrade(struct connection *c);

// response.c: writes all that can be sent in order.
void http_respond(struct connection *c);
// Shows proxies and the client that a quiet stream of events is alive.
void http_send_heartbeat(struct connection *c);
void http_push(struct connection *c, call *open, const message *event);
