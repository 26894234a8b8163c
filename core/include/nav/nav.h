// The navigation library: grids, paths, flow fields and edits, with no I/O and no threads.
#pragma once

#include "nav/bake.h"
#include "nav/behaviour.h"
#include "nav/crowd.h"
#include "nav/edit.h"
#include "nav/field.h"
#include "nav/geometry.h"
#include "nav/graph.h"
#include "nav/grid.h"
#include "nav/memory.h"
#include "nav/mesh.h"
#include "nav/path.h"
#include "nav/query.h"
#include "nav/search.h"
#include "nav/space.h"
#include "nav/steer.h"
#include "nav/watch.h"
