// The tile kernel in plain C for distances that outgrow 32 bits.
#include <stdint.h>

typedef uint64_t lane;
#include "sweep/scalar.h"

#define KERNEL nav_wide_kernel
#include "sweep/kernel.h"
