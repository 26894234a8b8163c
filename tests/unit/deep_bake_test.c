// The deep bake: its paths against Dijkstra's algorithm, what it serves, and its saved copies.
#include "support/oracle.h"

// Checks paths from one start to the nearest of a few goals. Returns how many of those that were
// found took a search.
static int check_paths(const model *map, nav_body body) {
    oracle truth = oracle_for(map, body);
    int from = random_spot(&truth), searched = 0;
    const double *costs = costs_from(&truth, from);
    for (int i = 0; i < 30; i++) {
        nav_place goals[3];
        nav_path_query query = between(place_of(map, from), place_of(map, from));
        query.to = goals;
        query.to_count = one_in(3) ? COUNT(goals) : 1;
        query.body = body;
        query.output = NAV_OUTPUT_STEPS;
        double least = INFINITY;
        for (size_t k = 0; k < query.to_count; k++) {
            int to = random_spot(&truth);
            goals[k] = place_of(map, to);
            if (truth.stands[from]) least = fmin(least, costs[to]);
        }
        nav_path path = path_of(map->grid, query);
        CHECK_EQUAL(path.status == NAV_PATH_FOUND, least < INFINITY);
        if (path.status != NAV_PATH_FOUND) continue;
        CHECK_NEAR(cost_of_steps(&truth, &path), least, tolerance_of(map, least));
        CHECK_EQUAL(index_of(map, path.cells[0]), from);
        CHECK_EQUAL(index_of(map, path.cells[path.cell_count - 1]),
                    index_of(map, goals[path.goal].cell));
        searched += path.expanded > 0;
    }
    return searched;
}

SEEDED_TEST(a_deep_bake_gives_optimal_paths_with_no_search, 40) {
    model map = random_flat_world(100);
    map.grid = deeply_baked(map.grid);
    nav_grid_stats stats = nav_grid_statistics(map.grid);
    bool must_serve = nav_grid_deep_outcome(map.grid) == NAV_DEEP_BUILT && !map.has_links &&
                      stats.min_cost == stats.max_cost;
    for (int i = 0; i < 3; i++) CHECK(!check_paths(&map, (nav_body){0}) || !must_serve);
}

// Most random edits open something, so those that leave the bake in use are favoured.
SEEDED_TEST(deep_paths_stay_optimal_through_edits, 40) {
    model map = random_flat_world(100);
    map.grid = deeply_baked(map.grid);
    for (int round = 0; round < 3; round++) {
        for (int tries = 0; tries < 6; tries++) {
            nav_op op = random_op(&map);
            nav_grid *next = edited(map.grid, op);
            if (nav_grid_bake_state(next) != NAV_BAKE_IN_USE && !one_in(12)) continue;
            apply_op(&map, &op);
            map.grid = next;
        }
        check_paths(&map, one_in(4) ? DISC(0.4 * map.def.cell_size) : (nav_body){0});
    }
}

// A wall to go round, with open ground on either side.
static nav_grid *walled_level(void) {
    return edited(open_grid(200, 200), set_op(block_shape(100, 0, 2, 150), 0));
}

static nav_path crossing(const nav_grid *grid, nav_body body) {
    nav_path_query query = between(CELL(20, 10), CELL(180, 30));
    query.body = body;
    query.output = NAV_OUTPUT_STEPS;
    return path_of(grid, query);
}

TEST(a_deep_bake_serves_the_bodies_that_move_like_a_point) {
    nav_grid *level = deeply_baked(walled_level());
    CHECK_EQUAL(crossing(level, DISC(0.4)).expanded, 0);
    CHECK_EQUAL(crossing(level, SQUARE(1)).expanded, 0);
    CHECK(crossing(level, DISC(1)).expanded > 0);
}

