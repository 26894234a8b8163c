// One query of FindPath or FindPaths: its search, its reply, and its watch if it has one.
#pragma once

#include "rpc/call.h"

typedef struct path_query {
    const Navd__V1__FindPathRequest *request;
    Navd__V1__Path *reply;
    const nav_field *field; // the version of request->field
    watch *watch;           // gets its path here

    // The rest starts zeroed.
    enum { QUERY_SEARCHING, QUERY_RETRACING, QUERY_WATCHING, QUERY_DONE } phase;
    nav_place goal;
    nav_watch_def watched;
} path_query;

// Works on the path_query that is task->state, as task_advance does on one of core's tasks.
bool path_query_advance(task *t, int64_t *budget);

// By nav_path_status.
extern const Navd__V1__Path__Status path_statuses[];
