// Request bodies in gzip (RFC 1952), of one member.
#pragma once

#include "base/arena.h"
#include "base/failure.h"

// The size that the trailer declares, which gzip_unpack never exceeds. 0 if it cannot be true.
size_t gzip_unpacked_size(text packed);

// Replaces `body` with what it unpacks to, in the arena. An empty body stays empty.
bool gzip_unpack(text *body, arena *a, failure *error);
