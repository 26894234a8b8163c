// Fields of view, eye heights, goals in sight, and sliding.
#include "support/oracle.h"

static nav_sight swept(const nav_grid *grid, nav_sight_query query, nav_point from, nav_point to) {
    const nav_point ends[] = {from, to};
    query.segments = ends;
    query.segment_count = 1;
    FINISH(nav_sight_begin(search, grid, &query));
    return *nav_sight_result(search);
}

static bool sees(const nav_grid *grid, nav_eye eye, nav_point from, nav_point to) {
    nav_sight_query query = {
        .body = DISC(0), .has_eye_height = eye.has_height, .eye_height = eye.height};
    return swept(grid, query, from, to).clear;
}

static nav_eye random_eye(const model *map) {
    return (nav_eye){NULL, one_in(map->heights ? 2 : 8), random_real(0, 3)};
}

// A centre, a corner, or any point.
static nav_point random_viewpoint(const model *map, int index) {
    nav_point at = centre_at(map, index);
    if (one_in(3)) return at;
    if (one_in(4)) return (nav_point){at.x - 0.5, at.y - (one_in(2) ? 0.5 : 0)};
    if (one_in(2)) return random_point_in(map, index);
    return (nav_point){at.x + random_real(-0.5, 0.5), at.y + random_real(-0.5, 0.5)};
}

static void check_view(const model *map, nav_point at) {
    double range = random_real(0, 30), heading = random_real(0, 7);
    nav_visible_query query = {
        {.point = in_world(map, at)}, range * map->def.cell_size, .eye = random_eye(map)};
    if (one_in(3)) {
        query.facing = (nav_point){3 * cos(heading), 3 * sin(heading)};
        query.angle = random_real(1, 360);
    }
    FINISH(nav_visible_begin(search, map->grid, &query));
    bool *listed = scratch(map->count, sizeof *listed);
    const nav_visible *visible = nav_visible_result(search);
    for (size_t i = 0; i < visible->count; i++) listed[index_of(map, visible->cells[i])] = true;
    for (int i = 0; i < map->count; i++) {
        nav_point centre = centre_at(map, i);
        double off = remainder(atan2(centre.y - at.y, centre.x - at.x) - heading, 2 * M_PI);
        bool is_own = floor(at.x) == floor(centre.x) && floor(at.y) == floor(centre.y);
        bool is_asked = distance_between(at, centre) <= range &&
                        (!query.angle || is_own || fabs(off) <= query.angle * M_PI / 360);
        if (!is_asked)
            CHECK(!listed[i]);
        else if (map->costs[i] > 0)
            CHECK_EQUAL(listed[i],
                        sees(map->grid, query.eye, query.from.point, in_world(map, centre)));
    }
}

SEEDED_TEST(a_field_of_view_holds_the_cells_that_a_line_reaches, 100) {
    model map = random_world(70);
    for (int i = 0; i < 4; i++) {
        edit_randomly(&map);
        oracle truth = oracle_for(&map, DISC(0));
        check_view(&map, random_viewpoint(&map, random_spot(&truth)));
    }
}

TEST(a_field_of_view_has_the_walls_that_light_meets) {
    const nav_grid *grid = drawn("#####./#...##/#####.");
    FINISH(nav_visible_begin(search, grid, &(nav_visible_query){CELL(2, 1), INFINITY}));
    const nav_visible *visible = nav_visible_result(search);
    char picture[] = "------/------/------";
    for (size_t i = 0; i < visible->count; i++)
        picture[7 * visible->cells[i].row + visible->cells[i].col] = 'o';
    CHECK(!strcmp(picture, "-ooo--/ooooo-/-ooo--"));
}

static double ground_at(const model *map, nav_point at) {
    return map->heights[(int)at.y * map->cols + (int)at.x];
}

