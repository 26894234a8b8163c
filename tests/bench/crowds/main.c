// Crowd steps beside DetourCrowd's: agents of radius 0.6 on a flat square with 16 square metres
// each, walking to random goals at 30 steps a second. Contenders take turns of a few steps, so that
// a noisy machine slows them alike. Times are the thread's CPU time.
#include "bench.h"
#include "detour.h"

enum { WARM_TURNS = 3, TURNS = 12, TURN_STEPS = 10 };

static const float RADIUS = 0.6f, DT = 1.0f / 30;

nav_search *search;

typedef struct {
    int agents, side;
    float *starts, *goals;
} scene;

typedef struct {
    const scene *plan;
    detour *theirs; // or else:
    nav_grid *grid;
    nav_crowd *ours;
    float *positions;
    double micros, overlap, deepest;
} contender;

// Each agent starts somewhere in a square of its own, so none overlap. Ids have no spatial order.
static scene make_scene(int agents) {
    int across = (int)ceil(sqrt(agents));
    scene plan = {agents, 4 * across, list_of(agents, 2 * sizeof(float)),
                  list_of(agents, 2 * sizeof(float))};
    srand48(agents);
    for (int i = 0; i < agents; i++) {
        int other = (int)(drand48() * (i + 1)), square[] = {i % across, i / across};
        for (int axis = 0; axis < 2; axis++) {
            plan.starts[2 * i + axis] = plan.starts[2 * other + axis];
            plan.starts[2 * other + axis] = 4 * square[axis] + 0.7 + 2.6 * drand48();
            plan.goals[2 * i + axis] = 1 + (plan.side - 2) * drand48();
        }
    }
    return plan;
}

static void step(contender *c, const nav_command *commands, size_t count) {
    if (c->theirs) {
        detour_step(c->theirs, DT);
        return;
    }
    step_crowd(&c->ours, (nav_step_input){.dt = DT, .commands = commands, .command_count = count});
}

static contender with_detour(const scene *plan) {
    contender c = {plan, detour_create(plan->agents, plan->side, RADIUS, plan->starts)};
    for (int i = 0; i < plan->agents; i++) detour_send(c.theirs, i, &plan->goals[2 * i]);
    return c;
}

// With a tree, the goal goes on the blackboard, so that the agents walk just as they do without.
static size_t give_orders(const contender *c, const uint32_t *id, const nav_behaviour *tree,
                          nav_command *out) {
    const float *start = &c->plan->starts[2 * *id], *goal = &c->plan->goals[2 * *id];
    out[0] = (nav_command){NAV_COMMAND_ADD, .add = nav_agent_defaults()};
    out[0].add.id = *id;
    out[0].add.at = nav_place_point(start[0], start[1]);
    out[0].add.tree = tree;
    out[1] = (nav_command){NAV_COMMAND_MOVE_TO, id, 1, .to = nav_place_point(goal[0], goal[1])};
    if (!tree) return 2;
    out[1] = (nav_command){NAV_COMMAND_SET_VALUE, id, 1, .set = {"x", goal[0]}};
    out[2] = (nav_command){NAV_COMMAND_SET_VALUE, id, 1, .set = {"y", goal[1]}};
    return 3;
}

static contender with_navd(const scene *plan, const nav_behaviour *tree) {
    nav_crowd_def def = nav_crowd_defaults();
    contender c = {plan, .grid = walled_grid(plan->side, plan->side, RADIUS, NULL, 0)};
    c.ours = nav_crowd_create(c.grid, &def);
    require(c.ours, "no crowd");
    nav_command *commands = list_of(3 * plan->agents, sizeof *commands);
    uint32_t *ids = list_of(plan->agents, sizeof *ids);
    size_t count = 0;
    for (int i = 0; i < plan->agents; i++) {
        ids[i] = i;
        count += give_orders(&c, &ids[i], tree, commands + count);
    }
    step(&c, commands, count);
    free(commands);
    free(ids);
    return c;
}

static void read_positions(contender *c) {
    if (!c->positions) c->positions = list_of(c->plan->agents, 2 * sizeof(float));
    if (c->theirs) detour_read(c->theirs, c->positions);
    for (int i = 0; c->ours && i < c->plan->agents; i++) {
        nav_point at = nav_crowd_agent(c->ours, i).position;
        c->positions[2 * i] = at.x;
        c->positions[2 * i + 1] = at.y;
    }
}

static void add_overlaps(contender *c) {
    read_positions(c);
    for (const float *a = c->positions; a < c->positions + 2 * c->plan->agents; a += 2)
        for (const float *b = c->positions; b < a; b += 2) {
            if (fabsf(a[0] - b[0]) >= 2 * RADIUS) continue;
            double depth = fmax(2 * RADIUS - hypotf(a[0] - b[0], a[1] - b[1]), 0);
            c->overlap += depth / TURNS;
            c->deepest = fmax(c->deepest, depth);
        }
}

