#include "support/building.h"
#include "support/scene.h"

static nav_shape between_heights(nav_shape shape, float low, float high) {
    shape.has_heights = true;
    shape.min_height = low;
    shape.max_height = high;
    return shape;
}

// Paints or covers a block of one storey in the building, and returns the op that does so in a
// grid.
static nav_op building_op(building *b, float cost) {
    nav_place at = place_of_span(b, random_span(b));
    nav_rect area = {at.cell.col, at.cell.row, random_between(1, 8), random_between(1, 8)};
    for (int span = 0; span < span_count(b); span++) {
        nav_cell cell = place_of_span(b, span).cell;
        if (fabsf(b->heights[span] - at.height) <= 3 && cell.col >= area.col &&
            cell.row >= area.row && cell.col < area.col + area.cols &&
            cell.row < area.row + area.rows)
            b->costs[span] = cost;
    }
    nav_shape shape = between_heights((nav_shape){.cells = area}, at.height - 3, at.height + 3);
    return cost == 0 ? obstacle_op("crate", shape, 0) : set_op(shape, cost);
}

static nav_grid *edit_building(building *b, const nav_grid *grid, float cost) {
    return edited(grid, building_op(b, cost));
}

static nav_check_state check_of(const nav_grid *grid, const nav_path *path, nav_body body,
                                uint64_t revision) {
    FINISH(nav_check_begin(search, grid,
                           &(nav_check_query){path->points, path->point_count, body, revision,
                                              .heights = path->heights}));
    return nav_check_result(search)->state;
}

static void check_paths(const building *b, const nav_grid *grid, const char *profile, int start,
                        const double *costs) {
    for (int i = 0; i < 8; i++) {
        int goal = random_span(b);
        nav_path_query query = between(place_of_span(b, start), place_of_span(b, goal));
        query.body.profile = profile;
        query.pruning = !one_in(4);
        query.smooth = !one_in(4);
        nav_path path = path_of(grid, query);
        CHECK_EQUAL(path.status, isfinite(costs[goal]) ? NAV_PATH_FOUND : NAV_PATH_UNREACHABLE);
        if (path.status != NAV_PATH_FOUND) continue;
        CHECK_NEAR(path.cost, costs[goal], 1e-3 * (1 + costs[goal]));
        CHECK(path.length <= path.cost + 1e-6 && !path.link_count && stays_on_spans(b, &path));
        CHECK_EQUAL(path.heights[path.point_count - 1], b->heights[goal]);
        CHECK_EQUAL(check_of(grid, &path, query.body, nav_grid_definition(grid)->revision),
                    NAV_CHECK_FRESH);
    }
}

static void check_flood(const building *b, const nav_grid *grid, int start, const double *costs) {
    size_t reached = 0;
    for (int span = 0; span < span_count(b); span++) reached += isfinite(costs[span]);
    FINISH(nav_flood_begin(search, grid,
                           &(nav_flood_query){place_of_span(b, start), INFINITY, .parents = true}));
    const nav_flood *flood = nav_flood_result(search);
    CHECK_EQUAL(flood->count, reached);
    for (size_t i = 0; i < flood->count; i++) {
        int span = span_near(b, flood->cells[i], flood->heights[i]), parent = flood->parents[i];
        CHECK_NEAR(flood->costs[i], costs[span], 1e-6);
        CHECK_EQUAL(parent < 0, span == start);
        if (parent < 0) continue;
        int dx = flood->cells[i].col - flood->cells[parent].col,
            dy = flood->cells[i].row - flood->cells[parent].row;
        CHECK(abs(dx) <= 1 && abs(dy) <= 1 &&
              fabsf(flood->heights[i] - flood->heights[parent]) <= 1);
        CHECK_NEAR(flood->costs[i] - flood->costs[parent], b->costs[span] * hypot(dx, dy), 1e-6);
    }
}

SEEDED_TEST(a_building_agrees_with_a_plain_search_over_its_spans, 30) {
    building b = random_building();
    const nav_grid *grid = grid_of_building(&b);
    if (one_in(2)) grid = edit_building(&b, grid, 3);
    if (one_in(2)) grid = edit_building(&b, grid, 0);
    size_t open = 0;
    for (int span = 0; span < span_count(&b); span++) open += b.costs[span] > 0;
    CHECK_EQUAL(nav_grid_statistics(grid).walkable, open);
    int start = random_span(&b);
    const double *costs = span_costs_from(&b, start);
    check_paths(&b, grid, NULL, start, costs);
    check_flood(&b, grid, start, costs);
}