// The least height of the line above the ground, from where it enters and leaves each cell.
static double least_headroom(const model *map, nav_point from, nav_point to, double eye) {
    double least = INFINITY, start = ground_at(map, from), rise = ground_at(map, to) - start;
    for (int i = 0; i < map->count; i++) {
        int x = i % map->cols, y = i / map->cols;
        double across[] = {(x - from.x) / (to.x - from.x), (x + 1 - from.x) / (to.x - from.x)};
        double down[] = {(y - from.y) / (to.y - from.y), (y + 1 - from.y) / (to.y - from.y)};
        double enter = fmax(fmax(fmin(across[0], across[1]), fmin(down[0], down[1])), 0);
        double leave = fmin(fmin(fmax(across[0], across[1]), fmax(down[0], down[1])), 1);
        if (enter < leave)
            least = fmin(least, start + eye + fmin(rise * enter, rise * leave) - map->heights[i]);
    }
    return least;
}

SEEDED_TEST(ground_hides_a_line_and_cliffs_do_not, 20) {
    model map = {.def = nav_grid_defaults(), .cols = 12, .rows = 9, .count = 12 * 9};
    map.def.cols = map.cols;
    map.def.rows = map.rows;
    map.def.relief.enabled = true;
    map.def.relief.max_step = 0.2;
    map.heights = scratch(map.count, sizeof(float));
    for (int i = 0; i < map.count; i++) map.heights[i] = random_real(0, 2);
    FINISH(nav_heightfield_begin(search, &map.def, (nav_costs){0}, map.heights));
    const nav_grid *grid = keep_grid(nav_grid_result(search));
    for (int i = 0; i < 100; i++) {
        nav_point from = {random_real(0, 12), random_real(0, 9)};
        nav_point to = {random_real(0, 12), random_real(0, 9)};
        nav_eye eye = {NULL, true, random_real(0, 2)};
        double headroom = least_headroom(&map, from, to, eye.height);
        if (fabs(headroom) > 1e-5) CHECK_EQUAL(sees(grid, eye, from, to), headroom > 0);
    }
}

SEEDED_TEST(paths_and_fields_end_on_the_cheapest_cell_that_sees_the_goal, 80) {
    model map = random_world(50);
    edit_randomly(&map);
    oracle truth = oracle_for(&map, DISC(0));
    int start = random_spot(&truth), goal = random_spot(&truth);
    if (!truth.stands[start]) return;
    double range = random_real(1, 12), best = INFINITY, *costs = costs_from(&truth, start);
    nav_path_query query = between(place_of(&map, start), place_of(&map, goal));
    query.body = truth.body;
    query.within = range * map.def.cell_size;
    query.need_sight = true;
    query.eye = random_eye(&map);
    nav_point target = in_world(&map, centre_at(&map, goal));
    for (int i = 0; i < map.count; i++)
        if (distance_between(centre_at(&map, i), centre_at(&map, goal)) <= range &&
            sees(map.grid, query.eye, in_world(&map, centre_at(&map, i)), target))
            best = fmin(best, costs[i]);
    nav_path path = path_of(map.grid, query);
    nav_field_def def = {&(nav_goal){query.to[0]}, 1,
                         .body = query.body,       .within = query.within,
                         .need_sight = true,       .eye = query.eye};
    FINISH(nav_field_begin(search, map.grid, &def));
    nav_sample sample = nav_field_sample(keep_field(nav_field_result(search)),
                                         in_world(&map, centre_at(&map, start)), false);
    CHECK_EQUAL(path.status == NAV_PATH_FOUND, best < INFINITY);
    CHECK_EQUAL(sample.distance >= 0, best < INFINITY);
    if (best == INFINITY) return;
    CHECK_NEAR(path.cost, best, tolerance_of(&map, best));
    CHECK_NEAR(sample.distance, best, tolerance_of(&map, best));
    CHECK(sees(map.grid, query.eye, path.points[path.point_count - 1], target));
}

SEEDED_TEST(a_slide_ends_where_the_body_fits_and_gets_no_less_far_than_a_sweep, 60) {
    model map = random_world(40);
    oracle truth = oracle_for(&map, random_body(&map));
    nav_sight_query sweep = {.body = truth.body}, slide = {.body = truth.body, .slide = true};
    int spot = random_spot(&truth);
    if (!truth.stands[spot]) return;
    nav_point at = in_world(&map, truth.points[spot]);
    double size = map.def.cell_size;
    for (int i = 0; i < 60; i++) {
        nav_point to = {at.x + random_real(-2, 2) * size, at.y + random_real(-2, 2) * size};
        nav_sight straight = swept(map.grid, sweep, at, to), slid = swept(map.grid, slide, at, to);
        CHECK_EQUAL(slid.clear, straight.clear);
        CHECK(swept(map.grid, sweep, slid.stop, slid.stop).clear);
        CHECK(distance_between(at, slid.stop) <= distance_between(at, to) + 1e-4 * size);
        double gain = (slid.stop.x - straight.stop.x) * (to.x - at.x) +
                      (slid.stop.y - straight.stop.y) * (to.y - at.y);
        CHECK(gain >= -1e-4 * size * size);
        at = slid.stop;
    }
}

