// Floods, probes, layers and random places.
#include "support/oracle.h"

SEEDED_TEST(a_flood_lists_the_cells_within_its_cost_cheapest_first, 40) {
    model map = random_world(70);
    edit_randomly(&map);
    oracle truth = oracle_for(&map, random_body(&map));
    int from = random_spot(&truth), expected = 0;
    const double *costs = costs_from(&truth, from);
    double max_cost = costs[random_spot(&truth)];
    FINISH(nav_flood_begin(search, map.grid,
                           &(nav_flood_query){place_of(&map, from), max_cost, truth.body}));
    const nav_flood *flood = nav_flood_result(search);
    for (int i = 0; i < map.count; i++)
        expected += costs[i] < INFINITY && costs[i] <= max_cost * (1 + 1e-6);
    CHECK_EQUAL(flood->count, expected);
    for (size_t i = 0; i < flood->count; i++) {
        CHECK_NEAR(flood->costs[i], costs[index_of(&map, flood->cells[i])], 1e-9 * flood->costs[i]);
        CHECK(!i || flood->costs[i - 1] <= flood->costs[i]);
    }
}

TEST(a_flood_says_when_it_was_cut_short) {
    nav_flood_query query = {CELL(0, 0), INFINITY, .max_cells = 3};
    FINISH(nav_flood_begin(search, drawn("...."), &query));
    CHECK(nav_flood_result(search)->count == 3 && nav_flood_result(search)->truncated);
    FINISH(nav_flood_begin(search, drawn("..."), &query));
    CHECK(nav_flood_result(search)->count == 3 && !nav_flood_result(search)->truncated);
}

SEEDED_TEST(regions_are_equal_exactly_where_a_path_exists, 60) {
    model map = random_world(one_in(2) ? 140 : 70);
    nav_body body = map.count > 5000 ? (nav_body){0} : random_body(&map);
    uint32_t *regions = scratch(map.count, sizeof *regions);
    for (int round = 0; round < 2; round++, edit_randomly(&map)) {
        oracle truth = oracle_for(&map, body);
        FINISH(nav_layer_begin(search, map.grid, NAV_LAYER_REGION, body, regions));
        for (int tries = 0; tries < 3; tries++) {
            int from = random_spot(&truth);
            const double *costs = costs_from(&truth, from);
            for (int i = 0; i < map.count; i++) {
                CHECK_EQUAL(regions[i] != 0, truth.stands[i]);
                bool joined = regions[i] && regions[i] == regions[from];
                if (map.exits || map.has_one_ways)
                    CHECK(joined || costs[i] == INFINITY);
                else
                    CHECK_EQUAL(joined, costs[i] < INFINITY);
            }
        }
    }
}

SEEDED_TEST(clearance_is_the_exact_distance_to_a_wall, 30) {
    model map = random_world(70);
    edit_randomly(&map);
    float *layer = scratch(map.count, sizeof *layer);
    FINISH(nav_layer_begin(search, map.grid, NAV_LAYER_CLEARANCE, (nav_body){0}, layer));
    for (int i = 0; i < map.count; i++) {
        double cells = layer[i] / map.def.cell_size;
        CHECK_NEAR(cells, wall_distance(&map, centre_at(&map, i), centre_at(&map, i), cells + 1),
                   1e-5);
    }
}

SEEDED_TEST(a_window_of_a_layer_is_that_part_of_the_whole, 40) {
    model map = random_world(150);
    edit_randomly(&map);
    const nav_grid_def *def = nav_grid_definition(map.grid);
    int col = random_between(0, def->cols - 1), row = random_between(0, def->rows - 1);
    nav_rect window = {def->first_cell.col + col, def->first_cell.row + row,
                       random_between(1, def->cols - col), random_between(1, def->rows - row)};
    char *whole = scratch(map.count, sizeof(float)), *part = scratch(map.count, sizeof(float));
    for (nav_layer layer = NAV_LAYER_COST; layer <= NAV_LAYER_EXITS; layer++) {
        FINISH(nav_layer_begin(search, map.grid, layer, (nav_body){0}, whole));
        FINISH(nav_layer_window_begin(search, map.grid, layer, (nav_body){0}, window, part));
        int size = layer == NAV_LAYER_EXITS ? 1 : 4;
        for (int y = 0; y < window.rows; y++)
            CHECK(!memcmp(part + y * window.cols * size,
                          whole + ((row + y) * def->cols + col) * size,
                          (size_t)(window.cols * size)));
    }
    window.cols = def->cols - col + 1;
    CHECK(nav_layer_window_begin(search, map.grid, NAV_LAYER_COST, (nav_body){0}, window, part) ==
          NAV_INVALID);
}

