#include "support/scene.h"

static void check_refused(scene *s, nav_step_input input, nav_result result, const char *text) {
    nav_crowd *next = NULL;
    CHECK_EQUAL(nav_crowd_step(search, s->crowd, s->grid, &input, &next), result);
    if (!strstr(nav_search_error(search), text))
        fail_at(__FILE__, __LINE__, "%s", nav_search_error(search));
    CHECK(!next);
    s->command_count = 0;
}

static void check_invalid(scene *s, const char *text) {
    check_refused(s, next_input(s), NAV_INVALID, text);
}

TEST(a_bad_step_is_refused_by_name) {
    scene *s = new_scene(open_grid(9, 9), NULL);
    add_agent(s, 7, 1, 1, 0.4);
    tick(s);
    check_refused(s, (nav_step_input){3, 0.1}, NAV_INVALID, "tick is 3; the next tick is 2");
    check_refused(s, (nav_step_input){2, 0}, NAV_INVALID, "dt is 0");
    check_refused(s, (nav_step_input){2, NAN}, NAV_INVALID, "dt is nan");
    add_agent(s, 7, 1, 1, 0.4);
    check_invalid(s, "commands[0].add.id is 7");
    add_agent(s, 8, 1, 1, 0.4);
    add_agent(s, 8, 1, 1, 0.4);
    check_invalid(s, "commands[1].add.id is 8");
    command_for(s, NAV_COMMAND_REMOVE, 7, 1);
    send_to(s, 7, 1, 2, 2);
    check_invalid(s, "commands[1].moveTo.ids[0] is 7");
    add_agent(s, 8, 1, 1, 0.4)->max_accel = 0;
    check_invalid(s, "add.maxAccel is 0");
    teleport(s, 7, 1, INFINITY);
    check_invalid(s, "setPositions.points[1] is inf");
    command_for(s, NAV_COMMAND_FOLLOW, 7, 1)->follow.field = "home";
    check_refused(s, next_input(s), NAV_NOT_FOUND, "follow.field is \"home\"");
    command_for(s, NAV_COMMAND_SET_VALUE, 7, 1)->set.key = "ammo";
    check_invalid(s, "key is \"ammo\", but agent 7 has no tree");
    add_agent(s, 8, 1, 1, 0.4);
    check_refused(s, (nav_step_input){2, 0.1, s->commands, 1, .max_agents = 1}, NAV_LIMIT,
                  "2 agents");
}

TEST(a_repeated_tick_does_not_step_again) {
    scene *s = new_scene(open_grid(9, 9), NULL);
    add_agent(s, 7, 1, 1, 0.4);
    nav_step_input input = next_input(s);
    tick(s);
    nav_crowd *again;
    CHECK_EQUAL(nav_crowd_step(search, s->crowd, s->grid, &input, &again), NAV_OK);
    CHECK(again == s->crowd);
    nav_crowd_release(again);
}

TEST(planning_is_spread_over_ticks_and_everyone_gets_a_turn) {
    nav_crowd_def def = {.plan_budget = 100};
    scene *s = new_scene(open_grid(40, 20), &def);
    paint(s, (nav_rect){20, 0, 1, 19}, 0);
    for (int id = 0; id < 10; id++) {
        add_agent(s, id, 1, 1 + id, 0.4);
        send_to(s, id, 1, 38, 1 + id);
    }
    tick(s);
    CHECK(speed_of(s, 1) > 0 && speed_of(s, 2) == 0);
    for (int i = 0; i < 4; i++) {
        send_to(s, 0, 2, 38, 1);
        tick(s);
    }
    CHECK(speed_of(s, 9) > 0);
}

