// Trees that chase, fight, flee and shuttle.
#include "support/scene.h"

#define CHILDREN(...)                                                                              \
    .children = (const uint32_t[]){__VA_ARGS__}, .child_count = COUNT(((uint32_t[]){__VA_ARGS__}))
#define AT(x, y) .target = {NAV_MARK_PLACE, {.point = {x, y}}}
#define AGENT(id) .target = {NAV_MARK_AGENT, .number = (id)}
#define ENEMY .target = {NAV_MARK_NEAREST, .number = 1 << 1, .range = 10}
#define TREE(...) tree_from((nav_node[]){__VA_ARGS__}, COUNT(((nav_node[]){__VA_ARGS__})))

static const nav_behaviour *chase_and_emit(nav_node chase) {
    return TREE({NAV_NODE_SEQUENCE, CHILDREN(1, 2)}, chase,
                {NAV_NODE_EMIT, .event = "hit", .wait = true});
}

SEEDED_TEST(a_faster_chaser_catches_a_runner, 10) {
    double slow = random_real(1, 5), fast = slow + random_real(1.5, 6),
           angle = random_real(0, M_PI / 2);
    scene *s = new_scene(open_grid(90, 90), NULL);
    if (one_in(2)) paint(s, (nav_rect){0, 0, 1, 1}, 5);
    nav_agent_def *chaser = add_agent(s, 0, 3, 3, 0.4);
    chaser->max_speed = fast;
    chaser->tree = chase_and_emit((nav_node){NAV_NODE_CHASE, AGENT(1)});
    add_agent(s, 1, 3 + 6 * cos(angle), 3 + 6 * sin(angle), 0.4)->max_speed = slow;
    send_to(s, 1, 1, 3 + 80 * cos(angle), 3 + 80 * sin(angle));
    run_for(s, 1.3 * 5 / (fast - slow) + 1);
    CHECK(s->agents[0].events[NAV_EVENT_EMIT] && s->worst_overlap < 0.05);
}

SEEDED_TEST(chasers_surround_their_target_and_the_rest_stand_still, 4) {
    int count = random_between(12, 30), in_reach = 0;
    double radius = random_real(0.3, 0.6), angle = random_real(0, 2 * M_PI);
    const nav_behaviour *tree = TREE({NAV_NODE_CHASE, AGENT(count), .distance = 3 * radius});
    scene *s = new_scene(open_grid(50, 50), NULL);
    for (int id = 0; id < count; id++)
        add_agent(s, id, 22 + 14 * cos(angle) + id % 5 * 2.4 * radius,
                  22 + 14 * sin(angle) + div(id, 5).quot * 2.4 * radius, radius)
            ->tree = tree;
    add_agent(s, count, 25, 25, radius);
    run_for(s, 16);
    for (int i = 0; i < 40; i++) {
        tick(s);
        CHECK_EQUAL(nav_crowd_statistics(s->crowd).changed, 0);
    }
    for (int id = 0; id < count; id++) {
        in_reach += distance_to(s, id, 25, 25) <= 3.1 * radius;
        CHECK(distance_to(s, id, 25, 25) < radius * (4 + 2 * sqrt(count)) &&
              !s->agents[id].events[NAV_EVENT_STUCK]);
    }
    CHECK(in_reach >= 5 && distance_to(s, count, 25, 25) < 0.2);
}

SEEDED_TEST(a_chase_of_a_building_stops_at_its_edge, 10) {
    int cols = random_between(1, 12), rows = random_between(1, 12);
    double radius = random_real(0.2, 1.2), angle = random_real(0, 2 * M_PI);
    scene *s = new_scene(open_grid(50, 50), NULL);
    paint(s, (nav_rect){20, 20, cols, rows}, 0);
    if (one_in(2)) paint(s, (nav_rect){14, 18, 1, 14}, 0);
    add_agent(s, 0, 25 + 20 * cos(angle), 25 + 20 * sin(angle), radius)->tree =
        chase_and_emit((nav_node){NAV_NODE_CHASE, AT(20 + cols / 2.0, 20 + rows / 2.0)});
    run_for(s, 10);
    nav_point at = s->agents[0].now.position;
    CHECK(s->agents[0].events[NAV_EVENT_EMIT] == 1 && speed_of(s, 0) == 0);
    CHECK(distance_to(s, 0, fmin(fmax(at.x, 20), 20 + cols), fmin(fmax(at.y, 20), 20 + rows)) <
          1.2 * radius + 0.1);
}

