// Profiles, moving windows and rules, and what links, exits and heights do to held paths. Their
// random mixes with everything else are in the other files.
#include "support/oracle.h"

static nav_op on_air(nav_op op) {
    static const char *const air[] = {"air"};
    op.profiles = (nav_profiles){air, 1};
    return op;
}

static nav_op link_op(const char *id, nav_place from, nav_place to, double cost) {
    return (nav_op){.kind = NAV_OP_PUT_LINK, .link = {id, from, to, cost, false, "ladder", "7"}};
}

static nav_op exits_op(int col, int row, uint8_t sides) {
    return (nav_op){.kind = NAV_OP_SET_EXITS, .exits = {block_shape(col, row, 1, 1), sides}};
}

// What an op does to a path that is held. A watch on it must go stale if `stale` says so.
static nav_check_state state_after(const nav_grid *grid, nav_path_query query, nav_op op,
                                   bool stale) {
    nav_path path = path_of(grid, query);
    CHECK_EQUAL(path.status, NAV_PATH_FOUND);
    nav_watches *watches = new_watches();
    FINISH(nav_watch_begin(search, grid,
                           &(nav_watch_def){"path", query.body, path.points, path.point_count}));
    CHECK(nav_watches_add(watches, nav_watch_result(search)));
    nav_grid *after = edited(grid, op);
    FINISH(nav_stale_begin(search, watches, grid, after));
    CHECK_EQUAL(nav_stale_result(search)->count, stale);
    FINISH(nav_check_begin(search, after,
                           &(nav_check_query){path.points, path.point_count, query.body,
                                              nav_grid_definition(grid)->revision}));
    return nav_check_result(search)->state;
}

SEEDED_TEST(a_profile_is_a_map_of_its_own, 30) {
    model map = random_model(70), ground = copy_model(&map);
    for (int i = 0; i < map.count; i++) map.terrain[i] = 1;
    map.has_links = map.has_one_ways = true;
    map.exits = memset(scratch(map.count, 1), NAV_EXIT_ALL, map.count);
    for (int i = 0; i < 20; i++) {
        nav_op op = i ? random_op(&map) : set_op(random_shape(&map), 0);
        apply_op(&map, &op);
        bool removes = op.kind == NAV_OP_REMOVE_OBSTACLE || op.kind == NAV_OP_REMOVE_LINK;
        map.grid = ground.grid = edited(map.grid, removes ? op : on_air(op));
    }
    for (int i = 0; i < 2; i++) {
        nav_body body = random_body(&map);
        body.profile = i ? "air" : NULL;
        oracle truth = oracle_for(i ? &map : &ground, body);
        int from = random_spot(&truth), to = random_spot(&truth);
        nav_path_query query = between(place_of(&map, from), place_of(&map, to));
        query.body = body;
        nav_path path = path_of(map.grid, query);
        double cost = costs_from(&truth, from)[to];
        CHECK_NEAR(path.status == NAV_PATH_FOUND ? path.cost : INFINITY, cost, 1e-4 * cost + 1e-3);
    }
}

TEST(an_edit_to_one_profile_leaves_the_others_fresh) {
    nav_grid *grid = drawn("..#..");
    nav_path_query flight = between(CELL(0, 0), CELL(4, 0)), walk = between(CELL(0, 0), CELL(1, 0));
    flight.body.profile = "air";
    CHECK_FAILS(nav_path_begin(search, grid, &flight), NAV_NOT_FOUND, "\"air\"");
    grid = edited(grid, on_air(set_op(block_shape(9, 9, 1, 1), 0)));
    CHECK_EQUAL(state_after(grid, flight, set_op(block_shape(0, 0, 5, 1), 0.5), false),
                NAV_CHECK_FRESH);
    CHECK_EQUAL(
        state_after(grid, walk, on_air(obstacle_op("a", block_shape(1, 0, 1, 1), 0)), false),
        NAV_CHECK_FRESH);
    CHECK_EQUAL(
        state_after(grid, flight, on_air(obstacle_op("a", block_shape(1, 0, 1, 1), 0)), true),
        NAV_CHECK_BLOCKED);
}

