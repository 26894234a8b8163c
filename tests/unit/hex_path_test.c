// Paths, floods and fields on hexagons, against the plain model under random edits.
#include "support/hexagons.h"

static nav_place cell_place(nav_cell cell) {
    return nav_place_cell(cell.col, cell.row);
}

static nav_path find(const hex_model *model, nav_path_query query, nav_place from, nav_place to) {
    query.from = from;
    query.to = &to;
    query.to_count = 1;
    FINISH(nav_path_begin(search, model->grid, &query));
    return *nav_path_result(search);
}

static const nav_path_link *link_at(const nav_path *path, size_t leg) {
    for (size_t i = 0; i < path->link_count; i++)
        if (path->links[i].leg == leg) return &path->links[i];
    return NULL;
}

// Checks every step, and returns how many legs they make.
static size_t check_steps(const hex_model *model, const nav_path *path, double turn_cost) {
    double cost = 0;
    size_t legs = 0;
    for (int i = 1, last = -1; i < (int)path->cell_count; i++) {
        const nav_path_link *taken = link_at(path, (size_t)i - 1);
        int heading = taken ? -1 : hex_heading(model, path->cells[i - 1], path->cells[i]);
        CHECK((taken || heading >= 0) && hex_cost(model, path->cells[i]) > 0);
        cost += taken ? taken->link->cost : hex_cost(model, path->cells[i]);
        cost += heading != last && heading >= 0 && last >= 0 ? turn_cost : 0;
        legs += taken || heading != last;
        last = heading;
    }
    CHECK_NEAR(path->cost, cost, 1e-6);
    return legs;
}

static void use_any_simd(void) {
    nav_simd level = (nav_simd)random_between(NAV_SIMD_SCALAR, NAV_SIMD_NEON);
    use_simd(nav_simd_supported(level) ? level : NAV_SIMD_AUTO);
}

SEEDED_TEST(paths_on_hexagons_are_the_cheapest, 60) {
    use_any_simd();
    hex_model model = hex_model_create(one_in(4) ? 100 : 30);
    for (int round = 0; round < 4; round++, hex_model_edit(&model)) {
        nav_path_query query = nav_path_defaults();
        query.turn_cost = one_in(4) ? 0.75 : 0;
        nav_cell from = hex_random_cell(&model);
        const double *costs = hex_distances(&model, from, false, query.turn_cost);
        for (int i = 0; i < 6; i++) {
            nav_cell to = hex_random_cell(&model);
            query.pruning = !one_in(3);
            query.max_cost = one_in(3) ? 1e6 : INFINITY;
            query.output = NAV_OUTPUT_STEPS;
            nav_path path = find(&model, query, cell_place(from), cell_place(to));
            CHECK((path.status == NAV_PATH_FOUND) == isfinite(costs[hex_index(&model, to)]));
            if (path.status != NAV_PATH_FOUND) continue;
            CHECK_NEAR(path.cost, costs[hex_index(&model, to)], 1e-6);
            size_t legs = check_steps(&model, &path, query.turn_cost);
            query.output = NAV_OUTPUT_CELLS;
            CHECK_EQUAL(find(&model, query, cell_place(from), cell_place(to)).cell_count, legs + 1);
            query.output = NAV_OUTPUT_POINTS;
            path = find(&model, query, cell_place(from), cell_place(to));
            CHECK(model.link_count || path.point_count <= legs + 1);
        }
    }
}

