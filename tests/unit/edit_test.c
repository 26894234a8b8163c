#include "support/oracle.h"

#include <stdio.h>

static void check_costs(const model *map) {
    float *costs = scratch(map->count, sizeof *costs);
    FINISH(nav_layer_begin(search, map->grid, NAV_LAYER_COST, (nav_body){0}, costs));
    for (int i = 0; i < map->count; i++) CHECK_EQUAL(costs[i], map->costs[i]);
    FINISH(nav_layer_begin(search, map->grid, NAV_LAYER_TERRAIN, (nav_body){0}, costs));
    for (int i = 0; i < map->count; i++) CHECK_EQUAL(costs[i], map->terrain[i]);
    float least = INFINITY, most = 0;
    int open = 0;
    for (int i = 0; i < map->count; i++) {
        open += map->costs[i] > 0;
        if (map->costs[i]) least = fminf(least, map->costs[i]);
        most = fmaxf(most, map->costs[i]);
    }
    nav_grid_stats stats = nav_grid_statistics(map->grid);
    CHECK_EQUAL(stats.walkable, open);
    CHECK_EQUAL(stats.min_cost, open ? least : 0);
    CHECK_EQUAL(stats.max_cost, most);
}

SEEDED_TEST(edits_match_the_model_and_leave_old_revisions_alone, 40) {
    model map = random_world(140), first = copy_model(&map);
    for (int i = 0; i < 10; i++) {
        edit_randomly(&map);
        check_costs(&map);
    }
    CHECK_EQUAL(nav_grid_definition(map.grid)->revision,
                nav_grid_definition(first.grid)->revision + 10);
    check_costs(&first);
}

SEEDED_TEST(terrain_and_listed_obstacles_rebuild_the_grid, 20) {
    model map = random_model(70);
    for (int i = 0; i < 6; i++) edit_randomly(&map);
    nav_obstacle listed[MODEL_OBSTACLES];
    nav_op ops[MODEL_OBSTACLES];
    size_t count = nav_grid_statistics(map.grid).obstacles;
    nav_grid_obstacles(map.grid, listed, NULL);
    for (size_t i = 0; i < count; i++)
        ops[i] = (nav_op){.kind = NAV_OP_PUT_OBSTACLE, .obstacle = listed[i]};
    FINISH(nav_grid_begin(search, &map.def, (nav_costs){.floats = map.terrain}));
    map.grid = edited_by(keep_grid(nav_grid_result(search)), ops, count);
    check_costs(&map);
}

TEST(a_spike_or_a_flat_polygon_covers_nothing) {
    nav_point spiked[] = {{0, 0}, {1, 0}, {1, 0.5}, {3.5, 2.5}, {1, 0.5}, {1, 1}, {0, 1}};
    nav_point flat[] = {{0.5, 0.5}, {1.5, 1.5}, {2.5, 2.5}};
    nav_grid *grid = open_grid(4, 4);
    nav_shape shape = {.kind = NAV_SHAPE_POLYGON, .polygon = {spiked, COUNT(spiked)}};
    CHECK_EQUAL(nav_grid_statistics(edited(grid, set_op(shape, 0))).walkable, 15);
    shape.polygon.points = flat;
    shape.polygon.count = COUNT(flat);
    CHECK_EQUAL(nav_grid_statistics(edited(grid, set_op(shape, 0))).walkable, 16);
}

