#include "support/scene.h"

static int count_of(const scene *s, uint32_t id, nav_event_kind kind) {
    return s->agents[id].events[kind];
}

static void check_at_rest(scene *s) {
    run_for(s, 3);
    for (int i = 0; i < 20; i++) {
        tick(s);
        CHECK_EQUAL(nav_crowd_statistics(s->crowd).changed, 0);
    }
}

static scene *one_agent(const char *rows, double x, double y, double radius) {
    scene *s = new_scene(drawn(rows), NULL);
    add_agent(s, 0, x, y, radius);
    return s;
}

TEST(head_on_agents_pass_the_same_way_each_run) {
    uint64_t hashes[2];
    for (int run = 0; run < 2; run++) {
        scene *s = new_scene(open_grid(11, 5), NULL);
        add_agent(s, 0, 1.5, 2.5, 0.4)->max_speed = 1;
        add_agent(s, 1, 9.5, 2.5, 0.4)->max_speed = 1;
        send_to(s, 0, 1, 9.5, 2.5);
        send_to(s, 1, 1, 1.5, 2.5);
        CHECK(run_until_arrived(s, 16));
        draw_trails(s, "head-on");
        CHECK(s->worst_overlap < 0.01 && distance_to(s, 0, 9.5, 2.5) < 0.1);
        hashes[run] = crowd_hash(s->crowd);
    }
    CHECK(hashes[0] == hashes[1]);
}

TEST(avoidance_pushes_nobody_into_the_walls_of_a_corridor) {
    scene *s = one_agent("......../......../######../######../######../######../######../######..",
                         0.5, 1, 0.4);
    add_agent(s, 1, 7, 7.5, 0.4);
    send_to(s, 0, 1, 7, 7.5);
    send_to(s, 1, 1, 0.5, 1);
    bool arrived = run_until_arrived(s, 10);
    draw_trails(s, "corridor");
    CHECK(arrived && s->worst_overlap < 0.1);
}

static void gather_at_one_goal(int count, int side, bool as_group) {
    scene *s = new_scene(open_grid(side, side), NULL);
    for (int id = 0; id < count; id++) {
        add_agent(s, id, 0.5 + id % side, 0.5 + div(id, side).quot, 0.4);
        if (!as_group) send_to(s, id, 1, side / 2.0, side / 2.0);
    }
    if (as_group) send_to(s, 0, count, side / 2.0, side / 2.0);
    bool arrived = run_until_arrived(s, side);
    draw_trails(s, count > 20 ? "large-gathering" : "gathering");
    CHECK(arrived);
    check_at_rest(s);
    for (int id = 0; id < count; id++) {
        CHECK_EQUAL(count_of(s, id, NAV_EVENT_ARRIVED), 1);
        CHECK(distance_to(s, id, side / 2.0, side / 2.0) < 0.8 * sqrt(count));
    }
    CHECK(s->worst_overlap < 0.25);
}

TEST(a_crowd_settles_around_a_shared_goal) {
    gather_at_one_goal(20, 15, false);
    gather_at_one_goal(20, 15, true);
    gather_at_one_goal(120, 40, true);
}

TEST(a_long_pause_takes_nobody_through_a_wall) {
    scene *s = new_scene(drawn("..#.."), NULL);
    add_agent(s, 0, 0.5, 0.5, 0.4)->max_speed = 5;
    send_to(s, 0, 1, 4.5, 0.5);
    s->dt = 10;
    run_for(s, 30);
    CHECK(s->agents[0].now.position.x < 2);
    CHECK_EQUAL(count_of(s, 0, NAV_EVENT_NO_PATH), 1);
}

TEST(a_near_goal_brings_one_arrival_and_no_orbit) {
    scene *s = new_scene(open_grid(3, 1), NULL);
    add_agent(s, 0, 0.5, 0.5, 0.4)->max_speed = 5;
    send_to(s, 0, 1, 0.9, 0.5);
    s->dt = 0.1;
    CHECK(run_until_arrived(s, 0.5));
    check_at_rest(s);
    CHECK_EQUAL(count_of(s, 0, NAV_EVENT_ARRIVED), 1);
    CHECK_NEAR(distance_to(s, 0, 0.9, 0.5), 0, 0.01);
}

