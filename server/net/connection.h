// One client's socket: reading with back-pressure, writing once per turn of the loop, and closing
// without losing a reply. What the bytes mean is up to a protocol, chosen by the first of them.
#pragma once

#include "net/grpc/grpc.h"
#include "net/http/http.h"
#include "net/peer.h"
#include "net/server.h"
#include "net/stream/stream.h"
#include "net/watchdog.h"
#include "rpc/call.h"

typedef struct connection connection;

typedef struct protocol {
    void (*open)(connection *);
    // Takes input up to the end of one request at most, and returns how much it took.
    size_t (*receive)(connection *, text input);
    // Sends the answer to a finished call, now or later, and destroys the call.
    void (*answer)(connection *, call *);
    // Sends an event for a call that stays open.
    void (*push)(connection *, call *, const message *event);
    // Answers the incoming call, which has failed, and ends the connection.
    void (*give_up)(connection *);

    // The rest may be NULL.

    // Whether a connection with nothing to do is exempt from --max-idle-ms.
    bool (*may_idle)(const connection *);
    // Runs before each write of a connection that is ending, to say so to the client.
    void (*end)(connection *);
    // Frees what `open` made.
    void (*destroy)(connection *);

    // For a protocol with flow control of its own. It receives several requests at a time, without
    // c->incoming, and keeps answers in c->bytes_held. Input is what lets those go, so it is
    // parsed even when the connection is ending.

    // Adds what it can to c->output. Returns whether more can follow once that is written.
    bool (*produce)(connection *);
    bool (*has_room)(const connection *);
    void (*check_stalls)(connection *, uint64_t elapsed_ms);
} protocol;

extern const protocol http_protocol, stream_protocol, websocket_protocol, grpc_protocol;

struct connection {
    // For the protocol.
    session session;
    call *incoming; // the request being received
    buffer scratch;
    buffer output;     // written at the end of the turn
    size_t bytes_held; // of answers that the protocol has not yet put in `output`
    union {
        http_state http;
        stream_state stream;
        grpc_state grpc;
    };

    server *server;
    const protocol *protocol;
    socket_handle socket;
    char peer[PEER_NAME_SIZE];
    uv_timer_t timer;
    uv_shutdown_t shutdown;
    list link, update_link;
    buffer backlog; // read, but not yet parsed
    uint64_t bytes_read, bytes_sent, request_count;
    size_t bytes_queued; // of the writes that are not over, which are freed only as a whole
    activity_sample last_sample;
    int open_handles;
    bool is_reading;
    bool has_more_output; // as `produce` last said
    bool is_ending;       // takes no more requests
    bool is_flushing;     // everything is answered, and the socket is being shut down
    bool is_flushed;
    bool has_hung_up;    // within its protocol
    bool has_peer_ended; // its side of the socket
    bool is_aborted;     // the timer will close it
    bool is_closed;
    bool is_abandoned; // closed, and its reads cancelled
};

// Returns false, with the client still waiting, when out of memory.
bool connection_accept(server *s, uv_stream_t *from);

// Parses, writes, pauses, resumes, closes or frees, as the connection's state now asks.
void connection_update(connection *c);

// Takes no more requests, and closes once those submitted are answered.
void connection_end(connection *c);

// Cancels every request, and closes soon whether or not the client reads the answers.
void connection_abort(connection *c);

// Closes without sending any more. Its reads are cancelled at its next update, since this may be
// running inside a delivery.
void connection_close(connection *c);

// Has connection_update run before the loop sleeps.
void connection_schedule_update(connection *c);

// For protocols.

// As connection_end, for a client that has said that it is leaving: its queries stop.
void connection_hang_up(connection *c);

// Returns NULL when out of memory.
call *connection_create_call(connection *c, size_t envelope_size);
void connection_submit_call(connection *c, call *request, uint64_t timeout_ms);

// Makes sure that there is a c->incoming. If memory does not allow it, ends the connection.
bool connection_begin_request(connection *c, size_t envelope_size);
// Destroys c->incoming, if there is one.
void connection_drop_request(connection *c);
// Adds to a request's bytes. `total` is how many it will have, or 0 if that is unknown.
void connection_gather(call *request, text piece, size_t total);
void connection_submit(connection *c, uint64_t timeout_ms);

// Hands the rest of the input to another protocol. No call may be left.
void connection_switch(connection *c, const protocol *next);

// Sends `body` after what is in c->output. A large one is taken over rather than copied.
void connection_send(connection *c, buffer *body);
