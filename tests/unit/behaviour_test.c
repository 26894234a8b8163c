#include "support/scene.h"

#define CHILDREN(...)                                                                              \
    .children = (const uint32_t[]){__VA_ARGS__}, .child_count = COUNT(((uint32_t[]){__VA_ARGS__}))
#define AT(x, y) .target = {NAV_MARK_PLACE, {.point = {x, y}}}
#define PLAYER .target = {NAV_MARK_TARGET, .name = "player"}

static void release_tree(void *tree) {
    nav_behaviour_release(tree);
}

static scene *scene_running(const nav_grid *grid, const nav_node *nodes, size_t count) {
    nav_behaviour *tree;
    CHECK_EQUAL(nav_behaviour_compile(search, nodes, count, &tree), NAV_OK);
    scene *s = new_scene(grid, NULL);
    add_agent(s, 0, 1.5, 1.5, 0.4)->tree = at_end(release_tree, tree);
    return s;
}

static void set_value(scene *s, const char *key, double value) {
    nav_command *command = command_for(s, NAV_COMMAND_SET_VALUE, 0, 1);
    command->set.key = key;
    command->set.value = value;
}

static void report(scene *s, bool success) {
    command_for(s, NAV_COMMAND_REPORT, 0, 1)->report.success = success;
}

#define CHECK_EMITTED(s, seconds, expected)                                                        \
    do {                                                                                           \
        run_for(s, seconds);                                                                       \
        if (strcmp((s)->emitted, expected) != 0) fail_at(__FILE__, __LINE__, "%s", (s)->emitted);  \
        (s)->emitted[0] = 0;                                                                       \
    } while (0)

TEST(a_guard_patrols_chases_attacks_and_goes_back) {
    const nav_node nodes[] = {
        {NAV_NODE_SELECTOR, CHILDREN(1, 4, 7)},
        {NAV_NODE_SEQUENCE, CHILDREN(2, 3)},
        {NAV_NODE_WITHIN, PLAYER, .distance = 1.5},
        {NAV_NODE_EMIT, .event = "attack", .wait = true},
        {NAV_NODE_SEQUENCE, CHILDREN(5, 6)},
        {NAV_NODE_IN_SIGHT, PLAYER, .distance = 10},
        {NAV_NODE_CHASE, PLAYER},
        {NAV_NODE_SEQUENCE_WITH_MEMORY, CHILDREN(8, 9, 10, 11)},
        {NAV_NODE_MOVE_TO, AT(8.5, 1.5)},
        {NAV_NODE_EMIT, .event = "east"},
        {NAV_NODE_MOVE_TO, AT(1.5, 1.5)},
        {NAV_NODE_EMIT, .event = "west"},
    };
    scene *s = scene_running(open_grid(14, 10), nodes, COUNT(nodes));
    paint(s, (nav_rect){0, 4, 10, 1}, 0);
    put_target(s, "player", 3, 7);
    CHECK_EMITTED(s, 5, "east west ");
    put_target(s, "player", 12.5, 3.5);
    CHECK_EMITTED(s, 5, "attack ");
    CHECK(distance_to(s, 0, 12.5, 3.5) <= 1.5 && speed_of(s, 0) == 0);
    report(s, true);
    CHECK_EMITTED(s, 1, "attack ");
    put_target(s, "player", 1, 6);
    CHECK_EMITTED(s, 4, "east west ");
    draw_trails(s, "guard");
}

TEST(an_interrupted_branch_forgets_its_place_and_its_wait) {
    const nav_node nodes[] = {
        {NAV_NODE_SELECTOR, CHILDREN(1, 2)},
        {NAV_NODE_COMPARE, .key = "alarm", .comparison = NAV_GREATER},
        {NAV_NODE_SEQUENCE_WITH_MEMORY, CHILDREN(3, 4, 5)},
        {NAV_NODE_EMIT, .event = "begin"},
        {NAV_NODE_WAIT, .seconds = 1},
        {NAV_NODE_EMIT, .event = "end"},
    };
    scene *s = scene_running(open_grid(3, 3), nodes, COUNT(nodes));
    CHECK_EMITTED(s, 0.8, "begin ");
    set_value(s, "alarm", 1);
    CHECK_EMITTED(s, 0.1, "");
    set_value(s, "alarm", 0);
    CHECK_EMITTED(s, 1, "begin ");
    CHECK_EMITTED(s, 0.05, "end ");
    CHECK_EMITTED(s, 0.5, "begin ");
    command_for(s, NAV_COMMAND_RESET, 0, 1);
    CHECK_EMITTED(s, 0.8, "begin ");
}