// Half start on each side of a wall. Each is sent to its own mirror image, or all to one point.
static void cross_door(int count, int door, bool as_groups, const char *name) {
    scene *s = new_scene(open_grid(31, 15), NULL);
    paint(s, (nav_rect){15, 0, 1, 15}, 0);
    paint(s, (nav_rect){15, 7 - door / 2, 1, door}, 1);
    s->dt = one_in(2) ? 0.05 : 1.0 / 30;
    for (int id = 0, half = count / 2; id < count; id++) {
        double x = 3.5 + div(id % half, 8).quot + random_real(-0.05, 0.05), y = 4 + id % half % 8;
        if (id >= half) x = 31 - x;
        add_agent(s, id, x, y, 0.4);
        if (!as_groups) send_to(s, id, 1, 31 - x, y);
    }
    if (as_groups) send_to(s, 0, count / 2, 26, 7.5);
    if (as_groups) send_to(s, count / 2, count / 2, 5, 7.5);
    bool arrived = run_until_arrived(s, 60);
    draw_trails(s, name);
    run_for(s, 8);
    CHECK(arrived && s->worst_overlap <= 0.25);
    int stuck = 0;
    for (int id = 0; id < count; id++) {
        CHECK((s->agents[id].now.position.x > 16) == (id < count / 2));
        stuck += count_of(s, id, NAV_EVENT_STUCK);
    }
    CHECK(door == 1 || stuck <= count / 8);
    check_at_rest(s);
}

SEEDED_TEST(two_crowds_cross_through_one_door, 3) {
    cross_door(64, 5, false, "door");
    cross_door(64, 5, true, "door-groups");
}

SEEDED_TEST(one_side_gives_way_in_a_door_that_takes_only_one, 2) {
    cross_door(48, 1, false, "narrow-door");
    cross_door(48, 1, true, "narrow-door-groups");
}

SEEDED_TEST(a_crowd_does_not_wedge_in_a_door_that_takes_only_one, 2) {
    for (int as_group = 0; as_group < 2; as_group++) {
        scene *s = new_scene(open_grid(31, 15), NULL);
        paint(s, (nav_rect){15, 0, 1, 15}, 0);
        paint(s, (nav_rect){15, 7, 1, 1}, 1);
        for (int id = 0; id < 64; id++) {
            double x = 3.5 + div(id, 8).quot + random_real(-0.05, 0.05), y = 4 + id % 8;
            add_agent(s, id, x, y, 0.4);
            if (!as_group) send_to(s, id, 1, 31 - x, y);
        }
        if (as_group) send_to(s, 0, 64, 26, 7.5);
        bool arrived = run_until_arrived(s, 70);
        draw_trails(s, "queue");
        CHECK(arrived && s->worst_overlap <= 0.25);
    }
}

TEST(a_pair_that_cannot_pass_is_stuck) {
    scene *s = one_agent(".......", 0.5, 0.5, 0.4);
    add_agent(s, 1, 6.5, 0.5, 0.4);
    send_to(s, 0, 1, 6.5, 0.5);
    send_to(s, 1, 1, 0.5, 0.5);
    run_for(s, 10);
    for (int id = 0; id < 2; id++) CHECK_EQUAL(count_of(s, id, NAV_EVENT_STUCK), 1);
}

TEST(a_ring_of_agents_swaps_sides) {
    scene *s = new_scene(open_grid(30, 30), NULL);
    for (int id = 0; id < 40; id++) {
        double x = 12 * cos(id * M_PI / 20), y = 12 * sin(id * M_PI / 20);
        add_agent(s, id, 15 + x, 15 + y, id % 10 ? 0.4 : 1.2);
        send_to(s, id, 1, 15 - x, 15 - y);
    }
    bool arrived = run_until_arrived(s, 25);
    draw_trails(s, "ring");
    CHECK(arrived && s->worst_overlap < 0.25);
}

TEST(agents_on_one_point_separate) {
    scene *s = new_scene(open_grid(20, 20), NULL);
    for (int id = 0; id < 30; id++) add_agent(s, id, 10, 10, 0.4);
    run_for(s, 10);
    draw_trails(s, "one-point");
    s->worst_overlap = 0;
    check_at_rest(s);
    CHECK(s->worst_overlap < 0.05);
}

TEST(an_agent_that_is_carried_off_its_goal_walks_back) {
    scene *s = one_agent("#########.../............/#########...", 3.5, 1.5, 0.4);
    send_to(s, 0, 1, 4.5, 1.5);
    add_agent(s, 1, 0.5, 1.5, 0.4);
    run_for(s, 1);
    send_to(s, 1, 1, 11.5, 0.5);
    run_for(s, 20);
    CHECK(distance_to(s, 0, 4.5, 1.5) < 0.1 && distance_to(s, 1, 11.5, 0.5) < 0.1);
    CHECK_EQUAL(count_of(s, 0, NAV_EVENT_ARRIVED), 1);
}