TEST(a_one_way_cell_does_not_run_backwards_in_a_field) {
    nav_grid *grid = edited(drawn(".."), exits_op(1, 0, NAV_EXIT_ALL ^ NAV_EXIT_WEST));
    CHECK_EQUAL(nav_field_sample(field_to(grid, CELL(1, 0)), (nav_point){0.5, 0.5}, false).distance,
                1);
    CHECK_EQUAL(nav_field_sample(field_to(grid, CELL(0, 0)), (nav_point){1.5, 0.5}, false).distance,
                -1);
    nav_path_query query = between(CELL(0, 0), CELL(1, 0));
    CHECK_EQUAL(state_after(grid, query, exits_op(0, 0, NAV_EXIT_WEST), true), NAV_CHECK_BLOCKED);
    CHECK_EQUAL(state_after(grid, query, exits_op(0, 0, NAV_EXIT_EAST), false), NAV_CHECK_FRESH);
    CHECK_EQUAL(state_after(grid, query, exits_op(1, 0, NAV_EXIT_ALL), false), NAV_CHECK_CHANGED);
}

// Its route points lie on the sides and corners of cells, so its legs may begin and end on a ledge.
SEEDED_TEST(a_large_disc_keeps_to_one_way_sides_all_along_its_points, 150) {
    enum { SIDE = 10 };
    uint8_t costs[SIDE * SIDE], exits[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        costs[i] = !one_in(12);
        exits[i] = NAV_EXIT_ALL ^ (one_in(5) ? 1 << random_between(0, 3) : 0);
    }
    nav_op ops[] = {{.kind = NAV_OP_PATCH, .patch = {{0, 0, SIDE, SIDE}, {costs}}},
                    {.kind = NAV_OP_PATCH_EXITS, .patch = {{0, 0, SIDE, SIDE}, {exits}}}};
    nav_grid *grid = edited_by(open_grid(SIDE, SIDE), ops, COUNT(ops));
    nav_body body = DISC(random_real(0.55, 0.9));
    for (int i = 0; i < 100; i++) {
        nav_place ends[2];
        for (int k = 0; k < 2; k++) {
            ends[k] = POINT(random_between(8, 72) / 8.0, 0);
            ends[k].point.y = random_between(8, 72) / 8.0;
        }
        nav_path_query query = between(ends[0], ends[1]);
        query.body = body;
        nav_path path = path_of(grid, query);
        FINISH(nav_edit_begin(
            search, grid, &(nav_edit){.keep_connected = &(nav_guard){ends, ends + 1, 1, 1, body}}));
        CHECK_EQUAL(nav_edit_result(search)->grid != NULL, path.status == NAV_PATH_FOUND);
        if (!path.point_count) continue;
        FINISH(nav_check_begin(search, grid,
                               &(nav_check_query){path.points, path.point_count, body, 2}));
        CHECK_EQUAL(nav_check_result(search)->state, NAV_CHECK_FRESH);
    }
}

TEST(only_the_cells_that_a_path_enters_make_it_dearer) {
    nav_grid *grid = open_grid(12, 7);
    const nav_body bodies[] = {{0}, DISC(0.4), DISC(1.2), SQUARE(2)};
    for (size_t i = 0; i < COUNT(bodies); i++) {
        nav_path_query query = between(POINT(2.3, 3.5), POINT(8, 3.5));
        query.body = bodies[i];
        for (int col = 1; col < 10; col++) {
            bool is_entered = col > 2 && col <= 8;
            CHECK_EQUAL(state_after(grid, query, set_op(block_shape(col, 3, 1, 1), 5), is_entered),
                        is_entered ? NAV_CHECK_CHANGED : NAV_CHECK_FRESH);
        }
    }
}

