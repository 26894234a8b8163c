// The geometry of returned points, of sight, and of checks and watches on held paths.
#include "support/oracle.h"

// A large disc's route point may have been any of a cell's nine where it fits.
static bool may_stand_at(const oracle *truth, int index, nav_point point) {
    nav_point centre = centre_at(truth->map, index);
    double dx = fabs(point.x - centre.x), dy = fabs(point.y - centre.y);
    return !distance_between(point, truth->points[index]) ||
           (truth->radius > 0.501 && (!dx || dx == 0.5) && (!dy || dy == 0.5) &&
            can_sweep(truth, point, point));
}

static bool is_link(const oracle *truth, nav_point a, nav_point b) {
    for (int i = 0; i < 2 * MODEL_LINKS; i++) {
        const nav_link *link = &truth->map->links[i / 2];
        if (!link->id) continue;
        int from = index_of(truth->map, (i % 2 ? link->to : link->from).cell),
            to = index_of(truth->map, (i % 2 ? link->from : link->to).cell);
        if (link_cost(truth, from, to) < INFINITY && may_stand_at(truth, from, a) &&
            may_stand_at(truth, to, b))
            return true;
    }
    return false;
}

// A square's route may also stay within a cell, or cut corners as its grid allows.
static bool can_walk(const oracle *truth, nav_point a, nav_point b) {
    const model *map = truth->map;
    if (can_sweep(truth, a, b) || is_link(truth, a, b)) return true;
    int x = floor(a.x), y = floor(a.y), dx = (int)floor(b.x) - x, dy = (int)floor(b.y) - y;
    if (!truth->body.size || !truth->stands[y * map->cols + x]) return false;
    if (!dx && !dy) return true;
    int direction = 0, steps = abs(dx) > abs(dy) ? abs(dx) : abs(dy);
    while (direction < 8 && (STEP_X[direction] * steps != dx || STEP_Y[direction] * steps != dy))
        direction++;
    if (direction == 8 || (a.x - x - 0.5) * dy != (a.y - y - 0.5) * dx ||
        (b.x - a.x) * dy != (b.y - a.y) * dx)
        return false;
    for (int at = y * map->cols + x; steps--; at = step_index(map, at, direction))
        if (truth->steps[8 * at + direction] == INFINITY) return false;
    return true;
}

// The first leg that cannot be walked, or -1.
static int first_bad_leg(const oracle *truth, const nav_path *path) {
    for (size_t i = path->point_count > 1; i < path->point_count; i++)
        if (!can_walk(truth, in_model(truth->map, path->points[i ? i - 1 : 0]),
                      in_model(truth->map, path->points[i])))
            return i ? (int)i - 1 : 0;
    return -1;
}

// Sampled, so only nearly exact.
static double cost_along(const model *map, const nav_path *path) {
    double cost = 0;
    for (size_t i = 1; i < path->point_count; i++) {
        nav_point a = in_model(map, path->points[i - 1]), b = in_model(map, path->points[i]);
        int samples = 64 * distance_between(a, b) + 1;
        for (int k = 0; k < samples; k++) {
            double t = (k + 0.5001) / samples;
            cost += cost_at(map, floor(a.x + t * (b.x - a.x)), floor(a.y + t * (b.y - a.y))) *
                    distance_between(a, b) / samples;
        }
    }
    return cost;
}

static nav_path_query random_query(const oracle *truth) {
    nav_place from = {.point =
                          in_world(truth->map, random_point_in(truth->map, random_spot(truth)))};
    nav_place to = {.point = in_world(truth->map, random_point_in(truth->map, random_spot(truth)))};
    nav_path_query query = between(from, to);
    query.body = truth->body;
    query.partial = true;
    query.snap = one_in(2) ? 0 : 3 * truth->map->def.cell_size;
    return query;
}

static void add_random_shaping(const oracle *truth, nav_path_query *query) {
    if (query->smooth && !truth->body.size && one_in(2))
        query->margin = random_real(0.01, 3) * truth->map->def.cell_size;
    query->follow_ground = one_in(2);
    if (one_in(4)) query->turn_cost = random_real(0, 2);
}

SEEDED_TEST(legs_still_fit_with_a_margin_and_on_the_ground, 40) {
    model map = random_world(50);
    edit_randomly(&map);
    oracle truth = oracle_for(&map, random_body(&map));
    for (int i = 0; i < 8; i++) {
        nav_path_query query = random_query(&truth);
        nav_path_status status = path_of(map.grid, query).status;
        query.smooth = !one_in(4);
        add_random_shaping(&truth, &query);
        nav_path path = path_of(map.grid, query);
        CHECK_EQUAL(path.status, status);
        CHECK_EQUAL(first_bad_leg(&truth, &path), -1);
    }
}