TEST(discs_pass_gaps_of_exactly_their_width) {
    for (int width = 1; width <= 3; width++)
        for (int count = 1; count <= 4; count += 3) {
            scene *s = new_scene(open_grid(24, 16), NULL);
            paint(s, (nav_rect){9, 0, 4, 16}, 0);
            paint(s, (nav_rect){9, 9, 4, width}, 1);
            for (int id = 0; id < count; id++) add_agent(s, id, 3, 2 + 3.5 * id, width / 2.0);
            send_to(s, 0, count, 19, 4);
            bool arrived = run_until_arrived(s, 30);
            draw_trails(s, "exact-gap");
            CHECK(arrived && s->agents[0].now.position.x > 13);
        }
}

// Agents search with the moves of a wider disc, which must not cost them a way.
SEEDED_TEST(an_agent_finds_a_way_among_pillars_just_where_its_own_radius_does, 60) {
    double radius = random_real(0.51, 1.6);
    scene *s = new_scene(open_grid(20, 20), NULL);
    for (int i = 0; i < 60 / radius / radius; i++)
        paint(s, (nav_rect){random_between(5, 14), random_between(0, 19), 1, 1}, one_in(3));
    add_agent(s, 0, 2.5, 10.5, radius);
    send_to(s, 0, 1, 17.5, 10.5);
    tick(s);
    nav_path_query query = between(CELL(2, 10), CELL(17, 10));
    query.body = (nav_body){.has_radius = true, .radius = (float)radius};
    CHECK_EQUAL(count_of(s, 0, NAV_EVENT_NO_PATH) == 0,
                path_of(s->grid, query).status == NAV_PATH_FOUND);
}

TEST(an_agent_plans_again_when_blocked_and_sets_out_when_a_way_reopens) {
    for (int count = 1; count <= 4; count += 3) {
        scene *s = new_scene(open_grid(20, 9), NULL);
        for (int id = 0; id < count; id++) add_agent(s, id, 1.5, 1.5 + id, 0.4);
        send_to(s, 0, count, 18.5, 1.5);
        run_for(s, 0.5);
        paint(s, (nav_rect){12, 0, 1, 8}, 0);
        run_for(s, 1);
        CHECK(s->agents[0].now.velocity.y > 1);
        paint(s, (nav_rect){12, 8, 1, 1}, 0);
        tick(s);
        CHECK(speed_of(s, 0) > 1);
        paint(s, (nav_rect){0, 8, 1, 1}, 0);
        check_at_rest(s);
        paint(s, (nav_rect){12, 0, 1, 2}, 1);
        CHECK(run_until_arrived(s, 10));
        CHECK_EQUAL(count_of(s, 0, NAV_EVENT_NO_PATH), 1);
    }
}

TEST(a_building_pushes_agents_out) {
    scene *s = new_scene(open_grid(12, 12), NULL);
    for (int id = 0; id < 9; id++) add_agent(s, id, 4.5 + id % 3, 4.5 + div(id, 3).quot, 0.4);
    tick(s);
    paint(s, (nav_rect){3, 3, 5, 5}, 0);
    tick(s);
    CHECK_NEAR(distance_to(s, 5, 8.4, 5.5), 0, 0.2);
}

TEST(mud_slows_agents_and_they_go_round_it) {
    scene *s = one_agent("mmmmmmmm", 0.5, 0.5, 0.4);
    send_to(s, 0, 1, 7.5, 0.5);
    run_for(s, 5);
    CHECK_NEAR(speed_of(s, 0), 3.5 / 9, 1e-5);
    CHECK_EQUAL(count_of(s, 0, NAV_EVENT_STUCK), 0);
    s = one_agent("...mmmm.../...mmmm.../...mmmm.../..........", 0.5, 0.5, 0.4);
    send_to(s, 0, 1, 9.5, 0.5);
    CHECK(run_until_arrived(s, 5));
}

TEST(stopped_and_inactive_agents_slow_down) {
    scene *s = new_scene(open_grid(40, 5), NULL);
    for (int id = 0; id < 2; id++) {
        add_agent(s, id, 1, 1 + 3 * id, 0.4)->max_accel = 5;
        send_to(s, id, 1, 39, 1 + 3 * id);
    }
    run_for(s, 1);
    command_for(s, NAV_COMMAND_STOP, 0, 1);
    command_for(s, NAV_COMMAND_CONFIGURE, 1, 1)->configure.has_active = true;
    tick(s);
    for (int id = 0; id < 2; id++) CHECK_NEAR(speed_of(s, id), 3.25, 1e-3);
    check_at_rest(s);
    command_for(s, NAV_COMMAND_CONFIGURE, 1, 1)->configure =
        (nav_agent_changes){true, .active = true};
    run_for(s, 15);
    CHECK(!count_of(s, 0, NAV_EVENT_ARRIVED) && count_of(s, 1, NAV_EVENT_ARRIVED));
    CHECK_NEAR(s->agents[0].now.facing.x, 1, 1e-3);
}

