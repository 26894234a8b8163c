// What holds for every task: the same answer however it is run, and a clean failure without memory.
#include "support/oracle.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { TASKS = 12 };

typedef struct {
    model map;
    nav_body body;
    nav_place places[4];
    nav_op ops[4];
    nav_shape shape;
    const nav_field *field;
    const nav_grid *next;
} scene;

static uint64_t hashed(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static scene random_scene(int max_side) {
    scene made = {random_world(max_side)};
    made.body = one_in(2) ? random_body(&made.map) : (nav_body){0};
    oracle truth = oracle_for(&made.map, made.body);
    for (int i = 0; i < 4; i++) {
        made.places[i] = place_of(&made.map, random_spot(&truth));
        made.ops[i] = random_op(&made.map);
    }
    made.shape = random_shape(&made.map);
    FINISH(nav_field_begin(search, made.map.grid,
                           &(nav_field_def){&(nav_goal){made.places[0]}, 1, .body = made.body}));
    made.field = keep_field(nav_field_result(search));
    made.next = edited_by(made.map.grid, made.ops, 4);
    return made;
}

static nav_result run_path(nav_search *own, const scene *setup, const nav_grid *grid, int variant,
                           uint64_t *hash) {
    nav_path_query query = nav_path_defaults();
    query.from = setup->places[0];
    query.to = setup->places + 1;
    query.to_count = variant == 1 ? 3 : 1;
    query.body = setup->body;
    query.smooth = query.partial = true;
    query.pruning = variant != 2;
    query.avoid = &setup->shape;
    query.avoid_count = variant == 3;
    query.snap = 3;
    if (variant == 4) query.max_cost = 15;
    if (variant == 2 && !query.body.size) query.margin = 2 * setup->map.def.cell_size;
    query.follow_ground = variant == 0;
    query.turn_cost = variant == 3 ? 0.5 : 0;
    nav_path path;
    nav_result result = nav_find_path(own, grid, &query, &path);
    if (result != NAV_OK) return result;
    double facts[] = {path.status, path.cost, path.expanded, path.link_count};
    *hash = hashed(hashed(*hash, facts, sizeof facts), path.points,
                   path.point_count * sizeof *path.points);
    return NAV_OK;
}

static nav_result hash_field(nav_search *own, nav_result begun, const model *map, float *cells,
                             uint64_t *hash) {
    nav_result result = nav_search_run(own, begun);
    if (result != NAV_OK) return result;
    nav_field *field = nav_field_result(own);
    nav_rect all = {map->def.first_cell.col, map->def.first_cell.row, map->cols, map->rows};
    nav_field_read(field, all, (uint8_t *)(cells + map->count), cells);
    nav_field_release(field);
    *hash = hashed(*hash, cells, 5 * (size_t)map->count);
    return NAV_OK;
}

// `cells` has room for two floats a cell.
static nav_result run_task(nav_search *own, const scene *setup, const nav_grid *grid, int task,
                           float *cells, uint64_t *hash) {
    nav_guard guard = {setup->places, setup->places + 1, 1, 2, setup->body};
    const model *map = &setup->map;
    nav_result result;
    switch (task) {
    case 5:
        return hash_field(own, nav_field_begin(own, grid, nav_field_definition(setup->field)), map,
                          cells, hash);
    case 6:
        return hash_field(own, nav_field_update_begin(own, setup->next, setup->field), map, cells,
                          hash);
    case 7:
        result = nav_search_run(
            own, nav_edit_begin(own, grid, &(nav_edit){setup->ops, 4, .keep_connected = &guard}));
        if (!result)
            *hash = hashed(*hash, &nav_edit_result(own)->changed, sizeof(nav_rect)) +
                    nav_edit_result(own)->verdict;
        return result;
    case 8:
        result =
            nav_search_run(own, nav_layer_begin(own, grid, NAV_LAYER_REGION, setup->body, cells));
        *hash = hashed(*hash, cells, map->count * sizeof(uint32_t));
        return result;
    case 9:
        result = nav_search_run(
            own, nav_flood_begin(own, grid, &(nav_flood_query){setup->places[0], 20, setup->body}));
        if (!result)
            *hash = hashed(*hash, nav_flood_result(own)->cells,
                           nav_flood_result(own)->count * sizeof(nav_cell));
        return result;
    case 10:
        result = nav_search_run(
            own,
            nav_random_begin(own, grid,
                             &(nav_random_query){setup->places[0], setup->body, 0, INFINITY, 9}));
        if (!result)
            *hash = hashed(*hash, nav_random_result(own)->cells,
                           nav_random_result(own)->count * sizeof(nav_cell));
        return result;
    case 11:
        if (map->count > 300) return NAV_OK;
        result = nav_search_run(own, nav_buildable_begin(own, grid, &guard, (uint8_t *)cells));
        *hash = hashed(*hash, cells, map->count);
        return result;
    default: return run_path(own, setup, grid, task, hash);
    }
}

typedef struct {
    const scene *setup;
    const nav_grid *grid;
    nav_simd simd;
    uint64_t hash;
} runner;

static void *run_all(void *state) {
    runner *self = state;
    nav_search *own = nav_search_create(memory, self->simd);
    float *cells = calloc(2 * self->setup->map.count, sizeof *cells);
    for (int task = 0; task < TASKS; task++)
        CHECK(run_task(own, self->setup, self->grid, task, cells, &self->hash) == NAV_OK);
    nav_search_destroy(own);
    free(cells);
    return NULL;
}

// The threads race to fill the caches of one grid, at every SIMD level.
SEEDED_TEST(threads_simd_levels_and_caches_change_no_answer, 25) {
    scene setup = random_scene(140);
    runner warm = {&setup, setup.map.grid, NAV_SIMD_SCALAR}, racers[NAV_SIMD_NEON + 1];
    run_all(&warm);
    const nav_grid *cold = keep_grid(nav_grid_without_caches(setup.map.grid));
    pthread_t threads[COUNT(racers)];
    for (size_t i = 0; i < COUNT(racers); i++) {
        racers[i] = (runner){&setup, cold, nav_simd_supported(i) ? i : NAV_SIMD_AUTO};
        CHECK(pthread_create(&threads[i], NULL, run_all, &racers[i]) == 0);
    }
    for (size_t i = 0; i < COUNT(racers); i++) {
        pthread_join(threads[i], NULL);
        CHECK(racers[i].hash == warm.hash);
    }
}

// Each run has a cold grid and a new search. Afterwards both must still give the right answer.
SEEDED_TEST(each_allocation_may_fail, 14) {
    scene setup = random_scene(one_in(2) ? 14 : 70);
    float *cells = scratch(2 * setup.map.count, sizeof *cells);
    for (int task = 0; task < TASKS; task++) {
        uint64_t expected = 0;
        CHECK(run_task(search, &setup, setup.map.grid, task, cells, &expected) == NAV_OK);
        bool failed = true;
        for (long nth = 1; failed; nth += 1 + nth / 100 * 37) {
            nav_grid *cold = nav_grid_without_caches(setup.map.grid);
            nav_search_reset(search, 0);
            uint64_t hash = 0, again = 0;
            fail_allocation(nth);
            nav_result result = run_task(search, &setup, cold, task, cells, &hash);
            failed = fail_allocation(0);
            CHECK(result == NAV_OK ? hash == expected : failed && result == NAV_NO_MEMORY);
            CHECK(run_task(search, &setup, cold, task, cells, &again) == NAV_OK &&
                  again == expected);
            nav_grid_release(cold);
        }
    }
}

TEST(a_watch_that_cannot_be_filed_leaves_the_old_one) {
    nav_grid *grid = open_grid(200, 200);
    nav_watches *watches = new_watches();
    nav_point points[] = {{0.5, 0.5}, {199.5, 199.5}};
    for (size_t count = 1; count <= 2; count++)
        for (bool added = false; !added;) {
            static long nth;
            FINISH(nav_watch_begin(search, grid, &(nav_watch_def){"a", {0}, points, count}));
            fail_allocation(++nth % 20);
            added = nav_watches_add(watches, nav_watch_result(search));
            fail_allocation(0);
            FINISH(nav_stale_begin(search, watches, grid,
                                   edited(grid, set_op(block_shape(99, 99, 1, 1), 0))));
            CHECK_EQUAL(nav_stale_result(search)->count, added && count == 2);
            CHECK_EQUAL(nav_watches_has(watches, "a"), added || count == 2);
        }
}

// The same on every CPU. It changes when a kernel breaks ties differently; then pin the new one.
TEST(answers_hash_to_one_pinned_value) {
    uint64_t hash = 0;
    for (int round = 0; round < 12; round++) {
        model map = random_model(140);
        float *cells = scratch(2 * map.count, sizeof *cells);
        scene setup = {map, one_in(2) ? random_body(&map) : (nav_body){0}};
        setup.shape = random_shape(&map);
        for (int i = 0; i < 4; i++)
            setup.places[i] = place_of(&map, random_between(0, map.count - 1));
        setup.field = field_to(map.grid, setup.places[0]);
        const nav_grid *grids[] = {map.grid, baked(map.grid)};
        for (int task = 0; task < 12; task++)
            CHECK(run_task(search, &setup, grids[task / 6], task % 6, cells, &hash) == NAV_OK);
    }
    CHECK_EQUAL(hash >> 16, 188819804863023);
}

TEST(a_small_budget_starts_no_heavy_work) {
    nav_grid *grid = open_grid(200, 200);
    nav_path_query query = between(CELL(60, 60), CELL(61, 60));
    query.body = DISC(50);
    CHECK(nav_path_begin(search, grid, &query) == NAV_OK);
    long before = allocation_count();
    CHECK(nav_search_step(search, 20000) == NAV_PENDING && allocation_count() == before);
    nav_point *corners = scratch(1000, sizeof *corners);
    for (int i = 0; i < 1000; i++) corners[i] = (nav_point){i % 2 * 60, i * 0.06};
    nav_op op = set_op((nav_shape){.kind = NAV_SHAPE_POLYGON, .polygon = {corners, 1000}}, 0);
    CHECK(nav_edit_begin(search, grid, &(nav_edit){&op, 1}) == NAV_OK);
    size_t used = nav_memory_used(memory);
    CHECK(nav_search_step(search, 20000) == NAV_PENDING && nav_memory_used(memory) == used);
}

// Runs a task in slices, and returns the most work that one of them did.
static int64_t longest_slice(nav_result begun) {
    CHECK(begun == NAV_OK);
    int64_t longest = nav_search_spent(search);
    for (nav_result result = NAV_PENDING; result != NAV_OK;) {
        int64_t before = nav_search_spent(search);
        result = nav_search_step(search, 100000);
        CHECK(result == NAV_OK || result == NAV_PENDING);
        if (nav_search_spent(search) - before > longest)
            longest = nav_search_spent(search) - before;
    }
    return longest;
}

// `least` shows that the work is counted at all.
static void check_sliced(nav_result begun, int64_t least) {
    CHECK(longest_slice(begun) < 400000);
    CHECK(nav_search_spent(search) > least);
}

static const char *numbered(int number) {
    char *id = scratch(12, 1);
    snprintf(id, 12, "%05d", number);
    return id;
}

TEST(edits_of_all_obstacles_pause) {
    enum { MANY = 10000 };
    nav_op *ops = scratch(MANY, sizeof *ops);
    for (int i = 0; i < MANY; i++)
        ops[i] = obstacle_op(numbered(i), block_shape(i % 100 * 2, i / 100 * 2, 1, 1), 0);
    nav_grid *grid = edited_by(open_grid(200, 200), ops, MANY);

    nav_op op = {NAV_OP_MOVE_WINDOW, .first_cell = {100, 0}};
    nav_edit edit = {&op, 1};
    check_sliced(nav_edit_begin(search, grid, &edit), 1000 * MANY);
    CHECK_EQUAL(nav_grid_statistics(nav_edit_result(search)->grid).walkable, 100 * 200 - 50 * 100);

    const char *name = "default";
    for (size_t named = 0; named <= 1; named++) {
        op = (nav_op){NAV_OP_CLEAR_OBSTACLES, .profiles = {&name, named}};
        check_sliced(nav_edit_begin(search, grid, &edit), 700 * MANY);
        nav_grid_stats stats = nav_grid_statistics(nav_edit_result(search)->grid);
        CHECK(stats.obstacles == 0 && stats.walkable == 200 * 200);
    }
}

TEST(indexing_many_links_pauses) {
    enum { MANY = 5000 };
    nav_op *ops = scratch(MANY, sizeof *ops);
    for (int i = 0; i < MANY; i++)
        ops[i] = (nav_op){NAV_OP_PUT_LINK, .link = {numbered(i), CELL(i % 100, i / 100),
                                                    CELL(i % 100, 150 + i / 100), 0.5}};
    nav_grid *grid = edited_by(open_grid(100, 200), ops, MANY);
    ops[7].link.cost = 0.25;
    check_sliced(nav_edit_begin(search, grid, &(nav_edit){ops + 7, 1}), 800 * MANY);
    grid = keep_grid(nav_grid_retain(nav_edit_result(search)->grid));
    for (int i = 7; i < MANY; i += 613)
        CHECK_NEAR(cost_between(grid, i % 100, i / 100, i % 100, 150 + i / 100), ops[i].link.cost,
                   1e-3);
}

TEST(finding_many_stale_watches_pauses_and_sorts_their_labels) {
    enum { MANY = 4001 };
    nav_grid *grid = open_grid(64, 64);
    nav_watches *watches = new_watches();
    for (int i = 0; i < MANY; i++) {
        nav_point points[] = {{20.5, i % 64 + 0.5}, {40.5, i % 64 + 0.5}};
        nav_watch_def def = {numbered(i), {0}, points, 2, numbered(i * 17 % MANY)};
        FINISH(nav_watch_begin(search, grid, &def));
        CHECK(nav_watches_add(watches, nav_watch_result(search)));
    }
    nav_op ops[] = {set_op(block_shape(0, 0, 64, 64), 0),
                    {NAV_OP_SET_RULES, .rules = {.has_radius = true, .radius = 2}}};
    for (size_t k = 0; k < COUNT(ops); k++) {
        nav_grid *next = edited(grid, ops[k]);
        check_sliced(nav_stale_begin(search, watches, grid, next), 400 * MANY);
        const nav_stale *stale = nav_stale_result(search);
        CHECK_EQUAL(stale->count, MANY);
        for (int i = 0; i < MANY; i++) CHECK_EQUAL(atoi(stale->keys[i]), i);
    }
}

TEST(a_wide_disc_makes_the_moves_of_few_chunks_in_a_slice) {
    nav_path_query query = between(CELL(100, 100), CELL(1800, 1700));
    query.body = DISC(56);
    int64_t longest = longest_slice(nav_path_begin(search, open_grid(2048, 2048), &query));
    CHECK(longest < nav_search_spent(search) / 8);
}

TEST(a_window_of_clearance_costs_little_on_a_large_grid) {
    nav_op posts[6];
    for (size_t i = 0; i < COUNT(posts); i++)
        posts[i] =
            set_op(block_shape(random_between(900, 3100), random_between(900, 3100), 1, 1), 0);
    nav_grid *grid = edited_by(open_grid(4096, 4096), posts, COUNT(posts));
    float *values = scratch(64 * 64, sizeof *values);
    for (int trial = 0; trial < 20; trial++) {
        nav_rect window = {random_between(0, 4032), random_between(0, 4032), 64, 64};
        FINISH(nav_layer_window_begin(search, grid, NAV_LAYER_CLEARANCE, (nav_body){0}, window,
                                      values));
        CHECK(nav_search_spent(search) < 500000);
        for (int i = 0; i < 64 * 64; i++) {
            int col = window.col + i % 64, row = window.row + i / 64;
            double least = fmin(fmin(col, 4095 - col), fmin(row, 4095 - row)) + 0.5;
            for (size_t k = 0; k < COUNT(posts); k++) {
                nav_rect post = posts[k].set.shape.cells;
                least = fmin(least, hypot(fmax(abs(col - post.col) - 0.5, 0),
                                          fmax(abs(row - post.row) - 0.5, 0)));
            }
            CHECK_NEAR(values[i], least, 1e-3);
        }
    }
}
