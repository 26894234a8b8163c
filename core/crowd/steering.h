// Path following: picks the corner, the point that an agent walks straight towards.
#pragma once

#include "crowd/step.h"

// Brings the corner of an agent with an order up to date. It may find that the agent has lost its
// path or found it again, or needs a new path.
void nav_update_corner(step_worker *worker, agent *self);

// The field that an agent follows, or NULL.
static inline const nav_field *field_of(const nav_crowd *crowd, const agent *self) {
    return self->field ? crowd->fields[self->field - 1].field : NULL;
}

// The link that leads to a waypoint, if it is still there.
static inline const directed_link *link_to(const step_worker *worker, const corridor_point *stop) {
    return nav_link_between(worker->reader.map->links, stop->ends[0], stop->ends[1]);
}

static inline nav_cell cell_of(const agent *self) {
    return (nav_cell){floor_cell(self->position.x), floor_cell(self->position.y)};
}
