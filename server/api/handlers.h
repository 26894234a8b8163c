// The first stage of every method.
#pragma once

#include "api/call.h"
#include "api/convert.h"

// grids.c
call_stage put_grid, import_grid, get_grid, list_grids, delete_grid, get_cells;
// picture.c
call_stage draw_grid;
// paths.c
call_stage find_path, find_paths, check_path;
// edits.c
call_stage edit_grid;
// fields.c
call_stage put_field, get_field, sample_field, list_fields, delete_field;
// operations.c
call_stage check_health, get_info;
