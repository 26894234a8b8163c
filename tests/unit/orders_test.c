// What a game can tell its agents, and how they deal with each other.
#include "support/scene.h"

static nav_move_options *send_with(scene *s, uint32_t first_id, size_t count, double x, double y) {
    send_to(s, first_id, count, x, y);
    return &s->commands[s->command_count - 1].move;
}

static nav_agent_changes *configure(scene *s, uint32_t id) {
    return &command_for(s, NAV_COMMAND_CONFIGURE, id, 1)->configure;
}

static void steer(scene *s, uint32_t id, double x, double y) {
    nav_point *velocity = scratch(1, sizeof *velocity);
    *velocity = (nav_point){x, y};
    command_for(s, NAV_COMMAND_STEER, id, 1)->points = velocity;
}

static void run_until_arrival_of(scene *s, uint32_t id, double seconds) {
    for (seconds += s->time; !s->agents[id].events[NAV_EVENT_ARRIVED]; tick(s))
        CHECK(s->time < seconds);
}

SEEDED_TEST(a_walker_goes_round_a_row_that_holds, 12) {
    int count = random_between(2, 12);
    double gap = random_real(0.85, 1.55), angle = random_real(0, 2 * M_PI),
           cup = random_real(0, 0.7);
    nav_point way = {cos(angle), sin(angle)};
    scene *s = new_scene(open_grid(40, 40), NULL);
    add_agent(s, 0, 20 - 14 * way.x, 20 - 14 * way.y, 0.4);
    for (int id = 1; id <= count; id++) {
        double across = (id - (count + 1) / 2.0) * gap / hypot(1, cup), back = cup * fabs(across);
        add_agent(s, id, 20 - across * way.y - back * way.x, 20 + across * way.x - back * way.y,
                  0.4);
    }
    command_for(s, NAV_COMMAND_HOLD, 1, count);
    send_to(s, 0, 1, 20 + 14 * way.x, 20 + 14 * way.y);
    tick(s);
    nav_point stood = s->agents[1].now.position;
    run_until_arrival_of(s, 0, 10 + 0.6 * count);
    CHECK(distance_to(s, 1, stood.x, stood.y) == 0 && s->worst_overlap < 0.1);
}

SEEDED_TEST(walkers_take_another_door_when_one_is_plugged, 6) {
    int count = random_between(1, 9), other = random_between(14, 27);
    scene *s = new_scene(open_grid(40, 30), NULL);
    paint(s, (nav_rect){20, 0, random_between(1, 3), 30}, 0);
    paint(s, (nav_rect){20, 10, 3, 1}, 1);
    paint(s, (nav_rect){20, other, 3, 2}, 1);
    put_target(s, "goal", 35.5, 10.5);
    for (int id = 0; id < count; id++) add_agent(s, id, 5 + id % 3, 9 + div(id, 3).quot, 0.4);
    add_agent(s, count, 20.5, 10.5, 0.4);
    configure(s, count)->has_active = true;
    if (one_in(2))
        send_to(s, 0, count, 35.5, 10.5);
    else
        command_for(s, NAV_COMMAND_FOLLOW, 0, count)->follow.group = 1;
    for (int id = 0; id < count; id++) run_until_arrival_of(s, id, 28 - s->time);
}

TEST(mass_decides_who_gives_way_in_a_corridor) {
    for (int heavy = 0; heavy < 2; heavy++) {
        scene *s = new_scene(
            drawn("...##############.../..................../...##############..."), NULL);
        add_agent(s, 0, 1.5, 1.5, 0.4)->mass = heavy == 0 ? 5 : 2;
        add_agent(s, 1, 18.5, 1.5, 0.4)->mass = heavy == 1 ? 5 : 2;
        send_to(s, 0, 1, 19.5, 0.5);
        send_to(s, 1, 1, 0.5, 0.5);
        run_until_arrival_of(s, heavy, 9);
        CHECK(!s->agents[!heavy].events[NAV_EVENT_ARRIVED] && run_until_arrived(s, 10));
    }
}

