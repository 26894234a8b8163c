// What the parts of `navctl replay` share.
#pragma once

#include "base/table.h"
#include "navctl.h"
#include "record/format.h"

// recording.c

// Reads a file, and puts its calls in the order in which they took effect. Returns NULL
// after failing into the decoder's error.
Navd__V1__Recording *read_recording(const invocation *in, const char *path);

typedef struct recorded_call {
    const Navd__V1__RecordedCall *entry;
    arena *arena; // holds the messages
    message *request;
    message *reply; // NULL if the call failed, or its reply was too large to record
} recorded_call;

bool unpack_call(const Navd__V1__RecordedCall *entry, arena *a, recorded_call *call,
                 failure *error);

// A copy whose fields may be changed freely, or NULL when out of memory.
message *copy_reply(arena *a, const message *reply);

// Such as "2026-03-01T12:00:00.123Z".
enum { TIME_SIZE = 40 };
void format_time(uint64_t milliseconds, char out[TIME_SIZE]);

// history.c: a restored grid has a new epoch, counts its revisions anew, and has no watches.

typedef struct history_map {
    const Navd__V1__Recording *recording;
    const Navd__V1__Grid *restored;
    table watches; // the keys that the replay has watched just as the recording did
    arena *arena;  // for those keys
} history_map;

// Turns a recorded request into one for the restored grid. `is_comparable` is cleared if its answer
// depends on more than the recording holds. Returns false when out of memory.
bool translate_request(history_map *map, message *request, bool *is_comparable);

// Leaves in each reply only what a replay must reproduce, with the recording's revisions.
void translate_replies(const history_map *map, message *recorded, message *replayed);

// difference.c

typedef struct difference {
    buffer field;              // a path, such as "positions[14]"
    buffer recorded, replayed; // the values there, as JSON
} difference;

// Returns whether two messages of one type differ, and describes the first place where they do.
bool find_difference(const message *recorded, const message *replayed, difference *found);