static void check_probe(const oracle *truth, int index, nav_point at, const nav_probe *probe) {
    const model *map = truth->map;
    double clearance = probe->clearance / map->def.cell_size, nearest = INFINITY;
    CHECK(index_of(map, probe->cell) == index && probe->cost == map->costs[index]);
    CHECK_EQUAL(distance_between(in_model(map, probe->centre), centre_at(map, index)), 0);
    CHECK_NEAR(clearance, wall_distance(map, at, at, clearance + 1), 1e-9);
    if (probe->cost) CHECK_EQUAL(probe->height, map->heights ? map->heights[index] : 0);
    CHECK_EQUAL(probe->has_stand, truth->stands[index]);
    if (probe->has_stand)
        CHECK_EQUAL(distance_between(in_model(map, probe->stand), truth->points[index]), 0);
    if (!truth->radius)
        CHECK_EQUAL(probe->fits, truth->stands[index]);
    else if (!can_sweep(truth, at, at))
        CHECK(!probe->fits);
    else if (truth->stands[index] && can_sweep(truth, at, truth->points[index]))
        CHECK(probe->fits);
    CHECK_EQUAL(probe->region != 0, probe->fits);
    for (int i = 0; i < map->count; i++)
        if (truth->stands[i]) nearest = fmin(nearest, distance_between(at, truth->points[i]));
    CHECK_EQUAL(probe->has_nearest, nearest < INFINITY);
    if (probe->has_nearest)
        CHECK_NEAR(distance_between(in_model(map, probe->nearest), at), probe->fits ? 0 : nearest,
                   1e-9);
}

SEEDED_TEST(a_probe_describes_each_place, 40) {
    model map = random_world(80);
    oracle truth = oracle_for(&map, random_body(&map));
    nav_place places[40] = {0};
    int indexes[COUNT(places)];
    for (size_t i = 0; i < COUNT(places); i++)
        places[i].point =
            in_world(&map, random_point_in(&map, indexes[i] = random_between(0, map.count - 1)));
    FINISH(
        nav_probe_begin(search, map.grid, &(nav_probe_query){places, COUNT(places), truth.body}));
    for (size_t i = 0; i < COUNT(places); i++)
        check_probe(&truth, indexes[i], in_model(&map, places[i].point),
                    &nav_probe_result(search)[i]);
}

TEST(a_probe_far_off_the_grid_finds_the_nearest_cell) {
    nav_place places[] = {POINT(1e300, 0.5), CELL(INT32_MIN, INT32_MAX)};
    FINISH(nav_probe_begin(search, drawn("#..#"), &(nav_probe_query){places, 2}));
    const nav_probe *probes = nav_probe_result(search);
    CHECK(!probes[0].fits && !probes[1].fits && probes[0].has_nearest);
    CHECK_EQUAL(probes[1].nearest.x, 1.5);
}

SEEDED_TEST(random_places_are_reachable_and_cover_what_is, 30) {
    model map = random_world(70);
    oracle truth = oracle_for(&map, random_body(&map));
    int from = random_spot(&truth), *draws = scratch(map.count, sizeof *draws), candidates = 0;
    double within = one_in(2) ? INFINITY : random_between(1, 30);
    const double *costs = costs_from(&truth, from);
    nav_random_query query = {place_of(&map, from),       truth.body,     0,
                              within * map.def.cell_size, NAV_MAX_PLACES, random_bits()};
    FINISH(nav_random_begin(search, map.grid, &query));
    const nav_random_places *places = nav_random_result(search);
    CHECK_EQUAL(places->start_blocked, !truth.stands[from]);
    for (size_t i = 0; i < places->count; i++) {
        int index = index_of(&map, places->cells[i]);
        draws[index]++;
        CHECK_EQUAL(distance_between(in_model(&map, places->points[i]), truth.points[index]), 0);
    }
    for (int i = 0; i < map.count; i++) candidates += draws[i] > 0;
    for (int i = 0; i < map.count; i++) {
        bool allowed = costs[i] < INFINITY &&
                       distance_between(centre_at(&map, i), truth.points[from]) <= within + 1e-9;
        if (!allowed)
            CHECK_EQUAL(draws[i], 0);
        else if (candidates < 2000)
            CHECK_NEAR(draws[i], 1.0 * query.count / candidates,
                       5.5 * sqrt(1.0 * query.count / candidates));
    }
}
