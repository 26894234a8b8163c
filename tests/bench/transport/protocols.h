// The protocols of navd-load: redis, stream, websocket, rest and grpc.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_WRAPPING = 256 };

typedef struct protocol {
    const char *name;
    // Takes one reply, or one frame of it. Returns its size, or 0 if it is not all there. Adds one
    // to `count` at the end of a reply.
    size_t (*take)(const unsigned char *at, size_t size, size_t *count);
    // These two may be NULL.
    void (*open)(int socket);
    // Writes a connection's request of this number, from 0, and returns the size of that.
    size_t (*wrap)(char *out, uint32_t number, const char *request, size_t size);
} protocol;

const protocol *protocol_named(const char *name);

// Exits unless it holds.
void require(bool holds, const char *what);
