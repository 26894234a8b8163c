// Tells a grid's listeners what happens to it.
#pragma once

#include <navd/v1/nav.pb-c.h>

#include "rpc/call.h"

// StreamEvents's first stage.
call_stage stream_events;

// After the grid has moved to its next revision.
void events_report_edit(resource_slot *slot, nav_rect changed, char **stale, size_t stale_count);

// After it has been replaced.
void events_report_replacement(resource_slot *slot);

// Before it goes, as DELETED or EXPIRED. This finishes the listeners' calls.
void events_report_end(resource_slot *slot, Navd__V1__Event__Kind kind);

// For a transport that has room again: tells the listeners that missed events.
void events_catch_up(session *s);
