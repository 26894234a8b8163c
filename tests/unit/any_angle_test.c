// Any-angle fields: where they point, that following them is safe, and that repairs equal builds.
#include "support/visibility.h"

static nav_field *built(const nav_grid *grid, nav_field_def def) {
    def.any_angle = true;
    FINISH(nav_field_begin(search, grid, &def));
    return keep_field(nav_field_result(search));
}

static nav_field_def random_def(const oracle *truth) {
    nav_field_def def = {.goal_count = one_in(2) ? 1 : random_between(2, 4), .body = truth->body};
    nav_goal *goals = scratch(def.goal_count, sizeof *goals);
    for (size_t i = 0; i < def.goal_count; i++)
        goals[i] =
            (nav_goal){place_of(truth->map, random_spot(truth)), one_in(3) * random_real(0, 9)};
    def.goals = goals;
    if (one_in(4)) def.within = random_between(1, 9) * truth->map->def.cell_size;
    return def;
}

static nav_sample sample_at(const model *map, const nav_field *field, nav_point at) {
    return nav_field_sample(field, in_world(map, at), true);
}

static double degrees_off(nav_point direction, nav_point from, nav_point to) {
    double x = to.x - from.x, y = to.y - from.y;
    return fabs(atan2(direction.x * y - direction.y * x, direction.x * x + direction.y * y)) * 180 /
           M_PI;
}

// clang-format off
TEST(a_field_points_at_a_goal_in_sight_and_otherwise_at_the_corner) {
    nav_field *field = built(drawn("......#....../"
                                   "......#....../"
                                   "......#....../"
                                   "............./"
                                   "............."),
                             (nav_field_def){&(nav_goal){CELL(12, 2)}, 1});
    nav_point hidden = {0.3, 0.9}, in_sight = {7.7, 0.2};
    CHECK(degrees_off(nav_field_sample(field, hidden, true).direction, hidden, (nav_point){6, 3}) < 1);
    CHECK(degrees_off(nav_field_sample(field, in_sight, true).direction, in_sight, (nav_point){12.5, 2.5}) < 1e-9);
}
// clang-format on

SEEDED_TEST(on_open_ground_every_sample_points_straight_at_the_goal, 8) {
    nav_grid_def def = nav_grid_defaults();
    def.cols = random_between(20, 150);
    def.rows = random_between(20, 150);
    def.diagonal = random_between(0, 3);
    FINISH(nav_grid_begin(search, &def, (nav_costs){0}));
    nav_grid *grid = keep_grid(nav_grid_result(search));
    nav_point goal = {random_between(0, def.cols - 1) + 0.5, random_between(0, def.rows - 1) + 0.5};
    nav_field *field = built(grid, (nav_field_def){&(nav_goal){POINT(goal.x, goal.y)}, 1});
    for (int i = 0; i < 500; i++) {
        nav_point at = {random_real(0.1, def.cols - 0.1), random_real(0.1, def.rows - 0.1)};
        if (distance_between(at, goal) > 2)
            CHECK(degrees_off(nav_field_sample(field, at, true).direction, at, goal) < 1e-9);
    }
}

// Walks in short steps until there is no direction. Returns the length.
static double follow(const oracle *truth, const nav_field *field, nav_point *at, double step) {
    const model *map = truth->map;
    for (int steps = 0;; steps++) {
        nav_sample sample = sample_at(map, field, *at);
        CHECK(sample.distance >= 0 && steps < 2 * map->count / step + 99);
        if (!sample.direction.x && !sample.direction.y) return steps * step;
        nav_point next = {at->x + step * sample.direction.x, at->y + step * sample.direction.y};
        CHECK(keeps_to_exits(truth, *at, next));
        *at = next;
    }
}

static nav_point anywhere_in(const model *map, int index) {
    nav_point centre = centre_at(map, index);
    return (nav_point){centre.x + random_real(-0.5, 0.5), centre.y + random_real(-0.5, 0.5)};
}