TEST(a_deep_path_bends_round_a_crate_or_mud_at_the_same_cost) {
    nav_grid *level = deeply_baked(walled_level());
    nav_path clear = crossing(level, DISC(0));
    for (size_t step = 20; step < clear.cell_count - 20; step += 23) {
        nav_cell at = clear.cells[step];
        if (abs(at.col - 100) < 15) continue;
        nav_op op = obstacle_op("a", block_shape(at.col - 1, at.row - 1, 3, 3), step % 2 ? 5 : 0);
        nav_path bent = crossing(edited(level, op), DISC(0));
        CHECK_NEAR(bent.cost, clear.cost, 1e-9);
        CHECK_EQUAL(bent.expanded, 0);
    }
}

TEST(a_road_beside_an_untouched_deep_path_is_taken) {
    nav_op road = obstacle_op("road", block_shape(5, 0, 2, 200), 0.01f);
    nav_path path = crossing(edited(deeply_baked(walled_level()), road), DISC(0));
    CHECK_NEAR(path.cost, crossing(edited(walled_level(), road), DISC(0)).cost, 1e-3);
    CHECK(path.cost < crossing(walled_level(), DISC(0)).cost);
}

TEST(a_deep_path_takes_a_link_only_as_the_grid_has_it) {
    nav_op hole = {.kind = NAV_OP_PUT_LINK, .link = {"hole", CELL(99, 20), CELL(102, 20), 3}};
    nav_grid *level = deeply_baked(edited(walled_level(), hole));
    nav_path through = crossing(level, DISC(0));
    CHECK(through.link_count == 1 && through.expanded == 0);
    CHECK(cost_between(level, 180, 30, 20, 10) > 300);
    hole.link.cost = 1000;
    CHECK_EQUAL(crossing(edited(level, hole), DISC(0)).link_count, 0);
}

TEST(levels_are_shared_only_where_they_are_asked_for) {
    const nav_grid *quick = baked(walled_level()), *deep = deeply_baked(quick);
    const nav_grid *peers[] = {deep, quick};
    nav_bake_def def = {.peers = peers, .peer_count = 1};
    CHECK(nav_grids_share_bake(baked_by(walled_level(), def), quick));
    CHECK(nav_grids_share_bake(baked(deep), deep));
    CHECK(nav_grids_share_bake(baked_by(deep, (nav_bake_def){NAV_BAKE_QUICK}), quick));
    CHECK(nav_grids_share_bake(baked_by(quick, (nav_bake_def){NAV_BAKE_DEEP, peers, 2}), deep));
    CHECK_EQUAL(nav_grid_deep_outcome(baked(edited(deep, set_op(block_shape(0, 0, 1, 1), 0)))),
                NAV_DEEP_NOT_ASKED);
}

static nav_grid *scattered_walls(int side, int odds) {
    uint8_t *costs = scratch(side * side, 1);
    for (int i = 0; i < side * side; i++) costs[i] = !one_in(odds);
    nav_grid_def def = nav_grid_defaults();
    def.cols = def.rows = side;
    FINISH(nav_grid_begin(search, &def, (nav_costs){.bytes = costs}));
    return keep_grid(nav_grid_result(search));
}

TEST(a_map_that_does_not_suit_gets_a_quick_bake_and_a_reason) {
    nav_op one_way = {.kind = NAV_OP_SET_EXITS, .exits = {block_shape(1, 0, 1, 1), NAV_EXIT_EAST}};
    nav_op far = {.kind = NAV_OP_PUT_LINK, .link = {"far", CELL(0, 0), CELL(2, 0), 1e5, true}};
    const struct {
        const nav_grid *grid;
        nav_deep_outcome outcome;
    } cases[] = {{drawn("..m./.#m."), NAV_DEEP_MIXED_COSTS},
                 {edited(drawn("..."), one_way), NAV_DEEP_ONE_WAY},
                 {edited(drawn(".#."), far), NAV_DEEP_TOO_LONG},
                 {scattered_walls(128, 8), NAV_DEEP_OVER_BUDGET},
                 {drawn("##"), NAV_DEEP_BUILT}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        nav_grid *level = deeply_baked(cases[i].grid);
        CHECK_EQUAL(nav_grid_deep_outcome(level), cases[i].outcome);
        CHECK(nav_grid_statistics(level).bytes <
              nav_grid_statistics(baked(cases[i].grid)).bytes + 999);
        CHECK_EQUAL(cost_between(level, 0, 0, 2, 0), cost_between(cases[i].grid, 0, 0, 2, 0));
    }
}

