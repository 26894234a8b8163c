// The compact form of a crowd, which makes steps of a very large one cheap. It serves while agents
// have no avoidance, paths or trees.
//
// Such a step copies only each agent's `motion`, the few members that change as it walks. All else
// stays in the agents of the last full crowd, or, where an agent has changed in some other way
// since, in a copy of its page. The form never affects a result.
//
// An agent keeps its slot, which is its index in that full crowd, when others are removed. New
// agents take new slots at the end, so slots too are in order of id.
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

static const uint32_t MOTION_UNUSED = 1u << 31;  // in `flags`: the stored agent is up to date
static const uint32_t MOTION_REMOVED = 1u << 30; // likewise: the slot is empty
static const float MOTION_ASLEEP = -1;           // another step would change nothing

typedef struct {
    counted head;
    agent agents[PAGE_AGENTS];
} agent_page;

// The agents of a crowd in the full form, which later compact ones share.
typedef struct {
    counted head;
    agent agents[];
} agent_array;

// What one part of a step makes.
typedef struct {
    const agent_page *pages[BLOCK_AGENTS / PAGE_AGENTS]; // NULL where the full form still holds
    motion motions[];
} motion_block;

// The slot of each agent, by its index.
typedef struct {
    counted head;
    uint32_t slots[];
} slot_list;

// An agent of a compact crowd.
void nav_compact_read(const nav_crowd *crowd, size_t index, agent *self);

// The same, but up to date only in what commands set.
const agent *nav_compact_peek(const nav_crowd *crowd, size_t index);

void nav_compact_destroy(nav_crowd *crowd);
