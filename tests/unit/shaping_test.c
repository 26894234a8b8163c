// Paths as a player sees them: taut, off the walls, with few turns, and on the ground.
#include "support/oracle.h"
#include "support/visibility.h"

static nav_path smooth_path(const nav_grid *grid, nav_place from, nav_place to, nav_body body) {
    nav_path_query query = between(from, to);
    query.smooth = true;
    query.body = body;
    return path_of(grid, query);
}

// clang-format off
TEST(a_smoothed_path_turns_at_the_corner_of_the_wall) {
    nav_path path = smooth_path(drawn("....#..../"
                                      "....#..../"
                                      "........./"
                                      "........."), CELL(0, 0), CELL(8, 3), DISC(0));
    CHECK_EQUAL(path.point_count, 3);
    CHECK_NEAR(distance_between(path.points[1], (nav_point){4, 2}), 0, 0.002);
}

TEST(a_staircase_comes_out_straight) {
    nav_path path = smooth_path(drawn("...#######/"
                                      ".....#####/"
                                      "##.....###/"
                                      "####.....#/"
                                      "######...."), CELL(0, 0), CELL(8, 4), DISC(0.3));
    CHECK_EQUAL(path.point_count, 2);
}

TEST(a_disc_rounds_the_end_of_a_wall_in_a_few_legs) {
    nav_path path = smooth_path(drawn("....#..../"
                                      "....#..../"
                                      "....#..../"
                                      "....#..../"
                                      "........./"
                                      "........./"
                                      "........."), CELL(1, 1), CELL(7, 1), DISC(1));
    CHECK(path.point_count >= 4 && path.point_count <= 6);
    CHECK_NEAR(path.length, 2 * (sqrt(11.5) + M_PI / 4 + asin(1 / sqrt(12.5))) + 1, 0.1);
}

TEST(mud_is_rounded_like_a_wall) {
    nav_path path = smooth_path(drawn("...mmm.../"
                                      "...mmm.../"
                                      "........."), CELL(0, 0), CELL(8, 0), DISC(0));
    CHECK_EQUAL(path.point_count, 4);
    CHECK_NEAR(path.length, 2 * hypot(2.5, 1.5) + 3, 0.01);
}
// clang-format on

// A grid route may pass an obstacle on the side that is longer for a free line, so single paths may
// be longer than the shortest. They are never shorter, and on average hardly longer.
SEEDED_TEST(smoothed_paths_are_nearly_the_shortest_lines_after_any_edit, 2) {
    model map;
    double excess = 0, count = 0;
    for (int round = 0; round < 30; round++) {
        if (round % 3 == 0) map = random_plain_model(44);
        oracle truth = oracle_for(&map, DISC(0));
        int goal = random_spot(&truth);
        visibility graph = visibility_to(&truth, centre_at(&map, goal));
        for (int i = 0; i < 20; i++) {
            int start = random_spot(&truth);
            nav_path path =
                smooth_path(map.grid, place_of(&map, start), place_of(&map, goal), DISC(0));
            if (path.status != NAV_PATH_FOUND || start == goal) continue;
            double shortest = shortest_line(&graph, centre_at(&map, start), NULL);
            double length = path.length / map.def.cell_size;
            CHECK(length >= shortest - 1e-6);
            excess += length / shortest - 1;
            count++;
        }
        put_random_wall(&map);
    }
    CHECK(excess <= 0.005 * count);
}

SEEDED_TEST(a_smoothed_path_turns_only_at_walls, 60) {
    model map = random_plain_model(70);
    put_random_wall(&map);
    oracle truth =
        oracle_for(&map, one_in(3) ? DISC(0) : DISC(random_real(0.1, 2) * map.def.cell_size));
    for (int i = 0; i < 10; i++) {
        nav_path path = smooth_path(map.grid, place_of(&map, random_spot(&truth)),
                                    place_of(&map, random_spot(&truth)), truth.body);
        for (size_t k = 1; k + 1 < path.point_count; k++) {
            nav_point turn = in_model(&map, path.points[k]);
            CHECK(wall_distance(&map, turn, turn, 5) <= 1.1 * truth.radius + 0.01);
        }
    }
}

