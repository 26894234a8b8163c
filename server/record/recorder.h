// --record: keeps each grid's starting snapshot, requests and answers, for `navctl replay`.
#pragma once

#include "rpc/service.h"

// Becomes the service's tracer, if the settings name a folder. Whether or not it succeeds,
// recorder_stop must follow, before service_stop.
bool recorder_start(service *owner, failure *error);

// Writes what is left, running the loop meanwhile. No client's call may be left.
void recorder_stop(service *owner);
