// Turn-based moves, and fleeing.
#include "support/oracle.h"

static bool *cells_under(const oracle *truth, const nav_shape *shapes, size_t count) {
    const model *map = truth->map;
    bool *under = scratch(map->count, sizeof *under);
    int size = truth->body.size ? truth->body.size : 1;
    for (int i = 0; i < map->count; i++)
        for (int k = 0; truth->stands[i] && k < size * size; k++)
            for (size_t shape = 0; shape < count; shape++)
                under[i] |= shape_covers(map, &shapes[shape], i % map->cols + k % size,
                                         i / map->cols + k / size);
    return under;
}

// The costs from `start` when no step or link leaves a cell of `ends_move`.
static double *costs_with_stops(const oracle *truth, int start, const bool *ends_move) {
    model map = copy_model(truth->map);
    oracle stopping = oracle_for(&map, truth->body);
    for (int i = 0; i < 8 * map.count; i++)
        if (ends_move[i / 8] && i / 8 != start) stopping.steps[i] = INFINITY;
    return costs_from(&stopping, start);
}

static void check_parents(const oracle *truth, const nav_flood *flood) {
    for (size_t i = 0; i < flood->count + flood->crossed_count; i++) {
        int parent = flood->parents[i], index = index_of(truth->map, flood->cells[i]);
        if (parent < 0) CHECK_EQUAL(flood->costs[i], 0);
        if (parent < 0) continue;
        int before = index_of(truth->map, flood->cells[parent]);
        double step = INFINITY;
        for (int direction = 0; direction < 8; direction++)
            if (step_index(truth->map, before, direction) == index)
                step = fmin(step, truth->steps[8 * before + direction]);
        CHECK_NEAR(flood->costs[parent] + step, flood->costs[i],
                   tolerance_of(truth->map, flood->costs[i]));
    }
}

SEEDED_TEST(floods_and_paths_cross_allies_and_stop_in_zones, 80) {
    model map;
    do map = random_world(70);
    while (map.has_links);
    edit_randomly(&map);
    oracle truth = oracle_for(&map, random_body(&map));
    int start = random_spot(&truth);
    if (!truth.stands[start]) return;
    nav_shape shapes[6];
    for (size_t i = 0; i < COUNT(shapes); i++) shapes[i] = random_shape(&map);
    nav_stops stops = {shapes, random_between(0, 3), shapes + 3, random_between(0, 3)};
    const bool *no_stop = cells_under(&truth, stops.no_stop, stops.no_stop_count);
    double *costs = costs_with_stops(&truth, start,
                                     cells_under(&truth, stops.must_stop, stops.must_stop_count));
    double budget = one_in(2) ? INFINITY : random_real(0, 40);
    nav_flood_query asked = {place_of(&map, start), budget, truth.body, .stops = stops,
                             .parents = true};
    FINISH(nav_flood_begin(search, map.grid, &asked));
    const nav_flood *flood = nav_flood_result(search);
    check_parents(&truth, flood);
    bool *listed = scratch(map.count, sizeof *listed);
    for (size_t i = 0; i < flood->count; i++) listed[index_of(&map, flood->cells[i])] = true;
    for (int i = 0; i < map.count; i++)
        if (!(fabs(costs[i] - budget) < 1e-3))
            CHECK_EQUAL(listed[i], costs[i] < budget && !no_stop[i]);
    for (int i = 0; i < 8; i++) {
        int goal = random_spot(&truth);
        nav_path_query query = between(asked.from, place_of(&map, goal));
        query.body = truth.body;
        query.stops = stops;
        query.max_cost = budget;
        query.partial = one_in(2);
        query.output = NAV_OUTPUT_STEPS;
        nav_path path = path_of(map.grid, query);
        CHECK_EQUAL(path.status == NAV_PATH_FOUND, listed[goal]);
        if (query.partial) CHECK(path.cell_count);
        if (path.cell_count < 2) continue;
        int end = index_of(&map, path.cells[path.cell_count - 1]);
        CHECK(listed[end]);
        CHECK_NEAR(path.cost, costs[end], tolerance_of(&map, costs[end]));
    }
}

