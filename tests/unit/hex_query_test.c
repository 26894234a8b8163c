// Shapes, sight, probes and guards on hexagons, against the plain model under random edits.
#include "support/hexagons.h"

SEEDED_TEST(shapes_cover_the_hexagons_that_they_overlap, 40) {
    hex_model model = hex_model_create(one_in(4) ? 80 : 20);
    for (int round = 0; round < 8; round++) {
        hex_model_edit(&model);
        for (int i = 0; i < model.count; i++)
            CHECK_EQUAL(nav_grid_cost(model.grid, hex_cell(&model, i)), model.costs[i]);
    }
}

SEEDED_TEST(require_open_knows_when_a_shape_leaves_the_hexagons, 100) {
    hex_model model = hex_model_create(12);
    FINISH(nav_grid_begin(search, &model.def, (nav_costs){0}));
    const nav_grid *open = keep_grid(nav_grid_result(search));
    nav_op op = {NAV_OP_PUT_OBSTACLE,
                 .obstacle = {.id = "crate", .shape = hex_random_shape(&model)}};
    bool leaves = false;
    for (int i = 0; i < 60 * 60; i++) {
        nav_cell cell = {model.def.first_cell.col - 24 + i % 60,
                         model.def.first_cell.row - 24 + i / 60};
        leaves =
            leaves || (hex_index(&model, cell) < 0 && hex_covers(&model, &op.obstacle.shape, cell));
    }
    FINISH(
        nav_edit_begin(search, open, &(nav_edit){.ops = &op, .op_count = 1, .require_open = true}));
    CHECK_EQUAL(nav_edit_result(search)->verdict, leaves ? NAV_EDIT_NOT_OPEN : NAV_EDIT_ACCEPTED);
}

static nav_sight look(const nav_grid *grid, nav_point from, nav_point to, double radius) {
    nav_sight_query query = {(nav_point[]){from, to}, 1,
                             .body = {.has_radius = true, .radius = radius}};
    FINISH(nav_sight_begin(search, grid, &query));
    return *nav_sight_result(search);
}

SEEDED_TEST(sight_on_hexagons_stops_at_the_first_wall, 40) {
    hex_model model = hex_model_create(one_in(4) ? 80 : 16);
    for (int i = 0; i < 40; i++) {
        if (one_in(10)) hex_model_edit(&model);
        nav_point from = hex_random_point_in(&model, hex_random_cell(&model));
        nav_point to = hex_random_point_in(&model, hex_random_cell(&model));
        double radius = one_in(2) ? 0 : model.def.cell_size * random_real(0, 0.4);
        nav_sight sight = look(model.grid, from, to, radius);
        CHECK(sight.clear == (hex_wall_gap(&model, from, to) > radius));
        if (!sight.clear && hex_wall_gap(&model, from, from) > radius)
            CHECK_NEAR(hex_wall_gap(&model, from, sight.stop), radius, 1e-6);
    }
}

