// The stream's frames as the binary messages of a WebSocket: see docs/stream.md.
#pragma once

#include <wslay/wslay.h>

#include "base/buffer.h"

typedef struct websocket_state {
    wslay_frame_context_ptr codec;
    text input;            // what wslay may read next
    buffer *payload;       // what it is about to send, which need not be copied
    uint64_t payload_left; // of the WebSocket frame being received
    uint64_t message_size; // up to the end of that frame
    uint16_t close_code;   // to end with; 0 until there is a reason
    bool is_in_message;    // a continuation frame must come next
    bool has_sent_close;
} websocket_state;
