#pragma once

#include "base/buffer.h"

void base64_write(buffer *out, const uint8_t *data, size_t size);

// Decodes the standard or the URL alphabet, padded or not, over its own input.
bool base64_read_in_place(char *data, size_t *size);