TEST(every_comparison_means_what_it_says) {
    static const char *const holds[] = {"=", "<>", "<", "<=", ">", ">="};
    for (int comparison = 0; comparison < 6; comparison++) {
        const nav_node nodes[] = {
            {NAV_NODE_SEQUENCE, CHILDREN(1, 2)},
            {NAV_NODE_COMPARE, .key = "n", .comparison = comparison, .value = 1},
            {NAV_NODE_EMIT, .event = "yes"}};
        scene *s = scene_running(open_grid(3, 3), nodes, COUNT(nodes));
        for (int value = 0; value < 3; value++) {
            set_value(s, "n", value);
            CHECK_EMITTED(s, s->dt, strchr(holds[comparison], "<=>"[value]) ? "yes " : "");
        }
    }
}

TEST(a_walk_with_no_path_fails_and_lets_the_next_branch_run) {
    const nav_node nodes[] = {
        {NAV_NODE_SELECTOR, CHILDREN(1, 2, 3)},
        {NAV_NODE_MOVE_TO, AT(8.5, 1.5)},
        {NAV_NODE_FOLLOW, .group = 2},
        {NAV_NODE_SEQUENCE, CHILDREN(4, 6)},
        {NAV_NODE_INVERT, CHILDREN(5)},
        {NAV_NODE_REACHABLE, AT(8.5, 1.5)},
        {NAV_NODE_MOVE_TO, .target = {NAV_MARK_POINT_KEYS, .name = "x", .y_key = "y"}},
    };
    scene *s = scene_running(drawn("......#../......#../......#.."), nodes, COUNT(nodes));
    set_value(s, "x", 4.5);
    set_value(s, "y", 2.5);
    run_for(s, 2.5);
    CHECK(distance_to(s, 0, 4.5, 2.5) < 0.1);
    paint(s, (nav_rect){6, 0, 1, 1}, 1);
    run_for(s, 3);
    CHECK(distance_to(s, 0, 8.5, 1.5) < 0.1);
}

TEST(a_failed_walk_holds_back_no_other_in_a_large_tree_even_once_saved) {
    enum { FAILING = 65, WORKING = FAILING + 64 };
    uint32_t children[WORKING];
    nav_node nodes[WORKING + 1] = {{NAV_NODE_SELECTOR, NULL, children, WORKING}};
    for (uint32_t i = 1; i <= WORKING; i++) {
        children[i - 1] = i;
        nodes[i] = (nav_node){NAV_NODE_ARRIVED};
    }
    nodes[FAILING] = (nav_node){NAV_NODE_FOLLOW, .group = 1};
    nodes[WORKING] = (nav_node){NAV_NODE_MOVE_TO, AT(8.5, 1.5)};
    scene *s = scene_running(open_grid(12, 3), nodes, COUNT(nodes));
    paint(s, (nav_rect){10, 0, 1, 3}, 0);
    put_target(s, "beyond", 11.5, 1.5);
    while (s->time < 0.8) {
        tick(s);
        reload(s);
    }
    CHECK(distance_to(s, 0, 1.5, 1.5) > 1);
    CHECK_EQUAL(s->agents[0].events[NAV_EVENT_NO_PATH], 1);
}

static const nav_node WALKS_TO_POST[] = {{NAV_NODE_MOVE_TO, AT(3.5, 1.5)},
                                         {NAV_NODE_FOLLOW, .group = 1}};

static scene *scene_arrived_by(nav_node walk) {
    const nav_node nodes[] = {
        {NAV_NODE_SEQUENCE, CHILDREN(1, 2)}, walk, {NAV_NODE_EMIT, .event = "there", .wait = true}};
    scene *s = scene_running(open_grid(12, 3), nodes, COUNT(nodes));
    put_target(s, "post", 3.5, 1.5);
    CHECK_EMITTED(s, 2, "there ");
    return s;
}

TEST(a_walk_that_had_arrived_starts_again_after_a_teleport) {
    for (size_t i = 0; i < COUNT(WALKS_TO_POST); i++) {
        scene *s = scene_arrived_by(WALKS_TO_POST[i]);
        teleport(s, 0, 10.5, 1.5);
        CHECK_EMITTED(s, 1, "");
        CHECK_EMITTED(s, 3, "there ");
        CHECK(distance_to(s, 0, 3.5, 1.5) < 0.1);
    }
}

