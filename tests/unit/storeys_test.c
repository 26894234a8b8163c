// Ranges, slides, flight, trees and formations on grids with several floors.
#include "support/building.h"
#include "support/oracle.h"
#include "support/scene.h"

static nav_point middle_of(const building *b, int span) {
    nav_cell cell = place_of_span(b, span).cell;
    return (nav_point){cell.col + 0.5, cell.row + 0.5};
}

static nav_place somewhere_on(const building *b, int span) {
    nav_point at = middle_of(b, span);
    return nav_place_at_height(POINT(at.x + random_real(-0.4, 0.4), at.y + random_real(-0.4, 0.4)),
                               b->heights[span]);
}

// The ground of a cell that is nearest to a height, if that is level with it; else that height.
static float level_ground(const building *b, nav_point at, float height) {
    int cell = ((int)floor(at.y) - b->first.row) * b->cols + (int)floor(at.x) - b->first.col;
    for (int i = 0; i < MAX_STACKED; i++)
        if (fabsf(b->heights[cell * MAX_STACKED + i] - height) <= AGENT_HEIGHT / 2.0)
            return b->heights[cell * MAX_STACKED + i];
    return height;
}

static bool is_in_range(const building *b, nav_place centre, double range, nav_point at,
                        float ground) {
    if (distance_between(centre.point, at) > range) return false;
    if (fabsf(ground - centre.height) <= AGENT_HEIGHT / 2.0) return true;
    float height = centre.height;
    for (int i = 0; i <= 4000; i++)
        height = level_ground(b,
                              (nav_point){centre.point.x + (at.x - centre.point.x) * i / 4000,
                                          centre.point.y + (at.y - centre.point.y) * i / 4000},
                              height);
    return fabsf(ground - height) <= AGENT_HEIGHT / 2.0;
}

static nav_sight sight_of(const nav_grid *grid, nav_place from, nav_place to, nav_body body,
                          bool slides) {
    nav_sight_query query = {(nav_point[]){from.point, to.point}, 1, body,
                             .heights = (float[]){from.height, to.height}, .slide = slides};
    FINISH(nav_sight_begin(search, grid, &query));
    return *nav_sight_result(search);
}

static double cost_to_range(const building *b, const nav_grid *grid, const double *costs,
                            nav_place goal, double range, bool need_sight) {
    double least = INFINITY;
    for (int span = 0; span < span_count(b); span++) {
        if (!(costs[span] < least)) continue;
        nav_point at = middle_of(b, span);
        nav_place from = nav_place_at_height(POINT(at.x, at.y), b->heights[span]);
        if (is_in_range(b, goal, range, at, b->heights[span]) &&
            (!need_sight || sight_of(grid, from, goal, DISC(0), false).clear))
            least = costs[span];
    }
    return least;
}

SEEDED_TEST(paths_and_fields_end_in_range_on_the_storey_of_a_goal, 10) {
    building b = random_building();
    const nav_grid *grid = grid_of_building(&b);
    int start = random_span(&b);
    const double *costs = span_costs_from(&b, start);
    for (int round = 0; round < 6; round++) {
        nav_place goals[] = {somewhere_on(&b, random_span(&b)), somewhere_on(&b, random_span(&b))};
        nav_path_query query = between(place_of_span(&b, start), goals[0]);
        query.to = goals;
        query.to_count = random_between(1, 2);
        query.within = random_real(1, 14);
        query.need_sight = one_in(3);
        query.pruning = !one_in(4);
        double each[] = {INFINITY, INFINITY};
        for (size_t i = 0; i < query.to_count; i++)
            each[i] = cost_to_range(&b, grid, costs, goals[i], query.within, query.need_sight);
        double least = fmin(each[0], each[1]);
        nav_path path = path_of(grid, query);
        CHECK_EQUAL(path.status, isfinite(least) ? NAV_PATH_FOUND : NAV_PATH_UNREACHABLE);
        if (!isfinite(least)) continue;
        CHECK_NEAR(path.cost, least, 0.02);
        CHECK_NEAR(each[path.goal], least, 0.02);
        CHECK(stays_on_spans(&b, &path));
        nav_field_def def = {.goals = (nav_goal[]){{goals[0]}, {goals[1]}},
                             .goal_count = query.to_count,
                             .within = query.within,
                             .need_sight = query.need_sight};
        FINISH(nav_field_begin(search, grid, &def));
        nav_sample sample = nav_field_sample_floor(keep_field(nav_field_result(search)),
                                                   nav_grid_floor_at(grid, query.from),
                                                   middle_of(&b, start), false);
        CHECK_NEAR(sample.distance, least, 0.05);
    }
}