TEST(an_idle_agent_is_pushed_only_by_one_that_is_heavy_enough) {
    scene *s = new_scene(open_grid(40, 3), NULL);
    add_agent(s, 0, 20, 1.5, 1.4);
    add_agent(s, 1, 12, 1.5, 0.3);
    send_to(s, 1, 1, 37, 1.5);
    run_for(s, 8);
    CHECK(distance_to(s, 0, 20, 1.5) < 0.1 && s->agents[1].events[NAV_EVENT_STUCK] == 1);
    *configure(s, 1) = (nav_agent_changes){.has_mass = true, .mass = 10};
    run_for(s, 8);
    CHECK(distance_to(s, 0, 20, 1.5) > 5);
}

TEST(agents_pass_through_each_other_if_either_ignores_the_other) {
    for (int who = 0; who < 3; who++) {
        scene *s = new_scene(open_grid(12, 1), NULL);
        for (int id = 0; id < 2; id++) {
            nav_agent_def *def = add_agent(s, id, 1 + 5 * id, 0.5, 0.4);
            def->team = 31 * id;
            def->ignore_teams = id == who ? 1u << 31 * !id : 1u << def->team;
        }
        command_for(s, NAV_COMMAND_HOLD, 1, 1);
        send_to(s, 0, 1, 11, 0.5);
        run_for(s, 4);
        CHECK(s->agents[0].events[NAV_EVENT_ARRIVED] == (who < 2) &&
              distance_to(s, 1, 6, 0.5) == 0);
    }
}

TEST(a_steered_agent_slides_along_walls_until_its_next_order) {
    scene *s = new_scene(open_grid(30, 6), NULL);
    add_agent(s, 0, 2, 3, 0.4);
    steer(s, 0, 2, -2);
    run_for(s, 4);
    CHECK(distance_to(s, 0, 9.9, 0.4) < 0.2 && !s->agents[0].events[NAV_EVENT_STUCK]);
    steer(s, 0, 1e300, 0);
    run_for(s, 1);
    CHECK_NEAR(speed_of(s, 0), 3.5, 1e-4);
    command_for(s, NAV_COMMAND_HOLD, 0, 1);
    run_for(s, 1);
    CHECK(speed_of(s, 0) == 0 && nav_crowd_details(s->crowd, 0).order == NAV_ORDER_HOLD);
}

TEST(partial_within_and_snap_bring_agents_near_a_blocked_goal) {
    const nav_move_options options[] = {
        {.partial = true}, {.within = 6}, {.snap = 4}, {NAV_FORMATION_BOX, .partial = true}, {0}};
    for (size_t i = 0; i < COUNT(options); i++) {
        scene *s = new_scene(open_grid(30, 20), NULL);
        paint(s, (nav_rect){18, 8, 5, 5}, 0);
        for (int id = 0; id < 4; id++) add_agent(s, id, 2, 9 + id, 0.4);
        *send_with(s, 0, 4, 20.5, 10.5) = options[i];
        CHECK_EQUAL(run_until_arrived(s, 10), i < 4);
        CHECK_EQUAL(s->agents[0].events[NAV_EVENT_NO_PATH], i == 4);
        CHECK(i == 4 || distance_to(s, 1, 20.5, 10.5) < (i == 1 ? 6.5 : 5));
        CHECK(i != 1 || distance_to(s, 1, 20.5, 10.5) > 4);
    }
}

TEST(a_line_stands_across_its_facing_with_nobody_changing_sides) {
    scene *s = new_scene(open_grid(40, 40), NULL);
    for (int id = 0; id < 9; id++) add_agent(s, id, 4 + id * 1.1, 3 + id * 5 % 3, 0.4);
    *send_with(s, 0, 9, 20, 30) = (nav_move_options){NAV_FORMATION_LINE, {0, 7}, 2};
    CHECK(run_until_arrived(s, 14));
    for (int id = 0; id < 9; id++) CHECK(distance_to(s, id, 12 + 2 * id, 30) < 0.1);
}

TEST(a_formation_takes_one_route_and_another_when_that_is_blocked) {
    scene *s = new_scene(open_grid(70, 50), NULL);
    paint(s, (nav_rect){28, 15, 14, 20}, 0);
    for (int id = 0; id < 16; id++)
        add_agent(s, id, 4 + 1.5 * (id % 4), 22 + 1.5 * div(id, 4).quot, 0.4);
    send_with(s, 0, 16, 62, 25)->formation = NAV_FORMATION_KEEP;
    run_for(s, 5);
    bool goes_north = s->agents[0].now.velocity.y < 0;
    for (int id = 0; id < 16; id++) CHECK((s->agents[id].now.velocity.y < 0) == goes_north);
    paint(s, (nav_rect){34, goes_north ? 0 : 35, 2, 15}, 0);
    CHECK(run_until_arrived(s, 30) && !s->agents[0].events[NAV_EVENT_STUCK]);
}

