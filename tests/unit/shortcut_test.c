// Cheap ground and many links: paths stay optimal, and the work stays near that on a plain map.
#include "support/oracle.h"

#include <stdio.h>

static void apply(model *map, nav_op op) {
    apply_op(map, &op);
    map->grid = edited(map->grid, op);
}

static void check_costs_from_a_spot(const model *map) {
    oracle truth = oracle_for(map, (nav_body){0});
    int from = random_spot(&truth);
    const double *costs = costs_from(&truth, from);
    for (int i = 0; i < 12; i++) {
        int to = random_spot(&truth);
        nav_path_query query = between(place_of(map, from), place_of(map, to));
        query.max_cost = one_in(3) ? 1e12 : INFINITY; // which makes a sweep run forward
        nav_path path = path_of(map->grid, query);
        CHECK_EQUAL(path.status == NAV_PATH_FOUND, truth.stands[from] && costs[to] < INFINITY);
        if (path.status == NAV_PATH_FOUND)
            CHECK_NEAR(path.cost, costs[to], tolerance_of(map, costs[to]));
    }
}

SEEDED_TEST(paths_stay_optimal_among_a_few_cheap_places, 30) {
    static const float grounds[] = {1, 1, 3, 200, 10000}, cheap[] = {0.01f, 0.03f, 0.5f, 0.9f};
    model map = random_flat_world(150);
    nav_cell first = map.def.first_cell;
    apply(&map, set_op(block_shape(first.col, first.row, map.cols, map.rows), RANDOM_OF(grounds)));
    for (int i = 0; i < 6; i++) apply(&map, set_op(random_shape(&map), 0));
    for (int round = 0; round < 3; round++) {
        nav_cell at = cell_of(&map, random_between(0, map.count - 1));
        int length = random_between(1, 60);
        nav_shape road = one_in(2) ? block_shape(at.col, at.row, length, 2)
                                   : block_shape(at.col, at.row, 1, length);
        apply(&map, set_op(one_in(2) ? road : random_shape(&map), RANDOM_OF(cheap)));
        check_costs_from_a_spot(&map);
    }
}

static nav_grid *with_short_links(const nav_grid *grid, int side, int count, int span) {
    nav_op *ops = scratch(count, sizeof *ops);
    for (int i = 0; i < count; i++) {
        char *id = scratch(16, 1);
        snprintf(id, 16, "%d", i);
        int col = random_between(0, side - 1 - span), row = random_between(0, side - 1 - span);
        nav_link link = {id, CELL(col, row), CELL(col + span, row + random_between(0, span)),
                         random_real(0, 1.5 * span), !one_in(4)};
        ops[i] = (nav_op){.kind = NAV_OP_PUT_LINK, .link = link};
    }
    return edited_by(grid, ops, count);
}

// A field has no estimate. With thousands of links, one bound stands for most of them.
SEEDED_TEST(paths_among_many_links_cost_what_a_field_says, 6) {
    nav_grid *level = edited(open_grid(200, 200), set_op(block_shape(90, 20, 9, 160), 0));
    if (one_in(2)) level = edited(level, set_op(block_shape(20, 30, 9, 9), one_in(2) ? 0.5 : 4));
    level = with_short_links(level, 200, one_in(2) ? 150 : 2500, 5);
    nav_field *field = field_to(level, CELL(190, 100));
    for (int i = 0; i < 6; i++) {
        nav_cell from = {random_between(0, 89), random_between(0, 199)};
        nav_path_query query = between(CELL(from.col, from.row), CELL(190, 100));
        query.pruning = i > 0;
        float cost;
        nav_field_read(field, (nav_rect){from.col, from.row, 1, 1}, NULL, &cost);
        CHECK_NEAR(path_of(level, query).cost, cost, 1e-4 * cost);
    }
}

static uint64_t expanded_across(const nav_grid *grid) {
    return path_of(grid, between(CELL(100, 400), CELL(900, 500))).expanded;
}

TEST(one_cheap_cell_far_away_adds_little_work) {
    nav_grid *level = edited(open_grid(1024, 1024), set_op(block_shape(0, 0, 1, 1), 2));
    uint64_t usual = expanded_across(level);
    const float costs[] = {0.01f, 0.5f};
    for (size_t i = 0; i < COUNT(costs); i++)
        CHECK(expanded_across(edited(level, set_op(block_shape(0, 1023, 1, 1), costs[i]))) <
              2 * usual);
}

TEST(hundreds_of_short_links_leave_a_search_directed) {
    nav_grid *level = edited(open_grid(1024, 1024), set_op(block_shape(0, 0, 1, 1), 2));
    CHECK(expanded_across(with_short_links(level, 1024, 300, 5)) < 3 * expanded_across(level));
}

TEST(many_goals_on_all_sides_leave_a_search_directed) {
    nav_grid *level = edited(open_grid(1024, 1024), set_op(block_shape(0, 0, 1, 1), 2));
    nav_place goals[41] = {CELL(900, 500)};
    for (int i = 1; i < 41; i++) goals[i] = CELL(i % 2 * 1023, 24 * i);
    nav_path_query query = between(CELL(512, 512), goals[0]);
    uint64_t alone = path_of(level, query).expanded;
    query.to = goals;
    query.to_count = COUNT(goals);
    nav_path path = path_of(level, query);
    CHECK(path.goal == 0 && path.expanded < 3 * alone);
}
