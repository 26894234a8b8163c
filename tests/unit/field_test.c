#include "support/oracle.h"

typedef struct {
    uint8_t *directions;
    float *distances;
} copy;

static copy read_all(const model *map, const nav_field *field) {
    copy cells = {scratch(map->count, 1), scratch(map->count, sizeof(float))};
    nav_field_read(
        field, (nav_rect){map->def.first_cell.col, map->def.first_cell.row, map->cols, map->rows},
        cells.directions, cells.distances);
    return cells;
}

static nav_field *built(const nav_grid *grid, const nav_field_def *def) {
    FINISH(nav_field_begin(search, grid, def));
    return keep_field(nav_field_result(search));
}

static nav_field *updated(const nav_grid *grid, const nav_field *field) {
    FINISH(nav_field_update_begin(search, grid, field));
    return keep_field(nav_field_result(search));
}

static nav_goal random_goal(const model *map) {
    nav_goal goal = {place_of(map, random_between(0, map->count - 1))};
    if (one_in(2)) goal.influence = random_real(-5, one_in(20) ? 1e6 : 30);
    return goal;
}

static nav_field_def random_def(const model *map) {
    nav_field_def def = {.goal_count = one_in(2) ? 1 : random_between(2, 6)};
    nav_goal *goals = scratch(def.goal_count, sizeof *goals);
    for (size_t i = 0; i < def.goal_count; i++) goals[i] = random_goal(map);
    def.goals = goals;
    if (one_in(2)) def.body = random_body(map);
    if (one_in(4)) def.within = random_between(1, 9) * map->def.cell_size;
    return def;
}

static double *seeds_of(const oracle *truth, const nav_field_def *def) {
    const model *map = truth->map;
    double *seeds = unreached_costs(map), highest = -INFINITY;
    for (size_t k = 0; k < def->goal_count; k++) highest = fmax(highest, def->goals[k].influence);
    for (size_t k = 0; k < def->goal_count; k++) {
        int at = index_of(map, def->goals[k].at.cell);
        for (int i = 0; i < map->count; i++) {
            double distance =
                distance_between(centre_at(map, i), truth->points[at]) * map->def.cell_size;
            if (truth->stands[i] && (i == at || distance <= def->within * (1 + 1e-12)))
                seeds[i] = fmin(seeds[i], highest - def->goals[k].influence);
        }
    }
    return seeds;
}

// The cost of following the directions from a cell, with its goal's own.
static double follow(const oracle *truth, const nav_field *field, const copy *cells,
                     const double *seeds, int at) {
    double cost = 0;
    for (int steps = 0; cells->directions[at] != NAV_NO_DIRECTION; steps++) {
        CHECK(steps < truth->map->count && cells->directions[at] <= NAV_TAKE_LINK);
        nav_cell end;
        bool linked = cells->directions[at] == NAV_TAKE_LINK;
        if (linked) CHECK(nav_field_link(field, cell_of(truth->map, at), &end));
        int next =
            linked ? index_of(truth->map, end) : step_index(truth->map, at, cells->directions[at]);
        cost += linked ? link_cost(truth, at, next) : truth->steps[8 * at + cells->directions[at]];
        CHECK(cost < INFINITY);
        at = next;
    }
    return cost + seeds[at];
}

SEEDED_TEST(a_field_holds_dijkstras_distances_and_leads_to_a_goal, 80) {
    model map = random_world(one_in(2) ? 140 : 50);
    nav_field_def def = random_def(&map);
    oracle truth = oracle_for(&map, def.body);
    double *seeds = seeds_of(&truth, &def), *costs = seeds_of(&truth, &def);
    run_dijkstra(&truth, costs, true);
    const nav_field *field = built(map.grid, &def);
    copy cells = read_all(&map, field);
    double share = fmin(1e-4, tolerance_of(&map, 1)),
           rounding = 5e-4 * nav_grid_statistics(map.grid).min_cost;
    for (int i = 0; i < map.count; i++) {
        double margin = share * costs[i] + rounding;
        if (costs[i] == INFINITY)
            CHECK(cells.distances[i] == -1 && cells.directions[i] == NAV_NO_DIRECTION);
        else
            CHECK_NEAR(cells.distances[i], costs[i], margin);
        if (costs[i] < INFINITY)
            CHECK_NEAR(follow(&truth, field, &cells, seeds, i), costs[i], margin);
    }
}

static void check_repaired(const model *map, const nav_field *old, const nav_field *repaired) {
    copy before = read_all(map, old), after = read_all(map, repaired);
    copy fresh = read_all(map, built(map->grid, nav_field_definition(old)));
    nav_shape changed = {.cells = nav_field_changed_since(
                             repaired, nav_grid_definition(nav_field_grid(old))->revision)};
    for (int i = 0; i < map->count; i++) {
        CHECK_EQUAL(after.distances[i], fresh.distances[i]);
        CHECK_EQUAL(after.directions[i], fresh.directions[i]);
        if (after.distances[i] != before.distances[i] ||
            after.directions[i] != before.directions[i])
            CHECK(shape_covers(map, &changed, i % map->cols, i / map->cols));
    }
}

SEEDED_TEST(a_repaired_field_equals_a_built_one, 80) {
    model map = random_world(110);
    nav_field_def def = random_def(&map);
    if (one_in(3)) def.snap = 4 * map.def.cell_size;
    const nav_field *first = built(map.grid, &def), *field = first;
    for (int round = 0; round < 8; round++) {
        do edit_randomly(&map);
        while (one_in(4));
        const nav_field *old = field;
        field = updated(map.grid, old);
        check_repaired(&map, one_in(4) ? first : old, field);
    }
}

