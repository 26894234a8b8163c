// Paths against Dijkstra's algorithm, on random maps and for random bodies.
#include "support/oracle.h"

static model random_level(int max_side) {
    model map = random_world(max_side);
    if (one_in(3)) map.grid = one_in(2) ? baked(map.grid) : deeply_baked(map.grid);
    return map;
}

static nav_path steps_of(const oracle *truth, nav_path_query query) {
    query.body = truth->body;
    query.output = NAV_OUTPUT_STEPS;
    query.pruning = !one_in(5);
    nav_path path = path_of(truth->map->grid, query);
    CHECK_NEAR(path.cost, cost_of_steps(truth, &path), path.cost * 1e-12);
    const model *map = truth->map;
    CHECK_EQUAL(path.heights != NULL, map->heights && path.cell_count);
    for (size_t i = 0; path.heights && i < path.cell_count; i++)
        CHECK_EQUAL(path.heights[i], map->heights[index_of(map, path.cells[i])]);
    if (path.cell_count && !path.start_snapped)
        CHECK_EQUAL(index_of(truth->map, path.cells[0]), index_of(truth->map, query.from.cell));
    return path;
}

static int last_index(const model *map, const nav_path *path) {
    CHECK(path->cell_count);
    return index_of(map, path->cells[path->cell_count - 1]);
}

static nav_path_status expected_status(const oracle *truth, int from, bool any_goal, double cost) {
    if (!truth->stands[from]) return NAV_PATH_START_BLOCKED;
    return !any_goal         ? NAV_PATH_GOAL_BLOCKED
           : cost < INFINITY ? NAV_PATH_FOUND
                             : NAV_PATH_UNREACHABLE;
}

static void check_optimal_paths(const oracle *truth, nav_path_query query) {
    const model *map = truth->map;
    int from = random_spot(truth);
    const double *costs = costs_from(truth, from);
    for (int i = 0; i < 8; i++) {
        int to = random_spot(truth);
        query.from = place_of(map, from);
        query.to = (nav_place[]){place_of(map, to)};
        query.to_count = 1;
        nav_path path = steps_of(truth, query);
        CHECK_EQUAL(path.status, expected_status(truth, from, truth->stands[to], costs[to]));
        if (path.status != NAV_PATH_FOUND) CHECK(!path.cell_count && !path.expanded);
        if (path.status != NAV_PATH_FOUND) continue;
        CHECK_NEAR(path.cost, costs[to], tolerance_of(map, costs[to]));
        CHECK_EQUAL(last_index(map, &path), to);
    }
}

SEEDED_TEST(a_point_finds_optimal_paths_through_edits, 120) {
    model map = random_level(150);
    for (int round = 0; round < 3; round++, edit_randomly(&map)) {
        oracle truth = oracle_for(&map, (nav_body){0});
        check_optimal_paths(&truth, nav_path_defaults());
    }
}

SEEDED_TEST(a_body_finds_optimal_paths_through_edits, 60) {
    model map = random_level(80);
    nav_body body = random_body(&map);
    for (int round = 0; round < 3; round++, edit_randomly(&map)) {
        oracle truth = oracle_for(&map, body);
        check_optimal_paths(&truth, nav_path_defaults());
        check_optimal_paths(&truth, nav_path_defaults());
    }
}

SEEDED_TEST(avoided_shapes_are_walls_for_one_query, 40) {
    model map = random_level(70), walled = copy_model(&map);
    nav_shape shapes[5];
    for (size_t i = 0; i < COUNT(shapes); i++) {
        nav_op op = set_op(shapes[i] = random_shape(&map), 0);
        apply_op(&walled, &op);
    }
    nav_path_query query = nav_path_defaults();
    query.avoid = shapes;
    query.avoid_count = COUNT(shapes);
    oracle truth = oracle_for(&walled, random_body(&map));
    check_optimal_paths(&truth, query);
    truth = oracle_for(&map, truth.body);
    check_optimal_paths(&truth, nav_path_defaults());
}

