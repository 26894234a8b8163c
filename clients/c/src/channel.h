// One socket to the daemon, with the bytes that wait on either side of it.
#pragma once

#include "navd/client.h"

typedef struct {
    uint8_t *data;
    size_t start, end, capacity; // what waits is from `start` to `end`
} byte_queue;

typedef struct {
    int socket; // -1 when closed
    byte_queue input, output;
    // When the daemon last showed that it is alive. A socket with free space takes bytes even if
    // the daemon hangs, so a write counts only if it starts a wait or follows a write that was
    // blocked.
    int64_t last_activity_ms;
    bool next_write_counts;
} channel;

int64_t navd_now_ms(void);

// Fills `error`, and returns false.
bool navd_fail(navd_error *error, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool navd_fail_memory(navd_error *error);

// Returns space for `size` more bytes, or NULL. The caller adds what it wrote to `end`.
uint8_t *navd_queue_reserve(byte_queue *queue, size_t size);

bool navd_channel_open(channel *c, const char *address, int wait_ms, navd_error *error);
// Drops what waits on both sides.
void navd_channel_close(channel *c);

// Starts the wait for an answer: silence counts from the next write.
void navd_channel_expect(channel *c);

// Writes as much as the socket takes at once. Returns false if the connection is lost.
bool navd_channel_write(channel *c, navd_error *error);

typedef enum { CHANNEL_ACTIVE, CHANNEL_QUIET, CHANNEL_LOST } channel_result;

// Waits up to `wait_ms` until there is input, which it reads, or space for waiting output.
channel_result navd_channel_read(channel *c, int wait_ms, navd_error *error);
