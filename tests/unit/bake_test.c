// What a bake is shared by, and when it is in use. path_test.c holds baked paths against Dijkstra's
// algorithm too.
#include "support/oracle.h"

// Two ways around a long wall, and a pocket that the straight line runs into.
static nav_grid *walled_level(float mud) {
    nav_op ops[] = {set_op(block_shape(100, 10, 2, 180), 0), set_op(block_shape(40, 10, 60, 2), 0),
                    set_op(block_shape(40, 188, 60, 2), 0), set_op(block_shape(0, 0, 5, 5), mud)};
    return edited_by(open_grid(200, 200), ops, COUNT(ops));
}

static nav_path crossing(const nav_grid *grid) {
    return path_of(grid, between(CELL(50, 90), CELL(150, 100)));
}

TEST(a_bake_keeps_the_revision_and_shortens_searches_on_edited_clones) {
    nav_grid *plain = walled_level(3), *level = baked(plain);
    CHECK_EQUAL(nav_grid_bake_state(plain), NAV_BAKE_NONE);
    CHECK_EQUAL(nav_grid_definition(level)->revision, nav_grid_definition(plain)->revision);
    nav_op crate = obstacle_op("crate", block_shape(120, 40, 3, 3), 0);
    nav_search_reset(search, 0);
    size_t before = nav_memory_used(memory);
    nav_grid *room = edited(keep_grid(nav_grid_clone(level, 1, 7)), crate);
    nav_search_reset(search, 0);
    CHECK(nav_memory_used(memory) - before < 16 << 10);
    nav_path slow = crossing(edited(plain, crate)), fast = crossing(room);
    CHECK_NEAR(fast.cost, slow.cost, 1e-9);
    CHECK(fast.expanded < slow.expanded * 2 / 3);
    CHECK_EQUAL(crossing(keep_grid(nav_grid_without_caches(room))).expanded, fast.expanded);
    CHECK(nav_grids_share_bake(baked(room), level));
}

enum { MAZE = 121 };

// Joins the cells of even col and row into a tree.
static void carve(uint8_t open[MAZE][MAZE], int x, int y) {
    open[y][x] = 1;
    for (int i = 0, side = random_between(0, 3); i < 4; i++, side = (side + 1) % 4) {
        int dx = (side == 0) - (side == 2), dy = (side == 1) - (side == 3);
        unsigned col = x + 2 * dx, row = y + 2 * dy;
        if (col >= MAZE || row >= MAZE || open[row][col]) continue;
        open[y + dy][x + dx] = 1;
        carve(open, col, row);
    }
}

static nav_grid *perfect_maze(uint8_t open[MAZE][MAZE], bool has_mud) {
    carve(open, MAZE / 2, MAZE / 2);
    for (int i = 0; has_mud && i < MAZE * MAZE; i++)
        open[i / MAZE][i % MAZE] *= random_between(1, 9);
    nav_grid_def def = nav_grid_defaults();
    def.cols = def.rows = MAZE;
    FINISH(nav_grid_begin(search, &def, (nav_costs){.bytes = (uint8_t *)open}));
    return keep_grid(nav_grid_result(search));
}

SEEDED_TEST(a_baked_maze_is_searched_without_its_dead_ends, 8) {
    uint8_t open[MAZE][MAZE] = {0};
    nav_grid *level = baked(perfect_maze(open, one_in(2)));
    for (int i = 0; i < 20; i++) {
        nav_path_query query = between(
            CELL(0, 0), CELL(2 * random_between(0, MAZE / 2), 2 * random_between(0, MAZE / 2)));
        query.output = NAV_OUTPUT_STEPS;
        nav_path path = path_of(level, query);
        size_t forks_and_bends = 0;
        for (const nav_cell *at = path.cells; at < path.cells + path.cell_count; at++) {
            int x = at->col, y = at->row;
            forks_and_bends += ((x && open[y][x - 1]) || (x + 1 < MAZE && open[y][x + 1])) &&
                               ((y && open[y - 1][x]) || (y + 1 < MAZE && open[y + 1][x]));
        }
        CHECK(path.status == NAV_PATH_FOUND && path.expanded <= forks_and_bends + 2);
    }
}

SEEDED_TEST(a_peer_lends_its_bake_just_when_the_terrain_is_the_same, 40) {
    model map = random_world(70), before = copy_model(&map);
    const nav_grid *peers[] = {baked(map.grid), baked(open_grid(map.cols + 1, map.rows))};
    nav_op op = random_op(&map);
    apply_op(&map, &op);
    FINISH(nav_bake_begin(search, edited(map.grid, op), peers, COUNT(peers)));
    bool is_shared = nav_grids_share_bake(keep_grid(nav_bake_result(search)), peers[0]);
    size_t size = map.count * sizeof(float);
    if (memcmp(map.terrain, before.terrain, size) != 0)
        CHECK(!is_shared);
    else if (op.kind <= NAV_OP_CLEAR_OBSTACLES)
        CHECK(is_shared);
}