SEEDED_TEST(a_group_field_follows_its_targets, 30) {
    static const char *const ids[] = {"a", "b", "c", "d"};
    model map = random_world(90);
    nav_target targets[COUNT(ids)] = {0};
    const nav_field *field = built(map.grid, &(nav_field_def){.group = 2});
    for (int round = 0; round < 12; round++) {
        int k = random_between(0, COUNT(ids) - 1);
        nav_goal moved = random_goal(&map), goals[COUNT(ids)];
        targets[k] = (nav_target){ids[k], moved.at, random_between(0, 3), moved.influence};
        nav_op op = {.kind = NAV_OP_PUT_TARGET, .target = targets[k]};
        if (!targets[k].groups) op = (nav_op){.kind = NAV_OP_REMOVE_TARGET, .id = ids[k]};
        map.grid = edited(map.grid, op);
        const nav_field *old = field;
        check_repaired(&map, old, field = updated(map.grid, old));
        size_t count = 0;
        for (size_t i = 0; i < COUNT(ids); i++)
            if (targets[i].groups & 2)
                goals[count++] = (nav_goal){targets[i].at, targets[i].influence};
        if (!count) goals[count++] = (nav_goal){CELL(9999, 9999)};
        copy listed = read_all(&map, built(map.grid, &(nav_field_def){goals, count}));
        copy followed = read_all(&map, field);
        for (int i = 0; i < map.count; i++) CHECK_EQUAL(followed.distances[i], listed.distances[i]);
    }
}

TEST(an_edit_that_changes_little_repairs_little) {
    nav_grid *grid = open_grid(512, 512);
    nav_field *field = field_to(grid, CELL(0, 0));
    int64_t build = nav_search_spent(search);
    field = updated(edited(grid, obstacle_op("a", block_shape(300, 100, 2, 2), 0)), field);
    CHECK(nav_search_spent(search) < build / 10);
    nav_rect changed = nav_field_changed_since(field, 1);
    CHECK(changed.col >= 299 && changed.row >= 99 && changed.cols > 0);
    CHECK_EQUAL(nav_field_changed_since(field, 2).cols, 0);
    CHECK_EQUAL(nav_field_changed_since(field, 77).cols, 512);
}

SEEDED_TEST(samples_are_unit_vectors_that_never_point_into_a_wall, 20) {
    model map = random_model(50);
    map.def.diagonal = NAV_DIAGONAL_NO_CORNER_CUTTING;
    FINISH(nav_grid_begin(search, &map.def, (nav_costs){.floats = map.costs}));
    nav_field_def def = random_def(&map);
    nav_field *field = built(keep_grid(nav_grid_result(search)), &def);
    copy cells = read_all(&map, field);
    for (int i = 0; i < map.count; i++) {
        nav_point at = random_point_in(&map, i), own = nav_direction_vector(cells.directions[i]);
        nav_sample plain = nav_field_sample(field, in_world(&map, at), false);
        nav_point smooth = nav_field_sample(field, in_world(&map, at), true).direction;
        CHECK(plain.distance == cells.distances[i] && distance_between(plain.direction, own) == 0);
        CHECK_NEAR(hypot(smooth.x, smooth.y), cells.directions[i] != NAV_NO_DIRECTION, 1e-12);
        if (cells.directions[i] == NAV_NO_DIRECTION) continue;
        CHECK(smooth.x * own.x + smooth.y * own.y > 0);
        for (int step = 1; step < 8; step++)
            CHECK(cost_at(&map, floor(at.x + smooth.x * step / 8),
                          floor(at.y + smooth.y * step / 8)));
    }
}

TEST(a_smooth_sample_does_not_point_across_a_thin_wall) {
    nav_op fence = {.kind = NAV_OP_SET_EXITS,
                    .exits = {block_shape(0, 0, 3, 1), NAV_EXIT_ALL ^ NAV_EXIT_SOUTH}};
    nav_field *field = field_to(edited(open_grid(5, 6), fence), CELL(3, 5));
    nav_point direction = nav_field_sample(field, (nav_point){0.5, 0.95}, true).direction;
    CHECK(direction.x == 1 && direction.y == 0);
}

TEST(a_path_can_trace_a_field_up_to_a_limit) {
    nav_grid *grid = drawn("..#../..#../...../#####/.....");
    nav_path_query query = nav_path_defaults();
    query.field = field_to(grid, CELL(4, 0));
    query.from = CELL(0, 0);
    query.output = NAV_OUTPUT_STEPS;
    nav_path path = path_of(grid, query);
    CHECK(path.status == NAV_PATH_FOUND && path.cell_count == 7);
    CHECK_NEAR(path.cost, 4 + 2 * M_SQRT2, 1e-12);
    query.max_steps = 2;
    path = path_of(grid, query);
    CHECK(path.status == NAV_PATH_BUDGET_EXCEEDED && path.cell_count == 3);
    query.from = CELL(0, 4);
    CHECK_EQUAL(path_of(grid, query).status, NAV_PATH_UNREACHABLE);
    query.body = DISC(1);
    CHECK_FAILS(nav_path_begin(search, grid, &query), NAV_INVALID, "field and radius");
}

TEST(a_goal_that_another_beats_is_an_ordinary_cell) {
    nav_goal goals[] = {{CELL(0, 0), 0}, {CELL(2, 0), 5}, {CELL(5, 0), 2}};
    uint8_t directions[6];
    float distances[6];
    nav_field_read(built(drawn("......"), &(nav_field_def){goals, 3}), (nav_rect){0, 0, 6, 1},
                   directions, distances);
    CHECK(memcmp(directions, (uint8_t[]){0, 0, 255, 4, 4, 255}, 6) == 0);
    CHECK(distances[0] == 2 && distances[2] == 0 && distances[5] == 3);
}
