// The nodes of a behaviour tree, from messages to core's types and back.
#pragma once

#include <nav/crowd.h>

#include "convert/convert.h"

bool read_nodes(const Navd__V1__PutTreeRequest *given, arena *a, const nav_node **nodes,
                failure *error);
// Returns NULL when out of memory.
Navd__V1__TreeNode **describe_nodes(arena *a, const nav_behaviour *tree, size_t *count);