TEST(a_link_concerns_only_the_paths_that_take_it) {
    nav_grid *grid = edited(drawn("....#..."), link_op("a", CELL(2, 0), CELL(5, 0), 1));
    nav_op gone = {.kind = NAV_OP_REMOVE_LINK, .id = "a"};
    CHECK_EQUAL(state_after(grid, between(CELL(0, 0), CELL(3, 0)), gone, false), NAV_CHECK_FRESH);
    CHECK_EQUAL(state_after(grid, between(CELL(2, 0), CELL(0, 0)), gone, false), NAV_CHECK_FRESH);
    CHECK_EQUAL(state_after(grid, between(CELL(5, 0), CELL(5, 0)), gone, false), NAV_CHECK_FRESH);
    nav_path_query over = between(CELL(0, 0), CELL(7, 0));
    CHECK_EQUAL(state_after(grid, over, set_op(block_shape(5, 0, 1, 1), 5), false),
                NAV_CHECK_FRESH);
    CHECK_EQUAL(state_after(grid, over, set_op(block_shape(2, 0, 1, 1), 5), true),
                NAV_CHECK_CHANGED);
}

TEST(a_path_over_a_link_follows_what_happens_to_it) {
    nav_grid *grid =
        edited(drawn(".........../..........."), link_op("a", CELL(1, 0), CELL(9, 0), 0.5));
    nav_path_query query = between(CELL(0, 0), CELL(10, 0));
    nav_path path = path_of(grid, query);
    CHECK(path.cost == 2.5 && path.link_count == 1 && path.links[0].leg == 1 &&
          strcmp(path.links[0].link->data, "7") == 0);
    CHECK_EQUAL(state_after(grid, query, set_op(block_shape(4, 0, 1, 2), 0), false),
                NAV_CHECK_FRESH);
    CHECK_EQUAL(state_after(grid, query, set_op(block_shape(4, 0, 1, 2), 5), false),
                NAV_CHECK_FRESH);
    CHECK_EQUAL(state_after(grid, query, link_op("a", CELL(1, 0), CELL(9, 0), 3), true),
                NAV_CHECK_CHANGED);
    CHECK_EQUAL(state_after(grid, query, link_op("b", CELL(0, 1), CELL(9, 1), 3), false),
                NAV_CHECK_CHANGED);
    state_after(grid, query, link_op("a", CELL(1, 0), CELL(9, 0), 0.5), false);
    state_after(grid, query, link_op("a", CELL(1, 0), CELL(9, 0), 0), false);
    state_after(grid, query, link_op("a", CELL(1, 0), CELL(9, 1), 0), true);
    state_after(grid, query, on_air(link_op("a", CELL(1, 0), CELL(9, 0), 0)), true);
    nav_op gone = {.kind = NAV_OP_REMOVE_LINK, .id = "a"};
    CHECK_EQUAL(state_after(grid, query, gone, true), NAV_CHECK_CHANGED);
    CHECK_EQUAL(state_after(edited(grid, set_op(block_shape(4, 0, 1, 2), 0)), query, gone, true),
                NAV_CHECK_BLOCKED);
}

TEST(a_walk_between_the_ends_of_a_link_is_not_mistaken_for_it) {
    nav_grid_def def = nav_grid_defaults();
    def.cell_size = 0.37;
    nav_op dear[] = {link_op("a", CELL(2, 2), CELL(10, 2), 50),
                     link_op("b", CELL(2, 2), CELL(6, 2), 50),
                     link_op("c", CELL(2, 2), CELL(10, 5), 50)};
    def.cols = def.rows = 14;
    FINISH(nav_grid_begin(search, &def, (nav_costs){0}));
    nav_grid *grid = edited_by(keep_grid(nav_grid_result(search)), dear, COUNT(dear));
    const nav_body bodies[] = {{0}, DISC(0.1), DISC(0.4), SQUARE(2)};
    for (size_t i = 0; i < 2 * COUNT(bodies); i++) {
        nav_path_query query = between(CELL(2, 2), CELL(10, i % 2 ? 5 : 2));
        query.body = bodies[i / 2];
        query.smooth = i % 2;
        for (int col = 5; col <= 7; col += 2) {
            nav_shape strip = block_shape(col, 0, 1, 14);
            CHECK_EQUAL(state_after(grid, query, set_op(strip, 0), true), NAV_CHECK_BLOCKED);
            CHECK_EQUAL(state_after(grid, query, set_op(strip, 5), true), NAV_CHECK_CHANGED);
        }
        CHECK_EQUAL(state_after(grid, query, set_op(block_shape(0, 13, 1, 1), 0), false),
                    NAV_CHECK_FRESH);
    }
}