SEEDED_TEST(every_leg_fits_the_body_from_the_exact_start_to_the_exact_goal, 70) {
    model map = random_world(70);
    edit_randomly(&map);
    oracle truth = oracle_for(&map, random_body(&map));
    bool one_cost = tolerance_of(&map, 1) < 1e-5;
    for (int i = 0; i < 8; i++) {
        nav_path_query query = random_query(&truth);
        nav_path rough = path_of(map.grid, query);
        query.smooth = true;
        nav_path smooth = path_of(map.grid, query);
        if (rough.status == NAV_PATH_START_BLOCKED) continue;
        CHECK_EQUAL(first_bad_leg(&truth, &rough), -1);
        CHECK_EQUAL(first_bad_leg(&truth, &smooth), -1);
        CHECK(smooth.cost == rough.cost && smooth.length <= rough.length * (1 + 1e-12));
        CHECK_EQUAL(smooth.link_count, rough.link_count);
        for (size_t k = 0; k < smooth.link_count; k++)
            CHECK(is_link(&truth, in_model(&map, smooth.points[smooth.links[k].leg]),
                          in_model(&map, smooth.points[smooth.links[k].leg + 1])));
        if (nav_grid_statistics(map.grid).max_cost < 10 && !map.heights)
            CHECK(cost_along(&map, &smooth) <= cost_along(&map, &rough) * 1.01 + 0.3);
        if (!smooth.start_snapped)
            CHECK_EQUAL(distance_between(smooth.points[0], query.from.point), 0);
        if (smooth.status == NAV_PATH_FOUND && !smooth.goal_snapped)
            CHECK_EQUAL(distance_between(smooth.points[smooth.point_count - 1], query.to->point),
                        0);
        for (size_t k = 2; one_cost && k < smooth.point_count; k++)
            CHECK(!can_sweep(&truth, in_model(&map, smooth.points[k - 2]),
                             in_model(&map, smooth.points[k])));
    }
}

static nav_point random_end(const oracle *truth, int index) {
    nav_point point = random_point_in(truth->map, index);
    return one_in(2) ? (nav_point){floor(2 * point.x) / 2, floor(2 * point.y) / 2} : point;
}

SEEDED_TEST(sight_is_exact_and_stops_where_the_body_touches, 60) {
    model map = random_world(70);
    oracle truth = oracle_for(&map, random_body(&map));
    for (int i = 0; i < 150; i++) {
        nav_point a = random_end(&truth, random_spot(&truth)),
                  b = random_end(&truth, random_spot(&truth));
        int length = random_between(0, 12), direction = random_between(0, 7);
        if (one_in(2))
            b = (nav_point){a.x + length * STEP_X[direction], a.y + length * STEP_Y[direction]};
        nav_point ends[] = {in_world(&map, a), in_world(&map, b)};
        FINISH(nav_sight_begin(search, map.grid, &(nav_sight_query){ends, 1, truth.body}));
        nav_sight sight = *nav_sight_result(search);
        CHECK_EQUAL(sight.clear, can_sweep(&truth, a, b));
        nav_point stop = in_model(&map, sight.stop);
        CHECK_NEAR(distance_between(a, stop) + distance_between(stop, b), distance_between(a, b),
                   1e-6);
        if (sight.clear || truth.body.size || !keeps_to_exits(&truth, a, b) ||
            distance_between(a, stop) == 0)
            continue;
        CHECK_NEAR(wall_distance(&map, stop, stop, truth.radius + 1), truth.radius, 1e-6);
        if (truth.radius) CHECK(can_sweep(&truth, a, stop));
    }
}

// Whether a changed cell lies within `margin` of the path; a negative margin asks for a real
// crossing.
static bool meets_rise(const model *before, const model *after, const nav_path *path,
                       double margin) {
    for (int i = 0; i < after->count; i++) {
        if (!before->costs[i] || after->costs[i] <= before->costs[i]) continue;
        nav_point centre = centre_at(after, i);
        for (size_t k = path->point_count > 1; k < path->point_count; k++) {
            nav_point a = in_model(after, path->points[k ? k - 1 : 0]),
                      b = in_model(after, path->points[k]);
            // A path does not pay for the cell that it starts in.
            nav_point start = in_model(after, path->points[0]);
            if (margin < 0 && floor(start.x) + 0.5 == centre.x && floor(start.y) + 0.5 == centre.y)
                continue;
            if (meets_box(a, b, centre.x - 0.5 - margin, centre.y - 0.5 - margin,
                          centre.x + 0.5 + margin, centre.y + 0.5 + margin))
                return true;
        }
    }
    return false;
}