// Such lines meet corners and run along sides, so the model moves them a little to either hand.
SEEDED_TEST(sight_between_centres_is_the_same_both_ways, 40) {
    hex_model model = hex_model_create(8);
    for (int i = 0; i < 60; i++) {
        nav_point from = hex_centre(&model, hex_random_cell(&model));
        nav_point to = hex_centre(&model, hex_random_cell(&model));
        bool is_clear = look(model.grid, from, to, 0).clear;
        CHECK(is_clear == look(model.grid, to, from, 0).clear);
        nav_point aside = {(from.y - to.y) * 1e-7, (to.x - from.x) * 1e-7};
        bool each_part_has_a_way = true;
        for (int k = 0; k < 1000 && each_part_has_a_way; k++) {
            double share = (k + 0.37) / 1000;
            nav_point at = {from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
            nav_cell left =
                nav_grid_cell_at(model.grid, (nav_point){at.x + aside.x, at.y + aside.y});
            nav_cell right =
                nav_grid_cell_at(model.grid, (nav_point){at.x - aside.x, at.y - aside.y});
            each_part_has_a_way = hex_cost(&model, left) > 0 || hex_cost(&model, right) > 0;
        }
        CHECK(is_clear == each_part_has_a_way);
    }
}

SEEDED_TEST(probes_on_hexagons_give_cell_clearance_and_region, 30) {
    hex_model model = hex_model_create(one_in(4) ? 80 : 16);
    float *clearances = scratch((size_t)model.count, sizeof *clearances);
    FINISH(nav_layer_begin(search, model.grid, NAV_LAYER_CLEARANCE, (nav_body){0}, clearances));
    nav_cell first = hex_random_cell(&model);
    const double *costs = hex_distances(&model, first, false, 0);
    for (int i = 0; i < 20; i++) {
        nav_cell cell = hex_random_cell(&model);
        nav_point at = hex_random_point_in(&model, cell), centre = hex_centre(&model, cell);
        nav_place places[] = {nav_place_point(at.x, at.y), nav_place_cell(first.col, first.row)};
        FINISH(nav_probe_begin(search, model.grid,
                               &(nav_probe_query){.places = places, .place_count = 2}));
        const nav_probe *probes = nav_probe_result(search);
        CHECK_EQUAL(hex_index(&model, probes->cell), hex_index(&model, cell));
        CHECK_NEAR(hex_length(probes->centre, centre), 0, 1e-9);
        CHECK_NEAR(probes->clearance, fmax(hex_wall_gap(&model, at, at), 0), 1e-9);
        CHECK_NEAR(clearances[hex_index(&model, cell)],
                   fmax(hex_wall_gap(&model, centre, centre), 0), 1e-3);
        CHECK((probes[0].region && probes[0].region == probes[1].region) ==
              isfinite(costs[hex_index(&model, cell)]));
    }
}

SEEDED_TEST(random_hexagons_are_reachable_and_in_range, 20) {
    hex_model model = hex_model_create(30);
    hex_model_edit(&model);
    nav_cell from = hex_random_cell(&model);
    const double *costs = hex_distances(&model, from, false, 0);
    nav_random_query query = {nav_place_cell(from.col, from.row),
                              .within = model.def.cell_size * random_real(0, 3), .count = 2000};
    FINISH(nav_random_begin(search, model.grid, &query));
    bool *is_drawn = scratch((size_t)model.count, sizeof *is_drawn);
    for (size_t i = 0; i < nav_random_result(search)->count; i++)
        is_drawn[hex_index(&model, nav_random_result(search)->cells[i])] = true;
    for (int i = 0; i < model.count; i++) {
        double gap = hex_length(hex_centre(&model, from), hex_centre(&model, hex_cell(&model, i)));
        CHECK(is_drawn[i] == (isfinite(costs[i]) && gap <= query.within));
    }
}

SEEDED_TEST(a_hexagon_is_buildable_if_a_guard_holds_without_it, 40) {
    hex_model model = hex_model_create(10);
    for (int i = 0; i < 3; i++) hex_model_edit(&model);
    nav_place from = {true, hex_random_cell(&model), {0, 0}},
              to = {true, hex_random_cell(&model), {0, 0}};
    nav_guard guard = {
        &from, &to, 1, 1, {.has_radius = true, .radius = one_in(2) * 0.4 * model.def.cell_size}};
    uint8_t *mask = scratch((size_t)model.count, 1);
    FINISH(nav_buildable_begin(search, model.grid, &guard, mask));
    for (int i = 0; i < model.count; i++) {
        float cost = model.costs[i];
        model.costs[i] = 0;
        bool holds =
            isfinite(hex_distances(&model, from.cell, false, 0)[hex_index(&model, to.cell)]);
        model.costs[i] = cost;
        CHECK_EQUAL(mask[i], holds && cost > 0);
        nav_cell cell = hex_cell(&model, i);
        nav_op op = {NAV_OP_SET, .set = {{.cells = {cell.col, cell.row, 1, 1}}, 0}};
        FINISH(nav_edit_begin(search, model.grid,
                              &(nav_edit){.ops = &op, .op_count = 1, .keep_connected = &guard}));
        CHECK((nav_edit_result(search)->verdict == NAV_EDIT_ACCEPTED) == holds);
    }
}

SEEDED_TEST(a_view_on_hexagons_agrees_with_sight, 30) {
    hex_model model = hex_model_create(16);
    hex_model_edit(&model);
    nav_point eye = hex_random_point_in(&model, hex_random_cell(&model));
    nav_visible_query query = {.from = {.point = eye},
                               .range = model.def.cell_size * random_real(1, 9)};
    FINISH(nav_visible_begin(search, model.grid, &query));
    bool *is_seen = scratch((size_t)model.count, sizeof *is_seen);
    for (size_t i = 0; i < nav_visible_result(search)->count; i++)
        is_seen[hex_index(&model, nav_visible_result(search)->cells[i])] = true;
    for (int i = 0; i < model.count; i++) {
        nav_point centre = hex_centre(&model, hex_cell(&model, i));
        if (model.costs[i] > 0)
            CHECK(is_seen[i] == (hex_length(eye, centre) <= query.range &&
                                 hex_wall_gap(&model, eye, centre) > 0));
    }
}

SEEDED_TEST(a_slide_on_hexagons_ends_clear_and_no_further_from_its_goal, 100) {
    hex_model model = hex_model_create(12);
    nav_point from = hex_centre(&model, hex_random_cell(&model));
    nav_point to = hex_random_point_in(&model, hex_random_cell(&model));
    double radius = one_in(2) * 0.3 * model.def.cell_size;
    if (hex_wall_gap(&model, from, from) <= radius) return;
    nav_point stopped = look(model.grid, from, to, radius).stop;
    nav_sight_query query = {(nav_point[]){from, to}, 1,
                             .body = {.has_radius = true, .radius = radius}, .slide = true};
    FINISH(nav_sight_begin(search, model.grid, &query));
    nav_point end = nav_sight_result(search)->stop;
    CHECK(hex_wall_gap(&model, end, end) >= radius * 0.9999);
    CHECK(hex_length(end, to) <= hex_length(stopped, to) + 1e-3);
}
