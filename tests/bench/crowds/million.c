// A million agents on one field without avoidance, beside a plain loop that looks up each one's
// direction, accelerates it and slides it along walls. They take turns, once both are up to speed.
#include "bench.h"

enum { AGENTS = 1000000, SIDE = 1024, WARM_STEPS = 10, TURNS = 5, TURN_STEPS = 10, SPAWNED = 1000 };

static const float DT = 1.0f / 30, SPEED = 3.5f, ACCEL = 20;

typedef struct {
    float x, y, vx, vy;
} plain_agent;

typedef struct {
    plain_agent *agents;
    uint8_t *directions, *is_open;
} plain_crowd;

static bool is_open(const uint8_t *cells, float x, float y) {
    return x >= 0 && y >= 0 && x < SIDE && y < SIDE && cells[(int)y * SIDE + (int)x];
}

static void step_plainly(plain_crowd plain) {
    static const float ways[9][2] = {{1, 0},  {0.7071f, 0.7071f},   {0, 1},  {-0.7071f, 0.7071f},
                                     {-1, 0}, {-0.7071f, -0.7071f}, {0, -1}, {0.7071f, -0.7071f},
                                     {0, 0}};
    for (int i = 0; i < AGENTS; i++) {
        plain_agent each = plain.agents[i];
        uint8_t direction = plain.directions[(int)each.y * SIDE + (int)each.x];
        const float *way = ways[direction < 8 ? direction : 8];
        float ax = way[0] * SPEED - each.vx, ay = way[1] * SPEED - each.vy;
        float change = sqrtf(ax * ax + ay * ay),
              share = change > ACCEL * DT ? ACCEL * DT / change : 1;
        each.vx += ax * share;
        each.vy += ay * share;
        if (is_open(plain.is_open, each.x + each.vx * DT, each.y)) each.x += each.vx * DT;
        if (is_open(plain.is_open, each.x, each.y + each.vy * DT)) each.y += each.vy * DT;
        plain.agents[i] = each;
    }
}

static plain_crowd make_plain(const nav_grid *grid, const nav_field *field) {
    plain_crowd plain = {list_of(AGENTS, sizeof(plain_agent)), list_of(SIDE, SIDE),
                         list_of(SIDE, SIDE)};
    nav_field_read(field, (nav_rect){0, 0, SIDE, SIDE}, plain.directions, NULL);
    for (int i = 0; i < SIDE * SIDE; i++)
        plain.is_open[i] = nav_grid_cost(grid, (nav_cell){i % SIDE, i / SIDE}) > 0;
    for (plain_agent *each = plain.agents; each < plain.agents + AGENTS; each++) {
        do *each = (plain_agent){1 + (SIDE - 2) * drand48(), 1 + (SIDE - 2) * drand48()};
        while (!is_open(plain.is_open, each->x, each->y));
    }
    return plain;
}

static nav_crowd *make_ours(const nav_grid *grid, const plain_crowd *plain, nav_step_input input) {
    nav_crowd_def def = nav_crowd_defaults();
    def.avoidance = false;
    nav_crowd *crowd = nav_crowd_create(grid, &def);
    require(crowd, "no crowd");
    nav_command *commands = list_of(AGENTS + 1, sizeof *commands);
    uint32_t *ids = list_of(AGENTS, sizeof *ids);
    for (int i = 0; i < AGENTS; i++) {
        commands[i] = (nav_command){NAV_COMMAND_ADD, .add = nav_agent_defaults()};
        commands[i].add.id = ids[i] = i;
        commands[i].add.at = nav_place_point(plain->agents[i].x, plain->agents[i].y);
    }
    commands[AGENTS] =
        (nav_command){NAV_COMMAND_FOLLOW, ids, AGENTS, .follow.field = input.fields->name};
    input.commands = commands;
    input.command_count = AGENTS + 1;
    step_crowd(&crowd, input);
    free(commands);
    free(ids);
    return crowd;
}

static double mean_distance(const nav_crowd *crowd, const nav_field *field) {
    double sum = 0;
    for (size_t i = 0; i < AGENTS; i += 100)
        sum += nav_field_sample(field, nav_crowd_agent(crowd, i).position, false).distance;
    return sum / (AGENTS / 100.0);
}

