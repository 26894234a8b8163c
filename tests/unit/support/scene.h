// A crowd on a grid, stepped under the checks that must hold at every tick. With NAV_TRAILS set to
// a folder, `draw_trails` leaves a picture there.
#pragma once

#include "drawn.h"

enum { SCENE_AGENTS = 1024 }; // ids are below this

typedef struct {
    nav_agent now;
    double max_speed, max_accel;
    int events[NAV_EVENT_DISPLACED + 1]; // how many of each kind so far
    bool is_present, is_placed, is_airborne;
} tracked;

typedef struct {
    const nav_grid *grid;
    nav_crowd *crowd;
    double dt, time;
    nav_command commands[3 * SCENE_AGENTS];
    size_t command_count;
    nav_named_field field; // if it has a name
    tracked agents[SCENE_AGENTS];
    char emitted[1024];   // the names so far, each followed by a space
    double worst_overlap; // as a share of the two radii
    bool was_edited;
    struct trail_point *trail;
    size_t trail_count;
} scene;

// `def` may be NULL. It lasts until the test ends.
scene *new_scene(const nav_grid *grid, const nav_crowd_def *def);

// These queue a command for the next tick, and return it to be adjusted.
nav_agent_def *add_agent(scene *s, uint32_t id, double x, double y, double radius);
nav_command *command_for(scene *s, nav_command_kind kind, uint32_t first_id, size_t count);
void send_to(scene *s, uint32_t first_id, size_t count, double x, double y);
void teleport(scene *s, uint32_t id, double x, double y);

// It lasts until the test ends.
const nav_behaviour *tree_from(const nav_node *nodes, size_t count);

void edit_scene(scene *s, nav_op op);
void paint(scene *s, nav_rect area, float cost);
void put_target(scene *s, const char *id, double x, double y);

nav_step_input next_input(const scene *s);
// Steps in random slices, with each phase's parts in a random order.
void tick(scene *s);
// Replaces the crowd with one that was saved and loaded.
void reload(scene *s);
void run_for(scene *s, double seconds);
// Stops early once every agent has arrived. Returns whether they have.
bool run_until_arrived(scene *s, double seconds);

double speed_of(const scene *s, uint32_t id);
double distance_to(const scene *s, uint32_t id, double x, double y);
uint64_t crowd_hash(const nav_crowd *crowd);
void draw_trails(const scene *s, const char *name);