TEST(followers_keep_up_with_their_field_and_their_targets) {
    scene *s = new_scene(open_grid(20, 10), NULL);
    nav_goal goal = {nav_place_cell(18, 1)};
    nav_field_def def = {&goal, 1};
    s->field = (nav_named_field){"home", &def};
    add_agent(s, 0, 1, 1, 0.4);
    add_agent(s, 1, 1, 8, 0.4);
    command_for(s, NAV_COMMAND_FOLLOW, 0, 1)->follow.field = "home";
    command_for(s, NAV_COMMAND_FOLLOW, 1, 1)->follow.group = 1;
    run_for(s, 1);
    CHECK_EQUAL(s->agents[1].events[NAV_EVENT_NO_PATH], 1);
    s->field.name = NULL;
    put_target(s, "flag", 18.5, 8.5);
    run_for(s, 1);
    CHECK_EQUAL(s->agents[0].events[NAV_EVENT_NO_PATH], 1);
    s->field.name = "home";
    CHECK(run_until_arrived(s, 6));
    goal.at = nav_place_cell(2, 1);
    put_target(s, "flag", 2.5, 8.5);
    run_for(s, 7);
    CHECK(distance_to(s, 0, 2.5, 1.5) < 0.1 && distance_to(s, 1, 2.5, 8.5) < 0.1);
    CHECK_EQUAL(s->agents[1].events[NAV_EVENT_ARRIVED], 1);
    s->field.name = NULL;
    edit_scene(s, (nav_op){NAV_OP_REMOVE_TARGET, .id = "flag"});
    run_for(s, 1);
    CHECK_EQUAL(s->agents[0].events[NAV_EVENT_NO_PATH], 2);
    CHECK_EQUAL(s->agents[1].events[NAV_EVENT_NO_PATH], 2);
}

// Its numbers come from a generator of its own, since slicing draws from the shared one.
static double draw(uint64_t *state, double limit) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (double)(*state >> 11) / 0x1p53 * limit;
}

static const nav_behaviour *wanderer(void) {
    static const uint32_t steps[] = {1, 2, 3, 4, 5};
    const nav_node nodes[] = {
        {NAV_NODE_SEQUENCE_WITH_MEMORY, "root", steps, 5},
        {NAV_NODE_CHASE, .target = {NAV_MARK_TARGET, .name = "flag"}, .distance = 12},
        {NAV_NODE_WAIT, .seconds = 0.3},
        {NAV_NODE_EMIT, .event = "rested"},
        {NAV_NODE_SET, .key = "laps", .value = 1},
        {NAV_NODE_FOLLOW, .group = 1},
    };
    return tree_from(nodes, COUNT(nodes));
}

// Queues a tick's worth of everything that a room does.
static void meddle(scene *s, uint64_t *state, int agents, const nav_behaviour *tree) {
    for (int id = agents; id--;) {
        double x = draw(state, 40), y = draw(state, 40), what = draw(state, 100);
        if (!s->agents[id].is_present)
            add_agent(s, id, x, y, id % 20 ? 0.3 : 0.9)->tree = id % 3 ? NULL : tree;
        if (!s->agents[id].is_present || what < 2) send_to(s, id, 1, y, x);
        if (what > 99.5) command_for(s, NAV_COMMAND_REMOVE, id, 1);
        if (what > 99 && what <= 99.5) teleport(s, id, y, x);
        if (what > 98 && what <= 99) command_for(s, NAV_COMMAND_FOLLOW, id, 1)->follow.group = 1;
    }
    int col = draw(state, 40), row = draw(state, 40), what = draw(state, 8);
    if (what < 3) paint(s, (nav_rect){col, row, 4, 2}, what == 2 ? 4 : 0);
    if (what == 3) put_target(s, "flag", col, row);
}

// The same for formations, teams and the rest, among agents whose ids start at 700.
static void command_army(scene *s, uint64_t *state, const nav_behaviour *fighter) {
    enum { FIRST = 700, ARMY = 48 };
    for (int id = FIRST; id < FIRST + ARMY && !s->agents[id].is_present; id++) {
        nav_agent_def *def = add_agent(s, id, draw(state, 40), draw(state, 40), id % 9 ? 0.3 : 0.7);
        def->team = id % 3;
        def->ignore_teams = id % 5 ? 0 : 1;
        def->tree = id % 8 ? NULL : fighter;
    }
    int first = FIRST + (int)draw(state, ARMY - 16), count = 1 + (int)draw(state, 16),
        what = draw(state, 24);
    nav_point *velocity = scratch(1, sizeof *velocity);
    *velocity = (nav_point){draw(state, 8) - 4, draw(state, 8) - 4};
    if (what < 4) {
        send_to(s, first, count, 20 + 4 * velocity->x, 20 + 4 * velocity->y);
        s->commands[s->command_count - 1].move = (nav_move_options){what, .partial = count % 2};
    }
    if (what == 4) command_for(s, NAV_COMMAND_HOLD, first, 2);
    if (what == 5) command_for(s, NAV_COMMAND_STEER, first, 1)->points = velocity;
    if (what == 6)
        command_for(s, NAV_COMMAND_CONFIGURE, first, 1)->configure =
            (nav_agent_changes){.has_radius = true, .radius = count / 20.0};
    if (what == 7) paint(s, (nav_rect){first - FIRST, count, 6, 6}, 1);
}