TEST(a_walk_that_had_arrived_fails_once_its_goal_is_built_over) {
    for (size_t i = 0; i < COUNT(WALKS_TO_POST); i++) {
        scene *s = scene_arrived_by(WALKS_TO_POST[i]);
        paint(s, (nav_rect){0, 0, 8, 3}, 0);
        report(s, true);
        CHECK_EMITTED(s, 1, "");
        paint(s, (nav_rect){0, 0, 8, 3}, 1);
        CHECK_EMITTED(s, 4, "there ");
        CHECK(distance_to(s, 0, 3.5, 1.5) < 0.1);
    }
}

TEST(following_what_does_not_exist_fails_and_interrupts_nothing) {
    const nav_node walks[] = {{NAV_NODE_FOLLOW, .group = 1}, {NAV_NODE_FOLLOW, .field = "home"}};
    nav_goal goal = {nav_place_cell(3, 1)};
    nav_field_def def = {&goal, 1};
    for (size_t i = 0; i < COUNT(walks); i++) {
        const nav_node nodes[] = {
            {NAV_NODE_SELECTOR, CHILDREN(1, 2)}, walks[i],
            {NAV_NODE_SEQUENCE, CHILDREN(3, 4)}, {NAV_NODE_WAIT, .seconds = 2},
            {NAV_NODE_EMIT, .event = "idle"},
        };
        scene *s = scene_running(open_grid(12, 3), nodes, COUNT(nodes));
        CHECK_EMITTED(s, 3, "idle ");
        s->field = (nav_named_field){"home", &def};
        put_target(s, "post", 3.5, 1.5);
        CHECK_EMITTED(s, 3, "");
        s->field.name = NULL;
        edit_scene(s, (nav_op){NAV_OP_REMOVE_TARGET, .id = "post"});
        CHECK_EMITTED(s, 3, "idle ");
    }
}

TEST(a_chase_ends_at_a_target_that_stands_where_the_body_does_not_fit) {
    const nav_node nodes[] = {{NAV_NODE_SEQUENCE, CHILDREN(1, 2)},
                              {NAV_NODE_CHASE, PLAYER},
                              {NAV_NODE_EMIT, .event = "caught", .wait = true}};
    scene *s = scene_running(open_grid(12, 3), nodes, COUNT(nodes));
    put_target(s, "player", 5.95, 0.05);
    CHECK_EMITTED(s, 4, "caught ");
    put_target(s, "player", 11.95, 2.95);
    CHECK_EMITTED(s, 1, "");
    CHECK_EMITTED(s, 4, "caught ");
    CHECK(distance_to(s, 0, 11.95, 2.95) < 0.75);
}

TEST(an_arrival_outlasts_jostling_but_not_being_carried_off) {
    const nav_node nodes[] = {{NAV_NODE_SELECTOR, CHILDREN(1, 2)},
                              {NAV_NODE_ARRIVED},
                              {NAV_NODE_EMIT, .event = "away", .wait = true}};
    nav_behaviour *tree;
    CHECK_EQUAL(nav_behaviour_compile(search, nodes, COUNT(nodes), &tree), NAV_OK);
    nav_crowd_def def = nav_crowd_defaults();
    def.external_positions = true;
    scene *s = new_scene(open_grid(12, 3), &def);
    add_agent(s, 0, 1.5, 1.5, 0.4)->tree = at_end(release_tree, tree);
    send_to(s, 0, 1, 1.5, 1.5);
    CHECK_EMITTED(s, 0.5, "away ");
    for (int i = 0; i < 20; i++) {
        teleport(s, 0, 1.5 + 0.3 * (i % 2), 1.5);
        CHECK_EMITTED(s, s->dt, "");
    }
    for (int i = 0; i < 20; i++) {
        teleport(s, 0, 1.5 + 0.3 * i, 1.5);
        tick(s);
    }
    CHECK_EMITTED(s, s->dt, "away ");
    CHECK_EQUAL(speed_of(s, 0), 0);
}

