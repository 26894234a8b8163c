// Path queries for other parts of the library. The public ones are in nav/path.h.
#pragma once

#include "nav/path.h"

// As `nav_path_begin`, but a disc searches with the moves of the widest disc that passes the same
// gaps, so that discs of many sizes need few sets of moves. The route may keep a little further
// from corners than the shortest one. The ends and the smoothing follow the disc's own radius.
nav_result nav_path_begin_with_shared_moves(nav_search *search, const nav_grid *grid,
                                            const nav_path_query *query);