TEST(a_disc_may_still_take_a_link_when_the_route_point_at_its_end_has_moved) {
    nav_shape post = block_shape(1, 2, 1, 1);
    nav_grid *grid = edited(drawn(".....#...../.....#...../.....#...../.....#...../.....#....."),
                            link_op("a", CELL(2, 2), CELL(8, 2), 1));
    nav_path_query query = between(CELL(2, 2), CELL(8, 2));
    query.body = DISC(0.8);
    CHECK_EQUAL(state_after(grid, query, set_op(post, 0), true), NAV_CHECK_BLOCKED);
    CHECK_EQUAL(state_after(edited(grid, set_op(post, 0)), query, set_op(post, 1), false),
                NAV_CHECK_CHANGED);
    query.avoid = &post;
    query.avoid_count = 1;
    CHECK_EQUAL(state_after(grid, query, set_op(block_shape(5, 2, 1, 1), 0), false),
                NAV_CHECK_FRESH);
}

SEEDED_TEST(hundreds_of_links_keep_paths_optimal, 10) {
    static char ids[300][3];
    nav_op ops[COUNT(ids)];
    int count = one_in(2) ? 100 : COUNT(ids);
    model map = random_model(100);
    for (int i = 0; i < count; i++) {
        ids[i][0] = 'a' + i / 20;
        ids[i][1] = 'a' + i % 20;
        nav_place from = place_of(&map, random_between(0, map.count - 1));
        ops[i] = link_op(ids[i], from, place_of(&map, random_between(0, map.count - 1)), 0);
        ops[i].link.cost = random_real(1, 40);
    }
    nav_grid *grid = edited_by(map.grid, ops, count);
    nav_field *field = field_to(grid, ops[0].link.to);
    for (int i = 0; i < 30; i++) {
        nav_path_query query =
            between(place_of(&map, random_between(0, map.count - 1)), ops[0].link.to);
        query.pruning = i % 3;
        nav_path path = path_of(grid, query);
        float distance =
            nav_field_sample(field, nav_grid_centre(grid, query.from.cell), false).distance;
        CHECK_NEAR(path.status == NAV_PATH_FOUND ? path.cost : -1, distance,
                   1e-4 * fabsf(distance) + 1e-3);
    }
}

static nav_op heights_op(int col, const float *height) {
    return (nav_op){.kind = NAV_OP_PATCH_HEIGHTS, .patch = {{col, 0, 1, 1}, {.floats = height}}};
}

TEST(climbing_costs_more_than_descending_and_cliffs_stop_both) {
    nav_grid_def def = nav_grid_defaults();
    def.cols = 4;
    def.rows = 1;
    def.relief = (nav_relief){true, 1, NAV_MAX_SLOPE, 2, -1};
    FINISH(nav_heightfield_begin(search, &def, (nav_costs){0}, (float[]){0, 1, 1.5, 3}));
    nav_grid *grid = keep_grid(nav_grid_result(search));
    CHECK(cost_between(grid, 0, 0, 2, 0) == 5 && cost_between(grid, 2, 0, 0, 0) == 2 &&
          cost_between(grid, 3, 0, 2, 0) == -1);
    nav_path_query query = between(CELL(0, 0), CELL(2, 0));
    CHECK_EQUAL(state_after(grid, query, heights_op(2, &(float){2}), true), NAV_CHECK_CHANGED);
    CHECK_EQUAL(state_after(grid, query, heights_op(2, &(float){3}), true), NAV_CHECK_BLOCKED);
    CHECK_EQUAL(state_after(grid, query, heights_op(0, &(float){-2}), true), NAV_CHECK_BLOCKED);
}