SEEDED_TEST(within_partial_and_snap_measure_hexagons_in_the_world, 60) {
    hex_model model = hex_model_create(one_in(4) ? 80 : 20);
    for (int round = 0; round < 4; round++, hex_model_edit(&model)) {
        nav_cell from = hex_random_cell(&model),
                 to = hex_cell(&model, random_between(0, model.count - 1));
        if (hex_cost(&model, from) == 0) continue;
        nav_place goal = {.point = hex_random_point_in(&model, to)};
        const double *costs = hex_distances(&model, from, false, 0);
        double range = model.def.cell_size * random_real(0.1, 5),
               cheapest = costs[hex_index(&model, to)];
        double nearest_reached = INFINITY, nearest_open = INFINITY;
        for (int i = 0; i < model.count; i++) {
            double gap = hex_length(hex_centre(&model, hex_cell(&model, i)), goal.point);
            if (gap <= range) cheapest = fmin(cheapest, costs[i]);
            if (isfinite(costs[i])) nearest_reached = fmin(nearest_reached, gap);
            if (model.costs[i] > 0) nearest_open = fmin(nearest_open, gap);
        }
        nav_path_query query = nav_path_defaults();
        query.within = range;
        query.partial = true;
        nav_path path = find(&model, query, cell_place(from), goal);
        CHECK((path.status == NAV_PATH_FOUND) == isfinite(cheapest));
        if (isfinite(cheapest))
            CHECK_NEAR(path.cost, cheapest, 1e-6);
        else
            CHECK_NEAR(hex_length(path.points[path.point_count - 1], goal.point), nearest_reached,
                       1e-6);
        query.snap = range;
        path = find(&model, query, goal, cell_place(from));
        CHECK(path.start_snapped == (hex_cost(&model, to) == 0 && nearest_open <= range));
        if (path.start_snapped)
            CHECK_NEAR(hex_length(path.points[0], goal.point), nearest_open, 1e-6);
    }
}

static nav_check_state check_state(const hex_model *model, const nav_check_query *query) {
    FINISH(nav_check_begin(search, model->grid, query));
    return nav_check_result(search)->state;
}

SEEDED_TEST(points_on_hexagons_keep_off_walls_and_pass_a_check, 80) {
    hex_model model = hex_model_create(30);
    for (int round = 0; round < 6; round++, hex_model_edit(&model)) {
        nav_path_query query = nav_path_defaults();
        query.body = (nav_body){.has_radius = true,
                                .radius = model.def.cell_size * random_between(0, 2) * 0.2};
        nav_place from = {.point = hex_random_point_in(&model, hex_random_cell(&model))};
        nav_place to = {.point = hex_random_point_in(&model, hex_random_cell(&model))};
        double plain_length = INFINITY;
        for (int smooth = 0; smooth < 2; smooth++) {
            query.smooth = smooth;
            nav_path path = find(&model, query, from, to);
            if (path.status != NAV_PATH_FOUND) break;
            double length = 0,
                   kept = query.body.radius < 0.25 * model.def.cell_size ? query.body.radius : 0;
            for (size_t i = 1; i < path.point_count; i++) {
                length += hex_length(path.points[i - 1], path.points[i]);
                CHECK(link_at(&path, i - 1) ||
                      hex_wall_gap(&model, path.points[i - 1], path.points[i]) > kept * 0.9999);
            }
            CHECK_NEAR(path.length, length, 1e-6);
            CHECK(length <= plain_length + 1e-6);
            plain_length = length;
            nav_check_query check = {memcpy(scratch(path.point_count, sizeof *path.points),
                                            path.points, path.point_count * sizeof *path.points),
                                     path.point_count, query.body,
                                     .revision = nav_grid_definition(model.grid)->revision};
            CHECK(check_state(&model, &check) == NAV_CHECK_FRESH);
        }
    }
}

static void destroy_watches(void *watches) {
    nav_watches_destroy(watches);
}

SEEDED_TEST(a_watch_on_hexagons_is_stale_when_its_cells_get_worse, 200) {
    hex_model model = hex_model_create(20);
    nav_place from = cell_place(hex_random_cell(&model)), to = cell_place(hex_random_cell(&model));
    nav_path_query query = nav_path_defaults();
    nav_path path = find(&model, query, from, to);
    if (path.status != NAV_PATH_FOUND) return;
    nav_point points[400];
    nav_cell cells[400];
    float costs[400];
    nav_watch_def def = {"unit",
                         .points = memcpy(points, path.points, path.point_count * sizeof *points),
                         .point_count = path.point_count};
    query.output = NAV_OUTPUT_STEPS;
    size_t count = find(&model, query, from, to).cell_count;
    memcpy(cells, nav_path_result(search)->cells, count * sizeof *cells);
    nav_watches *watches = at_end(destroy_watches, nav_watches_create(memory));
    FINISH(nav_watch_begin(search, model.grid, &def));
    CHECK(nav_watches_add(watches, nav_watch_result(search)));
    bool is_worse = false, is_blocked = false;
    for (int round = 0; round < 10 && !is_worse && !model.link_count; round++) {
        const nav_grid *before = model.grid;
        for (size_t i = 0; i < count; i++) costs[i] = hex_cost(&model, cells[i]);
        hex_model_edit(&model);
        for (size_t i = 0; i < count; i++) {
            is_blocked |= hex_cost(&model, cells[i]) == 0;
            is_worse |= is_blocked || (i && hex_cost(&model, cells[i]) > costs[i]);
        }
        FINISH(nav_stale_begin(search, watches, before, model.grid));
        CHECK_EQUAL(nav_stale_result(search)->count, is_worse);
        nav_check_query check = {points, def.point_count, .revision = 1};
        CHECK((check_state(&model, &check) == NAV_CHECK_BLOCKED) == is_blocked);
    }
}