// Each step removes some agents, adds as many, and tells the new ones to follow the field.
static double time_commands(nav_crowd **crowd, const plain_crowd *plain, nav_step_input input) {
    nav_command commands[SPAWNED + 2];
    uint32_t removed[SPAWNED], added[SPAWNED];
    input.commands = commands;
    input.command_count = SPAWNED + 2;
    commands[SPAWNED] = (nav_command){NAV_COMMAND_REMOVE, removed, SPAWNED};
    commands[SPAWNED + 1] =
        (nav_command){NAV_COMMAND_FOLLOW, added, SPAWNED, .follow.field = input.fields->name};
    double started = cpu_micros();
    for (int turn = 0; turn < TURN_STEPS; turn++) {
        for (int i = 0; i < SPAWNED; i++) {
            removed[i] = i * (AGENTS / SPAWNED) + turn;
            commands[i] = (nav_command){NAV_COMMAND_ADD, .add = nav_agent_defaults()};
            commands[i].add.id = added[i] = AGENTS + turn * SPAWNED + i;
            plain_agent place = plain->agents[removed[i]];
            commands[i].add.at = nav_place_point(place.x, place.y);
        }
        step_crowd(crowd, input);
    }
    return (cpu_micros() - started) / TURN_STEPS / 1000;
}

// Each step follows an edit that adds an obstacle of 2 by 2 cells, and repairs the field.
static double time_edits(nav_crowd **crowd, nav_step_input input) {
    double total = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        char id[] = {'a' + turn, 0};
        nav_rect cells = {lrand48() % SIDE, lrand48() % SIDE, 2, 2};
        nav_op op = {NAV_OP_PUT_OBSTACLE, .obstacle = {id, {.cells = cells}}};
        nav_edit edit = {.ops = &op, .op_count = 1};
        require(nav_search_run(search, nav_edit_begin(search, nav_crowd_grid(*crowd), &edit)) ==
                    NAV_OK,
                "no edit");
        nav_grid *grid = nav_grid_retain(nav_edit_result(search)->grid);
        total -= cpu_micros();
        step_crowd_on(crowd, grid, input);
        total += cpu_micros();
        nav_grid_release(grid);
    }
    return total / TURNS / 1000;
}

static void race(const char *ground, const nav_grid *grid, const nav_named_field *named) {
    nav_step_input input = {.dt = DT, .fields = named, .field_count = 1};
    plain_crowd plain = make_plain(grid, named->built);
    nav_crowd *crowd = make_ours(grid, &plain, input);
    double started = cpu_micros(), ours = 0, theirs = 0;
    for (int i = 0; i < WARM_STEPS; i++) step_crowd(&crowd, input);
    double warming = (cpu_micros() - started) / WARM_STEPS / 1000,
           before = mean_distance(crowd, named->built);
    for (int i = 0; i < WARM_STEPS; i++) step_plainly(plain);
    for (int turn = 0; turn < TURNS; turn++) {
        started = cpu_micros();
        for (int i = 0; i < TURN_STEPS; i++) step_crowd(&crowd, input);
        double between = cpu_micros();
        for (int i = 0; i < TURN_STEPS; i++) step_plainly(plain);
        ours += (between - started) / (TURNS * TURN_STEPS) / 1000;
        theirs += (cpu_micros() - between) / (TURNS * TURN_STEPS) / 1000;
    }
    require(before - mean_distance(crowd, named->built) > 0.9 * SPEED * DT * TURNS * TURN_STEPS,
            "the million did not follow their field");
    printf("\nA million agents on one field without avoidance, %s\n", ground);
    report("ms a step", ours, "<=", 35);
    report("over the plain loop's", ours / theirs, "<=", 3);
    report("ms a step while they all set out", warming, NULL, 0);
    report("ms a step that removes 1,000 and adds 1,000", time_commands(&crowd, &plain, input),
           "<=", 35);
    report("ms a step after an edit", time_edits(&crowd, input), NULL, 0);
    nav_crowd_release(crowd);
    free(plain.agents);
    free(plain.directions);
    free(plain.is_open);
}

static void measure_among(const char *ground, size_t blocks) {
    nav_rect *walls = list_of(blocks + 1, sizeof *walls);
    srand48(1);
    for (size_t i = 0; i < blocks; i++)
        walls[i] = (nav_rect){lrand48() % (SIDE - 16), lrand48() % (SIDE - 16), 1 + lrand48() % 16,
                              1 + lrand48() % 16};
    nav_grid *grid = walled_grid(SIDE, SIDE, 0.4, walls, blocks);
    nav_goal goal = {nav_place_cell(SIDE / 2, SIDE / 2)};
    nav_field_def def = {&goal, 1, .snap = 32};
    require(nav_search_run(search, nav_field_begin(search, grid, &def)) == NAV_OK, "no field");
    nav_field *field = nav_field_result(search);
    race(ground, grid, &(nav_named_field){"centre", &def, field});
    nav_field_release(field);
    nav_grid_release(grid);
    free(walls);
}

void measure_million(void) {
    measure_among("on open ground", 0);
    measure_among("among 1,000 blocks", 1000);
}
