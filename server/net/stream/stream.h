// The stream protocol: see docs/stream.md.
#pragma once

#include "net/access.h"

#define STREAM_PREAMBLE "\0navd/1\n"

enum { STREAM_PREAMBLE_SIZE = sizeof STREAM_PREAMBLE - 1 };

typedef struct stream_state {
    size_t preamble_seen;
    size_t length_seen; // bytes of the frame's length
    uint32_t length;
    credential token;
} stream_state;
