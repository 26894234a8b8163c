// Crowds with profiles, heights, thin walls and links.
#include "support/scene.h"

static void set_exits(scene *s, nav_rect area, uint8_t sides) {
    edit_scene(s, (nav_op){NAV_OP_SET_EXITS, .exits = {{NAV_SHAPE_CELLS, .cells = area}, sides}});
}

static void put_link(scene *s, const char *id, nav_place from, nav_place to) {
    edit_scene(s, (nav_op){NAV_OP_PUT_LINK, .link = {id, from, to, 1}});
}

TEST(each_agent_walks_on_its_own_profile) {
    scene *s = new_scene(drawn("...#.../...#.../...#.../...#..."), NULL);
    const char *air = "air";
    edit_scene(s, (nav_op){NAV_OP_SET, .set = {{NAV_SHAPE_CELLS}, 1}, .profiles = {&air, 1}});
    nav_goal goal = {nav_place_cell(6, 3)};
    s->field = (nav_named_field){"far", &(nav_field_def){&goal, 1}};
    for (int id = 0; id < 4; id++)
        add_agent(s, id, 0.5, 0.5 + id, 0.3)->body.profile = id % 2 ? air : NULL;
    send_to(s, 0, 2, 6.5, 0.5);
    command_for(s, NAV_COMMAND_FOLLOW, 2, 2)->follow.field = "far";
    run_for(s, 4);
    for (int id = 0; id < 4; id++)
        CHECK_EQUAL(s->agents[id].events[id % 2 ? NAV_EVENT_ARRIVED : NAV_EVENT_NO_PATH], 1);
}

TEST(agents_take_links_with_an_event_each) {
    static const double radii[] = {0, 0.4, 0.9};
    for (size_t i = 0; i < 2 * COUNT(radii); i++) {
        int count = i % 2 ? 6 : 1;
        scene *s = new_scene(open_grid(30, 12), NULL);
        paint(s, (nav_rect){10, 0, 1, 12}, 0);
        paint(s, (nav_rect){20, 0, 1, 12}, 0);
        put_link(s, "up", nav_place_cell(8, 0), nav_place_cell(15, 5));
        put_link(s, "on", nav_place_cell(15, 5), nav_place_cell(22, 2));
        for (int id = 0; id < count; id++) add_agent(s, id, 2, 1 + 2 * id, radii[i / 2]);
        send_to(s, 0, count, 27, 9);
        for (; s->time < 20; reload(s)) tick(s);
        for (int id = 0; id < count; id++) {
            CHECK_EQUAL(s->agents[id].events[NAV_EVENT_LINK], 2);
            CHECK_EQUAL(s->agents[id].events[NAV_EVENT_ARRIVED], 1);
        }
    }
}

TEST(with_external_positions_a_link_still_carries_an_agent_across) {
    nav_crowd_def def = nav_crowd_defaults();
    def.external_positions = true;
    scene *s = new_scene(drawn(".#..."), &def);
    put_link(s, "jump", nav_place_cell(0, 0), nav_place_cell(2, 0));
    add_agent(s, 0, 0.5, 0.5, 0.4);
    send_to(s, 0, 1, 4.5, 0.5);
    run_for(s, 1);
    CHECK(s->agents[0].events[NAV_EVENT_LINK] == 1 && distance_to(s, 0, 2.5, 0.5) == 0);
}

TEST(an_agent_whose_link_is_removed_loses_its_way) {
    scene *s = new_scene(drawn("......#.."), NULL);
    put_link(s, "jump", nav_place_cell(5, 0), nav_place_cell(7, 0));
    add_agent(s, 0, 0.5, 0.5, 0.4);
    send_to(s, 0, 1, 8.5, 0.5);
    run_for(s, 0.5);
    edit_scene(s, (nav_op){NAV_OP_REMOVE_LINK, .id = "jump"});
    run_for(s, 3);
    CHECK(s->agents[0].events[NAV_EVENT_NO_PATH] == 1 && s->agents[0].now.position.x < 6);
}

