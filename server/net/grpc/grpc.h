// gRPC over HTTP/2 without TLS: see docs/grpc.md. nghttp2 does the framing and the flow control.
// Each request message becomes a call, and each HTTP/2 stream keeps its answers until they are
// sent.
#pragma once

#include <nghttp2/nghttp2.h>

#include "net/access.h"
#include "rpc/call.h"

struct connection;

// A message's prefix is a flag for compression, then its length as a big-endian uint32.
enum { GRPC_PREFIX_SIZE = 5 };

typedef struct grpc_state {
    nghttp2_session *http2;
    list streams;
    bool has_sent_goaway;
    bool is_over; // nghttp2 will neither read nor write any more
} grpc_state;

// What a request's headers said.
typedef struct grpc_head {
    const method *method;
    uint64_t timeout_ms;
    size_t size; // as HTTP/2 counts a header list
    credential token;
    page_headers page; // points into the stream's first call
    bool is_post, has_grpc_type, has_protobuf_type, is_gzipped, is_observer;
} grpc_head;

typedef struct grpc_stream {
    struct connection *connection;
    list link;
    int32_t id;
    grpc_head head;
    list calls; // the grpc_envelopes of those submitted and not yet answered

    call *incoming; // the message being received
    uint8_t prefix[GRPC_PREFIX_SIZE];
    size_t prefix_seen;
    bool is_request_over; // any more of it is ignored

    buffer unsent, last_body; // sent in this order; a large reply is taken over as the second
    size_t sent;              // of the two together
    bool has_sent_head;
    bool is_deferred; // nghttp2 waits to be told of more to send
    bool is_finished; // its status is known, and follows what is unsent

    uint64_t progress, last_progress, stalled_ms; // for --max-stall-ms
    failure status;
} grpc_stream;

typedef struct grpc_envelope {
    call *call;
    grpc_stream *stream; // NULL once that has closed
    list link;
} grpc_envelope;

static inline size_t grpc_unsent_size(const grpc_stream *s) {
    return s->unsent.size + s->last_body.size - s->sent;
}

// streams.c
void grpc_set_callbacks(nghttp2_session_callbacks *callbacks);
// None of its calls may be unanswered.
void grpc_destroy_stream(grpc_stream *s);

// request.c. The first returns false when out of memory.
bool grpc_begin_message(grpc_stream *s);
void grpc_read_header(grpc_stream *s, text name, text value);
void grpc_end_headers(grpc_stream *s);
void grpc_read_data(grpc_stream *s, text data);
void grpc_end_request(grpc_stream *s);
// Submits the incoming call, which has failed, and ignores the rest of the request.
void grpc_refuse(grpc_stream *s);
// Destroys the incoming call, if there is one, and ignores the rest of the request.
void grpc_drop_request(grpc_stream *s);

// response.c
void grpc_answer(struct connection *c, call *finished);
void grpc_push(struct connection *c, call *open, const message *event);
// Sends an encoded message, and may take its buffer over if it is the stream's last.
void grpc_send_message(grpc_stream *s, buffer *encoded, bool is_last);
// Ends the response, unless that has been done. `error` is NULL for success.
void grpc_finish(grpc_stream *s, const failure *error);
// Ends the stream at once, with one of HTTP/2's error codes.
void grpc_reset(grpc_stream *s, uint32_t reason);

// The standard services are no part of the API, so their methods are not in the table.
// A stream of grpc_health_watch stays open after its reply. One of grpc_reflection takes any number
// of requests.
extern const method grpc_health_check, grpc_health_watch, grpc_reflection;

// health.c: ends a stream of grpc_health_watch, because the connection is ending.
void grpc_end_watch(grpc_stream *s, bool is_stopping);