static bool got_cheaper(const model *before, const model *after) {
    for (int i = 0; i < after->count; i++)
        if (after->costs[i] && (!before->costs[i] || after->costs[i] < before->costs[i]))
            return true;
    return false;
}

enum { HELD = 10 };

static void hold_paths(const oracle *truth, nav_watches *watches, nav_path paths[HELD]) {
    for (int i = 0; i < HELD; i++) {
        nav_path_query query = random_query(truth);
        query.smooth = one_in(2);
        add_random_shaping(truth, &query);
        paths[i] = path_of(truth->map->grid, query);
        char key[] = {'0' + i, 0};
        if (!paths[i].point_count) {
            nav_watches_remove(watches, key);
            continue;
        }
        FINISH(nav_watch_begin(
            search, truth->map->grid,
            &(nav_watch_def){key, truth->body, paths[i].points, paths[i].point_count}));
        CHECK(nav_watches_add(watches, nav_watch_result(search)));
    }
}

static void check_held(const model *before, const oracle *truth, const nav_path *path, bool stale) {
    const model *map = truth->map;
    nav_check_query query = {path->points, path->point_count, truth->body,
                             nav_grid_definition(before->grid)->revision};
    FINISH(nav_check_begin(search, map->grid, &query));
    nav_check check = *nav_check_result(search);
    int bad_leg = first_bad_leg(truth, path);
    CHECK_EQUAL(check.state == NAV_CHECK_BLOCKED, bad_leg >= 0);
    if (bad_leg >= 0) CHECK(stale && (int)check.segment == bad_leg);
    if (bad_leg >= 0 || map->has_links || map->exits || map->heights) return; // see world_test.c
    if (meets_rise(before, map, path, -1e-7))
        CHECK(stale && check.state == NAV_CHECK_CHANGED);
    else if (!meets_rise(before, map, path, 1e-7))
        CHECK(!stale &&
              check.state == (got_cheaper(before, map) ? NAV_CHECK_CHANGED : NAV_CHECK_FRESH));
}

SEEDED_TEST(checks_and_watches_agree_with_what_an_edit_did, 40) {
    model map = random_world(66);
    oracle truth = oracle_for(&map, random_body(&map));
    nav_watches *watches = new_watches();
    for (int round = 0; round < 5; round++) {
        nav_path paths[HELD];
        hold_paths(&truth, watches, paths);
        model before = copy_model(&map);
        edit_randomly(&map);
        truth = oracle_for(&map, truth.body);
        FINISH(nav_stale_begin(search, watches, before.grid, map.grid));
        const nav_stale *found = nav_stale_result(search);
        bool stale[HELD] = {0};
        for (size_t i = 0; i < found->count; i++) {
            CHECK(!i || strcmp(found->keys[i - 1], found->keys[i]) < 0);
            stale[atoi(found->keys[i])] = true;
        }
        for (int i = 0; i < HELD; i++)
            if (paths[i].point_count) check_held(&before, &truth, &paths[i], stale[i]);
    }
}

static nav_check_state state_of(const nav_grid *grid, nav_check_query query) {
    query.points = (nav_point[]){{0.5, 0.5}, {2.5, 0.5}};
    query.point_count = 2;
    FINISH(nav_check_begin(search, grid, &query));
    return nav_check_result(search)->state;
}

TEST(a_path_from_another_history_has_changed) {
    nav_grid *grid = edited(drawn(".../..."), set_op(block_shape(1, 1, 1, 1), 5));
    CHECK_EQUAL(state_of(grid, (nav_check_query){.revision = 1, .has_epoch = true}),
                NAV_CHECK_FRESH);
    CHECK_EQUAL(state_of(grid, (nav_check_query){.revision = 1, .has_epoch = true, .epoch = 9}),
                NAV_CHECK_CHANGED);
    CHECK_EQUAL(state_of(grid, (nav_check_query){.revision = 3}), NAV_CHECK_CHANGED);
    CHECK_EQUAL(state_of(grid, (nav_check_query){.revision = 0}), NAV_CHECK_CHANGED);
    nav_grid *replaced = keep_grid(nav_grid_clone(grid, 3, 0));
    CHECK_EQUAL(state_of(replaced, (nav_check_query){.revision = 2}), NAV_CHECK_CHANGED);
    CHECK_EQUAL(state_of(replaced, (nav_check_query){.revision = 3}), NAV_CHECK_FRESH);
}
