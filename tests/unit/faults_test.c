// Small cases of the faults that pathfinders are known for.
#include "support/oracle.h"

TEST(no_state_leaks_between_searches) {
    nav_grid *grid = drawn(".../.../...");
    for (int i = 0; i < 2; i++) CHECK_NEAR(cost_between(grid, 0, 0, 2, 2), 2.8284, 1e-4);
    CHECK_NEAR(cost_between(open_grid(5, 3), 0, 0, 4, 2), 4.8284, 1e-4);
}

TEST(weights_and_walls_hold_in_four_way_grids) {
    CHECK_EQUAL(cost_between(drawn_under("...../rrrrr", NAV_DIAGONAL_NEVER), 0, 0, 4, 0), 2.25);
    CHECK_EQUAL(cost_between(drawn_under(".m./...", NAV_DIAGONAL_NEVER), 0, 0, 2, 0), 4);
    CHECK_EQUAL(cost_between(drawn("...#."), 0, 0, 4, 0), -1);
    CHECK_EQUAL(
        cost_between(drawn_under("#.#../...../#..../.....", NAV_DIAGONAL_NEVER), 1, 0, 4, 3), 6);
}

TEST(each_corner_rule_does_what_its_name_says) {
    const nav_diagonal rules[] = {NAV_DIAGONAL_NEVER, NAV_DIAGONAL_NO_CORNER_CUTTING,
                                  NAV_DIAGONAL_ONE_CORNER, NAV_DIAGONAL_ALWAYS};
    const double squeezed[] = {-1, -1, -1, M_SQRT2}, rounded[] = {2, 2, M_SQRT2, M_SQRT2};
    for (int i = 0; i < 4; i++) {
        CHECK_EQUAL(cost_between(drawn_under(".#/#.", rules[i]), 0, 0, 1, 1), squeezed[i]);
        CHECK_EQUAL(cost_between(drawn_under(".#/..", rules[i]), 0, 0, 1, 1), rounded[i]);
    }
}

static nav_path smoothed(const char *rows, nav_place from, nav_place to, nav_body body) {
    nav_path_query query = between(from, to);
    query.smooth = true;
    query.body = body;
    return path_of(drawn(rows), query);
}

TEST(smoothing_clips_no_corner_and_no_mud) {
    nav_path path = smoothed(".#./...", CELL(0, 0), CELL(2, 1), DISC(0.4));
    CHECK(path.point_count >= 3 && path.points[path.point_count - 2].y >= 1.39);
    CHECK_EQUAL(smoothed(".#.", CELL(0, 0), CELL(2, 0), DISC(0)).point_count, 0);
    CHECK_EQUAL(
        smoothed("........./........./.........", CELL(0, 0), CELL(8, 2), DISC(0)).point_count, 2);
    CHECK_EQUAL(
        smoothed("2......../...22..../.........", CELL(0, 0), CELL(8, 2), DISC(0)).point_count, 3);
}

TEST(a_path_to_its_own_start_is_one_point) {
    nav_path path = path_of(drawn("."), between(CELL(0, 0), CELL(0, 0)));
    CHECK(path.status == NAV_PATH_FOUND && path.point_count == 1 && path.cost == 0);
    path = path_of(drawn("."), between(POINT(0.25, 0.75), POINT(0.25, 0.75)));
    CHECK(path.status == NAV_PATH_FOUND && path.point_count == 1 && path.points[0].x == 0.25);
}

static nav_path partial(const char *rows, nav_place from, nav_place to) {
    nav_path_query query = between(from, to);
    query.partial = true;
    return path_of(drawn(rows), query);
}

