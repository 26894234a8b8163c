// The frames of stream.proto, whether a length prefix or a WebSocket message marks their ends.
#pragma once

#include "rpc/call.h"

struct connection;

// As connection_begin_request. The frame's bytes are gathered in c->incoming->received.
bool frames_begin(struct connection *c);

// Whether the client may send a frame this long. If not, the incoming call has failed.
bool frames_check_length(struct connection *c, uint64_t length);

// About how long a frame is, judging by the request field that `start` breaks off in; otherwise 0.
uint64_t frames_guess_length(text start);

// Acts on the frame that has been gathered.
void frames_handle(struct connection *c);

// Answers the failure of the incoming call with id 0, and ends the connection.
void frames_refuse(struct connection *c);

// For the members of `protocol` with these names.
void frames_answer(struct connection *c, call *finished);
void frames_push(struct connection *c, call *open, const message *event);
bool frames_may_idle(const struct connection *c);
