// A following profile must answer as a twin does: a plain grid that gets the same edits, with the
// costs that the profile gives to their areas.
#include "support/oracle.h"
#include "support/scene.h"

#include <stdio.h>

enum { AREAS = 4, PROFILES = 3, EDITS = 10 };

static nav_op profile_op(const char *id, const nav_area_cost *areas, size_t count) {
    return (nav_op){NAV_OP_PUT_PROFILE, .profile = {id, areas, count}};
}

static nav_op in_area(nav_op op, uint32_t area) {
    *(op.kind == NAV_OP_SET ? &op.set.area : &op.obstacle.area) = area;
    return op;
}

static nav_op random_profile(const char *id, bool names_area_0) {
    static const float costs[] = {0, 1, 1, 2, 2.5f};
    nav_area_cost *areas = scratch(AREAS, sizeof *areas);
    size_t count = 0;
    for (int area = AREAS - 1; area >= !names_area_0; area--)
        if (one_in(2)) areas[count++] = (nav_area_cost){area * 85, RANDOM_OF(costs)};
    return profile_op(id, areas, count);
}

static float cost_for(const nav_following_profile *profile, uint32_t area, float cost) {
    for (size_t i = 0; i < profile->count; i++)
        if (profile->areas[i].area == area) return profile->areas[i].cost;
    return cost;
}

static uint32_t random_area(void) {
    return random_between(0, AREAS - 1) * 85;
}

static nav_op with_random_areas(nav_op op) {
    if (op.kind == NAV_OP_SET || op.kind == NAV_OP_PUT_OBSTACLE) return in_area(op, random_area());
    if (op.kind != NAV_OP_PATCH) return op;
    size_t count = (size_t)op.patch.area.cols * op.patch.area.rows;
    uint8_t *areas = scratch(count, 1);
    for (size_t i = 0; i < count; i++) areas[i] = random_area();
    op.patch.areas = areas;
    return op;
}

static nav_op for_twin(const nav_following_profile *profile, nav_op op) {
    if (op.kind == NAV_OP_SET) op.set.cost = cost_for(profile, op.set.area, op.set.cost);
    if (op.kind == NAV_OP_PUT_OBSTACLE)
        op.obstacle.cost = cost_for(profile, op.obstacle.area, op.obstacle.cost);
    if (op.kind != NAV_OP_PATCH) return op;
    size_t count = (size_t)op.patch.area.cols * op.patch.area.rows;
    const nav_costs given = op.patch.costs;
    float *costs = scratch(count, sizeof *costs);
    for (size_t i = 0; i < count; i++)
        costs[i] = cost_for(profile, op.patch.areas ? op.patch.areas[i] : 0,
                            given.bytes ? given.bytes[i] : ((const float *)given.floats)[i]);
    op.patch.costs = (nav_costs){.floats = costs};
    return op;
}

typedef struct {
    model map; // as it was at first
    nav_op history[4 * EDITS];
    size_t op_count;
    const nav_grid *grid, *twins[PROFILES];
    nav_following_profile profiles[PROFILES];
    nav_field *fields[PROFILES];
} world;

static const nav_grid *twin_after(const nav_grid *twin, const nav_following_profile *profile,
                                  const nav_op *ops, size_t count) {
    nav_op *changed = scratch(count, sizeof *changed);
    for (size_t i = 0; i < count; i++) changed[i] = for_twin(profile, ops[i]);
    return edited_by(twin, changed, count);
}

static void define_profile(world *w, int index, bool names_area_0) {
    static const char *const names[PROFILES] = {"m", "z", "a"};
    nav_op op = random_profile(names[index], names_area_0);
    w->grid = edited(w->grid, op);
    w->profiles[index] = op.profile;
    w->twins[index] = twin_after(w->map.grid, &op.profile, w->history, w->op_count);
}

static nav_place random_place(const world *w) {
    return place_of(&w->map, random_between(0, w->map.count - 1));
}

static void *layer_of(const world *w, const nav_grid *grid, nav_layer layer, nav_body body) {
    void *values = scratch(w->map.count, sizeof(float));
    FINISH(nav_layer_begin(search, grid, layer, body, values));
    return values;
}