TEST(a_partial_path_keeps_its_status_and_stops_at_the_near_side) {
    nav_path path = partial(".#.", CELL(0, 0), CELL(2, 0));
    CHECK(path.status == NAV_PATH_UNREACHABLE && path.point_count == 1);
    path = partial("..#", CELL(0, 0), CELL(2, 0));
    CHECK(path.status == NAV_PATH_GOAL_BLOCKED && path.cost == 1 && path.points[1].x == 1.5);
    CHECK_EQUAL(partial(".../.#./...", CELL(2, 2), CELL(1, 1)).cost, 1);
    CHECK_EQUAL(partial("...", CELL(0, 0), POINT(1e300, 0.5)).cost, 2);
}

TEST(a_unit_in_a_wall_is_blocked_until_it_snaps) {
    nav_path_query query = between(CELL(0, 0), CELL(2, 0));
    CHECK_EQUAL(path_of(drawn("#.."), query).status, NAV_PATH_START_BLOCKED);
    query.snap = 1;
    nav_path path = path_of(drawn("#.."), query);
    CHECK(path.status == NAV_PATH_FOUND && path.start_snapped && path.points[0].x == 1.5);
}

TEST(a_disc_does_not_snap_through_a_wall) {
    nav_grid *grid = drawn(".#.../.#.../.#...");
    nav_path_query query = between(CELL(0, 1), CELL(3, 1));
    query.body = DISC(1);
    query.snap = 9;
    CHECK_EQUAL(path_of(grid, query).status, NAV_PATH_START_BLOCKED);
    query.from = CELL(1, 1);
    CHECK_EQUAL(path_of(grid, query).status, NAV_PATH_FOUND);
    query.from = CELL(-1, 1);
    CHECK_EQUAL(path_of(grid, query).status, NAV_PATH_START_BLOCKED);
}

TEST(places_off_the_grid_are_blocked_and_bad_numbers_are_errors) {
    nav_grid *grid = open_grid(3, 3);
    nav_place starts[] = {CELL(5, 0), CELL(-1, 0), POINT(1e300, 0), CELL(INT32_MAX, INT32_MIN),
                          CELL(16384, 0)};
    for (size_t i = 0; i < COUNT(starts); i++)
        CHECK_EQUAL(path_of(grid, between(starts[i], CELL(1, 1))).status, NAV_PATH_START_BLOCKED);
    nav_path_query query = between(POINT(NAN, 0), CELL(1, 1));
    CHECK_FAILS(nav_path_begin(search, grid, &query), NAV_INVALID, "from.x");
    query.from = CELL(0, 0);
    query.body = DISC(-1);
    CHECK_FAILS(nav_path_begin(search, grid, &query), NAV_INVALID, "radius is -1");
    query.body.size = 2;
    CHECK_FAILS(nav_path_begin(search, grid, &query), NAV_INVALID, "radius and agentSize");
    query.body = DISC(1e9);
    CHECK_EQUAL(path_of(grid, query).status, NAV_PATH_START_BLOCKED);
}

TEST(no_cache_outlives_an_edit) {
    nav_grid *grid = drawn_under("#####/#####/#####/#####/#####", NAV_DIAGONAL_NEVER);
    CHECK_EQUAL(cost_between(grid, 2, 3, 1, 2), -1);
    grid = edited(edited(grid, set_op(block_shape(0, 0, 5, 5), 1)),
                  set_op(block_shape(2, 2, 1, 1), 0));
    CHECK_EQUAL(cost_between(grid, 2, 3, 1, 2), 2);
}

TEST(a_wide_square_does_not_pass_a_narrow_gap) {
    nav_op walls[] = {obstacle_op("top", block_shape(2, 0, 1, 1), 0),
                      obstacle_op("bottom", block_shape(2, 2, 1, 1), 0)};
    nav_grid *grid = edited_by(open_grid(5, 3), walls, 2);
    nav_path_query query = between(CELL(0, 0), CELL(3, 0));
    query.body = SQUARE(2);
    CHECK_EQUAL(path_of(grid, query).status, NAV_PATH_UNREACHABLE);
    CHECK_EQUAL(path_of(edited(grid, remove_op("top")), query).cost, 3);
}