// Random goals, with what the oracle says of them.
typedef struct {
    nav_path_query query;
    int from, goals[12];
    double within, cheapest;
    const double *costs;
    const bool *stands;
    bool any_goal;
} errand;

// A blocked goal draws a partial path, but not a search that runs out of budget.
static double distance_to_goals(const model *map, const errand *job, int index) {
    double least = INFINITY;
    for (size_t k = 0; k < job->query.to_count; k++)
        if (job->query.partial || job->within || job->stands[job->goals[k]])
            least = fmin(least, distance_between(centre_at(map, index),
                                                 in_model(map, job->query.to[k].point)));
    return least;
}

static bool arrives(const oracle *truth, const errand *job, size_t goal, int index) {
    nav_point point = in_model(truth->map, job->query.to[goal].point);
    return truth->stands[index] &&
           (index == job->goals[goal] ||
            distance_between(centre_at(truth->map, index), point) <= job->within + 1e-9);
}

static errand random_errand(const oracle *truth, size_t goal_count) {
    const model *map = truth->map;
    errand job = {nav_path_defaults(), random_spot(truth), .cheapest = INFINITY,
                  .stands = truth->stands};
    nav_place *places = scratch(goal_count, sizeof *places);
    for (size_t k = 0; k < goal_count; k++) {
        job.goals[k] = one_in(3) ? random_between(0, map->count - 1) : random_spot(truth);
        places[k].point = in_world(map, truth->points[job.goals[k]]);
        places[k].cell = cell_of(map, job.goals[k]);
        places[k].is_cell = true;
    }
    job.within = one_in(2) ? 0 : random_between(2, 24) / 2.0;
    job.query.from = place_of(map, job.from);
    job.query.to = places;
    job.query.to_count = goal_count;
    job.query.within = job.within * map->def.cell_size;
    job.costs = costs_from(truth, job.from);
    for (int i = 0; i < map->count; i++)
        for (size_t k = 0; k < goal_count; k++)
            if (arrives(truth, &job, k, i)) {
                job.any_goal = true;
                job.cheapest = fmin(job.cheapest, job.costs[i]);
            }
    return job;
}

// The path ends at the cell nearest to the goals of those within `budget`, the cheapest of equals.
static void check_ends_nearest(const model *map, const errand *job, const nav_path *path,
                               double budget) {
    double reached = distance_to_goals(map, job, last_index(map, path));
    double margin = tolerance_of(map, path->cost);
    for (int i = 0; i < map->count; i++) {
        if (job->costs[i] == INFINITY || job->costs[i] > budget) continue;
        CHECK(distance_to_goals(map, job, i) > reached - 1e-9);
        if (distance_to_goals(map, job, i) < reached + 1e-9)
            CHECK(job->costs[i] >= path->cost - margin);
    }
}

SEEDED_TEST(the_cheapest_of_several_goals_wins_or_a_partial_path_comes_nearest, 70) {
    model map = random_level(80);
    edit_randomly(&map);
    oracle truth = oracle_for(&map, random_body(&map));
    for (int i = 0; i < 6; i++) {
        errand job = random_errand(&truth, one_in(2) ? 1 : random_between(2, 12));
        job.query.partial = true;
        nav_path path = steps_of(&truth, job.query);
        CHECK_EQUAL(path.status, expected_status(&truth, job.from, job.any_goal, job.cheapest));
        if (path.status == NAV_PATH_FOUND) {
            CHECK_NEAR(path.cost, job.cheapest, tolerance_of(&map, job.cheapest));
            CHECK(arrives(&truth, &job, path.goal, last_index(&map, &path)));
        } else if (path.status != NAV_PATH_START_BLOCKED) {
            CHECK_EQUAL(path.goal, -1);
            check_ends_nearest(&map, &job, &path, INFINITY);
        }
    }
}