static nav_sample sample_on(const building *b, const nav_field *field, int span) {
    int floor = nav_grid_floor_at(nav_field_grid(field), place_of_span(b, span));
    return nav_field_sample_floor(field, floor, middle_of(b, span), false);
}

SEEDED_TEST(a_flight_ends_only_where_no_step_leads_further_from_the_threat, 10) {
    building b = random_building();
    const nav_grid *grid = grid_of_building(&b);
    int threat = random_span(&b), furthest = threat;
    const double *costs = span_costs_from(&b, threat);
    nav_field_def def = {
        .goals = &(nav_goal){place_of_span(&b, threat)}, .goal_count = 1, .flee = true};
    FINISH(nav_field_begin(search, grid, &def));
    const nav_field *field = keep_field(nav_field_result(search));
    for (int span = 0; span < span_count(&b); span++) {
        if (!isfinite(costs[span])) continue;
        if (costs[span] > costs[furthest]) furthest = span;
        nav_sample own = sample_on(&b, field, span);
        bool leads_further = false, leads_down = false;
        for (int direction = 0; direction < 8; direction++) {
            int next = span_after_step(&b, span, direction);
            if (next < 0) continue;
            leads_further |= costs[next] > costs[span] + 0.02;
            leads_down |= lround(own.direction.x) == STEP_X[direction] &&
                          lround(own.direction.y) == STEP_Y[direction] &&
                          sample_on(&b, field, next).distance < own.distance;
        }
        CHECK(own.distance >= 0 && (leads_down || !leads_further));
    }
    CHECK_NEAR(sample_on(&b, field, furthest).distance, 0, 0.05);
}

SEEDED_TEST(a_seam_changes_no_slide, 10) {
    nav_cell pillars[20];
    const nav_grid *with_seam, *without;
    random_ramps(pillars, COUNT(pillars), &with_seam, &without);
    for (int i = 0; i < 300; i++) {
        double x = random_real(12, 110);
        nav_place from = POINT(x, random_real(0, 60));
        from = nav_place_at_height(from, nav_grid_height(without, from.point));
        nav_place to = POINT(random_real(12, 130), random_real(-20, 80));
        nav_body body = DISC(one_in(4) ? 0 : random_real(0.3, 3));
        if (!sight_of(without, from, from, body, false).clear) continue;
        nav_sight expected = sight_of(without, from, to, body, true),
                  slid = sight_of(with_seam, from, to, body, true);
        CHECK_EQUAL(slid.clear, expected.clear);
        CHECK_NEAR(distance_between(slid.stop, expected.stop), 0, 1e-3);
        CHECK_NEAR(slid.height, nav_grid_height(without, slid.stop), 0.26);
    }
}

SEEDED_TEST(no_agent_is_found_through_a_floor, 10) {
    enum { AGENTS = 200 };
    building b = random_building();
    nav_crowd_def def = nav_crowd_defaults();
    def.avoidance = false;
    scene *s = new_scene(grid_of_building(&b), &def);
    for (int id = 0; id < AGENTS; id++)
        add_agent(s, id, 0, 0, 0)->at = somewhere_on(&b, random_span(&b));
    tick(s);
    for (int round = 0; round < 10; round++) {
        nav_place centre = somewhere_on(&b, random_span(&b));
        nav_nearby_query query = {&centre.point, 1, random_real(2, 30), .limit = AGENTS,
                                  .heights = &centre.height};
        FINISH(nav_nearby_begin(search, s->crowd, &query));
        const nav_nearby *found = nav_nearby_result(search);
        bool is_found[AGENTS] = {0};
        for (size_t i = 0; i < found->starts[1]; i++) is_found[found->agents[i].id] = true;
        for (int id = 0; id < AGENTS; id++)
            CHECK_EQUAL(is_found[id],
                        is_in_range(&b, centre, query.range, s->agents[id].now.position,
                                    s->agents[id].now.height));
    }
}