SEEDED_TEST(a_flood_on_hexagons_lists_the_cells_within_its_cost, 30) {
    hex_model model = hex_model_create(40);
    for (int round = 0; round < 4; round++, hex_model_edit(&model)) {
        nav_flood_query query = {cell_place(hex_random_cell(&model)),
                                 .max_cost = random_between(0, 20)};
        const double *costs = hex_distances(&model, query.from.cell, false, 0);
        FINISH(nav_flood_begin(search, model.grid, &query));
        const nav_flood *flood = nav_flood_result(search);
        size_t expected = 0;
        for (int i = 0; i < model.count; i++) expected += costs[i] <= query.max_cost;
        CHECK_EQUAL(flood->count, expected);
        for (size_t i = 0; i < flood->count; i++)
            CHECK_NEAR(flood->costs[i], costs[hex_index(&model, flood->cells[i])], 1e-9);
    }
}

// Both kinds of sample point at the centre of a neighbour that accounts for the cell's cost.
static void check_sample(const hex_model *model, const nav_field *field, const double *costs,
                         nav_cell cell) {
    nav_point at = hex_random_point_in(model, cell), centre = hex_centre(model, cell);
    double cost = costs[hex_index(model, cell)];
    nav_sample sample = nav_field_sample(field, at, false);
    CHECK_NEAR(sample.distance, isfinite(cost) ? cost : -1, isfinite(cost) ? 1e-4 * cost : 0);
    nav_cell neighbours[6], end;
    if (cost == 0 || !isfinite(cost) || nav_field_link(field, cell, &end)) return;
    hex_neighbours(model, cell, neighbours);
    for (int i = 0; i < 6; i++) {
        nav_point next = hex_centre(model, neighbours[i]), way = sample.direction;
        double step = hex_length(centre, next), rest = hex_length(at, next);
        if (hex_length(next, (nav_point){centre.x + way.x * step, centre.y + way.y * step}) > 1e-6)
            continue;
        CHECK(hex_cost(model, neighbours[i]) > 0);
        CHECK_NEAR(costs[hex_index(model, neighbours[i])] + hex_cost(model, neighbours[i]), cost,
                   1e-6);
        way = nav_field_sample(field, at, true).direction;
        CHECK_NEAR(hex_length(next, (nav_point){at.x + way.x * rest, at.y + way.y * rest}), 0,
                   1e-6);
        return;
    }
    CHECK(!"the sample points at a neighbour");
}

SEEDED_TEST(a_field_on_hexagons_stays_right_through_repairs, 40) {
    use_any_simd();
    hex_model model = hex_model_create(one_in(4) ? 100 : 30);
    nav_goal goal = {.at = cell_place(hex_random_cell(&model))};
    FINISH(nav_field_begin(search, model.grid, &(nav_field_def){.goals = &goal, .goal_count = 1}));
    for (int round = 0; round < 5; round++) {
        nav_field *field = keep_field(nav_field_result(search));
        const double *costs = hex_distances(&model, goal.at.cell, true, 0);
        for (int i = 0; i < model.count; i++)
            check_sample(&model, field, costs, hex_cell(&model, i));
        hex_model_edit(&model);
        FINISH(nav_field_update_begin(search, model.grid, field));
    }
}