// The largest have more cells than the numbers of dead ends can tell apart.
SEEDED_TEST(a_maze_keeps_paths_optimal_through_edits_baked_or_not, 120) {
    bool is_large = one_in(30);
    model map = random_maze(is_large ? 600 : 90);
    if (is_large || !one_in(3)) map.grid = baked(map.grid);
    for (int round = 0; round < 2; round++, edit_randomly(&map)) {
        oracle truth = oracle_for(&map, is_large || one_in(2) ? (nav_body){0} : random_body(&map));
        check_optimal_paths(&truth, nav_path_defaults());
        errand job = random_errand(&truth, random_between(1, 3));
        nav_path path = steps_of(&truth, job.query);
        CHECK_EQUAL(path.status, expected_status(&truth, job.from, job.any_goal, job.cheapest));
        if (path.status == NAV_PATH_FOUND)
            CHECK_NEAR(path.cost, job.cheapest, tolerance_of(&map, job.cheapest));
    }
}

// The ring is one corridor, far longer than a search walks in one go, and mud lies on its near
// side.
TEST(a_long_ring_with_mud_is_walked_the_cheaper_way_round) {
    nav_op ops[] = {set_op(block_shape(1, 1, 2998, 1), 0), set_op(block_shape(5, 0, 1, 1), 250)};
    nav_grid *ring = edited_by(open_grid(3000, 3), ops, COUNT(ops));
    CHECK_NEAR(path_of(ring, between(CELL(0, 0), CELL(2800, 0))).cost, 2800 + 249, 1e-9);
    CHECK_NEAR(path_of(ring, between(CELL(0, 0), CELL(2900, 0))).cost, 2 + 2999 + 2 + 99, 1e-9);
}

// Where moves may be one-way, a search that is cut short cannot tell that there is no way.
static bool may_not_know(const model *map, nav_path_status unbounded) {
    return unbounded == NAV_PATH_UNREACHABLE &&
           (map->exits || (map->has_links && map->has_one_ways));
}

SEEDED_TEST(a_cost_budget_gives_the_nearest_cell_within_it, 70) {
    model map = random_level(130);
    oracle truth = oracle_for(&map, random_body(&map));
    for (int i = 0; i < 6; i++) {
        errand job = random_errand(&truth, random_between(1, 3));
        bool enough = job.cheapest == 0 || one_in(3);
        job.query.max_cost = job.cheapest == INFINITY ? 20
                             : enough ? job.cheapest + 2 * tolerance_of(&map, job.cheapest)
                                      : job.cheapest * random_real(0, 0.99);
        nav_path path = steps_of(&truth, job.query);
        nav_path_status unbounded = expected_status(&truth, job.from, job.any_goal, job.cheapest);
        if (path.status == NAV_PATH_BUDGET_EXCEEDED && may_not_know(&map, unbounded)) continue;
        CHECK_EQUAL(path.status,
                    unbounded == NAV_PATH_FOUND && !enough ? NAV_PATH_BUDGET_EXCEEDED : unbounded);
        CHECK(path.cost <= job.query.max_cost * (1 + 1e-6));
        if (path.status == NAV_PATH_BUDGET_EXCEEDED)
            check_ends_nearest(&map, &job, &path,
                               job.query.max_cost - 2 * tolerance_of(&map, job.query.max_cost));
    }
}

TEST(a_cost_budget_that_falls_short_does_not_flood_all_within_it) {
    nav_grid *plain = edited(open_grid(600, 600), set_op(block_shape(0, 0, 1, 1), 2));
    for (int is_baked = 0; is_baked < 2; is_baked++) {
        nav_path_query query = between(CELL(300, 300), CELL(590, 300));
        query.max_cost = 280;
        nav_path path = path_of(is_baked ? baked(plain) : plain, query);
        CHECK(path.status == NAV_PATH_BUDGET_EXCEEDED && path.cost == 280);
        CHECK(path.expanded < 100); // of some 900 tiles within that cost
    }
}

