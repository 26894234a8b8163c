// The first stage of every method.
#pragma once

#include "convert/convert.h"
#include "rpc/call.h"
#include "rpc/reserve.h"

// grids.c
call_stage put_grid, import_grid, get_grid, list_grids, delete_grid;

call_stage bake_grid;
// layers.c
call_stage get_cells, get_buildable;
// snapshot/export.c, snapshot/restore.c
call_stage export_grid, restore_grid;
// draw.c
call_stage draw_grid;
// paths.c
call_stage find_path, find_paths, delete_watch;
// path/queries.c
call_stage check_path, flood, test_sight, get_visible, probe, get_random_places;
// edits.c
call_stage edit_grid;
// obstacles.c
call_stage list_obstacles, list_links;
// batch.c
call_stage run_batch;
// fields.c
call_stage put_field, get_field, sample_field, list_fields, delete_field;
// graphs.c
call_stage put_graph, edit_graph, get_graph, list_graphs, delete_graph;
// graph/queries.c
call_stage find_graph_path, flood_graph, find_nearest_node;
// metrics.c
call_stage get_metrics;
// openapi.c
call_stage get_openapi;
// crowds.c, nearby.c, step.c
call_stage put_crowd, get_crowd, list_crowds, delete_crowd, find_agents, step_crowd;
// trees.c
call_stage put_tree, get_tree, list_trees, delete_tree;
// status.c
call_stage check_health, check_ready, get_info;
