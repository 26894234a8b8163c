#pragma once

#include "channel.h"

// A request while it is open, and then its answer. An event is one of these too.
typedef struct pending_call {
    struct pending_call *next; // among those that have arrived
    const ProtobufCMessageDescriptor *reply_type;
    navd_answer answer;
    navd_error error;
} pending_call;

typedef struct {
    pending_call *open; // NULL once it is answered
    uint32_t next_id;   // among the unused ids
    bool is_used, has_deadline;
} id_slot;

struct navd_client {
    char *address, *token;
    int timeout_ms;
    navd_error error;

    channel channel;
    bool has_preamble;

    id_slot *slots; // by id; 0 is no id
    uint32_t slot_count, unused_id;
    size_t open_count, deadline_count;
    pending_call *arrived, **arrived_end;
};