SEEDED_TEST(a_profile_of_its_own_has_the_floors_but_not_the_edits_of_the_default, 10) {
    building b = random_building();
    const nav_grid *grid = edited(
        grid_of_building(&b), set_op((nav_shape){.cells = {b.first.col, b.first.row, 20, 20}}, 0));
    const char *cart = "cart";
    for (int cost = 3; cost >= 0; cost -= 3) {
        nav_op op = building_op(&b, cost);
        op.profiles.names = &cart;
        op.profiles.count = 1;
        grid = edited(grid, op);
    }
    int start = random_span(&b);
    check_paths(&b, grid, cart, start, span_costs_from(&b, start));
}

SEEDED_TEST(a_spiral_stair_of_sixteen_turns_is_climbed, 3) {
    building b = spiral_stair(16, random_between(2, 4), random_between(3, 8));
    const nav_grid *grid = grid_of_building(&b);
    CHECK(nav_grid_floor_count(grid) >= 16 && nav_grid_floor_count(grid) <= 64);
    int start = random_span(&b);
    check_paths(&b, grid, NULL, start, span_costs_from(&b, start));
}

// A plain search also walks among copies, where a wide disc's route points may suit a gap better.
SEEDED_TEST(a_discs_path_across_floors_agrees_with_a_plain_search, 20) {
    building b = random_building();
    const nav_grid *grid = grid_of_building(&b);
    if (one_in(2)) grid = edit_building(&b, grid, 0);
    for (int i = 0; i < 20; i++) {
        nav_path_query query =
            between(place_of_span(&b, random_span(&b)), place_of_span(&b, random_span(&b)));
        query.body = DISC(random_real(0, 2.5));
        query.snap = 4;
        query.smooth = true;
        nav_path path = path_of(grid, query);
        query.pruning = false;
        nav_path plain = path_of(grid, query);
        CHECK_EQUAL(path.status, plain.status);
        if (path.status != NAV_PATH_FOUND) continue;
        CHECK_NEAR(path.cost, plain.cost, query.body.radius > 0.5 ? 0.1 * plain.cost : 1e-3);
        CHECK(stays_on_spans(&b, &path));
    }
}

SEEDED_TEST(paths_stay_cheapest_with_a_lift_between_floors, 20) {
    building b = random_storeys(random_between(3, 5));
    const nav_grid *grid = grid_of_building(&b);
    nav_link lift = {"lift", place_of_span(&b, random_span(&b)), place_of_span(&b, random_span(&b)),
                     .cost = random_real(1, 30), .two_way = one_in(2)};
    grid = edited(grid, (nav_op){NAV_OP_PUT_LINK, .link = lift});
    for (int i = 0; i < 20; i++) {
        nav_place goals[] = {place_of_span(&b, random_span(&b)),
                             place_of_span(&b, random_span(&b))};
        nav_path_query query = between(place_of_span(&b, random_span(&b)), goals[0]);
        query.to = goals;
        query.to_count = random_between(1, 2);
        nav_path path = path_of(grid, query);
        query.pruning = false;
        CHECK_NEAR(path.cost, path_of(grid, query).cost, 1e-3);
    }
}

SEEDED_TEST(a_field_leads_across_floors_and_is_repaired, 10) {
    building b = random_building();
    const nav_grid *grid = grid_of_building(&b);
    int goal = random_span(&b);
    nav_field *field = field_to(grid, place_of_span(&b, goal));
    grid = edit_building(&b, grid, 0);
    if (b.costs[goal] == 0) return;
    FINISH(nav_field_update_begin(search, grid, field));
    field = keep_field(nav_field_result(search));
    const double *costs = span_costs_from(&b, goal);
    for (int i = 0; i < 2000; i++) {
        int span = random_span(&b);
        nav_place at = place_of_span(&b, span);
        nav_sample sample = nav_field_sample_floor(field, nav_grid_floor_at(grid, at),
                                                   nav_grid_centre(grid, at.cell), false);
        CHECK_NEAR(sample.distance, isfinite(costs[span]) ? costs[span] : -1, 0.05);
        if (sample.distance < 0 || span == goal) continue;
        nav_cell next = {at.cell.col + lround(sample.direction.x),
                         at.cell.row + lround(sample.direction.y)};
        CHECK(costs[span_near(&b, next, at.height)] < costs[span]);
    }
}