SEEDED_TEST(a_borrowed_bake_is_as_an_inherited_one, 60) {
    model map = random_world(70);
    const nav_grid *level = baked(map.grid), *heir = level, *plain = map.grid;
    for (int i = 0; i < 2; i++) {
        nav_op op = random_op(&map);
        apply_op(&map, &op);
        heir = edited(heir, op);
        plain = edited(plain, op);
    }
    FINISH(nav_bake_share_begin(search, plain, level));
    nav_grid *borrower = keep_grid(nav_bake_result(search));
    CHECK(nav_grids_share_bake(borrower, level));
    CHECK_EQUAL(nav_grid_bake_state(borrower), nav_grid_bake_state(heir));
    CHECK_EQUAL(nav_bake_share_begin(search, level, plain), NAV_INVALID);
    CHECK_EQUAL(nav_bake_share_begin(search, open_grid(map.cols + 1, map.rows), level),
                NAV_INVALID);
}

TEST(obstacles_that_were_there_when_it_was_baked_may_go) {
    nav_grid *level =
        baked(edited(walled_level(1), obstacle_op("door", block_shape(100, 0, 2, 10), 0)));
    nav_grid *opened = edited(level, remove_op("door"));
    CHECK_EQUAL(nav_grid_bake_state(opened), NAV_BAKE_IN_USE);
    CHECK_NEAR(crossing(opened).cost, crossing(walled_level(1)).cost, 1e-9);
}

TEST(a_short_cut_sets_a_bake_aside_until_it_is_undone_or_baked_in) {
    nav_shape gap = block_shape(100, 95, 2, 1), mud = block_shape(0, 0, 5, 5);
    nav_op rule = {.kind = NAV_OP_SET_RULES, .rules = {true, .diagonal = NAV_DIAGONAL_ALWAYS}};
    const nav_op pairs[][2] = {
        {set_op(gap, 1), set_op(gap, 0)},
        {obstacle_op("plank", mud, 2), remove_op("plank")},
        {{.kind = NAV_OP_PUT_LINK, .link = {"hole", CELL(99, 95), CELL(102, 95), 1}},
         {.kind = NAV_OP_REMOVE_LINK, .id = "hole"}},
        {rule, {.kind = NAV_OP_SET_RULES, .rules = {true}}},
    };
    nav_grid *plain = walled_level(3), *level = baked(plain);
    for (size_t i = 0; i < COUNT(pairs); i++) {
        nav_grid *eased = edited(level, pairs[i][0]);
        double cost = crossing(edited(plain, pairs[i][0])).cost;
        CHECK_EQUAL(nav_grid_bake_state(eased), NAV_BAKE_OUTDATED);
        CHECK_NEAR(crossing(eased).cost, cost, 1e-9);
        CHECK_EQUAL(nav_grid_bake_state(edited(eased, pairs[i][1])), NAV_BAKE_IN_USE);
        bool is_obstacle = pairs[i][0].kind == NAV_OP_PUT_OBSTACLE;
        CHECK_EQUAL(nav_grid_bake_state(baked(eased)),
                    is_obstacle ? NAV_BAKE_OUTDATED : NAV_BAKE_IN_USE);
        CHECK_NEAR(crossing(baked(eased)).cost, cost, 1e-9);
    }
}

TEST(a_moved_window_may_hold_ground_that_was_never_baked) {
    nav_op ops[] = {{.kind = NAV_OP_MOVE_WINDOW, .first_cell = {70, 0}},
                    set_op(block_shape(200, 0, 70, 200), 1)};
    nav_grid *moved = edited_by(baked(walled_level(1)), ops, COUNT(ops));
    CHECK_EQUAL(nav_grid_bake_state(moved), NAV_BAKE_OUTDATED);
    CHECK_EQUAL(cost_between(moved, 150, 5, 260, 5), 110);
    CHECK_EQUAL(cost_between(baked(moved), 150, 5, 260, 5), 110);
}

static nav_grid *window_at(const nav_grid *grid, int col) {
    return edited(grid, (nav_op){.kind = NAV_OP_MOVE_WINDOW, .first_cell = {col, 0}});
}