static nav_body on_profile(nav_body body, const char *profile) {
    body.profile = profile;
    return body;
}

static void check_layers(const world *w, int index) {
    double size = w->map.def.cell_size;
    const nav_body bodies[] = {{0}, DISC(1.4 * size), SQUARE(6), SQUARE(10)};
    const nav_layer layers[] = {NAV_LAYER_COST, NAV_LAYER_TERRAIN, NAV_LAYER_REGION};
    for (size_t i = 0; i < COUNT(layers); i++) {
        nav_body body = RANDOM_OF(bodies);
        CHECK(!memcmp(layer_of(w, w->grid, layers[i], on_profile(body, w->profiles[index].id)),
                      layer_of(w, w->twins[index], layers[i], body), w->map.count * sizeof(float)));
    }
}

static nav_path check_path(const world *w, int index) {
    nav_path_query query = between(random_place(w), random_place(w));
    nav_shape avoided = random_shape(&w->map);
    query.snap = 20 * w->map.def.cell_size;
    query.avoid = &avoided;
    query.avoid_count = one_in(4);
    nav_path expected = path_of(w->twins[index], query);
    query.body.profile = w->profiles[index].id;
    nav_path path = path_of(w->grid, query);
    CHECK_EQUAL(path.status, expected.status);
    CHECK_NEAR(path.cost, expected.cost, 2 * tolerance_of(&w->map, expected.cost));
    return path;
}

static void check_field(world *w, int index) {
    nav_goal *goal = scratch(1, sizeof *goal);
    goal->at = random_place(w);
    nav_field_def def = {goal, 1, .snap = 20 * w->map.def.cell_size};
    def.body.profile = w->profiles[index].id;
    FINISH(w->fields[index] ? nav_field_update_begin(search, w->grid, w->fields[index])
                            : nav_field_begin(search, w->grid, &def));
    w->fields[index] = keep_field(nav_field_result(search));
    def = *nav_field_definition(w->fields[index]);
    def.body.profile = NULL;
    FINISH(nav_field_begin(search, w->twins[index], &def));
    const nav_field *both[] = {keep_field(nav_field_result(search)), w->fields[index]};
    const nav_grid_def *now = nav_grid_definition(w->grid);
    nav_rect all = {now->first_cell.col, now->first_cell.row, now->cols, now->rows};
    float *distances = scratch(2 * w->map.count, sizeof *distances);
    for (int i = 0; i < 2; i++) nav_field_read(both[i], all, NULL, distances + i * w->map.count);
    CHECK(!memcmp(distances, distances + w->map.count, w->map.count * sizeof *distances));
}

static nav_check_state state_of(const nav_grid *grid, const char *profile, const nav_path *path,
                                uint64_t edits_ago) {
    nav_check_query query = {path->points, path->point_count, .body.profile = profile,
                             .revision = nav_grid_definition(grid)->revision - edits_ago};
    FINISH(nav_check_begin(search, grid, &query));
    return nav_check_result(search)->state;
}

static bool goes_stale(const nav_grid *before, const nav_grid *after, const char *profile,
                       const nav_path *path) {
    nav_watches *watches = new_watches();
    nav_watch_def def = {"key", {.profile = profile}, path->points, path->point_count};
    FINISH(nav_watch_begin(search, before, &def));
    CHECK(nav_watches_add(watches, nav_watch_result(search)));
    FINISH(nav_stale_begin(search, watches, before, after));
    return nav_stale_result(search)->count;
}