static const nav_behaviour *fighter(void) {
    static const uint32_t options[] = {1, 2, 3, 4};
    const nav_mark enemy = {NAV_MARK_NEAREST, .number = 6, .range = 9};
    const nav_node nodes[] = {{NAV_NODE_SEQUENCE_WITH_MEMORY, NULL, options, 4},
                              {NAV_NODE_CHASE, .target = enemy},
                              {NAV_NODE_HOLD},
                              {NAV_NODE_EMIT, .target = enemy, .event = "hit"},
                              {NAV_NODE_FLEE, .target = enemy, .distance = 3}};
    return tree_from(nodes, COUNT(nodes));
}

static scene *play(uint64_t seed, int agents, int ticks, bool reloads) {
    scene *s = new_scene(open_grid(40, 40), NULL);
    const nav_behaviour *tree = wanderer(), *other = fighter();
    for (int i = 0; i < ticks; i++) {
        command_army(s, &seed, other);
        meddle(s, &seed, agents, tree);
        if (reloads) reload(s);
        tick(s);
    }
    return s;
}

SEEDED_TEST(steps_are_the_same_for_any_split_simd_level_or_reload, 2) {
    uint64_t seed = random_bits(), first = crowd_hash(play(seed, 600, 40, false)->crowd);
    use_simd(NAV_SIMD_SCALAR);
    CHECK(crowd_hash(play(seed, 600, 40, true)->crowd) == first);
}

SEEDED_TEST(a_long_game_is_the_same_if_reloaded_at_every_tick, 1) {
    uint64_t seed = random_bits();
    CHECK(crowd_hash(play(seed, 8, 400, true)->crowd) ==
          crowd_hash(play(seed, 8, 400, false)->crowd));
}

static void command_a_follower(scene *s, uint64_t *seed, int *next_id) {
    int id = draw(seed, *next_id), col = draw(seed, 36), row = draw(seed, 36),
        what = draw(seed, 12);
    nav_point *velocity = scratch(1, sizeof *velocity);
    *velocity = (nav_point){col - 18, row - 18};
    if (!s->agents[id].is_present) {
        if (what == 0) add_agent(s, id, col, row, 0.3); // out of the order of ids
        return;
    }
    if (what == 0) teleport(s, id, row, col);
    if (what == 1) command_for(s, NAV_COMMAND_HOLD, id, 1);
    if (what == 2) command_for(s, NAV_COMMAND_STOP, id, 1);
    if (what == 3) command_for(s, NAV_COMMAND_STEER, id, 1)->points = velocity;
    if (what == 4) command_for(s, NAV_COMMAND_FOLLOW, id, 1)->follow.group = 1 + col % 2;
    if (what == 5)
        command_for(s, NAV_COMMAND_CONFIGURE, id, 1)->configure = (nav_agent_changes){
            .has_radius = true, .radius = col / 30.0, .has_team = true, .team = 1};
    for (int i = what < 8 ? 0 : 1 + col % 2; i > 0; i--) {
        add_agent(s, *next_id, col + i, row, 0.3);
        command_for(s, NAV_COMMAND_FOLLOW, (*next_id)++, 1)->follow.group = 1;
    }
    if (what == 11) command_for(s, NAV_COMMAND_REMOVE, *next_id - 1, 1);
    if (what >= 6 && what != 8) command_for(s, NAV_COMMAND_REMOVE, id, 1);
}