// Two storeys, 10 apart. A ramp along the north side rises eastwards, from x = 10 to 50.
static scene *two_storeys(void) {
    building b = empty_building(70, 50);
    b.first = (nav_cell){0};
    add_box(&b, 0, 0, 70, 50, -1, 0);
    for (int x = 0; x < 40; x++) add_box(&b, 10 + x, 0, 1, 14, x / 4.0f - 0.5f, x / 4.0f);
    add_box(&b, 50, 0, 20, 14, 9.5f, 10);
    add_box(&b, 0, 14, 70, 36, 9.5f, 10);
    return new_scene(grid_of_building(&b), NULL);
}

static nav_place at_height(double x, double y, float height) {
    return nav_place_at_height(POINT(x, y), height);
}

TEST(an_agent_that_is_sent_within_a_range_does_not_stop_under_its_goal) {
    scene *s = two_storeys();
    add_agent(s, 0, 0, 0, 0.4)->at = at_height(30, 30, 0);
    nav_command *order = command_for(s, NAV_COMMAND_MOVE_TO, 0, 1);
    order->to = at_height(28, 30, 10);
    order->move.within = 6;
    CHECK(run_until_arrived(s, 60));
    CHECK_EQUAL(s->agents[0].now.height, 10);
    CHECK_NEAR(distance_to(s, 0, 28, 30), 5.5, 1);
}

TEST(a_tree_senses_nothing_through_a_floor) {
    const nav_mark enemy = {NAV_MARK_AGENT, .number = 1},
                   nearest = {NAV_MARK_NEAREST, .number = 1, .range = 30};
    const nav_node senses[] = {{NAV_NODE_WITHIN, .target = enemy, .distance = 30},
                               {NAV_NODE_IN_SIGHT, .target = enemy},
                               {NAV_NODE_REACHABLE, .target = nearest}};
    const struct {
        nav_place own, other;
        bool is_sensed;
    } cases[] = {{at_height(30, 30, 0), at_height(32, 30, 10), false},
                 {at_height(30, 30, 10), at_height(32, 30, 0), false},
                 {at_height(30, 30, 10), at_height(32, 30, 10), true},
                 {at_height(20, 7, 2.5f), at_height(48, 7, 9.5f), true},
                 {at_height(46, 7, 0), at_height(48, 7, 9.5f), false}};
    for (size_t i = 0; i < COUNT(senses) * COUNT(cases); i++) {
        const nav_node nodes[] = {{NAV_NODE_SEQUENCE, NULL, (uint32_t[]){1, 2}, 2},
                                  senses[i / COUNT(cases)],
                                  {NAV_NODE_EMIT, .event = "sensed"}};
        scene *s = two_storeys();
        nav_agent_def *guard = add_agent(s, 0, 0, 0, 0.4);
        guard->at = cases[i % COUNT(cases)].own;
        guard->tree = tree_from(nodes, COUNT(nodes));
        add_agent(s, 1, 0, 0, 0.4)->at = cases[i % COUNT(cases)].other;
        run_for(s, 3 * s->dt);
        CHECK_EQUAL(s->agents[0].events[NAV_EVENT_EMIT] > 0, cases[i % COUNT(cases)].is_sensed);
    }
}

