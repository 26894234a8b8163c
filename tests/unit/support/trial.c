#include "trial.h"

#include <math.h>

static const double GAP_RADII = 2.6; // between the centres of a block's agents
static const double SLOWEST = 0.35;  // cells a second; slower motion has no direction

static double apart(nav_point a, nav_point b) {
    return hypot(a.x - b.x, a.y - b.y);
}

static double block_side(size_t count, double radius) {
    return ceil(sqrt((double)count)) * GAP_RADII * radius;
}

// Adds a square block about `centre`, whose places are the same block about `goal`.
static void add_block(trial *plan, nav_point centre, nav_point goal) {
    size_t files = (size_t)ceil(sqrt((double)plan->group_size));
    for (size_t i = 0; i < plan->group_size; i++) {
        size_t rank = i / files;
        double x = (i % files - (files - 1) / 2.0) * GAP_RADII * plan->radius;
        double y = (rank - (files - 1) / 2.0) * GAP_RADII * plan->radius;
        plan->agents[plan->count++] =
            (trial_agent){{centre.x + x, centre.y + y}, goal, {goal.x + x, goal.y + y}};
    }
}

trial trial_march(size_t count, double radius, double angle) {
    double edge = block_side(count, radius) * 0.75 + 2;
    nav_point way = {cos(angle), sin(angle)};
    int side = (int)(2 * edge) + 61;
    trial plan = {side,
                  side,
                  .radius = radius,
                  .group_size = count,
                  .across = way,
                  .gate = {edge + 30 * way.x, edge + 30 * way.y}};
    add_block(&plan, (nav_point){edge, edge}, (nav_point){edge + 60 * way.x, edge + 60 * way.y});
    return plan;
}

trial trial_corner(size_t count, double radius) {
    trial plan = {
        100, 70, {{48, 0, 4, 40}}, 1, radius, 0, count, .gate = {52, 0}, .across = {1, 0}};
    add_block(&plan, (nav_point){26, 21}, (nav_point){81, 21});
    return plan;
}

static trial walled(size_t each, double radius, int width, int length) {
    int room = (int)block_side(each, radius), left = 2 * room + 14, top = room + 4;
    trial plan = {2 * left + length,
                  2 * top + width,
                  {{left, 0, length, top}, {left, top + width, length, top}},
                  2,
                  radius,
                  0,
                  each,
                  .gate = {left + length / 2.0, 0},
                  .across = {1, 0}};
    double y = plan.rows / 2.0;
    add_block(&plan, (nav_point){room + 2, y}, (nav_point){plan.cols - room - 2, y});
    return plan;
}

trial trial_choke(size_t count, double radius, int width) {
    return walled(count, radius, width, 6);
}

trial trial_passage(size_t each, double radius, int width, int length) {
    trial plan = walled(each, radius, width, length);
    nav_point goal = plan.agents->goal;
    add_block(&plan, goal, (nav_point){plan.cols - goal.x, goal.y});
    return plan;
}

trial trial_meeting(size_t each, double radius, bool crosses) {
    double near = block_side(each, radius) + 2, far = near + 50, middle = near + 25;
    trial plan = {(int)(2 * middle),  (int)(2 * middle),        .radius = radius,
                  .group_size = each, .gate = {middle, middle}, .across = {1, crosses}};
    add_block(&plan, (nav_point){near, middle}, (nav_point){far, middle});
    if (crosses)
        add_block(&plan, (nav_point){middle, near}, (nav_point){middle, far});
    else
        add_block(&plan, (nav_point){far, middle}, (nav_point){near, middle});
    return plan;
}

// Variations

static nav_point mirrored(nav_point point, int mirror, double cols, double rows) {
    if (mirror & 1) point.x = cols - point.x;
    if (mirror & 2) point.y = rows - point.y;
    return mirror & 4 ? (nav_point){point.y, point.x} : point;
}

static nav_rect mirrored_wall(const trial *plan, nav_rect wall, int mirror) {
    if (mirror & 1) wall.col = plan->cols - wall.col - wall.cols;
    if (mirror & 2) wall.row = plan->rows - wall.row - wall.rows;
    return mirror & 4 ? (nav_rect){wall.row, wall.col, wall.rows, wall.cols} : wall;
}

static double shift(uint64_t *seed, double most) {
    *seed = *seed * 6364136223846793005 + 1442695040888963407;
    return ((double)(*seed >> 11) / 0x1p52 - 1) * most;
}