// Blocks on a lattice, with lanes of at least `lane` cells between them and round them all.
static nav_grid *scattered_blocks(int side, int lane) {
    nav_grid *grid = open_grid(side, side);
    for (int row = lane; row + 8 + lane <= side; row += 8 + lane)
        for (int col = lane; col + 8 + lane <= side; col += 8 + lane)
            grid = edited(grid,
                          set_op(block_shape(col + random_between(0, 3), row + random_between(0, 3),
                                             random_between(1, 5), random_between(1, 5)),
                                 0));
    return grid;
}

static bool is_clear_for(const nav_grid *grid, const nav_point ends[2], double radius) {
    FINISH(nav_sight_begin(search, grid, &(nav_sight_query){ends, 1, DISC(radius)}));
    return nav_sight_result(search)->clear;
}

SEEDED_TEST(a_margin_is_kept_wherever_there_is_room, 60) {
    double radius = one_in(2) ? 0 : random_real(0.1, 1), margin = random_real(0.05, 3);
    int lane = ceil(2.6 * (radius + margin)), side = 100;
    nav_grid *grid = scattered_blocks(side, lane);
    for (int i = 0; i < 6; i++) {
        nav_path_query query = between(POINT(lane / 2.0, random_real(lane, side - lane)),
                                       POINT(side - lane / 2.0, random_real(lane, side - lane)));
        query.smooth = true;
        query.body = DISC(radius);
        double taut = path_of(grid, query).length;
        query.margin = margin;
        nav_path path = path_of(grid, query);
        CHECK(path.status == NAV_PATH_FOUND && path.length < taut * 1.2);
        for (size_t k = 1; k < path.point_count; k++)
            CHECK(is_clear_for(grid, path.points + k - 1, radius + 0.95 * margin));
    }
}

// clang-format off
TEST(a_margin_takes_the_middle_of_a_passage_that_is_too_narrow_for_it) {
    nav_path_query query = between(CELL(1, 1), CELL(16, 1));
    query.smooth = true;
    query.margin = 4;
    nav_grid *grid = drawn("...############.../"
                           "...############.../"
                           "...############.../"
                           "................../"
                           "................../"
                           "..................");
    nav_path path = path_of(grid, query);
    for (size_t k = 1; k < path.point_count; k++) CHECK(is_clear_for(grid, path.points + k - 1, 1.2));
}
// clang-format on

// Bellman and Ford's algorithm over cells and headings. Heading 8 is that after a link.
static double cost_with_turns(const oracle *truth, int start, int goal, double turn_cost) {
    const model *map = truth->map;
    double(*costs)[9] = scratch(map->count, sizeof *costs), best = INFINITY;
    for (int i = 0; i < 9 * map->count; i++)
        costs[i / 9][i % 9] = i == 9 * start + 8 ? 0 : INFINITY;
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < 9 * map->count; i++) {
            int at = i / 9, heading = i % 9;
            for (int way = 0; costs[at][heading] < INFINITY && way < 8 + 2 * MODEL_LINKS; way++) {
                const nav_link *link = &map->links[way < 8 ? 0 : (way - 8) / 2];
                if (way < 8 ? truth->steps[8 * at + way] == INFINITY : !link->id) continue;
                int next = way < 8 ? step_index(map, at, way)
                                   : index_of(map, (way % 2 ? link->to : link->from).cell);
                double cost =
                    costs[at][heading] + (way < 8 ? truth->steps[8 * at + way] +
                                                        turn_cost * (heading != 8 && heading != way)
                                                  : link_cost(truth, at, next));
                double *known = &costs[next][way < 8 ? way : 8];
                changed |= cost < *known - 1e-11;
                *known = fmin(*known, cost);
            }
        }
    }
    for (int heading = 0; heading < 9; heading++) best = fmin(best, costs[goal][heading]);
    return best;
}

