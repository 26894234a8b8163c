// The tile kernel in plain C.
#include <stdint.h>

typedef uint32_t lane;
#include "sweep/scalar.h"

#define KERNEL nav_scalar_kernel
#include "sweep/kernel.h"