// A loaded crowd always takes its next step in the full form.
static uint64_t follow_without_avoidance(uint64_t seed, int agents, bool reloads) {
    nav_crowd_def def = nav_crowd_defaults();
    def.avoidance = false;
    scene *s = new_scene(open_grid(40, 40), &def);
    put_target(s, "flag", 20.5, 20.5);
    edit_scene(s, (nav_op){NAV_OP_PUT_LINK, .link = {"jump", CELL(3, 3), CELL(18, 18), 1}});
    for (int id = 0; id < agents; id++)
        add_agent(s, id, draw(&seed, 40), draw(&seed, 40), id % 7 ? 0.3 : 0.8);
    command_for(s, NAV_COMMAND_FOLLOW, 2, agents - 2)->follow.group = 1;
    uint64_t hash = 0;
    for (int i = 0; i < 120; i++) {
        int col = draw(&seed, 36), row = draw(&seed, 36), what = draw(&seed, 40);
        if (what < 2) paint(s, (nav_rect){col, row, 5, 3}, what ? 3 : 0);
        if (what == 2) put_target(s, "flag", col + 0.5, row + 0.5);
        if (i && draw(&seed, 3)) command_a_follower(s, &seed, &agents);
        s->dt = what > 35 ? 0.3 : 0.05;
        if (reloads) reload(s);
        tick(s);
        hash = 31 * hash + crowd_hash(s->crowd);
    }
    return hash;
}

SEEDED_TEST(the_compact_form_of_a_crowd_changes_no_result, 12) {
    uint64_t seed = random_bits();
    int agents = random_between(40, 150);
    CHECK(follow_without_avoidance(seed, agents, false) ==
          follow_without_avoidance(seed, agents, true));
}

// Its agents fill two blocks exactly, so that the new ones begin a third.
TEST(a_compact_step_survives_each_failed_allocation) {
    enum { AGENTS = 4096 };
    nav_crowd_def def = nav_crowd_defaults();
    def.avoidance = false;
    scene *s = new_scene(open_grid(70, 70), &def);
    put_target(s, "flag", 20.5, 20.5);
    nav_command *commands = scratch(AGENTS + 2, sizeof *commands);
    uint32_t *ids = scratch(AGENTS + 1, sizeof *ids);
    for (int i = 0; i <= AGENTS; i++) {
        commands[i] = (nav_command){NAV_COMMAND_ADD, .add = nav_agent_defaults()};
        commands[i].add.id = ids[i] = i;
        commands[i].add.at = CELL(i % 64, i / 64);
    }
    commands[AGENTS + 1] = (nav_command){NAV_COMMAND_REMOVE, ids + 2040, 20};
    nav_step_input input = {.tick = 1, .dt = 0.05, .commands = commands, .command_count = AGENTS};
    nav_crowd *full, *expected, *next = NULL;
    CHECK_EQUAL(nav_crowd_step(search, s->crowd, s->grid, &input, &full), NAV_OK);
    nav_crowd_release(s->crowd);
    s->crowd = full;
    paint(s, (nav_rect){10, 10, 3, 1}, 0);
    commands[AGENTS - 1] = (nav_command){NAV_COMMAND_FOLLOW, ids + 2030, 40, .follow.group = 1};
    input = (nav_step_input){
        .tick = 2, .dt = 0.05, .commands = commands + AGENTS - 1, .command_count = 3};
    for (long nth = 1; !next; nth++) {
        nav_search_reset(search, 0);
        fail_allocation(nth);
        nav_result result = nav_crowd_step(search, s->crowd, s->grid, &input, &next);
        bool failed = fail_allocation(0);
        CHECK(result == NAV_OK || (failed && result == NAV_NO_MEMORY));
    }
    reload(s);
    CHECK_EQUAL(nav_crowd_step(search, s->crowd, s->grid, &input, &expected), NAV_OK);
    CHECK(crowd_hash(next) == crowd_hash(expected));
    CHECK_EQUAL(nav_crowd_statistics(next).agents, AGENTS + 1 - 20);
    nav_crowd_release(next);
    nav_crowd_release(expected);
}

