#pragma once

#include "net/server.h"

// Listens on "HOST:PORT" or "unix:PATH". Whether or not it succeeds, listener_close must follow.
bool listener_open(listener *l, uv_loop_t *loop, text address, uv_connection_cb on_client,
                   failure *error);
void listener_close(listener *l);