// A taut path turns only where it touches a pillar.
static void check_turns(const nav_path *path, const nav_cell *pillars, size_t count,
                        double radius) {
    for (size_t i = 1; i + 1 < path->point_count; i++) {
        double least = INFINITY;
        for (const nav_cell *at = pillars; at < pillars + count; at++)
            least = fmin(least, hypot(fmax(fabs(path->points[i].x - at->col - 1) - 1, 0),
                                      fmax(fabs(path->points[i].y - at->row - 1) - 1, 0)));
        CHECK(least <= 1.1 * radius + 0.01);
    }
}

SEEDED_TEST(a_seam_changes_no_path_of_any_disc, 10) {
    nav_cell pillars[6];
    const nav_grid *with_seam, *without;
    random_ramps(pillars, COUNT(pillars), &with_seam, &without);
    CHECK(nav_grid_floor_count(with_seam) > 1 && nav_grid_floor_count(without) == 1);
    for (int i = 0; i < 10; i++) {
        nav_path_query query = between(POINT(random_real(8, 18), random_real(8, 52)),
                                       POINT(random_real(104, 112), random_real(8, 52)));
        query.body = DISC(one_in(4) ? 0 : random_real(0.3, 7));
        query.smooth = true;
        nav_path expected = path_of(without, query), path = path_of(with_seam, query);
        CHECK_EQUAL(path.status, expected.status);
        CHECK_NEAR(path.cost, expected.cost, 1e-3);
        CHECK_NEAR(path.length, expected.length,
                   0.06 * expected.length); // it may pass a pillar's other side
        if (path.status != NAV_PATH_FOUND) continue;
        CHECK_EQUAL(check_of(without, &path, query.body, 1), NAV_CHECK_FRESH);
        check_turns(&path, pillars, COUNT(pillars), query.body.radius);
    }
}

static nav_agent only_agent_after(const nav_grid *grid, nav_place from, nav_place to,
                                  bool follows_field, double seconds) {
    scene *s = new_scene(grid, NULL);
    add_agent(s, 0, 0, 0, 0.4)->at = from;
    if (follows_field) {
        nav_field *field = field_to(grid, to);
        s->field = (nav_named_field){"way", nav_field_definition(field), field};
        command_for(s, NAV_COMMAND_FOLLOW, 0, 1)->follow.field = "way";
    } else {
        command_for(s, NAV_COMMAND_MOVE_TO, 0, 1)->to = to;
    }
    run_for(s, 1);
    reload(s);
    CHECK(run_until_arrived(s, seconds));
    return s->agents[0].now;
}

SEEDED_TEST(an_agent_walks_to_its_own_floor, 10) {
    building b = random_building();
    const nav_grid *grid = grid_of_building(&b);
    int start = random_span(&b), goal = random_span(&b);
    double cost = span_costs_from(&b, start)[goal];
    if (!isfinite(cost)) return;
    nav_place to = place_of_span(&b, goal);
    nav_agent end = only_agent_after(grid, place_of_span(&b, start), to, one_in(2), 3 + cost / 2);
    CHECK_NEAR(end.height, to.height, 0.5);
}

TEST(floors_are_made_whole_or_not_at_all_when_memory_runs_out) {
    building b = spiral_stair(2, 2, 3);
    const nav_grid *grid = grid_of_building(&b);
    nav_floors floors = nav_grid_floors(
        grid, scratch(nav_grid_floors(grid, NULL).block_count, sizeof(nav_floor_block)));
    const nav_grid_def *def = nav_grid_definition(grid);
    bool has_failed = true;
    for (long nth = 1; has_failed; nth++) {
        fail_allocation(nth);
        nav_result result = nav_search_run(search, nav_floors_begin(search, def, &floors));
        has_failed = fail_allocation(0);
        CHECK(result == NAV_OK || (has_failed && result == NAV_NO_MEMORY));
        if (result == NAV_OK)
            CHECK_EQUAL(nav_grid_statistics(keep_grid(nav_grid_result(search))).walkable,
                        nav_grid_statistics(grid).walkable);
    }
}