TEST(huge_shapes_cover_the_grid) {
    nav_shape shapes[] = {block_shape(-2000000000, -5, INT32_MAX, INT32_MAX),
                          {.kind = NAV_SHAPE_RECT, .rect = {-1e300, -1e300, 1e308, 1e308}},
                          {.kind = NAV_SHAPE_CIRCLE, .circle = {0, 0, 1e11}}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        CHECK_EQUAL(
            nav_grid_statistics(edited(open_grid(70, 70), obstacle_op("a", shapes[i], 0))).walkable,
            0);
}

TEST(one_obstacle_over_the_limit_is_an_error) {
    nav_op ops[] = {obstacle_op("a", block_shape(0, 0, 1, 1), 0),
                    obstacle_op("b", block_shape(1, 0, 1, 1), 0)};
    CHECK_FAILS(nav_edit_begin(search, drawn("..."), &(nav_edit){ops, 2, .max_obstacles = 1}),
                NAV_LIMIT, "limit is 1");
}

TEST(obstacles_that_come_and_go_leave_nothing_behind) {
    nav_grid *grid = nav_grid_retain(drawn("..."));
    size_t used = 0;
    for (int i = 0; i < 2000; i++) {
        char id[16];
        snprintf(id, sizeof id, "%04d", i / 2);
        nav_op op = i % 2 ? remove_op(id)
                          : obstacle_op(id, block_shape(i % 4 ? -10 : 1, i % 4 ? -10 : 0, 1, 1), 0);
        FINISH(nav_edit_begin(search, grid, &(nav_edit){&op, 1, .max_obstacles = 1}));
        nav_grid_release(grid);
        grid = nav_grid_retain(nav_edit_result(search)->grid);
        if (i == 7) used = nav_memory_used(memory);
    }
    CHECK_EQUAL(nav_grid_statistics(keep_grid(grid)).obstacles, 0);
    CHECK_EQUAL(nav_memory_used(memory), used);
}

TEST(bad_edits_name_their_field) {
    nav_grid *grid = drawn("...");
    nav_op ops[] = {set_op(block_shape(0, 0, 1, 1), 2), set_op(block_shape(0, 0, 1, 1), 0.001f)};
    nav_edit edit = {ops, 2};
    CHECK_FAILS(nav_edit_begin(search, grid, &edit), NAV_INVALID, "ops[1].set.cost is 0.001");
    ops[1] = obstacle_op("a", (nav_shape){.kind = NAV_SHAPE_CIRCLE, .circle = {0, NAN, 1}}, 0);
    CHECK_FAILS(nav_edit_begin(search, grid, &edit), NAV_INVALID,
                "ops[1].putObstacle.shape.circle.y");
    ops[1] = remove_op("");
    CHECK_FAILS(nav_edit_begin(search, grid, &edit), NAV_INVALID, "ops[1].removeObstacle.id");
    ops[1] = (nav_op){.kind = NAV_OP_PATCH, .patch = {{0, 0, 2, 1}, {.floats = (float[]){1, -1}}}};
    CHECK_FAILS(nav_edit_begin(search, grid, &edit), NAV_INVALID,
                "ops[1].patch.costFloats[1] is -1");
    CHECK_FAILS(nav_edit_begin(search, grid, &(nav_edit){ops, 1, .if_revision = 2}), NAV_CONFLICT,
                "at revision 1");
}

TEST(bad_grids_name_their_field) {
    nav_grid_def def = nav_grid_defaults();
    def.cols = NAV_MAX_SIDE + 1;
    def.rows = 1;
    CHECK_FAILS(nav_grid_begin(search, &def, (nav_costs){0}), NAV_INVALID, "cols is 8193");
    def.cols = 1;
    CHECK_FAILS(nav_grid_begin(search, &def, (nav_costs){.floats = &(float){NAN}}), NAV_INVALID,
                "costFloats[0]");
    def.cell_size = 0;
    CHECK_FAILS(nav_grid_begin(search, &def, (nav_costs){0}), NAV_INVALID, "cellSize is 0");
}

TEST(the_largest_grid_works_far_from_zero) {
    nav_grid_def def = nav_grid_defaults();
    def.cols = def.rows = NAV_MAX_SIDE;
    def.first_cell = (nav_cell){-NAV_MAX_OFFSET + 7, NAV_MAX_OFFSET - 9};
    FINISH(nav_grid_begin(search, &def, (nav_costs){0}));
    nav_grid *grid = keep_grid(nav_grid_result(search));
    int col = def.first_cell.col, row = def.first_cell.row, last = NAV_MAX_SIDE - 1;
    CHECK_NEAR(cost_between(grid, col, row, col + last, row + last), last * M_SQRT2, 1e-6);
    CHECK_EQUAL(cost_between(grid, col, row, col + last + 1, row), -1);
}

TEST(a_clone_with_an_obstacle_and_a_path_is_small) {
    nav_grid *level = open_grid(1024, 1024);
    for (int i = 0; i < 300; i++)
        level = edited(level, set_op(block_shape(i * 37 % 1000 + 3, i * 101 % 1000 + 3, 9, 9), 0));
    CHECK(cost_between(level, 0, 0, 1023, 1023) > 0);
    size_t before = nav_memory_used(memory);
    for (int i = 0; i < 20; i++) {
        nav_grid *room = keep_grid(nav_grid_clone(level, 1, i));
        room = edited(room, obstacle_op("a", block_shape(50 * i + 9, 50 * i + 9, 2, 2), 0));
        CHECK(cost_between(room, 0, 0, 1023, 1023) > 0);
    }
    CHECK(nav_memory_used(memory) - before < 20 << 16);
}