TEST(a_walker_notices_a_much_shorter_way) {
    for (nav_formation shape = NAV_FORMATION_NONE; shape <= NAV_FORMATION_KEEP; shape++) {
        scene *s = new_scene(open_grid(30, 90), NULL);
        paint(s, (nav_rect){15, 0, 1, 88}, 0);
        add_agent(s, 0, 5, 5, 0.4);
        send_with(s, 0, 1, 25, 5)->formation = shape;
        run_for(s, 0.5);
        paint(s, (nav_rect){15, 3, 1, 4}, 1);
        reload(s);
        CHECK(run_until_arrived(s, 8));
    }
}

TEST(an_agent_with_a_new_body_plans_for_it) {
    for (int follows = 0; follows < 2; follows++) {
        scene *s = new_scene(open_grid(24, 9), NULL);
        paint(s, (nav_rect){12, 0, 1, 8}, 0);
        put_target(s, "goal", 20.5, 4.5);
        add_agent(s, 0, 3, 4.5, 0.4);
        send_to(s, 0, 1, 20.5, 4.5);
        if (follows) command_for(s, NAV_COMMAND_FOLLOW, 0, 1)->follow.group = 1;
        run_for(s, 1);
        *configure(s, 0) = (nav_agent_changes){.has_radius = true, .radius = 1};
        s->was_edited = true;
        run_for(s, 1);
        CHECK_EQUAL(s->agents[0].events[NAV_EVENT_NO_PATH], 1);
        const char *air = "air";
        edit_scene(s, (nav_op){NAV_OP_SET, .set = {{NAV_SHAPE_CELLS}, 1}, .profiles = {&air, 1}});
        tick(s);
        configure(s, 0)->profile = air;
        s->agents[0].is_airborne = true;
        CHECK(run_until_arrived(s, 6));
    }
}

TEST(only_an_edit_displaces_an_agent_and_that_can_be_foreseen) {
    scene *s = new_scene(drawn("......../......../.......#"), NULL);
    add_agent(s, 0, 2.5, 1.5, 0.4);
    add_agent(s, 1, 7.5, 2.5, 0.4);
    tick(s);
    for (int col = 1; col <= 2; col++) {
        const nav_grid *before = s->grid;
        paint(s, (nav_rect){col, 1, 1, 1}, 0);
        CHECK_EQUAL(nav_crowd_is_covered(s->crowd, before, s->grid, (nav_rect){col, 1, 1, 1}),
                    col == 2);
        tick(s);
        CHECK_EQUAL(s->agents[0].events[NAV_EVENT_DISPLACED], col == 2);
    }
    CHECK_EQUAL(s->agents[1].events[NAV_EVENT_DISPLACED], 0);
}

SEEDED_TEST(nearby_agents_are_those_that_a_scan_finds, 10) {
    int count = random_between(0, 300), teams[300];
    scene *s = new_scene(open_grid(32, 32), NULL);
    for (int id = 0; id < count; id++)
        teams[id] = add_agent(s, id, random_between(1, 31), random_between(1, 31), 0)->team =
            random_between(0, 3);
    tick(s);
    nav_point at = {random_between(-5, 36), random_between(-5, 36)};
    nav_nearby_query query = {&at, 1, one_in(3) ? INFINITY : random_between(0, 12),
                              random_between(0, 15), random_between(1, 40)};
    FINISH(nav_nearby_begin(search, s->crowd, &query));
    const nav_nearby *found = nav_nearby_result(search);
    size_t listed = 0;
    for (int squared = 0;
         squared < 2 * 37 * 37 && listed < query.limit && sqrt(squared) <= query.range; squared++)
        for (int id = 0; id < count && listed < query.limit; id++) {
            if (fabs(distance_to(s, id, at.x, at.y) - sqrt(squared)) > 1e-9 ||
                (query.teams && !(query.teams >> teams[id] & 1)))
                continue;
            CHECK(listed < found->starts[1] && found->agents[listed++].id == (uint32_t)id);
        }
    CHECK_EQUAL(found->starts[1], listed);
}