TEST(an_agent_behind_an_inactive_one_is_stuck_once) {
    scene *s = one_agent("..........", 0.5, 0.5, 0.4);
    add_agent(s, 1, 4.5, 0.5, 0.4);
    command_for(s, NAV_COMMAND_CONFIGURE, 1, 1)->configure.has_active = true;
    send_to(s, 0, 1, 9.5, 0.5);
    run_for(s, 20);
    CHECK_EQUAL(count_of(s, 0, NAV_EVENT_STUCK), 1);
    CHECK_EQUAL(distance_to(s, 1, 4.5, 0.5), 0);
    command_for(s, NAV_COMMAND_REMOVE, 1, 1);
    CHECK(run_until_arrived(s, 3));
}

TEST(idle_agents_make_way) {
    scene *s = one_agent("....#..../........./....#....", 0.5, 1.5, 0.4);
    add_agent(s, 1, 4.5, 1.5, 0.4);
    send_to(s, 0, 1, 8.5, 1.5);
    run_for(s, 8);
    CHECK_EQUAL(count_of(s, 0, NAV_EVENT_ARRIVED), 1);
}

TEST(an_idle_agent_is_not_driven_along) {
    scene *s = new_scene(open_grid(30, 9), NULL);
    add_agent(s, 0, 1, 4.5, 0.4);
    add_agent(s, 1, 1.85, 4.5, 0.4);
    send_to(s, 0, 1, 29, 4.5);
    run_for(s, 10);
    CHECK(count_of(s, 0, NAV_EVENT_ARRIVED) && distance_to(s, 1, 1.85, 4.5) < 2.5);
}

TEST(with_external_positions_only_the_caller_moves_agents) {
    nav_crowd_def def = nav_crowd_defaults();
    def.external_positions = true;
    scene *s = new_scene(drawn("...#.../...#.../......."), &def);
    add_agent(s, 0, 0.5, 0.5, 0.4);
    send_to(s, 0, 1, 6.5, 0.5);
    run_for(s, 0.5);
    CHECK(distance_to(s, 0, 0.5, 0.5) == 0 && speed_of(s, 0) > 3);
    for (const nav_agent *a = &s->agents[0].now; s->time < 5; tick(s))
        teleport(s, 0, a->position.x + a->velocity.x * s->dt,
                 a->position.y + a->velocity.y * s->dt);
    CHECK(count_of(s, 0, NAV_EVENT_ARRIVED) == 1 && distance_to(s, 0, 6.5, 0.5) < 0.1);
}

SEEDED_TEST(a_lone_agent_arrives_wherever_a_path_leads, 150) {
    static const double radii[] = {0, 0.2, 0.4, 0.5, 0.6, 1, 1.3}, dts[] = {0.016, 0.05, 0.2, 3};
    double radius = RANDOM_OF(radii);
    nav_crowd_def def = nav_crowd_defaults();
    def.avoidance = false;
    scene *s = new_scene(open_grid(30, 30), &def);
    for (int i = random_between(5, radius > 0.5 ? 30 : 90); i--;)
        paint(s,
              (nav_rect){random_between(5, 29), random_between(0, 29), random_between(1, 3),
                         random_between(1, 3)},
              one_in(8) ? 3 : 0);
    nav_place to = nav_place_cell(random_between(10, 29), random_between(0, 29));
    nav_path_query query = nav_path_defaults();
    query.from = nav_place_point(2.5, random_real(2, 28));
    query.to = &to;
    query.to_count = 1;
    query.body = (nav_body){true, fmax(radius, 0.01)};
    nav_path path;
    CHECK_EQUAL(nav_find_path(search, s->grid, &query, &path), NAV_OK);
    if (path.status == NAV_PATH_GOAL_BLOCKED) return;
    int count = one_in(2) ? 1 : 4;
    for (int id = 0; id < count; id++) add_agent(s, id, 2.5, query.from.point.y, radius);
    command_for(s, NAV_COMMAND_MOVE_TO, 0, count)->to = to;
    s->dt = RANDOM_OF(dts);
    bool arrived = run_until_arrived(s, 2 + 1.3 * path.cost / 3.5);
    if (!arrived) draw_trails(s, "lone");
    CHECK_EQUAL(arrived, path.status == NAV_PATH_FOUND);
    CHECK_EQUAL(count_of(s, 0, NAV_EVENT_NO_PATH), !arrived);
}