TEST(an_agent_chases_another_round_a_wall) {
    const nav_node nodes[] = {
        {NAV_NODE_SEQUENCE, CHILDREN(1, 2)},
        {NAV_NODE_CHASE, .target = {NAV_MARK_AGENT_KEY, .name = "prey"}},
        {NAV_NODE_EMIT, .event = "caught", .wait = true},
    };
    scene *s = scene_running(open_grid(20, 12), nodes, COUNT(nodes));
    paint(s, (nav_rect){6, 0, 1, 9}, 0);
    add_agent(s, 9, 9, 1, 0.4)->max_speed = 2;
    send_to(s, 9, 1, 18, 2);
    set_value(s, "prey", 9);
    CHECK_EMITTED(s, 10, "caught ");
    CHECK(distance_to(s, 0, 18, 2) < 1.2);
}

TEST(a_chaser_catches_an_idle_agent_without_driving_it_off) {
    const nav_node nodes[] = {{NAV_NODE_SEQUENCE, CHILDREN(1, 2)},
                              {NAV_NODE_CHASE, .target = {NAV_MARK_AGENT, .number = 1}},
                              {NAV_NODE_EMIT, .event = "caught", .wait = true}};
    for (double y = 1.5; y < 9; y++) {
        scene *s = scene_running(open_grid(12, 10), nodes, COUNT(nodes));
        add_agent(s, 1, 7, y, 0.4);
        CHECK_EMITTED(s, 4, "caught ");
        CHECK(distance_to(s, 1, 7, y) < 0.1);
    }
}

static nav_node_status count_to_three(void *context, const nav_tick *given) {
    given->values[0] = given->resumed ? given->values[0] + 1 : 1;
    *(long *)context = allocation_count();
    return given->values[0] < 3 ? NAV_NODE_RUNNING : NAV_NODE_SUCCEEDED;
}

TEST(callbacks_run_as_nodes_and_ticking_allocates_nothing) {
    long before, after;
    const nav_node nodes[] = {
        {NAV_NODE_SEQUENCE_WITH_MEMORY, CHILDREN(1, 2, 3, 4)},
        {NAV_NODE_CALLBACK, .key = "count", .callback = count_to_three, .context = &before},
        {NAV_NODE_EMIT, .event = "three"},
        {NAV_NODE_WITHIN, AT(1, 1), .distance = 5},
        {NAV_NODE_CALLBACK, .callback = count_to_three, .context = &after},
    };
    scene *s = scene_running(open_grid(3, 3), nodes, COUNT(nodes));
    CHECK_EMITTED(s, 0.1, "");
    CHECK_EMITTED(s, 0.05, "three ");
    CHECK_EQUAL(after, before);
    CHECK_EQUAL(nav_crowd_save(s->crowd, s->grid, NULL), 0);
}

static void check_refused(const nav_node *nodes, size_t count, const char *text) {
    nav_behaviour *tree;
    CHECK_EQUAL(nav_behaviour_compile(search, nodes, count, &tree), NAV_INVALID);
    if (!strstr(nav_search_error(search), text))
        fail_at(__FILE__, __LINE__, "%s", nav_search_error(search));
}

TEST(a_bad_tree_is_refused_by_name) {
    check_refused(
        (nav_node[]){{NAV_NODE_SELECTOR, CHILDREN(1)}, {NAV_NODE_INVERT, "loop", CHILDREN(1)}}, 2,
        "nodes[1] (\"loop\") is its own descendant");
    check_refused((nav_node[]){{99, "odd"}}, 1, "nodes[0] (\"odd\").kind is 99");
    check_refused((nav_node[]){{NAV_NODE_SELECTOR, CHILDREN(4)}}, 1, "children[0] is 4");
    check_refused((nav_node[]){{NAV_NODE_STOP}, {NAV_NODE_STOP}}, 2,
                  "nodes[1] is not under the root");
    check_refused((nav_node[]){{NAV_NODE_CHASE}}, 1, "target is missing");
    nav_node chain[40] = {[39] = {NAV_NODE_STOP}};
    uint32_t next[40][2];
    for (size_t twins = 1; twins <= 2; twins++) {
        size_t count = twins == 1 ? 40 : 12;
        for (uint32_t i = 0; i < count; i++) {
            next[i][0] = next[i][1] = i + 1;
            chain[i] = (nav_node){NAV_NODE_SEQUENCE, NULL, next[i], twins};
        }
        chain[count - 1] = (nav_node){NAV_NODE_STOP};
        check_refused(chain, count, twins == 1 ? "nodes[32] takes the tree past" : "256 nodes");
    }
}