TEST(new_rules_reach_paths_fields_and_watches) {
    nav_grid *grid = drawn_under(".#/#.", NAV_DIAGONAL_ALWAYS);
    nav_path_query query = between(CELL(0, 0), CELL(1, 1));
    nav_op strict = {.kind = NAV_OP_SET_RULES, .rules = {.has_diagonal = true}};
    CHECK_EQUAL(state_after(grid, query, strict, true), NAV_CHECK_BLOCKED);
    CHECK_EQUAL(state_after(grid, query,
                            (nav_op){.kind = NAV_OP_SET_RULES,
                                     .rules = {.has_radius = true, .radius = 0.3}},
                            true),
                NAV_CHECK_BLOCKED);
    nav_field *field = field_to(grid, CELL(0, 0));
    FINISH(nav_field_update_begin(search, edited(grid, strict), field));
    CHECK_EQUAL(nav_field_sample(keep_field(nav_field_result(search)), (nav_point){1.5, 1.5}, false)
                    .distance,
                -1);
}

static nav_op window_op(int col, int row) {
    return (nav_op){.kind = NAV_OP_MOVE_WINDOW, .first_cell = {col, row}};
}

// Obstacles are left out: the model knows only the cells that they cover in its window.
static void move_model(model *map, int dx, int dy) {
    model old = copy_model(map);
    map->def.first_cell.col += dx;
    map->def.first_cell.row += dy;
    for (int i = 0; i < map->count; i++) {
        int x = i % map->cols + dx, y = i / map->cols + dy, from = y * map->cols + x;
        bool kept = x >= 0 && y >= 0 && x < map->cols && y < map->rows;
        map->terrain[i] = kept ? old.terrain[from] : 0;
        if (map->exits) map->exits[i] = kept ? old.exits[from] : NAV_EXIT_ALL;
        if (map->heights) map->heights[i] = kept ? old.heights[from] : NAN;
    }
}

SEEDED_TEST(a_moved_window_keeps_the_overlap_and_its_obstacles_stay_in_the_world, 40) {
    model map = random_world(90);
    if (map.has_links) return;
    nav_body body = one_in(2) ? random_body(&map) : (nav_body){0};
    uint32_t *regions = scratch(map.count, sizeof *regions);
    nav_op wall = obstacle_op("0", random_shape(&map), 0), clear = {.kind = NAV_OP_CLEAR_OBSTACLES};
    apply_op(&map, &clear);
    map.grid = edited_by(map.grid, (nav_op[]){clear, wall}, 2);
    for (int round = 0; round < 4; round++) {
        FINISH(
            nav_layer_begin(search, map.grid, NAV_LAYER_REGION, body, regions)); // fills the caches
        nav_op ops[3];
        for (int i = 0; i < 2; i++) {
            int reach = one_in(12) ? 300 : 25, dx = random_between(-reach, reach),
                dy = random_between(-reach, reach);
            move_model(&map, one_in(3) ? -(map.def.first_cell.col & 63) : dx, dy);
            ops[i] = window_op(map.def.first_cell.col, map.def.first_cell.row);
        }
        ops[2] =
            set_op(block_shape(map.def.first_cell.col, map.def.first_cell.row + 9, 200, 30), 1);
        apply_op(&map, &ops[2]);
        apply_op(&map, &wall);
        map.grid = edited_by(map.grid, ops, 3);
        oracle truth = oracle_for(&map, body);
        int from = random_spot(&truth), reached = 0, open = 0;
        const double *costs = costs_from(&truth, from);
        for (int i = 0; i < map.count; i++) {
            CHECK_EQUAL(nav_grid_cost(map.grid, cell_of(&map, i)), map.costs[i]);
            reached += costs[i] < INFINITY;
            open += map.costs[i] > 0;
        }
        CHECK_EQUAL(nav_grid_statistics(map.grid).walkable, open);
        FINISH(nav_flood_begin(search, map.grid,
                               &(nav_flood_query){place_of(&map, from), INFINITY, body}));
        CHECK_EQUAL(nav_flood_result(search)->count, reached);
    }
}

TEST(a_window_that_leaves_a_path_behind_blocks_it) {
    nav_path_query query = between(CELL(60, 0), CELL(70, 0));
    CHECK_EQUAL(state_after(open_grid(200, 3), query, window_op(60, 0), false), NAV_CHECK_FRESH);
    CHECK_EQUAL(state_after(open_grid(200, 3), query, window_op(64, 0), true), NAV_CHECK_BLOCKED);
    CHECK_EQUAL(state_after(open_grid(200, 3), query, window_op(1024, 0), true), NAV_CHECK_BLOCKED);
}