// Leaves in `micros` the mean time for one agent and one step.
static void race(contender *all, int count, bool with_overlaps) {
    for (int turn = -WARM_TURNS; turn < TURNS; turn++)
        for (contender *c = all; c < all + count; c++) {
            double started = cpu_micros();
            for (int i = 0; i < TURN_STEPS; i++) step(c, NULL, 0);
            if (turn < 0) continue;
            c->micros += (cpu_micros() - started) / (TURNS * TURN_STEPS) / c->plan->agents;
            if (with_overlaps) add_overlaps(c);
        }
}

// How much nearer to their goals the agents have come, on average. It also ends the contender.
static double finish(contender *c) {
    double sum = 0;
    read_positions(c);
    for (int i = 0; i < 2 * c->plan->agents; i += 2) {
        const float *goal = &c->plan->goals[i], *start = &c->plan->starts[i],
                    *at = &c->positions[i];
        sum += hypotf(goal[0] - start[0], goal[1] - start[1]) -
               hypotf(goal[0] - at[0], goal[1] - at[1]);
    }
    if (c->theirs) detour_destroy(c->theirs);
    nav_crowd_release(c->ours);
    nav_grid_release(c->grid);
    free(c->positions);
    return sum / c->plan->agents;
}

static void against_detour(int agents) {
    scene plan = make_scene(agents);
    contender both[] = {with_navd(&plan, NULL), with_detour(&plan)};
    step(&both[1], NULL, 0);
    race(both, 2, true);
    printf("\n%d agents %18s %16s %18s %12s\n", agents, "us a step each", "all overlaps, m",
           "deepest overlap, m", "headway, m");
    for (int i = 0; i < 2; i++)
        printf("%-11s %18.3f %16.3f %18.3f %12.2f\n", i ? "DetourCrowd" : "navd", both[i].micros,
               both[i].overlap, both[i].deepest, finish(&both[i]));
    report("times faster than DetourCrowd", both[1].micros / both[0].micros, ">=", 10);
    report("deepest overlap, % of a width", 100 * both[0].deepest / (2 * RADIUS), "<=", 15);
}

static void at_scale(void) {
    scene small = make_scene(2000), large = make_scene(20000);
    contender both[] = {with_navd(&small, NULL), with_navd(&large, NULL)};
    race(both, 2, false);
    require(finish(&both[0]) > 10 && finish(&both[1]) > 10, "the agents did not walk");
    report("cost of an agent among 20,000, over that among 2,000", both[1].micros / both[0].micros,
           "<=", 1.5);
}

// Flee if hurt, attack if near, and otherwise walk on: two guards are tested at every tick.
static nav_behaviour *ten_nodes(void) {
    static const uint32_t top[] = {1, 4, 7}, flee[] = {2, 3}, attack[] = {5, 6}, walk[] = {8, 9};
    const nav_mark camp = {NAV_MARK_PLACE, {.point = {-9, -9}}};
    const nav_node nodes[] = {
        {NAV_NODE_SELECTOR, NULL, top, 3},
        {NAV_NODE_SEQUENCE, NULL, flee, 2},
        {NAV_NODE_COMPARE, .key = "wounds", .comparison = NAV_GREATER, .value = 3},
        {NAV_NODE_FOLLOW, .group = 1},
        {NAV_NODE_SEQUENCE, NULL, attack, 2},
        {NAV_NODE_WITHIN, .target = camp, .distance = 2},
        {NAV_NODE_EMIT, .event = "attack", .wait = true},
        {NAV_NODE_SEQUENCE_WITH_MEMORY, NULL, walk, 2},
        {NAV_NODE_MOVE_TO, .target = {NAV_MARK_POINT_KEYS, .name = "x", .y_key = "y"}},
        {NAV_NODE_WAIT, .seconds = 60},
    };
    nav_behaviour *tree;
    require(nav_behaviour_compile(search, nodes, 10, &tree) == NAV_OK, nav_search_error(search));
    return tree;
}

static void with_a_tree(void) {
    scene plan = make_scene(5000);
    contender both[] = {with_navd(&plan, NULL), with_navd(&plan, ten_nodes())};
    race(both, 2, false);
    require(fabs(finish(&both[0]) - finish(&both[1])) < 0.1,
            "the tree changed how the agents walk");
    report("what a ten-node tree adds to a step of 5,000, %",
           100 * (both[1].micros / both[0].micros - 1), "<=", 20);
}

static void measure_speed(void) {
    against_detour(1000);
    against_detour(5000);
    printf("\n");
    at_scale();
    with_a_tree();
}

// With an argument, it runs only that part.
int main(int count, char **arguments) {
    setlinebuf(stdout);
    search = nav_search_create(nav_memory_create(NULL), NAV_SIMD_AUTO);
    const char *part = count > 1 ? arguments[1] : NULL;
    if (!part || !strcmp(part, "speed")) measure_speed();
    if (!part || !strcmp(part, "million")) measure_million();
    if (!part || !strcmp(part, "quality")) measure_quality();
    return 0;
}
