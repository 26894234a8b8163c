#pragma once

#include <uv.h>

enum { PEER_NAME_SIZE = 80 };

// Says who is at the other end of a socket, for the log: "HOST:PORT", or "pid N" on a Unix socket.
// The name is empty if the peer has already gone.
void name_peer(const uv_handle_t *socket, char name[PEER_NAME_SIZE]);
