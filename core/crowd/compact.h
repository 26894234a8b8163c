// The compact form of a crowd, which makes steps of a very large one cheap. It serves while nothing
// happens but that agents follow fields without avoidance: no commands, edits or trees.
//
// Such a step copies only each agent's `motion`, the few members that change as it walks. All else
// stays in the last crowd that had the full form, or, where an agent has changed in some other way
// since, in a copy of its page. The form never affects a result.
#pragma once

#include "steering/agent.h"

enum { PAGE_AGENTS = 16, BLOCK_AGENTS = 2048 };

typedef struct {
    nav_point position;
    vec velocity;
    float cruise; // as in `agent`, or MOTION_ASLEEP
    uint32_t flags;
    float after_corner, least_remaining, stall_time;
    uint16_t corner[2]; // in half cells from the grid's first cell
    uint16_t cell[2];   // in cells from there
} motion;

static const uint32_t MOTION_UNUSED = 1u << 31; // in `flags`: the stored agent is up to date
static const float MOTION_ASLEEP = -1;          // another step would change nothing

typedef struct {
    counted head;
    agent agents[PAGE_AGENTS];
} agent_page;

// What one part of a step makes.
typedef struct {
    const agent_page *pages[BLOCK_AGENTS / PAGE_AGENTS]; // NULL where the full form still holds
    motion motions[];
} motion_block;

// An agent of a compact crowd.
void nav_compact_read(const nav_crowd *crowd, size_t index, agent *self);

void nav_compact_destroy(nav_crowd *crowd);