static int count_turns(const nav_path *path) {
    int turns = 0;
    for (size_t i = 1; i + 1 < path->cell_count; i++) {
        bool at_link = false;
        for (size_t k = 0; k < path->link_count; k++)
            at_link |= path->links[k].leg == i || path->links[k].leg == i - 1;
        const nav_cell *cell = &path->cells[i];
        turns += !at_link && (cell[1].col - cell->col != cell->col - cell[-1].col ||
                              cell[1].row - cell->row != cell->row - cell[-1].row);
    }
    return turns;
}

SEEDED_TEST(a_turn_cost_gives_the_cheapest_way_over_cells_and_headings, 50) {
    static const double turn_costs[] = {1e-4, 0.01, 0.4, 1, 7, 500};
    model map = random_world(22);
    for (int round = 0; round < 3; round++) {
        edit_randomly(&map);
        oracle truth = oracle_for(&map, random_body(&map));
        int start = random_spot(&truth), goal = random_spot(&truth);
        if (!truth.stands[start] || !truth.stands[goal]) continue;
        nav_path_query query = between(place_of(&map, start), place_of(&map, goal));
        query.body = truth.body;
        query.output = NAV_OUTPUT_STEPS;
        query.turn_cost = RANDOM_OF(turn_costs);
        nav_path path = path_of(map.grid, query);
        double best = cost_with_turns(&truth, start, goal, query.turn_cost);
        CHECK_EQUAL(path.status == NAV_PATH_FOUND, best < INFINITY);
        if (best == INFINITY) continue;
        double tolerance = best * (map.heights ? 1e-6 : 1e-10);
        CHECK_NEAR(path.cost, best, tolerance);
        CHECK_NEAR(cost_of_steps(&truth, &path) + query.turn_cost * count_turns(&path), best,
                   tolerance);
        query.max_cost = best * 0.9;
        path = path_of(map.grid, query);
        CHECK(path.cost <= query.max_cost * (1 + 1e-6) && (!best || path.status != NAV_PATH_FOUND));
    }
}

typedef struct {
    double x, y, height;
} wave;

// Smooth enough that the cells' heights describe it well.
static double wave_height(wave hills, nav_point point) {
    return hills.height * sin(hills.x * point.x) * cos(hills.y * point.y);
}

SEEDED_TEST(a_path_that_follows_the_ground_stays_near_it_with_few_points, 30) {
    enum { SIDE = 60 };
    wave hills = {random_real(0.05, 0.25), random_real(0.05, 0.25), random_real(0.5, 2.5)};
    float heights[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        int col = i % SIDE, row = i / SIDE;
        heights[i] = wave_height(hills, (nav_point){col + 0.5, row + 0.5});
    }
    nav_path_query query = between(POINT(random_real(1, 9), random_real(1, SIDE - 1)),
                                   POINT(SIDE - random_real(1, 9), random_real(1, SIDE - 1)));
    query.smooth = one_in(2);
    nav_grid_def def = nav_grid_defaults();
    def.cols = def.rows = SIDE;
    def.relief.enabled = true;
    FINISH(nav_heightfield_begin(search, &def, (nav_costs){0}, heights));
    nav_grid *grid = keep_grid(nav_grid_result(search));
    nav_path flat = path_of(grid, query);
    query.follow_ground = true;
    nav_path path = path_of(grid, query);
    CHECK_NEAR(path.length, flat.length, 1e-6);
    CHECK(path.point_count <= flat.point_count + path.length / 2.5);
    for (size_t k = 1; k < path.point_count; k++)
        for (int tenth = 0; tenth <= 10; tenth++) {
            nav_point a = path.points[k - 1], b = path.points[k];
            double t = tenth / 10.0, height = path.heights[k - 1] * (1 - t) + path.heights[k] * t;
            CHECK_NEAR(
                height,
                wave_height(hills, (nav_point){a.x + t * (b.x - a.x), a.y + t * (b.y - a.y)}),
                0.25);
        }
}
