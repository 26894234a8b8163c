// The listening sockets and their connections. Everything in net/ runs on the loop thread.
#pragma once

#include "net/grpc/blocks.h"
#include "rpc/service.h"

typedef union socket_handle {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
} socket_handle;

typedef struct listener {
    socket_handle socket;
    struct server *server;
    char url[128]; // where it can be reached, with the port that it was given
    bool has_waiting_client;
} listener;

typedef struct server {
    service *service;
    listener listeners[MAX_LISTENERS];
    size_t listener_count;
    list connections;
    size_t connection_count;
    list to_update;        // connections to look at before the loop sleeps
    uv_prepare_t turn_end; // when that happens
    uv_timer_t timer;      // retries accepting, and later ends the wait to stop
    uv_timer_t watchdog;
    uint64_t quiet_until; // no more warnings about accepting before this
    block_cache grpc_blocks;
    bool is_stopping;
    char read_buffer[64 << 10]; // shared, since a connection keeps what it has not parsed
} server;

// Listens on every address in the settings. Whether or not it succeeds, server_stop must follow.
bool server_start(server *s, service *backend, failure *error);

// Stops accepting, lets requests finish for a while, cancels the rest, and closes. It then stops
// the loop, with no call left. A second call cuts the wait short.
void server_stop(server *s);

// For a connection that is gone.
void server_forget(server *s);
