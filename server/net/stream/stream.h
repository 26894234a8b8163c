// The stream protocol: see docs/stream.md.
#pragma once

#include "base/buffer.h"
#include "net/access.h"
#include "net/websocket/websocket.h"

#define STREAM_PREAMBLE "\0navd/1\n"

enum { STREAM_PREAMBLE_SIZE = sizeof STREAM_PREAMBLE - 1 };

struct connection;

typedef struct stream_state {
    // Sends one frame, which is `envelope` and then `payload`. It may take the payload over.
    void (*send)(struct connection *, text envelope, buffer *payload);
    credential token;
    bool is_observer; // for all its calls

    // On a bare socket.
    size_t preamble_seen;
    size_t length_seen; // bytes of the frame's length
    uint32_t length;

    websocket_state websocket;
} stream_state;