TEST(ground_that_comes_back_into_the_window_is_held_against_the_bake) {
    nav_op fence = {.kind = NAV_OP_SET_EXITS, .exits = {block_shape(30, 0, 1, 90), 0}};
    nav_grid *level = baked(edited(open_grid(100, 100), fence));
    nav_grid *back = window_at(window_at(window_at(level, 1000), 60), 0);
    nav_grid *unfenced = edited(back, set_op(block_shape(0, 0, 100, 100), 1));
    CHECK_EQUAL(nav_grid_bake_state(unfenced), NAV_BAKE_OUTDATED);
    CHECK_EQUAL(cost_between(unfenced, 0, 0, 99, 0), 99);
    CHECK_EQUAL(nav_grid_bake_state(edited(unfenced, fence)), NAV_BAKE_IN_USE);
}

TEST(a_short_cut_that_has_left_the_window_no_longer_counts) {
    nav_grid *dug = edited(baked(walled_level(1)), set_op(block_shape(40, 10, 1, 2), 1));
    CHECK_EQUAL(nav_grid_bake_state(window_at(dug, 40)), NAV_BAKE_OUTDATED);
    CHECK_EQUAL(nav_grid_bake_state(window_at(dug, 41)), NAV_BAKE_IN_USE);
    CHECK_EQUAL(nav_grid_bake_state(window_at(dug, 64)), NAV_BAKE_IN_USE);
}

// Its bounds differ, so answers would depend on which other grids there are.
TEST(a_peer_with_one_way_links_lends_nothing_to_a_grid_with_two_way_ones) {
    nav_op ways[] = {{.kind = NAV_OP_PUT_LINK, .link = {"up", CELL(0, 0), CELL(2, 0), 1}},
                     {.kind = NAV_OP_PUT_LINK, .link = {"down", CELL(2, 0), CELL(0, 0), 1}}};
    const nav_grid *peer = baked(edited_by(drawn(".#."), ways, 2));
    ways[0].link.two_way = true;
    FINISH(nav_bake_begin(search, edited(drawn(".#."), ways[0]), &peer, 1));
    CHECK(!nav_grids_share_bake(keep_grid(nav_bake_result(search)), peer));
}

TEST(a_grid_of_walls_bakes) {
    CHECK_EQUAL(
        cost_between(edited(baked(drawn("###")), set_op(block_shape(0, 0, 3, 1), 1)), 0, 0, 2, 0),
        2);
}

// Most random edits open something, so here only those that leave the bake in use are kept.
SEEDED_TEST(paths_stay_optimal_while_a_bake_is_in_use, 40) {
    model map = random_world(110);
    map.grid = baked(map.grid);
    for (int tries = 0; tries < 12; tries++) {
        nav_op op = random_op(&map);
        nav_grid *next = edited(map.grid, op);
        if (nav_grid_bake_state(next) != NAV_BAKE_IN_USE) continue;
        apply_op(&map, &op);
        map.grid = next;
    }
    oracle truth = oracle_for(&map, random_body(&map));
    int from = random_spot(&truth);
    const double *costs = costs_from(&truth, from);
    for (int i = 0; i < 40; i++) {
        int to = random_spot(&truth);
        nav_path_query query = between(place_of(&map, from), place_of(&map, to));
        query.body = truth.body;
        query.output = NAV_OUTPUT_COST;
        query.max_cost = one_in(4) ? 1e12 : INFINITY; // which makes a sweep run forward
        nav_path path = path_of(map.grid, query);
        CHECK_EQUAL(path.status == NAV_PATH_FOUND, truth.stands[from] && costs[to] < INFINITY);
        if (path.status == NAV_PATH_FOUND)
            CHECK_NEAR(path.cost, costs[to], tolerance_of(&map, costs[to]));
    }
}

static void fail_each_allocation_of_a_bake(const char *rows) {
    nav_grid *plain = edited(drawn(rows), obstacle_op("a", block_shape(0, 2, 1, 1), 0));
    bool failed = true;
    for (long nth = 1; failed; nth++) {
        nav_grid *cold = nav_grid_without_caches(plain);
        nav_search_reset(search, 0);
        fail_allocation(nth);
        nav_result result = nav_search_run(search, nav_bake_begin(search, cold, NULL, 0));
        failed = fail_allocation(0);
        nav_grid_release(cold);
        CHECK(result == NAV_OK || (failed && result == NAV_NO_MEMORY));
        if (result != NAV_OK) continue;
        nav_grid *level = keep_grid(nav_bake_result(search));
        CHECK_EQUAL(cost_between(level, 0, 0, 4, 0), cost_between(plain, 0, 0, 4, 0));
    }
}

TEST(each_allocation_of_a_bake_may_fail) {
    fail_each_allocation_of_a_bake("..#../.m#../.....");
    fail_each_allocation_of_a_bake("...#./.#.#./.#...");
}