// Returns the work that it took, and checks that the result is `expected`.
static int64_t bake_from(const nav_grid *grid, nav_bytes saved, nav_bytes expected) {
    nav_grid *level = baked_by(grid, (nav_bake_def){NAV_BAKE_DEEP, .saved = saved});
    nav_bytes made = nav_grid_saved_bake(level);
    CHECK(made.size == expected.size && memcmp(made.data, expected.data, made.size) == 0);
    return nav_search_spent(search);
}

static nav_bytes copy_of(void *grid, uint64_t key) {
    CHECK(key == nav_grid_saved_bake_key(grid));
    return nav_grid_saved_bake(grid);
}

TEST(a_saved_copy_spares_the_work_unless_it_is_damaged_or_of_other_terrain) {
    nav_grid *quick = baked(scattered_walls(48, 20));
    nav_grid *level = deeply_baked(quick);
    nav_bytes saved = nav_grid_saved_bake(level);
    int64_t full = nav_search_spent(search);
    CHECK(bake_from(quick, saved, saved) < full / 3);
    baked_by(quick, (nav_bake_def){NAV_BAKE_DEEP, .find_saved = copy_of, .context = level});
    CHECK(nav_search_spent(search) < full / 3);
    uint8_t *copy = scratch(saved.size, 1);
    const size_t places[] = {0, 9, 16, 20, 24, 40, saved.size / 2, saved.size - 1};
    for (size_t i = 0; i < COUNT(places); i++) {
        memcpy(copy, saved.data, saved.size);
        copy[places[i]] ^= 1;
        bake_from(quick, (nav_bytes){copy, saved.size}, saved);
    }
    bake_from(quick, (nav_bytes){saved.data, saved.size - 4}, saved);
    bake_from(quick, nav_grid_saved_bake(deeply_baked(scattered_walls(48, 20))), saved);
}

TEST(a_deep_bake_keeps_to_its_slices) {
    nav_grid *quick = baked(scattered_walls(100, 60));
    CHECK(nav_bake_level_begin(search, quick, &(nav_bake_def){NAV_BAKE_DEEP}) == NAV_OK);
    nav_result result = NAV_PENDING;
    for (int64_t before = 0; result == NAV_PENDING; before = nav_search_spent(search)) {
        result = nav_search_step(search, 10000);
        CHECK(nav_search_spent(search) - before < 40000);
    }
    CHECK_EQUAL(nav_grid_deep_outcome(keep_grid(nav_bake_result(search))), NAV_DEEP_BUILT);
}

TEST(each_allocation_of_a_deep_bake_may_fail) {
    nav_grid *quick = baked(drawn("..#../.#.../...#."));
    const nav_bytes copies[] = {{0}, nav_grid_saved_bake(deeply_baked(quick))};
    for (size_t i = 0; i < COUNT(copies); i++)
        for (long nth = 1, failed = true; failed; nth++) {
            nav_bake_def def = {NAV_BAKE_DEEP, .saved = copies[i]};
            nav_search_reset(search, 0);
            fail_allocation(nth);
            nav_result result = nav_search_run(search, nav_bake_level_begin(search, quick, &def));
            failed = fail_allocation(0);
            CHECK(result == NAV_OK || (failed && result == NAV_NO_MEMORY));
            if (result != NAV_OK) continue;
            nav_bytes made = nav_grid_saved_bake(keep_grid(nav_bake_result(search)));
            CHECK(memcmp(made.data, copies[1].data, sizeof(uint64_t)) == 0);
        }
}