SEEDED_TEST(following_a_field_from_anywhere_ends_at_a_goal_or_a_link, 60) {
    model map = random_world(60);
    edit_randomly(&map);
    oracle truth = oracle_for(&map, one_in(2) ? random_body(&map) : (nav_body){0});
    nav_field_def def = random_def(&truth);
    nav_field *field = built(map.grid, def);
    for (int i = 0; i < 12; i++) {
        nav_point at = anywhere_in(&map, random_spot(&truth));
        float distance = sample_at(&map, field, at).distance;
        if (distance < 0) continue;
        follow(&truth, field, &at, random_real(0.1, 0.45));
        nav_sample end = nav_field_sample(field, in_world(&map, at), false);
        CHECK(end.distance <= distance && !end.direction.x && !end.direction.y);
    }
}

SEEDED_TEST(a_field_points_nearly_along_the_shortest_line_after_any_edit, 2) {
    model map;
    double degrees = 0, walked = 0, shortest = 0, count = 0;
    for (int round = 0; round < 24; round++) {
        if (round % 3 == 0) map = random_plain_model(44);
        oracle truth = oracle_for(&map, DISC(0));
        int goal = random_spot(&truth);
        visibility graph = visibility_to(&truth, centre_at(&map, goal));
        nav_field *field = built(map.grid, (nav_field_def){&(nav_goal){place_of(&map, goal)}, 1});
        for (int i = 0; i < 20; i++) {
            nav_point at = centre_at(&map, random_spot(&truth)), turn;
            nav_sample sample = sample_at(&map, field, at);
            if (sample.distance <= 0) continue;
            shortest += shortest_line(&graph, at, &turn);
            degrees += degrees_off(sample.direction, at, turn);
            walked += follow(&truth, field, &at, 0.1);
            walked += distance_between(at, centre_at(&map, goal));
            count++;
        }
        put_random_wall(&map);
    }
    CHECK(degrees / count < 5 && walked < 1.025 * shortest);
}

static float *aims_of(const model *map, const nav_field *field) {
    float *aims = scratch(2 * map->count, sizeof *aims);
    nav_rect all = {map->def.first_cell.col, map->def.first_cell.row, map->cols, map->rows};
    nav_field_read_aims(field, all, aims);
    return aims;
}

SEEDED_TEST(repaired_aims_equal_built_ones, 50) {
    model map = random_world(110);
    oracle truth = oracle_for(&map, one_in(3) ? random_body(&map) : (nav_body){0});
    nav_field_def def = random_def(&truth);
    const nav_field *field = built(map.grid, def);
    for (int round = 0; round < 6; round++) {
        const float *before = aims_of(&map, field);
        uint64_t revision = nav_grid_definition(map.grid)->revision;
        edit_randomly(&map);
        FINISH(nav_field_update_begin(search, map.grid, field));
        field = keep_field(nav_field_result(search));
        const float *after = aims_of(&map, field), *fresh = aims_of(&map, built(map.grid, def));
        nav_shape changed = {.cells = nav_field_changed_since(field, revision)};
        for (int i = 0; i < 2 * map.count; i++) {
            CHECK_EQUAL(after[i], fresh[i]);
            CHECK(after[i] == before[i] ||
                  shape_covers(&map, &changed, i / 2 % map.cols, i / 2 / map.cols));
        }
    }
}

TEST(a_repair_changes_only_the_shadow_of_the_new_wall) {
    nav_grid *grid = open_grid(500, 500);
    nav_field *field = built(grid, (nav_field_def){&(nav_goal){CELL(10, 100)}, 1});
    FINISH(nav_field_update_begin(search, edited(grid, set_op(block_shape(450, 300, 2, 2), 0)),
                                  field));
    nav_rect changed = nav_field_changed_since(keep_field(nav_field_result(search)), 1);
    CHECK(changed.cols > 2 && changed.cols * changed.rows < 80 * 80);
}