SEEDED_TEST(an_expansion_budget_is_kept_and_gives_a_legal_part, 70) {
    model map = random_level(100);
    oracle truth = oracle_for(&map, one_in(4) ? random_body(&map) : (nav_body){0});
    for (int i = 0; i < 6; i++) {
        errand job = random_errand(&truth, random_between(1, 2));
        job.query.max_expanded = random_between(0, 25);
        nav_path path = steps_of(&truth, job.query);
        nav_path_status unbounded = expected_status(&truth, job.from, job.any_goal, job.cheapest);
        CHECK(path.expanded <= job.query.max_expanded);
        if (path.status == NAV_PATH_FOUND)
            CHECK_NEAR(path.cost, job.cheapest, tolerance_of(&map, job.cheapest));
        if (path.status == unbounded) continue;
        CHECK(path.status == NAV_PATH_BUDGET_EXCEEDED &&
              (unbounded == NAV_PATH_FOUND || may_not_know(&map, unbounded)));
        CHECK(distance_to_goals(&map, &job, last_index(&map, &path)) <=
              distance_to_goals(&map, &job, job.from));
    }
}

SEEDED_TEST(every_output_describes_the_same_route, 40) {
    model map = random_model(100);
    oracle truth = oracle_for(&map, (nav_body){0});
    nav_place from = place_of(&map, random_spot(&truth));
    nav_path_query query = between(from, place_of(&map, random_spot(&truth)));
    nav_path paths[4];
    for (query.output = 0; query.output <= NAV_OUTPUT_COST; query.output++) {
        paths[query.output] = path_of(map.grid, query);
        CHECK_EQUAL(paths[query.output].cost, paths[0].cost);
        CHECK_NEAR(paths[query.output].length, paths[0].length, 1e-9 * paths[0].length);
    }
    const nav_path *turns = &paths[NAV_OUTPUT_CELLS], *steps = &paths[NAV_OUTPUT_STEPS];
    CHECK(!paths[NAV_OUTPUT_COST].cell_count && !paths[NAV_OUTPUT_COST].point_count);
    size_t next = 0;
    for (size_t i = 0; i < steps->cell_count; i++) {
        const nav_cell *at = &steps->cells[i];
        if (i && i + 1 < steps->cell_count && at[-1].col + at[1].col == 2 * at->col &&
            at[-1].row + at[1].row == 2 * at->row)
            continue;
        CHECK_EQUAL(index_of(&map, turns->cells[next]), index_of(&map, *at));
        CHECK_EQUAL(distance_between(paths[NAV_OUTPUT_POINTS].points[next++],
                                     nav_grid_centre(map.grid, *at)),
                    0);
    }
    CHECK(next == turns->cell_count && next == paths[NAV_OUTPUT_POINTS].point_count);
}

SEEDED_TEST(a_blocked_end_snaps_to_the_nearest_route_point, 50) {
    model map = random_level(70);
    oracle truth = oracle_for(&map, random_body(&map)), eye = oracle_for(&map, (nav_body){0});
    map.def.diagonal = NAV_DIAGONAL_NO_CORNER_CUTTING; // for the eye
    for (int i = 0; i < 20; i++) {
        int from = random_between(0, map.count - 1), snap = random_between(1, 6);
        if (truth.stands[from] || (truth.radius && !map.costs[from])) continue;
        int best = -1;
        double least = snap + 1e-9;
        for (int k = 0; k < map.count; k++) {
            double distance = distance_between(truth.points[k], centre_at(&map, from));
            if (!truth.stands[k] || distance >= least - 1e-12) continue;
            if (truth.radius && !can_sweep(&eye, truth.points[k], centre_at(&map, from))) continue;
            least = distance;
            best = k;
        }
        nav_path_query query = between(place_of(&map, from), place_of(&map, from));
        query.snap = snap * map.def.cell_size;
        nav_path path = steps_of(&truth, query);
        CHECK_EQUAL(path.status, best < 0 ? NAV_PATH_START_BLOCKED : NAV_PATH_FOUND);
        if (best >= 0)
            CHECK(path.start_snapped && path.goal_snapped && last_index(&map, &path) == best);
    }
}