static void edit_and_check(world *w, bool may_move_window, uint64_t edits_known) {
    world before = *w;
    nav_op *ops = w->history + w->op_count;
    size_t count = random_between(1, 3);
    for (size_t i = 0; i < count; i++) ops[i] = with_random_areas(random_op(&w->map));
    nav_cell first = w->map.def.first_cell;
    if (may_move_window && one_in(4))
        ops[0] = (nav_op){NAV_OP_MOVE_WINDOW, .first_cell = {first.col + random_between(-70, 70),
                                                             first.row + random_between(-9, 9)}};
    w->op_count += count;
    w->grid = edited_by(w->grid, ops, count);
    for (int i = 0; i < PROFILES; i++) {
        const char *id = w->profiles[i].id;
        w->twins[i] = twin_after(w->twins[i], &w->profiles[i], ops, count);
        check_layers(w, i);
        if (one_in(2)) check_field(w, i);
        nav_path path = check_path(&before, i);
        if (!path.point_count) continue;
        for (uint64_t ago = 1; ago <= edits_known; ago++)
            CHECK_EQUAL(state_of(w->grid, id, &path, ago), state_of(w->twins[i], NULL, &path, ago));
        CHECK_EQUAL(goes_stale(before.grid, w->grid, id, &path),
                    goes_stale(before.twins[i], w->twins[i], NULL, &path));
    }
}

SEEDED_TEST(a_following_profile_answers_as_a_plain_grid_with_its_costs, 25) {
    world w = {.map = random_world(140), .op_count = 2};
    nav_rect all = {w.map.def.first_cell.col, w.map.def.first_cell.row, w.map.cols, w.map.rows};
    w.history[0] = (nav_op){NAV_OP_PATCH, .patch = {all, {.floats = w.map.terrain}}};
    w.history[1] = (nav_op){NAV_OP_CLEAR_OBSTACLES};
    if (one_in(2)) w.history[w.op_count++] = set_op((nav_shape){.cells = all}, 1);
    w.grid = edited_by(w.map.grid, w.history, w.op_count);
    bool names_area_0 = one_in(3);
    if (one_in(3)) w.grid = one_in(2) ? baked(w.grid) : deeply_baked(w.grid);
    for (int i = 0; i < PROFILES; i++) define_profile(&w, i, names_area_0);
    for (int edit = 0, known = 1; edit < EDITS; edit++, known++) {
        edit_and_check(&w, !names_area_0, known);
        if (one_in(10)) w.grid = baked(w.grid);
        if (one_in(10)) w.grid = keep_grid(nav_grid_without_caches(w.grid));
        if (!one_in(5)) continue;
        define_profile(&w, random_between(0, PROFILES - 1), names_area_0);
        known = 0;
    }
}

static const nav_area_cost KEY = {7, 1};

static nav_op door_op(int col, int row, int rows) {
    return in_area(obstacle_op("door", block_shape(col, row, 1, rows), 0), KEY.area);
}

static nav_path path_on(const nav_grid *grid, nav_body body, nav_place from, nav_place to) {
    nav_path_query query = between(from, to);
    query.body = body;
    return path_of(grid, query);
}

TEST(bodies_of_every_width_pass_an_unlocked_door_at_the_edge_of_a_chunk) {
    const nav_op ops[] = {door_op(64, 0, 40), profile_op("key", &KEY, 1)};
    const nav_grid *grid = edited_by(open_grid(200, 40), ops, COUNT(ops));
    for (int size = 1; size < 30; size += 3) {
        CHECK_EQUAL(path_on(grid, SQUARE(size), CELL(0, 0), CELL(150, 0)).status,
                    NAV_PATH_UNREACHABLE);
        CHECK_NEAR(path_on(grid, on_profile(SQUARE(size), "key"), CELL(0, 0), CELL(150, 0)).cost,
                   150, 1e-6);
    }
}

TEST(a_profile_keeps_the_bake_while_it_makes_nothing_cheaper) {
    const nav_grid *plain = open_grid(300, 300);
    for (int col = 20; col < 300; col += 40)
        plain = edited(plain, set_op(block_shape(col, col % 80 == 20 ? 0 : 10, 1, 290), 0));
    plain = edited(plain, in_area(set_op(block_shape(20, 100, 1, 1), 0), 9));
    const nav_op ops[] = {door_op(20, 290, 10), profile_op("key", &KEY, 1),
                          profile_op("ghost", &(nav_area_cost){9, 1}, 1)};
    const nav_grid *grids[] = {edited_by(deeply_baked(plain), ops, COUNT(ops)),
                               deeply_baked(edited_by(plain, ops, COUNT(ops)))};
    nav_place from = CELL(0, 0), to = CELL(299, 0);
    uint64_t with_bake = path_on(deeply_baked(plain), (nav_body){0}, from, to).expanded;
    CHECK(with_bake < path_on(plain, (nav_body){0}, from, to).expanded);
    for (size_t i = 0; i < COUNT(grids); i++) {
        nav_path with_key = path_on(grids[i], (nav_body){.profile = "key"}, from, to);
        CHECK_EQUAL(with_key.expanded, with_bake);
        CHECK(path_on(grids[i], (nav_body){.profile = "ghost"}, from, to).cost < with_key.cost - 9);
    }
}

