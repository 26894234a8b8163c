// Numbers to and from decimal text, without printf on any usual path.
#pragma once

#include "base/buffer.h"

void write_unsigned(buffer *out, uint64_t value);
void write_signed(buffer *out, int64_t value);

// These write digits that read back as exactly `value`, which must be finite: the fewest such
// digits for magnitudes from 1e-7 to 1e15.
void write_double(buffer *out, double value);
void write_float(buffer *out, float value);

// Reads a whole text as a finite decimal number.
bool read_double(text t, double *value);