TEST(a_chase_of_a_grid_target_stops_short_of_it) {
    for (int distance = 0; distance <= 4; distance += 4) {
        scene *s = new_scene(open_grid(20, 3), NULL);
        put_target(s, "post", 15, 1.5);
        nav_agent_def *def = add_agent(s, 0, 1, 1.5, 0.5);
        def->max_speed = 8;
        def->tree = chase_and_emit((nav_node){
            NAV_NODE_CHASE, .target = {NAV_MARK_TARGET, .name = "post"}, .distance = distance});
        run_for(s, 4);
        CHECK(s->agents[0].events[NAV_EVENT_EMIT] == 1 &&
              distance_to(s, 0, 15, 1.5) >= fmax(0.5, 0.85 * distance));
    }
}

TEST(attack_move_holds_at_the_nearest_enemy_names_it_and_goes_on) {
    scene *s = new_scene(open_grid(60, 12), NULL);
    add_agent(s, 0, 2, 6, 0.4)->tree =
        TREE({NAV_NODE_SELECTOR, CHILDREN(1, 5)}, {NAV_NODE_SEQUENCE, CHILDREN(2, 3, 4)},
             {NAV_NODE_CHASE, ENEMY, .distance = 5}, {NAV_NODE_HOLD},
             {NAV_NODE_EMIT, ENEMY, .event = "shoot", .wait = true}, {NAV_NODE_MOVE_TO, AT(57, 6)});
    add_agent(s, 1, 12, 9, 0.4)->team = 2;
    add_agent(s, 2, 30, 2, 0.4)->team = 1;
    add_agent(s, 3, 27, 10, 0.4)->team = 1;
    nav_event events[NAV_MAX_AGENT_EVENTS];
    do tick(s);
    while (s->time < 10 && !nav_crowd_events(s->crowd, 0, events));
    reload(s);
    CHECK(nav_crowd_events(s->crowd, 0, events) == 1 && events->has_target && events->target == 3);
    nav_agent_details details = nav_crowd_details(s->crowd, 0);
    CHECK(details.order == NAV_ORDER_HOLD && details.node == 4);
    command_for(s, NAV_COMMAND_REMOVE, 1, 3);
    CHECK(run_until_arrived(s, 12));
}

SEEDED_TEST(a_fleeing_agent_gets_its_distance_even_along_a_wall, 8) {
    scene *s = new_scene(open_grid(40, 40), NULL);
    nav_point threat = {random_real(3, 8), random_real(15, 25)};
    add_agent(s, 0, threat.x - 2, threat.y + random_real(-1, 1), 0.4)->tree =
        chase_and_emit((nav_node){NAV_NODE_FLEE, AGENT(1), .distance = 12});
    add_agent(s, 1, threat.x, threat.y, 0.4);
    run_for(s, 6);
    CHECK(s->agents[0].events[NAV_EVENT_EMIT] == 1 && speed_of(s, 0) == 0);
    CHECK_NEAR(distance_to(s, 0, threat.x, threat.y), 12.5, 0.5);
}

SEEDED_TEST(every_worker_delivers, 3) {
    int count = random_between(16, 26);
    nav_node_kind walk = one_in(2) ? NAV_NODE_CHASE : NAV_NODE_MOVE_TO;
    const nav_behaviour *tree = TREE({NAV_NODE_SEQUENCE_WITH_MEMORY, CHILDREN(1, 2, 3, 4)},
                                     {walk, AT(6.5, 10.5)}, {NAV_NODE_WAIT, .seconds = 0.5},
                                     {walk, AT(30.5, 10.5)}, {NAV_NODE_EMIT, .event = "delivery"});
    scene *s = new_scene(open_grid(37, 21), NULL);
    for (int i = 0; i < 2 && walk == NAV_NODE_CHASE; i++)
        paint(s, (nav_rect){5 + 24 * i, 9, 3, 3}, 0);
    for (int i = 0, has_gap = one_in(2); i < 2 && has_gap; i++)
        paint(s, (nav_rect){17, 12 * i, 3, 9}, 0);
    for (int id = 0; id < count; id++)
        add_agent(s, id, 10 + id % 5, 8 + div(id, 5).quot, 0.4)->tree = tree;
    run_for(s, 60);
    for (int id = 0; id < count; id++) CHECK(s->agents[id].events[NAV_EVENT_EMIT] >= 2);
}