TEST(a_profile_holds_memory_only_where_it_differs) {
    const nav_grid *grid = edited(open_grid(2048, 2048), profile_op("key", &KEY, 1));
    size_t bare = nav_grid_statistics(grid).bytes;
    const nav_grid *with_door = edited(grid, door_op(1000, 1000, 1));
    CHECK(nav_grid_statistics(with_door).bytes - bare < 3000);
    CHECK_EQUAL(nav_grid_statistics(edited(with_door, remove_op("door"))).bytes, bare);
}

TEST(an_edit_far_from_the_areas_allocates_nothing_for_each_profile) {
    const nav_grid *grid = edited(open_grid(256, 256), door_op(10, 10, 1));
    long counts[2];
    for (int i = 0; i < 2; i++) {
        counts[i] = -allocation_count();
        edited(grid, obstacle_op("crate", block_shape(100, 20, 2, 2), 0));
        counts[i] += allocation_count();
        for (int k = 0; k < NAV_MAX_FOLLOWING_PROFILES; k++) {
            char id[8];
            snprintf(id, sizeof id, "p%d", k);
            grid = edited(grid, profile_op(id, &KEY, 1));
        }
    }
    CHECK(counts[1] <= counts[0] + 3);
    nav_op extra = profile_op("extra", &KEY, 1);
    CHECK_FAILS(nav_edit_begin(search, grid, &(nav_edit){&extra, 1}), NAV_LIMIT, "256 following");
}

TEST(an_edit_of_profiles_fails_cleanly_at_every_allocation) {
    const nav_op first[] = {door_op(64, 0, 9), profile_op("key", &KEY, 1),
                            profile_op("b", &KEY, 1)};
    const nav_op ops[] = {door_op(127, 2, 3),
                          in_area(set_op(block_shape(3, 3, 70, 2), 0), 7),
                          profile_op("a", &KEY, 1),
                          {NAV_OP_REMOVE_PROFILE, .id = "b"}};
    const nav_grid *grid = edited_by(open_grid(130, 9), first, COUNT(first));
    for (long nth = 1;; nth++) {
        fail_allocation(nth);
        nav_result result =
            nav_search_run(search, nav_edit_begin(search, grid, &(nav_edit){ops, COUNT(ops)}));
        if (!fail_allocation(0)) break;
        CHECK(result == NAV_NO_MEMORY || result == NAV_OK);
    }
    CHECK_EQUAL(nav_grid_profile_cost(nav_edit_result(search)->grid, "a", (nav_cell){127, 3}), 1);
}

TEST(an_agent_keeps_its_profile_while_others_come_and_go) {
    const nav_op ops[] = {door_op(5, 0, 3), profile_op("key", &KEY, 1)};
    scene *s = new_scene(edited_by(open_grid(12, 3), ops, COUNT(ops)), NULL);
    add_agent(s, 1, 1.5, 1.5, 0.4)->body.profile = "key";
    tick(s);
    edit_scene(s, profile_op("before it", NULL, 0));
    reload(s);
    send_to(s, 1, 1, 10.5, 1.5);
    CHECK(run_until_arrived(s, 20));
    edit_scene(s, (nav_op){NAV_OP_REMOVE_PROFILE, .id = "key"});
    send_to(s, 1, 1, 1.5, 1.5);
    run_for(s, 10);
    CHECK(s->agents[1].now.position.x > 6);
}