TEST(a_zone_ends_a_move_that_pays_for_turns_or_could_take_a_link) {
    nav_op link = {NAV_OP_PUT_LINK, .link = {"lift", CELL(2, 0), CELL(4, 0), 1}};
    const nav_grid *grid = edited(drawn("....."), link);
    nav_shape zone = block_shape(2, 0, 1, 1);
    nav_path_query query = between(CELL(0, 0), CELL(4, 0));
    query.stops = (nav_stops){.must_stop = &zone, .must_stop_count = 1};
    query.partial = true;
    for (int turn_cost = 0; turn_cost < 2; turn_cost++) {
        query.turn_cost = turn_cost;
        nav_path path = path_of(grid, query);
        CHECK_EQUAL(path.status, NAV_PATH_UNREACHABLE);
        CHECK_EQUAL(path.cost, 2);
    }
}

// Fleeing

static float *distances_of(const model *map, const nav_field *field) {
    float *distances = scratch(map->count, sizeof *distances);
    nav_rect all = {map->def.first_cell.col, map->def.first_cell.row, map->cols, map->rows};
    nav_field_read(field, all, NULL, distances);
    return distances;
}

static const nav_field *built(const nav_grid *grid, nav_field_def def) {
    FINISH(nav_field_begin(search, grid, &def));
    return keep_field(nav_field_result(search));
}

static void check_fleeing(const model *map, const nav_field *field) {
    nav_field_def def = *nav_field_definition(field);
    const float *distances = distances_of(map, field);
    CHECK(!memcmp(distances, distances_of(map, built(map->grid, def)), map->count * sizeof(float)));
    def.flee = false;
    const float *threat = distances_of(map, built(map->grid, def));
    oracle truth = oracle_for(map, def.body);
    double *costs = unreached_costs(map), furthest = 0;
    for (int i = 0; i < map->count; i++) furthest = fmax(furthest, threat[i]);
    for (int i = 0; i < map->count; i++) {
        bool is_refuge = threat[i] >= 0;
        for (int direction = 0; direction < 8; direction++)
            if (truth.steps[8 * i + direction] < INFINITY)
                is_refuge &= threat[step_index(map, i, direction)] <= threat[i];
        if (is_refuge) costs[i] = 1.2 * (furthest - threat[i]);
    }
    run_dijkstra(&truth, costs, true);
    for (int i = 0; i < map->count; i++)
        CHECK_NEAR(distances[i], costs[i] < INFINITY ? costs[i] : -1,
                   1e-4 * (1 + furthest + fabsf(distances[i])));
}

SEEDED_TEST(a_fleeing_field_follows_its_threats_and_edits, 25) {
    model map = random_flat_world(50);
    const nav_field *field = NULL;
    for (int i = 0; i < 4; i++) {
        nav_place at = place_of(&map, random_between(0, map.count - 1));
        map.grid =
            edited(map.grid, (nav_op){NAV_OP_PUT_TARGET, .target = {i % 2 ? "a" : "b", at, 1}});
        if (one_in(2)) put_random_wall(&map);
        nav_field_def def = {.group = 1, .body = DISC(0), .any_angle = one_in(3), .flee = true};
        FINISH(field ? nav_field_update_begin(search, map.grid, field)
                     : nav_field_begin(search, map.grid, &def));
        check_fleeing(&map, field = keep_field(nav_field_result(search)));
    }
}

TEST(a_fleeing_field_leads_past_a_threat_rather_than_into_a_dead_end) {
    nav_field_def def = {&(nav_goal){CELL(4, 0)}, 1, .flee = true};
    const nav_field *field = built(open_grid(60, 1), def);
    CHECK_EQUAL(nav_field_sample(field, (nav_point){3.5, 0.5}, false).direction.x, 1);
    def.goals = &(nav_goal){CELL(30, 0)};
    field = built(open_grid(60, 1), def);
    CHECK_EQUAL(nav_field_sample(field, (nav_point){29.5, 0.5}, false).direction.x, -1);
}
