#pragma once

#include "rpc/service.h"

// Imports every map file in a directory as a grid named after the file, running the loop until
// that is done. It stops at the first that fails.
bool preload_maps(service *s, const char *directory, failure *error);
