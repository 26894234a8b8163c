// Scenes that show how well a crowd moves, and the measures taken on them. The tests and the
// benchmark share these, so they use nothing else of the test runner. Lengths are in cells.
#pragma once

#include "nav/geometry.h"

#include <stddef.h>

enum { TRIAL_AGENTS = 400, TRIAL_WALLS = 2, TRIAL_MIRRORS = 8 };

typedef struct {
    nav_point start, goal;
    nav_point place; // the goal, if each is sent by itself
} trial_agent;

typedef struct {
    int cols, rows;
    nav_rect walls[TRIAL_WALLS];
    size_t wall_count;
    double radius;
    size_t count, group_size; // the agents of a group follow one another, and have one goal
    trial_agent agents[TRIAL_AGENTS];
    nav_point gate, across; // an agent has passed once it is on the other side of this line
} trial;

// A block of agents crosses open ground, at an angle in radians from 0 to a quarter turn.
trial trial_march(size_t count, double radius, double angle);
// It rounds the tip of a wall that has 30 free cells beside it.
trial trial_corner(size_t count, double radius);
// It goes through a gap in a thick wall.
trial trial_choke(size_t count, double radius, int width);
// Two blocks swap sides on open ground, or cross at a right angle.
trial trial_meeting(size_t each, double radius, bool crosses);
// They swap sides through a passage.
trial trial_passage(size_t each, double radius, int width, int length);

// Makes it one of its TRIAL_MIRRORS mirror images and quarter turns, and shifts each start a
// little.
void trial_vary(trial *plan, int mirror, uint64_t seed);

typedef struct {
    const trial *plan;
    double time;
    size_t passed;
    double first_pass, last_pass;
    double overlap;   // the deepest, as a share of two radii
    double off_line;  // the furthest that any agent was from the line between its start and goal
    size_t reversals; // times that an agent's motion turned by more than a right angle
    struct {
        nav_point at, motion;
        double walked;
        bool has_passed;
    } agents[TRIAL_AGENTS];
} trial_meter;

void meter_begin(trial_meter *meter, const trial *plan);
// `positions` has one for each agent.
void meter_observe(trial_meter *meter, const nav_point *positions, double dt);

// Agents a second, from the first that passed to the last.
double meter_rate(const trial_meter *meter);
// How much further than the shortest way to where they are now the agents have walked, as a share
// of it.
double meter_detour(const trial_meter *meter);
// Reversals for each agent and second.
double meter_jitter(const trial_meter *meter);
