// The links that paths and fields take, as replies name them. These set task->error if they fail.
#pragma once

#include "rpc/call.h"

void write_path_links(task *t, const nav_path *path, Navd__V1__Path *out);

enum { EVERY_FLOOR = -1 };

// Every link that the field takes from `floor`, or from EVERY_FLOOR, in order of their cells.
void write_field_links(task *t, const nav_field *field, int32_t floor,
                       Navd__V1__GetFieldResponse *out);

// Adds the link that the field takes at the request's point of this index, if it takes one.
void write_sampled_link(task *t, const nav_field *field, int32_t floor, nav_point point,
                        size_t index, Navd__V1__SampleFieldResponse *out);