void trial_vary(trial *plan, int mirror, uint64_t seed) {
    int cols = plan->cols, rows = plan->rows;
    for (trial_agent *each = plan->agents; each < plan->agents + plan->count; each++) {
        each->start.x += shift(&seed, 0.2 * plan->radius);
        each->start.y += shift(&seed, 0.2 * plan->radius);
        each->start = mirrored(each->start, mirror, cols, rows);
        each->goal = mirrored(each->goal, mirror, cols, rows);
        each->place = mirrored(each->place, mirror, cols, rows);
    }
    for (size_t i = 0; i < plan->wall_count; i++)
        plan->walls[i] = mirrored_wall(plan, plan->walls[i], mirror);
    plan->gate = mirrored(plan->gate, mirror, cols, rows);
    plan->across = mirrored(plan->across, mirror, 0, 0);
    plan->cols = mirror & 4 ? rows : cols;
    plan->rows = mirror & 4 ? cols : rows;
}

// Measures

void meter_begin(trial_meter *meter, const trial *plan) {
    *meter = (trial_meter){.plan = plan};
    for (size_t i = 0; i < plan->count; i++) meter->agents[i].at = plan->agents[i].start;
}

static double side_of(const trial *plan, nav_point point) {
    return (point.x - plan->gate.x) * plan->across.x + (point.y - plan->gate.y) * plan->across.y;
}

static double distance_from_line(nav_point point, nav_point from, nav_point to) {
    return fabs((point.x - from.x) * (to.y - from.y) - (point.y - from.y) * (to.x - from.x)) /
           apart(from, to);
}

static void observe_agent(trial_meter *meter, size_t i, nav_point at, double dt) {
    const trial_agent *given = &meter->plan->agents[i];
    __auto_type each = &meter->agents[i];
    nav_point motion = {at.x - each->at.x, at.y - each->at.y};
    double length = apart(at, each->at);
    each->walked += length;
    each->at = at;
    meter->off_line = fmax(meter->off_line, distance_from_line(at, given->start, given->place));
    if (length > SLOWEST * dt) {
        meter->reversals += motion.x * each->motion.x + motion.y * each->motion.y < 0;
        each->motion = motion;
    }
    if (each->has_passed || side_of(meter->plan, at) * side_of(meter->plan, given->start) > 0)
        return;
    each->has_passed = true;
    if (!meter->passed++) meter->first_pass = meter->time;
    meter->last_pass = meter->time;
}

void meter_observe(trial_meter *meter, const nav_point *positions, double dt) {
    double width = 2 * meter->plan->radius;
    meter->time += dt;
    for (size_t i = 0; i < meter->plan->count; i++) {
        observe_agent(meter, i, positions[i], dt);
        for (size_t k = 0; k < i; k++)
            if (fabs(positions[i].x - positions[k].x) < width &&
                fabs(positions[i].y - positions[k].y) < width)
                meter->overlap =
                    fmax(meter->overlap, 1 - apart(positions[i], positions[k]) / width);
    }
}

double meter_rate(const trial_meter *meter) {
    return (double)meter->passed / (meter->last_pass - meter->first_pass);
}

static bool crosses_wall(const trial *plan, nav_point a, nav_point b) {
    int samples = (int)(8 * apart(a, b)) + 1;
    for (const nav_rect *wall = plan->walls; wall < plan->walls + plan->wall_count; wall++)
        for (int i = 0; i < samples; i++) {
            double x = a.x + (b.x - a.x) * i / samples - wall->col,
                   y = a.y + (b.y - a.y) * i / samples - wall->row;
            if (x > 0 && y > 0 && x < wall->cols && y < wall->rows) return true;
        }
    return false;
}

// For a point, by way of the walls' corners (Floyd, 1962). Those on the grid's edge lead nowhere.
static double shortest_way(const trial *plan, nav_point from, nav_point to) {
    enum { MOST = 2 + 4 * TRIAL_WALLS };
    nav_point points[MOST] = {from, to};
    double lengths[MOST][MOST];
    size_t count = 2;
    for (size_t i = 0; i < 4 * plan->wall_count; i++) {
        const nav_rect *wall = &plan->walls[i / 4];
        nav_point corner = {wall->col + (i & 1 ? wall->cols : 0),
                            wall->row + (i & 2 ? wall->rows : 0)};
        if (corner.x > 0 && corner.y > 0 && corner.x < plan->cols && corner.y < plan->rows)
            points[count++] = corner;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < count; k++)
            lengths[i][k] =
                crosses_wall(plan, points[i], points[k]) ? INFINITY : apart(points[i], points[k]);
    for (size_t via = 0; via < count; via++)
        for (size_t i = 0; i < count; i++)
            for (size_t k = 0; k < count; k++)
                lengths[i][k] = fmin(lengths[i][k], lengths[i][via] + lengths[via][k]);
    return lengths[0][1];
}

double meter_detour(const trial_meter *meter) {
    double walked = 0, shortest = 0;
    for (size_t i = 0; i < meter->plan->count; i++) {
        walked += meter->agents[i].walked;
        shortest += shortest_way(meter->plan, meter->plan->agents[i].start, meter->agents[i].at);
    }
    return walked / shortest - 1;
}

double meter_jitter(const trial_meter *meter) {
    return (double)meter->reversals / (double)meter->plan->count / meter->time;
}
