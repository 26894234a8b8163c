#include "support/oracle.h"

static nav_guard random_guard(const oracle *truth) {
    nav_place *places = scratch(6, sizeof *places);
    for (int i = 0; i < 6; i++) places[i] = place_of(truth->map, random_spot(truth));
    nav_guard guard = {places, places + 3, random_between(1, 3), .body = truth->body};
    guard.to_count = random_between(1, 3);
    return guard;
}

static const nav_edit_outcome *outcome_of(const nav_grid *grid, nav_edit edit) {
    FINISH(nav_edit_begin(search, grid, &edit));
    return nav_edit_result(search);
}

SEEDED_TEST(a_guard_refuses_exactly_the_edits_that_cut_a_place_off, 120) {
    model map = random_world(30);
    oracle truth = oracle_for(&map, random_body(&map));
    nav_guard guard = random_guard(&truth);
    nav_op op = random_op(&map);
    apply_op(&map, &op);
    truth = oracle_for(&map, guard.body);
    double *costs = unreached_costs(&map);
    bool covered = false;
    for (size_t i = 0; i < guard.to_count; i++) {
        int at = index_of(&map, guard.to[i].cell);
        if (truth.stands[at]) costs[at] = 0;
        covered |= !truth.stands[at];
    }
    run_dijkstra(&truth, costs, true);
    const nav_edit_outcome *outcome =
        outcome_of(map.grid, (nav_edit){&op, 1, .keep_connected = &guard});
    size_t cut_off = 0;
    for (size_t i = 0; i < guard.from_count; i++) {
        int at = index_of(&map, guard.from[i].cell);
        covered |= !truth.stands[at];
        if (costs[at] == INFINITY)
            CHECK(cut_off < outcome->cut_off_count && outcome->cut_off[cut_off++] == i);
    }
    CHECK_EQUAL(outcome->cut_off_count, cut_off);
    CHECK_EQUAL(outcome->verdict, covered   ? NAV_EDIT_COVERS_PLACE
                                  : cut_off ? NAV_EDIT_CUTS_OFF
                                            : NAV_EDIT_ACCEPTED);
    CHECK_EQUAL(outcome->grid != NULL, outcome->verdict == NAV_EDIT_ACCEPTED);
}

SEEDED_TEST(buildable_cells_are_those_that_the_guard_accepts, 50) {
    model map = random_world(20);
    oracle truth = oracle_for(&map, one_in(2) ? (nav_body){0} : random_body(&map));
    nav_guard guard = random_guard(&truth);
    for (int tries = 0;
         tries < 20 && outcome_of(map.grid, (nav_edit){.keep_connected = &guard})->verdict;
         tries++) {
        guard = random_guard(&truth);
        nav_place *first = (nav_place *)guard.from;
        if (one_in(2))
            *first = (nav_place){
                .point = in_world(&map, random_point_in(&map, index_of(&map, first->cell)))};
    }
    bool holds = !outcome_of(map.grid, (nav_edit){.keep_connected = &guard})->verdict;
    uint8_t *mask = scratch(map.count, 1);
    FINISH(nav_buildable_begin(search, map.grid, &guard, mask));
    for (int i = 0; i < map.count; i++) {
        nav_op op =
            obstacle_op("tower", block_shape(cell_of(&map, i).col, cell_of(&map, i).row, 1, 1), 0);
        CHECK_EQUAL(
            mask[i],
            holds && map.costs[i] &&
                !outcome_of(map.grid, (nav_edit){&op, 1, .keep_connected = &guard})->verdict);
    }
}

static bool is_open_for(const nav_grid *grid, const nav_op *ops, size_t count) {
    return outcome_of(grid, (nav_edit){ops, count, .require_open = true})->verdict !=
           NAV_EDIT_NOT_OPEN;
}

TEST(require_open_refuses_walls_obstacles_and_the_edge) {
    nav_grid *grid = edited(drawn("#..../....."), obstacle_op("mud", block_shape(2, 0, 2, 1), 3));
    nav_op on_mud = obstacle_op("a", block_shape(3, 0, 1, 2), 0),
           free = obstacle_op("b", block_shape(0, 1, 2, 1), 0);
    CHECK(is_open_for(grid, &free, 1));
    CHECK(!is_open_for(grid, &on_mud, 1));
    CHECK(!is_open_for(grid, (nav_op[]){obstacle_op("a", block_shape(0, 0, 2, 1), 0)}, 1));
    CHECK(!is_open_for(grid, (nav_op[]){obstacle_op("a", block_shape(4, 1, 2, 1), 0)}, 1));
    CHECK(!is_open_for(grid, (nav_op[]){free, obstacle_op("c", block_shape(1, 1, 1, 1), 0)}, 2));
    CHECK(is_open_for(grid, (nav_op[]){on_mud, remove_op("mud")}, 2));
    CHECK(is_open_for(grid, (nav_op[]){obstacle_op("mud", block_shape(3, 0, 2, 1), 3)}, 1));
}