SEEDED_TEST(a_disc_passes_every_gap_of_its_width_and_no_narrower_one, 300) {
    int gap = one_in(6) ? random_between(20, 2 * NAV_MAX_BODY_CELLS - 1)
                        : random_between(1, one_in(2) ? 3 : 9);
    int thickness = random_between(1, 4), side = 3 * gap + 12, middle = side / 2 - 2;
    bool across = one_in(2);
    nav_grid_def def = nav_grid_defaults();
    def.cols = def.rows = side;
    def.cell_size = random_real(0.1, 3);
    def.diagonal = random_between(0, 3);
    FINISH(nav_grid_begin(search, &def, (nav_costs){0}));
    nav_grid *grid = keep_grid(nav_grid_result(search));
    int door = random_between(0, side - gap), near = gap / 2 + 1, far = side - gap / 2 - 2;
    grid = edited(grid, set_op(across ? block_shape(middle, 0, thickness, side)
                                      : block_shape(0, middle, side, thickness),
                               0));
    grid = edited(grid, set_op(across ? block_shape(middle, door, thickness, gap)
                                      : block_shape(door, middle, gap, thickness),
                               1));
    nav_path_query query = between(CELL(near, near), CELL(far, far));
    query.body = DISC((one_in(2) ? gap : random_real(gap - 0.999, gap)) / 2 * def.cell_size);
    CHECK_EQUAL(path_of(grid, query).status, NAV_PATH_FOUND);
    query.body = DISC((gap + 2e-6) / 2 * def.cell_size);
    CHECK_EQUAL(path_of(grid, query).status, NAV_PATH_UNREACHABLE);
}

static nav_grid *serpentine(int side) {
    uint8_t *costs = scratch(side * side, 1);
    for (int i = 0; i < side * side; i++)
        costs[i] = i / side % 2 == 0 || i % side == (i / side % 4 == 1 ? side - 1 : 0);
    nav_grid_def def = nav_grid_defaults();
    def.cols = def.rows = side;
    FINISH(nav_grid_begin(search, &def, (nav_costs){.bytes = costs}));
    return keep_grid(nav_grid_result(search));
}

TEST(a_very_long_path_is_whole_on_every_kernel) {
    nav_grid *grid = serpentine(513);
    const int steps = 257 * 512 + 512;
    CHECK_EQUAL(cost_between(grid, 0, 0, 512, 512), steps);
    CHECK_EQUAL(cost_between(edited(grid, set_op(block_shape(9, 0, 1, 1), 2)), 0, 0, 512, 512),
                steps + 1);
    CHECK_EQUAL(
        nav_field_sample(field_to(grid, CELL(0, 0)), (nav_point){512.5, 512.5}, false).distance,
        steps);
}

TEST(an_unreachable_goal_is_not_scanned_for_again) {
    nav_grid *grid = edited(open_grid(1024, 1024), set_op(block_shape(500, 500, 3, 3), 0));
    grid = edited(grid, set_op(block_shape(501, 501, 1, 1), 1));
    nav_path_query query = between(CELL(0, 0), CELL(501, 501));
    query.pruning = false;
    for (int i = 0; i < 2; i++) CHECK_EQUAL(path_of(grid, query).status, NAV_PATH_UNREACHABLE);
    CHECK(nav_search_spent(search) < 1000);
}

TEST(a_warm_search_allocates_nothing) {
    nav_grid *plain = serpentine(129),
             *grids[] = {plain, edited(plain, set_op(block_shape(9, 0, 1, 1), 2))};
    for (int i = 0; i < 4; i++) {
        nav_path_query query = between(CELL(0, 0), CELL(128, 128));
        query.pruning = i / 2;
        nav_path path;
        for (int warm = 0; warm < 2; warm++)
            CHECK(nav_find_path(search, grids[i % 2], &query, &path) == NAV_OK);
        long before = allocation_count();
        CHECK(nav_find_path(search, grids[i % 2], &query, &path) == NAV_OK);
        CHECK_EQUAL(allocation_count(), before);
    }
}