// A plane that is a cliff only along one diagonal, with a few posts on it.
static const nav_grid *diagonal_slope(int side) {
    nav_grid_def def = nav_grid_defaults();
    def.cols = def.rows = side;
    def.relief.enabled = true;
    def.relief.max_step = 1.5;
    float *heights = scratch(side * side, sizeof *heights);
    for (int i = 0; i < side * side; i++)
        heights[i] = fmin(i % side + (int)(i / side), side) + (one_in(200) ? 9 : 0);
    FINISH(nav_heightfield_begin(search, &def, (nav_costs){0}, heights));
    return keep_grid(nav_grid_result(search));
}

// A check asks only whether a disc touches anything, and works that out in another way.
static void check_leg(const nav_grid *grid, nav_body body, nav_point from, nav_point to) {
    bool is_clear = swept(grid, (nav_sight_query){.body = body}, from, to).clear;
    FINISH(nav_check_begin(
        search, grid,
        &(nav_check_query){(nav_point[]){from, to}, 2, body, nav_grid_definition(grid)->revision}));
    CHECK_EQUAL(nav_check_result(search)->state != NAV_CHECK_BLOCKED, is_clear);
}

static nav_point random_point_near(nav_point from, double size) {
    int far = one_in(4) ? 60 : 6, across = random_between(-far, far);
    int down = one_in(3) ? across * random_between(-1, 1) : random_between(-far, far);
    double aside = one_in(2) ? random_real(0, 1) : 0;
    return (nav_point){from.x + (one_in(8) ? 0 : across + aside) * size, from.y + down * size};
}

SEEDED_TEST(a_disc_may_walk_just_the_legs_that_its_sweep_covers, 100) {
    bool is_slope = one_in(5);
    const nav_grid *grid = is_slope ? diagonal_slope(80) : random_world(140).grid;
    const nav_grid_def *def = nav_grid_definition(grid);
    if (nav_grid_statistics(grid).links) return;
    for (int i = 0; i < 1000; i++) {
        double cells = one_in(2) ? random_between(1, 6) / 2.0 : random_real(0.01, 1.5);
        nav_point from = nav_grid_centre(
            grid, (nav_cell){def->first_cell.col + random_between(0, def->cols - 1),
                             def->first_cell.row + random_between(0, def->rows - 1)});
        if (one_in(2)) from.y += random_real(0, 1) * def->cell_size;
        check_leg(grid, DISC(cells * def->cell_size), from,
                  random_point_near(from, def->cell_size));
    }
}

static void check_slide(nav_body body, nav_point from, nav_point to, nav_point end) {
    nav_sight_query query = {.body = body, .slide = true};
    nav_sight slid = swept(drawn("....#./....#./....#./....#./######"), query, from, to);
    CHECK_NEAR(distance_between(slid.stop, end), 0, 1e-4);
}

TEST(a_slide_follows_walls_into_a_corner_and_leaves_a_slight_overlap) {
    check_slide(DISC(0), (nav_point){3, 1}, (nav_point){5, 3}, (nav_point){4, 3});
    check_slide(DISC(0.4), (nav_point){3, 1}, (nav_point){9, 7}, (nav_point){3.6, 3.6});
    check_slide(SQUARE(2), (nav_point){1, 1}, (nav_point){5, 2}, (nav_point){2.5, 2});
    check_slide(DISC(0.4), (nav_point){3.7, 1}, (nav_point){2, 2}, (nav_point){2, 2});
    check_slide(DISC(0.4), (nav_point){3.7, 1}, (nav_point){5.5, 2}, (nav_point){3.6, 2});
    check_slide(DISC(0.4), (nav_point){4.5, 1}, (nav_point){2, 2}, (nav_point){4.5, 1});
}