TEST(a_step_or_a_load_survives_each_failed_allocation) {
    uint64_t seed = 5;
    scene *s = play(seed, 24, 6, false);
    meddle(s, &seed, 30, wanderer());
    send_to(s, 25, 5, 20, 20);
    paint(s, (nav_rect){10, 10, 20, 1}, 0);
    nav_step_input input = next_input(s);
    size_t size = nav_crowd_save(s->crowd, s->grid, NULL);
    uint8_t *bytes = scratch(size, 1);
    nav_crowd_save(s->crowd, s->grid, bytes);
    uint64_t hash = 0;
    for (long nth = 1, failed = true; failed; nth++) {
        nav_crowd *loaded = NULL, *next = NULL;
        nav_search_reset(search, 0);
        fail_allocation(nth);
        nav_result result = nav_crowd_load(search, s->grid, bytes, size, &loaded);
        if (result == NAV_OK) result = nav_crowd_step(search, loaded, s->grid, &input, &next);
        failed = fail_allocation(0);
        CHECK(result == NAV_OK || (failed && result == NAV_NO_MEMORY));
        CHECK(!next || !hash || hash == crowd_hash(next));
        if (next) hash = crowd_hash(next);
        nav_crowd_release(loaded);
        nav_crowd_release(next);
    }
    tick(s);
    CHECK(crowd_hash(s->crowd) == hash);
}

SEEDED_TEST(a_damaged_save_is_refused_or_harmless, 4) {
    scene *s = play(random_bits(), 12, 20, false);
    size_t size = nav_crowd_save(s->crowd, s->grid, NULL), refused = 0;
    uint8_t *bytes = scratch(size, 1);
    for (int i = 0; i < 500; i++) {
        nav_crowd *loaded = NULL, *next = NULL;
        nav_crowd_save(s->crowd, s->grid, bytes);
        bytes[random_bits() % size] = random_bits();
        refused += nav_crowd_load(search, s->grid, bytes, one_in(9) ? random_bits() % size : size,
                                  &loaded) == NAV_INVALID;
        nav_step_input input = next_input(s);
        if (loaded) nav_crowd_step(search, loaded, s->grid, &input, &next);
        nav_crowd_release(loaded);
        nav_crowd_release(next);
    }
    CHECK(refused > 50);
}

SEEDED_TEST(no_speed_or_dt_takes_an_agent_through_a_wall, 30) {
    static const double speeds[] = {0.1, 5, 100, 1e5}, dts[] = {1e-6, 0.05, 1, 60},
                        radii[] = {0, 0.05, 0.5, 1};
    scene *s = new_scene(open_grid(16, 16), NULL);
    for (int i = 0; i < 16; i++) paint(s, (nav_rect){i, 15 - i, 1, 1}, 0);
    for (int id = 0; id < 12; id++) {
        nav_agent_def *def =
            add_agent(s, id, random_real(1, 6), random_real(1, 6), RANDOM_OF(radii));
        def->max_speed = RANDOM_OF(speeds);
        def->max_accel = RANDOM_OF(speeds);
    }
    for (int i = 0; i < 20; i++) {
        send_to(s, random_between(0, 7), random_between(1, 4), random_real(0, 12),
                random_real(0, 12));
        s->dt = RANDOM_OF(dts);
        tick(s);
        for (int id = 0; id < 12; id++)
            CHECK(s->agents[id].now.position.x + s->agents[id].now.position.y < 16);
    }
}

TEST(a_field_whose_data_was_dropped_is_built_again) {
    scene *s = new_scene(open_grid(9, 1), NULL);
    nav_goal goal = {nav_place_cell(8, 0)};
    nav_field_def def = {&goal, 1};
    FINISH(nav_field_begin(search, s->grid, &def));
    nav_field *hollow = nav_field_without_data(keep_field(nav_field_result(search)), s->grid);
    s->field = (nav_named_field){"home", &def, keep_field(hollow)};
    add_agent(s, 0, 0.5, 0.5, 0.4);
    command_for(s, NAV_COMMAND_FOLLOW, 0, 1)->follow.field = "home";
    CHECK(run_until_arrived(s, 4));
}