// A plateau east of column 8, with a ramp along the last two rows.
SEEDED_TEST(a_crowd_climbs_the_ramp_and_never_crosses_the_cliff, 4) {
    float heights[12][16];
    for (int row = 0; row < 12; row++)
        for (int col = 0; col < 16; col++)
            heights[row][col] = row < 10 ? (col >= 8) * 3 : fmin(fmax(col - 4, 0), 6) / 2;
    nav_grid_def def = nav_grid_defaults();
    def.cols = 16;
    def.rows = 12;
    def.relief.enabled = true;
    def.relief.max_step = 0.6;
    FINISH(nav_heightfield_begin(search, &def, (nav_costs){0}, heights));
    scene *s = new_scene(keep_grid(nav_grid_result(search)), NULL);
    for (int id = 0; id < 12; id++)
        add_agent(s, id, 5 + id % 3, 1 + div(id, 3).quot + random_real(0, 0.1), 0.4);
    for (int id = 0; id < 6; id++) send_to(s, id, 1, 9 + id, 1);
    send_to(s, 6, 6, 9, 5);
    for (; s->time < 25; tick(s))
        for (int id = 0; id < 12; id++) {
            nav_point at = s->agents[id].now.position;
            CHECK(at.y > 10 || fabs(at.x - 8) >= 0.4 - 1e-6);
        }
    draw_trails(s, "cliff");
    for (int id = 0; id < 12; id++)
        CHECK(s->agents[id].events[NAV_EVENT_ARRIVED] == 1 && s->agents[id].now.height == 3);
}

TEST(a_crush_pushes_nobody_the_wrong_way_through_a_ledge) {
    scene *s = new_scene(open_grid(12, 4), NULL);
    set_exits(s, (nav_rect){5, 0, 1, 4}, NAV_EXIT_ALL & ~NAV_EXIT_EAST);
    const nav_node nodes[] = {{NAV_NODE_SEQUENCE, NULL, (uint32_t[]){1, 2}, 2},
                              {NAV_NODE_REACHABLE, .target = {NAV_MARK_PLACE, {.point = {9, 2}}}},
                              {NAV_NODE_EMIT, .event = "reachable", .wait = true}};
    nav_behaviour *tree;
    CHECK_EQUAL(nav_behaviour_compile(search, nodes, 3, &tree), NAV_OK);
    for (int id = 0; id < 22; id++)
        add_agent(s, id, id < 20 ? 5.9 : 71 - 3 * id, 2, 0.4)->tree = tree;
    command_for(s, NAV_COMMAND_CONFIGURE, 21, 1)->configure.has_tree = true;
    send_to(s, 21, 1, 0.5, 2);
    run_for(s, 12);
    nav_behaviour_release(tree);
    for (int id = 0; id < 22; id++) {
        CHECK((s->agents[id].now.position.x < 6) == (id != 20));
        CHECK_EQUAL(s->agents[id].events[NAV_EVENT_EMIT], id == 20);
    }
}

SEEDED_TEST(a_large_follower_goes_on_from_route_points_on_the_borders_of_cells, 100) {
    enum { SIDE = 14 };
    uint8_t costs[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) costs[i] = one_in(14) ? 0 : random_between(1, 3);
    nav_op patch = {NAV_OP_PATCH, .patch = {{0, 0, SIDE, SIDE}, {costs}}};
    scene *s = new_scene(edited(open_grid(SIDE, SIDE), patch), NULL);
    nav_path_query query = between(CELL(SIDE - 2, SIDE - 2), CELL(1, 1));
    query.body = DISC(one_in(2) ? 0.75 : 1);
    query.snap = 3;
    nav_path path = path_of(s->grid, query);
    if (path.status != NAV_PATH_FOUND) return;
    nav_goal goal = {{.point = path.points[path.point_count - 1]}};
    s->field = (nav_named_field){"far", &(nav_field_def){&goal, 1}};
    add_agent(s, 0, path.points->x, path.points->y, query.body.radius);
    command_for(s, NAV_COMMAND_FOLLOW, 0, 1)->follow.field = "far";
    CHECK(run_until_arrived(s, 60));
}

SEEDED_TEST(a_large_agent_rounds_the_very_end_of_a_ledge, 10) {
    scene *s = new_scene(open_grid(12, 12), NULL);
    edit_scene(s, (nav_op){NAV_OP_SET_RULES, .rules = {true, .diagonal = NAV_DIAGONAL_ONE_CORNER}});
    set_exits(s, (nav_rect){0, 5, 6, 1}, NAV_EXIT_ALL & ~NAV_EXIT_SOUTH);
    add_agent(s, 0, 1.5, random_real(1, 5), 0.6)->max_speed = 1;
    send_to(s, 0, 1, 6.5, 10.5);
    CHECK(run_until_arrived(s, 30));
}