SEEDED_TEST(a_tree_walks_to_the_floor_of_any_kind_of_target, 24) {
    building b = random_building();
    scene *s = new_scene(grid_of_building(&b), NULL);
    int start = random_span(&b), goal = random_span(&b);
    double cost = span_costs_from(&b, start)[goal];
    if (!isfinite(cost)) return;
    nav_place to = place_of_span(&b, goal);
    edit_scene(s, (nav_op){NAV_OP_PUT_TARGET, .target = {"flag", to, 1}});
    const nav_mark marks[] = {{NAV_MARK_PLACE, .place = to},
                              {NAV_MARK_TARGET, .name = "flag"},
                              {NAV_MARK_GROUP, .number = 1},
                              {NAV_MARK_AGENT, .number = 1},
                              {NAV_MARK_NEAREST, .number = 1}};
    const nav_node nodes[] = {
        {NAV_NODE_SEQUENCE, NULL, (uint32_t[]){1, 2}, 2},
        {one_in(2) ? NAV_NODE_MOVE_TO : NAV_NODE_CHASE, .target = RANDOM_OF(marks)},
        {NAV_NODE_EMIT, .event = "there"}};
    nav_agent_def *walker = add_agent(s, 0, 0, 0, 0.4);
    walker->at = place_of_span(&b, start);
    walker->tree = tree_from(nodes, COUNT(nodes));
    if (nodes[1].target.kind == NAV_MARK_AGENT || nodes[1].target.kind == NAV_MARK_NEAREST)
        add_agent(s, 1, 0, 0, 0.4)->at = to;
    run_for(s, 2 * s->dt);
    reload(s);
    while (!s->agents[0].events[NAV_EVENT_EMIT] && s->time < 3 + cost / 2) tick(s);
    CHECK(s->agents[0].events[NAV_EVENT_EMIT]);
    CHECK_NEAR(s->agents[0].now.height, to.height, 2);
}

TEST(a_chaser_follows_its_quarry_upstairs) {
    scene *s = two_storeys();
    const nav_node chase = {NAV_NODE_CHASE, .target = {NAV_MARK_AGENT, .number = 1}};
    nav_agent_def *chaser = add_agent(s, 0, 0, 0, 0.4);
    chaser->at = at_height(60, 40, 0);
    chaser->tree = tree_from(&chase, 1);
    add_agent(s, 1, 0, 0, 0.4)->at = at_height(30, 30, 0);
    command_for(s, NAV_COMMAND_MOVE_TO, 1, 1)->to = at_height(20, 30, 10);
    run_for(s, 50);
    CHECK(s->agents[0].now.height == 10 && distance_to(s, 0, 20, 30) < 2);
    CHECK(!s->agents[0].events[NAV_EVENT_NO_PATH] && !s->agents[0].events[NAV_EVENT_STUCK]);
}

TEST(an_agent_flees_up_a_ramp_without_slowing) {
    scene *s = two_storeys();
    const nav_node flee = {NAV_NODE_FLEE, .target = {NAV_MARK_PLACE, .place = at_height(5, 7, 0)}};
    nav_agent_def *prey = add_agent(s, 0, 0, 0, 0.4);
    prey->at = at_height(14, 7, 1);
    prey->tree = tree_from(&flee, 1);
    for (run_for(s, 1); s->agents[0].now.position.x < 52; tick(s))
        CHECK(speed_of(s, 0) > 0.8 * s->agents[0].max_speed && s->time < 20);
    CHECK_EQUAL(s->agents[0].now.height, 10);
}

SEEDED_TEST(a_formation_marches_to_another_storey, 8) {
    enum { MEMBERS = 12 };
    scene *s = two_storeys();
    float from = one_in(2) ? 0 : 10;
    bool is_split = one_in(3); // one member starts on the other storey
    double x = random_real(15, 55), y = random_real(25, 40);
    for (int id = 0; id < MEMBERS; id++)
        add_agent(s, id, 0, 0, 0.4)->at = at_height(30 + 1.5 * (id % 4), 30 + 1.5 * div(id, 4).quot,
                                                    is_split && !id ? 10 - from : from);
    nav_command *order = command_for(s, NAV_COMMAND_MOVE_TO, 0, MEMBERS);
    order->to = at_height(x, y, 10 - from);
    order->move.formation = random_between(NAV_FORMATION_KEEP, NAV_FORMATION_LINE);
    run_for(s, 10);
    reload(s);
    CHECK(run_until_arrived(s, 60));
    for (int id = 0; id < MEMBERS; id++) {
        CHECK_EQUAL(s->agents[id].now.height, 10 - from);
        CHECK(distance_to(s, id, x, y) < 10 && !s->agents[id].events[NAV_EVENT_STUCK]);
    }
}
